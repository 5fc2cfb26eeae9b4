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
pub use text::write;

/// Reads and verifies a module, which messages call `origin`. Bitcode needs `llvm-dis` on the `PATH`.
pub fn read(origin: &str, contents: impl Into<Vec<u8>>) -> Result<Module, Error> {
    let module = text::read(origin, text::source_of(origin, contents.into())?)?;
    analysis::verify::verify_module(&module).map(|()| module)
}
