//! Chains of tests on one value, joined into a `switch`.

use super::Shrinker;
use crate::cfg::price;
use crate::edit::{self, Choice, Copies, MAX_PEELED};
use crate::ir::*;

/// A `switch` with more edges is not copied.
const MAX_SHARED_EDGES: usize = 16;

impl Shrinker<'_> {
    /// Copies a join that holds only a `switch`, for a predecessor that has just tested some of the same
    /// cases. [`Self::extend_switch`] then makes one test of those two.
    pub(super) fn share_out_switch(&mut self, block: Block) {
        let func = &*self.func;
        let is_bare_switch = func.insts(block).next().is_some_and(|first| func[first].op == Op::Switch);
        if !is_bare_switch
            || func.signature().attrs.has(Attr::STAYS_SMALL)
            || func.preds(block).len() < 2
            || func.succs(block).len() > MAX_SHARED_EDGES
            || self.headers.contains(block)
            || self.is_crowded(block)
            || !edit::may_copy(func, &[block], |other| other == block)
        {
            return;
        }
        let has_one_edge = |pred| func.succs(pred).iter().filter(|&&succ| succ == block).count() == 1;
        let tests_some_cases = |&pred: &Block| {
            let Some((first, second)) = link(func, pred, block) else { return false };
            first.cases.iter().all(|(case, _)| second.cases.iter().any(|(other, _)| other == case))
        };
        let mut preds =
            self.movable_preds(block).into_iter().filter(|&pred| has_one_edge(pred)).filter(tests_some_cases);
        // With several, each would get a jump table of its own.
        let (Some(pred), None) = (preds.next(), preds.next()) else { return };
        if self.growth.take(func.succs(block).len(), self.log) && self.copy_for(block, &[pred], None) {
            self.log.count("switches-copied");
        }
    }

    /// Joins the test in `block` to the one before it, if it only runs when that one fails.
    pub(super) fn extend_switch(&mut self, block: Block) {
        let func = &*self.func;
        let &[pred] = func.preds(block) else { return };
        let end = func.terminator(block);
        // Markers are replayed on each way out. Everything else goes with the block.
        let only_tests = |inst: Inst| {
            let is_local = |user| func.block_of(user) == Some(block) && func.is_marker(user) == func.is_marker(inst);
            (inst == end || func[inst].op.is_pure() || func.is_marker(inst))
                && func.may_merge(inst)
                && func.users(inst).all(is_local)
        };
        if price::size_within(func, block, 2 + MAX_PEELED).is_none() {
            return;
        }
        let Some((mut first, second)) = link(func, pred, block) else { return };
        if func[block].address_taken || self.is_crowded(block) || !func.insts(block).all(only_tests) {
            return;
        }
        // Each way out gets a block for the markers, which also keeps the phis beyond it apart.
        let markers: Vec<Inst> = func.insts_with_debug(block).filter(|&inst| func.is_marker(inst)).collect();
        let mut exits = Copies::default();
        for succ in edit::distinct(func.succs(block)) {
            let exit = edit::split_edge(self.func, block, succ);
            for &marker in &markers {
                let copy = exits.copy_inst(self.func, marker);
                self.func.insert_before(self.func.terminator(exit), copy);
            }
            exits.blocks.insert(succ, exit);
        }
        for (case, target) in second.cases {
            if first.cases.iter().all(|(earlier, _)| *earlier != case) {
                first.cases.push((case, exits.block(target)));
            }
        }
        first.default = exits.block(second.default);
        self.unfolded.push(self.func.operand(self.func.terminator(pred), 0));
        let was_branch = self.func[self.func.terminator(pred)].op == Op::Branch;
        let mut old_targets = edit::distinct(self.func.succs(pred));
        old_targets.retain(|target| was_branch && *target != block);
        first.write(self.func, pred);
        // A branch on a range of values had one edge for it. The switch has one for each value, and so must the phis.
        for target in old_targets {
            let edges = self.func.succs(pred).iter().filter(|&&succ| succ == target).count();
            if edges == 0 {
                edit::forget_edge(self.func, pred, target);
            }
            for _ in 1..edges {
                edit::repeat_entries(self.func, target, pred, pred);
            }
            self.preds_changed(target);
        }
        self.remove(&[block]);
        self.queue.push(pred);
        self.queue.push(second.default);
        self.lost_edges = true;
        self.log.count("switches");
    }
}

/// The tests that end `pred` and `block`, if they are of one value and the second runs when the first fails.
fn link(func: &Function, pred: Block, block: Block) -> Option<(Choice, Choice)> {
    let choice = |block| Some(Choice::of(func, block)?.peeled(func));
    let (second, first) = (choice(block)?, choice(pred)?);
    let is_link = pred != block && first.default == block && first.value == second.value;
    // Two compares of a value that is partly undef may be defined where a switch on it is not.
    (is_link && !has_undef_beneath(func, first.value, 3)).then_some((first, second))
}

fn has_undef_beneath(func: &Function, value: Value, depth: u32) -> bool {
    let beneath = if depth > 0 && func[value].op.is_pure() { func.operands(value) } else { &[] };
    func.as_constant(value).is_some_and(Constant::has_undef)
        || beneath.iter().any(|&it| has_undef_beneath(func, it, depth - 1))
}
