//! Vectors as lanes. An operation that works lane by lane treats a splat as it would its one value.

use std::sync::Arc;

use super::fold::MAX_MEMBERS;
use super::{member, member_count, total};
use crate::ir::{BinOp, Constant, Context, Int, Intrinsic, Op, Type};

/// The number of lanes in a vector that is short enough to be written out. A scalable one is not.
pub fn lane_count(ctx: &Context, ty: Type) -> Option<u32> {
    let (count, scalable) = ctx.types.lanes(ty)?;
    (!scalable && u64::from(count) <= MAX_MEMBERS).then_some(count)
}

/// The element type of a vector that has a [`lane_count`]. Any other type is its own.
#[inline]
pub fn lane_type(ctx: &Context, ty: Type) -> Type {
    if matches!(ty, Type::Compound(_)) && lane_count(ctx, ty).is_some() { ctx.types.scalar(ty) } else { ty }
}

/// The constant of type `ty` that has `lane` in every lane. A scalar is its only lane.
pub fn splat(ctx: &Context, ty: Type, lane: Constant) -> Constant {
    let element = ctx.types.scalar(ty);
    match lane_count(ctx, ty) {
        _ if element == ty => lane,
        _ if lane == Constant::zero(element) => Constant::Zero,
        Some(count) => Constant::Aggregate(vec![(element, lane); count as usize].into()),
        None => Constant::Splat(Arc::new((element, lane))),
    }
}

/// What every lane of a constant is, if they are all the same. A scalar is its only lane.
pub fn common_lane(ctx: &Context, ty: Type, constant: &Constant) -> Option<Constant> {
    match constant {
        _ if !matches!(ty, Type::Compound(_)) => Some(constant.clone()),
        _ if lane_count(ctx, ty).is_none() => None,
        Constant::Aggregate(lanes) if lanes.iter().any(|lane| *lane != lanes[0]) => None,
        _ => Some(member(ctx, ty, constant, 0)?.1),
    }
}

/// Each lane of a constant. A scalar is its only lane.
pub fn lanes(ctx: &Context, ty: Type, constant: &Constant) -> Option<Vec<Constant>> {
    if !matches!(ty, Type::Compound(_)) {
        return Some(vec![constant.clone()]);
    }
    (0..lane_count(ctx, ty)?).map(|lane| Some(member(ctx, ty, constant, lane.into())?.1)).collect()
}

/// Where one lane of an `insertelement` or a `shufflevector` is copied from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LaneSource {
    /// This lane of this operand.
    Lane { operand: usize, lane: u32 },
    /// The scalar that is inserted, which is operand 1.
    Inserted,
    /// Nothing: the index is out of range, or the mask is poison there.
    Poison,
}

/// The source of `lane`, given the type of the first operand, and the last one: the index or the mask.
pub fn lane_source(ctx: &Context, op: Op, from: Type, last: (Type, &Constant), lane: u32) -> Option<LaneSource> {
    let count = lane_count(ctx, from)?;
    let index = match op {
        Op::InsertElement => last.1.clone(),
        Op::ShuffleVector => member(ctx, last.0, last.1, lane.into())?.1,
        _ => return None,
    };
    let index = match index {
        Constant::Int(index) => index.to_u64().and_then(|index| u32::try_from(index).ok()).unwrap_or(u32::MAX),
        Constant::Poison => return Some(LaneSource::Poison),
        _ => return None,
    };
    Some(match op {
        Op::InsertElement if index == lane => LaneSource::Inserted,
        Op::InsertElement if index < count => LaneSource::Lane { operand: 0, lane },
        Op::ShuffleVector if index < 2 * count => {
            LaneSource::Lane { operand: (index / count) as usize, lane: index % count }
        }
        _ => LaneSource::Poison,
    })
}

/// The integer operator that the intrinsic of this name folds a vector's lanes with.
pub fn reduction(name: &str) -> Option<Op> {
    let word = name.strip_prefix("llvm.vector.reduce.")?.split('.').next()?;
    match word {
        "add" | "mul" | "and" | "or" | "xor" => BinOp::from_name(word).map(Op::Binary),
        "smin" | "smax" | "umin" | "umax" => Intrinsic::from_name(word).map(Op::Intrinsic),
        _ => None,
    }
}

/// A [`reduction`] of a constant.
pub fn reduce(ctx: &Context, op: Op, ty: Type, vector: &Constant) -> Option<Int> {
    let lane = |index| member(ctx, ty, vector, index)?.1.as_int().cloned();
    (1..member_count(ctx, ty)?).try_fold(lane(0)?, |all, index| total(op, all.width(), &[all.clone(), lane(index)?]))
}
