//! What each operation costs the extractor, and the file that overrides that.

use rustc_hash::FxHashMap;

use crate::Error;
use crate::ir::{BinOp, Intrinsic, Op};

/// A single operation may cost no more, so that sums of costs cannot overflow.
const MAX_COST: u32 = 1_000_000;

/// By default one operation never costs as much as two, so no path grows.
#[derive(Clone, Debug, Default)]
pub struct Costs {
    overrides: FxHashMap<&'static str, u32>,
}

/// The name of a `getelementptr` that adds only a constant, which a load or store can absorb.
const OFFSET: &str = "offset";

fn name(op: Op) -> &'static str {
    if let Op::Intrinsic(intrinsic) = op { intrinsic.name() } else { op.name() }
}

impl Costs {
    pub fn of(&self, op: Op) -> u32 {
        self.overridden(name(op)).unwrap_or(match op {
            Op::Phi => 4,
            Op::Binary(BinOp::Mul | BinOp::FMul) => 12,
            Op::Load => 13,
            Op::Binary(BinOp::SDiv | BinOp::SRem) => 15,
            Op::Binary(op) if op.is_division() || matches!(op, BinOp::FDiv | BinOp::FRem) => 14,
            _ => 10,
        })
    }

    pub fn of_offset(&self) -> u32 {
        self.overridden(OFFSET).unwrap_or(9)
    }

    fn overridden(&self, name: &str) -> Option<u32> {
        if self.overrides.is_empty() { None } else { self.overrides.get(name).copied() }
    }

    /// Reads lines such as `mul 30`, with comments after `;`. Messages call the text `origin`.
    pub fn parse(origin: &str, text: &str) -> Result<Costs, Error> {
        let text = text.trim_start_matches('\u{feff}');
        let mut costs = Costs::default();
        for line in text.lines() {
            let fault =
                |word: &str, cause: String| Error::at(origin, text, word.as_ptr().addr() - text.as_ptr().addr(), cause);
            let words: Vec<&str> = line.split(';').next().unwrap_or_default().split_whitespace().collect();
            match words[..] {
                [] | ["version", "1"] => {}
                ["version", other] => return Err(fault(other, format!("this eggvn reads version 1, not `{other}`"))),
                [word, cost] => {
                    let op = Op::from_name(word).or_else(|| Intrinsic::from_name(word).map(Op::Intrinsic));
                    let known = op.filter(|&op| op.is_pure() || matches!(op, Op::Load | Op::Phi)).map(name);
                    let known = known.or_else(|| ["icmp", "fcmp", OFFSET].into_iter().find(|&known| known == word));
                    let known =
                        known.ok_or_else(|| fault(word, format!("`{word}` is no operation that has a cost")))?;
                    let number = cost.parse().ok().filter(|&cost| cost <= MAX_COST);
                    let complaint =
                        || fault(cost, format!("a cost is a whole number from 0 to {MAX_COST}, not `{cost}`"));
                    costs.overrides.insert(known, number.ok_or_else(complaint)?);
                }
                [first, ..] => return Err(fault(first, "expected an operation and its cost, as in `mul 30`".into())),
            }
        }
        Ok(costs)
    }
}
