//! Memory SSA.
