//! `eggvn compare`

mod programs;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::ArgPredicate::IsPresent;
use indexmap::{IndexMap, IndexSet};
use indicatif::ProgressBar;
use rayon::iter::{ParallelBridge, ParallelIterator};

use self::programs::ProgramOptions;
use super::experiment::{self, ExperimentOptions};
use super::files;
use crate::Error;
use crate::experiment::Contender;
use crate::experiment::compare::{self, Comparison, Native, NativeSettings, Race, Settings, Shard, Study};
use crate::toolchain::native::{Compiler, Counter};

const DEFAULT_STRATEGIES: [&str; 5] = ["egraph", "newgvn", "scc", "awz", "dvnt"];

#[derive(clap::Args)]
// -O2 cleans up after itself, and takes minutes on a large module.
#[command(mut_arg("clean_up", |arg| arg.default_value_if("gvn_slot", IsPresent, "none")))]
#[command(mut_arg("timeout", |arg| arg.default_value_if("gvn_slot", IsPresent, "900")))]
pub struct Args {
    /// Modules, or folders of them
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// A list of passes, or `llvm:PASSES`; once for each strategy. It may have a label and flags of its own, as in
    /// 'few=egraph --disable-rule casts' [default: egraph newgvn scc awz dvnt]
    #[arg(long = "strategy", value_name = "S")]
    strategies: Vec<String>,
    /// Compare LLVM's -O2 with gvn, with newgvn, with these passes in gvn's place, and with nothing there
    #[arg(long, value_name = "LIST", num_args = 0..=1, require_equals = true, default_missing_value = "egraph,pre")]
    gvn_slot: Option<String>,
    /// Build each program that has a `main`, check what it prints, and measure its code, instructions and time
    #[arg(long)]
    native: bool,
    /// How often each executable is timed
    #[arg(long, value_name = "N", default_value_t = 10, requires = "native")]
    #[arg(value_parser = clap::value_parser!(u32).range(2..))]
    runs: u32,
    #[command(flatten)]
    programs: ProgramOptions,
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
    /// Write the tables as Markdown
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the tables as LaTeX
    #[arg(long, value_name = "FILE")]
    latex: Option<PathBuf>,
    /// Measure only the I-th of N parts of the files, counted from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Measure nothing: the inputs are JSON files of earlier runs, to be made into one study
    #[arg(long, conflicts_with_all = ["strategies", "shard", "steps", "clean_up", "gvn_slot", "native", "args"])]
    merge: bool,
    /// How many instructions the interpreter may run of each `main`; 0 runs none
    #[arg(long, value_name = "N", default_value_t = 10_000_000)]
    steps: u64,
    #[command(flatten)]
    options: ExperimentOptions,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    args.options.pipeline.start_threads()?;
    let outputs = || [&args.csv, &args.json, &args.html, &args.markdown, &args.latex].into_iter().flatten();
    // A study may take hours, so a mistyped path has to show first.
    let mut folders = outputs().filter_map(|path| path.parent()).filter(|folder| !folder.as_os_str().is_empty());
    if let Some(folder) = folders.find(|folder| !folder.is_dir()) {
        return Err(Error::new(format_args!("cannot write into {}: there is no such folder", folder.display())));
    }
    let study = if args.merge { merge(&args.inputs)? } else { measure(&args)? };
    write(&args, &study)?;
    if outputs().any(|path| path.as_os_str() == "-") {
        files::tell(compare::overview(&study).trim_end());
    } else {
        files::print(compare::overview(&study))?;
    }
    // One shard may well have drawn only bad files.
    if args.shard.is_none() && !study.rows.is_empty() && study.rows.iter().all(|row| row.error.is_some()) {
        return Err(Error::new("nothing could be measured"));
    }
    Ok(ExitCode::SUCCESS)
}

