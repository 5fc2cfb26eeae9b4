//! Takes a condition apart: what follows for the operands when a result is known, and is not poison.

use smallvec::{SmallVec, smallvec};

use super::{Facts, Operation};
use crate::ir::{BinOp, Block, CastOp, Flags, Function, Int, Op, Type, Value};

/// The condition of the branch that ends `from`, and its truth on the edge to `to`.
pub fn on_edge(func: &Function, from: Block, to: Block) -> Option<(Value, bool)> {
    let end = func.terminator(from);
    match (func[end].op, func.targets(end)) {
        (Op::Branch, &[then, otherwise]) if then != otherwise => Some((func.operand(end, 0), to == then)),
        _ => None,
    }
}

/// If `condition` is a compare: the compare that is true when it has this truth, and its operands.
pub fn compare(func: &Function, condition: Value, truth: bool) -> Option<(Op, Value, Value)> {
    let op = match func[condition].op {
        Op::ICmp(pred) => Op::ICmp(if truth { pred } else { pred.negated() }),
        Op::FCmp(pred) => Op::FCmp(if truth { pred } else { pred.negated() }),
        _ => return None,
    };
    Some((op, func.operand(condition, 0), func.operand(condition, 1)))
}

/// The conditions directly beneath `condition` whose truth follows from its own: both sides of a
/// true `and`, and the like.
pub fn parts(func: &Function, condition: Value, truth: bool) -> impl Iterator<Item = (Value, bool)> {
    let literal = |value| func.as_int(value).map_or(Facts::unknown(1), Facts::constant);
    let is_logical = |it: &Operation| it.operands.iter().all(|&operand| func[operand].ty == Type::BOOL);
    let found = match Operation::of(func, condition).filter(is_logical) {
        Some(operation) => operands(func, operation, Facts::truth(truth), literal),
        None => SmallVec::new(),
    };
    found.into_iter().filter_map(|(part, facts)| Some((part, facts.as_constant()?.is_one())))
}

/// The operands that are not poison if `operation` has one of `result`, each with the facts that
/// follow for it. `known` gives what is known of an operand already. Compares are left to [`compare`].
pub fn operands(
    func: &Function,
    operation: Operation,
    result: Facts,
    mut known: impl FnMut(Value) -> Facts,
) -> SmallVec<[(Value, Facts); 2]> {
    match (operation.op, operation.operands) {
        (Op::Select, &[condition, a, b]) => match [a, b].map(|arm| known(arm).meet(result).is_empty()) {
            [false, true] => smallvec![(condition, Facts::truth(true)), (a, result)],
            [true, false] => smallvec![(condition, Facts::truth(false)), (b, result)],
            _ => SmallVec::new(),
        },
        (Op::Cast(cast), &[source]) if let Some(width) = func[source].ty.int_width() => {
            let inverse = match cast {
                CastOp::ZExt | CastOp::SExt => CastOp::Trunc,
                CastOp::Trunc if operation.flags.contains(Flags::NUW) => CastOp::ZExt,
                _ => return SmallVec::new(),
            };
            smallvec![(source, Facts::transfer(Op::Cast(inverse), Flags::empty(), width, &[result]))]
        }
        (Op::Binary(op), &[a, b]) => [(true, a, b), (false, b, a)]
            .into_iter()
            .filter(|&(_, own, _)| func[own].op != Op::Const)
            .filter_map(|(is_first, own, other)| Some((own, operand_of(op, result, known(other), is_first)?)))
            .collect(),
        _ => SmallVec::new(),
    }
}

/// What one operand of `op` is, given the result and the other operand.
pub fn operand_of(op: BinOp, result: Facts, other: Facts, is_first: bool) -> Option<Facts> {
    let binary = |op, a, b| Facts::transfer(Op::Binary(op), Flags::empty(), result.width, &[a, b]);
    Some(match op {
        BinOp::And => Facts::with_bits(result.width, result.zeros & other.ones, result.ones),
        BinOp::Or => Facts::with_bits(result.width, result.zeros, result.ones & other.zeros),
        BinOp::Xor => binary(BinOp::Xor, result, other),
        BinOp::Add => binary(BinOp::Sub, result, other),
        BinOp::Sub if is_first => binary(BinOp::Add, result, other),
        BinOp::Sub => binary(BinOp::Sub, other, result),
        _ => return None,
    })
}

impl Facts {
    pub fn truth(truth: bool) -> Facts {
        Facts::constant(&Int::bool(truth))
    }
}
