//! Whether a rule is true.
