//! Exactly the numbers that pass a compare with a constant. [`Facts`](super::Facts) may hold more.

use super::{Range, mask_of};
use crate::ir::{Int, IntPred};

/// A run of numbers that may wrap round, and is neither empty nor everything.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    width: u32,
    range: Range,
}

/// What two intervals have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    Empty,
    One(Interval),
    Two,
}

impl Interval {
    /// The `x` for which `x pred bound` holds, if the width is tracked and that is some but not all.
    pub fn satisfying(pred: IntPred, bound: &Int) -> Option<Interval> {
        use IntPred::*;
        let (width, mask) = (bound.width(), mask_of(bound.width()));
        let bound = bound.to_u64().filter(|_| mask != 0)?;
        let least = if pred.is_signed() { mask ^ mask >> 1 } else { 0 };
        let most = least.wrapping_sub(1) & mask;
        let from = |lo: u64, hi: u64| Interval { width, range: Range::between(lo, hi, mask) };
        match pred {
            Eq => Some(from(bound, bound)),
            Ule | Sle => (bound != most).then(|| from(least, bound)),
            Uge | Sge => (bound != least).then(|| from(bound, most)),
            _ => Interval::satisfying(pred.negated(), &Int::new(width, bound)).map(Interval::complement),
        }
    }

    pub fn complement(self) -> Interval {
        let (range, mask) = (self.range, mask_of(self.width));
        Interval { range: Range::between(range.hi(mask).wrapping_add(1), range.lo.wrapping_sub(1), mask), ..self }
    }

    /// The `x` for which `offset + x` is among these, or `offset - x` if `is_negated`.
    pub fn solved(self, offset: i64, is_negated: bool) -> Interval {
        let (range, mask, offset) = (self.range, mask_of(self.width), offset as u64);
        let lo = if is_negated { offset.wrapping_sub(range.hi(mask)) } else { range.lo.wrapping_sub(offset) };
        Interval { range: Range { lo: lo & mask, ..range }, ..self }
    }

    /// The `x` for which `f(x)` is among these, if that is some but not all. `f` must never fall as
    /// `x` rises, when both are read as signed or both as unsigned.
    pub fn preimage(self, is_signed: bool, f: impl Fn(Int) -> Option<Int>) -> Option<Interval> {
        // With the sign bit flipped, signed order is unsigned order.
        let mask = mask_of(self.width);
        let flip = if is_signed { mask ^ mask >> 1 } else { 0 };
        let (lo, hi) = (self.range.lo ^ flip, self.range.hi(mask) ^ flip);
        if lo > hi {
            return self.complement().preimage(is_signed, f).map(Interval::complement);
        }
        // How many numbers `f` takes to below `bound`.
        let count_below = |bound: u128| {
            let (mut least, mut most) = (0, u128::from(mask) + 1);
            while least < most {
                let middle = (least + most) / 2;
                let image = f(Int::new(self.width, middle as u64 ^ flip))?.to_u64()? ^ flip;
                if u128::from(image) < bound { least = middle + 1 } else { most = middle }
            }
            Some(least)
        };
        let (start, end) = (count_below(lo.into())?, count_below(u128::from(hi) + 1)?);
        let span = u64::try_from((end - start).checked_sub(1)?).ok().filter(|&span| span < mask)?;
        Some(Interval { range: Range { lo: start as u64 ^ flip, span }, ..self })
    }

    /// How many low bits have no say in whether a number is among these.
    pub fn alignment(self) -> u32 {
        (self.range.lo | (self.range.span + 1)).trailing_zeros()
    }

    pub fn overlap(self, other: Interval) -> Overlap {
        let mask = mask_of(self.width);
        let (ours, theirs) = (self.range, other.range);
        if ours.lo != theirs.lo && ours.has(theirs.lo, mask) && theirs.has(ours.lo, mask) {
            return Overlap::Two;
        }
        if ours.lo == theirs.lo {
            return Overlap::One(Interval { range: ours.shorter(theirs), ..self });
        }
        ours.overlap(theirs, mask).map_or(Overlap::Empty, |range| Overlap::One(Interval { range, ..self }))
    }

    /// `(offset, pred, bound)` such that these are the `x` with `x + offset pred bound`. The offset
    /// is zero if it can be.
    pub fn as_compare(self) -> (Int, IntPred, Int) {
        let mask = mask_of(self.width);
        let (lo, span, sign) = (self.range.lo, self.range.span, mask ^ mask >> 1);
        let (before, after) = (lo.wrapping_sub(1), self.range.hi(mask).wrapping_add(1) & mask);
        let (offset, pred, bound) = match () {
            _ if span == 0 => (0, IntPred::Eq, lo),
            _ if span == mask - 1 => (0, IntPred::Ne, after),
            _ if lo == 0 => (0, IntPred::Ult, after),
            _ if after == 0 => (0, IntPred::Ugt, before),
            _ if lo == sign => (0, IntPred::Slt, after),
            _ if after == sign => (0, IntPred::Sgt, before),
            _ => (lo.wrapping_neg(), IntPred::Ult, span + 1),
        };
        (Int::new(self.width, offset), pred, Int::new(self.width, bound))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::semantics::compare;

    const WIDTH: u32 = 3;

    /// A bit for each number that passes.
    fn members(test: impl Fn(&Int) -> bool) -> u8 {
        (0..1 << WIDTH).filter(|&x| test(&Int::new(WIDTH, x))).map(|x| 1 << x).sum()
    }

    fn spelled(interval: Interval) -> u8 {
        let (offset, pred, bound) = interval.as_compare();
        members(|x| compare(pred, &x.add(&offset), &bound))
    }

    #[test]
    fn intervals_are_exact() {
        let mut all = Vec::new();
        for (&pred, bound) in IntPred::ALL.iter().flat_map(|pred| (0..8).map(move |it| (pred, Int::new(WIDTH, it)))) {
            let Some(interval) = Interval::satisfying(pred, &bound) else {
                assert!(matches!(members(|x| compare(pred, x, &bound)), 0 | u8::MAX));
                continue;
            };
            for (offset, is_negated) in (-4..4).flat_map(|offset| [(offset, false), (offset, true)]) {
                let moved = |x: &Int| Int::signed(WIDTH, offset).add(&if is_negated { x.neg() } else { x.clone() });
                let solved = interval.solved(offset, is_negated);
                assert_eq!(spelled(solved), members(|x| compare(pred, &moved(x), &bound)));
                if !all.contains(&solved) {
                    all.push(solved);
                }
            }
        }
        for &interval in &all {
            let has = |x: Int| spelled(interval) >> x.to_u64().unwrap() & 1 == 1;
            let low = Int::new(WIDTH, (1 << interval.alignment()) - 1);
            assert_eq!(members(|x| has(x.or(&low))), spelled(interval));
            for (is_signed, f) in [(false, Int::udiv as fn(&Int, &Int) -> Int), (true, Int::sdiv)] {
                let image = |x: &Int| f(x, &Int::new(WIDTH, 2));
                let expected = Some(members(|x| has(image(x)))).filter(|&set| set != 0 && set != u8::MAX);
                assert_eq!(interval.preimage(is_signed, |x| Some(image(&x))).map(spelled), expected);
            }
        }
        for (&a, &b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
            let common = spelled(a) & spelled(b);
            match a.overlap(b) {
                Overlap::Empty => assert_eq!(common, 0),
                Overlap::One(interval) => assert_eq!(spelled(interval), common),
                Overlap::Two => assert!(common != 0 && all.iter().all(|&one| spelled(one) != common)),
            }
        }
    }
}
