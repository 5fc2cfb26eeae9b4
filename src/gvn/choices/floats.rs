//! Folds floats, their compares and pairs of those by the values that they may have.

use std::ops::BitAnd;

use super::plan::{Plan, Step};
use super::view::{Comparison, View};
use crate::facts::{Floats, loose::LICENCES, outcomes::Outcomes};
use crate::ir::{BinOp, Constant, Flags, FloatPred, Function, Inst, Int, Op, Type, Value};
use crate::rules::{Literal, Terms};
use crate::semantics::{self, ZERO_CLASSES};

/// A quick test for the instructions on which [`fold`] may succeed.
pub fn may_fold(func: &Function, inst: Inst) -> bool {
    let has_operand = |test: fn(Op) -> bool| func.operands(inst).iter().any(|&operand| test(func[operand].op));
    match func[inst].op {
        Op::FCmp(_) => true,
        Op::Binary(BinOp::And | BinOp::Or) | Op::Select => has_operand(|op| matches!(op, Op::FCmp(_))),
        op => {
            matches!(func.ctx.types.scalar(func[inst].ty), Type::Float(_))
                && op.is_pure()
                && has_operand(|op| op == Op::Const)
        }
    }
}

pub fn fold(view: &View) -> Option<Plan> {
    let (func, inst) = (view.func, view.root);
    if view.flushes_denormals() || !may_fold(func, inst) {
        return None;
    }
    match func[inst].op {
        Op::FCmp(_) => Some(truth(view, decide(view, Comparison::of(func, inst, true)?, None)?)),
        Op::Binary(BinOp::And | BinOp::Or) | Op::Select => pair_of_compares(view),
        _ => one_value(view),
    }
}

fn constant(view: &View, lane: Constant) -> Plan {
    let ty = view.ty(view.root);
    Plan { steps: vec![Step::Constant(ty, semantics::splat(&view.func.ctx, ty, lane))] }
}

fn truth(view: &View, truth: bool) -> Plan {
    constant(view, Constant::Int(Int::bool(truth)))
}

/// An operation is replaced if it has only one result when it is computed as it is written.
fn one_value(view: &View) -> Option<Plan> {
    let (func, data) = (view.func, &view.func[view.root]);
    let operands = func.operands(view.root);
    // Arithmetic with an ordinary number gives as many results as its other operand has values.
    let is_ordinary = |&operand: &Value| view.floats(operand).is_none_or(|it| it.is_within(ORDINARY_CLASSES));
    let mut constants = operands.iter().filter(|&&operand| func[operand].op == Op::Const);
    if matches!(data.op, Op::Binary(_)) && constants.clone().count() == 1 && constants.all(is_ordinary) {
        return None;
    }
    let results = view.results(view.root, data.flags - LICENCES, 0)?;
    let Type::Float(kind) = func.ctx.types.scalar(data.ty) else { return None };
    let bits = match results.as_constant() {
        Some(bits) => bits,
        None if results.is_empty() => return Some(Plan { steps: vec![Step::Constant(data.ty, Constant::Poison)] }),
        None if data.flags.contains(Flags::NSZ) && results.is_within(ZERO_CLASSES) => Int::zero(kind.bits()),
        None if results.is_nan() && !semantics::only_moves_bits(data.op) && crate::rules::FLOATS.contains(&kind) => {
            Literal::float(f64::NAN).bits(0, &[kind.bits()])
        }
        None => return None,
    };
    Some(constant(view, Constant::Float(bits)))
}

/// The normal numbers.
const ORDINARY_CLASSES: u16 = 1 << 3 | 1 << 8;

/// Whether `asked` holds, if `given` does.
fn decide(view: &View, asked: Comparison, given: Option<Comparison>) -> Option<bool> {
    let [a, b] = asked.operands.map(|operand| Some(view.floats(operand)?.under(asked.flags)));
    let by_values = a.zip(b).map(|(a, b)| Floats::relation(&a, &b));
    let by_identity = (asked.operands[0] == asked.operands[1]).then_some(FloatPred::Ueq);
    let by_premise = given.and_then(|given| given.with_operands(asked.operands)).map(|same| same.pred);
    let known = [by_values, by_identity, by_premise].into_iter().flatten().map(Outcomes::from);
    known.fold(FloatPred::True.into(), Outcomes::bitand).answer(asked.pred.into())
}

/// An `and` or an `or` in which one compare settles the other, or both have the same operands.
fn pair_of_compares(view: &View) -> Option<Plan> {
    let (func, inst) = (view.func, view.root);
    let is = |value, truth| view.constant(value) == Some(&Constant::Int(Int::bool(truth)));
    let (is_and, first, second) = match (func[inst].op, func.operands(inst)) {
        (Op::Binary(op), &[a, b]) => (op == BinOp::And, a, b),
        (_, &[a, b, otherwise]) if is(otherwise, false) => (true, a, b),
        (_, &[a, then, b]) if is(then, true) => (false, a, b),
        _ => return None,
    };
    if view.ty(first) != view.ty(inst) {
        return None;
    }
    // A `select` hides the poison of its second compare, so that one cannot stand for the whole.
    let orders = [(first, second), (second, first)].into_iter().take(if func[inst].op == Op::Select { 1 } else { 2 });
    for (kept, other) in orders {
        // The other one matters only where this one has the neutral value.
        let given = Comparison::of(func, kept, is_and)?;
        match decide(&view.assuming(given), Comparison::of(func, other, true)?, Some(given)) {
            Some(answer) if answer == is_and => return Some(Plan { steps: vec![Step::Have(kept)] }),
            Some(answer) => return Some(truth(view, answer)),
            None => {}
        }
    }
    let own = Comparison::of(func, first, true)?;
    let (a, b) = (own.pred as usize, Comparison::of(func, second, true)?.with_operands(own.operands)?.pred as usize);
    let op = Op::FCmp(FloatPred::ALL[if is_and { a & b } else { a | b }]);
    let both = Step::Make { op, ty: view.ty(inst), flags: Flags::empty(), operands: [0, 1].into_iter().collect() };
    (func.has_one_use(first) || func.has_one_use(second))
        .then(|| Plan { steps: vec![Step::Have(own.operands[0]), Step::Have(own.operands[1]), both] })
}
