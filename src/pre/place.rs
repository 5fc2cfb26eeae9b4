//! Computes a value where it is used, if that is expected to run less often than where it stands.
//!
//! It takes a loop's results to the edges that leave it, and undoes hoisting that did not pay. An
//! offset or a cast is cheaper made again than kept in a register, so it may go to many places.

use smallvec::SmallVec;

use super::SplitEdges;
use super::frequency::Frequencies;
use crate::analysis::dom::DomTree;
use crate::analysis::loops::Loops;
use crate::edit;
use crate::ir::{Block, Function, Inst, Op, Use, Value};
use crate::stats::Log;

/// A value with more uses stays where it is.
const MAX_USES: usize = 24;
/// How many exits of a loop may each get a copy of any operation.
const MAX_EXITS: usize = 3;
/// The copies have to run at most this often, against the original.
const WORTH_MOVING: f32 = 0.6;

pub fn run(func: &mut Function, log: &mut Log) {
    if func.next_block(func.entry()).is_none() {
        return;
    }
    let mut dom = DomTree::new(func);
    let mut loops = Loops::new(func, &dom.order);
    let edges = SplitEdges::at_exits(func, &dom.order, &loops);
    if !edges.is_empty() {
        dom = DomTree::new(func);
        loops = Loops::new(func, &dom.order);
    }
    let frequencies = Frequencies::new(func, &loops);
    let insts = dom.order.blocks().iter().flat_map(|&block| func.insts(block));
    for inst in
        insts.filter(|&inst| func[inst].op.is_pure() && func.may_move(inst)).collect::<Vec<_>>().into_iter().rev()
    {
        if let Some(places) = better_places(func, &dom, &loops, &frequencies, inst) {
            log.count("moved");
            log.add("copies", places.len() - 1);
            move_to(func, &dom, inst, &places);
        }
    }
    edges.join(func);
}

/// Blocks that between them dominate all uses, none of which dominates another.
fn better_places(
    func: &Function,
    dom: &DomTree,
    loops: &Loops,
    frequencies: &Frequencies,
    inst: Inst,
) -> Option<SmallVec<[Block; 4]>> {
    let home = func.block_of(inst)?;
    let away = |(count, used): (usize, Use)| {
        // Nothing can stand before a pad.
        let is_plain = count < MAX_USES && !func[used.user].op.is_pad();
        func.block_of_use(used).filter(|&block| is_plain && block != home && dom.is_reachable(block))
    };
    let mut places: SmallVec<[Block; 4]> = func.uses(inst).enumerate().map(away).collect::<Option<_>>()?;
    places.sort_unstable_by_key(|&block| dom.position(block));
    places.dedup_by(|&mut later, &mut earlier| dom.dominates(earlier, later));

    let enters_loop = |&block: &Block| loops.innermost(block).is_some_and(|id| !loops.contains(id, home));
    let leaves_loop = |&block: &Block| loops.depth(block) < loops.depth(home);
    let is_offset = func[inst].op == Op::Gep && func.operands(inst)[1..].iter().all(|&it| func[it].op == Op::Const);
    let may_go = match places.len() {
        0 => false,
        _ if is_offset => true,
        _ if places.iter().any(enters_loop) => false,
        count => {
            count == 1 || count <= MAX_EXITS && (matches!(func[inst].op, Op::Cast(_)) || places.iter().all(leaves_loop))
        }
    };
    let frequency: f32 = places.iter().map(|&block| frequencies.per_call(block)).sum();
    let has_room = |&block: &Block| edit::first_insertion_point(func, block).is_some();
    (may_go && frequency < WORTH_MOVING * frequencies.per_call(home) && places.iter().all(has_room)).then_some(places)
}

/// Debug records that no copy dominates lose the value.
fn move_to(func: &mut Function, dom: &DomTree, inst: Inst, places: &[Block]) {
    let operands = SmallVec::<[Value; 4]>::from(func.operands(inst));
    let uses: SmallVec<[Use; 8]> = func.uses(inst).chain(func.debug_uses(inst)).collect();
    let mut name = func[inst].name;
    for &place in places {
        let copy = func.create(func[inst].copy(), &operands, &[]);
        (func[copy].name, name) = (name, name.for_copy());
        func.insert_before(edit::first_insertion_point(func, place).expect("the block has room"), copy);
        for &used in &uses {
            let is_below = |block| dom.dominates(place, block) && (block != place || func[used.user].op != Op::Debug);
            if func.block_of_use(used).is_some_and(is_below) {
                func.set_operand(used.user, used.index, copy);
            }
        }
    }
    func.remove(inst);
}
