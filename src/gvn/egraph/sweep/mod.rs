//! The solver behind `smt`: is a term a constant, or equal to an earlier one, where some conditions hold?
//!
//! This is SAT sweeping. Samples that meet the conditions weed out nearly all candidates. z3 is asked
//! about each that is left, and a counter-example is one more sample. The walk asks the questions, so
//! what is proved feeds congruence, the rules and the guesses about loops. Those guesses are then van
//! Eijk's induction.

mod sample;
mod terms;

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use self::sample::Sample;
use self::terms::Kind;
pub use self::terms::{Term, Terms};
use crate::Error;
use crate::ir::{Int, IntPred, Op};
use crate::prove::solver::{Answer, Solver};
use crate::stats::Log;

/// How many steps the sample takes before the solver is asked.
const STEPS: usize = 96;
/// After this many undecided questions, each further one of the function gets a tenth of the steps.
const PATIENCE: usize = 3;
/// How many conditions a question keeps, the innermost first.
const MAX_CONDITIONS: usize = 32;

pub struct SolverOptions {
    pub z3: PathBuf,
    /// The steps that z3 may take for one candidate.
    pub rlimit: u32,
    /// How many candidates for one value are put to z3.
    pub candidates: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Proved,
    Refuted,
    Undecided,
}

impl Verdict {
    pub const ALL: [Verdict; 3] = [Verdict::Proved, Verdict::Refuted, Verdict::Undecided];

    pub fn name(self) -> &'static str {
        ["proved", "refuted", "undecided"][self as usize]
    }
}

pub struct Equality {
    /// A constant, or one of the earlier terms.
    pub to: Term,
    /// Whether it holds without the conditions too.
    pub is_universal: bool,
}

/// Serves one function. It has a z3 of its own, so that no answer depends on other functions.
pub struct Sweeper<'a> {
    pub terms: Terms,
    options: &'a SolverOptions,
    /// Hears of each verdict as it is reached.
    listener: &'a dyn Fn(Verdict),
    solver: Option<Solver>,
    sample: Sample,
    /// For conditions that were put to z3, whether they were proved to be contradictory.
    verdicts: FxHashMap<Vec<Term>, Verdict>,
    counts: [usize; 3],
    unasked: usize,
    patience: usize,
}

impl<'a> Sweeper<'a> {
    pub fn new(options: &'a SolverOptions, listener: &'a dyn Fn(Verdict)) -> Self {
        let (terms, solver, sample, verdicts, counts, unasked) = Default::default();
        Sweeper { terms, options, listener, solver, sample, verdicts, counts, unasked, patience: PATIENCE }
    }

    pub fn report(&self, log: &mut Log) {
        Verdict::ALL.iter().zip(self.counts).for_each(|(verdict, count)| log.add(verdict.name(), count));
        log.add("budget-spent.candidates", self.unasked);
    }

    pub fn as_constant(&self, term: Term) -> Option<&Int> {
        if let Kind::Constant(int) = &self.terms[term].kind { Some(int) } else { None }
    }

    /// Both lists have the innermost first. A constant is preferred, and then the outermost term.
    /// `on_verdict` hears of each candidate that z3 is asked about.
    pub fn find(
        &mut self,
        term: Term,
        conditions: &[Term],
        earlier: &[Term],
        mut on_verdict: impl FnMut(&Self, Term, Verdict),
    ) -> Result<Option<Equality>, Error> {
        let (conditions, support) = self.relevant(term, conditions);
        if self.terms[term].kind == Kind::Variable && conditions.is_empty() || !self.reach(term, &conditions)? {
            return Ok(None);
        }
        let value = self.sample.value(&self.terms, term);
        let mut candidates = vec![self.terms.constant(value)];
        candidates.extend(earlier.iter().rev().filter(|&&other| {
            self.terms[other].width == self.terms[term].width
                && self.terms[other].support.iter().any(|variable| support.contains(variable))
        }));
        for _ in 0..self.options.candidates {
            self.weed(term, &conditions, &mut candidates);
            if candidates.is_empty() {
                return Ok(None);
            }
            let to = candidates.remove(0);
            let verdict = self.prove(term, to, &conditions)?;
            on_verdict(self, to, verdict);
            if verdict == Verdict::Proved {
                return Ok(Some(Equality { to, is_universal: conditions.is_empty() || self.is_universal(term, to)? }));
            }
        }
        self.weed(term, &conditions, &mut candidates);
        self.unasked += usize::from(!candidates.is_empty());
        Ok(None)
    }

