//! `eggvn rules check`

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::ExitCode;

use indicatif::ProgressBar;
use rayon::prelude::*;

use super::Files;
use crate::cli::{FOUND, files};
use crate::prove::{self, Method, Verdict, Z3, solver::Theory};
use crate::rules::Rule;
use crate::{Error, toolchain};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    files: Files,
    /// Only test, even if z3 is on the PATH
    #[arg(long)]
    quick: bool,
    /// The steps that z3 may take for one rule at one width
    #[arg(long, value_name = "N", default_value_t = prove::DEFAULT_RLIMIT, value_parser = clap::value_parser!(u32).range(1..))]
    rlimit: u32,
    /// Ask z3 only about these widths, which is much quicker
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    widths: Vec<u32>,
}

pub fn run(Args { files, quick, rlimit, widths }: Args) -> Result<ExitCode, Error> {
    let set = files.read()?;
    if quick {
        return check(&set.forms(), None);
    }
    let z3 = toolchain::find("z3").map(|program| Z3 { program, rlimit, widths });
    check(&set.forms(), z3.inspect_err(|_| files::tell("note: without z3 on the PATH, rules are only tested")).ok())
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
        *counts.entry(status).or_default() += 1;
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
    let mut methods = BTreeSet::new();
    for (rule, verdict) in form.iter().zip(verdicts) {
        let evidence = match verdict {
            _ if verdicts.iter().any(|it| matches!(it, Verdict::False(_))) => return ("false", String::new()),
            Verdict::Passed(evidence) => evidence,
            _ => return ("assumed", "  (taken on trust)".into()),
        };
        all_proved.extend(evidence.proved.iter().map(|widths| rule.widest(widths)));
        all_tested.extend(evidence.tested.iter().map(|widths| rule.widest(widths)));
        methods.extend(&evidence.methods);
        if !evidence.applies {
            remark = "  (no input was found to which it applies)".into();
        }
    }
    let partly: Vec<u32> = all_proved.difference(&all_tested).copied().collect();
    if all_tested.is_empty() && !partly.is_empty() {
        let ways: Vec<_> = methods.into_iter().map(describe).collect();
        return ("proved", format!("  ({}){remark}", ways.join("; ")));
    }
    if !partly.is_empty() {
        let run =
            |run: &[u32]| if let [first, .., last] = run { format!("{first}-{last}") } else { run[0].to_string() };
        let runs: Vec<_> = partly.chunk_by(|a, b| a + 1 == *b).map(run).collect();
        _ = write!(remark, "  (proved only at widths {})", runs.join(", "));
    } else if verdicts.iter().all(|it| matches!(it, Verdict::Passed(evidence) if !evidence.proved.is_empty())) {
        remark += "  (proved only at some combinations of widths)";
    }
    ("tested", remark)
}

fn describe(method: Method) -> &'static str {
    match method {
        Method::Polynomials => "as polynomials, for every width",
        Method::Solver(Theory::Bits) => "bit by bit",
        Method::Solver(Theory::Integers) => "over the integers",
        Method::Solver(Theory::Reals) => "over the reals",
    }
}
