//! `eggvn compare`

use std::path::PathBuf;
use std::process::ExitCode;

use indexmap::IndexSet;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::experiment::{self, ExperimentOptions};
use super::files;
use crate::Error;
use crate::experiment::compare::{self, Comparison, Settings, Shard, Study};

#[derive(clap::Args)]
pub struct Args {
    /// Modules, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A list of passes, or `llvm:PASSES` for the real `opt`; once for each strategy
    #[arg(long = "strategy", value_name = "S", default_values = ["egraph", "newgvn", "scc", "awz", "dvnt"])]
    strategies: Vec<String>,
    /// Write one row for each function and strategy
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write the whole study, in the form that --merge reads
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a report with plots, as one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Write each plot of the report as a file of its own
    #[arg(long, value_name = "FOLDER")]
    svg: Option<PathBuf>,
    /// Measure only the I-th of N parts of the files, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Measure nothing: the inputs are JSON files of earlier runs, to be made into one study
    #[arg(long, conflicts_with_all = ["strategies", "shard", "steps", "clean_up"])]
    merge: bool,
    /// How many instructions the interpreter may run of each `main`; 0 runs none
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    steps: u64,
    #[command(flatten)]
    options: ExperimentOptions,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    args.options.pipeline.start_threads()?;
    let outputs = || [&args.csv, &args.json, &args.html].into_iter().flatten();
    // A study may take hours, so a mistyped path has to show first.
    let mut folders = outputs().filter_map(|path| path.parent()).filter(|folder| !folder.as_os_str().is_empty());
    if let Some(folder) = folders.find(|folder| !folder.is_dir()) {
        return Err(Error::new(format_args!("cannot write into {}: there is no such folder", folder.display())));
    }
    let study = if args.merge { merge(&args.inputs)? } else { measure(&args)? };
    write(&args, &study)?;
    if outputs().any(|path| path.as_os_str() == "-") {
        files::tell(compare::overview(&study));
    } else {
        files::print(compare::overview(&study).to_string())?;
    }
    // One shard may well have drawn only bad files.
    if args.shard.is_none() && !study.rows.is_empty() && study.rows.iter().all(|row| row.error.is_some()) {
        return Err(Error::new("nothing could be measured"));
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(args: &Args) -> Result<Study, Error> {
    let comparison = comparison(args)?;
    let Shard { index, count } = args.shard.unwrap_or(Shard { index: 1, count: 1 });
    let paths: Vec<_> = experiment::gather_modules(&args.inputs)?.into_iter().skip(index - 1).step_by(count).collect();
    let progress = experiment::progress(paths.len());
    // Unlike a parallel iterator, a bridge gives a thread one file at a time, which bounds memory.
    let parts = paths.iter().par_bridge().map(|path| {
        let file = files::origin(path);
        progress.set_message(file.clone());
        let part = comparison.measure(&file, files::read_module(path));
        let errors: IndexSet<_> = part.rows.iter().filter_map(|row| row.error.as_ref()).collect();
        for error in errors {
            let place = if error.contains(&file) { String::new() } else { format!("{file}: ") };
            progress.suspend(|| files::tell(format_args!("warning: {place}{error}")));
        }
        progress.inc(1);
        part
    });
    let mut study = Study::new(comparison.settings.clone());
    study.shards.extend(args.shard);
    study.absorb(parts.collect::<Vec<_>>());
    progress.finish_and_clear();
    Ok(study)
}

fn comparison(args: &Args) -> Result<Comparison, Error> {
    let names: IndexSet<_> = args.strategies.iter().cloned().collect();
    let contenders = names.iter().map(|name| args.options.contender(name)).collect::<Result<Vec<_>, _>>()?;
    let uses_llvm = contenders.iter().any(|contender| contender.pipeline.pass_names().any(|name| name == "llvm"));
    let flags = serde_json::to_value(&args.options.pipeline).and_then(serde_json::from_value);
    let settings = Settings {
        tool: concat!("eggvn ", env!("CARGO_PKG_VERSION")).into(),
        strategies: names.into_iter().collect(),
        clean_up: args.options.clean_up.clone(),
        steps: args.steps,
        llvm: if uses_llvm { args.options.pipeline.registry()?.opt.version() } else { None },
        flags: flags.map_err(|cause| Error::new(format_args!("cannot record the flags: {cause}")))?,
    };
    Ok(Comparison { contenders, clean_up: args.options.clean_up()?, settings })
}

fn merge(inputs: &[PathBuf]) -> Result<Study, Error> {
    let parts = experiment::gather(inputs, &["json"])?.into_iter().map(|path| {
        let origin = files::origin(&path);
        Study::from_json(&origin, &String::from_utf8_lossy(&files::read_bytes(&path)?)).map(|study| (origin, study))
    });
    let study = Study::merge(parts.collect::<Result<_, _>>()?)?;
    if let Some(shard) = study.missing_shard() {
        files::tell(format_args!("warning: the study is not whole: shard {shard} is missing"));
    }
    Ok(study)
}

fn write(args: &Args, study: &Study) -> Result<(), Error> {
    args.json.iter().try_for_each(|path| files::write(path, study.to_json()))?;
    args.csv.iter().try_for_each(|path| files::write(path, study.to_csv()))?;
    args.html.iter().try_for_each(|path| files::write(path, compare::page(study)))?;
    let Some(folder) = &args.svg else { return Ok(()) };
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format_args!("cannot write into {}: {cause}", folder.display())))?;
    compare::plots(study).into_iter().try_for_each(|(name, svg)| files::write(&folder.join(format!("{name}.svg")), svg))
}
