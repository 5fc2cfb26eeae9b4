//! The folder in which `fuzz` and `diff` leave what they find: reduced, ready to report, and grouped.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;

use super::files;
use super::options::PipelineOptions;
use crate::Error;
use crate::fuzz::{self, Failure, Kind};

/// While a hang is reduced, a run that takes this long counts as one.
const SHORT_WAIT: Duration = Duration::from_secs(1);

pub struct Findings<'a> {
    folder: &'a Path,
    options: &'a PipelineOptions,
    /// The files of each kind and likely cause.
    groups: IndexMap<(&'static str, String), Vec<PathBuf>>,
}

#[derive(Clone)]
pub struct Finding {
    pub source: String,
    pub passes: String,
    pub failure: Failure,
    /// The passes that these were held against.
    pub against: Option<String>,
    /// Where it came from, as in `seed: 7`.
    pub origin: String,
}

impl<'a> Findings<'a> {
    pub fn new(folder: &'a Path, options: &'a PipelineOptions) -> Self {
        Findings { folder, options, groups: IndexMap::new() }
    }

    /// Saves `finding` as `NAME.ll`, cut down to what it needs. `check` says how a module fails, if it does.
    pub fn keep(
        &mut self,
        name: &str,
        finding: Finding,
        check: impl Fn(&str) -> Result<Option<Failure>, Error>,
    ) -> Result<(PathBuf, Failure), Error> {
        // First as it is, in case reducing it is cut short.
        self.save(name, &finding)?;
        let finding =
            if finding.failure.kind == Kind::Hang { self.reduce_hang(finding)? } else { reduce(finding, check) };
        let path = self.save(name, &finding)?;
        let group = (finding.failure.kind.label(), finding.failure.likely_cause(&finding.source));
        self.groups.entry(group).or_default().push(path.clone());
        Ok((path, finding.failure))
    }

    fn reduce_hang(&self, finding: Finding) -> Result<Finding, Error> {
        let (hasty, patient) = (
            self.options.pipeline_from(&self.options.registry_waiting(SHORT_WAIT)?, finding.culprit())?,
            self.options.pipeline(finding.culprit())?,
        );
        let hangs = |pipeline, source: &str| fuzz::optimize(pipeline, source).is_err_and(|it| it.kind == Kind::Hang);
        let source = fuzz::reduce(&finding.source, |source| Ok(hangs(&hasty, source)))?;
        Ok(if hangs(&patient, &source) { Finding { source, ..finding } } else { finding })
    }

    /// Writes the module, and beside it what the passes made of it.
    pub fn save(&self, name: &str, finding: &Finding) -> Result<PathBuf, Error> {
        fs::create_dir_all(self.folder)
            .map_err(|cause| Error::new(format_args!("cannot make {}: {cause}", self.folder.display())))?;
        let Finding { source, passes, failure, against, origin } = finding;
        let (command, tool) = self.reproduction(finding.culprit())?;
        let against = against.as_ref().filter(|_| failure.kind == Kind::MissedEquality);
        let against = against.map(|rival| format!("against: {rival}\n")).unwrap_or_default();
        let header = format!(
            "RUN: {command}\nfinding: {}\n{failure}\ntool: {tool}\npasses: {passes}\n{against}{origin}",
            failure.kind.label()
        );
        let mut text: String = header.lines().map(|line| format!("; {line}\n")).collect();
        source.lines().filter(|line| !line.is_empty()).for_each(|line| _ = writeln!(text, "{line}"));
        if let Some(output) = &failure.output {
            files::write(&self.folder.join(format!("{name}.out")), output)?;
        }
        let path = self.folder.join(format!("{name}.ll"));
        files::write(&path, text).map(|()| path)
    }

    /// The command that runs `passes` on the file `%s`, and the versions of the programs in it.
    fn reproduction(&self, passes: &str) -> Result<(String, String), Error> {
        let quoted = |word: &str| shlex::try_quote(word).map_or(word.into(), |quoted| quoted.into_owned());
        let mut versions = vec![format!("eggvn {}", env!("CARGO_PKG_VERSION"))];
        let pipeline = self.options.pipeline(passes)?;
        let names: Vec<&str> = pipeline.pass_names().collect();
        if names.contains(&"llvm") {
            versions.splice(..0, self.options.registry()?.opt.version());
        }
        let command = match passes.trim().strip_prefix("llvm<").and_then(|rest| rest.strip_suffix('>')) {
            Some(llvm) if names.len() == 1 => format!("opt -S -passes={} %s", quoted(llvm)),
            _ => {
                let flags: String = self.options.words().iter().map(|flag| format!(" {}", quoted(flag))).collect();
                format!("eggvn opt %s --passes {}{flags}", quoted(passes))
            }
        };
        Ok((command, versions.join(", ")))
    }

    pub fn count(&self) -> usize {
        self.groups.values().map(Vec::len).sum()
    }

    /// A line for each group, if there is more than one finding.
    pub fn summary(&self) -> String {
        if self.count() < 2 {
            return String::new();
        }
        let mut text = String::from("by likely cause:\n");
        for ((kind, cause), paths) in &self.groups {
            _ = writeln!(text, "{:>4} {kind}: {cause}; see {}", paths.len(), paths[0].display());
        }
        text
    }
}

impl Finding {
    /// The passes that failed.
    fn culprit(&self) -> &str {
        self.failure.rival.as_deref().unwrap_or(&self.passes)
    }
}

/// An input that cannot be read stays as it is.
fn reduce(finding: Finding, check: impl Fn(&str) -> Result<Option<Failure>, Error>) -> Finding {
    let mut failure = finding.failure.clone();
    let reduced = fuzz::reduce(&finding.source, |source| {
        Ok(check(source)?.filter(|again| again.is_like(&failure)).map(|again| failure = again).is_some())
    });
    match reduced {
        Ok(source) => Finding { source, failure, ..finding },
        Err(_) => finding,
    }
}
