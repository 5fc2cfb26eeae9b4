//! Integers of any width. Up to 64 bits they are machine words; wider ones go through `BigUint`.
//!
//! Every operation is total, as in SMT-LIB: `x / 0` is all ones, `x % 0` is `x`, and a shift by
//! the width or more shifts every bit out. Poison and undefined behaviour are in `semantics`.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, ToPrimitive, Zero};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    bits: Bits,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Bits {
    Word(u64),
    Wide(Arc<BigUint>),
}

fn wide_mask(width: u32) -> BigUint {
    (BigUint::one() << width) - 1u8
}

impl Int {
    /// The low `width` bits of `value`.
    pub fn new(width: u32, value: u64) -> Int {
        match width {
            ..=64 => Int { width, bits: Bits::Word(value & (u64::MAX >> (64 - width))) },
            _ => Int { width, bits: Bits::Wide(Arc::new(value.into())) },
        }
    }

    pub fn signed(width: u32, value: i64) -> Int {
        if width <= 64 { Int::new(width, value as u64) } else { Int::new(64, value as u64).sext_or_trunc(width) }
    }

    pub fn from_unsigned(width: u32, value: &BigUint) -> Int {
        match width {
            ..=64 => Int::new(width, value.iter_u64_digits().next().unwrap_or(0)),
            _ if value.bits() <= width.into() => Int { width, bits: Bits::Wide(Arc::new(value.clone())) },
            _ => Int { width, bits: Bits::Wide(Arc::new(value & wide_mask(width))) },
        }
    }

    pub fn from_signed(width: u32, value: &BigInt) -> Int {
        let magnitude = Int::from_unsigned(width, value.magnitude());
        if *value < BigInt::ZERO { magnitude.neg() } else { magnitude }
    }

    pub fn bool(value: bool) -> Int {
        Int::new(1, value.into())
    }

    pub fn zero(width: u32) -> Int {
        Int::new(width, 0)
    }

    pub fn ones(width: u32) -> Int {
        Int::zero(width).not()
    }

    pub fn signed_min(width: u32) -> Int {
        Int::new(width, 1).shl_by(width - 1)
    }

