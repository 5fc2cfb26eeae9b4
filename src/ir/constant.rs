//! Constants, as self-contained trees. The reader's nesting limit bounds their depth.

use std::sync::Arc;

use smol_str::SmolStr;

use super::{Flags, GlobalId, Int, Op, Type};

/// A constant's type is kept beside it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    Int(Int),
    /// The bits, in the format of the type.
    Float(Int),
    /// `null` or `zeroinitializer`. Integer and float zeros are `Int` and `Float`.
    Zero,
    Undef,
    Poison,
    Global(GlobalId),
    /// A struct, array or vector.
    Aggregate(Arc<[(Type, Constant)]>),
    /// `c"..."`
    Bytes(Arc<[u8]>),
    /// `splat (...)`. Only the reader makes one, since old LLVMs cannot read it.
    Splat(Arc<(Type, Constant)>),
    Expr(Arc<ConstExpr>),
    /// The block has its name as written in the input, without the `%`.
    BlockAddress(Arc<(GlobalId, SmolStr)>),
    /// Anything else, as written: inline assembly, `none`, metadata, `dso_local_equivalent`.
    Opaque(Arc<str>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConstExpr {
    pub op: Op,
    pub flags: Flags,
    /// The source element type of a `getelementptr`.
    pub source: Option<Type>,
    pub operands: Vec<(Type, Constant)>,
}

impl Constant {
    pub fn zero(ty: Type) -> Constant {
        match ty {
            Type::Int(width) => Constant::Int(Int::zero(width)),
            Type::Float(kind) => Constant::Float(Int::zero(kind.bits())),
            _ => Constant::Zero,
        }
    }

    pub fn as_int(&self) -> Option<&Int> {
        match self {
            Constant::Int(int) => Some(int),
            _ => None,
        }
    }

    /// Whether it is `undef` or poison as a whole.
    pub fn is_undefined(&self) -> bool {
        matches!(self, Constant::Undef | Constant::Poison)
    }

    /// Whether this constant, or any part of it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Constant) -> bool) -> bool {
        let parts = match self {
            Constant::Aggregate(members) => members,
            Constant::Splat(element) => std::slice::from_ref(&**element),
            Constant::Expr(expr) => &expr.operands,
            _ => &[][..],
        };
        test(self) || parts.iter().any(|(_, part)| part.any(test))
    }

    /// Whether two reads of this constant may differ.
    pub fn has_undef(&self) -> bool {
        self.any(&|part| matches!(part, Constant::Undef))
    }

    pub fn may_be_poison(&self) -> bool {
        self.any(&|part| match part {
            Constant::Poison => true,
            Constant::Expr(expr) => !expr.flags.is_empty() || expr.op.has_undefined_cases(),
            _ => false,
        })
    }
}
