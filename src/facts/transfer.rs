//! What is known of an operation's result, given what is known of its operands.

use super::{Facts, Range, limits, low_bits};
use crate::ir::{BinOp, CastOp, Flags, Intrinsic, Op};

impl Facts {
    /// With no flags, this is true of the operation's total meaning; with flags, it is true
    /// whenever the result is not poison. Of a `*.with.overflow`, a result width of 1 asks for the
    /// overflow bit, and any other for the value.
    pub fn transfer(op: Op, flags: Flags, width: u32, operands: &[Facts]) -> Facts {
        let unknown = Facts::unknown(width);
        if let (Op::Select, &[condition, a, b]) = (op, operands) {
            return condition.as_word().map_or_else(|| a.join(b), |word| if word == 1 { a } else { b });
        }
        if let (Op::Intrinsic(op), true) = (op, unknown.is_tracked())
            && op.is_three_way_compare()
        {
            return Facts::within(width, -1, 1);
        }
        if !unknown.is_tracked() || !operands.iter().all(|facts| facts.is_tracked()) {
            return unknown;
        }
        if operands.iter().any(|facts| facts.is_empty()) {
            return Facts::empty(width);
        }
        match (op, operands) {
            // An index out of range, or a mask without a number, stands for some lane or other.
            (Op::ExtractElement, &[vector, _]) => vector,
            (Op::InsertElement | Op::ShuffleVector, &[a, b, _]) => a.join(b),
            (_, &[a, b]) if a.is_unknown() && b.is_unknown() => unknown,
            (Op::Binary(op), &[a, b]) => binary(op, flags, a, b),
            (Op::Cast(op), &[a]) => cast(op, flags, width, a),
            (Op::ICmp(pred), &[a, b]) => truth(Facts::compare(pred, a, b)),
            (Op::Intrinsic(op), &[a]) => unary_intrinsic(op, flags, a),
            (Op::Intrinsic(op), &[a, b]) => binary_intrinsic(op, a, b, width).unwrap_or(unknown),
            (Op::Intrinsic(op @ (Intrinsic::Fshl | Intrinsic::Fshr)), &[a, b, amount]) => funnel(op, a, b, amount),
            _ => unknown,
        }
    }

    /// The flags that these operands cannot break. Of a `trunc` it cannot tell, having no result width.
    pub fn flags_implied(op: Op, operands: &[Facts]) -> Flags {
        let mut flags = Flags::empty();
        if operands.iter().any(|facts| !facts.is_tracked() || facts.is_empty())
            || operands.iter().all(|facts| facts.is_unknown())
        {
            return flags;
        }
        match (op, operands) {
            (Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)), &[a, b]) => {
                flags.set(Flags::NUW, overflows(op, false, a, b) == Some(false));
                flags.set(Flags::NSW, overflows(op, true, a, b) == Some(false));
            }
            (Op::Binary(BinOp::Or), &[a, b]) => flags.set(Flags::DISJOINT, a.zeros | b.zeros == a.mask()),
            (Op::Binary(BinOp::LShr | BinOp::AShr), &[a, b]) => {
                flags.set(Flags::EXACT, b.bounds(false).1 <= a.zeros.trailing_ones().into());
            }
            (Op::Binary(BinOp::UDiv | BinOp::SDiv), &[a, b]) => {
                let divides = |divisor: u64| divisor.is_power_of_two() && !a.zeros & (divisor - 1) == 0;
                flags.set(Flags::EXACT, b.as_word().is_some_and(divides));
            }
            (Op::Cast(CastOp::ZExt | CastOp::UiToFp), &[a]) => flags.set(Flags::NNEG, a.sign() == Some(false)),
            (Op::ICmp(_), &[a, b]) => flags.set(Flags::SAMESIGN, a.sign().is_some() && a.sign() == b.sign()),
            (Op::Intrinsic(op), &[a]) if op.has_edge_poison_argument() => {
                flags.set(Flags::EDGE_POISON, a.meet(Facts::word(a.width, edge_case(op, a))).is_empty());
            }
            _ => {}
        }
        flags
    }

    fn sign_bit(self) -> u64 {
        1 << (self.width - 1)
    }

    /// Whether it is negative.
    fn sign(self) -> Option<bool> {
        ((self.zeros | self.ones) & self.sign_bit() != 0).then_some(self.ones & self.sign_bit() != 0)
    }

    /// `bits` with its sign bit copied upwards.
    fn extend(self, bits: u64) -> i64 {
        (bits as i64) << (64 - self.width) >> (64 - self.width)
    }

    /// The least and the greatest shift that these values stand for.
    fn amounts(self) -> (u32, u32) {
        let (min, max) = self.bounds(false);
        (min.min(self.width.into()) as u32, max.min(self.width.into()) as u32)
    }

    fn at_most(self, signed: bool, max: i128) -> Facts {
        self.meet(Facts::within(self.width, limits(self.width, signed).0, max))
    }
}

