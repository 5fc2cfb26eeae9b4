//! The `!llvm.loop` metadata on a loop's back edges.

use crate::ir::*;

pub const DISABLE: &str = "llvm.loop.unroll.disable";

/// Whether a terminator in `blocks` carries a hint with one of these names.
pub fn has_any(func: &Function, blocks: &[Block], names: &[&str]) -> bool {
    let lists = blocks.iter().filter_map(|&block| func.node(func[func.terminator(block)].attachment(MdKind::LOOP)?));
    lists.flatten().any(|hint| {
        let MdOperand::Node(hint) = *hint else { return false };
        matches!(func.node(hint), Some([MdOperand::String(name), ..]) if names.contains(&name.as_str()))
    })
}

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
