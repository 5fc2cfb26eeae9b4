//! Rewrites that turn on `undef`, on poison, on addresses, or on where each lane comes from.
//!
//! A node of the graph is a total function of concrete bits, so the graph cannot say that
//! `add %x, poison` is poison, or that a shuffle leaves a lane out. These are done on the
//! instructions instead. Each is a refinement by itself, and needs no poison test.

mod addresses;
mod copies;
mod undefined;

use crate::analysis::dom::DomTree;
use crate::ir::{Function, Inst, Op, Type, Value};
use crate::stats::Log;

/// What becomes of an instruction.
enum Change {
    Replace(Value),
    /// It has been given other operands.
    Edited,
}

/// One sweep, in which each instruction comes after its operands. The CFG stays as it is.
pub fn run(func: &mut Function, dom: &DomTree, log: &mut Log) {
    let mut insts = Vec::new();
    for &block in dom.preorder() {
        insts.clear();
        insts.extend(func.insts(block).filter(|&inst| may_change(func[inst].op)));
        for &inst in &insts {
            if !func.may_merge(inst) {
                continue;
            }
            let folded = match func[inst].op {
                Op::Phi => undefined::fold_phi(func, dom, inst),
                Op::Load => None,
                _ => undefined::fold(func, inst),
            };
            if let Some(change) = folded {
                log.count("undefined-folded");
                apply(func, inst, change);
            } else if let Some(change) = addresses::fold(func, inst) {
                log.count("addresses-folded");
                apply(func, inst, change);
            }
            if func.block_of(inst).is_some()
                && may_copy(func, inst)
                && let Some(change) = copies::shorten(func, inst)
            {
                log.count("copies-shortened");
                apply(func, inst, change);
            }
        }
    }
}

fn may_change(op: Op) -> bool {
    op.is_pure() || matches!(op, Op::Freeze | Op::Phi | Op::Load)
}

fn may_copy(func: &Function, inst: Inst) -> bool {
    let op = func[inst].op;
    let is_compound = matches!(func[inst].ty, Type::Compound(_)) && !matches!(op, Op::Phi | Op::Load);
    is_compound || matches!(op, Op::ExtractElement | Op::Cast(_))
}

fn apply(func: &mut Function, inst: Inst, change: Change) {
    if let Change::Replace(value) = change {
        func.replace_uses(inst, value);
        func.remove(inst);
    }
}
