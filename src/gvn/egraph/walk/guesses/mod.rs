//! Optimism: guesses about the phis of one loop header, and their check against every edge.
//!
//! Each kind of guess starts at its boldest and is only ever weakened. If every edge into the header
//! brings what was guessed, given all the guesses, then they hold by induction on the trips. Back
//! edges count as dead until a walk reaches them. In a large loop, [`foresight`] skips the guesses that
//! are nearly sure to fail.

mod candidates;
mod equalities;
mod foresight;
mod orders;
mod polynomials;
mod ranges;
mod samples;

use egg::Id;

use self::equalities::Equalities;
pub use self::equalities::{Guess, Slot};
use self::foresight::Outlook;
use self::orders::OrderGuesses;
use self::ranges::Ranges;
use super::env::Env;
use super::inputs::Inputs;
use super::trace::Refutation;
use super::{Val, Why};
use crate::analysis::loops::Loop;
use crate::ir::Block;

/// How many values from above a loop are tried as what its phis keep, when it is entered sideways.
const MAX_SETTLED: usize = 8;

#[derive(Clone, Default)]
pub struct Guesses {
    equalities: Equalities,
    ranges: Ranges,
    orders: OrderGuesses,
    /// Whether an irreducible loop may be entered elsewhere, and reach its header from there.
    entered_sideways: bool,
    given_up: bool,
    /// Whether the loop is so large that only likely guesses are made.
    is_thrifty: bool,
}

impl Guesses {
    pub fn first(env: &Env, id: Loop) -> Guesses {
        let is_thrifty = env.graph.options().optimism && foresight::is_large(env, id);
        let outlook = |phi| (phi, if is_thrifty { foresight::of_phi(env, id, phi) } else { Outlook::Open });
        let phis: Vec<_> = env.func.phis(env.loops[id].header).map(outlook).collect();
        Guesses {
            equalities: Equalities::first(&phis),
            ranges: Ranges::first(env, &phis),
            orders: OrderGuesses::first(env, id, is_thrifty),
            entered_sideways: false,
            given_up: false,
            is_thrifty,
        }
    }

    pub fn is_thrifty(&self) -> bool {
        self.is_thrifty
    }

    /// From now on, assumes nothing.
    pub fn give_up(&mut self) {
        self.equalities.give_up();
        self.ranges.give_up();
        self.orders.give_up();
        (self.entered_sideways, self.given_up) = (true, true);
    }

    pub fn has_given_up(&self) -> bool {
        self.given_up
    }

    /// One for each phi, in their order.
    pub fn slots(&self) -> &[Slot] {
        self.equalities.slots()
    }

    pub fn refutations(&self) -> &[Refutation] {
        self.equalities.refutations()
    }

    /// Whether the header may run though no edge from outside the loop leads there.
    pub fn may_be_entered_sideways(&self, env: &Env, id: Loop) -> bool {
        let is_above_live = env.dom.idom(env.loops[id].header).is_some_and(|above| env.edges.is_live(above));
        !env.loops[id].reducible && self.entered_sideways && is_above_live
    }

    /// Fits the guesses to the edges from outside the loop.
    pub fn start_from(&mut self, env: &mut Env, header: Block, inputs: &Inputs) {
        self.orders.start_from(env, header, &inputs.preds);
        self.ranges.start_from(inputs);
        self.equalities.start_from(env, inputs, |_, first| Some(first));
    }

    /// Fits the guesses to back edges, which have reached a header that was taken for dead.
    pub fn start_sideways(&mut self, env: &mut Env, header: Block, inputs: &Inputs) {
        // Only what is settled outside the loop can be a value that a phi keeps.
        let func = env.func;
        let operands = inputs.phis.iter().flat_map(|&phi| func.operands(phi)).copied();
        let settled: Vec<_> = operands.filter(|&it| env.is_above(it, header)).take(MAX_SETTLED).collect();
        let settled: Vec<Id> = settled.into_iter().map(|value| env.defined(value).plain).collect();
        self.ranges.start_from(inputs);
        self.equalities.start_from(env, inputs, |env, first| {
            let is_settled = settled.iter().any(|&class| env.graph.same(class, first.plain));
            (is_settled || env.is_constant(first.plain)).then(|| env.val_of(first.plain))
        });
        self.entered_sideways = true;
    }

    /// Binds the phis as guessed.
    pub fn bind(&self, env: &mut Env, header: Block) {
        self.orders.assume(env, header);
        for index in self.equalities.binding_order() {
            let Slot { phi, guess, .. } = self.slots()[index];
            let class = self.equalities.class(env, index);
            let facts = self.ranges.of(index).sharpened(env.graph.data(class).facts);
            env.bind(phi, Val { plain: class, sharp: class, facts }, Why::Guessed(guess));
        }
    }

    /// Whether every edge brings what was guessed. What it does not bring is weakened.
    pub fn check(&mut self, env: &mut Env, header: Block, inputs: &Inputs) -> bool {
        let mut holds = self.equalities.check(env, inputs);
        // While a phi is wrongly taken for another value, its orders cannot be judged.
        holds = holds && self.orders.check(env, header, &inputs.preds);
        holds &= self.ranges.check(inputs);
        if holds && env.findings.is_traced {
            self.equalities.note_checks(env, inputs);
        }
        holds
    }

    /// Once all guesses hold, makes some bolder if that is worth another round, and says so.
    pub fn sharpen(&mut self, env: &mut Env, inputs: &Inputs) -> bool {
        !self.is_thrifty
            && self.ranges.narrow(inputs) | (!self.given_up && self.equalities.find_polynomials(env, inputs))
    }
}
