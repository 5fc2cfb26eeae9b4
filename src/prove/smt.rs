//! A rule at given widths as an SMT-LIB formula that holds exactly for its counter-examples.
//!
//! This is a second statement of `rules::meaning`, which shares no code with it. Every value is a
//! bit-vector. No text of the rule's author enters the formula: variables go by number.

use std::fmt::Write;

use crate::ir::{BinOp, CastOp, Flags, Int, IntPred, Intrinsic, Op};
use crate::rules::{Head, Kind, Rule, Sort, Term};

/// The input that stands for `Case::negative_nan`.
pub const NAN_SIGN: &str = "nan";

pub fn variable(index: usize) -> String {
    format!("v{index}")
}

/// Declarations and one assertion. `None` if the rule has an operation that SMT-LIB lacks.
pub fn refutation(rule: &Rule, widths: &[u32]) -> Option<String> {
    let mut formula = Formula::of_guard(rule, widths)?;
    let left = formula.term(&rule.left, rule.kind == Kind::Refine)?;
    let right = formula.term(&rule.right, false)?;
    formula.premises.push(format!("(not {}) (distinct {} {})", left.poison, left.bits, right.bits));
    Some(formula.finish())
}

/// The same for the guard alone.
pub fn guard(rule: &Rule, widths: &[u32]) -> Option<String> {
    Formula::of_guard(rule, widths).map(Formula::finish)
}

struct Formula<'a> {
    rule: &'a Rule,
    widths: &'a [u32],
    /// `count` of them, all still open.
    lets: String,
    count: usize,
    /// All of these are asserted.
    premises: Vec<String>,
}

struct Value {
    bits: String,
    poison: String,
}

impl<'a> Formula<'a> {
    fn of_guard(rule: &'a Rule, widths: &'a [u32]) -> Option<Self> {
        let mut formula = Formula { rule, widths, lets: String::new(), count: 0, premises: Vec::new() };
        for condition in &rule.guard {
            let holds = formula.term(&condition.term, false)?.bits;
            formula.premises.push(is_set(&holds));
        }
        Some(formula)
    }

    fn finish(self) -> String {
        let mut text = format!("(declare-const {NAN_SIGN} (_ BitVec 1))\n");
        for (index, input) in self.rule.variables.iter().enumerate() {
            _ = writeln!(text, "(declare-const {} (_ BitVec {}))", variable(index), self.widths[input.ty]);
        }
        format!("{text}(assert {}(and true {}){})\n", self.lets, self.premises.join(" "), ")".repeat(self.count))
    }

    fn name(&mut self, expression: String) -> String {
        self.count += 1;
        _ = write!(self.lets, "(let ((t{} {expression})) ", self.count);
        format!("t{}", self.count)
    }

    fn term(&mut self, term: &Term, as_llvm: bool) -> Option<Value> {
        let concrete = |bits| Some(Value { bits, poison: "false".into() });
        let (op, flags) = match &term.head {
            Head::Variable(index) => return concrete(variable(*index)),
            Head::Literal(literal) => return concrete(constant(&literal.bits(term.ty, self.widths))),
            Head::Op(op, flags) => (*op, *flags),
        };
        let operands: Vec<Value> = term.operands.iter().map(|it| self.term(it, as_llvm)).collect::<Option<_>>()?;
        let at = |index: usize| operands.get(index).map_or("", |operand| &operand.bits);
        let (a, b, c) = (at(0), at(1), at(2));
        let (from, to) = (self.widths[term.operands[0].ty], self.widths[term.ty]);
        let bits = self.name(match (op, self.rule.sorts[term.operands[0].ty]) {
            (Op::Gep, Sort::Pointer(index)) => {
                let low = self.widths[index];
                let moved = format!("(bvadd {} (bvmul {b} {c}))", extract(a, 0, low));
                format!("(concat {} {moved})", extract(a, low, to))
            }
            (Op::ICmp(pred), Sort::Pointer(_)) => {
                bit(&compare(pred, &extract(a, 0, from - 1), &extract(b, 0, from - 1)))
            }
            (_, sort) if sort.is_float() => float(op, from, to, a, b)?,
            _ => integer(op, from, to, [a, b, c])?,
        });
        if !as_llvm {
            return concrete(bits);
        }
        let poison = if op == Op::Select {
            format!("(or {} (ite {} {} {}))", operands[0].poison, is_set(a), operands[1].poison, operands[2].poison)
        } else {
            let inherited = operands.iter().map(|operand| operand.poison.clone());
            let broken = flags.iter().map(|flag| breaks(flag, op, from, to, [a, b, &bits]));
            let too_far = matches!(op, Op::Binary(op) if op.is_shift()).then(|| format!("(bvuge {b} (_ bv{to} {to}))"));
            format!("(or {})", inherited.chain(broken).chain(too_far).collect::<Vec<_>>().join(" "))
        };
        if matches!(op, Op::Binary(op) if op.is_division()) {
            self.premises.push(format!("(not (or {} {}))", operands[1].poison, is_zero(b, to)));
        }
        if let Op::Binary(BinOp::SDiv | BinOp::SRem) = op {
            let (least, ones) = (constant(&Int::signed_min(to)), constant(&Int::ones(to)));
            self.premises.push(format!("(not (and (or {} (= {a} {least})) (= {b} {ones})))", operands[0].poison));
        }
        Some(Value { bits, poison: self.name(poison) })
    }
}

