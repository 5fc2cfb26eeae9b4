//! Global variables, aliases, and the headers of functions.

use smol_str::SmolStr;

use super::attrs::Place;
use super::parser::Parser;
use super::scan::{Entry, Kind};
use crate::ir::*;
use crate::text::cursor::{Cursor, Parsed, fail};
use crate::text::quoting::canonical;
use crate::text::spacing::respaced;

/// What the words before a global's type say.
#[derive(Default)]
struct Linkage {
    external: bool,
    may_be_null: bool,
    may_be_merged: bool,
    dso_local: bool,
    interposable: bool,
    externally_initialized: bool,
    address_space: Option<u32>,
}

impl Linkage {
    fn global(&self, name: SmolStr, address_space: u32, kind: GlobalKind) -> Global {
        Global {
            name,
            address_space,
            may_be_null: self.may_be_null,
            may_be_merged: self.may_be_merged,
            dso_local: self.dso_local,
            interposable: self.interposable,
            kind,
        }
    }
}

/// A parameter, with the offset of its name if it has one.
pub struct Param {
    pub ty: Type,
    attrs: Attrs,
    pub name: Option<usize>,
}

impl Parser<'_> {
    /// Of a definition, only the header is parsed.
    pub fn global(&mut self, entry: &Entry) -> Parsed<(Global, Header)> {
        if entry.kind == Kind::Variable {
            return Ok((self.variable_or_alias()?, Header::default()));
        }
        self.word();
        let mut is_absolute = false;
        while self.peek() == b'!' {
            is_absolute |= self.attachment()?.kind == MdKind::ABSOLUTE_SYMBOL;
        }
        let mut linkage = self.linkage()?;
        linkage.may_be_null |= is_absolute;
        let convention = self.convention()?;
        let result_attrs = self.attrs(Place::BeforeType)?;
        let result = self.result_type()?;
        let name: SmolStr = canonical(self.name(b'@')?).into();
        let before = Span::new(entry.span.start as usize, self.last_end);
        let (params, variadic) = self.params()?;
        let after_params = self.last_end;
        let address_space = self.linkage()?.address_space.unwrap_or(self.tables.spaces.programs);
        let attrs = self.attrs(Place::AfterArguments)?;
        while self.property(&mut linkage)? {}
        let after = Span::new(after_params, self.last_end);
        if entry.kind == Kind::Definition {
            if self.peek() != b'{' {
                return self.expected("`{`");
            }
            let end = self.text.len();
            self.advance_to(end);
        }
        let (params, param_attrs): (Vec<_>, _) = params.into_iter().map(|param| (param.ty, param.attrs)).unzip();
        let builtin = Builtin::from_name(&name);
        let is_declaration = entry.kind != Kind::Definition;
        let allocator = Allocator::declared_as(&name, result, &params).filter(|_| is_declaration);
        let mut signature = Signature {
            convention,
            result,
            params,
            variadic,
            result_attrs,
            param_attrs,
            attrs,
            builtin,
            allocator,
            is_declaration,
        };
        self.add_intrinsic_attributes(&name, &mut signature);
        Ok((linkage.global(name, address_space, GlobalKind::Function(signature)), Header { before, after }))
    }

    /// The parameters, and whether `...` follows them.
    pub fn params(&mut self) -> Parsed<(Vec<Param>, bool)> {
        let mut variadic = false;
        let params = self.list(b"()", |this| {
            variadic = this.attempt(|ahead| ahead.eat_word("...") && ahead.peek() == b')');
            if variadic {
                return Ok(None);
            }
            let ty = if this.eat_word("metadata") { Type::Metadata } else { this.storable_type()? };
            let attrs = this.attrs(Place::BeforeValue)?;
            let name = (this.peek() == b'%').then_some(this.at);
            if name.is_some() {
                this.name(b'%')?;
            }
            Ok(Some(Param { ty, attrs, name }))
        })?;
        Ok((params.into_iter().flatten().collect(), variadic))
    }

    fn linkage(&mut self) -> Parsed<Linkage> {
        let mut linkage = Linkage::default();
        loop {
            match self.peek_word() {
                "external" => linkage.external = true,
                "extern_weak" => (linkage.external, linkage.may_be_null, linkage.interposable) = (true, true, true),
                "weak" | "linkonce" | "common" => linkage.interposable = true,
                "externally_initialized" => linkage.externally_initialized = true,
                "addrspace" => {
                    linkage.address_space = self.address_space()?;
                    continue;
                }
                "dso_local" | "private" | "internal" | "hidden" | "protected" => linkage.dso_local = true,
                "available_externally" | "appending" | "linkonce_odr" | "weak_odr" => {}
                "dso_preemptable" | "default" | "dllimport" | "dllexport" => {}
                "unnamed_addr" | "local_unnamed_addr" => linkage.may_be_merged = true,
                "thread_local" => {}
                _ => return Ok(linkage),
            }
            self.word();
            self.skip_arguments()?;
        }
    }

    /// A calling convention that is not recognized passes for an attribute of the result.
    pub fn convention(&mut self) -> Parsed<SmolStr> {
        let start = self.at;
        if self.eat_word("cc") {
            self.number::<u32>()?;
        } else if self.peek_word().ends_with("cc") {
            self.word();
            self.skip_arguments()?;
        }
        Ok(respaced(self.since(start)).into())
    }

    /// Consumes one thing such as `section ".text"` or `!dbg !3`, if it comes next.
    fn property(&mut self, linkage: &mut Linkage) -> Parsed<bool> {
        match self.peek_word() {
            "" if self.peek() == b'!' => linkage.may_be_null |= self.attachment()?.kind == MdKind::ABSOLUTE_SYMBOL,
            "section" | "partition" | "gc" | "code_model" => {
                self.word();
                self.string()?;
            }
            "prefix" | "prologue" | "personality" => {
                self.word();
                self.typed_constant()?;
            }
            "comdat" => {
                self.word();
                self.skip_arguments()?;
            }
            _ => return Ok(!self.attrs(Place::AfterArguments)?.text.is_empty()),
        }
        Ok(true)
    }

    fn variable_or_alias(&mut self) -> Parsed<Global> {
        let name = canonical(self.name(b'@')?).into();
        self.expect(b'=')?;
        let mut linkage = self.linkage()?;
        let mut address_space = linkage.address_space.unwrap_or(0);
        let is_alias = self.eat_word("alias");
        let mut kind = if is_alias || self.eat_word("ifunc") {
            self.ty()?;
            self.expect(b',')?;
            let (space, target) = self.alias_target()?;
            address_space = space;
            GlobalKind::Alias(is_alias.then_some(target))
        } else {
            let constant = self.eat_word("constant");
            if !constant && !self.eat_word("global") {
                return self.expected("`global` or `constant`");
            }
            let ty = self.storable_type()?;
            let initializer = if linkage.external { None } else { Some(self.constant(ty)?) };
            let externally_initialized = linkage.externally_initialized;
            GlobalKind::Variable(Variable { ty, initializer, constant, externally_initialized, align: None })
        };
        while self.eat(b',') {
            if let GlobalKind::Variable(variable) = &mut kind
                && self.eat_word("align")
            {
                variable.align = Some(1 << self.alignment()?);
            } else if !self.property(&mut linkage)? {
                return self.expected("a property of a global");
            }
        }
        self.attrs(Place::AfterArguments)?;
        Ok(linkage.global(name, address_space, kind))
    }

    /// The address space of an alias, and its target. An expression may stand there without a type.
    fn alias_target(&mut self) -> Parsed<(u32, Constant)> {
        let start = self.cursor;
        let ty = if super::starts_constant(self.peek_word()) {
            // Its type is the last pointer type in it: what it is cast to, or is an offset from.
            while !self.word().is_empty() {}
            self.skip_arguments()?;
            let (mut inside, mut last) = (Cursor::new(&self.text[..self.last_end], start.at), start.at);
            while !inside.is_done() {
                last = if inside.peek_word() == "ptr" { inside.at } else { last };
                inside.token();
            }
            self.advance_to(last);
            let ty = self.ty()?;
            self.cursor = start;
            ty
        } else {
            self.ty()?
        };
        let Type::Ptr(space) = ty else { return start.expected("a pointer") };
        Ok((space, self.constant(ty)?))
    }

    /// The logarithm of the number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Parsed<u8> {
        let start = self.at;
        match self.number::<u64>()? {
            bytes if bytes.is_power_of_two() && bytes <= 1 << 32 => Ok(bytes.trailing_zeros() as u8),
            _ => fail(start, "an alignment is a power of two, up to 4294967296"),
        }
    }
}
