//! Lays the left side of one rule over a term, by backtracking.
//!
//! It takes the rules that the tree does not: the long ones, whose orders of operands are too many
//! to list, and the choices. Unlike the tree, it can also tell how near a rule came.

use super::rule::{Head, Literal, Rule, Term};
use super::{MAX_STEPS, Match, Mismatch, RuleId, RuleSet, Terms};
use crate::ir::{Constant, Flags, Op, Type};

/// The operation that a rule is tried on.
#[derive(Clone, Copy)]
pub struct Root<'a, Id> {
    pub op: Op,
    pub flags: Flags,
    pub ty: Type,
    pub operands: &'a [Id],
}

/// The best of the attempts that failed.
pub struct NearMiss<'r, Id> {
    /// How many terms of the left side were in place.
    pub matched: usize,
    pub mismatch: Mismatch<'r>,
    /// What stood where it failed, unless that was the root or the match as a whole.
    pub found: Option<Id>,
    /// What each variable stood for, if all the terms were in place.
    pub variables: Vec<Option<Id>>,
}

impl RuleSet {
    /// Calls `found` for each match of `rule`, with what stands beneath the root, parents first.
    pub fn lay_over<T: Terms>(
        &self,
        id: RuleId,
        terms: &T,
        root: Root<T::Id>,
        found: &mut impl FnMut(Match<T::Id>, &[T::Id]),
    ) -> NearMiss<'_, T::Id> {
        let rule = self.rule(id);
        let nearest =
            NearMiss { matched: 0, mismatch: Mismatch::Shape(&rule.left), found: None, variables: Vec::new() };
        let Some(&blank) = root.operands.first() else { return nearest };
        let mut search = Search {
            rule,
            terms,
            ids: vec![blank; rule.left.size()],
            variables: vec![None; rule.variables.len()],
            waiting: Vec::new(),
            lacking: None,
            steps: 0,
            nearest,
            judge: &mut |ids| self.try_judge(id, terms, root.ty, ids).map(|it| found(it, ids)),
        };
        search.enter(&rule.left, 0, None, root, 0);
        search.nearest
    }
}

struct Search<'r, 'a, T: Terms> {
    rule: &'r Rule,
    terms: &'a T,
    /// By position in the left side, parents first.
    ids: Vec<T::Id>,
    variables: Vec<Option<T::Id>>,
    /// The terms that are still to be looked at, with their positions.
    waiting: Vec<(&'r Term, usize)>,
    /// A flag that was missed on the way. It is told only if all else is in place.
    lacking: Option<(Mismatch<'r>, Option<T::Id>)>,
    steps: usize,
    nearest: NearMiss<'r, T::Id>,
    judge: Judge<'r, 'a, T::Id>,
}

type Judge<'r, 'a, Id> = &'a mut dyn FnMut(&[Id]) -> Result<(), Mismatch<'r>>;

impl<'r, T: Terms> Search<'r, '_, T> {
    /// Of two attempts that get as far, one that has the right operator is the nearer.
    fn fail(&mut self, matched: usize, mismatch: Mismatch<'r>, found: Option<T::Id>) {
        let rank = |matched, mismatch| (matched, !matches!(mismatch, Mismatch::Shape(_)));
        if rank(matched, mismatch) > rank(self.nearest.matched, self.nearest.mismatch) {
            let variables = if matched == self.ids.len() { self.variables.clone() } else { Vec::new() };
            self.nearest = NearMiss { matched, mismatch, found, variables };
        }
    }

    /// Goes on with `operation` in the place of `term`, in each order of its operands that fits.
    fn enter(&mut self, term: &'r Term, position: usize, id: Option<T::Id>, operation: Root<T::Id>, matched: usize) {
        for (op, is_swapped) in [(Some(operation.op), false), (operation.op.commuted(), true)] {
            if op != term.op() || operation.operands.len() != term.operands.len() {
                continue;
            }
            let (lacking, missing) = (self.lacking, term.flags() - operation.flags);
            if !missing.is_empty() {
                self.lacking = lacking.or(Some((Mismatch::Flags(term, missing), id)));
            }
            let (before, mut next) = (self.waiting.len(), position + 1);
            for (index, operand) in term.operands.iter().enumerate() {
                self.ids[next] = operation.operands[if is_swapped { 1 - index } else { index }];
                self.waiting.push((operand, next));
                next += operand.size();
            }
            // The leaves are taken first, since they fail soonest.
            self.waiting[before..].sort_by_key(|(operand, _)| operand.operands.is_empty());
            self.advance(matched + 1);
            self.waiting.truncate(before);
            self.lacking = lacking;
        }
    }

    fn advance(&mut self, matched: usize) {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return self.fail(usize::MAX, Mismatch::Steps, None);
        }
        let Some((term, position)) = self.waiting.pop() else {
            if let Some((mismatch, found)) = self.lacking {
                return self.fail(matched, mismatch, found);
            }
            return (self.judge)(&self.ids[1..]).unwrap_or_else(|mismatch| self.fail(matched, mismatch, None));
        };
        let (terms, id) = (self.terms, self.ids[position]);
        match term.head {
            Head::Variable(index) => match self.variables[index] {
                Some(first) if terms.same(first, id) => self.advance(matched + 1),
                Some(_) => self.fail(matched, Mismatch::Repeated(term), Some(id)),
                None if self.rule.variables[index].constant && terms.constant(id).is_none() => {
                    self.fail(matched, Mismatch::NotConstant(term), Some(id));
                }
                None => {
                    self.variables[index] = Some(id);
                    self.advance(matched + 1);
                    self.variables[index] = None;
                }
            },
            Head::Literal(ref literal) if terms.constant(id).is_some_and(|it| may_be(literal, it)) => {
                self.advance(matched + 1);
            }
            Head::Literal(_) => self.fail(matched, Mismatch::Shape(term), Some(id)),
            Head::Op(..) => {
                self.fail(matched, Mismatch::Shape(term), Some(id));
                let ty = terms.ty(id);
                if let Some(operands) = terms.call(id) {
                    self.enter(
                        term,
                        position,
                        Some(id),
                        Root { op: Op::Call, flags: Flags::empty(), ty, operands },
                        matched,
                    );
                }
                for shape in terms.shapes(id) {
                    self.enter(term, position, Some(id), shape.as_root(ty), matched);
                }
            }
        }
        self.waiting.push((term, position));
    }
}

/// The judge has the last word, once the rule's types are known.
fn may_be(literal: &Literal, constant: &Constant) -> bool {
    match (literal, constant) {
        (Literal::WidthOf(_), _) => true,
        (_, Constant::Int(bits) | Constant::Float(bits)) => literal.bits(0, &[bits.width()]) == *bits,
        _ => true,
    }
}
