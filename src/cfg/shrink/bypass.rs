//! Skipping blocks that only pass control on: to another block, to the caller, or to nowhere.

use smallvec::SmallVec;

use super::Shrinker;
use crate::edit::{self, Copies};
use crate::ir::*;

/// More debug records than this are dropped, as a chain of blocks would pile them up in each path.
const MAX_REPLAYED_RECORDS: usize = 32;

impl Shrinker<'_> {
    /// Says whether `block` is of a kind to skip.
    pub(super) fn bypass(&mut self, block: Block) -> bool {
        let func = &*self.func;
        let end = func.terminator(block);
        let counter = match func[end].op {
            Op::Jump => "jumps",
            Op::Unreachable => "unreachables",
            Op::Ret | Op::Resume if self.options.returns => "returns",
            _ => return false,
        };
        if !edit::is_bare(func, block) {
            return false;
        }
        let mut preds = self.movable_preds(block);
        if let Some(target) = edit::jump_target(func, block) {
            if target == block || func.insts(block).any(|inst| edit::is_used_elsewhere(func, inst)) {
                return false;
            }
            if !func.insts(block).any(|inst| func.is_marker(inst)) {
                preds.into_iter().for_each(|pred| self.forward(pred, block, target));
                return true;
            }
        } else if func.operands(end).is_empty() || func.phis(block).next().is_some() {
            preds.retain(|&mut pred| edit::jump_target(func, pred).is_some());
        } else {
            return false;
        }
        if edit::may_copy(func, &[block], |other| other == block) {
            for pred in preds {
                // The last predecessor keeps the original.
                if edit::only_pred(self.func, block).is_none() && self.copy_for(block, &[pred], None) {
                    self.log.count(counter);
                }
            }
        }
        true
    }

    /// Leads `pred` past `block`, which has no hooks, unless a phi of `target` would need two
    /// values for it.
    fn forward(&mut self, pred: Block, block: Block, target: Block) {
        let func = &mut *self.func;
        let resolve = |value: Value| match func.block_of(value) == Some(block) {
            true => func.incoming_from(value, pred),
            false => Some(value),
        };
        let inputs = func.phis(target).filter_map(|phi| Some((phi, resolve(func.incoming_from(phi, block)?)?)));
        let inputs: SmallVec<[(Inst, Value); 8]> = inputs.collect();
        if func.succs(pred).contains(&target)
            && inputs.iter().any(|&(phi, it)| func.incoming_from(phi, pred) != Some(it))
        {
            return;
        }
        // One branch cannot carry the metadata of two loops.
        let clashes = |&succ: &Block| {
            succ != target && self.headers.contains(succ) && [succ, target].iter().any(|&it| self.hints.is_hinted(it))
        };
        if self.headers.contains(target) && func.succs(pred).iter().any(clashes) {
            return;
        }
        move_records(func, pred, block);
        for _ in 0..edit::retarget(func, pred, block, target) {
            edit::forget_edge(func, pred, block);
            inputs.iter().for_each(|&(phi, value)| func.add_incoming(phi, pred, value));
        }
        self.queue.push(pred);
        self.queue.push(target);
        self.preds_changed(block);
        self.log.count("jumps");
    }
}

/// Repeats the debug records of `block` at the end of `pred`, if that is on no other path. They
/// never get a block of their own, as that would change the code.
fn move_records(func: &mut Function, pred: Block, block: Block) {
    let records = func.insts_with_debug(block).filter(|&inst| func[inst].op == Op::Debug);
    let records: SmallVec<[Inst; 8]> = records.take(MAX_REPLAYED_RECORDS + 1).collect();
    if records.is_empty() || records.len() > MAX_REPLAYED_RECORDS || edit::jump_target(func, pred).is_none() {
        return;
    }
    let mut copies = Copies::default();
    copies.values.extend(func.phis(block).filter_map(|phi| Some((phi, func.incoming_from(phi, pred)?))));
    for record in records {
        let copy = copies.copy_inst(func, record);
        func.insert_before(func.terminator(pred), copy);
    }
}
