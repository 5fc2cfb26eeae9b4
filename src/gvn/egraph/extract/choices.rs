//! What an extractor is asked, and what it answers.

use rustc_hash::FxHashMap;

use super::plan::Plan;
use super::search::Aim;
use super::{Rewriter, UNLIMITED};
use crate::Error;
use crate::gvn::Class;
use crate::gvn::egraph::graph::Node;
use crate::gvn::egraph::{EGraph, ENode};
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Inst, Value};
use crate::stats::Log;

/// A way to pick forms from a saturated graph. [`Registry::extractor`](crate::Registry::extractor)
/// gives it a name, and `egraph<extract=NAME>` uses it. `examples/extractor.rs` is a whole one.
///
/// An extractor only chooses, so it cannot miscompile. eggvn goes down the dominator tree, and first
/// replaces each instruction by an equal value above it. Failing that, it rebuilds the instruction from
/// the node chosen for its class, on values that are at hand or on further chosen nodes. An instruction
/// stays if its chosen form cannot be computed there, could trap, or fails the poison test.
pub trait Extractor: Send + Sync {
    /// It is called for several functions at once, on several threads. An error ends the run.
    fn choose(&self, graph: &EGraph<'_>, log: &mut Log) -> Result<Choices, Error>;
}

/// At most one node for each class of a graph: what an [`Extractor`] answers.
#[derive(Clone)]
pub struct Choices {
    nodes: Nodes,
    /// Decisions about single instructions, which go before those about classes. `None` keeps one.
    pub(super) plans: FxHashMap<Inst, Option<Plan>>,
    is_rest_greedy: bool,
}

pub type Nodes = FxHashMap<Class, Node>;

impl Choices {
    /// No choices so far. An instruction whose class gets none keeps its form.
    pub fn none() -> Choices {
        Choices { nodes: Nodes::default(), plans: FxHashMap::default(), is_rest_greedy: false }
    }

    /// No choices so far. An instruction whose class gets none is left to the built-in extractor.
    pub fn greedy() -> Choices {
        Choices { is_rest_greedy: true, ..Choices::none() }
    }

    /// Makes `node` the choice for its class, in place of any earlier one.
    pub fn choose(&mut self, node: ENode<'_>) {
        self.nodes.insert(node.class().id(), node.raw());
    }
}

/// `extract=none`, which leaves only what the shared eliminator does.
pub struct NoExtractor;

impl Extractor for NoExtractor {
    fn choose(&self, _: &EGraph, _: &mut Log) -> Result<Choices, Error> {
        Ok(Choices::none())
    }
}

impl Rewriter<'_> {
    /// The new value for an instruction that no value at hand can replace.
    pub(super) fn follow(&mut self, choices: &Choices, state: &mut Eliminator, inst: Inst) -> Option<Value> {
        self.explain_equal_value(state, inst);
        if let Some(plan) = choices.plans.get(&inst) {
            let plan = plan.as_ref()?.sharing(state);
            return self.carry_out(state, inst, &plan);
        }
        let is_chosen = state.numbering.classes_of(inst).any(|class| choices.nodes.contains_key(&class));
        if !is_chosen && !choices.is_rest_greedy || !self.has_alternatives(state, inst) {
            return None;
        }
        self.ledger.catch_up(state);
        if self.ledger.is_dead(inst) {
            return None;
        }
        if !is_chosen {
            return self.rewrite_greedily(state, inst);
        }
        let outcome = self.search(state, inst, Aim::Chosen(&choices.nodes), UNLIMITED);
        self.spent.extend(outcome.spent);
        for plan in &outcome.plans {
            if plan.repeats(state, inst) {
                break;
            }
            if let Some(value) = self.carry_out(state, inst, plan) {
                return Some(value);
            }
        }
        None
    }
}
