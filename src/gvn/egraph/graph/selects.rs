//! Reasoning by the two cases of a `select`'s condition.
//!
//! Each arm is looked at as if the condition had picked it, and an operation on a `select` is tried
//! on each arm. What is assumed stays here: only the conclusion, which holds either way, is merged.
//! The rules spell `and`, `or`, the minima and the maxima as `select`s, so this covers them too.

use egg::{Id, Language};
use smallvec::SmallVec;

use super::demanded::deciding_operand;
use super::{Graph, Head, Node, Reason};
use crate::facts::outcomes::Outcomes;
use crate::facts::{Facts, condition};
use crate::ir::{CastOp, Flags, IntPred, Op};

/// How far beneath a condition its consequences are followed, and beneath an arm they are used.
const MAX_DEPTH: u32 = 3;
/// How many nodes of each class are followed.
const MAX_NODES: usize = 3;

/// What follows from a condition's being true, or from its being false.
#[derive(Default)]
struct Case {
    facts: SmallVec<[(Id, Facts); 6]>,
    orders: SmallVec<[(Op, Id, Id); 2]>,
    /// A class, and an older one that it equals.
    equal: SmallVec<[(Id, Id); 1]>,
}

impl Case {
    fn facts(&self, class: Id, otherwise: Facts) -> Facts {
        self.facts.iter().rfind(|known| known.0 == class).map_or(otherwise, |known| known.1)
    }

    /// The answer to `a op b`, if the compares that hold of those two settle it.
    fn answer(&self, op: Op, a: Id, b: Id) -> Option<bool> {
        let outcomes = |&(known, x, y): &(Op, Id, Id)| match (x, y) {
            pair if pair == (a, b) => Outcomes::of(known),
            pair if pair == (b, a) => Outcomes::of(known.commuted()?),
            _ => None,
        };
        self.orders.iter().filter_map(outcomes).reduce(|all, one| all & one)?.answer(Outcomes::of(op)?)
    }
}

/// A class that is the same as another in some case, and what is known of it there.
type Seen = (Id, Facts);

/// The operator of a node that reads each operand only in the lane that it computes.
fn lane_wise(node: &Node) -> Option<Op> {
    match node.head {
        Head::Op(Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::Cast(CastOp::Bitcast)) => None,
        Head::Op(op) => Some(op),
        _ => None,
    }
}

