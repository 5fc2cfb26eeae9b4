//! Attribute lists. Any word may be an attribute, so that those of newer LLVMs pass through.

use super::parser::Parser;
use super::{starts_constant, starts_type};
use crate::ir::{Attr, Attrs, MemoryEffects, ModRef, Op};
use crate::text::cursor::{Cursor, Parsed};
use crate::text::spacing::respaced;

/// Where a list stands decides what ends it.
#[derive(Clone, Copy)]
pub enum Place {
    BeforeType,
    BeforeValue,
    /// After the parameters of a function or the arguments of a call.
    AfterArguments,
}

/// Only these continue a list of function attributes on a new line, where any other word is more
/// likely an unknown instruction. A final `*` stands for any ending.
const FUNCTION_ATTRIBUTES: &str = "no* align* alloc* alwaysinline argmemonly builtin cold convergent coro_* \
    disable_sanitizer_instrumentation fn_ret_thunk_extern hot hybrid_patchable inaccessiblemem* inlinehint jumptable \
    memory minsize mustprogress naked null_pointer_is_valid opt* preallocated presplitcoroutine readnone readonly \
    returns_twice safestack sanitize_* shadowcallstack skipprofile speculat* ssp* strictfp uwtable vscale_range \
    willreturn writeonly";

fn is_function_attribute(word: &str) -> bool {
    let matches = |known: &str| known.strip_suffix('*').map_or(known == word, |prefix| word.starts_with(prefix));
    FUNCTION_ATTRIBUTES.split(' ').any(matches)
}

/// Whether `word` begins an instruction, or the next part of a call or function header.
fn follows_attributes(word: &str) -> bool {
    matches!(word, "br" | "call" | "icmp" | "fcmp" | "tail" | "musttail" | "notail" | "invoke" | "callbr" | "to")
        || matches!(word, "section" | "partition" | "comdat" | "gc" | "prefix" | "prologue" | "personality")
        || Op::from_name(word).is_some()
}

impl Parser<'_> {
    #[inline]
    pub fn attrs(&mut self, place: Place) -> Parsed<Attrs> {
        let start = self.at;
        while self.starts_attribute(place) {
            attribute(self)?;
        }
        if self.at == start {
            return Ok(Attrs::default());
        }
        let text = self.since(start);
        if let Some(attrs) = self.attr_lists.get(text) {
            return Ok(attrs.clone());
        }
        let attrs = self.study(text)?;
        self.attr_lists.insert(text, attrs.clone());
        Ok(attrs)
    }

    #[inline]
    fn starts_attribute(&self, place: Place) -> bool {
        match (self.peek(), place) {
            (b'"', _) => true,
            (b'#', Place::AfterArguments) => self.byte(self.at + 1).is_ascii_digit(),
            (b'a'..=b'z', _) => match (self.peek_word(), place) {
                ("noundef", _) => true,
                (word, Place::BeforeType) => !starts_type(word),
                (word, Place::BeforeValue) => !starts_constant(word),
                (word, Place::AfterArguments) => {
                    !follows_attributes(word) && (!self.is_on_new_line() || is_function_attribute(word))
                }
            },
            _ => false,
        }
    }

    /// `attributes #3 = { ... }`
    pub fn attribute_group(&mut self) -> Parsed<(u32, Attrs)> {
        self.word();
        self.expect(b'#')?;
        let number = self.number()?;
        self.expect(b'=')?;
        self.expect(b'{')?;
        let start = self.at;
        while matches!(self.peek(), b'a'..=b'z' | b'"') {
            attribute(self)?;
        }
        let attrs = self.study(self.since(start))?;
        self.expect(b'}').map(|()| (number, attrs))
    }

    /// Works out what a list of attributes says.
    pub fn study(&self, text: &str) -> Parsed<Attrs> {
        let text = respaced(text);
        let mut attrs = Attrs { text: text.as_str().into(), ..Attrs::default() };
        let mut cursor = Cursor::new(&text, 0);
        while !cursor.is_done() {
            let (name, argument) = attribute(&mut cursor)?;
            let group = name.strip_prefix('#').and_then(|number| self.tables.groups.get(&number.parse().ok()?));
            attrs.known |= group.map_or_else(|| known(name, argument), |group| group.known);
            attrs.memory = attrs.memory.meet(group.map_or_else(|| memory(name, argument), |group| group.memory));
        }
        Ok(attrs)
    }
}

