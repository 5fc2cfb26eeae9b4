//! Operations as SMT-LIB terms. Every value is a bit-vector, an `i1` and a float too.
//!
//! This is a second statement of `semantics`, which shares no code with it. An operand may be
//! written out several times, so it should be a name.

mod float;

pub use self::float::{OTHER_NAN, is_in_classes};
use crate::ir::{BinOp, CastOp, Flags, Int, IntPred, Intrinsic, Op, Type};

/// The total meaning of `op`, from a first operand of the type `from` to a result of the type `to`.
/// `None` if SMT-LIB lacks it. One that gives a float reads [`OTHER_NAN`], which has to be declared.
pub fn operation(op: Op, from: Type, to: Type, operands: &[&str]) -> Option<String> {
    let operands = padded(operands);
    match (op, from, to) {
        (Op::Freeze | Op::Cast(CastOp::Bitcast), ..) => Some(operands[0].into()),
        (Op::Select, ..) => Some(format!("(ite {} {} {})", is_set(operands[0]), operands[1], operands[2])),
        (_, Type::Int(from), Type::Int(to)) => integer(op, from, to, operands),
        _ => float::operation(op, width(from)?, width(to)?, operands),
    }
}

/// Whether an operation makes poison of operands that are none, given its total `result`.
pub fn makes_poison(op: Op, flags: Flags, from: Type, to: Type, operands: &[&str], result: &str) -> String {
    let [a, b, _] = padded(operands);
    let (from_width, to_width) = (width(from).unwrap_or(0), width(to).unwrap_or(0));
    let mut causes: Vec<String> =
        (flags - Flags::FAST).iter().map(|flag| breaks(flag, op, from_width, to_width, [a, b, result])).collect();
    let inputs = if op == Op::Select { &[] } else { operands };
    for (ty, value) in inputs.iter().map(|&operand| (from, operand)).chain([(to, result)]) {
        if let Type::Float(kind) = ty {
            causes.extend(float::breaks(flags, kind.bits(), value));
        }
    }
    match op {
        Op::Binary(op) if op.is_shift() => causes.push(format!("(bvuge {b} (_ bv{to_width} {to_width}))")),
        Op::Cast(cast @ (CastOp::FpToUi | CastOp::FpToSi)) => {
            causes.push(format!("(not {})", float::to_integer(cast, from_width, to_width, a).1));
        }
        _ => {}
    }
    format!("(or false {})", causes.join(" "))
}

fn padded<'a>(operands: &[&'a str]) -> [&'a str; 3] {
    std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default())
}

fn width(ty: Type) -> Option<u32> {
    if let Type::Float(kind) = ty { crate::rules::FLOATS.contains(&kind).then(|| kind.bits()) } else { ty.int_width() }
}

pub fn constant(int: &Int) -> String {
    format!("(_ bv{} {})", int.to_unsigned(), int.width())
}

pub fn bit(condition: &str) -> String {
    format!("(ite {condition} #b1 #b0)")
}

pub fn is_set(bit: &str) -> String {
    format!("(= {bit} #b1)")
}

pub fn is_zero(a: &str, width: u32) -> String {
    format!("(= {a} (_ bv0 {width}))")
}

fn is_negative(a: &str, width: u32) -> String {
    is_set(&extract(a, width - 1, width))
}

/// The bits `start..end`.
pub fn extract(a: &str, start: u32, end: u32) -> String {
    format!("((_ extract {} {start}) {a})", end - 1)
}

fn extend(a: &str, signed: bool, by: u32) -> String {
    format!("((_ {}_extend {by}) {a})", if signed { "sign" } else { "zero" })
}

pub fn compare(pred: IntPred, a: &str, b: &str) -> String {
    match pred {
        IntPred::Eq => format!("(= {a} {b})"),
        IntPred::Ne => format!("(distinct {a} {b})"),
        _ => format!("(bv{} {a} {b})", pred.name()),
    }
}

fn binary(op: BinOp, a: &str, b: &str) -> String {
    format!("(bv{} {a} {b})", op.name())
}

/// Whether the result differs from what it would be with bits to spare.
fn overflows(op: BinOp, signed: bool, width: u32, a: &str, b: &str) -> String {
    let wider = |value: &str| extend(value, signed, if op == BinOp::Mul { width } else { 1 });
    format!("(distinct {} {})", binary(op, &wider(a), &wider(b)), wider(&binary(op, a, b)))
}

