//! Checks a rule: first by the quick check, then, where z3 is at hand, by a proof.
//!
//! An identity of polynomials is proved for all widths at once (`ring`). Any other rule goes to z3
//! width by width: as `bits`, and where that is too hard, over the `integers`. A counter-example
//! from the solver is replayed on the quick check's evaluator before it is shown.

mod admit;
mod bits;
pub mod encode;
mod integers;
mod reals;
mod ring;
pub mod solver;
mod split;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::path::PathBuf;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub use self::admit::admit;
use self::solver::{Answer, Solver, Theory};
use crate::Error;
use crate::ir::{BinOp, Int, Intrinsic, Op};
use crate::rules::{Case, Counterexample, Finding, Head, Kind, Literal, Rule, Term, Widths, quick};

/// The steps that z3 may take for one rule at one width: about a tenth of a second.
pub const DEFAULT_RLIMIT: u32 = 1_000_000;

pub struct Z3 {
    pub program: PathBuf,
    pub rlimit: u32,
    /// If there are any, z3 is asked only where each open type has one of these widths.
    pub widths: Vec<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Method {
    Polynomials,
    Solver(Theory),
}

pub enum Verdict<'a> {
    False(Counterexample<'a>),
    Assumed,
    Passed(Evidence),
}

#[derive(Default)]
pub struct Evidence {
    pub proved: Vec<Widths>,
    pub methods: BTreeSet<Method>,
    /// Where only the quick check speaks for it.
    pub tested: Vec<Widths>,
    /// Whether some input was found that passes the guard and leaves the left side defined.
    pub applies: bool,
}

/// It fails only if the solver does.
pub fn check<'a>(rule: &'a Rule, z3: Option<&Z3>) -> Result<Verdict<'a>, Error> {
    if rule.kind == Kind::Assume {
        return Ok(Verdict::Assumed);
    }
    let mut evidence = match quick::check(rule) {
        Ok(claims) => Evidence { applies: claims > 0, ..Evidence::default() },
        Err(counterexample) => return Ok(Verdict::False(counterexample)),
    };
    let all = rule.widths_to_check();
    let Some(z3) = z3 else { return Ok(Verdict::Passed(Evidence { tested: all, ..evidence })) };
    if ring::is_identity(rule) {
        return Ok(Verdict::Passed(Evidence { proved: all, methods: [Method::Polynomials].into(), ..evidence }));
    }
    // A solver of its own, so that no answer depends on which rules came before.
    let mut prover = Prover::new(rule, Solver::start(&z3.program)?, z3.rlimit);
    let mut has_failed = false;
    for widths in all {
        let is_among = |chosen: &[u32]| rule.free_slots().all(|slot| chosen.contains(&widths[slot]));
        // Proofs get harder with the width. After a failure, only those that matter most are tried.
        if !z3.widths.is_empty() && !is_among(&z3.widths) || has_failed && !is_among(&[32, 64]) {
            evidence.tested.push(widths);
            continue;
        }
        match prover.attempt(&widths)? {
            Attempt::Refuted(counterexample) => return Ok(Verdict::False(counterexample)),
            Attempt::Proved(theory) => {
                evidence.methods.insert(Method::Solver(theory));
                evidence.proved.push(widths);
            }
            Attempt::TooHard => {
                has_failed = true;
                evidence.tested.push(widths);
            }
        }
    }
    Ok(Verdict::Passed(evidence))
}

enum Attempt<'a> {
    Proved(Theory),
    Refuted(Counterexample<'a>),
    TooHard,
}

struct Prover<'a> {
    rule: &'a Rule,
    solver: Solver,
    rlimit: u32,
    /// In the order in which they are tried. That which last gave a proof is first.
    theories: Vec<Theory>,
}

impl<'a> Prover<'a> {
    fn new(rule: &'a Rule, solver: Solver, rlimit: u32) -> Self {
        let is_nonlinear = |term: &Term| {
            let multiplies = matches!(
                term.op(),
                Some(Op::Binary(BinOp::Mul) | Op::Intrinsic(Intrinsic::UMulOverflow | Intrinsic::SMulOverflow))
            );
            let divides = matches!(term.op(), Some(Op::Binary(op)) if op.is_division());
            divides || multiplies && !term.operands.iter().any(|it| matches!(it.head, Head::Literal(_)))
        };
        let theories = match rule.left.any(&is_nonlinear) || rule.right.any(&is_nonlinear) {
            _ if rule.is_over_the_reals() => vec![Theory::Reals],
            true => vec![Theory::Integers, Theory::Bits],
            false => vec![Theory::Bits, Theory::Integers],
        };
        Prover { rule, solver, rlimit, theories }
    }

