//! Sums of a study's rows, and the tables that show them.

use std::cmp::Reverse;
use std::fmt::Display;

use super::coverage::Compared;
use super::ratios::{NOISE, cell, sums};
use super::statistics::Ratio;
use super::study::{Program, Row, RuleUse, Study};
use super::table::Table;

fn cells<const N: usize>(cells: [&dyn Display; N]) -> Vec<String> {
    cells.map(ToString::to_string).into()
}

impl Compared<'_> {
    /// In the files that all finished.
    pub fn milliseconds(&self, strategy: &str) -> f64 {
        sums(self.size.rows(), strategy, |row| Some((0, row.time_us?))).1 as f64 / 1e3
    }

    /// The strategies side by side.
    pub fn overview(&self) -> Table {
        let rows = self.study.settings.strategies.iter().map(|strategy| {
            let is_done = |row: &&Row| row.strategy == *strategy && row.error.is_none();
            let ratio = |(before, after): (u64, u64)| cell(&Ratio::of(&[after as f64], &[before as f64]));
            let size = sums(self.size.rows(), strategy, Row::sizes);
            cells([
                strategy,
                &self.size.rows().filter(is_done).count(),
                &size.0,
                &size.1,
                &ratio(size),
                &ratio(sums(self.executed.rows(), strategy, Row::executed)),
                &self.executed.rows().filter(is_done).count(),
                &format!("{:.1}", self.milliseconds(strategy)),
                &self.size.rows().filter(is_done).filter(|row| row.budget_spent).count(),
                &self.study.rows.iter().filter(|row| row.strategy == *strategy && row.error.is_some()).count(),
            ])
        });
        let numbers = [
            "functions",
            "before",
            "after",
            "size",
            "executed",
            "of functions",
            "time (ms)",
            "out of budget",
            "failed",
        ];
        Table::new("Sums over all functions", &["strategy"], &numbers, rows).with_notes(self.notes())
    }

    /// The geometric means of the native figures, if there are any.
    pub fn native_overview(&self) -> Option<Table> {
        let base = self.strategies.first().filter(|_| !self.native.kept.is_empty())?;
        let all = self.ratios();
        let rows = self.strategies.iter().enumerate().map(|(at, strategy)| {
            let mean = |key| all.iter().find(|ratios| ratios.key == key).map_or("-".into(), |it| cell(&it.means[at]));
            cells([strategy, &self.native.kept.len(), &mean("code"), &mean("instructions"), &mean("seconds")])
        });
        let table = Table::new("Native code", &["strategy"], &["programs", "code", "instructions", "seconds"], rows);
        Some(table.with_notes([format!("These are geometric means of the ratios to {base}."), NOISE.into()]))
    }

    /// What was measured of each executable.
    pub fn programs(&self) -> Table {
        let programs = self.native.kept.iter().flat_map(|file| file.programs).filter(|it| it.error.is_none());
        let rows = programs.map(|Program { file, strategy, code_bytes, instructions, seconds, margin, .. }| {
            let count = |count: &Option<u64>| count.map_or("-".into(), |count| count.to_string());
            let time = |time: &Option<f64>| time.map_or("-".into(), |time| format!("{time:.4}"));
            cells([file, strategy, &count(code_bytes), &count(instructions), &time(seconds), &time(margin)])
        });
        let numbers = ["code (bytes)", "instructions", "seconds", "margin (95%)"];
        Table::new("Each executable", &["file", "strategy"], &numbers, rows)
    }

    /// One row for each file and figure, with the reason.
    pub fn left_out(&self) -> Table {
        let mut rows = Vec::new();
        for (figure, coverage) in self.coverages() {
            rows.extend(coverage.left_out.iter().map(|(file, reason)| cells([&figure, file, reason])));
        }
        Table::new("What is left out", &["figure", "file", "reason"], &[], rows.into_iter())
    }

    /// For two strategies, in how many functions the first leaves fewer operations than the second.
    /// The last column is for fewer than all others.
    pub fn wins(&self) -> Vec<Vec<usize>> {
        let strategies = &self.strategies;
        let mut wins = vec![vec![0; strategies.len() + 1]; strategies.len()];
        for rows in self.size.kept.iter().flat_map(|file| file.rows.chunk_by(|a, b| a.function == b.function)) {
            let sizes: Vec<_> =
                strategies.iter().map(|it| rows.iter().find(|row| row.strategy == *it)?.after).collect();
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
}

/// What each label stands for.
pub fn definitions(study: &Study) -> Table {
    let rows = study.settings.definitions.iter().map(|(label, text)| cells([label, text]));
    Table::new("The labels", &["label", "passes and flags"], &[], rows)
}

/// The rules that pay most come first.
pub fn ranked_rules(study: &Study) -> Vec<&RuleUse> {
    let mut rules: Vec<_> = study.rules.iter().collect();
    rules.sort_by_key(|rule| Reverse((rule.uses, rule.merges, rule.matches)));
    rules
}

pub fn rules(study: &Study) -> Table {
    let rows = ranked_rules(study).into_iter().map(|RuleUse { strategy, rule, matches, merges, nodes, uses }| {
        cells([rule, strategy, matches, merges, nodes, uses])
    });
    Table::new("Rules", &["rule", "strategy"], &["matches", "merges", "nodes", "uses"], rows)
}

/// One row for each file and strategy that failed.
pub fn failures(study: &Study) -> Table {
    let mut seen = rustc_hash::FxHashSet::default();
    let failed = study.rows.iter().filter(|row| row.error.is_some() && seen.insert((&row.file, &row.strategy)));
    let rows = failed.map(|row| [&row.file, &row.strategy].into_iter().chain(&row.error).cloned().collect());
    Table::new("Failures", &["file", "strategy", "error"], &[], rows)
}

/// What the command prints.
pub fn overview(study: &Study) -> String {
    let compared = Compared::new(study);
    let tables = [compared.overview()].into_iter().chain(compared.native_overview());
    tables.map(|table| table.to_string()).collect::<Vec<_>>().join("\n")
}

/// The tables for a paper.
fn paper_tables(study: &Study) -> Vec<Table> {
    let compared = Compared::new(study);
    let mut tables = vec![definitions(study), compared.overview()];
    tables.extend(compared.native_overview());
    tables.extend(compared.ratios().iter().map(|ratios| ratios.table(&compared.strategies)));
    tables.push(compared.programs());
    tables.retain(|table| !table.rows.is_empty());
    tables
}

pub fn markdown(study: &Study) -> String {
    paper_tables(study).iter().map(Table::markdown).collect::<Vec<_>>().join("\n")
}

pub fn latex(study: &Study) -> String {
    let tables = paper_tables(study).into_iter().map(|table| format!("\n{}", table.latex()));
    format!("% These need \\usepackage{{booktabs}}.\n{}", tables.collect::<String>())
}
