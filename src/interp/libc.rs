//! The C library calls that small programs make.

use super::intrinsics::scalar;
use super::machine::Machine;
use super::memory::{Byte, Kind, Pointer};
use super::numerals::{self, Numeral};
use super::{Stop, Val, undefined, unsupported};
use crate::ir::{FloatKind, Int, Type};

/// The most bytes that a run may write to one stream.
pub(super) const MAX_OUTPUT: usize = 64 << 20;
const ERANGE: u64 = 34;

/// What a function gives back, before it has the type that the module declares.
enum Reply {
    Nothing,
    Number(i64),
    Address(Option<Pointer>),
}

impl Machine<'_, '_> {
    /// `None` for a function that the interpreter does not have.
    pub(super) fn library(&mut self, name: &str, ty: Type, types: &[Type], args: &[Val]) -> Result<Option<Val>, Stop> {
        if let Some(number) = self.read_number(name.trim_start_matches("__isoc23_"), ty, args)? {
            return Ok(Some(Val::Bits(number)));
        }
        if let ("vprintf" | "vfprintf" | "vsprintf" | "vsnprintf", [fixed @ .., list]) = (name, args) {
            let args = [fixed, &self.remaining(list)?].concat();
            return self.library(&name[1..], ty, types, &args);
        }
        if let Type::Float(_) = ty {
            let operands: Option<Vec<_>> =
                args.iter().zip(types).map(|(arg, &it)| arg.bits("").ok().filter(|_| it == ty)).collect();
            let named = |name| scalar(name, ty, ty, operands.as_ref()?);
            return Ok(named(name).or_else(|| named(name.strip_suffix('f')?)).map(Val::Bits));
        }
        let mut reply = None;
        for family in [Self::process, Self::heap, Self::output, Self::strings] {
            if reply.is_none() {
                reply = family(self, name, args)?;
            }
        }
        Ok(Some(match (reply, ty) {
            (None, _) => return Ok(None),
            (_, Type::Void) => Val::Poison,
            (Some(Reply::Number(number)), Type::Int(width)) => Val::Bits(Int::signed(width, number)),
            (Some(Reply::Address(pointer)), Type::Ptr(_)) => pointer.map_or(Val::NULL, Val::Ptr),
            _ => return Err(undefined(format_args!("@{name} is declared with another type"))),
        }))
    }

    fn process(&mut self, name: &str, args: &[Val]) -> Result<Option<Reply>, Stop> {
        match (name, args) {
            ("exit" | "_exit" | "_Exit", [status]) => {
                if name != "exit" {
                    self.at_exit.clear();
                }
                Err(Stop::Exit(status.size("an exit status")? as i32))
            }
            // Where only one function is run, these are calls like any unknown one.
            ("atexit" | "__cxa_atexit", [function, rest @ ..]) if !self.options.open_world => {
                self.at_exit.push((function.clone(), rest.iter().take(1).cloned().collect()));
                Ok(Some(Reply::Number(0)))
            }
            ("__cxa_guard_acquire", [guard]) => Ok(Some(Reply::Number((self.data(guard, 1)? == [0]).into()))),
            ("__cxa_guard_release", [guard]) => {
                self.store(Type::BYTE, guard.pointer("a guard")?, &Val::word(8, 1)).map(|()| Some(Reply::Nothing))
            }
            ("__errno_location", []) => Ok(Some(Reply::Address(Some(self.program.errno)))),
            ("abort" | "__assert_fail" | "__stack_chk_fail", _) => Err(Stop::Abort),
            ("abs" | "labs" | "llabs", [int]) => Ok(int.bits("an argument")?.abs().to_i64().map(Reply::Number)),
            ("setjmp" | "_setjmp" | "longjmp" | "_longjmp" | "__cxa_throw", _) => {
                Err(unsupported(format_args!("@{name}")))
            }
            _ => Ok(None),
        }
    }

    fn heap(&mut self, name: &str, args: &[Val]) -> Result<Option<Reply>, Stop> {
        let (size, align, fill) = match (name, args) {
            ("free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm", [pointer, ..]) => {
                let pointer = pointer.pointer("what is freed")?;
                if pointer.address != 0 {
                    self.memory.free(pointer)?;
                }
                return Ok(Some(Reply::Nothing));
            }
            ("malloc" | "_Znwm" | "_Znam", [size]) | ("realloc", [_, size]) => (size.size("a size")?, 1, Byte::Undef),
            ("calloc", [count, size]) => {
                (count.size("a count")?.saturating_mul(size.size("a size")?), 1, Byte::plain(0))
            }
            ("aligned_alloc", [align, size]) => (size.size("a size")?, align.size("an alignment")?, Byte::Undef),
            _ => return Ok(None),
        };
        let pointer = self.memory.allocate(Kind::Heap, size, align, fill)?;
        self.spend(size / 64)?;
        if name == "realloc"
            && let old @ Pointer { address: 1.., .. } = args[0].pointer("what is reallocated")?
        {
            let bytes = self.memory.free(old)?;
            let kept = bytes.len().min(size as usize);
            self.memory.bytes_mut(self.ctx, pointer, kept as u64)?.copy_from_slice(&bytes[..kept]);
        }
        Ok(Some(Reply::Address(Some(pointer))))
    }

