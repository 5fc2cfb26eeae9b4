//! The allocators of C and C++, and what new memory holds.

use super::{Attr, Function, Inst, MemoryEffects, ModRef, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fresh {
    Uninitialized,
    Zeroed,
}

/// A function of the standard library that returns a new block of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// `malloc` and `aligned_alloc`.
    Malloc,
    Calloc,
    /// `operator new` and `new[]`, which may call a handler that does anything.
    New,
}

impl Allocator {
    /// For a declaration. A definition in the module is only a namesake.
    pub fn declared_as(name: &str, result: Type, params: &[Type]) -> Option<Allocator> {
        // The mangled names go on with the type of the size, and perhaps an alignment and `nothrow`.
        let after_new = ["_Znwm", "_Znam", "_Znwj", "_Znaj"].iter().find_map(|start| name.strip_prefix(start));
        let options = after_new.map(|rest| rest.strip_prefix("St11align_val_t").unwrap_or(rest));
        match (name, params) {
            _ if result != Type::PTR => None,
            ("malloc", [Type::Int(_)]) | ("aligned_alloc", [Type::Int(_), Type::Int(_)]) => Some(Allocator::Malloc),
            ("calloc", [Type::Int(_), Type::Int(_)]) => Some(Allocator::Calloc),
            (_, [Type::Int(_), ..]) if matches!(options, Some("" | "RKSt9nothrow_t")) => Some(Allocator::New),
            _ => None,
        }
    }

    pub(super) fn memory_effects(self) -> MemoryEffects {
        match self {
            Allocator::New => MemoryEffects::default(),
            _ => MemoryEffects {
                args: ModRef::empty(),
                inaccessible: ModRef::all(),
                other: ModRef::WRITE,
                only_errno: true,
            },
        }
    }
}

impl Function {
    /// The allocator that `inst` calls, unless `nobuiltin` says that its name means nothing.
    pub(super) fn allocator(&self, inst: Inst) -> Option<Allocator> {
        let allocator = self.callee_signature(inst)?.allocator?;
        let attrs = self.call_attrs(inst);
        let is_builtin = attrs.contains(Attr::BUILTIN) || !attrs.contains(Attr::NOBUILTIN);
        (is_builtin && !self.signature().attrs.has(Attr::NOBUILTIN)).then_some(allocator)
    }

    /// What the memory holds that `inst` allocates.
    pub fn fresh_memory(&self, inst: Inst) -> Option<Fresh> {
        let attrs = self.call_attrs(inst);
        match self.allocator(inst) {
            _ if self[inst].op == Op::Alloca => Some(Fresh::Uninitialized),
            Some(Allocator::Calloc) => Some(Fresh::Zeroed),
            Some(_) => Some(Fresh::Uninitialized),
            None if attrs.contains(Attr::ALLOCATES_ZEROED) => Some(Fresh::Zeroed),
            None => attrs.contains(Attr::ALLOCATES_UNINITIALIZED).then_some(Fresh::Uninitialized),
        }
    }
}
