//! Floating-point operations, in software, so that no result depends on the host.
//!
//! LLVM lets arithmetic give one of several NaNs. Here it always gives the preferred one.

use std::cmp::Ordering;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert, Status};

use super::Outcome;
use crate::ir::{BinOp, CastOp, Flags, FloatKind, Int, Intrinsic, Op, Type};

/// `Some($body)`, with `$format` naming the software type of `$kind`; `None` for `ppc_fp128`.
macro_rules! with_format {
    ($kind:expr, $format:ident => $body:expr) => {
        match $kind {
            FloatKind::Half => Some({
                type $format = rustc_apfloat::ieee::Half;
                $body
            }),
            FloatKind::BFloat => Some({
                type $format = rustc_apfloat::ieee::BFloat;
                $body
            }),
            FloatKind::Float => Some({
                type $format = rustc_apfloat::ieee::Single;
                $body
            }),
            FloatKind::Double => Some({
                type $format = rustc_apfloat::ieee::Double;
                $body
            }),
            FloatKind::X86Fp80 => Some({
                type $format = rustc_apfloat::ieee::X87DoubleExtended;
                $body
            }),
            FloatKind::Fp128 => Some({
                type $format = rustc_apfloat::ieee::Quad;
                $body
            }),
            FloatKind::PpcFp128 => None,
        }
    };
}

fn to_u128(bits: &Int) -> Option<u128> {
    bits.to_u64().map(u128::from).or_else(|| bits.to_unsigned().to_u128())
}

fn from_u128(width: u32, bits: u128) -> Int {
    if width <= 64 { Int::new(width, bits as u64) } else { Int::from_unsigned(width, &bits.into()) }
}

fn decode<F: Float>(bits: &Int) -> F {
    F::from_bits(to_u128(bits).expect("no float is wider than 128 bits"))
}

fn encode<F: Float>(value: F) -> Int {
    from_u128(F::BITS as u32, if value.is_nan() { F::NAN } else { value }.to_bits())
}

/// Whether `op` at most changes a sign. Any other operation that gives a NaN may give one of several.
pub fn only_moves_bits(op: Op) -> bool {
    use Intrinsic::{CopySign, FAbs};
    matches!(
        op,
        Op::FNeg | Op::Intrinsic(FAbs | CopySign) | Op::Cast(CastOp::Bitcast) | Op::Select | Op::Freeze | Op::Call
    )
}

pub fn is_nan(kind: FloatKind, bits: &Int) -> bool {
    breaks(Flags::NNAN, kind, bits)
}

pub(super) fn is_denormal(kind: FloatKind, bits: &Int) -> bool {
    with_format!(kind, F => decode::<F>(bits).is_denormal()) == Some(true)
}

/// Whether `nnan` or `ninf`, if among `flags`, rules this value out.
pub(super) fn breaks(flags: Flags, kind: FloatKind, bits: &Int) -> bool {
    flags.contains(Flags::NNAN) && with_format!(kind, F => decode::<F>(bits).is_nan()) == Some(true)
        || flags.contains(Flags::NINF) && with_format!(kind, F => decode::<F>(bits).is_infinite()) == Some(true)
}

pub(super) fn apply(op: Op, flags: Flags, from: Type, to: Type, operands: &[&Int]) -> Option<Outcome> {
    let result = match (op, from, to) {
        (Op::Cast(CastOp::FpExt | CastOp::FpTrunc), Type::Float(from), Type::Float(to)) => {
            // Every format fits in the widest, so this rounds only once.
            let wide: Quad = with_format!(from, F => decode::<F>(operands[0]).convert(&mut false).value)?;
            with_format!(to, F => encode::<F>(wide.convert(&mut false).value))?
        }
        (Op::Cast(CastOp::UiToFp), _, Type::Float(_)) if flags.contains(Flags::NNEG) && operands[0].is_negative() => {
            return Some(Outcome::Poison);
        }
        (Op::Cast(op @ (CastOp::UiToFp | CastOp::SiToFp)), _, Type::Float(kind)) => {
            with_format!(kind, F => from_integer::<F>(operands[0], op == CastOp::SiToFp))??
        }
        (Op::Cast(op @ (CastOp::FpToUi | CastOp::FpToSi)), Type::Float(kind), Type::Int(width @ ..=128)) => {
            return with_format!(kind, F => to_integer(decode::<F>(operands[0]), width, op == CastOp::FpToSi));
        }
        (_, Type::Float(kind), _) => with_format!(kind, F => arithmetic::<F>(op, operands))??,
        _ => return None,
    };
    let ruled_out = |ty, bits| matches!(ty, Type::Float(kind) if breaks(flags, kind, bits));
    let poison = ruled_out(to, &result) || operands.iter().any(|bits| ruled_out(from, bits));
    Some(if poison { Outcome::Poison } else { Outcome::Bits(result) })
}

fn arithmetic<F: Float>(op: Op, operands: &[&Int]) -> Option<Int> {
    let at = |index: usize| decode::<F>(operands[index]);
    let sign = || Int::signed_min(F::BITS as u32);
    Some(match op {
        Op::Binary(BinOp::FAdd) => encode((at(0) + at(1)).value),
        Op::Binary(BinOp::FSub) => encode((at(0) - at(1)).value),
        Op::Binary(BinOp::FMul) => encode((at(0) * at(1)).value),
        Op::Binary(BinOp::FDiv) => encode((at(0) / at(1)).value),
        Op::Binary(BinOp::FRem) => encode(at(0).c_fmod(at(1)).value),
        Op::FNeg => operands[0].xor(&sign()),
        Op::Intrinsic(Intrinsic::FAbs) => operands[0].and(&sign().not()),
        Op::Intrinsic(Intrinsic::CopySign) => operands[0].and(&sign().not()).or(&operands[1].and(&sign())),
        Op::Intrinsic(op) => encode(intrinsic(op, at)?),
        Op::FCmp(pred) => {
            let relation = match at(0).partial_cmp(&at(1)) {
                Some(Ordering::Equal) => 1,
                Some(Ordering::Greater) => 2,
                Some(Ordering::Less) => 4,
                None => 8,
            };
            Int::bool(pred as u8 & relation != 0)
        }
        _ => return None,
    })
}

