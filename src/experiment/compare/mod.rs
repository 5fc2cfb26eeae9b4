//! Measures contenders side by side.
//!
//! Each file gives a [`Study`], and studies merge, whether they come from threads or from shards.
//! Tables, plots and the page are all drawn from the merged one.

mod coverage;
mod html;
mod native;
mod plot;
mod ratios;
mod statistics;
mod study;
mod summary;
mod table;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use smol_str::SmolStr;

pub use self::html::page;
pub use self::native::{Native, Race};
pub use self::plot::plots;
use self::study::{Gap, NotExecuted, Row, RuleUse};
pub use self::study::{NativeSettings, Settings, Shard, Study};
pub use self::summary::{latex, markdown, overview};
use super::Contender;
use super::contender::Outcome;
use crate::interp::{Options, Program, Run, Stop};
use crate::ir::{Function, Module};
use crate::toolchain::native::Invocation;
use crate::{Error, Pipeline, text};

/// How many lines of one function a study keeps.
const MAX_LINES: usize = 400;

pub struct Comparison {
    pub contenders: Vec<Contender>,
    pub clean_up: Pipeline,
    pub native: Option<Native>,
    pub settings: Settings,
}

impl Comparison {
    /// Whatever goes wrong is reported in the study. If there are executables, they are still to be timed.
    pub fn measure(&self, file: &str, input: Result<(Module, Invocation), Error>) -> (Study, Option<Race>) {
        let (input, invocation) = match input {
            Ok(input) => input,
            Err(cause) => {
                let mut study = Study::new(self.settings.clone());
                let row = |contender: &Contender| Row::new(file, &contender.name).failed(&cause.to_string());
                study.rows.extend(self.contenders.iter().map(row));
                return (study, None);
            }
        };
        let mut outcomes: Vec<_> = self.contenders.iter().map(|it| it.run(&input, &self.clean_up)).collect();
        let executions = self.execute_all(&input, &invocation.args, &mut outcomes);
        let native = self.native.as_ref().filter(|_| main_of(&input).is_some());
        let race = native.map(|native| native.prepare(file, &input, &invocation, &self.contenders, &mut outcomes));
        (self.tabulate(file, &input, &outcomes, executions), race)
    }

    /// Interprets `main` before and after. An outcome that behaves otherwise than the input becomes an error.
    fn execute_all(&self, input: &Module, args: &[String], outcomes: &mut [Result<Outcome, Error>]) -> Executions {
        let mut all = Executions { before: None, after: vec![None; outcomes.len()], obstacle: None };
        if self.settings.steps == 0 {
            return all;
        }
        let before = match execute(input, args, self.settings.steps) {
            Some(run) if run.is_complete() => run,
            run => return Executions { obstacle: Some(obstacle(run)), ..all },
        };
        all.before = Some(executed(&before));
        for ((contender, outcome), counts) in self.contenders.iter().zip(outcomes).zip(&mut all.after) {
            let Ok(Outcome { module, .. }) = outcome else { continue };
            match execute(module, args, before.steps.saturating_mul(16)) {
                Some(after) if !matches!(after.end, Err(Stop::Unsupported(_) | Stop::OutOfMemory)) => {
                    if before.freedom == 0 && (&before.stdout, &before.end) != (&after.stdout, &after.end) {
                        *outcome = Err(Error::new("@main no longer behaves as it did"));
                    } else if after.is_complete() {
                        *counts = Some(executed(&after));
                    }
                }
                // An output is not wrong because it needs what the interpreter lacks.
                run => _ = all.obstacle.get_or_insert(format!("after {}, {}", contender.name, obstacle(run))),
            }
        }
        all
    }

    fn tabulate(&self, file: &str, input: &Module, outcomes: &[Result<Outcome, Error>], runs: Executions) -> Study {
        let mut study = Study::new(self.settings.clone());
        study.not_executed.extend(runs.obstacle.map(|reason| NotExecuted { file: file.into(), reason }));
        let mut rows = IndexMap::<String, Vec<Row>>::new();
        for ((contender, outcome), after) in self.contenders.iter().zip(outcomes).zip(&runs.after) {
            for row in rows_of(Row::new(file, &contender.name), input, outcome, [&runs.before, after]) {
                rows.entry(row.function.clone()).or_default().push(row);
            }
            study.rules.extend(outcome.iter().flat_map(|outcome| rule_uses(&contender.name, outcome)));
        }
        study.rows.extend(rows.into_values().flatten());
        study.gaps = input.functions.iter().filter_map(|func| gap(file, func, outcomes)).collect();
        study.tidy();
        for gap in &mut study.gaps {
            let outputs = outcomes.iter().map(|outcome| outcome.as_ref().ok()?.function(&gap.function));
            let before = input.functions.iter().find(|func| func.name() == gap.function);
            gap.listings = [before].into_iter().chain(outputs).map(|func| func.map(listing)).collect();
        }
        study
    }
}

