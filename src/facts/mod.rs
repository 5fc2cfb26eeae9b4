//! Known bits and ranges.