fn truth(answer: Option<bool>) -> Facts {
    answer.map_or(Facts::unknown(1), |answer| Facts::word(1, answer.into()))
}

/// The bounds of an `add`, `sub`, `mul` or `shl` in numbers that do not wrap. They are loose
/// only far outside the range of any width.
fn unwrapped(op: BinOp, signed: bool, a: Facts, b: Facts) -> (i128, i128) {
    let (a_min, a_max) = a.bounds(signed);
    let (b_min, b_max) = if op == BinOp::Shl { (1 << b.amounts().0, 1 << b.amounts().1) } else { b.bounds(signed) };
    match op {
        BinOp::Add => (a_min + b_min, a_max + b_max),
        BinOp::Sub => (a_min - b_max, a_max - b_min),
        _ if signed => {
            let [p, q, r, s] = [a_min * b_min, a_min * b_max, a_max * b_min, a_max * b_max];
            (p.min(q).min(r).min(s), p.max(q).max(r).max(s))
        }
        _ => {
            let product = |a: i128, b: i128| (a as u128 * b as u128).min(i128::MAX as u128) as i128;
            (product(a_min, b_min).min(1 << 100), product(a_max, b_max))
        }
    }
}

fn overflows(op: BinOp, signed: bool, a: Facts, b: Facts) -> Option<bool> {
    let ((min, max), (least, most)) = (unwrapped(op, signed, a, b), limits(a.width, signed));
    let (never, always) = (least <= min && max <= most, max < least || most < min);
    (never || always).then_some(always)
}

fn binary(op: BinOp, flags: Flags, a: Facts, b: Facts) -> Facts {
    let (width, mask) = (a.width, a.mask());
    match op {
        BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => {
            let mut result = wrapping(op, a, b);
            for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
                if flags.contains(flag) {
                    let ((min, max), (least, most)) = (unwrapped(op, signed, a, b), limits(width, signed));
                    result = result.meet(Facts::within(width, min.max(least), max.min(most)));
                }
            }
            result
        }
        BinOp::And => {
            let range = Range::of((0, a.bounds(false).1.min(b.bounds(false).1)), mask);
            Facts::new(width, a.zeros | b.zeros, a.ones & b.ones, range)
        }
        BinOp::Or => {
            let ((a_min, a_max), (b_min, b_max)) = (a.bounds(false), b.bounds(false));
            let range = Range::of((a_min.max(b_min), (a_max + b_max).min(mask.into())), mask);
            Facts::new(width, a.zeros & b.zeros, a.ones | b.ones, range)
        }
        BinOp::Xor if b.ones == mask => wrapping(BinOp::Sub, b, a),
        BinOp::Xor => Facts::with_bits(width, a.zeros & b.zeros | a.ones & b.ones, a.zeros & b.ones | a.ones & b.zeros),
        BinOp::LShr | BinOp::AShr => shift_right(op == BinOp::AShr, a, b),
        BinOp::UDiv | BinOp::SDiv => quotient(op == BinOp::SDiv, a, b),
        BinOp::URem | BinOp::SRem => remainder(op == BinOp::SRem, a, b),
        _ => Facts::unknown(width),
    }
}