    fn output(&mut self, name: &str, args: &[Val]) -> Result<Option<Reply>, Stop> {
        let (text, stream) = match (name, args) {
            ("fflush", _) => return Ok(Some(Reply::Number(0))),
            ("printf", [format, rest @ ..]) => (self.format(format, rest)?, None),
            ("fprintf", [stream, format, rest @ ..]) => (self.format(format, rest)?, Some(stream)),
            ("puts", [text]) => ([self.string(text, u64::MAX)?, vec![b'\n']].concat(), None),
            ("fputs", [text, stream]) => (self.string(text, u64::MAX)?, Some(stream)),
            ("putchar" | "putc" | "fputc", [byte, stream @ ..]) => {
                (vec![byte.size("a character")? as u8], stream.first())
            }
            ("fwrite", [data, size, count, stream]) => {
                (self.data(data, size.size("a size")?.saturating_mul(count.size("a count")?))?, Some(stream))
            }
            ("sprintf", [to, format, rest @ ..]) | ("snprintf", [to, _, format, rest @ ..]) => {
                let text = self.format(format, rest)?;
                let room = if name == "snprintf" { args[1].size("a size")? } else { u64::MAX };
                if room > 0 {
                    self.put_string(to.pointer("a buffer")?, &text[..text.len().min(room as usize - 1)])?;
                }
                return Ok(Some(Reply::Number(text.len() as i64)));
            }
            _ => return Ok(None),
        };
        let stream = stream.map(|stream| stream.pointer("a stream")).transpose()?;
        let is = |name: &str| self.ctx.global_ids.get(name).is_some_and(|&id| self.program.addresses[id] == stream);
        let stream = match stream {
            Some(_) if is("stderr") => &mut self.stderr,
            Some(_) if !is("stdout") => return Err(unsupported("files")),
            _ => &mut self.stdout,
        };
        if stream.len() + text.len() > MAX_OUTPUT {
            return Err(Stop::OutOfMemory);
        }
        stream.extend(&text);
        Ok(Some(Reply::Number(match name {
            "putchar" | "putc" | "fputc" => text[0].into(),
            "fwrite" => args[2].size("a count")? as i64,
            _ => text.len() as i64,
        })))
    }

    fn strings(&mut self, name: &str, args: &[Val]) -> Result<Option<Reply>, Stop> {
        let limit = args.get(2).and_then(|limit| limit.size("").ok()).unwrap_or(u64::MAX);
        let first = || args[0].pointer("an argument");
        let found =
            |at: Option<usize>| Ok(Reply::Address(at.zip(Some(first()?)).map(|(at, start)| start.offset(at as u64))));
        let difference = |a: Vec<u8>, b: Vec<u8>| {
            let mut pairs = a.into_iter().chain([0]).zip(b.into_iter().chain([0]));
            Reply::Number(pairs.find(|(a, b)| a != b).map_or(0, |(a, b)| i64::from(a) - i64::from(b)))
        };
        Ok(Some(match (name, args) {
            ("memcpy" | "memmove", [to, from, size]) => {
                self.copy(to, from, size, name == "memmove").and(found(Some(0)))?
            }
            ("memset", [to, byte, size]) => self.fill(to, byte, size).and(found(Some(0)))?,
            ("memcmp" | "bcmp", [a, b, _]) => difference(self.data(a, limit)?, self.data(b, limit)?),
            ("strcmp", [a, b]) | ("strncmp", [a, b, _]) => difference(self.string(a, limit)?, self.string(b, limit)?),
            ("strlen", [text]) => Reply::Number(self.string(text, u64::MAX)?.len() as i64),
            ("strnlen", [text, limit]) => Reply::Number(self.string(text, limit.size("a length")?)?.len() as i64),
            ("memchr", [text, byte, _]) | ("strchr" | "strrchr", [text, byte]) => {
                let text = if name == "memchr" {
                    self.data(text, limit)?
                } else {
                    [self.string(text, limit)?, vec![0]].concat()
                };
                let byte = byte.size("a character")? as u8;
                found(if name == "strrchr" { memchr::memrchr(byte, &text) } else { memchr::memchr(byte, &text) })?
            }
            ("strstr", [text, part]) => {
                found(memchr::memmem::find(&self.string(text, limit)?, &self.string(part, limit)?))?
            }
            ("strcpy" | "strcat", [to, from]) | ("strncat", [to, from, _]) => {
                let start = if name == "strcpy" { 0 } else { self.string(to, u64::MAX)?.len() };
                let text = self.string(from, limit)?;
                self.put_string(first()?.offset(start as u64), &text).and(found(Some(0)))?
            }
            ("strncpy", [_, from, _]) => {
                let text = self.string(from, limit)?.into_iter().chain(std::iter::repeat(0));
                self.memory
                    .bytes_mut(self.ctx, first()?, limit)?
                    .iter_mut()
                    .zip(text)
                    .for_each(|(slot, it)| *slot = Byte::plain(it));
                found(Some(0))?
            }
            ("strdup", [text]) => {
                let bytes: Vec<_> = self.string(text, limit)?.into_iter().chain([0]).map(Byte::plain).collect();
                Reply::Address(Some(self.allocate_copy(Kind::Heap, 1, &bytes)?))
            }
            ("strspn" | "strcspn" | "strpbrk", [text, set]) => {
                let (text, set) = (self.string(text, limit)?, self.string(set, limit)?);
                let end = text.iter().position(|byte| set.contains(byte) != (name == "strspn"));
                if name == "strpbrk" { found(end)? } else { Reply::Number(end.unwrap_or(text.len()) as i64) }
            }
            _ => return Ok(None),
        }))
    }

