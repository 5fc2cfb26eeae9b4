//! Folds a pure operation on whole constants, vectors and aggregates included.

use smallvec::SmallVec;

use super::{Outcome, apply, float, load_constant, overflows, total};
use crate::ir::{CastOp, Compound, Constant, Context, Detail, Flags, Int, Op, Type};

/// No constant with more members than this is built.
pub(super) const MAX_MEMBERS: u64 = 256;

/// The result of `op` without its flags. `None` if it is undefined, if any part of it is `undef`,
/// poison or NaN, or if it depends on an address or on how the target treats denormals.
///
/// A vector comes back as `Zero` or `Aggregate`, never as a new `Splat`.
pub fn fold(ctx: &Context, op: Op, ty: Type, detail: &Detail, operands: &[(Type, &Constant)]) -> Option<Constant> {
    let lane_index =
        |vector: Type, index: &Constant| index.as_int()?.to_u64().filter(|&at| Some(at) < member_count(ctx, vector));
    let result = match (op, detail, operands) {
        (Op::Select, _, &[(_, Constant::Int(condition)), (_, yes), (_, no)]) => {
            Constant::clone(if condition.is_zero() { no } else { yes })
        }
        (Op::ExtractValue, Detail::Path(path), &[(whole_ty, whole)]) => {
            path.iter().try_fold((whole_ty, whole.clone()), |(ty, part), &at| member(ctx, ty, &part, at.into()))?.1
        }
        (Op::InsertValue, Detail::Path(path), &[(_, whole), (_, part)]) => insert(ctx, ty, whole, path, part)?,
        (Op::ExtractElement, _, &[(vector_ty, vector), (_, index)]) => {
            member(ctx, vector_ty, vector, lane_index(vector_ty, index)?)?.1
        }
        (Op::InsertElement, _, &[(_, vector), (_, lane), (_, index)]) => {
            insert(ctx, ty, vector, &[lane_index(ty, index)? as u32], lane)?
        }
        (Op::ShuffleVector, _, &[(source_ty, left), (_, right), (mask_ty, mask)]) => build(ctx, ty, |lane, _| {
            let (len, at) = (member_count(ctx, source_ty)?, member(ctx, mask_ty, mask, lane)?.1.as_int()?.to_u64()?);
            Some(member(ctx, source_ty, if at < len { left } else { right }, at % len)?.1)
        })?,
        (Op::Cast(CastOp::Bitcast), _, &[(from, bits)]) => load_constant(ctx, from, bits, 0, ty)?,
        (Op::Gep, _, &[(base_ty, base), ref indices @ ..]) => {
            let stays = base_ty == ty && indices.iter().all(|&(ty, index)| *index == Constant::zero(ty));
            stays.then(|| base.clone())?
        }
        _ if ctx.types.is_vector(ty) => build(ctx, ty, |lane, lane_ty| {
            let lanes: Option<Vec<_>> = operands.iter().map(|&(ty, vector)| member(ctx, ty, vector, lane)).collect();
            let lanes = lanes?;
            fold(ctx, op, lane_ty, detail, &lanes.iter().map(|(ty, lane)| (*ty, lane)).collect::<Vec<_>>())
        })?,
        (Op::Intrinsic(op), _, &[(_, Constant::Int(a)), (_, Constant::Int(b))]) if !ty.is_int() => {
            let (op, signed) = op.checked_op()?;
            let fields = [total(Op::Binary(op), a.width(), &[a, b])?, Int::bool(overflows(op, signed, a, b))];
            build(ctx, ty, |field, _| Some(Constant::Int(fields.get(field as usize)?.clone())))?
        }
        (Op::ICmp(_), _, &[(_, Constant::Zero), (_, Constant::Zero)]) => {
            Constant::Int(total(op, 1, &[Int::zero(1), Int::zero(1)])?)
        }
        (Op::Cast(CastOp::IntToPtr), _, &[(_, Constant::Int(int))]) if ty == Type::PTR && int.is_zero() => {
            Constant::Zero
        }
        (Op::Cast(CastOp::PtrToInt), _, &[(Type::PTR, Constant::Zero)]) => Constant::zero(ty),
        _ => scalar(op, ty, operands)?,
    };
    is_concrete(&result).then_some(result)
}

pub(super) fn is_concrete(constant: &Constant) -> bool {
    !constant.has_undef() && !constant.any(&|part| matches!(part, Constant::Poison))
}

fn scalar(op: Op, ty: Type, operands: &[(Type, &Constant)]) -> Option<Constant> {
    let is_denormal = |ty, bits| matches!(ty, Type::Float(kind) if float::is_denormal(kind, bits));
    let bits: Option<SmallVec<[&Int; 3]>> = (operands.iter())
        .map(|&(ty, operand)| match operand {
            Constant::Int(bits) | Constant::Float(bits) if !is_denormal(ty, bits) => Some(bits),
            _ => None,
        })
        .collect();
    let Outcome::Bits(result) = apply(op, Flags::empty(), operands.first()?.0, ty, &bits?)? else { return None };
    match ty {
        Type::Float(kind) if float::is_nan(kind, &result) || float::is_denormal(kind, &result) => None,
        Type::Float(_) => Some(Constant::Float(result)),
        _ => Some(Constant::Int(result)),
    }
}

/// The number of fields or elements of a struct, an array or a fixed vector.
pub fn member_count(ctx: &Context, ty: Type) -> Option<u64> {
    match *ctx.types.compound(ty)? {
        Compound::Array { len, .. } => Some(len),
        Compound::Vector { len, scalable: false, .. } => Some(len.into()),
        Compound::Struct { ref fields, .. } => Some(fields.len() as u64),
        _ => None,
    }
}

/// One field or element of a constant, however the constant is written.
pub fn member(ctx: &Context, ty: Type, whole: &Constant, index: u64) -> Option<(Type, Constant)> {
    let member_ty = ctx.types.member(ty, index)?;
    let part = match whole {
        Constant::Zero => Constant::zero(member_ty),
        Constant::Undef | Constant::Poison => whole.clone(),
        Constant::Aggregate(members) => members.get(index as usize)?.1.clone(),
        Constant::Bytes(bytes) => Constant::Int(Int::new(8, (*bytes.get(index as usize)?).into())),
        Constant::Splat(element) => element.1.clone(),
        _ => return None,
    };
    Some((member_ty, part))
}

/// The constant of type `ty` whose members `make` gives, from their index and type.
pub(super) fn build(ctx: &Context, ty: Type, make: impl Fn(u64, Type) -> Option<Constant>) -> Option<Constant> {
    let count = member_count(ctx, ty).filter(|&count| count <= MAX_MEMBERS)?;
    let members: Option<Vec<_>> =
        (0..count).map(|index| ctx.types.member(ty, index).and_then(|ty| Some((ty, make(index, ty)?)))).collect();
    let members = members?;
    let all_zero = members.iter().all(|(ty, member)| *member == Constant::zero(*ty));
    Some(if all_zero { Constant::Zero } else { Constant::Aggregate(members.into()) })
}

fn insert(ctx: &Context, ty: Type, whole: &Constant, path: &[u32], part: &Constant) -> Option<Constant> {
    let Some((&first, rest)) = path.split_first() else { return Some(part.clone()) };
    build(ctx, ty, |index, member_ty| {
        let old = member(ctx, ty, whole, index)?.1;
        if index == u64::from(first) { insert(ctx, member_ty, &old, rest, part) } else { Some(old) }
    })
}
