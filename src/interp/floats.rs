//! What LLVM leaves open about an operation on floats, and so what an optimizer may change.
//!
//! It matters only where one run is held against another. `nsz` lets the sign of a zero be either,
//! which is a choice like that of `freeze`. A licence to rewrite, such as `reassoc`, lets the
//! result be any number, which is `undef`. And arithmetic may give one of several NaNs, so a run
//! that looks into a NaN after computing one is only one of many.

use smallvec::SmallVec;

use super::compute::Choices;
use super::{Stop, Val};
use crate::ir::{Flags, Int, Type};
use crate::semantics::{FLOAT_CLASSES, float_class, is_nan};

const LICENCES: Flags = Flags::REASSOC.union(Flags::ARCP).union(Flags::CONTRACT).union(Flags::AFN);

/// One lane of an operation from floats or to one.
#[derive(Clone, Copy)]
pub(super) struct FloatOperation<'a> {
    /// Of the opcode or the intrinsic.
    pub name: &'a str,
    pub flags: Flags,
    pub from: Type,
    pub to: Type,
}

impl FloatOperation<'_> {
    /// `exact` gives the result that IEEE 754 asks for.
    pub fn apply(
        self,
        choices: &mut Choices,
        operands: &[&Val],
        exact: impl FnOnce(&mut Choices, &[&Val]) -> Result<Val, Stop>,
    ) -> Result<Val, Stop> {
        if !choices.loose_floats {
            return exact(choices, operands);
        }
        let is_licensed = self.flags.intersects(LICENCES) && self.rounds();
        if is_licensed && operands.contains(&&Val::Undef) && !self.flags.intersects(Flags::NNAN | Flags::NINF) {
            return Ok(if operands.contains(&&Val::Poison) { Val::Poison } else { Val::Undef });
        }
        let mut operands: SmallVec<[Val; 3]> = operands.iter().copied().cloned().collect();
        // Elsewhere the sign of a zero operand shows only in a zero result.
        if let ("fdiv" | "copysign", [_, second]) = (self.name, &mut operands[..]) {
            self.choose_sign(choices, self.from, second);
        }
        match (self.name, &operands[..]) {
            ("fpclass", [seen, ..]) | ("copysign", [_, seen]) => choices.look_into(self.from, seen),
            ("minnum" | "maxnum", both) => {
                both.iter().for_each(|seen| choices.look_into(self.from, seen));
                choices.unspecified |= both.iter().any(|it| class(self.from, it) == Some("snan"));
            }
            _ => {}
        }
        let mut result = exact(choices, &operands.iter().collect::<SmallVec<[_; 3]>>())?;
        if is_licensed && result != Val::Poison {
            return Ok(Val::Undef);
        }
        choices.made_nan |= !self.only_moves_bits() && holds_nan(self.to, &result);
        self.choose_sign(choices, self.to, &mut result);
        Ok(result)
    }

    fn only_moves_bits(self) -> bool {
        matches!(self.name, "select" | "fneg" | "fabs" | "copysign")
    }

    fn rounds(self) -> bool {
        let chooses = self.name.starts_with("min") || self.name.starts_with("max");
        matches!(self.to, Type::Float(_)) && !self.only_moves_bits() && !chooses
    }

    fn choose_sign(self, choices: &mut Choices, ty: Type, val: &mut Val) {
        if self.flags.contains(Flags::NSZ)
            && !(choices.exact_signs && self.only_moves_bits())
            && matches!(class(ty, val), Some("pzero" | "nzero"))
            && let Val::Bits(bits) = val
        {
            choices.chose_sign = true;
            if choices.take(1).is_one() {
                *bits = bits.xor(&Int::signed_min(bits.width()));
            }
        }
    }
}

impl Choices {
    /// Notes that the run sees the bits of `val`, whose lanes have the type `lane`.
    pub(super) fn look_into(&mut self, lane: Type, val: &Val) {
        self.unspecified |= self.made_nan && holds_nan(lane, val);
    }
}

/// Whether `nnan` or `ninf`, if among `flags`, rules out what `val` is or may be.
pub(super) fn breaks(flags: Flags, ty: Type, val: &Val) -> bool {
    let may_be = |classes: [&str; 2]| *val == Val::Undef || class(ty, val).is_some_and(|it| classes.contains(&it));
    flags.contains(Flags::NNAN) && may_be(["snan", "qnan"]) || flags.contains(Flags::NINF) && may_be(["ninf", "pinf"])
}

fn class(ty: Type, val: &Val) -> Option<&'static str> {
    let (Type::Float(kind), Val::Bits(bits)) = (ty, val) else { return None };
    Some(FLOAT_CLASSES[float_class(kind, bits)? as usize])
}

fn holds_nan(lane: Type, val: &Val) -> bool {
    match (lane, val) {
        (Type::Float(kind), Val::Bits(bits)) => is_nan(kind, bits),
        (Type::Float(_), Val::Members(lanes)) => lanes.iter().any(|val| holds_nan(lane, val)),
        _ => false,
    }
}
