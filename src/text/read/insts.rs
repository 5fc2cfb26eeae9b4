//! The grammar of instructions. It works out each result's type and leaves the rest to the verifier.

use super::body::Body;
use crate::ir::*;
use crate::text::cursor::{Parsed, fail};
use crate::text::spacing::respaced;

const ORDERINGS: &[&str] = &["unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"];

impl Body<'_, '_> {
    /// All between the `=` and the attachments. Operands and targets are left in `self`.
    pub fn instruction(&mut self, is_named: bool) -> Parsed<ValueData> {
        let start = self.cursor;
        if self.peek() == b'#' {
            return self.debug_record();
        }
        let opcode = self.word();
        if self.peek() == b':' || opcode.is_empty() && matches!(self.peek(), b'}' | b'"') {
            return fail(start.at, "the block before this does not end in a terminator such as `br` or `ret`");
        }
        let (op, flags) = match opcode {
            "br" if self.peek_word() == "label" => (Op::Jump, Flags::empty()),
            "br" => (Op::Branch, Flags::empty()),
            "call" | "tail" | "musttail" | "notail" | "invoke" | "callbr" => return self.call(opcode, start.at),
            _ => match self.operator(opcode)? {
                Some((Op::Verbatim(op), _)) if op != Verbatim::Unknown => return self.verbatim(op, start.at),
                Some((op @ Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr), _)) => {
                    return self.pointer_cast(op, start.at);
                }
                Some((op, flags)) if !matches!(op, Op::Verbatim(_)) => (op, flags),
                _ if opcode.starts_with(|it: char| it.is_ascii_lowercase()) => return self.unknown(start.at, is_named),
                _ => return start.expected("an instruction"),
            },
        };
        let mut data = ValueData::new(op, Type::Void);
        data.flags = flags;
        if op.is_terminator() {
            self.terminator(op)?;
        } else {
            (data.ty, data.detail) = self.operation(op)?;
        }
        Ok(data)
    }

    #[inline]
    fn operation(&mut self, op: Op) -> Parsed<(Type, Detail)> {
        let types = &self.ctx.types;
        let ty = match op {
            Op::Load | Op::Store => return self.access(op),
            Op::Gep => return self.gep(),
            Op::Alloca => return self.alloca(),
            Op::ExtractValue | Op::InsertValue => return self.aggregate_access(op),
            Op::Phi => self.phi()?,
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) => {
                let ty = self.typed_operand()?;
                self.expect(b',')?;
                self.operand(ty)?;
                if matches!(op, Op::Binary(_)) { ty } else { types.shaped_like(ty, Type::BOOL) }
            }
            Op::Cast(_) => {
                self.typed_operand()?;
                self.expect_word("to")?;
                self.storable_type()?
            }
            Op::Select => self.typed_operands::<3>()?[1],
            Op::ExtractElement => types.scalar(self.typed_operands::<2>()?[0]),
            Op::InsertElement => self.typed_operands::<3>()?[0],
            Op::ShuffleVector => {
                let [vector, _, mask] = self.typed_operands()?;
                types.shaped_like(mask, types.scalar(vector))
            }
            _ => self.typed_operand()?,
        };
        Ok((ty, Detail::None))
    }

    fn typed_operands<const N: usize>(&mut self) -> Parsed<[Type; N]> {
        let mut types = [self.typed_operand()?; N];
        for ty in &mut types[1..] {
            self.expect(b',')?;
            *ty = self.typed_operand()?;
        }
        Ok(types)
    }

    fn phi(&mut self) -> Parsed<Type> {
        let ty = self.storable_type()?;
        let mut more = self.peek() == b'[';
        while more {
            self.expect(b'[')?;
            self.operand(ty)?;
            self.expect(b',')?;
            self.target()?;
            self.expect(b']')?;
            more = self.eat_operand_comma();
        }
        Ok(ty)
    }

    fn gep(&mut self) -> Parsed<(Type, Detail)> {
        let source = self.ty()?;
        self.expect(b',')?;
        let mut ty = self.typed_operand()?;
        while self.eat_operand_comma() {
            let index = self.typed_operand()?;
            if ty.is_ptr() {
                ty = self.ctx.types.shaped_like(index, ty);
            }
        }
        Ok((ty, Detail::Gep(source)))
    }

    fn aggregate_access(&mut self, op: Op) -> Parsed<(Type, Detail)> {
        let whole = if op == Op::InsertValue { self.typed_operands::<2>()?[0] } else { self.typed_operand()? };
        self.expect(b',')?;
        let (start, mut path) = (self.at, vec![self.number()?]);
        while self.eat_operand_comma() {
            path.push(self.number()?);
        }
        let Some(part) = self.ctx.types.at_path(whole, &path) else {
            return fail(start, "the operand's type has no such member");
        };
        Ok((if op == Op::InsertValue { whole } else { part }, Detail::Path(path.into())))
    }

    fn access(&mut self, op: Op) -> Parsed<(Type, Detail)> {
        let is_atomic = self.eat_word("atomic");
        let volatile = self.eat_word("volatile");
        let ty = if op == Op::Load { self.storable_type()? } else { self.typed_operand().map(|_| Type::Void)? };
        self.expect(b',')?;
        self.typed_operand()?;
        let mut atomic = None;
        if is_atomic {
            let start = self.at;
            self.ordering()?;
            atomic = Some(self.ctx.symbols.intern(respaced(self.since(start)).into()));
        }
        Ok((ty, Detail::Access(Access { align_log2: self.optional_alignment()?, volatile, atomic, barred: false })))
    }

    /// `syncscope("x") acquire`
    pub fn ordering(&mut self) -> Parsed<()> {
        if self.eat_word("syncscope") {
            self.skip_arguments()?;
        }
        self.keyword("an atomic ordering", |word| ORDERINGS.contains(&word).then_some(()))
    }

    #[inline]
    pub fn optional_alignment(&mut self) -> Parsed<Option<u8>> {
        let is_given = self.attempt(|ahead| ahead.eat(b',') && ahead.eat_word("align"));
        if is_given { self.alignment().map(Some) } else { Ok(None) }
    }

    fn alloca(&mut self) -> Parsed<(Type, Detail)> {
        let start = self.at;
        while self.eat_word("inalloca") || self.eat_word("swifterror") {}
        let keywords = respaced(self.since(start)).into();
        let ty = self.storable_type()?;
        if self.attempt(|ahead| ahead.eat_operand_comma() && !matches!(ahead.peek_word(), "align" | "addrspace")) {
            self.typed_operand()?;
        }
        let align_log2 = self.optional_alignment()?;
        let has_space = self.attempt(|ahead| ahead.eat(b',') && ahead.peek_word() == "addrspace");
        let space = if has_space { self.address_space()? } else { None };
        Ok((Type::Ptr(space.unwrap_or(0)), Detail::Alloca(Box::new(Alloca { ty, align_log2, keywords }))))
    }

    #[inline]
    pub fn label(&mut self) -> Parsed<()> {
        self.expect_word("label")?;
        self.target()
    }

    /// `[label %a, label %b]`
    pub fn labels(&mut self, label: fn(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(b'[')?;
        let mut is_first = true;
        while self.continues_list(std::mem::take(&mut is_first), b']')? {
            label(self)?;
        }
        Ok(())
    }

    fn terminator(&mut self, op: Op) -> Parsed<()> {
        match op {
            Op::Jump => return self.label(),
            Op::Unreachable => return Ok(()),
            Op::Ret if self.attempt(|ahead| ahead.eat_word("void") && ahead.peek() != b'(') => return Ok(()),
            Op::Ret | Op::Resume => return self.typed_operand().map(drop),
            _ => {}
        }
        self.typed_operand()?;
        self.expect(b',')?;
        if op == Op::IndirectBr {
            return self.labels(Self::label);
        }
        self.label()?;
        if op == Op::Branch {
            return self.expect(b',').and_then(|()| self.label());
        }
        self.expect(b'[')?;
        while !self.eat(b']') {
            self.typed_operand()?;
            self.expect(b',')?;
            self.label()?;
        }
        Ok(())
    }
}
