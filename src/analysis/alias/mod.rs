//! Whether two accesses may touch the same bytes, and what a call may touch.
//!
//! Three kinds of evidence are tried in turn: the distance between two addresses with a common
//! root ([`form`]), the objects that they point into ([`object`], [`escape`]), and metadata
//! ([`tags`]). A pointer that a `select` or a phi picks is then tried arm by arm ([`cases`]). None of them reads a flag of a [`Location`], so any pointer with the same bits may be
//! asked about in its place. Everything is worked out on first use, and kept.

mod cases;
mod escape;
mod form;
mod object;
mod readable;
mod tags;

use std::cell::{OnceCell, RefCell};

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use self::escape::Escapes;
use self::form::Form;
pub use self::form::{Root, global_and_offset, inbounds_step};
use self::object::Object;
pub use self::tags::Tags;
use super::order::Order;
use crate::ir::{
    Attr, Block, Builtin, Call, Function, GlobalId, Inst, Md, ModRef, Op, Synchronization, Tail, Type, Value, Verbatim,
};

/// Some bytes of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub pointer: Value,
    /// `None` for any part of the object, before the pointer or after it.
    pub size: Option<u64>,
    pub tags: Tags,
}

impl Location {
    /// What a load or store touches.
    pub fn of(func: &Function, access: Inst) -> Location {
        let (pointer, ty) = match *func.operands(access) {
            [value, pointer] => (pointer, func[value].ty),
            _ => (func.operand(access, 0), func[access].ty),
        };
        Location { pointer, size: func.ctx.store_size(ty), tags: Tags::of(&func[access]) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alias {
    No,
    May,
    /// The same start and the same size.
    Must,
}

/// A pointer that is exactly `offset` bytes past `base`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Value,
    pub offset: i64,
}

/// A [`Location`] taken apart, to be held against many instructions.
#[derive(Clone, Copy)]
pub(super) struct Place {
    form: Form,
    size: Option<u64>,
    tags: Tags,
}

impl Place {
    /// Whether all the bytes from its pointer on lie apart from `other`. No object spans half of all addresses.
    fn lies_beyond(&self, other: &Place) -> bool {
        self.form.overlap(Some(i64::MAX as u64), &other.form, other.size) == Some(Alias::No)
    }

    /// The same bytes, for accesses of an earlier trip round a loop. Only the `steady` values had
    /// the same bits then.
    pub(super) fn on_earlier_trip(mut self, steady: impl Fn(Value) -> bool, same_scopes: bool) -> Place {
        self.form.forget_unless(steady);
        if !same_scopes {
            self.tags = self.tags.without_scopes();
        }
        self
    }
}

/// Answers hold for two accesses that see the same run of each instruction that both depend on.
/// [`MemorySsa`](super::memory::MemorySsa) takes care of those that a back edge parts.
pub struct Aliases<'a> {
    func: &'a Function,
    found: Box<Findings>,
}

/// What [`Aliases`] has worked out. It stays true while values are added, moved up, or replaced by
/// equal ones, as long as none is deleted.
#[derive(Default)]
pub struct Findings {
    /// One more than a pointer's position in `forms`, or 0.
    form_numbers: RefCell<SecondaryMap<Value, u32>>,
    forms: RefCell<Vec<Form>>,
    escapes: RefCell<Escapes>,
    order: OnceCell<Order>,
    after_free: OnceCell<EntitySet<Block>>,
    types_overlap: RefCell<FxHashMap<(Md, Md), bool>>,
    scopes_exclude: RefCell<FxHashMap<(Md, Md), bool>>,
}

impl<'a> Aliases<'a> {
    pub fn new(func: &'a Function) -> Self {
        Self::resume(func, Box::default())
    }

    pub fn resume(func: &'a Function, found: Box<Findings>) -> Self {
        Self { func, found }
    }

    /// Lets go of the function, so that it can be changed.
    pub fn suspend(self) -> Box<Findings> {
        self.found
    }

    pub fn alias(&self, a: &Location, b: &Location) -> Alias {
        self.compare(&self.place(a), &self.place(b))
    }

    pub fn may_write(&self, inst: Inst, location: &Location) -> bool {
        let place = self.place(location);
        !self.is_immutable(&place) && self.may_touch(inst, &place, ModRef::WRITE)
    }

