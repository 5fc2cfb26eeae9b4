//! Rewrites of instructions that the graph cannot express.
//!
//! A node is a total function of concrete bits, so the graph cannot say that `add %x, poison` is
//! poison, or that a shuffle leaves a lane out. Each rewrite here is a refinement by itself, needs
//! no poison test, and makes no path longer.

mod addresses;
mod constants;
mod copies;
mod joins;
mod undefined;

use crate::analysis::dom::DomTree;
use crate::ir::{Function, Inst, Op, Value};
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
    for &block in dom.order.blocks() {
        insts.clear();
        insts.extend(func.insts(block));
        for &inst in &insts {
            let Some((change, counter)) = rewrite(func, dom, inst) else { continue };
            log.count(counter);
            if let Change::Replace(value) = change {
                func.replace_uses(inst, value);
                func.remove(inst);
            }
        }
    }
}

/// The change, and the counter for it.
fn rewrite(func: &mut Function, dom: &DomTree, inst: Inst) -> Option<(Change, &'static str)> {
    let counted = |change: Option<Change>, counter| Some((change?, counter));
    match func[inst].op {
        Op::Call => counted(constants::string_length(func, inst), "strings-measured"),
        Op::Switch => counted(constants::narrow_switch(func, inst), "switches-narrowed"),
        op if op.is_terminator() || op == Op::Store || !func.may_merge(inst) => None,
        Op::Phi => counted(undefined::fold_phi(func, dom, inst), "undefined-folded")
            .or_else(|| counted(joins::sink_operation(func, dom, inst), "sunk-past-phi")),
        Op::Load => counted(addresses::fold(func, inst), "addresses-folded"),
        op if op.is_pure() || op == Op::Freeze => counted(undefined::fold(func, inst), "undefined-folded")
            .or_else(|| counted(addresses::fold(func, inst), "addresses-folded"))
            .or_else(|| counted(copies::shorten(func, inst), "copies-shortened")),
        _ => None,
    }
}
