//! What is known only in part of a function: beneath a branch, or after an `llvm.assume` or a load.
//!
//! Each fact names the block from which it holds, and is seen wherever that block dominates. The
//! walk need not follow the dominator tree, and pays nothing to enter or leave a block.

use std::num::NonZeroU32;

use egg::Id;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::analysis::dom::DomTree;
use crate::facts::Facts;
use crate::ir::Block;

/// A look-up tries this many entries in the order of their making, and then only climbs.
const RECENT: usize = 6;
const MAX_STEPS: usize = 32;

pub struct Scope<'a> {
    dom: &'a DomTree,
    classes: Scoped<Knowledge>,
    /// For a pair of classes, the set of ways in which they may compare.
    orders: Scoped<u8>,
    pairs: IndexSet<Pair, FxBuildHasher>,
}

/// The lesser class first.
pub type Pair = (Id, Id);

#[derive(Clone, Copy)]
pub struct Knowledge {
    pub facts: Facts,
    /// A constant, or else an older class, with the same bits.
    pub same_as: Option<Id>,
}

#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

/// What is learnt hides what was known, so it should include that.
impl<'a> Scope<'a> {
    pub fn new(dom: &'a DomTree) -> Self {
        Scope { dom, classes: Scoped::new(), orders: Scoped::new(), pairs: IndexSet::default() }
    }

    #[inline]
    pub fn class(&self, at: Block, class: Id) -> Option<&Entry<Knowledge>> {
        self.classes.get(self.dom, at, class.into())
    }

    pub fn learn_class(&mut self, from: Block, class: Id, knowledge: Knowledge) {
        self.classes.insert(self.dom, from, class.into(), knowledge);
    }

    pub fn order(&self, at: Block, pair: Pair) -> Option<&Entry<u8>> {
        self.orders.get(self.dom, at, self.pairs.get_index_of(&pair)?)
    }

    pub fn limit_order(&mut self, from: Block, pair: Pair, ways: u8) {
        let key = self.pairs.insert_full(pair).0;
        let old = self.orders.get(self.dom, from, key).map_or(u8::MAX, |entry| entry.value);
        self.orders.insert(self.dom, from, key, old & ways);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.classes.entries.len(), self.orders.entries.len())
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.classes.truncate(mark.0);
        self.orders.truncate(mark.1);
    }
}

struct Scoped<V> {
    latest: Vec<Link>,
    entries: Vec<Entry<V>>,
}

/// One more than the position of an entry.
type Link = Option<NonZeroU32>;

pub struct Entry<V> {
    pub value: V,
    pub from: Block,
    key: u32,
    /// The entry for this key that was made before this one, and the one that this one hides.
    previous: Link,
    outer: Link,
}

impl<V> Scoped<V> {
    fn new() -> Self {
        Scoped { latest: Vec::new(), entries: Vec::new() }
    }

    fn entry(&self, link: NonZeroU32) -> &Entry<V> {
        &self.entries[link.get() as usize - 1]
    }

    #[inline]
    fn get(&self, dom: &DomTree, at: Block, key: usize) -> Option<&Entry<V>> {
        Some(self.entry(self.innermost(dom, at, (*self.latest.get(key)?)?)?))
    }

    fn insert(&mut self, dom: &DomTree, from: Block, key: usize, value: V) {
        if key >= self.latest.len() {
            self.latest.resize(2 * key + 64, None);
        }
        let previous = std::mem::replace(&mut self.latest[key], NonZeroU32::new(self.entries.len() as u32 + 1));
        let outer = previous.and_then(|previous| self.innermost(dom, from, previous));
        self.entries.push(Entry { value, from, key: key as u32, previous, outer });
    }

    fn innermost(&self, dom: &DomTree, at: Block, mut link: NonZeroU32) -> Link {
        for step in 0..MAX_STEPS {
            let entry = self.entry(link);
            if dom.dominates(entry.from, at) {
                return Some(link);
            }
            link = if step < RECENT { entry.previous } else { entry.outer }?;
        }
        None
    }

    fn truncate(&mut self, len: usize) {
        for entry in self.entries.drain(len..).rev() {
            self.latest[entry.key as usize] = entry.previous;
        }
    }
}
