//! Turns `while` loops into guarded `do`-`while` loops, by copying the header for the way in.
//!
//! The body then runs whenever the loop does, so `pre` can move its invariants out. The guard often
//! folds, and the test at the bottom is open to threading, which never passes a header.

use super::price::size_within;
use super::shrink;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::edit::{self, Budget};
use crate::ir::*;
use crate::stats::Log;

/// Rotates the loops whose header has at most `limit` operations. Returns the blocks that changed.
pub fn run(func: &mut Function, limit: usize, log: &mut Log) -> Vec<Block> {
    let order = Order::new(func);
    let loops = Loops::new(func, &order);
    // All are judged first, as `loops` knows nothing of the blocks that rotating makes.
    let chosen: Vec<(Loop, Block)> = loops.iter().filter_map(|id| Some((id, body(func, &loops, id, limit)?))).collect();
    if chosen.is_empty() {
        return Vec::new();
    }
    let hints = edit::LoopHints::of(func, &order);
    let mut repair = Budget::for_repair(func);
    let mut changed = Vec::new();
    // Each gets a preheader, so that its ways in are known whatever happens around it.
    let latches =
        |id| edit::distinct(func.preds(loops[id].header)).into_iter().filter(|&it| loops.contains(id, it)).collect();
    let latches: Vec<Vec<Block>> = chosen.iter().map(|&(id, _)| latches(id)).collect();
    for ((id, body), latches) in chosen.into_iter().zip(latches).rev() {
        let header = loops[id].header;
        if !repair.take(1, log) {
            break;
        }
        let mut entries = edit::distinct(func.preds(header));
        entries.retain(|pred| latches.binary_search(pred).is_err());
        // The body is about to head the loop, so it must not head another or be a join.
        if func.preds(body).len() > 1 {
            changed.push(edit::split_edge(func, header, body));
        }
        log.remark(format_args!("the loop at {} is rotated", func.show_block(header)));
        log.count("rotated");
        let copied = edit::copy_for_preds(func, header, &entries, None);
        repair.charge(copied.effort);
        changed.extend(entries.into_iter().chain(latches).chain([copied.block, header]));
    }
    hints.reattach(func);
    shrink::tidy(func, changed, log)
}

/// The header's successor in the loop, if the loop tests at its top and not at its bottom.
fn body(func: &Function, loops: &Loops, id: Loop, limit: usize) -> Option<Block> {
    let header = loops[id].header;
    let end = func.terminator(header);
    let (Op::Branch, &[yes, no]) = (func[end].op, func.targets(end)) else { return None };
    let is_inside = |block| loops.contains(id, block);
    let exits = |latch: Block| {
        let tester = if edit::is_passage(func, latch) { func.preds(latch)[0] } else { latch };
        !func.succs(tester).iter().all(|&succ| is_inside(succ))
    };
    let preds = || func.preds(header).iter().copied();
    let rotates = loops[id].reducible
        && is_inside(yes) != is_inside(no)
        && !preds().filter(|&pred| is_inside(pred)).all(exits)
        && preds().all(|pred| pred != header && edit::can_split_edge(func, pred, header))
        && size_within(func, header, limit).is_some()
        && !edit::declares_scope(func, header)
        && edit::may_copy(func, &[header], |block| block == header);
    rotates.then_some(if is_inside(yes) { yes } else { no })
}
