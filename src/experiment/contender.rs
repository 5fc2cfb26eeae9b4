//! One side of an experiment: a pipeline with a name.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::analysis::verify::verify_module;
use crate::ir::{Function, Module};
use crate::pipeline::PassReport;
use crate::{Error, Pipeline};

pub struct Contender {
    /// Its label, or else its definition.
    pub name: String,
    /// Its passes and flags, as the user wrote them.
    pub definition: String,
    /// The passes alone.
    pub list: String,
    pub pipeline: Pipeline,
}

/// What a contender made of a module.
pub(super) struct Outcome {
    pub module: Module,
    /// These two go by the name of a function.
    positions: FxHashMap<String, usize>,
    efforts: FxHashMap<String, Effort>,
}

/// What one function took, the clean-up aside.
#[derive(Default)]
pub(super) struct Effort {
    pub time: Option<Duration>,
    /// Summed over the passes.
    pub counters: BTreeMap<SmolStr, u64>,
}

impl Contender {
    pub(super) fn run(&self, input: &Module, clean_up: &Pipeline) -> Result<Outcome, Error> {
        let mut module = input.clone();
        let reports = self.pipeline.run(&mut module)?.functions;
        verify_module(&module)?;
        clean_up.run(&mut module)?;
        let positions = module.functions.iter().enumerate().map(|(at, func)| (func.name().to_owned(), at)).collect();
        let efforts = reports.into_iter().map(|report| (report.name, Effort::new(report.passes))).collect();
        Ok(Outcome { module, positions, efforts })
    }
}

impl Effort {
    fn new(passes: Vec<PassReport>) -> Effort {
        let mut effort = Effort { time: Some(passes.iter().map(|pass| pass.time).sum()), ..Effort::default() };
        for (counter, amount) in passes.into_iter().flat_map(|pass| pass.log.counters) {
            *effort.counters.entry(counter).or_default() += amount;
        }
        effort
    }

    pub fn spent_budgets(&self) -> impl Iterator<Item = &str> {
        self.counters.keys().filter_map(|counter| counter.strip_prefix("budget-spent."))
    }
}

impl Outcome {
    /// `None` if LLVM deleted the function.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.positions.get(name).map(|&position| &self.module.functions[position])
    }

    pub fn effort(&self, name: &str) -> Option<&Effort> {
        self.efforts.get(name)
    }

    pub fn operations(&self, name: &str) -> usize {
        self.function(name).map_or(0, Function::operation_count)
    }
}
