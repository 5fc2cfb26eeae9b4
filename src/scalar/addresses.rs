//! Shapes address arithmetic the way a machine computes it: `base + index * scale + offset` is one
//! operand.
//!
//! ```llvm
//! %e = getelementptr %Pair, ptr %p, i64 %i     ; becomes
//! %f = getelementptr i8, ptr %e, i64 8         ; getelementptr [16 x i8], ptr %p, i64 %i, i64 8
//! ```
//!
//! It comes last in a pipeline, as it hides parts that other passes could have shared.

use smallvec::SmallVec;

use crate::analysis::loops::Loops;
use crate::analysis::order::Order;
use crate::edit;
use crate::facts::linear::{Affine, gep_offset};
use crate::ir::{Compound, Detail, Flags, Function, Inst, Int, Op, Type, Use, Value};
use crate::stats::Log;

/// An address with more uses is left alone.
const MAX_USES: usize = 24;
/// Scales and offsets stay below this, so that no product of two overflows.
const MAX_CONSTANT: i64 = 1 << 30;

/// `base + index * scale + offset`, in bytes.
#[derive(Clone, Copy)]
struct Mode {
    base: Value,
    index: Option<(Value, i64)>,
    offset: i64,
}

pub fn run(func: &mut Function, log: &mut Log) {
    let loops = Loops::new(func, &Order::new(func));
    let insts = loops.nested_order().iter().flat_map(|&block| func.insts(block));
    for gep in insts.filter(|&inst| func[inst].op == Op::Gep && func.may_move(inst)).collect::<Vec<_>>() {
        log.add("folded", fold_index(func, &loops, gep) + fold_into_users(func, &loops, gep));
    }
}

fn mode(func: &Function, gep: Inst) -> Option<Mode> {
    let (Detail::Gep(source), [base, indices @ ..]) = (&func[gep].detail, func.operands(gep)) else { return None };
    let wide = Type::Int(func.ctx.index_width(func[gep].ty).filter(|width| (32..=64).contains(width))?);
    let mut variables = SmallVec::<[(Value, i64); 2]>::new();
    let constants = indices.iter().map(|&index| func.as_int(index));
    let offset = gep_offset(&func.ctx, *source, constants, |at, scale| variables.push((indices[at], scale)))?;
    let is_plain = |&(index, scale): &(Value, i64)| func[index].ty == wide && (1..MAX_CONSTANT).contains(&scale);
    (variables.len() < 2 && variables.iter().all(is_plain) && offset.unsigned_abs() < MAX_CONSTANT as u64)
        .then(|| Mode { base: *base, index: variables.pop(), offset })
}

fn set_mode(func: &mut Function, gep: Inst, Mode { base, index, offset }: Mode, flags: Flags) {
    let width = func.ctx.index_width(func[gep].ty).expect("it had a mode");
    let displacement = func.int(Int::signed(width, offset));
    let (source, operands): (_, &[Value]) = match index {
        None => (Type::BYTE, &[base, displacement]),
        Some((index, scale)) => {
            let row = func.ctx.types.intern(Compound::Array { len: scale as u64, element: Type::BYTE });
            (row, &[base, index, displacement][..2 + usize::from(offset != 0)])
        }
    };
    func.set_operands(gep, operands);
    (func[gep].detail, func[gep].flags) = (Detail::Gep(source), flags);
}

/// `outer`, whose base is `inner`, as one mode.
fn sum(inner: Mode, outer: Mode) -> Option<Mode> {
    if inner.index.is_some() && outer.index.is_some() {
        return None;
    }
    Some(Mode { base: inner.base, index: inner.index.or(outer.index), offset: inner.offset + outer.offset })
}

/// Makes an address do the work of its base too, if one mode can hold both. Says whether it did.
pub fn absorb_base(func: &mut Function, gep: Inst) -> bool {
    let whole = mode(func, gep).and_then(|outer| sum(mode(func, outer.base)?, outer));
    let Some(whole) = whole else { return false };
    set_mode(func, gep, whole, Flags::empty());
    true
}

/// Whether doing the work of `part` in `user` repeats it on no trip of a loop.
fn runs_with(func: &Function, loops: &Loops, part: Inst, user: Inst) -> bool {
    let (Some(home), Some(block)) = (func.block_of(part), func.block_of(user)) else { return false };
    loops.innermost(block).is_none_or(|id| loops.contains(id, home))
}

/// Takes a constant term or factor out of an index that nothing else uses. Counts them.
fn fold_index(func: &mut Function, loops: &Loops, gep: Inst) -> usize {
    let mut folded = 0;
    while let Some(old @ Mode { index: Some((index, scale)), .. }) = mode(func, gep)
        && let Some(Affine { operand: core, factor, term, .. }) = Affine::of(func, index)
        && let (Some(factor @ 1..MAX_CONSTANT), Some(term)) = (factor.to_i64(), term.to_i64())
        && term.unsigned_abs() < MAX_CONSTANT as u64
        && func[index].op != Op::ExtractValue
        && func.has_one_use(index)
        && runs_with(func, loops, index, gep)
    {
        set_mode(
            func,
            gep,
            Mode { index: Some((core, scale * factor)), offset: old.offset + term * scale, ..old },
            Flags::empty(),
        );
        folded += edit::delete(func, index);
    }
    folded
}

/// Deletes `gep` if each user is an address that can take over its work. Counts it.
fn fold_into_users(func: &mut Function, loops: &Loops, gep: Inst) -> usize {
    let Some(inner) = mode(func, gep) else { return 0 };
    let merged = |(count, used): (usize, Use)| {
        let outer = mode(func, used.user).filter(|outer| outer.base == gep && count < MAX_USES)?;
        let is_free = match inner.index {
            None => true,
            // Only these scales are part of an operand; any other is worked out once and shared.
            Some((_, scale)) => {
                let is_shared = matches!(scale, 1 | 2 | 4 | 8) || func.block_of(used.user) == func.block_of(gep);
                runs_with(func, loops, gep, used.user) && (is_shared || func.has_one_use(gep))
            }
        };
        Some((used.user, sum(inner, outer).filter(|_| is_free)?))
    };
    let users: Option<SmallVec<[_; 4]>> = func.uses(gep).enumerate().map(merged).collect();
    let Some(users) = users else { return 0 };
    for (user, sum) in users {
        // `inbounds` speaks of each step, so it survives only if the steps keep their order.
        let is_in_order = func.operands(gep).len() == 2
            && func.operands(user).len() == 2
            && func.as_int(func.operand(user, 1)).is_some();
        let flags = Some(func[gep].flags & func[user].flags).filter(|it| is_in_order && it.contains(Flags::INBOUNDS));
        set_mode(func, user, sum, flags.unwrap_or_default());
    }
    func.remove(gep);
    1
}
