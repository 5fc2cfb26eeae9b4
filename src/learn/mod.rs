//! Learns rules from programs.
//!
//! The *student* is the e-graph with the rules known so far. Small terms are cut out of what it
//! leaves of the programs, and each is handed to the *teacher* as a function of its own, so that any
//! list of passes can teach. Where the teacher does better, the example is generalized as far as can
//! be proved. The rule is kept if the student then removes instructions from the programs. Small
//! terms go first, and one that the student has meanwhile mastered is passed over, so no rule
//! follows from earlier ones (Nandi and others, *Rewrite Rule Inference Using Equality Saturation*).

mod constants;
mod expr;
mod generalize;
mod guess;
mod harvest;
mod spelling;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::ControlFlow;

use rustc_hash::FxHashSet;

use self::expr::Expr;
use self::generalize::Example;
use self::harvest::Harvest;
use crate::ir::{Function, Module};
use crate::prove::{self, Verdict, Z3};
use crate::{Error, Pipeline, Rules, rules};

/// The list of passes that the student runs.
pub const STUDENT: &str = "egraph<forms>";
/// What new rules leave of the programs is harvested again, this often in all.
const ROUNDS: usize = 3;
/// How many of the most frequent terms a round shows to the teacher.
const MAX_TERMS: usize = 4000;
/// How many rules for one example may fail to be proved.
const MAX_FAILURES: usize = 4;

pub struct Learner<'a> {
    pub teacher: Pipeline,
    /// Whether a term is also held against every single operation, and the solver asked about a match.
    pub guesses: bool,
    pub student: &'a dyn Fn(Rules) -> Result<Pipeline, Error>,
    pub known: Rules,
    pub z3: Z3,
}

/// What a caller may want to show or to save.
pub enum Event<'a> {
    /// This many more examples are going to be looked at.
    Examples(usize),
    LookedAtOne,
    /// The rule file so far.
    Learnt(&'a str),
}

struct Lesson {
    text: String,
    /// The term that it was learnt from, and the size that the student brings that to with it.
    term: Expr,
    size: usize,
    removed: usize,
    place: String,
}

/// The programs as the student leaves them, and all that it has learnt.
struct Progress {
    functions: Vec<Function>,
    rules: Rules,
    student: Pipeline,
    lessons: Vec<Lesson>,
}

/// What a new rule makes of some functions.
struct Trial {
    rules: Rules,
    student: Pipeline,
    improved: Vec<(usize, Function)>,
}

