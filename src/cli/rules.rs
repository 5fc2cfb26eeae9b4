//! `eggvn rules`

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{FOUND, files};
use crate::prove::{self, Verdict, Z3};
use crate::rules::{Rule, RuleSet};
use crate::{Error, toolchain};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Print the rules by topic, one to a line
    List {
        /// Rule files [default: the built-in rules]
        files: Vec<PathBuf>,
    },
    /// Test each rule, and prove it if z3 is on the PATH
    Check {
        /// Rule files [default: the built-in rules]
        files: Vec<PathBuf>,
        /// Only test, even if z3 is on the PATH
        #[arg(long)]
        quick: bool,
        /// The steps that z3 may take for one rule at one width
        #[arg(long, value_name = "N", default_value_t = prove::DEFAULT_RLIMIT, value_parser = clap::value_parser!(u32).range(1..))]
        rlimit: u32,
    },
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let (Action::List { files: paths } | Action::Check { files: paths, .. }) = &args.action;
    let mut set = if paths.is_empty() { RuleSet::builtin() } else { RuleSet::empty() };
    for path in paths {
        set = set.with(&files::origin(path), &files::read_text(path)?, true)?;
    }
    let forms = set.forms();
    match args.action {
        Action::List { .. } => list(&forms).map(|()| ExitCode::SUCCESS),
        Action::Check { quick: true, .. } => check(&forms, None),
        Action::Check { rlimit, .. } => {
            let z3 = toolchain::find("z3").map(|program| Z3 { program, rlimit });
            check(&forms, z3.inspect_err(|_| files::tell("note: without z3 on the PATH, rules are only tested")).ok())
        }
    }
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

fn check(forms: &[Vec<&Rule>], z3: Option<Z3>) -> Result<ExitCode, Error> {
    let progress = ProgressBar::new(forms.iter().map(|form| form.len() as u64).sum());
    let check = |rule| prove::check(rule, z3.as_ref()).inspect(|_| progress.inc(1));
    let verdicts: Result<Vec<Vec<Verdict>>, Error> =
        forms.par_iter().with_max_len(1).map(|form| form.par_iter().copied().map(check).collect()).collect();
    progress.finish_and_clear();

    let (mut table, mut refutations) = (String::new(), String::new());
    let mut counts = indexmap::IndexMap::from([("proved", 0), ("tested", 0), ("false", 0)]);
    for (form, verdicts) in forms.iter().zip(verdicts?) {
        let (status, remark) = summarize(form, &verdicts);
        counts[status] += 1;
        _ = writeln!(table, "{status:<7} {:<28} {}{remark}", form[0].name, form[0].place());
        if let Some(Verdict::False(counterexample)) = verdicts.iter().find(|it| matches!(it, Verdict::False(_))) {
            _ = writeln!(refutations, "\n{counterexample}");
        }
    }
    let counted: Vec<_> = counts.iter().map(|(status, count)| format!("{count} {status}")).collect();
    let rules = if forms.len() == 1 { "rule" } else { "rules" };
    files::print(format!("{table}{refutations}\n{} {rules}: {}\n", forms.len(), counted.join(", ")))?;
    Ok(if counts["false"] > 0 { FOUND.into() } else { ExitCode::SUCCESS })
}

/// A form is proved at a width if all its alternatives are, in each combination where that is the widest.
fn summarize(form: &[&Rule], verdicts: &[Verdict]) -> (&'static str, String) {
    let (mut all_proved, mut all_tested, mut remark) = (BTreeSet::new(), BTreeSet::new(), String::new());
    for (rule, verdict) in form.iter().zip(verdicts) {
        let Verdict::Passed { proved, tested, applies } = verdict else { return ("false", String::new()) };
        all_proved.extend(proved.iter().map(|widths| rule.widest(widths)));
        all_tested.extend(tested.iter().map(|widths| rule.widest(widths)));
        if !applies {
            remark = "  (no input was found to which it applies)".into();
        }
    }
    let partly: Vec<u32> = all_proved.difference(&all_tested).copied().collect();
    if all_tested.is_empty() && !partly.is_empty() {
        return ("proved", remark);
    }
    if !partly.is_empty() {
        let run =
            |run: &[u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
        let runs: Vec<_> = partly.chunk_by(|a, b| a + 1 == *b).map(run).collect();
        _ = write!(remark, "  (proved only at widths {})", runs.join(", "));
    }
    ("tested", remark)
}