    pub fn signed_max(width: u32) -> Int {
        Int::signed_min(width).not()
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    /// The unsigned value, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        match &self.bits {
            Bits::Word(word) => Some(*word),
            Bits::Wide(wide) => wide.to_u64(),
        }
    }

    /// The signed value, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.bits {
            Bits::Word(word) => Some((*word as i64) << (64 - self.width) >> (64 - self.width)),
            Bits::Wide(_) => self.to_signed().to_i64(),
        }
    }

    pub fn to_unsigned(&self) -> BigUint {
        match &self.bits {
            Bits::Word(word) => (*word).into(),
            Bits::Wide(wide) => BigUint::clone(wide),
        }
    }

    pub fn to_signed(&self) -> BigInt {
        if self.is_negative() { -BigInt::from(self.neg().to_unsigned()) } else { self.to_unsigned().into() }
    }

    pub fn bit(&self, index: u32) -> bool {
        match &self.bits {
            Bits::Word(word) => word >> index & 1 == 1,
            Bits::Wide(wide) => wide.bit(index.into()),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.to_u64() == Some(0)
    }

    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width - 1)
    }

    pub fn count_ones(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.count_ones(),
            Bits::Wide(wide) => wide.count_ones() as u32,
        }
    }

    pub fn leading_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.leading_zeros() - (64 - self.width),
            Bits::Wide(wide) => self.width - wide.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match &self.bits {
            Bits::Word(word) => word.trailing_zeros().min(self.width),
            Bits::Wide(wide) => wide.trailing_zeros().map_or(self.width, |count| count as u32),
        }
    }

    #[inline]
    fn combine(
        &self,
        other: &Int,
        words: impl FnOnce(u64, u64) -> u64,
        wides: impl FnOnce(&BigUint, &BigUint) -> BigUint,
    ) -> Int {
        debug_assert_eq!(self.width, other.width);
        match (&self.bits, &other.bits) {
            (Bits::Word(a), Bits::Word(b)) => Int::new(self.width, words(*a, *b)),
            _ => Int::from_unsigned(self.width, &wides(&self.to_unsigned(), &other.to_unsigned())),
        }
    }

    pub fn not(&self) -> Int {
        self.combine(self, |a, _| !a, |a, _| a ^ wide_mask(self.width))
    }

    pub fn neg(&self) -> Int {
        Int::zero(self.width).sub(self)
    }

    pub fn abs(&self) -> Int {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    pub fn add(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_add, |a, b| a + b)
    }

    pub fn sub(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_sub, |a, b| (BigUint::one() << self.width) + a - b)
    }

    pub fn mul(&self, other: &Int) -> Int {
        self.combine(other, u64::wrapping_mul, |a, b| a * b)
    }

    pub fn and(&self, other: &Int) -> Int {
        self.combine(other, |a, b| a & b, |a, b| a & b)
    }

    pub fn or(&self, other: &Int) -> Int {
        self.combine(other, |a, b| a | b, |a, b| a | b)
    }

    pub fn xor(&self, other: &Int) -> Int {
        self.combine(other, |a, b| a ^ b, |a, b| a ^ b)
    }

    pub fn udiv(&self, other: &Int) -> Int {
        if other.is_zero() { Int::ones(self.width) } else { self.combine(other, |a, b| a / b, |a, b| a / b) }
    }

    pub fn urem(&self, other: &Int) -> Int {
        if other.is_zero() { self.clone() } else { self.combine(other, |a, b| a % b, |a, b| a % b) }
    }

    pub fn sdiv(&self, other: &Int) -> Int {
        let quotient = self.abs().udiv(&other.abs());
        if self.is_negative() == other.is_negative() { quotient } else { quotient.neg() }
    }

    pub fn srem(&self, other: &Int) -> Int {
        let remainder = self.abs().urem(&other.abs());
        if self.is_negative() { remainder.neg() } else { remainder }
    }

    /// This value as a shift amount, at most the width.
    pub fn as_shift(&self) -> u32 {
        self.to_u64().map_or(self.width, |amount| amount.min(self.width.into()) as u32)
    }

    pub fn shl_by(&self, amount: u32) -> Int {
        self.combine(self, |a, _| a.unbounded_shl(amount), |a, _| a << amount.min(self.width))
    }

    pub fn lshr_by(&self, amount: u32) -> Int {
        self.combine(self, |a, _| a.unbounded_shr(amount), |a, _| a >> amount)
    }

    pub fn ashr_by(&self, amount: u32) -> Int {
        if self.is_negative() { self.not().lshr_by(amount).not() } else { self.lshr_by(amount) }
    }

    pub fn zext_or_trunc(&self, width: u32) -> Int {
        match &self.bits {
            Bits::Word(word) => Int::new(width, *word),
            Bits::Wide(wide) => Int::from_unsigned(width, wide),
        }
    }

    pub fn sext_or_trunc(&self, width: u32) -> Int {
        if self.is_negative() { self.not().zext_or_trunc(width).not() } else { self.zext_or_trunc(width) }
    }

    pub fn cmp_unsigned(&self, other: &Int) -> Ordering {
        match (&self.bits, &other.bits) {
            (Bits::Word(a), Bits::Word(b)) => a.cmp(b),
            _ => self.to_unsigned().cmp(&other.to_unsigned()),
        }
    }

    pub fn cmp_signed(&self, other: &Int) -> Ordering {
        other.is_negative().cmp(&self.is_negative()).then_with(|| self.cmp_unsigned(other))
    }
}

/// As LLVM prints it: signed, and `true` or `false` at one bit.
impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.to_i64() {
            Some(value) if self.width == 1 => (!value.is_zero()).fmt(out),
            Some(value) => value.fmt(out),
            None => self.to_signed().fmt(out),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "i{} {self}", self.width)
    }
}
