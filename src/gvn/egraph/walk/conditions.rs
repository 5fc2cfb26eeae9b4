//! What taking an edge, passing an `llvm.assume` or accessing memory tells.
//!
//! A branch on poison is undefined. So past it, the condition and all that would have poisoned it
//! truly have the bits of their classes, and what is learnt can be filed under those.

use super::branches::Knowledge;
use super::env::Env;
use super::orders::{Comparison, Prover};
use super::{Val, consequences};
use crate::facts::{Facts, Operation, condition, null};
use crate::ir::{BinOp, Block, Constant, FloatKind, FloatPred, Inst, Int, IntPred, Op, Type, Value};
use crate::semantics::{FLOAT_CLASSES, float_class};

/// How far beneath a condition its consequences are followed.
const MAX_DEPTH: u32 = 6;
/// A phi with more inputs is not searched for the one that came.
const MAX_INPUTS: usize = 8;

/// Files facts that hold from the block `at` on.
pub struct Learner<'e, 'a, 'r> {
    env: &'e mut Env<'a, 'r>,
    at: Block,
    /// Orders cost more to learn, so they are left out of what is soon taken back.
    learns_orders: bool,
}

/// Asks `question` at the end of `from`, with what the edge to `to` tells added for that time.
pub fn on_edge<T>(env: &mut Env, from: Block, to: Block, question: impl FnOnce(&mut Env) -> T) -> T {
    let mark = env.branches.mark();
    Learner { env, at: from, learns_orders: false }.edge(from, to);
    let answer = question(env);
    env.branches.rewind(mark);
    answer
}

/// `a == b` as `a - b == 0`, and likewise `!=`, if one side is a sum. The normal form of that difference
/// is the same wherever a term stands, so `x + y == z` answers `z - y == x`.
pub fn moved_across(env: &mut Env, pred: IntPred, sides: [Value; 2], vals: [Val; 2]) -> Option<(Val, Val)> {
    let (func, ty) = (env.func, env.func[sides[0]].ty);
    let is_sum = |&side: &Value| matches!(func[side].op, Op::Binary(BinOp::Add | BinOp::Sub));
    if !pred.is_equality() || !env.graph.options().orders || !sides.iter().any(is_sum) {
        return None;
    }
    let width = ty.int_width().filter(|_| vals.iter().all(|val| !env.is_constant(val.sharp)))?;
    let difference = env.graph.op(Op::Binary(BinOp::Sub), ty, &[vals[0].plain, vals[1].plain]);
    let zero = env.graph.int(Int::zero(width));
    Some((env.val_of(difference), env.val_of(zero)))
}

impl<'e, 'a, 'r> Learner<'e, 'a, 'r> {
    pub fn new(env: &'e mut Env<'a, 'r>, at: Block) -> Self {
        Learner { env, at, learns_orders: true }
    }

    /// This edge has been taken.
    pub fn edge(&mut self, from: Block, to: Block) {
        let func = self.env.func;
        let end = func.terminator(from);
        if let Some((condition, truth)) = condition::on_edge(func, from, to) {
            self.truth(condition, truth);
        } else if func[end].op == Op::Switch {
            match self.env.edges.cases(from, to) {
                cases if cases.width() > 64 => self.wide_case(end, to),
                cases => self.facts(func.operand(end, 0), cases, 0),
            }
        }
    }

    /// `condition` is `truth`, and is not poison.
    pub fn truth(&mut self, condition: Value, truth: bool) {
        self.facts(condition, Facts::truth(truth), 0);
    }

    /// This load or store has run, so its pointer is not null.
    pub fn access(&mut self, access: Inst) {
        let func = self.env.func;
        let steps = std::iter::successors(null::ruled_out_by(func, access), |&it| null::shared_with(func, it));
        let Some(base) = steps.take(MAX_DEPTH as usize + 1).last() else { return };
        let facts = self.env.bindings[base].val.facts;
        if facts.is_unknown() {
            self.facts(base, null::nonzero(facts.width()), MAX_DEPTH);
        }
    }

    /// Facts stop at 64 bits, but a case that has the edge to itself is an equality at any width.
    fn wide_case(&mut self, switch: Inst, to: Block) {
        let func = self.env.func;
        let mut edges = func.targets(switch).iter().enumerate().filter(|&(_, &target)| target == to);
        if let (Some((case @ 1.., _)), None) = (edges.next(), edges.next())
            && self.may_learn_of(func.operand(switch, 0))
        {
            let Val { plain, facts, .. } = self.env.defined(func.operand(switch, case));
            self.file(func.operand(switch, 0), Knowledge { facts, same_as: Some(plain) });
        }
    }

    fn may_learn_of(&self, value: Value) -> bool {
        let env = &*self.env;
        env.graph.options().branch_facts && env.func[value].op != Op::Const && env.branches.speaks_for_class(value)
    }

    fn value(&mut self, value: Value) -> Val {
        self.env.value(self.at, value)
    }

    /// `value` is not poison, and is one of `facts`.
    fn facts(&mut self, value: Value, facts: Facts, depth: u32) {
        let data = &self.env.func[value];
        if !self.may_learn_of(value) || facts.is_unknown() {
            return;
        }
        let old = self.value(value).facts;
        let facts = old.sharpened(facts);
        if facts != old {
            let same_as = self.env.graph.decided(data.ty, facts);
            self.file(value, Knowledge { facts, same_as });
        }
        // A condition may be known already through flags, or through an equal one with other operands.
        if depth < MAX_DEPTH && (facts != old || data.ty == Type::BOOL) {
            self.operands(self.env.bindings.source(value), facts, depth + 1);
        }
    }

