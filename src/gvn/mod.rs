//! Value numbering: strategies that find which values are equal, and the eliminator they share.

pub mod classic;
pub mod egraph;
mod eliminate;
mod numbering;

pub use eliminate::eliminate;
pub use numbering::*;
