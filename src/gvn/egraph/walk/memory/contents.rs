//! What memory holds at an address, in a state.

use smallvec::{SmallVec, smallvec};

use super::parts::part;
use super::states::States;
use crate::analysis::alias::{Location, Tags};
use crate::analysis::memory::{Def, State};
use crate::gvn::egraph::graph::{Head, Node};
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::{Val, Why};
use crate::ir::{Block, Builtin, Compound, Constant, Context, Inst, Op, Type, Value};
use crate::semantics::load_constant;

/// How many writes one read gets past with the graph's help.
const MAX_STEPS: usize = 24;
/// A join with more edges is not looked into.
const MAX_ARMS: usize = 4;

#[derive(Clone, Copy)]
pub struct Read {
    pub location: Location,
    pub address: Val,
    pub ty: Type,
}

pub enum Contents {
    Known {
        val: Val,
        /// See [`Numbering::origins`](crate::gvn::Numbering::origins).
        origins: SmallVec<[Value; 2]>,
        why: Why,
    },
    /// Whatever this other read finds in this state.
    Unknown(Read, State),
}

impl Contents {
    pub fn val(&self, env: &mut Env) -> (Val, Why) {
        match *self {
            Contents::Known { val, why, .. } => (val, why),
            Contents::Unknown(Read { address, ty, .. }, state) => {
                let val = env.both(&[address], |graph, address| graph.add(Node::new(Head::Load(state), ty, address)));
                (val, Why::Unchanged(state))
            }
        }
    }
}

/// Reads memory with the branch facts of the block `at`.
pub struct Reader<'e, 'a, 'r> {
    pub env: &'e mut Env<'a, 'r>,
    pub states: &'e States<'e>,
    pub at: Block,
}

