//! Runs of consecutive numbers on a circle, whose size each operation is given as a mask.

/// The numbers from `lo` to `lo + span`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Range {
    pub lo: u64,
    pub span: u64,
}

impl Range {
    #[inline]
    pub fn full(mask: u64) -> Range {
        Range { lo: 0, span: mask }
    }

    #[inline]
    pub fn single(word: u64) -> Range {
        Range { lo: word, span: 0 }
    }

    #[inline]
    pub fn between(lo: u64, hi: u64, mask: u64) -> Range {
        Range { lo: lo & mask, span: hi.wrapping_sub(lo) & mask }
    }

    /// The numbers `min..=max`, wrapped onto the circle.
    #[inline]
    pub fn of((min, max): (i128, i128), mask: u64) -> Range {
        if max.abs_diff(min) < mask.into() { Range::between(min as u64, max as u64, mask) } else { Range::full(mask) }
    }

    #[inline]
    pub fn hi(self, mask: u64) -> u64 {
        self.lo.wrapping_add(self.span) & mask
    }

    #[inline]
    pub fn has(self, word: u64, mask: u64) -> bool {
        word.wrapping_sub(self.lo) & mask <= self.span
    }

    /// The ends as numbers that do not wrap, so that the upper one may lie past the mask.
    #[inline]
    pub fn ends(self) -> (i128, i128) {
        (self.lo.into(), i128::from(self.lo) + i128::from(self.span))
    }

    #[inline]
    pub fn shorter(self, other: Range) -> Range {
        if (self.span, self.lo) <= (other.span, other.lo) { self } else { other }
    }

    /// The shortest range that covers both.
    pub fn hull(self, other: Range, mask: u64) -> Range {
        let starting_with = |first: Range, second: Range| {
            let span = (second.lo.wrapping_sub(first.lo) & mask).saturating_add(second.span).max(first.span);
            if span < mask { Range { lo: first.lo, span } } else { Range::full(mask) }
        };
        starting_with(self, other).shorter(starting_with(other, self))
    }

    /// The shortest range that covers what they share, which may be two pieces.
    pub fn overlap(self, other: Range, mask: u64) -> Option<Range> {
        let starting_with = |first: Range, second: Range| {
            let left = second.span.checked_sub(first.lo.wrapping_sub(second.lo) & mask)?;
            Some(Range { lo: first.lo, span: first.span.min(left) })
        };
        match (starting_with(self, other), starting_with(other, self)) {
            (Some(_), Some(_)) => Some(self.shorter(other)),
            (one, another) => one.or(another),
        }
    }
}
