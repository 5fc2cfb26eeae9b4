//! `eggvn reduce`

use std::path::PathBuf;
use std::process::{Command, ExitCode};
use std::time::Duration;

use indicatif::ProgressBar;

use super::files;
use crate::{Error, fuzz, toolchain};

#[derive(clap::Args)]
pub struct Args {
    /// LLVM text or bitcode; `-` for standard input
    input: PathBuf,
    /// A shell command that exits with 0 for an interesting module. It gets the module's path as
    /// `$1` or else as its last argument, and the module itself as standard input
    #[arg(long, value_name = "COMMAND")]
    test: String,
    /// Where the result goes. A file always holds the smallest module so far
    #[arg(short, long, default_value = "-")]
    output: PathBuf,
    /// A test that takes longer counts as not interesting
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
}

pub fn run(args: Args) -> Result<ExitCode, Error> {
    let module = files::read_module(&args.input)?;
    let folder = tempfile::tempdir().map_err(|cause| Error::new(format_args!("cannot make a folder: {cause}")))?;
    let path = folder.path().join("candidate.ll");
    let script = if args.test.contains("$1") { args.test.clone() } else { format!("{} \"$1\"", args.test.trim_end()) };
    let timeout = Duration::from_secs(args.timeout.into());
    let test = |text: &str| {
        toolchain::run(Command::new("sh").args(["-c", &script, "sh"]).arg(&path), text.as_bytes(), timeout)
    };

    let source = &module.ctx.source;
    files::write(&path, source)?;
    let first = test(source)?;
    if !first.status.success() {
        let (origin, status, messages) = (&module.ctx.origin, first.status, String::from_utf8_lossy(&first.stderr));
        let complaint = format!("{origin} is not interesting: the test ends with {status}\n{messages}");
        return Err(Error::new(complaint.trim_end()));
    }
    let (progress, mut tests) = (ProgressBar::new_spinner(), 1);
    let reduced = fuzz::reduce(source, |text| {
        files::write(&path, text)?;
        tests += 1;
        progress.tick();
        let is_interesting = test(text).is_ok_and(|output| output.status.success());
        if is_interesting {
            progress.set_message(format!("{} lines after {tests} tests", text.lines().count()));
            if args.output.is_file() || !args.output.exists() && !files::is_standard(&args.output) {
                files::write(&args.output, text)?;
            }
        }
        Ok(is_interesting)
    })?;
    progress.finish_and_clear();
    files::write(&args.output, &reduced)?;
    files::tell(format_args!("{} lines became {} in {tests} tests", source.lines().count(), reduced.lines().count()));
    Ok(ExitCode::SUCCESS)
}
