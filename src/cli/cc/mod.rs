//! `eggvn cc`: runs the jobs of clang's driver, with eggvn inside each one that generates code.

mod save;
mod scratch;
mod settings;

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use self::scratch::Scratch;
use self::settings::Settings;
use super::{environment, files};
use crate::Error;
use crate::toolchain::clang::{Compilation, Job, Plan, When};
use crate::toolchain::{self, status, status_and_messages};

#[derive(clap::Args)]
#[command(after_help = "\
Environment:
  EGGVN_FLAGS  Flags of `eggvn opt`, such as --passes and --rules, and
                 --save-modules FOLDER  Keep each module, inlined and in SSA form
                 --save-reports FOLDER  Keep the counters and remarks of each
  EGGVN_WHEN   `before` or `after` LLVM's passes [default: after; with --passes, before]
  EGGVN_CLANG  The clang to run [default: the newest on the PATH]")]
pub struct Args {
    /// As for clang
    #[arg(value_name = "CLANG_ARGUMENT", trailing_var_arg = true, allow_hyphen_values = true)]
    args: Vec<OsString>,
}

pub fn run(Args { mut args }: Args) -> Result<ExitCode, Error> {
    let clang = environment::clang().map_or_else(|| toolchain::find("clang"), Ok)?;
    let scratch = Scratch::new().map_err(|cause| Error::new(format_args!("cannot make a folder: {cause}")))?;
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
    let Some(last) = plan.jobs.iter().rev().find_map(Job::as_compilation) else {
        return status(Command::new(clang).args(args)).map(ExitCode::from);
    };
    let mut driver = Driver { settings: Settings::new(&last)?, is_verbose: plan.is_verbose, clang, scratch };
    driver.settings.flags.options.pipeline.start_threads()?;
    plan.messages.iter().for_each(files::tell);
    driver.run_all(&plan.jobs).map(ExitCode::from)
}

struct Driver {
    clang: PathBuf,
    settings: Settings,
    scratch: Scratch,
    is_verbose: bool,
}

impl Driver {
    /// As in clang, a job that fails leaves no output and stops only the jobs that need it.
    fn run_all(&mut self, jobs: &[Job]) -> Result<u8, Error> {
        let (mut first_failure, mut lost) = (None, Vec::new());
        for (index, job) in jobs.iter().enumerate() {
            if job.words().iter().any(|word| lost.contains(&word.as_os_str())) {
                lost.extend(job.output());
                continue;
            }
            let status = self.run(job, &jobs[index + 1..])?;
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

    fn run(&mut self, job: &Job, later: &[Job]) -> Result<u8, Error> {
        if self.is_verbose {
            // Build systems read the linker's command line from here.
            let (program, args) = (&job.words()[0], job.words()[1..].join(OsStr::new(" ")));
            files::tell(format_args!(" \"{}\" {}", program.display(), args.display()));
        }
        let is_compiled_later = |output| later.iter().filter_map(Job::as_compilation).any(|it| it.source() == output);
        match job.as_compilation() {
            // As with `-save-temps`. eggvn runs in the later job, beside LLVM's passes.
            Some(first) if job.output().map(Path::new).is_some_and(is_compiled_later) => {
                return status(&mut first.without_optnone());
            }
            Some(compilation) => return self.compile(&compilation),
            None => {}
        }
        let status = status(&mut job.command())?;
        if status != 0 && !job.is_clang() {
            let name = self.clang.file_name().unwrap_or_default().display();
            let tool = if job.is_linker() { "linker" } else { "assembler" };
            let hint = "(use -v to see invocation)";
            files::tell(format_args!("{name}: error: {tool} command failed with exit code {status} {hint}"));
        }
        Ok(status)
    }

    fn compile(&mut self, job: &Compilation) -> Result<u8, Error> {
        let mut messages = Vec::new();
        let status = self.run_halves(job, &mut messages);
        _ = io::stderr().write_all(&messages);
        status
    }

    fn run_halves(&mut self, job: &Compilation, messages: &mut Vec<u8>) -> Result<u8, Error> {
        let (ir, waste) = (self.scratch.path().join("eggvn.ll"), self.scratch.path().join("waste"));
        if let failure @ 1.. = status_and_messages(&mut job.front(self.settings.when, &ir), messages)? {
            return Ok(failure);
        }
        self.save_module(job, &ir)?;
        let flags = &mut self.settings.flags;
        if let Some(folder) = &flags.save_reports {
            flags.options.stats_json = Some(save::path_for(job, folder, "json")?);
            flags.options.remarks = Some(save::path_for(job, folder, "remarks")?);
        }
        flags.options.optimize(&ir, &ir)?;
        let optimized = File::open(&ir).map_err(|cause| Error::new(format_args!("cannot read IR: {cause}")))?;
        let from_front = messages.len();
        let status = status_and_messages(job.back(self.settings.when, &waste).stdin(optimized), messages)?;
        // The back half knows nothing of the source, so its messages point into the IR. The job in
        // one piece says the same with the right lines, unless they were about eggvn's own code.
        if messages.len() > from_front && job.source().is_file() {
            let mut located = Vec::new();
            let rehearsed = status_and_messages(job.rehearsal(&waste).stdin(Stdio::null()), &mut located);
            if rehearsed.is_ok_and(|it| it == status) && located != messages[..from_front] {
                *messages = located;
            }
        }
        Ok(status)
    }

    /// `ir` is what the front half has written.
    fn save_module(&self, job: &Compilation, ir: &Path) -> Result<(), Error> {
        let Some(folder) = &self.settings.flags.save_modules else { return Ok(()) };
        let target = save::path_for(job, folder, "ll")?;
        if self.settings.when == When::Before {
            return save::module(&self.clang, ir, &target);
        }
        // LLVM's passes have been over `ir`, so the front end has to run once more without them.
        let raw = self.scratch.path().join("raw.ll");
        if !job.source().is_file() || status_and_messages(&mut job.front(When::Before, &raw), &mut Vec::new())? != 0 {
            files::tell(format_args!(
                "warning: cannot read {} again, so its module is not saved",
                job.source().display()
            ));
            return Ok(());
        }
        save::module(&self.clang, &raw, &target)
    }
}
