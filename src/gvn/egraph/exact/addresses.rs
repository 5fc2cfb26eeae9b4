//! Pointers that the graph has no terms for: those that the linker works out, those made of
//! integers, and the addresses of distinct objects.

use std::sync::Arc;

use super::Change;
use crate::ir::{CastOp, ConstExpr, Constant, Detail, Function, Inst, Int, IntPred, Op, Type, Value};

/// A slot with more users is not searched for the markers of its life.
const MAX_USERS: usize = 32;

pub(super) fn fold(func: &mut Function, inst: Inst) -> Option<Change> {
    let ty = func[inst].ty;
    let constant = match (func[inst].op, func.operands(inst)) {
        // An integer survives a trip through a pointer. A pointer may lose its provenance in an integer.
        (Op::Cast(CastOp::PtrToInt), &[pointer]) if func[pointer].op == Op::Cast(CastOp::IntToPtr) => {
            let int = func.operand(pointer, 0);
            let fits = func[int].ty == ty && func.ctx.bits_of(ty) <= func.ctx.bits_of(func[pointer].ty);
            return fits.then_some(Change::Replace(int));
        }
        (Op::ICmp(pred), &[a, b]) if pred.is_equality() && are_two_objects(func, a, b) => {
            Constant::Int(Int::bool(pred == IntPred::Ne))
        }
        (Op::Load, &[pointer]) if func[inst].is_simple_access() && func.is_undefined(pointer) => Constant::Poison,
        (Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr | CastOp::AddrSpaceCast) | Op::Gep, _) => expression(func, inst)?,
        _ => return None,
    };
    Some(Change::Replace(func.constant(ty, constant)))
}

/// Whether these are the starts of two objects that take up room at the same time.
fn are_two_objects(func: &Function, a: Value, b: Value) -> bool {
    let takes_room = |ty| func.ctx.size_of(ty).is_some_and(|size| size > 0);
    let is_object = |pointer: Value| match &func[pointer].detail {
        // Slots whose lives are marked may share an address.
        Detail::Alloca(slot) => {
            func.operands(pointer).is_empty()
                && slot.keywords.is_empty()
                && takes_room(slot.ty)
                && func.block_of(pointer) == Some(func.entry())
                && func
                    .users(pointer)
                    .enumerate()
                    .all(|(count, user)| count < MAX_USERS && func.builtin(user).is_none())
        }
        _ => func.as_global(pointer).is_some_and(|global| {
            global.has_own_address()
                && global.variable().is_some_and(|it| it.initializer.is_some() && takes_room(it.ty))
        }),
    };
    func[a].ty == Type::PTR && a != b && is_object(a) && is_object(b)
}

/// A cast or a `getelementptr` of constants as a constant expression, unless the graph folds it better.
fn expression(func: &Function, inst: Inst) -> Option<Constant> {
    let (data, &first) = (&func[inst], func.operands(inst).first()?);
    let source = if let Detail::Gep(source) = data.detail { Some(source) } else { None };
    let is_wanted = match func.as_constant(first)? {
        // An address in a global gets its one spelling from the graph, and so does a cast of zero.
        Constant::Global(_) => source.is_none(),
        Constant::Zero => source.is_some() || data.op == Op::Cast(CastOp::AddrSpaceCast) || func[first].ty != Type::PTR,
        Constant::Int(int) => !int.is_zero() || data.ty != Type::PTR,
        // No chain of instructions becomes a deep expression.
        Constant::Expr(expr) => {
            (source.is_none() || expr.op != Op::Gep)
                && !expr.operands.iter().any(|it| matches!(it.1, Constant::Expr(_)))
        }
        _ => false,
    };
    let is_scalar =
        func.ctx.types.compound(data.ty).is_none() && source.is_none_or(|it| func.ctx.size_of(it).is_some());
    // A constant has no place, and the address of a thread's variable changes when a coroutine changes threads.
    if !is_wanted || !is_scalar || !func.may_move(inst) {
        return None;
    }
    let typed = |&it: &Value| Some((func[it].ty, func.as_constant(it).filter(|it| !it.has_undef())?.clone()));
    let operands = func.operands(inst).iter().map(typed).collect::<Option<_>>()?;
    Some(Constant::Expr(Arc::new(ConstExpr { op: data.op, flags: data.flags, source, operands })))
}
