//! Says why two values are equal, or where they part, and draws the graph.
//!
//! It only reads what a traced walk has left: the bindings, and the graph's log of merges.

mod apart;
mod chain;
mod dot;
mod names;
mod proof;
mod rule;

use std::fmt::{self, Write};

use rustc_hash::FxHashSet;

use self::names::Names;
pub use self::names::head_text;
use super::Saturated;
use super::graph::Graph;
use super::walk::Walked;
use crate::analysis::dom::DomTree;
use crate::gvn::Poison;
use crate::ir::{Function, Value};
use crate::stats::Log;

/// How deeply steps are nested before the rest is left out.
const MAX_DEPTH: usize = 24;

pub struct Explanation {
    pub is_equal: bool,
    pub text: String,
}

struct Explainer<'a> {
    func: &'a Function,
    dom: &'a DomTree,
    graph: &'a Graph<'a>,
    walked: &'a Walked,
    names: Names<'a>,
    /// The values whose grounds have been given, and the pairs that have been proved.
    told: FxHashSet<(Value, Value)>,
    text: String,
}

impl Saturated<'_> {
    /// `log` is that of the saturation.
    pub fn explain(&self, func: &Function, a: Value, b: Value, log: &Log) -> Explanation {
        let (dom, names) = (&DomTree::new(func), Names::new(func, self));
        let (told, text) = Default::default();
        let mut it = Explainer { func, dom, graph: &self.graph, walked: &self.walked, names, told, text };
        let is_equal = self.walked.numbering.equal(a, b);
        let (left, right) = (func.show(a), func.show(b));
        if is_equal {
            it.say(0, format_args!("{left} and {right} are equal"));
            it.prove(a, b, 1);
            it.tell_if_replaceable(a, b);
        } else {
            it.say(0, format_args!("{left} and {right} were not found equal"));
            it.part(a, b, 1);
            let mut spent: Vec<_> = log.counters.keys().filter_map(|name| name.strip_prefix("budget-spent.")).collect();
            spent.sort_unstable();
            spent.iter().for_each(|name| it.say(1, format_args!("budget: `{name}` ran out in this function")));
        }
        Explanation { is_equal, text: it.text }
    }
}

impl Explainer<'_> {
    fn say(&mut self, depth: usize, line: fmt::Arguments<'_>) {
        _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 * depth);
    }

    fn comes_before(&self, a: Value, b: Value) -> bool {
        match (self.func.block_of(a), self.func.block_of(b)) {
            (_, None) => false,
            (None, _) => true,
            (Some(own), Some(other)) if own == other => self.func.insts_after(a).any(|inst| inst == b),
            (Some(own), Some(other)) => self.dom.dominates(own, other),
        }
    }

    fn tell_if_replaceable(&mut self, a: Value, b: Value) {
        let func = self.func;
        if a == b || self.walked.numbering.constant(a).is_some() && self.walked.numbering.constant(b).is_some() {
            return;
        }
        let Some((w, v)) = [(a, b), (b, a)].into_iter().find(|&(w, v)| self.comes_before(w, v)) else {
            return self.say(
                0,
                format_args!("Neither can replace the other: neither is computed on every path to the other."),
            );
        };
        let (earlier, later) = (func.show(w), func.show(v));
        let poison = Poison::new(func, self.dom, &self.walked.numbering);
        let Some(price) = poison.may_replace(w, v) else {
            return self.say(
                0,
                format_args!("{earlier} cannot replace {later}: it may be poison or undef where {later} is not."),
            );
        };
        let weakened = price.weakenings.iter().filter(|&&it| poison.would_unpoison(it));
        let weakened: Vec<_> = weakened.map(|it| func.show(it.inst).to_string()).collect();
        match weakened.is_empty() {
            true => self.say(0, format_args!("{earlier} can replace {later}.")),
            false => self
                .say(0, format_args!("{earlier} can replace {later} if flags are dropped on {}.", weakened.join(", "))),
        }
    }
}
