//! Alive2's `alive-tv`, which asks an SMT solver whether one version of a function refines another.

use std::io::Write;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use tempfile::NamedTempFile;

use crate::Error;

/// Loops are followed for two trips, and the solver gets two seconds for each question.
const FLAGS: &[&str] = &["--src-unroll=2", "--tgt-unroll=2", "--smt-to=2000"];

pub struct Alive {
    program: PathBuf,
    /// For one function.
    timeout: Duration,
}

/// Two versions of a module, ready for questions.
pub struct Versions<'a> {
    alive: &'a Alive,
    files: [NamedTempFile; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Correct,
    /// With what differs, and the arguments that show it.
    Wrong(String),
    /// It ran out of time, or met something that it does not model.
    Undecided,
}

impl Alive {
    pub fn find(timeout: Duration) -> Result<Alive, Error> {
        let missing =
            |_| Error::new("`--alive2` needs `alive-tv` on the PATH; build it from github.com/AliveToolkit/alive2");
        Ok(Alive { program: super::find("alive-tv").map_err(missing)?, timeout })
    }

    pub fn versions(&self, before: &str, after: &str) -> Result<Versions<'_>, Error> {
        let file = |text: &str| {
            let written = NamedTempFile::new().and_then(|mut file| file.write_all(text.as_bytes()).map(|()| file));
            written.map_err(|cause| Error::new(format_args!("cannot write a temporary file: {cause}")))
        };
        Ok(Versions { alive: self, files: [file(before)?, file(after)?] })
    }
}

impl Versions<'_> {
    /// Arguments that may be `undef` make questions much harder. If they are too hard, a fault is
    /// still looked for without those.
    pub fn judge(&self, function: &[u8]) -> Verdict {
        let function = format!("--func={}", String::from_utf8_lossy(function));
        match self.ask(&[&function]) {
            Verdict::Undecided if let wrong @ Verdict::Wrong(_) = self.ask(&[&function, "--disable-undef-input"]) => {
                wrong
            }
            verdict => verdict,
        }
    }

    fn ask(&self, flags: &[&str]) -> Verdict {
        let mut command = Command::new(&self.alive.program);
        command.args(FLAGS).args(flags).args(self.files.iter().map(NamedTempFile::path));
        let output = super::run(&mut command, &[], self.alive.timeout);
        output.map_or(Verdict::Undecided, |output| Verdict::of(&String::from_utf8_lossy(&output.stdout)))
    }
}

impl Verdict {
    fn of(report: &str) -> Verdict {
        let has = |summary: &str| report.lines().any(|line| line.trim().starts_with(summary));
        if !has("1 incorrect transformations") {
            return if has("1 correct transformations") { Verdict::Correct } else { Verdict::Undecided };
        }
        let fault = report.lines().find_map(|line| line.strip_prefix("ERROR: ")).unwrap_or("a fault");
        let example = report.lines().skip_while(|&line| line != "Example:").skip(1).take_while(|line| !line.is_empty());
        let arguments = example.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>();
        Verdict::Wrong(format!("Alive2 says \"{fault}\" on ({})", arguments.join(", ")))
    }
}

/// How many verdicts there were of each kind.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    correct: u64,
    wrong: u64,
    undecided: u64,
}

impl Tally {
    pub fn count(&mut self, verdict: &Verdict) {
        *match verdict {
            Verdict::Correct => &mut self.correct,
            Verdict::Wrong(_) => &mut self.wrong,
            Verdict::Undecided => &mut self.undecided,
        } += 1;
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "Alive2: {} correct, {} wrong, {} undecided", self.correct, self.wrong, self.undecided)
    }
}
