//! What the `!llvm.loop` metadata on a loop's back edges says, and what else LLVM's passes leave to be seen.

use super::loops::{Loop, Loops};
use super::trips::Induction;
use crate::ir::*;

/// Whether a terminator in `blocks` carries a hint with one of these names.
pub fn has_any(func: &Function, blocks: &[Block], names: &[&str]) -> bool {
    let lists = blocks.iter().filter_map(|&block| func.node(func[func.terminator(block)].attachment(MdKind::LOOP)?));
    lists.flatten().any(|hint| {
        let MdOperand::Node(hint) = *hint else { return false };
        matches!(func.node(hint), Some([MdOperand::String(name), ..]) if names.contains(&name.as_str()))
    })
}

/// Whether the loop is one that LLVM has vectorized, or the rest that it runs after such a loop.
pub fn is_vectorized(func: &Function, blocks: &[Block]) -> bool {
    has_any(func, blocks, &["llvm.loop.isvectorized"])
}

/// Whether each trip of an innermost loop looks like several that LLVM has unrolled. It leaves no
/// hint of that, but it counts such a loop in steps of a power of two, up to an exact end.
pub fn looks_unrolled(func: &Function, loops: &Loops, id: Loop) -> bool {
    let is_invariant = |value| !func.block_of(value).is_some_and(|block| loops.contains(id, block));
    let counters = func.phis(loops[id].header).filter(|&phi| !func[phi].ty.is_ptr());
    counters.filter_map(|phi| Induction::of(func, loops, id, phi, is_invariant).ok()).any(
        |Induction { step, test, .. }| {
            test.pred == IntPred::Ne && step.abs().to_u64().is_some_and(|step| step > 1 && step.is_power_of_two())
        },
    )
}
