//! Runs a module under LLVM's semantics, and records what can be observed.
//!
//! Poison, provenance, lifetimes and the promises of flags, attributes and metadata are modelled.
//! Promises about aliasing and about a function's effects are taken on trust. `undef` is exact
//! while it is only moved around; computing with it picks a value and marks the run as one of many.
//!
//! A [`Program`] is prepared once and run often. [`compare`] asks whether one refines another.

mod call;
mod code;
mod compute;
mod floats;
mod format;
mod intrinsics;
mod libc;
mod machine;
mod memory;
mod numerals;
mod process;
mod program;
mod promises;
mod refine;
mod sample;
mod val;
mod variadic;

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use smol_str::SmolStr;

pub use program::Program;
pub use refine::{Comparison, Verdict, compare};
pub use sample::{Random, sample_arguments, show_arguments};
pub use val::Val;
use val::list;

use crate::ir::{Block, Function, Inst};

#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// The most instructions to execute.
    pub steps: u64,
    /// Whether a call to an unknown function is an [`Event`] that leaves memory alone, in place of
    /// the end of the run. Hooks and volatile accesses are then events too, fast-math flags take
    /// their liberties, and the run keeps its [`Run::edges`] and [`Run::touched`].
    pub open_world: bool,
    /// The bits that `freeze` and `undef` draw on, lowest first.
    pub choices: u64,
    /// Whether `nsz` on `fneg`, `fabs`, `copysign` and `select` leaves a zero as it is. LLVM looks
    /// through these whatever their flags, so an optimizer's output is run this way.
    pub exact_signs: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { steps: 100_000, open_world: true, choices: 0, exact_signs: false }
    }
}

/// All that one run did.
pub struct Run {
    pub end: Result<Val, Stop>,
    /// For a run that stopped: the function, and where in the source its instruction starts.
    pub place: Option<(SmolStr, usize)>,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub events: Vec<Event>,
    pub steps: u64,
    /// Executed operations, as `Function::is_operation` has them, by function and opcode.
    pub counts: BTreeMap<(SmolStr, &'static str), u64>,
    /// How many bits of [`Options::choices`] it took; `u32::MAX` if it depended on more than those.
    pub freedom: u32,
    /// Whether `nsz` chose the sign of a zero, so that two equal operations may have differed.
    pub chose_sign: bool,
    /// The edges that the outermost function took, in order.
    pub edges: Vec<(Block, Block)>,
    /// The addresses that were read or written, except on the stack.
    pub touched: Vec<Range<u64>>,
    memory: memory::Memory,
}

impl Run {
    pub fn operations(&self) -> u64 {
        self.counts.values().sum()
    }
}

/// Why a run ended other than by returning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Exit(i32),
    Abort,
    Undefined(String),
    Unsupported(String),
    /// In a block that only jumps to itself.
    Endless,
    OutOfSteps,
    OutOfMemory,
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Exit(status) => write!(out, "exits with status {status}"),
            Stop::Abort => write!(out, "aborts"),
            Stop::Undefined(cause) => write!(out, "has undefined behaviour: {cause}"),
            Stop::Unsupported(what) => write!(out, "needs {what}, which the interpreter does not have"),
            Stop::Endless => write!(out, "loops for ever"),
            Stop::OutOfSteps => write!(out, "reaches the step limit"),
            Stop::OutOfMemory => write!(out, "reaches the memory limit"),
        }
    }
}

#[cold]
fn undefined(cause: impl fmt::Display) -> Stop {
    Stop::Undefined(cause.to_string())
}

#[cold]
fn unsupported(what: impl fmt::Display) -> Stop {
    Stop::Unsupported(what.to_string())
}

/// A call that leaves the module, a hook, or a volatile access.
#[derive(Clone, Debug)]
pub struct Event {
    pub name: SmolStr,
    pub args: Vec<Val>,
}

/// Told of each instruction that has a result, with the frame's values by the index of their
/// `Value`. The phis of a block all have their results before the first is told.
pub type Observer<'o> = &'o mut dyn FnMut(&Function, Inst, &[Val]);
