//! `eggvn fuzz`

use std::iter::repeat_n;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, OnceLock, mpsc};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::findings::{Finding, Findings};
use super::options::PipelineOptions;
use super::{FOUND, files};
use crate::fuzz::{self, Failure, Kind, Tally, Trial};
use crate::toolchain::alive::{self, Alive};
use crate::{Error, Pipeline, Registry, toolchain};

/// A program takes milliseconds, so one that takes this long never ends.
const PATIENCE: Duration = Duration::from_secs(120);
/// How many seconds another program gets, unless the user says.
const TIMEOUT: u32 = 5;
/// How many programs another program is sent at once.
const BATCH: u64 = 50;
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
    /// Also require the last pass to prove every equality that this strategy proves. With
    /// `llvm<PASSES>` or an outside pass on either side, to leave no more operations
    #[arg(long, value_name = "STRATEGY")]
    covers: Option<String>,
    /// Have Alive2's `alive-tv` judge each program too
    #[arg(long)]
    alive2: bool,
    /// Try this module, on other arguments with each seed, in place of generated ones
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Where failures are saved
    #[arg(long, value_name = "FOLDER", default_value = "fuzz-failures")]
    save: PathBuf,
    /// Stop after this many failures. A hang of another program does not count, unless most programs hang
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
    alive: Option<Alive>,
    /// Set once a hang has been reported. Later ones are only skipped, so this one does not wait as long.
    hasty: OnceLock<Registry>,
}

pub fn run(mut args: Args) -> Result<ExitCode, Error> {
    if args.print {
        return files::print(fuzz::generate(args.seed)).map(|()| ExitCode::SUCCESS);
    }
    args.pipeline.start_threads()?;
    let input = args.input.as_deref().map(files::read_module).transpose()?.map(|module| module.ctx.source.clone());
    args.pipeline.timeout.get_or_insert(TIMEOUT);
    let alive = args.alive2.then(|| Alive::find(args.pipeline.time_limit())).transpose()?;
    let campaign =
        Arc::new(Campaign { registry: args.pipeline.registry()?.clone(), args, input, alive, hasty: OnceLock::new() });
    let outcome = hunt(&campaign);
    // The workers are ahead of the last report, and a program that they have started may never end.
    toolchain::kill_all();
    outcome
}

fn hunt(campaign: &Arc<Campaign>) -> Result<ExitCode, Error> {
    let batch = campaign.batch_size()?;
    let workers = campaign.start_workers(batch)?;

    let (args, start) = (&campaign.args, Instant::now());
    let (progress, mut total, mut tried, mut failures) = (ProgressBar::new(args.count), Tally::default(), 0, 0);
    let (mut findings, mut verdicts) = (Findings::new(&args.save, &args.pipeline), alive::Tally::default());
    let mut skipped = 0;
    // Answers are taken in the order of their seeds, so threads change nothing but the time.
    for (seed, worker) in
        campaign.seeds(0, args.count).zip(workers.iter().flat_map(|it| repeat_n(it, batch as usize)).cycle())
    {
        let Ok(outcome) = worker.recv_timeout(PATIENCE + 8 * args.pipeline.time_limit()) else {
            let finding =
                campaign.finding(seed, &campaign.passes(seed), Kind::Hang.because("it is one of eggvn's own"));
            let path = findings.save(&format!("seed-{seed}"), &finding)?;
            files::tell(format_args!("seed {seed} does not finish; it is saved as {}", path.display()));
            return Ok(FOUND.into());
        };
        tried += 1;
        progress.inc(1);
        match outcome? {
            Ok(mut tally) => {
                tally.verdicts.drain(..).for_each(|verdict| verdicts.count(&verdict));
                total += tally;
            }
            Err(failure) if failure.kind == Kind::Hang && campaign.has_hung() => skipped += 1,
            Err(failure) => {
                if failure.kind == Kind::Disproved {
                    verdicts.count(&alive::Verdict::Wrong(failure.detail.clone()));
                }
                // One common hang would end every hunt early.
                if failure.kind == Kind::Hang {
                    _ = campaign.hasty.set(args.pipeline.registry_waiting(campaign.short_wait())?);
                } else {
                    failures += 1;
                }
                progress.suspend(|| single_thread()?.install(|| campaign.report(seed, failure, &mut findings)))?;
            }
        }
        let do_most_hang = skipped >= 4 && 2 * skipped > tried;
        if failures == args.failures.get() || do_most_hang {
            break;
        }
        if progress.is_hidden() && tried % MILESTONE == 0 {
            files::tell(format_args!("{tried} of {} programs after {:.0?}", args.count, start.elapsed()));
        }
    }
    progress.finish_and_clear();
    let Tally { runs, compared, operations_before: before, operations_after: after, .. } = total;
    let failed = failures + usize::from(campaign.has_hung());
    files::print(findings.summary())?;
    if skipped > 0 {
        files::print(format!(
            "skipped after the hang: {skipped} programs that took over {:?}\n",
            campaign.short_wait()
        ))?;
    }
    files::print(format!(
        "{tried} programs, {failed} failed; {compared} of {runs} runs were defined; {before} operations became {after}\n"
    ))?;
    if args.alive2 {
        files::print(format!("{verdicts}\n"))?;
    }
    Ok(if failed == 0 { ExitCode::SUCCESS } else { FOUND.into() })
}

