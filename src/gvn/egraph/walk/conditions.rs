//! What taking an edge, passing an `llvm.assume` or accessing memory tells.
//!
//! A branch on poison is undefined. So past it, the condition and all that would have poisoned it
//! truly have the bits of their classes, and what is learnt can be filed under those.

use super::Val;
use super::branches::Knowledge;
use super::env::Env;
use super::operations::Operation;
use crate::facts::Facts;
use crate::gvn::egraph::graph::nonzero;
use crate::ir::{BinOp, Block, CastOp, Flags, Inst, Int, IntPred, Op, Type, Value};

/// How far beneath a condition its consequences are followed.
const MAX_DEPTH: u32 = 6;
/// A phi with more inputs is not searched for the one that came.
const MAX_INPUTS: usize = 8;

/// Files facts that hold from the block `at` on.
pub struct Learner<'e, 'a, 'r> {
    env: &'e mut Env<'a, 'r>,
    at: Block,
}

/// Asks `question` at the end of `from`, with what the edge to `to` tells added for that time.
pub fn on_edge<T>(env: &mut Env, from: Block, to: Block, question: impl FnOnce(&mut Env) -> T) -> T {
    let mark = env.branches.mark();
    Learner::new(env, from).edge(from, to);
    let answer = question(env);
    env.branches.rewind(mark);
    answer
}

impl<'e, 'a, 'r> Learner<'e, 'a, 'r> {
    pub fn new(env: &'e mut Env<'a, 'r>, at: Block) -> Self {
        Learner { env, at }
    }

    /// This edge has been taken.
    pub fn edge(&mut self, from: Block, to: Block) {
        let func = self.env.func;
        let end = func.terminator(from);
        match (func[end].op, func.targets(end)) {
            (Op::Branch, &[then, otherwise]) if then != otherwise => self.truth(func.operand(end, 0), to == then),
            (Op::Switch, _) => match self.env.edges.cases(from, to) {
                cases if cases.width() > 64 => self.wide_case(end, to),
                cases => self.facts(func.operand(end, 0), cases, 0),
            },
            _ => {}
        }
    }

    /// `condition` is `truth`, and is not poison.
    pub fn truth(&mut self, condition: Value, truth: bool) {
        self.facts(condition, Facts::constant(&Int::bool(truth)), 0);
    }

    /// This load or store has run, so its pointer is not null.
    pub fn access(&mut self, access: Inst) {
        let func = self.env.func;
        let mut pointer = func.operand(access, func.operands(access).len() - 1);
        for _ in 0..MAX_DEPTH {
            if func[pointer].op != Op::Gep || !func[pointer].flags.contains(Flags::INBOUNDS) {
                break;
            }
            pointer = func.operand(pointer, 0);
        }
        let facts = self.env.bindings[pointer].val.facts;
        if func[pointer].ty == Type::PTR && facts.is_unknown() && self.env.null_is_invalid() {
            self.facts(pointer, nonzero(facts.width()), MAX_DEPTH);
        }
    }

    /// Facts stop at 64 bits, but a case that has the edge to itself is an equality at any width.
    fn wide_case(&mut self, switch: Inst, to: Block) {
        let func = self.env.func;
        let mut edges = func.targets(switch).iter().enumerate().filter(|&(_, &target)| target == to);
        if let (Some((case @ 1.., _)), None) = (edges.next(), edges.next())
            && self.env.graph.options().branch_facts
        {
            let Val { plain, facts, .. } = self.env.defined(func.operand(switch, case));
            self.file(func.operand(switch, 0), Knowledge { facts, same_as: Some(plain) });
        }
    }

    fn value(&mut self, value: Value) -> Val {
        self.env.value(self.at, value)
    }

