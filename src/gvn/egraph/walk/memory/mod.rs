//! Loads, stores and read-only calls.
//!
//! Memory SSA finds the nearest write that may matter. The graph then often knows better: that two
//! addresses lie apart or on each other, or that a state is the same as an earlier one.

mod cells;
mod constants;
mod contents;
mod earlier;
mod parts;
mod states;
mod stores;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::cells::Cells;
use self::constants::ComparedPointers;
use self::contents::{Contents, MemoryReader, Read};
use self::earlier::Earlier;
use self::parts::RecentLoads;
use self::states::States;
use super::env::Env;
use super::findings::Finding;
use super::guesses::Guesses;
use super::inputs::Inputs;
pub use super::undoable::Mark;
use super::{Val, Why};
use crate::analysis::alias::{Alias, Aliases, Location};
use crate::analysis::loops::Loop;
use crate::analysis::memory::{Def, MemorySsa, State};
use crate::gvn::Known;
use crate::ir::{Block, Constant, Function, Inst};

/// How far back in its block an instruction is looked for.
const NEIGHBOURS: usize = 64;

pub struct Memory<'a> {
    states: States<'a>,
    recent_loads: RecentLoads,
    earlier: Earlier,
    compared: ComparedPointers,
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
    pub fn new(func: &Function, ssa: &'a MemorySsa, aliases: &'a Aliases<'a>) -> Self {
        let (recent_loads, earlier, guesses) = Default::default();
        let compared = ComparedPointers::new(func);
        Memory { states: States::new(ssa, aliases), recent_loads, earlier, compared, guesses }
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
        // Some write in a large loop is nearly sure to run.
        guesses.changes_memory |= phis.is_thrifty();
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
        let promised = self.earlier.promised_state(env, states, load, &read);
        let mut reader = MemoryReader { env, states, at };
        let start = promised.unwrap_or(states.ssa.before(load));
        let mut contents = reader.past_joins(read, start);
        if let Some(constant) = reader.choose_constant(&self.compared, &read, start, &contents) {
            return bind_to_choice(env, load, constant);
        }
        if let Contents::Unknown(found, state) = contents
            && found.location == read.location
        {
            contents = stores::past_equal_stores(&mut reader, load, read, state).unwrap_or(contents);
        }
        if let Contents::Unknown(read, state) = contents
            && let Some(id) = loop_that_starts_in(env, states, state)
            && !phis[id].has_given_up()
            && !phis[id].is_thrifty()
            && let Some(guessed) = self.guesses[id].cells.read(env, states, id, &phis[id], load, read)
        {
            contents = guessed;
        }
        let Contents::Unknown(found, state) = contents else { return bind_to_known(env, load, contents) };
        let size = env.graph.size();
        let (mut val, why) = contents.val(env);
        let (is_own, is_new_node) = (found.location == read.location, env.graph.size() > size);
        if is_own
            && promised.is_none()
            && let Some(same) = self.earlier.same_load(env, states, load, &read, state)
            && !env.graph.same(same, val.plain)
        {
            val.sharp = same;
        }
        val.facts = val.facts.sharpened(env.declared(load));
        env.bind(load, val, why);
        if is_own && is_new_node {
            self.recent_loads.add(env, states.aliases, load, state);
        }
    }

    /// An unordered load may race with a store, so only another atomic access can tell what it finds.
    pub fn bind_unordered_load(&mut self, env: &mut Env, at: Block, load: Inst, address: Val) {
        let (func, states) = (env.func, &self.states);
        let read = Read { location: Location::of(func, load), address, ty: func[load].ty };
        let is_atomic_twin = |other: Inst| {
            func[other].access().is_some_and(|access| access.atomic.is_some())
                && states.aliases.alias(&Location::of(func, other), &read.location) == Alias::Must
        };
        match (MemoryReader { env, states, at }).contents(read, states.ssa.before(load)) {
            known @ Contents::Known { why: Why::ConstantMemory, .. } => bind_to_known(env, load, known),
            known @ Contents::Known { why: Why::Written(other), .. } if is_atomic_twin(other) => {
                bind_to_known(env, load, known);
            }
            _ => env.bind_opaque(load),
        }
    }

    /// A call of `llvm.invariant.start` or `llvm.invariant.end`.
    pub fn visit_invariant(&mut self, env: &Env, call: Inst) {
        if env.func.call_args(call).len() == 2 {
            self.earlier.start_invariant(call);
        }
    }

    /// `operands` are the stored value and the address.
    pub fn visit_store(&mut self, env: &mut Env, at: Block, store: Inst, operands: &[Val]) {
        self.earlier.join_group(env, store, operands[1].plain);
        let (states, after) = (&self.states, self.states.ssa.after(store));
        if states.ssa.def(after) == Def::Write(store)
            && stores::is_idle(MemoryReader { env, states, at }, store, operands[0], operands[1])
        {
            self.states.equate(after, self.states.ssa.before(store));
            env.findings.push(Finding::RedundantStore(store));
        }
    }
}

fn bind_to_known(env: &mut Env, load: Inst, contents: Contents) {
    let (mut val, why) = contents.val(env);
    val.facts = val.facts.sharpened(env.declared(load));
    env.bind(load, val, why);
    if let Contents::Known { origins, .. } = contents {
        if let (&[origin], Why::Written(_)) = (&origins[..], why)
            && env.func[origin].ty == env.func[load].ty
        {
            env.bindings[load].copy_of = origin.into();
        }
        env.findings.push(Finding::Origins(load, origins));
    }
}

/// `constant` is one of the things that `load` may find. That choice holds only if no use is left
/// to make another, so each use is given the constant.
fn bind_to_choice(env: &mut Env, load: Inst, constant: Constant) {
    let func = env.func;
    for used in func.uses(load) {
        env.findings.push(Finding::KnownUse(used, Known::Constant(constant.clone())));
    }
    let class = env.graph.literal(func[load].ty, &constant);
    env.bind(load, env.val_of(class), Why::Assembled);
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
    let mut val = env.both(&operands, |graph, ids| graph.call(state, &func[call], ids));
    val.facts = env.declared(call);
    env.bind(call, val, Why::Unchanged(state));
}

/// The reducible loop whose header has `state` for its memory phi.
fn loop_that_starts_in(env: &Env, states: &States, state: State) -> Option<Loop> {
    let Def::Phi(header) = states.ssa.def(state) else { return None };
    env.loops.headed_by(header).filter(|&id| env.loops[id].reducible)
}

/// Whether `earlier` has run whenever `later` runs.
fn precedes(env: &Env, earlier: Inst, later: Inst) -> bool {
    match env.func.block_of(later) {
        Some(block) if env.func.block_of(earlier) != Some(block) => env.is_above(earlier, block),
        _ => env.func.insts_before(later).take(NEIGHBOURS).any(|it| it == earlier),
    }
}
