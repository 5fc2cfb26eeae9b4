//! What is known only in part of a function: beneath a branch, or after an `llvm.assume` or a load.
//!
//! Each fact names the block from which it holds, and is seen wherever that block dominates. The
//! walk need not follow the dominator tree, and pays nothing to enter or leave a block.

use std::hash::Hash;

use egg::Id;
use rustc_hash::FxHashMap;

use crate::analysis::dom::DomTree;
use crate::facts::Facts;
use crate::ir::Block;

/// A look-up tries this many entries in the order of their making, and then only climbs.
const RECENT: usize = 6;
const MAX_STEPS: usize = 32;

#[derive(Default)]
pub struct Scope {
    pub classes: Scoped<Id, Knowledge>,
    /// For two classes, the lesser first, the set of ways in which they may compare.
    pub orders: Scoped<(Id, Id), u8>,
}

#[derive(Clone, Copy)]
pub struct Knowledge {
    pub facts: Facts,
    /// A constant, or else an older class, with the same bits.
    pub same_as: Option<Id>,
}

#[derive(Clone, Copy)]
pub struct Mark(usize, usize);

impl Scope {
    pub fn mark(&self) -> Mark {
        Mark(self.classes.entries.len(), self.orders.entries.len())
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.classes.truncate(mark.0);
        self.orders.truncate(mark.1);
    }
}

pub struct Scoped<K, V> {
    latest: FxHashMap<K, u32>,
    entries: Vec<Entry<K, V>>,
}

struct Entry<K, V> {
    key: K,
    value: V,
    from: Block,
    /// The entry for this key that was made before this one, and the one that this one hides.
    previous: Option<u32>,
    outer: Option<u32>,
}

impl<K, V> Default for Scoped<K, V> {
    fn default() -> Self {
        Scoped { latest: FxHashMap::default(), entries: Vec::new() }
    }
}

impl<K: Copy + Eq + Hash, V> Scoped<K, V> {
    #[inline]
    pub fn get(&self, dom: &DomTree, at: Block, key: K) -> Option<&V> {
        Some(&self.entries[self.innermost(dom, at, *self.latest.get(&key)?)? as usize].value)
    }

    /// The block from which what [`Self::get`] gives holds.
    pub fn origin(&self, dom: &DomTree, at: Block, key: K) -> Option<Block> {
        Some(self.entries[self.innermost(dom, at, *self.latest.get(&key)?)? as usize].from)
    }

    /// `value` hides what was known, so it should include it.
    pub fn insert(&mut self, dom: &DomTree, from: Block, key: K, value: V) {
        let previous = self.latest.insert(key, self.entries.len() as u32);
        let outer = previous.and_then(|previous| self.innermost(dom, from, previous));
        self.entries.push(Entry { key, value, from, previous, outer });
    }

    fn innermost(&self, dom: &DomTree, at: Block, mut index: u32) -> Option<u32> {
        for step in 0..MAX_STEPS {
            let entry = &self.entries[index as usize];
            if dom.dominates(entry.from, at) {
                return Some(index);
            }
            index = if step < RECENT { entry.previous } else { entry.outer }?;
        }
        None
    }

    fn truncate(&mut self, len: usize) {
        for entry in self.entries.drain(len..).rev() {
            match entry.previous {
                Some(previous) => self.latest.insert(entry.key, previous),
                None => self.latest.remove(&entry.key),
            };
        }
    }
}
