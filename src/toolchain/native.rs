//! Builds a module into an executable, runs it, and counts its machine instructions.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use super::{beside, find, output, run};
use crate::Error;

/// For one run of the code generator or the linker.
const BUILD_TIMEOUT: Duration = Duration::from_secs(1800);
/// A program may take this many times longer under valgrind.
const VALGRIND_SLOWDOWN: u32 = 50;

/// How one program is linked and run.
#[derive(Clone, Default)]
pub struct Invocation {
    pub args: Vec<String>,
    pub stdin: Vec<u8>,
    /// Further arguments of the linker.
    pub libraries: Vec<String>,
}

pub struct Compiler {
    llc: PathBuf,
    linker: PathBuf,
    size: PathBuf,
}

impl Compiler {
    /// The tools of the LLVM that `opt` belongs to.
    pub fn beside(opt: &Path) -> Result<Compiler, Error> {
        let linker = beside(opt, "clang++").or_else(|missing| find("c++").map_err(|_| missing))?;
        Ok(Compiler { llc: beside(opt, "llc")?, linker, size: beside(opt, "llvm-size")? })
    }

    /// Returns the bytes of machine code in the module itself. `llc` runs none of `opt`'s passes.
    pub fn build(&self, module: &str, libraries: &[String], executable: &Path) -> Result<u64, Error> {
        let object = executable.with_extension("o");
        let mut llc = Command::new(&self.llc);
        llc.args(["-O2", "-relocation-model=pic", "-filetype=obj", "-o"]).arg(&object);
        output(&mut llc, module.as_bytes(), BUILD_TIMEOUT)?;
        let mut linker = Command::new(&self.linker);
        output(linker.arg(&object).args(libraries).args(["-lm", "-o"]).arg(executable), &[], BUILD_TIMEOUT)?;

        let sections = output(Command::new(&self.size).arg("--format=sysv").arg(&object), &[], BUILD_TIMEOUT)?;
        _ = fs::remove_file(object);
        let sections = String::from_utf8_lossy(&sections);
        let code = sections.lines().filter(|line| line.starts_with(".text") || line.starts_with("__text"));
        Ok(code.filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok()).sum())
    }
}

impl Invocation {
    /// Each executable sees the same name for itself, as it may print that.
    pub fn run(&self, executable: &Path, timeout: Duration) -> Result<Output, Error> {
        let mut command = Command::new(executable);
        std::os::unix::process::CommandExt::arg0(&mut command, "main");
        run(command.args(&self.args), &self.stdin, timeout)
    }
}

/// What counts the instructions that a process executes in user mode.
pub enum Counter {
    /// The processor's own counters.
    Perf(PathBuf),
    Valgrind(PathBuf),
}

impl Counter {
    /// Virtual machines and containers often hide the processor's counters, so they are tried out.
    pub fn find() -> Result<Counter, Error> {
        let works =
            |perf: &Counter| perf.count(Path::new("true"), &Invocation::default(), Duration::from_secs(60)).is_ok();
        find("perf").ok().map(Counter::Perf).filter(works).map_or_else(|| find("valgrind").map(Counter::Valgrind), Ok)
    }

    pub fn name(&self) -> &'static str {
        match self {
            Counter::Perf(_) => "perf",
            Counter::Valgrind(_) => "valgrind",
        }
    }

    pub fn count(&self, executable: &Path, invocation: &Invocation, timeout: Duration) -> Result<u64, Error> {
        let failed = |cause| Error::new(format_args!("cannot read the count of {}: {cause}", self.name()));
        let report = tempfile::NamedTempFile::new().map_err(failed)?;
        let (program, flags, timeout): (_, &[&str], _) = match self {
            Counter::Perf(perf) => (perf, &["stat", "-x,", "-e", "instructions:u", "--output="], timeout),
            Counter::Valgrind(valgrind) => {
                let flags = &["--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file="];
                (valgrind, flags, timeout.saturating_mul(VALGRIND_SLOWDOWN))
            }
        };
        let mut flags: Vec<OsString> = flags.iter().map(OsString::from).collect();
        flags.last_mut().expect("the last flag names the report").push(report.path());
        let status =
            run(Command::new(program).args(flags).arg(executable).args(&invocation.args), &invocation.stdin, timeout)?
                .status;

        let report = fs::read_to_string(report.path()).map_err(failed)?;
        let counts = report.lines().filter_map(|line| match self {
            // A processor with two kinds of core has a line for each.
            Counter::Perf(_) => line.split(',').next().filter(|_| line.contains("instructions")),
            Counter::Valgrind(_) => line.strip_prefix("summary:"),
        });
        let sum: u64 = counts.filter_map(|count| count.trim().parse::<u64>().ok()).sum();
        // A program that was cut short, as by an instruction that valgrind lacks, has a count that means nothing.
        if sum == 0 || status.code().is_none() {
            return Err(Error::new(format_args!("{} could not count its instructions", self.name())));
        }
        Ok(sum)
    }
}
