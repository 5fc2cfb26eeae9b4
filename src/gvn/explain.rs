//! What any strategy's numbering says of two values, and the steps that it shows for that.
//!
//! The e-graph keeps a log, and so has [a finer account](super::egraph::Saturated::explain).

use std::fmt;

use rustc_hash::FxHashSet;

use super::{Numbering, Poison};
use crate::analysis::dom::DomTree;
use crate::ir::{Block, Function, Op, Value};
use crate::text;

/// How deeply steps are nested before the rest is left out.
pub const MAX_DEPTH: usize = 24;

/// Are `a` and `b` equal?
#[derive(Clone)]
pub struct Question {
    pub a: Value,
    pub b: Value,
    /// The instructions that were added to stand for a term, each with the term as it was written.
    pub terms: Vec<(Value, String)>,
}

pub struct Explanation {
    pub is_equal: bool,
    pub text: String,
}

/// The steps of an explanation, each indented by its depth.
#[derive(Default)]
pub struct Lines(String);

impl Lines {
    pub fn say(&mut self, depth: usize, line: fmt::Arguments<'_>) {
        let line = format!("{:indent$}{line}\n", "", indent = 2 * depth);
        // Two values in a row may rest on the same fact.
        if !self.0.ends_with(&line) {
            self.0 += &line;
        }
    }
}

impl Question {
    pub fn name(&self, func: &Function, value: Value) -> String {
        let term = self.terms.iter().find(|term| term.0 == value);
        term.map_or_else(|| text::operand_text(func, value), |term| term.1.clone())
    }
}

/// A question, and the numbering that answers it.
#[derive(Clone, Copy)]
pub struct Answer<'a> {
    pub func: &'a Function,
    pub dom: &'a DomTree,
    pub numbering: &'a Numbering,
    pub question: &'a Question,
}

