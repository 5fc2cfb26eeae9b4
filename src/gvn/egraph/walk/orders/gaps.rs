//! How far apart two unequal values must be. A pointer that steps by 4 and is below `start + 4 * n`
//! is at least 4 below it, so its next step cannot pass the end.

use crate::facts::linear::{self, gep_offset};
use crate::gvn::egraph::walk::env::Env;
use crate::ir::{Detail, Op, Value};

/// How many steps beneath a value are followed.
const MAX_DEPTH: u32 = 4;
/// No more low bits than this are compared, so that they lie within any index.
const MAX_BITS: u32 = 8;

/// A power of two that divides `a - b`, unless one is poison.
pub fn between(env: &Env, a: Value, b: Value) -> i128 {
    let zeros = |value| env.bindings.get(value).map_or(0, |it| it.val.facts.known_zeros().not().trailing_zeros());
    let [(a_root, a_bits), (b_root, b_bits)] = [a, b].map(|value| root(env, value, None, MAX_DEPTH));
    let shared = if a_root == b_root && env.func[a_root].op != Op::Const { a_bits.min(b_bits) } else { 0 };
    1 << zeros(a).min(zeros(b)).max(shared).min(64)
}

/// A value beneath `value` that has the same low bits, and how many. The search stops at `stop`.
fn root(env: &Env, value: Value, stop: Option<Value>, depth: u32) -> (Value, u32) {
    let step = (depth > 0 && Some(value) != stop).then(|| step(env, value, depth)).flatten();
    let Some((operand, bits)) = step else { return (value, MAX_BITS) };
    let (root, beneath) = root(env, operand, stop, depth - 1);
    (root, bits.min(beneath))
}

/// The value from which `value` has moved, and how many low bits that left alone.
fn step(env: &Env, value: Value, depth: u32) -> Option<(Value, u32)> {
    let func = env.func;
    match (func[value].op, &func[value].detail) {
        (Op::Gep, &Detail::Gep(source)) => {
            let (indices, mut bits) = (func.operands(value)[1..].iter().map(|&index| func.as_int(index)), 0);
            let offset = gep_offset(&func.ctx, source, indices, |_, size| bits |= size)?;
            Some((func.operand(value, 0), (offset | bits).trailing_zeros()))
        }
        // A loop's phi has moved from its start, if each trip only moves it further.
        (Op::Phi, _) => {
            let id = env.loops.headed_by(func.block_of(value)?).filter(|&id| env.loops[id].reducible)?;
            let (&[a, b], &[a_pred, b_pred]) = (func.operands(value), func.targets(value)) else { return None };
            let (start, next) = match [a_pred, b_pred].map(|pred| env.loops.contains(id, pred)) {
                [false, true] => (a, b),
                [true, false] => (b, a),
                _ => return None,
            };
            let (root, bits) = root(env, next, Some(value), depth - 1);
            (root == value).then_some((start, bits))
        }
        _ => linear::step(func, value).map(|(operand, added)| (operand, added.trailing_zeros())),
    }
}
