//! The loops that are being walked, and how much more walking they may cost.

use crate::analysis::loops::{Loop, Loops};
use crate::ir::Function;

/// The walks of an outermost loop may together cover it this many times.
const WALKS_PER_NEST: usize = 16;

/// `M` is what the walk needs in order to return to a header.
pub struct Nest<M> {
    /// Outermost first.
    open: Vec<Open<M>>,
    is_optimistic: bool,
    /// How many more instructions the walks of the outermost open loop may visit. `None` if
    /// nothing may be guessed in it.
    allowance: Option<usize>,
    visits: usize,
}

struct Open<M> {
    id: Loop,
    /// The position of the first block after the loop.
    end: usize,
    rounds: usize,
    mark: M,
}

impl<M: Copy> Nest<M> {
    pub fn new(is_optimistic: bool) -> Self {
        Nest { open: Vec::new(), is_optimistic, allowance: None, visits: 0 }
    }

    pub fn open(&mut self, func: &Function, loops: &Loops, id: Loop, mark: M) {
        let blocks = loops.blocks(id);
        if self.open.is_empty() && self.is_optimistic {
            let size: usize = blocks.iter().map(|&block| func.insts(block).count()).sum();
            self.allowance = Some(WALKS_PER_NEST * (size + 64));
        }
        let end = loops.position(loops[id].header) + blocks.len();
        self.open.push(Open { id, end, rounds: 0, mark });
    }

    /// If the innermost open loop ends before `position`: that loop, and how often it has now been walked.
    pub fn end_round(&mut self, position: usize) -> Option<(Loop, usize)> {
        let open = self.open.last_mut().filter(|open| open.end == position)?;
        open.rounds += 1;
        Some((open.id, open.rounds))
    }

    pub fn close(&mut self) {
        self.open.pop();
    }

    pub fn is_innermost(&self, id: Loop) -> bool {
        self.open.last().is_some_and(|open| open.id == id)
    }

    pub fn innermost(&self) -> (Loop, M) {
        let open = self.open.last().expect("a loop is open");
        (open.id, open.mark)
    }

    pub fn may_guess(&self) -> bool {
        self.allowance.is_some()
    }

    /// Counts a visit to this many instructions.
    pub fn spend(&mut self, count: usize) {
        self.allowance = self.allowance.map(|left| left.saturating_sub(count));
        self.visits += count;
    }

    /// If the allowance is spent, leaves only the outermost loop open, to be walked once more
    /// without guesses, and says so.
    pub fn give_up_if_spent(&mut self) -> bool {
        let is_spent = self.allowance == Some(0);
        if is_spent {
            self.allowance = None;
            self.open.truncate(1);
        }
        is_spent
    }

    pub fn visits(&self) -> usize {
        self.visits
    }
}
