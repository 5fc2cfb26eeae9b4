//! LLVM's text to [`ir`](crate::ir) and back, losing nothing but comments, spacing and use-list order.
//!
//! Function bodies are parsed and printed afresh, in parallel. Every other top-level item stays a
//! span of the source and passes through, after the reader has taken what the passes need from it.

mod cursor;
mod floats;
mod load;
mod quoting;
mod read;
mod spacing;
mod write;

pub use load::source_of;
pub use quoting::unescape;
pub use read::{Outline, read};
pub use write::{Printed, constant_text, operand_text, sketch, type_name, write, write_function, write_to};
