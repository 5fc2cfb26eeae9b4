//! What is known of a value. Every pass asks here, so that each fact has one home.
//!
//! | Module | What it knows |
//! |---|---|
//! | [`condition`] | What a known result says of the operands |
//! | [`outcomes`] | What one compare implies of another |
//! | [`linear`] | An instruction as a linear function of an operand |
//! | [`Sum`] | Linear sums that do not wrap, of which orders are made |
//! | [`null`] | When a pointer is not null |
//! | [`members`] | What an `extractvalue` finds |
//! | [`Floats`] | Which values a float may have |
//! | [`loose`] | Which values fast-math flags, or calls that hide poison, may set apart from their twins |
//!
//! [`Facts`] describe one integer: some of its bits, and a range that may wrap round. The two sharpen
//! each other: the ends of the range agree with the known bits, and the bits that the whole range
//! shares are known. Only integers of 1 to 64 bits are tracked. Any other width, such as 0 for a
//! value that is no integer, knows nothing.

pub mod condition;
mod declared;
mod float;
mod interval;
pub mod linear;
pub mod loose;
pub mod members;
pub mod null;
mod operation;
pub mod outcomes;
mod range;
mod sum;
#[cfg(test)]
mod tests;
mod transfer;

use crate::ir::{Int, IntPred};
pub use declared::declared;
pub use float::Floats;
pub use interval::{Interval, Overlap};
pub use operation::Operation;
use range::Range;
pub use sum::Sum;

/// A set of integers of one width.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Facts {
    width: u32,
    /// In the empty set, every bit is in both `zeros` and `ones`.
    zeros: u64,
    ones: u64,
    range: Range,
}

/// The bits of a tracked width.
#[inline]
fn mask_of(width: u32) -> u64 {
    if (1..=64).contains(&width) { low_bits(width) } else { 0 }
}

#[inline]
fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The first number from `start` on, counting round, that has these bits.
#[inline]
fn next_with_bits(start: u64, zeros: u64, ones: u64, mask: u64) -> u64 {
    let wrong = start & zeros | !start & ones;
    if wrong == 0 {
        return start;
    }
    let may_be_raised = !start & !zeros & mask & !low_bits(wrong.ilog2());
    let raised = may_be_raised & may_be_raised.wrapping_neg();
    start & !raised.wrapping_sub(1) | raised | ones
}

/// Making sets.
impl Facts {
    #[inline]
    pub fn unknown(width: u32) -> Facts {
        Facts { width, zeros: 0, ones: 0, range: Range::full(mask_of(width)) }
    }

    pub fn empty(width: u32) -> Facts {
        Facts { width, zeros: mask_of(width), ones: mask_of(width), range: Range::single(0) }
    }

    #[inline]
    pub fn constant(int: &Int) -> Facts {
        match int.to_u64() {
            Some(word) if int.width() <= 64 => Facts::word(int.width(), word),
            _ => Facts::unknown(int.width()),
        }
    }

    /// From `lo` up to but not including `hi`, counting round. Equal ends leave out nothing.
    pub fn from_range(lo: &Int, hi: &Int) -> Facts {
        let (width, word) = (lo.width(), |int: &Int| int.to_u64().unwrap_or(0));
        Facts::new(width, 0, 0, Range::between(word(lo), word(hi).wrapping_sub(1), mask_of(width)))
    }

    /// The values `x` for which `x pred y` holds with some `y` of `other`.
    pub fn satisfying(pred: IntPred, other: Facts) -> Facts {
        let (width, signed) = (other.width, pred.is_signed());
        if other.is_empty() || !other.is_tracked() {
            return other;
        }
        let ((least, most), (min, max)) = (limits(width, signed), other.bounds(signed));
        match pred {
            IntPred::Eq => other,
            IntPred::Ne => other.as_word().map_or(Facts::unknown(width), |word| Facts::all_but(width, word)),
            IntPred::Ult | IntPred::Slt => Facts::within(width, least, max - 1),
            IntPred::Ule | IntPred::Sle => Facts::within(width, least, max),
            IntPred::Ugt | IntPred::Sgt => Facts::within(width, min + 1, most),
            IntPred::Uge | IntPred::Sge => Facts::within(width, min, most),
        }
    }

    #[inline]
    fn word(width: u32, word: u64) -> Facts {
        Facts { width, zeros: !word & mask_of(width), ones: word, range: Range::single(word) }
    }

