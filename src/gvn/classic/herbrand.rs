//! All equalities that hold whatever the operators mean, after Gulwani and Necula, "A
//! Polynomial-Time Algorithm for Global Value Numbering".
//!
//! Each value gets a term, and equal terms are one node. Where paths meet, the phis' terms are
//! generalized together: what all edges agree on stays, and each distinct way to disagree becomes
//! one unknown. So `phi(a + 1, b + 1)` is `u + 1`, where `u` is `phi(a, b)`, which `awz` cannot see.
//! A loop is walked until its back edges generalize nothing more.
//!
//! In SSA form only the phis have to be joined. This file uses the public API alone.

use eggvn::view::{Block, Dominators, Function, Operator, Value};
use eggvn::{Error, Log, Numbering, Params, Strategy};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A join recurses as deep as its terms are large.
const MAX_SIZE: usize = 2000;

pub struct Herbrand {
    /// How many operators one phi's term may keep in a join. Equalities of no larger terms are all found.
    size: usize,
    /// How many times the function's instructions may be visited, on average.
    rounds: usize,
}

impl Herbrand {
    pub fn new(params: &mut Params) -> Result<Herbrand, Error> {
        let (size, rounds) = (params.number("size", 200)?, params.number("rounds", 500)?);
        if size > MAX_SIZE {
            return Err(Error::new(format_args!("`size` is at most {MAX_SIZE}")));
        }
        Ok(Herbrand { size, rounds })
    }
}

impl Strategy for Herbrand {
    fn number<'f>(&self, func: Function<'f>, dom: Dominators<'f>, log: &mut Log) -> Result<Numbering<'f>, Error> {
        let mut walk = Walk::new(dom.loop_order(), self.size);
        let instructions = dom.preorder().flat_map(Block::instructions);
        if !walk.run(instructions.count().saturating_mul(self.rounds), log) {
            log.budget_spent("rounds");
            walk.run_without_guesses();
        }
        if walk.terms.was_cut {
            log.budget_spent("size");
        }
        log.add("nodes", walk.terms.nodes.len());

        let mut numbering = Numbering::new(func);
        let mut firsts = FxHashMap::default();
        for inst in dom.preorder().flat_map(Block::instructions).filter(|inst| !inst.ty().is_void()) {
            let term = walk.values[&inst];
            match walk.terms.nodes[term] {
                Node::Given(value) => numbering.merge(value, inst),
                _ => numbering.merge(*firsts.entry(term).or_insert(inst), inst),
            }
        }
        Ok(numbering)
    }
}

/// A position in [`Terms::nodes`]. A term comes after its parts.
type Term = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node<'f> {
    /// An argument or a constant.
    Given(Value<'f>),
    /// It holds its own position, which makes it unique.
    Unknown(Term),
    /// A position in [`Terms::operators`], and operands.
    Apply(usize, Vec<Term>),
}

#[derive(Default)]
struct Terms<'f> {
    nodes: IndexSet<Node<'f>, FxBuildHasher>,
    operators: IndexSet<Operator<'f>, FxBuildHasher>,
    /// Whether a join ever gave up on a term for its size.
    was_cut: bool,
}

impl<'f> Terms<'f> {
    fn intern(&mut self, node: Node<'f>) -> Term {
        self.nodes.insert_full(node).0
    }

    fn unknown(&mut self) -> Term {
        self.intern(Node::Unknown(self.nodes.len()))
    }
}

/// Generalizes a block's terms so far against those that come over one more edge.
struct Join<'t, 'f> {
    terms: &'t mut Terms<'f>,
    /// The terms below this were made before the block was entered, and mean the same on all its edges.
    outer: Term,
    joined: FxHashMap<(Term, Term), Term>,
    /// The block's own unknowns that have been met.
    met: FxHashSet<Term>,
    /// How many more operators the current phi may keep.
    size_left: usize,
    /// Whether the result says less than the terms so far. If not, it only renames their unknowns.
    is_weaker: bool,
}

impl Join<'_, '_> {
    fn join(&mut self, ours: Term, theirs: Term) -> Term {
        if ours == theirs && ours < self.outer {
            return ours;
        }
        if let Some(&joined) = self.joined.get(&(ours, theirs)) {
            return joined;
        }
        let joined = self.join_operands(ours, theirs).unwrap_or_else(|| {
            let is_own_unknown = ours >= self.outer && matches!(self.terms.nodes[ours], Node::Unknown(_));
            self.is_weaker |= !(is_own_unknown && self.met.insert(ours));
            self.terms.unknown()
        });
        self.joined.insert((ours, theirs), joined);
        joined
    }

    /// `None` unless both apply one operator.
    fn join_operands(&mut self, ours: Term, theirs: Term) -> Option<Term> {
        let (Node::Apply(operator, left), Node::Apply(other, right)) =
            (&self.terms.nodes[ours], &self.terms.nodes[theirs])
        else {
            return None;
        };
        if operator != other || left.len() != right.len() {
            return None;
        }
        if self.size_left == 0 {
            self.terms.was_cut = true;
            return None;
        }
        self.size_left -= 1;
        let (operator, left, right) = (*operator, left.clone(), right.clone());
        let operands = left.into_iter().zip(right).map(|(ours, theirs)| self.join(ours, theirs)).collect();
        Some(self.terms.intern(Node::Apply(operator, operands)))
    }
}