    fn attempt(&mut self, widths: &Widths) -> Result<Attempt<'a>, Error> {
        for position in 0..self.theories.len() {
            let attempt = match self.theories[position] {
                Theory::Bits => self.bit_by_bit(widths)?,
                Theory::Integers => self.over_the_integers(widths)?,
                Theory::Reals => self.over_the_reals(widths)?,
            };
            if !matches!(attempt, Attempt::TooHard) {
                self.theories.swap(0, position);
                return Ok(attempt);
            }
        }
        Ok(Attempt::TooHard)
    }

    fn inputs(&self) -> impl Iterator<Item = String> + use<> {
        (0..self.rule.variables.len()).map(bits::variable)
    }

    fn bit_by_bit(&mut self, widths: &Widths) -> Result<Attempt<'a>, Error> {
        let Some((formula, guard)) = bits::refutation(self.rule, widths).zip(bits::guard(self.rule, widths)) else {
            return Ok(Attempt::TooHard);
        };
        let inputs: Vec<_> = self.inputs().chain([encode::OTHER_NAN.into()]).collect();
        let (mut cases, others) = split::cases(self.rule, widths);
        // The guard alone often rules out the other values, and then no wide divider has to be built.
        if cases.is_empty()
            || !matches!(self.solver.solve(&format!("{guard}{others}"), &[], self.rlimit)?, Answer::Unsatisfiable)
        {
            cases.push(others);
        }
        // Cases that are not much easier than the whole are not worth their number.
        let share = self.rlimit.div_ceil(cases.len().div_ceil(4) as u32);
        for case in cases {
            match self.solver.solve(&format!("{formula}{case}"), &inputs, share)? {
                Answer::Unsatisfiable => {}
                Answer::Unknown => return Ok(Attempt::TooHard),
                Answer::Satisfied(values) => return self.replay(widths, &values).map(Attempt::Refuted),
            }
        }
        Ok(Attempt::Proved(Theory::Bits))
    }

    fn replay(&self, widths: &Widths, values: &[BigUint]) -> Result<Counterexample<'a>, Error> {
        let rule = self.rule;
        let inputs =
            rule.variables.iter().zip(values).map(|(it, value)| Int::from_unsigned(widths[it.ty], value)).collect();
        let case = Case { rule, widths: widths.clone(), inputs, other_nan: values[rule.variables.len()].bit(0) };
        match case.judge() {
            Finding::Differs(left, right) => Ok(Counterexample { case, left, right }),
            Finding::NoClaim | Finding::Holds => Err(Error::new(format_args!(
                "{}: z3 refutes `{}` by {:?}, but the evaluator disagrees; one of the two is at fault",
                rule.place(),
                rule.name,
                case.inputs
            ))),
        }
    }

    fn over_the_integers(&mut self, widths: &Widths) -> Result<Attempt<'a>, Error> {
        let Some(formula) = integers::refutation(self.rule, widths) else { return Ok(Attempt::TooHard) };
        // A step of arithmetic takes far longer than one of SAT.
        Ok(match self.solver.solve_in(Theory::Integers, &formula, &[], self.rlimit.div_ceil(8))? {
            Answer::Unsatisfiable => Attempt::Proved(Theory::Integers),
            Answer::Satisfied(_) | Answer::Unknown => Attempt::TooHard,
        })
    }

    /// A counter-example may be irrational, so it is shown rounded and is not replayed.
    fn over_the_reals(&mut self, widths: &Widths) -> Result<Attempt<'a>, Error> {
        let rule = self.rule;
        let wanted: Vec<_> = self.inputs().chain(reals::SIDES.map(String::from)).collect();
        let values = match self.solver.solve_in(Theory::Reals, &reals::refutation(rule), &wanted, self.rlimit)? {
            Answer::Unsatisfiable => return Ok(Attempt::Proved(Theory::Reals)),
            Answer::Unknown => return Ok(Attempt::TooHard),
            Answer::Satisfied(values) => values,
        };
        let rounded = |(slot, value): (usize, &BigUint)| match value.to_u64().unwrap_or_default() {
            double if rule.sorts[slot].is_float() => Literal::Float(double).bits(slot, widths),
            truth => Int::bool(truth != 0),
        };
        let slots = rule.variables.iter().map(|variable| variable.ty).chain([rule.left.ty; 2]);
        let mut inputs: Vec<Int> = slots.zip(&values).map(rounded).collect();
        let [left, right] = inputs.split_off(rule.variables.len()).try_into().expect("both sides were asked for");
        Ok(Attempt::Refuted(Counterexample {
            case: Case { rule, widths: widths.clone(), inputs, other_nan: false },
            left,
            right,
        }))
    }
}
