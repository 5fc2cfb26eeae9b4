//! Checks a rule: first by the quick check, then, where z3 is at hand, by a proof at each width.
//!
//! A counter-example from the solver is replayed on the quick check's evaluator before it is shown.

mod admit;
mod smt;
mod solver;
mod split;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

pub use self::admit::admit;
use self::solver::{Answer, Solver};
use crate::Error;
use crate::ir::Int;
use crate::rules::{Case, Counterexample, Finding, Rule, Widths, quick};

/// The steps that z3 may take for one rule at one width: about a tenth of a second.
pub const DEFAULT_RLIMIT: u32 = 1_000_000;

pub struct Z3 {
    pub program: PathBuf,
    pub rlimit: u32,
}

pub enum Verdict<'a> {
    False(Counterexample<'a>),
    Passed {
        proved: Vec<Widths>,
        /// Where only the quick check speaks for it.
        tested: Vec<Widths>,
        /// Whether some input was found that passes the guard and leaves the left side defined.
        applies: bool,
    },
}

/// It fails only if the solver does.
pub fn check<'a>(rule: &'a Rule, z3: Option<&Z3>) -> Result<Verdict<'a>, Error> {
    let applies = match quick::check(rule) {
        Ok(claims) => claims > 0,
        Err(counterexample) => return Ok(Verdict::False(counterexample)),
    };
    let Some(z3) = z3 else {
        return Ok(Verdict::Passed { proved: Vec::new(), tested: rule.widths_to_check(), applies });
    };
    // A solver of its own, so that no answer depends on which rules came before.
    let mut solver = Solver::start(&z3.program)?;
    let (mut proved, mut tested) = (Vec::new(), Vec::new());
    for widths in rule.widths_to_check() {
        // Proofs get harder with the width. After a failure, only those that matter most are tried.
        let is_worth_trying = tested.is_empty() || rule.free_slots().all(|slot| matches!(widths[slot], 32 | 64));
        match if is_worth_trying { refute(&mut solver, z3.rlimit, rule, &widths)? } else { Answer::Unknown } {
            Answer::Unsatisfiable => proved.push(widths),
            Answer::Unknown => tested.push(widths),
            Answer::Satisfied(values) => return replay(rule, widths, &values).map(Verdict::False),
        }
    }
    Ok(Verdict::Passed { proved, tested, applies })
}

/// Looks for a counter-example at these widths.
fn refute(solver: &mut Solver, rlimit: u32, rule: &Rule, widths: &[u32]) -> Result<Answer, Error> {
    let Some((formula, guard)) = smt::refutation(rule, widths).zip(smt::guard(rule, widths)) else {
        return Ok(Answer::Unknown);
    };
    let inputs: Vec<_> = (0..rule.variables.len()).map(smt::variable).chain([smt::NAN_SIGN.into()]).collect();
    let (mut cases, others) = split::cases(rule, widths);
    // The guard alone often rules out the other values, and then no wide divider has to be built.
    if cases.is_empty() || !matches!(solver.solve(&format!("{guard}{others}"), &[], rlimit)?, Answer::Unsatisfiable) {
        cases.push(others);
    }
    // Cases that are not much easier than the whole are not worth their number.
    let share = rlimit.div_ceil(cases.len().div_ceil(4) as u32);
    for case in cases {
        let answer = solver.solve(&format!("{formula}{case}"), &inputs, share)?;
        if !matches!(answer, Answer::Unsatisfiable) {
            return Ok(answer);
        }
    }
    Ok(Answer::Unsatisfiable)
}

fn replay<'a>(rule: &'a Rule, widths: Widths, values: &[num_bigint::BigUint]) -> Result<Counterexample<'a>, Error> {
    let inputs =
        rule.variables.iter().zip(values).map(|(it, value)| Int::from_unsigned(widths[it.ty], value)).collect();
    let case = Case { rule, widths, inputs, negative_nan: values[rule.variables.len()].bit(0) };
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
