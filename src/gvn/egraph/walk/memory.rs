//! Loads and read-only calls: what memory holds at an address, in a state.
//!
//! Memory SSA finds the nearest write that may matter. The graph then often knows better: that two
//! addresses lie apart or on each other, or that a state is the same as an earlier one.

use cranelift_entity::SecondaryMap;
use egg::Id;
use smallvec::{SmallVec, smallvec};

use super::values::sharpened;
use super::{Binding, Finding, Val, Walk, Why};
use crate::analysis::alias::{Location, Tags};
use crate::analysis::memory::{Def, MemorySsa, State};
use crate::gvn::egraph::graph::{Head, Node, Reason};
use crate::ir::{BinOp, Block, Builtin, CastOp, Compound, Constant, Inst, Int, MdKind, Op, Type, Value};
use crate::semantics::load_constant;

/// How many writes one read gets past with the graph's help.
const MAX_STEPS: usize = 24;

#[derive(Default)]
pub struct States {
    /// An earlier state with the same contents.
    pub same: SecondaryMap<State, Option<State>>,
    /// The last few loads of numbers from each state.
    loads: SecondaryMap<State, SmallVec<[Inst; 4]>>,
}

#[derive(Clone, Copy)]
pub struct Read {
    pub location: Location,
    pub address: Val,
    pub ty: Type,
}

pub enum Contents {
    Known {
        val: Val,
        /// See [`Numbering::origins`](crate::gvn::Numbering::origins).
        origins: SmallVec<[Value; 2]>,
        why: Why,
    },
    /// Whatever this other read finds in this state.
    Unknown(Read, State),
}

impl Walk<'_, '_> {
    pub(super) fn resolve(&self, state: State) -> State {
        self.states.same[state].unwrap_or(state)
    }

    /// The one state that all these edges bring.
    pub(super) fn shared_state(&self, preds: &[Block]) -> Option<State> {
        let (states, _) = self.memory?;
        let mut brought = preds.iter().map(|&pred| self.resolve(states.at_end(pred)));
        brought.next().filter(|&first| brought.all(|state| state == first))
    }

    pub(super) fn join_states(&mut self, block: Block, preds: &[Block]) {
        if let Some(phi) = self.memory_phi(block) {
            self.states.same[phi] = self.shared_state(preds);
        }
    }

    pub(super) fn memory_phi(&self, block: Block) -> Option<State> {
        let (states, _) = self.memory?;
        Some(states.at_start(block)).filter(|&state| states.def(state) == Def::Phi(block))
    }

    pub(super) fn visit_call(&mut self, call: Inst, operands: &[Val]) {
        let state = match self.memory {
            Some((states, aliases)) => self.resolve(states.clobber_of_call(aliases, call)),
            None if self.func.may_read(call) => return self.bind_opaque(call),
            None => MemorySsa::ENTRY,
        };
        // A call need not pass poison on, so it may have a result where a sharp class does not hold.
        let mut operands = SmallVec::<[Val; 4]>::from_slice(operands);
        if self.func.may_hide_poison(call) {
            operands.iter_mut().for_each(|operand| operand.sharp = operand.plain);
        }
        let mut val = self.both(&operands, |walk, ids| walk.graph.call(state, walk.func[call].ty, ids));
        val.facts = self.declared(call);
        self.bind(call, val, Why::Unchanged(state));
    }

    pub(super) fn visit_load(&mut self, load: Inst, address: Val) {
        let (func, (states, _)) = (self.func, self.memory.expect("memory is modelled"));
        let read = Read { location: Location::of(func, load), address, ty: func[load].ty };
        let mut contents = self.contents(read, states.before(load), true);
        if let Contents::Unknown(read, state) = contents {
            contents = self.read_cell(&read, state, Some(load)).unwrap_or(contents);
        }
        let size = self.graph.size();
        let (mut val, why) = self.val_of_contents(&contents);
        val.facts = sharpened(val.facts, self.declared(load));
        self.bind(load, val, why);
        match contents {
            Contents::Known { origins, .. } => {
                if let (&[origin], Why::Written(_)) = (&origins[..], why)
                    && func[origin].ty == read.ty
                {
                    self.binding_mut(load).copy_of = origin.into();
                }
                self.findings.push(Finding::Origins(load, origins));
            }
            Contents::Unknown(found, state) if self.graph.size() > size && found.location == read.location => {
                self.relate_to_earlier_loads(load, state);
            }
            Contents::Unknown(..) => {}
        }
    }

    pub(super) fn val_of_contents(&mut self, contents: &Contents) -> (Val, Why) {
        match *contents {
            Contents::Known { val, why, .. } => (val, why),
            Contents::Unknown(read, state) => {
                let load =
                    |walk: &mut Self, address: &[Id]| walk.graph.add(Node::new(Head::Load(state), read.ty, address));
                (self.both(&[read.address], load), Why::Unchanged(state))
            }
        }
    }

