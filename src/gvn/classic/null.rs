//! Tests for null whose answer is plain where they stand.

use crate::analysis::alias::{Location, inbounds_step};
use crate::analysis::dom::DomTree;
use crate::ir::{Attr, Constant, Function, Inst, IntPred, MdKind, Op, Type, Value};

/// How many users of a pointer are searched for an access, and how far up a block.
const SEARCHED: usize = 32;

/// The answer of this compare at `at`, unless it is poison. It rests on flags and promises.
pub fn null_test(func: &Function, dom: &DomTree, op: Op, operands: &[Value], at: Inst) -> Option<bool> {
    let (Op::ICmp(pred), &[pointer, null]) = (op, operands) else { return None };
    let is_test = pred.is_equality() && func[null].ty == Type::PTR && func.as_constant(null) == Some(&Constant::Zero);
    if !is_test || func[pointer].op == Op::Const || func.signature().attrs.has(Attr::NULL_POINTER_IS_VALID) {
        return None;
    }
    (is_promised(func, pointer) || was_accessed(func, dom, pointer, at)).then_some(pred == IntPred::Ne)
}

fn is_promised(func: &Function, pointer: Value) -> bool {
    // An `inbounds` step cannot arrive at null.
    inbounds_step(func, pointer).is_some_and(|step| step != 0)
        || func[pointer].attachment(MdKind::NONNULL).is_some()
        || func.result_attrs(pointer).intersects(Attr::NONNULL | Attr::DEREFERENCEABLE)
}

fn was_accessed(func: &Function, dom: &DomTree, pointer: Value, at: Inst) -> bool {
    let is_access = |&user: &Inst| {
        let location = func[user].is_simple_access().then(|| Location::of(func, user));
        location.is_some_and(|location| location.pointer == pointer && location.size > Some(0))
    };
    let is_above =
        |access| func.block_of(access).zip(func.block_of(at)).is_some_and(|(a, b)| dom.strictly_dominates(a, b));
    func.users(pointer).take(SEARCHED).filter(is_access).any(is_above)
        || func.insts_before(at).take(SEARCHED).any(|inst| is_access(&inst))
}
