//! The values of a run.

use std::fmt;
use std::sync::Arc;

use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single};

use super::memory::{Pointer, Provenance};
use super::{Stop, undefined};
#[cfg(test)]
use crate::ir::Constant;
use crate::ir::{Context, FloatKind, Int, Type};
use crate::semantics::{is_nan, member_count};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Val {
    /// Of any type. Also the result of what returns nothing.
    #[default]
    Poison,
    Undef,
    /// An integer, or a float in the format of its type.
    Bits(Int),
    Ptr(Pointer),
    /// A struct, array or vector.
    Members(Arc<[Val]>),
}

impl Val {
    pub(super) const NULL: Val = Val::Ptr(Pointer { address: 0, provenance: Provenance::ANY });

    pub(super) fn word(width: u32, bits: u64) -> Val {
        Val::Bits(Int::new(width, bits))
    }

    /// A field or lane. A scalar stands for itself in every lane.
    pub(super) fn member(&self, index: usize) -> &Val {
        match self {
            Val::Members(members) => &members[index],
            _ => self,
        }
    }

    /// The value of a compound type whose members `make` gives, from their index and type.
    pub(super) fn build(
        ctx: &Context,
        ty: Type,
        mut make: impl FnMut(usize, Type) -> Result<Val, Stop>,
    ) -> Result<Val, Stop> {
        let types = (0..member_count(ctx, ty).unwrap_or(0)).filter_map(|index| ctx.types.member(ty, index));
        types.enumerate().map(|(index, ty)| make(index, ty)).collect::<Result<_, _>>().map(Val::Members)
    }

    /// Whether no part is poison or `undef`.
    pub fn is_concrete(&self) -> bool {
        match self {
            Val::Poison | Val::Undef => false,
            Val::Bits(_) | Val::Ptr(_) => true,
            Val::Members(members) => members.iter().all(Val::is_concrete),
        }
    }

    /// The bits of an operand that has to be concrete. `role` says which, in the message.
    pub(super) fn bits(&self, role: &str) -> Result<&Int, Stop> {
        match self {
            Val::Bits(bits) => Ok(bits),
            _ => Err(self.misplaced(role)),
        }
    }

    /// An unsigned integer, or the largest if it is larger.
    pub(super) fn size(&self, role: &str) -> Result<u64, Stop> {
        Ok(self.bits(role)?.to_u64().unwrap_or(u64::MAX))
    }

    pub(super) fn pointer(&self, role: &str) -> Result<Pointer, Stop> {
        match self {
            &Val::Ptr(pointer) => Ok(pointer),
            _ => Err(self.misplaced(role)),
        }
    }

    fn misplaced(&self, role: &str) -> Stop {
        match self {
            Val::Poison | Val::Undef => undefined(format_args!("{role} is {self}")),
            _ => undefined(format_args!("{role} has the wrong type")),
        }
    }

    /// Whether a program that gave `source` may give this in its place.
    pub fn refines(&self, source: &Val) -> bool {
        match (self, source) {
            (_, Val::Poison) => true,
            (Val::Members(members), _) | (_, Val::Members(members)) => {
                (0..members.len()).all(|index| self.member(index).refines(source.member(index)))
            }
            (_, Val::Undef) => *self != Val::Poison,
            (Val::Ptr(target), Val::Ptr(source)) => target.refines(*source),
            _ => self == source,
        }
    }

    /// With every NaN made the same one, since arithmetic may give any.
    pub fn with_one_nan(&self, ctx: &Context, ty: Type) -> Val {
        match (self, ty) {
            (Val::Bits(bits), Type::Float(kind)) if is_nan(kind, bits) => Val::Bits(Int::signed_max(kind.bits())),
            (Val::Members(members), _) => {
                let member = |(val, index): (&Val, u64)| Some(val.with_one_nan(ctx, ctx.types.member(ty, index)?));
                Val::Members(members.iter().zip(0..).filter_map(member).collect())
            }
            _ => self.clone(),
        }
    }

