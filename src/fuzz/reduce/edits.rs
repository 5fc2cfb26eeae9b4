//! Ways to make a function smaller. They need not keep its meaning, nor even keep it valid.

use super::Oracle;
use crate::analysis::order::Order;
use crate::edit;
use crate::ir::*;

/// Zero, or for a type that has none, nothing.
fn zero(func: &mut Function, ty: Type) -> Option<Value> {
    func.ctx.types.is_storable(ty).then(|| func.constant(ty, Constant::zero(ty)))
}

fn leave(func: &mut Function, block: Block) {
    let result: Vec<Value> = zero(func, func.signature().result).into_iter().collect();
    edit::cut_off(func, block);
    edit::set_terminator(func, block, Op::Ret, &result, &[]);
}

pub(super) fn empty_body(func: &mut Function, oracle: Oracle) {
    if oracle() {
        let insts: Vec<Inst> = func.insts_with_debug(func.entry()).collect();
        insts.iter().rev().skip(1).for_each(|&inst| func.remove(inst));
        leave(func, func.entry());
        edit::remove_unreachable_blocks(func, &Order::new(func));
    }
}

/// Each branch goes its first way, or its last. In the second case a jump returns.
pub(super) fn fold_branches<const LAST: usize>(func: &mut Function, oracle: Oracle) {
    let mut folded = false;
    for block in func.blocks().collect::<Vec<_>>() {
        if func.succs(block).is_empty() || !oracle() {
            continue;
        }
        folded = true;
        match *func.succs(block) {
            [first, .., last] => edit::fold_terminator(func, block, [first, last][LAST]),
            [_] if LAST == 1 => leave(func, block),
            _ => {}
        }
    }
    if folded {
        edit::remove_unreachable_blocks(func, &Order::new(func));
    }
}

fn removable(func: &Function) -> Vec<Inst> {
    let insts = func.blocks().flat_map(|block| func.insts_with_debug(block));
    insts.filter(|&inst| !func[inst].op.is_terminator() && !func[inst].op.is_pad()).collect()
}

/// Stores, calls and debug records too, each with what only it used.
pub(super) fn drop_unused(func: &mut Function, oracle: Oracle) {
    let chosen: Vec<Inst> = removable(func).into_iter().filter(|&inst| !func.is_used(inst) && oracle()).collect();
    for inst in chosen {
        if func.block_of(inst).is_some() {
            edit::delete(func, inst);
        }
    }
}

/// By zero, by the first or the last operand of the same type, or by an argument.
pub(super) fn replace<const WAY: usize>(func: &mut Function, oracle: Oracle) {
    for inst in removable(func).into_iter().filter(|_| oracle()) {
        let ty = func[inst].ty;
        let fits = |&value: &Value| value != inst && func[value].ty == ty;
        let other = match WAY {
            0 => zero(func, ty),
            1 => func.operands(inst).iter().copied().find(fits),
            2 => func.operands(inst).iter().copied().rfind(fits),
            _ => func.args.iter().copied().find(fits),
        };
        if let Some(other) = other {
            func.replace_uses(inst, other);
            func.remove(inst);
        }
    }
}

/// By zero, which leaves the argument idle.
pub(super) fn replace_arguments(func: &mut Function, oracle: Oracle) {
    for arg in func.args.clone() {
        if func.is_used(arg)
            && oracle()
            && let Some(zero) = zero(func, func[arg].ty)
        {
            func.replace_uses(arg, zero);
        }
    }
}

/// Merges a block into its only predecessor, or bypasses one that only jumps.
pub(super) fn remove_jumps(func: &mut Function, oracle: Oracle) {
    for block in func.blocks().collect::<Vec<_>>() {
        let &[pred] = func.preds(block) else { continue };
        if pred == block || func[block].address_taken || !oracle() {
            continue;
        }
        if edit::jump_target(func, pred).is_some() {
            edit::merge_into_pred(func, pred, block);
        } else {
            edit::join_edge(func, block);
        }
    }
}

/// Takes away flags and metadata.
pub(super) fn strip(func: &mut Function, oracle: Oracle) {
    for inst in func.all_insts().collect::<Vec<_>>() {
        if !func[inst].flags.is_empty() && oracle() {
            func[inst].flags = Flags::empty();
        }
        func[inst].metadata.retain(|_| !oracle());
    }
}