struct Walk<'f> {
    /// Each loop is one run of these, so that walking it again touches nothing else.
    blocks: IndexSet<Block<'f>, FxBuildHasher>,
    /// For an edge, what it gives each phi.
    inputs: FxHashMap<(Block<'f>, Block<'f>), Vec<Value<'f>>>,
    /// For each block, [`Join::outer`].
    outer: Vec<Term>,
    terms: Terms<'f>,
    values: FxHashMap<Value<'f>, Term>,
    size: usize,
}

impl<'f> Walk<'f> {
    fn new(blocks: Vec<Block<'f>>, size: usize) -> Self {
        let (mut terms, mut values) = (Terms::default(), FxHashMap::default());
        let mut inputs = FxHashMap::<_, Vec<_>>::default();
        for &block in &blocks {
            let operands = block.instructions().flat_map(Value::operands);
            for given in operands.filter(|operand| operand.block().is_none()) {
                values.insert(given, terms.intern(Node::Given(given)));
            }
            for (index, phi) in phis(block).enumerate() {
                for (from, input) in phi.incoming() {
                    // Several cases of a switch may share an edge.
                    let of_edge = inputs.entry((from, block)).or_default();
                    of_edge.truncate(index);
                    of_edge.push(input);
                }
            }
        }
        Walk { outer: vec![0; blocks.len()], blocks: blocks.into_iter().collect(), inputs, terms, values, size }
    }

    /// Returns whether every loop settled within `budget` visits of an instruction.
    fn run(&mut self, mut budget: usize, log: &mut Log) -> bool {
        let mut position = 0;
        while let Some(&block) = self.blocks.get_index(position) {
            let Some(left) = budget.checked_sub(self.evaluate(block)) else { return false };
            budget = left;
            let mut headers: Vec<_> = block.successors().filter_map(|next| self.blocks.get_index_of(&next)).collect();
            headers.retain(|&header| header <= position);
            // The innermost loop settles first. One inside a loop that has changed starts afresh.
            headers.sort_unstable();
            if let Some(header) = headers.into_iter().rfind(|&header| self.join_edge(block, header)) {
                log.count("rounds");
                position = header;
            } else {
                position += 1;
                self.enter(position);
            }
        }
        true
    }

    /// One walk, in which each phi of a loop's header is an unknown of its own.
    fn run_without_guesses(&mut self) {
        for position in 0..self.blocks.len() {
            let block = self.blocks[position];
            self.enter(position);
            if block.predecessors().any(|from| self.blocks.get_index_of(&from) >= Some(position)) {
                self.values.extend(phis(block).map(|phi| (phi, self.terms.unknown())));
            }
            self.evaluate(block);
        }
    }

    /// Gives a block's phis the terms of its forward edges.
    fn enter(&mut self, position: usize) {
        let Some(&block) = self.blocks.get_index(position).filter(|&&block| phis(block).next().is_some()) else {
            return;
        };
        self.outer[position] = self.terms.nodes.len();
        let mut sources: Vec<_> = block.predecessors().filter_map(|from| self.blocks.get_index_of(&from)).collect();
        sources.retain(|&source| source < position);
        sources.sort_unstable();
        for (phi, input) in phis(block).zip(&self.inputs[&(self.blocks[sources[0]], block)]) {
            self.values.insert(phi, self.values[input]);
        }
        for &source in &sources[1..] {
            self.join_edge(self.blocks[source], position);
        }
    }

    /// Returns whether the phis of the block at `position` have changed.
    fn join_edge(&mut self, from: Block<'f>, position: usize) -> bool {
        let block = self.blocks[position];
        let Some(inputs) = self.inputs.get(&(from, block)) else { return false };
        let (joined, met, outer) = (FxHashMap::default(), FxHashSet::default(), self.outer[position]);
        let mut join = Join { terms: &mut self.terms, outer, joined, met, size_left: 0, is_weaker: false };
        let mut results = Vec::new();
        for (phi, input) in phis(block).zip(inputs) {
            join.size_left = self.size;
            results.push((phi, join.join(self.values[&phi], self.values[input])));
        }
        if join.is_weaker {
            self.values.extend(results);
        }
        join.is_weaker
    }

    /// Gives a term to each result but the phis', and returns the number of instructions.
    fn evaluate(&mut self, block: Block<'f>) -> usize {
        for inst in block.instructions().filter(|inst| !inst.is_phi() && !inst.ty().is_void()) {
            let term = match inst.operator() {
                Some(operator) => {
                    let operator = self.terms.operators.insert_full(operator).0;
                    self.terms.intern(Node::Apply(operator, inst.operands().map(|it| self.values[&it]).collect()))
                }
                None => self.terms.unknown(),
            };
            self.values.insert(inst, term);
        }
        block.instructions().count()
    }
}

fn phis(block: Block) -> impl Iterator<Item = Value> {
    block.instructions().take_while(|inst| inst.is_phi())
}
