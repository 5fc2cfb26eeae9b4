//! Guesses about the order of a header's phis: to a bound, to their starts, and to each other.
//!
//! As in Flanagan and Leino's Houdini, all [candidates](super::candidates) are assumed at once, and
//! those that an edge does not carry are weakened or dropped, until the rest carry each other.

use super::candidates::{self, Candidate};
use crate::analysis::loops::Loop;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::orders::Prover;
use crate::ir::Block;

/// After failing this many rounds all are dropped, to leave rounds for the other guesses.
const MAX_FAILURES: u32 = 4;

#[derive(Clone, Default)]
pub struct OrderGuesses {
    candidates: Vec<Candidate>,
    failures: u32,
}

impl OrderGuesses {
    pub fn first(env: &Env, id: Loop, needs_check: bool) -> OrderGuesses {
        let options = env.graph.options();
        if !options.orders || !options.optimism || !env.loops[id].reducible {
            return OrderGuesses::default();
        }
        OrderGuesses { candidates: candidates::of_loop(env, id, needs_check), failures: 0 }
    }

    pub fn give_up(&mut self) {
        self.candidates.clear();
    }

    /// Fits the guesses to the edges from outside the loop.
    pub fn start_from(&mut self, env: &Env, header: Block, preds: &[Block]) {
        for &pred in preds {
            self.weaken(env, header, pred);
        }
    }

    pub fn assume(&self, env: &mut Env, header: Block) {
        env.orders.guess(header, self.candidates.iter().map(|it| it.invariant.clone()).collect());
    }

    /// Whether the back edges among `preds` carry all that is guessed. The rest is weakened.
    pub fn check(&mut self, env: &Env, header: Block, preds: &[Block]) -> bool {
        let mut holds = true;
        for &pred in preds.iter().filter(|&&pred| env.dom.order.is_back_edge(pred, header)) {
            holds &= !self.weaken(env, header, pred);
        }
        self.failures += u32::from(!holds);
        if self.failures == MAX_FAILURES {
            self.give_up();
        }
        holds
    }

    /// Weakens each guess until the edge from `pred` carries it, and says whether any had to be.
    fn weaken(&mut self, env: &Env, header: Block, pred: Block) -> bool {
        let mut has_changed = false;
        if self.candidates.is_empty() {
            return false;
        }
        Prover::ask(env, pred, |prover| {
            prover.take_edge(header);
            self.candidates.retain_mut(|candidate| {
                while !prover.carries(&candidate.invariant, header) {
                    has_changed = true;
                    if !candidate.weaken() {
                        return false;
                    }
                }
                true
            });
            Some(())
        });
        has_changed
    }
}
