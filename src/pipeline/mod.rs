//! The table of passes, and how a list of them runs over a module.
//!
//! Each function goes through the whole list by itself, so threads share nothing that changes.

mod classic;
mod control_flow;
mod egraph;
mod inspect;
mod list;
mod motion;
mod report;
mod rules;
mod strategy;
mod stream;
mod table;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Instant;

use rayon::iter::{ParallelBridge, ParallelIterator};

use crate::Error;
use crate::analysis::dom::DomTree;
use crate::analysis::verify::verify;
use crate::gvn::egraph::Costs;
use crate::ir::{Attr, Function, Module};
use crate::rules::RuleSet;
use crate::stats::Log;

pub use report::{FunctionReport, PassReport, Report};
pub use rules::Rules;
use strategy::{Numbered, Strategy};
pub(crate) use table::{PassInfo, catalogue};

/// A list of passes with their options, and the rules that they use.
pub struct Pipeline {
    steps: Vec<Step>,
    setup: Setup,
    verify_each: bool,
    ignore_optnone: bool,
    remarks: bool,
    by_rule: bool,
}

/// What every pass of a pipeline is given.
pub(crate) struct Setup {
    pub rules: Arc<RuleSet>,
    costs: Costs,
    /// Whether any pass of the list does. If none does, no region is saturated either.
    uses_egraph: bool,
}

struct Step {
    name: &'static str,
    action: Action,
    uses_egraph: bool,
}

enum Action {
    Pass(Pass),
    /// As a pass, it numbers the function and eliminates what is redundant.
    Strategy(Strategy),
}

type Pass = Box<dyn Fn(&mut Function, &Setup, &mut Log) + Send + Sync>;

impl Pipeline {
    /// Reads a list such as `unroll<limit=300>,egraph<no-optimism>`. In it, `default` stands for
    /// the default pipeline.
    pub fn parse(list: &str) -> Result<Pipeline, Error> {
        let steps = list::parse(list).map_err(|cause| Error::new(format_args!("in the passes `{list}`: {cause}")))?;
        let uses_egraph = steps.iter().any(|step| step.uses_egraph);
        let setup = Setup { rules: Rules::builtin().0, costs: Costs::default(), uses_egraph };
        Ok(Pipeline { steps, setup, verify_each: false, ignore_optnone: false, remarks: false, by_rule: false })
    }

    /// Uses these rules in place of the built-in ones.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.setup.rules = rules.0;
        self
    }

    /// Overrides the extractor's costs with the cost file `text`, which messages call `origin`.
    pub fn costs(mut self, origin: &str, text: &str) -> Result<Self, Error> {
        self.setup.costs = Costs::parse(origin, text)?;
        Ok(self)
    }

    /// Counts, for each rule, its matches, merges, new nodes and uses.
    pub fn count_by_rule(self, by_rule: bool) -> Self {
        Self { by_rule, ..self }
    }

    /// Checks each function after each pass.
    pub fn verify_each(self, verify_each: bool) -> Self {
        Self { verify_each, ..self }
    }

    /// Optimizes functions marked `optnone` too.
    pub fn ignore_optnone(self, ignore_optnone: bool) -> Self {
        Self { ignore_optnone, ..self }
    }

    /// Collects what the passes say about their decisions.
    pub fn remarks(self, remarks: bool) -> Self {
        Self { remarks, ..self }
    }

    /// Runs the passes on every function, on the threads of the current `rayon` pool.
    ///
    /// It fails if a rule turns out to be false, or if [`Self::verify_each`] finds a fault.
    pub fn run(&self, module: &mut Module) -> Result<Report, Error> {
        let reports =
            largest_first(module.functions.iter_mut(), |func| func.value_capacity(), |func| self.run_on(func));
        Ok(Report { functions: reports.into_iter().collect::<Result<_, _>>()? })
    }

    pub(crate) fn run_on(&self, func: &mut Function) -> Result<FunctionReport, Error> {
        self.run_steps(&self.steps, func)
    }

    pub(crate) fn pass_names(&self) -> impl Iterator<Item = &'static str> {
        self.steps.iter().map(|step| step.name)
    }

    fn run_steps(&self, steps: &[Step], func: &mut Function) -> Result<FunctionReport, Error> {
        let attrs = &func.signature().attrs;
        let skipped_optnone = attrs.has(Attr::OPTNONE) && !self.ignore_optnone;
        let steps = if skipped_optnone || attrs.has(Attr::NAKED) { &[] } else { steps };
        let before = func.operation_count();
        let mut passes = Vec::with_capacity(steps.len());
        for step in steps {
            let mut log = Log { remarks: self.remarks.then(Vec::new), by_rule: self.by_rule, ..Log::default() };
            let (start, mut numbering_time) = (Instant::now(), None);
            match &step.action {
                Action::Pass(pass) => pass(func, &self.setup, &mut log),
                Action::Strategy(strategy) => {
                    let dom = DomTree::new(func);
                    let mut numbered = strategy(func, &dom, &self.setup, &mut log);
                    numbering_time = Some(start.elapsed());
                    numbered.eliminate(func, &dom, &self.setup, &mut log);
                    numbered.finish(func, &dom, &mut log);
                }
            }
            if let Some(failure) = log.failure {
                return Err(failure);
            }
            passes.push(PassReport { name: step.name, time: start.elapsed(), numbering_time, log });
            if self.verify_each {
                verify(func).map_err(|fault| fault.after_pass(step.name, func))?;
            }
        }
        let after = func.operation_count();
        Ok(FunctionReport { name: func.name().into(), skipped_optnone, before, after, passes })
    }
}

/// A parallel `map` that leaves no thread alone with a huge item at the end.
fn largest_first<T: Send, R: Send>(
    items: impl Iterator<Item = T>,
    size: impl Fn(&T) -> usize,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let mut queue: Vec<_> = items.enumerate().collect();
    queue.sort_by_key(|(_, item)| Reverse(size(item)));
    let mut done: Vec<_> = queue.into_iter().par_bridge().map(|(at, item)| (at, work(item))).collect();
    done.sort_unstable_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
