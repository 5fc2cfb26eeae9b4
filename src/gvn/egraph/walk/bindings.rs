//! What each value is where it is defined.

use std::ops::{Index, IndexMut};

use cranelift_entity::packed_option::PackedOption;
use egg::Id;

use super::Guess;
use super::undoable::Undoable;
use crate::analysis::memory::State;
use crate::facts::Facts;
use crate::ir::{Inst, Value};
use crate::rules::RuleId;

/// How far a chain of copies is followed.
const MAX_COPIES: usize = 8;

/// What a value is, whenever it is not poison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Val {
    /// Its class by the total meaning of the operations beneath it.
    pub plain: Id,
    /// Its class once flags and the branches above it are taken into account.
    pub sharp: Id,
    pub facts: Facts,
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub val: Val,
    pub why: Why,
    /// A value that this one equals exactly, unless it is poison.
    pub copy_of: PackedOption<Value>,
    /// See [`Numbering::leaning`](crate::gvn::Numbering::leaning).
    pub leaning: bool,
}

impl Binding {
    pub fn new(val: Val, why: Why) -> Binding {
        Binding { val, why, copy_of: None.into(), leaning: false }
    }
}

/// Where a binding comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Why {
    /// From the operation alone.
    Operation,
    /// The sharp class is this rule's right side.
    Refined(RuleId),
    /// Known bits, ranges or the branches above leave one value.
    Decided,
    /// A chain of orders answers this compare.
    Ordered,
    /// z3 has proved it of this value, under the branches above.
    Solved,
    /// It compares a phi, and what is known on some edges gives the answer there.
    OnEdges,
    /// A phi or a load gets the same along every edge that may be taken.
    Joined,
    /// A load reads what this instruction wrote.
    Written(Inst),
    ConstantMemory,
    /// A load reads fresh memory, or the constants of several writes.
    Assembled,
    /// A load reads what was there in this state.
    Unchanged(State),
    Guessed(Guess),
}

/// Has the values that the walk has passed, and none from a round that failed.
pub type Bindings = Undoable<Value, Binding>;

impl Bindings {
    /// `value`, the value that it is a copy of, and so on.
    pub fn copies(&self, value: Value) -> impl Iterator<Item = Value> {
        std::iter::successors(Some(value), |&value| self[value].copy_of.expand()).take(MAX_COPIES)
    }

    /// The last of [`Self::copies`].
    pub fn source(&self, value: Value) -> Value {
        self.copies(value).last().unwrap_or(value)
    }
}

impl Index<Value> for Bindings {
    type Output = Binding;

    #[inline]
    fn index(&self, value: Value) -> &Binding {
        self.get(value).expect("a value is bound before it is used")
    }
}

impl IndexMut<Value> for Bindings {
    fn index_mut(&mut self, value: Value) -> &mut Binding {
        self.get_mut(value).expect("a value is bound before it is used")
    }
}
