//! Memory SSA: each write makes a new state of all memory, and phis join states.
//!
//! A read is keyed by its *clobber*, the nearest state above it that may have changed what it
//! reads. A call that writes only inaccessible memory, such as a profiling hook, makes no state,
//! so it neither stops a walk nor lengthens one.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::alias::{Address, Aliases, Location, Place, Tags};
use super::dom::DomTree;
use crate::ir::{Attr, Block, Builtin, Function, Inst, ModRef, Op, Value};

/// How many states one query may look at.
const WALK_BUDGET: usize = 250;

/// The default is the state on entry.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct State(u32);
entity_impl!(State, "m");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Def {
    Entry,
    Write(Inst),
    Phi(Block),
}

struct StateData {
    def: Def,
    /// The state before a write, or at the end of the immediate dominator of a phi's block.
    above: State,
    /// A phi's part of [`MemorySsa::inputs`].
    inputs: Range<u32>,
}

#[derive(Clone, Default)]
struct BlockStates {
    start: State,
    end: State,
    /// The positions in the dominator tree's preorder of the blocks that this one dominates.
    subtree: Range<u32>,
}

pub struct MemorySsa {
    states: PrimaryMap<State, StateData>,
    inputs: Vec<State>,
    blocks: SecondaryMap<Block, BlockStates>,
    after: SecondaryMap<Inst, State>,
    /// See [`Self::separate_hidden_readers`].
    hidden_readers: FxHashMap<Inst, State>,
    /// Whether a loop declares a `noalias` scope, which then holds for one trip only.
    scopes_recur: bool,
    walks: RefCell<Walks>,
    budget_spent: Cell<bool>,
}

/// What earlier queries found.
#[derive(Default)]
struct Walks {
    readers: FxHashMap<Reader, u32>,
    answers: FxHashMap<(u32, State), State>,
    /// The states that `answers` mentions, to spare most look-ups.
    answered: EntitySet<State>,
    /// The number of the last search that came by.
    seen: SecondaryMap<State, u32>,
    searches: u32,
    stack: Vec<State>,
}

#[derive(PartialEq, Eq, Hash)]
enum Reader {
    Bytes(Address, Option<u64>, Tags),
    Call(Inst),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Writes {
    Nothing,
    /// Only memory that no load can name.
    Hidden,
    Visible,
}

fn writes(func: &Function, inst: Inst) -> Writes {
    match func[inst].op {
        Op::Store => return Writes::Visible,
        op if op.is_pure() => return Writes::Nothing,
        _ => {}
    }
    let effects = func.memory_effects(inst);
    if matches!(func.builtin(inst), Some(Builtin::Assume | Builtin::NoAliasScopeDecl | Builtin::Invariant)) {
        Writes::Nothing
    } else if (effects.args | effects.other).contains(ModRef::WRITE)
        || func.call_attrs(inst).contains(Attr::RETURNS_TWICE)
    {
        Writes::Visible
    } else if effects.inaccessible.contains(ModRef::WRITE) {
        Writes::Hidden
    } else {
        Writes::Nothing
    }
}

/// Building.
impl MemorySsa {
    pub const ENTRY: State = State(0);

    pub fn new(func: &Function, dom: &DomTree) -> MemorySsa {
        let mut memory = MemorySsa {
            states: PrimaryMap::new(),
            inputs: Vec::new(),
            blocks: func.block_table(),
            after: func.value_table(),
            hidden_readers: FxHashMap::default(),
            scopes_recur: false,
            walks: RefCell::default(),
            budget_spent: Cell::new(false),
        };
        memory.add_state(Def::Entry, Self::ENTRY);
        let changing_headers = memory.survey_loops(func, dom);
        let preds = |block| func.preds(block).iter().copied().filter(|&pred| dom.is_reachable(pred));
        let mut has_hidden_writes = false;
        for &block in dom.order.blocks() {
            let start = dom.idom(block).map_or(Self::ENTRY, |idom| {
                let forward = preds(block).filter(|&pred| !dom.order.is_back_edge(pred, block));
                let mut entering = forward.map(|pred| memory.at_end(pred));
                let only = entering.next().filter(|&first| entering.all(|other| other == first));
                only.filter(|_| !changing_headers.contains(block))
                    .unwrap_or_else(|| memory.add_state(Def::Phi(block), memory.at_end(idom)))
            });
            let mut end = start;
            for inst in func.insts(block) {
                match writes(func, inst) {
                    Writes::Visible => end = memory.add_state(Def::Write(inst), end),
                    Writes::Hidden => has_hidden_writes = true,
                    Writes::Nothing => {}
                }
                memory.after[inst] = end;
            }
            let position = dom.position(block);
            let subtree = position..position + dom.subtree(block).len() as u32;
            memory.blocks[block] = BlockStates { start, end, subtree };
        }
        for data in memory.states.values_mut() {
            if let Def::Phi(block) = data.def {
                let start = memory.inputs.len() as u32;
                memory.inputs.extend(preds(block).map(|pred| memory.blocks[pred].end));
                data.inputs = start..memory.inputs.len() as u32;
            }
        }
        if has_hidden_writes {
            memory.separate_hidden_readers(func, dom);
        }
        memory
    }

