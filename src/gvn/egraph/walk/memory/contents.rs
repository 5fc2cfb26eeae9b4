//! What memory holds at an address, in a state.

use smallvec::{SmallVec, smallvec};

use super::parts::part;
use super::states::States;
use crate::analysis::alias::{Address, Location, Tags};
use crate::analysis::contents::{Length, Source, Write};
use crate::analysis::memory::{Def, State};
use crate::facts::linear::gep_offset;
use crate::gvn::egraph::graph::{Head, Node};
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::{Val, Why};
use crate::ir::{Block, Compound, Constant, Context, Detail, Inst, Type, Value};
use crate::semantics::load_constant;

/// How many writes one read gets past with the graph's help.
const MAX_STEPS: usize = 24;
/// A join with more edges is not looked into.
const MAX_ARMS: usize = 4;
/// Offsets and sizes below this do not wrap, even in 32 bits.
const MAX_REACH: i128 = 1 << 29;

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

impl Contents {
    pub fn val(&self, env: &mut Env) -> (Val, Why) {
        match *self {
            Contents::Known { val, why, .. } => (val, why),
            Contents::Unknown(Read { address, ty, .. }, state) => {
                let val = env.both(&[address], |graph, address| graph.add(Node::new(Head::Load(state), ty, address)));
                (val, Why::Unchanged(state))
            }
        }
    }
}

/// The least and the greatest offset that a pointer may have from `base`.
struct Reach {
    base: Value,
    first: i128,
    last: i128,
}

/// Where a read lies in relation to a write.
enum Overlap {
    Apart,
    /// All of it, this many bytes in.
    Within(u64),
    Unknown,
}

/// Reads memory with the branch facts of the block `at`.
pub struct MemoryReader<'e, 'a, 'r> {
    pub env: &'e mut Env<'a, 'r>,
    pub states: &'e States<'e>,
    pub at: Block,
}

