//! Runs pipelines over a corpus, compares them and renders reports.

pub mod classes;
pub mod compare;
pub mod diff;
