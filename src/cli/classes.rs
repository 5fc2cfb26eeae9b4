//! `eggvn classes`

use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use super::files;
use super::options::PipelineOptions;
use crate::Error;
use crate::experiment::classes::Partition;

#[derive(clap::Args)]
pub struct Args {
    /// LLVM text or bitcode; `-` for standard input
    input: PathBuf,
    /// Only this function [default: all of them]
    #[arg(long, value_name = "NAME")]
    function: Option<String>,
    /// A strategy, or a list of passes that ends in one
    #[arg(long, value_name = "S", default_value = "egraph")]
    strategy: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Print the e-graph for Graphviz, as in `| dot -Tsvg`
    #[arg(long, conflicts_with = "json")]
    dot: bool,
    /// Print one function's e-graph with its costs and roots, in the format of the egraph-serialize crate
    #[arg(long, conflicts_with_all = ["json", "dot"])]
    egraph_json: bool,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    args.pipeline.start_threads()?;
    if args.strategy.starts_with("llvm:") {
        return Err(Error::new("LLVM does not show its classes; `eggvn diff` compares what it leaves"));
    }
    let pipeline = args.pipeline.pipeline(&args.strategy)?;
    let module = pipeline.prepare(files::read_module(&args.input)?)?;
    let mut functions = match &args.function {
        Some(name) => vec![files::function(&module, name)?.clone()],
        None => module.functions,
    };
    if args.egraph_json {
        let [func] = &mut functions[..] else {
            return Err(Error::new("--egraph-json writes the graph of one function; name it with --function"));
        };
        files::print(pipeline.export(func)?)?;
        return Ok(ExitCode::SUCCESS);
    }
    if args.dot {
        files::print(functions.iter_mut().map(|func| pipeline.draw(func)).collect::<Result<String, _>>()?)?;
        return Ok(ExitCode::SUCCESS);
    }
    let partitions = functions.iter_mut().map(|func| pipeline.number(func).map(|(it, _)| Partition::new(func, &it)));
    let partitions = partitions.collect::<Result<Vec<_>, _>>()?;
    files::print(match args.json {
        true => format!("{:#}\n", json!({ "version": 1, "strategy": args.strategy, "functions": partitions })),
        false => partitions.iter().map(Partition::to_string).collect(),
    })?;
    Ok(ExitCode::SUCCESS)
}
