//! A study's plots, each a whole SVG document that also fits into the page.

mod charts;
mod svg;

use std::cmp::Reverse;
use std::path::Path;

use super::coverage::{Compared, Coverage};
use super::ratios::{Ratios, sums};
use super::study::{Row, Study};
use super::summary;
use charts::Mark;

const MAX_RULES: usize = 15;
const MAX_PROGRAMS: usize = 20;
/// In a function with fewer operations, one more or less is a large share.
const SMALL: u64 = 10;

/// Those for which the study has figures, by name.
pub fn plots(study: &Study) -> Vec<(String, String)> {
    let compared = Compared::new(study);
    let (size, executed) = (&compared.size, &compared.executed);
    let gains = |title, coverage: &Coverage, figures| {
        let marks = compared.marks(|strategy| gain(sums(coverage.rows(), strategy, figures)));
        charts::bars(title, &marks, |gain| format!("{gain:.1}%"), &coverage.caption())
    };
    let timed = compared.marks(|strategy| {
        // A list without passes has no place on a logarithmic axis.
        let time = Some(compared.milliseconds(strategy)).filter(|&time| time > 0.0)?;
        Some((time, gain(sums(size.rows(), strategy, Row::sizes))?))
    });
    let wins = "Functions that the row leaves smaller than the column";
    let plots = [
        ("size", gains("Operations removed from the code", size, Row::sizes)),
        ("executed", gains("Executed operations saved", executed, Row::executed)),
        ("spread", compared.spread()),
        ("time", charts::scatter("Operations removed, against time", timed, &size.caption())),
        ("wins", charts::matrix(wins, &compared.strategies, &compared.wins(), &size.caption())),
        ("rules", compared.rule_uses()),
    ];
    let mut plots: Vec<_> = plots.into_iter().filter_map(|(name, plot)| Some((name.to_owned(), plot?))).collect();
    plots.extend(compared.ratios().iter().map(|it| (format!("{}-by-program", it.key), compared.by_program(it))));
    plots
}

/// The percentage that is gone.
fn gain((before, after): (u64, u64)) -> Option<f64> {
    (before > 0).then(|| 100.0 * (1.0 - after as f64 / before as f64))
}

impl Compared<'_> {
    /// One for each strategy that has a value.
    fn marks<T>(&self, mut value: impl FnMut(&str) -> Option<T>) -> Vec<Mark<T>> {
        let mark = |(index, &label): (usize, &&str)| {
            Some(Mark { label: label.into(), colour: svg::colour(index), value: value(label)? })
        };
        self.strategies.iter().enumerate().filter_map(mark).collect()
    }

    fn by_program(&self, ratios: &Ratios) -> String {
        let files = &ratios.coverage.kept;
        let mut shown: Vec<usize> = (0..files.len()).collect();
        shown.sort_by_cached_key(|&at| Reverse(sums(files[at].rows.iter(), self.strategies[0], Row::sizes).0));
        shown.truncate(MAX_PROGRAMS);
        shown.sort_unstable();
        let mut groups = short_names(&shown.iter().map(|&at| files[at].name).collect::<Vec<_>>());
        groups.push("geometric mean".into());
        let series = self.marks(|strategy| {
            let column = self.strategies.iter().position(|&other| other == strategy)?;
            let rows = shown.iter().map(|&at| &ratios.by_file[at]).chain([&ratios.means]);
            Some(rows.map(|row| row[column].clone()).collect())
        });
        let mut notes = vec!["Lower is better.".to_owned()];
        if ratios.has_noise() {
            notes[0] += " A whisker is a 95% confidence interval, and a pale bar is within the noise.";
        }
        if shown.len() < files.len() {
            notes.push(format!("These are the {} largest programs. The mean is of all {}.", shown.len(), files.len()));
        }
        charts::grouped(&ratios.title, &groups, &series, &[notes, ratios.coverage.caption()].concat())
    }

    fn spread(&self) -> Option<String> {
        let marks = self.marks(|strategy| {
            let sizes = self.size.rows().filter(|row| row.strategy == strategy).filter_map(Row::sizes);
            let mut gains: Vec<_> = sizes.filter(|&(before, _)| before >= SMALL).filter_map(gain).collect();
            gains.sort_by(f64::total_cmp);
            Some(gains)
        });
        let count = marks.first()?.value.len();
        let notes = vec![
            format!("Of the {count} functions with at least {SMALL} operations."),
            "A box holds the middle half and marks the median. Its line runs from 5% of the functions to 95%.".into(),
        ];
        charts::boxes("Operations removed, function by function", &marks, &[notes, self.size.caption()].concat())
    }

    /// Strategies with the same rules would repeat every bar, so only the first is drawn.
    fn rule_uses(&self) -> Option<String> {
        let rules = summary::ranked_rules(self.study);
        let first = self.strategies.iter().position(|name| rules.iter().any(|rule| rule.strategy == *name))?;
        let own = rules.into_iter().filter(|rule| rule.uses > 0 && rule.strategy == self.strategies[first]);
        let marks = own.map(|it| Mark { label: it.rule.clone(), colour: svg::colour(first), value: it.uses as f64 });
        let title = format!("Uses of each rule by {}", self.strategies[first]);
        charts::bars(&title, &marks.take(MAX_RULES).collect::<Vec<_>>(), |uses| uses.to_string(), &[])
    }
}

/// The files' names without folder and extensions, or with as much as tells them apart.
fn short_names(paths: &[&str]) -> Vec<String> {
    let forms: [fn(&Path) -> Option<&std::ffi::OsStr>; 2] = [Path::file_prefix, Path::file_stem];
    for form in forms {
        let names = paths.iter().filter_map(|path| form(Path::new(path))).map(|name| name.display().to_string());
        let names: indexmap::IndexSet<_> = names.collect();
        if names.len() == paths.len() {
            return names.into_iter().collect();
        }
    }
    let mut folders = Path::new(paths[0]).ancestors().skip(1);
    let shared = folders.find(|folder| paths.iter().all(|path| Path::new(path).starts_with(folder)));
    let below = |path| Path::new(path).strip_prefix(shared?).ok();
    paths.iter().map(|path| below(path).unwrap_or(Path::new(path)).display().to_string()).collect()
}
