//! A table whose newest entries can be taken back.

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::ir::table;

/// Each key is set at most once, unless it is rewound in between.
pub struct Undoable<K: EntityRef, V: Clone> {
    values: SecondaryMap<K, Option<V>>,
    trail: Vec<K>,
}

#[derive(Clone, Copy)]
pub struct Mark(usize);

impl<K: EntityRef, V: Clone> Undoable<K, V> {
    pub fn with_capacity(capacity: usize) -> Self {
        Undoable { values: table(capacity), trail: Vec::with_capacity(capacity) }
    }

    #[inline]
    pub fn get(&self, key: K) -> Option<&V> {
        self.values[key].as_ref()
    }

    pub fn get_mut(&mut self, key: K) -> Option<&mut V> {
        self.values[key].as_mut()
    }

    pub fn iter(&self) -> impl Iterator<Item = (K, &V)> {
        self.values.iter().filter_map(|(key, value)| Some((key, value.as_ref()?)))
    }

    #[inline]
    pub fn set(&mut self, key: K, value: V) {
        self.values[key] = Some(value);
        self.trail.push(key);
    }

    /// Sets an entry that no rewind takes back.
    pub fn set_for_good(&mut self, key: K, value: V) {
        self.values[key] = Some(value);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.trail.len())
    }

    pub fn rewind(&mut self, mark: Mark) {
        for key in self.trail.drain(mark.0..) {
            self.values[key] = None;
        }
    }
}