/// The outer error is the user's, and the inner one eggvn's.
type Outcome = Result<Result<Tally, Failure>, Error>;

impl Campaign {
    /// Up to `count` of the seeds, from the one at `first` on.
    fn seeds(&self, first: u64, count: u64) -> impl Iterator<Item = u64> {
        (first..self.args.count.min(first.saturating_add(count))).map(|offset| self.args.seed.wrapping_add(offset))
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

    fn has_hung(&self) -> bool {
        self.hasty.get().is_some()
    }

    fn short_wait(&self) -> Duration {
        self.args.pipeline.time_limit() / 10
    }

    fn pipeline(&self, passes: &str) -> Result<Pipeline, Error> {
        self.args.pipeline.pipeline_from(self.hasty.get().unwrap_or(&self.registry), passes)
    }

    fn with_trial<T>(&self, passes: &[String], work: impl FnOnce(Trial) -> T) -> Result<T, Error> {
        let passes = &passes.join(",");
        let pipeline = &self.pipeline(passes)?.verify_each(true);
        let rival = self.args.covers.as_ref().map(|list| self.pipeline(list)).transpose()?;
        let covers = self.args.covers.as_deref().zip(rival.as_ref());
        Ok(work(Trial { passes, pipeline, covers, alive: self.alive.as_ref() }))
    }

    /// How many programs are optimized as one module. It fails if the flags do not go together.
    fn batch_size(&self) -> Result<u64, Error> {
        let is_fixed = self.args.passes != "random";
        self.with_trial(&self.passes(self.args.seed), |trial| {
            let are_strategies = |rival: &Pipeline| rival.ends_in_strategy() && trial.pipeline.ends_in_strategy();
            if trial.covers.is_some_and(|(_, rival)| !is_fixed || !are_strategies(rival) && !trial.runs_outside()) {
                return Err(Error::new("`--covers` takes a strategy, and needs `--passes` to end in one"));
            }
            Ok(if is_fixed && trial.runs_outside() && self.input.is_none() && self.alive.is_none() { BATCH } else { 1 })
        })?
    }

    fn check(&self, seed: u64, passes: &[String], source: &str) -> Outcome {
        self.with_trial(passes, |trial| trial.check(source, seed))
    }

    /// The outcome of each seed. One that fails among the others is tried again alone.
    fn check_batch(&self, seeds: Vec<u64>) -> impl Iterator<Item = Outcome> {
        let together =
            (seeds.len() > 1).then(|| self.with_trial(&self.passes(seeds[0]), |trial| trial.check_batch(&seeds)));
        let mut tallies = together.and_then(Result::ok).unwrap_or_default().into_iter();
        seeds.into_iter().map(move |seed| match tallies.next().flatten() {
            Some(tally) => Ok(Ok(tally)),
            None => self.check(seed, &self.passes(seed), &self.source(seed)),
        })
    }

    /// They take batches in turn. Each has a pool to itself, since sharing the work on so small a
    /// module costs more than it saves.
    fn start_workers(self: &Arc<Self>, batch: u64) -> Result<Vec<mpsc::Receiver<Outcome>>, Error> {
        let count = rayon::current_num_threads();
        let start = |index| {
            let ((sender, receiver), campaign) = (mpsc::sync_channel(256), Arc::clone(self));
            single_thread()?.spawn(move || {
                let firsts = (0..campaign.args.count).step_by(batch as usize).skip(index).step_by(count);
                let mut outcomes =
                    firsts.flat_map(|first| campaign.check_batch(campaign.seeds(first, batch).collect()));
                _ = outcomes.try_for_each(|outcome| sender.send(outcome));
            });
            Ok(receiver)
        };
        (0..count).map(start).collect()
    }

    fn finding(&self, seed: u64, passes: &[String], failure: Failure) -> Finding {
        let (against, origin) = (self.args.covers.clone(), format!("seed: {seed}"));
        Finding { source: self.source(seed), passes: passes.join(","), failure, against, origin }
    }

    /// Looks for fewer passes and a smaller program, which fail in the same way.
    fn report(&self, seed: u64, mut failure: Failure, findings: &mut Findings) -> Result<(), Error> {
        let (mut passes, source) = (self.passes(seed), self.source(seed));
        for at in (0..passes.len()).rev() {
            let fewer = [&passes[..at], &passes[at + 1..]].concat();
            if !fewer.is_empty()
                && let Some(again) = self.check(seed, &fewer, &source)?.err().filter(|again| again.is_like(&failure))
            {
                (passes, failure) = (fewer, again);
            }
        }
        // Alive2 is slow, and has no part in reducing what another judge has found.
        let needs_alive = failure.kind == Kind::Disproved;
        let check = |source: &str| {
            self.with_trial(&passes, |trial| {
                Trial { alive: trial.alive.filter(|_| needs_alive), ..trial }.check(source, seed).err()
            })
        };
        let (path, failure) = findings.keep(&format!("seed-{seed}"), self.finding(seed, &passes, failure), check)?;
        files::print(format!("seed {seed}, passes {}: {failure}\n  saved as {}\n", passes.join(","), path.display()))
    }
}

fn single_thread() -> Result<rayon::ThreadPool, Error> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build();
    pool.map_err(|cause| Error::new(format_args!("cannot start threads: {cause}")))
}
