//! Gives each critical edge a block that code can be put in, and takes the empty ones back.

use crate::analysis::dom::DomTree;
use crate::analysis::order::Order;
use crate::edit;
use crate::ir::{Block, Function, MdKind};

#[must_use]
pub struct SplitEdges(Vec<Block>);

impl SplitEdges {
    /// The edges of a block with more than this many stay as they are.
    pub const MAX_EDGES: usize = 256;

    /// Removes unreachable blocks too.
    pub fn new(func: &mut Function) -> SplitEdges {
        let order = Order::new(func);
        edit::remove_unreachable_blocks(func, &order);
        Self::only(func, &order, |_, _| true)
    }

    /// Splits the critical edges that leave a loop, and brings `dom` up to date.
    pub fn at_exits(func: &mut Function, dom: &mut DomTree) -> SplitEdges {
        let loops = dom.loops(func);
        let edges =
            Self::only(func, &dom.order, |from, to| loops.innermost(from).is_some_and(|id| !loops.contains(id, to)));
        if !edges.0.is_empty() {
            *dom = DomTree::new(func);
        }
        edges
    }

    fn only(func: &mut Function, order: &Order, is_wanted: impl Fn(Block, Block) -> bool) -> SplitEdges {
        let mut middles = Vec::new();
        for &from in order.blocks() {
            if !(2..=Self::MAX_EDGES).contains(&func.succs(from).len()) {
                continue;
            }
            for to in edit::distinct(func.succs(from)) {
                let is_join = func.preds(to).len() <= Self::MAX_EDGES && edit::only_pred(func, to).is_none();
                if is_join && is_wanted(from, to) && edit::can_split_edge(func, from, to) {
                    let middle = edit::split_edge(func, from, to);
                    if order.is_back_edge(from, to) {
                        let (hint, jump) =
                            (func[func.terminator(from)].attachment(MdKind::LOOP), func.terminator(middle));
                        func[jump].set_attachment(MdKind::LOOP, hint);
                    }
                    middles.push(middle);
                }
            }
        }
        SplitEdges(middles)
    }

    /// Takes back the blocks that got no code, and counts those that stay.
    pub fn join(self, func: &mut Function) -> usize {
        let mut kept = 0;
        for middle in self.0 {
            // Its edge may have gone meanwhile.
            let Some(&pred) = func.preds(middle).first() else { continue };
            let from = func.terminator(pred);
            let heads_loop = func[func.terminator(middle)].attachment(MdKind::LOOP).is_some();
            if !edit::join_edge(func, middle) {
                kept += 1;
                if heads_loop {
                    func[from].set_attachment(MdKind::LOOP, None);
                }
            }
        }
        kept
    }
}
