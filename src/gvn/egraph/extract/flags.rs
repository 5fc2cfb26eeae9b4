//! The flags that a rebuilt instruction keeps. Any other new instruction has none.

use crate::gvn::eliminate::Eliminator;
use crate::ir::{BinOp, Detail, Flags, Function, Inst, Int, Op, Value};

/// How many constant steps a flag is inherited over.
const MAX_STEPS: usize = 8;

/// The flags of `old` that `new` can keep, because it takes the same steps at once.
pub fn inherited(state: &Eliminator, old: Inst, new: Inst) -> Flags {
    let func = &*state.func;
    let base = func.operand(new, 0);
    if let (Op::Binary(BinOp::Mul), Op::Binary(BinOp::Shl)) = (func[old].op, func[new].op)
        && let Some((factor, amount)) = func.as_int(func.operand(old, 1)).zip(func.as_int(func.operand(new, 1)))
    {
        let is_same = state.edits.operand(func, old, 0) == base
            && *factor == Int::new(factor.width(), 1).shl_by(amount.as_shift());
        return if is_same && !factor.is_negative() { func[old].flags } else { Flags::empty() };
    }
    // Without wrapping, constant steps add up to one step, unless their sum itself wraps.
    let Some(total) = constant_step(func, new) else { return Flags::empty() };
    let (mut flags, mut sum, mut step) = (Flags::allowed_on(func[new].op), 0, old);
    for _ in 0..MAX_STEPS {
        let Some(distance) = constant_step(func, step).filter(|_| func[step].op == func[new].op) else { break };
        flags &= if distance < 0 { func[step].flags - Flags::NUW } else { func[step].flags };
        (sum, step) = (sum + i128::from(distance), func.operand(step, 0));
        if state.edits.resolve(step) == base {
            return if sum == total.into() { flags } else { Flags::empty() };
        }
    }
    Flags::empty()
}

/// What an `add` or a `getelementptr` adds to its first operand, if that is a constant.
fn constant_step(func: &Function, value: Value) -> Option<i64> {
    match (func[value].op, &func[value].detail) {
        (Op::Binary(BinOp::Add), _) => func.as_int(func.operand(value, 1))?.to_i64(),
        (Op::Gep, &Detail::Gep(source)) => {
            let (indices, mut is_constant) = (func.operands(value)[1..].iter().map(|&it| func.as_int(it)), true);
            crate::facts::linear::gep_offset(&func.ctx, source, indices, |_, _| is_constant = false)
                .filter(|_| is_constant)
        }
        _ => None,
    }
}
