//! How often a loop goes round, in terms of its counter's start and bound.
//!
//! The test has run on those two, so they are not poison. They may be undef in part, but then every
//! choice of their bits gave the same outcomes, and so gives the same count. They need no `freeze`.

use super::formula::Builder;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::trips::{self, Counter, Induction};
use crate::facts::linear;
use crate::ir::*;

/// A count that is right if the loop ends.
pub struct Count {
    induction: Induction,
    start: Value,
    /// Whether the loop is sure to end, or else to be undefined.
    pub ends: bool,
}

impl Count {
    pub fn of(func: &Function, loops: &Loops, id: Loop) -> Option<Count> {
        func.phis(loops[id].header).find_map(|phi| Count::by(func, loops, id, phi))
    }

    fn by(func: &Function, loops: &Loops, id: Loop, phi: Inst) -> Option<Count> {
        let is_invariant = |value| !func.block_of(value).is_some_and(|block| loops.contains(id, block));
        let induction = Induction::of(func, loops, id, phi, is_invariant).ok()?;
        let start = trips::shared_input(func, phi, |pred| !loops.contains(id, pred))?;
        let (step, pred) = (&induction.step, induction.test.pred);
        let is_plain_number =
            func[phi].ty.is_int() || func[phi].ty == Type::PTR && step.width() == func.ctx.layout.pointer(0).bits;
        let is_towards_bound = match pred {
            IntPred::Eq => false,
            IntPred::Ne => true,
            _ => step.is_negative() == matches!(pred.or_equal(), IntPred::Uge | IntPred::Sge),
        };
        if !is_plain_number || !is_towards_bound || step.is_zero() {
            return None;
        }
        let meets_every_value = step.abs().is_one() && (pred == IntPred::Ne || pred != pred.or_equal());
        let ends =
            meets_every_value || never_wraps(func, loops, id, &induction) || Counter::of(func, loops, id, phi).is_ok();
        // With a step that is a power of two, a counter that wraps past its bound does so for ever.
        (ends || step.abs().count_ones() == 1).then_some(Count { induction, start, ends })
    }

    /// The number of times that the test chooses to stay.
    pub fn build(&self, builder: &mut Builder) -> Value {
        let Induction { step, test, .. } = &self.induction;
        let [start, mut bound] = [self.start, test.bound].map(|value| builder.as_number(value, step.width()));
        let first = builder.with_constant(BinOp::Add, start, test.offset.clone());
        let (is_falling, one) = (step.is_negative(), Int::new(step.width(), 1));
        if test.pred != IntPred::Ne && test.pred == test.pred.or_equal() {
            bound = builder.with_constant(if is_falling { BinOp::Sub } else { BinOp::Add }, bound, one.clone());
        }
        let (low, high) = if is_falling { (bound, first) } else { (first, bound) };
        let distance = builder.binary(BinOp::Sub, high, low);
        let steps_in = |builder: &mut Builder, distance| builder.with_constant(BinOp::UDiv, distance, step.abs());
        if test.pred == IntPred::Ne {
            return steps_in(builder, distance);
        }
        // The distance is rounded up to whole steps, in a way that cannot wrap.
        let mut trips = distance;
        if !step.abs().is_one() {
            let short = builder.with_constant(BinOp::Sub, distance, one.clone());
            let whole = steps_in(builder, short);
            trips = builder.with_constant(BinOp::Add, whole, one);
        }
        let below = if test.pred.is_signed() { IntPred::Slt } else { IntPred::Ult };
        let runs = builder.operation(Op::ICmp(below), Type::BOOL, &[low, high]);
        let none = builder.func.int(Int::zero(step.width()));
        builder.operation(Op::Select, Type::Int(step.width()), &[runs, trips, none])
    }
}

/// Whether a flag on the counter's step makes it poison, and so the test undefined, before it could
/// wrap past the bound.
fn never_wraps(func: &Function, loops: &Loops, id: Loop, Induction { phi, step, test }: &Induction) -> bool {
    let Some(next) = trips::shared_input(func, *phi, |pred| loops.contains(id, pred)) else { return false };
    let is_direct = linear::step(func, next).is_some_and(|(operand, _)| operand == *phi);
    if !is_direct || !test.offset.is_zero() && test.offset != *step || *step == Int::signed_min(step.width()) {
        return false;
    }
    let (flags, rises) = (func[next].flags, !step.is_negative());
    let (as_unsigned, as_signed) = match func[next].op {
        Op::Binary(BinOp::Add) => (rises && flags.contains(Flags::NUW), flags.contains(Flags::NSW)),
        Op::Binary(BinOp::Sub) => (!rises && flags.contains(Flags::NUW), flags.contains(Flags::NSW)),
        Op::Gep => (func.operands(next).len() == 2 && flags.contains(Flags::NUSW), false),
        _ => (false, false),
    };
    match test.pred {
        IntPred::Ne => as_unsigned || as_signed,
        pred if pred.is_signed() => as_signed,
        _ => as_unsigned,
    }
}
