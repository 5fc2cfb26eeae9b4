//! Attribute lists. Any word may be an attribute, so that those of newer LLVMs pass through.

use super::parser::Parser;
use super::{starts_constant, starts_type};
use crate::ir::{Attr, Attrs, Meaning, MemoryEffects, ModRef, Op, Role};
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
                // On a new line, an unknown word is more likely an instruction.
                (word, Place::AfterArguments) => {
                    !follows_attributes(word) && (!self.is_on_new_line() || Meaning::of_attribute(word).is_some())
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
        let (mut cursor, mut identity) = (Cursor::new(&text, 0), String::new());
        while !cursor.is_done() {
            let (name, argument) = attribute(&mut cursor)?;
            if let Some(number) = name.strip_prefix('#') {
                // LLVM takes a group that is not defined to be empty.
                let Some(group) = number.parse().ok().and_then(|number| self.tables.groups.get(&number)) else {
                    continue;
                };
                attrs.add(group);
                identity.extend(group.identity.map(|symbol| self.ctx.symbols.get(symbol).as_str()));
                continue;
            }
            let Meaning { role, bars, known } = Meaning::of_attribute(name).unwrap_or(Meaning::WORST);
            let known = known & in_force(name, argument);
            attrs.add(&Attrs { known, bars, memory: memory(name, argument), ..Attrs::default() });
            if role == Role::Identity {
                identity.extend([name, argument, " "]);
            }
        }
        attrs.identity = (!identity.is_empty()).then(|| self.ctx.symbols.intern(identity.into()));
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

/// Which of the things that its row says an attribute means with this argument.
fn in_force(name: &str, argument: &str) -> Attr {
    let has_kind = |kind| argument.split(['"', ',']).any(|word| word == kind);
    match name {
        "captures" if argument.contains("provenance") => Attr::empty(),
        "\"denormal-fp-math\"" | "\"denormal-fp-math-f32\"" if matches!(argument, "=\"ieee\"" | "=\"ieee,ieee\"") => {
            Attr::empty()
        }
        "allockind" if has_kind("alloc") && has_kind("zeroed") => Attr::ALLOCATES_ZEROED,
        "allockind" if has_kind("alloc") && has_kind("uninitialized") => Attr::ALLOCATES_UNINITIALIZED,
        "allockind" => Attr::empty(),
        _ => Attr::all(),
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
        "argmemonly" => MemoryEffects { args: all, inaccessible: none, other: none, only_errno: false },
        "inaccessiblememonly" => MemoryEffects { args: none, inaccessible: all, other: none, only_errno: false },
        "inaccessiblemem_or_argmemonly" => {
            MemoryEffects { args: all, inaccessible: all, other: none, only_errno: false }
        }
        _ => MemoryEffects::default(),
    }
}

/// `read, argmem: readwrite`. LLVM's further locations are counted with the kind that holds them.
fn memory_locations(list: &str) -> MemoryEffects {
    let mut effects = MemoryEffects::everywhere(ModRef::empty());
    let (mut target_state, mut errno) = (ModRef::empty(), ModRef::empty());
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
            "errnomem" => errno = access,
            "argmem" => effects.args = access,
            "inaccessiblemem" => effects.inaccessible = access,
            _ if location.starts_with("target_mem") => target_state |= access,
            _ => effects.other |= access,
        }
    }
    let (other, only_errno) = (effects.other | errno, effects.other.is_empty() && !errno.is_empty());
    MemoryEffects { inaccessible: effects.inaccessible | target_state, other, only_errno, ..effects }
}