    pub fn may_read(&self, inst: Inst, location: &Location) -> bool {
        self.may_touch(inst, &self.place(location), ModRef::READ)
    }

    pub fn address(&self, pointer: Value) -> Address {
        self.form(pointer).address
    }

    /// Whether only this function's own accesses, and calls that are handed a pointer to it, can
    /// reach what `pointer` points into.
    pub fn is_private(&self, pointer: Value) -> bool {
        self.is_hidden(self.form(pointer).object)
    }

    /// As [`Self::address`], but all the constants that point into one global have one root.
    pub fn anchor(&self, pointer: Value) -> (Root, i64) {
        let Address { base, offset } = self.address(pointer);
        match self.func.as_constant(base).and_then(|constant| global_and_offset(&self.func.ctx, constant)) {
            Some((global, start)) => (Root::Global(global), start.wrapping_add(offset)),
            None => (Root::Value(base), offset),
        }
    }

    /// Whether nothing changes `location` while the function runs.
    pub fn is_constant(&self, location: &Location) -> bool {
        self.is_immutable(&self.place(location))
    }

    /// The stack slot, the new block or the `noalias` argument that `pointer` points into.
    pub fn local_of(&self, pointer: Value) -> Option<Value> {
        if let Object::Local(local) = self.form(pointer).object { Some(local) } else { None }
    }

    pub fn global_of(&self, pointer: Value) -> Option<GlobalId> {
        if let Object::Global(global) = self.form(pointer).object { Some(global) } else { None }
    }

    pub fn size_of_local(&self, local: Value) -> Option<u64> {
        self.size_of(Object::Local(local))
    }

    pub(super) fn func(&self) -> &'a Function {
        self.func
    }

    pub(super) fn place(&self, location: &Location) -> Place {
        Place { form: self.form(location.pointer), size: location.size, tags: location.tags }
    }

    pub(super) fn is_immutable(&self, place: &Place) -> bool {
        place.tags.promises_constancy(self.func) || self.is_read_only(place.form.object)
    }

    fn compare(&self, a: &Place, b: &Place) -> Alias {
        self.compare_within(a, b, cases::MAX_CHOICES)
    }

    /// `choices` is how many more phis and selects may be taken apart.
    fn compare_within(&self, a: &Place, b: &Place, choices: u32) -> Alias {
        if let Some(answer) = a.form.overlap(a.size, &b.form, b.size) {
            return answer;
        }
        let outgrows = |place: &Place, object| place.size.zip(self.size_of(object)).is_some_and(|(a, b)| a > b);
        let apart = self.are_distinct(a.form.object, b.form.object)
            || self.tags_exclude(a.tags, b.tags)
            || self.came_before_escape(&a.form, b.form.object)
            || self.came_before_escape(&b.form, a.form.object)
            || outgrows(a, b.form.object)
            || outgrows(b, a.form.object)
            || a.form.is_nowhere(self.func)
            || b.form.is_nowhere(self.func)
            || self.are_apart_by_cases(a, b, choices);
        if apart { Alias::No } else { Alias::May }
    }

    /// Whether the pointer was loaded, or returned by a call, while nothing had the address of `object`.
    fn came_before_escape(&self, pointer: &Form, object: Object) -> bool {
        pointer.object == Object::Escaped
            && matches!(self.func[pointer.origin].op, Op::Load | Op::Call | Op::Invoke)
            && self.func.forwarded_pointer(pointer.origin).is_none()
            && self.is_hidden_at(object, pointer.origin)
    }

