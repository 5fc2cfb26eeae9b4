//! Metadata. Tuples are parsed; specialized nodes, the bulk of debug information, are skipped.

use super::parser::Parser;
use super::scan::Entry;
use crate::ir::{Attachment, Md, MdKind, MdNode, MdOperand};
use crate::text::cursor::{Parsed, fail};
use crate::text::spacing::respaced;

/// The numbers that `nodes` define, sorted.
pub fn defined_numbers(source: &str, nodes: &[Entry]) -> Parsed<Vec<u32>> {
    let numbered = |entry: &Entry| {
        let mut cursor = entry.cursor(source);
        cursor.expect(b'!')?;
        Ok((cursor.number::<u32>()?, entry.span.start))
    };
    let mut numbers = nodes.iter().map(numbered).collect::<Parsed<Vec<_>>>()?;
    numbers.sort_unstable();
    match numbers.array_windows().find(|[first, second]| first.0 == second.0) {
        Some(&[_, (number, offset)]) => fail(offset as usize, format_args!("`!{number}` is defined twice")),
        None => Ok(numbers.into_iter().map(|(number, _)| number).collect()),
    }
}

impl Parser<'_> {
    /// `!12 = ...`, if it is a tuple.
    pub fn node_definition(&mut self) -> Parsed<Option<(u32, MdNode)>> {
        self.expect(b'!')?;
        let number = self.number()?;
        self.expect(b'=')?;
        let distinct = self.eat_word("distinct");
        if self.skip_specialized()? {
            return Ok(None);
        }
        Ok(Some((number, self.tuple(distinct)?)))
    }

    /// `!llvm.ident = !{...}`
    pub fn named_metadata(&mut self) -> Parsed<()> {
        self.token();
        self.expect(b'=')?;
        self.tuple(false).map(drop)
    }

    pub fn skip_specialized(&mut self) -> Parsed<bool> {
        if self.peek() != b'!' || !self.byte(self.at + 1).is_ascii_alphabetic() {
            return Ok(false);
        }
        self.token();
        if self.peek() == b'(' { self.skip_group().map(|()| true) } else { self.expected("`(`") }
    }

    fn tuple(&mut self, distinct: bool) -> Parsed<MdNode> {
        self.expect(b'!')?;
        Ok(MdNode::Tuple { distinct, operands: self.list(b"{}", Self::metadata)? })
    }

    pub fn metadata(&mut self) -> Parsed<MdOperand> {
        Ok(if self.eat_word("null") {
            MdOperand::Null
        } else if self.peek() != b'!' {
            let (ty, constant) = self.typed_constant()?;
            MdOperand::Constant(ty, constant)
        } else if self.attempt(|ahead| ahead.eat(b'!') && ahead.peek() == b'"') {
            MdOperand::String(self.string()?.into())
        } else {
            MdOperand::Node(self.node()?)
        })
    }

    #[inline]
    fn node(&mut self) -> Parsed<Md> {
        let start = self.at;
        if self.attempt(|ahead| ahead.eat(b'!') && ahead.peek().is_ascii_digit()) {
            let (number, defined) = (self.number()?, &self.tables.node_numbers);
            let is_defined = defined.get(number as usize) == Some(&number) || defined.binary_search(&number).is_ok();
            return if is_defined {
                Ok(Md::Numbered(number))
            } else {
                fail(start, format_args!("`!{number}` is undefined"))
            };
        }
        let is_specialized = self.skip_specialized()?;
        let node =
            if is_specialized { MdNode::Specialized(respaced(self.since(start)).into()) } else { self.tuple(false)? };
        Ok(Md::Inline(self.ctx.inline_nodes.intern(node)))
    }

    /// `!kind !node`
    #[inline]
    pub fn attachment(&mut self) -> Parsed<Attachment> {
        if self.peek() != b'!' || matches!(self.byte(self.at + 1), b'0'..=b'9' | b'{' | b'"' | 0..=b' ') {
            return self.expected("a metadata attachment");
        }
        let name = &self.token()[1..];
        let kind = match MdKind::KNOWN.iter().position(|&known| known == name) {
            Some(index) => index as u32,
            None => MdKind::KNOWN.len() as u32 + self.ctx.symbols.intern(name.into()),
        };
        Ok(Attachment { kind: MdKind(kind), node: self.node()? })
    }
}