    fn all_but(width: u32, word: u64) -> Facts {
        Facts::new(width, 0, 0, Range::between(word.wrapping_add(1), word.wrapping_sub(1), mask_of(width)))
    }

    /// The numbers `min..=max`, cut to the width.
    pub fn within(width: u32, min: i128, max: i128) -> Facts {
        if min > max { Facts::empty(width) } else { Facts::new(width, 0, 0, Range::of((min, max), mask_of(width))) }
    }

    fn with_bits(width: u32, zeros: u64, ones: u64) -> Facts {
        Facts::new(width, zeros, ones, Range::full(mask_of(width)))
    }

    /// Lets the bits and the range sharpen each other. Bits past the width are ignored.
    fn new(width: u32, zeros: u64, ones: u64, range: Range) -> Facts {
        let mask = mask_of(width);
        let (zeros, ones) = (zeros & mask, ones & mask);
        if zeros & ones != 0 {
            return Facts::empty(width);
        }
        let lo = next_with_bits(range.lo, zeros, ones, mask);
        if !range.has(lo, mask) {
            return Facts::empty(width);
        }
        let hi = !next_with_bits(!range.hi(mask) & mask, ones, zeros, mask) & mask;
        // A range that leaves out nothing more than the bits do has one spelling.
        if next_with_bits(hi.wrapping_add(1) & mask, zeros, ones, mask) == lo {
            return Facts { width, zeros, ones, range: Range::between(ones, !zeros, mask) };
        }
        let shared = if lo <= hi { mask & !low_bits(64 - (lo ^ hi).leading_zeros()) } else { 0 };
        Facts { width, zeros: zeros | !lo & shared, ones: ones | lo & shared, range: Range::between(lo, hi, mask) }
    }
}

/// The least and the greatest number of a tracked width.
#[inline]
fn limits(width: u32, signed: bool) -> (i128, i128) {
    let mask = mask_of(width);
    if signed { (!i128::from(mask >> 1), i128::from(mask >> 1)) } else { (0, mask.into()) }
}

/// Questions. The answers in `Int` are true at every width of an integer, tracked or not.
impl Facts {
    pub fn width(self) -> u32 {
        self.width
    }

    #[inline]
    pub fn is_unknown(self) -> bool {
        self.zeros | self.ones == 0 && self.range.span == self.mask()
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.zeros & self.ones != 0
    }

    #[inline]
    pub fn as_constant(self) -> Option<Int> {
        self.as_word().map(|word| Int::new(self.width, word))
    }

    pub fn known_ones(self) -> Int {
        Int::new(self.width, self.ones)
    }

    /// The bits that are known to be zeros, and those that are known to be ones.
    pub fn known_words(self) -> (u64, u64) {
        (self.zeros, self.ones)
    }

    pub fn known_zeros(self) -> Int {
        Int::new(self.width, self.zeros)
    }

    /// Whether the sign bit is known to be clear.
    pub fn is_natural(self) -> bool {
        self.is_tracked() && self.zeros >> (self.width - 1) == 1
    }

    /// The first number of the range and how far the last lies above it, unless the range is full.
    pub fn span(self) -> Option<(Int, Int)> {
        (self.range.span != mask_of(self.width))
            .then(|| (Int::new(self.width, self.range.lo), Int::new(self.width, self.range.span)))
    }

    pub fn known_bit_count(self) -> u32 {
        (self.zeros | self.ones).count_ones()
    }

    pub fn umax(self) -> Int {
        if self.is_tracked() { Int::new(self.width, self.bounds(false).1 as u64) } else { Int::ones(self.width) }
    }

    /// Whether every value of `other` is sure to be one of these.
    pub fn contains(&self, other: &Facts) -> bool {
        if other.is_empty() || self.is_unknown() {
            return true;
        }
        let mask = self.mask();
        let gap = Range::between(self.range.hi(mask).wrapping_add(1), self.range.lo.wrapping_sub(1), mask);
        let first = next_with_bits(gap.lo, other.zeros, other.ones, mask);
        let strays = gap.has(other.range.lo, mask) || gap.has(first, mask) && other.range.has(first, mask);
        self.zeros & !other.zeros == 0 && self.ones & !other.ones == 0 && !strays
    }