impl Answer<'_> {
    pub fn is_equal(self) -> bool {
        let Question { a, b, .. } = *self.question;
        self.numbering.equal(a, b) || self.numbering.constant(a).is_some_and(|it| self.func.as_constant(b) == Some(it))
    }

    /// The verdict, then `steps`, and then whether one value can replace the other.
    pub fn with_steps(self, Lines(steps): &Lines) -> Explanation {
        let (a, b, is_equal) = (self.name(self.question.a), self.name(self.question.b), self.is_equal());
        let verdict = match self.loop_between() {
            _ if !is_equal => "were not found equal".into(),
            Some(header) => format!(
                "may differ, as they may be computed on different trips of the loop at {}. On one trip they would agree:",
                self.func.show_block(header)
            ),
            None => "are equal".into(),
        };
        let replacement = is_equal.then(|| self.replacement()).flatten().map(|line| line + "\n");
        Explanation { is_equal, text: format!("{a} and {b} {verdict}\n{steps}{}", replacement.unwrap_or_default()) }
    }

    fn name(self, value: Value) -> String {
        self.question.name(self.func, value)
    }

    /// The header of a loop in which the ways to the two values part. A class stands for what a
    /// value would be now, and the other may have been computed a trip ago.
    fn loop_between(self) -> Option<Block> {
        let Question { a, b, .. } = *self.question;
        if a == b || self.comes_before(a, b) || self.comes_before(b, a) || self.numbering.constant(a).is_some() {
            return None;
        }
        let (ours, theirs) = self.func.block_of(a).zip(self.func.block_of(b))?;
        let (loops, are_reachable) =
            (self.dom.loops(self.func), self.dom.is_reachable(ours) && self.dom.is_reachable(theirs));
        let fork = are_reachable.then(|| self.dom.common_dominator(ours, theirs))?;
        loops.innermost(fork).map(|id| loops[id].header)
    }

    pub fn comes_before(self, a: Value, b: Value) -> bool {
        self.dom.comes_before(self.func, a, b)
    }

    fn replacement(self) -> Option<String> {
        let Question { a, b, ref terms } = *self.question;
        if a == b || !terms.is_empty() || self.numbering.constant(a).is_some() && self.numbering.constant(b).is_some() {
            return None;
        }
        let Some((w, v)) = [(a, b), (b, a)].into_iter().find(|&(w, v)| self.comes_before(w, v)) else {
            return Some("Neither can replace the other: neither is computed on every path to the other.".into());
        };
        let (earlier, later, poison) = (self.name(w), self.name(v), Poison::new(self.func, self.dom, self.numbering));
        let Some(price) = poison.may_replace(w, v) else {
            return Some(format!("{earlier} cannot replace {later}: it may be poison or undef where {later} is not."));
        };
        let weakened = price.weakenings.iter().filter(|&&it| poison.would_unpoison(it));
        let weakened: Vec<_> = weakened.map(|it| self.name(it.inst)).collect();
        Some(if weakened.is_empty() {
            format!("{earlier} can replace {later}.")
        } else {
            format!("{earlier} can replace {later} if flags are dropped on {}.", weakened.join(", "))
        })
    }

    /// If the two do the same, their operands side by side, in the order that pairs most equals.
    pub fn twin_operands(self, a: Value, b: Value) -> Option<Vec<(Value, Value)>> {
        let Answer { func, numbering, .. } = self;
        let (ours, theirs) = (func.operands(a), func.operands(b));
        let is_function = |it: Value| func[it].op.is_pure() || func[it].op == Op::Load || func.is_repeatable_call(it);
        if !is_function(a) || !is_function(b) || ours.len() != theirs.len() || func[a].ty != func[b].ty {
            return None;
        }
        let pairs = |swap: bool| -> Vec<_> {
            (0..ours.len()).map(|at| (ours[at], theirs[if swap && at < 2 { 1 - at } else { at }])).collect()
        };
        let orders = [(Some(func[a].op), false), (func[a].op.commuted(), true)];
        let possible = orders.into_iter().filter(|order| order.0 == Some(func[b].op)).map(|order| pairs(order.1));
        possible.min_by_key(|pairs| pairs.iter().filter(|pair| !numbering.equal(pair.0, pair.1)).count())
    }

    /// An instruction without its types and flags.
    pub fn sketch(self, inst: Value) -> String {
        let func = self.func;
        let list = |values: &[Value]| values.iter().map(|&it| self.name(it)).collect::<Vec<_>>().join(", ");
        match func.callee(inst) {
            Some(callee) => format!("call {}({})", self.name(callee), list(func.call_args(inst))),
            None => format!("{} {}", func[inst].op.spelling(), list(func.operands(inst))),
        }
    }

    /// The steps that can be read off the classes alone.
    pub fn explain(self) -> Explanation {
        let mut steps = Steps { answer: self, told: FxHashSet::default(), text: Lines::default() };
        if self.is_equal() {
            steps.prove(self.question.a, self.question.b, 1);
        } else {
            steps.part(self.question.a, self.question.b, 1);
        }
        self.with_steps(&steps.text)
    }
}

struct Steps<'a> {
    answer: Answer<'a>,
    told: FxHashSet<(Value, Value)>,
    text: Lines,
}

