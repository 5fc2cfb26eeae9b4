//! Guesses that a phi moves as a polynomial of its siblings does: `k = i + j`, `sum = i * i`, or
//! `offset = i * stride`.
//!
//! They are made once the other guesses hold, when the steps of the phis are terms over leaves. The
//! factors come from [samples](super::samples) of those steps.

use egg::Id;
use smallvec::SmallVec;

use super::samples::{Sampler, Samples, fit, zip};
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::inputs::Inputs;
use crate::ir::{BinOp, Block, Int, Op, Type, Value};

/// How many values from above the loop are tried as factors, and how far beneath a step.
const MAX_INVARIANTS: usize = 2;
const MAX_DEPTH: u32 = 4;

/// A power of the sibling at this position, perhaps times a value from above the loop.
#[derive(Clone, Copy, PartialEq)]
struct Monomial {
    sibling: usize,
    power: u32,
    invariant: Option<Value>,
}

#[derive(Clone, PartialEq)]
pub struct Polynomial(SmallVec<[(i64, Monomial); 3]>);

impl Polynomial {
    /// The positions of the siblings that it is in.
    pub fn siblings(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|(_, monomial)| monomial.sibling)
    }

    /// Its class, where `sibling` gives that of each sibling.
    pub fn class(&self, env: &mut Env, ty: Type, sibling: impl Fn(&Env, usize) -> Option<Id>) -> Option<Id> {
        let width = ty.int_width()?;
        let mut sum = env.graph.int(Int::zero(width));
        for &(factor, monomial) in &self.0 {
            let base = sibling(env, monomial.sibling)?;
            let mut others: SmallVec<[Id; 4]> = (1..monomial.power).map(|_| base).collect();
            others.extend(monomial.invariant.map(|value| env.defined(value).plain));
            others.push(env.graph.int(Int::signed(width, factor)));
            let term =
                others.iter().fold(base, |term, &other| env.graph.op(Op::Binary(BinOp::Mul), ty, &[term, other]));
            sum = env.graph.op(Op::Binary(BinOp::Add), ty, &[sum, term]);
        }
        Some(sum)
    }
}

/// How the phis of a header change over its last back edge.
pub struct Steps<'i> {
    inputs: &'i Inputs,
    sampler: Sampler,
}

impl<'i> Steps<'i> {
    pub fn new(inputs: &'i Inputs) -> Self {
        Steps { inputs, sampler: Sampler::default() }
    }

    /// A polynomial that takes the same step as the phi at `index`: a linear one in all of
    /// `siblings`, or else one in a single sibling.
    pub fn polynomial(&mut self, env: &mut Env, index: usize, siblings: &[usize]) -> Option<Polynomial> {
        let power = |sibling, power| Monomial { sibling, power, invariant: None };
        let linear: Vec<Monomial> = siblings.iter().map(|&sibling| power(sibling, 1)).collect();
        if let Some(found) = self.combination(env, index, &linear) {
            return Some(found);
        }
        let mut invariants = Vec::new();
        gather_invariants(
            env,
            self.next(index),
            env.func.block_of(self.inputs.phis[index])?,
            MAX_DEPTH,
            &mut invariants,
        );
        siblings.iter().find_map(|&sibling| {
            let scaled = invariants.iter().map(|&value| Monomial { invariant: Some(value), ..power(sibling, 1) });
            let monomials: Vec<Monomial> = (1..=3).map(|it| power(sibling, it)).chain(scaled).collect();
            self.combination(env, index, &monomials)
        })
    }

    fn combination(&mut self, env: &mut Env, index: usize, monomials: &[Monomial]) -> Option<Polynomial> {
        let columns: Vec<Samples> = monomials.iter().map(|&monomial| self.step(env, monomial)).collect();
        let factors = fit(&columns, self.step(env, Monomial { sibling: index, power: 1, invariant: None }))?;
        let terms = factors.into_iter().zip(monomials.iter().copied()).filter(|&(factor, _)| factor != 0);
        Some(Polynomial(terms.collect())).filter(|polynomial| !polynomial.0.is_empty())
    }

    fn next(&self, index: usize) -> Value {
        self.inputs.get(index, self.inputs.preds.len() - 1).value
    }

    fn step(&mut self, env: &mut Env, Monomial { sibling, power, invariant }: Monomial) -> Samples {
        let (phi, next) = (self.inputs.phis[sibling], self.next(sibling));
        let mut sample = |value: Value| {
            let class = env.defined(value).plain;
            self.sampler.of(env.graph, class)
        };
        let step = zip(sample(phi), sample(next), |now, next| next.powi(power as i32) - now.powi(power as i32));
        invariant.map_or(step, |value| zip(step, sample(value), |step, factor| step * factor))
    }
}

/// Adds the variables from above `header` that go into `value` through sums and products.
fn gather_invariants(env: &Env, value: Value, header: Block, depth: u32, found: &mut Vec<Value>) {
    let op = env.func[value].op;
    if env.is_above(value, header) {
        if op != Op::Const && found.len() < MAX_INVARIANTS && !found.contains(&value) {
            found.push(value);
        }
    } else if depth > 0 && matches!(op, Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl)) {
        env.func.operands(value).iter().for_each(|&operand| gather_invariants(env, operand, header, depth - 1, found));
    }
}
