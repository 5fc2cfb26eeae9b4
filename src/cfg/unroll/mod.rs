//! Unrolls innermost loops whose trip count is a constant, after MLton's `LoopUnroll`.

mod copy;
mod hints;
mod plan;
mod priced;
pub mod runtime;

use self::plan::Plan;
use self::priced::Pricer;
use super::Appraiser;
use crate::Error;
use crate::analysis::frequency::Frequencies;
use crate::analysis::hints::{has_any, is_vectorized};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::analysis::trips::{Counter, Induction, NotCounted};
use crate::edit::{self, Budget};
use crate::ir::*;
use crate::stats::Log;

/// How many levels of a nest the priced form may take, from the inside out.
const MAX_PRICED_LEVELS: usize = 3;

/// The classic form, which goes by size alone. Returns the blocks that changed.
pub fn run(func: &mut Function, limit: usize, log: &mut Log) -> Result<Vec<Block>, Error> {
    let choose = |func: &Function, loops: &Loops, id, counter: &Counter, log: &mut Log| {
        let (trips, size) = (counter.trips, plan::size(func, loops.blocks(id)));
        let total = u128::from(trips) * u128::from(size);
        let verdict = if total < limit.try_into().unwrap_or(u128::MAX) { "below" } else { "not below" };
        log.remark(format_args!("{trips} trips of size {size} make {total}, which is {verdict} {limit}"));
        Ok(Ok(Plan::classic(trips, size, limit as u64)))
    };
    Ok(unroll_innermost(func, limit, choose, log)?.0)
}

/// The priced form: it keeps what pays once the e-graph has been over it, and may grow each loop by
/// `limit` operations. Where an inner loop goes, it tries the one around it.
pub fn run_priced(func: &mut Function, limit: usize, appraiser: Appraiser, log: &mut Log) -> Result<Vec<Block>, Error> {
    let mut pricer = None;
    let mut changed = Vec::new();
    for _ in 0..MAX_PRICED_LEVELS {
        let choose = |func: &Function, loops: &Loops, id, counter: &Counter, log: &mut Log| {
            pricer.get_or_insert_with(|| Pricer::new(func, limit, appraiser)).choose(func, loops, id, counter, log)
        };
        let (blocks, opened_nest) = unroll_innermost(func, limit, choose, log)?;
        changed.extend(blocks);
        if !opened_nest {
            break;
        }
    }
    Ok(changed)
}

/// Why a loop stays as it is: the name of a counter in the statistics.
type Refusal = &'static str;

type Decision = Result<Plan, Refusal>;

/// Also says whether a loop inside another went altogether.
fn unroll_innermost(
    func: &mut Function,
    limit: usize,
    mut choose: impl FnMut(&Function, &Loops, Loop, &Counter, &mut Log) -> Result<Decision, Error>,
    log: &mut Log,
) -> Result<(Vec<Block>, bool), Error> {
    let loops = loops_of_reachable(func);
    if log.remarks.is_some() && loops.iter().next().is_some() {
        log.remark(format_args!(
            "the limit is {limit}, and the function has size {}",
            plan::size(func, loops.nested_order())
        ));
    }
    if loops.iter().next().is_none() {
        return Ok((Vec::new(), false));
    }
    let frequencies = Frequencies::new(func, &loops);
    let mut repair = Budget::for_repair(func);
    let (mut changed, mut opened_nest) = (Vec::new(), false);
    // Unrolling one loop changes the blocks of no other innermost loop, so `loops` stays good.
    for id in loops.iter().rev().filter(|&id| loops[id].innermost) {
        log.count("innermost");
        let decision = match find_counter(func, &loops, id, log) {
            Ok(_) if frequencies.is_cold(loops[id].header) => Err("cold"),
            Ok(_) if !repair.take(1, log) => Err("over-budget"),
            Ok(counter) => choose(func, &loops, id, &counter, log)?.map(|plan| (plan, counter)),
            Err(refusal) => Err(refusal),
        };
        match decision {
            Ok((plan, counter)) => {
                log.remark(format_args!("the plan is {plan}"));
                log.count("optimized");
                log.count(if plan == Plan::Full { "full" } else { "partial" });
                log.count(format!("trips.{}", counter.trips));
                let unrolled = copy::unroll(func, loops.blocks(id), &counter, plan);
                log.add("copied-operations", unrolled.operations);
                repair.charge(unrolled.effort);
                changed.extend(unrolled.blocks);
                opened_nest |= plan == Plan::Full && loops[id].parent.is_some();
            }
            Err(refusal) => {
                log.remark(format_args!("{} is refused: {refusal}", func.show_block(loops[id].header)));
                log.count(refusal);
            }
        }
    }
    Ok((super::shrink::tidy(func, changed, log), opened_nest))
}

/// The first header phi that counts the trips. Otherwise, the refusal of the one that got furthest.
fn find_counter(func: &Function, loops: &Loops, id: Loop, log: &mut Log) -> Result<Counter, Refusal> {
    let header = loops[id].header;
    let entries = func.preds(header).iter().filter(|&&pred| !loops.contains(id, pred)).count();
    log.remark(format_args!("the loop at {} has {entries} entries", func.show_block(header)));
    check_loop(func, loops, id)?;
    let mut furthest = NotCounted::VariableEntry;
    for phi in func.phis(header) {
        match Counter::of(func, loops, id, phi) {
            Ok(counter) => {
                if log.remarks.is_some() {
                    describe(func, &counter, log);
                }
                return Ok(counter);
            }
            Err(refusal) => {
                log.remark(format_args!("{} is no counter: {}", func.show(phi), refusal.name()));
                furthest = furthest.max(refusal);
            }
        }
    }
    Err(furthest.name())
}

/// The refusals that hold whatever the counter.
fn check_loop(func: &Function, loops: &Loops, id: Loop) -> Result<(), Refusal> {
    let (header, blocks) = (loops[id].header, loops.blocks(id));
    if !loops[id].reducible {
        return Err("multiple-headers");
    }
    if has_any(func, blocks, &[hints::DISABLE, "llvm.loop.disable_nonforced"]) {
        return Err("disabled");
    }
    if is_vectorized(func, blocks) {
        return Err("vectorized");
    }
    if func.signature().attrs.has(Attr::STAYS_SMALL) {
        return Err("optsize");
    }
    let edges_move = func.preds(header).iter().all(|&pred| edit::can_split_edge(func, pred, header));
    if !edges_move || !edit::may_copy(func, blocks, |block| loops.contains(id, block)) {
        return Err("not-duplicable");
    }
    Ok(())
}

fn describe(func: &Function, counter: &Counter, log: &mut Log) {
    let Counter { induction: Induction { phi, step, test }, start, bound, trips } = counter;
    let (name, start, bound) = (func.show(*phi), counter.read(start), counter.read(bound));
    let (step, block) = (step.to_signed(), func.show_block(test.block));
    log.remark(format_args!("{name} goes from {start} by {step} to {bound} in {trips} trips, tested in {block}"));
}

/// An unreachable block with an edge into a loop would leave its phi entries in each copy.
fn loops_of_reachable(func: &mut Function) -> Loops {
    let order = Order::new(func);
    edit::remove_unreachable_blocks(func, &order);
    Loops::new(func, &order)
}
