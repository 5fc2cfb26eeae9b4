//! Follows a lane back through the `insertelement`s and `shufflevector`s that copied it.

use crate::ir::{Function, Inst, Op, Value};
use crate::semantics::{self, LaneSource};

/// How many instructions a lane is followed through.
const MAX_MOVES: usize = 64;

/// What a lane is an exact copy of, poison and all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Scalar(Value),
    Lane(Value, u32),
    Poison,
}

/// One step back from a lane of `vector`, if that is an insertion or a shuffle.
pub fn step_back(func: &Function, vector: Value, lane: u32) -> Option<Origin> {
    let (op @ (Op::InsertElement | Op::ShuffleVector), &[first, second, last]) =
        (func[vector].op, func.operands(vector))
    else {
        return None;
    };
    Some(match semantics::lane_source(&func.ctx, op, func[first].ty, (func[last].ty, func.as_constant(last)?), lane)? {
        LaneSource::Lane { operand, lane } => Origin::Lane(func.operand(vector, operand), lane),
        LaneSource::Inserted => Origin::Scalar(second),
        LaneSource::Poison => Origin::Poison,
    })
}

/// The vector and the lane that `value` reads, if it is an `extractelement` of a known lane.
pub fn extraction(func: &Function, value: Value) -> Option<Origin> {
    let (Op::ExtractElement, &[vector, index]) = (func[value].op, func.operands(value)) else { return None };
    let count = semantics::lane_count(&func.ctx, func[vector].ty)?;
    let lane = func.as_int(index)?.to_u64().filter(|&lane| lane < count.into());
    Some(lane.map_or(Origin::Poison, |lane| Origin::Lane(vector, lane as u32)))
}

/// `start`, what it is a copy of, and so on.
pub fn origins(func: &Function, start: Origin) -> impl Iterator<Item = Origin> {
    let earlier = |origin: &Origin| match *origin {
        Origin::Lane(vector, lane) => step_back(func, vector, lane),
        Origin::Scalar(scalar) => extraction(func, scalar),
        Origin::Poison => None,
    };
    std::iter::successors(Some(start), earlier).take(MAX_MOVES)
}

/// The scalar that was inserted into the lane that `extract` reads.
pub fn extracted(func: &Function, extract: Inst) -> Option<Value> {
    origins(func, extraction(func, extract)?)
        .find_map(|origin| if let Origin::Scalar(scalar) = origin { Some(scalar) } else { None })
}
