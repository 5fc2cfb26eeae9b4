//! Compares that come to simpler ones, alone and in pairs.
//!
//! Compares of the same two operands are sets of outcomes, and compares of one operand with
//! constants are intervals. `and`, `or` and `xor` combine the sets, and the result is spelled as a
//! compare again if there is one for it.

use egg::Id;
use smallvec::SmallVec;

use super::{Graph, Head, Node, Reason};
use crate::facts::outcomes::Outcomes;
use crate::facts::{Interval, Overlap};
use crate::ir::{BinOp, FloatPred, Int, IntPred, Intrinsic, Op, Type};
use crate::semantics;

/// A compare: its operator and its operands.
type Compare = (Op, Id, Id);

/// If `x op constant` never falls as `x` rises: whether that is so of signed numbers, or else of unsigned.
fn keeps_signed_order(op: Op, constant: &Int) -> Option<bool> {
    use {BinOp::*, Intrinsic::*};
    let is_low_mask = |mask: &Int| mask.and(&mask.add(&Int::new(mask.width(), 1))).is_zero();
    match op {
        Op::Binary(LShr | UDiv) | Op::Intrinsic(UMin | UMax | UAddSat | USubSat) => Some(false),
        Op::Binary(AShr) | Op::Intrinsic(SMin | SMax | SAddSat | SSubSat) => Some(true),
        Op::Binary(SDiv) => (!constant.is_negative() && !constant.is_zero()).then_some(true),
        Op::Binary(And) => is_low_mask(&constant.not()).then_some(false),
        Op::Binary(Or) => is_low_mask(constant).then_some(false),
        _ => None,
    }
}

/// The number that an odd one is multiplied by to give 1. Each of Newton's steps doubles the bits that are right.
fn inverse(odd: &Int) -> Int {
    let two = Int::new(odd.width(), 2);
    (0..odd.width().ilog2()).fold(odd.clone(), |guess, _| guess.mul(&two.sub(&odd.mul(&guess))))
}

