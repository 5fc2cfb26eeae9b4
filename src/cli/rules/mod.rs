//! `eggvn rules`

mod check;
mod learn;
mod why;

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use super::files;
use crate::Error;
use crate::rules::{Rule, RuleSet};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the rules by topic, one to a line
    List(Files),
    /// Test each rule, and prove it if z3 is on the PATH
    Check(check::Args),
    /// Show where a rule fired, or where it came close and what stopped it
    Why(why::Args),
    /// Write proved rules for what a teacher finds in programs and the e-graph does not
    Learn(learn::Args),
}

#[derive(clap::Args)]
struct Files {
    /// Rule files [default: the built-in rules]
    files: Vec<PathBuf>,
}

impl Files {
    fn read(&self) -> Result<RuleSet, Error> {
        let mut set = if self.files.is_empty() { RuleSet::builtin() } else { RuleSet::empty() };
        for path in &self.files {
            set = set.with(&files::origin(path), &files::read_text(path)?, true)?;
        }
        set.warnings.iter().for_each(|warning| files::tell(format_args!("warning: {warning}")));
        Ok(set)
    }
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    match args.action {
        Action::List(files) => list(&files.read()?.forms())?,
        Action::Check(args) => return check::run(args),
        Action::Why(args) => why::run(args)?,
        Action::Learn(args) => learn::run(args)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// The list is itself a rule file.
fn list(forms: &[Vec<&Rule>]) -> Result<(), Error> {
    let mut text = String::new();
    for file in forms.chunk_by(|a, b| a[0].origin == b[0].origin) {
        _ = writeln!(text, "; {} ({})", file[0][0].topic, file[0][0].origin);
        file.iter().for_each(|form| _ = writeln!(text, "{}", form[0].text));
    }
    files::print(text)
}
