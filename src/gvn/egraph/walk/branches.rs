//! What is known only in part of a function: beneath a branch, or after an `llvm.assume` or a load.
//!
//! This is the store. [`conditions`](super::conditions) decides what goes into it.

use egg::Id;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Val;
use super::scoped::{self, Entry, Scoped};
use crate::analysis::dom::DomTree;
use crate::facts::Facts;
use crate::gvn::egraph::graph::Graph;
use crate::ir::{Block, Flags, IntPred, Op};

pub struct BranchFacts<'a> {
    dom: &'a DomTree,
    classes: Scoped<Knowledge>,
    /// For a pair of classes, the set of ways in which they may compare.
    compares: Scoped<u8>,
    /// Numbers the keys of `compares`.
    pairs: IndexSet<Pair, FxBuildHasher>,
}

/// The lesser class first.
type Pair = (Id, Id);

#[derive(Clone, Copy)]
pub struct Knowledge {
    pub facts: Facts,
    /// A constant, or else an older class, with the same bits.
    pub same_as: Option<Id>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    classes: scoped::Mark,
    compares: scoped::Mark,
}

/// The ways in which two values can compare so that `op` is true. Floats are equal, greater, less
/// or unordered. Integers are equal, or else less or greater as signed and as unsigned.
fn ways(op: Op) -> Option<u8> {
    use IntPred::*;
    const EQUAL: u8 = 1;
    Some(match op {
        Op::FCmp(pred) => pred as u8,
        Op::ICmp(Eq) => EQUAL,
        Op::ICmp(Slt) => 0b00110,
        Op::ICmp(Sgt) => 0b11000,
        Op::ICmp(Ult) => 0b01010,
        Op::ICmp(Ugt) => 0b10100,
        Op::ICmp(pred) => !ways(Op::ICmp(pred.negated()))? & 0b11111,
        _ => return None,
    })
}

/// The ways of two integers with the same sign.
const SAME_SIGN: u8 = 0b10011;

/// The one or two pairs of classes that a compare is about, each with the ways that make it true.
fn pairs_of(graph: &Graph, op: Op, a: Val, b: Val) -> impl Iterator<Item = (Pair, u8)> + use<> {
    let key = |a: Id, b: Id| {
        let (a, b) = (graph.find(a), graph.find(b));
        Some(if a <= b { ((a, b), ways(op)?) } else { ((b, a), ways(op.commuted()?)?) })
    };
    let (plain, sharp) = (key(a.plain, b.plain), key(a.sharp, b.sharp));
    plain.into_iter().chain(sharp.filter(|_| sharp != plain))
}

impl<'a> BranchFacts<'a> {
    pub fn new(dom: &'a DomTree) -> Self {
        BranchFacts { dom, classes: Scoped::new(), compares: Scoped::new(), pairs: IndexSet::default() }
    }

    /// `class` must be a root.
    #[inline]
    pub fn class(&self, at: Block, class: Id) -> Option<&Entry<Knowledge>> {
        self.classes.get(self.dom, at, class.into())
    }

    /// The new facts hide the old ones, so they should include them.
    pub fn learn_class(&mut self, from: Block, class: Id, new: Knowledge) {
        let same_as = new.same_as.or_else(|| self.class(from, class)?.value.same_as);
        self.classes.insert(self.dom, from, class.into(), Knowledge { same_as, ..new });
    }

    /// Learns that `a op b` is true.
    pub fn learn_compare(&mut self, graph: &Graph, from: Block, op: Op, a: Val, b: Val) {
        for (pair, ways) in pairs_of(graph, op, a, b) {
            let old = self.pair(from, pair).map_or(u8::MAX, |entry| entry.value);
            let key = self.pairs.insert_full(pair).0;
            self.compares.insert(self.dom, from, key, old & ways);
        }
    }

    /// The answer to `a op b`, if earlier compares of the same operands settle it.
    pub fn answer(&self, graph: &Graph, at: Block, op: Op, a: Val, b: Val) -> Option<bool> {
        pairs_of(graph, op, a, b).find_map(|(pair, ways)| {
            let mut possible = self.pair(at, pair)?.value;
            if Facts::flags_implied(op, &[a.facts, b.facts]).contains(Flags::SAMESIGN) {
                possible &= SAME_SIGN;
            }
            let (may_hold, may_fail) = (possible & ways != 0, possible & !ways != 0);
            (!may_hold || !may_fail).then_some(may_hold)
        })
    }

    /// The block from which something is known of how `a` and `b` compare.
    pub fn compared_from(&self, graph: &Graph, at: Block, op: Op, a: Val, b: Val) -> Option<Block> {
        pairs_of(graph, op, a, b).find_map(|(pair, _)| Some(self.pair(at, pair)?.from))
    }

    fn pair(&self, at: Block, pair: Pair) -> Option<&Entry<u8>> {
        self.compares.get(self.dom, at, self.pairs.get_index_of(&pair)?)
    }

    pub fn mark(&self) -> Mark {
        Mark { classes: self.classes.mark(), compares: self.compares.mark() }
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.classes.rewind(mark.classes);
        self.compares.rewind(mark.compares);
    }
}
