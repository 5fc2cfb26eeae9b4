//! Cuts the source into top-level items, without looking inside brackets or at line breaks. An item
//! ends where the next begins: at a keyword such as `define`, or at a name before `=`.

use crate::ir::Span;
use crate::text::cursor::{Cursor, Parsed, fail};
use crate::text::load::BINARY;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// `target`, `source_filename`, `module asm`, or a comdat.
    Setting,
    Type,
    /// A variable, alias or ifunc.
    Variable,
    Declaration,
    Definition,
    Attributes,
    /// `!12 = ...`
    Node,
    NamedNode,
    /// `^1 = ...`
    Summary,
    UseListOrder,
}

impl Kind {
    pub fn is_global(self) -> bool {
        matches!(self, Kind::Variable | Kind::Declaration | Kind::Definition)
    }
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub kind: Kind,
    pub span: Span,
    /// Where a global's name stands.
    pub name: u32,
}

impl Entry {
    /// In bytes.
    pub fn size(&self) -> usize {
        (self.span.end - self.span.start) as usize
    }

    /// It cannot move past the item's end.
    pub fn cursor<'a>(&self, source: &'a str) -> Cursor<'a> {
        Cursor::new(&source[..self.span.end as usize], self.span.start as usize)
    }

    pub fn cursor_at_name<'a>(&self, source: &'a str) -> Cursor<'a> {
        Cursor::new(&source[..self.span.end as usize], self.name as usize)
    }
}

pub fn entries(source: &str) -> Parsed<Vec<Entry>> {
    let mut cursor = Cursor::new(source, 0);
    let mut entries: Vec<Entry> = Vec::new();
    while !cursor.is_done() {
        let (start, first) = (cursor.at as u32, cursor.peek());
        if matches!(first, b'(' | b'[' | b'{') && !entries.is_empty() {
            cursor.skip_group()?;
        } else if let Some(kind) = item_kind(cursor.token(), &cursor) {
            entries.push(Entry { kind, span: Span { start, end: start }, name: start });
        }
        let Some(entry) = entries.last_mut() else { return not_ir(source, start as usize) };
        entry.span.end = cursor.last_end as u32;
        if first == b'@' && source.as_bytes()[entry.name as usize] != b'@' {
            entry.name = start;
        }
    }
    Ok(entries)
}

fn item_kind(token: &str, after: &Cursor) -> Option<Kind> {
    Some(match token.as_bytes() {
        [b'!', b'0'..=b'9', ..] if after.peek() == b'=' => Kind::Node,
        [b'!', _, ..] if after.peek() == b'=' => Kind::NamedNode,
        [b'@', ..] if after.peek() == b'=' => Kind::Variable,
        [b'%', ..] if after.peek() == b'=' => Kind::Type,
        [b'$', ..] if after.peek() == b'=' => Kind::Setting,
        [b'^', ..] if after.peek() == b'=' => Kind::Summary,
        b"define" => Kind::Definition,
        b"declare" => Kind::Declaration,
        b"attributes" => Kind::Attributes,
        b"target" if after.peek() != b'(' => Kind::Setting,
        b"module" if after.peek() != b':' => Kind::Setting,
        b"source_filename" => Kind::Setting,
        b"uselistorder" | b"uselistorder_bb" => Kind::UseListOrder,
        _ => return None,
    })
}

fn not_ir<T>(source: &str, offset: usize) -> Parsed<T> {
    if source.contains('\0') {
        return fail(offset, BINARY);
    }
    fail(offset, "this is not LLVM IR; if it is C or C++ source, compile it with `clang -S -emit-llvm` first")
}
