//! Where control must go, and where it may stop.

use cranelift_entity::{EntitySet, SecondaryMap, packed_option::PackedOption};

use crate::analysis::dom::DomTree;
use crate::analysis::loops::{Loop, Loops};
use crate::cost::Pressure;
use crate::edit;
use crate::ir::{Block, Function, Inst, Op, Value};

/// How many blocks may be passed on the way to the computations that make a value anticipated.
const MAX_BLOCKS: usize = 100;
/// Each arm of a switch may ask about all the others.
const MAX_EDGES: usize = 256;

/// A place in a block. Instructions are numbered from 1 as they stand when a pass begins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Point {
    pub block: Block,
    pub index: u32,
}

impl Point {
    /// Where an instruction that is added to a block stands: after all others but its terminator.
    pub const ADDED: u32 = u32::MAX - 2;
    const TERMINATOR: u32 = u32::MAX - 1;

    pub fn start(block: Block) -> Point {
        Point { block, index: 0 }
    }

    pub fn end(block: Block) -> Point {
        Point { block, index: u32::MAX }
    }
}

#[derive(Clone, Copy, Default)]
struct Node {
    join: PackedOption<Block>,
    /// The first instruction that control may not get past, or `u32::MAX`.
    first_stop: u32,
    /// Whether only jumps lead from `join` to this block and out of it.
    straight: bool,
    /// Whether control cannot stop on that way either.
    calm: bool,
    /// The number of the last walk that came by.
    seen: u32,
}

/// The shape of a function. It stays true while instructions move, as long as no edge changes.
pub struct Flow<'a> {
    pub dom: &'a DomTree,
    pub loops: &'a Loops,
    pub pressure: Pressure<'a>,
    live: &'a EntitySet<Block>,
    with_exit: EntitySet<Loop>,
    nodes: SecondaryMap<Block, Node>,
    indices: SecondaryMap<Inst, u32>,
    walks: u32,
}

impl<'a> Flow<'a> {
    pub fn new(func: &Function, dom: &'a DomTree, live: &'a EntitySet<Block>, registers: u32) -> Self {
        let loops = dom.loops(func);
        let mut with_exit = EntitySet::new();
        let mut nodes = func.block_table::<Node>();
        let mut indices = SecondaryMap::with_default(Point::ADDED);
        indices.resize(func.value_capacity());
        for &block in dom.order.blocks() {
            let (end, mut first_stop) = (func.terminator(block), u32::MAX);
            for (inst, index) in func.insts(block).zip(1..) {
                indices[inst] = if inst == end { Point::TERMINATOR } else { index };
                if first_stop == u32::MAX && !func.always_continues(inst) {
                    first_stop = indices[inst];
                }
            }
            let above = match dom.idom(block) {
                None => Node::default(),
                Some(idom) if edit::only_pred(func, block).is_some() => nodes[idom],
                Some(_) => Node { join: block.into(), straight: true, calm: true, ..Node::default() },
            };
            let straight = above.straight && func[end].op == Op::Jump;
            let calm = straight && above.calm && first_stop == u32::MAX;
            nodes[block] = Node { join: above.join, first_stop, straight, calm, seen: 0 };
            for &succ in func.succs(block) {
                let around = std::iter::successors(loops.innermost(block), |&id| loops[id].parent);
                with_exit.extend(around.take_while(|&id| !loops.contains(id, succ)));
            }
        }
        Flow { dom, loops, pressure: Pressure::new(loops, registers), live, with_exit, nodes, indices, walks: 0 }
    }

    pub fn is_live(&self, block: Block) -> bool {
        self.live.contains(block)
    }

    pub fn endless_loops(&self) -> usize {
        self.loops.iter().filter(|&id| !self.with_exit.contains(id)).count()
    }

    /// Phis and arguments stand at the start of a block.
    pub fn point(&self, func: &Function, value: Value) -> Point {
        match func.block_of(value) {
            Some(block) if func[value].op == Op::Phi => Point::start(block),
            Some(block) => Point { block, index: self.indices[value] },
            None => Point::start(func.entry()),
        }
    }

    /// Puts `inst` at the end of `block`.
    pub fn place(&mut self, func: &mut Function, inst: Inst, block: Block) {
        func.detach(inst);
        func.insert_before(func.terminator(block), inst);
        self.indices[inst] = Point::ADDED;
    }

    /// The nearest block at or above `block` that several others lead to.
    pub fn join_above(&self, block: Block) -> Option<Block> {
        self.nodes[block].join.expand()
    }

    /// Whether every run that enters the [join above](Self::join_above) `block` goes on to leave
    /// `block` by its one edge. Calls that may not return only count for what `may_trap`.
    pub fn runs_through(&self, block: Block, may_trap: bool) -> bool {
        if may_trap { self.nodes[block].calm } else { self.nodes[block].straight }
    }

    /// Whether `value` is there before the terminator of `block`.
    pub fn is_known_in(&self, func: &Function, value: Value, block: Block) -> bool {
        func.block_of(value).is_none_or(|home| self.dom.dominates(home, block))
    }

    /// Whether every path from `from`, the start or the end of a block, meets a computation of some
    /// value before it leaves what `from` dominates or comes back to it. If the value `may_trap`, no
    /// path may first pass a call or a loop that might not end. `computes` is asked once about each
    /// block on the way, for the index of the first computation in it.
    pub fn is_anticipated(
        &mut self,
        func: &Function,
        from: Point,
        may_trap: bool,
        mut computes: impl FnMut(Block) -> Option<u32>,
    ) -> bool {
        self.walks += 1;
        let (mut stack, mut passed) = (smallvec::SmallVec::<[Block; 16]>::from_elem(from.block, 1), 0);
        while let Some(block) = stack.pop() {
            if from != Point::end(block) {
                let first = computes(block);
                if may_trap && self.nodes[block].first_stop < first.unwrap_or(u32::MAX) {
                    return false;
                }
                if first.is_some() {
                    continue;
                }
            }
            passed += 1;
            if !(1..=MAX_EDGES).contains(&func.succs(block).len()) || passed > MAX_BLOCKS {
                return false;
            }
            for &succ in func.succs(block).iter().filter(|&&succ| self.live.contains(succ)) {
                // Any loop might not end. For a value that cannot trap, only one without an exit counts.
                let is_endless = || self.loops.headed_by(succ).is_none_or(|id| !self.with_exit.contains(id));
                let may_spin = self.dom.order.is_back_edge(block, succ) && (may_trap || is_endless());
                if may_spin || !self.dom.strictly_dominates(from.block, succ) {
                    return false;
                }
                if self.nodes[succ].seen != self.walks {
                    self.nodes[succ].seen = self.walks;
                    stack.push(succ);
                }
            }
        }
        true
    }
}
