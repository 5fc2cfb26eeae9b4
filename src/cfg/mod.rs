//! The passes that change control flow.
//!
//! All but `dce` return the blocks that they changed, for the pipeline to
//! saturate as [regions](crate::edit::regions).

pub mod dce;
pub mod exits;
mod price;
pub mod rotate;
pub mod shrink;
pub mod taildup;
pub mod unroll;

pub use price::Appraiser;
