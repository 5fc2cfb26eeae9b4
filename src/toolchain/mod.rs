//! Finds and runs outside programs.
