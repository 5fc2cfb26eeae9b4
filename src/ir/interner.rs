//! A table that gives equal items the same number, shared by the threads that read functions.
//!
//! Numbers depend on which thread came first, so they may be compared for equality but must never
//! decide an order.

use std::hash::Hash;
use std::sync::RwLock;

use rustc_hash::FxHashMap;

/// Each item has room for a `Note` beside it.
#[derive(Debug)]
pub struct Interner<T, Note = ()> {
    items: boxcar::Vec<(T, Note)>,
    numbers: RwLock<FxHashMap<T, u32>>,
}

impl<T, Note> Default for Interner<T, Note> {
    fn default() -> Self {
        Self { items: boxcar::Vec::new(), numbers: RwLock::default() }
    }
}

impl<T: Clone + Eq + Hash, Note: Default> Interner<T, Note> {
    pub fn intern(&self, item: T) -> u32 {
        if let Some(&number) = self.numbers.read().expect("no thread panicked").get(&item) {
            return number;
        }
        let mut numbers = self.numbers.write().expect("no thread panicked");
        *numbers.entry(item).or_insert_with_key(|item| self.items.push((item.clone(), Note::default())) as u32)
    }

    pub fn get(&self, number: u32) -> &T {
        &self.items[number as usize].0
    }

    pub fn note(&self, number: u32) -> &Note {
        &self.items[number as usize].1
    }
}
