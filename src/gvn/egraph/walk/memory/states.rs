//! The states of memory SSA, and which of them turn out to have the same contents.

use crate::analysis::alias::Aliases;
use crate::analysis::memory::{Def, MemorySsa, State};
use crate::gvn::egraph::walk::undoable::{Mark, Undoable};
use crate::ir::Block;

pub struct States<'a> {
    pub ssa: &'a MemorySsa,
    pub aliases: &'a Aliases<'a>,
    /// The earliest state that is known to have the same contents.
    same: Undoable<State, State>,
}

impl<'a> States<'a> {
    pub fn new(ssa: &'a MemorySsa, aliases: &'a Aliases<'a>) -> Self {
        States { ssa, aliases, same: Undoable::with_capacity(0) }
    }

    pub fn same_as(&self, state: State) -> Option<State> {
        self.same.get(state).copied()
    }

    pub fn resolve(&self, state: State) -> State {
        self.same_as(state).unwrap_or(state)
    }

    pub fn equate(&mut self, later: State, earlier: State) {
        self.same.set(later, self.resolve(earlier));
    }

    /// The memory phi of `block`, if it has one.
    pub fn phi(&self, block: Block) -> Option<State> {
        Some(self.ssa.at_start(block)).filter(|&state| self.ssa.def(state) == Def::Phi(block))
    }

    /// The one state that all these blocks end in.
    pub fn shared(&self, preds: &[Block]) -> Option<State> {
        let mut brought = preds.iter().map(|&pred| self.resolve(self.ssa.at_end(pred)));
        let first = brought.next()?;
        brought.all(|state| state == first).then_some(first)
    }

    /// If these edges all bring one state, takes the memory phi of `block` to be that.
    pub fn join(&mut self, block: Block, preds: &[Block]) {
        if let Some(phi) = self.phi(block)
            && let Some(shared) = self.shared(preds)
        {
            self.same.set(phi, shared);
        }
    }

    pub fn mark(&self) -> Mark {
        self.same.mark()
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.same.rewind(mark);
    }
}
