//! All that must hold of one pipeline on one module.

use std::fmt;
use std::ops::{AddAssign, RangeInclusive};

use super::later::{self, Hints};
use super::{claims, panics};
use crate::analysis::verify::verify_module;
use crate::interp::{Comparison, Options, Program, Random, Val, Verdict, compare, list, sample_arguments};
use crate::ir::{Function, Module};
use crate::{Error, Pipeline, text};

/// A function is run a number of times in this range: until it has taken `ENOUGH_STEPS` in all.
const RUNS: RangeInclusive<usize> = 6..=32;
const ENOUGH_STEPS: u64 = 2500;
/// The limit for one run.
const STEPS: u64 = 20_000;
/// The passes that promise to make no path longer, unless they are told to speculate.
const NEVER_LENGTHEN: &[&str] =
    &["egraph", "newgvn", "scc", "awz", "dvnt", "pre", "hoist", "sink", "mem2reg", "dce", "dse"];

pub struct Trial<'p> {
    /// The list that `pipeline` was made from.
    pub passes: &'p str,
    pub pipeline: &'p Pipeline,
    /// A strategy whose every equality the pipeline's last pass must prove too.
    pub covers: Option<&'p Pipeline>,
    /// It decides the arguments.
    pub seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    BadInput,
    Panic,
    BadOutput,
    Miscompile,
    FalsePromise,
    LongerPath,
    DebugRecords,
    FalseClaim,
    MissedEquality,
}

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    pub detail: String,
}

impl Kind {
    pub(super) fn because(self, detail: impl fmt::Display) -> Failure {
        Failure { kind: self, detail: detail.to_string() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let headline = match self.kind {
            Kind::BadInput => "the input is not valid",
            Kind::Panic => "eggvn crashes",
            Kind::BadOutput => "there is no valid output",
            Kind::Miscompile => "the output does not refine the input",
            Kind::FalsePromise => "the output misleads later passes",
            Kind::LongerPath => "a path gets longer",
            Kind::DebugRecords => "debug records change the code",
            Kind::FalseClaim => "the numbering is false",
            Kind::MissedEquality => "an equality is missed",
        };
        write!(out, "{headline}: {}", self.detail)
    }
}

/// How much was tested.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub runs: u64,
    /// The runs in which the input was defined, so that the output could be held against it.
    pub compared: u64,
    pub operations_before: usize,
    pub operations_after: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.runs += other.runs;
        self.compared += other.compared;
        self.operations_before += other.operations_before;
        self.operations_after += other.operations_after;
    }
}

pub(super) fn read(origin: &str, source: &str) -> Result<Module, Error> {
    let module = text::read(origin, source.into())?;
    verify_module(&module).map(|()| module)
}

impl Trial<'_> {
    pub fn check(&self, source: &str) -> Result<Tally, Failure> {
        panics::catch(|| self.check_unguarded(source)).unwrap_or_else(|message| Err(Kind::Panic.because(message)))
    }

    fn check_unguarded(&self, source: &str) -> Result<Tally, Failure> {
        let input = read("input", source).map_err(|error| Kind::BadInput.because(error))?;
        let written = self.optimize(input.clone())?;
        let output = read("output", &written).map_err(|error| Kind::BadOutput.because(error))?;
        let (before, after) = (Program::new(&input), Program::new(&output));
        let size = |module: &Module| module.functions.iter().map(Function::operation_count).sum();
        let mut tally = Tally { operations_before: size(&input), operations_after: size(&output), ..Tally::default() };
        for func in entry_points(&input) {
            let mut random = Random(self.seed);
            let new = after.function(func.name()).ok_or_else(|| Kind::BadOutput.because("a function is gone"))?;
            let (granted, claimed) = (Hints::granted(func), Hints::claimed(new));
            let (mut defined, mut steps) = (Vec::new(), 0);
            for run in 0..*RUNS.end() {
                if RUNS.contains(&run) && steps >= ENOUGH_STEPS {
                    break;
                }
                let args = sample_arguments(&before, func, &mut random);
                let options = Options { steps: STEPS, choices: random.word(), ..Options::default() };
                tally.runs += 1;
                let comparison = compare(&before, &after, func.name(), &args, options);
                let comparison = comparison.expect("both modules have the function");
                if let Comparison { verdict: Verdict::Refines, source: old, target: Some(new) } = &comparison
                    && old.freedom == 0
                    && let Some(how) = later::invented_access(func, old, new).or(granted.widened(old, &claimed, new))
                {
                    return Err(Kind::FalsePromise.because(format_args!(
                        "in @{}({}), {how}",
                        func.name(),
                        list(&args)
                    )));
                }
                steps += comparison.source.steps;
                if self.judge(comparison, func.name(), &args)? {
                    tally.compared += 1;
                    defined.push((args, options));
                }
            }
            if self.pipeline.ends_in_strategy() {
                claims::check(self, &input, func.global, &defined)?;
            }
        }
        self.check_without_debug_records(source, &written)?;
        Ok(tally)
    }

    fn optimize(&self, mut module: Module) -> Result<String, Failure> {
        self.pipeline.run(&mut module).map_err(|error| Kind::BadOutput.because(error))?;
        Ok(text::write(&module))
    }

    /// Whether there was anything to compare. Hooks are events, so their order is part of this.
    fn judge(&self, comparison: Comparison, name: &str, args: &[Val]) -> Result<bool, Failure> {
        let call = || format!("@{name}({})", list(args));
        match (comparison.verdict, comparison.source, comparison.target) {
            (Verdict::Wrong(how), ..) => Err(Kind::Miscompile.because(format_args!("in {}, {how}", call()))),
            // Work may move above a call that ends the run, and another choice may take another path.
            (Verdict::Refines, old, Some(new))
                if old.end.is_ok()
                    && old.freedom == 0
                    && new.operations() > old.operations()
                    && !self.may_lengthen() =>
            {
                let (old, new) = (old.operations(), new.operations());
                Err(Kind::LongerPath.because(format_args!("{} executes {new} operations, not {old}", call())))
            }
            (verdict, ..) => Ok(verdict == Verdict::Refines),
        }
    }

    fn may_lengthen(&self) -> bool {
        self.passes.contains("speculate") || self.pipeline.pass_names().any(|name| !NEVER_LENGTHEN.contains(&name))
    }

    fn check_without_debug_records(&self, source: &str, written: &str) -> Result<(), Failure> {
        fn code(text: &str) -> Vec<&str> {
            text.lines().filter(|line| !line.trim_start().starts_with("#dbg_")).collect()
        }
        if !source.contains("#dbg_") {
            return Ok(());
        }
        let bare = read("input", &code(source).join("\n")).map_err(|error| Kind::BadInput.because(error))?;
        let bare = self.optimize(bare)?;
        match code(written).into_iter().zip(code(&bare)).find(|(with, without)| with != without) {
            Some((with, without)) => {
                Err(Kind::DebugRecords.because(format_args!("`{}` is `{}` without them", with.trim(), without.trim())))
            }
            None => Ok(()),
        }
    }
}

/// The functions that no other calls by name. The rest are run through them.
fn entry_points(module: &Module) -> impl Iterator<Item = &Function> {
    let callees = module.functions.iter().flat_map(|func| {
        let callees = func.all_insts().filter_map(|inst| func.as_global(func.callee(inst)?));
        callees.map(|callee| callee.name.as_str()).filter(|&name| name != func.name())
    });
    let callees: rustc_hash::FxHashSet<&str> = callees.collect();
    module.functions.iter().filter(move |func| !callees.contains(func.name()))
}
