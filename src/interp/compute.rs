//! The operations that touch neither memory nor control flow.

use smallvec::SmallVec;

use super::floats::{FloatOperation, breaks};
use super::memory::{Memory, Pointer, Provenance};
use super::val::regroup;
use super::{Stop, Val, undefined, unsupported};
use crate::ir::{BinOp, CastOp, Compound, Constant, Context, Detail, Flags, Int, Op, Type, ValueData};
use crate::semantics::{self, Outcome, member, member_count, overflows};

/// What a run has decided that the program left open.
#[derive(Default)]
pub(super) struct Choices {
    pub tape: u64,
    /// The bits that `freeze` has taken from the tape.
    pub taken: u32,
    /// Whether the run rests on something else that another may not share: a value picked for
    /// `undef`, or the address of an `alloca`.
    pub unspecified: bool,
    /// Whether fast-math flags take their liberties. If not, results are IEEE 754's.
    pub loose_floats: bool,
    pub exact_signs: bool,
    /// Whether arithmetic has given a NaN, whose bits are not fixed.
    pub made_nan: bool,
    pub chose_sign: bool,
}

impl Choices {
    pub fn take(&mut self, width: u32) -> Int {
        let bits = Int::new(width, self.tape);
        self.tape = self.tape.rotate_right(width);
        self.taken = self.taken.saturating_add(width);
        bits
    }

    fn pick(&mut self, ctx: &Context, ty: Type) -> Val {
        let bits = self.take(ctx.bits_of(ty).unwrap_or(1) as u32);
        if ty.is_ptr() { from_address(&bits) } else { Val::Bits(bits) }
    }
}

fn from_address(address: &Int) -> Val {
    Val::Ptr(Pointer { address: address.to_u64().unwrap_or(0), provenance: Provenance::ANY })
}

/// What each index of a `getelementptr` adds to the address.
#[derive(Default)]
pub(super) struct Indexing(Vec<Stride>);

enum Stride {
    Field { offset: u64 },
    Element { size: u64 },
}

impl Indexing {
    /// `constant` gives those of the `count` operands that are constants.
    pub fn of(
        ctx: &Context,
        shape: &ValueData,
        count: usize,
        constant: impl Fn(usize) -> Option<Constant>,
    ) -> Result<Indexing, Stop> {
        let Detail::Gep(mut ty) = shape.detail else { return Ok(Indexing::default()) };
        let stride = |at: usize| match ctx.types.compound(ty) {
            Some(Compound::Struct { .. }) if at > 1 => {
                let index = constant(at)?;
                let lane = member(ctx, shape.ty, &index, 0).map_or(index, |lane| lane.1);
                let field = if lane == Constant::Zero { 0 } else { lane.as_int()?.to_u64()? };
                let offset = ctx.offset_of(ty, field)?;
                ty = ctx.types.member(ty, field)?;
                Some(Stride::Field { offset })
            }
            _ => {
                ty = if at > 1 { ctx.types.member(ty, 0)? } else { ty };
                Some(Stride::Element { size: ctx.size_of(ty)? })
            }
        };
        (1..count).map(stride).collect::<Option<_>>().map(Indexing).ok_or_else(|| unsupported("a type without a size"))
    }
}

pub(super) struct Arithmetic<'a> {
    pub ctx: &'a Context,
    pub memory: &'a Memory,
    pub choices: &'a mut Choices,
}

