//! Reads a value of any type out of the memory that a constant fills.
//!
//! Integers and floats are made of bytes, in the target's order. A pointer is only ever found
//! whole, or as all zeros, so that none gains or loses provenance.

use super::fold::{build, is_concrete, member, member_count};
use crate::ir::{Compound, Constant, Context, FloatKind, Int, Type};

/// Larger values are found whole or not at all.
const MAX_BYTES: u64 = 256;

/// What a load of type `loaded` finds, `offset` bytes into a `constant` of type `ty`. `None` if it
/// touches padding, `undef`, poison, part of an address or anything past the end.
pub fn load_constant(ctx: &Context, ty: Type, constant: &Constant, offset: u64, loaded: Type) -> Option<Constant> {
    let size = ctx.store_size(loaded)?;
    let mut place = Place { ty, constant: constant.clone(), offset };
    if offset.checked_add(size)? > ctx.store_size(ty)? {
        return None;
    }
    while (place.ty, place.offset) != (loaded, 0) {
        match place.enter(ctx).filter(|inner| Some(inner.offset + size) <= ctx.store_size(inner.ty)) {
            Some(inner) => place = inner,
            None if size <= MAX_BYTES => return place.assemble(ctx, loaded, size),
            None => return None,
        }
    }
    is_concrete(&place.constant).then_some(place.constant)
}

/// A position in a constant, in bytes.
struct Place {
    ty: Type,
    constant: Constant,
    offset: u64,
}

impl Place {
    /// The same position in the last member that starts at or before it.
    fn enter(&self, ctx: &Context) -> Option<Place> {
        let (mut low, mut high) =
            (0, member_count(ctx, self.ty).filter(|&count| count > 0 && has_plain_layout(ctx, self.ty))?);
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if ctx.offset_of(self.ty, middle)? <= self.offset { &mut low } else { &mut high } = middle;
        }
        let (ty, constant) = member(ctx, self.ty, &self.constant, low)?;
        Some(Place { ty, constant, offset: self.offset - ctx.offset_of(self.ty, low)? })
    }

    fn assemble(&self, ctx: &Context, loaded: Type, size: u64) -> Option<Constant> {
        let bits = || {
            let width = 8 * size as u32;
            (0..size).try_fold(Int::zero(width), |sum, rank| {
                let byte = self.byte(ctx, if ctx.layout.big_endian { rank } else { size - 1 - rank })?;
                Some(sum.shl_by(8).or(&byte.zext_or_trunc(width)))
            })
        };
        match loaded {
            _ if !has_plain_layout(ctx, loaded) => None,
            Type::Int(_) => bits().map(Constant::Int),
            Type::Float(_) => bits().map(Constant::Float),
            Type::PTR => bits()?.is_zero().then_some(Constant::Zero),
            _ => build(ctx, loaded, |index, ty| {
                load_constant(ctx, self.ty, &self.constant, self.offset + ctx.offset_of(loaded, index)?, ty)
            }),
        }
    }

    fn byte(&self, ctx: &Context, distance: u64) -> Option<Int> {
        let mut place = Place { constant: self.constant.clone(), offset: self.offset + distance, ..*self };
        while let Some(inner) = place.enter(ctx) {
            place = inner;
        }
        let size = ctx.store_size(place.ty).filter(|&size| place.offset < size && has_plain_layout(ctx, place.ty))?;
        let rank = if ctx.layout.big_endian { size - 1 - place.offset } else { place.offset };
        match &place.constant {
            Constant::Int(bits) | Constant::Float(bits) => Some(bits.lshr_by(8 * rank as u32).zext_or_trunc(8)),
            Constant::Zero if place.ty == Type::PTR => Some(Int::zero(8)),
            _ => None,
        }
    }
}

/// Whether a scalar fills its bytes in the target's order, and a vector lies like an array.
fn has_plain_layout(ctx: &Context, ty: Type) -> bool {
    match (ty, ctx.types.compound(ty)) {
        (Type::Int(width), _) => width.is_multiple_of(8),
        (Type::Float(kind), _) => kind != FloatKind::PpcFp128,
        (_, Some(&Compound::Vector { element, .. })) => {
            ctx.bits_of(element) == ctx.size_of(element).map(|size| 8 * size)
        }
        _ => true,
    }
}
