//! The passes that change control flow, and the two that clear the way for the others.
//!
//! `shrink`, `unroll` and `taildup` return the blocks that they changed, for the pipeline to
//! saturate as [regions](crate::edit::regions).

mod budget;
pub mod dce;
pub mod indvars;
pub mod mem2reg;
mod price;
pub mod shrink;
pub mod sink;
pub mod taildup;
pub mod unroll;

pub use price::Optimize;
