//! Removing, redirecting and splitting edges.

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::ir::*;

pub fn phis_of(func: &Function, block: Block) -> SmallVec<[Inst; 8]> {
    func.phis(block).collect()
}

/// Where `block` goes, if it ends in an unconditional `br`.
pub fn jump_target(func: &Function, block: Block) -> Option<Block> {
    (func[func.terminator(block)].op == Op::Jump).then(|| func.succs(block)[0])
}

/// Whether `block` holds nothing but phis, markers and its terminator.
pub fn is_bare(func: &Function, block: Block) -> bool {
    func.insts(block).all(|inst| func[inst].op == Op::Phi || func[inst].op.is_terminator() || func.is_marker(inst))
}

/// Whether `block` only stands for an edge: it has one way in and one way out, and does nothing
/// but for its markers. Decisions look through such a block, so that markers change none of them.
pub fn is_passage(func: &Function, block: Block) -> bool {
    only_pred(func, block).is_some() && jump_target(func, block).is_some() && is_bare(func, block)
}

/// The other block from which all edges to `block` come.
pub fn only_pred(func: &Function, block: Block) -> Option<Block> {
    let (&first, rest) = func.preds(block).split_first()?;
    (first != block && rest.iter().all(|&pred| pred == first)).then_some(first)
}

/// Each of `blocks` once, in the order in which they were made.
pub fn distinct(blocks: &[Block]) -> SmallVec<[Block; 4]> {
    let mut blocks = SmallVec::from_slice(blocks);
    blocks.sort_unstable();
    blocks.dedup();
    blocks
}

pub fn block_set(blocks: &[Block]) -> EntitySet<Block> {
    let mut set = EntitySet::new();
    set.extend(blocks.iter().copied());
    set
}

/// Where the `br` or `switch` that ends `block` goes when its condition is `value`.
pub fn target_for(func: &Function, block: Block, value: &Int) -> Block {
    let terminator = func.terminator(block);
    let index = match func[terminator].op {
        Op::Branch => usize::from(value.is_zero()),
        _ => {
            let cases = &func.operands(terminator)[1..];
            cases.iter().position(|&case| func.as_int(case) == Some(value)).map_or(0, |case| case + 1)
        }
    };
    func.targets(terminator)[index]
}

/// Drops, from each phi of `to`, the entry of one edge that came from `from`.
pub fn forget_edge(func: &mut Function, from: Block, to: Block) {
    for phi in phis_of(func, to) {
        let index = func.targets(phi).iter().rposition(|&pred| pred == from);
        func.remove_incoming(phi, index.expect("a phi has an entry for each edge"));
    }
}

/// Makes the phis of `to` say `new` where they said `old`.
pub fn rename_pred(func: &mut Function, to: Block, old: Block, new: Block) {
    for phi in phis_of(func, to) {
        for index in 0..func.targets(phi).len() {
            if func.targets(phi)[index] == old {
                func.set_target(phi, index, new);
            }
        }
    }
}

/// Points the edges from `from` to `old` at `new`, and counts them. Phis are left to the caller.
pub fn retarget(func: &mut Function, from: Block, old: Block, new: Block) -> usize {
    let terminator = func.terminator(from);
    let mut edges = 0;
    for index in 0..func.targets(terminator).len() {
        if func.targets(terminator)[index] == old {
            func.set_target(terminator, index, new);
            edges += 1;
        }
    }
    edges
}

/// Puts a new terminator in the place of the old, with its location. Phis are left to the caller. The
/// new one may close another loop, so it gets no `!llvm.loop`: see [`LoopHints`](super::LoopHints).
pub fn set_terminator(func: &mut Function, block: Block, op: Op, operands: &[Value], targets: &[Block]) -> Inst {
    let old = func.terminator(block);
    let mut data = ValueData::new(op, Type::Void);
    data.offset = func[old].offset;
    data.set_attachment(MdKind::DBG, func[old].attachment(MdKind::DBG));
    let new = func.create(data, operands, targets);
    func.remove(old);
    func.append(block, new);
    new
}

/// Ends `block` in a jump to `target`, one of its successors. The condition stays, perhaps unused.
pub fn fold_terminator(func: &mut Function, block: Block, target: Block) {
    let mut dropped: SmallVec<[Block; 4]> = func.succs(block).into();
    let kept = dropped.iter().position(|&succ| succ == target).expect("the target is a successor");
    dropped.swap_remove(kept);
    for succ in dropped {
        forget_edge(func, block, succ);
    }
    set_terminator(func, block, Op::Jump, &[], &[target]);
}

/// Ends `block` in `unreachable`.
pub fn cut_off(func: &mut Function, block: Block) {
    for index in 0..func.succs(block).len() {
        forget_edge(func, block, func.succs(block)[index]);
    }
    set_terminator(func, block, Op::Unreachable, &[], &[]);
}

/// Deletes the blocks that `order` does not reach, and counts them.
pub fn remove_unreachable_blocks(func: &mut Function, order: &Order) -> usize {
    let dead: Vec<Block> = func.blocks().filter(|&block| !order.is_reachable(block)).collect();
    remove_blocks(func, &dead)
}

