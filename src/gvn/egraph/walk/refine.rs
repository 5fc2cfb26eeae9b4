//! Runs rules over the tree of instructions beneath one, where flags and branch facts can be seen.
//!
//! The result is that instruction's sharp class. Nothing is merged.

use std::cmp::Reverse;

use egg::Id;

use super::Val;
use super::env::Env;
use super::orders::{Comparison, Prover};
use crate::facts::Interval;
use crate::facts::{Facts, Operation};
use crate::ir::{Block, Constant, Context, Flags, IntPred, Op, Type, Value};
use crate::rules::{Builder, RuleId, Scope, Shape, Terms};

/// How many times the right side of a rule is refined in turn.
const MAX_DEPTH: u32 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Term {
    class: Id,
    /// The value that computes it, if poison there would poison the root. Otherwise its flags and
    /// facts may be broken while the root is defined, so they cannot be used.
    value: Option<Value>,
}

/// Whether concrete operands are enough to make the result concrete.
fn is_total(op: Op) -> bool {
    !op.has_undefined_cases() && !matches!(op, Op::Binary(op) if op.is_division())
}

fn shape(operation: Operation, class: impl Fn(usize) -> Id) -> Shape<Term> {
    let Operation { op, flags, operands } = operation;
    let term = |index: usize| match operands.get(index) {
        Some(&value) => Term { class: class(index), value: op.passes_poison(index).then_some(value) },
        None => Term::default(),
    };
    Shape { op, flags, operands: std::array::from_fn(term), arity: operands.len() as u8 }
}

/// The sharp class that a rule gives an operation in the block `at`, and that rule.
pub fn refine(env: &mut Env, at: Block, ty: Type, operation: Operation, operands: &[Val]) -> Option<(Id, RuleId)> {
    if !env.graph.options().rules {
        return None;
    }
    let (root, mut refiner) = (shape(operation, |index| operands[index].sharp), Refiner { env, at, depth: 0 });
    refiner.refine(root, ty).or_else(|| {
        let respelled = respell(refiner.env, root)?;
        refiner.refine(respelled, ty)
    })
}

/// The usual spelling of a compare with a constant, if it has another: `ne %x, 0` for `ugt %x, 0`.
fn respell(env: &mut Env, root: Shape<Term>) -> Option<Shape<Term>> {
    let (Op::ICmp(written), [subject, bound, _]) = (root.op, root.operands) else { return None };
    let (_, pred, int) = Interval::satisfying(written, env.graph.lane_int(bound.class)?)?.as_compare();
    (pred != written).then(|| {
        let bound = Term { class: env.graph.splat(env.graph.data(bound.class).ty, int), value: None };
        Shape { op: Op::ICmp(pred), flags: Flags::empty(), operands: [subject, bound, Term::default()], arity: 2 }
    })
}

struct Refiner<'e, 'a, 'r> {
    env: &'e mut Env<'a, 'r>,
    at: Block,
    depth: u32,
}

impl Refiner<'_, '_, '_> {
    /// Only one right side can be the sharp class. The choice does not depend on the rules' order.
    fn refine(&mut self, root: Shape<Term>, ty: Type) -> Option<(Id, RuleId)> {
        let (rules, mut matches) = (self.env.graph.rules(), Vec::new());
        if let Some(rule) = rules.matches(Scope::Instruction, self, root, ty, &mut matches) {
            self.env.graph.note_cut_short(rule);
        }
        let best = matches.iter().min_by_key(|found| {
            let rule = rules.rule(found.rule);
            (rule.right.depth() > 0, Reverse(rule.left.size()), rule.right.size(), &rule.name)
        })?;
        let size = self.env.graph.size();
        self.depth += 1;
        let right = rules.build(best, self);
        self.depth -= 1;
        let nodes = self.env.graph.size() - size;
        let tally = self.env.graph.tally(best.rule);
        tally.matches += 1;
        tally.nodes += nodes;
        Some((right.class, best.rule))
    }
}

impl Terms for Refiner<'_, '_, '_> {
    type Id = Term;

    fn context(&self) -> &Context {
        self.env.graph.ctx()
    }

    fn shapes(&self, term: Term) -> impl Iterator<Item = Shape<Term>> {
        let env = &*self.env;
        let operation = term.value.and_then(|value| Operation::of(env.func, env.bindings.source(value)));
        let written =
            operation.map(|it| shape(it, |index| env.narrow(self.at, env.bindings[it.operands[index]].val).sharp));
        // A node of the graph is no instruction that has run, so its divisor may be zero, or its shift too far.
        let nodes = written.is_none().then(|| env.graph.shapes(term.class)).into_iter().flatten();
        let unwritten = nodes.filter(|shape| is_total(shape.op)).map(|Shape { op, flags, operands, arity }| Shape {
            op,
            flags,
            operands: operands.map(|class| Term { class, value: None }),
            arity,
        });
        written.into_iter().chain(unwritten)
    }

    fn same(&self, a: Term, b: Term) -> bool {
        self.env.graph.same(a.class, b.class)
    }

    fn ty(&self, term: Term) -> Type {
        self.env.graph.data(term.class).ty
    }

    fn constant(&self, term: Term) -> Option<&Constant> {
        self.env.graph.lane_of(term.class)
    }

    fn are_in_order(&self, pred: IntPred, a: Term, b: Term) -> bool {
        let Some((a, b)) = a.value.zip(b.value) else { return false };
        let compare = Comparison { pred, a, b, is_same_sign: false };
        Prover::ask(self.env, self.at, |prover| prover.holds(compare).then_some(())).is_some()
    }

    fn facts(&self, term: Term) -> Facts {
        let env = &*self.env;
        let val = term.value.map_or_else(|| env.val_of(term.class), |value| env.bindings[value].val);
        if self.ty(term).is_ptr() { Facts::unknown(0) } else { env.narrow(self.at, val).facts }
    }
}

impl Builder<Term> for Refiner<'_, '_, '_> {
    type Out = Term;

    fn term(&mut self, term: Term) -> Term {
        term
    }

    fn constant(&mut self, ty: Type, constant: Constant) -> Term {
        Term { class: Builder::constant(self.env.graph, ty, constant), value: None }
    }

    fn node(&mut self, op: Op, ty: Type, terms: &[Term]) -> Term {
        let operands = std::array::from_fn(|index| terms.get(index).copied().unwrap_or_default());
        let root = Shape { op, flags: Flags::empty(), operands, arity: terms.len() as u8 };
        let may_tell = self.depth < MAX_DEPTH && is_total(op) && terms.iter().any(|term| term.value.is_some());
        let class = match may_tell.then(|| self.refine(root, ty)).flatten() {
            Some((refined, _)) => refined,
            None => self.env.graph.op(op, ty, &operands.map(|term| term.class)[..terms.len()]),
        };
        Term { class, value: None }
    }
}