    /// What `read` finds in `state`. With `past_joins` it looks into the arms of one join.
    pub(super) fn contents(&mut self, mut read: Read, mut state: State, past_joins: bool) -> Contents {
        let (func, (states, aliases)) = (self.func, self.memory.expect("memory is modelled"));
        let mut is_copied = false;
        for _ in 0..MAX_STEPS {
            if let Some(constant) = self.graph.fixed_contents(read.address.sharp, read.ty) {
                return Contents::Known {
                    val: self.val_of(constant),
                    origins: SmallVec::new(),
                    why: Why::ConstantMemory,
                };
            }
            state = states.clobber(aliases, state, &read.location);
            if let Some(same) = self.states.same[state] {
                state = same;
                continue;
            }
            let write = match states.def(state) {
                Def::Write(write) => write,
                Def::Phi(block) if past_joins && !is_copied => {
                    return self.joined_contents(read, block).unwrap_or(Contents::Unknown(read, state));
                }
                _ => break,
            };
            let Some((offset, size)) = self.position_in(write, &read) else { break };
            let Some(own_size) = func.ctx.store_size(read.ty).map(i128::from) else { break };
            if offset + own_size <= 0 || offset >= size {
                // A walk that stops at a harmless write has spent its budget.
                if !aliases.may_write(write, &read.location) {
                    break;
                }
                state = states.before(write);
            } else if offset < 0 || offset + own_size > size {
                break;
            } else if matches!(func.builtin(write), Some(Builtin::Memcpy | Builtin::Memmove)) {
                let source = func.operand(write, 1);
                if self.graph.index_width(func[source].ty).is_none() {
                    break;
                }
                let start = self.here(source);
                let address = self.both(&[start], |walk, ids| walk.graph.offset(ids[0], offset as i64));
                let location =
                    Location { pointer: source, size: Some((offset + own_size) as u64), tags: Tags::default() };
                (read, state, is_copied) = (Read { location, address, ty: read.ty }, states.before(write), true);
            } else {
                return self.written(write, offset as u64, read.ty).unwrap_or(Contents::Unknown(read, state));
            }
        }
        Contents::Unknown(read, state)
    }

    /// How far into what `write` writes `read` starts, and how much is written.
    pub(super) fn position_in(&mut self, write: Inst, read: &Read) -> Option<(i128, i128)> {
        let func = self.func;
        let (pointer, size) = match func.builtin(write) {
            Some(Builtin::Memcpy | Builtin::Memmove | Builtin::Memset) => {
                let [pointer, _, length, volatile] = func.call_args(write).try_into().ok()?;
                let length = self.here(length).sharp;
                let size = self.graph.int_of(length)?.to_u64().filter(|&size| size < 1 << 31)?;
                (pointer, func.as_int(volatile)?.is_zero().then_some(size)?)
            }
            _ if func[write].op == Op::Store && func[write].is_simple_access() => {
                (func.operand(write, 1), func.ctx.store_size(func[func.operand(write, 0)].ty)?)
            }
            _ => return None,
        };
        let start = self.here(pointer);
        let plain = self.graph.distance(start.plain, read.address.plain);
        let is_sharper = start.plain != start.sharp || read.address.plain != read.address.sharp;
        let offset = plain.or_else(|| is_sharper.then(|| self.graph.distance(start.sharp, read.address.sharp))?)?;
        Some((offset.into(), size.into()))
    }

    /// What a store or a `memset` put at `offset`.
    fn written(&mut self, write: Inst, offset: u64, ty: Type) -> Option<Contents> {
        let func = self.func;
        let value = func.operand(write, if func[write].op == Op::Store { 0 } else { 1 });
        let whole = self.here(value);
        let (from, constant) = (func[value].ty, self.graph.constant_of(whole.sharp));
        let found = match (func[write].op, constant) {
            (_, None) => None,
            (Op::Store, Some(constant)) => {
                (from != ty).then(|| load_constant(&func.ctx, from, constant, offset, ty)).flatten()
            }
            (_, Some(byte)) => {
                let len = func.ctx.store_size(ty).filter(|&size| size <= 64)?;
                let bytes = Constant::Bytes(vec![byte.as_int()?.to_u64()? as u8; len as usize].into());
                load_constant(
                    &func.ctx,
                    func.ctx.types.intern(Compound::Array { len, element: Type::BYTE }),
                    &bytes,
                    0,
                    ty,
                )
            }
        };
        let val = match found.map(|constant| self.graph.literal(ty, &constant)) {
            Some(constant) => self.val_of(constant),
            None if from == ty => whole,
            None if func[write].op == Op::Store => self.part(whole, from, offset, ty)?,
            None => return None,
        };
        Some(Contents::Known { val, origins: smallvec![value], why: Why::Written(write) })
    }

