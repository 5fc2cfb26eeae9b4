//! Attribute lists: their text, and what the passes need to know of it.

use smol_str::SmolStr;

use super::{Bars, Meaning};

/// The attributes of a function, a call, a parameter or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs {
    /// As written, with single spaces. It may name groups, such as `#3`.
    pub text: SmolStr,
    /// Groups included, as for `memory`.
    pub known: Attr,
    /// From `memory(...)` or its older spellings. On a parameter: from `readonly` and its kin.
    pub memory: MemoryEffects,
    pub bars: Bars,
    /// The symbol for those that are a part of what a call does, if there are any.
    pub identity: Option<u32>,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attr: u64 {
        const NOUNWIND = 1;
        const WILLRETURN = 1 << 1;
        const NORETURN = 1 << 2;
        const NOSYNC = 1 << 3;
        const RETURNS_TWICE = 1 << 4;
        const NOFREE = 1 << 5;
        /// A later pass instruments loads, and would report one that the source does not make.
        const WATCHES_LOADS = 1 << 6;
        /// A later pass reports accesses that break their `!tbaa`, so these have to behave as written.
        const WATCHES_TYPES = 1 << 7;
        const SPECULATABLE = 1 << 8;
        const MUSTPROGRESS = 1 << 9;
        const OPTNONE = 1 << 10;
        const NAKED = 1 << 11;
        /// A later pass makes `noundef` a part of the calling convention.
        const WATCHES_ARGUMENTS = 1 << 12;
        const NULL_POINTER_IS_VALID = 1 << 13;
        const PRESPLITCOROUTINE = 1 << 14;
        const NOBUILTIN = 1 << 15;
        /// A `denormal-fp-math` mode other than IEEE's.
        const FLUSHES_DENORMALS = 1 << 16;
        const NOALIAS = 1 << 17;
        /// The callee keeps no right to access the pointer's object, though it may keep the address.
        const NOCAPTURE = 1 << 18;
        const NOUNDEF = 1 << 19;
        const NONNULL = 1 << 20;
        const DEREFERENCEABLE = 1 << 21;
        const RANGE = 1 << 22;
        const ALIGN = 1 << 23;
        const NOFPCLASS = 1 << 24;
        const RETURNED = 1 << 25;
        const BYVAL = 1 << 26;
        const IMMARG = 1 << 27;
        const SWIFTERROR = 1 << 28;
        /// The argument is passed as metadata: `metadata i32 %x`.
        const WRAPPED = 1 << 29;
        /// `inalloca` or `preallocated`.
        const IN_PLACE = 1 << 30;
        const BUILTIN = 1 << 31;
        /// From `allockind`: the function returns a new block of memory with these contents.
        const ALLOCATES_ZEROED = 1 << 32;
        const ALLOCATES_UNINITIALIZED = 1 << 33;
        /// `optsize`, `minsize` or `cold`: the function is to stay small.
        const STAYS_SMALL = 1 << 34;
        /// Those that make a value poison when broken.
        const MAY_POISON = Self::NONNULL.bits() | Self::RANGE.bits() | Self::ALIGN.bits() | Self::NOFPCLASS.bits();
        /// Those that narrow what may be done within a function.
        const SPECIAL_RULES = Self::WATCHES_LOADS.bits() | Self::WATCHES_TYPES.bits() | Self::WATCHES_ARGUMENTS.bits()
            | Self::NULL_POINTER_IS_VALID.bits() | Self::PRESPLITCOROUTINE.bits() | Self::FLUSHES_DENORMALS.bits()
            | Self::NOBUILTIN.bits();
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ModRef: u8 {
        const READ = 1;
        const WRITE = 2;
    }
}

/// What a call may do to each kind of memory. The default is anything.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    /// Memory reached through pointer arguments.
    pub args: ModRef,
    /// Memory that this module cannot name.
    pub inaccessible: ModRef,
    pub other: ModRef,
    /// Whether `errno` is the only other memory that is touched.
    pub only_errno: bool,
}

impl Default for MemoryEffects {
    fn default() -> Self {
        Self::everywhere(ModRef::all())
    }
}

impl MemoryEffects {
    pub const fn everywhere(access: ModRef) -> Self {
        Self { args: access, inaccessible: access, other: access, only_errno: false }
    }

    pub fn anywhere(self) -> ModRef {
        self.args | self.inaccessible | self.other
    }

    /// What remains when both limits hold.
    pub fn meet(self, limit: Self) -> Self {
        Self {
            args: self.args & limit.args,
            inaccessible: self.inaccessible & limit.inaccessible,
            other: self.other & limit.other,
            only_errno: self.only_errno || limit.only_errno,
        }
    }
}

impl Attrs {
    pub fn has(&self, attr: Attr) -> bool {
        self.known.intersects(attr)
    }

    /// What passing an argument does to the memory behind it, whatever the callee promises. The
    /// caller reads a `byval` argument to copy it, and a call clobbers one that is passed in place.
    pub fn access_by_passing(&self) -> ModRef {
        if self.has(Attr::IN_PLACE) {
            ModRef::all()
        } else if self.has(Attr::BYVAL) {
            ModRef::READ
        } else {
            ModRef::empty()
        }
    }

    /// Takes on what `more` says, but not its text.
    pub fn add(&mut self, more: &Attrs) {
        self.known |= more.known;
        self.bars |= more.bars;
        self.memory = self.memory.meet(more.memory);
    }

    /// The attributes one by one: `noundef`, `align 8`, `range(i8 0, 2)`, `"key"="value"`.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        let mut rest = self.text.as_str();
        std::iter::from_fn(move || {
            let (mut depth, mut quoted) = (0, false);
            let end = rest.bytes().enumerate().position(|(at, byte)| {
                match byte {
                    b'"' => quoted = !quoted,
                    b'(' if !quoted => depth += 1,
                    b')' if !quoted => depth -= 1,
                    _ => {}
                }
                byte == b' ' && depth == 0 && !quoted && &rest[..at] != "align"
            });
            let (item, after) = end.map_or((rest, ""), |end| (&rest[..end], &rest[end + 1..]));
            rest = after;
            (!item.is_empty()).then_some(item)
        })
    }

    /// What follows `name`, without brackets: `8` for `align`, `i8 0, 2` for `range`.
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.items().find_map(|item| {
            let rest = item.strip_prefix(name)?;
            rest.strip_prefix(' ').or_else(|| rest.strip_prefix('(')?.strip_suffix(')'))
        })
    }

    /// Drops each promise about a parameter or result that `other` does not make too.
    pub fn keep_shared_promises(&mut self, other: Option<&Attrs>) {
        if other == Some(self) {
            return;
        }
        let (mut kept, mut dropped, mut bars) = (Vec::new(), Attr::empty(), Bars::empty());
        for item in self.items() {
            let name = item.split([' ', '(']).next().unwrap_or(item);
            let meaning = Meaning::of_attribute(name).unwrap_or(Meaning::WORST);
            // Beside these, `align` says where the argument is put.
            let is_promise = meaning.role.is_promise() && !(name == "align" && self.has(Attr::BYVAL | Attr::IN_PLACE));
            if is_promise && !other.is_some_and(|other| other.items().any(|shared| shared == item)) {
                dropped |= meaning.known;
            } else {
                kept.push(item);
                bars |= meaning.bars;
            }
        }
        (self.text, self.known, self.bars) = (kept.join(" ").into(), self.known - dropped, bars);
    }
}
