//! The result of one operation on known values.
//!
//! [`total`] gives an integer operation a result for every input, as SMT-LIB does: that is what an
//! e-class stands for. [`evaluate`] adds LLVM's poison and undefined behaviour, for the interpreter
//! and the rule checker. [`fold`] and [`load_constant`] lift both to whole constants, for passes.

mod float;
mod fold;
mod integer;
mod lanes;
mod load;

use std::borrow::Borrow;

pub use float::{FLOAT_CLASSES, NAN_CLASSES, ZERO_CLASSES, float_class, float_classes_named, is_nan, only_moves_bits};
pub use fold::{fold, member, member_count};
pub use integer::{compare, integer_operation, overflows, total};
pub use lanes::{LaneSource, common_lane, lane_count, lane_source, lane_type, lanes, reduce, reduction, splat};
pub use load::{Byte, from_bytes, load_byte, load_constant, load_member};

use crate::ir::{BinOp, CastOp, Flags, Int, Op, Type};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Of an integer, or of a float in the format of its type.
    Bits(Int),
    Poison,
    /// The operation itself is undefined behaviour.
    Undefined,
}

/// One operation on integers or floats under LLVM's semantics, where a missing operand is poison.
///
/// `from` is the type of the first operand and `to` that of the result. The answer is `None` for an
/// operation that does not map such scalars to one.
pub fn evaluate(op: Op, flags: Flags, from: Type, to: Type, operands: &[Option<impl Borrow<Int>>]) -> Option<Outcome> {
    let at = |index: usize| operands[index].as_ref().map(Borrow::borrow);
    match (op, operands) {
        (Op::Select, [Some(condition), _, _]) => {
            let chosen = at(if condition.borrow().is_zero() { 2 } else { 1 });
            Some(match (chosen, to) {
                (Some(bits), Type::Float(kind)) if float::breaks(flags, kind, bits) => Outcome::Poison,
                _ => chosen.cloned().map_or(Outcome::Poison, Outcome::Bits),
            })
        }
        (_, [Some(a)]) => apply(op, flags, from, to, &[a.borrow()]),
        (_, [Some(a), Some(b)]) => apply(op, flags, from, to, &[a.borrow(), b.borrow()]),
        (_, [Some(a), Some(b), Some(c)]) => apply(op, flags, from, to, &[a.borrow(), b.borrow(), c.borrow()]),
        (Op::Binary(op), _) if op.is_division() && division_traps(op, at(0), at(1)) => Some(Outcome::Undefined),
        _ => Some(Outcome::Poison),
    }
}

/// [`evaluate`] for operands that are not poison.
#[inline]
pub fn apply(op: Op, flags: Flags, from: Type, to: Type, operands: &[&Int]) -> Option<Outcome> {
    match (op, from, to) {
        (Op::Cast(CastOp::Bitcast), Type::Int(_) | Type::Float(_), Type::Int(_) | Type::Float(_)) => {
            Some(Outcome::Bits(operands[0].clone()))
        }
        (Op::Binary(op), ..) if op.is_division() && division_traps(op, Some(operands[0]), Some(operands[1])) => {
            Some(Outcome::Undefined)
        }
        (_, Type::Int(_), Type::Int(width)) => {
            let result = total(op, width, operands)?;
            Some(if integer::is_poison(op, flags, operands, &result) { Outcome::Poison } else { Outcome::Bits(result) })
        }
        _ => float::apply(op, flags, from, to, operands),
    }
}

/// A poison operand counts as the worst value that it could be.
fn division_traps(op: BinOp, dividend: Option<&Int>, divisor: Option<&Int>) -> bool {
    divisor.is_none_or(|divisor| {
        let may_be_least = || dividend.is_none_or(|it| *it == Int::signed_min(it.width()));
        divisor.is_zero() || matches!(op, BinOp::SDiv | BinOp::SRem) && divisor.is_ones() && may_be_least()
    })
}
