//! The instructions that are kept as text with holes: the rare ones, the unknown ones, and debug records.

use super::attrs::Place;
use super::body::Body;
use crate::ir::*;
use crate::text::cursor::{Cursor, Parsed, fail};
use crate::text::quoting::canonical;
use crate::text::spacing::Spacing;

impl Body<'_, '_> {
    /// The opcode has been consumed, and stands at `start`.
    pub fn verbatim(&mut self, op: Verbatim, start: usize) -> Parsed<ValueData> {
        let ty = match op {
            Verbatim::Fence => self.ordering().map(|()| Type::Void)?,
            Verbatim::CmpXchg | Verbatim::AtomicRmw => self.atomic_update(op)?,
            Verbatim::VaArg => {
                self.typed_hole()?;
                self.expect(b',')?;
                self.storable_type()?
            }
            Verbatim::LandingPad => {
                let ty = self.storable_type()?;
                self.eat_word("cleanup");
                while self.eat_word("catch") || self.eat_word("filter") {
                    self.typed_hole()?;
                }
                ty
            }
            _ => self.funclet(op)?,
        };
        Ok(self.template(Op::Verbatim(op), ty, start))
    }

    /// A cast between a pointer and an integer. If the pointer is unstable, it is no function of its operand.
    pub fn pointer_cast(&mut self, op: Op, start: usize) -> Parsed<ValueData> {
        let from = self.typed_hole()?;
        self.expect_word("to")?;
        let to = self.storable_type()?;
        if self.ctx.is_unstable(from) || self.ctx.is_unstable(to) {
            return Ok(self.template(Op::Verbatim(Verbatim::UnstableCast), to, start));
        }
        self.holes.clear();
        Ok(ValueData::new(op, to))
    }

    fn atomic_update(&mut self, op: Verbatim) -> Parsed<Type> {
        while !matches!(self.peek_word(), "" | "ptr") {
            self.word();
        }
        let mut ty = self.typed_hole()?;
        let count = if op == Verbatim::CmpXchg { 2 } else { 1 };
        for _ in 0..count {
            self.expect(b',')?;
            ty = self.typed_hole()?;
        }
        self.ordering()?;
        if op == Verbatim::CmpXchg {
            self.ordering()?;
            ty = self.intern(Compound::Struct { name: None, fields: vec![ty, Type::BOOL], packed: false });
        }
        self.optional_alignment().map(|_| ty)
    }

    fn funclet(&mut self, op: Verbatim) -> Parsed<Type> {
        let is_pad = Op::Verbatim(op).is_pad();
        self.expect_word(if is_pad { "within" } else { "from" })?;
        self.hole(Piece::Operand, |this| this.operand(Type::Token))?;
        match op {
            Verbatim::CatchPad | Verbatim::CleanupPad => {
                self.expect(b'[')?;
                let mut is_first = true;
                while self.continues_list(std::mem::take(&mut is_first), b']')? {
                    self.typed_hole()?;
                }
            }
            Verbatim::CatchRet => self.expect_word("to").and_then(|()| self.label_hole())?,
            _ => {
                if op == Verbatim::CatchSwitch {
                    self.labels(Self::label_hole)?;
                }
                self.expect_word("unwind")?;
                if self.eat_word("to") { self.expect_word("caller") } else { self.label_hole() }?;
            }
        }
        Ok(if is_pad { Type::Token } else { Type::Void })
    }