pub fn constant(int: &Int) -> String {
    format!("(_ bv{} {})", int.to_unsigned(), int.width())
}

fn bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

fn is_set(bit: &str) -> String {
    format!("(= {bit} #b1)")
}

fn is_zero(a: &str, width: u32) -> String {
    format!("(= {a} (_ bv0 {width}))")
}

fn is_negative(a: &str, width: u32) -> String {
    is_set(&extract(a, width - 1, width))
}

/// The bits `start..end`.
fn extract(a: &str, start: u32, end: u32) -> String {
    format!("((_ extract {} {start}) {a})", end - 1)
}

fn extend(a: &str, signed: bool, by: u32) -> String {
    format!("((_ {}_extend {by}) {a})", if signed { "sign" } else { "zero" })
}

fn compare(pred: IntPred, a: &str, b: &str) -> String {
    match pred {
        IntPred::Eq => format!("(= {a} {b})"),
        IntPred::Ne => format!("(distinct {a} {b})"),
        _ => format!("(bv{} {a} {b})", pred.name()),
    }
}

fn binary(op: BinOp, a: &str, b: &str) -> String {
    format!("(bv{} {a} {b})", op.name())
}

/// Whether the result differs from what it would be with bits to spare.
fn overflows(op: BinOp, signed: bool, width: u32, a: &str, b: &str) -> String {
    let wider = |value: &str| extend(value, signed, if op == BinOp::Mul { width } else { 1 });
    format!("(distinct {} {})", binary(op, &wider(a), &wider(b)), wider(&binary(op, a, b)))
}

fn breaks(flag: Flags, op: Op, from: u32, to: u32, [a, b, result]: [&str; 3]) -> String {
    let (signed, loses) = (flag == Flags::NSW, |undone: String| format!("(distinct {undone} {a})"));
    match op {
        Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul)) => overflows(op, signed, to, a, b),
        Op::Binary(BinOp::Shl) => loses(binary(if signed { BinOp::AShr } else { BinOp::LShr }, result, b)),
        Op::Binary(BinOp::LShr | BinOp::AShr) => loses(binary(BinOp::Shl, result, b)),
        Op::Binary(BinOp::UDiv | BinOp::SDiv) => loses(binary(BinOp::Mul, result, b)),
        Op::Binary(BinOp::Or) => format!("(not {})", is_zero(&binary(BinOp::And, a, b), to)),
        Op::Cast(CastOp::Trunc) => loses(extend(result, signed, from - to)),
        Op::Cast(CastOp::ZExt) => is_negative(a, from),
        Op::ICmp(_) => is_negative(&binary(BinOp::Xor, a, b), from),
        Op::Intrinsic(Intrinsic::Abs) => is_negative(result, to),
        Op::Intrinsic(Intrinsic::Ctlz | Intrinsic::Cttz) => is_zero(a, from),
        _ => unreachable!("the loader admits no flag on `{}`", op.name()),
    }
}

fn integer(op: Op, from: u32, to: u32, [a, b, c]: [&str; 3]) -> Option<String> {
    Some(match op {
        Op::Binary(op) => binary(op, a, b),
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt) => extract(a, 0, to),
        Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)) => extend(a, cast == CastOp::SExt, to - from),
        Op::ICmp(pred) => bit(&compare(pred, a, b)),
        Op::Select => format!("(ite {} {b} {c})", is_set(a)),
        Op::Intrinsic(op) => intrinsic(op, from, [a, b, c])?,
        _ => return None,
    })
}

