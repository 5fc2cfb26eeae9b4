//! What classes come to for a few made-up values of their leaves, and how such samples relate.
//!
//! This only suggests guesses, which are then checked like any other. So it computes as if
//! integers never wrapped, and takes all but sums, products and cases for unknowns.

use std::hash::BuildHasher;

use egg::Id;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::gvn::egraph::graph::{Graph, Head};
use crate::interp::Random;
use crate::ir::{BinOp, Op};

/// More than there are terms to fit, so that a fit is no accident.
const SAMPLES: usize = 12;
/// Beyond this many classes, the rest are unknowns.
const MAX_CLASSES: usize = 96;
const TOLERANCE: f64 = 1e-6;

pub type Samples = [f64; SAMPLES];

pub fn zip(a: Samples, b: Samples, combine: impl Fn(f64, f64) -> f64) -> Samples {
    std::array::from_fn(|at| combine(a[at], b[at]))
}

#[derive(Default)]
pub struct Sampler {
    known: FxHashMap<Id, Samples>,
}

impl Sampler {
    pub fn of(&mut self, graph: &mut Graph, id: Id) -> Samples {
        let class = graph.find(id);
        if let Some(number) = graph.int_of(class).and_then(|int| int.to_i64()) {
            return [number as f64; SAMPLES];
        } else if let Some(&known) = self.known.get(&class) {
            return known;
        }
        // It is an unknown until it turns out to be more, which also ends a cycle.
        let unknown = draw(class, 23).map(|number| number as f64 - 11.0);
        self.known.insert(class, unknown);
        let samples = if self.known.len() < MAX_CLASSES { self.compute(graph, id) } else { None }.unwrap_or(unknown);
        self.known.insert(class, samples);
        samples
    }

    fn compute(&mut self, graph: &mut Graph, id: Id) -> Option<Samples> {
        if let Some((picker, cases)) = graph.cases(id) {
            let cases: Vec<Samples> = cases.into_iter().map(|case| self.of(graph, case)).collect();
            let picked = draw(picker, cases.len());
            return Some(std::array::from_fn(|at| cases[picked[at]][at]));
        }
        let node = *graph.node(id);
        let combine: fn(f64, f64) -> f64 = match node.head {
            Head::Op(Op::Binary(BinOp::Add)) => |a, b| a + b,
            Head::Op(Op::Binary(BinOp::Sub)) => |a, b| a - b,
            Head::Op(Op::Binary(BinOp::Mul)) => |a, b| a * b,
            Head::Op(Op::Binary(BinOp::Shl)) if graph.int_of(node.operands[1]).is_some() => {
                |a, b| a * 2f64.powi(b as i32)
            }
            _ => return None,
        };
        Some(zip(self.of(graph, node.operands[0]), self.of(graph, node.operands[1]), combine))
    }
}

/// Numbers below `bound` that depend on `key` alone.
fn draw(key: impl std::hash::Hash, bound: usize) -> [usize; SAMPLES] {
    let mut random = Random(FxBuildHasher.hash_one(key));
    std::array::from_fn(|_| random.below(bound))
}

/// Integers by which `columns` add up to `target`, found by Gaussian elimination. A column that
/// the earlier ones can make gets 0.
pub fn fit(columns: &[Samples], target: Samples) -> Option<Vec<i64>> {
    // Each row is a combination of the columns, with its factors and the place that it clears.
    let mut rows: Vec<(Samples, Vec<f64>, usize)> = Vec::new();
    let reduce = |rows: &[(Samples, Vec<f64>, usize)], mut rest: Samples| {
        let mut factors = vec![0.0; columns.len()];
        for (row, own, pivot) in rows {
            let times = rest[*pivot] / row[*pivot];
            rest = zip(rest, *row, |a, b| a - times * b);
            factors.iter_mut().zip(own).for_each(|(factor, own)| *factor += times * own);
        }
        (rest, factors)
    };
    let pivot = |rest: Samples| {
        (0..SAMPLES).max_by(|&a, &b| rest[a].abs().total_cmp(&rest[b].abs())).filter(|&at| rest[at].abs() > TOLERANCE)
    };
    for (index, &column) in columns.iter().enumerate() {
        let (rest, mut factors) = reduce(&rows, column);
        factors.iter_mut().for_each(|factor| *factor = -*factor);
        factors[index] = 1.0;
        rows.extend(pivot(rest).map(|pivot| (rest, factors, pivot)));
    }
    let (rest, factors) = reduce(&rows, target);
    let whole = |factor: f64| ((factor - factor.round()).abs() < TOLERANCE).then_some(factor.round() as i64);
    if pivot(rest).is_some() { None } else { factors.into_iter().map(whole).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_factors_fit() {
        let [x, y, z] = [1, 2, 3].map(|key| draw(key, 23).map(|number| number as f64));
        let double = zip(x, x, |a, b| a + b);
        assert_eq!(fit(&[x, double, y], zip(x, y, |x, y| 3.0 * x - y)), Some(vec![3, 0, -1]));
        assert_eq!(fit(&[double], x), None);
        assert_eq!(fit(&[x, y], z), None);
    }
}