    fn add_state(&mut self, def: Def, above: State) -> State {
        self.states.push(StateData { def, above, inputs: 0..0 })
    }

    /// The headers whose back edges may bring another state than they were entered with.
    fn survey_loops(&mut self, func: &Function, dom: &DomTree) -> EntitySet<Block> {
        let mut changing = EntitySet::new();
        let order = &dom.order;
        if !order.has_cycle(func) {
            return changing;
        }
        let loops = dom.loops(func);
        for &block in order.blocks() {
            let Some(id) = loops.innermost(block) else { continue };
            for inst in func.insts(block) {
                self.scopes_recur |= func.builtin(inst) == Some(Builtin::NoAliasScopeDecl);
                if !changing.contains(loops[id].header) && writes(func, inst) == Writes::Visible {
                    changing.insert(loops[id].header);
                }
            }
        }
        for id in loops.iter() {
            if !loops[id].reducible || changing.contains(loops[id].header) {
                changing.insert(loops[id].header);
                changing.extend(loops[id].parent.map(|parent| loops[parent].header));
            }
        }
        changing
    }

    /// A read-only call that may read inaccessible memory has to see the writes that made no state.
    /// It counts as its own clobber, and as that of the like calls that follow before any write.
    fn separate_hidden_readers(&mut self, func: &Function, dom: &DomTree) {
        let mut at_end = SecondaryMap::<Block, Option<State>>::new();
        for &block in dom.order.blocks() {
            let mut entering = func.preds(block).iter().map(|&pred| at_end[pred]);
            let mut last = entering.next().flatten().filter(|&first| entering.all(|other| other == Some(first)));
            for inst in func.insts(block) {
                if writes(func, inst) != Writes::Nothing {
                    last = None;
                } else if func[inst].op.is_call() && func.memory_effects(inst).inaccessible.contains(ModRef::READ) {
                    let state = *last.get_or_insert_with(|| self.add_state(Def::Write(inst), self.after[inst]));
                    self.hidden_readers.insert(inst, state);
                }
            }
            at_end[block] = last;
        }
    }
}

/// Queries, about reachable code.
impl MemorySsa {
    pub fn def(&self, state: State) -> Def {
        self.states[state].def
    }

    pub fn before(&self, inst: Inst) -> State {
        let after = self.after[inst];
        if self.def(after) == Def::Write(inst) { self.states[after].above } else { after }
    }

    pub fn after(&self, inst: Inst) -> State {
        self.after[inst]
    }

    pub fn at_start(&self, block: Block) -> State {
        self.blocks[block].start
    }

    pub fn at_end(&self, block: Block) -> State {
        self.blocks[block].end
    }

    /// Whether some query stopped short of the true clobber.
    pub fn budget_spent(&self) -> bool {
        self.budget_spent.get()
    }

    /// The nearest state at or above `from` that may differ at `location` from the one before it.
    /// It dominates `from`.
    pub fn clobber(&self, aliases: &Aliases, from: State, location: &Location) -> State {
        if from == Self::ENTRY {
            return from;
        }
        let place = aliases.place(location);
        if aliases.is_immutable(&place) {
            return Self::ENTRY;
        }
        if matches!(self.def(from), Def::Write(write) if aliases.may_touch(write, &place, ModRef::WRITE)) {
            return from;
        }
        let reader = Reader::Bytes(aliases.address(location.pointer), location.size, location.tags);
        self.walk(aliases, reader, from, &[place], false)
    }