    /// With no grammar to go by, it ends with its line, unless a comma or a bracket carries it on.
    /// Every local name in it is an operand.
    pub fn unknown(&mut self, start: usize, is_named: bool) -> Parsed<ValueData> {
        let mut open_brackets = 0usize;
        while open_brackets > 0 || !self.is_on_new_line() && self.peek() != b'}' || self.peek() == b',' {
            let at_attachment = self.peek() == b',' && !{ self.cursor }.eat_operand_comma();
            if self.is_done() || at_attachment && open_brackets == 0 {
                break;
            }
            if self.peek() == b',' {
                self.token();
            }
            let mut ahead = self.cursor;
            match ahead.token() {
                "label" => {
                    return fail(start, "this unknown instruction names a block, so it cannot be passed through");
                }
                "(" | "[" | "{" | "<" => open_brackets += 1,
                ")" | "]" | "}" | ">" => open_brackets = open_brackets.saturating_sub(1),
                token if let Some(name) = token.strip_prefix('%') => {
                    if !self.tables.types.contains_key(&*canonical(name)) {
                        self.hole(Piece::Operand, |this| this.local_operand(None))?;
                    } else if name.starts_with(|first: char| first.is_ascii_digit()) || self.is_local(name) {
                        return fail(self.at, "in an unknown instruction, this could be a type or a value");
                    }
                }
                _ => {}
            }
            self.cursor = ahead;
        }
        let ty = if is_named { self.unknown_type() } else { Type::Void };
        Ok(self.template(Op::Verbatim(Verbatim::Unknown), ty, start))
    }

    /// `#dbg_value(i32 %x, !7, !DIExpression(), !9)`
    pub fn debug_record(&mut self) -> Parsed<ValueData> {
        let start = self.cursor;
        if !self.token().starts_with("#dbg_") {
            return start.expected("an instruction");
        }
        self.debug_arguments(false)?;
        Ok(self.template(Op::Debug, Type::Void, start.at))
    }

    /// The same before LLVM 19, from the callee on.
    pub fn debug_call(&mut self, start: usize) -> Parsed<ValueData> {
        self.token();
        self.debug_arguments(false)?;
        self.attrs(Place::AfterArguments)?;
        Ok(self.template(Op::Debug, Type::Void, start))
    }

    /// Only local values become operands, so that debug information adds no constant to a function.
    fn debug_arguments(&mut self, in_list: bool) -> Parsed<()> {
        self.expect(b'(')?;
        let mut is_first = true;
        while self.continues_list(std::mem::take(&mut is_first), b')')? {
            self.eat_word("metadata");
            if !in_list && self.attempt(|ahead| ahead.eat(b'!') && ahead.eat_word("DIArgList")) {
                self.debug_arguments(true)?;
            } else if self.peek() != b'!' {
                let ty = self.storable_type()?;
                match self.peek() {
                    b'%' => self.hole(Piece::Operand, |this| this.operand(ty))?,
                    _ => drop(self.constant(ty)?),
                }
            } else if !self.skip_specialized()? {
                self.metadata()?;
            }
        }
        Ok(())
    }

    fn hole(&mut self, piece: Piece, parse: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<()> {
        let start = self.at;
        parse(self)?;
        self.holes.push((Span::new(start, self.last_end), piece));
        Ok(())
    }

    fn typed_hole(&mut self) -> Parsed<Type> {
        let ty = self.storable_type()?;
        self.hole(Piece::Operand, |this| this.operand(ty)).map(|()| ty)
    }

    fn label_hole(&mut self) -> Parsed<()> {
        self.expect_word("label")?;
        self.hole(Piece::Block, Self::target)
    }

    /// What has been consumed from `start` on, less its holes.
    fn template(&mut self, op: Op, ty: Type, start: usize) -> ValueData {
        let (mut cursor, mut spacing) = (Cursor::new(&self.text[..self.last_end], start), Spacing::default());
        let mut pieces = Vec::with_capacity(2 * self.holes.len() + 1);
        let mut text = String::with_capacity(self.last_end - start);
        let mut holes = self.holes.drain(..).peekable();
        while !cursor.is_done() {
            let hole = holes.next_if(|hole| hole.0.start as usize <= cursor.at);
            let token = if hole.is_some() { "%" } else { cursor.token() };
            text.push_str(if spacing.space_before(token) { " " } else { "" });
            if let Some((span, piece)) = hole {
                pieces.extend([Piece::Text(text.as_str().into()), piece]);
                text.clear();
                cursor.advance_to(span.end as usize);
            } else {
                text.push_str(token);
            }
        }
        pieces.push(Piece::Text(text.into()));
        ValueData::new(op, ty).with_detail(Detail::Template(Box::new(Template(pieces))))
    }
}