    /// Files `knowledge` under the classes of `value`.
    fn file(&mut self, value: Value, knowledge: Knowledge) {
        let val = self.env.bindings[value].val;
        let (plain, sharp) = (self.env.graph.find(val.plain), self.env.graph.find(val.sharp));
        self.env.branches.learn_class(self.at, plain, knowledge);
        if sharp != plain {
            self.env.branches.learn_class(self.at, sharp, knowledge);
        }
        if self.env.func[value].ty.is_int() {
            consequences::spread(self.env, self.at, value);
        }
    }

    /// Passes facts about a result on to the operands.
    fn operands(&mut self, value: Value, facts: Facts, depth: u32) {
        let func = self.env.func;
        let Some(operation) = Operation::of(func, value) else {
            return self.phi_input(value, facts, depth);
        };
        if let Some(truth) = facts.as_constant()
            && let Some((op, a, b)) = condition::compare(func, value, truth.is_one())
        {
            self.compare(op, a, b, depth);
            return self.order(value, truth.is_one());
        }
        if self.learns_orders && facts == Facts::truth(false) && func[value].op == Op::ExtractValue {
            Prover::teach(self.env, self.at, |prover| prover.learn_no_overflow(value));
        }
        for (operand, facts) in condition::operands(func, operation, facts, |it| self.value(it).facts) {
            self.facts(operand, facts, depth);
        }
    }

    /// If only one input of a phi can be among `facts`, it is the one that came.
    fn phi_input(&mut self, phi: Value, facts: Facts, depth: u32) {
        let (env, func) = (&*self.env, self.env.func);
        if func[phi].op != Op::Phi || func.operands(phi).len() > MAX_INPUTS {
            return;
        }
        let Some(block) = func.block_of(phi).filter(|&block| env.loops.headed_by(block).is_none()) else { return };
        let mut possible = func.incoming(phi).filter(|&(pred, input)| {
            env.edges.is_live_edge(pred, block) && !env.bindings[input].val.facts.meet(facts).is_empty()
        });
        let (Some((pred, input)), None) = (possible.next(), possible.next()) else { return };
        self.facts(input, facts, depth);
        // The arm of `a && b` that computes `b` lies behind the test of `a`.
        if let &[above] = func.preds(pred)
            && let Some((condition, truth)) = condition::on_edge(func, above, pred)
        {
            self.facts(condition, Facts::truth(truth), depth);
        }
    }

    /// `a op b` is true.
    fn compare(&mut self, op: Op, a: Value, b: Value, depth: u32) {
        let (left, right) = (self.value(a), self.value(b));
        self.env.branches.learn_compare(self.env.graph, self.at, op, left, right);
        if op == Op::FCmp(FloatPred::Oeq) {
            self.equal_float(a, right);
            self.equal_float(b, left);
        }
        let Op::ICmp(pred) = op else { return };
        if let Some((difference, zero)) = moved_across(self.env, pred, [a, b], [left, right]) {
            self.env.branches.learn_compare(self.env.graph, self.at, op, difference, zero);
        }
        self.facts(a, Facts::satisfying(pred, right.facts), depth);
        self.facts(b, Facts::satisfying(pred.swapped(), left.facts), depth);
        // Equal pointers may differ in provenance, and equal floats in the sign of zero.
        if pred == IntPred::Eq && self.env.func[a].ty.is_int() {
            self.equal(a, b);
        }
    }

    /// A float that equals a normal number has its bits. Zeros have two signs, and denormals may be flushed.
    fn equal_float(&mut self, value: Value, other: Val) {
        let Type::Float(kind @ (FloatKind::Half | FloatKind::Float | FloatKind::Double)) = self.env.func[value].ty
        else {
            return;
        };
        let Some(Constant::Float(bits)) = self.env.graph.constant_of(other.sharp) else { return };
        let is_normal = float_class(kind, bits).is_some_and(|class| FLOAT_CLASSES[class as usize].ends_with("norm"));
        if is_normal && self.env.func[value].op != Op::Const {
            let facts = self.value(value).facts;
            self.file(value, Knowledge { facts, same_as: Some(other.sharp) });
        }
    }

    /// The compare `condition` has this truth. If it closes a circle of orders, its operands are equal:
    /// so a counter that never passes its bound leaves the loop with that value.
    fn order(&mut self, condition: Value, truth: bool) {
        let Some(compare) = Comparison::of(self.env.func, condition, truth).filter(|_| self.learns_orders) else {
            return;
        };
        let is_tight = Prover::teach(self.env, self.at, |prover| {
            prover.learn(compare);
            prover.is_tight(compare)
        });
        if is_tight == Some(true) && self.env.func[compare.a].ty.is_int() {
            self.equal(compare.a, compare.b);
        }
    }

    /// Of two equal integers, the one that is a constant, or else has the older class, stands for both.
    fn equal(&mut self, a: Value, b: Value) {
        let mut sides = [a, b].map(|value| (value, self.value(value)));
        sides.sort_by_key(|(_, val)| (!self.env.is_constant(val.sharp), val.sharp));
        let [(_, leader), (follower, val)] = sides;
        if val.sharp != leader.sharp && !self.env.is_constant(val.sharp) {
            self.file(follower, Knowledge { facts: val.facts, same_as: Some(leader.sharp) });
        }
    }
}
