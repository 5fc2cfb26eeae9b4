//! An optimizer for LLVM IR, built on an e-graph.
//!
//! ```
//! let text = "define i32 @f(i32 %a, i32 %b) {
//!   %sum = add i32 %a, %b
//!   %back = sub i32 %sum, %b
//!   ret i32 %back
//! }";
//! let mut module = eggvn::read("example.ll", text)?;
//! let report = eggvn::Pipeline::parse("egraph")?.run(&mut module)?;
//! assert_eq!((report.operations_before(), report.operations_after()), (3, 1));
//! assert!(eggvn::write(&module).contains("ret i32 %a"));
//! # Ok::<(), eggvn::Error>(())
//! ```
//!
//! # Extending it
//!
//! A [`Strategy`] reads a function through [`view`], and answers with a [`Numbering`]. A [`Registry`]
//! gives it a name, and `cli::main_with` is then the whole `eggvn` command with that name in it. The
//! `cli` feature, which is on by default, holds the command and the crates that only it needs.
//!
//! # Code map
//!
//! A module imports only from those above it in this table.
//!
//! | Module | Its job | It must not know |
//! |---|---|---|
//! | `error`, `stats`, `params` | Located errors; counters and remarks; a pass's options | |
//! | `toolchain` | Finds and runs clang, LLVM's tools and z3 | |
//! | `ir` | Types, constants, instructions and functions, and what each instruction may do | Text |
//! | `text` | LLVM's text to `ir` and back, losing nothing | |
//! | `semantics` | One operation on known values, with poison and undefined behaviour | |
//! | `facts` | What is known of a value: bits, ranges, null, what a condition implies, linear forms | |
//! | `analysis` | Dominators, loops, frequencies, trip counts, aliases, memory SSA; the verifier | How to edit |
//! | `rules` | Rule files to typed rules, and the matcher | egg, SMT |
//! | `builtin` | The built-in rules, as `build.rs` has read and indexed them | |
//! | `interp` | Runs a module | Any analysis or pass |
//! | `prove` | Checks a rule by testing or with z3 | Any analysis or pass |
//! | `edit` | Shared surgery: edges, copies, SSA repair, regions | |
//! | [`view`] | The read-only view of a function that other crates get | How to edit |
//! | `cost` | [`CostModel`], and the built-in table with its file | Which pass asks |
//! | `gvn` | [`Strategy`], `Numbering`, the poison test and the eliminator; the strategies `classic` and `egraph` | Only `egraph` names egg, and no strategy another |
//! | `cfg` | `shrink`, `unroll`, `taildup`, `rotate`, `exits` and `dce`, which change edges | The e-graph, which they are handed as a function |
//! | `scalar` | `mem2reg`, `dse`, `promote`, `indvars`, `addresses`, `sink` and `place`, which need no numbering | `gvn`, `cfg` |
//! | `pre` | Code motion over any `Numbering` | Which strategy made it |
//! | `pipeline` | The [`Registry`] of passes, other programs among them, and how a list of them runs | |
//! | `fuzz`, `experiment` | The fuzzer and reducer; `diff`, `classes` and `compare` | |
//! | `learn` | Rules from programs and a teacher | |
//! | `cli` | One thin file for each subcommand. Only it prints or exits | |

#![warn(missing_docs)]
// Much of the library's inside is there for the commands.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// For `herbrand`, which is written as another crate's strategy would be.
extern crate self as eggvn;

mod analysis;
mod builtin;
mod cfg;
#[cfg(feature = "cli")]
pub mod cli;
mod cost;
mod edit;
mod error;
#[cfg(feature = "cli")]
mod experiment;
mod facts;
#[cfg(feature = "cli")]
mod fuzz;
mod gvn;
mod interp;
mod ir;
#[cfg(feature = "cli")]
mod learn;
mod params;
mod pipeline;
mod pre;
mod prove;
mod rules;
mod scalar;
mod semantics;
mod stats;
mod text;
mod toolchain;
pub mod view;

pub use cost::{CostModel, Operation};
pub use error::Error;
pub use gvn::egraph::{Choices, EClass, EGraph, ENode, Extractor};
pub use gvn::strategy::{Numbering, Strategy};
pub use ir::Module;
pub use params::Params;
pub use pipeline::{Pipeline, Registry, Report, Rules};
pub use stats::Log;
pub use text::write;

/// Reads and verifies a module, which messages call `origin`. Bitcode needs `llvm-dis` on the `PATH`.
pub fn read(origin: &str, contents: impl Into<Vec<u8>>) -> Result<Module, Error> {
    let module = text::read(origin, text::source_of(origin, contents.into())?)?;
    analysis::verify::verify_module(&module).map(|()| module)
}