    /// `strtol`, `strtod`, `atoi` and their kin.
    fn read_number(&mut self, name: &str, ty: Type, args: &[Val]) -> Result<Option<Int>, Stop> {
        let Numeral { value, length, is_out_of_range } = match (name, ty, args) {
            ("atoi" | "atol" | "atoll", Type::Int(width), [text]) => {
                let numeral = numerals::integer(&self.string(text, u64::MAX)?, 10, 64, true);
                return Ok(Some(numeral.value.sext_or_trunc(width)));
            }
            (
                "strtol" | "strtoll" | "strtoimax" | "strtoul" | "strtoull" | "strtoumax",
                Type::Int(width @ 1..=64),
                [text, _, base],
            ) => {
                let base @ (0 | 2..=36) = base.size("a base")? else { return Err(unsupported("this base")) };
                let is_signed = !name.starts_with("strtou");
                numerals::integer(&self.string(text, u64::MAX)?, base as u32, width, is_signed)
            }
            ("atof", Type::Float(kind @ FloatKind::Double), [text])
            | ("strtod" | "strtof", Type::Float(kind @ (FloatKind::Float | FloatKind::Double)), [text, _]) => {
                let numeral = numerals::float(&self.string(text, u64::MAX)?, kind == FloatKind::Float);
                numeral.ok_or_else(|| unsupported("a hexadecimal float in a string"))?
            }
            _ => return Ok(None),
        };
        if let Some(end @ Pointer { address: 1.., .. }) = args.get(1).map(|end| end.pointer("an end")).transpose()? {
            self.store(Type::PTR, end, &Val::Ptr(args[0].pointer("a string")?.offset(length as u64)))?;
        }
        if is_out_of_range {
            self.store(Type::Int(32), self.program.errno, &Val::word(32, ERANGE))?;
        }
        Ok(Some(value))
    }

    fn data(&mut self, start: &Val, size: u64) -> Result<Vec<u8>, Stop> {
        if size == 0 {
            return Ok(Vec::new());
        }
        let bytes = self.memory.bytes(self.ctx, start.pointer("a buffer")?, size)?;
        let data = bytes.iter().map(|&byte| known(byte, &mut self.choices.unspecified)).collect();
        self.spend(size / 64).and(data)
    }

    /// The bytes before the next zero, but no more than `limit`.
    pub(super) fn string(&mut self, start: &Val, limit: u64) -> Result<Vec<u8>, Stop> {
        let bytes = self.memory.rest(self.ctx, start.pointer("a string")?)?;
        let len = bytes.iter().take(limit as usize).position(|byte| matches!(byte, Byte::Data(0, _) | Byte::Undef));
        let mut text = self.data(start, len.map_or(limit.min(bytes.len() as u64 + 1), |len| len as u64 + 1))?;
        text.truncate(len.unwrap_or(text.len()));
        Ok(text)
    }

    fn put_string(&mut self, to: Pointer, text: &[u8]) -> Result<(), Stop> {
        let slots = self.memory.bytes_mut(self.ctx, to, text.len() as u64 + 1)?;
        slots.iter_mut().zip(text.iter().chain(&[0])).for_each(|(slot, &byte)| *slot = Byte::plain(byte));
        Ok(())
    }
}

fn known(byte: Byte, unspecified: &mut bool) -> Result<u8, Stop> {
    *unspecified |= byte == Byte::Undef;
    match byte {
        Byte::Data(bits, _) => Ok(bits),
        Byte::Undef => Ok(0),
        Byte::Poison => Err(undefined("the C library reads poison")),
    }
}
