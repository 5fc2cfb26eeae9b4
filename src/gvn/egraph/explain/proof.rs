//! The steps by which two values came to share a class.

use std::collections::VecDeque;

use egg::Id;
use rustc_hash::FxHashMap;

use super::{Explainer, MAX_DEPTH};
use crate::analysis::memory::Def;
use crate::gvn::egraph::graph::Reason;
use crate::gvn::egraph::walk::{Guess, Premise, Why};
use crate::ir::{Block, Inst, Op, Value};
use crate::rules::RuleId;

impl Explainer<'_> {
    /// `a` and `b` must share a class.
    pub(super) fn prove(&mut self, a: Value, b: Value, depth: usize) {
        let Some((left, right)) = self.walked.binding(a).zip(self.walked.binding(b)) else { return };
        if a == b || depth > MAX_DEPTH || !self.told.insert((a.min(b), a.max(b))) {
            return;
        }
        let is_operation = |why| matches!(why, Why::Operation | Why::Unchanged(_));
        if let Some(pairs) =
            self.answer.twin_operands(a, b).filter(|_| is_operation(left.why) && is_operation(right.why))
            && pairs.iter().all(|&(a, b)| self.walked.numbering.equal(a, b))
        {
            let (names, reads) = (&self.names, self.answer.func.may_read(a));
            let memory = if reads { format!(", and both read {}", self.state_read(left.why)) } else { String::new() };
            let line = format!(
                "{} = {}: `{}` and `{}` have equal operands{memory}",
                names.value(a),
                names.value(b),
                self.answer.sketch(a),
                self.answer.sketch(b)
            );
            self.text.say(depth, format_args!("{}: {line}", if reads { "memory" } else { "congruence" }));
            return pairs.into_iter().for_each(|(a, b)| self.prove(a, b, depth + 1));
        }
        let ends: [[(Id, Id); 2]; 2] =
            [left.val.plain, left.val.sharp].map(|from| [right.val.plain, right.val.sharp].map(|to| (from, to)));
        let Some(&(from, to)) = ends.as_flattened().iter().find(|ends| self.graph.same(ends.0, ends.1)) else { return };
        self.ground(a, depth);
        self.ground(b, depth);
        self.chain((a, from), to, depth);
        self.introduce(b, to, depth);
    }

    /// The state of memory that a load or a call reads.
    fn state_read(&self, why: Why) -> String {
        let Why::Unchanged(state) = why else { return "the same state of memory".into() };
        match self.memory.def(state) {
            Def::Entry => "what was there when the function began".into(),
            Def::Write(write) => format!("what is there after `{}`", self.answer.sketch(write)),
            Def::Phi(block) => format!("what is there at the start of {}", self.answer.func.show_block(block)),
        }
    }

    fn introduce(&mut self, value: Value, id: Id, depth: usize) {
        let (name, node) = (self.names.value(value), self.names.node(id));
        if name != node && matches!(self.walked.binding(value).map(|it| it.why), Some(Why::Operation)) {
            self.text.say(depth, format_args!("definition: {name} = {node}"));
        }
    }

    /// The merges that lead from a value's node to another, shortest way first.
    fn chain(&mut self, (value, from): (Value, Id), to: Id, depth: usize) {
        self.introduce(value, from, depth);
        let mut links = FxHashMap::<Id, Vec<(Id, Reason)>>::default();
        for &(a, b, reason) in self.graph.merges().iter().filter(|it| self.graph.same(it.0, to)) {
            links.entry(a).or_default().push((b, reason));
            links.entry(b).or_default().push((a, reason));
        }
        let (mut onward, mut queue) = (FxHashMap::default(), VecDeque::from([to]));
        while let Some(id) = queue.pop_front() {
            for (next, reason) in links.remove(&id).into_iter().flatten().filter(|link| link.0 != to) {
                onward.entry(next).or_insert((id, reason));
                queue.push_back(next);
            }
        }
        let mut id = from;
        while let Some((next, reason)) = onward.remove(&id) {
            let line = format!("{}: {} = {}", self.reason(reason), self.names.node(id), self.names.node(next));
            self.text.say(depth, format_args!("{line}"));
            id = next;
        }
    }

    pub(super) fn rule(&self, id: RuleId) -> String {
        let rule = self.graph.rules().rule(id);
        format!("rule {} ({}:{})", rule.name, rule.origin, rule.line)
    }

    fn reason(&self, reason: Reason) -> String {
        match reason {
            Reason::Rule(rule) => return self.rule(rule),
            Reason::Congruence => "congruence",
            Reason::Solver => "proof by z3",
            Reason::Folding => "folding",
            Reason::Facts => "known bits and ranges",
            Reason::NormalForm => "normal form",
            Reason::TruthTable => "truth table",
            Reason::DemandedBits => "bits that nothing reads",
            Reason::Compares => "sets of compares",
            Reason::Arms => "both cases of a select",
            Reason::ThroughPhi => "operation through a phi",
            Reason::Cases => "in each case of the branches above",
            Reason::Diamond => "phi of a diamond",
            Reason::PartOfLoad => "memory, part of a wider load",
        }
        .into()
    }

    /// Tells what the class of `value` rests on, from its operands up.
    fn ground(&mut self, value: Value, depth: usize) {
        let mut stack = vec![(value, false)];
        while let Some((next, is_ready)) = stack.pop() {
            let Some(binding) = self.walked.binding(next) else { continue };
            if is_ready {
                self.tell_binding(next, next != value, depth);
            } else if self.told.insert((next, next)) {
                stack.push((next, true));
                let beneath = match binding.why {
                    Why::Guessed(_) => &[],
                    Why::Written(write) => self.answer.func.operands(write),
                    _ if self.names.node(binding.val.plain) == self.names.value(next) => &[],
                    _ => self.answer.func.operands(next),
                };
                stack.extend(beneath.iter().rev().map(|&operand| (operand, false)));
            }
        }
    }

    fn tell_binding(&mut self, value: Value, is_beneath: bool, depth: usize) {
        let Some(binding) = self.walked.binding(value).filter(|_| self.answer.func[value].is_inst()) else { return };
        let (name, sharp) = (self.names.value(value), self.names.class(binding.val.sharp));
        let is_sharpened = !self.graph.same(binding.val.plain, binding.val.sharp);
        for premise in self.walked.premises.iter().filter(|premise| is_sharpened && premise.user == value) {
            self.tell_premise(premise, depth);
        }
        let line = match binding.why {
            Why::Guessed(Guess::Own) => return,
            Why::Guessed(guess) => return self.tell_guess(value, guess, depth),
            Why::Refined(rule) => {
                format!("{}: {name} = {}, unless poison", self.rule(rule), self.names.node(binding.val.sharp))
            }
            Why::Ordered => return self.tell_chain(value, depth),
            Why::Solved => format!("proof by z3, from the flags and the branches above: {name} = {sharp}"),
            Why::Decided => format!("known bits and ranges: {name} = {sharp}"),
            Why::OnEdges => format!("branch fact: {name} = {}", self.names.node(binding.val.sharp)),
            Why::Joined => format!("join: {name} is {sharp} along every edge that may be taken"),
            Why::Written(write) => format!("memory: {name} reads what `{}` wrote", self.answer.sketch(write)),
            Why::Assembled => format!("memory: {name} reads {sharp}, as no other bytes can be there"),
            Why::ConstantMemory => format!("memory: {name} reads {sharp} from a constant"),
            Why::Operation | Why::Unchanged(_) => {
                let first = self.names.members(binding.val.plain).first().copied();
                match first.filter(|_| self.graph.constant_of(binding.val.plain).is_none()) {
                    Some(first) if is_beneath => self.prove(first, value, depth),
                    None if is_beneath => {
                        self.chain((value, binding.val.plain), self.graph.find(binding.val.plain), depth)
                    }
                    _ => {}
                }
                return;
            }
        };
        self.text.say(depth, format_args!("{line}"));
    }

    fn tell_premise(&mut self, premise: &Premise, depth: usize) {
        let func = self.answer.func;
        let cause = match self.way_in(premise.from) {
            Some(end) if func[end].op == Op::Branch => {
                format!("where {} is {}", self.names.value(func.operand(end, 0)), func.targets(end)[0] == premise.from)
            }
            Some(end) => format!("a case of the switch on {}", self.names.value(func.operand(end, 0))),
            None => "which assumes it".into(),
        };
        let (about, block) = (self.names.value(premise.about), func.show_block(premise.from));
        let fact = premise.same_as.map_or("is limited".into(), |class| format!("= {}", self.names.class(class)));
        self.text.say(depth, format_args!("branch fact: {about} {fact} from {block} on, {cause}"));
    }

    /// The branch or switch that alone leads into `block`.
    fn way_in(&self, block: Block) -> Option<Inst> {
        let is_way = |&&pred: &&Block| {
            self.walked.numbering.is_live_edge(pred, block) && !self.answer.dom.dominates(block, pred)
        };
        let mut preds = self.answer.func.preds(block).iter().filter(is_way);
        let end = self.answer.func.terminator(*preds.next().filter(|&first| preds.all(|other| other == first))?);
        matches!(self.answer.func[end].op, Op::Branch | Op::Switch).then_some(end)
    }

    pub(super) fn claim(&self, guess: Guess) -> String {
        match guess {
            Guess::Entry => "keeps the value that it enters with".into(),
            Guess::Same(sibling) => format!("stays equal to {}", self.names.value(sibling)),
            Guess::Linear(sibling, 1) => format!("moves in step with {}", self.names.value(sibling)),
            Guess::Linear(sibling, times) => format!("moves {times} times as far as {}", self.names.value(sibling)),
            Guess::Through(sibling, inst) => {
                format!("is the `{}` of {}", self.answer.func[inst].op.name(), self.names.value(sibling))
            }
            Guess::Polynomial => "moves as a polynomial of the loop's other phis does".into(),
            Guess::Own => "is like no other".into(),
        }
    }

    fn tell_guess(&mut self, value: Value, guess: Guess, depth: usize) {
        let (name, claim) = (self.names.value(value), self.claim(guess));
        if self.answer.func[value].op != Op::Phi {
            return self
                .text
                .say(depth, format_args!("loop guess: what {name} reads {claim}, and each back edge leaves it so"));
        }
        let class = self.walked.binding(value).map(|it| self.names.node(it.val.plain)).unwrap_or_default();
        self.text.say(depth, format_args!("loop guess: {name} {claim}, so {name} = {class}"));
        for check in self.walked.checks.iter().filter(|check| check.phi == value) {
            let (input, pred) = (self.names.value(check.input), self.answer.func.show_block(check.pred));
            let is_back = self
                .answer
                .func
                .block_of(value)
                .is_some_and(|header| self.answer.dom.order.is_back_edge(check.pred, header));
            let edge = if is_back { "over the back edge" } else { "on entry" };
            let expected = self.names.node(check.expected);
            self.text
                .say(depth + 1, format_args!("{edge} from {pred} it gets {input}, and the guess needs {expected}"));
            let sibling = if let Guess::Same(sibling) = guess {
                self.answer.func.incoming_from(sibling, check.pred)
            } else {
                None
            };
            match sibling {
                Some(other) if self.walked.numbering.equal(check.input, other) => {
                    self.prove(check.input, other, depth + 2)
                }
                _ if depth < MAX_DEPTH => {
                    self.ground(check.input, depth + 2);
                    self.chain((check.input, check.found), check.expected, depth + 2);
                }
                _ => {}
            }
        }
    }
}