fn breaks(flag: Flags, op: Op, from: u32, to: u32, [a, b, result]: [&str; 3]) -> String {
    let (signed, loses) = (flag == Flags::NSW, |undone: String| format!("(distinct {undone} {a})"));
    match op {
        Op::Binary(op @ (BinOp::Add | BinOp::Sub | BinOp::Mul)) => overflows(op, signed, to, a, b),
        Op::Binary(BinOp::Shl) => loses(binary(if signed { BinOp::AShr } else { BinOp::LShr }, result, b)),
        Op::Binary(BinOp::LShr | BinOp::AShr) => loses(binary(BinOp::Shl, result, b)),
        Op::Binary(BinOp::UDiv | BinOp::SDiv) => loses(binary(BinOp::Mul, result, b)),
        Op::Binary(BinOp::Or) => format!("(not {})", is_zero(&binary(BinOp::And, a, b), to)),
        Op::Cast(CastOp::Trunc) => loses(extend(result, signed, from - to)),
        Op::Cast(CastOp::ZExt | CastOp::UiToFp) => is_negative(a, from),
        Op::ICmp(_) => is_negative(&binary(BinOp::Xor, a, b), from),
        Op::Intrinsic(Intrinsic::Abs) => is_negative(result, to),
        Op::Intrinsic(Intrinsic::Ctlz | Intrinsic::Cttz) => is_zero(a, from),
        _ => unreachable!("the loader admits no flag on `{}`", op.name()),
    }
}

fn integer(op: Op, from: u32, to: u32, [a, b, c]: [&str; 3]) -> Option<String> {
    Some(match op {
        Op::Binary(op) => binary(op, a, b),
        Op::Cast(CastOp::Trunc | CastOp::PtrToInt) => extract(a, 0, to),
        Op::Cast(cast @ (CastOp::ZExt | CastOp::SExt)) => extend(a, cast == CastOp::SExt, to - from),
        Op::ICmp(pred) => bit(&compare(pred, a, b)),
        Op::Intrinsic(op) if op.is_three_way_compare() => {
            let less = compare(if op == Intrinsic::SCmp { IntPred::Slt } else { IntPred::Ult }, a, b);
            format!("(ite {less} {} (ite (= {a} {b}) (_ bv0 {to}) (_ bv1 {to})))", constant(&Int::ones(to)))
        }
        Op::Intrinsic(op) => intrinsic(op, from, [a, b, c])?,
        _ => return None,
    })
}

fn intrinsic(op: Intrinsic, width: u32, [a, b, c]: [&str; 3]) -> Option<String> {
    use Intrinsic::*;
    let number = |value: u32| format!("(_ bv{value} {width})");
    let first_if = |pred| format!("(ite {} {a} {b})", compare(pred, a, b));
    let saturated =
        |op, signed, limit| format!("(ite {} {limit} {})", overflows(op, signed, width, a, b), binary(op, a, b));
    let signed_limit = || {
        let (least, most) = (constant(&Int::signed_min(width)), constant(&Int::signed_max(width)));
        format!("(ite {} {least} {most})", is_negative(a, width))
    };
    let zeros_before = |position: &dyn Fn(u32) -> u32| {
        (0..width).rev().fold(number(width), |more, count| {
            format!("(ite {} {} {more})", is_set(&extract(a, position(count), position(count) + 1)), number(count))
        })
    };
    let reversed = |group: u32| {
        let groups = (0..width / group).map(|index| extract(a, index * group, (index + 1) * group));
        groups.reduce(|high, low| format!("(concat {high} {low})"))
    };
    let funnel = |shift| {
        binary(shift, &format!("(concat {a} {b})"), &extend(&binary(BinOp::URem, c, &number(width)), false, width))
    };
    Some(match op {
        SMin => first_if(IntPred::Slt),
        SMax => first_if(IntPred::Sgt),
        UMin => first_if(IntPred::Ult),
        UMax => first_if(IntPred::Ugt),
        Abs => format!("(ite {} (bvneg {a}) {a})", is_negative(a, width)),
        Ctpop => {
            let digits = width.ilog2() + 1;
            let bits = (0..width).map(|at| extend(&extract(a, at, at + 1), false, digits - 1));
            extend(&bits.reduce(|sum, next| binary(BinOp::Add, &sum, &next))?, false, width - digits)
        }
        Ctlz => zeros_before(&|count| width - 1 - count),
        Cttz => zeros_before(&|count| count),
        Bswap => reversed(8)?,
        BitReverse => reversed(1)?,
        Fshl => extract(&funnel(BinOp::Shl), width, 2 * width),
        Fshr => extract(&funnel(BinOp::LShr), 0, width),
        SAddSat => saturated(BinOp::Add, true, signed_limit()),
        SSubSat => saturated(BinOp::Sub, true, signed_limit()),
        UAddSat => saturated(BinOp::Add, false, constant(&Int::ones(width))),
        USubSat => saturated(BinOp::Sub, false, number(0)),
        _ => op.checked_op().map(|(op, signed)| bit(&overflows(op, signed, width, a, b)))?,
    })
}