impl MemoryReader<'_, '_, '_> {
    /// What `read` finds in `state`, looking back as far as the nearest join.
    pub fn contents(&mut self, read: Read, state: State) -> Contents {
        self.search(read, state, false)
    }

    /// [`Self::contents`], which also looks into the arms of that join.
    pub fn past_joins(&mut self, read: Read, state: State) -> Contents {
        self.search(read, state, true)
    }

    fn search(&mut self, mut read: Read, mut state: State, mut past_joins: bool) -> Contents {
        let (func, &States { ssa, aliases, .. }) = (self.env.func, self.states);
        for _ in 0..MAX_STEPS {
            if let Some(constant) = self.env.graph.fixed_contents(read.address.sharp, read.ty) {
                let val = self.env.val_of(constant);
                return Contents::Known { val, origins: SmallVec::new(), why: Why::ConstantMemory };
            }
            state = ssa.clobber(aliases, state, &read.location);
            if let Some(same) = self.states.same_as(state) {
                state = same;
                continue;
            }
            let inst = match ssa.def(state) {
                Def::Write(inst) => inst,
                Def::Phi(block) if past_joins => {
                    return self.joined(read, block).unwrap_or(Contents::Unknown(read, state));
                }
                _ => break,
            };
            let Some(write) = Write::of(func, inst) else { break };
            match (self.overlap(&write, &read), write.source) {
                // Memory SSA stops at a write that cannot alias only when its budget is spent.
                (Overlap::Apart, _) if aliases.may_write(inst, &read.location) => {
                    state = ssa.before(inst);
                }
                (Overlap::Within(offset), Source::Copy(source)) => {
                    let Some(at_source) = self.read_of_source(source, offset, read.ty) else { break };
                    (read, state, past_joins) = (at_source, ssa.before(inst), false);
                }
                (Overlap::Within(offset), source) => {
                    return self.written(inst, source, offset, read.ty).unwrap_or(Contents::Unknown(read, state));
                }
                _ => break,
            }
        }
        Contents::Unknown(read, state)
    }

    fn overlap(&mut self, write: &Write, read: &Read) -> Overlap {
        let Some(offset) = self.distance(write.pointer, read) else {
            let is_apart = !write.is_indivisible && self.are_ranges_apart(write, read) == Some(true);
            return if is_apart { Overlap::Apart } else { Overlap::Unknown };
        };
        let (ctx, env) = (&self.env.func.ctx, &mut *self.env);
        let size = match write.length {
            // A scalable vector has no size to go by.
            Length::Of(ty) if (ty, offset) == (read.ty, 0) => return Overlap::Within(0),
            Length::Of(ty) => ctx.store_size(ty),
            Length::Bytes(length) => {
                let length = env.value(self.at, length).sharp;
                env.graph.int_of(length).and_then(|it| it.to_u64()).filter(|&size| size < 1 << 31)
            }
        };
        let Some((size, own_size)) = size.zip(ctx.store_size(read.ty)) else { return Overlap::Unknown };
        let (start, end) = (i128::from(offset), i128::from(offset) + i128::from(own_size));
        if write.is_indivisible && (start, own_size) != (0, size) {
            Overlap::Unknown
        } else if end <= 0 || start >= size.into() {
            Overlap::Apart
        } else if start >= 0 && end <= size.into() {
            Overlap::Within(offset as u64)
        } else {
            Overlap::Unknown
        }
    }

    /// Whether what is known of their indices keeps a store and a read apart, as `a[i & 3]` and `a[4]` are.
    fn are_ranges_apart(&mut self, write: &Write, read: &Read) -> Option<bool> {
        let Length::Of(ty) = write.length else { return None };
        let (func, aliases) = (self.env.func, self.states.aliases);
        // Most have nothing in common, which is quicker told.
        let ends = [write.pointer, read.location.pointer];
        if aliases.origin(ends[0]) != aliases.origin(ends[1]) {
            return None;
        }
        let (ours, theirs) = (self.reach(ends[0])?, self.reach(ends[1])?);
        let (size, own_size) = (i128::from(func.ctx.store_size(ty)?), i128::from(read.location.size?));
        let is_apart = ours.last + size <= theirs.first || theirs.last + own_size <= ours.first;
        Some(ours.base == theirs.base && is_apart && size.max(own_size) < MAX_REACH)
    }

    /// Where a pointer may lie, by the facts about the indices of its last `getelementptr`.
    fn reach(&mut self, pointer: Value) -> Option<Reach> {
        let (func, aliases) = (self.env.func, self.states.aliases);
        let Address { base, offset } = aliases.address(pointer);
        let mut reach = Reach { base, first: offset.into(), last: offset.into() };
        if let Detail::Gep(source) = func[base].detail {
            let (indices, mut steps) = (&func.operands(base)[1..], SmallVec::<[(Value, i64); 2]>::new());
            let constants = indices.iter().map(|&index| func.as_int(index));
            let fixed = gep_offset(&func.ctx, source, constants, |at, scale| steps.push((indices[at], scale)))?;
            let start = aliases.address(func.operand(base, 0));
            let fixed = i128::from(fixed) + i128::from(start.offset);
            reach = Reach { base: start.base, first: reach.first + fixed, last: reach.last + fixed };
            for (index, scale) in steps {
                let is_plain = func[index].ty.int_width()? <= 64 && (0..MAX_REACH).contains(&scale.into());
                let facts = Some(self.env.value(self.at, index).facts).filter(|it| is_plain && !it.is_empty())?;
                let (least, most) = facts.bounds(true);
                reach.first += least * i128::from(scale);
                reach.last += most * i128::from(scale);
            }
        }
        let is_wide = func.ctx.index_width(func[pointer].ty)? >= 32;
        (is_wide && -MAX_REACH < reach.first && reach.last < MAX_REACH).then_some(reach)
    }

    /// How many bytes past `pointer` a read starts.
    fn distance(&mut self, pointer: Value, read: &Read) -> Option<i64> {
        let (env, address) = (&mut *self.env, read.address);
        let start = env.value(self.at, pointer);
        let has_sharper = start.plain != start.sharp || address.plain != address.sharp;
        let offset = env.graph.distance(start.plain, address.plain);
        offset.or_else(|| has_sharper.then(|| env.graph.distance(start.sharp, address.sharp))?).or_else(|| {
            // Alias analysis sees through the calls that return their argument.
            let (start, own) =
                (self.states.aliases.address(pointer), self.states.aliases.address(read.location.pointer));
            let is_exact = read.location.size == env.func.ctx.store_size(read.ty);
            let offset = i16::try_from(own.offset.wrapping_sub(start.offset)).ok()?;
            (start.base == own.base && is_exact).then_some(offset.into())
        })
    }

    /// The read of the bytes that a `memcpy` or `memmove` copies from `source` to `offset`.
    fn read_of_source(&mut self, source: Value, offset: u64, ty: Type) -> Option<Read> {
        self.env.graph.index_width(self.env.func[source].ty)?;
        let start = self.env.value(self.at, source);
        let address = self.env.both(&[start], |graph, ids| graph.offset(ids[0], offset as i64));
        let size = Some(offset + self.env.func.ctx.store_size(ty)?);
        Some(Read { location: Location { pointer: source, size, tags: Tags::default() }, address, ty })
    }

    /// What `write` put at `offset`.
    fn written(&mut self, write: Inst, source: Source, offset: u64, ty: Type) -> Option<Contents> {
        let (func, env) = (self.env.func, &mut *self.env);
        let (Source::Value(value) | Source::Repeated(value)) = source else { return None };
        let is_whole = source == Source::Value(value);
        let (whole, from) = (env.value(self.at, value), func[value].ty);
        let folded = match env.graph.constant_of(whole.sharp) {
            Some(byte) if !is_whole => repeated(&func.ctx, byte, ty),
            Some(constant) if from != ty => load_constant(&func.ctx, from, constant, offset, ty),
            _ => None,
        };
        let val = match folded.map(|constant| env.graph.literal(ty, &constant)) {
            Some(constant) => env.val_of(constant),
            None if from == ty => whole,
            None if is_whole => part(env, whole, from, offset, ty)?,
            None => return None,
        };
        Some(Contents::Known { val, origins: smallvec![value], why: Why::Written(write) })
    }

    /// What every arm of a join has stored, if that is the same.
    fn joined(&mut self, read: Read, block: Block) -> Option<Contents> {
        if self.env.loops.headed_by(block).is_some() || self.env.func.preds(block).len() > MAX_ARMS {
            return None;
        }
        let mut all: Option<(Val, SmallVec<[Value; 2]>)> = None;
        for pred in self.env.live_preds(block) {
            let Contents::Known { val, origins, .. } = self.contents(read, self.states.ssa.at_end(pred)) else {
                return None;
            };
            let (first, sources) = all.get_or_insert((val, SmallVec::new()));
            if !self.env.graph.same(first.plain, val.plain) || origins.is_empty() {
                return None;
            }
            *first = Val { sharp: first.plain, facts: first.facts.join(val.facts), ..*first };
            sources.extend(origins);
        }
        let (val, mut origins) = all?;
        origins.dedup();
        Some(Contents::Known { val, origins, why: Why::Joined })
    }
}

/// The constant of type `ty` whose bytes are all `byte`.
fn repeated(ctx: &Context, byte: &Constant, ty: Type) -> Option<Constant> {
    let len = ctx.store_size(ty).filter(|&size| size <= 64)?;
    let bytes = Constant::Bytes(vec![byte.as_int()?.to_u64()? as u8; len as usize].into());
    load_constant(ctx, ctx.types.intern(Compound::Array { len, element: Type::BYTE }), &bytes, 0, ty)
}
