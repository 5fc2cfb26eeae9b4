//! Operations on a literal `undef` or `poison`, and those that are poison or undefined outright.
//!
//! Each read of `undef` may be given any value, so it is given the one that makes the result simplest.

use smallvec::SmallVec;

use super::Change;
use crate::analysis::dom::DomTree;
use crate::ir::{
    BinOp, CastOp, Constant, Context, Detail, FloatKind, FloatPred, Function, Inst, Int, Intrinsic, Op, Type, Value,
};
use crate::semantics;

/// The result in one lane, or in all of them.
enum Answer {
    Constant(Constant),
    Operand(usize),
}

pub(super) fn fold(func: &mut Function, inst: Inst) -> Option<Change> {
    let (op, ty) = (func[inst].op, func[inst].ty);
    let has_undefined =
        func.operands(inst).iter().any(|&it| func.as_constant(it).is_some_and(|it| it.any(&Constant::is_undefined)));
    if is_poison_outright(func, inst) {
        return Some(Change::Replace(func.poison(ty)));
    }
    // A target's own type, which has no size, may have no zero either.
    if !has_undefined || op == Op::Freeze && func.ctx.size_of(func.ctx.types.scalar(ty)).is_none() {
        return None;
    }
    let operands: SmallVec<[_; 3]> = func.operands(inst).iter().map(|&it| func.as_constant(it)).collect();
    let operand_ty = func.ctx.types.scalar(func[func.operand(inst, 0)].ty);
    let answer = answer(op, operand_ty, func.ctx.types.scalar(ty), &operands)
        .or_else(|| by_lanes(func, inst).map(Answer::Constant));
    drop(operands);
    let value = match answer {
        Some(Answer::Operand(index)) => Some(func.operand(inst, index)).filter(|&it| func[it].ty == ty)?,
        Some(Answer::Constant(constant @ (Constant::Int(_) | Constant::Float(_)))) => {
            // An LLVM before 18 cannot write a splat of a scalable vector.
            let is_spellable = semantics::lane_type(&func.ctx, ty) == func.ctx.types.scalar(ty);
            let constant = semantics::splat(&func.ctx, ty, constant);
            (is_spellable || constant == Constant::Zero).then(|| func.constant(ty, constant))?
        }
        Some(Answer::Constant(constant)) => func.constant(ty, constant),
        None => return fill_lanes(func, inst).then_some(Change::Edited),
    };
    Some(Change::Replace(value))
}

/// A phi of poison and one other value is that value, if it is at hand. So is one of `undef` and a
/// constant, but any other value might be poison where the phi was only `undef`.
pub(super) fn fold_phi(func: &Function, dom: &DomTree, phi: Inst) -> Option<Change> {
    let is_poison = |&input: &Value| func.as_constant(input) == Some(&Constant::Poison);
    let is_blank = |&input: &Value| func.is_undefined(input);
    let inputs = || func.operands(phi).iter().copied().filter(|&input| input != phi);
    let undef = inputs().find(|input| is_blank(input) && !is_poison(input));
    let mut others = inputs().filter(|input| !is_blank(input));
    let blank = undef.or_else(|| inputs().find(is_poison))?;
    let Some(only) = others.next() else { return Some(Change::Replace(blank)) };
    let is_defined = func.as_constant(only).is_some_and(|it| !it.may_be_poison());
    let is_at_hand = func
        .block_of(only)
        .zip(func.block_of(phi))
        .is_none_or(|(above, own)| dom.strictly_dominates(above, own) && !func[only].op.is_terminator());
    (others.all(|other| other == only) && is_at_hand && (undef.is_none() || is_defined))
        .then_some(Change::Replace(only))
}

/// Whether a constant divisor, shift or index leaves no lane of the result defined.
fn is_poison_outright(func: &Function, inst: Inst) -> bool {
    let (op, operands) = (func[inst].op, func.operands(inst));
    let (first, last) = (func[operands[0]].ty, operands[operands.len() - 1]);
    let Some(constant) = func.as_constant(last) else { return false };
    let is_beyond = |lane: &Constant, limit: u32| {
        lane.is_undefined() || lane.as_int().is_some_and(|int| int.to_u64().is_none_or(|at| at >= limit.into()))
    };
    match (op, constant) {
        (Op::Binary(op), Constant::Aggregate(lanes)) if op.is_division() => {
            lanes.iter().any(|lane| may_be_zero(&lane.1))
        }
        (Op::Binary(op), _) if op.is_division() => may_be_zero(constant),
        (Op::Binary(op), _)
            if op.is_shift()
                && let Some(width) = func.ctx.types.scalar(first).int_width() =>
        {
            match constant {
                Constant::Aggregate(lanes) => lanes.iter().all(|lane| is_beyond(&lane.1, width)),
                Constant::Splat(lane) => is_beyond(&lane.1, width),
                _ => is_beyond(constant, width),
            }
        }
        // An `undef` of a narrow type may have no value that is out of range.
        (Op::ExtractElement | Op::InsertElement, Constant::Undef) => func[last].ty.int_width() >= Some(32),
        (Op::ExtractElement | Op::InsertElement, _) => match func.ctx.types.lanes(first) {
            Some((count, false)) => is_beyond(constant, count),
            _ => *constant == Constant::Poison,
        },
        _ => false,
    }
}

