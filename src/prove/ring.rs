//! Proofs for every width at once, by multiplying both sides out.
//!
//! The integers map onto those of any width, so an identity of polynomials holds at all of them.
//! More than sums and products can be written so:
//!
//! - A bitwise function is a sum of conjunctions: `x | y` is `x + y - (x & y)`, and `~x` is `-1 - x`.
//! - `x << s` is `x * (1 << s)`, and a remainder is `x - y * (x / y)`, for a zero divisor too.
//! - `trunc` maps a sum or a product to that of the truncated operands.
//!
//! Any other operation is an unknown, the same one for operands that are the same polynomials.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_traits::Zero;

use crate::ir::{BinOp, CastOp, IntPred, Op};
use crate::rules::{Head, Literal, Rule, Slot, Term};

const MAX_MONOMIALS: usize = 512;
/// Of one bitwise function.
const MAX_INPUTS: usize = 6;

/// For each sorted list of unknowns, its coefficient, which is not zero.
type Polynomial = BTreeMap<Vec<usize>, BigInt>;

#[derive(Clone, PartialEq)]
struct Unknown {
    head: Head,
    /// The types of the first operand and of the result.
    types: (Slot, Slot),
    operands: Vec<Polynomial>,
}

/// Whether both sides are the same polynomial. Neither flags nor a guard are needed then.
pub fn is_identity(rule: &Rule) -> bool {
    let mut ring = Ring::default();
    ring.term(&rule.left).is_some_and(|left| Some(left) == ring.term(&rule.right))
}

fn number(value: impl Into<BigInt>) -> Polynomial {
    plus(Polynomial::new(), value, &Polynomial::from([(Vec::new(), 1.into())]))
}

/// `sum + factor * more`
fn plus(mut sum: Polynomial, factor: impl Into<BigInt>, more: &Polynomial) -> Polynomial {
    let factor = factor.into();
    for (monomial, coefficient) in more {
        *sum.entry(monomial.clone()).or_default() += &factor * coefficient;
    }
    sum.retain(|_, coefficient| !coefficient.is_zero());
    sum
}

fn times(a: &Polynomial, b: &Polynomial) -> Option<Polynomial> {
    let mut product = Polynomial::new();
    for (left, factor) in a {
        let moved = |(right, coefficient): (&Vec<usize>, &BigInt)| {
            let mut monomial = [&left[..], right].concat();
            monomial.sort_unstable();
            (monomial, coefficient.clone())
        };
        product = Some(plus(product, factor.clone(), &b.iter().map(moved).collect()))
            .filter(|it| it.len() <= MAX_MONOMIALS)?;
    }
    Some(product)
}

#[derive(Default)]
struct Ring {
    unknowns: Vec<Unknown>,
}

impl Ring {
    fn unknown(&mut self, head: Head, types: (Slot, Slot), operands: Vec<Polynomial>) -> Polynomial {
        let unknown = Unknown { head, types, operands };
        let index = self.unknowns.iter().take_while(|known| **known != unknown).count();
        if index == self.unknowns.len() {
            self.unknowns.push(unknown);
        }
        Polynomial::from([(vec![index], 1.into())])
    }

    fn opaque(&mut self, op: Op, types: (Slot, Slot), operands: Vec<Polynomial>) -> Polynomial {
        self.unknown(Head::Op(op, Default::default()), types, operands)
    }

