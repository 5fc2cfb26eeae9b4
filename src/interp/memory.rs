//! Memory: objects made of bytes, each of which knows whether it is poison, `undef` or part of a
//! pointer. A pointer may only touch the object that it came from.
//!
//! Globals and the heap share one range of addresses and the stack has another, so that removing
//! an `alloca` moves nothing that outlives the run.

use std::iter::repeat_n;
use std::ops::Range;
use std::sync::Arc;

use super::val::regroup;
use super::{Stop, Val, undefined, unsupported};
use crate::ir::{Context, GlobalId, Int, Type};

/// The most bytes that a program may have at once. Each takes eight of the host's.
const MAX_BYTES: u64 = 128 << 20;
/// What an object counts for besides its bytes, even when freed; also the gap after it.
const OVERHEAD: u64 = 16;
const LASTING_START: u64 = 0x1_0000;
const STACK_START: u64 = 0xC000_0000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub(super) address: u64,
    pub(super) provenance: Provenance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(Rust, packed(2))]
pub(super) struct Provenance {
    /// A position among the lasting objects, or on the stack.
    index: u32,
    /// Zero for a lasting object. On the stack, it tells an object from its forerunners.
    generation: u16,
}

impl Provenance {
    /// Of a pointer made from an integer: whatever object is at its address.
    pub const ANY: Provenance = Provenance { index: u32::MAX, generation: 0 };

    fn is_stack(self) -> bool {
        self.generation != 0
    }

    fn refines(self, source: Provenance) -> bool {
        self == source || self == Provenance::ANY
    }
}

impl Pointer {
    pub(super) fn offset(self, distance: u64) -> Pointer {
        Pointer { address: self.address.wrapping_add(distance), ..self }
    }

    pub(super) fn is_stack(self) -> bool {
        self.provenance.is_stack()
    }

