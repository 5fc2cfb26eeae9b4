//! The passes that change control flow, and the two that clear the way for the others.

pub mod dce;
