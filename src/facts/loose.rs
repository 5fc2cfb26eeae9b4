//! The values that may differ from a twin, because a fast-math flag or hidden poison lets them.
//!
//! ```llvm
//! %loose = fadd reassoc float %sum, %z
//! %strict = fadd float %sum, %z
//! ```
//!
//! The two share a class, since `%loose` may be given the bits of `%strict`. But as long as it keeps
//! its flag it may turn out otherwise, so a branch on either tells nothing of the other.
//!
//! So it is with `f(add nsw %x, 1)` and `f(add %x, 1)`: the first may freeze its argument's poison.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use crate::ir::{Builtin, Flags, Function, Inst, Op, Type, Value};

/// The flags that allow another result. `nnan` and `ninf` only make poison.
pub const LICENCES: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF);

/// All values that depend on an instruction which may differ from its twin.
pub fn loose_values(func: &Function) -> EntitySet<Value> {
    let mut work = with_unshared_licences(func);
    work.extend(calls_that_hide_poison(func));
    let (mut loose, mut is_in_memory) = (EntitySet::new(), false);
    while let Some(value) = work.pop() {
        if loose.insert(value) {
            work.extend(func.users(value));
            if writes_operand(func, value) && !std::mem::replace(&mut is_in_memory, true) {
                work.extend(func.all_insts().filter(|&inst| func.may_read(inst)));
            }
        }
    }
    loose
}

/// The instructions that may have a twin with other licences. Where every operation has the same
/// licences, as under `-ffast-math`, there are none.
fn with_unshared_licences(func: &Function) -> Vec<Inst> {
    let licences = |inst: Inst| func[inst].flags & LICENCES;
    let mut found = Vec::new();
    if func.all_insts().all(|inst| licences(inst).is_empty()) {
        return found;
    }
    // A phi or a `select` is the twin only of another such.
    let (choices, computations): (Vec<Inst>, Vec<Inst>) = (func.all_insts())
        .filter(|&inst| may_have_licence(func, inst))
        .partition(|&inst| matches!(func[inst].op, Op::Phi | Op::Select));
    for kind in [choices, computations] {
        if kind.iter().any(|&inst| licences(inst) != licences(kind[0])) {
            found.extend(kind);
        }
    }
    found
}

/// The calls that may return though an argument is poison, and all that may be their twins with
/// other operands.
fn calls_that_hide_poison(func: &Function) -> Vec<Inst> {
    // An intrinsic passes poison on or ignores it, but makes no choice for it.
    let is_intrinsic = |callee| func.as_global(callee).is_some_and(|global| global.is_intrinsic());
    let may_freeze = |&inst: &Inst| func.is_repeatable_call(inst) && !func.callee(inst).is_some_and(is_intrinsic);
    // Indirect calls are filed together, under `None`.
    let mut by_callee = FxHashMap::<Option<Value>, Vec<Inst>>::default();
    for call in func.all_insts().filter(may_freeze) {
        by_callee.entry(func.callee(call).filter(|&it| func[it].op == Op::Const)).or_default().push(call);
    }
    // An argument of the function has no twin that is less poisonous.
    let hides = |&call: &Inst| func.may_hide_poison(call) && func.call_args(call).iter().any(|&it| func[it].is_inst());
    let may_differ = |calls: &Vec<Inst>| {
        calls.iter().any(hides) && calls.iter().any(|&call| func.operands(call) != func.operands(calls[0]))
    };
    by_callee.into_values().filter(may_differ).flatten().collect()
}

fn writes_operand(func: &Function, inst: Inst) -> bool {
    func[inst].op == Op::Store || func.builtin(inst) == Some(Builtin::Memset)
}

fn may_have_licence(func: &Function, inst: Inst) -> bool {
    let is_float = matches!(func.ctx.types.scalar(func[inst].ty), Type::Float(_));
    let op = func[inst].op;
    func[inst].flags.intersects(LICENCES)
        || Flags::allowed_on(op).contains(LICENCES) && (is_float || matches!(op, Op::FCmp(_)))
}
