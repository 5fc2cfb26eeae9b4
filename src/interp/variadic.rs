//! Variable arguments.
//!
//! Clang expands `va_arg` itself, into code that reads the target's `va_list`. So all variable
//! arguments are put into one object on the stack, and `va_start` says that the registers are used up.

use super::machine::Machine;
use super::memory::{Byte, Kind, Pointer, decode};
use super::{Stop, Val, undefined, unsupported};
use crate::ir::{Context, Type};

/// The variable arguments of one running call.
pub(super) struct Variadic {
    /// How many frames there are while it is the innermost.
    pub depth: usize,
    start: Pointer,
    /// Each with its address.
    args: Vec<(u64, Val)>,
}

/// What a `va_list` looks like.
struct List {
    size: u64,
    /// The offset of the pointer to the next argument on the stack.
    next: u64,
    /// The offsets of the 32-bit fields that count registers, and their values once none is left.
    counters: &'static [(u64, u64)],
}

impl List {
    /// A module without a triple is taken to be for x86-64.
    fn of(ctx: &Context) -> Result<List, Stop> {
        let has = |part| ctx.triple.contains(part);
        let plain = List { size: pointer_size(ctx), next: 0, counters: &[] };
        match ctx.triple.split('-').next().unwrap_or_default() {
            "" | "x86_64" if !has("windows") => Ok(List { size: 24, next: 8, counters: &[(0, 48), (4, 176)] }),
            "aarch64" if !has("windows") && !has("apple") => {
                Ok(List { size: 32, next: 0, counters: &[(24, 0), (28, 0)] })
            }
            "x86_64" | "aarch64" | "arm64" | "i386" | "i686" | "riscv64" => Ok(plain),
            _ => Err(unsupported("variable arguments on this target")),
        }
    }
}

fn pointer_size(ctx: &Context) -> u64 {
    ctx.size_of(Type::PTR).unwrap_or(8)
}

/// The addresses that an argument takes, if the one before it ends at `free`.
fn slot(ctx: &Context, ty: Type, free: u64) -> (u64, u64) {
    let word = pointer_size(ctx);
    let start = free.next_multiple_of(ctx.align_of(ty).unwrap_or(1).clamp(word, 16.max(word)));
    (start, start + ctx.size_of(ty).unwrap_or(0).next_multiple_of(word))
}

impl Machine<'_, '_> {
    /// Gives the function that has just been entered its variable arguments.
    pub(super) fn pass_variadic(&mut self, types: &[Type], args: &[Val]) -> Result<(), Stop> {
        let size = types.iter().fold(0, |free, &ty| slot(self.ctx, ty, free).1);
        let start = self.memory.allocate(Kind::Stack, size, 16, Byte::Undef)?;
        let (mut placed, mut free) = (Vec::new(), 0);
        for (&ty, arg) in types.iter().zip(args) {
            let (offset, end) = slot(self.ctx, ty, free);
            self.store(ty, start.offset(offset), arg)?;
            placed.push((start.offset(offset).address, arg.clone()));
            free = end;
        }
        self.variadics.push(Variadic { depth: self.frames.len(), start, args: placed });
        Ok(())
    }

    pub(super) fn va_start(&mut self, list: &Val) -> Result<(), Stop> {
        let (list, shape) = (list.pointer("a `va_list`")?, List::of(self.ctx)?);
        let own = self.variadics.last().filter(|variadic| variadic.depth == self.frames.len());
        let start =
            own.ok_or_else(|| unsupported("variable arguments that are `byval`, or that no call has passed"))?.start;
        self.memory.bytes_mut(self.ctx, list, shape.size)?.fill(Byte::plain(0));
        for &(offset, spent) in shape.counters {
            self.store(Type::Int(32), list.offset(offset), &Val::word(32, spent))?;
        }
        self.store(Type::PTR, list.offset(shape.next), &Val::Ptr(start))
    }

    pub(super) fn va_copy(&mut self, to: &Val, from: &Val) -> Result<(), Stop> {
        self.copy(to, from, &Val::word(64, List::of(self.ctx)?.size), false)
    }

    /// The instruction.
    pub(super) fn va_arg(&mut self, list: &Val, ty: Type) -> Result<Val, Stop> {
        let field = list.pointer("a `va_list`")?.offset(List::of(self.ctx)?.next);
        let next = self.load(Type::PTR, field)?.pointer("a `va_list`")?;
        let (address, end) = slot(self.ctx, ty, next.address);
        self.store(Type::PTR, field, &Val::Ptr(Pointer { address: end, ..next }))?;
        self.load(ty, Pointer { address, ..next })
    }

    /// The arguments that are left in a `va_list` that was passed to the C library.
    pub(super) fn remaining(&mut self, list: &Val) -> Result<Vec<Val>, Stop> {
        let (mut next, shape) = (list.pointer("a `va_list`")?, List::of(self.ctx)?);
        // A list that is only a pointer is passed by value.
        if !shape.counters.is_empty() {
            next = self.load(Type::PTR, next.offset(shape.next))?.pointer("a `va_list`")?;
        }
        let variadic = self.variadics.iter().rfind(|variadic| variadic.start.provenance == next.provenance);
        let args = &variadic.ok_or_else(|| undefined("a `va_list` that belongs to no running call"))?.args;
        Ok(args.iter().filter(|(address, _)| *address >= next.address).map(|(_, arg)| arg.clone()).collect())
    }

    fn load(&mut self, ty: Type, pointer: Pointer) -> Result<Val, Stop> {
        let bytes = self.memory.bytes(self.ctx, pointer, self.ctx.store_size(ty).unwrap_or(0))?;
        decode(self.ctx, ty, bytes, &mut self.choices.unspecified)
    }
}
