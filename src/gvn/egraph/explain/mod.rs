//! Says why two values are equal, or where they part, and draws the graph.
//!
//! It only reads what a traced walk has left: the bindings, and the graph's log of merges.

mod apart;
mod bare;
mod chain;
mod dot;
mod names;
mod proof;
mod rule;

use std::fmt;

use rustc_hash::FxHashSet;

use self::bare::Bare;
use self::names::Names;
pub use self::names::head_text;
use super::Saturated;
use super::graph::Graph;
use super::walk::Walked;
use crate::analysis::dom::DomTree;
use crate::gvn::explain::{Answer, Explanation, MAX_DEPTH, Question};
use crate::ir::{Function, Value};
use crate::stats::Log;

struct Explainer<'a> {
    func: &'a Function,
    dom: &'a DomTree,
    answer: Answer<'a>,
    graph: &'a Graph<'a>,
    walked: &'a Walked,
    names: Names<'a>,
    /// The values whose grounds have been given, and the pairs that have been proved.
    told: FxHashSet<(Value, Value)>,
    text: String,
}

impl Saturated<'_> {
    /// `log` is that of the saturation.
    pub fn explain(&self, func: &Function, question: &Question, log: &Log) -> Explanation {
        let answer = Answer { func, dom: &DomTree::new(func), numbering: &self.walked.numbering, question };
        if answer.is_equal() {
            let bare = Bare::of(self, func, question);
            let (saturated, func, question) =
                bare.as_ref().map_or((self, func, question), |it| (&it.saturated, &it.func, &it.question));
            return answer.with_steps(&saturated.steps(func, question, |it| it.prove(question.a, question.b, 1)));
        }
        let mut spent: Vec<_> = log.counters.keys().filter_map(|name| name.strip_prefix("budget-spent.")).collect();
        spent.sort_unstable();
        answer.with_steps(&self.steps(func, question, |it| {
            it.part(question.a, question.b, 1);
            spent.iter().for_each(|name| it.say(1, format_args!("budget: `{name}` ran out in this function")));
        }))
    }

    fn steps(&self, func: &Function, question: &Question, tell: impl FnOnce(&mut Explainer)) -> String {
        let (dom, names) = (&DomTree::new(func), Names::new(func, self).with_terms(question));
        let answer = Answer { func, dom, numbering: &self.walked.numbering, question };
        let (told, text) = Default::default();
        let mut explainer =
            Explainer { func, dom, answer, graph: &self.graph, walked: &self.walked, names, told, text };
        tell(&mut explainer);
        explainer.text
    }
}

impl Explainer<'_> {
    fn say(&mut self, depth: usize, line: fmt::Arguments<'_>) {
        let line = format!("{:indent$}{line}\n", "", indent = 2 * depth);
        // Two values in a row may rest on the same fact.
        if !self.text.ends_with(&line) {
            self.text += &line;
        }
    }
}
