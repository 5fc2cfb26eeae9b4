//! Type inference for one rule, by union-find.

use super::rule::{Slot, Sort};
use crate::ir::Type;

#[derive(Default)]
pub struct Inference {
    parents: Vec<Slot>,
    sorts: Vec<Sort>,
}

impl Inference {
    pub fn fresh(&mut self, sort: Sort) -> Slot {
        self.parents.push(self.parents.len());
        self.sorts.push(sort);
        self.parents.len() - 1
    }

    pub fn find(&self, mut slot: Slot) -> Slot {
        while self.parents[slot] != slot {
            slot = self.parents[slot];
        }
        slot
    }

    pub fn sort(&self, slot: Slot) -> Sort {
        self.sorts[self.find(slot)]
    }

    pub fn require(&mut self, slot: Slot, wanted: Sort) -> Result<(), String> {
        let root = self.find(slot);
        let found = self.sorts[root];
        self.sorts[root] = match (found, wanted) {
            _ if includes(wanted, found) => found,
            _ if includes(found, wanted) => wanted,
            _ => return Err(format!("type mismatch: expected {}, found {}", describe(wanted), describe(found))),
        };
        Ok(())
    }

    /// Gives each exact type one slot, so that a match has few types to keep.
    pub fn share_exact_types(&mut self) {
        let is_exact_root = |&slot: &Slot| self.parents[slot] == slot && matches!(self.sorts[slot], Sort::Exactly(_));
        let roots: Vec<Slot> = (0..self.parents.len()).filter(is_exact_root).collect();
        for &root in &roots {
            self.parents[root] = *roots.iter().find(|&&first| self.sorts[first] == self.sorts[root]).unwrap_or(&root);
        }
    }

    /// Makes `slot` the same type as `wanted`.
    pub fn unify(&mut self, slot: Slot, wanted: Slot) -> Result<(), String> {
        self.require(slot, self.sort(wanted))?;
        let (root, other) = (self.find(slot), self.find(wanted));
        self.parents[other] = root;
        Ok(())
    }
}

fn includes(wider: Sort, narrower: Sort) -> bool {
    match (wider, narrower) {
        (_, Sort::Exactly(ty)) => wider.admits(ty),
        (Sort::Any, _) | (Sort::Comparable, Sort::Int | Sort::Pointer(_)) => true,
        _ => wider == narrower,
    }
}

fn describe(sort: Sort) -> String {
    match sort {
        Sort::Exactly(Type::Int(width)) => format!("i{width}"),
        Sort::Exactly(Type::Float(kind)) => format!("a float of {} bits", kind.bits()),
        Sort::Any | Sort::Exactly(_) => "any type".into(),
        Sort::Comparable => "an integer or a pointer".into(),
        Sort::Int => "an integer".into(),
        Sort::Float => "a float".into(),
        Sort::Pointer(_) => "a pointer".into(),
    }
}
