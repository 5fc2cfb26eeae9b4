//! Drops operations whose effect nothing looks at.
//!
//! A mask, a shift, a `trunc` or a compare with a round number reads only some bits of its operand.
//! `lshr (xor %x, 7), 3` is `lshr %x, 3`, since the `xor` changes none of those.

use egg::Id;

use super::{Graph, Head, Node, Reason};
use crate::facts::{Facts, Interval};
use crate::ir::{BinOp, CastOp, Int, Op};

/// How many operations above the one that is dropped may be made anew.
const MAX_DEPTH: u32 = 1;
/// How many nodes of each class are looked at.
const MAX_NODES: usize = 2;

/// `bits`, and all below the highest of them: what a sum or a product reads to give those.
fn and_below(bits: u64) -> u64 {
    u64::MAX.unbounded_shr(bits.leading_zeros())
}

/// The position of an operand that has the `demanded` bits of the result already.
pub(super) fn deciding_operand(op: BinOp, operands: [Facts; 2], demanded: u64) -> Option<usize> {
    let [a, b] = operands.map(Facts::known_words);
    let decides = |(own_zeros, own_ones): (u64, u64), (zeros, ones): (u64, u64), is_first: bool| match op {
        BinOp::And => demanded & !(ones | own_zeros) == 0,
        BinOp::Or => demanded & !(zeros | own_ones) == 0,
        BinOp::Xor => demanded & !zeros == 0,
        BinOp::Add => and_below(demanded) & !zeros == 0,
        BinOp::Sub => is_first && and_below(demanded) & !zeros == 0,
        _ => false,
    };
    [decides(a, b, true), decides(b, a, false)].iter().position(|&decides| decides)
}

impl Graph<'_> {
    pub(super) fn drop_undemanded(&mut self, id: Id, node: &Node) {
        let side = usize::from(node.arity == 2 && self.data(node.operands[0]).constant.is_some());
        let all = self.all_bits(node.operands[side]);
        let demanded = match node.head {
            Head::Op(Op::ICmp(pred)) => {
                let pred = if side == 0 { pred } else { pred.swapped() };
                let interval =
                    self.lane_int(node.operands[1 - side]).and_then(|bound| Interval::satisfying(pred, bound));
                interval.map(|interval| all << interval.alignment() & all)
            }
            _ if node.arity == 2 && self.data(node.operands[1 - side]).constant.is_none() => None,
            _ if self.all_bits(id) == 0 => None,
            _ => self.demanded_of(node, side, self.all_bits(id)),
        };
        let Some(demanded) = demanded.filter(|&bits| bits != all && all != 0) else { return };
        if let Some(simpler) = self.with_same_bits(node.operands[side], demanded, MAX_DEPTH) {
            let mut node = *node;
            node.operands[side] = simpler;
            let simpler = self.add(node);
            self.union(simpler, id, Reason::DemandedBits);
        }
    }

    /// A mask of the bits in each lane, or zero if there are too many to track.
    pub(super) fn all_bits(&self, class: Id) -> u64 {
        let width = self.lane_width(self.data(class).ty).filter(|&width| width <= 64);
        width.map_or(0, |width| u64::MAX >> (64 - width))
    }

    /// The bits of one operand on which the `demanded` bits of a node's result depend.
    fn demanded_of(&self, node: &Node, side: usize, demanded: u64) -> Option<u64> {
        let Head::Op(op) = node.head else { return None };
        let all = Some(self.all_bits(node.operands[side])).filter(|&all| all != 0)?;
        if let Op::Cast(cast) = op {
            return matches!(cast, CastOp::Trunc | CastOp::ZExt).then_some(demanded & all);
        }
        let Op::Binary(op) = op else { return None };
        let other = node.operands[1 - side];
        let (zeros, ones) = self.data(other).facts.known_words();
        let amount = || self.lane_int(other).filter(|it| side == 0 && it.as_shift() < it.width()).map(Int::as_shift);
        Some(match op {
            BinOp::And => demanded & !zeros,
            BinOp::Or => demanded & !ones,
            BinOp::Xor => demanded,
            BinOp::Add | BinOp::Sub => and_below(demanded),
            BinOp::Mul => and_below(demanded).unbounded_shr(zeros.trailing_ones()),
            BinOp::Shl => demanded >> amount()?,
            BinOp::LShr => demanded << amount()? & all,
            BinOp::AShr => demanded << amount()? & all | all ^ all >> 1,
            _ => return None,
        })
    }

    /// A simpler class that has the `demanded` bits of `class`.
    fn with_same_bits(&mut self, class: Id, demanded: u64, depth: u32) -> Option<Id> {
        let class = self.find(class);
        (0..MAX_NODES).find_map(|index| {
            let mut node = *self.nodes(class).nth(index)?;
            // Only towards older classes, so that it ends.
            let is_older = |graph: &Self, side: usize| graph.find(node.operands[side]) < class;
            if let Head::Op(Op::Binary(op)) = node.head
                && let Some(side) =
                    deciding_operand(op, [0, 1].map(|side| self.data(node.operands[side]).facts), demanded)
                && is_older(self, side)
            {
                let operand = node.operands[side];
                return depth
                    .checked_sub(1)
                    .and_then(|depth| self.with_same_bits(operand, demanded, depth))
                    .or(Some(operand));
            }
            let (side, simpler) = (0..usize::from(node.arity).min(2)).find_map(|side| {
                let bits = self.demanded_of(&node, side, demanded).filter(|_| depth > 0 && is_older(self, side))?;
                Some((side, self.with_same_bits(node.operands[side], bits, depth - 1)?))
            })?;
            node.operands[side] = simpler;
            Some(self.add(node))
        })
    }
}