impl Graph<'_> {
    /// A `select` is one arm, if that has the other's value wherever the other is picked.
    pub(super) fn narrow_arms(&mut self, id: Id, node: &Node) {
        let [condition, yes, no] = node.operands.map(|operand| self.find(operand));
        let cases = [true, false].map(|truth| self.case(condition, truth));
        let picked = [self.seen_in(&cases[0], yes), self.seen_in(&cases[1], no)];
        for (case, picked, other) in [(&cases[0], picked[0], no), (&cases[1], picked[1], yes)] {
            let instead = self.seen_in(case, other);
            if self.same(instead, picked) {
                self.union(other, id, Reason::Arms);
                return;
            }
        }
        let arms =
            [(yes, picked[0]), (no, picked[1])].map(|(arm, seen)| if self.is_simpler(seen, arm) { seen } else { arm });
        if arms != [yes, no] {
            let narrowed = self.op(Op::Select, node.ty, &[condition, arms[0], arms[1]]);
            self.union(narrowed, id, Reason::Arms);
        }
    }

    /// `op(select(c, a, b), y)` is `select(c, op(a, y), op(b, y))`, which is added if both arms are simple.
    pub(super) fn split_on_select(&mut self, id: Id, node: &Node) {
        let lanes = |class: Id| self.ctx().types.lanes(self.data(class).ty);
        let condition = |&child: &Id| {
            let select = self.nodes(child).find(|node| node.head == Head::Op(Op::Select))?;
            Some(self.find(select.operands[0])).filter(|&it| lanes(it).is_none() || lanes(it) == lanes(id))
        };
        let Some(condition) = node.children().iter().find_map(condition) else { return };
        let (yes, no) = (self.case(condition, true), self.case(condition, false));
        let [Some((first, _)), Some((second, _))] = [&yes, &no].map(|case| self.node_in(case, node, MAX_DEPTH)) else {
            return;
        };
        // One arm may do for both.
        let mut does_for = |arm: Id, case: &Case, other: Id| {
            let seen = if self.is_simpler(arm, id) { self.seen_in(case, arm) } else { arm };
            self.same(seen, other).then_some(arm)
        };
        let arm = does_for(first, &no, second).or_else(|| does_for(second, &yes, first));
        // Where one side of a compare is decided, what is left is an `and` or an `or`.
        let is_decided =
            self.lane_width(node.ty) == Some(1) && [first, second].iter().any(|&arm| self.lane_int(arm).is_some());
        if let Some(arm) = arm {
            self.union(arm, id, Reason::Arms);
        } else if is_decided || self.is_simpler(first, id) && self.is_simpler(second, id) {
            let select = self.op(Op::Select, node.ty, &[condition, first, second]);
            self.union(select, id, Reason::Arms);
        }
    }

    /// Whether `class` is a constant, or was there before `other`.
    fn is_simpler(&self, class: Id, other: Id) -> bool {
        self.data(class).constant.is_some() || self.find(class) < other
    }

    fn case(&self, condition: Id, truth: bool) -> Case {
        let mut case = Case::default();
        self.assume(&mut case, condition, Facts::truth(truth), MAX_DEPTH);
        case
    }

    fn assume(&self, case: &mut Case, class: Id, facts: Facts, depth: u32) {
        let class = self.find(class);
        let known = |case: &Case, class: Id| case.facts(self.find(class), self.data(class).facts);
        let (old, facts) = (known(case, class), known(case, class).sharpened(facts));
        if facts == old {
            return;
        }
        case.facts.push((class, facts));
        let Some(depth) = depth.checked_sub(1) else { return };
        for node in self.nodes(class).take(MAX_NODES) {
            let [a, b, c] = node.operands.map(|operand| self.find(operand));
            let truth = facts.as_constant().map(|truth| truth.is_one());
            match (lane_wise(node), truth) {
                (Some(Op::FCmp(pred)), Some(truth)) => {
                    case.orders.push((Op::FCmp(if truth { pred } else { pred.negated() }), a, b))
                }
                (Some(Op::ICmp(pred)), Some(truth)) => {
                    let pred = if truth { pred } else { pred.negated() };
                    case.orders.push((Op::ICmp(pred), a, b));
                    self.assume(case, a, Facts::satisfying(pred, known(case, b)), depth);
                    self.assume(case, b, Facts::satisfying(pred.swapped(), known(case, a)), depth);
                    // Equal pointers may differ in provenance.
                    if pred == IntPred::Eq && self.lane_width(self.data(a).ty).is_some() && a != b {
                        let age = |class: Id| (self.data(class).constant.is_none(), class);
                        case.equal.push(if age(a) < age(b) { (b, a) } else { (a, b) });
                    }
                }
                (Some(Op::Binary(op)), _) => {
                    for (is_first, own, other) in [(true, a, b), (false, b, a)] {
                        if let Some(implied) = condition::operand_of(op, facts, known(case, other), is_first) {
                            self.assume(case, own, implied, depth);
                        }
                    }
                }
                (Some(Op::Cast(CastOp::ZExt | CastOp::SExt)), _) => {
                    let narrow =
                        Facts::transfer(Op::Cast(CastOp::Trunc), Flags::empty(), self.data(a).facts.width(), &[facts]);
                    self.assume(case, a, narrow, depth);
                }
                // A condition for all lanes at once says nothing of the others.
                (Some(Op::Select), _) if self.ctx().types.lanes(self.data(a).ty) == self.ctx().types.lanes(node.ty) => {
                    let [may_be_first, may_be_second] = [b, c].map(|arm| !known(case, arm).meet(facts).is_empty());
                    if may_be_first != may_be_second {
                        self.assume(case, a, Facts::truth(may_be_first), depth);
                        self.assume(case, if may_be_first { b } else { c }, facts, depth);
                    }
                }
                _ => {}
            }
        }
    }

    /// What `class` comes to in `case`.
    fn seen_in(&mut self, case: &Case, class: Id) -> Id {
        self.class_in(case, class, MAX_DEPTH).map_or(class, |seen| seen.0)
    }

    /// `None` if the case tells nothing new of it.
    fn class_in(&mut self, case: &Case, class: Id, depth: u32) -> Option<Seen> {
        let (class, data) = (self.find(class), *self.data(class));
        if data.constant.is_some() {
            return None;
        }
        let mut facts = case.facts(class, data.facts);
        let mut id = case.equal.iter().find(|equal| equal.0 == class).map_or(class, |equal| equal.1);
        for index in 0..MAX_NODES {
            if depth == 0 || facts.as_constant().is_some() || self.data(id).constant.is_some() {
                break;
            }
            let Some(node) = self.nodes(class).nth(index).copied() else { break };
            if let Some((other, more)) = self.node_in(case, &node, depth) {
                facts = facts.sharpened(more);
                if self.same(id, class) || !self.same(other, class) && self.is_simpler(other, id) {
                    id = other;
                }
            }
        }
        let id = self.decided(data.ty, facts).unwrap_or(id);
        (facts != data.facts || !self.same(id, class)).then_some((id, facts))
    }

    fn node_in(&mut self, case: &Case, node: &Node, depth: u32) -> Option<Seen> {
        let op = lane_wise(node)?;
        if let Some(answer) = case.answer(op, self.find(node.operands[0]), self.find(node.operands[1])) {
            let facts = Facts::truth(answer);
            return Some((self.decided(node.ty, facts)?, facts));
        }
        let (mut there, mut operands, mut is_changed) = (*node, [Facts::unknown(0); 3], false);
        for (index, &child) in node.operands[..node.len()].iter().enumerate() {
            let seen = self.class_in(case, child, depth - 1);
            is_changed |= seen.is_some();
            (there.operands[index], operands[index]) = seen.unwrap_or((child, self.data(child).facts));
            if op == Op::Select
                && index == 0
                && let Some(truth) = self.lane_int(there.operands[0])
            {
                let arm = node.operands[if truth.is_zero() { 2 } else { 1 }];
                return Some(self.class_in(case, arm, depth - 1).unwrap_or((arm, self.data(arm).facts)));
            }
        }
        if !is_changed {
            return None;
        }
        let facts = Facts::transfer(op, Flags::empty(), self.width(node.ty), &operands[..node.len()]);
        let unchanged = match (op, self.all_bits(there.operands[0])) {
            (Op::Binary(op), all @ 1..) => {
                deciding_operand(op, [operands[0], operands[1]], all).map(|side| there.operands[side])
            }
            _ => None,
        };
        let id = self.decided(node.ty, facts).or(unchanged).unwrap_or_else(|| self.try_out(there));
        let answer = self.compares(id).into_iter().find_map(|(op, a, b)| case.answer(op, a, b));
        let facts = answer.map_or(facts.sharpened(case.facts(self.find(id), self.data(id).facts)), Facts::truth);
        Some((self.decided(node.ty, facts).unwrap_or(id), facts))
    }

    /// Adds a node only to see what it comes to. It is not split in turn, or a chain of `select`s
    /// would be split in every combination.
    fn try_out(&mut self, node: Node) -> Id {
        let outer = std::mem::replace(&mut self.is_trying_out, true);
        let id = self.add(node);
        self.is_trying_out = outer;
        id
    }
}
