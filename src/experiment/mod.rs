//! Holds strategies against each other: what each finds ([`classes`]), what one misses ([`diff`]),
//! and what they gain and cost over many modules ([`compare`]).

pub mod classes;
pub mod compare;
mod contender;
pub mod diff;

pub use contender::Contender;
