//! Metadata. Tuples are modelled, since alias analysis and loops read them; the rest is text.

use smol_str::SmolStr;

use super::{Constant, Type};

/// `!kind !node` after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: MdKind,
    pub node: Md,
}

/// The kind of an attachment: one of [`MdKind::KNOWN`], or a number past them for a name in
/// [`Context::symbols`](super::Context::symbols).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MdKind(pub u32);

macro_rules! known_kinds {
    ($($number:literal $name:ident = $text:literal),* $(,)?) => {
        impl MdKind {
            $(pub const $name: MdKind = MdKind($number);)*
            pub const KNOWN: &[&str] = &[$($text),*];
        }
    };
}

known_kinds! {
    0 DBG = "dbg", 1 TBAA = "tbaa", 2 LOOP = "llvm.loop", 3 PROF = "prof", 4 RANGE = "range",
    5 NONNULL = "nonnull", 6 NOUNDEF = "noundef", 7 ALIGN = "align", 8 ALIAS_SCOPE = "alias.scope",
    9 NOALIAS = "noalias", 10 INVARIANT_LOAD = "invariant.load", 11 FPMATH = "fpmath",
    12 DEREFERENCEABLE = "dereferenceable", 13 DEREFERENCEABLE_OR_NULL = "dereferenceable_or_null",
    14 ACCESS_GROUP = "llvm.access.group", 15 ASSIGN_ID = "DIAssignID", 16 NOFPCLASS = "nofpclass",
}

impl MdKind {
    /// Whether the value is poison when this promise is broken, or may be inexact by this licence.
    pub fn may_poison(self) -> bool {
        matches!(self, MdKind::RANGE | MdKind::NONNULL | MdKind::ALIGN | MdKind::NOFPCLASS | MdKind::FPMATH)
    }
}

/// A reference to a node. [`Function::node`](super::Function::node) follows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Md {
    /// `!12`
    Numbered(u32),
    /// Written in place, as in `!range !{i8 0, i8 2}`: an entry of the context's `inline_nodes`.
    Inline(u32),
    /// Made by a pass: an entry of the function's `fresh_nodes`. The writer numbers it.
    Fresh(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MdNode {
    Tuple {
        distinct: bool,
        operands: Vec<MdOperand>,
    },
    /// A node such as `!DILocation(...)`, as written.
    Specialized(SmolStr),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MdOperand {
    Null,
    Node(Md),
    /// What stands between the quotes.
    String(SmolStr),
    Constant(Type, Constant),
}
