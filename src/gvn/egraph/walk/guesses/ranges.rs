//! Guesses about the known bits and the range of each phi. They start empty, are widened until they
//! cover what the edges bring, and are then narrowed once.

use crate::facts::Facts;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::inputs::Inputs;
use crate::ir::Block;

#[derive(Clone, Default)]
pub struct Ranges {
    /// One for each phi.
    facts: Vec<Facts>,
    is_narrowed: bool,
}

impl Ranges {
    pub fn boldest(env: &Env, header: Block) -> Ranges {
        let facts = env.func.phis(header).map(|phi| Facts::empty(env.graph.width(env.func[phi].ty))).collect();
        Ranges { facts, is_narrowed: false }
    }

    pub fn give_up(&mut self) {
        self.facts.iter_mut().for_each(|facts| *facts = Facts::unknown(facts.width()));
        self.is_narrowed = true;
    }

    pub fn of(&self, phi: usize) -> Facts {
        self.facts[phi]
    }

    /// A loop that is entered with new values may be narrowed anew.
    pub fn start_from(&mut self, inputs: &Inputs) {
        if !self.check(inputs) {
            self.is_narrowed = false;
        }
    }

    /// Whether the facts cover what the edges bring. Those that do not are widened.
    pub fn check(&mut self, inputs: &Inputs) -> bool {
        let mut holds = true;
        for (index, guessed) in self.facts.iter_mut().enumerate() {
            let brought = inputs.facts(index);
            if !guessed.contains(&brought) {
                *guessed = Facts::widen(*guessed, brought);
                holds = false;
            }
        }
        holds
    }

    /// Widening overshoots. Cuts the facts back to what the edges bring if that gains a known
    /// bit, and says so.
    pub fn narrow(&mut self, inputs: &Inputs) -> bool {
        let gains = |index: usize| inputs.facts(index).known_bit_count() > self.facts[index].known_bit_count();
        let is_worth_it = !self.is_narrowed && (0..self.facts.len()).any(gains);
        self.is_narrowed = true;
        if is_worth_it {
            self.facts = (0..self.facts.len()).map(|index| inputs.facts(index)).collect();
        }
        is_worth_it
    }
}
