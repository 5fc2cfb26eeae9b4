//! Whether a new instruction can neither trap nor make poison of its own.
//!
//! A node's meaning is total, and an instruction's is not. Poison that comes in through operands is
//! the poison test's business.

use super::plan::{Action, Step};
use crate::gvn::egraph::graph::{Graph, id_of};
use crate::gvn::eliminate::Eliminator;
use crate::ir::{BinOp, Context, Inst, Op, Type};
use crate::semantics;

/// Whether values of this type are ever made anew.
pub fn is_rebuildable(ctx: &Context, ty: Type) -> bool {
    matches!(semantics::lane_type(ctx, ty), Type::Int(_) | Type::Ptr(_) | Type::Float(_))
}

/// Judges the step at `at` of a plan for `inst`.
pub fn is_safe(graph: &Graph, state: &Eliminator, inst: Inst, steps: &[Step], at: usize) -> bool {
    let step = &steps[at];
    let Action::Make(op) = step.action else { return true };
    // The poison test follows one lane, so a new instruction must not read another.
    let ctx = graph.ctx();
    let stays_in_lane = |ty: Type| {
        is_rebuildable(ctx, ty) && (!ctx.types.is_vector(ty) || ctx.types.lanes(ty) == ctx.types.lanes(step.ty))
    };
    if !is_rebuildable(ctx, step.ty) || !step.operands.iter().all(|&operand| stays_in_lane(steps[operand].ty)) {
        return false;
    }
    let Op::Binary(binary) = op else { return !op.has_undefined_cases() };
    let right = &steps[step.operands[1]];
    let constant = graph.lane_int(id_of(right.class));
    // `inst` is poison or undefined already where the new one would be, if a like operation beneath
    // it has the same right operand.
    let has_precedent = |is_like: fn(BinOp) -> bool| {
        let func = &*state.func;
        let is_precedent = |earlier: Inst| {
            matches!(func[earlier].op, Op::Binary(op) if is_like(op))
                && right.action == Action::Have(state.edits.operand(func, earlier, 1))
        };
        state.poison().cone(inst).into_iter().any(is_precedent)
    };
    match binary {
        _ if binary.is_shift() => {
            let most = graph.data(id_of(right.class)).facts.umax();
            constant.unwrap_or(&most).as_shift() < most.width() || has_precedent(BinOp::is_shift)
        }
        BinOp::UDiv | BinOp::URem => constant.map_or_else(|| has_precedent(BinOp::is_division), |it| !it.is_zero()),
        BinOp::SDiv | BinOp::SRem => constant.is_some_and(|it| !it.is_zero() && !it.is_ones()),
        _ => true,
    }
}
