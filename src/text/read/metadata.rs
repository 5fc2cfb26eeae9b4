//! Metadata. Tuples are parsed; specialized nodes, the bulk of debug information, are skipped.

use super::parser::{Parser, Tables};
use super::scan::Entry;
use crate::ir::{Attachment, Constant, Md, MdKind, MdNode, MdOperand, ModuleFlag};
use crate::text::cursor::{Cursor, Parsed, fail};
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

/// `!12`
#[inline]
fn numbered_node(cursor: &mut Cursor, tables: &Tables) -> Parsed<Md> {
    let start = cursor.at;
    cursor.expect(b'!')?;
    let (number, defined) = (cursor.number()?, &tables.node_numbers);
    // Without gaps, a number is its own position.
    let has_no_gaps = defined.last().is_some_and(|&last| last as usize + 1 == defined.len());
    let is_defined =
        if has_no_gaps { (number as usize) < defined.len() } else { defined.binary_search(&number).is_ok() };
    if is_defined { Ok(Md::Numbered(number)) } else { fail(start, format_args!("`!{number}` is undefined")) }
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

    /// `!llvm.ident = !{...}`. Says whether it lists module flags that allow interposition.
    pub fn named_metadata(&mut self) -> Parsed<bool> {
        let name = self.token();
        self.expect(b'=')?;
        let list = self.tuple(false)?;
        let allows = |flag: &MdOperand| match self.operands_of(flag) {
            Some([_, MdOperand::String(name), value]) => {
                let is_off = matches!(value, MdOperand::Constant(_, Constant::Int(int)) if int.is_zero());
                !is_off && ModuleFlag::named(name) == ModuleFlag::Interposition
            }
            _ => false,
        };
        Ok(name == "!llvm.module.flags" && list.operands().unwrap_or_default().iter().any(allows))
    }

    fn operands_of(&self, operand: &MdOperand) -> Option<&[MdOperand]> {
        match *operand {
            MdOperand::Node(Md::Numbered(number)) => self.ctx.nodes.get(&number)?.operands(),
            MdOperand::Node(Md::Inline(number)) => self.ctx.inline_nodes.get(number).operands(),
            _ => None,
        }
    }

    pub fn skip_specialized(&mut self) -> Parsed<bool> {
        if self.peek() != b'!' || !self.byte(self.at + 1).is_ascii_alphabetic() {
            return Ok(false);
        }
        self.token();
        if self.peek() != b'(' {
            return self.expected("`(`");
        }
        // The nodes that it mentions must exist, or a file that lost its end would pass.
        let tables = self.tables;
        self.skip_group_with(b'!', |mut at_mark| {
            let is_reference = at_mark.byte(at_mark.at + 1).is_ascii_digit();
            if is_reference { numbered_node(&mut at_mark, tables).map(drop) } else { Ok(()) }
        })?;
        Ok(true)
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
        if { self.cursor }.attempt(|ahead| ahead.eat(b'!') && ahead.peek().is_ascii_digit()) {
            return numbered_node(&mut self.cursor, self.tables);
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
        Ok(Attachment { kind: MdKind::named(self.ctx, name), node: self.node()? })
    }
}
