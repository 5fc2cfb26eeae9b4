//! What an `extractvalue` finds in a chain of `insertvalue`s.

use crate::ir::{Detail, Function, Op, Value};

/// How many insertions are looked through.
const MAX_INSERTIONS: usize = 32;

/// An `insertvalue` on values or classes.
pub struct Insertion<'a, T> {
    pub path: &'a [u32],
    pub whole: T,
    pub member: T,
}

impl<'a> Insertion<'a, Value> {
    pub fn of(func: &'a Function, value: Value) -> Option<Self> {
        match (func[value].op, &func[value].detail, func.operands(value)) {
            (Op::InsertValue, Detail::Path(path), &[whole, member]) => Some(Insertion { path, whole, member }),
            _ => None,
        }
    }
}

pub enum Member<T> {
    /// This was inserted there.
    Inserted(T),
    /// It is what this aggregate has at the same path.
    SameAsIn(T),
}

/// The member of `whole` at the path `wanted`.
pub fn find<'a, T: Copy>(mut whole: T, wanted: &[u32], insertion: impl Fn(T) -> Option<Insertion<'a, T>>) -> Member<T> {
    for _ in 0..MAX_INSERTIONS {
        match insertion(whole) {
            Some(last) if last.path == wanted => return Member::Inserted(last.member),
            // Where one path only continues the other, the two members overlap.
            Some(last) if last.path.iter().zip(wanted).any(|(a, b)| a != b) => whole = last.whole,
            _ => break,
        }
    }
    Member::SameAsIn(whole)
}

/// [`find`] among the instructions of a function.
pub fn of_value(func: &Function, whole: Value, wanted: &[u32]) -> Member<Value> {
    find(whole, wanted, |value| Insertion::of(func, value))
}
