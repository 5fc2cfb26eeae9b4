//! A rule at given widths as a formula over the integers, for the products and quotients that are
//! too hard bit by bit.
//!
//! An operation that has no short meaning here gives an unknown number. So the formula holds for
//! every counter-example, and for more: if it is unsatisfiable the rule is proved, and no other
//! answer says anything.
//!
//! z3 is weak on products of unknowns. So the formula also states how any two products with a
//! common factor are ordered, after which linear reasoning is enough for most rules.

use std::fmt::Write;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::ir::{BinOp, CastOp, Flags, IntPred, Intrinsic, Op};
use crate::rules::{Head, Kind, Rule, Sort, Term};

/// `None` for a rule about floats, addresses or calls.
pub fn refutation(rule: &Rule, widths: &[u32]) -> Option<String> {
    if rule.has_floats() || rule.has_calls() || rule.sorts.iter().any(|sort| matches!(sort, Sort::Pointer(_))) {
        return None;
    }
    let is_signed = |term: &Term| {
        term.flags().contains(Flags::NSW)
            || matches!(term.op(), Some(Op::Binary(BinOp::SDiv | BinOp::SRem) | Op::Intrinsic(Intrinsic::SMulOverflow)))
    };
    let is_signed = rule.left.any(&is_signed) || rule.right.any(&is_signed);
    let mut formula = Formula { widths, is_signed, is_strict: !rule.left.has(Op::Select), ..Formula::default() };
    for condition in &rule.guard {
        let holds = formula.term(&condition.term, false).number;
        formula.assert(&format!("(distinct {holds} 0)"));
    }
    let (left, right) = (formula.term(&rule.left, rule.kind != Kind::Equal), formula.term(&rule.right, false));
    formula.assert(&format!("(and (not {}) (distinct {} {}))", left.poison, left.number, right.number));
    formula.relate_multiples();
    Some(formula.text)
}

#[derive(Default)]
struct Formula<'a> {
    widths: &'a [u32],
    /// Whether the number that stands for some bits is their signed reading. One reading keeps the products few.
    is_signed: bool,
    /// Whether poison anywhere in the left side poisons all of it.
    is_strict: bool,
    text: String,
    /// Each product of two unknowns, and its factors.
    products: Vec<[String; 3]>,
    /// Each dividend, divisor, quotient and remainder.
    divisions: Vec<[String; 4]>,
    /// The constant for each thing that has one, so that it is the same wherever it is met.
    names: FxHashMap<String, String>,
}

struct Value {
    number: String,
    poison: String,
}

fn numeral(value: BigInt) -> String {
    if value < BigInt::ZERO { format!("(- {})", -value) } else { value.to_string() }
}

fn power(exponent: u32) -> BigInt {
    BigInt::from(1) << exponent
}

/// The least and the greatest number of a width.
fn limits(width: u32, is_signed: bool) -> (String, String) {
    let least = if is_signed { -power(width - 1) } else { BigInt::ZERO };
    (numeral(least.clone()), numeral(least + power(width) - 1))
}

fn fits(number: &str, width: u32, is_signed: bool) -> String {
    let (least, most) = limits(width, is_signed);
    format!("(<= {least} {number} {most})")
}

/// Two to the power of an amount, and of the width for any greater amount.
fn factor(amount: &str, width: u32) -> String {
    (0..width).fold(power(width).to_string(), |rest, at| format!("(ite (= {amount} {at}) {} {rest})", power(at)))
}

/// How `product`, which is `a * factor`, stands to `other`, which is `b * factor`.
fn order_of_products(factor: &str, (a, product): (&str, &str), (b, other): (&str, &str)) -> String {
    let is_a_step_above =
        |high, low| format!("(ite (< {factor} 0) (<= {high} (+ {low} {factor})) (>= {high} (+ {low} {factor})))");
    let (above, below) = (is_a_step_above(product, other), is_a_step_above(other, product));
    format!("(and (=> (= {a} {b}) (= {product} {other})) (=> (> {a} {b}) {above}) (=> (< {a} {b}) {below}))")
}

