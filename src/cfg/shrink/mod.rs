//! The shrinker, after MLton's: it takes out the blocks and tests that a path does not need.
//!
//! MLton gives each block a meaning and composes them. Here a worklist does the composing: each
//! rewrite skips one block, and queues the blocks that it may have opened up for the next. No loop
//! header is ever skipped, so the rewrites come to an end and make no loop irreducible.
//!
//! Markers never stand in the way. The hooks of a skipped block are copied onto the new path.

mod arms;
mod branch;
mod bypass;
mod path;
mod switch;
mod table;
mod thread;

use std::collections::VecDeque;

use cranelift_entity::EntitySet;

use crate::analysis::order::Order;
use crate::edit::{self, Budget, LoopHints};
use crate::ir::*;
use crate::stats::Log;

/// A further round is needed only when a cycle became unreachable or stopped being one.
const MAX_ROUNDS: usize = 8;
/// Editing one edge searches all the edges beside it, so blocks with more than these are left alone.
const MAX_EDGES: usize = 2048;

#[derive(Clone, Copy)]
pub struct Options {
    /// Whether an edge may skip a block that only jumps on, or whose branch it decides.
    pub thread: bool,
    /// How many operations may be copied to thread one edge.
    pub copy: usize,
    /// Whether a jump to a `ret` or `resume` becomes a copy of it.
    pub returns: bool,
    /// Whether a chain of equality tests on one value becomes a `switch`.
    pub switches: bool,
    /// Whether a test goes if it only chooses a value, or if its arms are alike.
    pub selects: bool,
}

impl Options {
    /// Only folds, merges and deletes, to clear up after a pass that copied blocks.
    const TIDY: Options = Options { thread: false, copy: 0, returns: false, switches: false, selects: false };
}

/// Returns the blocks that changed.
pub fn run(func: &mut Function, options: Options, log: &mut Log) -> Vec<Block> {
    shrink(func, options, None, log)
}

/// Folds and merges the `blocks` that another pass made. Returns them and all else that changed.
pub fn tidy(func: &mut Function, mut blocks: Vec<Block>, log: &mut Log) -> Vec<Block> {
    if !blocks.is_empty() {
        let mut own = log.for_part();
        blocks = shrink(func, Options::TIDY, Some(&blocks), &mut own);
        log.include(own, "tidy-");
    }
    blocks
}

fn shrink(func: &mut Function, options: Options, only: Option<&[Block]>, log: &mut Log) -> Vec<Block> {
    let size = if options.thread { func.operation_count() } else { 0 };
    let order = Order::new(func);
    let mut shrinker = Shrinker {
        hints: LoopHints::of(func, &order),
        growth: Budget::new("growth", 256 + size),
        hooks: Budget::new("hook-copies", 65_536 + 64 * size),
        repair: Budget::for_repair(func),
        func,
        options,
        log,
        headers: EntitySet::new(),
        queue: Queue::default(),
        unfolded: Vec::new(),
        lost_edges: false,
        changed: edit::block_set(only.unwrap_or_default()),
    };
    shrinker.survey(&order);
    let wanted = only.map(edit::block_set);
    for &block in order.blocks().iter().filter(|&&block| wanted.as_ref().is_none_or(|set| set.contains(block))) {
        shrinker.preds_changed(block);
        shrinker.unfolded.extend(shrinker.func.insts(block));
    }
    if options.thread {
        shrinker.skip_chains_of_jumps(&order);
    }
    shrinker.settle();
    // Last, since a phi of constants may first decide a later branch.
    if options.selects {
        for block in shrinker.func.blocks().collect::<Vec<_>>() {
            shrinker.merge_like_arms(block);
            shrinker.compute_switch(block);
            shrinker.make_select(block);
        }
        shrinker.settle();
    }
    shrinker.hints.reattach(shrinker.func);
    shrinker.changed.iter().collect()
}

#[derive(Default)]
struct Queue {
    blocks: VecDeque<Block>,
    members: EntitySet<Block>,
}

impl Queue {
    fn push(&mut self, block: Block) {
        if self.members.insert(block) {
            self.blocks.push_back(block);
        }
    }

    fn pop(&mut self) -> Option<Block> {
        let block = self.blocks.pop_front()?;
        self.members.remove(block);
        Some(block)
    }
}

struct Shrinker<'a> {
    func: &'a mut Function,
    options: Options,
    log: &'a mut Log,
    /// Every cycle passes through one of these.
    headers: EntitySet<Block>,
    hints: LoopHints,
    queue: Queue,
    /// Instructions that may have become constant or dead.
    unfolded: Vec<Inst>,
    /// Whether some path was closed since the last survey.
    lost_edges: bool,
    changed: EntitySet<Block>,
    growth: Budget,
    hooks: Budget,
    repair: Budget,
}

