//! Proves two sums equal case by case: for each edge into a join, and each value of a condition.
//!
//! `phi(k + 1, k + 3)` and `phi(i + 1, i) + phi(j, j + 3)` have no form in common, but with
//! `k = i + j` they are equal on either edge. This adds nodes, so it runs only when it is asked.

use egg::{Id, Language};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Graph, Head, Node, Reason};
use crate::ir::{BinOp, CastOp, Int, Op, Type};

/// How many times one proof may split into cases, in all.
const MAX_SPLITS: u32 = 8;
/// How far beneath a sum its terms are looked for.
const MAX_DEPTH: u32 = 8;

/// What tells the cases apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Picker {
    /// The first case is `true`.
    Condition(Id),
    /// The edge into a join, by the number of its [`Choice`](super::Choice).
    Edge(u32),
}

impl Node {
    /// Whether it is a sum, a difference or a product.
    pub fn is_ring_operation(&self) -> bool {
        matches!(self.head, Head::Op(Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)))
    }
}

impl Graph<'_> {
    /// One class for a condition and its opposite, and whether `condition` is that opposite.
    pub fn polarity(&self, condition: Id) -> (Id, bool) {
        let opposite = |node: &Node| match node.head {
            Head::Op(Op::Binary(BinOp::Xor)) => self.int_of(node.operands[1])?.is_one().then_some(node.operands[0]),
            Head::Op(Op::ICmp(pred)) => self.existing(Node::op(Op::ICmp(pred.negated()), node.ty, node.children())),
            _ => None,
        };
        let own = (self.find(condition), false);
        self.nodes(condition).filter_map(opposite).map(|other| (self.find(other), true)).fold(own, Ord::min)
    }

    /// If a class is one of several by a phi, a `select` or the extension of a condition: what
    /// picks, and the class in each case.
    pub fn cases(&mut self, id: Id) -> Option<(Picker, SmallVec<[Id; 4]>)> {
        let is_condition = |id: Id| self.data(id).ty == Type::BOOL;
        let node = *self.nodes(id).find(|node| match node.head {
            Head::Op(Op::Select | Op::Cast(CastOp::ZExt | CastOp::SExt)) => is_condition(node.operands[0]),
            _ => self.inputs(node).is_some(),
        })?;
        let (condition, mut cases) = match node.head {
            Head::Op(Op::Select) => (node.operands[0], SmallVec::from_slice(&node.operands[1..])),
            Head::Op(op) => {
                let (width, set) = (node.ty.int_width()?, if op == Op::Cast(CastOp::ZExt) { 1 } else { -1 });
                (node.operands[0], [set, 0].map(|number| self.int(Int::signed(width, number)))[..].into())
            }
            _ => {
                let (choice, inputs) = self.inputs(&node)?;
                let Some(condition) = self.choice(choice).condition else {
                    return Some((Picker::Edge(choice), inputs));
                };
                (condition, inputs)
            }
        };
        let (condition, is_opposite) = self.polarity(condition);
        if is_opposite {
            cases.reverse();
        }
        Some((Picker::Condition(condition), cases))
    }

    /// Whether the two are equal in every case. If so, they are merged.
    pub fn equal_by_cases(&mut self, a: Id, b: Id) -> bool {
        self.split(a, b, &mut { MAX_SPLITS })
    }

    fn split(&mut self, a: Id, b: Id, splits_left: &mut u32) -> bool {
        if self.same(a, b) {
            return true;
        }
        let latest = [a, b].map(|side| self.latest_pick(side, MAX_DEPTH, &mut FxHashMap::default()));
        let Some((picker, cases)) = latest[0].max(latest[1]).filter(|_| *splits_left > 0).and_then(|id| self.cases(id))
        else {
            return false;
        };
        *splits_left -= 1;
        let holds = (0..cases.len()).all(|case| {
            let mut done = FxHashMap::default();
            let [a, b] = [a, b].map(|side| self.in_case(side, (picker, case), MAX_DEPTH, &mut done));
            self.split(a, b, splits_left)
        });
        if holds {
            self.union(a, b, Reason::Cases);
        }
        holds
    }

    /// Of the terms of a sum that have cases, the one that came last. It may hide earlier ones.
    fn latest_pick(&mut self, id: Id, depth: u32, done: &mut FxHashMap<Id, Option<Id>>) -> Option<Id> {
        let node = *self.node(id);
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let latest = if self.cases(id).is_some() {
            Some(id)
        } else if node.is_ring_operation() && depth > 0 {
            node.children().iter().filter_map(|&child| self.latest_pick(child, depth - 1, done)).max()
        } else {
            None
        };
        done.insert(id, latest);
        latest
    }

    /// A class that equals `id` in one case.
    fn in_case(&mut self, id: Id, (picker, case): (Picker, usize), depth: u32, done: &mut FxHashMap<Id, Id>) -> Id {
        if let Some(&known) = done.get(&id) {
            return known;
        }
        let mut node = *self.node(id);
        let result = match self.cases(id) {
            Some((own, cases)) if own == picker => cases[case],
            _ if node.is_ring_operation() && depth > 0 => {
                node.update_children(|child| self.in_case(child, (picker, case), depth - 1, done));
                self.add(node)
            }
            _ => id,
        };
        done.insert(id, result);
        result
    }
}
