//! The chain of orders that decided a compare.

use super::Explainer;
use crate::facts::Sum;
use crate::gvn::egraph::walk::{Atom, Origin};
use crate::ir::Inst;

impl Explainer<'_> {
    pub(super) fn tell_chain(&mut self, compare: Inst, depth: usize) {
        let (func, walked) = (self.answer.func, self.walked);
        let Some(binding) = walked.binding(compare) else { return };
        let (name, answer) = (self.names.value(compare), self.names.class(binding.val.sharp));
        self.text.say(depth, format_args!("order: {name} = {answer}, by the ranges of its terms and these steps:"));
        let chains = walked.chains.iter().filter(|chain| chain.0 == compare);
        for row in chains.flat_map(|chain| chain.1.iter().rev()) {
            let origin = match row.origin {
                Origin::Branch(block) => format!("a branch fact from {} on", func.show_block(block)),
                Origin::Guess(header) => {
                    format!("a loop guess that each edge into {} bears out", func.show_block(header))
                }
                Origin::Definition(value) => format!("the definition of {}", self.names.value(value)),
                Origin::Rule(rule) => self.rule(rule),
                Origin::Case(value) => format!("one case of {}", self.names.value(value)),
                Origin::Sign => "its sign bit".into(),
            };
            let (left, right) = (self.side(&row.sum), self.side(&row.sum.clone().negated()));
            self.text.say(depth + 1, format_args!("{left} <= {right}, by {origin}"));
        }
    }

    /// The positive terms of `sum`.
    fn side(&self, sum: &Sum<Atom>) -> String {
        let term = |&(atom, factor): &(Atom, i64)| {
            let name = self.names.class(atom.class);
            let number = if atom.signed { format!("signed {name}") } else { name };
            if factor == 1 { number } else { format!("{factor} * {number}") }
        };
        let mut parts: Vec<String> = sum.terms().iter().filter(|term| term.1 > 0).map(term).collect();
        if sum.constant() > 0 || parts.is_empty() {
            parts.push(sum.constant().max(0).to_string());
        }
        parts.join(" + ")
    }
}