/// An `add`, `sub`, `mul` or `shl` without flags.
fn wrapping(op: BinOp, a: Facts, b: Facts) -> Facts {
    let (width, mask) = (a.width, a.mask());
    let ((a_lo, a_hi), (b_lo, b_hi)) = (a.range.ends(), b.range.ends());
    let product = || Range::of(unwrapped(op, false, a, b), mask).shorter(Range::of(unwrapped(op, true, a, b), mask));
    let ((zeros, ones), range) = match op {
        BinOp::Add | BinOp::Sub if a.is_unknown() || b.is_unknown() => return Facts::unknown(width),
        BinOp::Add => (sum_bits(a, b.zeros, b.ones, 0), Range::of((a_lo + b_lo, a_hi + b_hi), mask)),
        BinOp::Sub => (sum_bits(a, b.ones, b.zeros, 1), Range::of((a_lo - b_hi, a_hi - b_lo), mask)),
        BinOp::Mul => {
            // Past the trailing zeros of both, as many bits are known as of the vaguer operand.
            let (a_zeros, b_zeros) = (a.zeros.trailing_ones(), b.zeros.trailing_ones());
            let known = low_bits((a.known_low_bits() + b_zeros).min(b.known_low_bits() + a_zeros));
            let low = a.ones.wrapping_mul(b.ones);
            ((!low & known, low & known), product())
        }
        _ => match b.amounts() {
            (min, max) if min == max => ((!(!a.zeros).unbounded_shl(min), a.ones.unbounded_shl(min)), product()),
            (min, _) => ((low_bits(a.zeros.trailing_ones() + min), 0), product()),
        },
    };
    Facts::new(width, zeros, ones, range)
}

/// The known zeros and ones of `a + b + carry`. A carry is known where the least sum and the
/// greatest agree on it.
fn sum_bits(a: Facts, b_zeros: u64, b_ones: u64, carry: u64) -> (u64, u64) {
    let greatest = (!a.zeros).wrapping_add(!b_zeros).wrapping_add(carry);
    let least = a.ones.wrapping_add(b_ones).wrapping_add(carry);
    let carries = !(greatest ^ a.zeros ^ b_zeros) | (least ^ a.ones ^ b_ones);
    let known = (a.zeros | a.ones) & (b_zeros | b_ones) & carries;
    (!least & known, least & known)
}

fn shift_right(signed: bool, a: Facts, b: Facts) -> Facts {
    let ((min, max), (least, most)) = (a.bounds(signed), b.amounts());
    let range = Range::of(((min >> least).min(min >> most), (max >> least).max(max >> most)), a.mask());
    let shifted = |bits: u64| match signed {
        _ if least != most => 0,
        true => a.extend(bits).unbounded_shr(least) as u64,
        false => bits.unbounded_shr(least),
    };
    Facts::new(a.width, shifted(a.zeros), shifted(a.ones), range)
}

fn quotient(signed: bool, a: Facts, b: Facts) -> Facts {
    let ((a_min, a_max), (b_min, b_max)) = (a.bounds(signed), b.bounds(signed));
    if b_min <= 0 && 0 <= b_max {
        return Facts::unknown(a.width);
    }
    let [p, q, r, s] = [a_min / b_min, a_min / b_max, a_max / b_min, a_max / b_max];
    Facts::within(a.width, p.min(q).min(r).min(s), p.max(q).max(r).max(s))
}

fn remainder(signed: bool, a: Facts, b: Facts) -> Facts {
    let ((a_min, a_max), (b_min, b_max)) = (a.bounds(signed), b.bounds(signed));
    // Dividing by zero leaves the whole dividend.
    let most = if b.ones == 0 && b.range.has(0, b.mask()) { i128::MAX } else { b_min.abs().max(b_max.abs()) - 1 };
    let range = Range::of((a_min.clamp(-most, 0), a_max.clamp(0, most)), a.mask());
    let untouched = low_bits(b.zeros.trailing_ones());
    Facts::new(a.width, a.zeros & untouched, a.ones & untouched, range)
}