/// A signalling NaN counts as a quiet one, which LLVM allows of any operation.
fn intrinsic<F: Float>(op: Intrinsic, at: impl Fn(usize) -> F) -> Option<F> {
    use {Intrinsic::*, rustc_apfloat::Round::*};
    let rounded = |mode| at(0).round_to_integral(mode).value;
    Some(match op {
        MinNum | MaxNum | MinimumNum | MaximumNum if at(0).is_nan() => at(1),
        MinNum | MaxNum | MinimumNum | MaximumNum if at(1).is_nan() => at(0),
        MinNum | MinimumNum | Minimum => at(0).minimum(at(1)),
        MaxNum | MaximumNum | Maximum => at(0).maximum(at(1)),
        Sqrt => square_root(at(0)),
        Fma => at(0).mul_add(at(1), at(2)).value,
        Floor => rounded(TowardNegative),
        Ceil => rounded(TowardPositive),
        FTrunc => rounded(TowardZero),
        Round => rounded(NearestTiesToAway),
        RoundEven | Rint | NearbyInt => rounded(NearestTiesToEven),
        _ => return None,
    })
}

/// The integer root of the significand, to more bits than the format has, is rounded only once.
fn square_root<F: Float>(value: F) -> F {
    if value.is_negative() && !value.is_zero() {
        return F::NAN;
    }
    if !value.is_finite_non_zero() {
        return value;
    }
    let precision = F::PRECISION as i32;
    let exponent = value.ilogb() - (precision - 1);
    let significand = value.scalbn(-exponent).to_u128(128).value;
    // What is left of the exponent has to be even.
    let shift = precision + 4 + (exponent - precision).rem_euclid(2);
    let square = BigUint::from(significand) << shift;
    let root = square.sqrt();
    let is_inexact = &root * &root != square;
    let digits = root.to_u128().expect("no format has more than 113 bits of precision") << 1 | u128::from(is_inexact);
    F::from_u128(digits).value.scalbn((exponent - shift) / 2 - 1)
}

fn from_integer<F: Float>(int: &Int, signed: bool) -> Option<Int> {
    let negative = signed && int.is_negative();
    let magnitude = F::from_u128(to_u128(&if negative { int.neg() } else { int.clone() })?).value;
    Some(encode(if negative { -magnitude } else { magnitude }))
}

fn to_integer<F: Float>(value: F, width: u32, signed: bool) -> Outcome {
    let magnitude = value.abs().to_u128(128);
    let negative = value.is_negative() && magnitude.value != 0;
    let limit = match (signed, negative) {
        (true, _) => (1 << (width - 1)) - u128::from(!negative),
        (false, true) => 0,
        (false, false) => u128::MAX >> (128 - width),
    };
    if magnitude.status.contains(Status::INVALID_OP) || magnitude.value > limit {
        return Outcome::Poison;
    }
    let int = from_u128(width, magnitude.value);
    Outcome::Bits(if negative { int.neg() } else { int })
}

/// The classes of `nofpclass` and `llvm.is.fpclass`, in the order of their bits. Without its first
/// letter, a name stands for both classes that share the rest.
pub const FLOAT_CLASSES: [&str; 10] =
    ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];

/// The bits of the one or two classes that `word` names.
pub fn float_classes_named(word: &str) -> Option<u16> {
    let named = FLOAT_CLASSES.iter().enumerate().filter(|(_, class)| **class == word || class[1..] == *word);
    named.map(|(bit, _)| 1 << bit).reduce(|a, b| a | b)
}

pub const NAN_CLASSES: u16 = 0b11;
pub const ZERO_CLASSES: u16 = 0b11 << 5;

/// A position in [`FLOAT_CLASSES`].
pub fn float_class(kind: FloatKind, bits: &Int) -> Option<u32> {
    with_format!(kind, F => {
        let value = decode::<F>(bits);
        let magnitude = u32::from(!value.is_zero()) + u32::from(value.is_normal()) + 2 * u32::from(value.is_infinite());
        match (value.is_nan(), value.is_negative()) {
            (true, _) => u32::from(!value.is_signaling()),
            (false, true) => 5 - magnitude,
            (false, false) => 6 + magnitude,
        }
    })
}

#[cfg(test)]
mod tests {
    use rustc_apfloat::ieee::{Double, Half, Single};

    use super::*;

    #[test]
    fn the_square_root_is_rounded_as_the_hardware_rounds_it() {
        for bits in (0..0x7ff0u64 << 48).step_by(0x3_1415_9265_3589).chain(0..9) {
            let expected = f64::from_bits(bits).sqrt().to_bits();
            assert_eq!(square_root(Double::from_bits(bits.into())).to_bits(), expected.into());
        }
        for half in (0..=0x7c00).map(Half::from_bits) {
            let single: Single = half.convert(&mut false).value;
            let root = Single::from_bits(f32::from_bits(single.to_bits() as u32).sqrt().to_bits().into());
            assert_eq!(square_root(half).to_bits(), Half::to_bits(root.convert(&mut false).value));
        }
    }
}
