//! The names within one function, which its values and blocks share.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use crate::ir::{Block, Name, Span, Value};
use crate::text::cursor::{Cursor, Parsed};
use crate::text::quoting::canonical;

#[derive(Clone, Copy)]
pub enum Local {
    Value(Value),
    Block(Block),
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u32),
    Text(Cow<'a, str>),
}

pub struct Locals<'a> {
    source: &'a str,
    /// Most names are small numbers, which need no hashing.
    by_number: Vec<Option<Local>>,
    others: FxHashMap<Key<'a>, Option<Local>>,
}

/// `text` ends at `end` in the source.
#[inline]
pub fn name_of(text: &str, end: usize) -> Name {
    let number = text.starts_with(|first: char| first.is_ascii_digit()).then(|| text.parse().ok()).flatten();
    number.map_or(Name::Text(Span::new(end - text.len(), end)), Name::Number)
}

/// `%x`
#[inline]
pub fn local_name(cursor: &mut Cursor) -> Parsed<Name> {
    if let Some(number) = cursor.small_number_after(b'%') {
        return Ok(Name::Number(number));
    }
    let text = cursor.name(b'%')?;
    Ok(name_of(text, cursor.last_end))
}

impl<'a> Locals<'a> {
    pub fn new(source: &'a str, expected: usize) -> Self {
        Locals { source, by_number: vec![None; expected], others: FxHashMap::default() }
    }

    #[inline]
    pub fn get(&self, name: Name) -> Option<Local> {
        match name {
            Name::Number(number) if (number as usize) < self.by_number.len() => self.by_number[number as usize],
            _ => *self.others.get(&self.key(name))?,
        }
    }

    #[inline]
    pub fn slot(&mut self, name: Name) -> &mut Option<Local> {
        match name {
            Name::Number(number) if (number as usize) < self.by_number.len() => &mut self.by_number[number as usize],
            _ => self.others.entry(self.key(name)).or_default(),
        }
    }

    pub fn has_text(&self, name: &'a str) -> bool {
        self.others.contains_key(&Key::Text(canonical(name)))
    }

    #[cold]
    pub fn spelling(&self, name: Name) -> String {
        match self.key(name) {
            Key::Number(number) => format!("`%{number}`"),
            Key::Text(text) => format!("`%{text}`"),
        }
    }

    fn key(&self, name: Name) -> Key<'a> {
        match name {
            Name::Number(number) => Key::Number(number),
            Name::Text(span) => Key::Text(canonical(&self.source[span.start as usize..span.end as usize])),
            Name::None | Name::Like(_) => unreachable!("what is read gets a name or a number"),
        }
    }
}
