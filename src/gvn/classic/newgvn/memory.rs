//! Loads, stores and states of memory.
//!
//! States are numbered like values: each has a leader that holds the same bytes. A memory phi whose
//! live inputs agree follows them, and a store of what is already there follows the state before.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Level, Solver};
use crate::analysis::alias::{Alias, Aliases, Location, Tags, global_and_offset};
use crate::analysis::dom::DomTree;
use crate::analysis::memory::{Def, MemorySsa, State};
use crate::gvn::classic::joins::agreed;
use crate::gvn::classic::terms::{Operator, Outcome};
use crate::gvn::{Class, Numbering};
use crate::ir::{Block, Builtin, Constant, Function, Inst, MdKind, Op, Type, Value};
use crate::semantics::load_constant;

/// How many states that follow others one read looks past.
const MAX_HOPS: usize = 32;

pub struct Memory<'a> {
    aliases: Aliases<'a>,
    ssa: MemorySsa,
    /// `None` for a state that is its own.
    leaders: SecondaryMap<State, PackedOption<State>>,
    /// The classes of each store's operands, at both levels, when it was last evaluated.
    stored: FxHashMap<Inst, [[Class; 2]; 2]>,
    /// The stored value that a load reads.
    origins: SecondaryMap<Inst, PackedOption<Value>>,
}

impl<'a> Memory<'a> {
    pub fn new(func: &'a Function, dom: &DomTree) -> Self {
        let (leaders, stored, origins) = Default::default();
        Self { aliases: Aliases::new(func), ssa: MemorySsa::new(func, dom), leaders, stored, origins }
    }

    pub fn budget_spent(&self) -> bool {
        self.ssa.budget_spent()
    }

    pub fn read_by_call(&self, call: Inst) -> State {
        self.leader(self.ssa.clobber_of_call(&self.aliases, call))
    }

    /// Whether `block` has a memory phi that follows another state.
    pub fn looks_through_phi(&self, block: Block) -> bool {
        self.phi(block).is_some_and(|phi| self.leaders[phi].is_some())
    }

    pub fn report(&self, inst: Inst, numbering: &mut Numbering) {
        numbering.origins.extend(self.origins[inst].map(|origin| (inst, smallvec![origin])));
        let state = self.ssa.after(inst);
        if self.ssa.def(state) == Def::Write(inst) && self.leaders[state].is_some() {
            numbering.redundant_stores.push(inst);
        }
    }

    fn phi(&self, block: Block) -> Option<State> {
        Some(self.ssa.at_start(block)).filter(|&state| self.ssa.def(state) == Def::Phi(block))
    }

    fn leader(&self, state: State) -> State {
        self.leaders[state].expand().unwrap_or(state)
    }

    /// The state from which `location` has the bytes that it has just before `access`.
    fn source(&self, access: Inst, location: &Location) -> State {
        let mut state = self.ssa.before(access);
        for _ in 0..MAX_HOPS {
            state = self.ssa.clobber(&self.aliases, state, location);
            let Some(leader) = self.leaders[state].expand() else { break };
            state = leader;
        }
        state
    }
}