    /// Where an `alloca` lies is not the program's to know, so all pointers to the stack agree.
    pub(super) fn refines(self, source: Pointer) -> bool {
        self.is_stack() && source.is_stack()
            || self.address == source.address && self.provenance.refines(source.provenance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Byte {
    Poison,
    Undef,
    Data(u8, Provenance),
}

impl Byte {
    pub fn plain(bits: u8) -> Byte {
        Byte::Data(bits, Provenance::ANY)
    }

    pub fn refines(self, source: Byte) -> bool {
        match (self, source) {
            (_, Byte::Poison) | (Byte::Undef | Byte::Data(..), Byte::Undef) => true,
            (Byte::Data(bits, of), Byte::Data(old_bits, old_of)) => {
                of.is_stack() && old_of.is_stack() || bits == old_bits && of.refines(old_of)
            }
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Variable,
    Constant,
    Heap,
    Freed,
    Stack,
    /// An `alloca` outside its lifetime. It reads as poison.
    Dormant,
    /// A function, or a variable whose contents are not known.
    Opaque(GlobalId),
}

#[derive(Clone)]
pub(super) struct Object {
    pub base: Pointer,
    pub size: u64,
    pub kind: Kind,
    /// Shared with the program's image until the first write.
    pub bytes: Arc<[Byte]>,
}

#[derive(Clone, Default)]
pub(super) struct Memory {
    /// Both in the order of their addresses.
    pub lasting: Vec<Object>,
    stack: Vec<Object>,
    generation: u16,
    used: u64,
}

impl Memory {
    pub fn allocate(&mut self, kind: Kind, size: u64, align: u64, fill: Byte) -> Result<Pointer, Stop> {
        let (objects, start, end, generation) = if kind == Kind::Stack {
            self.generation = self.generation.checked_add(1).unwrap_or(1);
            (&mut self.stack, STACK_START, u32::MAX.into(), self.generation)
        } else {
            (&mut self.lasting, LASTING_START, STACK_START, 0)
        };
        let free = objects.last().map_or(start, |last| last.base.address + last.size + OVERHEAD);
        let address = free.next_multiple_of(align.clamp(16, 1 << 32));
        if size.saturating_add(self.used + OVERHEAD) > MAX_BYTES || address + size > end {
            return Err(Stop::OutOfMemory);
        }
        self.used += size + OVERHEAD;
        let base = Pointer { address, provenance: Provenance { index: objects.len() as u32, generation } };
        objects.push(Object { base, size, kind, bytes: repeat_n(fill, size as usize).collect() });
        Ok(base)
    }

    pub fn free(&mut self, pointer: Pointer) -> Result<Arc<[Byte]>, Stop> {
        let object = self.object_mut(pointer).filter(|it| it.kind == Kind::Heap && it.base.address == pointer.address);
        let object = object.ok_or_else(|| undefined("freeing what is not a live allocation"))?;
        object.kind = Kind::Freed;
        let bytes = std::mem::take(&mut object.bytes);
        self.used -= bytes.len() as u64;
        Ok(bytes)
    }

    pub fn stack_height(&self) -> usize {
        self.stack.len()
    }

    pub fn pop_stack(&mut self, height: usize) {
        let popped = self.stack.drain(height.min(self.stack.len())..);
        self.used -= popped.map(|object| object.size + OVERHEAD).sum::<u64>();
    }

    /// Starts or ends the lifetime of an `alloca`.
    pub fn set_alive(&mut self, pointer: Pointer, alive: bool) {
        if let Some(object) = self.object_mut(pointer).filter(|it| it.base.is_stack()) {
            object.kind = if alive { Kind::Stack } else { Kind::Dormant };
            Arc::make_mut(&mut object.bytes).fill(if alive { Byte::Undef } else { Byte::Poison });
        }
    }

    /// The object that `pointer` may touch, unless its frame is gone.
    #[inline]
    pub fn object(&self, pointer: Pointer) -> Option<&Object> {
        let Pointer { address, provenance } = pointer;
        if provenance == Provenance::ANY {
            let objects = if address >= STACK_START { &self.stack } else { &self.lasting };
            return objects[..objects.partition_point(|object| object.base.address <= address)].last();
        }
        let objects = if provenance.is_stack() { &self.stack } else { &self.lasting };
        objects.get(provenance.index as usize).filter(|object| object.base.provenance == provenance)
    }

    pub fn object_mut(&mut self, pointer: Pointer) -> Option<&mut Object> {
        let provenance = self.object(pointer)?.base.provenance;
        if provenance.is_stack() { &mut self.stack } else { &mut self.lasting }.get_mut(provenance.index as usize)
    }

    /// Whether `address` is within the object of `base`, or just past it. Nothing is remembered
    /// of an object whose frame is gone, and the size of an opaque one may be any.
    pub fn is_in_bounds(&self, base: Pointer, address: u64) -> bool {
        self.object(base).map_or(base.is_stack(), |object| {
            address.wrapping_sub(object.base.address) <= object.size || matches!(object.kind, Kind::Opaque(_))
        })
    }

    #[inline]
    pub fn bytes(&self, ctx: &Context, pointer: Pointer, size: u64) -> Result<&[Byte], Stop> {
        let object = self.object(pointer).ok_or_else(|| dangling(pointer))?;
        Ok(&object.bytes[object.range(ctx, pointer, size)?])
    }

    /// The bytes from `pointer` to the end of its object.
    pub fn rest(&self, ctx: &Context, pointer: Pointer) -> Result<&[Byte], Stop> {
        let object = self.object(pointer).ok_or_else(|| dangling(pointer))?;
        Ok(&object.bytes[object.range(ctx, pointer, 0)?.start..])
    }

    #[inline]
    pub fn bytes_mut(&mut self, ctx: &Context, pointer: Pointer, size: u64) -> Result<&mut [Byte], Stop> {
        let object = self.object_mut(pointer).ok_or_else(|| dangling(pointer))?;
        let range = object.range(ctx, pointer, size)?;
        match object.kind {
            Kind::Constant => Err(undefined("a write to a constant")),
            Kind::Dormant => Err(undefined("a write to an alloca outside its lifetime")),
            _ => Ok(&mut Arc::make_mut(&mut object.bytes)[range]),
        }
    }
}

fn dangling(pointer: Pointer) -> Stop {
    undefined(format_args!("an access through {}, which points to no live object", Val::Ptr(pointer)))
}

impl Object {
    #[inline]
    fn range(&self, ctx: &Context, pointer: Pointer, size: u64) -> Result<Range<usize>, Stop> {
        let start = pointer.address.wrapping_sub(self.base.address);
        match self.kind {
            Kind::Freed => Err(undefined("an access to freed memory")),
            Kind::Opaque(global) => Err(unsupported(format_args!("the contents of @{}", ctx.globals[global].name))),
            _ if start.saturating_add(size) <= self.size => Ok(start as usize..(start + size) as usize),
            _ => Err(undefined(format_args!(
                "an access of {size} bytes at offset {} of an object of {}",
                start as i64, self.size
            ))),
        }
    }
}

/// The integer type that holds a vector whose lanes do not lie like the elements of an array.
fn packed(ctx: &Context, ty: Type) -> Option<Type> {
    let lane = ctx.types.scalar(ty);
    (lane != ty && ctx.bits_of(lane) != Some(8 * ctx.size_of(lane)?)).then_some(Type::Int(ctx.bits_of(ty)? as u32))
}

/// Where a member lies among the bytes of its compound.
pub(super) fn span(ctx: &Context, ty: Type, index: usize, member: Type) -> Range<usize> {
    let start = ctx.offset_of(ty, index as u64).unwrap_or(0) as usize;
    start..start + ctx.store_size(member).unwrap_or(0) as usize
}

/// Fills `bytes`, which are as many as a store of `ty` touches.
pub(super) fn encode(ctx: &Context, ty: Type, val: &Val, bytes: &mut [Byte]) {
    let mut spread = |provenance, byte: &dyn Fn(u32) -> u64| {
        bytes.iter_mut().zip(0..).for_each(|(slot, rank)| *slot = Byte::Data(byte(8 * rank) as u8, provenance));
        if ctx.layout.big_endian {
            bytes.reverse();
        }
    };
    match val {
        Val::Poison => bytes.fill(Byte::Poison),
        Val::Undef => bytes.fill(Byte::Undef),
        Val::Ptr(pointer) => spread(pointer.provenance, &|shift| pointer.address.unbounded_shr(shift)),
        Val::Bits(bits) => match bits.to_u64() {
            Some(word) => spread(Provenance::ANY, &|shift| word.unbounded_shr(shift)),
            None => spread(Provenance::ANY, &|shift| bits.lshr_by(shift).zext_or_trunc(8).to_u64().unwrap_or(0)),
        },
        Val::Members(members) => {
            if let Some(int) = packed(ctx, ty) {
                return encode(ctx, int, &regroup(ctx, val, ty, int), bytes);
            }
            bytes.fill(Byte::Undef);
            for (index, member) in members.iter().enumerate() {
                let member_ty = ctx.types.member(ty, index as u64).expect("a value has its type's members");
                encode(ctx, member_ty, member, &mut bytes[span(ctx, ty, index, member_ty)]);
            }
        }
    }
}

/// The value that `bytes` hold. Sets `unspecified` if the program had no right to expect that one.
pub(super) fn decode(ctx: &Context, ty: Type, bytes: &[Byte], unspecified: &mut bool) -> Result<Val, Stop> {
    if let Type::Compound(_) = ty {
        return match packed(ctx, ty) {
            Some(int) => Ok(regroup(ctx, &decode(ctx, int, bytes, unspecified)?, int, ty)),
            None => {
                Val::build(ctx, ty, |at, member| decode(ctx, member, &bytes[span(ctx, ty, at, member)], unspecified))
            }
        };
    }
    let width = ctx.bits_of(ty).unwrap_or(1) as u32;
    let (mut word, mut wide, mut undefs, mut common) = (0, Vec::new(), 0, None);
    for rank in 0..bytes.len() {
        let (bits, provenance) = match bytes[if ctx.layout.big_endian { rank } else { bytes.len() - 1 - rank }] {
            Byte::Poison => return Ok(Val::Poison),
            Byte::Undef => {
                undefs += 1;
                (0, Provenance::ANY)
            }
            Byte::Data(bits, provenance) => (bits, provenance),
        };
        common = Some(if common.is_none_or(|it| it == provenance) { provenance } else { Provenance::ANY });
        *unspecified |= provenance.is_stack() && !ty.is_ptr();
        word = word << 8 | u64::from(bits);
        if width > 64 {
            wide.push(bits);
        }
    }
    if undefs == bytes.len() {
        return Ok(Val::Undef);
    }
    *unspecified |= undefs > 0;
    Ok(match ty {
        Type::Ptr(_) => Val::Ptr(Pointer { address: word, provenance: common.unwrap_or(Provenance::ANY) }),
        _ if width > 64 => Val::Bits(Int::from_unsigned(width, &num_bigint::BigUint::from_bytes_be(&wide))),
        _ => Val::word(width, word),
    })
}
