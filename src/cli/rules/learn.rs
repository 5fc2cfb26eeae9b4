//! `eggvn rules learn`

use std::path::PathBuf;

use indicatif::ProgressBar;

use crate::cli::options::PipelineOptions;
use crate::cli::{experiment, files};
use crate::learn::{Event, Learner, STUDENT};
use crate::prove::{DEFAULT_RLIMIT, Z3};
use crate::{Error, Rules, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// The programs, as LLVM text or bitcode, or folders of them
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    /// Where the rules go. It is written anew after each, so an interrupted run keeps them
    #[arg(short, long)]
    output: PathBuf,
    /// The strategy or list of passes to learn from, as in `llvm<instcombine>`. It has the built-in rules
    #[arg(long, value_name = "S", default_value = "smt")]
    teacher: String,
    #[command(flatten)]
    pipeline: PipelineOptions,
}

pub fn run(args: Args) -> Result<(), Error> {
    args.pipeline.start_threads()?;
    let inputs = experiment::gather(&args.inputs, &["ll", "bc"])?;
    let output = args.output.canonicalize().ok();
    if output.is_some() && inputs.iter().chain(&args.pipeline.rules).any(|path| path.canonicalize().ok() == output) {
        let output = args.output.display();
        return Err(Error::new(format_args!("{output} is also an input; write the new rules to another file")));
    }
    let teacher = args.pipeline.pipeline(&args.teacher)?.rules(Rules::builtin());
    let guesses = teacher.pass_names().any(|name| name == "smt");
    let learner = Learner {
        guesses,
        teacher,
        student: &|rules| Ok(args.pipeline.pipeline(STUDENT)?.rules(rules)),
        known: args.pipeline.rules()?,
        z3: Z3 { program: toolchain::find("z3")?, rlimit: DEFAULT_RLIMIT, widths: Vec::new() },
    };
    let programs = inputs.iter().map(|path| files::read_module(path)).collect::<Result<_, _>>()?;
    let progress = ProgressBar::new(0);
    let text = learner.learn(programs, &mut |event| {
        match event {
            Event::Examples(count) => progress.inc_length(count as u64),
            Event::LookedAtOne => progress.inc(1),
            // What is written to a pipe or a device cannot be replaced later.
            Event::Learnt(_) if files::is_standard(&args.output) || args.output.exists() && !args.output.is_file() => {}
            Event::Learnt(text) => files::write(&args.output, text)?,
        }
        Ok(())
    });
    progress.finish_and_clear();
    files::write(&args.output, text?)
}
