//! A `relax` rule as a formula over the reals that holds exactly for its counter-examples.
//!
//! This is a second statement of `rules::reals`. An `i1` is 0 or 1.

use std::fmt::Write;

use super::bits::variable;
use crate::ir::{BinOp, Intrinsic, Op};
use crate::rules::{Head, Literal, Rule, Term, reals};

/// The constants that have the values of the two sides.
pub const SIDES: [&str; 2] = ["left", "right"];

pub fn refutation(rule: &Rule) -> String {
    let mut formula = Formula::default();
    for (index, input) in rule.variables.iter().enumerate() {
        let name = variable(index);
        let claim =
            if rule.sorts[input.ty].is_float() { "true".into() } else { format!("(or (= {name} 0.0) (= {name} 1.0))") };
        formula.declare(&name, &claim);
    }
    for condition in rule.guard.iter().filter(|condition| condition.classes.is_none()) {
        let holds = formula.term(&condition.term);
        _ = writeln!(formula.text, "(assert (and {} (= {} 1.0)))", holds.is_defined, holds.number);
    }
    let (left, right) = (formula.term(&rule.left), formula.term(&rule.right));
    for (name, side) in SIDES.iter().zip([&left, &right]) {
        formula.declare(name, &format!("(= {name} {})", side.number));
    }
    format!("{}(assert (and {} (not (and {} (= left right)))))\n", formula.text, left.is_defined, right.is_defined)
}

#[derive(Default)]
struct Formula {
    text: String,
    count: usize,
}

struct Value {
    number: String,
    is_defined: String,
}

impl Formula {
    fn declare(&mut self, name: &str, claim: &str) {
        _ = writeln!(self.text, "(declare-const {name} Real)\n(assert {claim})");
    }

    fn term(&mut self, term: &Term) -> Value {
        use {BinOp::*, Intrinsic::*};
        let defined = |number| Value { number, is_defined: "true".into() };
        let op = match term.head {
            Head::Variable(index) => return defined(variable(index)),
            Head::Literal(Literal::Float(bits)) => {
                let magnitude = reals::decimal(f64::from_bits(bits).abs().to_bits());
                let sign = if f64::from_bits(bits) < 0.0 { "-" } else { "+" };
                return defined(format!("({sign} 0.0 (/ {}.0 {}.0))", magnitude.numer(), magnitude.denom()));
            }
            Head::Literal(ref literal) => {
                return defined(if literal.bits(0, &[1]).is_one() { "1.0" } else { "0.0" }.into());
            }
            Head::Op(op, _) => op,
        };
        let operands: Vec<Value> = term.operands.iter().map(|operand| self.term(operand)).collect();
        let [a, b, c] = std::array::from_fn(|index| operands.get(index).map_or("", |it| &it.number));
        let mut needs: Vec<String> = operands.iter().map(|operand| operand.is_defined.clone()).collect();
        self.count += 1;
        let r = format!("t{}", self.count);
        let is = |number: String| format!("(= {r} {number})");
        let claim = match op {
            Op::Binary(FAdd) => is(format!("(+ {a} {b})")),
            Op::Binary(FSub) => is(format!("(- {a} {b})")),
            Op::Binary(FMul | And) => is(format!("(* {a} {b})")),
            Op::Binary(Xor) => is(format!("(ite (= {a} {b}) 0.0 1.0)")),
            Op::Binary(FDiv) => {
                needs.push(format!("(distinct {b} 0.0)"));
                format!("(or (= {b} 0.0) (= (* {r} {b}) {a}))")
            }
            Op::Intrinsic(Sqrt) => {
                needs.push(format!("(>= {a} 0.0)"));
                format!("(or (< {a} 0.0) (and (>= {r} 0.0) (= (* {r} {r}) {a})))")
            }
            Op::Select => {
                let arms = format!("(ite (= {a} 1.0) {} {})", needs[1], needs[2]);
                needs.splice(1.., [arms]);
                is(format!("(ite (= {a} 1.0) {b} {c})"))
            }
            Op::FNeg => is(format!("(- {a})")),
            Op::Intrinsic(FAbs) => is(format!("(ite (< {a} 0.0) (- {a}) {a})")),
            Op::Intrinsic(CopySign) => is(format!("(ite (= (< {a} 0.0) (< {b} 0.0)) {a} (- {a}))")),
            Op::Intrinsic(Fma) => is(format!("(+ (* {a} {b}) {c})")),
            Op::Intrinsic(MinNum | Minimum | MinimumNum) => is(format!("(ite (< {a} {b}) {a} {b})")),
            Op::Intrinsic(MaxNum | Maximum | MaximumNum) | Op::Binary(Or) => is(format!("(ite (> {a} {b}) {a} {b})")),
            Op::FCmp(pred) => {
                let relations = ["=", ">", "<"].iter().enumerate().filter(|(bit, _)| pred as u8 >> bit & 1 == 1);
                let tests: Vec<_> = relations.map(|(_, relation)| format!("({relation} {a} {b})")).collect();
                is(format!("(ite (or false {}) 1.0 0.0)", tests.join(" ")))
            }
            _ => is(a.into()),
        };
        self.declare(&r, &claim);
        Value { number: r, is_defined: format!("(and {})", needs.join(" ")) }
    }
}
