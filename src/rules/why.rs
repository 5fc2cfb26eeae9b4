//! Where a rule fired or came close, in words.

use std::fmt;

use super::rule::{Rule, Term};
use super::{MAX_STEPS, Mismatch, NearMiss, vocabulary};

/// What became of one rule at one instruction.
#[derive(Debug)]
pub struct Sighting {
    /// The instruction, as the input has it.
    pub place: String,
    pub outcome: Outcome,
    pub account: String,
}

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    /// This many terms of the left side were in place.
    Missed(usize),
    /// It matched, and the instruction stays.
    Matched,
    Fired,
}

impl<Id: Copy> NearMiss<'_, Id> {
    /// `None` if not even the root was in place. `name` spells what a term or a variable stood for.
    pub fn sighting(&self, rule: &Rule, place: String, name: &dyn Fn(Id) -> String) -> Option<Sighting> {
        let account = Account { miss: self, rule, name }.to_string();
        (self.matched > 0).then_some(Sighting { place, outcome: Outcome::Missed(self.matched), account })
    }
}

struct Account<'a, Id> {
    miss: &'a NearMiss<'a, Id>,
    rule: &'a Rule,
    name: &'a dyn Fn(Id) -> String,
}

impl<Id: Copy> fmt::Display for Account<'_, Id> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Account { miss, rule, name } = *self;
        let (spell, found) = (|term: &Term| rule.spell(term), miss.found.map_or("the instruction".into(), name));
        match miss.mismatch {
            Mismatch::Shape(term) => write!(out, "pattern: {found} does not match {}", spell(term)),
            Mismatch::Repeated(term) => {
                write!(out, "pattern: {} already stands for another value than {found}", spell(term))
            }
            Mismatch::NotConstant(term) => {
                write!(out, "guard: {} has to be a constant, and {found} is none", spell(term))
            }
            Mismatch::Flags(term, flags) => {
                write!(
                    out,
                    "flag: {found} lacks `{}`, which {} asks for",
                    vocabulary::spell_flags(flags).join(" "),
                    spell(term)
                )
            }
            Mismatch::Type(term) => {
                write!(out, "type: what stands for {} has another type than the rule allows", spell(term))
            }
            Mismatch::Callee(term) => write!(out, "pattern: the module declares no function that fits {}", spell(term)),
            Mismatch::Widths => write!(out, "type: the rule's casts or lanes do not fit these types"),
            Mismatch::Untested => {
                write!(out, "type: the rule fails the quick check at these widths, or they are too great")
            }
            Mismatch::Steps => write!(out, "budget: the search for a match ended after {MAX_STEPS} steps"),
            Mismatch::Guard(condition) => {
                write!(
                    out,
                    "guard: {} {}",
                    condition.text,
                    if condition.by_facts { "could not be shown" } else { "is false" }
                )?;
                let bound = miss.variables.iter().enumerate().filter(|(index, _)| condition.term.mentions(*index));
                let values: Vec<_> = bound
                    .filter_map(|(index, id)| Some(format!("{} = {}", rule.variables[index].name, name((*id)?))))
                    .collect();
                if values.is_empty() { Ok(()) } else { write!(out, " for {}", values.join(", ")) }
            }
        }
    }
}
