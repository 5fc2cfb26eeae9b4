//! The built-in costs, and the file that overrides them.

use rustc_hash::FxHashMap;

use super::{CostModel, Kind, MAX_COST, ORDINARY, Operation};
use crate::Error;
use crate::ir::{BinOp, FloatKind, Intrinsic, Op, Type};

/// By default one operation never costs as much as two, so no path grows.
#[derive(Clone, Debug, Default)]
pub struct CostTable {
    overrides: FxHashMap<Key, u32>,
}

/// What a line of a cost file applies to: `udiv.i64.const`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Key {
    name: &'static str,
    types: Types,
    has_constant: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Types {
    All,
    Vectors,
    Scalar(Type),
    Vector { lanes: u32, lane: Type },
}

impl CostModel for CostTable {
    fn cost(&self, operation: &Operation) -> u32 {
        self.overridden(operation).unwrap_or(match operation.work.kind {
            Kind::Op(Op::Phi) => 4,
            Kind::Offset => 9,
            Kind::Op(Op::Binary(BinOp::Mul | BinOp::FMul)) => 12,
            Kind::Op(Op::Load) => 13,
            Kind::Op(Op::Binary(BinOp::UDiv | BinOp::URem | BinOp::FDiv | BinOp::FRem)) => 14,
            Kind::Op(Op::Binary(BinOp::SDiv | BinOp::SRem)) => 15,
            Kind::Op(_) => ORDINARY,
            // Every other one falls through.
            Kind::Jump => ORDINARY / 2,
        })
    }
}

impl CostTable {
    /// The line that names the type most closely counts, and among those one with `.const`.
    fn overridden(&self, operation: &Operation) -> Option<u32> {
        if self.overrides.is_empty() {
            return None;
        }
        let (types, ty) = (&operation.func.ctx.types, operation.work.ty);
        let closest_first: &[Types] = match types.lanes(ty) {
            None => &[Types::Scalar(ty), Types::All],
            Some((lanes, false)) => &[Types::Vector { lanes, lane: types.scalar(ty) }, Types::Vectors, Types::All],
            Some((_, true)) => &[Types::Vectors, Types::All],
        };
        closest_first.iter().find_map(|&types| {
            let line = |has_constant| self.overrides.get(&Key { name: operation.name(), types, has_constant });
            line(operation.has_constant_operand()).or_else(|| line(false)).copied()
        })
    }

    /// Reads lines such as `mul 30`, with comments after `;`. Messages call the text `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<CostTable, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let fault =
            |word: &str, cause: String| Error::at(origin, text, word.as_ptr().addr() - text.as_ptr().addr(), cause);
        let mut table = CostTable::default();
        for line in text.split(['\n', '\r']) {
            let words: Vec<&str> = line.split(';').next().unwrap_or_default().split_whitespace().collect();
            match words[..] {
                [] | ["version", "1"] => {}
                ["version", other] => return Err(fault(other, format!("this eggvn reads version 1, not `{other}`"))),
                [word, cost] => {
                    let key = Key::parse(word).map_err(|cause| fault(word, cause))?;
                    let Some(cost) = cost.parse().ok().filter(|&cost| cost <= MAX_COST) else {
                        return Err(fault(
                            cost,
                            format!("a cost is a whole number from 0 to {MAX_COST}, not `{cost}`"),
                        ));
                    };
                    table.overrides.insert(key, cost);
                }
                [first, ..] => return Err(fault(first, "expected an operation and its cost, as in `mul 30`".into())),
            }
        }
        Ok(table)
    }
}

impl Key {
    fn parse(word: &str) -> Result<Key, String> {
        let rest = word.strip_suffix(".const").unwrap_or(word);
        let has_constant = rest != word;
        if let Some(name) = operation_named(rest) {
            return Ok(Key { name, types: Types::All, has_constant });
        }
        // An intrinsic's name may have dots of its own, as in `sadd.sat.i8`.
        let Some((name, ty)) = rest.rsplit_once('.').and_then(|(name, ty)| Some((operation_named(name)?, ty))) else {
            return Err(format!("`{word}` is no operation that has a cost"));
        };
        let types = Types::parse(ty).ok_or_else(|| {
            format!(
                "`{ty}` is no type: write one such as `i64`, `double`, `ptr` or `v4i32`, or `vector` for all vectors"
            )
        })?;
        Ok(Key { name, types, has_constant })
    }
}

fn operation_named(word: &str) -> Option<&'static str> {
    let op = Op::from_name(word).or_else(|| Intrinsic::from_name(word).map(Op::Intrinsic));
    let priced = op.filter(|&op| op.is_pure() || matches!(op, Op::Load | Op::Phi));
    let other = ["icmp", "fcmp", Kind::Offset.name(), Kind::Jump.name()].into_iter().find(|&name| name == word);
    priced.map(|op| Kind::Op(op).name()).or(other)
}

impl Types {
    fn parse(word: &str) -> Option<Types> {
        if word == "vector" {
            return Some(Types::Vectors);
        }
        let Some(rest) = word.strip_prefix('v') else { return scalar_named(word).map(Types::Scalar) };
        let (lanes, lane) = rest.split_at(rest.find(|it: char| !it.is_ascii_digit())?);
        Some(Types::Vector { lanes: lanes.parse().ok().filter(|&lanes| lanes > 0)?, lane: scalar_named(lane)? })
    }
}

/// A float may be spelled as a type or as in the name of an intrinsic.
fn scalar_named(word: &str) -> Option<Type> {
    match word {
        "ptr" => Some(Type::PTR),
        "f16" => Some(Type::Float(FloatKind::Half)),
        "f32" => Some(Type::Float(FloatKind::Float)),
        "f64" => Some(Type::Float(FloatKind::Double)),
        _ if let Some(width) = word.strip_prefix('i') => width.parse().ok().filter(|&width| width > 0).map(Type::Int),
        _ => FloatKind::from_name(word).map(Type::Float),
    }
}
