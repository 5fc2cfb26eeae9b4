//! Which files a figure covers.
//!
//! Sums over different files cannot be compared. So a file counts only if every strategy has the
//! figure for it, and each that does not is listed with the reason.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::study::{Program, Row, Study};

pub const NO_MAIN: &str = "there is no @main";
/// How many files a note names for one reason, and how many reasons it gives.
const NAMED: usize = 5;

/// One file's part of a study.
#[derive(Clone, Copy)]
pub struct File<'s> {
    pub name: &'s str,
    pub rows: &'s [Row],
    pub programs: &'s [Program],
}

#[derive(Default)]
pub struct Coverage<'s> {
    pub kept: Vec<File<'s>>,
    /// Each file's name, and why.
    pub left_out: Vec<(&'s str, String)>,
}

/// A study, cut down to what can be compared.
pub struct Compared<'s> {
    pub study: &'s Study,
    /// Those that finished any file. One that never did would leave nothing to compare the others on.
    pub strategies: Vec<&'s str>,
    pub size: Coverage<'s>,
    pub executed: Coverage<'s>,
    pub native: Coverage<'s>,
}

impl<'s> Compared<'s> {
    pub fn new(study: &'s Study) -> Self {
        let has_finished = |name: &&str| study.rows.iter().any(|row| row.strategy == *name && row.error.is_none());
        let strategies: Vec<_> = study.settings.strategies.iter().map(String::as_str).filter(has_finished).collect();
        let takes_part = |name: &str| strategies.is_empty() || strategies.contains(&name);
        let programs = study.programs.chunk_by(|a, b| a.file == b.file);
        let programs: FxHashMap<_, _> = programs.map(|programs| (&programs[0].file, programs)).collect();
        let files = study.rows.chunk_by(|a, b| a.file == b.file).map(|rows| {
            let programs = programs.get(&rows[0].file).copied().unwrap_or_default();
            File { name: &rows[0].file, rows, programs }
        });
        let all = Coverage { kept: files.collect(), left_out: Vec::new() };

        let size = all.without(|file| {
            let failed = file.rows.iter().find(|row| row.error.is_some() && takes_part(&row.strategy))?;
            let cause = failed.error.clone()?;
            // A file that cannot be read has no sizes, and is no strategy's fault.
            Some(if failed.before.is_none() { cause } else { format!("{} failed: {cause}", failed.strategy) })
        });
        let reasons: FxHashMap<_, _> = study.not_executed.iter().map(|it| (it.file.as_str(), &it.reason)).collect();
        let executed = size.without(|file| {
            file.rows.iter().find(|row| row.executed_after.is_none() && takes_part(&row.strategy))?;
            Some(reasons.get(file.name).map_or("the interpreter did not finish it".into(), |&reason| reason.clone()))
        });
        let native = size.without(|file| {
            let failed = file.programs.iter().find(|program| program.error.is_some() && takes_part(&program.strategy));
            if file.programs.is_empty() { Some(NO_MAIN.into()) } else { failed?.error.clone() }
        });
        Compared { study, strategies, size, executed, native }
    }

    /// Each kind of figure that the study was asked for, by name.
    pub fn coverages(&self) -> Vec<(&'static str, &Coverage<'s>)> {
        let settings = &self.study.settings;
        let mut all = vec![("size", &self.size)];
        all.extend((settings.steps > 0).then_some(("executed", &self.executed)));
        all.extend(settings.native.as_ref().map(|_| ("native", &self.native)));
        all
    }

    /// Lines that say what is left out, and why.
    pub fn notes(&self) -> Vec<String> {
        let absent = self.study.settings.strategies.iter().filter(|name| !self.strategies.contains(&name.as_str()));
        let mut notes: Vec<_> = absent.map(|name| format!("{name} finished no file, and is left out.")).collect();
        for (index, (figure, coverage)) in self.coverages().into_iter().enumerate() {
            // What has no size has no other figure either, and is named once.
            let own = &coverage.left_out[if index == 0 { 0 } else { self.size.left_out.len() }..];
            if !own.is_empty() {
                notes.push(format!("{figure} covers {}. Left out for all strategies:", coverage.share()));
                notes.extend(by_reason(own));
            }
        }
        notes
    }
}

impl<'s> Coverage<'s> {
    /// Also leaves out each file for which `objection` has a reason.
    fn without(&self, objection: impl Fn(&File<'s>) -> Option<String>) -> Self {
        let mut fewer = Coverage { kept: Vec::new(), left_out: self.left_out.clone() };
        for file in &self.kept {
            match objection(file) {
                Some(reason) => fewer.left_out.push((file.name, reason)),
                None => fewer.kept.push(*file),
            }
        }
        fewer
    }

    pub fn rows(&self) -> impl Iterator<Item = &'s Row> {
        self.kept.iter().flat_map(|file| file.rows)
    }

    pub fn share(&self) -> String {
        let all = self.kept.len() + self.left_out.len();
        format!("{} of {all} file{}", self.kept.len(), if all == 1 { "" } else { "s" })
    }

    /// The lines beneath a plot or a table. There are none if it covers all files.
    pub fn caption(&self) -> Vec<String> {
        if self.left_out.is_empty() {
            return Vec::new();
        }
        [vec![format!("It covers {}. Left out for all strategies:", self.share())], by_reason(&self.left_out)].concat()
    }
}

fn by_reason(left_out: &[(&str, String)]) -> Vec<String> {
    let mut groups = IndexMap::<&str, Vec<&str>>::new();
    left_out.iter().for_each(|(file, reason)| groups.entry(reason).or_default().push(file));
    let line = |(reason, files): (&&str, &Vec<&str>)| match files[..] {
        [file] if reason.starts_with(file) => format!("  {reason}"),
        _ if files.len() > NAMED => format!("  {} files: {reason}", files.len()),
        _ => format!("  {}: {reason}", files.join(", ")),
    };
    let mut lines: Vec<_> = groups.iter().take(NAMED).map(line).collect();
    let more: usize = groups.values().skip(NAMED).map(Vec::len).sum();
    lines.extend((more > 0).then(|| format!("  {more} more, for other reasons")));
    lines
}
