//! From text to text, with only as many functions in memory as there are threads.
//!
//! A function takes five times the room of its text. Each is therefore read, verified, optimized and
//! printed in one go, which also keeps it in the cache.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{FirstFailure, FunctionReport, Pipeline, Report, largest_first};
use crate::Error;
use crate::analysis::verify::verify;
use crate::ir::{Function, Module};
use crate::text::{self, Outline, Printed};

/// An optimized module, most of it in print already.
pub(crate) struct Streamed {
    rest: Module,
    printed: Vec<Printed>,
    pub report: Report,
    /// Spent on function bodies, summed over the threads.
    pub reading: Duration,
    pub printing: Duration,
}

impl Streamed {
    pub fn write_to(&self, out: &mut (dyn Write + Send)) -> io::Result<()> {
        text::write_to(&self.rest, &self.printed, out)
    }
}

struct Done {
    body: Result<Printed, Box<Function>>,
    report: FunctionReport,
    reading: Duration,
    printing: Duration,
}

impl Pipeline {
    /// The first fault in the input is reported, ahead of any that a pass finds.
    pub(crate) fn stream(&self, outline: &Outline) -> Result<Streamed, Error> {
        if self.needs_whole_module() {
            return self.run_whole(outline);
        }
        let (is_refused, failure) = (AtomicBool::new(false), FirstFailure::default());
        let results = largest_first(
            outline.definitions.iter(),
            |definition| definition.size(),
            |rank, definition| {
                let start = Instant::now();
                let func = outline.function(definition).and_then(verified);
                let func = func.inspect_err(|_| is_refused.store(true, Ordering::Relaxed))?;
                if is_refused.load(Ordering::Relaxed) {
                    return Ok(None);
                }
                Ok(failure.unless_failed(rank, || self.finish(func, start.elapsed())))
            },
        );
        let results = results.into_iter().collect::<Result<Vec<_>, Error>>()?;
        failure.into_result()?;
        let mut all = Streamed {
            rest: Module { ctx: outline.ctx.clone(), functions: Vec::new() },
            printed: Vec::new(),
            report: Report { functions: Vec::new() },
            reading: Duration::ZERO,
            printing: Duration::ZERO,
        };
        for Done { body, report, reading, printing } in results.into_iter().flatten() {
            match body {
                Ok(printed) => all.printed.push(printed),
                Err(func) => all.rest.functions.push(*func),
            }
            all.report.functions.push(report);
            all.reading += reading;
            all.printing += printing;
        }
        Ok(all)
    }

    fn run_whole(&self, outline: &Outline) -> Result<Streamed, Error> {
        let start = Instant::now();
        let read = |_, definition| outline.function(definition).and_then(verified);
        let functions = largest_first(outline.definitions.iter(), |definition| definition.size(), read);
        let mut rest = Module { ctx: outline.ctx.clone(), functions: functions.into_iter().collect::<Result<_, _>>()? };
        let reading = start.elapsed();
        let report = self.run(&mut rest)?;
        Ok(Streamed { rest, printed: Vec::new(), report, reading, printing: Duration::ZERO })
    }

    fn finish(&self, mut func: Function, reading: Duration) -> Result<Done, Error> {
        let report = self.run_steps(&self.steps, &mut func)?;
        let start = Instant::now();
        let body = Printed::new(&func).ok_or_else(|| Box::new(func));
        Ok(Done { body, report, reading, printing: start.elapsed() })
    }
}

fn verified(func: Function) -> Result<Function, Error> {
    verify(&func).map_err(|fault| fault.located(&func))?;
    Ok(func)
}
