//! Whether a load may run where it did not.

use cranelift_entity::EntitySet;

use super::{Address, Aliases, Location, Object, global_and_offset};
use crate::ir::{Attr, Block, Detail, Function, Inst, Op, Value};

impl Aliases<'_> {
    /// Whether the bytes of a load can be read, with its alignment, at the end of `block`.
    pub fn is_safe_to_load(&self, load: Inst, block: Block) -> bool {
        let Location { pointer, size, .. } = Location::of(self.func, load);
        let Address { base, offset } = self.address(pointer);
        let end = u64::try_from(offset).ok().zip(size).and_then(|(offset, size)| offset.checked_add(size));
        let needed = self.func[load].access().and_then(|access| access.align_log2).map(u32::from);
        end.zip(self.readable_bytes(base, block)).is_some_and(|(end, readable)| end <= readable)
            && needed.is_some_and(|needed| needed <= self.align_log2(base).min(offset.trailing_zeros()))
            && self.only_steps_forward(pointer, base)
    }

    /// Whether a stack slot is there for the whole run of the function. `llvm.stackrestore` may
    /// free any other, and a call the one that it is passed as `inalloca`.
    pub(super) fn is_static_slot(&self, slot: Inst) -> bool {
        matches!(&self.func[slot].detail, Detail::Alloca(alloca) if alloca.keywords.is_empty())
            && self.func.block_of(slot) == Some(self.func.entry())
            && self.size_of(Object::Local(slot)).is_some()
    }

    /// How many bytes from `base` on are there at the end of `block`.
    fn readable_bytes(&self, base: Value, block: Block) -> Option<u64> {
        let func = self.func;
        match func[base].op {
            // The attribute speaks of the moment of the call: C++ lets a callee delete its referent.
            Op::Arg => {
                let bytes = func.arg_attrs(base)?.argument("dereferenceable")?.parse().ok()?;
                let after_free = self.found.after_free.get_or_init(|| blocks_after_free(func));
                (!after_free.contains(block)).then_some(bytes)
            }
            Op::Alloca if self.is_static_slot(base) => self.size_of(Object::Local(base)),
            Op::Const => {
                let (id, offset) = global_and_offset(&func.ctx, func.as_constant(base)?)?;
                self.size_of(Object::Global(id))?.checked_sub(offset.try_into().ok()?)
            }
            _ => None,
        }
    }

    /// How many low bits of `base` are sure to be zero.
    fn align_log2(&self, base: Value) -> u32 {
        let func = self.func;
        let known = || match &func[base].detail {
            Detail::Alloca(alloca) => alloca.align_log2.map(u32::from),
            _ if func[base].op == Op::Arg => {
                func.arg_attrs(base)?.argument("align")?.parse().ok().map(u64::trailing_zeros)
            }
            _ => {
                let (id, offset) = global_and_offset(&func.ctx, func.as_constant(base)?)?;
                Some((func.ctx.globals[id].variable()?.align? | offset as u64).trailing_zeros())
            }
        };
        known().unwrap_or(0)
    }
}

/// The blocks by whose end some memory may have been freed.
fn blocks_after_free(func: &Function) -> EntitySet<Block> {
    let mut after = EntitySet::new();
    if func.signature().attrs.known.contains(Attr::NOFREE | Attr::NOSYNC) {
        return after;
    }
    let mut work: Vec<Block> = func.blocks().filter(|&it| func.insts(it).any(|inst| may_free(func, inst))).collect();
    while let Some(block) = work.pop() {
        if after.insert(block) {
            work.extend(func.succs(block));
        }
    }
    after
}

/// Whether `inst` may free memory, or tell another thread that it may.
fn may_free(func: &Function, inst: Inst) -> bool {
    match func[inst].op {
        Op::Load | Op::Store => !func.synchronization(inst).is_empty(),
        op if op.is_call() => func.may_write(inst) && !func.call_attrs(inst).contains(Attr::NOFREE | Attr::NOSYNC),
        _ => func.may_write(inst),
    }
}
