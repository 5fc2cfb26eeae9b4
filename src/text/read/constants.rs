//! Constants, each checked against the type written before it.

use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

use super::parser::Parser;
use crate::ir::*;
use crate::text::cursor::{Parsed, fail};
use crate::text::quoting::{canonical, unescape};
use crate::text::spacing::respaced;
use crate::text::{floats, type_name};

pub fn starts_constant(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "none" | "undef" | "poison" | "zeroinitializer" | "c" | "splat" | "asm")
        || matches!(word, "blockaddress" | "dso_local_equivalent" | "no_cfi" | "ptrauth" | "icmp" | "fcmp")
        || matches!(word.get(..3), Some("u0x" | "s0x"))
        || Op::from_name(word).is_some()
}

fn integer(width: u32, literal: &str) -> Option<Int> {
    if let Ok(small) = literal.parse() {
        return Some(if width <= 64 { Int::new(width, small as u64) } else { Int::signed(width, small) });
    }
    match literal.split_once("0x") {
        Some((sign @ ("u" | "s"), digits)) => {
            // LLVM takes the highest bit that is set for the sign.
            let bits = BigUint::parse_bytes(digits.as_bytes(), 16)?;
            let own_width = if sign == "s" { u32::try_from(bits.bits()).ok()?.max(1) } else { width };
            Some(Int::from_unsigned(own_width, &bits).sext_or_trunc(width))
        }
        // Past this length digits cannot matter, and reading them takes quadratic time.
        _ if literal.len() > width as usize / 3 + 64 => None,
        _ => Some(Int::from_signed(width, &literal.parse::<BigInt>().ok()?)),
    }
}

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Parsed<(Type, Constant)> {
        let ty = self.storable_type()?;
        Ok((ty, self.constant(ty)?))
    }

    pub fn constant(&mut self, ty: Type) -> Parsed<Constant> {
        let start = self.at;
        let constant = match self.peek() {
            b'0'..=b'9' | b'-' | b'+' => self.numeral(ty),
            b'@' => self.global_address(ty)?,
            b'[' | b'{' | b'<' => self.aggregate(ty)?,
            _ if starts_constant(self.peek_word()) => self.constant_by_keyword(ty)?,
            _ => return self.expected("a value"),
        };
        let Some(constant) = constant else {
            let ty = type_name(self.ctx, ty);
            return fail(start, format_args!("type mismatch: this is not a constant of type `{ty}`"));
        };
        Ok(constant)
    }

    // Each of the following gives `None` if the constant does not fit the type.

    fn numeral(&mut self, ty: Type) -> Option<Constant> {
        match ty {
            Type::Int(width) => integer(width, self.word()).map(Constant::Int),
            Type::Float(kind) => floats::parse(kind, self.token()).map(Constant::Float),
            _ => None,
        }
    }

    pub fn global_id(&mut self) -> Parsed<GlobalId> {
        let (start, name) = (self.at, self.name(b'@')?);
        match self.ctx.global_ids.get(&*canonical(name)) {
            Some(&id) => Ok(id),
            None => fail(start, format_args!("`@{name}` is undefined")),
        }
    }

    fn global_address(&mut self, ty: Type) -> Parsed<Option<Constant>> {
        let id = self.global_id()?;
        // Initializers are read before any global's address space is known.
        let fits = self.ctx.globals.get(id).map_or(ty.is_ptr(), |global| ty == Type::Ptr(global.address_space));
        Ok(fits.then_some(Constant::Global(id)))
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Option<Constant>> {
        let is_packed = self.starts_struct() && self.eat(b'<');
        let open = self.peek();
        let members = self.list(&[open, open + 2], Self::typed_constant)?;
        if is_packed {
            self.expect(b'>')?;
        }
        let mut types = members.iter().map(|member| member.0);
        let fits = match (open, self.ctx.types.compound(ty)) {
            (b'{', Some(Compound::Struct { fields, packed, .. })) => {
                *packed == is_packed && types.eq(fields.iter().copied())
            }
            (b'[', Some(&Compound::Array { len, element })) => {
                members.len() as u64 == len && types.all(|ty| ty == element)
            }
            (b'<', Some(&Compound::Vector { len, element, scalable: false })) => {
                members.len() == len as usize && types.all(|ty| ty == element)
            }
            _ => false,
        };
        Ok(fits.then(|| Constant::Aggregate(members.into())))
    }

    fn constant_by_keyword(&mut self, ty: Type) -> Parsed<Option<Constant>> {
        let (start, types) = (self.at, &self.ctx.types);
        match self.word() {
            word @ ("true" | "false") => {
                return Ok((ty == Type::BOOL).then(|| Constant::Int(Int::bool(word == "true"))));
            }
            "null" => return Ok(ty.is_ptr().then_some(Constant::Zero)),
            "zeroinitializer" => return Ok(Some(Constant::zero(ty))),
            "undef" => return Ok(Some(Constant::Undef)),
            "poison" => return Ok(Some(Constant::Poison)),
            "c" => {
                let bytes = unescape(self.string()?);
                let own = self.intern(Compound::Array { len: bytes.len() as u64, element: Type::BYTE });
                return if own == ty {
                    Ok(Some(Constant::Bytes(bytes.into())))
                } else {
                    self.mismatch(start, "this string", own, ty)
                };
            }
            "splat" => {
                let lane = <[_; 1]>::try_from(self.list(b"()", Self::typed_constant)?).ok();
                let lane = lane.filter(|[lane]| types.is_vector(ty) && types.scalar(ty) == lane.0);
                return Ok(lane.map(|[lane]| Constant::Splat(Arc::new(lane))));
            }
            "blockaddress" => return Ok(Some(self.block_address()?).filter(|_| ty.is_ptr())),
            "none" if ty == Type::Token => {}
            "dso_local_equivalent" | "no_cfi" if ty.is_ptr() => drop(self.global_id()?),
            "ptrauth" if ty.is_ptr() => drop(self.list(b"()", Self::typed_constant)?),
            "asm" if ty.is_ptr() => {
                while !self.word().is_empty() {}
                self.string()?;
                self.expect(b',')?;
                self.string()?;
            }
            word if matches!(word.get(1..3), Some("0x")) => {
                return Ok(ty.int_width().and_then(|width| integer(width, word)).map(Constant::Int));
            }
            word => {
                let Some(op) = self.operator(word)? else { return Ok(None) };
                return self.nested(|this| this.expression(op, ty, start));
            }
        }
        Ok(Some(self.opaque(start)))
    }

    /// What has been consumed from `start` on, as a constant that is kept as text.
    pub fn opaque(&self, start: usize) -> Constant {
        Constant::Opaque(respaced(self.since(start)).into())
    }

    fn block_address(&mut self) -> Parsed<Constant> {
        self.expect(b'(')?;
        let function = self.global_id()?;
        self.expect(b',')?;
        let (offset, label) = (self.at, self.name(b'%')?);
        self.expect(b')')?;
        let mut taken = self.tables.taken_addresses.lock().expect("no thread panicked");
        taken.entry(function).or_default().insert(offset, label.into());
        Ok(Constant::BlockAddress(Arc::new((function, label.into()))))
    }

    /// The operator that `opcode` begins, and its flags. This consumes any flags and predicate.
    #[inline]
    pub fn operator(&mut self, opcode: &str) -> Parsed<Option<(Op, Flags)>> {
        Ok(Some(match opcode {
            "icmp" => {
                let flags = self.flags();
                (Op::ICmp(self.keyword("a predicate of `icmp`", IntPred::from_name)?), flags)
            }
            "fcmp" => {
                let flags = self.flags();
                (Op::FCmp(self.keyword("a predicate of `fcmp`", FloatPred::from_name)?), flags)
            }
            _ => match Op::from_name(opcode) {
                Some(op) if op.is_pure() || op == Op::Phi => (op, self.flags()),
                Some(op) => (op, Flags::empty()),
                None => return Ok(None),
            },
        }))
    }

    #[inline]
    pub fn flags(&mut self) -> Flags {
        let mut flags = Flags::empty();
        // Most often a type comes next, and its second letter is that of no flag.
        while self.peek().is_ascii_lowercase()
            && !matches!(self.byte(self.at + 1), b'0'..=b'9' | b't')
            && let Some(flag) = Flags::from_spelling(self.peek_word())
        {
            self.word();
            flags |= flag;
        }
        flags
    }

    fn expression(&mut self, (op, flags): (Op, Flags), ty: Type, start: usize) -> Parsed<Option<Constant>> {
        // `inrange` limits what may be accessed through the result. It is not modelled.
        let mut in_range = self.eat_word("inrange");
        if in_range {
            self.skip_arguments()?;
        }
        self.expect(b'(')?;
        let source = if op == Op::Gep { Some(self.ty()?) } else { None };
        let mut operands = Vec::new();
        while operands.is_empty() && source.is_none() || self.eat(b',') {
            in_range |= self.eat_word("inrange");
            operands.push(self.typed_constant()?);
        }
        let result = if self.eat_word("to") { self.ty()? } else { ty };
        self.expect(b')')?;
        let types: Vec<Type> = operands.iter().map(|operand| operand.0).collect();
        let indices = operands.iter().skip(1).map(|operand| Some(&operand.1));
        let fits = result == ty
            && self.ctx.is_well_typed(op, &source.map_or(Detail::None, Detail::Gep), &types, ty)
            && source.is_none_or(|source| self.ctx.types.can_index(source, indices));
        let modelled = || Constant::Expr(Arc::new(ConstExpr { op, flags, source, operands }));
        Ok(fits.then(|| if in_range { self.opaque(start) } else { modelled() }))
    }
}
