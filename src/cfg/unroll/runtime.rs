//! Unrolls small loops whose trip count is known only when they run.
//!
//! ```text
//! limit = bound - 3 * step, saturating
//! while (i < limit) four trips without their test
//! the original loop, for what is left
//! ```

use super::{Refusal, check_loop, copy, hints};
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::trips::{Induction, NotCounted};
use crate::cfg::{price, shrink};
use crate::edit::{self, Budget};
use crate::ir::*;
use crate::stats::Log;

/// The trips in one round: the first of these that fits.
const COPIES: [u64; 2] = [4, 2];

/// Says when the test is sure to stay for a whole round: while the counter is `pred` to the limit.
pub struct Guard {
    pub induction: Induction,
    pub copies: u64,
    pub pred: IntPred,
    /// From the counter to what the last trip of a round tests.
    reach: Int,
}

/// Each loop may grow by `limit` operations. Returns the blocks that changed.
pub fn run(func: &mut Function, limit: usize, log: &mut Log) -> Vec<Block> {
    let loops = super::loops_of_reachable(func);
    let mut repair = Budget::for_repair(func);
    let mut growth = None;
    let mut changed = Vec::new();
    for id in loops.iter().rev().filter(|&id| loops[id].innermost) {
        let growth = growth.get_or_insert_with(|| Budget::for_growth(func, limit));
        match plan(func, &loops, id, limit) {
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
fn plan(func: &Function, loops: &Loops, id: Loop, limit: usize) -> Result<(Guard, usize), Refusal> {
    let blocks = loops.blocks(id);
    let size = price::cost(func, blocks.iter().copied());
    let copies = COPIES.into_iter().find(|&copies| copies as usize * size <= limit).ok_or("too-large")?;
    check_loop(func, loops, id)?;
    if hints::has_any(func, blocks, &["llvm.loop.unroll.runtime.disable"]) {
        return Err("disabled");
    }
    let insts = || blocks.iter().flat_map(|&block| func.insts(block));
    // Beside a call, the test is too small a part of the trip.
    if insts().any(|inst| func[inst].op.is_call() && matches!(func.builtin(inst), None | Some(Builtin::Memcpy))) {
        return Err("calls");
    }
    let is_invariant = |value| !func.block_of(value).is_some_and(|block| loops.contains(id, block));
    let mut inductions = func.phis(blocks[0]).filter_map(|phi| Induction::of(func, loops, id, phi, is_invariant).ok());
    let induction = inductions.next().ok_or(NotCounted::VariableBound.name())?;
    let (pred, reach) = sure_to_stay(&induction, copies).ok_or(NotCounted::MayWrap.name())?;
    let ty = func[induction.phi].ty;
    if ty.is_ptr() && (pred != IntPred::Ult || func.ctx.bits_of(ty) != Some(reach.width().into())) {
        return Err(NotCounted::MayWrap.name());
    }
    Ok((Guard { induction, copies, pred, reach }, copies as usize * size))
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
