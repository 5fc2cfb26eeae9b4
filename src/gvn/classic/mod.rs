//! The classic strategies.
