//! Floating-point literals. A `float` is written as the `double` that has its value.

use num_bigint::BigUint;
use rustc_apfloat::{Float, FloatConvert, ieee};

use crate::ir::{FloatKind, Int};

/// The letter after `0x` in a literal that gives this format's own bits.
fn letter(kind: FloatKind) -> Option<char> {
    match kind {
        FloatKind::Half => Some('H'),
        FloatKind::BFloat => Some('R'),
        FloatKind::X86Fp80 => Some('K'),
        FloatKind::Fp128 => Some('L'),
        FloatKind::PpcFp128 => Some('M'),
        FloatKind::Float | FloatKind::Double => None,
    }
}

/// Literals of 128 bits put the low word first.
fn swap_words(kind: FloatKind, bits: u128) -> u128 {
    if kind.bits() == 128 { bits.rotate_left(64) } else { bits }
}

/// The bits of `literal`, if the format can hold it exactly.
pub fn parse(kind: FloatKind, literal: &str) -> Option<Int> {
    let bits = match literal.strip_prefix("0x") {
        Some(hex) => match letter(kind).and_then(|letter| hex.strip_prefix(letter)) {
            Some(own) => swap_words(kind, u128::from_str_radix(own, 16).ok()?),
            None => narrow(kind, u64::from_str_radix(hex, 16).ok()?)?,
        },
        None if literal.contains('.') => narrow(kind, literal.parse::<f64>().ok()?.to_bits())?,
        None => return None,
    };
    Some(Int::from_unsigned(kind.bits(), &BigUint::from(bits)))
}

fn narrow(kind: FloatKind, double: u64) -> Option<u128> {
    match kind {
        FloatKind::Double => Some(double.into()),
        FloatKind::Float => narrow_to::<ieee::Single>(double),
        FloatKind::Half => narrow_to::<ieee::Half>(double),
        FloatKind::BFloat => narrow_to::<ieee::BFloat>(double),
        _ => None,
    }
}

fn narrow_to<F: Float>(double: u64) -> Option<u128>
where
    ieee::Double: FloatConvert<F>,
{
    let value = ieee::Double::from_bits(double.into());
    if value.is_nan() {
        // A conversion would make a signalling NaN quiet.
        let (payload, dropped) = (double & ((1 << 52) - 1), 53 - F::PRECISION as u32);
        let infinity = if value.is_negative() { -F::INFINITY } else { F::INFINITY };
        return (payload.trailing_zeros() >= dropped).then(|| infinity.to_bits() | u128::from(payload >> dropped));
    }
    let mut inexact = false;
    let narrowed = value.convert(&mut inexact).value;
    (!inexact).then(|| narrowed.to_bits())
}

/// As LLVM prints it: in decimal where six digits are exact.
pub fn spell(kind: FloatKind, bits: &Int) -> String {
    let bits = u128::try_from(bits.to_unsigned()).expect("no format is wider than 128 bits");
    if let Some(letter) = letter(kind) {
        return format!("0x{letter}{:0digits$X}", swap_words(kind, bits), digits = kind.bits() as usize / 4);
    }
    let (bits, single) = (bits as u64, f32::from_bits(bits as u32));
    let double = match kind {
        FloatKind::Float if single.is_nan() => (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7F_FFFF) << 29,
        FloatKind::Float => f64::from(single).to_bits(),
        _ => bits,
    };
    let decimal = format!("{:.5e}", f64::from_bits(double));
    match decimal.split_once('e') {
        Some((digits, exponent)) if decimal.parse().map(f64::to_bits) == Ok(double) => {
            let (sign, exponent) = exponent.strip_prefix('-').map_or(('+', exponent), |exponent| ('-', exponent));
            format!("{digits}0e{sign}{exponent:0>2}")
        }
        _ => format!("0x{double:X}"),
    }
}
