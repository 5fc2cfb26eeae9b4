//! The registry of passes, and how a list of them runs over a module.
//!
//! Each function goes through the whole list by itself, so threads share nothing that changes. Only
//! a pass that another program carries out makes them wait for one another.

mod classic;
mod control_flow;
mod default;
mod egraph;
#[cfg(test)]
mod firing;
mod inspect;
mod list;
mod llvm;
mod modules;
mod motion;
mod outside;
mod parallel;
mod question;
mod registry;
mod report;
mod rules;
mod scalar;
mod smt;
mod strategy;
mod stream;
mod why;

use std::sync::Arc;
use std::time::Instant;

use smol_str::SmolStr;

use crate::Error;
use crate::analysis::verify::verify;
use crate::cost::CostTable;
use crate::gvn::egraph::Verdict;
use crate::ir::{Attr, Function, Module};
use crate::rules::RuleSet;
use crate::stats::Log;

use list::List;
pub(crate) use llvm::{Opt, TIMEOUT};
use modules::ModulePass;
use parallel::{FirstFailure, largest_first};
pub(crate) use registry::PassInfo;
pub use registry::Registry;
pub use report::{FunctionReport, PassReport, Report};
pub use rules::Rules;
use strategy::{Numbered, Numberer};

/// A list of passes with their options, and the rules that they use.
pub struct Pipeline {
    steps: Vec<Step>,
    registry: Registry,
    setup: Setup,
    verify_each: bool,
    ignore_optnone: bool,
    remarks: bool,
    by_rule: bool,
    time_by_function: bool,
}

/// What every pass of a pipeline is given.
pub(crate) struct Setup {
    pub rules: Arc<RuleSet>,
    costs: CostTable,
    /// The options for regions and pricing. If no pass uses an e-graph, no region is saturated either.
    egraph: Option<Arc<egraph::Settings>>,
    /// Hears of each verdict of `smt`, with the function's name.
    on_verdict: Option<Box<Listener>>,
}

type Listener = dyn Fn(&str, Verdict) + Send + Sync;

struct Step {
    /// The settings of the e-graph that this step numbers with, if it does.
    egraph: Option<Arc<egraph::Settings>>,
    name: SmolStr,
    action: Action,
}

enum Action {
    Pass(Pass),
    /// As a pass, it numbers the function and eliminates what is redundant.
    Strategy(Numberer),
    Module(ModulePass),
}

type Pass = Box<dyn Fn(&mut Function, &Setup, &mut Log) -> Result<(), Error> + Send + Sync>;

/// A pass that needs no rules, and cannot fail.
fn simple(run: impl Fn(&mut Function, &mut Log) + Send + Sync + 'static) -> Result<Pass, Error> {
    Ok(Box::new(move |func, _, log| {
        run(func, log);
        Ok(())
    }))
}

impl Pipeline {
    /// Reads a list such as `unroll<limit=300>,egraph<no-optimism>`. In it, `default` stands for
    /// the default pipeline, and `llvm<PASSES>` runs LLVM's `opt`.
    pub fn parse(list: &str) -> Result<Pipeline, Error> {
        Pipeline::parse_with(list, &Registry::builtin())
    }

    /// Like [`Self::parse`], with the names of `registry`.
    pub fn parse_with(list: &str, registry: &Registry) -> Result<Pipeline, Error> {
        let mut reader = List::new(registry);
        let steps = reader.parse(list).map_err(|cause| cause.within(format_args!("in the passes `{list}`")))?;
        let egraph = reader.egraph.or_else(|| reader.prices.then(Arc::default));
        Ok(Pipeline {
            steps,
            registry: registry.clone(),
            setup: Setup { rules: Rules::builtin().0, costs: CostTable::default(), egraph, on_verdict: None },
            verify_each: false,
            ignore_optnone: false,
            remarks: false,
            by_rule: false,
            time_by_function: false,
        })
    }

    /// Uses these rules in place of the built-in ones.
    pub fn rules(mut self, rules: Rules) -> Self {
        self.setup.rules = rules.0;
        self
    }

    /// Overrides the extractor's costs with the cost file `text`, which messages call `origin`.
    pub fn costs(mut self, origin: &str, text: &str) -> Result<Self, Error> {
        self.setup.costs = CostTable::parse(origin, text)?;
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

    /// Has LLVM trace its passes, so that each function has a time of its own.
    pub(crate) fn time_by_function(self) -> Self {
        Self { time_by_function: true, ..self }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn on_verdict(mut self, listener: impl Fn(&str, Verdict) + Send + Sync + 'static) -> Self {
        self.setup.on_verdict = Some(Box::new(listener));
        self
    }

    /// Runs the passes on every function, on the threads of the current `rayon` pool.
    ///
    /// It fails if a rule turns out to be false, if a strategy or another program fails, or if
    /// [`Self::verify_each`] finds a fault. The module is then not to be used.
    pub fn run(&self, module: &mut Module) -> Result<Report, Error> {
        if self.needs_whole_module() {
            return self.run_stages(&self.steps, module);
        }
        Ok(Report { functions: self.run_on_each(&self.steps, module)? })
    }

    pub(crate) fn pass_names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|step| step.name.as_str())
    }

    fn run_on_each(&self, steps: &[Step], module: &mut Module) -> Result<Vec<FunctionReport>, Error> {
        let failure = FirstFailure::default();
        let work = |rank, func| failure.unless_failed(rank, || self.run_steps(steps, func));
        let reports = largest_first(module.functions.iter_mut(), |func| func.value_capacity(), work);
        failure.into_result().map(|()| reports.into_iter().flatten().collect())
    }

    /// None of the `steps` takes a module.
    fn run_steps(&self, steps: &[Step], func: &mut Function) -> Result<FunctionReport, Error> {
        let attrs = &func.signature().attrs;
        let skipped_optnone = attrs.has(Attr::OPTNONE) && !self.ignore_optnone;
        let steps = if skipped_optnone || attrs.has(Attr::NAKED) { &[] } else { steps };
        let before = func.operation_count();
        let mut passes = Vec::with_capacity(steps.len());
        for step in steps {
            let mut log = self.new_log();
            let (start, mut numbering_time) = (Instant::now(), None);
            match &step.action {
                Action::Pass(pass) => pass(func, &self.setup, &mut log)?,
                Action::Strategy(strategy) => {
                    numbering_time = Some(self.setup.run_strategy(strategy, step.egraph.as_deref(), func, &mut log)?);
                }
                Action::Module(_) => unreachable!("a module pass is a stage of its own"),
            }
            passes.push(PassReport { name: step.name.clone(), time: start.elapsed(), numbering_time, log });
            if self.verify_each {
                verify(func).map_err(|fault| fault.after_pass(&step.name, func))?;
            }
        }
        let after = func.operation_count();
        Ok(FunctionReport { name: func.name().into(), skipped_optnone, before, after, passes })
    }

    fn new_log(&self) -> Log {
        Log { remarks: self.remarks.then(Vec::new), by_rule: self.by_rule, ..Log::default() }
    }
}
