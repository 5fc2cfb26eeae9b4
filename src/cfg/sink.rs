//! Moves an operation down to the paths that use it, so that the others do not run it.

use crate::analysis::{dom::DomTree, loops::Loops};
use crate::edit;
use crate::ir::*;
use crate::stats::Log;

/// A value with more uses stays where it is.
const MAX_USES: usize = 32;
/// How far the dominator tree is climbed from a use.
const MAX_DISTANCE: u32 = 64;

pub fn run(func: &mut Function, log: &mut Log) {
    let dom = DomTree::new(func);
    let loops = Loops::new(func, &dom.order);
    for &block in dom.order.blocks().iter().rev() {
        // Whether a write lies between the instruction and the end of its block.
        let mut is_overwritten = may_change_loads(func, func.terminator(block));
        for inst in func.insts_before(func.terminator(block)).collect::<Vec<_>>() {
            is_overwritten |= may_change_loads(func, inst);
            let is_load = func[inst].op == Op::Load;
            if (func[inst].op.is_pure() || (is_load && !is_overwritten))
                && func.may_move(inst)
                && let Some(target) = lowest_place(func, &dom, &loops, inst, block)
                && let Some(target) = if is_load { next_on_the_way(func, &dom, block, target) } else { Some(target) }
                && let Some(anchor) = edit::first_insertion_point(func, target)
            {
                move_before(func, &dom, inst, anchor);
                log.count("sunk");
            }
        }
    }
}

/// Memory that the module cannot name, such as a hook's own, is never loaded from.
fn may_change_loads(func: &Function, inst: Inst) -> bool {
    let effects = func.memory_effects(inst);
    (effects.args | effects.other).contains(ModRef::WRITE)
}

/// The lowest block above all uses that is in no loop but those around `home`, unless nothing is
/// gained by going there.
fn lowest_place(func: &Function, dom: &DomTree, loops: &Loops, inst: Inst, home: Block) -> Option<Block> {
    let mut place = None;
    for (count, used) in func.uses(inst).enumerate() {
        if func[used.user].op.is_pad() {
            return None;
        }
        let is_near = |&block: &Block| dom.is_reachable(block) && dom.depth(block) <= dom.depth(home) + MAX_DISTANCE;
        let block = func.block_of_use(used).filter(|block| count < MAX_USES && *block != home && is_near(block))?;
        place = Some(place.map_or(block, |other| dom.common_dominator(other, block)));
    }
    let mut above = std::iter::successors(place, |&block| dom.idom(block)).take_while(|&block| block != home);
    // Only the arm of a branch surely runs less often. A join beyond it may be reached on all paths.
    above.find(|&block| {
        loops.innermost(block).is_none_or(|id| loops.contains(id, home)) && edit::only_pred(func, block).is_some()
    })
}

/// The successor of `home` that has no other way in and dominates `target`.
fn next_on_the_way(func: &Function, dom: &DomTree, home: Block, target: Block) -> Option<Block> {
    let above = std::iter::successors(Some(target), |&block| dom.idom(block));
    above.take_while(|&block| block != home).last().filter(|&next| edit::only_pred(func, next) == Some(home))
}

/// Debug records that the new place does not dominate lose the value.
fn move_before(func: &mut Function, dom: &DomTree, inst: Inst, anchor: Inst) {
    let target = func.block_of(anchor).expect("the anchor is in a block");
    func.detach(inst);
    func.insert_before(anchor, inst);
    let is_lost = |used: &Use| !func.block_of(used.user).is_some_and(|block| dom.strictly_dominates(target, block));
    for used in func.debug_uses(inst).filter(is_lost).collect::<Vec<_>>() {
        let poison = func.poison(func[inst].ty);
        func.set_operand(used.user, used.index, poison);
    }
}
