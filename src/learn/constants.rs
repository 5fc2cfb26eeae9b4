//! What may be said of the constants of one example: how those on the right come from those on the
//! left, and what a guard could ask of them. All of it is true of the example, simplest first.

use super::expr::Expr;
use crate::ir::{BinOp, CastOp, Int, IntPred, Intrinsic, Op};

/// How many formulas are offered for one constant.
const MAX_FORMULAS: usize = 3;

/// Whether it has a spelling that means the same at every width.
pub fn is_landmark(int: &Int) -> bool {
    int.is_zero() || int.is_one() || int.is_ones() || int.shl_by(1).is_zero() || int.not().shl_by(1).is_zero()
}

fn not(a: &Expr) -> Expr {
    a.binary(BinOp::Xor, &a.number(-1))
}

fn intrinsic(op: Intrinsic, operands: &[&Expr]) -> Expr {
    Expr::new(Op::Intrinsic(op), operands[0].width(), operands)
}

fn pairs(symbols: &[Expr]) -> impl Iterator<Item = (&Expr, &Expr)> {
    let all = symbols.iter().flat_map(move |a| symbols.iter().map(move |b| (a, b)));
    all.filter(|(a, b)| a != b && a.width() == b.width())
}

/// Ways to compute `wanted` from the symbols and from the example's widths.
pub fn formulas(wanted: &Int, symbols: &[Expr], widths: &[u32]) -> Vec<Expr> {
    use BinOp::*;
    let (literal, width) = (Expr::Constant(wanted.clone()), wanted.width());
    let mut all = symbols.to_vec();
    all.extend(is_landmark(wanted).then(|| literal.clone()));
    for a in symbols {
        let [zero, one, ones] = [0, 1, -1].map(|value| a.number(value));
        all.extend([not(a), zero.binary(Sub, a), a.binary(Add, &one), a.binary(Sub, &one), one.binary(Shl, a)]);
        all.extend([
            ones.binary(LShr, a),
            ones.binary(Shl, a),
            not(&ones.binary(Shl, a)),
            intrinsic(Intrinsic::Cttz, &[a]),
        ]);
        all.push(Expr::WidthOf(a.width(), a.width()).binary(Sub, a));
    }
    for (a, b) in pairs(symbols) {
        all.extend([Add, Sub, And, Or, Xor, Mul, Shl, LShr, AShr, UDiv].map(|op| a.binary(op, b)));
        all.extend([a.binary(Sub, b).binary(Sub, &a.number(1)), not(&not(a).binary(Shl, b))]);
    }
    for &other in widths {
        let bits = Expr::WidthOf(other, width);
        all.extend([Expr::Constant(Int::ones(other)), bits.binary(Sub, &bits.number(1)), bits]);
    }
    let is_computed =
        |it: &Expr| !matches!(it, Expr::Op { .. }) || !matches!(it.operands(), [Expr::Constant(int)] if !int.is_ones());
    let mut found: Vec<Expr> = Vec::new();
    for formula in all.iter().flat_map(|it| it.resized(width)).filter(is_computed).chain([literal]) {
        if formula.value(&[]).as_ref() == Some(wanted) && !found.contains(&formula) && found.len() < MAX_FORMULAS {
            found.push(formula);
        }
    }
    found
}

/// Conditions on the symbols, those that rule out least first.
pub fn guards(symbols: &[Expr], widths: &[u32]) -> Vec<Expr> {
    use {BinOp::*, IntPred::*};
    let mut all = Vec::new();
    for a in symbols {
        let limits =
            [Int::zero(a.width()), Int::ones(a.width()), Int::signed_max(a.width()), Int::signed_min(a.width())];
        all.extend(limits.map(|limit| a.compare(Ne, &Expr::Constant(limit))));
    }
    for (a, b) in pairs(symbols) {
        all.extend([Ne, Ule, Sle, Ult, Slt].map(|pred| a.compare(pred, b)));
    }
    for a in symbols {
        all.extend([Sge, Sgt, Slt].map(|pred| a.compare(pred, &a.number(0))));
        for &narrow in widths.iter().filter(|&&narrow| narrow < a.width()) {
            let low = a.cast(CastOp::Trunc, narrow);
            all.extend(low.resized(a.width()).iter().flat_map(|back| [back.compare(Eq, a), back.compare(Ne, a)]));
            all.extend([low.compare(Eq, &low.number(-1)), low.compare(Eq, &low.number(0))]);
        }
        all.extend(widths.iter().rev().filter(|&&it| it > 1).map(|&of| a.compare(Ult, &Expr::WidthOf(of, a.width()))));
    }
    for (a, b) in pairs(symbols) {
        let (zero, bits) = (a.number(0), Expr::WidthOf(a.width(), a.width()));
        all.extend([
            a.binary(And, b).compare(Eq, &zero),
            a.binary(And, b).compare(Eq, a),
            a.binary(Or, b).compare(Eq, &a.number(-1)),
        ]);
        all.extend([LShr, AShr].map(|back| a.binary(Shl, b).binary(back, b).compare(Eq, a)));
        all.extend([Shl, LShr].map(|shift| not(a).binary(shift, b).compare(Eq, &zero)));
        all.push(a.number(-1).binary(LShr, b).binary(And, &not(a)).compare(Eq, &zero));
        let sum = intrinsic(Intrinsic::UAddSat, &[a, b]);
        all.extend([sum.compare(Ult, &bits), sum.compare(Eq, &bits)]);
    }
    for a in symbols.iter().filter(|it| !matches!(it, Expr::Symbol(_, int) if int.is_zero() || int.is_ones())) {
        let powers = [a.clone(), a.binary(Add, &a.number(1)), a.number(0).binary(Sub, a)];
        all.extend(powers.iter().map(|it| intrinsic(Intrinsic::Ctpop, &[it]).compare(Eq, &a.number(1))));
        let bits = Expr::WidthOf(a.width(), a.width());
        all.push(a.compare(Eq, &bits.binary(Sub, &a.number(1))));
        all.extend(widths.iter().map(|&of| a.compare(Eq, &bits.binary(Sub, &Expr::WidthOf(of, a.width())))));
    }
    all.retain(|guard| guard.value(&[]).is_some_and(|truth| truth.is_one()));
    all
}
