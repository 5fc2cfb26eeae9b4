//! `eggvn cc`: runs the jobs of clang's driver, with eggvn inside each one that generates code.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::Parser;

use super::{files, opt};
use crate::Error;
use crate::toolchain::clang::{Job, Plan};
use crate::toolchain::{self, status};

#[derive(clap::Args)]
#[command(after_help = "\
Environment:
  EGGVN_FLAGS  Flags of `eggvn opt`, such as --passes and --rules
  EGGVN_CLANG  The clang to run [default: the newest on the PATH]")]
pub struct Args {
    /// As for clang
    #[arg(value_name = "CLANG_ARGUMENT", trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

#[derive(Parser)]
#[command(name = "EGGVN_FLAGS", no_binary_name = true, disable_help_flag = true)]
struct Flags {
    #[command(flatten)]
    options: opt::Options,
}

pub fn run(Args { mut args }: Args) -> Result<ExitCode, Error> {
    let clang = std::env::var_os("EGGVN_CLANG").map_or_else(|| toolchain::find("clang"), |path| Ok(path.into()))?;
    let scratch = tempfile::tempdir().map_err(|cause| Error::new(format_args!("cannot make a folder: {cause}")))?;
    if io::stderr().is_terminal() {
        // The driver cannot see the terminal while its plan is being read. A later flag overrides this one.
        args.insert(0, "-fcolor-diagnostics".into());
    }
    let mut plan = Plan::new(&clang, &args, scratch.path())?;
    if plan.links_cxx(&args) {
        // As `clang++`, the driver would take C sources for C++.
        let compiles_c = plan.jobs.iter().any(|job| job.language() == Some("c"));
        args.extend(if compiles_c { &["-lstdc++", "-lm"][..] } else { &["--driver-mode=g++"] }.iter().map(Into::into));
        plan = Plan::new(&clang, &args, scratch.path())?;
    }
    let ir = scratch.path().join("eggvn.ll");
    if plan.jobs.iter().all(|job| job.split(&ir).is_none()) {
        return status(Command::new(clang).args(args)).map(ExitCode::from);
    }
    let driver = Driver { options: options()?, is_verbose: args.iter().any(|arg| arg == "-v"), clang, ir };
    driver.options.pipeline.start_threads()?;
    plan.messages.iter().for_each(files::tell);
    driver.run_all(&plan.jobs).map(ExitCode::from)
}

fn options() -> Result<opt::Options, Error> {
    let text = std::env::var_os("EGGVN_FLAGS").unwrap_or_default();
    let words = text.to_str().and_then(shlex::split);
    let words = words.ok_or_else(|| Error::new("EGGVN_FLAGS must be UTF-8, with every quote closed"))?;
    let flags = Flags::try_parse_from(words).map_err(|cause| Error::new(format_args!("in EGGVN_FLAGS: {cause}")))?;
    Ok(flags.options)
}

struct Driver {
    clang: PathBuf,
    options: opt::Options,
    /// Where the IR lies between the two halves of a job.
    ir: PathBuf,
    is_verbose: bool,
}

impl Driver {
    /// As in clang, a job that fails leaves no output and stops only the jobs that need it.
    fn run_all(&self, jobs: &[Job]) -> Result<u8, Error> {
        let (mut first_failure, mut lost) = (None, Vec::new());
        for job in jobs {
            if job.words().iter().any(|word| lost.contains(&word.as_str())) {
                lost.extend(job.output());
                continue;
            }
            let status = self.run(job)?;
            if status != 0 {
                first_failure.get_or_insert(status);
                let output = job.output().filter(|&output| output != "-");
                if let Some(stale) = output.filter(|output| Path::new(output).is_file()) {
                    _ = fs::remove_file(stale);
                }
                lost.extend(output);
            }
        }
        Ok(first_failure.unwrap_or(0))
    }

    fn run(&self, job: &Job) -> Result<u8, Error> {
        if self.is_verbose {
            // Build systems read the linker's command line from here.
            files::tell(format_args!(" \"{}\" {}", job.words()[0], job.words()[1..].join(" ")));
        }
        let Some((mut front, mut back)) = job.split(&self.ir) else {
            let status = status(&mut job.command())?;
            if status != 0 && !job.is_clang() {
                let name = self.clang.file_name().unwrap_or_default().display();
                let tool = if job.is_linker() { "linker" } else { "assembler" };
                let hint = "(use -v to see invocation)";
                files::tell(format_args!("{name}: error: {tool} command failed with exit code {status} {hint}"));
            }
            return Ok(status);
        };
        if let failure @ 1.. = status(&mut front)? {
            return Ok(failure);
        }
        self.options.optimize(&self.ir, &self.ir)?;
        let optimized = File::open(&self.ir).map_err(|cause| Error::new(format_args!("cannot read IR: {cause}")))?;
        status(back.stdin(optimized))
    }
}
