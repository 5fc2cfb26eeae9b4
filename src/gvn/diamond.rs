//! The phis that are `select`s in all but name.

use crate::analysis::dom::DomTree;
use crate::ir::{Block, Function, Op, Value};

/// If one branch decides which of two `preds` enters `block`: its condition, and the two with the
/// one for `true` first.
pub fn diamond(func: &Function, dom: &DomTree, block: Block, preds: &[Block]) -> Option<(Value, [Block; 2])> {
    let (&[a, b], fork) = (preds, dom.idom(block)?) else { return None };
    let branch = func.terminator(fork);
    let (Op::Branch, &[then, otherwise]) = (func[branch].op, func.targets(branch)) else { return None };
    let leads_to = |succ: Block, pred: Block| match succ == block {
        true => pred == fork,
        false => dom.dominates(succ, pred) && func.preds(succ) == [fork],
    };
    let arms = [[a, b], [b, a]].into_iter().find(|&[a, b]| leads_to(then, a) && leads_to(otherwise, b))?;
    (!preds.iter().any(|&pred| dom.order.is_back_edge(pred, block))).then_some((func.operand(branch, 0), arms))
}