    /// Reads `poison`, `undef`, `null`, `true`, `false` or a decimal number that fits `ty`.
    pub fn parse(text: &str, ty: Type) -> Option<Val> {
        Some(match (text, ty) {
            ("poison", _) => Val::Poison,
            ("undef", _) => Val::Undef,
            ("null", Type::Ptr(_)) => Val::NULL,
            ("true" | "false", Type::BOOL) => Val::Bits(Int::bool(text == "true")),
            (_, Type::Int(width)) => {
                let number = text.parse().ok()?;
                let int = Int::from_signed(width, &number);
                (int.to_signed() == number || number == int.to_unsigned().into()).then_some(Val::Bits(int))?
            }
            (_, Type::Float(FloatKind::Float)) => Val::word(32, text.parse::<f32>().ok()?.to_bits().into()),
            (_, Type::Float(FloatKind::Double)) => Val::word(64, text.parse::<f64>().ok()?.to_bits()),
            _ => return None,
        })
    }

    /// As an operand in LLVM's text, if it is a number or a vector of them.
    #[cfg(test)]
    pub fn literal(&self, ctx: &Context, ty: Type) -> Constant {
        match self {
            Val::Undef => Constant::Undef,
            Val::Bits(bits) if ty.is_int() => Constant::Int(bits.clone()),
            Val::Bits(bits) => Constant::Float(bits.clone()),
            Val::Members(members) => {
                let member =
                    |(val, index): (&Val, u64)| ctx.types.member(ty, index).map(|ty| (ty, val.literal(ctx, ty)));
                Constant::Aggregate(members.iter().zip(0..).filter_map(member).collect())
            }
            Val::Poison | Val::Ptr(_) => Constant::Poison,
        }
    }

    /// As it displays, but with floats as numbers.
    pub fn show(&self, ctx: &Context, ty: Type) -> String {
        let word = |bits: &Int| bits.to_u64().unwrap_or_default().into();
        match (self, ty) {
            (Val::Bits(bits), Type::Float(FloatKind::Float)) => Single::from_bits(word(bits)).to_string(),
            (Val::Bits(bits), Type::Float(FloatKind::Double)) => Double::from_bits(word(bits)).to_string(),
            (Val::Bits(bits), Type::Float(_)) => format!("{:#X}", bits.to_unsigned()),
            (Val::Members(members), _) => {
                let member = |(val, index): (&Val, u64)| Some(val.show(ctx, ctx.types.member(ty, index)?));
                format!("{{{}}}", members.iter().zip(0..).filter_map(member).collect::<Vec<_>>().join(", "))
            }
            _ => self.to_string(),
        }
    }
}

impl fmt::Display for Val {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Val::Poison => out.write_str("poison"),
            Val::Undef => out.write_str("undef"),
            Val::Bits(bits) => bits.fmt(out),
            Val::Ptr(Pointer { address: 0, .. }) => out.write_str("null"),
            Val::Ptr(pointer) => write!(out, "{:#x}", pointer.address),
            Val::Members(members) => write!(out, "{{{}}}", list(members)),
        }
    }
}

pub fn list(vals: &[Val]) -> String {
    vals.iter().map(Val::to_string).collect::<Vec<_>>().join(", ")
}

/// The same bits in lanes of another width. A lane is poison if any of its bits is.
pub(super) fn regroup(ctx: &Context, val: &Val, from: Type, to: Type) -> Val {
    let shape = |ty| (member_count(ctx, ty).unwrap_or(1), ctx.bits_of(ctx.types.scalar(ty)).unwrap_or(1));
    let ((from_count, from_width), (to_count, to_width)) = (shape(from), shape(to));
    let ranked = |index: u64, count: u64| if ctx.layout.big_endian { count - 1 - index } else { index };
    let lane = |index: u64| {
        let start = ranked(index, to_count) * to_width;
        let (mut sum, mut all_undef) = (Int::zero(to_width as u32), true);
        for rank in start / from_width..(start + to_width).div_ceil(from_width) {
            match val.member(ranked(rank, from_count) as usize) {
                Val::Bits(bits) => {
                    let part = bits.lshr_by(start.saturating_sub(rank * from_width) as u32).zext_or_trunc(sum.width());
                    sum = sum.or(&part.shl_by((rank * from_width).saturating_sub(start) as u32));
                    all_undef = false;
                }
                Val::Undef => {}
                other => return other.clone(),
            }
        }
        if all_undef { Val::Undef } else { Val::Bits(sum) }
    };
    if ctx.types.is_vector(to) { Val::Members((0..to_count).map(lane).collect()) } else { lane(0) }
}