/// Deletes blocks that no other block leads to, and counts them. One whose address is taken has
/// to stay, so it is left with only an `unreachable`.
pub fn remove_blocks(func: &mut Function, blocks: &[Block]) -> usize {
    let succs = distinct(&blocks.iter().flat_map(|&block| func.succs(block)).copied().collect::<Vec<_>>());
    let mut removed = 0;
    for &block in blocks.iter().rev() {
        if func[block].address_taken {
            for inst in func.insts_with_debug(block).collect::<Vec<_>>() {
                func.remove(inst);
            }
            let end = func.create(ValueData::new(Op::Unreachable, Type::Void), &[], &[]);
            func.append(block, end);
        } else {
            func.remove_block(block);
            removed += 1;
        }
    }
    for phi in succs.into_iter().flat_map(|succ| func.phis(succ)).collect::<Vec<_>>() {
        for index in (0..func.targets(phi).len()).rev() {
            let pred = func.targets(phi)[index];
            if !func.has_block(pred) || func.succs(pred).is_empty() {
                func.remove_incoming(phi, index);
            }
        }
    }
    removed
}

/// Whether the edges from `from` to `to` may lead elsewhere. An `indirectbr` or `callbr` goes to a
/// stored address and not to the listed label, and unwinding must arrive at a pad.
pub fn can_split_edge(func: &Function, from: Block, to: Block) -> bool {
    match func[func.terminator(from)].op {
        Op::Jump | Op::Branch | Op::Switch => true,
        Op::Invoke => func.succs(from)[0] == to,
        _ => false,
    }
}

/// A new block after `anchor` that only jumps to `target`, whose phis are left to the caller.
pub fn jump_block(func: &mut Function, anchor: Block, target: Block) -> Block {
    let mut jump = ValueData::new(Op::Jump, Type::Void);
    jump.set_attachment(MdKind::DBG, func[func.terminator(anchor)].attachment(MdKind::DBG));
    let jump = func.create(jump, &[], &[target]);
    let block = func.create_block(Name::None);
    func.insert_block_after(anchor, block);
    func.append(block, jump);
    block
}

/// Leads all edges from `from` to `to` through one new block. See [`can_split_edge`].
pub fn split_edge(func: &mut Function, from: Block, to: Block) -> Block {
    debug_assert!(can_split_edge(func, from, to));
    let middle = jump_block(func, from, to);
    for _ in 1..retarget(func, from, to, middle) {
        forget_edge(func, from, to);
    }
    rename_pred(func, to, from, middle);
    middle
}

/// The blocks from which a loop's header is entered.
pub fn entries(func: &Function, loops: &Loops, id: Loop) -> SmallVec<[Block; 4]> {
    distinct(func.preds(loops[id].header)).into_iter().filter(|&pred| !loops.contains(id, pred)).collect()
}

/// A block that only `entries` lead to and that jumps to `header` for them all. See [`can_split_edge`].
pub fn preheader(func: &mut Function, header: Block, entries: &[Block]) -> Block {
    if let &[only] = entries {
        return if jump_target(func, only).is_some() { only } else { split_edge(func, only, header) };
    }
    let block = jump_block(func, entries[entries.len() - 1], header);
    entries.iter().for_each(|&entry| _ = retarget(func, entry, header, block));
    for phi in phis_of(func, header) {
        let merged = func.create(func[phi].copy(), &[], &[]);
        func.prepend(block, merged);
        for index in (0..func.targets(phi).len()).rev() {
            if entries.contains(&func.targets(phi)[index]) {
                func.add_incoming(merged, func.targets(phi)[index], func.operand(phi, index));
                func.remove_incoming(phi, index);
            }
        }
        let value = super::fold_new(func, merged);
        func.add_incoming(phi, block, value);
    }
    block
}

/// Undoes [`split_edge`] if nothing but debug records was put in `middle`, and says whether it did.
pub fn join_edge(func: &mut Function, middle: Block) -> bool {
    let (Some(to), Some(from)) = (jump_target(func, middle), only_pred(func, middle)) else { return false };
    if func.insts(middle).nth(1).is_some() || func.succs(from).contains(&to) {
        return false;
    }
    rename_pred(func, to, middle, from);
    for _ in 1..retarget(func, from, middle, to) {
        repeat_entries(func, to, from, from);
    }
    func.remove_block(middle);
    true
}

/// Gives each phi of `to` an entry for a new edge from `from`, with the value that it has for `like`.
pub fn repeat_entries(func: &mut Function, to: Block, like: Block, from: Block) {
    for phi in phis_of(func, to) {
        let value = func.incoming_from(phi, like).expect("a phi has an entry for each edge");
        func.add_incoming(phi, from, value);
    }
}

/// Moves `block` to the end of `pred`, whose jump is the only edge to it.
pub fn merge_into_pred(func: &mut Function, pred: Block, block: Block) {
    for phi in phis_of(func, block) {
        func.replace_uses(phi, func.operand(phi, 0));
        func.remove(phi);
    }
    if func[pred].name == Name::None {
        func[pred].name = func[block].name;
    }
    func.remove(func.terminator(pred));
    loop {
        let Some(inst) = func.insts_with_debug(block).next() else { break };
        func.detach(inst);
        func.append(pred, inst);
    }
    for index in 0..func.succs(pred).len() {
        rename_pred(func, func.succs(pred)[index], block, pred);
    }
    func.remove_block(block);
}
