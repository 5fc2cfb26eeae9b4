//! How far to unroll, judged by trying it on a copy.

use super::plan::Plan;
use super::{Decision, copy};
use crate::Error;
use crate::analysis::hints::looks_unrolled;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::analysis::trips::Counter;
use crate::cfg::price::{self, Appraiser, Price};
use crate::cfg::shrink;
use crate::edit::{self, Budget, Region};
use crate::ir::{Block, Function};
use crate::stats::Log;

/// Copies of up to this many times the limit are tried, in the hope that they fold.
const HOPE: usize = 4;
/// Unrolling pays if it saves at least one part in this many of the work.
const WORTHWHILE: usize = 6;
/// The step, the compare and the branch, which every copy is rid of.
const OVERHEAD: usize = 3;
/// The trips in one round of a partly unrolled loop.
const COPIES: u64 = 4;

pub struct Pricer<'a> {
    limit: usize,
    appraiser: Appraiser<'a>,
    growth: Budget,
    trials: Budget,
}

impl<'a> Pricer<'a> {
    pub fn new(func: &Function, limit: usize, appraiser: Appraiser<'a>) -> Self {
        let size = func.operation_count();
        let growth = Budget::for_growth(func, limit);
        Pricer {
            limit,
            appraiser,
            growth,
            trials: Budget::new("pricing", limit.saturating_mul(4 * HOPE).saturating_add(size)),
        }
    }

    pub fn choose(
        &mut self,
        func: &Function,
        loops: &Loops,
        id: Loop,
        counter: &Counter,
        log: &mut Log,
    ) -> Result<Decision, Error> {
        let (blocks, trips) = (loops.blocks(id), counter.trips);
        let size = price::size(func, blocks.iter().copied());
        let copied = usize::try_from(trips).unwrap_or(usize::MAX).saturating_mul(size);
        let mut refusal = "too-large";
        if copied <= self.limit.saturating_mul(HOPE) {
            if !self.trials.take(copied, log) {
                return Ok(Err("over-budget"));
            }
            match self.price_full(func, loops, id, counter, log)? {
                Some(growth) => return Ok(self.spend(Plan::Full, growth, log)),
                None => refusal = "no-gain",
            }
        }
        // Little folds where the counter is not known, so only the overhead is saved.
        let (rounds, peeled) = (trips / COPIES, trips % COPIES);
        let growth = (COPIES + peeled) as usize * size;
        let saved = OVERHEAD * (COPIES as usize - 2);
        if rounds < 3 || growth > self.limit || saved * WORTHWHILE < size * COPIES as usize {
            return Ok(Err(refusal));
        }
        if looks_unrolled(func, loops, id) {
            return Ok(Err("already-unrolled"));
        }
        Ok(self.spend(Plan::Partial { copies: COPIES, rounds, peeled }, growth, log))
    }

    fn spend(&mut self, plan: Plan, growth: usize, log: &mut Log) -> Decision {
        self.growth.take(growth, log).then_some(plan).ok_or("over-budget")
    }

    /// By how much a full unrolling would grow the code, if it pays.
    fn price_full(
        &self,
        func: &Function,
        loops: &Loops,
        id: Loop,
        counter: &Counter,
        log: &mut Log,
    ) -> Result<Option<usize>, Error> {
        let blocks = loops.blocks(id);
        let Some(trial) = unrolled_copy(func, blocks, counter, log) else { return Ok(None) };

        // The last trip runs only as far as the test.
        let last_trip = blocks.iter().position(|&block| block == counter.induction.test.block).map_or(0, |at| at + 1);
        let last_trip = price::size(func, blocks[..last_trip].iter().copied());
        let pays = |before: Price, after: Price| {
            let work =
                before.work * counter.trips as usize + before.work * last_trip.min(before.size) / before.size.max(1);
            let growth = after.size.saturating_sub(before.size);
            (growth == 0 || (growth <= self.limit && work.saturating_sub(after.work) * WORTHWHILE >= work))
                .then_some(growth)
        };
        let (appraiser, rolled) = (self.appraiser, price::copy_of(func, blocks));
        let (mut before, mut after) = (appraiser.price(&rolled), appraiser.price(&trial));
        // Saturating is dear, and needless where plain folding already pays.
        if pays(before, after).is_none() {
            (before, after) = (appraiser.optimized(rolled, log)?, appraiser.optimized(trial, log)?);
            log.count("priced");
        }
        log.remark(format_args!("a loop of {} operations unrolls to {}", before.size, after.size));
        Ok(pays(before, after))
    }
}

/// An outlined copy of a loop, unrolled in full.
fn unrolled_copy(func: &Function, blocks: &[Block], counter: &Counter, log: &mut Log) -> Option<Function> {
    let outlined = edit::outline(func, &Region { blocks: blocks.to_vec() });
    let mut trial = outlined.func;
    let loops = Loops::new(&trial, &Order::new(&trial));
    let id = loops.iter().next()?;
    let phi =
        trial.phis(loops[id].header).find(|&phi| outlined.original[phi].expand() == Some(counter.induction.phi))?;
    let counter = Counter::of(&trial, &loops, id, phi).ok()?;
    let unrolled = copy::unroll(&mut trial, loops.blocks(id), &counter, Plan::Full);
    let mut own = log.for_part();
    shrink::tidy(&mut trial, unrolled.blocks, &mut own);
    log.include(own, "trial-");
    Some(trial)
}