impl Shrinker<'_> {
    /// Removes unreachable blocks, and finds the loop headers.
    fn survey(&mut self, order: &Order) {
        let dead: Vec<Block> = self.func.blocks().filter(|&block| !order.is_reachable(block)).collect();
        self.remove(&dead);
        let former = std::mem::take(&mut self.headers);
        for &block in order.blocks() {
            if self.func.preds(block).iter().any(|&pred| order.is_back_edge(pred, block)) {
                self.headers.insert(block);
            } else if former.contains(block) {
                self.queue.push(block);
            }
        }
        self.lost_edges = false;
    }

    /// From the end, so that an edge into a chain skips it in one step.
    fn skip_chains_of_jumps(&mut self, order: &Order) {
        for &block in order.blocks().iter().rev() {
            let is_link = edit::jump_target(self.func, block).is_some() && self.func.preds(block).len() > 1;
            if is_link && !self.headers.contains(block) && !self.is_crowded(block) {
                self.bypass(block);
            }
        }
    }

    /// Rewrites blocks until none is queued and none has become unreachable.
    fn settle(&mut self) {
        for _ in 0..MAX_ROUNDS {
            self.fold();
            while let Some(block) = self.queue.pop() {
                if self.func.has_block(block) {
                    self.visit(block);
                    self.fold();
                }
            }
            if !self.lost_edges {
                return;
            }
            self.survey(&Order::new(self.func));
        }
        self.log.budget_spent("rounds");
    }

    fn fold(&mut self) {
        let removed = edit::fold(self.func, &mut self.unfolded, |block| self.queue.push(block));
        self.log.add("instructions", removed);
    }

    fn visit(&mut self, block: Block) {
        if self.func.preds(block).is_empty() && block != self.func.entry() {
            if self.is_crowded(block) {
                // The next survey removes all such blocks at once.
                self.lost_edges = true;
            } else {
                self.remove(&[block]);
            }
            return;
        }
        self.simplify_branch(block);
        while self.absorb_successor(block) {
            self.simplify_branch(block);
        }
        if self.options.switches {
            if self.options.copy > 0 {
                self.share_out_switch(block);
            }
            self.extend_switch(block);
        }
        if self.options.thread && !self.headers.contains(block) && !self.func.preds(block).is_empty() {
            if self.is_crowded(block) {
                self.log.budget_spent("edges");
            } else if !self.bypass(block) {
                self.thread(block);
            }
        }
    }

    /// Whether `block` or a successor has too many edges to edit them one by one.
    fn is_crowded(&self, block: Block) -> bool {
        let func = &*self.func;
        let has_many_preds = |&block: &Block| func.preds(block).len() > MAX_EDGES;
        has_many_preds(&block) || func.succs(block).iter().any(has_many_preds)
    }

    /// The predecessors whose edges to `block` may lead elsewhere.
    fn movable_preds(&self, block: Block) -> smallvec::SmallVec<[Block; 4]> {
        let func = &*self.func;
        let mut preds = edit::distinct(func.preds(block));
        preds.retain(|&mut pred| {
            pred != block && edit::can_split_edge(func, pred, block) && func.succs(pred).len() <= MAX_EDGES
        });
        preds
    }

    /// Notes that `block` gained or lost an edge.
    fn preds_changed(&mut self, block: Block) {
        self.unfolded.extend(self.func.phis(block));
        self.queue.push(block);
        if let &[pred] = self.func.preds(block) {
            self.queue.push(pred);
        }
    }

    /// Runs `edit`, which drops edges out of `blocks`, and queues whatever it may leave unused.
    fn dropping_edges<T>(&mut self, blocks: &[Block], edit: impl FnOnce(&mut Function) -> T) -> T {
        let func = &*self.func;
        let succs = edit::distinct(&blocks.iter().flat_map(|&block| func.succs(block)).copied().collect::<Vec<_>>());
        let phis = succs.iter().flat_map(|&succ| func.phis(succ));
        let readers = phis.chain(blocks.iter().map(|&block| func.terminator(block)));
        // Only a value with a single use is about to lose its last.
        self.unfolded.extend(readers.flat_map(|inst| func.operands(inst)).filter(|&&value| func.has_one_use(value)));
        let result = edit(self.func);
        succs.into_iter().for_each(|succ| self.preds_changed(succ));
        result
    }

    fn remove(&mut self, blocks: &[Block]) {
        let func = &*self.func;
        self.unfolded.extend(blocks.iter().flat_map(|&block| func.insts(block)).flat_map(|inst| func.operands(inst)));
        let removed = self.dropping_edges(blocks, |func| edit::remove_blocks(func, blocks));
        self.log.add("blocks", removed);
    }

    /// Merges the target of the jump that ends `block` into it, if nothing else leads there.
    fn absorb_successor(&mut self, block: Block) -> bool {
        let func = &*self.func;
        let is_private = |&next: &Block| next != block && func.preds(next).len() == 1 && !func[next].address_taken;
        let Some(next) = edit::jump_target(func, block).filter(is_private) else { return false };
        if self.is_crowded(next) {
            return false;
        }
        self.unfolded.extend(func.phis(next).flat_map(|phi| func.users(phi)));
        edit::merge_into_pred(self.func, block, next);
        self.fold();
        // They may now see further back.
        self.func.succs(block).iter().for_each(|&succ| self.queue.push(succ));
        self.changed.insert(block);
        self.log.count("merged");
        true
    }

    /// Gives `preds` a copy of `block`, which goes straight to `successor` if there is one.
    fn copy_for(&mut self, block: Block, preds: &[Block], successor: Option<Block>) -> bool {
        let hooks = self.func.insts(block).filter(|&inst| self.func.is_marker(inst)).count();
        if !self.repair.take(1, self.log) || !self.hooks.take(hooks, self.log) {
            return false;
        }
        let copied = edit::copy_for_preds(self.func, block, preds, successor);
        self.repair.charge(copied.effort);
        self.unfolded.extend(copied.phis);
        self.unfolded.extend(self.func.insts(copied.block).chain(self.func.insts(block)));
        for target in [copied.block, block] {
            self.preds_changed(target);
            self.func.succs(target).iter().for_each(|&succ| self.queue.push(succ));
        }
        self.changed.extend(preds.iter().copied().chain([copied.block]));
        true
    }
}
