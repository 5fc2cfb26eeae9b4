//! Puts one variable with several definitions into SSA form, on demand.
//!
//! After Braun et al., "Simple and Efficient Construction of Static Single Assignment Form". A
//! question walks back to the definitions, supposes a phi in each block on the way, and strikes out
//! those with a single input. Only the rest become instructions. It needs no dominator tree, and
//! costs in proportion to the blocks between the question and the definitions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::*;

/// What the variable holds at some point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Holds {
    Value(Value),
    /// Whatever it holds at the start of this block.
    AsAt(Block),
}

/// All definitions come before the first question, and questions for debug records come last.
pub struct Ssa {
    ty: Type,
    name: Name,
    at_ends: FxHashMap<Block, Value>,
    at_starts: FxHashMap<Block, Holds>,
    /// The phis inserted so far.
    pub phis: Vec<Inst>,
    /// The blocks visited so far, other than for debug records.
    pub effort: usize,
}

impl Ssa {
    /// Phis are named after `name`. Where no definition reaches, the variable is `undef`.
    pub fn new(ty: Type, name: Name) -> Ssa {
        Ssa { ty, name, at_ends: FxHashMap::default(), at_starts: FxHashMap::default(), phis: Vec::new(), effort: 0 }
    }

    /// The variable holds `value` at the end of `block`.
    pub fn define(&mut self, block: Block, value: Value) {
        self.at_ends.insert(block, value);
    }

    pub fn at_end(&mut self, func: &mut Function, block: Block) -> Value {
        self.at_ends.get(&block).copied().unwrap_or_else(|| self.at_start(func, block))
    }

    pub fn at_start(&mut self, func: &mut Function, block: Block) -> Value {
        let (joins, effort) = self.solve(func, block);
        self.effort += effort;
        let first_new = self.phis.len();
        for &join in &joins {
            let mut data = ValueData::new(Op::Phi, self.ty);
            data.name = self.name.for_copy();
            let phi = func.create(data, &[], &[]);
            func.prepend(join, phi);
            self.at_starts.insert(join, Holds::Value(phi));
            self.phis.push(phi);
        }
        for (index, &join) in joins.iter().enumerate() {
            let preds: SmallVec<[Block; 4]> = func.preds(join).into();
            for pred in preds {
                let value = self.settled(self.leaving(pred));
                func.add_incoming(self.phis[first_new + index], pred, value);
            }
        }
        self.settled(Holds::AsAt(block))
    }

    /// As [`Self::at_start`], but `poison` where that would take a new phi.
    pub fn at_start_for_debug(&mut self, func: &mut Function, block: Block) -> Value {
        if !self.is_near(func, block) {
            return func.poison(self.ty);
        }
        for join in self.solve(func, block).0 {
            self.at_starts.insert(join, Holds::Value(func.poison(self.ty)));
        }
        self.settled(Holds::AsAt(block))
    }

    /// Whether few blocks lie between `block` and what is known. No budget pays for a debug record.
    fn is_near(&self, func: &Function, block: Block) -> bool {
        const MAX_BLOCKS: usize = 64;
        let (mut seen, mut next) = (vec![block], 0);
        while let Some(&at) = seen.get(next).filter(|_| seen.len() <= MAX_BLOCKS) {
            next += 1;
            for &pred in func.preds(at).iter().take(MAX_BLOCKS) {
                if !self.at_ends.contains_key(&pred) && !self.at_starts.contains_key(&pred) && !seen.contains(&pred) {
                    seen.push(pred);
                }
            }
        }
        seen.len() <= MAX_BLOCKS
    }

    /// Gives each use of `original` outside its block the definition that reaches it. Such a use
    /// in a block with another definition is taken to come before that.
    pub fn rewrite_uses(&mut self, func: &mut Function, original: Inst) {
        let home = func.block_of(original);
        let outside = |used: Use| Some((used, func.block_of_use(used).filter(|&block| Some(block) != home)?));
        let uses: SmallVec<[_; 8]> = func.uses(original).chain(func.debug_uses(original)).filter_map(outside).collect();
        for (used, block) in uses {
            let value = match func[used.user].op {
                Op::Phi => self.at_end(func, block),
                Op::Debug => self.at_start_for_debug(func, block),
                _ => self.at_start(func, block),
            };
            func.set_operand(used.user, used.index, value);
        }
    }

    /// Works out the start of `block` and of those that it depends on. Returns the ones that need a
    /// phi, and the effort.
    fn solve(&mut self, func: &mut Function, block: Block) -> (Vec<Block>, usize) {
        let (mut open, mut effort) = (self.explore(func, block), 0);
        loop {
            let before = open.len();
            effort += before;
            open.retain(|&block| {
                let own = Holds::AsAt(block);
                let mut inputs = func.preds(block).iter().map(|&pred| self.find(self.leaving(pred)));
                let first = inputs.find(|&input| input != own);
                let differ = inputs.any(|input| input != own && Some(input) != first);
                if !differ {
                    let holds = first.unwrap_or_else(|| Holds::Value(func.constant(self.ty, Constant::Undef)));
                    self.at_starts.insert(block, holds);
                }
                differ
            });
            if open.len() == before {
                return (open, effort);
            }
            // A chain of joins settles from its start, and a nest of loops from the inside.
            open.reverse();
        }
    }

    /// Supposes a phi in each new block from which `block` is reached without a definition.
    /// Predecessors come first in the result, but for back edges.
    fn explore(&mut self, func: &Function, block: Block) -> Vec<Block> {
        let mut found = Vec::new();
        let mut stack: SmallVec<[_; 16]> = SmallVec::new();
        let mut next = Some(block).filter(|block| !self.at_starts.contains_key(block));
        loop {
            if let Some(block) = next {
                self.at_starts.insert(block, Holds::AsAt(block));
                stack.push((block, func.preds(block).iter().copied()));
            }
            let Some((block, preds)) = stack.last_mut() else { return found };
            next = preds.find(|pred| !self.at_ends.contains_key(pred) && !self.at_starts.contains_key(pred));
            if next.is_none() {
                found.push(*block);
                stack.pop();
            }
        }
    }

    fn leaving(&self, block: Block) -> Holds {
        self.at_ends.get(&block).map_or(Holds::AsAt(block), |&value| Holds::Value(value))
    }

    /// Follows struck-out phis to a value, or to a phi that is still supposed.
    fn find(&mut self, start: Holds) -> Holds {
        let mut root = start;
        while let Holds::AsAt(block) = root
            && self.at_starts[&block] != root
        {
            root = self.at_starts[&block];
        }
        let mut at = start;
        while let Holds::AsAt(block) = at
            && at != root
        {
            at = self.at_starts.insert(block, root).expect("the block was explored");
        }
        root
    }

    fn settled(&mut self, holds: Holds) -> Value {
        match self.find(holds) {
            Holds::Value(value) => value,
            Holds::AsAt(_) => unreachable!("every phi that is left has been made"),
        }
    }
}

/// Whether anything outside its own block reads `inst`, a debug record included.
pub fn is_read_elsewhere(func: &Function, inst: Inst) -> bool {
    func.uses(inst).chain(func.debug_uses(inst)).any(|used| func.block_of_use(used) != func.block_of(inst))
}

/// Whether code outside its own block uses `inst`. A phi uses it at the end of its incoming block.
pub fn is_used_elsewhere(func: &Function, inst: Inst) -> bool {
    func.uses(inst).any(|used| func.block_of_use(used) != func.block_of(inst))
}
