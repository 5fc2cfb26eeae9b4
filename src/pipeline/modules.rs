//! Passes from module to module, which other programs carry out, and lists that hold them.

use std::time::{Duration, Instant};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Action, FunctionReport, PassReport, Pipeline, Report, Step};
use crate::ir::{Function, Module};
use crate::{Error, text};

/// The flag says whether the time of each function is worth some trouble.
pub(super) type ModulePass = Box<dyn Fn(&Module, bool) -> Result<(Module, Option<Times>), Error> + Send + Sync>;

/// The time spent on each function, by the bytes of its name.
pub(super) type Times = FxHashMap<Vec<u8>, Duration>;

/// The verified module that `program` printed.
pub(super) fn read_output(program: &str, output: Vec<u8>) -> Result<Module, Error> {
    if output.trim_ascii().is_empty() {
        return Err(Error::new(format_args!("`{program}` wrote nothing")));
    }
    crate::read(&format!("the output of {program}"), output)
}

impl Pipeline {
    /// Whether another program gets the whole module, so that functions cannot go through alone.
    pub(crate) fn needs_whole_module(&self) -> bool {
        self.first_local_step() > 0
    }

    /// Where the steps after the last module pass begin.
    pub(super) fn first_local_step(&self) -> usize {
        self.steps.iter().rposition(Step::takes_module).map_or(0, |last| last + 1)
    }

    /// A module pass may add and delete functions, so the reports of the stages are joined by name.
    pub(super) fn run_stages(&self, steps: &[Step], module: &mut Module) -> Result<Report, Error> {
        let mut reports: IndexMap<String, FunctionReport> = IndexMap::new();
        for func in &module.functions {
            reports.insert(func.name().into(), FunctionReport::new(func.name(), func.operation_count()));
        }
        for stage in steps.chunk_by(|a, b| !a.takes_module() && !b.takes_module()) {
            let parts = match stage {
                [Step { name, action: Action::Module(pass), .. }] => self.run_module_pass(name, pass, module)?,
                _ => self.run_on_each(stage, module)?,
            };
            for part in parts {
                let report = reports.entry(part.name).or_insert_with_key(|name| FunctionReport::new(name, 0));
                report.skipped_optnone |= part.skipped_optnone;
                report.passes.extend(part.passes);
            }
        }
        for func in &module.functions {
            reports[func.name()].after = func.operation_count();
        }
        Ok(Report { functions: reports.into_values().collect() })
    }

    fn run_module_pass(
        &self,
        name: &str,
        pass: &ModulePass,
        module: &mut Module,
    ) -> Result<Vec<FunctionReport>, Error> {
        let start = Instant::now();
        let (output, times) = pass(module, self.time_by_function)?;
        *module = output;
        // Where the program does not say, its time is shared out by size.
        let size: usize = module.functions.iter().map(Function::operation_count).sum();
        let time_of_operation = start.elapsed().div_f64(size.max(1) as f64);
        let report = |func: &Function| {
            let time = match &times {
                Some(times) => times.get(&text::unescape(func.name().trim_matches('"'))).copied().unwrap_or_default(),
                None => time_of_operation.mul_f64(func.operation_count() as f64),
            };
            let pass = PassReport { name: name.into(), time, numbering_time: None, log: self.new_log() };
            FunctionReport { passes: vec![pass], ..FunctionReport::new(func.name(), 0) }
        };
        Ok(module.functions.iter().map(report).collect())
    }
}

impl Step {
    fn takes_module(&self) -> bool {
        matches!(self.action, Action::Module(_))
    }
}
