//! A function's body: its blocks, and the names of its values.
//!
//! Values are made in the order of the text. An operand that is defined further on is filled in at
//! the end.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap, packed_option::ReservedValue};

use super::locals::{Local, Locals, local_name, name_of};
use super::parser::Parser;
use super::scan::Entry;
use crate::ir::*;
use crate::text::cursor::{Cursor, Parsed, fail};

/// A use of a value that has not been defined yet.
struct Forward {
    used: Use,
    name: Name,
    ty: Option<Type>,
    offset: usize,
}

pub struct Body<'a, 'p> {
    parser: &'p mut Parser<'a>,
    pub func: Function,
    locals: Locals<'a>,
    next_number: u32,
    forwards: Vec<Forward>,
    first_mentions: SecondaryMap<Block, usize>,
    /// Those of the instruction being read.
    pub operands: Vec<Value>,
    pub targets: Vec<Block>,
    pub holes: Vec<(Span, Piece)>,
}

impl<'a> Deref for Body<'a, '_> {
    type Target = Parser<'a>;
    #[inline]
    fn deref(&self) -> &Parser<'a> {
        self.parser
    }
}

impl DerefMut for Body<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.parser
    }
}

pub fn function(parser: &mut Parser, ctx: &Arc<Context>, entry: &Entry) -> Parsed<Function> {
    parser.advance_to(entry.name as usize);
    let mut func = Function::new(ctx.clone(), parser.global_id()?);
    let lines = memchr::memchr_iter(b'\n', ctx.text(entry.span).as_bytes()).count();
    func.reserve(lines);
    let source = parser.text;
    let mut body = Body {
        parser,
        func,
        locals: Locals::new(source, lines),
        next_number: 0,
        forwards: Vec::new(),
        first_mentions: SecondaryMap::new(),
        operands: Vec::new(),
        targets: Vec::new(),
        holes: Vec::new(),
    };
    body.args()?;
    let after_header = ctx.headers[body.func.global].after.end;
    body.advance_to(after_header as usize);
    body.expect(b'{')?;
    body.block()?;
    while !body.eat(b'}') {
        if !body.skip_use_list_order()? {
            body.block()?;
        }
    }
    body.finish()
}

