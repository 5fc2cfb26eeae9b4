//! `eggvn diff`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::experiment::{self, ExperimentOptions};
use super::findings::{self, Finding};
use super::{FOUND, REFUSED, files};
use crate::Error;
use crate::experiment::diff::{Diff, Findings};
use crate::fuzz::{self, Failure, Kind};
use crate::ir::Module;
use crate::toolchain::alive::{self, Alive};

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
    /// Have Alive2's `alive-tv` judge each function too
    #[arg(long)]
    alive2: bool,
    /// Reduce each miss, wrong result, crash and hang, and save it in this folder
    #[arg(long, value_name = "FOLDER")]
    save: Option<PathBuf>,
    #[command(flatten)]
    options: ExperimentOptions,
}

#[derive(Default)]
struct Tally {
    functions: usize,
    only: [usize; 2],
    run: usize,
    wrong: [usize; 2],
    verdicts: alive::Tally,
}

/// What can be amiss with one function.
#[derive(Clone, Copy)]
enum Symptom {
    Miss,
    /// The output of this side is wrong.
    Wrong(usize),
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let options = &args.options;
    options.pipeline.start_threads()?;
    let sides = [options.contender(&args.left)?, options.contender(&args.right)?];
    let alive = args.alive2.then(|| Alive::find(options.pipeline.time_limit())).transpose()?;
    let diff = Diff { sides, clean_up: options.clean_up()?, runs: args.runs, alive };
    let mut saved = args.save.as_deref().map(|folder| findings::Findings::new(folder, &options.pipeline));
    let paths = experiment::gather_modules(&args.inputs)?;
    let progress = experiment::progress(paths.len());
    let (mut tally, mut failed) = (Tally::default(), 0);
    for path in progress.wrap_iter(paths.iter()) {
        let file = files::origin(path);
        progress.set_message(file.clone());
        let locate = |cause| Error::new(format_args!("{file}: {cause}"));
        let module = files::read_module(path);
        let outcome = module.as_ref().map_err(Error::clone).and_then(|module| diff.run(module).map_err(locate));
        match &outcome {
            Ok(all) => {
                let lines: String = all.iter().map(|findings| tally.add(&diff, &file, findings)).collect();
                progress.suspend(|| files::print(lines))?;
            }
            Err(error) => {
                progress.suspend(|| files::tell(error));
                failed += 1;
            }
        }
        if let Some((saved, module)) = saved.as_mut().zip(module.ok()) {
            progress.suspend(|| save(&diff, path, &module, outcome.as_deref().ok(), saved))?;
        }
    }
    progress.finish_and_clear();
    files::print(saved.map(|saved| saved.summary()).unwrap_or_default())?;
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

/// Saves what the functions of one module show, or with `None` what made a side fail on it.
fn save(
    diff: &Diff,
    path: &Path,
    module: &Module,
    all: Option<&[Findings]>,
    saved: &mut findings::Findings,
) -> Result<(), Error> {
    let source = &module.ctx.source;
    let mut keep = |side: usize, failure, check: &dyn Fn(&str) -> Option<Failure>| {
        let name = format!("{}-{}", path.file_stem().unwrap_or_default().display(), saved.count() + 1);
        let (passes, origin) = (
            diff.sides[side].list.clone(),
            format!("from: {}, by {}", files::origin(path), diff.sides[side].definition),
        );
        let against = Some(diff.sides[1 - side].list.clone());
        let finding = Finding { source: source.clone(), passes, failure, against, origin };
        let (path, _) = saved.keep(&name, finding, |source| Ok(check(source)))?;
        files::print(format!("  saved as {}\n", path.display()))
    };
    let Some(all) = all else {
        return diff.sides.iter().enumerate().try_for_each(|(side, contender)| {
            let check = |source: &str| fuzz::optimize(&contender.pipeline, source).err();
            check(source).map_or(Ok(()), |failure| keep(side, failure, &check))
        });
    };
    for findings in all {
        for symptom in [Symptom::Miss, Symptom::Wrong(0), Symptom::Wrong(1)] {
            let Some(failure) = symptom.shown_by(findings) else { continue };
            let check = |source: &str| {
                let all = diff.run(&crate::read("candidate", source).ok()?).ok()?;
                let failure = symptom.shown_by(all.iter().find(|it| it.function == findings.function)?)?;
                let output = fuzz::optimize(&diff.sides[symptom.side()].pipeline, source).ok()?;
                Some(Failure { output: Some(output.ctx.source.clone()), ..failure })
            };
            keep(symptom.side(), check(source).unwrap_or(failure), &check)?;
        }
    }
    Ok(())
}

impl Symptom {
    fn side(self) -> usize {
        if let Symptom::Wrong(side) = self { side } else { 0 }
    }

    fn shown_by(self, findings: &Findings) -> Option<Failure> {
        let (kind, how) = match self {
            Symptom::Miss => (Kind::MissedEquality, findings.only[1].first()?),
            Symptom::Wrong(side) => (Kind::Miscompile, findings.wrong[side].as_ref()?),
        };
        Some(kind.because(format_args!("in @{}, {how}", findings.function)))
    }
}

impl Tally {
    /// Returns the lines that one function gets.
    fn add(&mut self, diff: &Diff, file: &str, findings: &Findings) -> String {
        let Findings { function, only, spent, was_run, wrong, verdicts } = findings;
        verdicts.iter().for_each(|verdict| self.verdicts.count(verdict));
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
        let Tally { functions, only: [ours, theirs], run, wrong, verdicts } = self;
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
        let alive = if diff.alive.is_some() { format!("{verdicts}\n") } else { String::new() };
        format!(
            "{found}\nfunctions run: {run} of {functions}; wrong on the left: {left_wrong}, on the right: {right_wrong}\n{alive}"
        )
    }
}
