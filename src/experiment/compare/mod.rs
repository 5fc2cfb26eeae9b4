//! Measures contenders side by side.
//!
//! Each file gives a [`Study`], and studies merge, whether they come from threads or from shards.
//! Tables, plots and the page are all drawn from the merged one.

mod html;
mod plot;
mod study;
mod summary;

use std::collections::BTreeMap;

use indexmap::IndexMap;

pub use self::html::page;
pub use self::plot::plots;
use self::study::{Gap, Row, RuleUse};
pub use self::study::{Settings, Shard, Study};
pub use self::summary::overview;
use super::Contender;
use super::contender::Outcome;
use crate::interp::{Options, Program, Run};
use crate::ir::{Function, Module};
use crate::{Error, Pipeline, text};

/// How many lines of one function a study keeps.
const MAX_LINES: usize = 400;

pub struct Comparison {
    pub contenders: Vec<Contender>,
    pub clean_up: Pipeline,
    pub settings: Settings,
}

impl Comparison {
    /// Whatever goes wrong is reported in the rows.
    pub fn measure(&self, file: &str, input: Result<Module, Error>) -> Study {
        let mut study = Study::new(self.settings.clone());
        let input = match input {
            Ok(input) => input,
            Err(cause) => {
                let row = |contender: &Contender| Row::new(file, &contender.name).failed(&cause.to_string());
                study.rows.extend(self.contenders.iter().map(row));
                return study;
            }
        };
        let reference = execute(&input, self.settings.steps).filter(Run::is_complete);
        let outcomes: Vec<_> = self.contenders.iter().map(|it| it.run(&input, &self.clean_up)).collect();
        let mut rows = IndexMap::<String, Vec<Row>>::new();
        for (contender, outcome) in self.contenders.iter().zip(&outcomes) {
            for row in rows_of(Row::new(file, &contender.name), &input, reference.as_ref(), outcome) {
                rows.entry(row.function.clone()).or_default().push(row);
            }
            study.rules.extend(outcome.iter().flat_map(|outcome| rule_uses(&contender.name, outcome)));
        }
        study.rows.extend(rows.into_values().flatten());
        study.gaps = input.functions.iter().filter_map(|func| gap(file, func, &outcomes)).collect();
        study.tidy();
        for gap in &mut study.gaps {
            let outputs = outcomes.iter().map(|outcome| outcome.as_ref().ok()?.function(&gap.function));
            let before = input.functions.iter().find(|func| func.name() == gap.function);
            gap.listings = [before].into_iter().chain(outputs).map(|func| func.map(listing)).collect();
        }
        study
    }
}

/// One contender's rows for one file.
fn rows_of(blank: Row, input: &Module, reference: Option<&Run>, outcome: &Result<Outcome, Error>) -> Vec<Row> {
    let mut sizes: IndexMap<_, _> = input.functions.iter().map(|it| (it.name(), it.operation_count())).collect();
    let executed_before = reference.map(executed);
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
    let run = reference.and_then(|run| execute(&outcome.module, run.steps.saturating_mul(16)));
    if let Some((before, after)) = reference.zip(run.as_ref()).filter(|(before, _)| before.freedom == 0)
        && (&before.stdout, &before.end) != (&after.stdout, &after.end)
    {
        return sizes.iter().map(|size| start(size).failed("@main no longer behaves as it did")).collect();
    }
    let executed_after = run.as_ref().filter(|run| run.is_complete()).map(executed);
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

fn execute(module: &Module, steps: u64) -> Option<Run> {
    let main = module.functions.iter().find(|func| func.name() == "main").filter(|_| steps > 0)?;
    let options = Options { steps, open_world: false, ..Options::default() };
    Some(Program::new(module).run_main(main, &["main".into()], options))
}

/// The operations that each function executed.
fn executed(run: &Run) -> BTreeMap<&str, u64> {
    let mut sums = BTreeMap::new();
    run.counts.iter().for_each(|((function, _), count)| *sums.entry(function.as_str()).or_default() += count);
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
