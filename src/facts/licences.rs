//! The values that may differ from a twin, because a fast-math flag lets them.
//!
//! ```llvm
//! %loose = fadd reassoc float %sum, %z
//! %strict = fadd float %sum, %z
//! ```
//!
//! The two share a class, since `%loose` may be given the bits of `%strict`. But as long as it keeps
//! its flag it may turn out otherwise, so a branch on it tells nothing of that class.

use cranelift_entity::EntitySet;

use crate::ir::{Builtin, Flags, Function, Inst, Op, Type, Value};

/// The flags that allow another result. `nnan` and `ninf` only make poison.
pub const LICENCES: Flags = Flags::FAST.difference(Flags::NNAN).difference(Flags::NINF);

/// All values that depend on a licence which a twin may lack. Where every operation has the same
/// licences, as under `-ffast-math`, there are none.
pub fn loose_values(func: &Function) -> EntitySet<Value> {
    let licences = |inst: Inst| func[inst].flags & LICENCES;
    let mut loose = EntitySet::new();
    if func.all_insts().all(|inst| licences(inst).is_empty()) {
        return loose;
    }
    // A phi or a `select` is the twin only of another such.
    let (choices, computations): (Vec<Inst>, Vec<Inst>) = (func.all_insts())
        .filter(|&inst| may_have_licence(func, inst))
        .partition(|&inst| matches!(func[inst].op, Op::Phi | Op::Select));
    let mut work = Vec::new();
    for kind in [choices, computations] {
        let shared = kind.iter().fold(LICENCES, |shared, &inst| shared & licences(inst));
        work.extend(kind.into_iter().filter(|&inst| licences(inst) != shared));
    }
    let mut is_in_memory = false;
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

fn writes_operand(func: &Function, inst: Inst) -> bool {
    func[inst].op == Op::Store || func.builtin(inst) == Some(Builtin::Memset)
}

fn may_have_licence(func: &Function, inst: Inst) -> bool {
    let is_float = matches!(func.ctx.types.scalar(func[inst].ty), Type::Float(_));
    let op = func[inst].op;
    func[inst].flags.intersects(LICENCES)
        || Flags::allowed_on(op).contains(LICENCES) && (is_float || matches!(op, Op::FCmp(_)))
}
