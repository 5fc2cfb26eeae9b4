//! Value numbering: strategies that find which values are equal, and the eliminator they share.

pub mod classic;
mod edits;
pub mod egraph;
mod eliminate;
mod numbering;
mod poison;

pub use edits::{Edits, Price, Weakening};
pub use eliminate::eliminate;
pub use numbering::*;
pub use poison::Poison;
