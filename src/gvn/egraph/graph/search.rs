//! The obvious matcher. It compares only operators; `RuleSet::judge` does the rest.

use std::ops::ControlFlow;

use egg::Id;
use smallvec::SmallVec;

use super::{EGraph, Head, Node};
use crate::ir::Op;
use crate::rules::{self, MAX_STEPS, Term};

/// The test of whether a node has some [`orders`].
pub fn has_operator_of(term: &Term) -> impl Fn(&&Node) -> bool + use<> {
    let op = if let rules::Head::Op(op, _) = term.head { Some(op) } else { None };
    let commuted = op.and_then(Op::commuted);
    move |node| matches!(node.head, Head::Op(own) if Some(own) == op || Some(own) == commuted)
}

/// The children of `node`, in each order in which it has the operator of `term`.
fn orders(term: &Term, node: &Node) -> impl Iterator<Item = [Id; 3]> + use<> {
    let ([a, b, c], head) = (node.operands, node.head);
    let op = if let rules::Head::Op(op, _) = term.head { Some(op) } else { None };
    let both = [(op, [a, b, c]), (op.and_then(Op::commuted), [b, a, c])];
    both.into_iter().filter(move |order| order.0.map(Head::Op) == Some(head)).map(|order| order.1)
}

/// Lays some terms over their classes in every way, by backtracking.
pub struct Search<'a> {
    egraph: &'a EGraph,
    /// The terms that have yet to be laid, each with its class, the next one last.
    pending: SmallVec<[(&'a Term, Id); 8]>,
    /// The classes of the terms that have been laid, parents first.
    ids: SmallVec<[Id; 16]>,
    steps: usize,
}

impl<'a> Search<'a> {
    pub fn new(egraph: &'a EGraph, goals: impl DoubleEndedIterator<Item = (&'a Term, Id)>) -> Self {
        Search { egraph, pending: goals.rev().collect(), ids: SmallVec::new(), steps: 0 }
    }

    pub fn steps(&self) -> usize {
        self.steps
    }

    /// Whether it ran out of steps.
    pub fn was_cut_short(&self) -> bool {
        self.steps > MAX_STEPS
    }

    /// Calls `found` for each way, with a class for each term, parents first.
    pub fn run(&mut self, found: &mut impl FnMut(&[Id]) -> ControlFlow<()>) -> ControlFlow<()> {
        let Some((term, class)) = self.pending.pop() else { return found(&self.ids) };
        let (egraph, beneath) = (self.egraph, self.pending.len());
        self.ids.push(class);
        if term.operands.is_empty() {
            self.run(found)?;
        } else if egraph[class].data.constant.is_none() {
            self.steps += egraph[class].len();
            if self.was_cut_short() {
                return ControlFlow::Break(());
            }
            for children in egraph[class].iter().filter(has_operator_of(term)).flat_map(|node| orders(term, node)) {
                self.pending.extend(term.operands.iter().zip(children).rev());
                self.run(found)?;
                self.pending.truncate(beneath);
            }
        }
        self.ids.pop();
        self.pending.push((term, class));
        ControlFlow::Continue(())
    }
}
