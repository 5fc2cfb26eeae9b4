//! Surgery that several passes share. Each operation leaves phis in step with the edges.

mod clone;
mod edges;
mod ssa;
mod values;

pub use clone::*;
pub use edges::*;
pub use ssa::*;
pub use values::*;
