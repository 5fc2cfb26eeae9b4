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

use rustc_hash::FxHashSet;

use self::bare::Bare;
use self::names::Names;
pub use self::names::head_text;
use super::Saturated;
use super::graph::Graph;
use super::walk::Walked;
use crate::analysis::dom::DomTree;
use crate::analysis::memory::MemorySsa;
use crate::gvn::explain::{Answer, Explanation, Lines, MAX_DEPTH, Question};
use crate::ir::{Function, Value};
use crate::stats::Log;

struct Explainer<'a> {
    answer: Answer<'a>,
    memory: MemorySsa,
    graph: &'a Graph<'a>,
    walked: &'a Walked,
    names: Names<'a>,
    /// The values whose grounds have been given, and the pairs that have been proved.
    told: FxHashSet<(Value, Value)>,
    text: Lines,
}

impl Saturated<'_> {
    /// `log` is that of the saturation.
    pub fn explain(&self, func: &Function, dom: &DomTree, question: &Question, log: &Log) -> Explanation {
        let answer = Answer { func, dom, numbering: &self.walked.numbering, question };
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
            spent.iter().for_each(|name| it.text.say(1, format_args!("budget: `{name}` ran out in this function")));
        }))
    }

    fn steps(&self, func: &Function, question: &Question, tell: impl FnOnce(&mut Explainer)) -> Lines {
        let (dom, names) = (&DomTree::new(func), Names::new(func, self).with_terms(question));
        let answer = Answer { func, dom, numbering: &self.walked.numbering, question };
        let (memory, (told, text)) = (MemorySsa::new(func, dom), Default::default());
        let mut explainer = Explainer { answer, memory, graph: &self.graph, walked: &self.walked, names, told, text };
        tell(&mut explainer);
        explainer.text
    }
}