    /// `value` is not poison, and is one of `facts`.
    fn facts(&mut self, value: Value, facts: Facts, depth: u32) {
        let data = &self.env.func[value];
        if !self.env.graph.options().branch_facts || facts.is_unknown() || data.op == Op::Const {
            return;
        }
        let old = self.value(value).facts;
        let facts = old.sharpened(facts);
        if facts != old {
            let same_as = self.env.graph.decided(data.ty, facts);
            self.file(value, Knowledge { facts, same_as });
        }
        // An inner condition may be known already through an equal one with other operands.
        let is_inner_condition = depth > 0 && data.ty == Type::BOOL;
        if depth < MAX_DEPTH && (facts != old || is_inner_condition) {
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
    }

    /// Passes facts about a result on to the operands.
    fn operands(&mut self, value: Value, facts: Facts, depth: u32) {
        let func = self.env.func;
        let Some(Operation { op, flags, operands }) = Operation::of(func, value) else {
            return self.phi_input(value, facts, depth);
        };
        let truth = facts.as_constant().map(|truth| truth.is_one());
        match (op, operands) {
            (Op::ICmp(_) | Op::FCmp(_), &[a, b]) if let Some(truth) = truth => self.compare(op, truth, a, b, depth),
            (Op::Select, &[condition, a, b]) => {
                let [may_be_a, may_be_b] = [a, b].map(|arm| !self.value(arm).facts.meet(facts).is_empty());
                if may_be_a != may_be_b {
                    self.facts(condition, Facts::constant(&Int::bool(may_be_a)), depth);
                    self.facts(if may_be_a { a } else { b }, facts, depth);
                }
            }
            (Op::Cast(cast), &[source]) if let Some(width) = func[source].ty.int_width() => {
                let inverse = match cast {
                    CastOp::ZExt | CastOp::SExt => CastOp::Trunc,
                    CastOp::Trunc if flags.contains(Flags::NUW) => CastOp::ZExt,
                    _ => return,
                };
                self.facts(source, Facts::transfer(Op::Cast(inverse), Flags::empty(), width, &[facts]), depth);
            }
            (Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor | BinOp::Add | BinOp::Sub)), &[a, b]) => {
                for (is_first, own, other) in [(true, a, b), (false, b, a)] {
                    if func[own].op != Op::Const {
                        let other = self.value(other).facts;
                        self.facts(own, operand_facts(op, facts, other, is_first), depth);
                    }
                }
            }
            _ => {}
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
            && func[func.terminator(above)].op == Op::Branch
        {
            let truth = Facts::constant(&Int::bool(func.succs(above)[0] == pred));
            self.facts(func.operand(func.terminator(above), 0), truth, depth);
        }
    }

    fn compare(&mut self, op: Op, truth: bool, a: Value, b: Value, depth: u32) {
        let op = match op {
            Op::ICmp(pred) if !truth => Op::ICmp(pred.negated()),
            Op::FCmp(pred) if !truth => Op::FCmp(pred.negated()),
            op => op,
        };
        let (left, right) = (self.value(a), self.value(b));
        self.env.branches.learn_compare(self.env.graph, self.at, op, left, right);
        let Op::ICmp(pred) = op else { return };
        self.facts(a, Facts::satisfying(pred, right.facts), depth);
        self.facts(b, Facts::satisfying(pred.swapped(), left.facts), depth);
        // Equal pointers may differ in provenance, and equal floats in the sign of zero.
        if pred == IntPred::Eq && self.env.func[a].ty.is_int() {
            self.equal(a, b);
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

/// What one operand of a bitwise operation, a sum or a difference is, given the result and the other operand.
fn operand_facts(op: BinOp, result: Facts, other: Facts, is_first: bool) -> Facts {
    let binary = |op, a, b| Facts::transfer(Op::Binary(op), Flags::empty(), result.width(), &[a, b]);
    let with_bits = |zeros: Int, ones: Int| {
        let cleared = binary(BinOp::And, Facts::unknown(result.width()), Facts::constant(&zeros.not()));
        binary(BinOp::Or, cleared, Facts::constant(&ones))
    };
    match op {
        BinOp::And => with_bits(result.known_zeros().and(&other.known_ones()), result.known_ones()),
        BinOp::Or => with_bits(result.known_zeros(), result.known_ones().and(&other.known_zeros())),
        BinOp::Xor => binary(BinOp::Xor, result, other),
        BinOp::Add => binary(BinOp::Sub, result, other),
        BinOp::Sub if is_first => binary(BinOp::Add, result, other),
        BinOp::Sub => binary(BinOp::Sub, other, result),
        _ => Facts::unknown(result.width()),
    }
}
