//! Integer operations: their total meaning, and when they are poison.

use std::borrow::Borrow;

use crate::ir::{BinOp, CastOp, Flags, Int, IntPred, Intrinsic, Op};

/// The meaning of an operation from integers to one integer, without flags, poison or traps.
#[inline]
pub fn total(op: Op, result_width: u32, operands: &[impl Borrow<Int>]) -> Option<Int> {
    let at = |index: usize| operands.get(index).map(Borrow::borrow);
    let a = at(0)?;
    Some(match op {
        Op::Binary(op) => binary(op, a, at(1)?)?,
        Op::Cast(CastOp::Trunc | CastOp::ZExt) => a.zext_or_trunc(result_width),
        Op::Cast(CastOp::SExt) => a.sext_or_trunc(result_width),
        Op::ICmp(pred) => Int::bool(compare(pred, a, at(1)?)),
        Op::Select => at(if a.is_zero() { 2 } else { 1 })?.clone(),
        Op::Intrinsic(Intrinsic::UCmp) => Int::signed(result_width, a.cmp_unsigned(at(1)?) as i64),
        Op::Intrinsic(Intrinsic::SCmp) => Int::signed(result_width, a.cmp_signed(at(1)?) as i64),
        Op::Intrinsic(op) => intrinsic(op, a, at(1), at(2))?,
        _ => return None,
    })
}

/// The total meaning of an operation on integers, where a `with.overflow` is its overflow bit.
pub fn integer_operation(op: Op, width: u32, operands: &[impl Borrow<Int>]) -> Option<Int> {
    match op {
        Op::Intrinsic(intrinsic) if let Some((op, signed)) = intrinsic.checked_op() => {
            Some(Int::bool(overflows(op, signed, operands[0].borrow(), operands[1].borrow())))
        }
        _ => total(op, width, operands),
    }
}

#[inline]
fn binary(op: BinOp, a: &Int, b: &Int) -> Option<Int> {
    Some(match op {
        BinOp::Add => a.add(b),
        BinOp::Sub => a.sub(b),
        BinOp::Mul => a.mul(b),
        BinOp::UDiv => a.udiv(b),
        BinOp::SDiv => a.sdiv(b),
        BinOp::URem => a.urem(b),
        BinOp::SRem => a.srem(b),
        BinOp::Shl => a.shl_by(b.as_shift()),
        BinOp::LShr => a.lshr_by(b.as_shift()),
        BinOp::AShr => a.ashr_by(b.as_shift()),
        BinOp::And => a.and(b),
        BinOp::Or => a.or(b),
        BinOp::Xor => a.xor(b),
        BinOp::FAdd | BinOp::FSub | BinOp::FMul | BinOp::FDiv | BinOp::FRem => return None,
    })
}

pub fn compare(pred: IntPred, a: &Int, b: &Int) -> bool {
    let order = if pred.is_signed() { a.cmp_signed(b) } else { a.cmp_unsigned(b) };
    match pred {
        IntPred::Eq => order.is_eq(),
        IntPred::Ne => order.is_ne(),
        IntPred::Ult | IntPred::Slt => order.is_lt(),
        IntPred::Ule | IntPred::Sle => order.is_le(),
        IntPred::Ugt | IntPred::Sgt => order.is_gt(),
        IntPred::Uge | IntPred::Sge => order.is_ge(),
    }
}

fn intrinsic(op: Intrinsic, a: &Int, b: Option<&Int>, c: Option<&Int>) -> Option<Int> {
    let width = a.width();
    let count = |count: u32| Int::new(width, count.into());
    let first_if = |pred| b.map(|b| if compare(pred, a, b) { a.clone() } else { b.clone() });
    let saturated = |op, signed, limit| if overflows(op, signed, a, b?) { Some(limit) } else { binary(op, a, b?) };
    let signed_limit = || if a.is_negative() { Int::signed_min(width) } else { Int::signed_max(width) };
    let funnel = |left: u32| Some(a.shl_by(left).or(&b?.lshr_by(width - left)));
    let rotation = || Some(c?.urem(&count(width)).as_shift());
    match op {
        Intrinsic::SMin => first_if(IntPred::Slt),
        Intrinsic::SMax => first_if(IntPred::Sgt),
        Intrinsic::UMin => first_if(IntPred::Ult),
        Intrinsic::UMax => first_if(IntPred::Ugt),
        Intrinsic::Abs => Some(a.abs()),
        Intrinsic::Ctpop => Some(count(a.count_ones())),
        Intrinsic::Ctlz => Some(count(a.leading_zeros())),
        Intrinsic::Cttz => Some(count(a.trailing_zeros())),
        Intrinsic::Bswap => width.is_multiple_of(8).then(|| reverse(a, 8)),
        Intrinsic::BitReverse => Some(reverse(a, 1)),
        Intrinsic::Fshl => funnel(rotation()?),
        Intrinsic::Fshr => funnel(width - rotation()?),
        Intrinsic::SAddSat => saturated(BinOp::Add, true, signed_limit()),
        Intrinsic::SSubSat => saturated(BinOp::Sub, true, signed_limit()),
        Intrinsic::UAddSat => saturated(BinOp::Add, false, Int::ones(width)),
        Intrinsic::USubSat => saturated(BinOp::Sub, false, Int::zero(width)),
        _ => None,
    }
}

