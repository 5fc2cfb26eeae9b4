//! The object that a pointer points into.

use smallvec::{SmallVec, smallvec};

use super::{Aliases, global_and_offset};
use crate::ir::{Attr, CastOp, Detail, GlobalId, GlobalKind, ModRef, Op, Value};

/// How many pointers are looked at to find an object behind phis and selects.
const MAX_SOURCES: usize = 24;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Object {
    /// An `alloca`, a `noalias` result, or a `noalias` or `byval` argument.
    Local(Value),
    /// A variable or a function, but no alias.
    Global(GlobalId),
    /// Whatever a plain argument points into.
    Passed,
    /// Whatever a pointer from memory, a call or an integer points into: something that escaped.
    Escaped,
    Unknown,
}

impl Aliases<'_> {
    pub(super) fn object(&self, pointer: Value) -> Object {
        let func = self.func;
        let mut sources: SmallVec<[Value; MAX_SOURCES]> = smallvec![pointer];
        let (mut next, mut found) = (0, None);
        while let Some(&source) = sources.get(next) {
            next += 1;
            let inputs = match func[source].op {
                Op::Gep | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) => &func.operands(source)[..1],
                _ if let Some(index) = func.forwarded_pointer(source) => &func.operands(source)[index..=index],
                Op::Select => &func.operands(source)[1..],
                Op::Phi => func.operands(source),
                _ => {
                    found = Some(match (found, self.object_at(source)) {
                        (None, object) => object,
                        (Some(old), new) if old == new => old,
                        (Some(Object::Local(_)), _) | (_, Object::Local(_)) => return Object::Unknown,
                        _ => Object::Escaped,
                    });
                    continue;
                }
            };
            for &input in inputs {
                if sources.len() == MAX_SOURCES {
                    return Object::Unknown;
                }
                if !sources.contains(&input) {
                    sources.push(input);
                }
            }
        }
        found.unwrap_or(Object::Unknown)
    }

    /// The object of a pointer that is derived from no other in plain sight.
    fn object_at(&self, source: Value) -> Object {
        let func = self.func;
        match func[source].op {
            Op::Alloca => Object::Local(source),
            // A coroutine's caller runs while it is suspended, and its frame will hold its slots.
            Op::Arg | Op::Call | Op::Invoke if func.signature().attrs.has(Attr::PRESPLITCOROUTINE) => Object::Escaped,
            Op::Arg if func.arg_attrs(source).is_some_and(|it| it.has(Attr::NOALIAS | Attr::BYVAL)) => {
                Object::Local(source)
            }
            Op::Arg => Object::Passed,
            Op::Call | Op::Invoke if func.result_attrs(source).contains(Attr::NOALIAS) => Object::Local(source),
            _ => match func.as_constant(source).and_then(|constant| global_and_offset(&func.ctx, constant)) {
                Some((id, _)) if !matches!(func.ctx.globals[id].kind, GlobalKind::Alias(_)) => Object::Global(id),
                _ => Object::Escaped,
            },
        }
    }

    pub(super) fn are_distinct(&self, a: Object, b: Object) -> bool {
        use Object::*;
        match (a, b) {
            (Local(_) | Global(_), Local(_) | Global(_)) => a != b,
            (Local(_), Passed) | (Passed, Local(_)) => true,
            (local, Escaped) | (Escaped, local) => self.is_hidden(local),
            _ => false,
        }
    }

    /// Whether nothing writes the object while the function runs.
    pub(super) fn is_read_only(&self, object: Object) -> bool {
        match object {
            Object::Global(id) => self.func.ctx.globals[id].variable().is_some_and(|variable| variable.constant),
            Object::Local(local) => self
                .func
                .arg_attrs(local)
                .is_some_and(|attrs| attrs.has(Attr::NOALIAS) && !attrs.memory.anywhere().contains(ModRef::WRITE)),
            _ => false,
        }
    }

    pub(super) fn size_of(&self, object: Object) -> Option<u64> {
        let func = self.func;
        match object {
            Object::Global(id) => {
                let global = &func.ctx.globals[id];
                let variable = global.variable().filter(|it| it.initializer.is_some() && !global.interposable)?;
                func.ctx.size_of(variable.ty)
            }
            Object::Local(local) => {
                let Detail::Alloca(alloca) = &func[local].detail else { return None };
                let count = func.operands(local).first().map_or(Some(1), |&count| func.as_int(count)?.to_u64());
                func.ctx.size_of(alloca.ty)?.checked_mul(count?)
            }
            _ => None,
        }
    }
}
