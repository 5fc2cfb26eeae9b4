//! The `!llvm.loop` metadata on a loop's back edges.

use crate::ir::*;

pub const DISABLE: &str = "llvm.loop.unroll.disable";

/// Hints for another loop: those of `hints`, and that it is not to be unrolled.
pub fn without_unrolling(func: &mut Function, hints: Option<Md>) -> Md {
    let (disable, own) = (Md::Fresh(func.fresh_nodes.len() as u32), Md::Fresh(func.fresh_nodes.len() as u32 + 1));
    // A loop's node begins with itself.
    let inherited = hints.and_then(|node| func.node(node)).unwrap_or_default().iter().skip(1).cloned();
    let operands = [MdOperand::Node(own)].into_iter().chain(inherited).chain([MdOperand::Node(disable)]).collect();
    func.fresh_nodes.push(MdNode::Tuple { distinct: false, operands: vec![MdOperand::String(DISABLE.into())] });
    func.fresh_nodes.push(MdNode::Tuple { distinct: true, operands });
    own
}
