//! Runs a module and records what can be observed.
