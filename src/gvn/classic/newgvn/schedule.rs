//! What is touched, and in which order it is evaluated.
//!
//! Blocks come in reverse postorder with each loop in one piece. A loop is swept until it settles
//! before anything after it is looked at, so a row of loops takes linear time.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;

use crate::analysis::dom::DomTree;
use crate::analysis::loops::Loops;
use crate::ir::{Block, Function, Inst, Op};

/// How many evaluations one instruction gets, on average, before all guesses are given up.
const EVALUATIONS_EACH: usize = 50;

pub struct Schedule<'a> {
    func: &'a Function,
    loops: &'a Loops,
    /// The positions in the nested order of the blocks with something touched.
    pending: BTreeSet<usize>,
    current: Block,
    insts: EntitySet<Inst>,
    phis: EntitySet<Block>,
    subtrees: EntitySet<Block>,
    /// Whether the rest of the current block, and all that it dominates, is touched.
    everything: bool,
    budget: usize,
    has_given_up: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(func: &'a Function, dom: &'a DomTree) -> Self {
        Self {
            func,
            loops: dom.loops(func),
            pending: BTreeSet::new(),
            current: func.entry(),
            insts: EntitySet::new(),
            phis: EntitySet::new(),
            subtrees: EntitySet::new(),
            everything: false,
            budget: EVALUATIONS_EACH * (1000 + func.all_insts().count()),
            has_given_up: false,
        }
    }

    pub fn next_block(&mut self) -> Option<Block> {
        if self.budget == 0 && !self.has_given_up {
            self.has_given_up = true;
            for id in self.loops.iter() {
                self.touch_phis(self.loops[id].header);
            }
        }
        // Giving up from the inside out would go over a nest once for each level.
        let next = if self.has_given_up { *self.pending.first()? } else { self.next_while_guessing()? };
        self.pending.remove(&next);
        self.current = self.loops.nested_order()[next];
        self.everything = self.subtrees.remove(self.current);
        Some(self.current)
    }

    /// The header of a loop that has just been swept, or else the next block ahead.
    fn next_while_guessing(&self) -> Option<usize> {
        let order = self.loops.nested_order();
        let after = self.loops.position(self.current) + 1;
        let ahead = self.pending.range(after..).next().copied();
        let size = |header| self.loops.headed_by(order[header]).map_or(0, |id| self.loops.blocks(id).len());
        let is_swept = |&header: &usize| ahead.is_none_or(|ahead| ahead >= header + size(header));
        self.pending.range(..after).next_back().copied().filter(is_swept).or(ahead)
    }

    pub fn is_header(&self, block: Block) -> bool {
        self.loops.headed_by(block).is_some()
    }

    pub fn is_out_of_budget(&self) -> bool {
        self.has_given_up
    }

    pub fn spend(&mut self) {
        self.budget = self.budget.saturating_sub(1);
    }

    /// Whether `inst` has to be evaluated. It is untouched first, so it may touch itself again.
    pub fn take(&mut self, inst: Inst) -> bool {
        self.spend();
        self.insts.remove(inst) | self.everything
    }

    pub fn take_phis(&mut self, block: Block) -> bool {
        self.phis.remove(block)
    }

    /// `inst`, which is in `block`, comes after the instruction being evaluated or is a phi.
    pub fn touch(&mut self, inst: Inst, block: Block) {
        if self.func[inst].op == Op::Phi {
            self.touch_phis(block);
        } else if self.insts.insert(inst) && block != self.current {
            self.pending.insert(self.loops.position(block));
        }
    }

    pub fn touch_phis(&mut self, block: Block) {
        self.phis.insert(block);
        self.pending.insert(self.loops.position(block));
    }

    /// For a change that has no list of users: in memory, or in what a branch says.
    pub fn touch_subtree(&mut self, block: Block) {
        self.subtrees.insert(block);
        self.pending.insert(self.loops.position(block));
    }

    /// Touches all that the instruction being evaluated dominates.
    pub fn touch_everything(&mut self) {
        self.everything = true;
    }

    pub fn touches_everything(&self) -> bool {
        self.everything
    }
}