impl Learner<'_> {
    /// Gives the text of a rule file.
    pub fn learn(
        &self,
        programs: Vec<Module>,
        notify: &mut dyn FnMut(Event) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let functions = programs.into_iter().flat_map(|module| module.functions).collect();
        let (rules, student) = (self.known.clone(), (self.student)(self.known.clone())?);
        let mut progress = Progress { functions, rules, student, lessons: Vec::new() };
        let mut seen = FxHashSet::default();
        for _ in 0..ROUNDS {
            let mut harvest = Harvest::default();
            for (number, func) in progress.functions.iter_mut().enumerate() {
                // What a second run finds must not be put down to a new rule.
                while let Some(smaller) = shrunk(&progress.student, func)? {
                    *func = smaller;
                }
                harvest.add(number, func);
            }
            let examples = self.examples(&progress.student, &harvest, &mut seen)?;
            notify(Event::Examples(examples.len()))?;
            let before = progress.lessons.len();
            for (term, better) in examples {
                if self.study(&mut progress, &term, &better, &harvest.homes[&term.skeleton()])? {
                    notify(Event::Learnt(&file(&progress.lessons)))?;
                }
                notify(Event::LookedAtOne)?;
            }
            if progress.lessons.len() == before {
                break;
            }
        }
        Ok(file(&self.independent(progress.lessons)?))
    }

    /// The new terms that have a smaller form than the student finds, each with that form.
    fn examples(
        &self,
        student: &Pipeline,
        harvest: &Harvest,
        seen: &mut FxHashSet<Expr>,
    ) -> Result<Vec<(Expr, Expr)>, Error> {
        let mut terms: Vec<&Expr> = harvest.terms.keys().filter(|term| !seen.contains(term)).collect();
        terms.sort_by_cached_key(|term| (Reverse(harvest.terms[*term]), term.size()));
        terms.truncate(MAX_TERMS);
        terms.sort_by_cached_key(|term| term.size());
        seen.extend(terms.iter().map(|&term| term.clone()));
        let answers = answers(student, &terms)?.into_iter().zip(answers(&self.teacher, &terms)?);
        let example = |(term, (own, taught)): (&Expr, (Option<Expr>, Option<Expr>))| {
            let size = own?.size();
            let taught = taught.filter(|it| it.size() < size);
            let guessed = self.guesses.then(|| guess::smaller_equal(term, taught.as_ref().map_or(size, Expr::size)));
            [guessed.flatten(), taught]
                .into_iter()
                .flatten()
                .find(|better| Example::new(term, better).is_some())
                .map(|it| (term.clone(), it))
        };
        Ok(terms.into_iter().zip(answers).filter_map(example).collect())
    }

    /// Learns a rule from one example, if one is proved and removes something from the functions `homes`.
    fn study(
        &self,
        progress: &mut Progress,
        term: &Expr,
        better: &Expr,
        homes: &BTreeSet<usize>,
    ) -> Result<bool, Error> {
        let is_new = size_after(&progress.student, term)? > better.size();
        let Some(example) = is_new.then(|| Example::new(term, better)).flatten() else { return Ok(false) };
        if !self.is_proved(&example.text())? {
            return Ok(false);
        }
        let (name, mut failures) = (free_name(&progress.rules, &term.skeleton()), 0);
        let mut attempt = |text: &str| -> Result<ControlFlow<Option<(String, Trial)>>, Error> {
            let rules = progress.rules.clone().with_unchecked("learnt", text)?;
            let student = (self.student)(rules.clone())?;
            if size_after(&student, term)? < size_after(&progress.student, term)? {
                let improve = |&number: &usize| {
                    Some(shrunk(&student, &progress.functions[number]).transpose()?.map(|func| (number, func)))
                };
                let improved: Vec<_> = homes.iter().filter_map(improve).collect::<Result<_, _>>()?;
                if improved.is_empty() {
                    return Ok(ControlFlow::Break(None));
                }
                if self.is_proved(text)? {
                    return Ok(ControlFlow::Break(Some((text.into(), Trial { rules, student, improved }))));
                }
            }
            failures += 1;
            Ok(if failures < MAX_FAILURES { ControlFlow::Continue(()) } else { ControlFlow::Break(None) })
        };
        let taken = example.generalize(&name, |text| match attempt(text) {
            Ok(flow) => flow.map_break(Ok),
            // A rule that passed the quick check has turned out false in a program.
            Err(error) if error.is_finding() => ControlFlow::Continue(()),
            Err(error) => ControlFlow::Break(Err(error)),
        });
        let Some((text, Trial { rules, student, improved })) = taken.transpose()?.flatten() else { return Ok(false) };
        let first = &improved[0].1;
        let place = format!("@{} of {}", first.name(), first.ctx.origin).replace(char::is_control, " ");
        let mut lesson = Lesson { text, term: term.clone(), size: size_after(&student, term)?, removed: 0, place };
        for (number, func) in improved {
            lesson.removed += progress.functions[number].operation_count() - func.operation_count();
            progress.functions[number] = func;
        }
        progress.lessons.push(lesson);
        (progress.rules, progress.student) = (rules, student);
        Ok(true)
    }

    fn is_proved(&self, text: &str) -> Result<bool, Error> {
        rules::parse("learnt", text)?.iter().try_fold(true, |so_far, rule| {
            Ok(so_far && matches!(prove::check(rule, Some(&self.z3))?, Verdict::Passed(evidence) if evidence.tested.is_empty()))
        })
    }

    /// In their final order, a rule that was learnt late may make an earlier one needless.
    fn independent(&self, mut lessons: Vec<Lesson>) -> Result<Vec<Lesson>, Error> {
        lessons.sort_by_key(|lesson| Reverse(lesson.removed));
        let (mut rules, mut kept) = (self.known.clone(), Vec::new());
        for lesson in lessons {
            if size_after(&(self.student)(rules.clone())?, &lesson.term)? > lesson.size {
                rules = rules.with_unchecked("learnt", &lesson.text)?;
                kept.push(lesson);
            }
        }
        Ok(kept)
    }
}

/// `func` after a run of `pipeline`, if that makes it smaller.
fn shrunk(pipeline: &Pipeline, func: &Function) -> Result<Option<Function>, Error> {
    let mut module = Module { ctx: func.ctx.clone(), functions: vec![func.clone()] };
    pipeline.run(&mut module)?;
    Ok(module.functions.pop().filter(|after| after.operation_count() < func.operation_count()))
}

/// What `pipeline` makes of each term, if that is a term again.
fn answers(pipeline: &Pipeline, terms: &[&Expr]) -> Result<Vec<Option<Expr>>, Error> {
    let mut text = String::new();
    terms.iter().enumerate().for_each(|(index, term)| term.define(&format!("term{index}"), &mut text));
    let mut module = crate::read("the terms to learn from", text)?;
    pipeline.run(&mut module)?;
    let mut answers = vec![None; terms.len()];
    for func in &module.functions {
        let index = func.name().strip_prefix("term").and_then(|number| number.parse::<usize>().ok());
        index.and_then(|index| answers.get_mut(index)).into_iter().for_each(|answer| *answer = harvest::result(func));
    }
    Ok(answers)
}

fn size_after(pipeline: &Pipeline, term: &Expr) -> Result<usize, Error> {
    Ok(answers(pipeline, &[term])?.remove(0).as_ref().unwrap_or(term).size())
}

fn free_name(rules: &Rules, stem: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}-{number}"));
    [stem.to_owned()].into_iter().chain(numbered).find(|name| !rules.has(name)).expect("some number is free")
}

/// The best come first.
fn file(lessons: &[Lesson]) -> String {
    let mut lessons: Vec<&Lesson> = lessons.iter().collect();
    lessons.sort_by_key(|lesson| Reverse(lesson.removed));
    let mut text = String::from("; Learnt by `eggvn rules learn`, and proved.\n(version 1)\n");
    for Lesson { text: rule, removed, place, .. } in lessons {
        let plural = if *removed == 1 { "" } else { "s" };
        _ = write!(text, "\n; Removed {removed} instruction{plural}, as in {place}.\n{rule}\n");
    }
    text
}
