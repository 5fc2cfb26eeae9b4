//! Computes what a counted loop leaves behind without running it, and deletes loops that end and do nothing.
//! First, [`bounds`] makes one exit of two that test the same value.
//!
//! ```c
//! for (i = 0; i < n; i++) bytes += 12;      // becomes: bytes += 12 * n
//! ```
//!
//! A loop is deleted by making its first trip take the exit. What that trip computes is then dead.

mod bounds;
mod count;
mod formula;

use self::bounds::Pair;
use self::count::Count;
use self::formula::{Builder, Formula};
use super::shrink;
use crate::analysis::hints;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::analysis::trips;
use crate::edit;
use crate::ir::*;
use crate::stats::Log;

/// Deleting a loop may leave the one around it innermost, and merging two tests may leave a loop one exit.
const MAX_ROUNDS: usize = 3;
/// A header with more phis is left alone.
const MAX_PHIS: usize = 16;

/// What to do to an innermost loop that has one edge out.
struct Plan {
    from: Block,
    exit: Block,
    /// The values to compute anew after the loop, and the count that they need.
    formulas: Option<(Count, Vec<Formula>)>,
    deletes_loop: bool,
}

/// Returns the blocks that changed.
pub fn run(func: &mut Function, log: &mut Log) -> Vec<Block> {
    let mut all = Vec::new();
    for _ in 0..MAX_ROUNDS {
        let order = Order::new(func);
        edit::remove_unreachable_blocks(func, &order);
        let loops = Loops::new(func, &order);
        let (mut hints, mut changed, mut has_more) = (None, Vec::new(), false);
        // Each is planned just before its edit, as its start may be what an earlier loop left behind.
        for id in loops.iter().filter(|&id| loops[id].innermost && loops[id].reducible) {
            if let Some(pair) = Pair::find(func, &loops, id) {
                hints.get_or_insert_with(|| edit::LoopHints::of(func, &order));
                has_more = true;
                changed.extend(pair.merge(func, &loops, id));
                log.count("bounds-merged");
            } else if let Some(plan) = plan(func, &loops, id) {
                hints.get_or_insert_with(|| edit::LoopHints::of(func, &order));
                has_more |= plan.deletes_loop && loops[id].parent.is_some();
                changed.extend(loops.blocks(id).iter().chain([&plan.exit]));
                changed.push(apply(func, &loops, id, plan, log));
            }
        }
        if let Some(hints) = hints {
            hints.reattach(func);
        }
        all.extend(shrink::tidy(func, changed, log));
        if !has_more {
            break;
        }
    }
    all
}

fn plan(func: &Function, loops: &Loops, id: Loop) -> Option<Plan> {
    let (header, blocks) = (loops[id].header, loops.blocks(id));
    let edges = blocks.iter().flat_map(|&from| func.succs(from).iter().map(move |&to| (from, to)));
    let mut exits = edges.filter(|&(_, to)| !loops.contains(id, to));
    let (Some((from, exit)), None) = (exits.next(), exits.next()) else { return None };
    if func[func.terminator(from)].op != Op::Branch
        || func.phis(header).nth(MAX_PHIS).is_some()
        || !trips::runs_on_every_trip(func, loops, id, from)
    {
        return None;
    }
    let insts = || blocks.iter().flat_map(|&block| func.insts(block));
    let results: Vec<Inst> = insts().filter(|&inst| uses_after(func, loops, id, inst).next().is_some()).collect();
    let is_idle = insts().all(|inst| !is_effect(func, inst));
    if results.is_empty() && !is_idle {
        return None;
    }
    let count = Count::of(func, loops, id);
    let mut formulas: Vec<Formula> =
        results.iter().filter(|_| count.is_some()).filter_map(|&result| Formula::of(func, loops, id, result)).collect();
    let ends = count.as_ref().is_some_and(|count| count.ends) || must_progress(func, loops, id);
    let deletes_loop = is_idle && ends && formulas.len() == results.len();
    if !deletes_loop {
        // In a loop that stays, a formula pays only if a phi goes.
        formulas.retain(|formula| formula.frees_its_phi(func, loops, id));
    }
    let formulas = count.filter(|_| !formulas.is_empty()).map(|count| (count, formulas));
    (deletes_loop || formulas.is_some()).then_some(Plan { from, exit, formulas, deletes_loop })
}

/// Gives the block that now stands on the way out.
fn apply(func: &mut Function, loops: &Loops, id: Loop, plan: Plan, log: &mut Log) -> Block {
    let after = edit::split_edge(func, plan.from, plan.exit);
    if let Some((count, formulas)) = plan.formulas {
        let mut builder = Builder { anchor: func.terminator(after), func };
        let trips = count.build(&mut builder);
        for formula in formulas {
            let value = formula.build(&mut builder, trips);
            for used in uses_after(builder.func, loops, id, formula.result).collect::<Vec<_>>() {
                builder.func.set_operand(used.user, used.index, value);
            }
            log.count("closed-forms");
        }
    }
    if plan.deletes_loop {
        log.remark(format_args!("the loop at {} ends and does nothing", func.show_block(loops[id].header)));
        log.count("loops-deleted");
        edit::fold_terminator(func, plan.from, after);
    }
    after
}

fn uses_after(func: &Function, loops: &Loops, id: Loop, inst: Inst) -> impl Iterator<Item = Use> {
    func.uses(inst).filter(move |used| func.block_of(used.user).is_some_and(|block| !loops.contains(id, block)))
}

fn is_effect(func: &Function, inst: Inst) -> bool {
    match func[inst].op {
        Op::Jump | Op::Branch | Op::Switch => false,
        _ => func.has_side_effects(inst) && func.builtin(inst) != Some(Builtin::Assume),
    }
}

/// Whether it is undefined for this loop to go on for ever without an effect.
fn must_progress(func: &Function, loops: &Loops, id: Loop) -> bool {
    let mut latches = func.preds(loops[id].header).iter().filter(|&&pred| loops.contains(id, pred));
    func.signature().attrs.has(Attr::MUSTPROGRESS | Attr::WILLRETURN)
        || latches.all(|&latch| hints::has_any(func, &[latch], &["llvm.loop.mustprogress"]))
}