/// `value` with its groups of `group` bits in the opposite order.
fn reverse(value: &Int, group: u32) -> Int {
    let mask = Int::new(value.width(), (1 << group) - 1);
    (0..value.width() / group)
        .fold(Int::zero(value.width()), |sum, index| sum.shl_by(group).or(&value.lshr_by(index * group).and(&mask)))
}

/// Whether `add`, `sub`, `mul` or `shl` leaves the signed or the unsigned range. No other does.
pub fn overflows(op: BinOp, signed: bool, a: &Int, b: &Int) -> bool {
    match (op, signed) {
        (BinOp::Add, false) => a.add(b).cmp_unsigned(a).is_lt(),
        (BinOp::Sub, false) => a.cmp_unsigned(b).is_lt(),
        (BinOp::Mul, false) => !a.is_zero() && a.mul(b).udiv(a) != *b,
        (BinOp::Shl, false) => a.shl_by(b.as_shift()).lshr_by(b.as_shift()) != *a,
        (BinOp::Add, true) => a.is_negative() == b.is_negative() && a.add(b).is_negative() != a.is_negative(),
        (BinOp::Sub, true) => a.is_negative() != b.is_negative() && a.sub(b).is_negative() != a.is_negative(),
        (BinOp::Mul, true) if a.is_ones() => *b == Int::signed_min(b.width()),
        (BinOp::Mul, true) => !a.is_zero() && a.mul(b).sdiv(a) != *b,
        (BinOp::Shl, true) => a.shl_by(b.as_shift()).ashr_by(b.as_shift()) != *a,
        _ => false,
    }
}

/// Whether an operation whose total meaning is `result` is poison.
#[inline]
pub(super) fn is_poison(op: Op, flags: Flags, operands: &[&Int], result: &Int) -> bool {
    let a = operands[0];
    let broken = |flag: Flags| match (flag, op) {
        (Flags::NUW | Flags::NSW, Op::Binary(op)) => overflows(op, flag == Flags::NSW, a, operands[1]),
        (Flags::NUW, Op::Cast(CastOp::Trunc)) => result.zext_or_trunc(a.width()) != *a,
        (Flags::NSW, Op::Cast(CastOp::Trunc)) => result.sext_or_trunc(a.width()) != *a,
        (Flags::EXACT, Op::Binary(BinOp::UDiv | BinOp::SDiv)) => result.mul(operands[1]) != *a,
        (Flags::EXACT, Op::Binary(BinOp::LShr | BinOp::AShr)) => result.shl_by(operands[1].as_shift()) != *a,
        (Flags::DISJOINT, Op::Binary(BinOp::Or)) => !a.and(operands[1]).is_zero(),
        (Flags::NNEG, Op::Cast(CastOp::ZExt)) => a.is_negative(),
        (Flags::SAMESIGN, Op::ICmp(_)) => a.is_negative() != operands[1].is_negative(),
        (Flags::EDGE_POISON, Op::Intrinsic(Intrinsic::Abs)) => result.is_negative(),
        (Flags::EDGE_POISON, Op::Intrinsic(Intrinsic::Ctlz | Intrinsic::Cttz)) => a.is_zero(),
        _ => false,
    };
    let mut rest = flags.bits();
    while rest != 0 {
        if broken(Flags::from_bits_retain(1 << rest.trailing_zeros())) {
            return true;
        }
        rest &= rest - 1;
    }
    matches!(op, Op::Binary(op) if op.is_shift()) && operands[1].as_shift() == a.width()
}
