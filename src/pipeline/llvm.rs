//! LLVM's own passes, through the real `opt`.

use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::modules::{ModulePass, Times, read_output};
use crate::ir::Module;
use crate::{Error, text, toolchain};

/// How long another program may take on one module or function, unless the user says.
pub(crate) const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(crate) struct Opt {
    /// `None` for the newest on the `PATH`.
    pub program: Option<PathBuf>,
    /// For one module.
    pub timeout: Duration,
    /// The flags of `eggvn opt` that the pass plugin gets.
    pub plugin_flags: Vec<String>,
}

impl Default for Opt {
    fn default() -> Self {
        Opt { program: None, timeout: TIMEOUT, plugin_flags: Vec::new() }
    }
}

impl Opt {
    pub fn program(&self) -> Result<PathBuf, Error> {
        static NEWEST: LazyLock<Result<PathBuf, Error>> = LazyLock::new(|| toolchain::find("opt"));
        self.program.clone().map_or_else(|| NEWEST.clone(), Ok)
    }

    /// `None` if the program does not say.
    pub fn version(&self) -> Option<String> {
        let banner = toolchain::output(Command::new(self.program().ok()?).arg("--version"), &[], self.timeout).ok()?;
        String::from_utf8_lossy(&banner).lines().find(|line| line.contains("version")).map(|line| line.trim().into())
    }

    /// `None` unless `name` is that of a pass of `opt`'s.
    pub(super) fn named(&self, name: &str, options: &str) -> Option<Result<ModulePass, Error>> {
        match name {
            "llvm" => Some(self.pass(options)),
            "O2" => Some(self.o2(options)),
            _ => None,
        }
    }

    /// The pass `llvm<PASSES>`.
    fn pass(&self, passes: &str) -> Result<ModulePass, Error> {
        if passes.trim().is_empty() {
            return Err(Error::new("`llvm` needs passes, as in `llvm<newgvn>`"));
        }
        self.pass_with(vec![format!("-passes={passes}")], passes.contains("eggvn").then_some(&[]), true)
    }

    /// The pass `O2<SLOT>`: LLVM's -O2, with `slot` where it runs `gvn`.
    fn o2(&self, slot: &str) -> Result<ModulePass, Error> {
        let mut args = vec!["-passes=default<O2>".to_owned()];
        let replacement = match slot.trim() {
            "" | "gvn" => None,
            "newgvn" => {
                args.push("-enable-newgvn".into());
                None
            }
            "none" => Some("none"),
            other => {
                let list = other.strip_prefix("eggvn<").and_then(|rest| rest.strip_suffix('>'));
                Some(list.ok_or_else(|| Error::new("`O2<...>` takes gvn, newgvn, none or eggvn<LIST>"))?)
            }
        };
        let flags = replacement.map(|list| ["--replace-gvn", "--passes", list]);
        // Most of -O2's time belongs to no function, and its trace is huge.
        self.pass_with(args, flags.as_ref().map(|flags| &flags[..]), false)
    }

    /// With `plugin`, it loads the pass plugin and gives it these flags too.
    fn pass_with(&self, mut args: Vec<String>, plugin: Option<&[&str]>, may_trace: bool) -> Result<ModulePass, Error> {
        let (program, timeout) = (self.program()?, self.timeout);
        let mut environment = None;
        if let Some(more) = plugin {
            args.insert(0, format!("-load-pass-plugin={}", toolchain::plugin::path(&program)?.display()));
            let flags = self.plugin_flags.iter().map(String::as_str).chain(more.iter().copied());
            environment = Some(("EGGVN_FLAGS", shlex::try_join(flags).map_err(Error::new)?));
        }
        Ok(Box::new(move |module, is_timed| {
            let mut command = Command::new(&program);
            command.arg("-S").args(&args).envs(environment.clone());
            run(command, module, is_timed && may_trace, timeout)
        }))
    }
}

fn run(mut opt: Command, input: &Module, is_timed: bool, timeout: Duration) -> Result<(Module, Option<Times>), Error> {
    let trace = is_timed.then(tempfile::NamedTempFile::new).transpose();
    let trace = trace.map_err(|cause| Error::new(format_args!("cannot make a temporary file: {cause}")))?;
    if let Some(trace) = &trace {
        opt.args(["-time-trace", "-time-trace-granularity=0", &format!("-time-trace-file={}", trace.path().display())]);
    }
    let output = toolchain::output(&mut opt, text::write(input).as_bytes(), timeout)?;
    let module = read_output("opt", output)?;
    let trace = trace.and_then(|file| serde_json::from_slice(&std::fs::read(file.path()).ok()?).ok());
    Ok((module, trace.map(Trace::times)))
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
