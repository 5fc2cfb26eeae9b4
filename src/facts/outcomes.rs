//! What one compare implies of another on the same two operands.

use std::ops::{BitAnd, BitOr, BitXor};

use crate::ir::{FloatPred, IntPred, Op};

/// A set of ways in which two values can compare.
///
/// Two floats are equal, greater, less or unordered: the four bits of a [`FloatPred`]. Two integers
/// are equal, or else they are less or greater as signed and, independently, as unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcomes(u8);

const EQUAL: u8 = 1;
const LESS_BOTH_WAYS: u8 = 1 << 1;
const LESS_ONLY_SIGNED: u8 = 1 << 2;
const LESS_ONLY_UNSIGNED: u8 = 1 << 3;
const GREATER_BOTH_WAYS: u8 = 1 << 4;
const ALL_OF_INTEGERS: u8 = (1 << 5) - 1;

impl Outcomes {
    /// Those of two integers with the same sign.
    pub const SAME_SIGN: Outcomes = Outcomes(EQUAL | LESS_BOTH_WAYS | GREATER_BOTH_WAYS);

    /// Those that make a compare true. `None` if `op` is no compare.
    pub fn of(op: Op) -> Option<Outcomes> {
        match op {
            Op::ICmp(pred) => Some(pred.into()),
            Op::FCmp(pred) => Some(pred.into()),
            _ => None,
        }
    }

    /// The answer to a compare that is true for `asked`, if one of these is the outcome.
    pub fn answer(self, asked: Outcomes) -> Option<bool> {
        let (may_hold, may_fail) = (self.0 & asked.0 != 0, self.0 & !asked.0 != 0);
        (!may_hold || !may_fail).then_some(may_hold)
    }
}

impl From<IntPred> for Outcomes {
    fn from(pred: IntPred) -> Outcomes {
        Outcomes(match pred {
            IntPred::Eq => EQUAL,
            IntPred::Slt => LESS_BOTH_WAYS | LESS_ONLY_SIGNED,
            IntPred::Ult => LESS_BOTH_WAYS | LESS_ONLY_UNSIGNED,
            IntPred::Sgt => GREATER_BOTH_WAYS | LESS_ONLY_UNSIGNED,
            IntPred::Ugt => GREATER_BOTH_WAYS | LESS_ONLY_SIGNED,
            _ => ALL_OF_INTEGERS & !Outcomes::from(pred.negated()).0,
        })
    }
}

impl From<FloatPred> for Outcomes {
    fn from(pred: FloatPred) -> Outcomes {
        Outcomes(pred as u8)
    }
}

impl BitAnd for Outcomes {
    type Output = Outcomes;

    fn bitand(self, other: Outcomes) -> Outcomes {
        Outcomes(self.0 & other.0)
    }
}

impl BitOr for Outcomes {
    type Output = Outcomes;

    fn bitor(self, other: Outcomes) -> Outcomes {
        Outcomes(self.0 | other.0)
    }
}

impl BitXor for Outcomes {
    type Output = Outcomes;

    fn bitxor(self, other: Outcomes) -> Outcomes {
        Outcomes(self.0 ^ other.0)
    }
}

/// The answer to `asked`, for two integers of which `known` holds.
pub fn implied(known: IntPred, asked: IntPred) -> Option<bool> {
    Outcomes::from(known).answer(asked.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Int;
    use crate::semantics::compare;

    #[test]
    fn two_compares_answer_a_third_exactly_when_all_numbers_agree() {
        let numbers = || (0..8).map(|number| Int::new(3, number));
        let pairs: Vec<(Int, Int)> = numbers().flat_map(|a| numbers().map(move |b| (a.clone(), b))).collect();
        for &first in IntPred::ALL {
            for &second in IntPred::ALL {
                for &asked in IntPred::ALL {
                    let possible = || pairs.iter().filter(|(a, b)| compare(first, a, b) && compare(second, a, b));
                    let [may_fail, may_hold] =
                        [false, true].map(|truth| possible().any(|(a, b)| compare(asked, a, b) == truth));
                    let answer = (Outcomes::from(first) & second.into()).answer(asked.into());
                    assert_eq!(answer, (!may_fail || !may_hold).then_some(may_hold), "{first:?} {second:?} {asked:?}");
                }
            }
        }
    }
}
