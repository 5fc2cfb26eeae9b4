//! What an instruction computes from its operands.

use std::fmt;

use super::{Type, identified};
use crate::ir::{self, Detail, Identity, Inst, Op, ValueData};
use crate::text;

/// A function of its operands alone: equal operators give equal results on equal operands.
///
/// It holds the opcode, the result's type, and any predicate, indices or element type, but no flags.
/// It displays without the result's type: `add`, `icmp slt`, `smax`, `getelementptr i32`, `extractvalue 1`.
#[derive(Clone)]
pub struct Operator<'f> {
    ctx: &'f ir::Context,
    id: (Op, ir::Type, Option<(Detail, Identity)>),
}
identified!(Operator);

impl<'f> Operator<'f> {
    pub(crate) fn new(ctx: &'f ir::Context, data: &ValueData) -> Self {
        Operator { ctx, id: (data.op, data.ty, identifying_detail(data)) }
    }

    /// The type of the result.
    pub fn ty(&self) -> Type<'f> {
        Type { ctx: self.ctx, id: self.id.1 }
    }

    /// The operator that gives the same result with the first two operands exchanged: `add` for
    /// `add`, and `icmp sgt` for `icmp slt`.
    pub fn commuted(&self) -> Option<Self> {
        let (op, ty, detail) = &self.id;
        Some(Operator { ctx: self.ctx, id: (op.commuted()?, *ty, detail.clone()) })
    }
}

impl fmt::Display for Operator<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (op, _, detail) = &self.id;
        let opcode = op.spelling();
        match detail {
            Some((Detail::Gep(element), _)) => write!(out, "{opcode} {}", text::type_name(self.ctx, *element)),
            Some((Detail::Path(path), _)) => {
                out.write_str(&opcode)?;
                path.iter().try_for_each(|index| write!(out, " {index}"))
            }
            _ => out.write_str(&opcode),
        }
    }
}

/// Whether the result of `inst` depends on its operands alone.
pub(crate) fn is_expression(func: &ir::Function, inst: Inst) -> bool {
    func[inst].op.is_pure() || func.is_repeatable_call(inst) && !func.may_read(inst)
}

/// The part of an instruction's detail that has a say in its result.
pub(crate) fn identifying_detail(data: &ValueData) -> Option<(Detail, Identity)> {
    match (data.op, &data.detail) {
        (_, Detail::Gep(_) | Detail::Path(_)) => Some((data.detail.clone(), Identity::default())),
        (Op::Call, _) => Some((Detail::None, data.identity())),
        _ => None,
    }
}
