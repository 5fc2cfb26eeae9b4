//! Guesses a term of at most one operation that a larger term is equal to, by trying them all on samples.

use quickcheck::{Arbitrary, Gen};

use super::expr::Expr;
use crate::ir::{BinOp, Int, IntPred, Intrinsic, Op};

const SAMPLES: usize = 96;
/// With fewer samples on which the term is defined, a guess says little.
const LEAST_DEFINED: usize = 12;

/// The first guess that is smaller than `size`. It is not proved.
pub fn smaller_equal(term: &Expr, size: usize) -> Option<Expr> {
    let samples = samples(term);
    if samples.len() < LEAST_DEFINED || size == 0 {
        return None;
    }
    let agrees = |guess: &Expr| samples.iter().all(|(inputs, result)| guess.value(inputs).as_ref() == Some(result));
    let mut leaves: Vec<Expr> =
        term.inputs().into_iter().enumerate().map(|(at, width)| Expr::Input(at, width)).collect();
    let plain = leaves.iter().cloned().chain([Expr::Constant(samples[0].1.clone())]).find(agrees);
    if plain.is_some() || size == 1 {
        return plain;
    }
    let constants = term.constants().into_iter().chain([Int::zero(1), Int::ones(1)]);
    for constant in constants {
        for width in term.inputs().into_iter().chain([term.width()]) {
            let resized = [constant.zext_or_trunc(width), constant.sext_or_trunc(width)].map(Expr::Constant);
            resized.into_iter().for_each(|it| leaves.extend((!leaves.contains(&it)).then_some(it)));
        }
    }
    operations(&leaves, term.width()).find(agrees)
}

fn operations(leaves: &[Expr], width: u32) -> impl Iterator<Item = Expr> {
    use Intrinsic::*;
    let arithmetic = BinOp::ALL.iter().filter(|op| !op.is_float() && !op.is_division()).map(|&op| Op::Binary(op));
    let bounds = [UMin, UMax, SMin, SMax, UAddSat, USubSat].map(Op::Intrinsic);
    let compares = IntPred::ALL.iter().map(|&pred| Op::ICmp(pred)).filter(move |_| width == 1);
    let ops: Vec<Op> = compares.chain(arithmetic).chain(bounds).collect();
    let pairs = leaves.iter().flat_map(move |a| leaves.iter().map(move |b| (a, b)));
    let pairs = pairs.filter(|(a, b)| a.width() == b.width());
    let binary =
        pairs.clone().filter(|pair| !matches!(pair, (Expr::Constant(_), Expr::Constant(_)))).flat_map(move |(a, b)| {
            let fitting = ops.clone().into_iter().filter(move |op| matches!(op, Op::ICmp(_)) || a.width() == width);
            fitting.map(move |op| Expr::new(op, width, &[a, b]))
        });
    let inputs = leaves.iter().filter(|leaf| matches!(leaf, Expr::Input(..)));
    let selects = inputs.clone().filter(|input| input.width() == 1).flat_map(move |condition| {
        pairs
            .clone()
            .filter(move |pair| pair.0.width() == width)
            .map(move |(a, b)| Expr::new(Op::Select, width, &[condition, a, b]))
    });
    inputs.flat_map(move |input| input.resized(width)).chain(binary).chain(selects)
}

/// Inputs on which the term is defined, with its value. Most lie near its constants or near each other.
fn samples(term: &Expr) -> Vec<(Vec<Int>, Int)> {
    let (widths, constants, random) = (term.inputs(), term.constants(), &mut Gen::from_size_and_seed(1, 0));
    let mut sample = |_| {
        let mut inputs: Vec<Int> = Vec::new();
        for &width in &widths {
            let (word, choice) = (u64::arbitrary(random) ^ u64::arbitrary(random), u16::arbitrary(random) as usize);
            let near: Vec<&Int> = constants.iter().chain(&inputs).collect();
            let base = match choice % 6 {
                0 | 1 if !near.is_empty() => near[choice / 18 % near.len()].sext_or_trunc(width),
                2 => Int::new(width, word % 4),
                3 => Int::new(width, 1).shl_by((word % u64::from(width)) as u32),
                _ => Int::signed(width, word as i64),
            };
            inputs.push(base.add(&Int::signed(width, (choice / 6 % 3) as i64 - 1)));
        }
        term.value(&inputs).map(|result| (inputs, result))
    };
    (0..SAMPLES).filter_map(&mut sample).collect()
}
