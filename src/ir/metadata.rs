//! Metadata. Tuples are modelled, since alias analysis and loops read them; the rest is text.

use smol_str::SmolStr;

use super::meanings::METADATA;
use super::{Constant, Context, Meaning, Role, Type};

/// `!kind !node` after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Attachment {
    pub kind: MdKind,
    pub node: Md,
}

/// The kind of an attachment: a row of the table of [meanings](Meaning), or a number past them for
/// a name in [`Context::symbols`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MdKind(u32);

/// Gives names to the kinds that passes read.
macro_rules! kinds {
    ($($name:ident = $text:literal),* $(,)?) => {
        impl MdKind {
            $(pub const $name: MdKind = MdKind::with_row($text).unwrap();)*
        }
    };
}

kinds! {
    DBG = "dbg", TBAA = "tbaa", LOOP = "llvm.loop", IRR_LOOP = "irr_loop", PROF = "prof", RANGE = "range",
    NONNULL = "nonnull", NOUNDEF = "noundef", ALIGN = "align", NOFPCLASS = "nofpclass", ALIAS_SCOPE = "alias.scope",
    NOALIAS = "noalias", INVARIANT_GROUP = "invariant.group", INVARIANT_LOAD = "invariant.load", DEREFERENCEABLE = "dereferenceable",
    DEREFERENCEABLE_OR_NULL = "dereferenceable_or_null", ASSIGN_ID = "DIAssignID", ABSOLUTE_SYMBOL = "absolute_symbol",
}

impl MdKind {
    /// `None` if the table has no row of this name.
    pub const fn with_row(name: &str) -> Option<MdKind> {
        let mut row = 0;
        while row < METADATA.len() {
            if is_same(METADATA[row].0.as_bytes(), name.as_bytes()) {
                return Some(MdKind(row as u32));
            }
            row += 1;
        }
        None
    }

    pub fn named(ctx: &Context, name: &str) -> MdKind {
        Self::with_row(name).unwrap_or_else(|| MdKind(METADATA.len() as u32 + ctx.symbols.intern(name.into())))
    }

    pub fn name(self, ctx: &Context) -> &str {
        METADATA
            .get(self.0 as usize)
            .map_or_else(|| ctx.symbols.get(self.0 - METADATA.len() as u32).as_str(), |row| row.0)
    }

    pub fn meaning(self) -> Meaning {
        METADATA.get(self.0 as usize).map_or(Meaning::WORST, |row| row.1)
    }

    pub fn role(self) -> Role {
        self.meaning().role
    }

    /// Whether the value is poison when this promise is broken, or may be inexact by this licence.
    pub fn may_poison(self) -> bool {
        self.role() == Role::PoisonPromise
    }
}

/// `==`, which a constant cannot call.
const fn is_same(a: &[u8], b: &[u8]) -> bool {
    let mut at = 0;
    while a.len() == b.len() && at < a.len() && a[at] == b[at] {
        at += 1;
    }
    a.len() == b.len() && at == a.len()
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

impl MdNode {
    /// Those of a tuple.
    pub fn operands(&self) -> Option<&[MdOperand]> {
        match self {
            MdNode::Tuple { operands, .. } => Some(operands),
            MdNode::Specialized(_) => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum MdOperand {
    Null,
    Node(Md),
    /// What stands between the quotes.
    String(SmolStr),
    Constant(Type, Constant),
}