impl Formula<'_> {
    fn product(&mut self, a: &str, b: &str) -> String {
        let is_unknown = |factor: &str| factor.starts_with('n');
        let name = self.define(format!("(* {} {})", a.min(b), a.max(b)));
        if !is_unknown(a) || !is_unknown(b) || self.products.iter().any(|known| known[0] == name) {
            return name;
        }
        let mut claims = Vec::new();
        for (own, factor) in [(a, b), (b, a)] {
            let negated = format!("(- {factor})");
            let plain = [("0", "0"), ("1", factor), ("(- 1)", &negated)];
            claims.extend(plain.map(|other| order_of_products(factor, (own, &name), other)));
            for [other, c, d] in &self.products {
                for (theirs, shared) in [(c, d), (d, c)] {
                    let order = |theirs: &str| order_of_products(factor, (own, &name), (theirs, other));
                    claims.push(format!("(=> (= {factor} {shared}) {})", order(theirs)));
                    claims.push(format!("(=> (= {negated} {shared}) {})", order(&format!("(- {theirs})"))));
                }
            }
        }
        claims.iter().for_each(|claim| self.assert(claim));
        self.products.push([name.clone(), a.into(), b.into()]);
        name
    }

    /// What divides a factor divides the product.
    fn relate_multiples(&mut self) {
        let products = self.products.clone();
        for [dividend, divisor, quotient, remainder] in self.divisions.clone() {
            for [product, a, b] in products.iter().filter(|product| product[1..].contains(&dividend)) {
                let part = self.product(if *a == dividend { b } else { a }, &quotient);
                let whole = self.product(&part, &divisor);
                self.assert(&format!("(=> (and (distinct {divisor} 0) (= {remainder} 0)) (= {product} {whole}))"));
            }
        }
    }

    fn assert(&mut self, claim: &str) {
        _ = writeln!(self.text, "(assert {claim})");
    }

    /// The constant for `what`, of which `claim` holds.
    fn constant(&mut self, what: String, claim: impl FnOnce(&mut Self, &str) -> String) -> String {
        if let Some(name) = self.names.get(&what) {
            return name.clone();
        }
        let name = format!("n{}", self.names.len());
        self.names.insert(what, name.clone());
        _ = writeln!(self.text, "(declare-const {name} Int)");
        let claim = claim(self, &name);
        self.assert(&claim);
        name
    }

    fn define(&mut self, number: String) -> String {
        self.constant(number.clone(), |_, name| format!("(= {name} {number})"))
    }

    fn unknown(&mut self, what: String, width: u32) -> String {
        self.constant(what, |formula, name| fits(name, width, formula.is_signed))
    }

    /// The number of this width that has the low bits of `exact`.
    fn wrapped(&mut self, exact: &str, width: u32) -> String {
        self.constant(format!("{exact} in {width}"), |formula, name| {
            let turns = formula.constant(format!("turns of {name}"), |_, _| "true".into());
            format!(
                "(and {} (= {name} (- {exact} (* {} {turns}))))",
                fits(name, width, formula.is_signed),
                power(width)
            )
        })
    }

    fn read(&mut self, number: &str, width: u32, as_signed: bool) -> String {
        match (self.is_signed, as_signed) {
            (true, false) => self.define(format!("(ite (< {number} 0) (+ {number} {}) {number})", power(width))),
            (false, true) => {
                self.define(format!("(ite (< {number} {}) {number} (- {number} {}))", power(width - 1), power(width)))
            }
            _ => number.into(),
        }
    }

    /// The quotient and the remainder, where `b` is not zero. Unless it rounds down, it rounds towards zero.
    fn divide(&mut self, a: &str, b: &str, rounds_down: bool) -> (String, String) {
        let remainder = self.constant(format!("{a} rem {b} {rounds_down}"), |_, r| {
            let sign =
                if rounds_down { format!("(>= {r} 0)") } else { format!("(ite (< {a} 0) (<= {r} 0) (>= {r} 0))") };
            format!("(or (= {b} 0) (and {sign} (or (< (- {b}) {r} {b}) (< {b} {r} (- {b})))))")
        });
        let quotient = self.constant(format!("{a} div {b} {rounds_down}"), |formula, q| {
            formula.divisions.push([a, b, q, &remainder].map(String::from));
            format!("(or (= {b} 0) (= {a} (+ {} {remainder})))", formula.product(q, b))
        });
        (quotient, remainder)
    }

    fn truth(&mut self, claim: &str) -> String {
        self.define(format!("(ite {claim} {} 0)", if self.is_signed { "(- 1)" } else { "1" }))
    }

    fn term(&mut self, term: &Term, as_llvm: bool) -> Value {
        let (width, concrete) = (self.widths[term.ty], |number| Value { number, poison: "false".into() });
        let op = match &term.head {
            Head::Variable(index) => return concrete(self.unknown(format!("variable {index}"), width)),
            Head::Literal(literal) => {
                let bits = literal.bits(term.ty, self.widths);
                return concrete(numeral(if self.is_signed { bits.to_signed() } else { bits.to_unsigned().into() }));
            }
            Head::Op(Op::Freeze, _) => return self.term(&term.operands[0], false),
            Head::Op(op, _) => *op,
        };
        let operands: Vec<Value> = term.operands.iter().map(|it| self.term(it, as_llvm)).collect();
        let numbers: Vec<&str> = operands.iter().map(|it| it.number.as_str()).collect();
        let from = self.widths[term.operands[0].ty];
        let cannot_wrap =
            as_llvm && self.is_strict && term.flags().contains(if self.is_signed { Flags::NSW } else { Flags::NUW });
        let number = match op {
            Op::Binary(op) if cannot_wrap => {
                let exact = self.exact(op, width, numbers[0], numbers[1], self.is_signed);
                if exact.starts_with('(') { self.define(exact) } else { exact }
            }
            _ => self.operation(op, from, width, &numbers),
        };
        if !as_llvm {
            return concrete(number);
        }
        let mut causes: Vec<String> = operands.iter().map(|it| it.poison.clone()).collect();
        if op == Op::Select {
            let arms = format!("(ite (= {} 0) {} {})", numbers[0], causes[2], causes[1]);
            causes.splice(1.., [arms]);
        }
        if let Op::Binary(op) = op {
            causes.extend(self.own_poison(op, term.flags(), width, numbers[0], numbers[1]));
        }
        Value { number, poison: format!("(or false {})", causes.join(" ")) }
    }

    /// The result without wrapping, of `add`, `sub`, `mul` or `shl`.
    fn exact(&mut self, op: BinOp, width: u32, a: &str, b: &str, as_signed: bool) -> String {
        let a = self.read(a, width, as_signed);
        let b = if op == BinOp::Shl { self.factor(b, width) } else { self.read(b, width, as_signed) };
        match op {
            BinOp::Add => format!("(+ {a} {b})"),
            BinOp::Sub => format!("(- {a} {b})"),
            _ => self.product(&a, &b),
        }
    }

    fn factor(&mut self, amount: &str, width: u32) -> String {
        self.define(factor(amount, width))
    }

    /// The quotient and remainder of a division or of a shift to the right.
    fn quotient(&mut self, op: BinOp, width: u32, a: &str, b: &str) -> (String, String) {
        let as_signed = matches!(op, BinOp::SDiv | BinOp::SRem | BinOp::AShr);
        let a = self.read(a, width, as_signed);
        let b = if op.is_shift() { self.factor(b, width) } else { self.read(b, width, as_signed) };
        self.divide(&a, &b, !as_signed || op.is_shift())
    }

    /// Some of the causes of poison and of undefined behaviour. To leave one out only claims more.
    fn own_poison(&mut self, op: BinOp, flags: Flags, width: u32, a: &str, b: &str) -> Vec<String> {
        let mut causes = Vec::new();
        for (flag, as_signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
            if flags.contains(flag) {
                causes.push(format!("(not {})", fits(&self.exact(op, width, a, b, as_signed), width, as_signed)));
            }
        }
        if flags.contains(Flags::EXACT) {
            causes.push(format!("(distinct {} 0)", self.quotient(op, width, a, b).1));
        }
        if op.is_shift() {
            causes.push(format!("(not (<= 0 {b} {}))", width - 1));
        }
        if op.is_division() {
            self.assert(&format!("(distinct {b} 0)"));
        }
        if let BinOp::SDiv | BinOp::SRem = op {
            let quotient = self.quotient(op, width, a, b).0;
            self.assert(&fits(&quotient, width, true));
        }
        causes
    }

    fn operation(&mut self, op: Op, from: u32, to: u32, operands: &[&str]) -> String {
        use {BinOp::*, Intrinsic::*};
        let ones = if self.is_signed { "(- 1)".into() } else { limits(to, false).1 };
        let exact = match (op, operands) {
            (Op::Binary(op @ (Add | Sub | Mul | Shl)), &[a, b]) => self.exact(op, to, a, b, self.is_signed),
            (Op::Binary(op @ (LShr | AShr)), &[a, b]) => self.quotient(op, to, a, b).0,
            (Op::Binary(UDiv), &[a, b]) => format!("(ite (= {b} 0) {ones} {})", self.quotient(UDiv, to, a, b).0),
            (Op::Binary(SDiv), &[a, b]) => {
                let signed = self.read(a, to, true);
                format!("(ite (= {b} 0) (ite (< {signed} 0) 1 {ones}) {})", self.quotient(SDiv, to, a, b).0)
            }
            (Op::Binary(op @ (URem | SRem)), &[a, b]) => {
                format!("(ite (= {b} 0) {a} {})", self.quotient(op, to, a, b).1)
            }
            (Op::Binary(Xor), &[mask, a] | &[a, mask]) if mask == ones => format!("(- {ones} {a})"),
            (Op::Binary(op @ (And | Or | Xor)), &[a, b]) if to == 1 => {
                return self.truth(&format!("({} (distinct {a} 0) (distinct {b} 0))", op.name()));
            }
            // Of these only the sign is kept.
            (Op::Binary(op @ (And | Or | Xor)), &[a, b]) => {
                let result = self.unknown(format!("{op:?} {to} {operands:?}"), to);
                let [own, a, b] = [&result, a, b].map(|number| format!("(< {} 0)", self.read(number, to, true)));
                self.assert(&format!("(= {own} ({} {a} {b}))", op.name()));
                return result;
            }
            (Op::Cast(CastOp::Trunc), &[a]) => a.into(),
            (Op::Cast(cast), &[a]) => self.read(a, from, cast == CastOp::SExt),
            (Op::Select, &[condition, a, b]) => return self.define(format!("(ite (= {condition} 0) {b} {a})")),
            (Op::ICmp(pred), &[a, b]) => {
                let claim = self.compare(pred, from, a, b);
                return self.truth(&claim);
            }
            (Op::Intrinsic(op @ (SMin | SMax | UMin | UMax)), &[a, b]) => {
                let is_less =
                    self.compare(if matches!(op, SMin | SMax) { IntPred::Slt } else { IntPred::Ult }, from, a, b);
                let (if_less, otherwise) = if matches!(op, SMin | UMin) { (a, b) } else { (b, a) };
                return self.define(format!("(ite {is_less} {if_less} {otherwise})"));
            }
            (Op::Intrinsic(Abs), &[a]) => format!("(abs {})", self.read(a, to, true)),
            (Op::Intrinsic(op), &[a, b]) if let Some((op, as_signed)) = op.checked_op() => {
                let fits = fits(&self.exact(op, from, a, b, as_signed), from, as_signed);
                return self.truth(&format!("(not {fits})"));
            }
            _ => return self.unknown(format!("{op:?} {from} {to} {operands:?}"), to),
        };
        self.wrapped(&exact, to)
    }

    fn compare(&mut self, pred: IntPred, width: u32, a: &str, b: &str) -> String {
        let as_signed = if pred.is_equality() { self.is_signed } else { pred.is_signed() };
        let relation = ["=", "distinct", "<", "<=", ">", ">=", "<", "<=", ">", ">="][pred as usize];
        format!("({relation} {} {})", self.read(a, width, as_signed), self.read(b, width, as_signed))
    }
}
