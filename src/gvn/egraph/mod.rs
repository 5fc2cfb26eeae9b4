//! The e-graph strategy.
