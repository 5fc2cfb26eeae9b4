//! Jump threading: an edge on which a block's branch is already decided goes straight on.

use smallvec::{SmallVec, smallvec};

use super::Shrinker;
use super::path::Path;
use crate::cfg::price::size_within;
use crate::edit;
use crate::facts::members::{self, Member};
use crate::ir::*;

/// How many operations beyond the limit a block may have, in the hope that they fold in the copy.
const MAX_FOLDED: usize = 16;
/// A block with more successors is not copied to reach a branch beyond it.
const MAX_LOOKAHEAD_EDGES: usize = 8;

/// Predecessors that can share a copy.
struct Group {
    /// The branch that they decide, in the block itself or just after it.
    decided: Block,
    successor: Block,
    preds: SmallVec<[Block; 4]>,
    cost: usize,
}

impl Shrinker<'_> {
    pub(super) fn thread(&mut self, block: Block) {
        let func = &*self.func;
        let is_join = func.preds(block).len() > 1 && edit::only_pred(func, block).is_none();
        if !is_join || !self.may_thread(block) {
            return;
        }
        let (mut groups, has_phis) = (Vec::<Group>::new(), func.phis(block).next().is_some());
        if !has_phis && func[func.terminator(block)].op == Op::Jump {
            return;
        }
        for pred in self.movable_preds(block) {
            let next = || has_phis.then(|| self.decide_next(pred, block)).flatten();
            let Some(new) = self.decide_here(pred, block).or_else(next) else { continue };
            match groups.iter_mut().find(|it| (it.decided, it.successor) == (new.decided, new.successor)) {
                _ if new.cost > self.options.copy => {}
                Some(group) => {
                    group.preds.push(pred);
                    group.cost = group.cost.max(new.cost);
                }
                None => groups.push(new),
            }
        }
        if groups.is_empty() || !edit::may_copy(func, &[block], |other| other == block) {
            return;
        }
        for Group { decided, successor, preds, cost } in groups {
            let successor = (decided == block).then_some(successor);
            if self.func.preds(block).iter().all(|pred| preds.contains(pred)) {
                let Some(successor) = successor else { return };
                self.end_with(block, Some(successor));
            } else if !self.growth.take(1 + cost, self.log) || !self.copy_for(block, &preds, successor) {
                return;
            }
            self.lost_edges = true;
            self.log.add("threaded", preds.len());
            let (from, through) = (self.func.show_block(preds[0]), self.func.show_block(decided));
            self.log.remark(format_args!("the test in {through} is decided on the way from {from}"));
        }
    }

    fn may_thread(&self, block: Block) -> bool {
        let func = &*self.func;
        matches!(func[func.terminator(block)].op, Op::Branch | Op::Switch | Op::Jump)
            && !self.headers.contains(block)
            && size_within(func, block, self.options.copy.saturating_add(MAX_FOLDED)).is_some()
    }

    fn decide_here(&self, pred: Block, block: Block) -> Option<Group> {
        let successor = Path::successor(self.func, &[block, pred])?;
        Some(Group { decided: block, successor, preds: smallvec![pred], cost: copy_cost(self.func, pred, block, true) })
    }

    /// What `pred` gives a phi may decide the branch after this one. Copying `block` then brings it
    /// to an edge that can be threaded.
    fn decide_next(&self, pred: Block, block: Block) -> Option<Group> {
        let func = &*self.func;
        if self.options.copy == 0 || func.succs(block).len() > MAX_LOOKAHEAD_EDGES {
            return None;
        }
        func.succs(block).iter().find_map(|&succ| {
            let mut path: SmallVec<[Block; 4]> = smallvec![succ, block, pred];
            if edit::is_passage(func, succ) {
                path.insert(0, func.succs(succ)[0]);
            }
            let next = path[0];
            if next == block || !tests_phi_of(func, next, block) || !self.may_thread(next) {
                return None;
            }
            let successor = Path::successor(func, &path)?;
            let cost = copy_cost(func, pred, block, false) + copy_cost(func, path[1], next, true);
            let needs_pred = Path::successor(func, &path[..path.len() - 1]).is_none();
            needs_pred.then(|| Group { decided: next, successor, preds: smallvec![pred], cost })
        })
    }
}

/// Whether the branch that ends `tester` tests a phi of `block`, as it is or in one operation.
fn tests_phi_of(func: &Function, tester: Block, block: Block) -> bool {
    let is_phi_of = |value: Value, block| func[value].op == Op::Phi && func.block_of(value) == Some(block);
    let comes_from_block = |&value: &Value| {
        is_phi_of(value, block)
            || (is_phi_of(value, tester) && func.operands(value).iter().any(|&it| is_phi_of(it, block)))
    };
    func.operands(func.terminator(tester)).first().is_some_and(|condition| {
        comes_from_block(condition)
            || (func[*condition].op.is_pure() && func.operands(*condition).iter().any(comes_from_block))
    })
}

/// The operations that would be left in a copy of `block` for `pred`.
fn copy_cost(func: &Function, pred: Block, block: Block, loses_branch: bool) -> usize {
    let input = |value: Value| match (func[value].op, func.block_of(value) == Some(block)) {
        (Op::Phi, true) => func.incoming_from(value, pred).unwrap_or(value),
        _ => value,
    };
    let end = func.terminator(block);
    let mut gone: SmallVec<[Inst; 16]> = loses_branch.then_some(end).into_iter().collect();
    let operations: SmallVec<[Inst; 16]> = func.insts(block).filter(|&inst| func.is_operation(inst)).collect();
    for &inst in &operations {
        let is_constant = |&operand: &Value| func[input(operand)].op == Op::Const || gone.contains(&operand);
        let folds = match (func[inst].op, &func[inst].detail) {
            (Op::ExtractValue, Detail::Path(path)) => {
                match members::of_value(func, input(func.operand(inst, 0)), path) {
                    Member::Inserted(_) => true,
                    Member::SameAsIn(whole) => is_constant(&whole),
                }
            }
            (op, _) => op.is_pure() && func.operands(inst).iter().all(is_constant),
        };
        if folds {
            gone.push(inst);
        }
    }
    for &inst in operations.iter().rev() {
        if !func.has_side_effects(inst) && func.users(inst).all(|user| gone.contains(&user)) {
            gone.push(inst);
        }
    }
    operations.iter().filter(|inst| !gone.contains(inst)).count()
}
