//! Moves a value up to where it is anticipated, so that one copy does the work of several.
//!
//! A value that every arm of a branch computes always goes. One that some paths compute only after
//! their join goes *high*: only if it cannot trap and its operands die, so no live range grows.

use rustc_hash::FxHashSet;

use super::Options;
use super::expr::{Expr, Twins, is_tuple};
use super::flow::Point;
use super::refusal::Refusal;
use super::values::Values;
use crate::edit;
use crate::gvn::Class;
use crate::ir::{Block, Inst, Op, Use, Value};

/// How many dominators of an instruction are tried.
const MAX_CLIMB: usize = 8;
/// An operand with more uses than this is taken to live on.
const MAX_USES: usize = 32;

pub struct Hoister {
    options: Options,
    /// Where hoisting a value has been tried in vain.
    failures: FxHashSet<(Class, Block)>,
}

impl Hoister {
    pub fn new(options: Options) -> Hoister {
        Hoister { options, failures: FxHashSet::default() }
    }

    /// Says whether the instruction moved.
    pub fn hoist(&mut self, values: &mut Values, expr: &Expr) -> bool {
        let Some(class) = expr.class.filter(|_| values.count_filed(expr) > 1) else { return false };
        let (dom, home) = (values.flow.dom, values.block_of(expr.inst));
        for target in std::iter::successors(dom.idom(home), |&block| dom.idom(block)).take(MAX_CLIMB) {
            let is_worth_trying = match values.func[values.func.terminator(target)].op {
                Op::Jump => !self.options.common_dom,
                Op::Branch | Op::Switch => !self.options.common_dom || values.count_filed_below(expr, target) > 1,
                _ => false,
            };
            if !is_worth_trying {
                continue;
            }
            match self.plan(values, expr, class, target) {
                Ok(twins) => values.move_up(expr.inst, target, &twins),
                Err(refusal) => {
                    if self.failures.insert((class, target)) {
                        values.refuse(expr.inst, refusal);
                    }
                    // Above a loop there may be a place again.
                    if refusal != Refusal::DeeperLoop {
                        break;
                    }
                }
            }
        }
        values.block_of(expr.inst) != home
    }

    /// The twins that the instruction would replace from the end of `target`.
    fn plan(&self, values: &mut Values, expr: &Expr, class: Class, target: Block) -> Result<Twins, Refusal> {
        let inst = expr.inst;
        if !expr.operands.iter().all(|&operand| values.flow.is_known_in(values.func, operand, target)) {
            return Err(Refusal::OperandUnavailable);
        }
        if values.flow.loops.depth(target) > values.flow.loops.depth(values.block_of(inst)) {
            return Err(Refusal::DeeperLoop);
        }
        if self.failures.contains(&(class, target))
            || !values.is_unchanged_since(expr, values.memory.ssa.at_end(target))
        {
            return Err(Refusal::NotAnticipated);
        }
        let twins = values.anticipation(expr, Point::end(target)).ok_or(Refusal::NotAnticipated)?;
        let is_in_arm = |inst| is_in_arm_of(values, inst, target);
        if !twins.is_empty() && is_in_arm(inst) && twins.iter().all(|twin| is_in_arm(twin.inst)) {
            values.log.count("hoisted");
            return Ok(twins);
        }
        let is_division = matches!(values.func[inst].op, Op::Binary(op) if op.is_division());
        let may_go_high = !expr.may_trap(values.func) && !is_division && !is_tuple(values.func, inst);
        if !self.options.hoist_high || !may_go_high || (twins.is_empty() && self.options.common_dom) {
            return Err(Refusal::NotAnticipated);
        }
        if !expr.operands.iter().all(|&operand| dies(values, operand, class, target)) {
            return Err(Refusal::OperandLive);
        }
        values.log.count("hoisted-high");
        Ok(twins)
    }
}

/// Whether `inst` lies in an arm of the branch that ends `head`, and not after the arms join.
fn is_in_arm_of(values: &Values, inst: Inst, head: Block) -> bool {
    let dominators = std::iter::successors(Some(values.block_of(inst)), |&block| values.flow.dom.idom(block));
    let just_below_head = dominators.take_while(|&block| block != head).last();
    just_below_head.is_some_and(|block| edit::only_pred(values.func, block).is_some())
}

/// Whether, after `block`, only computations of `class` read `operand`.
fn dies(values: &Values, operand: Value, class: Class, block: Block) -> bool {
    let (func, loops) = (&*values.func, values.flow.loops);
    if func[operand].op == Op::Const {
        return true;
    }
    // In a loop that does not compute the operand anew, a use before `block` comes after it as well.
    let keeps_operand = |&id: &_| func.block_of(operand).is_none_or(|home| !loops.contains(id, home));
    let around = std::iter::successors(loops.innermost(block), |&id| loops[id].parent).take_while(keeps_operand).last();
    let is_later = |used: Use| {
        let at = func.block_of_use(used).unwrap_or(block);
        loops.position(at) > loops.position(block) || around.is_some_and(|id| loops.contains(id, at))
    };
    let is_other = |user| !values.is_replaced(user) && values.numbers.numbering.class(user) != Some(class);
    func.uses(operand).nth(MAX_USES).is_none() && !func.uses(operand).any(|used| is_other(used.user) && is_later(used))
}
