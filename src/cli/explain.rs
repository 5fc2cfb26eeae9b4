//! `eggvn explain`

use std::path::PathBuf;
use std::process::ExitCode;

use super::options::PipelineOptions;
use super::{FOUND, files};
use crate::Error;

#[derive(clap::Args)]
pub struct Args {
    /// LLVM text or bitcode; `-` for standard input
    input: PathBuf,
    /// The function that has the two values
    #[arg(long, value_name = "NAME")]
    function: String,
    /// An argument or an instruction, as in `%sum`
    a: String,
    /// Another one, a constant, or a term of the rule language, as in `(add %x 1)`
    #[arg(allow_negative_numbers = true)]
    b: String,
    /// A strategy with its options, or a list of passes that ends in one
    #[arg(long, value_name = "S", default_value = "egraph")]
    strategy: String,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    args.pipeline.start_threads()?;
    let pipeline = args.pipeline.pipeline(&args.strategy)?;
    let module = pipeline.prepare(files::read_module(&args.input)?)?;
    let mut func = files::function(&module, &args.function)?.clone();
    let explanation = pipeline.explain(&mut func, [&args.a, &args.b])?;
    files::print(explanation.text)?;
    Ok(if explanation.is_equal { ExitCode::SUCCESS } else { FOUND.into() })
}
