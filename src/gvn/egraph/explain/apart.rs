//! Where two values that were not found equal part.

use super::{Explainer, MAX_DEPTH};
use crate::analysis::memory::Def;
use crate::gvn::egraph::walk::Why;
use crate::ir::{Op, Value};

impl Explainer<'_> {
    pub(super) fn part(&mut self, a: Value, b: Value, depth: usize) {
        let (func, numbering) = (self.answer.func, &self.walked.numbering);
        let (left, right) = (self.names.value(a), self.names.value(b));
        if let Some(dead) = [a, b].into_iter().find(|&value| numbering.class(value).is_none()) {
            return self.text.say(depth, format_args!("reachability: {} never runs", self.names.value(dead)));
        }
        if depth > MAX_DEPTH || !self.told.insert((a, b)) {
            return;
        }
        if func[a].ty != func[b].ty {
            return self.text.say(depth, format_args!("types: {left} and {right} have different ones"));
        }
        if func[a].op == Op::Phi && func[b].op == Op::Phi && func.block_of(a) == func.block_of(b) {
            return self.part_phis(a, b, depth);
        }
        if let Some(pairs) = self.answer.twin_operands(a, b) {
            if let Some((ours, theirs)) = pairs.into_iter().find(|pair| !numbering.equal(pair.0, pair.1)) {
                let (this, that) = (self.names.value(ours), self.names.value(theirs));
                self.text.say(depth, format_args!("operand: {left} has {this} where {right} has {that}"));
                return self.part(ours, theirs, depth + 1);
            }
            if func.may_read(a) {
                return self.part_reads(a, b, depth);
            }
        }
        let (this, that) = (self.describe(a), self.describe(b));
        self.text.say(depth, format_args!("no rule relates {this}, and {that}"));
        [a, b].into_iter().for_each(|value| self.tell_refutations(value, depth));
    }

    fn describe(&self, value: Value) -> String {
        let name = self.names.value(value);
        match self.answer.func[value].op {
            Op::Const => format!("the constant {name}"),
            Op::Arg => format!("the argument {name}"),
            _ => format!("{name}, which is `{}`", self.answer.sketch(value)),
        }
    }

    fn part_phis(&mut self, a: Value, b: Value, depth: usize) {
        let (func, numbering) = (self.answer.func, &self.walked.numbering);
        let block = func.block_of(a).expect("a phi is in a block");
        let edges = func.incoming(a).filter_map(|(pred, ours)| Some((pred, ours, func.incoming_from(b, pred)?)));
        let differing =
            edges.filter(|&(pred, ours, theirs)| numbering.is_live_edge(pred, block) && !numbering.equal(ours, theirs));
        let Some((pred, ours, theirs)) = differing.min_by_key(|edge| self.answer.dom.order.is_back_edge(edge.0, block))
        else {
            return self.text.say(depth, format_args!("optimism: their inputs are equal, but no guess joined them"));
        };
        let [left, right, this, that] = [a, b, ours, theirs].map(|value| self.names.value(value));
        self.text.say(
            depth,
            format_args!("edge: from {}, {left} gets {this} and {right} gets {that}", func.show_block(pred)),
        );
        if self.answer.dom.order.is_back_edge(pred, block) {
            [a, b].into_iter().for_each(|phi| self.tell_refutations(phi, depth));
        }
        self.part(ours, theirs, depth + 1);
    }

    fn tell_refutations(&mut self, phi: Value, depth: usize) {
        if !self.told.insert((phi, phi)) {
            return;
        }
        let mut refuted: Vec<_> = self.walked.refutations.iter().filter(|it| it.phi == phi).collect();
        refuted.dedup_by_key(|it| it.guess);
        for refutation in refuted {
            let (name, claim) = (self.names.value(phi), self.claim(refutation.guess));
            let input =
                self.answer.func.incoming_from(phi, refutation.pred).map(|it| self.names.value(it)).unwrap_or_default();
            let pred = self.answer.func.show_block(refutation.pred);
            self.text
                .say(depth, format_args!("refuted guess: that {name} {claim}, by {input} on the edge from {pred}"));
        }
    }

    /// Two reads with equal operands.
    fn part_reads(&mut self, a: Value, b: Value, depth: usize) {
        let later = if self.answer.comes_before(b, a) { a } else { b };
        let name = self.names.value(later);
        let cause = match self.walked.binding(later).map(|binding| binding.why) {
            Some(Why::Written(write)) => Def::Write(write),
            Some(Why::Unchanged(state)) => self.memory.def(state),
            _ => Def::Entry,
        };
        let line = match cause {
            Def::Write(write) => {
                let block =
                    self.answer.func.block_of(write).map(|block| self.answer.func.show_block(block).to_string());
                format!("`{}` in {} may write what {name} reads", self.answer.sketch(write), block.unwrap_or_default())
            }
            Def::Phi(block) => {
                format!("a write on some path into {} may change what {name} reads", self.answer.func.show_block(block))
            }
            Def::Entry => format!("{name} is volatile or atomic, or is not known to see the same state"),
        };
        self.text.say(depth, format_args!("memory: {line}"));
    }
}
