//! Matches a rule about a sum or a bitwise chain against some of the terms of a longer one.
//!
//! `(sub (add ?a ?b) (and ?a ?b))` has one anchor, the `and`. Once that is found among the terms of
//! a form, `?a` and `?b` are known, and only have to be there too. The rest of the form is then
//! joined to the rule's right side.

use std::ops::ControlFlow;

use egg::Id;
use smallvec::SmallVec;

use super::forms::Form;
use super::search::{Search, has_operator_of};
use super::{Graph, Node};
use crate::ir::{BinOp, Int, Op};
use crate::rules::{Chain, Match, Term};

/// How many ways to place the anchors of one rule among the terms of one form are tried.
const MAX_PLACINGS: usize = 32;

/// One rule being tried on one form.
struct Attempt<'a> {
    chain: &'a Chain,
    /// The terms of the left side, parents first.
    terms: Vec<&'a Term>,
    id: Id,
    node: &'a Node,
    form: &'a Form,
    placings: usize,
}

/// A match, how many times it stands in the form, and what is left of the form.
type Found = (Match<Id>, i64, Form);

impl Graph<'_> {
    /// Applies one rule. The result has a form of its own, on which the next is tried. Applying all
    /// at once would make a form for each subset of them.
    pub(super) fn regroup(&mut self, id: Id, node: &Node, form: &Form) {
        let is_long = form.terms.len() + usize::from(form.has_constant()) > 2;
        if !is_long || node.ty.is_ptr() || !self.options.rules || self.budgets.matches.is_spent() {
            return;
        }
        let mut present = SmallVec::<[Op; 8]>::new();
        for op in form.terms.iter().flat_map(|term| self.nodes(term.0)).filter_map(|node| Some(node.shape()?.op)) {
            if !present.contains(&op) {
                present.push(op);
            }
        }
        let is_present = |op: Op| present.contains(&op) || op.commuted().is_some_and(|op| present.contains(&op));
        let rules = self.rules;
        // A user's rules come last in the set, and are tried first.
        for chain in rules.chains().iter().rev().filter(|chain| chain.op == form.op) {
            if !chain.anchors.iter().all(|anchor| anchor.op.is_some_and(is_present)) {
                continue;
            }
            let mut attempt = Attempt { chain, terms: Vec::new(), id, node, form, placings: 0 };
            rules.rule(chain.rule).left.walk(&mut |term| attempt.terms.push(term));
            if let Some((found, times, rest)) = self.place(&mut attempt, &mut SmallVec::new(), 1) {
                self.apply(&found, id, |graph, right| graph.join(node, right, times, &rest));
                return;
            }
        }
    }

    /// `right` that many times, and then `rest`.
    fn join(&mut self, node: &Node, mut right: Id, times: i64, rest: &Form) -> Id {
        if times != 1 {
            let factor = self.splat(node.ty, Int::signed(self.width(node.ty), times));
            right = self.op(Op::Binary(BinOp::Mul), node.ty, &[right, factor]);
        }
        if rest.terms.is_empty() && !rest.has_constant() {
            return right;
        }
        let spelled = self.spell(node.ty, rest);
        self.op(Op::Binary(rest.op), node.ty, &[spelled, right])
    }

    /// Finds a term of the form for each anchor that has none in `placed`. The first sets `scale`.
    fn place(&mut self, attempt: &mut Attempt, placed: &mut SmallVec<[Id; 4]>, scale: i64) -> Option<Found> {
        let Some(anchor) = attempt.chain.anchors.get(placed.len()) else {
            attempt.placings += 1;
            return self.lay_anchors(attempt, placed).into_iter().find_map(|ids| self.complete(attempt, ids, scale));
        };
        for &(class, times) in &attempt.form.terms {
            let scale = if placed.is_empty() { times.wrapping_div(anchor.times) } else { scale };
            let may_fit = scale.wrapping_mul(anchor.times) == times
                && !placed.contains(&class)
                && self.nodes(class).any(|node| has_operator_of(attempt.terms[anchor.position])(&node));
            if may_fit && attempt.placings < MAX_PLACINGS {
                placed.push(class);
                let found = self.place(attempt, placed, scale);
                if found.is_some() {
                    return found;
                }
                attempt.placings += 1;
                placed.pop();
            }
        }
        None
    }

    /// Each way to lay the anchors over their classes, as a class for each term of the left side.
    /// What is no part of an anchor gets the whole chain's class for now.
    fn lay_anchors(&self, attempt: &Attempt, placed: &[Id]) -> Vec<Vec<Id>> {
        let (anchors, mut ways) = (&attempt.chain.anchors, Vec::new());
        let goals = anchors.iter().map(|anchor| attempt.terms[anchor.position]).zip(placed.iter().copied());
        let _ = Search::new(&self.egraph, goals).run(&mut |found| {
            let positions = anchors.iter().flat_map(|it| it.position..it.position + attempt.terms[it.position].size());
            let mut ids = vec![attempt.id; attempt.terms.len()];
            positions.zip(found).for_each(|(position, &id)| ids[position] = id);
            ways.push(ids);
            if ways.len() < MAX_PLACINGS { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        ways
    }

    /// Takes all the rule's terms out of the form, if they are in it, and judges the match.
    fn complete(&mut self, attempt: &Attempt, mut ids: Vec<Id>, scale: i64) -> Option<Found> {
        let (chain, ty) = (attempt.chain, attempt.node.ty);
        let (width, mut rest) = (self.width(ty), attempt.form.clone());
        for anchor in &chain.anchors {
            rest.take(&Form::atom(chain.op, self.find(ids[anchor.position])), scale.checked_mul(anchor.times)?, width)?;
        }
        for &(link, twin) in &chain.variables {
            ids[link.position] = ids[twin];
            rest.take(&self.form_of(chain.op, ids[twin], true), scale.checked_mul(link.times)?, width)?;
        }
        if let Some(link) = chain.constant {
            let times = scale.checked_mul(link.times).filter(|times| matches!(times, 1 | -1) && rest.has_constant())?;
            ids[link.position] = self.splat(ty, Int::signed(width, rest.constant.checked_mul(times)?));
            rest.constant = Form::empty(chain.op).constant;
        }
        // A match within one operand was found when that was added.
        for operand in [0, 1].map(|side| attempt.node.operands[side]) {
            let own = self.form_of(chain.op, operand, true);
            let has = |form: &Form, class: Id| form.terms.iter().any(|term| term.0 == class);
            let has_all = attempt.form.terms.iter().all(|term| has(&rest, term.0) || has(&own, term.0));
            if has_all && (chain.constant.is_none() || own.has_constant()) {
                return None;
            }
        }
        for &(position, number) in &chain.factors {
            ids[position] = self.splat(ty, Int::signed(width, number));
        }
        Some((self.rules.judge(chain.rule, self, ty, &ids[1..])?, scale, rest))
    }
}