    /// Whether `inst` may do `access`, which is reading or writing, to `place`.
    pub(super) fn may_touch(&self, inst: Inst, place: &Place, access: ModRef) -> bool {
        let func = self.func;
        let is_exposed = || !self.is_hidden_at(place.form.object, inst);
        let overlaps = |location: Location| {
            let other = self.place(&location);
            self.compare(&other, place) != Alias::No
                && (other.form.object != Object::Escaped || is_exposed())
                && !self.starts_after(&location, place)
                && !(location.size.is_none() && func.bulk_write(inst).is_some() && other.lies_beyond(place))
        };
        let effects = func.memory_effects(inst);
        match func[inst].op {
            op if op.is_call() => {
                // On its second return, everything after it may have run.
                if func.call_attrs(inst).contains(Attr::RETURNS_TWICE) {
                    return true;
                }
                // It may free any stack slot that is not there for the whole call.
                if func.builtin(inst) == Some(Builtin::StackRestore)
                    && let Object::Local(slot) = place.form.object
                    && func[slot].op == Op::Alloca
                    && !self.is_static_slot(slot)
                {
                    return true;
                }
                let reaches = || !self.is_out_of_reach(inst, effects.only_errno, place) && is_exposed();
                let touches = effects.other.contains(access) && reaches()
                    || effects.args.contains(access)
                        && self.passed(inst, access).any(|passed| passed.map_or_else(is_exposed, overlaps));
                touches && !self.tags_exclude(Tags::of(&func[inst]), place.tags)
            }
            _ if !effects.other.contains(access) => false,
            _ if func[inst].is_simple_access() => overlaps(Location::of(func, inst)),
            _ if lets_others(func, inst, access) && is_exposed() => true,
            // A volatile or atomic load changes nothing, but it does show what its bytes are now.
            Op::Load if access == ModRef::WRITE && func[inst].access().is_some_and(|it| !it.barred) => {
                self.compare(&self.place(&Location::of(func, inst)), place) == Alias::Must
            }
            Op::Load | Op::Store => overlaps(Location::of(func, inst)),
            Op::Verbatim(Verbatim::AtomicRmw | Verbatim::CmpXchg) => {
                overlaps(Location { pointer: func.operand(inst, 0), size: None, tags: Tags::default() })
            }
            _ => false,
        }
    }

    /// Whether `call` can reach `place` only through its arguments, even if that has escaped.
    fn is_out_of_reach(&self, call: Inst, only_errno: bool, place: &Place) -> bool {
        let func = self.func;
        let local = if let Object::Local(local) = place.form.object { Some(local) } else { None };
        let is_tail = || {
            let copies = |call: &Call| call.arg_attrs.iter().any(|it| !it.access_by_passing().is_empty());
            func[call].call().is_some_and(|call| call.tail == Tail::May && !copies(call))
        };
        // `errno` is an `int` of the library's own, and `tail` promises to leave the caller's slots alone.
        only_errno && (local.is_some() || place.size.is_some_and(|size| size > 4))
            || local.is_some_and(|local| func[local].op == Op::Alloca) && is_tail()
    }

    /// A field at `inbounds` offset 8 is not among the first 8 bytes of any object. The flag is that
    /// of the access's own pointer, so it holds in every run in which the access is defined.
    fn starts_after(&self, access: &Location, place: &Place) -> bool {
        let end =
            place.form.offset_in_object(self.func).zip(place.size).map(|(start, size)| start.saturating_add(size));
        let is_beyond = |end| inbounds_step(self.func, access.pointer).is_some_and(|step| i128::from(step) >= end);
        access.size.is_some() && end.map(i128::from).is_some_and(is_beyond)
    }

    /// What a call may read, or write, through its arguments. `None` stands for the pointers in a
    /// vector or an aggregate, which have all escaped.
    pub(super) fn passed(&self, call: Inst, access: ModRef) -> impl Iterator<Item = Option<Location>> {
        let func = self.func;
        let args = func.call_args(call);
        let size = match func.builtin(call) {
            Some(Builtin::Memcpy | Builtin::Memmove | Builtin::Memset) => {
                args.get(2).and_then(|&length| func.as_int(length)?.to_u64())
            }
            _ => None,
        };
        let allows = move |index| {
            func.call_arg_attrs(call, index).all(|attrs| attrs.memory.anywhere().contains(access))
                || func.call_arg_attrs(call, index).any(|attrs| attrs.access_by_passing().contains(access))
        };
        args.iter().enumerate().filter_map(move |(index, &pointer)| match func[pointer].ty {
            Type::Ptr(_) if allows(index) => Some(Some(Location { pointer, size, tags: Tags::default() })),
            Type::Compound(_) => Some(None),
            _ => None,
        })
    }
}

/// Whether `inst`, which is no call, may let another thread do `access` to any memory. A write of
/// another thread shows only after an acquire; before that, it would race with what reads it.
fn lets_others(func: &Function, inst: Inst, access: ModRef) -> bool {
    let synchronization = func.synchronization(inst);
    if access == ModRef::WRITE {
        synchronization.contains(Synchronization::ACQUIRE)
    } else {
        !synchronization.is_empty()
    }
}
