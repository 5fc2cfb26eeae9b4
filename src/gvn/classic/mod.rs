//! The strategies from before e-graphs, as baselines. None of them uses `egg` or the rule files.
//!
//! | | Optimistic | Simplifies | Dead edges, memory, branches |
//! |---|---|---|---|
//! | [`dvnt`] | no | yes | no |
//! | [`awz`] | yes | no | no |
//! | [`herbrand`] | yes | no | no |
//! | [`scc`] | yes | yes | no |
//! | [`newgvn`] | yes | yes | yes |

pub mod awz;
pub mod dvnt;
pub mod herbrand;
mod joins;
pub mod newgvn;
mod null;
pub mod phi_of_ops;
pub mod scc;
mod simplify;
mod terms;

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};

use super::Class;
use crate::ir::Value;

/// A value without a class is not known to run yet, and so may equal anything.
type Classes = SecondaryMap<Value, PackedOption<Class>>;

/// How often the guesses of one loop may change before they are given up.
const MAX_ROUNDS: u32 = 100;
