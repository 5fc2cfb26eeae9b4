//! The words of the rule language: operators, flags, literals and types.

use num_traits::ToPrimitive;

use super::rule::{Literal, Sort};
use crate::ir::{BinOp, CastOp, Flags, FloatKind, FloatPred, IntPred, Intrinsic, Op, Type};

/// No rule is checked at a greater width, and so none fires there.
pub const MAX_WIDTH: u32 = 1024;

/// The operators that one word names. A bare predicate is an `icmp` if it can be, or else an `fcmp`.
pub fn operator(word: &str) -> Option<Op> {
    use CastOp::*;
    match word {
        "select" => Some(Op::Select),
        "fneg" => Some(Op::FNeg),
        "freeze" => Some(Op::Freeze),
        "getelementptr" => Some(Op::Gep),
        "ftrunc" => Some(Op::Intrinsic(Intrinsic::FTrunc)),
        "true" | "false" => None,
        _ => (BinOp::from_name(word).map(Op::Binary))
            .or_else(|| IntPred::from_name(word).map(Op::ICmp))
            .or_else(|| FloatPred::from_name(word).map(Op::FCmp))
            .or_else(|| {
                let modelled = |cast: &CastOp| !matches!(cast, PtrToAddr | IntToPtr | AddrSpaceCast);
                CastOp::from_name(word).filter(modelled).map(Op::Cast)
            })
            .or_else(|| Intrinsic::from_name(word).map(Op::Intrinsic)),
    }
}

pub fn spell_operator(op: Op, flags: Flags) -> String {
    let mut words = vec![match op {
        Op::ICmp(pred) => pred.name(),
        Op::Intrinsic(Intrinsic::FTrunc) => "ftrunc",
        Op::Intrinsic(intrinsic) => intrinsic.name(),
        op => op.name(),
    }];
    words.extend(spell_flags(flags));
    if let Op::FCmp(pred) = op {
        words.push(pred.name());
    }
    words.join(" ")
}

pub fn spell_flags(flags: Flags) -> Vec<&'static str> {
    let spellings = Flags::SPELLINGS.iter().chain(&[(EDGE_POISON, Flags::EDGE_POISON)]);
    spellings.filter(|(_, flag)| flag.bits().is_power_of_two() && flags.contains(*flag)).map(|it| it.0).collect()
}

pub fn arity(op: Op) -> usize {
    match op {
        Op::Intrinsic(intrinsic) => intrinsic.operand_count(),
        Op::Cast(_) | Op::FNeg | Op::Freeze => 1,
        Op::Select | Op::Gep => 3,
        _ => 2,
    }
}

const EDGE_POISON: &str = "edge-poison";

pub fn flag(word: &str) -> Option<Flags> {
    if word == EDGE_POISON { Some(Flags::EDGE_POISON) } else { Flags::from_spelling(word) }
}

pub fn spell_literal(literal: &Literal, sort: Sort) -> String {
    match literal {
        Literal::Small(value) if sort == Sort::Exactly(Type::BOOL) => (value & 1 == 1).to_string(),
        Literal::Small(value) => value.to_string(),
        Literal::Big(value) => value.to_string(),
        Literal::MinSigned => "min-signed".into(),
        Literal::MaxSigned => "max-signed".into(),
        Literal::WidthOf(_) => "(width ...)".into(),
        Literal::Float(bits) => format!("{:?}", f64::from_bits(*bits)).to_lowercase(),
        Literal::Callee(name, _) => format!("@{name}"),
    }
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
        "inf" | "-inf" | "nan" => (Literal::float(word.parse().ok()?), Sort::Float),
        _ if !digits.starts_with(|char: char| char.is_ascii_digit()) || word.len() > MAX_WIDTH as usize => return None,
        _ if word.contains('.') => (Literal::float(word.parse().ok()?), Sort::Float),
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
