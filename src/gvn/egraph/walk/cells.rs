//! Optimism about memory: that a loop leaves all of it as it was, or that one cell of it keeps its
//! value, or keeps in step with a phi.

use smallvec::SmallVec;

use super::guesses::Guess;
use super::joins::Inputs;
use super::memory::{Contents, Read};
use super::{Walk, Why};
use crate::analysis::alias::{Address, Location};
use crate::analysis::loops::Loop;
use crate::analysis::memory::{Def, State};
use crate::ir::Inst;

const MAX_CELLS: usize = 16;
const MAX_EDGES: usize = 4;

/// Bytes at an address that is the same on every trip.
#[derive(Clone)]
pub(super) struct Cell {
    address: Address,
    /// `Entry`, `Same` or `Own`.
    guess: Guess,
    /// How it was last read in this round, if at all.
    read: Option<Read>,
    ty: crate::ir::Type,
    /// A load that finds what the trip began with.
    first: Option<Inst>,
}

impl Cell {
    pub fn reset(&mut self) {
        (self.read, self.first) = (None, None);
    }
}

impl Walk<'_, '_> {
    /// What `read` is guessed to find at the top of the loop whose memory phi is `state`.
    pub(super) fn read_cell(&mut self, read: &Read, state: State, load: Option<Inst>) -> Option<Contents> {
        let (func, (states, aliases)) = (self.func, self.memory?);
        let Def::Phi(header) = states.def(state) else { return None };
        let id = self.loops.headed_by(header).filter(|&id| self.loops[id].reducible && !self.guesses[id].given_up)?;
        let address = aliases.address(read.location.pointer);
        let is_whole = read.location.size == func.ctx.store_size(read.ty);
        if !is_whole || func.preds(header).len() > MAX_EDGES || !self.is_above(address.base, header) {
            return None;
        }
        // A branch that sharpened the address, and a `noalias` scope, may hold for one trip only.
        let location = Location { tags: read.location.tags.without_scopes(), ..read.location };
        let read = Read { address: self.val_of(read.address.plain), location, ty: read.ty };
        let is_open = self.open.iter().rev().take(MAX_CELLS).any(|open| open.id == id);
        let known = self.guesses[id].cells.iter().position(|cell| (cell.address, cell.ty) == (address, read.ty));
        let index = match known {
            Some(index) => index,
            None if is_open && self.guesses[id].cells.len() < MAX_CELLS => {
                let guess = self.first_guess(id, read);
                self.guesses[id].cells.push(Cell { address, guess, read: None, ty: read.ty, first: None });
                self.guesses[id].cells.len() - 1
            }
            None => return None,
        };
        // Only what is read before the loop is closed gets checked, and only with its own metadata.
        // A load that follows such a one reads the same.
        let cell = &mut self.guesses[id].cells[index];
        let checked = if is_open { Some(*cell.read.get_or_insert(read)) } else { cell.read };
        let (guess, first) = (cell.guess, cell.first);
        let dominates = |first: &Inst| func.block_of(*first).is_some_and(|block| self.dom.dominates(block, self.at));
        let origins: SmallVec<_> = first.into_iter().filter(dominates).collect();
        let checked = checked.filter(|it| it.location.tags == read.location.tags || !origins.is_empty())?;
        let class = self.cell_class(id, guess, checked)?;
        if origins.is_empty() {
            self.guesses[id].cells[index].first = load.filter(|&load| self.is_bare(load));
        }
        Some(Contents::Known { val: self.val_of(class), origins, why: Why::Guessed(guess) })
    }

    fn contents_on_entry(&mut self, id: Loop, read: Read) -> Option<Contents> {
        let (states, _) = self.memory?;
        let &[pred] = &self.live_preds(self.loops[id].header, false)[..] else { return None };
        let at = std::mem::replace(&mut self.at, pred);
        let contents = self.contents(read, states.at_end(pred), false);
        self.at = at;
        Some(contents)
    }

    /// A wrong guess costs a round, so none is made without a hint.
    fn first_guess(&mut self, id: Loop, read: Read) -> Guess {
        let Some(contents) = self.contents_on_entry(id, read) else { return Guess::Own };
        let entry = self.val_of_contents(&contents).0.plain;
        let mut slots = self.guesses[id].slots.iter().take(MAX_CELLS).filter(|slot| slot.guess != Guess::Entry);
        match slots.find(|slot| slot.entry.is_some_and(|it| self.graph.same(it.plain, entry))) {
            Some(slot) => Guess::Same(slot.phi),
            None if matches!(contents, Contents::Known { .. }) => Guess::Entry,
            None => Guess::Own,
        }
    }

    fn cell_class(&mut self, id: Loop, guess: Guess, read: Read) -> Option<egg::Id> {
        match guess {
            Guess::Entry => self.contents_on_entry(id, read).map(|contents| self.val_of_contents(&contents).0.plain),
            Guess::Same(phi) => Some(self.binding(phi).val.plain),
            _ => None,
        }
    }

    /// Holds the guesses about memory against the edges, and gives up those that fail.
    pub(super) fn check_memory(&mut self, id: Loop, inputs: &Inputs) -> bool {
        let header = self.loops[id].header;
        let Some(((states, _), phi)) = self.memory.zip(self.memory_phi(header)) else { return true };
        if self.states.same[phi].is_some() && self.shared_state(&inputs.preds) != self.states.same[phi] {
            self.guesses[id].changes_memory = true;
            return false;
        }
        let mut all_hold = true;
        for index in 0..self.guesses[id].cells.len() {
            let Cell { guess, read: Some(read), .. } = self.guesses[id].cells[index] else { continue };
            let Some(class) = self.cell_class(id, guess, read) else { continue };
            let sibling = self.guesses[id].slots.iter().position(|slot| guess == Guess::Same(slot.phi));
            let leans = matches!(guess, Guess::Same(phi) if self.binding(phi).leaning);
            let holds = !leans
                && inputs.preds.iter().enumerate().all(|(edge, &pred)| {
                    self.at = pred;
                    let expected = sibling.map_or(class, |sibling| inputs.get(sibling, edge).val.plain);
                    let found = match self.contents(read, states.at_end(pred), true) {
                        Contents::Unknown(same, state) if state == phi && same.location == read.location => class,
                        contents => self.val_of_contents(&contents).0.plain,
                    };
                    self.graph.same(found, expected)
                });
            if !holds {
                self.guesses[id].cells[index].guess = Guess::Own;
                all_hold = false;
            }
        }
        all_hold
    }
}
