//! The dominator tree, after Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
//!
//! Unreachable blocks are not in the tree: they dominate nothing, and nothing dominates them.

use std::sync::OnceLock;

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};

use super::loops::Loops;
use super::order::Order;
use crate::ir::{Block, Function, Value};

#[derive(Clone, Copy, Default)]
struct Node {
    idom: PackedOption<Block>,
    /// The position in `preorder`.
    start: u32,
    /// The number of blocks that it dominates, itself included.
    size: u32,
    depth: u32,
}

pub struct DomTree {
    pub order: Order,
    nodes: SecondaryMap<Block, Node>,
    preorder: Vec<Block>,
    loops: OnceLock<Loops>,
}

impl DomTree {
    pub fn new(func: &Function) -> DomTree {
        let order = Order::new(func);
        let blocks = order.blocks();
        let idoms = immediate_dominators(func, &order);
        let mut sizes = vec![1; blocks.len()];
        for index in (1..blocks.len()).rev() {
            sizes[idoms[index]] += sizes[index];
        }
        let mut nodes = func.block_table::<Node>();
        nodes[blocks[0]].size = sizes[0];
        let mut preorder = blocks.to_vec();
        let mut next_free = vec![1; blocks.len()];
        for (index, &block) in blocks.iter().enumerate().skip(1) {
            let (parent, size) = (idoms[index], sizes[index]);
            let start = next_free[parent];
            next_free[parent] += size;
            next_free[index] = start + 1;
            preorder[start as usize] = block;
            nodes[block] = Node { idom: blocks[parent].into(), start, size, depth: nodes[blocks[parent]].depth + 1 };
        }
        DomTree { order, nodes, preorder, loops: OnceLock::new() }
    }

    /// The loop forest, which is built on first use. `func` must still have the edges that the tree was made from.
    pub fn loops(&self, func: &Function) -> &Loops {
        self.loops.get_or_init(|| Loops::new(func, &self.order))
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.order.is_reachable(block)
    }

    pub fn idom(&self, block: Block) -> Option<Block> {
        self.nodes[block].idom.expand()
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// A block dominates itself.
    #[inline]
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let (above, below) = (self.nodes[above], self.nodes[below]);
        below.start.wrapping_sub(above.start) < above.size && below.size > 0
    }

    pub fn strictly_dominates(&self, above: Block, below: Block) -> bool {
        above != below && self.dominates(above, below)
    }

    /// Whether `a` is settled on every path to the instruction `b`. Within a block, it searches.
    pub fn comes_before(&self, func: &Function, a: Value, b: Value) -> bool {
        match (func.block_of(a), func.block_of(b)) {
            (_, None) => false,
            (None, _) => true,
            (Some(own), Some(other)) if own == other => func.insts_after(a).any(|inst| inst == b),
            (Some(own), Some(other)) => self.dominates(own, other),
        }
    }

    /// Whether every path to `to` comes over the one edge from `from`, back edges aside.
    pub fn is_only_way_in(&self, func: &Function, from: Block, to: Block) -> bool {
        let mut ways = func.preds(to).iter().filter(|&&pred| self.is_reachable(pred) && !self.dominates(to, pred));
        ways.next() == Some(&from) && ways.next().is_none()
    }

    /// The lowest block that dominates both of these reachable blocks.
    pub fn common_dominator(&self, mut a: Block, b: Block) -> Block {
        while !self.dominates(a, b) {
            a = self.idom(a).expect("the entry dominates every reachable block");
        }
        a
    }

    /// Every block comes after its dominators, and after its predecessors but for back edges.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// The position in [`Self::preorder`].
    pub fn position(&self, block: Block) -> u32 {
        self.nodes[block].start
    }

    /// The blocks that `block` dominates, itself first.
    pub fn subtree(&self, block: Block) -> &[Block] {
        let Node { start, size, .. } = self.nodes[block];
        &self.preorder[start as usize..][..size as usize]
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let mut rest = self.subtree(block).get(1..).unwrap_or_default();
        std::iter::from_fn(move || {
            let &child = rest.first()?;
            rest = &rest[self.nodes[child].size as usize..];
            Some(child)
        })
    }
}

/// For each position in reverse postorder, the position of its immediate dominator.
fn immediate_dominators(func: &Function, order: &Order) -> Vec<usize> {
    const UNKNOWN: usize = usize::MAX;
    let mut idoms = vec![UNKNOWN; order.blocks().len()];
    idoms[0] = 0;
    // The last block whose walk passed here. Stopping there keeps a join of many paths linear.
    let mut seen_by = vec![0; idoms.len()];
    let mut walk = 0;
    loop {
        let mut changed = false;
        for (index, &block) in order.blocks().iter().enumerate().skip(1) {
            let mut idom = UNKNOWN;
            walk += 1;
            for &pred in func.preds(block).iter().filter(|&&pred| order.is_reachable(pred)) {
                let mut other = order.rank(pred) as usize - 1;
                if idoms[other] == UNKNOWN {
                    continue;
                }
                if idom == UNKNOWN {
                    idom = other;
                }
                while other != idom && seen_by[other] != walk {
                    let lower = if other > idom { &mut other } else { &mut idom };
                    seen_by[*lower] = walk;
                    *lower = idoms[*lower];
                }
            }
            changed |= std::mem::replace(&mut idoms[index], idom) != idom;
        }
        if !changed {
            return idoms;
        }
    }
}