fn measure(args: &Args) -> Result<Study, Error> {
    let paths = experiment::gather_modules(&args.inputs)?;
    args.programs.check(&paths)?;
    let comparison = comparison(args)?;
    let Shard { index, count } = args.shard.unwrap_or(Shard { index: 1, count: 1 });
    let paths: Vec<_> = paths.into_iter().skip(index - 1).step_by(count).collect();
    let progress = experiment::progress(paths.len());
    // Unlike a parallel iterator, a bridge gives a thread one file at a time, which bounds memory.
    let parts = paths.iter().par_bridge().map(|path| {
        let file = files::origin(path);
        progress.set_message(file.clone());
        let input = files::read_module(path).and_then(|module| Ok((module, args.programs.invocation(path)?)));
        let (part, race) = comparison.measure(&file, input);
        warn(&progress, &file, part.rows.iter().filter_map(|row| row.error.as_ref()));
        progress.inc(1);
        (part, race)
    });
    let (parts, races): (Vec<_>, Vec<_>) = parts.unzip();
    progress.finish_and_clear();
    let mut study = Study::new(comparison.settings.clone());
    study.shards.extend(args.shard);
    if let Some(native) = &comparison.native {
        let races: Vec<Race> = races.into_iter().flatten().collect();
        let progress = experiment::progress(races.len()).with_message("timing");
        study.programs = progress.wrap_iter(races.into_iter()).flat_map(|race| native.time(race)).collect();
        progress.finish_and_clear();
    }
    study.absorb(parts);
    Ok(study)
}

fn warn<'e>(progress: &ProgressBar, file: &str, errors: impl Iterator<Item = &'e String>) {
    for error in errors.collect::<IndexSet<_>>() {
        let place = if error.contains(file) { String::new() } else { format!("{file}: ") };
        progress.suspend(|| files::tell(format_args!("warning: {place}{error}")));
    }
}

fn comparison(args: &Args) -> Result<Comparison, Error> {
    let (contenders, options) = (contenders(args)?, &args.options.pipeline);
    let opt = &options.registry()?.opt;
    let is_llvm = |name| matches!(name, "llvm" | "O2");
    let uses_llvm = args.native || contenders.iter().any(|it| it.pipeline.pass_names().any(is_llvm));
    let native = if args.native {
        let compiler = Compiler::beside(&opt.program()?)?;
        let warn = |cause: &Error| files::tell(format_args!("warning: no instructions are counted: {cause}"));
        Some(Native {
            compiler,
            counter: Counter::find().inspect_err(warn).ok(),
            runs: args.runs,
            timeout: opt.timeout,
        })
    } else {
        None
    };
    let mut flags = serde_json::Map::new();
    for part in [serde_json::to_value(options), serde_json::to_value(&args.programs)] {
        let part = part.and_then(serde_json::from_value::<serde_json::Map<_, _>>);
        flags.extend(part.map_err(|cause| Error::new(format_args!("cannot record the flags: {cause}")))?);
    }
    let labelled = contenders.iter().filter(|contender| contender.name != contender.definition);
    let settings = Settings {
        tool: concat!("eggvn ", env!("CARGO_PKG_VERSION")).into(),
        strategies: contenders.iter().map(|contender| contender.name.clone()).collect(),
        definitions: BTreeMap::from_iter(labelled.map(|it| (it.name.clone(), it.definition.clone()))),
        clean_up: args.options.clean_up.clone(),
        steps: args.steps,
        llvm: if uses_llvm { opt.version() } else { None },
        native: native.as_ref().map(|native| NativeSettings {
            runs: native.runs,
            counter: native.counter.as_ref().map(|counter| counter.name().into()),
        }),
        flags,
    };
    Ok(Comparison { contenders, clean_up: args.options.clean_up()?, native, settings })
}

fn contenders(args: &Args) -> Result<Vec<Contender>, Error> {
    let mut texts = Vec::new();
    if let Some(list) = &args.gvn_slot {
        texts.extend(["O2<gvn>".into(), "O2<newgvn>".into(), format!("O2<eggvn<{list}>>"), "O2<none>".into()]);
    }
    texts.extend(args.strategies.iter().cloned());
    if texts.is_empty() {
        texts.extend(DEFAULT_STRATEGIES.map(String::from));
    }
    let mut contenders = IndexMap::<String, Contender>::new();
    for text in texts.iter().collect::<IndexSet<_>>() {
        let contender = args.options.contender(text)?;
        if let Some(other) = contenders.insert(contender.name.clone(), contender) {
            return Err(Error::new(format_args!("two strategies are called `{}`", other.name)));
        }
    }
    Ok(contenders.into_values().collect())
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
    args.markdown.iter().try_for_each(|path| files::write(path, compare::markdown(study)))?;
    args.latex.iter().try_for_each(|path| files::write(path, compare::latex(study)))?;
    let Some(folder) = &args.svg else { return Ok(()) };
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format_args!("cannot write into {}: {cause}", folder.display())))?;
    compare::plots(study).into_iter().try_for_each(|(name, svg)| files::write(&folder.join(format!("{name}.svg")), svg))
}
