//! An optimizer for LLVM IR, built on an e-graph.
#![allow(dead_code, unused_imports)]

mod analysis;
mod cfg;
#[doc(hidden)]
pub mod cli;
mod edit;
mod error;
mod experiment;
mod facts;
mod fuzz;
mod gvn;
mod interp;
mod ir;
mod params;
mod pipeline;
mod pre;
mod prove;
mod rules;
mod semantics;
mod stats;
mod text;
mod toolchain;

pub use error::Error;
pub use ir::Module;
pub use pipeline::{Pipeline, Report, Rules};
