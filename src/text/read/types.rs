//! Types, and the definitions of named ones.

use rustc_hash::FxHashMap;
use smol_str::{SmolStr, format_smolstr};

use super::parser::{Parser, Tables};
use super::scan::Entry;
use crate::ir::{Compound, Context, FloatKind, Type};
use crate::text::cursor::{Cursor, Parsed, fail};
use crate::text::quoting::canonical;
use crate::text::spacing::respaced;

const MAX_WIDTH: u32 = 1 << 23;

#[inline]
fn simple_type(word: &str) -> Option<Type> {
    Some(match word {
        "ptr" => Type::PTR,
        "i32" => Type::Int(32),
        "i64" => Type::Int(64),
        "void" => Type::Void,
        "label" => Type::Label,
        "metadata" => Type::Metadata,
        "token" => Type::Token,
        _ => match word.strip_prefix('i') {
            Some(width) => Type::Int(width.parse().ok()?),
            None => Type::Float(FloatKind::from_name(word)?),
        },
    })
}

#[inline]
fn ends_type(next: &[u8; 2]) -> bool {
    matches!(next, [b',', _] | [b' ', b'%' | b'0'..=b'9' | b'n' | b'@'])
}

pub fn starts_type(word: &str) -> bool {
    simple_type(word).is_some() || matches!(word, "target" | "x86_amx" | "x86_mmx")
}

