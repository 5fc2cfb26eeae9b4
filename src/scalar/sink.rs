//! Moves an operation down to its uses, so that the paths without one do not run it.
//!
//! Both passes visit users before their operands, choose places that dominate all uses, and call
//! [`move_to`]. They differ in the choice:
//!
//! - `sink` takes an operation or a load into one arm of a branch. No path gets longer.
//! - `place` goes by estimated frequency. It takes a loop's results to the edges that leave it, and
//!   undoes hoisting that did not pay. What the cost model prices below an ordinary
//!   operation, such as an offset, is cheaper made again than kept in a
//!   register, so it may go to many places.

use smallvec::SmallVec;

use crate::analysis::dom::DomTree;
use crate::analysis::frequency::Frequencies;
use crate::cost::{CostModel, ORDINARY, Pressure, Prices};
use crate::edit::{self, SplitEdges};
use crate::ir::*;
use crate::stats::Log;

/// A value with more uses stays where it is.
const MAX_USES: usize = 32;
/// Fewer for `place`, which may make a copy for each.
const MAX_COPIED_USES: usize = 24;
/// How far the dominator tree is climbed from a use, in search of an arm.
const MAX_DISTANCE: u32 = 64;
/// How many exits of a loop may each get a copy of any operation.
const MAX_EXITS: usize = 3;
/// The copies have to run at most this often, against the original.
const WORTH_MOVING: f32 = 0.6;

type Blocks = SmallVec<[Block; 4]>;

/// The pass `sink`.
pub fn into_arms(func: &mut Function, model: &dyn CostModel, log: &mut Log) {
    let dom = DomTree::new(func);
    let mut pressure = Pressure::new(dom.loops(func), model.registers(&func.ctx.triple));
    for &block in dom.order.blocks().iter().rev() {
        // Whether a write lies between the instruction and the end of its block.
        let mut is_overwritten = may_change_loads(func, func.terminator(block));
        for inst in func.insts_before(func.terminator(block)).collect::<Vec<_>>() {
            is_overwritten |= may_change_loads(func, inst);
            let may_sink = func[inst].op.is_pure() || (func[inst].op == Op::Load && !is_overwritten);
            if may_sink
                && let Some(arm) = arm_for(func, &dom, inst, block)
                && !would_spill(func, &dom, &mut pressure, inst)
            {
                move_to(func, &dom, inst, &[arm]);
                log.count("sunk");
            }
        }
    }
}

/// The pass `place`.
pub fn to_rare_uses(func: &mut Function, model: &dyn CostModel, log: &mut Log) {
    if func.next_block(func.entry()).is_none() {
        return;
    }
    let mut dom = DomTree::new(func);
    let edges = SplitEdges::at_exits(func, &mut dom);
    let frequencies = Frequencies::new(func, dom.loops(func));
    let prices = Prices::new(model, &dom);
    let insts = dom.order.blocks().iter().flat_map(|&block| func.insts(block));
    let operations: Vec<Inst> = insts.filter(|&inst| func[inst].op.is_pure()).collect();
    for inst in operations.into_iter().rev() {
        if let Some(places) = rare_places(func, &dom, &frequencies, &prices, inst) {
            log.count("moved");
            log.add("copies", places.len() - 1);
            move_to(func, &dom, inst, &places);
        }
    }
    edges.join(func);
}

/// The block of each use of `inst`, unless something holds it in its own block.
fn blocks_of_uses(func: &Function, dom: &DomTree, inst: Inst) -> Option<Blocks> {
    let home = func.block_of(inst)?;
    let mut blocks = Blocks::new();
    for used in func.uses(inst) {
        let block = func.block_of_use(used)?;
        // A step goes round its loop all the same. Lower down, it can only upset the loop's layout.
        let goes_round = func[used.user].op == Op::Phi && func.operands(inst).contains(&used.user);
        // Nothing can stand before a pad.
        if block == home
            || goes_round
            || !dom.is_reachable(block)
            || func[used.user].op.is_pad()
            || blocks.len() == MAX_USES
        {
            return None;
        }
        blocks.push(block);
    }
    (!blocks.is_empty() && func.may_move(inst)).then_some(blocks)
}

