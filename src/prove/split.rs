//! Proofs by cases. A shift by an unknown amount is hard for a SAT solver, and one by a known
//! amount is mere wiring. The cases cover every input, so a poor choice costs only time.

use super::bits::variable;
use super::encode::constant;
use crate::ir::{Int, Intrinsic, Op};
use crate::rules::{Head, Rule, Term};

/// Assertions of which each fixes one variable to one value, and a last for all its other values.
pub fn cases(rule: &Rule, widths: &[u32]) -> (Vec<String>, String) {
    let mut pivot = None;
    rule.left.walk(&mut |term| pivot = pivot.take().or_else(|| telling_values(rule, term, widths)));
    let Some((index, values)) = pivot else { return Default::default() };
    let equations: Vec<_> = values.iter().map(|value| format!("(= {} {})", variable(index), constant(value))).collect();
    let others = format!("(assert (not (or {})))\n", equations.join(" "));
    (equations.iter().map(|equation| format!("(assert {equation})\n")).collect(), others)
}

/// An operand of `term` that is a variable, and the values of it that make `term` simple.
fn telling_values(rule: &Rule, term: &Term, widths: &[u32]) -> Option<(usize, Vec<Int>)> {
    let Head::Op(op, _) = term.head else { return None };
    let operand = if op == Op::Select { term.operands.first() } else { term.operands.last() }?;
    let Head::Variable(index) = operand.head else { return None };
    let width = widths[operand.ty];
    let amounts = (0..=width).map(|amount| Int::new(width, amount.into()));
    let values = match op {
        Op::Select | Op::Intrinsic(Intrinsic::Fshl | Intrinsic::Fshr) => amounts.collect(),
        Op::Binary(op) if op.is_shift() => amounts.collect(),
        Op::Binary(op) if op.is_division() && rule.variables[index].constant => {
            (0..width).map(|amount| Int::new(width, 1).shl_by(amount)).collect()
        }
        _ => return None,
    };
    Some((index, values))
}
