//! Two uses of constants that are no nodes of the graph: a string's length, and a switch's cases.

use super::Change;
use crate::analysis::alias::global_and_offset;
use crate::ir::{Attr, CastOp, Constant, Function, Inst, Int, Op, Type};
use crate::semantics;

/// No longer string is measured.
const MAX_LENGTH: u64 = 4096;

/// A call of the C library's `strlen` on a constant string.
pub(super) fn string_length(func: &mut Function, call: Inst) -> Option<Change> {
    let &[string, callee] = func.operands(call) else { return None };
    let (address, width) = (func.as_constant(string)?, func[call].ty.int_width().filter(|&width| width >= 16)?);
    let is_the_librarys = func.as_global(callee).is_some_and(|callee| callee.name == "strlen")
        && func.callee_signature(call).is_some_and(|callee| callee.is_declaration)
        && func.may_merge(call)
        && !(func.call_attrs(call) | func.signature().attrs.known).contains(Attr::NOBUILTIN)
        && func.call_args(call).len() == 1
        && !func.is_must_tail(call);
    let (global, start) = global_and_offset(&func.ctx, address).filter(|_| is_the_librarys)?;
    let (start, (ty, contents)) = (u64::try_from(start).ok()?, func.ctx.globals[global].fixed_contents()?);
    for length in 0..MAX_LENGTH {
        let byte = semantics::load_constant(&func.ctx, ty, contents, start + length, Type::BYTE)?;
        if byte == Constant::zero(Type::BYTE) {
            return Some(Change::Replace(func.int(Int::new(width, length))));
        }
    }
    None
}

/// A switch on a widened number, whose cases all fit the narrow type, needs no widening.
pub(super) fn narrow_switch(func: &mut Function, switch: Inst) -> Option<Change> {
    let wide = func.operand(switch, 0);
    let op @ Op::Cast(CastOp::ZExt | CastOp::SExt) = func[wide].op else { return None };
    let (narrow, width) = (func.operand(wide, 0), func[wide].ty.int_width()?);
    let narrow_width = func[narrow].ty.int_width().filter(|&width| width >= 8)?;
    let cut = |&case| {
        let case = func.as_int(case)?;
        Some(case.zext_or_trunc(narrow_width)).filter(|cut| semantics::total(op, width, &[cut]).as_ref() == Some(case))
    };
    let cases: Vec<Int> = func.operands(switch)[1..].iter().map(cut).collect::<Option<_>>()?;
    func.set_operand(switch, 0, narrow);
    for (index, case) in cases.into_iter().enumerate() {
        let case = func.int(case);
        func.set_operand(switch, index + 1, case);
    }
    Some(Change::Edited)
}
