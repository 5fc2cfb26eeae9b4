//! Branches that have no choice to make, or only choose a value.

use super::Shrinker;
use crate::edit;
use crate::ir::*;

/// How many instructions before an `unreachable` are looked at.
const MAX_DOOMED_INSTS: usize = 64;

impl Shrinker<'_> {
    pub(super) fn simplify_branch(&mut self, block: Block) {
        let func = &*self.func;
        let end = func.terminator(block);
        if !matches!(func[end].op, Op::Branch | Op::Switch) {
            return;
        }
        let mut feasible = func.succs(block).iter().copied().filter(|&succ| !is_doomed(func, succ));
        let target = match func.as_constant(func.operand(end, 0)) {
            Some(Constant::Int(value)) => Some(edit::target_for(func, block, value)),
            Some(Constant::Poison) => None,
            _ => match feasible.next() {
                Some(first) if feasible.any(|other| other != first) => {
                    self.test_directly(block);
                    return;
                }
                only => only,
            },
        };
        self.log.remark(format_args!("{} needs no test", func.show_block(block)));
        self.end_with(block, target);
        self.log.count("folded");
    }

    /// Ends `block` in a jump to one of its successors, or else in `unreachable`.
    pub(super) fn end_with(&mut self, block: Block, target: Option<Block>) {
        self.dropping_edges(&[block], |func| match target {
            Some(target) => edit::fold_terminator(func, block, target),
            None => edit::cut_off(func, block),
        });
        self.queue.push(block);
        if target.is_none() {
            self.func.preds(block).iter().for_each(|&pred| self.queue.push(pred));
        }
        self.lost_edges = true;
    }

    fn test_directly(&mut self, block: Block) {
        if let Some(condition) = edit::test_directly(self.func, block) {
            self.unfolded.push(condition);
            self.queue.push(block);
            self.log.count("conditions");
        }
    }

    /// Replaces a branch whose empty arms differ in one phi's input.
    pub(super) fn make_select(&mut self, block: Block) {
        let func = &mut *self.func;
        let end = func.terminator(block);
        let (Op::Branch, &[yes, no]) = (func[end].op, func.targets(end)) else { return };
        let edge = |arm: Block| {
            let is_empty = edit::is_passage(func, arm) && func.insts(arm).nth(1).is_none();
            if is_empty { (arm, func.succs(arm)[0]) } else { (block, arm) }
        };
        let ((from_yes, join), (from_no, other_join)) = (edge(yes), edge(no));
        if join != other_join || func.preds(join).len() > super::MAX_EDGES {
            return;
        }
        let inputs = |phi| Some((phi, func.incoming_from(phi, from_yes)?, func.incoming_from(phi, from_no)?));
        let differing: Vec<_> = func.phis(join).filter_map(inputs).filter(|(_, a, b)| a != b).take(2).collect();
        let [(phi, if_yes, if_no)] = differing[..] else { return };
        let choice = choose(func, end, if_yes, if_no);
        let index = func.targets(phi).iter().position(|&pred| pred == from_yes).expect("the edge has an entry");
        func.set_operand(phi, index, choice);
        self.end_with(block, Some(yes));
        self.changed.insert(block);
        self.log.count("selects");
    }
}

/// Whether a run that enters `block` is sure to reach its `unreachable`. A hook that may never
/// return saves it.
pub(super) fn is_doomed(func: &Function, block: Block) -> bool {
    let end = func.terminator(block);
    let is_passed = |(count, inst)| count < MAX_DOOMED_INSTS && func.always_continues(inst);
    func[end].op == Op::Unreachable && func.insts_before(end).enumerate().all(is_passed)
}

/// The value that the condition of `branch` picks, computed just before it.
fn choose(func: &mut Function, branch: Inst, yes: Value, no: Value) -> Value {
    let (condition, ty) = (func.operand(branch, 0), func[yes].ty);
    let is_flag = func.as_int(yes).is_some_and(Int::is_one) && func.as_int(no).is_some_and(Int::is_zero);
    let (op, operands) = match is_flag {
        true if ty == Type::BOOL => return condition,
        true => (Op::Cast(CastOp::ZExt), &[condition][..]),
        false => (Op::Select, &[condition, yes, no][..]),
    };
    let mut data = ValueData::new(op, ty);
    data.set_attachment(MdKind::DBG, func[branch].attachment(MdKind::DBG));
    data.set_attachment(MdKind::PROF, func[branch].attachment(MdKind::PROF).filter(|_| op == Op::Select));
    let choice = func.create(data, operands, &[]);
    func.insert_before(branch, choice);
    choice
}
