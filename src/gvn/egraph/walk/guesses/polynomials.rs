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
/// How many back edges are sampled.
const MAX_EDGES: usize = 4;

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
        let mut sum = None;
        for &(factor, monomial) in &self.0 {
            let base = sibling(env, monomial.sibling)?;
            let mut others: SmallVec<[Id; 4]> = (1..monomial.power).map(|_| base).collect();
            others.extend(monomial.invariant.map(|value| env.defined(value).plain));
            others.extend((factor != 1).then(|| env.graph.int(Int::signed(width, factor))));
            let term =
                others.iter().fold(base, |term, &other| env.graph.op(Op::Binary(BinOp::Mul), ty, &[term, other]));
            sum = Some(sum.map_or(term, |sum| env.graph.op(Op::Binary(BinOp::Add), ty, &[sum, term])));
        }
        sum
    }
}

/// How the phis of a header change over its back edges. Each sample takes one of them.
pub struct Steps<'i> {
    inputs: &'i Inputs,
    back_edges: SmallVec<[usize; MAX_EDGES]>,
    sampler: Sampler,
}

impl<'i> Steps<'i> {
    pub fn new(env: &Env, inputs: &'i Inputs) -> Self {
        let header = env.func.block_of(inputs.phis[0]).expect("a phi is in a block");
        let is_back = |&edge: &usize| env.dom.order.is_back_edge(inputs.preds[edge], header);
        let back_edges = (0..inputs.preds.len()).filter(is_back).take(MAX_EDGES).collect();
        Steps { inputs, back_edges, sampler: Sampler::default() }
    }

    /// A polynomial that takes the same step as the phi at `index`: a linear one in all of
    /// `siblings`, or else one in a single sibling.
    pub fn polynomial(&mut self, env: &mut Env, index: usize, siblings: &[usize]) -> Option<Polynomial> {
        let last_edge = *self.back_edges.last()?;
        let power = |sibling, power| Monomial { sibling, power, invariant: None };
        let linear: Vec<Monomial> = siblings.iter().map(|&sibling| power(sibling, 1)).collect();
        if let Some(found) = self.combination(env, index, &linear) {
            return Some(found);
        }
        let mut invariants = Vec::new();
        gather_invariants(
            env,
            self.inputs.get(index, last_edge).value,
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

    fn step(&mut self, env: &mut Env, Monomial { sibling, power, invariant }: Monomial) -> Samples {
        let mut sample = |value: Value| {
            let class = env.defined(value).plain;
            self.sampler.of(env.graph, class)
        };
        let nexts: Vec<Samples> =
            self.back_edges.iter().map(|&edge| sample(self.inputs.get(sibling, edge).value)).collect();
        let next = std::array::from_fn(|at| nexts[at % nexts.len()][at]);
        let step =
            zip(sample(self.inputs.phis[sibling]), next, |now, next| next.powi(power as i32) - now.powi(power as i32));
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
