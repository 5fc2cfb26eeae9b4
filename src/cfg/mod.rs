//! Passes that change control flow.
