//! Chains of equality tests on one value, joined into a `switch`.

use smallvec::SmallVec;

use super::Shrinker;
use crate::edit::{self, Copies};
use crate::ir::*;

/// Each link of a chain rebuilds the `switch`.
const MAX_CASES: usize = 256;

/// A `switch`, or a `br` that could be one.
struct Choice {
    value: Value,
    default: Block,
    cases: SmallVec<[(Value, Block); 4]>,
}

impl Choice {
    fn of(func: &Function, block: Block) -> Option<Choice> {
        let end = func.terminator(block);
        match (func[end].op, func.operands(end), func.targets(end)) {
            (Op::Switch, &[value, ref cases @ ..], &[default, ref targets @ ..]) if cases.len() < MAX_CASES => {
                Some(Choice { value, default, cases: cases.iter().copied().zip(targets.iter().copied()).collect() })
            }
            // Weights say that the order of the tests matters.
            (Op::Branch, &[test], &[yes, no]) if func[end].attachment(MdKind::PROF).is_none() => {
                let (equal, default) = match func[test].op {
                    Op::ICmp(IntPred::Eq) => (yes, no),
                    Op::ICmp(IntPred::Ne) => (no, yes),
                    _ => return None,
                };
                let (a, b) = (func.operand(test, 0), func.operand(test, 1));
                let (value, case) = if func.as_int(b).is_some() { (a, b) } else { (b, a) };
                func.as_int(case).map(|_| Choice { value, default, cases: [(case, equal)].into_iter().collect() })
            }
            _ => None,
        }
    }
}

impl Shrinker<'_> {
    /// Joins the test in `block` to the one before it, if it only runs when that one fails.
    pub(super) fn extend_switch(&mut self, block: Block) {
        let func = &*self.func;
        let &[pred] = func.preds(block) else { return };
        let Some((second, mut first)) = Choice::of(func, block).and_then(|it| Some((it, Choice::of(func, pred)?)))
        else {
            return;
        };
        let end = func.terminator(block);
        let only_tests = |inst| {
            let is_test = func[end].op == Op::Branch && inst == func.operand(end, 0) && func.has_one_use(inst);
            inst == end || is_test || (func.is_marker(inst) && !edit::is_used_elsewhere(func, inst))
        };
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
            if first.cases.iter().all(|&(earlier, _)| earlier != case) {
                first.cases.push((case, exits.block(target)));
            }
        }
        let (operands, targets): (Vec<_>, Vec<_>) =
            [(first.value, exits.block(second.default))].into_iter().chain(first.cases).unzip();
        self.unfolded.push(self.func.operand(self.func.terminator(pred), 0));
        edit::set_terminator(self.func, pred, Op::Switch, &operands, &targets);
        self.remove(&[block]);
        self.queue.push(pred);
        self.queue.push(second.default);
        self.lost_edges = true;
        self.log.count("switches");
    }
}
