//! A byte swap that is spelled with shifts, masks and `or`s, in any order.

use egg::Id;

use super::{Graph, Head, Node, Reason};
use crate::ir::{BinOp, Int, Intrinsic, Op};

/// How many nodes one search may look at. A swap of eight bytes has 21.
const MAX_STEPS: u32 = 48;

/// A term whose bytes are copies of bytes of `source`. `bytes` has, in each byte, one more than the
/// number of the byte that is copied there, or zero. So a shift or a mask does to it what it does to the term.
#[derive(Clone, Copy)]
struct Copied {
    source: Id,
    bytes: u64,
}

/// All ones in each byte that is not zero.
fn filled(bytes: u64) -> u64 {
    u64::from_le_bytes(bytes.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff }))
}

impl Graph<'_> {
    pub(super) fn find_byte_swap(&mut self, id: Id, node: &Node) {
        let (width, all) = (self.width(node.ty), self.all_bits(id));
        let [ours, theirs] = [0, 1].map(|side| self.data(node.operands[side]).facts.known_words().0);
        // Each bit has to come from just one side.
        if !matches!(width, 32 | 64) || ours ^ theirs != all {
            return;
        }
        let in_place = 0x0807_0605_0403_0201 & all;
        let mut steps = MAX_STEPS;
        if let Some(Copied { source, bytes }) = self.copied_by(node, in_place, &mut steps)
            && bytes == in_place.swap_bytes() >> (64 - width)
        {
            let swapped = self.op(Op::Intrinsic(Intrinsic::Bswap), node.ty, &[source]);
            self.union(swapped, id, Reason::NormalForm);
        }
    }

    /// A class that has no byte known to be zero is a source: it is a copy of itself.
    fn copied(&self, class: Id, in_place: u64, steps: &mut u32) -> Copied {
        let has_gaps = self.data(class).facts.known_words().0.to_le_bytes().contains(&0xff);
        let found = self.nodes(class).filter(|_| has_gaps).find_map(|node| self.copied_by(node, in_place, steps));
        found.unwrap_or(Copied { source: self.find(class), bytes: in_place })
    }

    fn copied_by(&self, node: &Node, in_place: u64, steps: &mut u32) -> Option<Copied> {
        let Head::Op(Op::Binary(op @ (BinOp::Or | BinOp::And | BinOp::Shl | BinOp::LShr))) = node.head else {
            return None;
        };
        *steps = steps.checked_sub(1)?;
        if op == BinOp::Or {
            let [a, b] = [0, 1].map(|side| self.copied(node.operands[side], in_place, steps));
            let fit = a.source == b.source && filled(a.bytes) & filled(b.bytes) == 0;
            return fit.then_some(Copied { bytes: a.bytes | b.bytes, ..a });
        }
        let side = usize::from(op == BinOp::And && self.data(node.operands[0]).constant.is_some());
        let constant = self.lane_int(node.operands[1 - side]).and_then(Int::to_u64)?;
        let is_whole_bytes =
            if op == BinOp::And { filled(constant) == constant } else { constant % 8 == 0 && constant < 64 };
        let Copied { source, bytes } = is_whole_bytes.then(|| self.copied(node.operands[side], in_place, steps))?;
        let bytes = match op {
            BinOp::Shl => bytes << constant & filled(in_place),
            BinOp::LShr => bytes >> constant,
            _ => bytes & constant,
        };
        Some(Copied { source, bytes })
    }
}
