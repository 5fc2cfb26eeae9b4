//! Branches and switches, and the value that they really test.

use smallvec::{SmallVec, smallvec};

use super::set_terminator;
use crate::ir::*;

/// Each change rebuilds the whole `switch`.
const MAX_CASES: usize = 256;
/// How many operations are looked through for the value that is tested.
pub const MAX_PEELED: usize = 2;
/// A chain of negations this long is left alone. In code that has become unreachable it may be a circle.
const MAX_NEGATIONS: usize = 16;
/// A test that picks at most this many values can be written as cases.
const MAX_RANGE: u64 = 4;

/// A `switch`, or a `br` that could be one.
pub struct Choice {
    pub value: Value,
    pub default: Block,
    pub cases: SmallVec<[(Int, Block); 4]>,
}

impl Choice {
    pub fn of(func: &Function, block: Block) -> Option<Choice> {
        let end = func.terminator(block);
        match (func[end].op, func.operands(end), func.targets(end)) {
            // Weights say that the order of the tests matters.
            _ if func[end].attachment(MdKind::PROF).is_some() => None,
            (Op::Switch, &[value, ref cases @ ..], &[default, ref targets @ ..]) if cases.len() < MAX_CASES => {
                let cases =
                    cases.iter().zip(targets).map(|(&case, &target)| Some((func.as_int(case)?.clone(), target)));
                Some(Choice { value, default, cases: cases.collect::<Option<_>>()? })
            }
            (Op::Branch, &[test], &[yes, no]) => {
                let (Op::ICmp(pred), &[a, b]) = (func[test].op, func.operands(test)) else { return None };
                let (pred, value, bound) = if func.as_int(b).is_some() { (pred, a, b) } else { (pred.swapped(), b, a) };
                let bound = func.as_int(bound)?;
                let below = |target, count: Option<u64>| {
                    let values = 0..count.filter(|&count| count <= MAX_RANGE)?;
                    Some(values.map(|case| (Int::new(bound.width(), case), target)).collect())
                };
                let (default, cases) = match pred {
                    IntPred::Eq => (no, smallvec![(bound.clone(), yes)]),
                    IntPred::Ne => (yes, smallvec![(bound.clone(), no)]),
                    IntPred::Ult => (no, below(yes, bound.to_u64())?),
                    IntPred::Ugt => (yes, below(no, bound.to_u64()?.checked_add(1))?),
                    _ => return None,
                };
                Some(Choice { value, default, cases })
            }
            _ => None,
        }
    }

    /// The same choice, made on the operand of an extension or of adding a constant.
    fn peel(&mut self, func: &Function) -> bool {
        match (func[self.value].op, func.operands(self.value)) {
            (Op::Binary(BinOp::Add), &[inner, added]) => {
                let Some(added) = func.as_int(added) else { return false };
                self.cases.iter_mut().for_each(|(case, _)| *case = case.sub(added));
                self.value = inner;
            }
            (Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)), &[inner]) => {
                let Some(width) = func[inner].ty.int_width() else { return false };
                let extend = if op == CastOp::ZExt { Int::zext_or_trunc } else { Int::sext_or_trunc };
                if self.cases.iter().any(|(case, _)| extend(&case.zext_or_trunc(width), case.width()) != *case) {
                    return false;
                }
                self.cases.iter_mut().for_each(|(case, _)| *case = case.zext_or_trunc(width));
                self.value = inner;
            }
            _ => return false,
        }
        true
    }

    pub fn peeled(mut self, func: &Function) -> Choice {
        _ = (0..MAX_PEELED).all(|_| self.peel(func));
        self
    }

    /// Ends `block` in this `switch`. Phis are left to the caller.
    pub fn write(self, func: &mut Function, block: Block) {
        let cases = self.cases.into_iter().map(|(case, target)| (func.int(case), target));
        let (operands, targets): (Vec<_>, Vec<_>) = [(self.value, self.default)].into_iter().chain(cases).unzip();
        set_terminator(func, block, Op::Switch, &operands, &targets);
    }
}

/// Has the terminator of `block` test the operand of its condition, if that does as well. Returns
/// the old condition, which may now be dead.
pub fn test_directly(func: &mut Function, block: Block) -> Option<Value> {
    let end = func.terminator(block);
    let &condition = func.operands(end).first()?;
    match (func[end].op, func[condition].op, func.targets(end)) {
        (Op::Branch, Op::Binary(BinOp::Xor), &[yes, no]) => {
            let beneath = std::iter::successors(Some(condition), |&value| negated(func, value));
            let plain = negated(func, condition).filter(|_| beneath.take(MAX_NEGATIONS).count() < MAX_NEGATIONS)?;
            func.set_operand(end, 0, plain);
            func.set_target(end, 0, no);
            func.set_target(end, 1, yes);
            swap_weights(func, end);
        }
        (Op::Switch, Op::Cast(_) | Op::Binary(BinOp::Add), _) if func.has_one_use(condition) => {
            let mut choice = Choice::of(func, block)?;
            choice.peel(func).then(|| choice.write(func, block))?;
        }
        _ => return None,
    }
    Some(condition)
}

/// The condition that `value` is the opposite of.
fn negated(func: &Function, value: Value) -> Option<Value> {
    let (Op::Binary(BinOp::Xor), &[a, b]) = (func[value].op, func.operands(value)) else { return None };
    let is_true = |value| func.as_int(value).is_some_and(Int::is_one);
    is_true(b).then_some(a).or(is_true(a).then_some(b))
}

/// The weights are the last two operands of `!prof`.
fn swap_weights(func: &mut Function, branch: Inst) {
    let weights = func[branch].attachment(MdKind::PROF).and_then(|node| func.node(node));
    let Some([head @ .., yes @ MdOperand::Constant(..), no @ MdOperand::Constant(..)]) = weights else { return };
    let operands = head.iter().chain([no, yes]).cloned().collect();
    let swapped = Md::Fresh(func.fresh_nodes.len() as u32);
    func.fresh_nodes.push(MdNode::Tuple { distinct: false, operands });
    func[branch].set_attachment(MdKind::PROF, Some(swapped));
}
