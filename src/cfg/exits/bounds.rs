//! Two tests in a row of one value against invariants become one test, against the nearer of the two.
//!
//! ```c
//! for (i = 0; i < n && i < 258; i++) …      // becomes: for (m = min(n, 258), i = 0; i < m; i++) …
//! ```

use crate::analysis::loops::{Loop, Loops};
use crate::analysis::trips::ExitBranch;
use crate::edit;
use crate::ir::*;

/// Two tests that can be merged. The second runs just when the first has passed.
pub struct Pair {
    first: ExitBranch,
    second: ExitBranch,
    /// What picks the nearer bound.
    nearer: Intrinsic,
}

impl Pair {
    /// The first two such tests in the loop.
    pub fn find(func: &Function, loops: &Loops, id: Loop) -> Option<Pair> {
        let pair = loops.blocks(id).iter().find_map(|&block| Pair::at(func, loops, id, block))?;
        let header = loops[id].header;
        edit::entries(func, loops, id).iter().all(|&entry| edit::can_split_edge(func, entry, header)).then_some(pair)
    }

    fn at(func: &Function, loops: &Loops, id: Loop, block: Block) -> Option<Pair> {
        let varies = |value| func.block_of(value).is_some_and(|block| loops.contains(id, block));
        let test = |block| ExitBranch::at(func, loops, id, block, |bound| !varies(bound)).filter(|it| varies(it.value));
        let first = test(block)?;
        let second = test(first.stay)?;
        let nearer = match first.pred {
            IntPred::Slt | IntPred::Sle => Intrinsic::SMin,
            IntPred::Ult | IntPred::Ule => Intrinsic::UMin,
            IntPred::Sgt | IntPred::Sge => Intrinsic::SMax,
            IntPred::Ugt | IntPred::Uge => Intrinsic::UMax,
            IntPred::Eq | IntPred::Ne => return None,
        };
        let end = func.terminator(second.block);
        let only_tests =
            func.preds(second.block).len() == 1 && func.insts(second.block).eq([func.operand(end, 0), end]);
        let leaves_alike = |phi| func.incoming_from(phi, first.block) == func.incoming_from(phi, second.block);
        let is_pair = (first.value, first.pred, first.exit) == (second.value, second.pred, second.exit)
            && func[first.value].ty.int_width().is_some()
            && only_tests
            && func.phis(first.exit).all(leaves_alike);
        // The second bound may be poison in a run that never gets past the first test. A `freeze` would
        // mend that, but would hide the bound from the checks in the loop.
        (is_pair && edit::is_defined(func, second.bound)).then_some(Pair { first, second, nearer })
    }

    /// Makes the first test do the work of both. Gives the blocks that changed.
    pub fn merge(self, func: &mut Function, loops: &Loops, id: Loop) -> [Block; 4] {
        let Pair { first, second, nearer } = self;
        let preheader = edit::preheader(func, loops[id].header, &edit::entries(func, loops, id));
        let before_loop = func.terminator(preheader);
        let bounds = [first.bound, second.bound];
        let bound =
            edit::insert(func, before_loop, ValueData::new(Op::Intrinsic(nearer), func[first.bound].ty), &bounds);
        let bound = edit::fold_new(func, bound);

        let branch = func.terminator(first.block);
        let old_compares = [branch, func.terminator(second.block)].map(|end| func.operand(end, 0));
        let pred = if func.targets(branch)[0] == first.stay { first.pred } else { first.pred.negated() };
        let compare = edit::insert(func, branch, ValueData::new(Op::ICmp(pred), Type::BOOL), &[first.value, bound]);
        func.set_operand(branch, 0, compare);
        func[branch].set_attachment(MdKind::PROF, None);
        edit::fold_terminator(func, second.block, second.stay);
        old_compares.into_iter().for_each(|old| _ = edit::delete_if_dead(func, old));
        [preheader, first.block, second.block, first.exit]
    }
}
