//! One instruction as a linear function of its operands, in wrapping arithmetic.

use super::Operation;
use crate::ir::{BinOp, Compound, Context, Detail, Flags, Function, Inst, Int, Op, Type, Value};

/// `operand * factor + term`. For a pointer, the factor is 1 and the term is in bytes.
pub struct Affine {
    pub operand: Value,
    pub factor: Int,
    pub term: Int,
    /// Whether this holds only as long as the instruction keeps its flags.
    pub needs_flags: bool,
}

impl Affine {
    pub fn of(func: &Function, value: Value) -> Option<Affine> {
        let step = |operand, term: Int| Affine { operand, factor: Int::new(term.width(), 1), term, needs_flags: false };
        let multiple =
            |operand, factor: Int| Affine { term: Int::zero(factor.width()), factor, operand, needs_flags: false };
        if func[value].op == Op::Gep {
            let bytes = Int::signed(func.ctx.index_width(func[value].ty)?, constant_offset(func, value)?);
            return Some(step(func.operand(value, 0), bytes));
        }
        let Operation { op: Op::Binary(op), flags, operands: &[a, b] } = Operation::of(func, value)? else {
            return None;
        };
        let (operand, constant) = match func.as_int(b) {
            Some(constant) => (a, constant),
            None if Op::Binary(op).commuted().is_some() => (b, func.as_int(a)?),
            None => return None,
        };
        match op {
            BinOp::Add => Some(step(operand, constant.clone())),
            BinOp::Or if flags.contains(Flags::DISJOINT) => {
                Some(Affine { needs_flags: true, ..step(operand, constant.clone()) })
            }
            BinOp::Sub => Some(step(operand, constant.neg())),
            BinOp::Mul => Some(multiple(operand, constant.clone())),
            BinOp::Shl if constant.as_shift() < constant.width() => {
                Some(multiple(operand, Int::new(constant.width(), 1).shl_by(constant.as_shift())))
            }
            _ => None,
        }
    }

    /// The operand and the term, if the factor is 1.
    pub fn into_step(self) -> Option<(Value, Int)> {
        self.factor.is_one().then_some((self.operand, self.term))
    }
}

/// The operand to which `value` adds a constant, whatever becomes of its flags, and that constant.
pub fn step(func: &Function, value: Value) -> Option<(Value, Int)> {
    Affine::of(func, value).filter(|it| !it.needs_flags)?.into_step()
}

/// The bytes that a `getelementptr` adds to its one pointer, if all its indices are constants.
pub fn constant_offset(func: &Function, gep: Inst) -> Option<i64> {
    let Detail::Gep(source) = func[gep].detail else { return None };
    let mut is_known = func[gep].ty.is_ptr();
    let indices = func.operands(gep)[1..].iter().map(|&index| func.as_int(index));
    gep_offset(&func.ctx, source, indices, |_, _| is_known = false).filter(|_| is_known)
}

/// What the constant indices of a `getelementptr` add up to. `variable` is given the position and
/// the scale of each other one.
pub fn gep_offset<'a>(
    ctx: &Context,
    source: Type,
    indices: impl Iterator<Item = Option<&'a Int>>,
    mut variable: impl FnMut(usize, i64),
) -> Option<i64> {
    let (mut ty, mut offset) = (source, 0i64);
    for (at, index) in indices.enumerate() {
        if at > 0 && matches!(ctx.types.compound(ty)?, Compound::Struct { .. }) {
            let field = index?.to_u64()?;
            offset = offset.wrapping_add(ctx.offset_of(ty, field)? as i64);
            ty = ctx.types.member(ty, field)?;
            continue;
        }
        if at > 0 {
            ty = ctx.types.member(ty, 0).filter(|_| !ctx.types.is_vector(ty))?;
        }
        let scale = ctx.size_of(ty)? as i64;
        match index {
            Some(index) => offset = offset.wrapping_add(index.to_i64()?.wrapping_mul(scale)),
            None => variable(at, scale),
        }
    }
    Some(offset)
}
