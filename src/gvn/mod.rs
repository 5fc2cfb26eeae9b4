//! Value numbering: strategies that find which values are equal, and the eliminator they share.

pub mod choices;
pub mod classic;
mod diamond;
mod edits;
pub mod egraph;
mod eliminate;
pub mod explain;
#[cfg(feature = "cli")]
pub mod misses;
mod numbering;
mod poison;
pub mod strategy;

use diamond::diamond;
pub use edits::{Edits, Weakening};
pub use eliminate::{eliminate, prune_switches};
pub use numbering::*;
pub use poison::Poison;
pub use strategy::ask;
