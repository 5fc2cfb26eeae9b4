//! Surgery that several passes share. Each operation leaves phis in step with the edges.

mod budget;
mod choice;
mod clone;
mod edges;
mod fold;
mod hints;
pub mod lanes;
mod region;
mod split;
mod ssa;
mod values;
mod write_back;

pub use budget::*;
pub use choice::*;
pub use clone::*;
pub use edges::*;
pub use fold::*;
pub use hints::*;
pub use region::*;
pub use split::*;
pub use ssa::*;
pub use values::*;