/// The operations that each function executed.
type Counts = BTreeMap<SmolStr, u64>;

/// What the interpreter made of one file.
struct Executions {
    before: Option<Counts>,
    /// For each contender.
    after: Vec<Option<Counts>>,
    /// Why a count is missing.
    obstacle: Option<String>,
}

/// One contender's rows for one file. The `counts` are those before and after.
fn rows_of(blank: Row, input: &Module, outcome: &Result<Outcome, Error>, counts: [&Option<Counts>; 2]) -> Vec<Row> {
    let mut sizes: IndexMap<_, _> = input.functions.iter().map(|it| (it.name(), it.operation_count())).collect();
    let [executed_before, executed_after] = counts;
    let start = |(&name, &before): (&&str, &usize)| Row {
        function: name.into(),
        before: Some(before),
        executed_before: executed_before.as_ref().map(|counts| counts.get(name).copied().unwrap_or(0)),
        ..blank.clone()
    };
    let outcome = match outcome {
        Ok(outcome) => outcome,
        Err(cause) => return sizes.iter().map(|size| start(size).failed(&cause.to_string())).collect(),
    };
    // LLVM's passes may add functions.
    outcome.module.functions.iter().for_each(|func| _ = sizes.entry(func.name()).or_default());
    let rows = sizes.iter().map(|size @ (&name, _)| {
        let effort = outcome.effort(name);
        let counter = |counter: &str| effort?.counters.get(counter).copied();
        Row {
            after: Some(outcome.operations(name)),
            executed_after: executed_after.as_ref().map(|counts| counts.get(name).copied().unwrap_or(0)),
            classes: counter("classes"),
            nodes: counter("nodes"),
            rounds: counter("rounds"),
            time_us: effort.and_then(|effort| Some(effort.time?.as_micros() as u64)),
            budget_spent: effort.is_some_and(|effort| effort.spent_budgets().next().is_some()),
            ..start(size)
        }
    });
    rows.collect()
}

fn main_of(module: &Module) -> Option<&Function> {
    module.functions.iter().find(|func| func.name() == "main")
}

fn execute(module: &Module, args: &[String], steps: u64) -> Option<Run> {
    let (main, options) = (main_of(module)?, Options { steps, open_world: false, ..Options::default() });
    Some(Program::new(module).run_main(main, &[&["main".into()], args].concat(), options))
}

/// Why a run gives no counts.
fn obstacle(run: Option<Run>) -> String {
    match run.and_then(|run| run.end.err()) {
        Some(Stop::OutOfSteps) => "it reaches the step limit, which --steps sets".into(),
        Some(stop) => format!("it {stop}"),
        None => coverage::NO_MAIN.into(),
    }
}

fn executed(run: &Run) -> Counts {
    let mut sums = Counts::new();
    run.counts.iter().for_each(|((function, _), count)| *sums.entry(function.clone()).or_default() += count);
    sums
}

/// From the counters `rule.NAME.matches` and their kin.
fn rule_uses<'a>(strategy: &'a str, outcome: &'a Outcome) -> impl Iterator<Item = RuleUse> + 'a {
    let efforts = outcome.module.functions.iter().filter_map(|func| outcome.effort(func.name()));
    efforts.flat_map(|effort| &effort.counters).filter_map(move |(counter, &amount)| {
        let (rule, figure) = counter.strip_prefix("rule.")?.rsplit_once('.')?;
        let [matches, merges, nodes, uses] =
            ["matches", "merges", "nodes", "uses"].map(|name| if name == figure { amount } else { 0 });
        Some(RuleUse { strategy: strategy.into(), rule: rule.into(), matches, merges, nodes, uses })
    })
}

/// `None` if all contenders leave the same number of operations.
fn gap(file: &str, func: &Function, outcomes: &[Result<Outcome, Error>]) -> Option<Gap> {
    let after = outcomes.iter().map(|outcome| Some(outcome.as_ref().ok()?.operations(func.name()))).collect();
    let (file, function) = (file.into(), func.name().into());
    Some(Gap { file, function, before: func.operation_count(), after, listings: Vec::new() })
        .filter(|it| it.width() > 0)
}

fn listing(func: &Function) -> String {
    let text = text::write_function(func);
    let shown: String = text.split_inclusive('\n').take(MAX_LINES).collect();
    match text.lines().count().saturating_sub(MAX_LINES) {
        0 => shown,
        more => format!("{shown}; ... and {more} more lines\n"),
    }
}
