//! Tail duplication, after LLVM's of 2007: a jump to a small join becomes a copy of the join, so
//! that the copy can be fitted to the one path that runs it.

mod hoist;
pub mod priced;

use rustc_hash::FxHashSet;

use crate::analysis::{loops::Loops, order::Order};
use crate::edit::{self, Budget};
use crate::ir::*;
use crate::stats::Log;

/// A tail with more successors than this is limited by [`MAX_NEW_EDGES`].
const FEW_SUCCESSORS: usize = 8;
const MAX_NEW_EDGES: usize = 128;

/// Why a tail is not copied: the name of a counter in the statistics.
type Refusal = &'static str;

/// The classic form, which copies tails of at most `threshold` instructions. Returns the blocks that changed.
pub fn run(func: &mut Function, threshold: usize, log: &mut Log) -> Vec<Block> {
    let order = Order::new(func);
    let loops = Loops::new(func, &order);
    let hints = edit::LoopHints::of(func, &order);
    let mut growth = Budget::new("growth", 1024 + 4 * func.operation_count());
    let mut repair = Budget::for_repair(func);
    let mut changed = Vec::new();
    for source in func.blocks().collect::<Vec<_>>() {
        let mut copied = FxHashSet::default();
        while let Some(tail) = edit::jump_target(func, source) {
            let is_live = order.is_reachable(source) && (source == func.entry() || !func.preds(source).is_empty());
            let verdict = match judge(func, &loops, source, tail, threshold) {
                _ if !is_live => Err("dead-source"),
                Ok(_) if !copied.insert(tail) => Err("copied-before"),
                Ok(size) if !growth.take(size, log) || !repair.take(1, log) => Err("over-budget"),
                verdict => verdict,
            };
            if let Err(refusal) = verdict {
                log.count(refusal);
                break;
            }
            changed.extend(hoist::to_shared_dominator(func, source, tail, log));
            let (copy, effort) = duplicate(func, source, tail, log);
            repair.charge(effort);
            edit::merge_into_pred(func, source, copy);
            changed.extend([source, tail]);
        }
    }
    hints.reattach(func);
    changed
}

/// The size of `tail`, if it is to be copied into `source`.
fn judge(func: &Function, loops: &Loops, source: Block, tail: Block, threshold: usize) -> Result<usize, Refusal> {
    if tail == source || edit::jump_target(func, tail) == Some(tail) {
        return Err("self-loop");
    }
    if func.preds(tail).len() == 1 {
        return Err("single-predecessor");
    }
    let counted = func.insts(tail).filter(|&inst| func[inst].op != Op::Phi && !func.is_marker(inst));
    let size = counted.take(threshold.saturating_add(1)).count();
    if size > threshold {
        return Err("too-large");
    }
    check_copy(func, tail)?;
    let after_tail = func.next_block(tail);
    if func.next_block(source) == Some(tail) && after_tail.is_some_and(|next| func.succs(tail).contains(&next)) {
        return Err("fall-through");
    }
    if opens_loop(func, loops, source, tail) {
        return Err("irreducible");
    }
    Ok(size)
}

/// The refusals that hold whatever a copy would gain.
fn check_copy(func: &Function, tail: Block) -> Result<(), Refusal> {
    if func.is_used(func.terminator(tail)) {
        return Err("terminator-used");
    }
    if !edit::may_copy(func, &[tail], |block| block == tail) || edit::declares_scope(func, tail) {
        return Err("not-duplicable");
    }
    let edges = func.succs(tail).len();
    if edges > FEW_SUCCESSORS && (edges >= MAX_NEW_EDGES || func.preds(tail).len() - 1 > MAX_NEW_EDGES / edges) {
        return Err("fan-out");
    }
    Ok(())
}

/// Whether the copy would give a loop a second way in. Copies move a loop's header along, so that
/// is taken to be any block with an edge from outside.
fn opens_loop(func: &Function, loops: &Loops, source: Block, tail: Block) -> bool {
    let Some(id) = loops.innermost(tail) else { return false };
    let entries = func.preds(tail).iter().filter(|&&pred| !loops.contains(id, pred)).count();
    let mut inside = edit::distinct(func.succs(tail));
    inside.retain(|&mut succ| loops.contains(id, succ));
    let leaves_an_entry = entries > 1 && !loops.contains(id, source) && inside[..] != [tail];
    entries > 0 && (inside.len() > 1 || leaves_an_entry)
}

/// Gives `source` a copy of `tail`, and folds it. Returns the copy and the effort of repairing SSA.
fn duplicate(func: &mut Function, source: Block, tail: Block, log: &mut Log) -> (Block, usize) {
    log.remark(format_args!("{} is copied into {}", func.show_block(tail), func.show_block(source)));
    let copied = edit::copy_for_preds(func, tail, &[source], None);
    let mut work: Vec<Inst> = func.insts(copied.block).chain(func.phis(tail)).collect();
    edit::fold(func, &mut work, |_| {});
    log.count("branches");
    log.add("phis", copied.phis.iter().filter(|&&phi| func.block_of(phi).is_some()).count());
    (copied.block, copied.effort)
}
