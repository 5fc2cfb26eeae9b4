//! LLVM's own passes, through the real `opt`.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::ir::Module;
use crate::{Error, text, toolchain};

pub struct Opt {
    pub program: PathBuf,
    /// For one module.
    pub timeout: Duration,
}

/// The time that passes and their analyses spent on each function, by the bytes of its name.
pub type Times = FxHashMap<Vec<u8>, Duration>;

impl Opt {
    /// `None` if the program does not say.
    pub fn version(&self) -> Option<String> {
        let banner = toolchain::output(Command::new(&self.program).arg("--version"), &[], self.timeout).ok()?;
        String::from_utf8_lossy(&banner).lines().find(|line| line.contains("version")).map(|line| line.trim().into())
    }

    pub(super) fn run(&self, passes: &str, input: &Module) -> Result<(Module, Times), Error> {
        let trace = tempfile::NamedTempFile::new()
            .map_err(|cause| Error::new(format_args!("cannot make a temporary file: {cause}")))?;
        let mut command = Command::new(&self.program);
        command.args(["-S", &format!("-passes={passes}"), "-time-trace", "-time-trace-granularity=0"]);
        command.arg(format!("-time-trace-file={}", trace.path().display()));
        let output = toolchain::output(&mut command, text::write(input).as_bytes(), self.timeout)?;
        if output.is_empty() {
            return Err(Error::new(format_args!("`{}` wrote nothing", self.program.display())));
        }
        let origin = "the output of opt";
        let module = text::read(origin, text::source_of(origin, output)?)?;
        let trace = std::fs::read(trace.path()).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Ok((module, trace.map(Trace::times).unwrap_or_default()))
    }
}

/// What `-time-trace` writes. Unlike a clock around the process, it leaves out reading and writing.
#[derive(Deserialize)]
struct Trace {
    #[serde(rename = "traceEvents")]
    events: Vec<Event>,
}

/// In microseconds.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Event {
    ts: u64,
    dur: u64,
    args: Subject,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    detail: String,
}

impl Trace {
    /// Events nest, so a moment counts once for a function however many of its events cover it.
    fn times(mut self) -> Times {
        self.events.sort_by_key(|event| event.ts);
        let mut covered = FxHashMap::<String, (u64, u64)>::default();
        for Event { ts, dur, args } in self.events {
            let (total, until) = covered.entry(args.detail).or_default();
            let end = ts.saturating_add(dur).max(*until);
            *total += end - ts.max(*until);
            *until = end;
        }
        covered.into_iter().map(|(name, (total, _))| (name.into(), Duration::from_micros(total))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_events_count_once() {
        let event = |ts, dur, name: &str| Event { ts, dur, args: Subject { detail: name.into() } };
        let events = vec![event(2, 3, "f"), event(0, 10, "f"), event(10, 5, "g"), event(20, 1, "f")];
        let times = Trace { events }.times();
        assert_eq!((times[&b"f"[..]].as_micros(), times[&b"g"[..]].as_micros()), (11, 5));
    }
}
