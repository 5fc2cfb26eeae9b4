//! Tests for null whose answer is plain where they stand.

use crate::analysis::alias::inbounds_step;
use crate::analysis::dom::DomTree;
use crate::facts::null;
use crate::ir::{Constant, Function, Inst, IntPred, Op, Type, Value};

/// How many users of a pointer are searched for an access, and how far up a block.
const SEARCHED: usize = 32;

/// The answer of this compare at `at`, unless it is poison. It rests on flags and promises.
pub fn null_test(func: &Function, dom: &DomTree, op: Op, operands: &[Value], at: Inst) -> Option<bool> {
    let (Op::ICmp(pred), &[pointer, other]) = (op, operands) else { return None };
    let is_test = pred.is_equality() && func[other].ty == Type::PTR && func.as_constant(other) == Some(&Constant::Zero);
    if !is_test || func[pointer].op == Op::Const {
        return None;
    }
    (is_promised(func, pointer) || was_accessed(func, dom, pointer, at)).then_some(pred == IntPred::Ne)
}

fn is_promised(func: &Function, pointer: Value) -> bool {
    // A step that moves cannot start at null and stay there.
    let moves =
        null::shared_with(func, pointer).is_some() && inbounds_step(func, pointer).is_some_and(|step| step != 0);
    moves || null::is_promised_away(func, pointer)
}

fn was_accessed(func: &Function, dom: &DomTree, pointer: Value, at: Inst) -> bool {
    let is_access = |&user: &Inst| null::ruled_out_by(func, user) == Some(pointer);
    let is_above =
        |access| func.block_of(access).zip(func.block_of(at)).is_some_and(|(a, b)| dom.strictly_dominates(a, b));
    func.users(pointer).take(SEARCHED).filter(is_access).any(is_above)
        || func.insts_before(at).take(SEARCHED).any(|inst| is_access(&inst))
}
