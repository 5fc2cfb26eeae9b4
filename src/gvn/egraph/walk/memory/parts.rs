//! A load that reads some of the bytes of a wider store or load.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::precedes;
use crate::analysis::alias::Aliases;
use crate::analysis::memory::State;
use crate::gvn::egraph::graph::{Head, Node, Reason};
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::findings::Finding;
use crate::gvn::egraph::walk::{Val, Why};
use crate::ir::{BinOp, CastOp, Inst, Int, Op, Type};

/// How many loads are remembered for each state.
const MAX_LOADS: usize = 4;
/// How many bytes further on a load may lie than one that it is a part of.
const MAX_OFFSET: u64 = 32;

/// The number of type `ty` that lies `offset` bytes into a number of type `from`. Pointers have no parts.
pub fn part(env: &mut Env, whole: Val, from: Type, offset: u64, ty: Type) -> Option<Val> {
    let bits = |ty| match ty {
        Type::Int(width) if width % 8 == 0 => Some(width),
        Type::Float(kind) if kind.bits() <= 64 => Some(kind.bits()),
        _ => None,
    };
    let (all, own) = (bits(from)?, bits(ty)?);
    let below = u32::try_from(offset).ok()?.checked_mul(8)?;
    let above = all.checked_sub(own)?.checked_sub(below)?;
    let shift = if env.func.ctx.layout.big_endian { above } else { below };
    Some(env.both(&[whole], |graph, ids| {
        let mut id = ids[0];
        if !from.is_int() {
            id = graph.op(Op::Cast(CastOp::Bitcast), Type::Int(all), &[id]);
        }
        if shift > 0 {
            let shift = graph.int(Int::new(all, shift.into()));
            id = graph.op(Op::Binary(BinOp::LShr), Type::Int(all), &[id, shift]);
        }
        if own < all {
            id = graph.op(Op::Cast(CastOp::Trunc), Type::Int(own), &[id]);
        }
        if ty.is_int() { id } else { graph.op(Op::Cast(CastOp::Bitcast), ty, &[id]) }
    }))
}

/// The last few loads of numbers from each state, newest first.
///
/// A load is added when its node is new, so the lists last as the graph does and are never rewound.
/// They are only hints, and may name loads that this round has not reached.
#[derive(Default)]
pub struct RecentLoads(SecondaryMap<State, SmallVec<[Inst; MAX_LOADS]>>);

impl RecentLoads {
    /// Makes `load` a part of an earlier load that covers it, or else remembers it. Whether the
    /// earlier one may stand in for it, though more of its bytes could be poison, is the
    /// eliminator's question.
    pub fn add(&mut self, env: &mut Env, aliases: &Aliases, load: Inst, state: State) {
        let (func, ty) = (env.func, env.func[load].ty);
        if !matches!(ty, Type::Int(_) | Type::Float(_)) {
            return;
        }
        let loads = &mut self.0[state];
        for &earlier in loads.iter().filter(|&&earlier| func[earlier].ty != ty) {
            if precedes(env, earlier, load)
                && let Some(part) = part_of_load(env, aliases, earlier, load, state)
            {
                env.graph.union(env.bindings[load].val.plain, part.plain, Reason::PartOfLoad);
                if func.ctx.store_size(ty) == func.ctx.store_size(func[earlier].ty) && func[earlier].is_bare() {
                    env.findings.push(Finding::Origins(load, smallvec![earlier]));
                }
                return;
            }
        }
        loads.truncate(MAX_LOADS - 1);
        loads.insert(0, load);
    }
}

/// What `load` is in terms of `earlier`, if both read `state` and it lies within that.
fn part_of_load(env: &mut Env, aliases: &Aliases, earlier: Inst, load: Inst, state: State) -> Option<Val> {
    let func = env.func;
    let [start, own] = [earlier, load].map(|load| aliases.address(func.operand(load, 0)));
    let offset = u64::try_from(own.offset.wrapping_sub(start.offset)).ok().filter(|&offset| offset < MAX_OFFSET)?;
    let binding = env.bindings[earlier];
    if start.base != own.base || binding.why != Why::Unchanged(state) {
        return None;
    }
    // The merge is for good, so the graph itself must show that the two nodes lie so.
    let whole = env.val_of(binding.val.plain);
    let [start, own] = [earlier, load].map(|load| env.bindings[func.operand(load, 0)].val.plain);
    let node = env.graph.lookup(Node::new(Head::Load(state), func[earlier].ty, &[start]))?;
    if !env.graph.same(node, whole.plain) || env.graph.distance(start, own) != Some(offset as i64) {
        return None;
    }
    part(env, whole, func[earlier].ty, offset, func[load].ty)
}
