//! Moves invariant values out of loops, one level at a time.

use super::flow::Point;
use super::values::Expr;
use super::{Motion, Refusal};
use crate::analysis::loops::Loop;
use crate::ir::{Attr, Block, Builtin, Inst, Op};

/// How many loops one instruction may leave.
const MAX_LEVELS: usize = 8;

impl Motion<'_> {
    /// Says whether the instruction moved.
    pub(super) fn leave_loops(&mut self, expr: &Expr, round: usize) -> bool {
        for level in 0..MAX_LEVELS {
            let Some(id) = self.flow.loops.innermost(self.block_of(expr.shape)) else { return level > 0 };
            if !self.leave(expr, id, round) {
                return level > 0;
            }
        }
        true
    }

    fn leave(&mut self, expr: &Expr, id: Loop, round: usize) -> bool {
        let (inst, header) = (expr.shape, self.flow.loops[id].header);
        let before = self.flow.dom.idom(header).expect("the entry heads no loop");
        let end = self.func[self.func.terminator(before)].op;
        let is_invariant = matches!(end, Op::Jump | Op::Branch | Op::Switch)
            && self.flow.loops[id].reducible
            && self.flow.loops.depth(before) < self.flow.loops[id].depth
            && expr.operands.iter().all(|&operand| self.flow.is_known_in(self.func, operand, before))
            && self.is_unchanged(expr, self.memory.at_end(before), self.state_at(inst));
        if !is_invariant {
            return false;
        }
        if let Some(twins) = self.anticipation(expr, Point::end(before)) {
            self.count_partial_redundancy(inst, round);
            self.move_up(inst, before, &twins);
            return true;
        }
        let Some(runs) = self.frequencies.as_ref().map(|it| it.per_entry(self.block_of(inst))) else { return false };
        if !self.may_run_in(inst, before) {
            return false;
        } else if runs < 1.0 {
            self.refuse(inst, Refusal::Rare);
            return false;
        }
        self.func[inst].forget_path();
        self.log.count("speculated");
        self.move_up(inst, before, &[]);
        true
    }

    /// Whether `inst` may run at the end of `block`, even if it would not have run later.
    fn may_run_in(&mut self, inst: Inst, block: Block) -> bool {
        let func = &*self.func;
        match func[inst].op {
            _ if !func.may_speculate(inst) => false,
            Op::Load => self.with_aliases(|_, aliases| aliases.is_safe_to_load(inst, block)),
            Op::Call => {
                func.builtin(inst) == Some(Builtin::OtherIntrinsic)
                    && func.call_attrs(inst).contains(Attr::SPECULATABLE)
            }
            _ => func.is_speculatable(inst),
        }
    }
}
