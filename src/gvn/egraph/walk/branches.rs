//! What is known only in part of a function: beneath a branch, or after an `llvm.assume` or a load.
//!
//! This is the store. [`conditions`](super::conditions) decides what goes into it.

use cranelift_entity::EntitySet;
use egg::Id;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Val;
use super::scoped::{self, Entry, Scoped};
use crate::analysis::dom::DomTree;
use crate::facts::Facts;
use crate::facts::loose::loose_values;
use crate::facts::outcomes::Outcomes;
use crate::gvn::egraph::graph::Graph;
use crate::ir::{Block, Flags, Function, Op, Value};

pub struct BranchFacts<'a> {
    dom: &'a DomTree,
    loose: EntitySet<Value>,
    classes: Scoped<Knowledge>,
    /// For a pair of classes, how they may compare.
    compares: Scoped<Outcomes>,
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

/// The one or two pairs of classes that a compare is about, each with the outcomes that make it true.
fn pairs_of(graph: &Graph, op: Op, a: Val, b: Val) -> impl Iterator<Item = (Pair, Outcomes)> + use<> {
    let key = |a: Id, b: Id| {
        let (a, b) = (graph.find(a), graph.find(b));
        Some(if a <= b { ((a, b), Outcomes::of(op)?) } else { ((b, a), Outcomes::of(op.commuted()?)?) })
    };
    let (plain, sharp) = (key(a.plain, b.plain), key(a.sharp, b.sharp));
    plain.into_iter().chain(sharp.filter(|_| sharp != plain))
}

impl<'a> BranchFacts<'a> {
    pub fn new(func: &Function, dom: &'a DomTree) -> Self {
        BranchFacts {
            dom,
            loose: loose_values(func),
            classes: Scoped::default(),
            compares: Scoped::default(),
            pairs: IndexSet::default(),
        }
    }

    /// Whether what is learnt of `value` may be filed under its classes.
    pub fn speaks_for_class(&self, value: Value) -> bool {
        !self.loose.contains(value)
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
        for (pair, outcomes) in pairs_of(graph, op, a, b) {
            let possible = self.pair(from, pair).map_or(outcomes, |old| old.value & outcomes);
            let key = self.pairs.insert_full(pair).0;
            self.compares.insert(self.dom, from, key, possible);
        }
    }

    /// The answer to `a op b`, if earlier compares of the same operands settle it.
    pub fn answer(&self, graph: &Graph, at: Block, op: Op, a: Val, b: Val) -> Option<bool> {
        pairs_of(graph, op, a, b).find_map(|(pair, outcomes)| {
            let mut possible = self.pair(at, pair)?.value;
            if Facts::flags_implied(op, &[a.facts, b.facts]).contains(Flags::SAMESIGN) {
                possible = possible & Outcomes::SAME_SIGN;
            }
            possible.answer(outcomes)
        })
    }

    /// The block from which something is known of how `a` and `b` compare.
    pub fn compared_from(&self, graph: &Graph, at: Block, op: Op, a: Val, b: Val) -> Option<Block> {
        pairs_of(graph, op, a, b).find_map(|(pair, _)| Some(self.pair(at, pair)?.from))
    }

    fn pair(&self, at: Block, pair: Pair) -> Option<&Entry<Outcomes>> {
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
