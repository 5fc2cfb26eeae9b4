//! `eggvn opt`

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::json;

use super::files;
use super::options::PipelineOptions;
use crate::text::{self, Outline};
use crate::{Error, Pipeline, Report};

#[derive(clap::Args)]
pub struct Args {
    /// LLVM text or bitcode; `-` for standard input
    input: PathBuf,
    /// Where the result goes; it may be the input
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    options: Options,
}

/// All of `opt`'s flags but its input and output.
#[derive(clap::Args)]
pub struct Options {
    /// The passes, as in `unroll<limit=300>,egraph<no-memory>`
    #[arg(long, value_name = "LIST", default_value = "default")]
    pub passes: String,
    #[command(flatten)]
    pub pipeline: PipelineOptions,
    /// Print the passes' counters to standard error
    #[arg(long)]
    stats: bool,
    /// Write the counters as JSON
    #[arg(long, value_name = "FILE")]
    pub stats_json: Option<PathBuf>,
    /// Write what each pass decided, and why
    #[arg(long, value_name = "FILE")]
    pub remarks: Option<PathBuf>,
    /// Print the time that reading, each pass and writing took
    #[arg(long)]
    time_passes: bool,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    args.options.pipeline.start_threads()?;
    let report = args.options.optimize(&args.input, &args.output)?;
    let skipped = report.functions.iter().filter(|func| func.skipped_optnone).count();
    if skipped > 0 && args.options.passes != "none" {
        let (count, them) =
            if skipped == 1 { ("1 function".into(), "it") } else { (format!("{skipped} functions"), "them") };
        files::tell(format_args!("warning: skipped {count} marked optnone; --ignore-optnone optimizes {them}"));
    }
    Ok(ExitCode::SUCCESS)
}

impl Options {
    pub fn optimize(&self, input: &Path, output: &Path) -> Result<Report, Error> {
        let pipeline = self.pipeline_for(&self.passes)?.on_verdict(super::verdicts::progress());
        let start = Instant::now();
        let origin = files::origin(input);
        let outline = Outline::new(&origin, text::source_of(&origin, files::read_bytes(input)?)?)?;
        let reading = start.elapsed();
        let result = pipeline.stream(&outline)?;
        let report = &result.report;
        self.write_reports(report)?;
        // The output comes last, so that any failure leaves it untouched.
        let start = Instant::now();
        files::write_with(output, |out| result.write_to(out))?;
        self.print_reports(report, reading + result.reading, result.printing + start.elapsed());
        Ok(result.report)
    }

    /// `passes`, set up to collect what the flags ask for.
    pub fn pipeline_for(&self, passes: &str) -> Result<Pipeline, Error> {
        let pipeline = self.pipeline.pipeline(passes)?.remarks(self.remarks.is_some());
        Ok(pipeline.count_by_rule(self.stats || self.stats_json.is_some()))
    }

    pub fn write_reports(&self, report: &Report) -> Result<(), Error> {
        if let Some(path) = &self.stats_json {
            files::write(path, format!("{:#}\n", self.json(report)))?;
        }
        if let Some(path) = &self.remarks {
            files::write(path, report.remarks().map(|remark| remark + "\n").collect::<String>())?;
        }
        Ok(())
    }

    pub fn print_reports(&self, report: &Report, reading: Duration, writing: Duration) {
        if self.stats {
            print_stats(report);
            let rules = self.pipeline.rules();
            for rule in rules.iter().flat_map(|rules| rules.unmatched(report)) {
                files::tell(format_args!("{:>10}  never matched: {} ({})", "", rule.name, rule.place()));
            }
        }
        if self.time_passes {
            print_times(report, reading, writing);
        }
    }

    fn json(&self, report: &Report) -> serde_json::Value {
        json!({
            "version": 1,
            "passes": self.passes,
            "functions": report.functions.len(),
            "operations": { "before": report.operations_before(), "after": report.operations_after() },
            "counters": report.counters(),
        })
    }
}

fn print_stats(report: &Report) {
    files::tell(format_args!("{:>10}  operations before", report.operations_before()));
    files::tell(format_args!("{:>10}  operations after", report.operations_after()));
    // The buckets of a histogram go by their numbers.
    let mut counters = Vec::from_iter(report.counters());
    counters.sort_by_cached_key(|(name, _)| (name.trim_end_matches(char::is_numeric).to_owned(), name.len()));
    for (counter, amount) in counters {
        files::tell(format_args!("{amount:>10}  {counter}"));
    }
}

/// The work on functions is summed over the threads.
fn print_times(report: &Report, reading: Duration, writing: Duration) {
    let (first, last) = ([("(reading)".into(), reading)], [("(writing)".into(), writing)]);
    for (name, time) in first.into_iter().chain(report.times()).chain(last) {
        files::tell(format_args!("{:>10.1} ms  {name}", time.as_secs_f64() * 1e3));
    }
}
