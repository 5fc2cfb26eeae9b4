//! Reads a value of any type out of the memory that a constant fills.
//!
//! Integers and floats are made of bytes, in the target's order. A pointer is only ever found
//! whole, or as all zeros, so that none gains or loses provenance.

use std::sync::Arc;

use super::fold::{build, is_concrete, member, member_count};
use crate::ir::{CastOp, Compound, ConstExpr, Constant, Context, Flags, FloatKind, Int, Op, Type};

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

/// One byte of memory, or `None` if it may be anything.
pub type Byte = Option<u8>;

/// The member of a constant that a load finds whole, be it `undef` or an address read as an integer.
pub fn load_member(ctx: &Context, ty: Type, constant: &Constant, offset: u64, loaded: Type) -> Option<Constant> {
    let mut place = Place { ty, constant: constant.clone(), offset };
    while (place.ty, place.offset) != (loaded, 0) {
        let is_address = place.ty == Type::PTR && matches!(place.constant, Constant::Global(_) | Constant::Expr(_));
        if is_address && place.offset == 0 && loaded.is_int() && ctx.bits_of(loaded) == ctx.bits_of(Type::PTR) {
            return Some(cast(CastOp::PtrToInt, Type::PTR, place.constant));
        }
        place = place.enter(ctx)?;
    }
    Some(place.constant)
}

/// The byte at `offset` in a constant. `None` if it is a part of an address.
pub fn load_byte(ctx: &Context, ty: Type, constant: &Constant, offset: u64) -> Option<Byte> {
    let mut place = Place { ty, constant: constant.clone(), offset };
    while let Some(inner) = place.enter(ctx) {
        place = inner;
    }
    let is_past_end = place.offset >= ctx.store_size(place.ty)?;
    match place.constant {
        // LLVM writes the padding of a global as zeros, and programs have come to rely on that.
        _ if is_past_end => Some(Some(0)),
        Constant::Undef | Constant::Poison => Some(None),
        Constant::Zero => Some(Some(0)),
        _ => Some(Some(place.byte(ctx, 0)?.to_u64()? as u8)),
    }
}

/// A constant that may take the place of a load of these bytes.
pub fn from_bytes(ctx: &Context, bytes: &[Byte], ty: Type) -> Option<Constant> {
    if bytes.iter().all(Option::is_none) {
        return Some(Constant::Undef);
    } else if bytes.iter().flatten().all(|&byte| byte == 0) {
        return Some(Constant::zero(ty));
    }
    let array = ctx.types.intern(Compound::Array { len: bytes.len() as u64, element: Type::BYTE });
    let filled = Constant::Bytes(bytes.iter().map(|byte| byte.unwrap_or(0)).collect());
    let whole = Type::Int(8 * bytes.len() as u32);
    let read = |ty| load_constant(ctx, array, &filled, 0, ty);
    match ty {
        Type::Int(width) => Some(Constant::Int(read(whole)?.as_int()?.zext_or_trunc(width))),
        Type::PTR => Some(cast(CastOp::IntToPtr, whole, read(whole)?)),
        _ => read(ty),
    }
}

fn cast(op: CastOp, from: Type, constant: Constant) -> Constant {
    let operands = vec![(from, constant)];
    Constant::Expr(Arc::new(ConstExpr { op: Op::Cast(op), flags: Flags::empty(), source: None, operands }))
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
