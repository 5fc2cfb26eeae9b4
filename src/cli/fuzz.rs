//! `eggvn fuzz`

use std::fs;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::options::PipelineOptions;
use super::{FOUND, files};
use crate::fuzz::{self, Failure, Tally, Trial};
use crate::{Error, Registry};

/// A program takes milliseconds, so one that takes this long never ends.
const PATIENCE: Duration = Duration::from_secs(120);
/// Where no bar can be drawn, a line reports progress after this many programs.
const MILESTONE: u64 = 10_000;

#[derive(clap::Args)]
pub struct Args {
    /// The seed of the first program; the others count up from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How many programs to try
    #[arg(long, value_name = "N", default_value_t = 1000)]
    count: u64,
    /// The passes, or `random` for another order and other options with each seed
    #[arg(long, value_name = "LIST", default_value = "default")]
    passes: String,
    /// Also require the last pass to prove every equality that this strategy proves
    #[arg(long, value_name = "STRATEGY")]
    covers: Option<String>,
    /// Try this module, on other arguments with each seed, in place of generated ones
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Where failures are saved
    #[arg(long, value_name = "FOLDER", default_value = "fuzz-failures")]
    save: PathBuf,
    /// Stop after this many failures
    #[arg(long, value_name = "N", default_value = "1")]
    failures: NonZeroUsize,
    /// Print the program of `--seed`, and test nothing
    #[arg(long, conflicts_with = "input")]
    print: bool,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

struct Campaign {
    args: Args,
    /// The text of `--input`.
    input: Option<String>,
    registry: Registry,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    if args.print {
        return files::print(fuzz::generate(args.seed)).map(|()| ExitCode::SUCCESS);
    }
    args.pipeline.start_threads()?;
    let input = args.input.as_deref().map(files::read_module).transpose()?.map(|module| module.ctx.source.clone());
    let campaign = Arc::new(Campaign { registry: args.pipeline.registry()?.clone(), args, input });
    campaign.check_usage()?;
    let workers = campaign.start_workers()?;

    let (args, start) = (&campaign.args, Instant::now());
    let (progress, mut total, mut tried, mut failures) = (ProgressBar::new(args.count), Tally::default(), 0, 0);
    // Answers are taken in the order of their seeds, so threads change nothing but the time.
    for (seed, worker) in campaign.seeds().zip(workers.iter().cycle()) {
        let Ok(outcome) = worker.recv_timeout(PATIENCE) else {
            let path = campaign.save(seed, &campaign.passes(seed), "it does not finish", &campaign.source(seed))?;
            files::tell(format_args!("seed {seed} does not finish; it is saved as {}", path.display()));
            return Ok(FOUND.into());
        };
        tried += 1;
        progress.inc(1);
        match outcome? {
            Ok(tally) => total += tally,
            Err(failure) => {
                progress.suspend(|| campaign.report(seed, failure))?;
                failures += 1;
            }
        }
        if failures == args.failures.get() {
            break;
        }
        if progress.is_hidden() && tried % MILESTONE == 0 {
            files::tell(format_args!("{tried} of {} programs after {:.0?}", args.count, start.elapsed()));
        }
    }
    progress.finish_and_clear();
    let Tally { runs, compared, operations_before: before, operations_after: after } = total;
    files::print(format!(
        "{tried} programs, {failures} failed; {compared} of {runs} runs were defined; {before} operations became {after}\n"
    ))?;
    Ok(if failures == 0 { ExitCode::SUCCESS } else { FOUND.into() })
}

/// The outer error is the user's, and the inner one eggvn's.
type Outcome = Result<Result<Tally, Failure>, Error>;

impl Campaign {
    fn seeds(&self) -> impl Iterator<Item = u64> {
        (0..self.args.count).map(|offset| self.args.seed.wrapping_add(offset))
    }

    fn passes(&self, seed: u64) -> Vec<String> {
        if self.args.passes == "random" {
            fuzz::random_passes(seed, &self.registry)
        } else {
            vec![self.args.passes.clone()]
        }
    }

