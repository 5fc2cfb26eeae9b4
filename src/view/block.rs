//! Blocks and their dominator tree.

use std::fmt;

use super::{Function, Value, identified};
use crate::analysis::dom::DomTree;
use crate::ir;

/// A basic block. It displays as its label, with the `%`.
#[derive(Clone, Copy)]
pub struct Block<'f> {
    pub(crate) func: &'f ir::Function,
    pub(crate) id: ir::Block,
}
identified!(Block);

impl<'f> Block<'f> {
    /// The phis come first, and the terminator last.
    pub fn instructions(self) -> impl Iterator<Item = Value<'f>> {
        self.func.insts(self.id).map(move |id| Value { func: self.func, id })
    }

    /// The last instruction.
    pub fn terminator(self) -> Value<'f> {
        Value { func: self.func, id: self.func.terminator(self.id) }
    }

    /// One for each edge. A `br` has then and else; a `switch` has the default, then its cases.
    pub fn successors(self) -> impl ExactSizeIterator<Item = Block<'f>> {
        self.func.succs(self.id).iter().map(move |&id| Block { id, ..self })
    }

    /// One for each edge, in no particular order.
    pub fn predecessors(self) -> impl ExactSizeIterator<Item = Block<'f>> {
        self.func.preds(self.id).iter().map(move |&id| Block { id, ..self })
    }
}

impl fmt::Display for Block<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.func.show_block(self.id).fmt(out)
    }
}

/// The dominator tree of a function. It holds the blocks that the entry reaches, and no others.
#[derive(Clone, Copy)]
pub struct Dominators<'f> {
    pub(crate) func: Function<'f>,
    pub(crate) tree: &'f DomTree,
}

impl<'f> Dominators<'f> {
    /// The reachable blocks. Each comes after its dominators, and after its predecessors but for
    /// back edges. So a walk meets every operand before its user, unless that is a phi.
    pub fn preorder(self) -> impl DoubleEndedIterator<Item = Block<'f>> + ExactSizeIterator {
        self.tree.preorder().iter().map(move |&block| self.func.block(block))
    }

    /// The reachable blocks in an order like [`Self::preorder`]'s, in which each loop is one run that
    /// begins with its header. Finding the loops takes about linear time.
    pub fn loop_order(self) -> Vec<Block<'f>> {
        let loops = self.tree.loops(self.func.0);
        loops.nested_order().iter().map(|&block| self.func.block(block)).collect()
    }

    /// Whether any path leads from the entry to `block`.
    pub fn is_reachable(self, block: Block<'f>) -> bool {
        self.tree.is_reachable(block.id)
    }

    /// The immediate dominator.
    pub fn parent(self, block: Block<'f>) -> Option<Block<'f>> {
        self.tree.idom(block.id).map(|parent| self.func.block(parent))
    }

    /// Whether every path to `below` leads through `above`. A reachable block dominates itself.
    pub fn dominates(self, above: Block<'f>, below: Block<'f>) -> bool {
        self.tree.dominates(above.id, below.id)
    }
}
