//! Moves invariant values out of loops, one level at a time.

use super::expr::Expr;
use super::flow::Point;
use super::refusal::Refusal;
use super::values::Values;
use super::worth;
use crate::analysis::frequency::Frequencies;
use crate::ir::{Attr, Block, Builtin, Inst, Op};

/// How many loops one instruction may leave.
pub const MAX_LEVELS: usize = 8;

/// Why an instruction could leave its loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Left {
    /// Every run of the loop computed it.
    Anticipated,
    Speculated,
}

/// Takes the instruction out of the innermost loop around it. It speculates only if it is given `frequencies`.
pub fn leave_loop(values: &mut Values, expr: &Expr, frequencies: Option<&Frequencies>) -> Option<Left> {
    let (inst, home, loops) = (expr.inst, values.block_of(expr.inst), values.flow.loops);
    let id = loops.innermost(home)?;
    let around = &loops[id];
    let before = values.flow.dom.idom(around.header).expect("the entry heads no loop");
    let is_invariant = matches!(values.func[values.func.terminator(before)].op, Op::Jump | Op::Branch | Op::Switch)
        && around.reducible
        && loops.depth(before) < around.depth
        && expr.operands.iter().all(|&operand| values.flow.is_known_in(values.func, operand, before))
        && values.is_unchanged_since(expr, values.memory.ssa.at_end(before));
    if !is_invariant {
        return None;
    }
    if let Some(twins) = values.anticipation(expr, Point::end(before)) {
        values.move_up(inst, before, &twins);
        return Some(Left::Anticipated);
    }
    let runs = frequencies?.per_entry(home);
    if !may_run_in(values, inst, before) {
        return None;
    }
    if runs < 1.0 {
        values.refuse(inst, Refusal::Rare);
        return None;
    }
    if worth::lacks_register(values, id, inst) {
        values.refuse(inst, Refusal::NoRegister);
        return None;
    }
    values.func[inst].forget_path();
    values.move_up(inst, before, &[]);
    Some(Left::Speculated)
}

/// Whether `inst` may run at the end of `block`, even if it would not have run later.
fn may_run_in(values: &mut Values, inst: Inst, block: Block) -> bool {
    let func = &*values.func;
    match func[inst].op {
        _ if !func.may_speculate(inst) => false,
        Op::Load => values.memory.with_aliases(func, |_, aliases| aliases.is_safe_to_load(inst, block)),
        Op::Call => {
            func.builtin(inst) == Some(Builtin::OtherIntrinsic) && func.call_attrs(inst).contains(Attr::SPECULATABLE)
        }
        _ => func.is_speculatable(inst),
    }
}
