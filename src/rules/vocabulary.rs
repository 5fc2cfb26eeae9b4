//! The words of the rule language: operators, flags, literals and types.

use num_traits::ToPrimitive;

use super::rule::{Literal, Sort};
use crate::ir::{BinOp, CastOp, Flags, FloatKind, IntPred, Intrinsic, Op, Type};

/// No rule is checked at a greater width, and so none fires there.
pub const MAX_WIDTH: u32 = 1024;

/// The operators that one word names. A bare predicate is an `icmp`.
pub fn operator(word: &str) -> Option<Op> {
    use CastOp::*;
    match word {
        "select" => Some(Op::Select),
        "fneg" => Some(Op::FNeg),
        "getelementptr" => Some(Op::Gep),
        _ => (BinOp::from_name(word).map(Op::Binary))
            .or_else(|| IntPred::from_name(word).map(Op::ICmp))
            .or_else(|| Intrinsic::from_name(word).filter(|&it| it <= Intrinsic::CopySign).map(Op::Intrinsic))
            .or_else(|| {
                let modelled = |cast: &CastOp| matches!(cast, Trunc | ZExt | SExt | FpTrunc | FpExt | PtrToInt);
                CastOp::from_name(word).filter(modelled).map(Op::Cast)
            }),
    }
}

pub fn arity(op: Op) -> usize {
    use Intrinsic::*;
    match op {
        Op::Cast(_) | Op::FNeg | Op::Intrinsic(Abs | Ctpop | Ctlz | Cttz | Bswap | BitReverse | FAbs) => 1,
        Op::Select | Op::Gep | Op::Intrinsic(Fshl | Fshr) => 3,
        _ => 2,
    }
}

/// Rules speak of the flags of integer operations alone.
pub fn flag(word: &str) -> Option<Flags> {
    let flag = if word == "edge-poison" { Flags::EDGE_POISON } else { Flags::from_spelling(word)? };
    (!flag.intersects(Flags::FAST | Flags::NUSW)).then_some(flag)
}

pub fn literal(word: &str) -> Option<(Literal, Sort)> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    Some(match word {
        // Also the null pointer.
        "0" => (Literal::Small(0), Sort::Comparable),
        "false" => (Literal::Small(0), Sort::Exactly(Type::BOOL)),
        "true" => (Literal::Small(-1), Sort::Exactly(Type::BOOL)),
        "min-signed" => (Literal::MinSigned, Sort::Int),
        "max-signed" => (Literal::MaxSigned, Sort::Int),
        _ if !digits.starts_with(|char: char| char.is_ascii_digit()) || word.len() > MAX_WIDTH as usize => return None,
        _ if word.contains('.') => (Literal::Float(word.parse().ok()?), Sort::Float),
        _ => {
            let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |hex| (hex, 16));
            let magnitude = num_bigint::BigInt::parse_bytes(digits.as_bytes(), radix)?;
            let value = if word.starts_with('-') { -magnitude } else { magnitude };
            (value.to_i64().map_or_else(|| Literal::Big(value.into()), Literal::Small), Sort::Int)
        }
    })
}

/// The type that `word` spells; `None` if it is a type variable.
pub fn exact_type(word: &str) -> Result<Option<Type>, String> {
    Ok(Some(match (word, word.strip_prefix('i')) {
        ("half", _) => Type::Float(FloatKind::Half),
        ("float", _) => Type::Float(FloatKind::Float),
        ("double", _) => Type::Float(FloatKind::Double),
        (_, Some(digits)) if digits.starts_with(|char: char| char.is_ascii_digit()) => match digits.parse() {
            Ok(width @ 1..=MAX_WIDTH) => Type::Int(width),
            _ => return Err(format!("`{word}` is not a type from i1 to i{MAX_WIDTH}")),
        },
        _ if word.len() == 1 && word.starts_with(char::is_alphabetic) => return Ok(None),
        _ => return Err(format!("unknown type `{word}`; a type variable is one letter")),
    }))
}
