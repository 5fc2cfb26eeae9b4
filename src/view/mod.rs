//! A read-only view of a function, for strategies, extractors and cost models.
//!
//! Each handle is `Copy`, and borrows the function that it belongs to. Compare only handles of one
//! function. Names, types and operators display as LLVM writes them. Debug records are not shown.
//!
//! ```
//! let module = eggvn::read("example.ll", "define i8 @f(i8 %x) {\n %y = add nsw i8 %x, 1\n ret i8 %y\n}")?;
//! let func = module.definitions().next().unwrap();
//! let add = func.entry().instructions().next().unwrap();
//! assert_eq!((add.to_string(), add.opcode(), add.ty().integer_width()), ("%y".into(), "add", Some(8)));
//! assert_eq!(add.operands().map(|operand| operand.signed()).collect::<Vec<_>>(), [None, Some(1)]);
//! assert!(add.flags().eq(["nsw"]));
//! # Ok::<(), eggvn::Error>(())
//! ```

mod block;
mod operator;
mod value;

use std::fmt;

use crate::{ir, text};

pub use block::{Block, Dominators};
pub use operator::Operator;
pub(crate) use operator::{identifying_detail, is_expression};
pub use value::{Type, Value};

/// Gives a handle the equality and hash of its `id`, and lets it debug as it displays.
macro_rules! identified {
    ($handle:ident) => {
        impl PartialEq for $handle<'_> {
            fn eq(&self, other: &Self) -> bool {
                self.id == other.id
            }
        }

        impl Eq for $handle<'_> {}

        impl std::hash::Hash for $handle<'_> {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.id.hash(state);
            }
        }

        impl std::fmt::Debug for $handle<'_> {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, out)
            }
        }
    };
}
use identified;

/// A function definition in SSA form. It displays as its text.
#[derive(Clone, Copy)]
pub struct Function<'f>(pub(crate) &'f ir::Function);

impl<'f> Function<'f> {
    /// Without the `@`.
    pub fn name(self) -> &'f str {
        self.0.name()
    }

    /// In order.
    pub fn arguments(self) -> impl ExactSizeIterator<Item = Value<'f>> {
        self.0.args.iter().map(move |&arg| self.value(arg))
    }

    /// In the order of the text, unreachable ones included.
    pub fn blocks(self) -> impl Iterator<Item = Block<'f>> {
        self.0.blocks().map(move |block| self.block(block))
    }

    /// The block that runs first.
    pub fn entry(self) -> Block<'f> {
        self.block(self.0.entry())
    }

    pub(crate) fn value(self, id: ir::Value) -> Value<'f> {
        Value { func: self.0, id }
    }

    pub(crate) fn block(self, id: ir::Block) -> Block<'f> {
        Block { func: self.0, id }
    }
}

impl fmt::Display for Function<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&text::write_function(self.0))
    }
}

impl ir::Module {
    /// The functions that have a body, in the order of the text.
    pub fn definitions(&self) -> impl ExactSizeIterator<Item = Function<'_>> {
        self.functions.iter().map(Function)
    }
}
