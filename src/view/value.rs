//! Values and their types.

use std::fmt;

use super::{Block, Operator, identified, is_expression};
use crate::ir::{self, Flags, Op};
use crate::text;

/// An argument, a constant, or an instruction and its result. Equal constants are one value.
///
/// It displays as an operand does, without its type: `%sum`, `42`, `@table`.
#[derive(Clone, Copy)]
pub struct Value<'f> {
    pub(crate) func: &'f ir::Function,
    pub(crate) id: ir::Value,
}
identified!(Value);

impl<'f> Value<'f> {
    /// LLVM's name for an instruction, such as `add`, `icmp` or `phi`; else `argument` or `constant`.
    pub fn opcode(self) -> &'static str {
        self.data().op.name()
    }

    /// `void` for an instruction without a result.
    pub fn ty(self) -> Type<'f> {
        Type { ctx: &self.func.ctx, id: self.data().ty }
    }

    /// What an instruction computes, if its result depends on its operands alone.
    ///
    /// Phis, loads, allocas, `freeze` and most calls have none. A division has one, though it may trap.
    pub fn operator(self) -> Option<Operator<'f>> {
        is_expression(self.func, self.id).then(|| Operator::new(&self.func.ctx, self.data()))
    }

    /// In the order of the text, but that a callee comes last. Blocks are no operands.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'f>> + ExactSizeIterator {
        self.func.operands(self.id).iter().map(move |&id| Value { id, ..self })
    }

    /// For a phi, each edge's source and what comes over it. Other values have none.
    pub fn incoming(self) -> impl Iterator<Item = (Block<'f>, Value<'f>)> {
        let sources = if self.is_phi() { self.func.targets(self.id) } else { &[] };
        sources.iter().map(move |&id| Block { func: self.func, id }).zip(self.operands())
    }

    /// The instructions that read it, once for each operand, in no particular order.
    pub fn users(self) -> impl Iterator<Item = Value<'f>> {
        self.func.uses(self.id).map(move |used| Value { id: used.user, ..self })
    }

    /// `None` for an argument or a constant.
    pub fn block(self) -> Option<Block<'f>> {
        self.func.block_of(self.id).map(|id| Block { func: self.func, id })
    }

    /// Such as `nsw` and `exact`. A flag comes with all that it implies, as `inbounds` does with `nusw`.
    pub fn flags(self) -> impl Iterator<Item = &'static str> {
        let flags = self.data().flags;
        Flags::SPELLINGS.iter().filter(move |(_, flag)| flags.contains(*flag)).map(|(spelling, _)| *spelling)
    }

    /// Whether its opcode is `phi`.
    pub fn is_phi(self) -> bool {
        self.data().op == Op::Phi
    }

    /// Whether it is a literal, the address of a global, or a constant expression.
    pub fn is_constant(self) -> bool {
        self.data().op == Op::Const
    }

    /// An integer constant, read as signed, if that fits.
    pub fn signed(self) -> Option<i128> {
        self.func.as_int(self.id)?.to_signed().try_into().ok()
    }

    /// An integer constant, read as unsigned, if that fits.
    pub fn unsigned(self) -> Option<u128> {
        self.func.as_int(self.id)?.to_unsigned().try_into().ok()
    }

    /// Whether running it may read memory.
    pub fn may_read(self) -> bool {
        self.func.may_read(self.id)
    }

    /// Whether running it may change what a later load finds. Fences and volatile or atomic accesses may.
    pub fn may_write(self) -> bool {
        self.func.may_write(self.id)
    }

    fn data(self) -> &'f ir::ValueData {
        &self.func[self.id]
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&text::operand_text(self.func, self.id))
    }
}

/// The type of a value.
#[derive(Clone, Copy)]
pub struct Type<'f> {
    pub(crate) ctx: &'f ir::Context,
    pub(crate) id: ir::Type,
}
identified!(Type);

impl Type<'_> {
    /// Whether an instruction of this type has no result.
    pub fn is_void(self) -> bool {
        self.id == ir::Type::Void
    }

    /// The `N` of `iN`.
    pub fn integer_width(self) -> Option<u32> {
        self.id.int_width()
    }

    /// Whether it is `ptr`, in any address space.
    pub fn is_pointer(self) -> bool {
        self.id.is_ptr()
    }

    /// The type of a vector's lanes.
    pub fn lane(self) -> Option<Self> {
        self.ctx.types.is_vector(self.id).then(|| Type { id: self.ctx.types.scalar(self.id), ..self })
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&text::type_name(self.ctx, self.id))
    }
}
