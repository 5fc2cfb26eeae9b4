//! The intrinsics that the IR keeps as calls.

use super::compute::Indexing;
use super::floats::{FloatOperation, breaks};
use super::machine::Machine;
use super::memory::{Byte, Kind, Pointer, Provenance};
use super::{Stop, Val, undefined, unsupported};
use crate::ir::{BinOp, Builtin, Flags, FloatKind, Int, Intrinsic, Op, Type, ValueData};
use crate::semantics::{self, float_class, member_count};

impl Machine<'_, '_> {
    /// `None` for one that the interpreter does not have.
    pub(super) fn intrinsic(
        &mut self,
        builtin: Builtin,
        name: &str,
        call: &ValueData,
        types: &[Type],
        args: &[Val],
    ) -> Result<Option<Val>, Stop> {
        match (builtin, args) {
            (Builtin::Assume, [condition]) if condition.bits("an assumption")?.is_zero() => {
                return Err(undefined("an assumption is false"));
            }
            (Builtin::Assume | Builtin::NoAliasScopeDecl | Builtin::Hook, _) => {}
            (Builtin::Expect, [val, ..]) => return Ok(Some(val.clone())),
            (Builtin::ReturnAddress | Builtin::Invariant, _) => {
                return Ok(call.ty.is_ptr().then_some(Val::NULL).or(Some(Val::Poison)));
            }
            (Builtin::LifetimeStart | Builtin::LifetimeEnd, [.., Val::Ptr(pointer)]) => {
                self.memory.set_alive(*pointer, builtin == Builtin::LifetimeStart);
            }
            (Builtin::LifetimeStart | Builtin::LifetimeEnd, _) => {}
            (Builtin::Memcpy | Builtin::Memmove, [to, from, size, ..]) => {
                self.copy(to, from, size, builtin == Builtin::Memmove)?
            }
            (Builtin::Memset, [to, byte, size, ..]) => self.fill(to, byte, size)?,
            (Builtin::OtherIntrinsic | Builtin::StackRestore | Builtin::Deoptimize | Builtin::Launder, _) => {
                return self.other_intrinsic(&name["llvm.".len()..], call, types, args);
            }
            _ => return Ok(None),
        }
        Ok(Some(Val::Poison))
    }

    pub(super) fn copy(&mut self, to: &Val, from: &Val, size: &Val, may_overlap: bool) -> Result<(), Stop> {
        let size @ 1.. = size.size("a length")? else { return Ok(()) };
        let (to, from) = (to.pointer("a destination")?, from.pointer("a source")?);
        let bytes = self.memory.bytes(self.ctx, from, size)?.to_vec();
        self.touch(from, size);
        self.touch(to, size);
        self.memory.bytes_mut(self.ctx, to, size)?.copy_from_slice(&bytes);
        if !may_overlap && (1..size).contains(&to.address.abs_diff(from.address)) {
            return Err(undefined("`memcpy` between ranges that overlap"));
        }
        self.spend(size / 64)
    }

    pub(super) fn fill(&mut self, to: &Val, byte: &Val, size: &Val) -> Result<(), Stop> {
        let size @ 1.. = size.size("a length")? else { return Ok(()) };
        let byte = match byte {
            Val::Bits(bits) => Byte::plain(bits.to_u64().unwrap_or(0) as u8),
            Val::Undef => Byte::Undef,
            _ => Byte::Poison,
        };
        let to = to.pointer("a destination")?;
        self.memory.bytes_mut(self.ctx, to, size)?.fill(byte);
        self.touch(to, size);
        self.spend(size / 64)
    }

    pub(super) fn allocate_copy(&mut self, kind: Kind, align: u64, bytes: &[Byte]) -> Result<Pointer, Stop> {
        let pointer = self.memory.allocate(kind, bytes.len() as u64, align, Byte::Undef)?;
        self.memory.bytes_mut(self.ctx, pointer, bytes.len() as u64)?.copy_from_slice(bytes);
        self.spend(bytes.len() as u64 / 64)?;
        Ok(pointer)
    }