impl<'a> Body<'a, '_> {
    fn args(&mut self) -> Parsed<()> {
        for param in self.params()?.0 {
            let offset = param.name.unwrap_or(self.last_end);
            let name = param.name.map_or(Ok(Name::None), |at| local_name(&mut Cursor::new(self.text, at)))?;
            let arg = self.func.add_arg(param.ty, name);
            self.func[arg].offset = offset as u32;
            self.define(arg)?;
        }
        Ok(())
    }

    fn block(&mut self) -> Parsed<()> {
        let start = self.at;
        let label = self.label_definition().unwrap_or_default();
        let name = self.numbered(label, start)?;
        let block = self.block_named(name, start)?;
        if self.func.has_block(block) {
            return fail(start, format_args!("the block `{}` is defined twice", self.func.show_block(block)));
        }
        self.func[block].name = name;
        self.func.append_block(block);
        while !self.statement(block)?.is_terminator() {}
        Ok(())
    }

    fn label_definition(&mut self) -> Option<Name> {
        let mut ahead = self.cursor;
        let name = name_of(ahead.token(), ahead.last_end);
        ahead.eat(b':').then(|| self.cursor = ahead).map(|()| name)
    }

    fn statement(&mut self, block: Block) -> Parsed<Op> {
        let offset = self.at;
        let mut name = Name::None;
        if self.peek() == b'%' {
            name = local_name(self)?;
            self.expect(b'=')?;
        }
        let first_forward = self.forwards.len();
        let mut data = self.instruction(name != Name::None)?;
        while self.eat(b',') {
            data.metadata.push(self.attachment()?);
        }
        if let Detail::Access(access) = &mut data.detail {
            access.barred = data.metadata.iter().any(|attached| !attached.kind.meaning().bars.is_empty());
        }
        (data.name, data.offset) = (name, offset as u32);
        let (op, ty) = (data.op, data.ty);

        // The instruction stands in for its own operands that are still unknown.
        let inst = Value::new(self.func.value_capacity());
        for forward in &mut self.forwards[first_forward..] {
            forward.used.user = inst;
            self.operands[forward.used.index] = inst;
        }
        self.func.create(data, &self.operands, &self.targets);
        self.func.append(block, inst);
        self.operands.clear();
        self.targets.clear();
        match (ty, name) {
            (Type::Void, Name::None) => {}
            (Type::Void, _) => return fail(offset, "this instruction has no result to name"),
            _ => self.define(inst)?,
        }
        Ok(op)
    }

    /// Use-list order has no meaning, and would not fit a changed function.
    fn skip_use_list_order(&mut self) -> Parsed<bool> {
        if !self.attempt(|ahead| ahead.eat_word("uselistorder") && ahead.peek() != b':') {
            return Ok(false);
        }
        while !self.is_done() && !self.attempt(|ahead| ahead.eat(b',') && ahead.peek() == b'{') {
            self.token();
        }
        self.list(b"{}", |this| this.number::<u32>()).map(|_| true)
    }

    /// Gives the next number to a definition without a name.
    #[inline]
    fn numbered(&mut self, name: Name, offset: usize) -> Parsed<Name> {
        let number = match name {
            Name::None => self.next_number,
            Name::Number(number) if number >= self.next_number => number,
            Name::Number(number) => {
                let next = self.next_number;
                return fail(offset, format_args!("`%{number}` is out of order: the next free number is {next}"));
            }
            _ => return Ok(name),
        };
        self.next_number = number.saturating_add(1);
        Ok(Name::Number(number))
    }

    #[inline]
    fn define(&mut self, value: Value) -> Parsed<()> {
        let offset = self.func[value].offset as usize;
        let name = self.numbered(self.func[value].name, offset)?;
        self.func[value].name = name;
        match self.locals.slot(name).replace(Local::Value(value)) {
            None => Ok(()),
            Some(Local::Value(_)) => fail(offset, format_args!("{} is defined twice", self.locals.spelling(name))),
            Some(Local::Block(_)) => {
                fail(offset, format_args!("{} is the name of a block", self.locals.spelling(name)))
            }
        }
    }

    fn block_named(&mut self, name: Name, offset: usize) -> Parsed<Block> {
        match *self.locals.slot(name).get_or_insert_with(|| {
            let block = self.func.create_block(name);
            self.first_mentions[block] = offset;
            Local::Block(block)
        }) {
            Local::Block(block) => Ok(block),
            Local::Value(_) => fail(offset, format_args!("{} is a value, not a block", self.locals.spelling(name))),
        }
    }

    /// Reads the name of a block into `targets`.
    pub fn target(&mut self) -> Parsed<()> {
        let (offset, name) = (self.at, local_name(self)?);
        let block = self.block_named(name, offset)?;
        self.targets.push(block);
        Ok(())
    }

    /// Reads a value into `operands`.
    #[inline]
    pub fn operand(&mut self, ty: Type) -> Parsed<()> {
        if self.peek() == b'%' {
            return self.local_operand(Some(ty));
        }
        let constant = self.constant(ty)?;
        self.push_constant(ty, constant);
        Ok(())
    }

    pub fn push_constant(&mut self, ty: Type, constant: Constant) {
        self.operands.push(self.func.constant(ty, constant));
    }

    #[inline]
    pub fn typed_operand(&mut self) -> Parsed<Type> {
        let ty = self.storable_type()?;
        self.operand(ty).map(|()| ty)
    }

    pub fn local_operand(&mut self, ty: Option<Type>) -> Parsed<()> {
        let (offset, name) = (self.at, local_name(self)?);
        let value = self.look_up(name, ty, offset)?.unwrap_or_else(|| {
            let used = Use { user: Value::reserved_value(), index: self.operands.len() };
            self.forwards.push(Forward { used, name, ty, offset });
            used.user
        });
        self.operands.push(value);
        Ok(())
    }

    #[inline]
    fn look_up(&mut self, name: Name, wanted: Option<Type>, offset: usize) -> Parsed<Option<Value>> {
        let value = match self.locals.get(name) {
            None => return Ok(None),
            Some(Local::Value(value)) => value,
            Some(Local::Block(_)) => {
                return fail(offset, format_args!("{} is a block, not a value", self.locals.spelling(name)));
            }
        };
        if let Some(wanted) = wanted.filter(|&wanted| wanted != self.func[value].ty) {
            if self.unknown_type() != self.func[value].ty {
                return self.mismatch(offset, &self.locals.spelling(name), self.func[value].ty, wanted);
            }
            self.func[value].ty = wanted;
        }
        Ok(Some(value))
    }

    pub fn is_local(&self, name: &'a str) -> bool {
        self.locals.has_text(name)
    }

    /// The type of an unknown instruction's result, until a use tells.
    pub fn unknown_type(&mut self) -> Type {
        self.intern(Compound::Opaque("unknown".into()))
    }

    fn finish(mut self) -> Parsed<Function> {
        for Forward { used, name, ty, offset } in std::mem::take(&mut self.forwards) {
            let Some(value) = self.look_up(name, ty, offset)? else {
                return fail(offset, format_args!("the value {} is undefined", self.locals.spelling(name)));
            };
            self.func.set_operand(used.user, used.index, value);
        }
        match self.first_mentions.iter().find(|&(block, _)| !self.func.has_block(block)) {
            Some((block, &at)) => fail(at, format_args!("the block `{}` is undefined", self.func.show_block(block))),
            None => Ok(self.func),
        }
    }
}
