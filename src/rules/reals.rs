//! What a `relax` rule claims if it may change how floats are rounded: an identity of real numbers.
//!
//! It is worked out in exact fractions, with 0 and 1 for the values of an `i1`. Nothing is claimed
//! where the left side divides by zero or takes the root of a negative number. A root that is no
//! fraction is left to the solver.

use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use super::meaning::{Case, Finding};
use super::rule::{Head, Literal, Rule, Sort, Term};
use crate::ir::{BinOp, CastOp, Int, Intrinsic, Op, Type};

/// Whether the result of `op` may differ from the exact one.
pub(super) fn rounds(op: Op) -> bool {
    matches!(op, Op::Binary(op) if op.is_float())
        || matches!(op, Op::Intrinsic(Intrinsic::Sqrt | Intrinsic::Fma) | Op::Cast(CastOp::FpTrunc))
}

/// A term of the rule that has no meaning here.
pub(super) fn foreign_term(rule: &Rule) -> Option<&Term> {
    use {BinOp::*, Intrinsic::*};
    let has_meaning = |term: &Term| match term.head {
        _ if !rule.sorts[term.ty].is_float() && rule.sorts[term.ty] != Sort::Exactly(Type::BOOL) => false,
        Head::Variable(_) => true,
        Head::Literal(Literal::Float(bits)) => f64::from_bits(bits).is_finite(),
        Head::Literal(_) => true,
        Head::Op(op, _) => matches!(
            op,
            Op::Binary(FAdd | FSub | FMul | FDiv | And | Or | Xor)
                | Op::Intrinsic(
                    FAbs | CopySign | Sqrt | Fma | MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum
                )
                | Op::Cast(CastOp::FpExt | CastOp::FpTrunc)
                | Op::FNeg
                | Op::FCmp(_)
                | Op::Select
        ),
    };
    let mut foreign = None;
    rule.walk(|term| foreign = foreign.or((!has_meaning(term)).then_some(term)));
    foreign
}

/// A `half`, `float` or `double` as a number of the host's.
pub(super) fn to_host(bits: &Int) -> f64 {
    let word = bits.to_u64().unwrap_or_default().into();
    let double: Double = match bits.width() {
        16 => Half::from_bits(word).convert(&mut false).value,
        32 => Single::from_bits(word).convert(&mut false).value,
        _ => Double::from_bits(word),
    };
    f64::from_bits(double.to_bits() as u64)
}

/// A literal means the decimal number that was written, so that 0.1 is a tenth.
pub fn decimal(bits: u64) -> BigRational {
    let text = f64::from_bits(bits).to_string();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    format!("{whole}{fraction}/1{}", "0".repeat(fraction.len())).parse().expect("a finite number is written in digits")
}

/// Why a term has no value.
enum Gap {
    Undefined,
    Irrational,
}

pub(super) fn judge(case: &Case) -> Finding {
    let rule = case.rule;
    // No real number is a NaN or a signed zero, so a test of classes is left out.
    let mut guard = rule.guard.iter().filter(|condition| condition.classes.is_none());
    if !guard.all(|condition| value(case, &condition.term).is_ok_and(|truth| !truth.is_zero())) {
        return Finding::NoClaim;
    }
    let shown = |number: Option<&BigRational>| {
        let number = number.and_then(BigRational::to_f64).unwrap_or(f64::NAN);
        if case.widths[rule.left.ty] == 1 {
            Int::bool(number == 1.0)
        } else {
            Literal::float(number).bits(rule.left.ty, &case.widths)
        }
    };
    match (value(case, &rule.left), value(case, &rule.right)) {
        (Err(_), _) | (_, Err(Gap::Irrational)) => Finding::NoClaim,
        (Ok(left), Ok(right)) if left == right => Finding::Holds,
        (Ok(left), right) => Finding::Differs(shown(Some(&left)), shown(right.ok().as_ref())),
    }
}

fn value(case: &Case, term: &Term) -> Result<BigRational, Gap> {
    use {BinOp::*, Intrinsic::*};
    let truth = |holds: bool| BigRational::from_integer(u8::from(holds).into());
    let op = match &term.head {
        Head::Variable(index) if case.widths[term.ty] == 1 => return Ok(truth(case.inputs[*index].is_one())),
        Head::Variable(index) => return BigRational::from_float(to_host(&case.inputs[*index])).ok_or(Gap::Undefined),
        Head::Literal(Literal::Float(bits)) => return Ok(decimal(*bits)),
        Head::Literal(literal) => return Ok(truth(literal.bits(term.ty, &case.widths).is_one())),
        Head::Op(op, _) => *op,
    };
    let at = |index: usize| value(case, &term.operands[index]);
    let a = at(0)?;
    Ok(match op {
        Op::Select => at(if a.is_zero() { 2 } else { 1 })?,
        Op::Binary(FAdd) => a + at(1)?,
        Op::Binary(FSub) => a - at(1)?,
        Op::Binary(FMul | And) => a * at(1)?,
        Op::Binary(FDiv) => a / Some(at(1)?).filter(|divisor| !divisor.is_zero()).ok_or(Gap::Undefined)?,
        Op::Binary(Xor) => truth(a != at(1)?),
        Op::FNeg => -a,
        Op::Intrinsic(FAbs) => a.abs(),
        Op::Intrinsic(CopySign) if at(1)?.is_negative() => -a.abs(),
        Op::Intrinsic(CopySign) => a.abs(),
        Op::Intrinsic(Fma) => a * at(1)? + at(2)?,
        Op::Intrinsic(MinNum | Minimum | MinimumNum) => a.min(at(1)?),
        Op::Intrinsic(MaxNum | Maximum | MaximumNum) | Op::Binary(Or) => a.max(at(1)?),
        Op::Intrinsic(Sqrt) if a.is_negative() => return Err(Gap::Undefined),
        Op::Intrinsic(Sqrt) => {
            let root = BigRational::new(a.numer().sqrt(), a.denom().sqrt());
            if &root * &root == a { root } else { return Err(Gap::Irrational) }
        }
        Op::FCmp(pred) => {
            let b = at(1)?;
            truth([a == b, a > b, a < b].iter().enumerate().any(|(bit, &holds)| holds && pred as u8 >> bit & 1 == 1))
        }
        _ => a,
    })
}