impl Steps<'_> {
    fn is_new(&mut self, a: Value, b: Value, depth: usize) -> bool {
        a != b && depth <= MAX_DEPTH && self.told.insert((a.min(b), a.max(b)))
    }

    /// What a phi gets along the edges that may be taken.
    fn live_inputs(&self, value: Value) -> Option<Vec<(Block, Value)>> {
        let Answer { func, numbering, .. } = self.answer;
        let block = func.block_of(value).filter(|_| func[value].op == Op::Phi)?;
        Some(func.incoming(value).filter(|&(pred, _)| numbering.is_live_edge(pred, block)).collect())
    }

    /// The operands of twins, or the inputs of two phis of one block.
    fn pairs(&self, a: Value, b: Value) -> Option<Vec<(Value, Value)>> {
        let func = self.answer.func;
        match self.live_inputs(a) {
            Some(inputs) if func[b].op == Op::Phi && func.block_of(a) == func.block_of(b) => {
                inputs.into_iter().map(|(pred, ours)| Some((ours, func.incoming_from(b, pred)?))).collect()
            }
            _ => self.answer.twin_operands(a, b),
        }
    }

    fn prove(&mut self, a: Value, b: Value, depth: usize) {
        let (answer, Answer { func, numbering, .. }) = (self.answer, self.answer);
        if !self.is_new(a, b, depth) {
            return;
        }
        if let Some(pairs) = self.pairs(a, b).filter(|pairs| pairs.iter().all(|&(a, b)| numbering.equal(a, b))) {
            let (step, why) = match func[a].op {
                Op::Phi => (
                    "phis",
                    "they get equal values along each edge that may be taken, by induction if it is a back edge",
                ),
                _ if func.may_read(a) => ("memory", "they have equal operands, and read the same state of memory"),
                _ => ("congruence", "they do the same to equal operands"),
            };
            self.text.say(depth, format_args!("{step}: {} = {}: {why}", answer.name(a), answer.name(b)));
            return pairs.into_iter().for_each(|(a, b)| self.prove(a, b, depth + 1));
        }
        let (earlier, later) = if answer.comes_before(b, a) { (b, a) } else { (a, b) };
        let (name, other) = (answer.name(later), answer.name(earlier));
        let inputs = self.live_inputs(later).map(|inputs| Vec::from_iter(inputs.into_iter().map(|it| it.1)));
        let sources = inputs.or_else(|| Some(numbering.origins.get(&later)?.to_vec()));
        if let Some(sources) =
            sources.filter(|all| !all.is_empty() && all.iter().all(|&it| numbering.equal(it, earlier)))
        {
            let (step, how) = if func[later].op == Op::Phi { ("join", "gets") } else { ("memory", "reads") };
            let names: Vec<String> = sources.iter().map(|&it| answer.name(it)).collect();
            self.text.say(depth, format_args!("{step}: {name} = {other}: it {how} {}", names.join(" or ")));
            return sources.into_iter().for_each(|source| self.prove(source, earlier, depth + 1));
        }
        let is_everywhere = numbering.class(a) == numbering.class(b);
        let step = if is_everywhere { "simplification" } else { "simplification beneath the branches above" };
        self.text.say(depth, format_args!("{step}: {name} = {other}: it is `{}`", answer.sketch(later)));
        for &operand in func.operands(later).iter().filter(|&&it| func[it].is_inst()) {
            if numbering.equal(operand, earlier) {
                self.prove(operand, earlier, depth + 1);
            } else if let Some(constant) = numbering.constant(operand) {
                let constant = text::constant_text(&func.ctx, func[operand].ty, constant);
                self.text.say(depth + 1, format_args!("constant: {} = {constant}", answer.name(operand)));
            }
        }
    }

    fn part(&mut self, a: Value, b: Value, depth: usize) {
        let (answer, Answer { func, numbering, .. }) = (self.answer, self.answer);
        let (left, right) = (answer.name(a), answer.name(b));
        if let Some(dead) = [a, b].into_iter().find(|&it| func[it].is_inst() && numbering.class(it).is_none()) {
            return self.text.say(depth, format_args!("reachability: {} never runs", answer.name(dead)));
        } else if !self.is_new(a, b, depth) {
            return;
        }
        match self.pairs(a, b).and_then(|pairs| pairs.into_iter().find(|pair| !numbering.equal(pair.0, pair.1))) {
            Some((ours, theirs)) => {
                let (this, that) = (answer.name(ours), answer.name(theirs));
                self.text.say(depth, format_args!("operand: {left} has {this} where {right} has {that}"));
                self.part(ours, theirs, depth + 1);
            }
            None => self.text.say(depth, format_args!("nothing in this strategy relates {left} and {right}")),
        }
    }
}