fn may_be_zero(constant: &Constant) -> bool {
    constant.is_undefined() || *constant == Constant::Zero || constant.as_int().is_some_and(Int::is_zero)
}

/// The result if a whole operand is `undef` or `poison`. `from` and `to` are the lanes' types of the
/// first operand and of the result, and a number stands for its splat.
fn answer(op: Op, from: Type, to: Type, operands: &[Option<&Constant>]) -> Option<Answer> {
    use {BinOp::*, Intrinsic::*};
    let is = |index: usize, constant: Constant| operands.get(index) == Some(&Some(&constant));
    let constant = |constant| Some(Answer::Constant(constant));
    if (0..operands.len()).any(|index| is(index, Constant::Poison) && op.passes_poison(index)) {
        return constant(Constant::Poison);
    }
    let at = operands.iter().position(|operand| operand.is_some_and(Constant::is_undefined))?;
    let int = |make: fn(u32) -> Int| constant(Constant::Int(make(to.int_width()?)));
    let zero = || constant(Constant::zero(to));
    match op {
        Op::Freeze => zero(),
        Op::ExtractElement | Op::ExtractValue if at == 0 => constant(operands[0]?.clone()),
        Op::InsertElement | Op::InsertValue
            if is(1, Constant::Poison) || is(1, Constant::Undef) && is(0, Constant::Undef) =>
        {
            Some(Answer::Operand(0))
        }
        Op::Select if at == 0 => Some(Answer::Operand(if operands[2].is_some() { 2 } else { 1 })),
        Op::Select if is(1, Constant::Poison) => Some(Answer::Operand(2)),
        Op::Select if is(2, Constant::Poison) => Some(Answer::Operand(1)),
        // An arm that may be poison must not take the place of `undef`.
        Op::Select => operands[3 - at].filter(|other| !other.may_be_poison()).map(|_| Answer::Operand(3 - at)),
        // These reach every value, whatever the other operand is.
        Op::Binary(Add | Sub | Xor) | Op::FNeg | Op::Cast(CastOp::Trunc | CastOp::Bitcast) => constant(Constant::Undef),
        Op::ICmp(pred) if pred.is_equality() => constant(Constant::Undef),
        Op::Gep if at == 0 => constant(Constant::Undef),
        Op::Gep if operands.len() == 2 => Some(Answer::Operand(0)),
        // It is taken to be the other operand.
        Op::ICmp(pred) => constant(Constant::Int(Int::bool(semantics::compare(pred, &Int::zero(1), &Int::zero(1))))),
        Op::Intrinsic(MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum) => Some(Answer::Operand(1 - at)),
        Op::Intrinsic(USubSat | SSubSat | UCmp | SCmp) => zero(),
        // It is taken to be a NaN.
        Op::FCmp(pred) => constant(Constant::Int(Int::bool(pred >= FloatPred::Uno))),
        Op::Binary(op) if op.is_float() => nan(to).map(Answer::Constant),
        Op::Intrinsic(Fma) => nan(to).map(Answer::Constant),
        // It is taken to be what absorbs the other operand, or its complement.
        Op::Binary(Or) | Op::Intrinsic(UMax | UAddSat | SAddSat) => int(Int::ones),
        Op::Intrinsic(SMax) => int(Int::signed_max),
        Op::Intrinsic(SMin) => int(Int::signed_min),
        Op::Binary(And | Mul) | Op::Intrinsic(UMin) => zero(),
        // It is taken to be zero.
        Op::Binary(_) if at == 0 => zero(),
        Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) if from == Type::PTR || to == Type::PTR => zero(),
        Op::Cast(cast) if cast != CastOp::AddrSpaceCast && !from.is_ptr() && !to.is_ptr() => zero(),
        Op::Intrinsic(
            Abs | Ctpop | Bswap | BitReverse | FAbs | Sqrt | Floor | Ceil | FTrunc | Round | RoundEven | Rint
            | NearbyInt,
        ) => zero(),
        Op::Intrinsic(Fshl) if is(2, Constant::Undef) => Some(Answer::Operand(0)),
        Op::Intrinsic(Fshr) if is(2, Constant::Undef) => Some(Answer::Operand(1)),
        Op::Intrinsic(Fshl | Fshr) if is(0, Constant::Undef) && is(1, Constant::Undef) => constant(Constant::Undef),
        // It is taken to be all ones, or the lowest bit.
        Op::Intrinsic(Ctlz | Cttz) => zero(),
        // With zero, or with the other operand, the product or the difference is zero and does not overflow.
        Op::Intrinsic(SMulOverflow | UMulOverflow | SSubOverflow | USubOverflow) => constant(Constant::Zero),
        _ => None,
    }
}

