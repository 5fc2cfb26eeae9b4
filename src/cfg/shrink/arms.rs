//! Tests that are needless because all their arms do the same.

use super::Shrinker;
use super::branch::is_doomed;
use crate::edit;
use crate::ir::*;

/// Longer arms are not compared.
const MAX_LENGTH: usize = 32;

impl Shrinker<'_> {
    /// Keeps one arm of the test that ends `block`, if the others do just the same.
    pub(super) fn merge_like_arms(&mut self, block: Block) {
        let func = &*self.func;
        if !matches!(func[func.terminator(block)].op, Op::Branch | Op::Switch) {
            return;
        }
        let mut arms = func.succs(block).iter().copied().filter(|&arm| !is_doomed(func, arm));
        let Some(kept) = arms.next().filter(|&arm| is_private(func, block, arm) && !self.is_crowded(arm)) else {
            return;
        };
        let others = arms.filter(|&arm| arm != kept).map(|arm| twins(func, block, kept, arm));
        let Some(pairs) = others.collect::<Option<Vec<_>>>().filter(|pairs| !pairs.is_empty()) else { return };
        for (inst, twin) in pairs.concat() {
            let twin = self.func[twin].copy();
            self.func[inst].keep_shared_promises(Some(&twin));
        }
        self.log.remark(format_args!("the arms of {} are alike", self.func.show_block(block)));
        self.end_with(block, Some(kept));
        self.changed.insert(kept);
        self.log.count("like-arms");
    }
}

fn is_private(func: &Function, block: Block, arm: Block) -> bool {
    edit::only_pred(func, arm) == Some(block) && !func[arm].address_taken
}

/// Each instruction of `kept` with the one of `arm` that does the same, if that is all that they do.
fn twins(func: &Function, block: Block, kept: Block, arm: Block) -> Option<Vec<(Inst, Inst)>> {
    if !is_private(func, block, arm) || func.succs(kept) != func.succs(arm) {
        return None;
    }
    let mut pairs: Vec<(Inst, Inst)> = Vec::new();
    let agree = |pairs: &[(Inst, Inst)], ours: Value, theirs: Value| ours == theirs || pairs.contains(&(ours, theirs));
    for (ours, theirs) in func.insts(kept).zip(func.insts(arm)) {
        let (a, b) = (&func[ours], &func[theirs]);
        let is_alike = (a.op, a.ty, &a.detail) == (b.op, b.ty, &b.detail)
            && a.identity() == b.identity()
            && a.attachment(MdKind::LOOP) == b.attachment(MdKind::LOOP)
            && func.may_merge(ours)
            && func.may_merge(theirs)
            && func.may_move(ours)
            && func.operands(ours).len() == func.operands(theirs).len()
            && func.operands(ours).iter().zip(func.operands(theirs)).all(|(&a, &b)| agree(&pairs, a, b));
        if !is_alike || pairs.len() == MAX_LENGTH {
            return None;
        }
        pairs.push((ours, theirs));
    }
    let mut phis = func.succs(kept).iter().flat_map(|&succ| func.phis(succ));
    let inputs = |phi: Inst| func.incoming_from(phi, kept).zip(func.incoming_from(phi, arm));
    phis.all(|phi| inputs(phi).is_some_and(|(ours, theirs)| agree(&pairs, ours, theirs))).then_some(pairs)
}
