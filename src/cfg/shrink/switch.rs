//! Chains of tests on one value, joined into a `switch`, and what a `switch` can test directly.

use smallvec::{SmallVec, smallvec};

use super::Shrinker;
use crate::cfg::price;
use crate::edit::{self, Copies};
use crate::ir::*;

/// Each link of a chain rebuilds the `switch`.
const MAX_CASES: usize = 256;
/// How many operations are looked through for the value that is tested.
const MAX_PEELED: usize = 2;
/// A test that picks at most this many values can be written as cases.
const MAX_RANGE: u64 = 4;

/// A `switch`, or a `br` that could be one.
struct Choice {
    value: Value,
    default: Block,
    cases: SmallVec<[(Int, Block); 4]>,
}

impl Choice {
    fn of(func: &Function, block: Block) -> Option<Choice> {
        let end = func.terminator(block);
        match (func[end].op, func.operands(end), func.targets(end)) {
            // Weights say that the order of the tests matters.
            _ if func[end].attachment(MdKind::PROF).is_some() => None,
            (Op::Switch, &[value, ref cases @ ..], &[default, ref targets @ ..]) if cases.len() < MAX_CASES => {
                let cases = cases.iter().zip(targets).map(|(&case, &target)| Some((func.as_int(case)?.clone(), target)));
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

    fn peeled(mut self, func: &Function) -> Choice {
        _ = (0..MAX_PEELED).all(|_| self.peel(func));
        self
    }

    /// Ends `block` in this `switch`. Phis are left to the caller.
    fn write(self, func: &mut Function, block: Block) {
        let cases = self.cases.into_iter().map(|(case, target)| (func.int(case), target));
        let (operands, targets): (Vec<_>, Vec<_>) = [(self.value, self.default)].into_iter().chain(cases).unzip();
        edit::set_terminator(func, block, Op::Switch, &operands, &targets);
    }
}

impl Shrinker<'_> {
    /// Has a `switch` test the operand of its condition, if that frees the condition.
    pub(super) fn peel_switch(&mut self, block: Block) {
        let (func, end) = (&*self.func, self.func.terminator(block));
        let is_peelable = |value: Value| matches!(func[value].op, Op::Cast(_) | Op::Binary(BinOp::Add));
        if func[end].op == Op::Switch
            && let condition = func.operand(end, 0)
            && is_peelable(condition)
            && func.has_one_use(condition)
            && let Some(mut choice) = Choice::of(func, block)
            && choice.peel(func)
        {
            choice.write(self.func, block);
            self.unfolded.push(condition);
            self.queue.push(block);
        }
    }

    /// Joins the test in `block` to the one before it, if it only runs when that one fails.
    pub(super) fn extend_switch(&mut self, block: Block) {
        let func = &*self.func;
        let &[pred] = func.preds(block) else { return };
        let end = func.terminator(block);
        let only_tests = |inst: Inst| {
            let feeds_test = func[inst].op.is_pure() && func.users(inst).all(|user| !func.is_marker(user));
            inst == end || ((feeds_test || func.is_marker(inst)) && !edit::is_used_elsewhere(func, inst))
        };
        if price::cost_within(func, block, 2 + MAX_PEELED).is_none() {
            return;
        }
        let choice = |block| Some(Choice::of(func, block)?.peeled(func));
        let Some((second, mut first)) = choice(block).and_then(|it| Some((it, choice(pred)?))) else { return };
        let is_link = pred != block && first.default == block && first.value == second.value;
        if !is_link || func[block].address_taken || self.is_crowded(block) || !func.insts(block).all(only_tests) {
            return;
        }
        // Each way out gets a block for the markers, which also keeps the phis beyond it apart.
        let markers: Vec<Inst> = func.insts_with_debug(block).filter(|&inst| func.is_marker(inst)).collect();
        let mut exits = Copies::default();
        for succ in edit::distinct(func.succs(block)) {
            let exit = edit::split_edge(self.func, block, succ);
            for &marker in &markers {
                let copy = exits.copy_inst(self.func, marker);
                self.func.insert_before(self.func.terminator(exit), copy);
            }
            exits.blocks.insert(succ, exit);
        }
        for (case, target) in second.cases {
            if first.cases.iter().all(|(earlier, _)| *earlier != case) {
                first.cases.push((case, exits.block(target)));
            }
        }
        first.default = exits.block(second.default);
        self.unfolded.push(self.func.operand(self.func.terminator(pred), 0));
        let old_targets = edit::distinct(self.func.succs(pred));
        let had_cases = self.func[self.func.terminator(pred)].op == Op::Switch;
        first.write(self.func, pred);
        // A range of values was one edge, and is now one for each.
        for target in old_targets.into_iter().filter(|&target| target != block && !had_cases) {
            match self.func.succs(pred).iter().filter(|&&succ| succ == target).count() {
                0 => edit::forget_edge(self.func, pred, target),
                edges => (1..edges).for_each(|_| edit::repeat_entries(self.func, target, pred, pred)),
            }
            self.preds_changed(target);
        }
        self.remove(&[block]);
        self.queue.push(pred);
        self.queue.push(second.default);
        self.lost_edges = true;
        self.log.count("switches");
    }
}
