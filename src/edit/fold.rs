//! The little folding that a copied block needs at once: constants, constructors and phis. All
//! algebra is left to the e-graph.

use smallvec::SmallVec;

use super::{is_dead, single_input};
use crate::facts::members::{self, Member};
use crate::ir::*;
use crate::semantics;

/// Folds or deletes what it can in `work`, and goes on to whatever that affects. `touch` hears of
/// each block that changed, or whose phis or terminator did. Counts the instructions that went.
pub fn fold(func: &mut Function, work: &mut Vec<Inst>, mut touch: impl FnMut(Block)) -> usize {
    let mut removed = 0;
    while let Some(inst) = work.pop() {
        let Some(block) = func.block_of(inst) else { continue };
        if !is_dead(func, inst) {
            let Some(value) = folded(func, inst).filter(|&value| value != inst) else {
                if func[inst].op == Op::Phi || func[inst].op.is_terminator() {
                    touch(block);
                }
                continue;
            };
            work.extend(func.users(inst));
            func.replace_uses(inst, value);
        }
        work.extend_from_slice(func.operands(inst));
        func.remove(inst);
        touch(block);
        removed += 1;
    }
    removed
}

/// What an instruction that nothing uses yet folds to, or else itself.
pub fn fold_new(func: &mut Function, inst: Inst) -> Value {
    folded(func, inst).inspect(|_| func.remove(inst)).unwrap_or(inst)
}

/// The other operand, if one changes nothing: `x + 0`, `x * 1`, or no step from a pointer.
fn beside_neutral(func: &Function, inst: Inst) -> Option<Value> {
    let &[a, b] = func.operands(inst) else { return None };
    let is = |value, test: fn(&Int) -> bool| func.as_int(value).is_some_and(test);
    let either = |test| is(b, test).then_some(a).or(is(a, test).then_some(b));
    match func[inst].op {
        Op::Binary(BinOp::Add) => either(Int::is_zero),
        Op::Binary(BinOp::Mul) => either(Int::is_one),
        Op::Gep => is(b, Int::is_zero).then_some(a),
        _ => None,
    }
}

fn folded(func: &mut Function, inst: Inst) -> Option<Value> {
    if let Some(value) = beside_neutral(func, inst) {
        return Some(value);
    }
    let data = &func[inst];
    let mut operands = func.operands(inst);
    let base;
    match (data.op, &data.detail) {
        (Op::Phi, _) => return single_input(func, inst),
        (Op::Select, _) => return func.as_int(operands[0]).map(|choice| operands[1 + usize::from(choice.is_zero())]),
        (Op::ExtractValue, Detail::Path(path)) => match members::of_value(func, operands[0], path) {
            Member::Inserted(field) => return Some(field),
            Member::SameAsIn(aggregate) => {
                base = [aggregate];
                operands = &base;
            }
        },
        (op, _) if !op.is_pure() => return None,
        _ => {}
    }
    if operands.iter().any(|&operand| func[operand].op != Op::Const) {
        return None;
    }
    let constants = operands.iter().map(|&operand| Some((func[operand].ty, func.as_constant(operand)?)));
    let constants: SmallVec<[_; 3]> = constants.collect::<Option<_>>()?;
    let (ty, constant) = (data.ty, semantics::fold(&func.ctx, data.op, data.ty, &data.detail, &constants)?);
    drop(constants);
    Some(func.constant(ty, constant))
}
