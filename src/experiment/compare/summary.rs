//! Sums of a study's rows, and the tables that show them.

use std::cmp::Reverse;
use std::fmt;

use comfy_table::{CellAlignment, presets};
use rustc_hash::FxHashSet;

use super::study::{Row, RuleUse, Study};

/// The first `labels` columns hold text, and the others numbers.
pub struct Table {
    pub(super) header: Vec<String>,
    pub(super) labels: usize,
    pub(super) rows: Vec<Vec<String>>,
}

/// Before and after.
#[derive(Clone, Copy, Default)]
pub(super) struct Change(u64, u64);

/// Of one strategy. A row with an error counts only as `failed`.
#[derive(Default)]
pub(super) struct Totals {
    functions: usize,
    /// Those that count toward `executed`.
    run: usize,
    pub size: Change,
    pub executed: Change,
    pub time_us: u64,
    budgets_spent: usize,
    failed: usize,
}

impl Change {
    fn add(&mut self, change: Option<(u64, u64)>) {
        let (before, after) = change.unwrap_or_default();
        *self = Change(self.0 + before, self.1 + after);
    }

    fn ratio(self) -> Option<f64> {
        (self.0 > 0).then(|| self.1 as f64 / self.0 as f64)
    }

    /// The percentage that is gone.
    pub fn gain(self) -> Option<f64> {
        self.ratio().map(|ratio| 100.0 * (1.0 - ratio))
    }
}

impl fmt::Display for Change {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ratio() {
            Some(ratio) => write!(out, "{ratio:.3}"),
            None => write!(out, "-"),
        }
    }
}

impl Totals {
    pub fn of(rows: &[Row], strategy: &str) -> Totals {
        let mut totals = Totals::default();
        for row in rows.iter().filter(|row| row.strategy == strategy) {
            totals.failed += usize::from(row.error.is_some());
            totals.functions += usize::from(row.error.is_none());
            totals.size.add(row.before.zip(row.after).map(|(before, after)| (before as u64, after as u64)));
            totals.executed.add(row.executed_before.zip(row.executed_after));
            totals.run += usize::from(row.executed_after.is_some());
            totals.time_us += row.time_us.unwrap_or(0);
            totals.budgets_spent += usize::from(row.budget_spent);
        }
        totals
    }
}

impl Table {
    pub(super) fn new(labels: &[&str], numbers: &[impl AsRef<str>], rows: impl Iterator<Item = Vec<String>>) -> Table {
        let header = labels.iter().copied().chain(numbers.iter().map(AsRef::as_ref)).map(Into::into).collect();
        Table { header, labels: labels.len(), rows: rows.collect() }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::ASCII_MARKDOWN).set_header(&self.header).add_rows(&self.rows);
        table.column_iter_mut().skip(self.labels).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        writeln!(out, "{table}")
    }
}

/// The strategies side by side.
pub fn overview(study: &Study) -> Table {
    let rows = study.settings.strategies.iter().map(|strategy| {
        let Totals { functions, run, size, executed, time_us, budgets_spent, failed } =
            Totals::of(&study.rows, strategy);
        let time = format!("{:.1}", time_us as f64 / 1e3);
        let cells: [&dyn fmt::Display; _] =
            [strategy, &functions, &size.0, &size.1, &size, &executed, &run, &time, &budgets_spent, &failed];
        cells.map(ToString::to_string).into()
    });
    let numbers =
        ["functions", "before", "after", "size", "executed", "of functions", "time (ms)", "out of budget", "failed"];
    Table::new(&["strategy"], &numbers, rows)
}

/// The size that each strategy leaves of each file.
pub(super) fn by_file(study: &Study) -> Table {
    let strategies = &study.settings.strategies;
    let rows = study.rows.chunk_by(|a, b| a.file == b.file).map(|rows| {
        let sizes = strategies.iter().map(|strategy| Totals::of(rows, strategy).size.to_string());
        [rows[0].file.clone()].into_iter().chain(sizes).collect()
    });
    Table::new(&["file"], strategies, rows)
}

/// For two strategies, in how many functions the first leaves fewer operations than the second.
/// The last column is for fewer than all others.
pub(super) fn wins(study: &Study) -> Vec<Vec<usize>> {
    let strategies = &study.settings.strategies;
    let mut wins = vec![vec![0; strategies.len() + 1]; strategies.len()];
    for rows in study.rows.chunk_by(|a, b| (&a.file, &a.function) == (&b.file, &b.function)) {
        let sizes: Vec<_> = strategies.iter().map(|it| rows.iter().find(|row| row.strategy == *it)?.after).collect();
        for (wins, ours) in wins.iter_mut().zip(&sizes) {
            let mut beaten = 0;
            for (count, theirs) in wins.iter_mut().zip(&sizes) {
                let beats = usize::from(ours.zip(*theirs).is_some_and(|(ours, theirs)| ours < theirs));
                *count += beats;
                beaten += beats;
            }
            wins[strategies.len()] += usize::from(beaten > 0 && beaten + 1 == strategies.len());
        }
    }
    wins
}

/// The rules that pay most come first.
pub(super) fn ranked_rules(study: &Study) -> Vec<&RuleUse> {
    let mut rules: Vec<_> = study.rules.iter().collect();
    rules.sort_by_key(|rule| Reverse((rule.uses, rule.merges, rule.matches)));
    rules
}

pub(super) fn rules(study: &Study) -> Table {
    let rows = ranked_rules(study).into_iter().map(|RuleUse { strategy, rule, matches, merges, nodes, uses }| {
        let cells: [&dyn fmt::Display; _] = [rule, strategy, matches, merges, nodes, uses];
        cells.map(ToString::to_string).into()
    });
    Table::new(&["rule", "strategy"], &["matches", "merges", "nodes", "uses"], rows)
}

/// One row for each file and strategy that failed.
pub(super) fn failures(study: &Study) -> Table {
    let mut seen = FxHashSet::default();
    let failed = study.rows.iter().filter(|row| row.error.is_some() && seen.insert((&row.file, &row.strategy)));
    let rows = failed.map(|row| [&row.file, &row.strategy].into_iter().chain(&row.error).cloned().collect());
    Table::new(&["file", "strategy", "error"], &[""; 0], rows)
}
