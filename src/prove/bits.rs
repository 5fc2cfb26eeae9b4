//! A rule at given widths as a formula over bit-vectors that holds exactly for its counter-examples.
//!
//! This is a second statement of `rules::meaning`. No text of the rule's author enters the formula:
//! variables go by number.

use std::fmt::Write;

use indexmap::IndexSet;

use super::encode::{self, OTHER_NAN, bit, compare, constant, extract, is_set, is_zero};
use crate::ir::{BinOp, Flags, Int, Op};
use crate::rules::{Head, Kind, Rule, Sort, Term};
use crate::semantics::{NAN_CLASSES, ZERO_CLASSES};

pub fn variable(index: usize) -> String {
    format!("v{index}")
}

/// Declarations and one assertion. `None` if the rule has an operation that SMT-LIB lacks.
pub fn refutation(rule: &Rule, widths: &[u32]) -> Option<String> {
    let mut formula = Formula::of_guard(rule, widths)?;
    let left = formula.term(&rule.left, rule.kind != Kind::Equal)?;
    let right = formula.term(&rule.right, false)?;
    formula.premises.push(format!("(not {}) (distinct {} {})", left.poison, left.bits, right.bits));
    for (is_free, classes) in
        [(rule.may_choose_a_nan(), NAN_CLASSES), (rule.left.flags().contains(Flags::NSZ), ZERO_CLASSES)]
    {
        if is_free && rule.sorts[rule.left.ty].is_float() {
            let [left, right] =
                [&left, &right].map(|it| encode::is_in_classes(classes, widths[rule.left.ty], &it.bits));
            formula.premises.push(format!("(not (and {left} {right}))"));
        }
    }
    formula.calls_are_functions()?;
    Some(formula.finish())
}

/// The same for the guard alone.
pub fn guard(rule: &Rule, widths: &[u32]) -> Option<String> {
    Formula::of_guard(rule, widths).map(Formula::finish)
}

struct Formula<'a> {
    rule: &'a Rule,
    widths: &'a [u32],
    /// Each is named by its position.
    expressions: IndexSet<String>,
    /// All of these are asserted.
    premises: Vec<String>,
}

struct Value {
    bits: String,
    poison: String,
}

impl<'a> Formula<'a> {
    fn of_guard(rule: &'a Rule, widths: &'a [u32]) -> Option<Self> {
        let mut formula = Formula { rule, widths, expressions: IndexSet::new(), premises: Vec::new() };
        for condition in &rule.guard {
            let bits = formula.term(&condition.term, false)?.bits;
            formula.premises.push(match condition.classes {
                Some(classes) => encode::is_in_classes(classes, widths[condition.term.ty], &bits),
                None => is_set(&bits),
            });
        }
        Some(formula)
    }

    fn calls_are_functions(&mut self) -> Option<()> {
        let calls: Vec<_> = self.rule.calls().into_iter().filter_map(Term::as_call).collect();
        for (at, &(name, result, arguments)) in calls.iter().enumerate() {
            for &(_, other_result, others) in calls[..at].iter().filter(|other| other.0 == name) {
                let mut same = String::new();
                for (a, b) in arguments.iter().zip(others) {
                    _ = write!(same, " (= {} {})", self.term(a, false)?.bits, self.term(b, false)?.bits);
                }
                self.premises.push(format!(
                    "(=> (and true{same}) (= {} {}))",
                    variable(result),
                    variable(other_result)
                ));
            }
        }
        Some(())
    }

    fn finish(self) -> String {
        let mut text = format!("(declare-const {OTHER_NAN} (_ BitVec 1))\n");
        for (index, input) in self.rule.variables.iter().enumerate() {
            _ = writeln!(text, "(declare-const {} (_ BitVec {}))", variable(index), self.widths[input.ty]);
        }
        text += "(assert ";
        for (index, expression) in self.expressions.iter().enumerate() {
            _ = write!(text, "(let ((t{index} {expression})) ");
        }
        format!("{text}(and true {}){})\n", self.premises.join(" "), ")".repeat(self.expressions.len()))
    }

    fn name(&mut self, expression: String) -> String {
        format!("t{}", self.expressions.insert_full(expression).0)
    }

    fn term(&mut self, term: &Term, as_llvm: bool) -> Option<Value> {
        let concrete = |bits| Some(Value { bits, poison: "false".into() });
        let (op, flags) = match &term.head {
            Head::Variable(index) => return concrete(variable(*index)),
            Head::Literal(literal) => return concrete(constant(&literal.bits(term.ty, self.widths))),
            _ if let Some((_, result, _)) = term.as_call() => return concrete(variable(result)),
            Head::Op(Op::Freeze, _) => return self.term(&term.operands[0], false),
            Head::Op(op, flags) => (*op, *flags),
        };
        let operands: Vec<Value> = term.operands.iter().map(|it| self.term(it, as_llvm)).collect::<Option<_>>()?;
        let names: Vec<&str> = operands.iter().map(|operand| operand.bits.as_str()).collect();
        let bits = self.operation(op, term, &names).map(|expression| self.name(expression))?;
        if !as_llvm {
            return concrete(bits);
        }
        let inherited = match &operands[..] {
            [condition, yes, no] if op == Op::Select => {
                format!("{} (ite {} {} {})", condition.poison, is_set(names[0]), yes.poison, no.poison)
            }
            _ => operands.iter().map(|operand| operand.poison.as_str()).collect::<Vec<_>>().join(" "),
        };
        let [from, to] = [term.operands[0].ty, term.ty].map(|slot| self.rule.sorts[slot].model(self.widths[slot]));
        let poison = format!("(or {inherited} {})", encode::makes_poison(op, flags, from, to, &names, &bits));
        if let Op::Binary(op) = op
            && op.is_division()
        {
            self.does_not_trap(op, self.widths[term.ty], &operands[0], &operands[1]);
        }
        Some(Value { bits, poison: self.name(poison) })
    }

    /// A pointer is its address, with one more bit for its provenance.
    fn operation(&self, op: Op, term: &Term, operands: &[&str]) -> Option<String> {
        let (sorts, first) = (&self.rule.sorts, term.operands[0].ty);
        let address = |pointer| extract(pointer, 0, self.widths[first] - 1);
        match (op, sorts[first], operands) {
            (Op::Gep, _, &[pointer, index, size]) => {
                let provenance = extract(pointer, self.widths[first] - 1, self.widths[first]);
                Some(format!("(concat {provenance} (bvadd {} (bvmul {index} {size})))", address(pointer)))
            }
            (Op::ICmp(pred), Sort::Pointer(_), &[a, b]) => Some(bit(&compare(pred, &address(a), &address(b)))),
            _ => {
                let [from, to] = [first, term.ty].map(|slot| sorts[slot].model(self.widths[slot]));
                encode::operation(op, from, to, operands)
            }
        }
    }

    fn does_not_trap(&mut self, op: BinOp, width: u32, a: &Value, b: &Value) {
        self.premises.push(format!("(not (or {} {}))", b.poison, is_zero(&b.bits, width)));
        if let BinOp::SDiv | BinOp::SRem = op {
            let (least, ones) = (constant(&Int::signed_min(width)), constant(&Int::ones(width)));
            self.premises.push(format!("(not (and (or {} (= {} {least})) (= {} {ones})))", a.poison, a.bits, b.bits));
        }
    }
}
