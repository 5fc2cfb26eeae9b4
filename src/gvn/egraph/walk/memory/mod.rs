//! Loads, stores and read-only calls.
//!
//! Memory SSA finds the nearest write that may matter. The graph then often knows better: that two
//! addresses lie apart or on each other, or that a state is the same as an earlier one.

mod cells;
mod contents;
mod parts;
mod states;
mod stores;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::cells::Cells;
use self::contents::{Contents, Read, Reader};
use self::parts::RecentLoads;
use self::states::States;
use super::env::Env;
use super::findings::Finding;
use super::guesses::Guesses;
use super::inputs::Inputs;
pub use super::undoable::Mark;
use super::{Val, Why};
use crate::analysis::alias::{Aliases, Location};
use crate::analysis::loops::Loop;
use crate::analysis::memory::{Def, MemorySsa, State};
use crate::ir::{Block, Function, Inst};

pub struct Memory<'a> {
    states: States<'a>,
    recent_loads: RecentLoads,
    guesses: SecondaryMap<Loop, MemoryGuesses>,
}

/// What is guessed of memory at the top of one loop.
#[derive(Clone, Default)]
struct MemoryGuesses {
    /// Whether the boldest guess has failed: that the loop leaves all of memory as it was.
    changes_memory: bool,
    cells: Cells,
}

impl<'a> Memory<'a> {
    pub fn new(ssa: &'a MemorySsa, aliases: &'a Aliases<'a>) -> Self {
        Memory { states: States::new(ssa, aliases), recent_loads: RecentLoads::default(), guesses: SecondaryMap::new() }
    }

    pub fn mark(&self) -> Mark {
        self.states.mark()
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.states.rewind(mark);
    }

    /// Only these edges lead into `block`.
    pub fn enter_block(&mut self, block: Block, preds: &[Block]) {
        self.states.join(block, preds);
    }

    /// `preds` are outside the loop, and `phis` are the guesses about its header's phis.
    pub fn enter_loop(&mut self, env: &Env, id: Loop, preds: &[Block], phis: &Guesses) {
        let guesses = &mut self.guesses[id];
        if phis.has_given_up() {
            *guesses = MemoryGuesses { changes_memory: true, cells: Cells::default() };
        }
        if !guesses.changes_memory {
            self.states.join(env.loops[id].header, preds);
        }
        guesses.cells.start_round();
    }

    /// Whether every edge into the header bears out the guesses about memory. Those that fail are given up.
    pub fn check_guesses(&mut self, env: &mut Env, id: Loop, phis: &Guesses, inputs: &Inputs) -> bool {
        let (states, guesses) = (&self.states, &mut self.guesses[id]);
        let Some(top) = states.phi(env.loops[id].header) else { return true };
        if states.same_as(top).is_some_and(|entry| states.shared(&inputs.preds) != Some(entry)) {
            guesses.changes_memory = true;
            return false;
        }
        guesses.cells.check(env, states, id, phis, inputs)
    }

    pub fn bind_load(
        &mut self,
        env: &mut Env,
        phis: &SecondaryMap<Loop, Guesses>,
        at: Block,
        load: Inst,
        address: Val,
    ) {
        let (func, states) = (env.func, &self.states);
        let read = Read { location: Location::of(func, load), address, ty: func[load].ty };
        let mut contents = Reader { env, states, at }.past_joins(read, states.ssa.before(load));
        if let Contents::Unknown(read, state) = contents
            && let Some(id) = loop_that_starts_in(env, states, state)
            && !phis[id].has_given_up()
            && let Some(guessed) = self.guesses[id].cells.read(env, states, id, &phis[id], load, read)
        {
            contents = guessed;
        }
        let size = env.graph.size();
        let (mut val, why) = contents.val(env);
        val.facts = val.facts.sharpened(env.declared(load));
        env.bind(load, val, why);
        match contents {
            Contents::Known { origins, .. } => {
                if let (&[origin], Why::Written(_)) = (&origins[..], why)
                    && func[origin].ty == read.ty
                {
                    env.bindings[load].copy_of = origin.into();
                }
                env.findings.push(Finding::Origins(load, origins));
            }
            Contents::Unknown(found, state) => {
                let is_new_node = env.graph.size() > size;
                if is_new_node && found.location == read.location {
                    self.recent_loads.add(env, states.aliases, at, load, state);
                }
            }
        }
    }

    /// `operands` are the stored value and the address.
    pub fn visit_store(&mut self, env: &mut Env, at: Block, store: Inst, operands: &[Val]) {
        let (states, after) = (&self.states, self.states.ssa.after(store));
        if states.ssa.def(after) == Def::Write(store)
            && stores::is_idle(Reader { env, states, at }, store, operands[0], operands[1])
        {
            self.states.equate(after, self.states.ssa.before(store));
            env.findings.push(Finding::RedundantStore(store));
        }
    }
}

/// Binds a call that gives the same result for the same operands and state.
pub fn bind_call(env: &mut Env, memory: Option<&Memory>, call: Inst, operands: &[Val]) {
    let func = env.func;
    let state = match memory {
        Some(Memory { states, .. }) => states.resolve(states.ssa.clobber_of_call(states.aliases, call)),
        None if func.may_read(call) => return env.bind_opaque(call),
        None => MemorySsa::ENTRY,
    };
    // A sharp class holds only of an operand that is not poison, and such a call may return though one is.
    let mut operands = SmallVec::<[Val; 4]>::from_slice(operands);
    if func.may_hide_poison(call) {
        operands.iter_mut().for_each(|operand| operand.sharp = operand.plain);
    }
    let mut val = env.both(&operands, |graph, ids| graph.call(state, func[call].ty, ids));
    val.facts = env.declared(call);
    env.bind(call, val, Why::Unchanged(state));
}

/// The reducible loop whose header has `state` for its memory phi.
fn loop_that_starts_in(env: &Env, states: &States, state: State) -> Option<Loop> {
    let Def::Phi(header) = states.ssa.def(state) else { return None };
    env.loops.headed_by(header).filter(|&id| env.loops[id].reducible)
}

/// Whether a load is poison only if the memory is.
fn is_bare(func: &Function, load: Inst) -> bool {
    !func[load].metadata.iter().any(|attached| attached.kind.may_poison())
}
