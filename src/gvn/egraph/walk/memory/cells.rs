//! Guesses about single cells of memory in one loop: that a cell keeps its value, or stays equal to a phi.

use egg::Id;

use super::contents::{Contents, MemoryReader, Read};
use super::states::States;
use crate::analysis::alias::{Address, Location};
use crate::analysis::loops::Loop;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::guesses::Guesses;
use crate::gvn::egraph::walk::inputs::Inputs;
use crate::gvn::egraph::walk::{Guess, Why};
use crate::ir::{Inst, Type};

const MAX_CELLS: usize = 16;
/// How many phis a new cell is held against.
const MAX_PHIS: usize = 16;
/// A header with more edges gets no cells.
const MAX_EDGES: usize = 4;

#[derive(Clone, Default)]
pub struct Cells(Vec<Cell>);

/// Bytes at an address that is the same on every trip.
#[derive(Clone)]
struct Cell {
    address: Address,
    ty: Type,
    /// `Entry`, `Same` or `Own`.
    guess: Guess,
    /// The first read of it inside the loop in this round. Only that read is checked.
    checked: Option<Read>,
    /// A load of this round that finds what the trip began with.
    first: Option<Inst>,
}

impl Cells {
    pub fn start_round(&mut self) {
        for cell in &mut self.0 {
            (cell.checked, cell.first) = (None, None);
        }
    }

    /// What `load` is guessed to find, given that it comes down to `read` at the top of the loop.
    pub fn read(
        &mut self,
        env: &mut Env,
        states: &States,
        id: Loop,
        phis: &Guesses,
        load: Inst,
        read: Read,
    ) -> Option<Contents> {
        let (func, header) = (env.func, env.loops[id].header);
        let (at, address) = (func.block_of(load)?, states.aliases.address(read.location.pointer));
        let is_whole = read.location.size == func.ctx.store_size(read.ty);
        if !is_whole || func.preds(header).len() > MAX_EDGES || !env.is_above(address.base, header) {
            return None;
        }
        // A branch that sharpened the address, and a `noalias` scope, may hold for one trip only.
        let location = Location { tags: read.location.tags.without_scopes(), ..read.location };
        let read = Read { address: env.val_of(read.address.plain), location, ty: read.ty };
        // After the loop its guesses have been checked, so no more can be made.
        let is_inside = env.loops.contains(id, at);
        let index = match self.0.iter().position(|cell| (cell.address, cell.ty) == (address, read.ty)) {
            Some(index) => index,
            None if is_inside && self.0.len() < MAX_CELLS => {
                let guess = first_guess(env, states, id, phis, read);
                self.0.push(Cell { address, ty: read.ty, guess, checked: None, first: None });
                self.0.len() - 1
            }
            None => return None,
        };
        let cell = &mut self.0[index];
        if is_inside {
            cell.checked.get_or_insert(read);
        }
        let checked = cell.checked?;
        // The check may get past a write by the metadata of the checked read. A read with other
        // metadata shares its result only by way of an earlier load that does.
        let earlier = cell.first.filter(|&first| func.block_of(first).is_some_and(|it| env.dom.dominates(it, at)));
        if checked.location.tags != read.location.tags && earlier.is_none() {
            return None;
        }
        let class = guessed_class(env, states, id, cell.guess, checked)?;
        if earlier.is_none() {
            cell.first = func[load].is_bare().then_some(load);
        }
        let origins = earlier.into_iter().collect();
        Some(Contents::Known { val: env.val_of(class), origins, why: Why::Guessed(cell.guess) })
    }

    /// Whether every edge into the header bears out the guesses. Those that fail are given up.
    pub fn check(&mut self, env: &mut Env, states: &States, id: Loop, phis: &Guesses, inputs: &Inputs) -> bool {
        let top = states.ssa.at_start(env.loops[id].header);
        let mut all_hold = true;
        for cell in &mut self.0 {
            let Some(read) = cell.checked else { continue };
            let Some(class) = guessed_class(env, states, id, cell.guess, read) else { continue };
            let sibling = phis.slots().iter().position(|slot| cell.guess == Guess::Same(slot.phi));
            let leans = matches!(cell.guess, Guess::Same(phi) if env.bindings[phi].leaning);
            let is_brought = |(edge, &pred)| {
                let expected = sibling.map_or(class, |sibling| inputs.get(sibling, edge).val.plain);
                let found = match (MemoryReader { env, states, at: pred }).past_joins(read, states.ssa.at_end(pred)) {
                    Contents::Unknown(same, state) if state == top && same.location == read.location => class,
                    contents => contents.val(env).0.plain,
                };
                env.graph.same(found, expected)
            };
            if leans || !inputs.preds.iter().enumerate().all(is_brought) {
                cell.guess = Guess::Own;
                all_hold = false;
            }
        }
        all_hold
    }
}

/// What `read` finds on the way into a loop that has one way in.
fn contents_on_entry(env: &mut Env, states: &States, id: Loop, read: Read) -> Option<Contents> {
    let &[pred] = &env.live_forward_preds(env.loops[id].header)[..] else { return None };
    Some(MemoryReader { env, states, at: pred }.contents(read, states.ssa.at_end(pred)))
}

/// A wrong guess costs a round. So one is made only if a phi enters with what the cell holds, or
/// if that is known.
fn first_guess(env: &mut Env, states: &States, id: Loop, phis: &Guesses, read: Read) -> Guess {
    let Some(contents) = contents_on_entry(env, states, id, read) else { return Guess::Own };
    let entry = contents.val(env).0.plain;
    let mut moving = phis.slots().iter().take(MAX_PHIS).filter(|slot| slot.guess != Guess::Entry);
    match moving.find(|slot| slot.entry.is_some_and(|it| env.graph.same(it.plain, entry))) {
        Some(slot) => Guess::Same(slot.phi),
        None if matches!(contents, Contents::Known { .. }) => Guess::Entry,
        None => Guess::Own,
    }
}

fn guessed_class(env: &mut Env, states: &States, id: Loop, guess: Guess, read: Read) -> Option<Id> {
    match guess {
        Guess::Entry => Some(contents_on_entry(env, states, id, read)?.val(env).0.plain),
        Guess::Same(phi) => Some(env.bindings[phi].val.plain),
        _ => None,
    }
}
