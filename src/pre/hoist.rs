//! Moves a value up to where it is anticipated, so that one copy does the work of several.
//!
//! A value that every arm of a branch computes always goes. One that some paths compute only after
//! their join goes *high*: only if it cannot trap and its operands die, so no live range grows.

use super::flow::Point;
use super::insert::is_tuple;
use super::values::{Expr, Fit, Twins};
use super::{Motion, Refusal};
use crate::edit;
use crate::gvn::Class;
use crate::ir::{Block, Inst, Op, Use, Value};

/// How many dominators of an instruction are tried.
const MAX_CLIMB: usize = 8;
/// An operand with more uses than this is taken to live on.
const MAX_USES: usize = 32;

impl Motion<'_> {
    /// Says whether the instruction moved.
    pub(super) fn hoist(&mut self, expr: &Expr) -> bool {
        let Some(class) = expr.class.filter(|&class| self.leaders.count(class) > 1) else { return false };
        let (inst, home) = (expr.shape, self.block_of(expr.shape));
        let dom = self.flow.dom;
        for target in std::iter::successors(dom.idom(home), |&block| dom.idom(block)).take(MAX_CLIMB) {
            let end = self.func[self.func.terminator(target)].op;
            let merges = end != Op::Jump && self.leaders.below(class, target).len() > 1;
            if !matches!(end, Op::Jump | Op::Branch | Op::Switch) || !merges && self.options.common_dom {
                continue;
            }
            match self.plan_hoist(expr, class, target) {
                Ok(twins) => self.move_up(inst, target, &twins),
                Err(refusal) => {
                    if self.unhoistable.insert((class, target)) {
                        self.refuse(inst, refusal);
                    }
                    if refusal != Refusal::DeeperLoop {
                        break;
                    }
                }
            }
        }
        self.block_of(inst) != home
    }

    fn plan_hoist(&mut self, expr: &Expr, class: Class, target: Block) -> Result<Twins, Refusal> {
        let inst = expr.shape;
        if !expr.operands.iter().all(|&operand| self.flow.is_known_in(self.func, operand, target)) {
            return Err(Refusal::OperandUnavailable);
        } else if self.flow.loops.depth(target) > self.flow.loops.depth(self.block_of(inst)) {
            return Err(Refusal::DeeperLoop);
        } else if self.unhoistable.contains(&(class, target))
            || !self.is_unchanged(expr, self.memory.at_end(target), self.state_at(inst))
        {
            return Err(Refusal::NotAnticipated);
        }
        let twins = self.anticipation(expr, Point::end(target)).ok_or(Refusal::NotAnticipated)?;
        let is_in_arm = |inst| {
            let above = std::iter::successors(Some(self.block_of(inst)), |&block| self.flow.dom.idom(block));
            let arm = above.take_while(|&block| block != target).last();
            arm.is_some_and(|arm| edit::only_pred(self.func, arm).is_some())
        };
        if !twins.is_empty() && is_in_arm(inst) && twins.iter().all(|twin| is_in_arm(twin.0)) {
            self.log.count("hoisted");
            return Ok(twins);
        }
        let is_division = matches!(self.func[inst].op, Op::Binary(op) if op.is_division());
        let stays = self.may_trap(inst) || is_division || is_tuple(self.func, inst);
        if !self.options.hoist_high || stays || twins.is_empty() && self.options.common_dom {
            return Err(Refusal::NotAnticipated);
        } else if !expr.operands.iter().all(|&operand| self.dies(operand, class, target)) {
            return Err(Refusal::OperandLive);
        }
        self.log.count("hoisted-high");
        Ok(twins)
    }

    /// Whether, after `block`, only computations of `class` read `operand`.
    fn dies(&self, operand: Value, class: Class, block: Block) -> bool {
        let (func, loops) = (&*self.func, &self.flow.loops);
        let without = |&id: &_| func.block_of(operand).is_none_or(|home| !loops.contains(id, home));
        let again = std::iter::successors(loops.innermost(block), |&id| loops[id].parent).take_while(without).last();
        let is_later = |used: Use| {
            let at = func.block_of_use(used).unwrap_or(block);
            loops.position(at) > loops.position(block) || again.is_some_and(|id| loops.contains(id, at))
        };
        let is_other = |user| !self.replaced.contains(user) && self.numbers.numbering.class(user) != Some(class);
        func[operand].op == Op::Const
            || func
                .uses(operand)
                .enumerate()
                .all(|(count, it)| count < MAX_USES && !(is_other(it.user) && is_later(it)))
    }

    /// Moves `inst` to the end of `block`, where it stands in for its twins.
    pub(super) fn move_up(&mut self, inst: Inst, block: Block, twins: &[(Inst, Fit)]) {
        self.log.remark(format_args!("{} moves to {}", self.func.show(inst), self.func.show_block(block)));
        self.func[inst].forget_trip();
        self.flow.place(self.func, inst, block);
        self.file(inst);
        for &(twin, fit) in twins {
            fit.pay(self.func, inst, twin);
            self.replace(twin, inst);
        }
    }
}
