//! All that must hold of one pipeline on one module.

use std::ops::{AddAssign, RangeInclusive};

use super::generate::{function_name, generate_batch};
use super::later::{self, Hints};
use super::{Failure, Kind, claims, panics};
use crate::analysis::verify::verify_module;
use crate::interp::{Comparison, Options, Program, Random, Val, Verdict, compare, sample_arguments, show_arguments};
use crate::ir::{Function, Module};
use crate::toolchain::alive::{self, Alive};
use crate::{Error, Pipeline, text};

/// A function is run a number of times in this range: until it has taken `ENOUGH_STEPS` in all.
const RUNS: RangeInclusive<usize> = 6..=32;
const ENOUGH_STEPS: u64 = 2500;
/// The limit for one run.
const STEPS: u64 = 20_000;
/// The passes that promise to make no path longer, unless they are told to speculate.
const NEVER_LENGTHEN: &[&str] =
    &["egraph", "smt", "newgvn", "scc", "awz", "dvnt", "pre", "hoist", "sink", "mem2reg", "dce", "dse"];

#[derive(Clone, Copy)]
pub struct Trial<'p> {
    /// The list that `pipeline` was made from.
    pub passes: &'p str,
    pub pipeline: &'p Pipeline,
    /// A list with its pipeline, which must find nothing that `pipeline` misses.
    pub covers: Option<(&'p str, &'p Pipeline)>,
    pub alive: Option<&'p Alive>,
}

/// How much was tested.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub runs: u64,
    /// The runs in which the input was defined, so that the output could be held against it.
    pub compared: u64,
    pub operations_before: usize,
    pub operations_after: usize,
    /// What Alive2 said of the functions that passed.
    pub verdicts: Vec<alive::Verdict>,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.runs += other.runs;
        self.compared += other.compared;
        self.operations_before += other.operations_before;
        self.operations_after += other.operations_after;
        self.verdicts.extend(other.verdicts);
    }
}

/// A module, and what became of it.
struct Versions {
    input: Module,
    output: Module,
    /// The output and the rival's, both without dead code, where only their sizes can be compared.
    cleaned: Option<[Module; 2]>,
}

/// The arguments of the runs that the input defines.
type DefinedRuns = Vec<(Vec<Val>, Options)>;

pub(super) fn read(origin: &str, source: &str) -> Result<Module, Error> {
    let module = text::read(origin, source.into())?;
    verify_module(&module).map(|()| module)
}

fn guarded<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    panics::catch(work).unwrap_or_else(|message| Err(Kind::Panic.because(message)))
}

/// What `pipeline` makes of `source`, written out and read back.
pub fn optimize(pipeline: &Pipeline, source: &str) -> Result<Module, Failure> {
    guarded(|| {
        let mut module = read("input", source).map_err(|error| Kind::BadInput.because(error))?;
        pipeline.run(&mut module).map_err(Failure::of_error)?;
        read("output", &text::write(&module)).map_err(|error| Kind::BadOutput.because(error))
    })
}