impl Solver<'_> {
    pub(super) fn evaluate_load(&mut self, load: Inst, level: Level) -> Outcome {
        let (func, ty) = (self.func, self.func[load].ty);
        let location = Location::of(func, load);
        let source = self.memory.source(load, &location);
        let address = self.class_at(location.pointer, load, level);
        if level == Level::Plain {
            self.memory.origins[load] = None.into();
            // Whether a store only puts this load back depends on more than the load's class.
            for store in func.users(load).filter(|&user| self.memory.stored.contains_key(&user)) {
                self.schedule.touch(store, func.block_of(store).expect("it was evaluated"));
            }
        }
        if let Some(store) = self.store_of(source).filter(|&store| self.fills(store, ty, &location, address, level)) {
            let class = self.memory.stored[&store][level as usize][0];
            if !self.terms.is_undefined(class) {
                self.memory.origins[load] = func.operand(store, 0).into();
                return Outcome { class, simplified: true };
            }
        }
        if let Some(constant) = self.constant_bytes(source, location.pointer, address, ty) {
            return Outcome { class: self.terms.of_constant(ty, constant), simplified: true };
        }
        let state = self.terms.of_state(source);
        self.terms.apply(Operator::new(Op::Load, ty), smallvec![address, state])
    }

    /// The simple store that made `state`, if one did and it runs.
    fn store_of(&self, state: State) -> Option<Inst> {
        match self.memory.ssa.def(state) {
            Def::Write(write) => self.memory.stored.contains_key(&write).then_some(write),
            _ => None,
        }
    }

    /// Whether `store` puts a `ty` exactly at `location`, whose pointer has the class `address`.
    fn fills(&self, store: Inst, ty: Type, location: &Location, address: Class, level: Level) -> bool {
        self.func[self.func.operand(store, 0)].ty == ty
            && (self.memory.stored[&store][level as usize][1] == address
                || self.memory.aliases.alias(&Location::of(self.func, store), location) == Alias::Must)
    }

    /// What a load finds in a constant global, or among the constant bytes that made `source`.
    fn constant_bytes(&self, source: State, pointer: Value, class: Class, ty: Type) -> Option<Constant> {
        let (func, ctx, aliases) = (self.func, &self.func.ctx, &self.memory.aliases);
        let address = aliases.address(pointer);
        let in_global = |base: Option<&Constant>, offset: i64| {
            let (global, start) = global_and_offset(ctx, base?)?;
            let (whole_ty, whole) = ctx.globals[global].fixed_contents()?;
            load_constant(ctx, whole_ty, whole, start.checked_add(offset)?.try_into().ok()?, ty)
        };
        let offset_from = |start: Value| {
            let start = aliases.address(start);
            u64::try_from(address.offset.checked_sub(start.offset)?).ok().filter(|_| start.base == address.base)
        };
        let in_store = || {
            let store = self.store_of(source)?;
            let (offset, whole) = (offset_from(func.operand(store, 1))?, self.memory.stored[&store][0][0]);
            load_constant(ctx, self.terms.ty(whole), self.terms.constant(whole)?, offset, ty)
        };
        let in_intrinsic = || {
            let Def::Write(call) = self.memory.ssa.def(source) else { return None };
            let (builtin, &[target, filling, length, volatile]) = (func.builtin(call)?, func.call_args(call)) else {
                return None;
            };
            let (offset, size) = (offset_from(target)?, ctx.store_size(ty)?);
            let is_inside = offset.checked_add(size)? <= func.as_int(length)?.to_u64()?;
            match builtin {
                _ if !is_inside || !func.as_int(volatile)?.is_zero() => None,
                Builtin::Memset => func.as_int(filling)?.is_zero().then(|| Constant::zero(ty)),
                Builtin::Memcpy | Builtin::Memmove => in_global(func.as_constant(filling), offset.try_into().ok()?),
                _ => None,
            }
        };
        in_global(func.as_constant(address.base), address.offset)
            .or_else(|| in_global(self.terms.constant(class), 0))
            .or_else(in_store)
            .or_else(in_intrinsic)
    }

    pub(super) fn evaluate_store(&mut self, store: Inst) {
        let func = self.func;
        if !func[store].is_simple_access() {
            return;
        }
        let classes = |level| [0, 1].map(|index| self.class_at(func.operand(store, index), store, level));
        let classes = [classes(Level::Plain), classes(Level::Sharp)];
        let is_redundant = !self.options.original && self.is_redundant(store);
        let leader = is_redundant.then(|| self.memory.leader(self.memory.ssa.before(store)));
        self.set_leader(self.memory.ssa.after(store), leader);
        if self.memory.stored.insert(store, classes) != Some(classes) {
            self.schedule.touch_everything();
        }
    }

    /// Equal classes are not enough here, as memory must not end up more poisonous than it would
    /// have. The stored value has to be the very one that was stored or loaded there.
    fn is_redundant(&self, store: Inst) -> bool {
        let func = self.func;
        let value = func.operand(store, 0);
        // A store may change the type of memory, so type tags do not hide earlier stores from it.
        let untagged = |access| Location { tags: Tags::default(), ..Location::of(func, access) };
        let (location, address) = (untagged(store), self.plain[func.operand(store, 1)].unwrap());
        let source = self.memory.source(store, &location);
        let repeats = self.store_of(source).is_some_and(|earlier| {
            func.operand(earlier, 0) == value
                && Tags::of(&func[earlier]) == Tags::of(&func[store])
                && func[earlier].identity() == func[store].identity()
                && self.fills(earlier, func[value].ty, &location, address, Level::Plain)
        });
        let puts_back = || {
            func[value].op == Op::Load
                && func[value].is_simple_access()
                && func[value].attachment(MdKind::TBAA) == func[store].attachment(MdKind::TBAA)
                && self.plain[func.operand(value, 0)] == address.into()
                && self.memory.source(value, &untagged(value)) == source
        };
        repeats || puts_back()
    }

    /// Says whether it changed.
    pub(super) fn evaluate_memory_phi(&mut self, block: Block, gives_up: bool) -> bool {
        let Some(phi) = self.memory.phi(block) else { return false };
        let live = || self.func.preds(block).iter().copied().filter(|&pred| self.live_edges.contains(&(pred, block)));
        let is_entered = live().any(|pred| !self.dom.order.is_back_edge(pred, block));
        let inputs = live().map(|pred| self.memory.leader(self.memory.ssa.at_end(pred)));
        let leader = agreed(inputs.filter(|&input| input != phi)).filter(|_| is_entered && !gives_up);
        self.set_leader(phi, leader)
    }

    fn set_leader(&mut self, state: State, leader: Option<State>) -> bool {
        let changed = std::mem::replace(&mut self.memory.leaders[state], leader.into()) != leader.into();
        if changed {
            self.schedule.touch_everything();
        }
        changed
    }
}