    fn term(&mut self, term: &Term) -> Option<Polynomial> {
        use BinOp::*;
        let op = match &term.head {
            Head::Literal(Literal::Small(value)) => return Some(number(*value)),
            Head::Literal(Literal::Big(value)) => return Some(number(BigInt::clone(value))),
            Head::Op(Op::Binary(And | Or | Xor), _) => return self.bitwise(term),
            Head::Op(op, _) => *op,
            leaf => return Some(self.unknown(leaf.clone(), (term.ty, term.ty), Vec::new())),
        };
        let operands: Vec<Polynomial> = term.operands.iter().map(|it| self.term(it)).collect::<Option<_>>()?;
        let types = (term.operands[0].ty, term.ty);
        Some(match (op, &operands[..]) {
            (Op::Binary(Add), [a, b]) => plus(a.clone(), 1, b),
            (Op::Binary(Sub), [a, b]) => plus(a.clone(), -1, b),
            (Op::Binary(Mul), [a, b]) => times(a, b)?,
            (Op::Binary(Shl), [a, amount]) if *amount == number(1) => plus(a.clone(), 1, a),
            (Op::Binary(Shl), [a, amount]) => times(a, &self.opaque(op, types, vec![number(1), amount.clone()]))?,
            (Op::Binary(rem @ (URem | SRem)), [a, b]) => {
                let quotient = self.opaque(Op::Binary(if rem == URem { UDiv } else { SDiv }), types, operands.clone());
                plus(a.clone(), -1, &times(b, &quotient)?)
            }
            (Op::Cast(CastOp::Trunc), [a]) => self.truncated(a, types)?,
            (Op::ICmp(IntPred::Eq | IntPred::Ne), [a, b]) => {
                let difference = plus(a.clone(), -1, b).max(plus(b.clone(), -1, a));
                self.opaque(op, types, vec![difference])
            }
            _ => self.opaque(op, types, operands),
        })
    }

    fn truncated(&mut self, wide: &Polynomial, types: (Slot, Slot)) -> Option<Polynomial> {
        let mut sum = Polynomial::new();
        for (monomial, coefficient) in wide {
            let mut product = number(1);
            for &index in monomial {
                let factor = match &self.unknowns[index] {
                    Unknown {
                        head: Head::Op(Op::Cast(CastOp::ZExt | CastOp::SExt), _),
                        types: (from, _),
                        operands,
                    } if *from == types.1 => operands[0].clone(),
                    _ => self.opaque(Op::Cast(CastOp::Trunc), types, vec![Polynomial::from([(vec![index], 1.into())])]),
                };
                product = times(&product, &factor)?;
            }
            sum = plus(sum, coefficient.clone(), &product);
        }
        Some(sum)
    }

    /// The truth table, turned into the coefficient of each conjunction of the inputs.
    fn bitwise(&mut self, term: &Term) -> Option<Polynomial> {
        let mut inputs = Vec::new();
        let table = self.truth_table(term, &mut inputs)?;
        let mut sum = Polynomial::new();
        for set in 0..1u32 << inputs.len() {
            let signed_entry = |row: u32| {
                i64::from(table >> row & 1 == 1) * if (set ^ row).count_ones().is_multiple_of(2) { 1 } else { -1 }
            };
            let coefficient: i64 = (0..=set).filter(|row| row & !set == 0).map(signed_entry).sum();
            let mut members: Vec<Polynomial> =
                (0..inputs.len()).filter(|at| set >> at & 1 == 1).map(|at| inputs[at].clone()).collect();
            members.sort();
            let conjunction = match &members[..] {
                [] => number(-1),
                [only] => only.clone(),
                _ => self.opaque(Op::Binary(BinOp::And), (term.ty, term.ty), members),
            };
            sum = plus(sum, coefficient, &conjunction);
        }
        Some(sum)
    }

    /// Bit `row` is the result where each input has its own bit of `row`.
    fn truth_table(&mut self, term: &Term, inputs: &mut Vec<Polynomial>) -> Option<u64> {
        if let Some(Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor))) = term.op() {
            let (a, b) = (self.truth_table(&term.operands[0], inputs)?, self.truth_table(&term.operands[1], inputs)?);
            return Some(match op {
                BinOp::And => a & b,
                BinOp::Or => a | b,
                _ => a ^ b,
            });
        }
        let input = self.term(term)?;
        if input.is_empty() || input == number(-1) {
            return Some(if input.is_empty() { 0 } else { u64::MAX });
        }
        let index = inputs.iter().take_while(|known| **known != input).count();
        if index == inputs.len() {
            inputs.push(input);
        }
        (index < MAX_INPUTS).then(|| (0..64).filter(|row| row >> index & 1 == 1).map(|row| 1u64 << row).sum())
    }
}