/// One attribute: its name, and all that follows the name.
fn attribute<'a>(cursor: &mut Cursor<'a>) -> Parsed<(&'a str, &'a str)> {
    let name = cursor.token();
    let start = cursor.at;
    if cursor.eat(b'=') || name == "align" && cursor.peek().is_ascii_digit() {
        cursor.token();
    } else {
        cursor.skip_arguments()?;
    }
    Ok((name, cursor.since(start)))
}

fn known(name: &str, argument: &str) -> Attr {
    match name {
        "nounwind" => Attr::NOUNWIND,
        "willreturn" => Attr::WILLRETURN,
        "noreturn" => Attr::NORETURN,
        "nosync" => Attr::NOSYNC,
        "returns_twice" => Attr::RETURNS_TWICE,
        "convergent" => Attr::CONVERGENT,
        "noduplicate" => Attr::NODUPLICATE,
        "nomerge" => Attr::NOMERGE,
        "speculatable" => Attr::SPECULATABLE,
        "mustprogress" => Attr::MUSTPROGRESS,
        "optnone" => Attr::OPTNONE,
        "naked" => Attr::NAKED,
        "strictfp" => Attr::STRICTFP,
        "null_pointer_is_valid" => Attr::NULL_POINTER_IS_VALID,
        "presplitcoroutine" => Attr::PRESPLITCOROUTINE,
        "nobuiltin" => Attr::NOBUILTIN,
        "\"denormal-fp-math\"" | "\"denormal-fp-math-f32\"" | "denormal_fpenv"
            if !matches!(argument, "=\"ieee\"" | "=\"ieee,ieee\"") =>
        {
            Attr::FLUSHES_DENORMALS
        }
        "noalias" => Attr::NOALIAS,
        "nocapture" => Attr::NOCAPTURE,
        "captures" if argument == "(none)" => Attr::NOCAPTURE,
        "noundef" => Attr::NOUNDEF,
        "nonnull" => Attr::NONNULL,
        "dereferenceable" => Attr::DEREFERENCEABLE,
        "range" => Attr::RANGE,
        "align" => Attr::ALIGN,
        "nofpclass" => Attr::NOFPCLASS,
        "returned" => Attr::RETURNED,
        "byval" | "inalloca" | "preallocated" => Attr::BYVAL,
        "immarg" => Attr::IMMARG,
        "swifterror" => Attr::SWIFTERROR,
        _ => Attr::empty(),
    }
}

/// The limit that one attribute sets.
fn memory(name: &str, argument: &str) -> MemoryEffects {
    let (all, none) = (ModRef::all(), ModRef::empty());
    match name {
        "memory" => memory_locations(argument.trim_matches(['(', ')'])),
        "readnone" => MemoryEffects::everywhere(none),
        "readonly" => MemoryEffects::everywhere(ModRef::READ),
        "writeonly" => MemoryEffects::everywhere(ModRef::WRITE),
        "argmemonly" => MemoryEffects { args: all, inaccessible: none, other: none },
        "inaccessiblememonly" => MemoryEffects { args: none, inaccessible: all, other: none },
        "inaccessiblemem_or_argmemonly" => MemoryEffects { args: all, inaccessible: all, other: none },
        _ => MemoryEffects::default(),
    }
}

/// `read, argmem: readwrite`. LLVM's further locations are counted with the kind that holds them.
fn memory_locations(list: &str) -> MemoryEffects {
    let mut effects = MemoryEffects::everywhere(ModRef::empty());
    let mut target_state = ModRef::empty();
    for part in list.split(", ") {
        let (location, access) = part.split_once(": ").unwrap_or(("", part));
        let access = match access {
            "none" => ModRef::empty(),
            "read" => ModRef::READ,
            "write" => ModRef::WRITE,
            _ => ModRef::all(),
        };
        match location {
            "" => (effects, target_state) = (MemoryEffects::everywhere(access), access),
            "argmem" => effects.args = access,
            "inaccessiblemem" => effects.inaccessible = access,
            _ if location.starts_with("target_mem") => target_state |= access,
            _ => effects.other |= access,
        }
    }
    MemoryEffects { inaccessible: effects.inaccessible | target_state, ..effects }
}