    /// The number of type `ty` that lies `offset` bytes into a number. Pointers have no parts.
    fn part(&mut self, whole: Val, from: Type, offset: u64, ty: Type) -> Option<Val> {
        let bits = |ty| match ty {
            Type::Int(width) if width % 8 == 0 => Some(width),
            Type::Float(kind) if kind.bits() <= 64 => Some(kind.bits()),
            _ => None,
        };
        let (all, own) = (bits(from)?, bits(ty)?);
        let below = u32::try_from(offset).ok()?.checked_mul(8)?;
        let above = all.checked_sub(own)?.checked_sub(below)?;
        let shift = if self.func.ctx.layout.big_endian { above } else { below };
        Some(self.both(&[whole], |Walk { graph, .. }, ids| {
            let mut id = ids[0];
            if !from.is_int() {
                id = graph.op(Op::Cast(CastOp::Bitcast), Type::Int(all), &[id]);
            }
            if shift > 0 {
                let shift = graph.int(Int::new(all, shift.into()));
                id = graph.op(Op::Binary(BinOp::LShr), Type::Int(all), &[id, shift]);
            }
            if own < all {
                id = graph.op(Op::Cast(CastOp::Trunc), Type::Int(own), &[id]);
            }
            if ty.is_int() { id } else { graph.op(Op::Cast(CastOp::Bitcast), ty, &[id]) }
        }))
    }

    /// What every arm of a join has stored, if that is the same.
    fn joined_contents(&mut self, read: Read, block: Block) -> Option<Contents> {
        let (states, _) = self.memory?;
        if self.loops.headed_by(block).is_some() || self.func.preds(block).len() > 4 {
            return None;
        }
        let mut all: Option<(Val, SmallVec<[Value; 2]>)> = None;
        for pred in self.live_preds(block, false) {
            let Contents::Known { val, origins, .. } = self.contents(read, states.at_end(pred), false) else {
                return None;
            };
            let (first, sources) = all.get_or_insert((val, SmallVec::new()));
            if !self.graph.same(first.plain, val.plain) || origins.is_empty() {
                return None;
            }
            *first = Val { sharp: first.plain, facts: first.facts.join(val.facts), ..*first };
            sources.extend(origins);
        }
        let (val, mut origins) = all?;
        origins.dedup();
        Some(Contents::Known { val, origins, why: Why::Joined })
    }

    /// A load within an earlier one is a part of it. Whether that may stand in for it, though more
    /// of its bytes could be poison, is the eliminator's question.
    fn relate_to_earlier_loads(&mut self, load: Inst, state: State) {
        let (func, (_, aliases)) = (self.func, self.memory.expect("memory is modelled"));
        let ty = func[load].ty;
        if !matches!(ty, Type::Int(_) | Type::Float(_)) {
            return;
        }
        for earlier in self.states.loads[state].clone().into_iter().filter(|&earlier| func[earlier].ty != ty) {
            let [start, own] = [earlier, load].map(|load| aliases.address(func.operand(load, 0)));
            let Binding { val: whole, why, .. } = *self.binding(earlier);
            // The list outlives a round, so it may hold loads that come later.
            let dominates = self.is_above(earlier, self.at) || func.insts_before(load).take(64).any(|it| it == earlier);
            let offset = u64::try_from(own.offset.wrapping_sub(start.offset)).ok().filter(|&offset| offset < 32);
            let offset = offset.filter(|_| start.base == own.base && dominates && why == Why::Unchanged(state));
            let (Some(offset), whole) = (offset, self.val_of(whole.plain)) else { continue };
            let address = self.binding(func.operand(earlier, 0)).val.plain;
            let is_current = self
                .graph
                .lookup(Node::new(Head::Load(state), func[earlier].ty, &[address]))
                .is_some_and(|it| self.graph.same(it, whole.plain))
                && self.graph.distance(address, self.binding(func.operand(load, 0)).val.plain) == Some(offset as i64);
            if let Some(part) = is_current.then(|| self.part(whole, func[earlier].ty, offset, ty)).flatten() {
                self.graph.union(self.binding(load).val.plain, part.plain, Reason::PartOfLoad);
                if func.ctx.store_size(ty) == func.ctx.store_size(func[earlier].ty) && self.is_bare(earlier) {
                    self.findings.push(Finding::Origins(load, smallvec![earlier]));
                }
                return;
            }
        }
        let loads = &mut self.states.loads[state];
        loads.truncate(3);
        loads.insert(0, load);
    }

    /// Whether a load is poison only if the memory is.
    pub(super) fn is_bare(&self, load: Inst) -> bool {
        !self.func[load].metadata.iter().any(|attached| MdKind::may_poison(attached.kind))
    }
}
