//! Plain questions about accesses to memory, which need no alias analysis.

use crate::ir::{Attr, Function, Inst, Op, Value};

/// How many `getelementptr`s may lie between an access and its stack slot.
pub const MAX_ADDRESS_DEPTH: usize = 8;

/// Whether `inst` may touch memory that the module can name, or may not go on.
pub fn is_event(func: &Function, inst: Inst) -> bool {
    if func[inst].op.is_pure() {
        return false;
    }
    let effects = func.memory_effects(inst);
    !(effects.args | effects.other).is_empty() || !func.always_continues(inst)
}

/// Whether a call may return a second time, as `setjmp` does, over an edge that the CFG does not show.
pub fn may_be_reentered(func: &Function) -> bool {
    func.all_insts().any(|inst| func[inst].op.is_call() && func.call_attrs(inst).contains(Attr::RETURNS_TWICE))
}

/// The `alloca` that `pointer` plainly points into.
pub fn slot_of(func: &Function, pointer: Value) -> Option<Inst> {
    let base = |&address: &Value| (func[address].op == Op::Gep).then(|| func.operand(address, 0));
    std::iter::successors(Some(pointer), base).take(MAX_ADDRESS_DEPTH + 1).find(|&it| func[it].op == Op::Alloca)
}