    fn other_intrinsic(
        &mut self,
        name: &str,
        call: &ValueData,
        types: &[Type],
        args: &[Val],
    ) -> Result<Option<Val>, Stop> {
        let (ty, mut words) = (call.ty, name.split('.'));
        let mut word = || words.next().unwrap_or_default();
        Ok(Some(match ((word(), word(), word()), args) {
            (("trap" | "debugtrap" | "ubsantrap", ..), _) => return Err(Stop::Abort),
            (("prefetch" | "donothing" | "sideeffect", ..) | ("fake", "use", _), _) if ty == Type::Void => Val::Poison,
            (("threadlocal" | "launder" | "strip", ..) | ("ssa", "copy", _), [val]) if ty == types[0] => val.clone(),
            (("is", "constant", _), _) if ty == Type::BOOL => Val::word(1, 0),
            (("objectsize", ..), [_, least, ..]) if let Type::Int(width) = ty => {
                Val::Bits(if least.bits("a flag")?.is_zero() { Int::ones(width) } else { Int::zero(width) })
            }
            (("va_start", ..), [list]) => self.va_start(list).map(|()| Val::Poison)?,
            (("va_copy", ..), [to, from]) => self.va_copy(to, from).map(|()| Val::Poison)?,
            (("va_end", ..), [_]) => Val::Poison,
            (("stacksave", ..), []) if ty.is_ptr() => {
                Val::Ptr(Pointer { address: self.memory.stack_height() as u64, provenance: Provenance::ANY })
            }
            (("stackrestore", ..), [saved]) => {
                self.memory.pop_stack(saved.pointer("a saved stack")?.address as usize);
                Val::Poison
            }
            (("ptrmask", ..), [Val::Ptr(pointer), Val::Bits(mask)]) if ty.is_ptr() => {
                self.choices.unspecified |= pointer.is_stack();
                Val::Ptr(Pointer { address: pointer.address & mask.to_u64().unwrap_or(u64::MAX), ..*pointer })
            }
            (("preserve", "array", "access"), [base, Val::Bits(depth), Val::Bits(index)]) if depth.is_zero() => {
                let element = call.call().and_then(|call| call.arg_attrs[0].argument("elementtype"));
                let width = element.and_then(|text| text.strip_prefix('i')?.parse().ok());
                let Some(size) = width.and_then(|width| self.ctx.size_of(Type::Int(width))) else { return Ok(None) };
                let Val::Ptr(base) = base else { return Ok(Some(Val::Poison)) };
                Val::Ptr(base.offset(size.wrapping_mul(index.to_u64().unwrap_or(0))))
            }
            (("vector", "reduce", name), [start @ .., vector]) => {
                let Some(len) = member_count(self.ctx, types[start.len()]) else { return Ok(None) };
                let mut lanes = start.iter().chain((0..len as usize).map(|lane| vector.member(lane)));
                let first = lanes.next().cloned().unwrap_or_default();
                lanes.try_fold(first, |sum, lane| self.reduction_step(name, call, sum, lane.clone()))?
            }
            ((first, second, third), [_, ..]) => {
                let lane_name = match (first, second) {
                    ("x86", "sse2" | "avx2") => third,
                    ("is", _) => second,
                    _ => first,
                };
                match self.lanewise(lane_name, call, self.ctx.types.scalar(types[0]), args) {
                    Err(Stop::Unsupported(_)) => return Ok(None),
                    result => result?,
                }
            }
            _ => return Ok(None),
        }))
    }

    fn reduction_step(&mut self, name: &str, call: &ValueData, sum: Val, lane: Val) -> Result<Val, Stop> {
        let name = match name {
            "fmin" => "minnum",
            "fmax" => "maxnum",
            "fminimum" => "minimum",
            "fmaximum" => "maximum",
            _ => name,
        };
        let Some(op) = BinOp::from_name(name).map(Op::Binary).or(Intrinsic::from_name(name).map(Op::Intrinsic)) else {
            return Err(unsupported(format_args!("a reduction by `{name}`")));
        };
        let mut shape = ValueData::new(op, call.ty);
        shape.flags = call.flags;
        self.arithmetic().compute(&shape, call.ty, &Indexing::default(), &[&sum, &lane])
    }

    fn lanewise(&mut self, name: &str, call: &ValueData, from: Type, args: &[Val]) -> Result<Val, Stop> {
        let (ctx, flags) = (self.ctx, call.flags);
        let mut lane = |index, to| {
            let operands: Vec<&Val> = args.iter().map(|arg| arg.member(index)).collect();
            FloatOperation { name, flags, from, to }.apply(&mut self.choices, &operands, |choices, operands| {
                choices.unspecified |= operands.contains(&&Val::Undef);
                lane_of(name, flags, from, to, operands)
                    .ok_or_else(|| unsupported(format_args!("`{name}` at this type")))
            })
        };
        if ctx.types.is_vector(call.ty) { Val::build(ctx, call.ty, lane) } else { lane(0, call.ty) }
    }
}

