//! Which writes put there the bytes that a load reads.
//!
//! ```llvm
//! %p = call ptr @calloc(i64 1, i64 4)
//! store i16 %x, ptr %p
//! %v = load i32, ptr %p        ; two bytes of %x, and two zeros
//! ```

use smallvec::{SmallVec, smallvec};

use super::alias::{Aliases, Location, Root};
use super::memory::{Def, MemorySsa, State};
use crate::ir::{Attr, Builtin, Constant, Fresh, Function, GlobalId, Inst, Op, Type, Value};
use crate::semantics::{self, Byte};

/// A larger load is not taken apart. Each byte has a bit in a mask.
const MAX_BYTES: u64 = 64;
/// How many writes are looked at for one load.
const MAX_WRITES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The bytes of a value.
    Value(Value),
    /// One byte, again and again.
    Repeated(Value),
    /// What lay at this pointer just before the write.
    Copy(Value),
    /// The initializer of a constant.
    Global(GlobalId),
    Fresh(Fresh),
}

/// What an instruction leaves at `pointer`, if it changes no other byte that can be read there.
pub struct Write {
    pub pointer: Value,
    pub length: Length,
    pub source: Source,
    /// Whether it tells only of a read of just these bytes.
    pub is_indivisible: bool,
}

#[derive(Clone, Copy)]
pub enum Length {
    Of(Type),
    Bytes(Value),
}

impl Write {
    /// A volatile or atomic load counts too: it shows what a plain load of its bytes will find. That holds
    /// only of a load of all those bytes, since it is poison if any one of them is.
    pub fn of(func: &Function, inst: Inst) -> Option<Write> {
        let access = |pointer, value: Value| {
            let (length, is_indivisible) = (Length::Of(func[value].ty), value == inst);
            let write = Write { pointer, length, source: Source::Value(value), is_indivisible };
            (!func[inst].access()?.barred).then_some(write)
        };
        match (func[inst].op, func.operands(inst)) {
            (Op::Store, &[value, pointer]) => access(pointer, value),
            (Op::Load, &[pointer]) if func[inst].is_bare() => access(pointer, inst),
            (Op::Call, _) => {
                let [pointer, from, length] = func.bulk_write(inst)?;
                let is_memset = func.builtin(inst) == Some(Builtin::Memset);
                let source = if is_memset { Source::Repeated(from) } else { Source::Copy(from) };
                Some(Write { pointer, length: Length::Bytes(length), source, is_indivisible: false })
            }
            _ => None,
        }
    }
}

/// `size` bytes from `start` on in a load, which are those from `offset` on in `source`.
#[derive(Clone, Copy)]
pub struct Piece {
    pub start: u64,
    pub size: u64,
    pub source: Source,
    pub offset: u64,
}

/// The pieces of one load, the last written first. None is a [`Source::Copy`].
pub struct Pieces {
    pub pieces: SmallVec<[Piece; 2]>,
    size: u64,
}

impl Pieces {
    /// What lies at `location` in `state`, which is its [clobber](MemorySsa::clobber).
    pub fn find(ssa: &MemorySsa, aliases: &Aliases, mut state: State, location: &Location) -> Option<Pieces> {
        let (func, size) = (aliases.func(), location.size.filter(|size| (1..=MAX_BYTES).contains(size))?);
        let (root, offset) = aliases.anchor(location.pointer);
        if aliases.is_constant(location) {
            let (source, offset) = constant_source(aliases, location.pointer)?;
            return Some(Pieces { pieces: smallvec![Piece { start: 0, size, source, offset }], size });
        }
        let (mut found, mut missing) = (Pieces { pieces: SmallVec::new(), size }, mask(0, size));
        for _ in 0..MAX_WRITES {
            if let Some(fresh) = fresh_contents(ssa, aliases, state, location.pointer) {
                found.add(missing, Source::Fresh(fresh), 0);
                return Some(found);
            }
            let Def::Write(inst) = ssa.def(state) else { return None };
            let write = Write::of(func, inst)?;
            let (_, target) = Some(aliases.anchor(write.pointer)).filter(|target| target.0 == root)?;
            let length = match write.length {
                Length::Of(ty) => func.ctx.store_size(ty)?,
                Length::Bytes(length) => func.as_int(length)?.to_u64()?,
            };
            // Both fit 31 bits, so they do not wrap in any width of pointers that has such objects.
            let (ahead, length) = (i32::try_from(offset.wrapping_sub(target)).ok()?, i32::try_from(length).ok()?);
            let clamped = |at: i64| at.clamp(0, size as i64) as u64;
            let overlap = mask(clamped(-i64::from(ahead)), clamped(i64::from(length) - i64::from(ahead)));
            // Memory SSA stops at a write beside the load when its budget is spent.
            if overlap == 0 {
                return None;
            }
            let covered = overlap & missing;
            // An acquiring load lets the bytes around its own change, and no part of it stands alone.
            if write.is_indivisible && (covered != missing || covered.count_ones() != length.cast_unsigned()) {
                return None;
            }
            let (source, skipped) = match write.source {
                Source::Copy(from) if covered != 0 => constant_source(aliases, from)?,
                source => (source, 0),
            };
            found.add(covered, source, skipped.wrapping_add_signed(ahead.into()));
            missing &= !covered;
            if missing == 0 {
                return Some(found);
            }
            state = ssa.clobber(aliases, ssa.before(inst), location);
        }
        None
    }

