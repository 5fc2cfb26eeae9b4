//! One value for each variable, which wanders so as to tell terms apart.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::terms::{Kind, Term, Terms};
use crate::interp::Random;
use crate::ir::Int;

pub struct Sample {
    random: Random,
    variables: SecondaryMap<Term, Option<Int>>,
    /// The values of other terms, each with the `version` for which it holds.
    results: SecondaryMap<Term, Option<(u64, Int)>>,
    version: u64,
}

impl Default for Sample {
    fn default() -> Sample {
        Sample { random: Random(1), variables: SecondaryMap::new(), results: SecondaryMap::new(), version: 0 }
    }
}

impl Sample {
    pub fn value(&mut self, terms: &Terms, term: Term) -> Int {
        if terms[term].kind == Kind::Variable {
            return self.variables[term].get_or_insert_with(|| self.random.int(terms[term].width)).clone();
        }
        if let Some((_, value)) = self.results[term].as_ref().filter(|(version, _)| *version == self.version) {
            return value.clone();
        }
        let operands: SmallVec<[Int; 3]> = terms[term].operands.iter().map(|&it| self.value(terms, it)).collect();
        let value = terms.evaluate(term, &operands);
        self.results[term] = Some((self.version, value.clone()));
        value
    }

    pub fn set(&mut self, variable: Term, value: Int) {
        self.variables[variable] = Some(value);
        self.version += 1;
    }

    pub fn meets(&mut self, terms: &Terms, conditions: &[Term]) -> bool {
        conditions.iter().all(|&condition| self.value(terms, condition).is_one())
    }

    /// Gives some of `variables` new values, and says whether `conditions` then hold. If they held
    /// only before, the step is taken back. New values are often close to a term of `cone`, since
    /// that is where compares change their answers.
    pub fn step(&mut self, terms: &Terms, variables: &[Term], cone: &[Term], conditions: &[Term]) -> bool {
        let was_fit = self.meets(terms, conditions);
        let count = self.random.pick(&[1, 1, 2, variables.len()]);
        let mut old = Vec::new();
        for _ in 0..count {
            let (variable, near) = (self.random.pick(variables), self.random.pick(cone));
            let width = terms[variable].width;
            let value = match self.random.pick(&[None, None, None, Some(0), Some(0), Some(1), Some(-1)]) {
                Some(distance) => self.value(terms, near).sext_or_trunc(width).add(&Int::signed(width, distance)),
                None => self.random.int(width),
            };
            old.push((variable, self.value(terms, variable)));
            self.set(variable, value);
        }
        let is_fit = self.meets(terms, conditions);
        if was_fit && !is_fit {
            old.into_iter().rev().for_each(|(variable, value)| self.set(variable, value));
        }
        is_fit
    }
}
