//! What moves values between lanes. All other operations on vectors work lane by lane, and are
//! folded, normalized and matched as scalars are.

use egg::{Id, Language};

use super::{Graph, Head, Node, Reason};
use crate::ir::{BinOp, Constant, Int, Op, Type};
use crate::semantics::{self, LaneSource};

/// How many insertions and shuffles a lane is followed through.
const MAX_MOVES: usize = 32;

/// What one lane of a vector is a copy of.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Scalar(Id),
    Lane(Id, u32),
}

impl Graph<'_> {
    fn origin(&self, mut vector: Id, mut lane: u32) -> Origin {
        for _ in 0..MAX_MOVES {
            let moved = self.nodes(vector).find_map(|node| Some((node, self.lane_source(node, lane)?)));
            match moved {
                Some((node, LaneSource::Inserted)) => return Origin::Scalar(self.find(node.operands[1])),
                Some((node, LaneSource::Lane { operand, lane: from })) => {
                    (vector, lane) = (node.operands[operand], from)
                }
                Some((_, LaneSource::Poison)) | None => break,
            }
        }
        Origin::Lane(self.find(vector), lane)
    }

    fn lane_source(&self, node: &Node, lane: u32) -> Option<LaneSource> {
        let Head::Op(op @ (Op::InsertElement | Op::ShuffleVector)) = node.head else { return None };
        let [first, _, last] = node.operands;
        let last = (self.data(last).ty, self.constant_of(last)?);
        semantics::lane_source(self.ctx(), op, self.data(first).ty, last, lane)
    }

    /// An `extractelement` is what was put in that lane.
    pub(super) fn take_lane(&mut self, id: Id, node: &Node) {
        let [vector, index, _] = node.operands;
        let Some(count) = semantics::lane_count(self.ctx(), self.data(vector).ty) else { return };
        let Some(lane) = self.int_of(index).and_then(Int::to_u64).filter(|&lane| lane < count.into()) else { return };
        let value = self.lane(vector, lane as u32, node.ty);
        self.union(id, value, Reason::Folding);
    }

    /// The class of one lane. Its index has one type, whichever the input gave it.
    fn lane(&mut self, vector: Id, lane: u32, ty: Type) -> Id {
        match self.origin(vector, lane) {
            Origin::Scalar(scalar) => scalar,
            Origin::Lane(vector, lane) => {
                let index = self.int(Int::new(64, lane.into()));
                self.op(Op::ExtractElement, ty, &[vector, index])
            }
        }
    }

    /// The call of a reduction on a constant, or on a vector whose lanes are all one value.
    pub(super) fn reduce(&mut self, ty: Type, operands: &[Id]) -> Option<Id> {
        let &[vector, callee] = operands else { return None };
        let count = semantics::lane_count(self.ctx(), self.data(vector).ty)?;
        let &Constant::Global(callee) = self.constant_of(callee)? else { return None };
        let op = semantics::reduction(&self.ctx().globals[callee].name)?;
        let width = ty.int_width().filter(|_| self.ctx().types.scalar(self.data(vector).ty) == ty)?;
        if let Some(constant) = self.constant_of(vector) {
            let result = semantics::reduce(self.ctx(), op, self.data(vector).ty, constant)?;
            return Some(self.int(result));
        }
        let first = self.origin(vector, 0);
        if (1..count).any(|lane| self.origin(vector, lane) != first) {
            return None;
        }
        let lane = self.lane(vector, 0, ty);
        let times = match op {
            Op::Binary(BinOp::Mul) => return None,
            Op::Binary(BinOp::Add) => count,
            Op::Binary(BinOp::Xor) => count % 2,
            _ => return Some(lane),
        };
        let times = self.int(Int::new(width, times.into()));
        Some(self.op(Op::Binary(BinOp::Mul), ty, &[lane, times]))
    }

    /// An operation that works lane by lane, on operands that are all splats.
    pub(super) fn fold_splats(&mut self, op: Op, node: &Node) -> Option<Id> {
        let width = self.lane_width(node.ty)?;
        let ints: Option<Vec<&Int>> = node.children().iter().map(|&child| self.lane_int(child)).collect();
        let result = semantics::integer_operation(op, width, &ints?)?;
        Some(self.splat(node.ty, result))
    }
}
