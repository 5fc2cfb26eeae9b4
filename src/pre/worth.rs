//! Whether the machine gains from keeping a value, given the register that this takes.

use super::search::{Input, Plan};
use super::values::Values;
use crate::analysis::loops::Loop;
use crate::cost::is_real_call;
use crate::edit;
use crate::ir::{Block, Function, Inst, Op, Value};

/// How many blocks may lie between a value and the edge that takes it to a phi, for it to count as near.
const MAX_NEAR_BLOCKS: usize = 3;
/// And how many instructions.
const MAX_NEAR_INSTS: usize = 40;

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
