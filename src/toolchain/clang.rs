//! What clang's driver would run for a command line, as `clang -###` tells it.
//!
//! The driver has then dealt with languages, response files, the names of outputs and thousands of
//! flags, so that nothing here has to know them.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::Error;

/// The flags by which `clang -cc1` is asked for code.
const GENERATES_CODE: [&str; 4] = ["-emit-obj", "-S", "-emit-llvm", "-emit-llvm-bc"];

pub struct Plan {
    pub jobs: Vec<Job>,
    /// The driver's own warnings, and under `-v` its version.
    pub messages: Vec<String>,
}

/// A program and its arguments.
#[derive(Clone)]
pub struct Job(Vec<String>);

impl Plan {
    /// The jobs pass their results on through files in `scratch`. There are none if the driver
    /// refuses the arguments, or answers them by itself.
    pub fn new(clang: &Path, args: &[OsString], scratch: &Path) -> Result<Plan, Error> {
        let mut driver = Command::new(clang);
        let output = driver.arg("-###").args(args).env("TMPDIR", scratch).stdin(Stdio::null()).output();
        let output = output.map_err(|cause| super::cannot_run(&driver, cause))?;
        let mut plan = Plan { jobs: Vec::new(), messages: Vec::new() };
        if !output.status.success() || args.iter().any(|arg| arg == "-###") {
            return Ok(plan);
        }
        let text = String::from_utf8(output.stderr).map_err(|_| Error::new("paths and arguments must be in UTF-8"))?;
        let is_verbose = args.iter().any(|arg| arg == "-v");
        let mut job = String::new();
        for line in text.split_inclusive('\n') {
            if line.starts_with(" \"") || !job.is_empty() {
                // A job goes on for as long as a quote is open.
                job += line;
                if let Some(words) = shlex::split(&job) {
                    plan.jobs.push(Job(words));
                    job.clear();
                }
            } else if is_verbose || line.contains("warning: ") || line.contains("note: ") {
                plan.messages.push(line.trim_end().into());
            }
        }
        Ok(plan)
    }

    /// Whether the plan links C++ code, which needs its runtime library. One command serves as `CC`
    /// and as `CXX`, so only the inputs can tell.
    pub fn links_cxx(&self, args: &[OsString]) -> bool {
        let Some(linker) = self.jobs.iter().find(|job| job.is_linker()) else { return false };
        if self.jobs.iter().filter_map(Job::language).any(|language| language.contains("c++")) {
            return true;
        }
        // The driver names its own start-up files by absolute paths; a response file hides the user's.
        let has_response_file = args.iter().any(|arg| arg.as_encoded_bytes().starts_with(b"@"));
        let is_input = |word: &&String| {
            Some(word.as_str()) != linker.output()
                && (has_response_file || args.iter().any(|arg| arg == word.as_str()))
                && Path::new(word).is_file()
        };
        let inputs: Vec<&String> = linker.0[1..].iter().filter(is_input).collect();
        !inputs.is_empty() && has_cxx_symbols(&inputs)
    }
}

fn has_cxx_symbols(files: &[impl AsRef<OsStr>]) -> bool {
    let Ok(nm) = super::find("llvm-nm").or_else(|_| super::find("nm")) else { return false };
    // It also fails for what is no object, such as a linker script, but lists the others.
    let Ok(listing) = Command::new(nm).args(files).output() else { return false };
    [" _Z", " __Z", "__gxx_personality", "__cxa_guard"]
        .iter()
        .any(|mark| memchr::memmem::find(&listing.stdout, mark.as_bytes()).is_some())
}

impl Job {
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0[0]);
        command.args(&self.0[1..]);
        command
    }

    pub fn words(&self) -> &[String] {
        &self.0
    }

    /// Whether clang itself does this job, and so says why it failed.
    pub fn is_clang(&self) -> bool {
        self.0.get(1).is_some_and(|word| word.starts_with("-cc1"))
    }

    pub fn is_linker(&self) -> bool {
        let program = Path::new(&self.0[0]).file_name().unwrap_or_default().to_string_lossy();
        program.split(['-', '.']).any(|part| matches!(part, "ld" | "ld64" | "lld" | "mold" | "link"))
    }

    fn position_after(&self, flag: &str) -> Option<usize> {
        Some(self.0.iter().rposition(|word| word == flag)? + 1).filter(|&at| at < self.0.len())
    }

    pub fn output(&self) -> Option<&str> {
        Some(&self.0[self.position_after("-o")?])
    }

    /// Of the source that this job compiles.
    pub fn language(&self) -> Option<&str> {
        Some(self.0[self.position_after("-x")?].as_str()).filter(|_| self.is_clang())
    }

    /// Cuts a job that generates code in two: the front end, which writes IR to `ir`, and all the
    /// rest, which reads IR from standard input.
    pub fn split(&self, ir: &Path) -> Option<(Command, Command)> {
        let action = self.0.iter().position(|word| GENERATES_CODE.contains(&word.as_str()))?;
        let (output, language) = (self.position_after("-o")?, self.position_after("-x").filter(|_| self.is_clang())?);

        let mut front = self.clone();
        front.0[action] = "-emit-llvm".into();
        front.0[output] = ir.to_string_lossy().into();
        let mut front = front.command();
        front.args(["-disable-llvm-passes", "-disable-O0-optnone"]);

        let mut back = self.clone();
        back.0.get_mut(language..language + 2)?.clone_from_slice(&["ir".into(), "-".into()]);
        // Text cannot be read without its names, and the front end has said all there is to say of flags.
        back.0.retain(|word| word != "-discard-value-names" && word != "-v");
        let mut back = back.command();
        back.arg("-Wno-unknown-warning-option");
        Some((front, back))
    }
}
