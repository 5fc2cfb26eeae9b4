//! Guesses about the known bits and the range of each phi. They start empty, are widened until they
//! cover what the edges bring, and are then narrowed once.

use super::foresight::Outlook;
use crate::facts::Facts;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::inputs::Inputs;
use crate::ir::{BinOp, Flags, Inst, Int, Op};

#[derive(Clone, Default)]
pub struct Ranges {
    /// One for each phi.
    facts: Vec<Facts>,
    /// Those that have yet to be taken into account.
    outlooks: Vec<Outlook>,
    is_narrowed: bool,
}

impl Ranges {
    pub fn first(env: &Env, phis: &[(Inst, Outlook)]) -> Ranges {
        let facts = phis.iter().map(|&(phi, _)| Facts::empty(env.graph.width(env.func[phi].ty))).collect();
        // A pointer that is not null on entry is likely to stay so.
        let of_facts =
            |&(phi, outlook): &(Inst, Outlook)| if env.func[phi].ty.is_int() { outlook } else { Outlook::Open };
        Ranges { facts, outlooks: phis.iter().map(of_facts).collect(), is_narrowed: false }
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
        for (facts, outlook) in self.facts.iter_mut().zip(self.outlooks.drain(..)) {
            let width = facts.width();
            *facts = match outlook {
                Outlook::Open => *facts,
                Outlook::Among(constants) => facts.join(constants),
                Outlook::Steps(step) => {
                    let operands = [*facts, Facts::constant(&Int::signed(width, step))];
                    Facts::widen(*facts, Facts::transfer(Op::Binary(BinOp::Add), Flags::empty(), width, &operands))
                }
                Outlook::Anything => Facts::unknown(width),
            };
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
