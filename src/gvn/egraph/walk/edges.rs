//! Which blocks may run, and which edges may be taken.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::facts::Facts;
use crate::ir::{Block, Function, Int};

/// A block counts as dead until the walk has reached it.
pub struct Edges<'a> {
    func: &'a Function,
    live_blocks: EntitySet<Block>,
    /// The live blocks, in the order in which they were reached.
    trail: Vec<Block>,
    /// The edges out of live blocks that are never taken.
    dead_edges: FxHashSet<(Block, Block)>,
    /// For each live edge of a switch, the values that take it.
    cases: FxHashMap<(Block, Block), Facts>,
}

#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<'a> Edges<'a> {
    pub fn new(func: &'a Function) -> Self {
        let (live_blocks, trail, dead_edges, cases) = Default::default();
        Edges { func, live_blocks, trail, dead_edges, cases }
    }

    pub fn is_live(&self, block: Block) -> bool {
        self.live_blocks.contains(block)
    }

    pub fn is_live_edge(&self, from: Block, to: Block) -> bool {
        self.is_live(from) && !self.dead_edges.contains(&(from, to))
    }

    /// The values for which a switch takes this edge, which must be live.
    pub fn cases(&self, from: Block, to: Block) -> Facts {
        self.cases[&(from, to)]
    }

    pub fn make_live(&mut self, block: Block) {
        self.live_blocks.insert(block);
        self.trail.push(block);
    }

    /// The branch that ends `block` always goes one way.
    pub fn decide_branch(&mut self, block: Block, condition: bool) {
        if let &[then, otherwise] = self.func.succs(block)
            && then != otherwise
        {
            self.dead_edges.insert((block, if condition { otherwise } else { then }));
        }
    }

    /// The switch that ends `block` is on a value with these facts. `known` is that value if it
    /// is a constant, which may be too wide for facts.
    pub fn decide_switch(&mut self, block: Block, facts: Facts, known: Option<&Int>) {
        let func = self.func;
        let succs = func.succs(block);
        let (mut rest, mut possible) = (facts, 0u64);
        for (&case, &succ) in func.operands(func.terminator(block)).iter().zip(succs).skip(1) {
            let case = func.as_int(case).expect("a case is an integer");
            if known.map_or_else(|| facts.contains(&Facts::constant(case)), |known| known == case) {
                self.add_case(block, succ, Facts::constant(case));
                rest = rest.excluding(case);
                possible += 1;
            }
        }
        let free_bits = if known.is_some() { 0 } else { facts.width() - facts.known_bit_count() };
        let has_every_value = possible.unbounded_shr(free_bits) > 0 || known.is_none() && rest.is_empty();
        if !has_every_value {
            self.add_case(block, succs[0], rest);
        }
        let edges = succs.iter().map(|&succ| (block, succ));
        self.dead_edges.extend(edges.filter(|edge| !self.cases.contains_key(edge)));
    }

    fn add_case(&mut self, from: Block, to: Block, values: Facts) {
        self.cases.entry((from, to)).and_modify(|old| *old = old.join(values)).or_insert(values);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    pub fn rewind(&mut self, mark: Mark) {
        for block in self.trail.drain(mark.0..) {
            self.live_blocks.remove(block);
            for &succ in self.func.succs(block) {
                self.dead_edges.remove(&(block, succ));
                self.cases.remove(&(block, succ));
            }
        }
    }

    /// The live blocks and the dead edges.
    pub fn into_parts(self) -> (EntitySet<Block>, FxHashSet<(Block, Block)>) {
        (self.live_blocks, self.dead_edges)
    }
}