    fn source(&self, seed: u64) -> String {
        self.input.clone().unwrap_or_else(|| fuzz::generate(seed))
    }

    fn check_usage(&self) -> Result<(), Error> {
        let ends_in_strategy = |list: &str| self.args.pipeline.pipeline(list).map(|it| it.ends_in_strategy());
        let can_cover = ends_in_strategy(&self.passes(self.args.seed).join(","))? && self.args.passes != "random";
        match &self.args.covers {
            Some(rival) if !(ends_in_strategy(rival)? && can_cover) => {
                Err(Error::new("`--covers` takes a strategy, and needs `--passes` to end in one"))
            }
            _ => Ok(()),
        }
    }

    fn check(&self, seed: u64, passes: &[String], source: &str) -> Outcome {
        let (passes, options) = (&passes.join(","), &self.args.pipeline);
        let pipeline = &options.pipeline(passes)?.verify_each(true);
        let covers = self.args.covers.as_ref().map(|list| options.pipeline(list)).transpose()?;
        Ok(Trial { passes, pipeline, covers: covers.as_ref(), seed }.check(source))
    }

    /// Each has a pool to itself, since sharing the work on so small a module costs more than it saves.
    fn start_workers(self: &Arc<Self>) -> Result<Vec<mpsc::Receiver<Outcome>>, Error> {
        let count = rayon::current_num_threads();
        let start = |index| {
            let ((sender, receiver), campaign) = (mpsc::sync_channel(256), Arc::clone(self));
            single_thread()?.spawn(move || {
                let mut seeds = campaign.seeds().skip(index).step_by(count);
                _ = seeds.try_for_each(|seed| {
                    sender.send(campaign.check(seed, &campaign.passes(seed), &campaign.source(seed)))
                });
            });
            Ok(receiver)
        };
        (0..count).map(start).collect()
    }

    fn report(&self, seed: u64, failure: Failure) -> Result<(), Error> {
        // First as it is, in case reducing it is cut short.
        let path = self.save(seed, &self.passes(seed), &failure.to_string(), &self.source(seed))?;
        let (passes, source, failure) = single_thread()?.install(|| self.reduce(seed, failure))?;
        self.save(seed, &passes, &failure.to_string(), &source)?;
        files::print(format!("seed {seed}, passes {}: {failure}\n  saved as {}\n", passes.join(","), path.display()))
    }

    /// Fewer passes and a smaller program, which fail in the same way.
    fn reduce(&self, seed: u64, mut failure: Failure) -> Result<(Vec<String>, String, Failure), Error> {
        let mut fails = |passes: &[String], source: &str| {
            let again = self.check(seed, passes, source)?.err().filter(|again| again.kind == failure.kind);
            Ok(again.map(|again| failure = again).is_some())
        };
        let (mut passes, source) = (self.passes(seed), self.source(seed));
        for at in (0..passes.len()).rev() {
            let fewer = [&passes[..at], &passes[at + 1..]].concat();
            if !fewer.is_empty() && fails(&fewer, &source)? {
                passes = fewer;
            }
        }
        let source = fuzz::reduce(&source, |text| fails(&passes, text)).unwrap_or(source);
        Ok((passes, source, failure))
    }

    fn save(&self, seed: u64, passes: &[String], failure: &str, source: &str) -> Result<PathBuf, Error> {
        let folder = &self.args.save;
        fs::create_dir_all(folder)
            .map_err(|cause| Error::new(format_args!("cannot make {}: {cause}", folder.display())))?;
        let path = folder.join(format!("seed-{seed}.ll"));
        let header = format!("{failure}\npasses: {}\nseed: {seed}", passes.join(","));
        files::write(&path, header.lines().map(|line| format!("; {line}\n")).collect::<String>() + source)
            .map(|()| path)
    }
}

fn single_thread() -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.map_err(|cause| Error::new(format_args!("cannot start threads: {cause}")))
}
