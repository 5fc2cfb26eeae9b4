//! Unrolls small loops whose trip count is known only when they run.
//!
//! ```text
//! limit = bound - 3 * step, saturating
//! while (i < limit) four trips without their test
//! the original loop, for what is left
//! ```

use super::{Refusal, check_loop, copy};
use crate::analysis::frequency::{Frequencies, is_failure};
use crate::analysis::hints;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::trips::{Induction, NotCounted};
use crate::cfg::{price, shrink};
use crate::cost::is_real_call;
use crate::edit::{self, Budget};
use crate::ir::*;
use crate::stats::Log;

/// The trips in one round: the first of these that fits.
const COPIES: [u64; 2] = [4, 2];
/// How many operations may lie between the ends of a loop and the counters of the one around it.
const MAX_END_DEPTH: u32 = 3;

/// Says when the test is sure to stay for a whole round: while the counter is `pred` to the limit.
pub struct Guard {
    pub induction: Induction,
    pub copies: u64,
    pub pred: IntPred,
    /// From the counter to what the last trip of a round tests.
    reach: Int,
}

#[derive(Clone, Copy)]
pub struct Options {
    /// How many operations each loop may grow by.
    pub limit: usize,
    /// Whether to add little code: two trips a round, and only in a loop that lies in another.
    pub frugal: bool,
}

/// Returns the blocks that changed.
pub fn run(func: &mut Function, options: Options, log: &mut Log) -> Vec<Block> {
    let loops = super::loops_of_reachable(func);
    if loops.iter().next().is_none() {
        return Vec::new();
    }
    let frequencies = Frequencies::new(func, &loops);
    let (mut growth, mut repair) = (Budget::for_growth(func, options.limit), Budget::for_repair(func));
    let mut changed = Vec::new();
    for id in loops.iter().rev().filter(|&id| loops[id].innermost) {
        match plan(func, &loops, id, options) {
            Ok(_) if frequencies.is_cold(loops[id].header) => log.count("runtime-cold"),
            Ok(_) if options.frugal && loops[id].parent.is_none() => log.count("runtime-not-nested"),
            Ok((_, size)) if !growth.take(size, log) || !repair.take(1, log) => log.count("runtime-over-budget"),
            Ok((guard, _)) => {
                let header = func.show_block(loops[id].header);
                log.remark(format_args!("the loop at {header} runs {} trips at a time", guard.copies));
                drop(header);
                log.count("runtime");
                let unrolled = copy::unroll_guarded(func, loops.blocks(id), &guard);
                log.add("copied-operations", unrolled.operations);
                repair.charge(unrolled.effort);
                changed.extend(unrolled.blocks);
            }
            Err(refusal) => log.count(format!("runtime-{refusal}")),
        }
    }
    shrink::tidy(func, changed, log)
}

/// Also gives the growth.
fn plan(func: &Function, loops: &Loops, id: Loop, options: Options) -> Result<(Guard, usize), Refusal> {
    let blocks = loops.blocks(id);
    let size = price::size(func, blocks.iter().copied());
    let fits = |&copies: &u64| copies as usize * size <= options.limit && (copies == 2 || !options.frugal);
    let copies = COPIES.into_iter().find(fits).ok_or("too-large")?;
    check_loop(func, loops, id)?;
    if hints::has_any(func, blocks, &["llvm.loop.unroll.runtime.disable"]) {
        return Err("disabled");
    }
    // Beside a call, the test is too small a part of the trip.
    if blocks.iter().flat_map(|&block| func.insts(block)).any(|inst| is_real_call(func, inst)) {
        return Err("calls");
    }
    if hints::looks_unrolled(func, loops, id) {
        return Err("already-unrolled");
    }
    let induction = counter_of_exit(func, loops, id)?;
    if looks_short(func, loops, id, &induction) {
        return Err("short");
    }
    let (pred, reach) = sure_to_stay(&induction, copies).ok_or(NotCounted::MayWrap.name())?;
    let ty = func[induction.phi].ty;
    if ty.is_ptr() && (pred != IntPred::Ult || func.ctx.bits_of(ty) != Some(reach.width().into())) {
        return Err(NotCounted::MayWrap.name());
    }
    Ok((Guard { induction, copies, pred, reach }, copies as usize * size))
}