/// The quiet NaN without a payload, in the formats that have a hidden bit.
fn nan(ty: Type) -> Option<Constant> {
    use FloatKind::*;
    let Type::Float(kind) = ty else { return None };
    let exponent_bits = match kind {
        Half => 5,
        BFloat | Float => 8,
        Double => 11,
        Fp128 => 15,
        X86Fp80 | PpcFp128 => return None,
    };
    let width = kind.bits();
    Some(Constant::Float(Int::ones(width).shl_by(width - exponent_bits - 1).lshr_by(1)))
}

fn is_lane_wise(op: Op) -> bool {
    match op {
        Op::Cast(cast) => cast != CastOp::Bitcast,
        _ => matches!(
            op,
            Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Select | Op::Intrinsic(_) | Op::Freeze
        ),
    }
}

/// Folds an operation on constant vectors, of which some lanes are `undef` or `poison`.
fn by_lanes(func: &Function, inst: Inst) -> Option<Constant> {
    let (ctx, op, ty): (&Context, _, _) = (&func.ctx, func[inst].op, func[inst].ty);
    let count = semantics::lane_count(ctx, ty).filter(|_| is_lane_wise(op))?;
    let to = ctx.types.scalar(ty);
    let fold_lane = |lane: u32| {
        let of = |&operand: &Value| semantics::member(ctx, func[operand].ty, func.as_constant(operand)?, lane.into());
        let lanes: Vec<(Type, Constant)> = func.operands(inst).iter().map(of).collect::<Option<_>>()?;
        let typed: Vec<_> = lanes.iter().map(|(ty, lane)| (*ty, lane)).collect();
        let result = match answer(op, lanes[0].0, to, &typed.iter().map(|lane| Some(lane.1)).collect::<Vec<_>>()) {
            _ if let (Op::Select, Some(truth)) = (op, lanes[0].1.as_int()) => {
                lanes[if truth.is_zero() { 2 } else { 1 }].1.clone()
            }
            Some(Answer::Constant(constant)) => constant,
            Some(Answer::Operand(index)) => lanes[index].1.clone(),
            None if op == Op::Freeze => Some(lanes[0].1.clone()).filter(|lane| !lane.may_be_poison())?,
            None => semantics::fold(ctx, op, to, &Detail::None, &typed)?,
        };
        Some((to, result))
    };
    Some(Constant::Aggregate((0..count).map(fold_lane).collect::<Option<Vec<_>>>()?.into()))
}

/// Makes a splat of each operand that would be one but for its `undef` and `poison` lanes, so that
/// the rules can match it. It says whether there was one.
fn fill_lanes(func: &mut Function, inst: Inst) -> bool {
    let mut is_changed = false;
    for index in 0..func.operands(inst).len() {
        let operand = func.operand(inst, index);
        let Some(Constant::Aggregate(lanes)) = func.as_constant(operand).filter(|_| is_lane_wise(func[inst].op)) else {
            continue;
        };
        let mut defined = lanes.iter().map(|lane| &lane.1).filter(|lane| !lane.is_undefined());
        let Some(first) = defined.next().filter(|first| matches!(first, Constant::Int(_) | Constant::Float(_))) else {
            continue;
        };
        let ty = func[operand].ty;
        if defined.all(|lane| lane == first)
            && lanes.iter().any(|lane| lane.1.is_undefined())
            && semantics::lane_count(&func.ctx, ty).is_some()
        {
            let filled = func.constant(ty, semantics::splat(&func.ctx, ty, first.clone()));
            func.set_operand(inst, index, filled);
            is_changed = true;
        }
    }
    is_changed
}
