//! Orders between values: `i < len` follows from `i < to` and `to <= len`.
//!
//! An order is a linear inequality over the integers. Its unknowns are classes, each read as signed
//! or as unsigned. Orders are scoped as branch facts are, and are asked only about a compare that
//! nothing cheaper has decided. This follows Bodík, Gupta and Sarkar's ABCD in working on demand, and
//! LLVM's ConstraintElimination in keeping whole sums.
//!
//! | File | Its job |
//! |---|---|
//! | [`system`] | Keeps the inequalities, and searches for a chain of them. It knows no instruction |
//! | [`terms`] | Reads a value as a sum. All that concerns wrapping and poison is there |
//! | [`operators`] | Matches the rules that bound an operator |
//! | [`gaps`] | How far apart unequal values must be |
//! | [`prover`] | Turns compares into inequalities, and tries the cases of a phi or a `select` |

mod gaps;
mod operators;
mod prover;
mod system;
mod terms;
#[cfg(test)]
mod tests;

use std::cell::RefCell;

use cranelift_entity::SecondaryMap;

pub use self::prover::{Comparison, Prover};
use self::system::Store;
pub use self::system::{Atom, Mark, Origin, Row};
pub use self::terms::has_orders;
use crate::facts::Sum;
use crate::ir::{Block, Value};

#[derive(Default)]
pub struct Orders {
    /// A question adds what it learns on the way, and takes it back. Rules ask in the middle of a
    /// match, when all else is borrowed.
    store: RefCell<Store>,
    /// What is guessed at each loop header in this round.
    invariants: SecondaryMap<Block, Vec<Invariant>>,
}

/// A guess that `sum` is at most zero at the top of a loop, unless one of the loop's phis in it is
/// poison. Its other values are from above the loop, and stand for their plain classes.
#[derive(Clone)]
pub struct Invariant {
    pub sum: Sum<Value>,
    pub signed: bool,
}

impl Orders {
    pub fn guess(&mut self, header: Block, invariants: Vec<Invariant>) {
        if !invariants.is_empty() || !self.invariants[header].is_empty() {
            self.invariants[header] = invariants;
        }
    }

    pub fn mark(&self) -> Mark {
        self.store.borrow().mark()
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.store.get_mut().rewind(mark);
    }
}
