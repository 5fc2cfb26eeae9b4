//! What the strategies' outputs cost as machine code.
//!
//! Executables are built, checked and counted while other files are optimized. They are timed only
//! when all that is over, one at a time.

use std::path::PathBuf;
use std::process::{ExitStatus, Output};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::statistics::{self, Ratio};
use super::study::Program;
use crate::experiment::Contender;
use crate::experiment::contender::Outcome;
use crate::ir::Module;
use crate::toolchain::native::{Compiler, Counter, Invocation};
use crate::{Error, text};

pub struct Native {
    pub compiler: Compiler,
    pub counter: Option<Counter>,
    /// How often each executable is timed.
    pub runs: u32,
    /// For one run.
    pub timeout: Duration,
}

/// One file's executables, ready to be timed.
pub struct Race {
    /// One for each strategy. Those without an error have an executable.
    programs: Vec<Program>,
    invocation: Invocation,
    /// `None` if the input itself cannot be run.
    track: Option<Track>,
}

struct Track {
    folder: TempDir,
    expected: Behaviour,
}

/// What all executables of a file must agree on.
#[derive(PartialEq)]
struct Behaviour(ExitStatus, Vec<u8>);

impl Track {
    /// The names are equally long, since a process's start takes instructions for each letter.
    fn executable(&self, strategy: usize) -> PathBuf {
        self.folder.path().join(format!("{strategy:05}"))
    }
}

impl Native {
    /// An outcome that does not build, or behaves otherwise than the input, becomes an error.
    pub(super) fn prepare(
        &self,
        file: &str,
        input: &Module,
        invocation: &Invocation,
        contenders: &[Contender],
        outcomes: &mut [Result<Outcome, Error>],
    ) -> Race {
        let track = self.run_input(input, invocation);
        let mut programs = Vec::new();
        for (index, (contender, outcome)) in contenders.iter().zip(outcomes).enumerate() {
            let mut program = Program { file: file.into(), strategy: contender.name.clone(), ..Program::default() };
            let measured = track.as_ref().map_err(Error::clone).and_then(|track| {
                let module = &outcome.as_ref().map_err(Error::clone)?.module;
                let built = self.build(module, invocation, track, index);
                program.code_bytes = Some(built.inspect_err(|cause| *outcome = Err(cause.clone()))?);
                let count = |counter: &Counter| counter.count(&track.executable(index), invocation, self.timeout);
                self.counter.as_ref().map(count).transpose()
            });
            programs.push(match measured {
                Ok(instructions) => Program { instructions, ..program },
                Err(cause) => program.failed(&cause),
            });
        }
        Race { programs, invocation: invocation.clone(), track: track.ok() }
    }

    fn run_input(&self, input: &Module, invocation: &Invocation) -> Result<Track, Error> {
        let folder = tempfile::tempdir().map_err(|cause| Error::new(format_args!("cannot make a folder: {cause}")))?;
        let executable = folder.path().join("input");
        self.compiler.build(&text::write(input), &invocation.libraries, &executable).map_err(cannot_build)?;
        let expected = self.run(invocation, &executable)?;
        if expected.0.code().is_none() {
            return Err(Error::new(format_args!("the input ends with {}", expected.0)));
        }
        if self.run(invocation, &executable)? != expected {
            return Err(Error::new("the input does not print the same in every run"));
        }
        Ok(Track { folder, expected })
    }

    /// Returns the size of its code.
    fn build(&self, module: &Module, invocation: &Invocation, track: &Track, index: usize) -> Result<u64, Error> {
        let executable = track.executable(index);
        let bytes = self.compiler.build(&text::write(module), &invocation.libraries, &executable);
        let bytes = bytes.map_err(cannot_build)?;
        self.check(invocation, track, index).map(|_| bytes)
    }

    /// Returns the seconds that the run took.
    fn check(&self, invocation: &Invocation, track: &Track, index: usize) -> Result<f64, Error> {
        let start = Instant::now();
        let behaviour = self.run(invocation, &track.executable(index))?;
        let seconds = start.elapsed().as_secs_f64();
        if behaviour == track.expected {
            Ok(seconds)
        } else {
            Err(Error::new("the executable no longer behaves as it did"))
        }
    }

    fn run(&self, invocation: &Invocation, executable: &std::path::Path) -> Result<Behaviour, Error> {
        // The executable's path differs from study to study, and says nothing.
        let anonymous =
            |cause: Error| cause.to_string().replace(&format!("`{}`", executable.display()), "the executable");
        let Output { status, stdout, .. } =
            invocation.run(executable, self.timeout).map_err(|it| Error::new(anonymous(it)))?;
        Ok(Behaviour(status, stdout))
    }

    /// Each round runs every executable once, and starts with another than the round before.
    pub fn time(&self, Race { mut programs, invocation, track }: Race) -> Vec<Program> {
        let Some(track) = track else { return programs };
        let count = programs.len();
        for round in 0..self.runs as usize {
            for index in (0..count).map(|turn| (round + turn) % count) {
                if programs[index].error.is_some() {
                    continue;
                }
                match self.check(&invocation, &track, index) {
                    Ok(seconds) => programs[index].samples.push(seconds),
                    Err(cause) => programs[index] = std::mem::take(&mut programs[index]).failed(&cause),
                }
            }
        }
        let base = programs.iter().position(|program| program.error.is_none());
        let base_samples = base.map(|base| programs[base].samples.clone()).unwrap_or_default();
        for (index, program) in programs.iter_mut().enumerate().filter(|(_, program)| program.error.is_none()) {
            program.seconds = Some(statistics::mean(&program.samples));
            program.margin = statistics::margin(&program.samples);
            let ratio = Ratio::of(&program.samples, &base_samples).filter(|_| Some(index) != base);
            program.within_noise = ratio.map(|ratio| ratio.is_within_noise());
        }
        programs
    }
}

/// A linker says what is missing only after a line or two of preamble.
fn cannot_build(cause: Error) -> Error {
    let text = cause.to_string();
    let missing = text.lines().find_map(|line| Some(&line[line.find("undefined ")?..]));
    Error::new(format_args!("it cannot be built: {}", missing.unwrap_or(&text)))
}