    /// The state that the result of a call which writes nothing depends on.
    pub fn clobber_of_call(&self, aliases: &Aliases, call: Inst) -> State {
        if let Some(&state) = self.hidden_readers.get(&call) {
            return state;
        }
        let effects = aliases.func().memory_effects(call);
        let mut reads_exposed = (effects.other | effects.inaccessible).contains(ModRef::READ);
        let mut places = SmallVec::<[Place; 2]>::new();
        for passed in aliases.passed(call, ModRef::READ).filter(|_| effects.args.contains(ModRef::READ)) {
            reads_exposed |= passed.is_none();
            places.extend(passed.map(|location| aliases.place(&location)).filter(|it| !aliases.is_immutable(it)));
        }
        if places.is_empty() && !reads_exposed {
            return Self::ENTRY;
        }
        self.walk(aliases, Reader::Call(call), self.before(call), &places, reads_exposed)
    }

    /// Climbs until a write may touch one of `places`, or if `exposed`, anything that has escaped.
    /// A walk that meets an earlier one of the same reader takes its answer, so that the two agree
    /// even if that one ran out of budget.
    fn walk(&self, aliases: &Aliases, reader: Reader, from: State, places: &[Place], exposed: bool) -> State {
        let func = aliases.func();
        let walks = &mut *self.walks.borrow_mut();
        let count = walks.readers.len() as u32;
        let reader = *walks.readers.entry(reader).or_insert(count);
        let clobbers = |write: Inst, places: &[Place]| {
            let is_store = func[write].op == Op::Store && func[write].is_simple_access();
            exposed && !(is_store && aliases.is_private(func.operand(write, 1)))
                || places.iter().any(|place| aliases.may_touch(write, place, ModRef::WRITE))
        };
        let (mut state, mut budget) = (from, WALK_BUDGET);
        let answer = loop {
            if let Some(&answer) = walks.answered.contains(state).then(|| walks.answers.get(&(reader, state))).flatten()
            {
                break answer;
            }
            let stops = match self.def(state) {
                Def::Entry => break state,
                Def::Write(write) => clobbers(write, places) || !self.spend(&mut budget, 1),
                Def::Phi(block) => {
                    let steady = |value: Value| func.block_of(value).is_none_or(|def| self.is_above(def, block));
                    let earlier: SmallVec<[Place; 2]> =
                        places.iter().map(|place| place.on_earlier_trip(steady, !self.scopes_recur)).collect();
                    !self.can_skip_phi(walks, state, &mut budget, |write| clobbers(write, &earlier))
                }
            };
            if stops {
                walks.remember(reader, state, state);
                break state;
            }
            state = self.states[state].above;
        };
        walks.remember(reader, from, answer);
        answer
    }

    /// Whether nothing `clobbers` on any path from the immediate dominator down to `phi`.
    fn can_skip_phi(&self, walks: &mut Walks, phi: State, budget: &mut usize, clobbers: impl Fn(Inst) -> bool) -> bool {
        walks.searches += 1;
        walks.seen[self.states[phi].above] = walks.searches;
        walks.stack.clear();
        walks.stack.push(phi);
        while let Some(state) = walks.stack.pop() {
            if std::mem::replace(&mut walks.seen[state], walks.searches) == walks.searches {
                continue;
            }
            let data = &self.states[state];
            let inputs = match data.def {
                Def::Write(write) if clobbers(write) => return false,
                Def::Write(_) | Def::Entry => std::slice::from_ref(&data.above),
                Def::Phi(_) => &self.inputs[data.inputs.start as usize..data.inputs.end as usize],
            };
            if !self.spend(budget, inputs.len()) {
                return false;
            }
            walks.stack.extend(inputs);
        }
        true
    }

    fn spend(&self, budget: &mut usize, amount: usize) -> bool {
        let left = budget.checked_sub(amount);
        *budget = left.unwrap_or(0);
        self.budget_spent.set(self.budget_spent.get() || left.is_none());
        left.is_some()
    }

    /// Whether `above` strictly dominates `below`.
    fn is_above(&self, above: Block, below: Block) -> bool {
        above != below && self.blocks[above].subtree.contains(&self.blocks[below].subtree.start)
    }
}

impl Walks {
    fn remember(&mut self, reader: u32, from: State, answer: State) {
        self.answers.insert((reader, from), answer);
        self.answered.insert(from);
    }
}
