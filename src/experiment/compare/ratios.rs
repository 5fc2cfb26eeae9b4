//! Each figure of a study as ratios, program by program, with their geometric means.

use super::coverage::{Compared, Coverage, File};
use super::statistics::Ratio;
use super::study::{Program, Row};
use super::table::Table;

pub struct Ratios<'c> {
    /// Fit for the name of a file.
    pub key: &'static str,
    pub title: String,
    pub coverage: &'c Coverage<'c>,
    /// For each kept file, one for each strategy that takes part.
    pub by_file: Vec<Vec<Option<Ratio>>>,
    pub means: Vec<Option<Ratio>>,
}

impl Compared<'_> {
    /// Those that the study has figures for.
    pub fn ratios(&self) -> Vec<Ratios<'_>> {
        let Some(&base) = self.strategies.first() else { return Vec::new() };
        let to_input = |key, title, coverage, figures: fn(&Row) -> Option<(u64, u64)>| {
            self.tabulate(key, format!("{title}, relative to the input"), coverage, |file, strategy| {
                let (before, after) = sums(file.rows.iter(), strategy, figures);
                Ratio::of(&[after as f64], &[before as f64])
            })
        };
        let to_base = |key, title, figures: fn(&Program) -> Vec<f64>| {
            self.tabulate(key, format!("{title}, relative to {base}"), &self.native, |file, strategy| {
                Ratio::of(&figures(file.program(strategy)?), &figures(file.program(base)?))
            })
        };
        let all = [
            to_input("size", "Operations in the code", &self.size, Row::sizes),
            to_input("executed", "Executed operations", &self.executed, Row::executed),
            to_base("code", "Bytes of machine code", |it| Vec::from_iter(it.code_bytes.map(|bytes| bytes as f64))),
            to_base("instructions", "Machine instructions", |it| Vec::from_iter(it.instructions.map(|sum| sum as f64))),
            to_base("seconds", "Running time", |it| it.samples.clone()),
        ];
        all.into_iter().filter(|ratios| ratios.means.iter().any(Option::is_some)).collect()
    }

    fn tabulate<'c>(
        &self,
        key: &'static str,
        title: String,
        coverage: &'c Coverage<'c>,
        ratio: impl Fn(&File, &str) -> Option<Ratio>,
    ) -> Ratios<'c> {
        let of_file = |file| self.strategies.iter().map(|strategy| ratio(file, strategy)).collect();
        let by_file: Vec<Vec<_>> = coverage.kept.iter().map(of_file).collect();
        let whole = || by_file.iter().filter(|ratios| ratios.iter().all(Option::is_some));
        let mean = |at: usize| Ratio::geometric_mean(&whole().flat_map(|ratios| &ratios[at]).collect::<Vec<_>>());
        Ratios { key, title, coverage, means: (0..self.strategies.len()).map(mean).collect(), by_file }
    }
}

impl<'s> File<'s> {
    fn program(&self, strategy: &str) -> Option<&'s Program> {
        self.programs.iter().find(|program| program.strategy == strategy)
    }
}

/// One strategy's figures before and after, summed.
pub fn sums<'r>(
    rows: impl Iterator<Item = &'r Row>,
    strategy: &str,
    figures: fn(&Row) -> Option<(u64, u64)>,
) -> (u64, u64) {
    let own = rows.filter(|row| row.strategy == strategy).filter_map(figures);
    own.fold((0, 0), |sum, (before, after)| (sum.0.saturating_add(before), sum.1.saturating_add(after)))
}

pub const NOISE: &str = "In brackets is the 95% confidence interval. A ~ marks a difference within the noise.";

pub fn cell(ratio: &Option<Ratio>) -> String {
    ratio.as_ref().map_or("-".into(), Ratio::to_string)
}

impl Ratios<'_> {
    pub fn has_noise(&self) -> bool {
        self.means.iter().flatten().any(|mean| mean.interval().is_some())
    }

    pub fn table(&self, strategies: &[&str]) -> Table {
        let names = self.coverage.kept.iter().map(|file| file.name).chain(["geometric mean"]);
        let rows = names.zip(self.by_file.iter().chain([&self.means]));
        let rows = rows.map(|(name, ratios)| [name.into()].into_iter().chain(ratios.iter().map(cell)).collect());
        let notes = self.has_noise().then(|| NOISE.into()).into_iter().chain(self.coverage.caption());
        Table::new(&self.title, &["file"], strategies, rows).with_notes(notes)
    }
}
