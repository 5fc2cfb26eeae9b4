//! Value numbering in an e-graph.
//!
//! [`graph`] saturates terms under the rules. [`walk`] binds the function's values to its classes,
//! and brings in flags, branches, memory and optimism. [`extract`] then gives each instruction the
//! cheapest form that its classes and its dominators allow. For `smt`, the walk also asks [`sweep`].

pub mod exact;
mod explain;
mod export;
mod extract;
mod graph;
mod sweep;
mod view;
mod walk;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::extract::Refusal;
pub use self::extract::{Choices, Extraction, Extractor, Greedy, Limits, NoExtractor, Optimal};
use self::graph::{Graph, Reason};
pub use self::sweep::{SolverOptions, Sweeper, Verdict};
pub use self::view::{EClass, EGraph, ENode};
use self::walk::{Walked, Why};
use super::{Algebra, Edits, Numbering};
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::cost::{CostModel, Prices};
use crate::ir::{Function, Inst};
use crate::rules::{RuleId, RuleSet};
use crate::stats::Log;

#[derive(Clone, Copy)]
pub struct Options {
    pub optimism: bool,
    pub memory: bool,
    pub branch_facts: bool,
    pub orders: bool,
    /// Whether the rule files are applied.
    pub rules: bool,
    /// Whether normal forms are kept. If this is not said, they come and go with the built-in rules.
    pub forms: Option<bool>,
    /// Whether egg's `Runner` applies the rules.
    pub exhaustive: bool,
    /// How many nodes may be rewritten for each instruction.
    pub growth: usize,
    /// How many matches of rules may be applied for each instruction.
    pub matches: usize,
    /// How many nodes of a class a pattern or the extractor looks at.
    pub class_nodes: usize,
    /// How many terms a normal form may have.
    pub terms: usize,
    /// How many times in a row a loop is walked before its guesses are given up.
    pub rounds: usize,
    /// How many instructions a loop may have, for the boldest guesses to be tried in it.
    pub bold: usize,
    /// How many operations a function may have, for the searches that seldom find anything to be made in it.
    pub thorough: usize,
    /// The limit on the `Runner`'s iterations, and on the walks between its runs.
    pub iterations: usize,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            optimism: true,
            memory: true,
            branch_facts: true,
            orders: true,
            rules: true,
            forms: None,
            exhaustive: false,
            growth: 16,
            matches: 32,
            class_nodes: 8,
            terms: 32,
            rounds: 12,
            bold: 512,
            thorough: 128,
            iterations: 16,
        }
    }
}

/// A function's saturated graph, and what its values are in it.
pub struct Saturated<'r> {
    graph: Graph<'r>,
    walked: Walked,
    /// After an extraction with remarks or a trace: why instructions kept their forms.
    refusals: Vec<(Inst, Refusal)>,
}

/// It fails if a rule proves false.
pub fn saturate<'r>(
    func: &Function,
    dom: &DomTree,
    rules: &'r Arc<RuleSet>,
    options: Options,
    log: &mut Log,
) -> Result<Saturated<'r>, Error> {
    saturate_with(func, dom, rules, options, None, log)
}

/// [`saturate`], with the solver of `smt` if one is given.
pub fn saturate_with<'r>(
    func: &Function,
    dom: &DomTree,
    rules: &'r Arc<RuleSet>,
    options: Options,
    mut sweeper: Option<Sweeper>,
    log: &mut Log,
) -> Result<Saturated<'r>, Error> {
    let mut graph = Graph::new(func, rules, options);
    let mut walked = walk::walk(func, dom, &mut graph, sweeper.as_mut(), log)?;
    if options.exhaustive {
        // The `Runner` works between walks, and each walk gains from the merges of the run before it.
        for _ in 0..options.iterations {
            let should_go_on = graph.run_exhaustively(log);
            walked = walk::walk(func, dom, &mut graph, sweeper.as_mut(), log)?;
            if !should_go_on {
                break;
            }
        }
    }
    graph.report(log);
    sweeper.iter().for_each(|sweeper| sweeper.report(log));
    graph.false_rule(func.name()).map_or(Ok(Saturated { graph, walked, refusals: Vec::new() }), Err)
}

impl Saturated<'_> {
    pub fn parts(&mut self) -> (&mut Numbering, &mut dyn Algebra) {
        (&mut self.walked.numbering, &mut self.graph)
    }

    /// Replaces each instruction by a value that is at hand, or by a cheaper form.
    pub fn extract(
        &mut self,
        func: &mut Function,
        dom: &DomTree,
        extraction: &Extraction,
        costs: &dyn CostModel,
        log: &mut Log,
    ) -> Result<Edits, Error> {
        let edits = extract::run(self, func, dom, extraction, costs, log)?;
        for (inst, refusal) in &self.refusals {
            log.remark(format_args!("{} keeps its form: {refusal}", func.show(*inst)));
        }
        if log.by_rule {
            self.count_uses(&edits, log);
        }
        Ok(edits)
    }

    /// The graph with its costs and roots, in the format of the `egraph-serialize` crate.
    pub fn export(&self, func: &Function, costs: &dyn CostModel) -> String {
        let dom = DomTree::new(func);
        let prices = Prices::new(costs, &dom);
        EGraph::new(self, func, &dom, &prices, Limits::default()).to_json()
    }

    /// A rule is used if it was the first to match an instruction that has gone.
    fn count_uses(&self, edits: &Edits, log: &mut Log) {
        let merges = self.graph.merges();
        let first_rules: FxHashMap<_, RuleId> = (merges.iter().rev())
            .filter_map(|&(_, node, reason)| if let Reason::Rule(rule) = reason { Some((node, rule)) } else { None })
            .collect();
        for binding in edits.replaced.iter().filter_map(|&inst| self.walked.binding(inst)) {
            let refined = if let Why::Refined(rule) = binding.why { Some(rule) } else { None };
            let merged = [binding.val.plain, binding.val.sharp].iter().find_map(|node| first_rules.get(node)).copied();
            if let Some(rule) = refined.or(merged) {
                log.add_for_rule(&self.graph.rules().rule(rule).name, "uses", 1);
            }
        }
    }
}