impl Reader<'_, '_, '_> {
    /// What `read` finds in `state`, looking back as far as the nearest join.
    pub fn contents(&mut self, read: Read, state: State) -> Contents {
        self.search(read, state, false)
    }

    /// [`Self::contents`], which also looks into the arms of that join.
    pub fn past_joins(&mut self, read: Read, state: State) -> Contents {
        self.search(read, state, true)
    }

    fn search(&mut self, mut read: Read, mut state: State, mut past_joins: bool) -> Contents {
        let (func, &States { ssa, aliases, .. }) = (self.env.func, self.states);
        for _ in 0..MAX_STEPS {
            if let Some(constant) = self.env.graph.fixed_contents(read.address.sharp, read.ty) {
                let val = self.env.val_of(constant);
                return Contents::Known { val, origins: SmallVec::new(), why: Why::ConstantMemory };
            }
            state = ssa.clobber(aliases, state, &read.location);
            if let Some(same) = self.states.same_as(state) {
                state = same;
                continue;
            }
            let write = match ssa.def(state) {
                Def::Write(write) => write,
                Def::Phi(block) if past_joins => {
                    return self.joined(read, block).unwrap_or(Contents::Unknown(read, state));
                }
                _ => break,
            };
            let Some((offset, size)) = self.position_in(write, &read) else { break };
            let Some(own_size) = func.ctx.store_size(read.ty).map(i128::from) else { break };
            if offset + own_size <= 0 || offset >= size {
                // Memory SSA stops at a write that cannot alias only when its budget is spent.
                if !aliases.may_write(write, &read.location) {
                    break;
                }
                state = ssa.before(write);
            } else if offset < 0 || offset + own_size > size {
                break;
            } else if matches!(func.builtin(write), Some(Builtin::Memcpy | Builtin::Memmove)) {
                let Some(at_source) = self.read_of_source(write, offset as u64, own_size as u64, read.ty) else {
                    break;
                };
                (read, state, past_joins) = (at_source, ssa.before(write), false);
            } else {
                return self.written(write, offset as u64, read.ty).unwrap_or(Contents::Unknown(read, state));
            }
        }
        Contents::Unknown(read, state)
    }

    /// How far into what `write` writes `read` starts, and how much is written.
    fn position_in(&mut self, write: Inst, read: &Read) -> Option<(i128, i128)> {
        let (func, env) = (self.env.func, &mut *self.env);
        let (pointer, size) = match func.builtin(write) {
            Some(Builtin::Memcpy | Builtin::Memmove | Builtin::Memset) => {
                let [pointer, _, length, volatile] = func.call_args(write).try_into().ok()?;
                let length = env.value(self.at, length).sharp;
                let size = env.graph.int_of(length)?.to_u64().filter(|&size| size < 1 << 31)?;
                (pointer, func.as_int(volatile)?.is_zero().then_some(size)?)
            }
            _ if func[write].op == Op::Store && func[write].is_simple_access() => {
                (func.operand(write, 1), func.ctx.store_size(func[func.operand(write, 0)].ty)?)
            }
            _ => return None,
        };
        let start = env.value(self.at, pointer);
        let mut offset = env.graph.distance(start.plain, read.address.plain);
        if offset.is_none() && (start.plain != start.sharp || read.address.plain != read.address.sharp) {
            offset = env.graph.distance(start.sharp, read.address.sharp);
        }
        Some((offset?.into(), size.into()))
    }

    /// The read of the `size` bytes that a `memcpy` or `memmove` copies to `offset`.
    fn read_of_source(&mut self, copy: Inst, offset: u64, size: u64, ty: Type) -> Option<Read> {
        let source = self.env.func.operand(copy, 1);
        self.env.graph.index_width(self.env.func[source].ty)?;
        let start = self.env.value(self.at, source);
        let address = self.env.both(&[start], |graph, ids| graph.offset(ids[0], offset as i64));
        Some(Read {
            location: Location { pointer: source, size: Some(offset + size), tags: Tags::default() },
            address,
            ty,
        })
    }

    /// What a store or a `memset` put at `offset`.
    fn written(&mut self, write: Inst, offset: u64, ty: Type) -> Option<Contents> {
        let (func, env) = (self.env.func, &mut *self.env);
        let is_store = func[write].op == Op::Store;
        let value = func.operand(write, if is_store { 0 } else { 1 });
        let (whole, from) = (env.value(self.at, value), func[value].ty);
        let folded = match env.graph.constant_of(whole.sharp) {
            Some(byte) if !is_store => repeated(&func.ctx, byte, ty),
            Some(constant) if from != ty => load_constant(&func.ctx, from, constant, offset, ty),
            _ => None,
        };
        let val = match folded.map(|constant| env.graph.literal(ty, &constant)) {
            Some(constant) => env.val_of(constant),
            None if from == ty => whole,
            None if is_store => part(env, whole, from, offset, ty)?,
            None => return None,
        };
        Some(Contents::Known { val, origins: smallvec![value], why: Why::Written(write) })
    }

    /// What every arm of a join has stored, if that is the same.
    fn joined(&mut self, read: Read, block: Block) -> Option<Contents> {
        if self.env.loops.headed_by(block).is_some() || self.env.func.preds(block).len() > MAX_ARMS {
            return None;
        }
        let mut all: Option<(Val, SmallVec<[Value; 2]>)> = None;
        for pred in self.env.live_preds(block) {
            let Contents::Known { val, origins, .. } = self.contents(read, self.states.ssa.at_end(pred)) else {
                return None;
            };
            let (first, sources) = all.get_or_insert((val, SmallVec::new()));
            if !self.env.graph.same(first.plain, val.plain) || origins.is_empty() {
                return None;
            }
            *first = Val { sharp: first.plain, facts: first.facts.join(val.facts), ..*first };
            sources.extend(origins);
        }
        let (val, mut origins) = all?;
        origins.dedup();
        Some(Contents::Known { val, origins, why: Why::Joined })
    }
}

/// The constant of type `ty` whose bytes are all `byte`.
fn repeated(ctx: &Context, byte: &Constant, ty: Type) -> Option<Constant> {
    let len = ctx.store_size(ty).filter(|&size| size <= 64)?;
    let bytes = Constant::Bytes(vec![byte.as_int()?.to_u64()? as u8; len as usize].into());
    load_constant(ctx, ctx.types.intern(Compound::Array { len, element: Type::BYTE }), &bytes, 0, ty)
}
