//! One side of an experiment: a pipeline of ours, or one of LLVM's.

use std::collections::BTreeMap;
use std::time::Duration;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Opt;
use crate::analysis::verify::verify_module;
use crate::ir::{Function, Module};
use crate::{Error, Pipeline, text};

pub struct Contender {
    /// As the user wrote it.
    pub name: String,
    pub method: Method,
}

pub enum Method {
    Own(Pipeline),
    Llvm { opt: Opt, passes: String },
}

/// What a contender made of a module.
pub(super) struct Outcome {
    pub module: Module,
    /// By the name of a function, with its position in the module.
    efforts: FxHashMap<String, (usize, Effort)>,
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
        let (mut module, efforts) = match &self.method {
            Method::Own(pipeline) => run_own(pipeline, input)?,
            Method::Llvm { opt, passes } => run_llvm(opt, passes, input)?,
        };
        verify_module(&module)?;
        clean_up.run(&mut module)?;
        let names = module.functions.iter().map(|func| func.name().to_owned());
        Ok(Outcome { efforts: names.zip(efforts.into_iter().enumerate()).collect(), module })
    }
}

fn run_own(pipeline: &Pipeline, input: &Module) -> Result<(Module, Vec<Effort>), Error> {
    let mut module = input.clone();
    let efforts = pipeline.run(&mut module)?.functions.into_iter().map(|report| {
        let mut effort = Effort { time: Some(report.passes.iter().map(|pass| pass.time).sum()), ..Effort::default() };
        for (counter, amount) in report.passes.into_iter().flat_map(|pass| pass.log.counters) {
            *effort.counters.entry(counter).or_default() += amount;
        }
        effort
    });
    Ok((module, efforts.collect()))
}

fn run_llvm(opt: &Opt, passes: &str, input: &Module) -> Result<(Module, Vec<Effort>), Error> {
    let (module, times) = opt.run(passes, input)?;
    let time = |func: &Function| times.get(&text::unescape(func.name().trim_matches('"'))).copied();
    let efforts = module.functions.iter().map(|func| Effort { time: time(func), ..Effort::default() }).collect();
    Ok((module, efforts))
}

impl Effort {
    pub fn spent_budgets(&self) -> impl Iterator<Item = &str> {
        self.counters.keys().filter_map(|counter| counter.strip_prefix("budget-spent."))
    }
}

impl Outcome {
    /// `None` if LLVM deleted the function.
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.efforts.get(name).map(|&(position, _)| &self.module.functions[position])
    }

    pub fn effort(&self, name: &str) -> Option<&Effort> {
        self.efforts.get(name).map(|(_, effort)| effort)
    }

    pub fn operations(&self, name: &str) -> usize {
        self.function(name).map_or(0, Function::operation_count)
    }
}
