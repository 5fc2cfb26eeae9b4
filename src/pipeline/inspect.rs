//! Runs a pipeline up to its last pass, a strategy, and asks what that found in place of acting on it.

use super::{Action, Numbered, Numberer, Pipeline, Step, question};
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::gvn::Numbering;
use crate::gvn::egraph::Saturated;
use crate::gvn::explain::{Answer, Explanation};
use crate::ir::{Function, Module};
use crate::stats::Log;

impl Pipeline {
    /// Whether it can be asked about a function alone, without [`Self::prepare`].
    pub(crate) fn ends_in_strategy(&self) -> bool {
        matches!(self.steps.last(), Some(Step { action: Action::Strategy(_), .. })) && !self.needs_whole_module()
    }

    /// Runs the list up to its last module pass. The questions below run the rest, on one function.
    pub(crate) fn prepare(&self, mut module: Module) -> Result<Module, Error> {
        if self.needs_whole_module() {
            self.run_stages(&self.steps[..self.first_local_step()], &mut module)?;
        }
        Ok(module)
    }

    pub(crate) fn number(&self, func: &mut Function) -> Result<(Numbering, Log), Error> {
        let (mut numbered, log) = self.run_to_strategy(func, false)?;
        Ok((std::mem::take(numbered.parts().0), log))
    }

    /// Asks the strategy at the end alone, without the passes before it.
    pub(crate) fn number_as_it_is(&self, func: &Function) -> Result<Numbering, Error> {
        let strategy = self.last_strategy()?;
        let mut numbered = strategy(func, &DomTree::new(func), &self.setup, &mut self.new_log())?;
        Ok(std::mem::take(numbered.parts().0))
    }

    /// Why a value is equal to another value, a constant or a term, or why that was not found.
    pub(crate) fn explain(&self, func: &mut Function, words: [&str; 2]) -> Result<Explanation, Error> {
        let strategy = self.run_up_to_strategy(func)?;
        let question = &question::ask(func, words)?;
        let (dom, mut log) = (&DomTree::new(func), Log { trace: true, ..Log::default() });
        Ok(match strategy(func, dom, &self.setup, &mut log)? {
            Numbered::Egraph(saturated, _) => saturated.explain(func, dom, question, &log),
            mut other => Answer { func, dom, numbering: other.parts().0, question }.explain(),
        })
    }

    /// The e-graph, for Graphviz.
    pub(crate) fn draw(&self, func: &mut Function) -> Result<String, Error> {
        Ok(self.saturate(func)?.0.draw(func))
    }

    /// The e-graph, in the format of the `egraph-serialize` crate.
    pub(crate) fn export(&self, func: &mut Function) -> Result<String, Error> {
        match self.run_to_strategy(func, false)?.0 {
            Numbered::Egraph(saturated, settings) => Ok(saturated.export(func, settings.costs(&self.setup))),
            _ => Err(needs_egraph()),
        }
    }

    fn saturate(&self, func: &mut Function) -> Result<(Saturated<'_>, Log), Error> {
        match self.run_to_strategy(func, true)? {
            (Numbered::Egraph(saturated, _), log) => Ok((saturated, log)),
            _ => Err(needs_egraph()),
        }
    }

    fn last_strategy(&self) -> Result<&Numberer, Error> {
        match self.steps.last() {
            Some(Step { action: Action::Strategy(strategy), .. }) => Ok(strategy),
            _ => Err(Error::new(format_args!("the last pass must be one of {}", self.registry.strategy_names()))),
        }
    }

    fn run_up_to_strategy(&self, func: &mut Function) -> Result<&Numberer, Error> {
        let strategy = self.last_strategy()?;
        self.run_steps(&self.steps[self.first_local_step()..self.steps.len() - 1], func).map(|_| strategy)
    }

    fn run_to_strategy(&self, func: &mut Function, trace: bool) -> Result<(Numbered<'_>, Log), Error> {
        let strategy = self.run_up_to_strategy(func)?;
        let mut log = Log { by_rule: self.by_rule, trace, ..Log::default() };
        let numbered = strategy(func, &DomTree::new(func), &self.setup, &mut log)?;
        Ok((numbered, log))
    }
}

pub(super) fn needs_egraph() -> Error {
    Error::new("the last pass must be `egraph`")
}
