//! Keeps `!llvm.loop` with its loop while edges change.
//!
//! LLVM reads it from whatever branch is a back edge, and it holds promises, such as that the trips
//! are independent. Left on a branch that comes to close another loop, it would make them of that one.

use cranelift_entity::SecondaryMap;

use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::ir::{Block, Function, Md, MdKind};

/// The loops of a function as they were before an edit, with their hints.
pub struct LoopHints {
    /// `None` if the function has no hint.
    loops: Option<Loops>,
    hints: SecondaryMap<Loop, Option<Md>>,
}

/// The hint that all of `hints` are. A loop has one only if all its back edges agree.
pub fn agreed_hint(mut hints: impl Iterator<Item = Option<Md>>) -> Option<Md> {
    hints.next()?.filter(|&first| hints.all(|other| other == Some(first)))
}

fn latches(func: &Function, order: &Order, header: Block) -> impl Iterator<Item = Block> {
    func.preds(header).iter().copied().filter(move |&pred| order.is_reachable(pred) && order.is_back_edge(pred, header))
}

impl LoopHints {
    pub fn of(func: &Function, order: &Order) -> LoopHints {
        let attached = |block, kind| func[func.terminator(block)].attachment(kind);
        let is_marked = |&block: &Block| attached(block, MdKind::LOOP).or(attached(block, MdKind::IRR_LOOP)).is_some();
        let mut hints = SecondaryMap::new();
        let loops = order.blocks().iter().any(is_marked).then(|| Loops::new(func, order));
        if let Some(loops) = &loops {
            for id in loops.iter() {
                hints[id] =
                    agreed_hint(latches(func, order, loops[id].header).map(|latch| attached(latch, MdKind::LOOP)));
            }
        }
        LoopHints { loops, hints }
    }

    /// Whether `block` headed a loop with a hint.
    pub fn is_hinted(&self, block: Block) -> bool {
        self.loops.as_ref().and_then(|loops| self.hints[loops.headed_by(block)?]).is_some()
    }

    /// Puts each hint on the branches that close its loop now, and takes it off all others. Where
    /// two loops have come to share a header or a branch, neither keeps its hint.
    pub fn reattach(&self, func: &mut Function) {
        let Some(loops) = &self.loops else { return };
        let order = Order::new(func);
        let mut by_header = func.block_table::<Option<Md>>();
        for &header in order.blocks() {
            let hint_of_edge = |latch| self.hints[closed_loop(loops, latch, header)?];
            by_header[header] = agreed_hint(latches(func, &order, header).map(hint_of_edge));
        }
        for &block in order.blocks() {
            let headers = func.succs(block).iter().filter(|&&succ| order.is_back_edge(block, succ));
            let (hint, end) = (agreed_hint(headers.map(|&header| by_header[header])), func.terminator(block));
            if func[end].attachment(MdKind::LOOP) != hint {
                func[end].set_attachment(MdKind::LOOP, hint);
            }
            // It may only stand in a block by which a loop is entered, one of several.
            if func[end].attachment(MdKind::IRR_LOOP).is_some() && func.preds(block).len() < 2 {
                func[end].set_attachment(MdKind::IRR_LOOP, None);
            }
        }
    }
}

/// Which of the old `loops` a back edge closes: the innermost that held both its ends. A block that
/// was in none is a new one, and does not count.
fn closed_loop(loops: &Loops, latch: Block, header: Block) -> Option<Loop> {
    let innermost = loops.innermost(header).or(loops.innermost(latch));
    let holds_latch = |&id: &Loop| loops.innermost(latch).is_none() || loops.contains(id, latch);
    std::iter::successors(innermost, |&id| loops[id].parent).find(holds_latch)
}