    /// The answer to `a pred b`, if all their values give the same one.
    pub fn compare(pred: IntPred, a: Facts, b: Facts) -> Option<bool> {
        if !a.is_tracked() || a.is_empty() || b.is_empty() || a.is_unknown() && b.is_unknown() {
            return None;
        }
        let less = |a: Facts, b: Facts| {
            let ((a_min, a_max), (b_min, b_max)) = (a.bounds(pred.is_signed()), b.bounds(pred.is_signed()));
            (a_max < b_min || a_min >= b_max).then_some(a_max < b_min)
        };
        let equal = || if a == b && a.range.span == 0 { Some(true) } else { a.meet(b).is_empty().then_some(false) };
        match pred {
            IntPred::Eq => equal(),
            IntPred::Ne => equal().map(|answer| !answer),
            IntPred::Ult | IntPred::Slt => less(a, b),
            IntPred::Ugt | IntPred::Sgt => less(b, a),
            IntPred::Uge | IntPred::Sge => less(a, b).map(|answer| !answer),
            IntPred::Ule | IntPred::Sle => less(b, a).map(|answer| !answer),
        }
    }

    #[inline]
    fn mask(self) -> u64 {
        mask_of(self.width)
    }

    #[inline]
    fn is_tracked(self) -> bool {
        self.mask() != 0
    }

    #[inline]
    fn as_word(self) -> Option<u64> {
        (self.range.span == 0 && self.zeros != self.ones).then_some(self.ones)
    }

    /// The least and the greatest value, read as signed or unsigned.
    #[inline]
    pub fn bounds(self, signed: bool) -> (i128, i128) {
        // With the sign bit flipped, signed order is unsigned order.
        let mask = self.mask();
        let flip = if signed { mask ^ mask >> 1 } else { 0 };
        let (mut min, mut max) = (self.range.lo ^ flip, self.range.hi(mask) ^ flip);
        if min > max {
            (min, max) = (self.ones & !flip, (!self.zeros | flip) & mask);
        }
        (i128::from(min) - i128::from(flip), i128::from(max) - i128::from(flip))
    }

    /// The number of low bits that are all known.
    fn known_low_bits(self) -> u32 {
        (self.zeros | self.ones).trailing_ones()
    }
}

/// Combining sets.
impl Facts {
    /// A set that holds the values of both.
    pub fn join(self, other: Facts) -> Facts {
        if self.is_empty() || other.is_unknown() {
            return other;
        }
        if other.is_empty() || self.is_unknown() {
            return self;
        }
        let range = self.range.hull(other.range, self.mask());
        Facts::new(self.width, self.zeros & other.zeros, self.ones & other.ones, range)
    }

    /// A set that holds the values common to both.
    pub fn meet(self, other: Facts) -> Facts {
        if self.is_unknown() {
            return other;
        }
        if other.is_unknown() || self == other {
            return self;
        }
        let Some(range) = self.range.overlap(other.range, self.mask()) else { return Facts::empty(self.width) };
        Facts::new(self.width, self.zeros | other.zeros, self.ones | other.ones, range)
    }

    /// [`Self::meet`], unless the two contradict. That means poison or code that never runs, and
    /// then these facts are kept.
    #[inline]
    pub fn sharpened(self, more: Facts) -> Facts {
        if more.is_unknown() {
            return self;
        }
        let both = self.meet(more);
        if both.is_empty() { self } else { both }
    }

    pub fn excluding(self, int: &Int) -> Facts {
        self.meet(Facts::satisfying(IntPred::Ne, Facts::constant(int)))
    }

    /// For a loop phi that was guessed to be `old` and turned out to be `new` as well: a guess that
    /// covers both and is likely to hold. From a set that is not empty it grows at most three times.
    pub fn widen(old: Facts, new: Facts) -> Facts {
        if old.contains(&new) {
            return old;
        }
        if old.is_empty() {
            return new;
        }
        let (width, both) = (old.width, old.join(new));
        let with_low_bits =
            |facts: Facts, count| Facts::with_bits(width, facts.zeros & low_bits(count), facts.ones & low_bits(count));
        let stride_holds = old.range.span == 0 || both.known_low_bits() >= old.known_low_bits();
        let stride = with_low_bits(both, if stride_holds { both.known_low_bits() } else { 0 });

        let (least, most) = limits(width, true);
        let (free_min, free_max) = with_low_bits(old, old.known_low_bits()).bounds(true);
        let ((min, max), (new_min, new_max)) = (old.bounds(true), new.bounds(true));
        let is_constant = old.range.span == 0;
        if new_min >= min && (is_constant || min > free_min) {
            stride.meet(Facts::within(width, min, most))
        } else if new_max <= max && (is_constant || max < free_max) {
            stride.meet(Facts::within(width, least, max))
        } else {
            stride
        }
    }
}