impl Trial<'_> {
    /// `seed` decides the arguments.
    pub fn check(&self, source: &str, seed: u64) -> Result<Tally, Failure> {
        let versions = self.versions(source)?;
        let tally = guarded(|| {
            let programs = [&versions.input, &versions.output].map(Program::new);
            let mut tally = Tally::default();
            for func in entry_points(&versions.input) {
                tally += self.check_function(&versions, &programs, func, seed)?;
            }
            self.check_without_debug_records(&versions)?;
            Ok(tally)
        });
        tally.map_err(|failure| Failure { output: Some(versions.output.ctx.source.clone()), ..failure })
    }

    /// Checks the generated programs of these seeds as one module, which spares another program
    /// many starts. Where one has no tally, it has to be checked alone.
    pub fn check_batch(&self, seeds: &[u64]) -> Vec<Option<Tally>> {
        let Ok(versions) = self.versions(&generate_batch(seeds)) else { return vec![None; seeds.len()] };
        let programs = [&versions.input, &versions.output].map(Program::new);
        let check = |(position, &seed): (usize, &u64)| {
            let func = programs[0].function(&function_name(position))?;
            guarded(|| self.check_function(&versions, &programs, func, seed)).ok()
        };
        seeds.iter().enumerate().map(check).collect()
    }

    /// Whether another program takes part.
    pub fn runs_outside(&self) -> bool {
        self.pipeline.needs_whole_module() || self.covers.is_some_and(|(_, rival)| rival.needs_whole_module())
    }

    fn versions(&self, source: &str) -> Result<Versions, Failure> {
        let input = read("input", source).map_err(|error| Kind::BadInput.because(error))?;
        let output = optimize(self.pipeline, source)?;
        let Some((list, rival)) = self.covers.filter(|_| self.runs_outside()) else {
            return Ok(Versions { input, output, cleaned: None });
        };
        let theirs = optimize(rival, source).map_err(|failure| Failure { rival: Some(list.into()), ..failure })?;
        let clean_up = Pipeline::parse("dce").expect("it is built in");
        let cleaned = [optimize(&clean_up, &output.ctx.source)?, optimize(&clean_up, &theirs.ctx.source)?];
        Ok(Versions { input, output, cleaned: Some(cleaned) })
    }

    fn check_function(
        &self,
        versions: &Versions,
        programs: &[Program; 2],
        func: &Function,
        seed: u64,
    ) -> Result<Tally, Failure> {
        let name = func.name();
        let new = programs[1].function(name).filter(|new| new.args.len() == func.args.len());
        let new = new.ok_or_else(|| Kind::BadOutput.because(format_args!("the function @{name} is gone")))?;
        let (runs, defined) = self.run_both(programs, [func, new], seed)?;
        if self.pipeline.ends_in_strategy() {
            claims::check(self, &versions.input, func.global, &defined)?;
        }
        if let Some(cleaned) = &versions.cleaned {
            let size =
                |module: &Module| module.functions.iter().find(|it| it.name() == name).map(Function::operation_count);
            if let [Some(ours), Some(theirs)] = cleaned.each_ref().map(size)
                && ours > theirs
            {
                return Err(
                    Kind::MissedEquality.because(format_args!("in @{name}, {ours} operations remain, not {theirs}"))
                );
            }
        }
        let (operations_before, operations_after) = (func.operation_count(), new.operation_count());
        let verdicts = Vec::from_iter(self.ask_alive(versions, name)?);
        Ok(Tally { runs, compared: defined.len() as u64, operations_before, operations_after, verdicts })
    }

    /// Holds the output against the input on sampled arguments, and says how many it tried.
    fn run_both(
        &self,
        [before, after]: &[Program; 2],
        [func, new]: [&Function; 2],
        seed: u64,
    ) -> Result<(u64, DefinedRuns), Failure> {
        // Another program gives the hints other numbers.
        let hints = (!self.pipeline.needs_whole_module()).then(|| (Hints::granted(func), Hints::claimed(new)));
        let (mut random, mut defined, mut runs, mut steps) = (Random(seed), Vec::new(), 0, 0);
        while runs < *RUNS.start() || runs < *RUNS.end() && steps < ENOUGH_STEPS {
            let args = sample_arguments(before, func, &mut random);
            let options = Options { steps: STEPS, choices: random.word(), ..Options::default() };
            let comparison = compare(before, after, func.name(), &args, options).expect("both have the function");
            if let Some((kind, how)) = self.fault(func, hints.as_ref(), &comparison) {
                return Err(kind.because(format_args!("in @{}({}), {how}", func.name(), show_arguments(func, &args))));
            }
            (runs, steps) = (runs + 1, steps + comparison.source.steps);
            if comparison.verdict == Verdict::Refines {
                defined.push((args, options));
            }
        }
        Ok((runs as u64, defined))
    }

    /// Hooks are events, so their order is part of this.
    fn fault(
        &self,
        func: &Function,
        hints: Option<&(Hints, Hints)>,
        comparison: &Comparison,
    ) -> Option<(Kind, String)> {
        let (old, new) = (&comparison.source, comparison.target.as_ref()?);
        match &comparison.verdict {
            Verdict::Wrong(how) => return Some((Kind::Miscompile, how.clone())),
            // Another choice may take another path.
            Verdict::Refines if old.freedom == 0 => {}
            _ => return None,
        }
        let widened = || hints.and_then(|(granted, claimed)| granted.widened(old, claimed, new));
        if let Some(how) = later::invented_access(func, old, new).or_else(widened) {
            return Some((Kind::FalsePromise, how));
        }
        // Work may move above a call that ends the run.
        let is_longer = old.end.is_ok() && new.operations() > old.operations() && !self.may_lengthen();
        is_longer.then(|| {
            (Kind::LongerPath, format!("it executes {} operations, not {}", new.operations(), old.operations()))
        })
    }

    fn may_lengthen(&self) -> bool {
        self.passes.contains("speculate") || self.pipeline.pass_names().any(|name| !NEVER_LENGTHEN.contains(&name))
    }

    fn ask_alive(&self, versions: &Versions, name: &str) -> Result<Option<alive::Verdict>, Failure> {
        let Some(alive) = self.alive else { return Ok(None) };
        let files = alive.versions(&versions.input.ctx.source, &versions.output.ctx.source);
        match files.map_err(|error| Kind::BadInput.because(error))?.judge(&text::unescape(name.trim_matches('"'))) {
            alive::Verdict::Wrong(how) => Err(Kind::Disproved.because(format_args!("in @{name}, {how}"))),
            verdict => Ok(Some(verdict)),
        }
    }

    fn check_without_debug_records(&self, Versions { input, output, .. }: &Versions) -> Result<(), Failure> {
        fn code(module: &Module) -> Vec<&str> {
            module.ctx.source.lines().filter(|line| !line.trim_start().starts_with("#dbg_")).collect()
        }
        if !input.ctx.source.contains("#dbg_") || self.pipeline.needs_whole_module() {
            return Ok(());
        }
        let bare = optimize(self.pipeline, &code(input).join("\n"))?;
        match code(output).into_iter().zip(code(&bare)).find(|(with, without)| with != without) {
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