fn cast(op: CastOp, flags: Flags, width: u32, mut a: Facts) -> Facts {
    let mask = low_bits(width);
    match op {
        CastOp::ZExt => {
            if flags.contains(Flags::NNEG) {
                a = a.at_most(false, (a.mask() >> 1).into());
            }
            Facts::new(width, a.zeros | !a.mask(), a.ones, Range::of(a.bounds(false), mask))
        }
        CastOp::SExt => {
            Facts::new(width, a.extend(a.zeros) as u64, a.extend(a.ones) as u64, Range::of(a.bounds(true), mask))
        }
        CastOp::Trunc => {
            for (flag, signed) in [(Flags::NUW, false), (Flags::NSW, true)] {
                if flags.contains(flag) {
                    let (least, most) = limits(width, signed);
                    a = a.meet(Facts::within(a.width, least, most));
                }
            }
            Facts::new(width, a.zeros, a.ones, Range::of(a.range.ends(), mask))
        }
        _ => Facts::unknown(width),
    }
}

/// The operand for which [`Flags::EDGE_POISON`] gives poison.
fn edge_case(op: Intrinsic, a: Facts) -> u64 {
    if op == Intrinsic::Abs { a.sign_bit() } else { 0 }
}

fn unary_intrinsic(op: Intrinsic, flags: Flags, mut a: Facts) -> Facts {
    let (width, spare) = (a.width, 64 - a.width);
    if flags.contains(Flags::EDGE_POISON) {
        a = a.meet(Facts::all_but(width, edge_case(op, a)));
        if a.is_empty() {
            return a;
        }
    }
    let count = |min: u32, max: u32| Facts::within(width, min.into(), max.into());
    let permuted =
        |permute: fn(u64) -> u64| Facts::with_bits(width, permute(a.zeros) >> spare, permute(a.ones) >> spare);
    let (min, max) = (a.bounds(false).0 as u64, a.bounds(false).1 as u64);
    match op {
        Intrinsic::Abs => {
            let (min, max) = a.bounds(true);
            Facts::within(width, min.max(-max).max(0), max.max(-min))
        }
        Intrinsic::Ctpop => count(a.ones.count_ones().max((min > 0).into()), width - a.zeros.count_ones()),
        Intrinsic::Ctlz => count(max.leading_zeros() - spare, min.leading_zeros() - spare),
        Intrinsic::Cttz => {
            count(a.zeros.trailing_ones(), a.ones.trailing_zeros().min(if min > 0 { max.ilog2() } else { width }))
        }
        Intrinsic::Bswap => permuted(u64::swap_bytes),
        Intrinsic::BitReverse => permuted(u64::reverse_bits),
        _ => Facts::unknown(width),
    }
}

fn binary_intrinsic(op: Intrinsic, a: Facts, b: Facts, result_width: u32) -> Option<Facts> {
    let extreme = |signed, pick: fn(i128, i128) -> i128| {
        let ((a_min, a_max), (b_min, b_max)) = (a.bounds(signed), b.bounds(signed));
        a.join(b).meet(Facts::within(a.width, pick(a_min, b_min), pick(a_max, b_max)))
    };
    let saturating = |op, signed| {
        let ((min, max), (least, most)) = (unwrapped(op, signed, a, b), limits(a.width, signed));
        Facts::within(a.width, min.clamp(least, most), max.clamp(least, most))
    };
    Some(match op {
        Intrinsic::SMin => extreme(true, i128::min),
        Intrinsic::SMax => extreme(true, i128::max),
        Intrinsic::UMin => extreme(false, i128::min),
        Intrinsic::UMax => extreme(false, i128::max),
        Intrinsic::SAddSat => saturating(BinOp::Add, true),
        Intrinsic::UAddSat => saturating(BinOp::Add, false),
        Intrinsic::SSubSat => saturating(BinOp::Sub, true),
        Intrinsic::USubSat => saturating(BinOp::Sub, false),
        _ => match op.checked_op()? {
            (op, signed) if result_width == 1 => truth(overflows(op, signed, a, b)),
            (op, _) => wrapping(op, a, b),
        },
    })
}

fn funnel(op: Intrinsic, a: Facts, b: Facts, amount: Facts) -> Facts {
    let width = a.width;
    let Some(amount) = amount.as_word().map(|word| (word % u64::from(width)) as u32) else {
        return Facts::unknown(width);
    };
    let left = if op == Intrinsic::Fshl { amount } else { width - amount };
    let shifted = |high: u64, low: u64| high.unbounded_shl(left) | low.unbounded_shr(width - left);
    Facts::with_bits(width, shifted(a.zeros, b.zeros), shifted(a.ones, b.ones))
}
