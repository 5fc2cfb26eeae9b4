//! The state of one thread's parsing. Its grammar is spread over the neighbouring files.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};
use std::sync::Mutex;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::layout::NamedSpaces;
use super::scan::Entry;
use crate::ir::*;
use crate::text::cursor::{Cursor, MAX_NESTING, Parsed, fail, too_deep};
use crate::text::type_name;

/// What the reader knows of a module besides its context. The locks guard only rare findings.
#[derive(Default)]
pub struct Tables {
    pub spaces: NamedSpaces,
    /// Each named type, and how deep it nests.
    pub types: FxHashMap<SmolStr, (Type, usize)>,
    pub groups: FxHashMap<u32, Attrs>,
    /// Of the metadata nodes, sorted.
    pub node_numbers: Vec<u32>,
    pub taken_addresses: Mutex<TakenAddresses>,
    /// The intrinsics that are not declared, by where they are called.
    pub undeclared: Mutex<BTreeMap<usize, Global>>,
    /// Whether such a call is noted there, or is an error.
    pub may_declare: bool,
}

/// For each function, where a `blockaddress` stands and the label that it names.
pub type TakenAddresses = FxHashMap<GlobalId, BTreeMap<usize, SmolStr>>;

pub struct Parser<'a> {
    pub cursor: Cursor<'a>,
    pub ctx: &'a Context,
    pub tables: &'a Tables,
    pub depth: usize,
    pub deepest: usize,
    /// Spare this thread the lock around the module's types, and the study of attributes.
    compounds: FxHashMap<Compound, Type>,
    pub attr_lists: FxHashMap<&'a str, Attrs>,
}

impl<'a> Deref for Parser<'a> {
    type Target = Cursor<'a>;
    #[inline]
    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for Parser<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl<'a> Parser<'a> {
    pub fn new(ctx: &'a Context, tables: &'a Tables) -> Self {
        let (compounds, attr_lists) = Default::default();
        Parser { cursor: Cursor::new("", 0), ctx, tables, depth: 0, deepest: 0, compounds, attr_lists }
    }

    /// Parses a top-level item, of which nothing may be left over.
    pub fn whole<T>(&mut self, entry: &Entry, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.cursor = entry.cursor(&self.ctx.source);
        let parsed = parse(self)?;
        if self.is_done() { Ok(parsed) } else { self.expected("a new top-level item") }
    }

    /// Every recursion of the parser goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(1, self.at)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Notes that what stands at `offset` nests `levels` deeper.
    pub fn reach(&mut self, levels: usize, offset: usize) -> Parsed<()> {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_NESTING { too_deep(offset) } else { Ok(()) }
    }

    /// Items with commas between them, in brackets.
    pub fn list<T>(&mut self, brackets: &[u8; 2], mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.nested(|this| {
            let mut items = Vec::new();
            this.expect(brackets[0])?;
            while this.continues_list(items.is_empty(), brackets[1])? {
                items.push(item(this)?);
            }
            Ok(items)
        })
    }

    /// Consumes the comma before a further item, or else the closing bracket.
    pub fn continues_list(&mut self, is_first: bool, close: u8) -> Parsed<bool> {
        if self.eat(close) {
            Ok(false)
        } else if is_first || self.eat(b',') {
            Ok(true)
        } else {
            self.expected(format_args!("`,` or `{}`", char::from(close)))
        }
    }

    pub fn intern(&mut self, compound: Compound) -> Type {
        *self.compounds.entry(compound).or_insert_with_key(|compound| self.ctx.types.intern(compound.clone()))
    }

    #[cold]
    pub fn mismatch<T>(&self, offset: usize, what: &str, found: Type, wanted: Type) -> Parsed<T> {
        let (found, wanted) = (type_name(self.ctx, found), type_name(self.ctx, wanted));
        fail(offset, format_args!("type mismatch: {what} has type `{found}`, but `{wanted}` is expected"))
    }
}
