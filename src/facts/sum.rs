//! Linear sums over the integers. Nothing wraps: what would grow too large is refused.

use smallvec::{SmallVec, smallvec};

const MAX_TERMS: usize = 6;
/// With these limits a sum of 64-bit numbers fits an `i128` many times over.
const MAX_FACTOR: u128 = 1 << 40;
const MAX_CONSTANT: u128 = 1 << 110;

/// A constant plus unknowns, each times a factor.
#[derive(Debug, PartialEq)]
pub struct Sum<K> {
    /// Sorted, and with no factor of zero.
    terms: SmallVec<[(K, i64); 3]>,
    constant: i128,
}

/// The orders copy sums at every step, and `SmallVec` clones item by item.
impl<K: Copy> Clone for Sum<K> {
    fn clone(&self) -> Self {
        Sum { terms: SmallVec::from_slice(&self.terms), constant: self.constant }
    }
}

impl<K: Copy + Ord> Sum<K> {
    pub fn number(constant: i128) -> Self {
        Sum { terms: SmallVec::new(), constant }
    }

    pub fn unknown(key: K) -> Self {
        Sum { terms: smallvec![(key, 1)], constant: 0 }
    }

    pub fn terms(&self) -> &[(K, i64)] {
        &self.terms
    }

    pub fn constant(&self) -> i128 {
        self.constant
    }

    pub fn as_number(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn factor(&self, key: K) -> i64 {
        self.terms.iter().find(|term| term.0 == key).map_or(0, |term| term.1)
    }

    pub fn plus(mut self, number: i128) -> Self {
        self.constant += number;
        self
    }

    pub fn negated(mut self) -> Self {
        self.terms.iter_mut().for_each(|term| term.1 = -term.1);
        self.constant = -self.constant;
        self
    }

    pub fn minus(self, other: &Self) -> Option<Self> {
        self.plus_times(other, -1)
    }

    pub fn times(&self, factor: i128) -> Option<Self> {
        if factor == 1 { Some(self.clone()) } else { Sum::number(0).plus_times(self, factor) }
    }

    /// `self + other * factor`
    pub fn plus_times(mut self, other: &Self, factor: i128) -> Option<Self> {
        // A checked product of this width is slow.
        let scaled =
            |number: i128| if factor.unsigned_abs() == 1 { Some(number * factor) } else { number.checked_mul(factor) };
        let add = |a: i128, b: i128, limit| a.checked_add(scaled(b)?).filter(|it| it.unsigned_abs() <= limit);
        self.constant = add(self.constant, other.constant, MAX_CONSTANT)?;
        for &(key, times) in &other.terms {
            let at = self.terms.partition_point(|term| term.0 < key);
            if self.terms.get(at).is_none_or(|term| term.0 != key) {
                self.terms.insert(at, (key, 0));
            }
            match add(self.terms[at].1.into(), times.into(), MAX_FACTOR)? {
                0 => _ = self.terms.remove(at),
                sum => self.terms[at].1 = sum as i64,
            }
        }
        (self.terms.len() <= MAX_TERMS).then_some(self)
    }

    /// The least and the greatest that it can be, given those of each unknown.
    pub fn range(&self, mut range_of: impl FnMut(K) -> (i128, i128)) -> (i128, i128) {
        let (mut least, mut most) = (self.constant, self.constant);
        for &(key, factor) in &self.terms {
            let (low, high) = range_of(key);
            let (low, high) = if factor > 0 { (low, high) } else { (high, low) };
            least += low * i128::from(factor);
            most += high * i128::from(factor);
        }
        (least, most)
    }

    /// The sum when `key` has this value.
    pub fn with(mut self, key: K, value: i128) -> Self {
        self.constant += i128::from(self.factor(key)) * value;
        self.terms.retain(|term| term.0 != key);
        self
    }

    /// The sum with the least factors that is at most zero for the same integers: `2x + 1` becomes `x + 1`.
    pub fn tightened(mut self) -> Self {
        let divisor = self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.1.abs()));
        if divisor > 1 {
            self.terms.iter_mut().for_each(|term| term.1 /= divisor);
            self.constant = -(-self.constant).div_euclid(divisor.into());
        }
        self
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if a == 0 || b == 1 { b } else { gcd(b % a, a) }
}
