//! What both arms of a diamond would get a copy of is moved above them instead.

use crate::edit;
use crate::ir::*;
use crate::stats::Log;

/// Moves what it can of `tail` to the head of its triangle or diamond. Returns that if it changed.
pub fn to_shared_dominator(func: &mut Function, source: Block, tail: Block, log: &mut Log) -> Option<Block> {
    let head = shared_dominator(func, source, tail)?;
    log.remark(format_args!("{} is the shared dominator of {}", func.show_block(head), func.show_block(tail)));
    let (end, mut changed) = (func.terminator(head), None);
    for inst in func.insts(tail).collect::<Vec<_>>() {
        let is_at_hand = |&operand: &Value| operand != end && func.block_of(operand) != Some(tail);
        if func.is_speculatable(inst) && func.operands(inst).iter().all(is_at_hand) {
            func.detach(inst);
            func.insert_before(end, inst);
            log.remark(format_args!("{} is hoisted", func.show(inst)));
            log.count("hoisted");
            changed = Some(head);
        }
    }
    changed
}

fn shared_dominator(func: &Function, source: Block, tail: Block) -> Option<Block> {
    let head = edit::only_pred(func, source)?;
    let &[a, b] = func.preds(tail) else { return None };
    let other = if a == source { b } else { a };
    let has_room = !func[func.terminator(head)].op.is_pad();
    (head != tail && has_room && (other == head || edit::only_pred(func, other) == Some(head))).then_some(head)
}
