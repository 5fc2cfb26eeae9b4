//! Whether the machine gains from keeping a value, given the register that this takes.

use super::search::{Input, Plan};
use super::values::Values;
use crate::analysis::loops::Loop;
use crate::cost::is_real_call;
use crate::edit;
use crate::ir::{BinOp, Block, CastOp, Function, Inst, Op, Value};

/// How many blocks may lie between a value and the edge that takes it to a phi, for it to count as near.
const MAX_NEAR_BLOCKS: usize = 3;
/// And how many instructions.
const MAX_NEAR_INSTS: usize = 40;

/// A phi takes a register from each edge to its last use, and a move on some edges. That is a loss
/// against a value that lives in the flags, in an addressing mode or in part of a register, and no
/// gain against one step of a counter.
pub fn is_cheaper_than_a_phi(values: &Values, inst: Inst, plan: &Plan) -> bool {
    let (func, first) = (&*values.func, &plan.phis[0]);
    if plan.inputs().all(|input| matches!(input, Input::Leader(it) if func[it.value].op == Op::Const)) {
        return false;
    }
    let is_carried = is_carried(values, inst, plan);
    match func[inst].op {
        Op::ICmp(_) | Op::FCmp(_) => func.users(inst).any(|user| matches!(func[user].op, Op::Branch | Op::Select)),
        Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) => true,
        // Its access computes an address for nothing.
        Op::Gep if !is_carried => true,
        // A pointer that moves round the loop may make the index needless.
        Op::Gep if func.operands(inst)[1..].iter().any(|&index| func[index].op != Op::Const) => false,
        // A code generator folds an address into its access through a phi only if all edges have the same.
        Op::Gep => func.operands(inst).iter().any(|&it| func.block_of(it) == Some(first.join)),
        Op::Binary(BinOp::Add | BinOp::Sub) | Op::Cast(CastOp::SExt | CastOp::ZExt) => is_carried,
        // A move takes the place of a load that would have been part of the vector operation. But if
        // the address is invariant, `promote` may then take the store out of the loop too.
        Op::Load if is_carried && func.ctx.types.is_vector(func[inst].ty) => {
            func.block_of(func.operand(inst, 0)).is_some_and(|block| values.flow.dom.dominates(first.join, block))
        }
        // To carry a loaded value over two trips takes two moves, and saves one load.
        Op::Load => {
            let is_loaded = |input: &Input| matches!(input, Input::Leader(it) if func[it.value].op == Op::Load);
            plan.phis[1..]
                .iter()
                .any(|later| later.join == first.join && later.inputs.iter().any(|(_, it)| is_loaded(it)))
        }
        _ => false,
    }
}

/// Whether another instruction computed the value of `inst` on the previous trip.
pub fn is_carried(values: &Values, inst: Inst, plan: &Plan) -> bool {
    let first = &plan.phis[0];
    first.inputs.iter().any(|(pred, input)| {
        matches!(input, Input::Leader(leader) if leader.value != inst)
            && values.flow.dom.order.is_back_edge(*pred, first.join)
    })
}

/// Whether the plan would keep the value up to date all through a nest of loops, only for `inst` after it.
pub fn burdens_a_nest(values: &Values, inst: Inst, plan: &Plan) -> bool {
    let loops = values.flow.loops;
    let depth = loops.depth(values.block_of(inst));
    plan.phis.iter().any(|phi| loops.headed_by(phi.join).is_some() && loops.depth(phi.join) >= depth + 2)
}

/// Whether the value of `inst` would be spilled if the loop had to hold it, and is cheaper computed again.
pub fn lacks_register(values: &mut Values, id: Loop, inst: Inst) -> bool {
    let func = &*values.func;
    let is_dear = func[inst].op.is_call() || matches!(func[inst].op, Op::Binary(op) if op.is_division());
    !is_dear && values.flow.pressure.spare(func, id, func[inst].ty) == 0
}

/// Whether the plan would hold the value of `inst` over a long way, in a loop that has no register for it.
pub fn would_spill(values: &mut Values, inst: Inst, plan: &Plan) -> bool {
    let (func, loops, first) = (&*values.func, values.flow.loops, &plan.phis[0]);
    let Some(id) = loops.innermost(first.join) else { return false };
    let is_short = |(pred, input): &(Block, Input)| match input {
        Input::Leader(leader) => is_near(func, leader.value, *pred),
        Input::Phi(_) => false,
        _ => true,
    };
    let is_local =
        loops[id].header != first.join && func.block_of(inst) == Some(first.join) && first.inputs.iter().all(is_short);
    !is_local && lacks_register(values, id, inst)
}

/// Whether `value` is computed shortly before the end of `block`, with no call or join in between.
fn is_near(func: &Function, value: Value, block: Block) -> bool {
    if func.block_of(value).is_none() {
        return true;
    }
    let blocks = std::iter::successors(Some(block), |&block| edit::only_pred(func, block)).take(MAX_NEAR_BLOCKS);
    let backwards = blocks.flat_map(|block| func.insts_before(func.terminator(block)));
    let mut passed = backwards.filter(|&inst| !func.is_marker(inst)).take(MAX_NEAR_INSTS);
    passed.find(|&inst| inst == value || is_real_call(func, inst)) == Some(value)
}