/// [`scalar`], with poison and the flags that make it.
fn lane_of(name: &str, flags: Flags, from: Type, to: Type, operands: &[&Val]) -> Option<Val> {
    if operands.iter().any(|val| **val == Val::Poison || breaks(flags, from, val)) {
        return Some(Val::Poison);
    } else if operands.contains(&&Val::Undef) {
        return Some(Val::Undef);
    }
    let bits: Vec<&Int> = operands.iter().map(|val| val.bits("").ok()).collect::<Option<_>>()?;
    let result = Val::Bits(scalar(name, from, to, &bits)?);
    Some(if breaks(flags, to, &result) { Val::Poison } else { result })
}

/// One lane of an intrinsic, or the C function of the same name.
pub(super) fn scalar(name: &str, from: Type, to: Type, operands: &[&Int]) -> Option<Int> {
    let amount = |int: &Int| int.to_u64().map_or(u32::MAX, |amount| amount.min(u32::MAX.into()) as u32);
    let apply = |op, operands: &[&Int]| match semantics::apply(op, Default::default(), from, to, operands)? {
        semantics::Outcome::Bits(bits) => Some(bits),
        _ => None,
    };
    match (name, from, to, operands) {
        ("fpclass", Type::Float(kind), Type::BOOL, [a, mask]) => {
            Some(Int::bool(mask.to_u64()? >> float_class(kind, a)? & 1 == 1))
        }
        _ if from != to => None,
        ("pslli", _, _, [a, by]) => Some(a.shl_by(amount(by))),
        ("psrli", _, _, [a, by]) => Some(a.lshr_by(amount(by))),
        ("psrai", _, _, [a, by]) => Some(a.ashr_by(amount(by))),
        ("fma", _, _, [_, _, _]) => apply(Op::Intrinsic(Intrinsic::Fma), operands),
        // It may round once or twice. Twice is what a processor without the instruction does.
        ("fmuladd", _, _, [a, b, c]) => apply(Op::Binary(BinOp::FAdd), &[&apply(Op::Binary(BinOp::FMul), &[a, b])?, c]),
        (_, Type::Float(FloatKind::Double), ..) => {
            let numbers: Option<Vec<_>> = operands.iter().map(|it| as_host(it, 64).map(f64::from_bits)).collect();
            Some(Int::new(64, math(name, &numbers?)?.to_bits()))
        }
        (_, Type::Float(FloatKind::Float), ..) => {
            let number = |bits| f64::from(f32::from_bits(bits as u32));
            let numbers: Option<Vec<_>> = operands.iter().map(|it| as_host(it, 32).map(number)).collect();
            Some(Int::new(32, (math(name, &numbers?)? as f32).to_bits().into()))
        }
        _ => None,
    }
}

fn as_host(bits: &Int, width: u32) -> Option<u64> {
    bits.to_u64().filter(|_| bits.width() == width)
}

/// The host's mathematical library.
fn math(name: &str, operands: &[f64]) -> Option<f64> {
    Some(match (name, operands) {
        ("sqrt", [x]) => x.sqrt(),
        ("cbrt", [x]) => x.cbrt(),
        ("fabs", [x]) => x.abs(),
        ("floor", [x]) => x.floor(),
        ("ceil", [x]) => x.ceil(),
        ("trunc", [x]) => x.trunc(),
        ("round", [x]) => x.round(),
        ("rint" | "nearbyint" | "roundeven", [x]) => x.round_ties_even(),
        ("sin", [x]) => x.sin(),
        ("cos", [x]) => x.cos(),
        ("tan", [x]) => x.tan(),
        ("asin", [x]) => x.asin(),
        ("acos", [x]) => x.acos(),
        ("atan", [x]) => x.atan(),
        ("tanh", [x]) => x.tanh(),
        ("exp", [x]) => x.exp(),
        ("exp2", [x]) => x.exp2(),
        ("log", [x]) => x.ln(),
        ("log2", [x]) => x.log2(),
        ("log10", [x]) => x.log10(),
        ("pow", &[x, y]) => x.powf(y),
        ("atan2", &[x, y]) => x.atan2(y),
        ("hypot", &[x, y]) => x.hypot(y),
        ("fmod", &[x, y]) => x % y,
        ("fmin", &[x, y]) => x.min(y),
        ("fmax", &[x, y]) => x.max(y),
        _ => return None,
    })
}