/// Puts `inst` at the start of the first of `places`, and a copy at the start of each other. Between
/// them they dominate all its uses. Debug records that none of them dominates lose the value.
fn move_to(func: &mut Function, dom: &DomTree, inst: Inst, places: &[Block]) {
    let operands = SmallVec::<[Value; 4]>::from(func.operands(inst));
    let uses: SmallVec<[Use; 8]> = func.uses(inst).chain(func.debug_uses(inst)).collect();
    let mut copies = SmallVec::<[Inst; 4]>::new();
    func.detach(inst);
    for &place in places {
        let copy = if copies.is_empty() { inst } else { func.create(func[inst].copy(), &operands, &[]) };
        func.insert_before(edit::first_insertion_point(func, place).expect("the block has room"), copy);
        copies.push(copy);
    }
    for used in uses {
        // A debug record may stand before the first instruction of its block.
        let is_record = func[used.user].op == Op::Debug;
        let reaches = |place, block| dom.dominates(place, block) && !(is_record && place == block);
        let nearest = func.block_of_use(used).and_then(|block| places.iter().position(|&place| reaches(place, block)));
        let value = nearest.map_or_else(|| func.poison(func[inst].ty), |index| copies[index]);
        if value != inst {
            func.set_operand(used.user, used.index, value);
        }
    }
}

fn has_room(func: &Function, block: Block) -> bool {
    edit::first_insertion_point(func, block).is_some()
}

/// Memory that the module cannot name, such as a hook's own, is never loaded from.
fn may_change_loads(func: &Function, inst: Inst) -> bool {
    let effects = func.memory_effects(inst);
    (effects.args | effects.other).contains(ModRef::WRITE)
}

/// The lowest arm of a branch that lies above all uses, and in no loop but those around `home`. Only
/// an arm surely runs less often: a join beyond it may be reached on all paths.
fn arm_for(func: &Function, dom: &DomTree, inst: Inst, home: Block) -> Option<Block> {
    let uses = blocks_of_uses(func, dom, inst)?;
    if uses.iter().any(|&block| dom.depth(block) > dom.depth(home) + MAX_DISTANCE) {
        return None;
    }
    let up_from = |block| std::iter::successors(Some(block), |&it| dom.idom(it)).take_while(|&it| it != home);
    let is_arm = |&block: &Block| !enters_loop(func, dom, home, block) && edit::only_pred(func, block).is_some();
    let mut arm = up_from(uses.into_iter().reduce(|a, b| dom.common_dominator(a, b))?).find(is_arm)?;
    if func[inst].op == Op::Load {
        // A load goes one block at a time, since the next may write.
        arm = up_from(arm).last().filter(|&next| edit::only_pred(func, next) == Some(home))?;
    }
    has_room(func, arm).then_some(arm)
}

/// Whether sinking `inst` would keep two operands alive for one result, in a loop that has no register for that.
fn would_spill(func: &Function, dom: &DomTree, pressure: &mut Pressure, inst: Inst) -> bool {
    let is_held_for_it =
        |&&operand: &&Value| func.has_one_use(operand) && func[operand].is_inst() && !func[operand].op.is_pure();
    let id = func.block_of(inst).and_then(|block| dom.loops(func).innermost(block));
    func.operands(inst).iter().filter(is_held_for_it).count() > 1
        && id.is_some_and(|id| pressure.spare(func, id, func[inst].ty) == 0)
}

fn enters_loop(func: &Function, dom: &DomTree, from: Block, to: Block) -> bool {
    let loops = dom.loops(func);
    loops.innermost(to).is_some_and(|id| !loops.contains(id, from))
}

/// The highest blocks with uses, if together they are expected to run less often than `inst` does.
fn rare_places(
    func: &Function,
    dom: &DomTree,
    frequencies: &Frequencies,
    prices: &Prices,
    inst: Inst,
) -> Option<Blocks> {
    let (home, loops) = (func.block_of(inst)?, dom.loops(func));
    let mut places = blocks_of_uses(func, dom, inst).filter(|uses| uses.len() <= MAX_COPIED_USES)?;
    places.sort_unstable_by_key(|&block| dom.position(block));
    places.dedup_by(|&mut later, &mut earlier| dom.dominates(earlier, later));

    let is_slight = prices.of_inst(func, inst, |operand| operand) < ORDINARY;
    let all_are_exits = places.iter().all(|&block| loops.depth(block) < loops.depth(home));
    let most = if matches!(func[inst].op, Op::Cast(_)) || all_are_exits { MAX_EXITS } else { 1 };
    let may_go = is_slight || (places.len() <= most && !places.iter().any(|&to| enters_loop(func, dom, home, to)));
    let frequency: f32 = places.iter().map(|&block| frequencies.per_call(block)).sum();
    let is_rarer = frequency < WORTH_MOVING * frequencies.per_call(home);
    (may_go && is_rarer && places.iter().all(|&block| has_room(func, block))).then_some(places)
}