    /// The conditions that share a variable with `term` or with one of those, and all their variables.
    fn relevant(&self, term: Term, conditions: &[Term]) -> (Vec<Term>, Vec<Term>) {
        let (mut kept, mut support) = (Vec::new(), self.terms[term].support.to_vec());
        for _ in 0..2 {
            let start = kept.len();
            for &condition in conditions {
                let is_related = self.terms[condition].support.iter().any(|variable| support.contains(variable));
                if is_related && kept.len() < MAX_CONDITIONS && !kept.contains(&condition) {
                    kept.push(condition);
                }
            }
            support.extend(kept[start..].iter().flat_map(|&condition| &self.terms[condition].support));
        }
        (kept, support)
    }

    /// Moves the sample to where the conditions hold, if such a place can be found.
    fn reach(&mut self, term: Term, conditions: &[Term]) -> Result<bool, Error> {
        if self.sample.meets(&self.terms, conditions) {
            return Ok(true);
        }
        let (variables, cone) = self.variables_and_cone(term, conditions);
        if (0..STEPS).any(|_| self.sample.step(&self.terms, &variables, &cone, conditions)) {
            return Ok(true);
        }
        Ok(self.contradict(conditions.to_vec())? == Verdict::Refuted)
    }

    /// Drops the candidates that differ from `term` on samples. The sample meets the conditions.
    fn weed(&mut self, term: Term, conditions: &[Term], candidates: &mut Vec<Term>) {
        let (variables, cone) = self.variables_and_cone(term, conditions);
        for _ in 0..STEPS {
            let value = self.sample.value(&self.terms, term);
            candidates.retain(|&other| self.sample.value(&self.terms, other) == value);
            if candidates.is_empty() || variables.is_empty() {
                return;
            }
            self.sample.step(&self.terms, &variables, &cone, conditions);
        }
    }

    fn variables_and_cone(&self, term: Term, conditions: &[Term]) -> (Vec<Term>, Vec<Term>) {
        let cone = self.terms.cone(conditions.iter().copied().chain([term]));
        (cone.iter().copied().filter(|&it| self.terms[it].kind == Kind::Variable).collect(), cone)
    }

    fn prove(&mut self, term: Term, to: Term, conditions: &[Term]) -> Result<Verdict, Error> {
        let differ = self.terms.operation(Op::ICmp(IntPred::Ne), 1, &[term, to]);
        let verdict = self.contradict([conditions, &[differ]].concat())?;
        self.counts[verdict as usize] += 1;
        (self.listener)(verdict);
        Ok(verdict)
    }

    fn is_universal(&mut self, term: Term, to: Term) -> Result<bool, Error> {
        let mut candidates = vec![to];
        self.weed(term, &[], &mut candidates);
        let differ = self.terms.operation(Op::ICmp(IntPred::Ne), 1, &[term, to]);
        Ok(!candidates.is_empty() && self.contradict(vec![differ])? == Verdict::Proved)
    }

    /// Tries to prove that the conditions cannot all hold. If they can, the sample then meets them.
    fn contradict(&mut self, conditions: Vec<Term>) -> Result<Verdict, Error> {
        if let Some(&verdict) = self.verdicts.get(&conditions) {
            return Ok(verdict);
        }
        let cone = self.terms.cone(conditions.iter().copied());
        let variables: Vec<Term> = cone.iter().copied().filter(|&it| self.terms[it].kind == Kind::Variable).collect();
        let names: Vec<String> = variables.iter().map(Term::to_string).collect();
        let solver = match &mut self.solver {
            Some(solver) => solver,
            none => none.insert(Solver::start(&self.options.z3)?),
        };
        let rlimit = if self.patience > 0 { self.options.rlimit } else { self.options.rlimit.div_ceil(10) };
        let verdict = match solver.solve(&self.terms.formula(&cone, &conditions), &names, rlimit)? {
            Answer::Unsatisfiable => Verdict::Proved,
            Answer::Unknown => {
                self.patience = self.patience.saturating_sub(1);
                Verdict::Undecided
            }
            Answer::Satisfied(values) => {
                for (&variable, value) in variables.iter().zip(&values) {
                    self.sample.set(variable, Int::from_unsigned(self.terms[variable].width, value));
                }
                if !self.sample.meets(&self.terms, &conditions) {
                    return Err(Error::new("z3 and the evaluator disagree on a counter-example; one is at fault"));
                }
                return Ok(Verdict::Refuted);
            }
        };
        self.verdicts.insert(conditions, verdict);
        Ok(verdict)
    }
}