    /// Adds a piece for each run of `bytes`. Byte 0 of the load would be at `offset` in `source`.
    fn add(&mut self, mut bytes: u64, source: Source, offset: u64) {
        while bytes != 0 {
            let start = u64::from(bytes.trailing_zeros());
            let size = u64::from((bytes >> start).trailing_ones());
            self.pieces.push(Piece { start, size, source, offset: offset.wrapping_add(start) });
            bytes &= !mask(start, start + size);
        }
    }

    /// A constant that may take the place of the load, if `constant_of` knows all the values in it.
    /// It may be more defined than the load is, so it says nothing of what memory holds.
    pub fn constant(
        &self,
        func: &Function,
        ty: Type,
        mut constant_of: impl FnMut(Value) -> Option<Constant>,
    ) -> Option<Constant> {
        let mut bytes: SmallVec<[Byte; 16]> = smallvec![None; self.size as usize];
        for piece in &self.pieces {
            let own = &mut bytes[piece.start as usize..][..piece.size as usize];
            let (whole_ty, whole) = match piece.source {
                Source::Value(value) => (func[value].ty, constant_of(value)?),
                Source::Global(global) => func.ctx.globals[global].fixed_contents().map(|it| (it.0, it.1.clone()))?,
                Source::Repeated(byte) => {
                    own.fill(Some(constant_of(byte)?.as_int()?.to_u64()? as u8));
                    continue;
                }
                Source::Fresh(fresh) => {
                    own.fill((fresh == Fresh::Zeroed).then_some(0));
                    continue;
                }
                Source::Copy(_) => return None,
            };
            if piece.size == self.size
                && let Some(member) = semantics::load_member(&func.ctx, whole_ty, &whole, piece.offset, ty)
            {
                return Some(member);
            }
            for (byte, offset) in own.iter_mut().zip(piece.offset..) {
                *byte = semantics::load_byte(&func.ctx, whole_ty, &whole, offset)?;
            }
        }
        semantics::from_bytes(&func.ctx, &bytes, ty)
    }
}

/// The bits from `start` up to `end`.
fn mask(start: u64, end: u64) -> u64 {
    let below = |count: u64| u64::MAX.checked_shr(64 - count as u32).unwrap_or(0);
    below(end) & !below(start)
}

/// The constant that `pointer` points into, and how far. If that is all zeros, anywhere will do.
fn constant_source(aliases: &Aliases, pointer: Value) -> Option<(Source, u64)> {
    let func = aliases.func();
    let global = aliases.global_of(pointer)?;
    if *func.ctx.globals[global].fixed_contents()?.1 == Constant::Zero {
        return Some((Source::Fresh(Fresh::Zeroed), 0));
    }
    let (_, offset) = Some(aliases.anchor(pointer)).filter(|anchor| anchor.0 == Root::Global(global))?;
    Some((Source::Global(global), offset.try_into().ok()?))
}

/// What the object of `pointer` holds in `state`, if nothing has been written to it since it was made.
fn fresh_contents(ssa: &MemorySsa, aliases: &Aliases, state: State, pointer: Value) -> Option<Fresh> {
    let (func, object) = (aliases.func(), aliases.local_of(pointer)?);
    // States are numbered in an order that puts dominators first.
    let is_untouched = func[object].is_inst() && state <= ssa.after(object);
    let fresh = match ssa.def(state) {
        _ if is_untouched => func.fresh_memory(object)?,
        Def::Write(marker) if bounds_life_of(aliases, marker, object) => Fresh::Uninitialized,
        _ => return None,
    };
    // A sanitizer is there to report such a load.
    (fresh == Fresh::Zeroed || !func.signature().attrs.has(Attr::WATCHES_LOADS)).then_some(fresh)
}

/// Whether `marker` starts or ends the life of all of the stack slot `slot`.
fn bounds_life_of(aliases: &Aliases, marker: Inst, slot: Value) -> bool {
    let func = aliases.func();
    let is_whole = |size| {
        func.as_int(size).and_then(|it| it.to_u64()).zip(aliases.size_of_local(slot)).is_some_and(|(a, b)| a >= b)
    };
    matches!(func.builtin(marker), Some(Builtin::LifetimeStart | Builtin::LifetimeEnd))
        && func[slot].op == Op::Alloca
        && match *func.call_args(marker) {
            [pointer] => pointer == slot,
            // Before LLVM 22 a size comes first.
            [size, pointer] => pointer == slot && is_whole(size),
            _ => false,
        }
}