impl Graph<'_> {
    /// Merges `a op b`, which is numbered `id`, with the one compare or constant that it comes to.
    pub(super) fn join_compares(&mut self, id: Id, op: BinOp, node: &Node) {
        let [ours, theirs] = [0, 1].map(|side| self.compares(node.operands[side]));
        for (&first, &second) in ours.iter().flat_map(|first| theirs.iter().map(move |second| (first, second))) {
            let joined = self.by_outcomes(op, node.ty, first, second);
            if let Some(joined) = joined.or_else(|| self.by_intervals(op, node.ty, first, second)) {
                self.union(joined, id, Reason::Compares);
                return;
            }
        }
    }

    /// The compares in a class, each with any constant on the right.
    pub(super) fn compares(&self, class: Id) -> SmallVec<[Compare; 2]> {
        let as_compare = |node: &Node| {
            let Head::Op(op @ (Op::ICmp(_) | Op::FCmp(_))) = node.head else { return None };
            let (a, b) = (self.find(node.operands[0]), self.find(node.operands[1]));
            Some(if self.data(a).constant.is_some() { (op.commuted()?, b, a) } else { (op, a, b) })
        };
        self.nodes(class).filter_map(as_compare).collect()
    }

    fn by_outcomes(&mut self, op: BinOp, ty: Type, (first, a, b): Compare, (second, c, d): Compare) -> Option<Id> {
        let second = match (c, d) {
            pair if pair == (a, b) => second,
            pair if pair == (b, a) => second.commuted()?,
            _ => return None,
        };
        let (ours, theirs) = (Outcomes::of(first)?, Outcomes::of(second)?);
        let all = if let Op::ICmp(_) = first {
            Outcomes::from(IntPred::Eq) | IntPred::Ne.into()
        } else {
            FloatPred::True.into()
        };
        let joined = match op {
            BinOp::And => ours & theirs,
            BinOp::Or => ours | theirs,
            _ => ours ^ theirs,
        };
        if let Some(answer) = all.answer(joined) {
            return Some(self.splat(ty, Int::bool(answer)));
        }
        let compare = match first {
            Op::ICmp(_) => Op::ICmp(*IntPred::ALL.iter().find(|&&pred| joined == pred.into())?),
            _ => Op::FCmp(*FloatPred::ALL.iter().find(|&&pred| joined == pred.into())?),
        };
        Some(self.op(compare, ty, &[a, b]))
    }

    fn by_intervals(&mut self, op: BinOp, ty: Type, first: Compare, second: Compare) -> Option<Id> {
        let (ours, theirs) = (self.intervals(first)?, self.intervals(second)?);
        let shared =
            |&(subject, ours): &(Id, Interval)| Some((subject, ours, theirs.iter().find(|it| it.0 == subject)?.1));
        let (subject, ours, theirs) = ours.iter().find_map(shared)?;
        let joined = match op {
            BinOp::And => ours.overlap(theirs),
            // `a or b` is `not (not a and not b)`.
            BinOp::Or => ours.complement().overlap(theirs.complement()),
            _ => match (ours.overlap(theirs.complement()), theirs.overlap(ours.complement())) {
                (Overlap::Empty, rest) | (rest, Overlap::Empty) => rest,
                _ => return None,
            },
        };
        let (offset, pred, bound) = match joined {
            Overlap::Empty => return Some(self.splat(ty, Int::bool(op == BinOp::Or))),
            Overlap::One(interval) if op == BinOp::Or => interval.complement().as_compare(),
            Overlap::One(interval) => interval.as_compare(),
            Overlap::Two => return None,
        };
        let subject_ty = self.data(subject).ty;
        let moved = if offset.is_zero() {
            subject
        } else {
            let offset = self.splat(subject_ty, offset);
            self.op(Op::Binary(BinOp::Add), subject_ty, &[subject, offset])
        };
        let bound = self.splat(subject_ty, bound);
        Some(self.op(Op::ICmp(pred), ty, &[moved, bound]))
    }

    /// A compare with a constant as a class and the values of it that pass: first its own operand,
    /// and then what lies beneath that, as `x` does beneath `x + 3`.
    fn intervals(&mut self, (op, a, b): Compare) -> Option<[(Id, Interval); 2]> {
        let Op::ICmp(pred) = op else { return None };
        let interval = Interval::satisfying(pred, self.lane_int(b)?)?;
        let beneath = match self.as_one_term(a) {
            Some((term, times @ (1 | -1), offset)) if term != a => (term, interval.solved(offset, times == -1)),
            _ => self.through_monotone(a, interval).unwrap_or((a, interval)),
        };
        Some([(a, interval), beneath])
    }

    /// What `interval` says of the operand of `class`, if that is an operation with a constant which
    /// keeps the order of numbers.
    fn through_monotone(&self, class: Id, interval: Interval) -> Option<(Id, Interval)> {
        self.nodes(class).find_map(|node| {
            let (Head::Op(op), 2) = (node.head, node.arity) else { return None };
            let side = usize::from(op.commuted() == Some(op) && self.data(node.operands[0]).constant.is_some());
            let (operand, constant) = (self.find(node.operands[side]), self.lane_int(node.operands[1 - side])?);
            let image = |x: Int| semantics::total(op, x.width(), &[&x, constant]);
            Some((operand, interval.preimage(keeps_signed_order(op, constant)?, image)?))
        })
    }

    /// An equation loses what both of its sides have: `x + y == y + 3` is `x == 3`.
    pub(super) fn cancel_sides(&mut self, id: Id, pred: IntPred, node: &Node) {
        let [a, b, _] = node.operands;
        let ty = self.data(a).ty;
        let Some(width) = self.lane_width(ty).filter(|_| self.data(a).form.is_some() || self.data(b).form.is_some())
        else {
            return;
        };
        for op in [BinOp::Add, BinOp::Xor] {
            let (mut rest, right) = (self.form_of(op, a, true), self.form_of(op, b, true));
            let count = rest.terms.len() + right.terms.len();
            if rest.absorb(&right, -1, width).is_none() {
                continue;
            }
            let constant = Int::signed(width, rest.constant);
            let sides = match (op, &rest.terms[..]) {
                (_, []) => {
                    let answer = self.splat(node.ty, Int::bool(constant.is_zero() == (pred == IntPred::Eq)));
                    self.union(answer, id, Reason::NormalForm);
                    return;
                }
                (BinOp::Xor, &[(term, _)]) if count > 1 => [term, self.splat(ty, constant)],
                (BinOp::Add, &[(term, times)]) if times % 2 != 0 && (count > 1 || times.unsigned_abs() > 1) => {
                    [term, self.splat(ty, constant.neg().mul(&inverse(&Int::signed(width, times))))]
                }
                (BinOp::Xor, &[(x, _), (y, _)]) if constant.is_zero() => [x, y],
                (BinOp::Add, &[(x, times), (y, by)])
                    if constant.is_zero() && times % 2 != 0 && times == by.wrapping_neg() =>
                {
                    [x, y]
                }
                _ => continue,
            };
            let cancelled = self.op(Op::ICmp(pred), node.ty, &sides);
            self.union(cancelled, id, Reason::NormalForm);
        }
    }

    /// `x + c < d` and `x / c < d` are compares of `x` itself, if the interval that passes has a suitable end.
    pub(super) fn solve_compare(&mut self, id: Id, node: &Node) {
        let [a, b] = [0, 1].map(|side| self.find(node.operands[side]));
        let Head::Op(op) = node.head else { return };
        let compare =
            if self.data(a).constant.is_some() { op.commuted().map(|op| (op, b, a)) } else { Some((op, a, b)) };
        let Some([_, (subject, interval)]) = compare.and_then(|compare| self.intervals(compare)) else { return };
        let (offset, pred, bound) = interval.as_compare();
        if offset.is_zero() && subject != a && subject != b {
            let bound = self.splat(self.data(subject).ty, bound);
            let solved = self.op(Op::ICmp(pred), node.ty, &[subject, bound]);
            self.union(solved, id, Reason::Compares);
        }
    }
}
