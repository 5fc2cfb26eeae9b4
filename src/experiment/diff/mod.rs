//! The differential test: what does the right side find that the left misses?
//!
//! Two strategies are asked what they prove ([`misses`]). LLVM, or a longer pipeline, shows
//! only its output, so then what remains is compared ([`remains`]). Either way the interpreter
//! holds both outputs against the input ([`behaviour`]).

mod behaviour;
mod remains;

use rayon::prelude::*;

use super::Contender;
use super::contender::Outcome;
use crate::gvn::misses;
use crate::ir::{Function, Module};
use crate::toolchain::alive::{self, Alive};
use crate::{Error, Pipeline, text};

pub struct Diff {
    /// Left, right.
    pub sides: [Contender; 2],
    pub clean_up: Pipeline,
    /// How many sets of arguments each function is run on.
    pub runs: u32,
    pub alive: Option<Alive>,
}

/// What one function shows.
pub struct Findings {
    pub function: String,
    /// For each side, a sentence on each thing that only it finds.
    pub only: [Vec<String>; 2],
    /// The budgets that the left side spent, which may explain a miss.
    pub spent: Vec<String>,
    /// Whether the interpreter could run it.
    pub was_run: bool,
    /// For each side, how its output departs from the input.
    pub wrong: [Option<String>; 2],
    /// What Alive2 says of each side, if it was asked.
    pub verdicts: Vec<alive::Verdict>,
}

impl Diff {
    /// The two pipelines, if each ends in a strategy that gets to see the same function.
    fn strategies(&self) -> Option<[&Pipeline; 2]> {
        let [left, right] = self.sides.each_ref().map(|side| &side.pipeline);
        let [a, b] = self.sides.each_ref().map(|side| side.list.rsplit_once(',').map(|(before, _)| before));
        (a == b && left.ends_in_strategy() && right.ends_in_strategy()).then_some([left, right])
    }

    /// Whether findings are equalities. If not, they are functions that end smaller.
    pub fn compares_proofs(&self) -> bool {
        self.strategies().is_some()
    }

    pub fn run(&self, input: &Module) -> Result<Vec<Findings>, Error> {
        let named = (!self.compares_proofs()).then(|| remains::with_names(input)).transpose()?;
        let source = named.as_ref().unwrap_or(input);
        let outcomes = self.optimize(source)?;
        let verdicts = behaviour::judge(self, source, &outcomes)?;
        let outputs = self.alive.iter().flat_map(|alive| outcomes.iter().map(move |outcome| (alive, &outcome.module)));
        let versions = outputs.map(|(alive, output)| alive.versions(&text::write(source), &text::write(output)));
        let versions: Vec<alive::Versions> = versions.collect::<Result<_, _>>()?;
        let functions = input.functions.par_iter().zip(&source.functions).zip(verdicts);
        let findings = functions.map(|((func, named), verdict)| {
            let only = match self.strategies() {
                Some(strategies) => prove(strategies, func)?,
                None => remains::compare(func, named, &outcomes),
            };
            let spent = outcomes[0].effort(func.name()).into_iter().flat_map(|effort| effort.spent_budgets());
            let (function, spent) = (func.name().into(), spent.map(Into::into).collect());
            let name = text::unescape(func.name().trim_matches('"'));
            let (verdicts, mut wrong): (Vec<_>, _) =
                (versions.iter().map(|side| side.judge(&name)).collect(), verdict.wrong);
            for (wrong, verdict) in wrong.iter_mut().zip(&verdicts) {
                if let alive::Verdict::Wrong(how) = verdict {
                    wrong.get_or_insert_with(|| how.clone());
                }
            }
            Ok(Findings { function, only, spent, was_run: verdict.was_run, wrong, verdicts })
        });
        findings.collect::<Vec<_>>().into_iter().collect()
    }

    fn optimize(&self, input: &Module) -> Result<[Outcome; 2], Error> {
        let [left, right] = self.sides.each_ref().map(|side| {
            side.run(input, &self.clean_up).map_err(|cause| Error::new(format_args!("{}: {cause}", side.name)))
        });
        Ok([left?, right?])
    }
}

fn prove([left, right]: [&Pipeline; 2], func: &Function) -> Result<[Vec<String>; 2], Error> {
    // The passes before the strategies run once, since each side's options and flags would reach them.
    let mut ours = func.clone();
    let (left, right) = (left.number(&mut ours)?.0, right.number_as_it_is(&ours)?);
    Ok([misses::missed(&ours, &left, &right), misses::missed(&ours, &right, &left)])
}
