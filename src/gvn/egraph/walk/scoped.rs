//! A table whose entries hold only in part of a function.
//!
//! Each entry names the block from which it holds, and is seen wherever that block dominates. The
//! walk need not follow the dominator tree, and pays nothing to enter or leave a block.

use std::num::NonZeroU32;

use crate::analysis::dom::DomTree;
use crate::ir::Block;

/// A look-up tries a key's newest entries, this many of them, since one of those is the likeliest
/// to be in scope. After that it follows only the entries that the last one tried hides.
const RECENT: usize = 6;
/// After this many entries it finds nothing, which is always safe.
const MAX_STEPS: usize = 32;

/// Keys are small numbers.
pub struct Scoped<V> {
    latest: Vec<Link>,
    entries: Vec<Entry<V>>,
}

/// One more than the position of an entry.
type Link = Option<NonZeroU32>;

pub struct Entry<V> {
    pub value: V,
    pub from: Block,
    key: u32,
    /// The entry for this key that was made before this one.
    previous: Link,
    /// The entry for this key that this one hides.
    outer: Link,
}

#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<V> Default for Scoped<V> {
    fn default() -> Self {
        Scoped { latest: Vec::new(), entries: Vec::new() }
    }
}

impl<V> Scoped<V> {
    /// The newest entry for `key` that holds in `at`.
    #[inline]
    pub fn get(&self, dom: &DomTree, at: Block, key: usize) -> Option<&Entry<V>> {
        let latest = (*self.latest.get(key)?)?;
        Some(self.entry(self.innermost(dom, at, latest)?))
    }

    /// The values for `key` that hold in `at`, newest first.
    pub fn all(&self, dom: &DomTree, at: Block, key: usize) -> impl Iterator<Item = &V> {
        let entries = std::iter::successors(self.get(dom, at, key), |entry| Some(self.entry(entry.outer?)));
        entries.map(|entry| &entry.value)
    }

    pub fn insert(&mut self, dom: &DomTree, from: Block, key: usize, value: V) {
        if key >= self.latest.len() {
            self.latest.resize(2 * key + 64, None);
        }
        let previous = std::mem::replace(&mut self.latest[key], NonZeroU32::new(self.entries.len() as u32 + 1));
        let outer = previous.and_then(|previous| self.innermost(dom, from, previous));
        self.entries.push(Entry { value, from, key: key as u32, previous, outer });
    }

    pub fn mark(&self) -> Mark {
        Mark(self.entries.len())
    }

    pub fn rewind(&mut self, mark: Mark) {
        for entry in self.entries.drain(mark.0..).rev() {
            self.latest[entry.key as usize] = entry.previous;
        }
    }

    fn entry(&self, link: NonZeroU32) -> &Entry<V> {
        &self.entries[link.get() as usize - 1]
    }

    fn innermost(&self, dom: &DomTree, at: Block, mut link: NonZeroU32) -> Link {
        for step in 0..MAX_STEPS {
            let entry = self.entry(link);
            if dom.dominates(entry.from, at) {
                return Some(link);
            }
            link = if step < RECENT { entry.previous? } else { entry.outer? };
        }
        None
    }
}