/// The counter that ends the loop. Its exit has to be the only one, failures aside: a search that stops
/// at what it finds makes too few trips to win the guard back.
fn counter_of_exit(func: &Function, loops: &Loops, id: Loop) -> Result<Induction, Refusal> {
    let is_exit = |&succ: &Block| !loops.contains(id, succ) && !is_failure(func, succ);
    let mut exiting = loops.blocks(id).iter().copied().filter(|&block| func.succs(block).iter().any(is_exit));
    let (Some(tester), None) = (exiting.next(), exiting.next()) else { return Err("other-exits") };
    let compared = func.operands(func.terminator(tester)).first().map_or(&[][..], |&test| func.operands(test));
    let is_bound = |value| compared.contains(&value) && !func.block_of(value).is_some_and(|it| loops.contains(id, it));
    let mut inductions =
        func.phis(loops[id].header).filter_map(|phi| Induction::of(func, loops, id, phi, is_bound).ok());
    // A check on the same counter and bound may come first. It then stands for the exit.
    inductions.next().ok_or(NotCounted::VariableBound.name())
}

/// A guess that the loop makes few trips: the loop around it works out its ends from data. So a row of
/// a matrix is long, and a row of a sparse matrix or a word of a text is short.
fn looks_short(func: &Function, loops: &Loops, id: Loop, induction: &Induction) -> bool {
    let Some(outer) = loops[id].parent else { return false };
    let starts = func.incoming(induction.phi).filter(|&(pred, _)| !loops.contains(id, pred)).map(|(_, start)| start);
    !starts.chain([induction.test.bound]).all(|end| is_regular(func, loops, outer, end, MAX_END_DEPTH))
}

/// Whether `value` is computed from the counters of `outer` and from what does not change in it.
fn is_regular(func: &Function, loops: &Loops, outer: Loop, value: Value, depth: u32) -> bool {
    let is_fixed = |&value: &Value| func.block_of(value).is_none_or(|home| !loops.contains(outer, home));
    let is_step = |&next: &Value| {
        matches!(func[next].op, Op::Binary(BinOp::Add | BinOp::Sub) | Op::Gep)
            && matches!(func.operands(next), [base, stride @ ..] if *base == value && stride.iter().all(is_fixed))
    };
    match func[value].op {
        _ if is_fixed(&value) => true,
        Op::Phi => func.block_of(value) == Some(loops[outer].header) && func.operands(value).iter().any(is_step),
        op => {
            let is_regular = |&operand: &Value| is_regular(func, loops, outer, operand, depth - 1);
            depth > 0 && op.is_pure() && func.operands(value).iter().all(is_regular)
        }
    }
}

/// A strict comparison in the direction of the step that implies the test, and how far ahead of
/// the counter it has to hold.
fn sure_to_stay(induction: &Induction, copies: u64) -> Option<(IntPred, Int)> {
    use IntPred::*;
    let Induction { step, test, .. } = induction;
    let pred = match (test.pred, step.is_negative()) {
        (Ne | Ult | Ule, false) => Ult,
        (Slt | Sle, false) => Slt,
        (Ne | Ugt | Uge, true) => Ugt,
        (Sgt | Sge, true) => Sgt,
        _ => return None,
    };
    // A whole round's stride has to fit in the counter's width, with its sign.
    let is_small = step.abs().leading_zeros() > copies.ilog2() + 1;
    let tests_own_trip = test.offset.is_zero() || test.offset == *step;
    (!step.is_zero() && is_small && tests_own_trip).then(|| (pred, induction.stride(copies - 1).add(&test.offset)))
}

impl Guard {
    /// The bound, moved back by the reach. Where that would wrap, a value that no counter passes.
    pub fn limit(&self, func: &mut Function, anchor: Inst) -> Value {
        let bound = edit::frozen(func, anchor, self.induction.test.bound);
        let ty = func[bound].ty;
        let emit = |func: &mut Function, data, operands: &[Value]| {
            let inst = edit::insert(func, anchor, data, operands);
            edit::fold_new(func, inst)
        };
        if ty.is_ptr() {
            let back = func.int(self.reach.neg());
            let moved = emit(func, edit::advance(ty), &[bound, back]);
            let fits = emit(func, ValueData::new(Op::ICmp(self.pred), Type::BOOL), &[moved, bound]);
            let null = func.constant(ty, Constant::Zero);
            return emit(func, ValueData::new(Op::Select, ty), &[fits, moved, null]);
        }
        let (op, amount) = match self.pred {
            IntPred::Ult => (Intrinsic::USubSat, self.reach.clone()),
            IntPred::Ugt => (Intrinsic::UAddSat, self.reach.neg()),
            _ => (Intrinsic::SSubSat, self.reach.clone()),
        };
        let amount = func.int(amount);
        emit(func, ValueData::new(Op::Intrinsic(op), ty), &[bound, amount])
    }
}