fn intrinsic(op: Intrinsic, width: u32, [a, b, c]: [&str; 3]) -> Option<String> {
    use Intrinsic::*;
    let number = |value: u32| format!("(_ bv{value} {width})");
    let first_if = |pred| format!("(ite {} {a} {b})", compare(pred, a, b));
    let saturated =
        |op, signed, limit| format!("(ite {} {limit} {})", overflows(op, signed, width, a, b), binary(op, a, b));
    let signed_limit = || {
        let (least, most) = (constant(&Int::signed_min(width)), constant(&Int::signed_max(width)));
        format!("(ite {} {least} {most})", is_negative(a, width))
    };
    let zeros_before = |position: &dyn Fn(u32) -> u32| {
        (0..width).rev().fold(number(width), |more, count| {
            format!("(ite {} {} {more})", is_set(&extract(a, position(count), position(count) + 1)), number(count))
        })
    };
    let reversed = |group: u32| {
        let groups = (0..width / group).map(|index| extract(a, index * group, (index + 1) * group));
        groups.reduce(|high, low| format!("(concat {high} {low})"))
    };
    let funnel = |shift| {
        binary(shift, &format!("(concat {a} {b})"), &extend(&binary(BinOp::URem, c, &number(width)), false, width))
    };
    Some(match op {
        SMin => first_if(IntPred::Slt),
        SMax => first_if(IntPred::Sgt),
        UMin => first_if(IntPred::Ult),
        UMax => first_if(IntPred::Ugt),
        Abs => format!("(ite {} (bvneg {a}) {a})", is_negative(a, width)),
        Ctpop => {
            let digits = width.ilog2() + 1;
            let bits = (0..width).map(|at| extend(&extract(a, at, at + 1), false, digits - 1));
            extend(&bits.reduce(|sum, next| binary(BinOp::Add, &sum, &next))?, false, width - digits)
        }
        Ctlz => zeros_before(&|count| width - 1 - count),
        Cttz => zeros_before(&|count| count),
        Bswap => reversed(8)?,
        BitReverse => reversed(1)?,
        Fshl => extract(&funnel(BinOp::Shl), width, 2 * width),
        Fshr => extract(&funnel(BinOp::LShr), 0, width),
        SAddSat => saturated(BinOp::Add, true, signed_limit()),
        SSubSat => saturated(BinOp::Sub, true, signed_limit()),
        UAddSat => saturated(BinOp::Add, false, constant(&Int::ones(width))),
        USubSat => saturated(BinOp::Sub, false, number(0)),
        _ => op.checked_op().map(|(op, signed)| bit(&overflows(op, signed, width, a, b)))?,
    })
}

/// The bits of exponent and of precision in a float of this width.
fn format_of(width: u32) -> (u32, u32) {
    match width {
        16 => (5, 11),
        32 => (8, 24),
        _ => (11, 53),
    }
}

fn float(op: Op, from: u32, to: u32, a: &str, b: &str) -> Option<String> {
    let to_fp = |width| format!("(_ to_fp {} {})", format_of(width).0, format_of(width).1);
    let (x, y) = (format!("({} {a})", to_fp(from)), format!("({} {b})", to_fp(from)));
    let with_sign = |sign: &str| format!("(concat {sign} {})", extract(a, 0, from - 1));
    let encoded = |number: String| {
        let quiet = constant(&Int::ones(to - 1).shl_by(format_of(to).1 - 2));
        format!("(let ((r {number})) (ite (fp.isNaN r) (concat {NAN_SIGN} {quiet}) (fp.to_ieee_bv r)))")
    };
    Some(match op {
        Op::Binary(op @ (BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv)) => {
            encoded(format!("(fp.{} RNE {x} {y})", &op.name()[1..]))
        }
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => encoded(format!("({} RNE {x})", to_fp(to))),
        Op::FNeg => with_sign(&format!("(bvnot {})", extract(a, from - 1, from))),
        Op::Intrinsic(Intrinsic::FAbs) => with_sign("#b0"),
        Op::Intrinsic(Intrinsic::CopySign) => with_sign(&extract(b, from - 1, from)),
        Op::FCmp(pred) => {
            let [equal, greater, less] = ["eq", "gt", "lt"].map(|name| format!("(fp.{name} {x} {y})"));
            let relations = [equal, greater, less, format!("(fp.isNaN {x}) (fp.isNaN {y})")].into_iter().enumerate();
            let chosen: Vec<_> = relations.filter(|(at, _)| pred as u8 >> at & 1 == 1).map(|(_, test)| test).collect();
            bit(&format!("(or false {})", chosen.join(" ")))
        }
        _ => return None,
    })
}
