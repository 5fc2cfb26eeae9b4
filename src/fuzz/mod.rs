//! Tests a pipeline on generated programs, and cuts a failure down to what it needs.
//!
//! A seed decides the program, the arguments that it is run on and, if asked, the passes. The
//! judge is the interpreter, which shares no code with the passes but the meaning of one operation.

mod check;
mod claims;
mod failure;
mod generate;
mod later;
mod panics;
mod passes;
mod reduce;
#[cfg(test)]
mod tests;

pub use check::{Tally, Trial, optimize};
pub use failure::{Failure, Kind};
pub use generate::generate;
pub use passes::random_passes;
pub use reduce::reduce;
