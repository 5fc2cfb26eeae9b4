//! The control-flow graph in depth-first order.

use cranelift_entity::SecondaryMap;

use crate::ir::{Block, Function};

/// The blocks that the entry reaches, in reverse postorder.
pub struct Order {
    blocks: Vec<Block>,
    /// One more than the position in `blocks`; 0 for an unreachable block.
    ranks: SecondaryMap<Block, u32>,
    /// The rank of the last block in each one's depth-first subtree.
    subtree_ends: SecondaryMap<Block, u32>,
}

impl Order {
    pub fn new(func: &Function) -> Order {
        let mut ranks = func.block_table();
        let mut subtree_ends = func.block_table();
        let mut blocks = Vec::with_capacity(func.block_capacity());
        // Successors are taken last to first, so that the order resembles the text's.
        let mut stack = Vec::with_capacity(func.block_capacity());
        stack.push((func.entry(), func.succs(func.entry()).iter().rev()));
        ranks[func.entry()] = 1;
        while let Some((block, succs)) = stack.last_mut() {
            if let Some(&next) = succs.find(|&&succ| ranks[succ] == 0) {
                ranks[next] = 1;
                subtree_ends[next] = blocks.len() as u32;
                stack.push((next, func.succs(next).iter().rev()));
            } else {
                blocks.push(*block);
                stack.pop();
            }
        }
        blocks.reverse();
        for (&block, rank) in blocks.iter().zip(1..) {
            ranks[block] = rank;
            subtree_ends[block] = blocks.len() as u32 - subtree_ends[block];
        }
        Order { blocks, ranks, subtree_ends }
    }

    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Grows along `blocks`, from 1.
    pub fn rank(&self, block: Block) -> u32 {
        self.ranks[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.ranks[block] != 0
    }

    /// Whether this edge between reachable blocks closes a cycle, reducible or not.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.ranks[to] <= self.ranks[from]
    }

    pub fn has_cycle(&self, func: &Function) -> bool {
        self.blocks.iter().any(|&from| func.succs(from).iter().any(|&to| self.is_back_edge(from, to)))
    }

    /// Whether the search reached `block` through `ancestor`, or they are the same.
    pub fn descends_from(&self, block: Block, ancestor: Block) -> bool {
        (self.ranks[ancestor]..=self.subtree_ends[ancestor]).contains(&self.ranks[block])
    }
}
