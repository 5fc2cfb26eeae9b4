//! Attribute lists: their text, and what the passes need to know of it.

use smol_str::SmolStr;

/// The attributes of a function, a call, a parameter or a result.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Attrs {
    /// As written, with single spaces. It may name groups, such as `#3`.
    pub text: SmolStr,
    /// Groups included, as for `memory`.
    pub known: Attr,
    /// From `memory(...)` or its older spellings. On a parameter: from `readonly` and its kin.
    pub memory: MemoryEffects,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Attr: u32 {
        const NOUNWIND = 1;
        const WILLRETURN = 1 << 1;
        const NORETURN = 1 << 2;
        const NOSYNC = 1 << 3;
        const RETURNS_TWICE = 1 << 4;
        const CONVERGENT = 1 << 5;
        const NODUPLICATE = 1 << 6;
        const NOMERGE = 1 << 7;
        const SPECULATABLE = 1 << 8;
        const MUSTPROGRESS = 1 << 9;
        const OPTNONE = 1 << 10;
        const NAKED = 1 << 11;
        const STRICTFP = 1 << 12;
        const NULL_POINTER_IS_VALID = 1 << 13;
        const PRESPLITCOROUTINE = 1 << 14;
        const NOBUILTIN = 1 << 15;
        /// A `denormal-fp-math` mode other than IEEE's.
        const FLUSHES_DENORMALS = 1 << 16;
        const NOALIAS = 1 << 17;
        /// `nocapture` or `captures(none)`.
        const NOCAPTURE = 1 << 18;
        const NOUNDEF = 1 << 19;
        const NONNULL = 1 << 20;
        const DEREFERENCEABLE = 1 << 21;
        const RANGE = 1 << 22;
        const ALIGN = 1 << 23;
        const NOFPCLASS = 1 << 24;
        const RETURNED = 1 << 25;
        /// `byval`, `inalloca` or `preallocated`.
        const BYVAL = 1 << 26;
        const IMMARG = 1 << 27;
        const SWIFTERROR = 1 << 28;
        /// The argument is passed as metadata: `metadata i32 %x`.
        const WRAPPED = 1 << 29;
        /// Those that make a value poison when broken.
        const MAY_POISON = Self::NONNULL.bits() | Self::RANGE.bits() | Self::ALIGN.bits() | Self::NOFPCLASS.bits();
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
}

impl Default for MemoryEffects {
    fn default() -> Self {
        Self::everywhere(ModRef::all())
    }
}

impl MemoryEffects {
    pub const fn everywhere(access: ModRef) -> Self {
        Self { args: access, inaccessible: access, other: access }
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
        }
    }
}

impl Attrs {
    pub fn has(&self, attr: Attr) -> bool {
        self.known.intersects(attr)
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

    /// Drops each promise about a parameter or result for which `keep` is false. Attributes that
    /// belong to the calling convention stay.
    pub fn retain_promises(&mut self, keep: impl Fn(&str, Attr) -> bool) {
        let mut dropped = Attr::empty();
        let kept: Vec<&str> = (self.items())
            .filter(|item| {
                let promise = match item.split([' ', '(']).next() {
                    Some("noundef") => Attr::NOUNDEF,
                    Some("nonnull") => Attr::NONNULL,
                    Some("dereferenceable") => Attr::DEREFERENCEABLE,
                    Some("dereferenceable_or_null") => Attr::empty(),
                    Some("range") => Attr::RANGE,
                    Some("align") if !self.has(Attr::BYVAL) => Attr::ALIGN,
                    Some("nofpclass") => Attr::NOFPCLASS,
                    Some("noalias") => Attr::NOALIAS,
                    _ => return true,
                };
                let stays = keep(item, promise);
                if !stays {
                    dropped |= promise;
                }
                stays
            })
            .collect();
        self.text = kept.join(" ").into();
        self.known -= dropped;
    }
}
