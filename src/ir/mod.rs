//! LLVM IR in memory: types, constants, instructions, functions and modules.
//!
//! What the passes reason about is modelled. Everything else is kept as text, and the worst is
//! assumed of it. A module owns its source, and names and top-level items are spans of it.

mod allocators;
mod atomics;
mod attrs;
mod constant;
mod effects;
mod function;
mod inst;
mod int;
mod interner;
mod layout;
mod meanings;
mod metadata;
mod module;
mod op;
mod types;
mod typing;
mod uses;

pub use allocators::*;
pub use atomics::Synchronization;
pub use attrs::*;
pub use constant::*;
pub use function::*;
pub use inst::*;
pub use int::Int;
pub use interner::*;
pub use layout::*;
pub use meanings::*;
pub use metadata::*;
pub use module::*;
pub use op::*;
pub use types::*;
pub use uses::Use;
