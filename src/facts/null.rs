//! When a pointer is not null. Like all facts, this holds unless the pointer is poison.

use super::Facts;
use crate::ir::{Attr, CastOp, Flags, Function, Global, GlobalKind, Inst, Int, MdKind, Op, Type, Value};

/// Facts about an address of this width that is not null.
pub fn nonzero(width: u32) -> Facts {
    Facts::unknown(width).excluding(&Int::zero(width))
}

/// Whether no object lies at the null pointer of this type.
pub fn is_no_object(func: &Function, ty: Type) -> bool {
    ty == Type::PTR && !func.signature().attrs.has(Attr::NULL_POINTER_IS_VALID)
}

/// Whether the address of a global is never null. An alias may stand for any address.
pub fn is_never_at(global: &Global) -> bool {
    !global.may_be_null && global.address_space == 0 && !matches!(global.kind, GlobalKind::Alias(_))
}

/// Whether a global, a stack slot or an argument is never null. This rests on no promise that a pass may drop.
pub fn is_never(func: &Function, pointer: Value) -> bool {
    match func[pointer].op {
        Op::Const => func.as_global(pointer).is_some_and(is_never_at),
        Op::Alloca => is_no_object(func, func[pointer].ty),
        _ => func.arg_attrs(pointer).is_some_and(|attrs| is_excluded_by(func, pointer, attrs.known)),
    }
}

/// Whether the attributes of a call or the metadata of a load promise that its result is not null.
pub fn is_promised_away(func: &Function, pointer: Value) -> bool {
    func[pointer].attachment(MdKind::NONNULL).is_some() || is_excluded_by(func, pointer, func.result_attrs(pointer))
}

fn is_excluded_by(func: &Function, pointer: Value, attrs: Attr) -> bool {
    let ty = func[pointer].ty;
    ty.is_ptr() && attrs.contains(Attr::NONNULL) || attrs.contains(Attr::DEREFERENCEABLE) && is_no_object(func, ty)
}

/// The base of an `inbounds` step. Such a step neither leaves null nor arrives there, so either
/// both are null or neither is.
pub fn shared_with(func: &Function, pointer: Value) -> Option<Value> {
    let data = &func[pointer];
    let is_inbounds = data.op == Op::Gep && data.flags.contains(Flags::INBOUNDS);
    (is_inbounds && is_no_object(func, data.ty)).then(|| func.operand(pointer, 0))
}

/// The pointer whose whole address the integer `value` is.
pub fn address_of(func: &Function, value: Value) -> Option<Value> {
    let pointer = (func[value].op == Op::Cast(CastOp::PtrToInt)).then(|| func.operand(value, 0))?;
    (func[pointer].ty == Type::PTR && func[value].ty == Type::Int(func.ctx.layout.pointer(0).bits)).then_some(pointer)
}

/// The pointer that is not null once `inst` has run: that of a load or store of at least one byte.
pub fn ruled_out_by(func: &Function, inst: Inst) -> Option<Value> {
    let (pointer, ty) = match (func[inst].op, func.operands(inst)) {
        (Op::Load, &[pointer]) => (pointer, func[inst].ty),
        (Op::Store, &[value, pointer]) => (pointer, func[value].ty),
        _ => return None,
    };
    let touches_memory = func[inst].is_simple_access() && func.ctx.store_size(ty).is_some_and(|size| size > 0);
    (touches_memory && is_no_object(func, func[pointer].ty)).then_some(pointer)
}
