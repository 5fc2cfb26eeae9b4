//! `eggvn diff`

use std::path::PathBuf;
use std::process::ExitCode;

use super::experiment::{self, ExperimentOptions};
use super::{FOUND, REFUSED, files};
use crate::Error;
use crate::experiment::diff::{Diff, Findings};

#[derive(clap::Args)]
pub struct Args {
    /// Modules, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The strategy under test: a list of passes, or `llvm:PASSES` for the real `opt`
    #[arg(long, value_name = "S", default_value = "egraph")]
    left: String,
    /// The strategy that it should match
    #[arg(long, value_name = "S", default_value = "newgvn")]
    right: String,
    /// On how many sets of arguments the interpreter runs each function
    #[arg(long, value_name = "N", default_value_t = 16)]
    runs: u32,
    #[command(flatten)]
    options: ExperimentOptions,
}

#[derive(Default)]
struct Tally {
    functions: usize,
    only: [usize; 2],
    run: usize,
    wrong: [usize; 2],
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let options = &args.options;
    options.pipeline.start_threads()?;
    let sides = [options.contender(&args.left)?, options.contender(&args.right)?];
    let diff = Diff { sides, clean_up: options.clean_up()?, runs: args.runs };
    let paths = experiment::gather_modules(&args.inputs)?;
    let progress = experiment::progress(paths.len());
    let (mut tally, mut failed) = (Tally::default(), 0);
    for path in progress.wrap_iter(paths.iter()) {
        let file = files::origin(path);
        progress.set_message(file.clone());
        let locate = |cause| Error::new(format_args!("{file}: {cause}"));
        match files::read_module(path).and_then(|module| diff.run(&module).map_err(locate)) {
            Ok(all) => {
                let lines: String = all.iter().map(|findings| tally.add(&diff, &file, findings)).collect();
                progress.suspend(|| files::print(lines))?;
            }
            Err(error) => {
                progress.suspend(|| files::tell(error));
                failed += 1;
            }
        }
    }
    progress.finish_and_clear();
    if failed < paths.len() {
        files::print(tally.summary(&diff))?;
    }
    let has_found = tally.only[1] > 0 || tally.wrong != [0, 0];
    Ok(if failed > 0 {
        REFUSED
    } else if has_found {
        FOUND
    } else {
        0
    }
    .into())
}

impl Tally {
    /// Returns the lines that one function gets.
    fn add(&mut self, diff: &Diff, file: &str, findings: &Findings) -> String {
        let Findings { function, only, spent, was_run, wrong } = findings;
        self.functions += 1;
        self.run += usize::from(*was_run);
        let mut lines = only[1].clone();
        if !lines.is_empty() && !spent.is_empty() {
            lines.push(format!("note: {} ran out of budget ({})", diff.sides[0].name, spent.join(", ")));
        }
        for (side, place) in ["left", "right"].into_iter().enumerate() {
            self.only[side] += only[side].len();
            self.wrong[side] += usize::from(wrong[side].is_some());
            let name = &diff.sides[side].name;
            lines.extend(wrong[side].iter().map(|how| format!("the {place} side, {name}, is wrong: {how}")));
        }
        lines.into_iter().map(|line| format!("{file}: @{function}: {line}\n")).collect()
    }

    fn summary(&self, diff: &Diff) -> String {
        let Tally { functions, only: [ours, theirs], run, wrong } = self;
        let [left, right] = diff.sides.each_ref().map(|side| &side.name);
        let found = match diff.compares_proofs() {
            true => format!(
                "equalities that {left} misses and {right} proves: {theirs}\nequalities that only {left} proves: {ours}"
            ),
            false => format!(
                "functions that {left} leaves larger than {right}: {theirs}\nfunctions that {left} leaves smaller: {ours}"
            ),
        };
        let [left_wrong, right_wrong] = wrong;
        format!(
            "{found}\nfunctions run: {run} of {functions}; wrong on the left: {left_wrong}, on the right: {right_wrong}\n"
        )
    }
}