impl Parser<'_> {
    #[inline]
    pub fn ty(&mut self) -> Parsed<Type> {
        // The commonest types, where what follows cannot be a part of them.
        let (ty, length) = match self.text.as_bytes()[self.at..].first_chunk::<5>() {
            Some([b'p', b't', b'r', rest @ ..]) if ends_type(rest) => (Type::PTR, 3),
            Some([b'i', b'3', b'2', rest @ ..]) if ends_type(rest) => (Type::Int(32), 3),
            Some([b'i', b'6', b'4', rest @ ..]) if ends_type(rest) => (Type::Int(64), 3),
            Some(&[b'i', digit @ (b'1' | b'8'), first, second, _]) if ends_type(&[first, second]) => {
                (Type::Int((digit - b'0').into()), 2)
            }
            _ => return self.any_type(),
        };
        let end = self.at + length;
        self.advance_to(end);
        Ok(ty)
    }

    fn any_type(&mut self) -> Parsed<Type> {
        let (start, word) = (self.at, self.peek_word());
        let ty = match simple_type(word) {
            Some(Type::Int(width)) if !(1..=MAX_WIDTH).contains(&width) => {
                return fail(start, format_args!("an integer has from 1 to {MAX_WIDTH} bits"));
            }
            Some(ty) => {
                self.advance_to(start + word.len());
                ty
            }
            None => self.compound_type()?,
        };
        if matches!(self.peek(), b'(' | b'*' | b'a') { self.type_suffix(ty, start) } else { Ok(ty) }
    }

    fn type_suffix(&mut self, mut ty: Type, start: usize) -> Parsed<Type> {
        if ty == Type::PTR {
            ty = Type::Ptr(self.address_space()?.unwrap_or(0));
        }
        if self.peek() == b'(' {
            let params = self.list(b"()", |this| if this.eat_word("...") { Ok(None) } else { this.ty().map(Some) })?;
            let variadic = params.last() == Some(&None);
            ty = self.intern(Compound::Function {
                result: ty,
                params: params.into_iter().flatten().collect(),
                variadic,
            });
        }
        self.refuse_typed_pointer(start)?;
        Ok(ty)
    }

    fn refuse_typed_pointer(&self, start: usize) -> Parsed<()> {
        let mut ahead = self.cursor;
        if ahead.eat_word("addrspace") {
            ahead.skip_arguments()?;
        }
        if ahead.peek() != b'*' {
            return Ok(());
        }
        let advice = "upgrade the file with `opt -S old.ll -o new.ll` from LLVM 17 or newer";
        fail(start, format_args!("typed pointers, as LLVM 14 and older write them, are not supported; {advice}"))
    }

    pub fn address_space(&mut self) -> Parsed<Option<u32>> {
        if !self.eat_word("addrspace") {
            return Ok(None);
        }
        self.expect(b'(')?;
        let (start, spaces) = (self.at, &self.tables.spaces);
        let space = match self.peek() {
            b'"' => match self.string()? {
                "A" => spaces.allocas,
                "G" => spaces.globals,
                "P" => spaces.programs,
                _ => return fail(start, "unknown address space"),
            },
            _ => self.number()?,
        };
        self.expect(b')')?;
        Ok(Some(space))
    }

    fn compound_type(&mut self) -> Parsed<Type> {
        let start = self.at;
        let compound = match self.peek() {
            b'%' => return self.named_type(),
            _ if self.starts_struct() => self.struct_type(None)?,
            b'[' | b'<' => self.nested(Self::sequence_type)?,
            _ if starts_type(self.peek_word()) => {
                if self.word() == "target" {
                    self.skip_arguments()?;
                }
                Compound::Opaque(respaced(self.since(start)).into())
            }
            _ => return self.expected("a type"),
        };
        Ok(self.intern(compound))
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let (start, name) = (self.at, self.name(b'%')?);
        let Some(&(ty, levels)) = self.tables.types.get(&*canonical(name)) else {
            self.refuse_typed_pointer(start)?;
            return fail(start, format_args!("the type `%{name}` is undefined, or contains itself"));
        };
        self.reach(levels, start)?;
        Ok(ty)
    }

    pub fn starts_struct(&self) -> bool {
        let mut ahead = self.cursor;
        ahead.eat(b'<');
        ahead.peek() == b'{'
    }

    fn struct_type(&mut self, name: Option<SmolStr>) -> Parsed<Compound> {
        let packed = self.eat(b'<');
        let fields = self.list(b"{}", Self::storable_type)?;
        if packed {
            self.expect(b'>')?;
        }
        Ok(Compound::Struct { name, fields, packed })
    }

    fn sequence_type(&mut self) -> Parsed<Compound> {
        let start = self.at;
        if self.eat(b'[') {
            let len = self.number()?;
            self.expect_word("x")?;
            let element = self.storable_type()?;
            return self.expect(b']').map(|()| Compound::Array { len, element });
        }
        self.expect(b'<')?;
        let scalable = self.attempt(|ahead| ahead.eat_word("vscale") && ahead.eat_word("x"));
        let len = self.number()?;
        self.expect_word("x")?;
        let element = self.storable_type()?;
        if len == 0 || !matches!(self.ctx.types.compound(element), None | Some(Compound::Opaque(_))) {
            return fail(start, "a vector holds one or more integers, floats or pointers");
        }
        self.expect(b'>').map(|()| Compound::Vector { len, element, scalable })
    }

    /// Tokens count, as intrinsics return them in structs.
    #[inline]
    pub fn storable_type(&mut self) -> Parsed<Type> {
        let (start, ty) = (self.at, self.ty()?);
        if matches!(ty, Type::Ptr(_) | Type::Int(_) | Type::Token) || self.ctx.types.is_storable(ty) {
            return Ok(ty);
        }
        fail(start, format_args!("no value can have the type `{}`", self.since(start)))
    }

    /// What a function returns; in a call, the whole function type may stand there.
    pub fn result_type(&mut self) -> Parsed<Type> {
        match (self.at, self.ty()?) {
            (start, Type::Label | Type::Metadata) => {
                fail(start, format_args!("no function can return `{}`", self.since(start)))
            }
            (_, ty) => Ok(ty),
        }
    }

    fn type_definition(&mut self) -> Parsed<(Type, usize)> {
        let name = format_smolstr!("%{}", canonical(self.name(b'%')?));
        self.expect(b'=')?;
        self.expect_word("type")?;
        let ty = if self.eat_word("opaque") {
            self.ctx.types.intern(Compound::Opaque(name))
        } else if self.starts_struct() {
            self.ctx.types.intern(self.struct_type(Some(name))?)
        } else {
            self.ty()?
        };
        Ok((ty, self.deepest))
    }
}

/// Defines each named type after those that it mentions, in a depth-first walk.
pub fn define_all(ctx: &Context, tables: &mut Tables, entries: &[Entry]) -> Parsed<()> {
    let mut waiting = FxHashMap::default();
    for entry in entries {
        let name = entry.cursor(&ctx.source).name(b'%')?;
        if waiting.insert(canonical(name), entry).is_some() {
            return fail(entry.name as usize, format_args!("the type `%{name}` is defined twice"));
        }
    }
    // The first name that a definition mentions is its own, so each is also the root of a walk.
    let mut stack: Vec<(Cursor, Option<&Entry>)> =
        entries.iter().rev().map(|it| (it.cursor(&ctx.source), None)).collect();
    while let Some((cursor, entry)) = stack.last_mut() {
        if !cursor.is_done() {
            let mentioned = cursor.token().strip_prefix('%').and_then(|name| waiting.remove(&canonical(name)));
            stack.extend(mentioned.map(|entry| (entry.cursor(&ctx.source), Some(entry))));
            continue;
        }
        if let Some(entry) = entry {
            let defined = Parser::new(ctx, tables).whole(entry, Parser::type_definition)?;
            tables.types.insert(canonical(entry.cursor(&ctx.source).name(b'%')?).into(), defined);
        }
        stack.pop();
    }
    Ok(())
}
