//! The table of passes, and how a list of them runs over a module.