impl Arithmetic<'_> {
    /// A pure operation or a `freeze`. `from` is the type of the first operand.
    pub fn compute(
        &mut self,
        shape: &ValueData,
        from: Type,
        indexing: &Indexing,
        operands: &[&Val],
    ) -> Result<Val, Stop> {
        let (ctx, ty) = (self.ctx, shape.ty);
        let lane_at = |index: &Val| match index {
            Val::Bits(index) => index.to_u64().filter(|&at| Some(at) < member_count(ctx, from)).map(|at| at as usize),
            _ => None,
        };
        match (shape.op, &shape.detail, operands) {
            (Op::Freeze, _, [val]) => self.freeze(ty, val),
            (Op::ExtractValue, Detail::Path(path), &[whole]) => {
                Ok(path.iter().fold(whole, |part, &index| part.member(index as usize)).clone())
            }
            (Op::InsertValue, Detail::Path(path), [whole, part]) => insert(ctx, ty, whole, path, part),
            (Op::ExtractElement, _, [vector, index]) => {
                Ok(lane_at(index).map_or(Val::Poison, |at| vector.member(at).clone()))
            }
            (Op::InsertElement, _, [vector, lane, index]) => {
                lane_at(index).map_or(Ok(Val::Poison), |at| insert(ctx, ty, vector, &[at as u32], lane))
            }
            (Op::ShuffleVector, _, [left, right, mask]) => Val::build(ctx, ty, |lane, _| {
                let Ok(at) = mask.member(lane).size("") else { return Ok(Val::Poison) };
                let len = member_count(ctx, from).unwrap_or(1);
                Ok(if at < len { left } else { right }.member((at % len) as usize).clone())
            }),
            (Op::Cast(CastOp::Bitcast), _, [val]) => {
                self.choices.unspecified |= !val.is_concrete() && member_count(ctx, from) != member_count(ctx, ty);
                self.choices.look_into(ctx.types.scalar(from), val);
                Ok(regroup(ctx, val, from, ty))
            }
            (Op::Intrinsic(op), _, [a, b]) if let Some((op, signed)) = op.checked_op() => {
                let sum = ValueData::new(Op::Binary(op), from);
                let overflow = |a: &Val, b: &Val| match (a, b) {
                    (Val::Bits(a), Val::Bits(b)) => Val::Bits(Int::bool(overflows(op, signed, a, b))),
                    (Val::Poison, _) | (_, Val::Poison) => Val::Poison,
                    _ => Val::Undef,
                };
                let flag = match ctx.types.is_vector(from) {
                    true => Val::build(ctx, from, |lane, _| Ok(overflow(a.member(lane), b.member(lane))))?,
                    false => overflow(a, b),
                };
                Ok(Val::Members([self.compute(&sum, from, indexing, operands)?, flag].into()))
            }
            _ if ctx.types.is_vector(ty) => Val::build(ctx, ty, |lane, lane_ty| {
                let lanes: SmallVec<[_; 4]> = operands.iter().map(|operand| operand.member(lane)).collect();
                self.scalar(shape, ctx.types.scalar(from), lane_ty, indexing, &lanes)
            }),
            _ => self.scalar(shape, from, ty, indexing, operands),
        }
    }

    fn freeze(&mut self, ty: Type, val: &Val) -> Result<Val, Stop> {
        match ty {
            _ if val.is_concrete() => Ok(val.clone()),
            Type::Compound(_) => Val::build(self.ctx, ty, |index, ty| self.freeze(ty, val.member(index))),
            _ => Ok(self.choices.pick(self.ctx, ty)),
        }
    }

    /// The bits that an operation reads from an operand; `None` for poison.
    fn read(&mut self, ty: Type, val: &Val) -> Option<Int> {
        match val {
            Val::Bits(bits) => Some(bits.clone()),
            Val::Ptr(pointer) => Some(Int::new(self.ctx.bits_of(ty)? as u32, pointer.address)),
            Val::Undef => {
                self.choices.unspecified = true;
                let picked = self.choices.pick(self.ctx, ty);
                self.read(ty, &picked)
            }
            Val::Poison | Val::Members(_) => None,
        }
    }

    fn scalar(
        &mut self,
        shape: &ValueData,
        from: Type,
        to: Type,
        indexing: &Indexing,
        operands: &[&Val],
    ) -> Result<Val, Stop> {
        if ![from, to].iter().any(|ty| matches!(ty, Type::Float(_))) {
            return self.exact(shape, from, to, indexing, operands);
        }
        let name = if let Op::Intrinsic(op) = shape.op { op.name() } else { shape.op.name() };
        let (ctx, memory) = (self.ctx, self.memory);
        FloatOperation { name, flags: shape.flags, from, to }.apply(self.choices, operands, |choices, operands| {
            Arithmetic { ctx, memory, choices }.exact(shape, from, to, indexing, operands)
        })
    }

    fn exact(
        &mut self,
        shape: &ValueData,
        from: Type,
        to: Type,
        indexing: &Indexing,
        operands: &[&Val],
    ) -> Result<Val, Stop> {
        let (op, flags) = (shape.op, shape.flags);
        let width = |ty| self.ctx.bits_of(ty).unwrap_or(1) as u32;
        let outcome = match (op, operands) {
            (Op::Gep, _) => return Ok(self.address(flags, to, indexing, operands).map_or(Val::Poison, Val::Ptr)),
            (Op::Select, [condition, yes, no]) => {
                let chosen = self.read(from, condition).map(|it| if it.is_zero() { *no } else { *yes });
                return Ok(chosen.filter(|val| !breaks(flags, to, val)).cloned().unwrap_or_default());
            }
            (Op::Binary(op), [_, Val::Undef]) if op.is_division() => Some(Outcome::Undefined),
            (Op::Cast(CastOp::AddrSpaceCast), [val]) => return Ok(Val::clone(val)),
            (Op::Cast(CastOp::PtrToInt | CastOp::PtrToAddr | CastOp::IntToPtr), [val]) => {
                self.choices.unspecified |= matches!(val, Val::Ptr(pointer) if pointer.is_stack());
                let bits = self.read(from, val).map(|bits| bits.zext_or_trunc(width(to)));
                return Ok(
                    bits.map_or(Val::Poison, |bits| if to.is_ptr() { from_address(&bits) } else { Val::Bits(bits) })
                );
            }
            _ => {
                let bits: SmallVec<[_; 3]> = operands.iter().map(|operand| self.read(from, operand)).collect();
                semantics::evaluate(op, flags, if from.is_ptr() { Type::Int(width(from)) } else { from }, to, &bits)
            }
        };
        outcome_of(op, outcome)
    }

    /// A `getelementptr`; `None` for poison.
    fn address(&mut self, flags: Flags, ty: Type, indexing: &Indexing, operands: &[&Val]) -> Option<Pointer> {
        let (width, pointer_width) = (self.ctx.index_width(ty)?, self.ctx.bits_of(ty)? as u32);
        let base = match operands[0] {
            &Val::Ptr(base) => base,
            other => from_address(&self.read(ty, other)?).pointer("").ok()?,
        };
        let (signed, unsigned) = (flags.contains(Flags::NUSW), flags.contains(Flags::NUW));
        let wraps =
            |op, a: &Int, b: &Int| signed && overflows(op, true, a, b) || unsigned && overflows(op, false, a, b);
        let (mut address, mut total) = (Int::new(width, base.address), Int::zero(width));
        let high_bits = base.address ^ address.to_u64()?;
        for (stride, index) in indexing.0.iter().zip(&operands[1..]) {
            let offset = match *stride {
                Stride::Field { offset } => Int::new(width, offset),
                Stride::Element { size } => {
                    let written = self.read(Type::Int(pointer_width), index)?;
                    let (index, size) = (written.sext_or_trunc(width), Int::new(width, size));
                    let cut = written.width() > width
                        && (signed && index.sext_or_trunc(written.width()) != written
                            || unsigned && index.zext_or_trunc(written.width()) != written);
                    (!cut && !wraps(BinOp::Mul, &size, &index)).then(|| index.mul(&size))?
                }
            };
            if offset.is_zero() {
                continue;
            }
            let (before, carries) = (address.to_u64()?, overflows(BinOp::Add, false, &address, &offset));
            if wraps(BinOp::Add, &total, &offset) || unsigned && carries || signed && carries != offset.is_negative() {
                return None;
            }
            (address, total) = (address.add(&offset), total.add(&offset));
            let ends = [before | high_bits, address.to_u64()? | high_bits];
            if flags.contains(Flags::INBOUNDS) && !ends.iter().all(|&end| self.memory.is_in_bounds(base, end)) {
                return None;
            }
        }
        Some(Pointer { address: address.to_u64()? | high_bits, ..base })
    }
}

#[inline]
pub(super) fn outcome_of(op: Op, outcome: Option<Outcome>) -> Result<Val, Stop> {
    match outcome {
        Some(Outcome::Bits(bits)) => Ok(Val::Bits(bits)),
        Some(Outcome::Poison) => Ok(Val::Poison),
        Some(Outcome::Undefined) => Err(undefined("a division by zero or poison, or one that overflows")),
        None => Err(unsupported(format_args!("`{}` at this type", op.name()))),
    }
}

fn insert(ctx: &Context, ty: Type, whole: &Val, path: &[u32], part: &Val) -> Result<Val, Stop> {
    let Some((&first, rest)) = path.split_first() else { return Ok(part.clone()) };
    Val::build(ctx, ty, |index, ty| match whole.member(index) {
        old if index == first as usize => insert(ctx, ty, old, rest, part),
        old => Ok(old.clone()),
    })
}
