//! Which edges a branch can take, and what each of them tells.
//!
//! A branch on poison is undefined. So past it, the condition and all that would have poisoned it
//! truly have the bits of their classes, and what is learnt can be filed under those.

use egg::Id;
use rustc_hash::FxHashMap;

use super::scope::{Knowledge, Pair};
use super::values::{Operation, sharpened};
use super::{Val, Walk};
use crate::facts::Facts;
use crate::gvn::egraph::graph::nonzero;
use crate::ir::{BinOp, Block, CastOp, Flags, Int, IntPred, Op, Type, Value};

/// How far beneath a condition its consequences are followed.
const MAX_DEPTH: u32 = 6;

/// For each edge of a switch, the values that take it.
pub type Cases = FxHashMap<(Block, Block), Facts>;

/// The ways in which two values can compare so that `op` is true. Floats are equal, greater, less
/// or unordered. Integers are equal, or else less or greater as signed and as unsigned.
fn ways(op: Op) -> Option<u8> {
    use IntPred::*;
    const EQUAL: u8 = 1;
    Some(match op {
        Op::FCmp(pred) => pred as u8,
        Op::ICmp(Eq) => EQUAL,
        Op::ICmp(Slt) => 0b00110,
        Op::ICmp(Sgt) => 0b11000,
        Op::ICmp(Ult) => 0b01010,
        Op::ICmp(Ugt) => 0b10100,
        Op::ICmp(pred) => !ways(Op::ICmp(pred.negated()))? & 0b11111,
        _ => return None,
    })
}

/// The ways of two integers with the same sign.
const SAME_SIGN: u8 = 0b10011;

impl Walk<'_, '_> {
    /// Decides which edges out of `block` may be taken.
    pub(super) fn leave(&mut self, block: Block) {
        let func = self.func;
        let (end, succs) = (func.terminator(block), func.succs(block));
        if !matches!(func[end].op, Op::Branch | Op::Switch) {
            return;
        }
        let value = self.here(func.operand(end, 0));
        let known = self.graph.int_of(value.sharp).cloned();
        if func[end].op == Op::Branch {
            let taken = known.map(|truth| succs[usize::from(truth.is_zero())]);
            return succs.iter().for_each(|&succ| self.set_edge(block, succ, taken.is_none_or(|taken| taken == succ)));
        }
        succs.iter().for_each(|&succ| _ = self.cases.remove(&(block, succ)));
        let (mut rest, mut possible) = (value.facts, 0u64);
        for (&case, &succ) in func.operands(end).iter().zip(succs).skip(1) {
            let case = func.as_int(case).expect("a case is an integer");
            let facts = Facts::constant(case);
            if known.as_ref().map_or_else(|| value.facts.contains(&facts), |known| known == case) {
                self.cases.entry((block, succ)).and_modify(|old| *old = old.join(facts)).or_insert(facts);
                rest = rest.excluding(case);
                possible += 1;
            }
        }
        let free_bits = value.facts.width() - value.facts.known_bit_count();
        let is_covered =
            if known.is_some() { possible > 0 } else { rest.is_empty() || possible.unbounded_shr(free_bits) > 0 };
        if !is_covered {
            self.cases.entry((block, succs[0])).and_modify(|old| *old = old.join(rest)).or_insert(rest);
        }
        succs.iter().for_each(|&succ| self.set_edge(block, succ, self.cases.contains_key(&(block, succ))));
    }

    fn set_edge(&mut self, from: Block, to: Block, is_live: bool) {
        if !is_live {
            self.numbering.dead_edges.insert((from, to));
        } else if !self.numbering.dead_edges.is_empty() {
            self.numbering.dead_edges.remove(&(from, to));
        }
    }

    /// Learns, for the current block, what taking this edge means.
    pub(super) fn assume_edge(&mut self, from: Block, to: Block) {
        let end = self.func.terminator(from);
        match (self.func[end].op, self.func.targets(end)) {
            (Op::Branch, &[then, otherwise]) if then != otherwise => {
                self.assume_truth(self.func.operand(end, 0), to == then);
            }
            (Op::Switch, targets) if self.cases[&(from, to)].width() > 64 => {
                // Facts do not reach this far, but a case that has the edge to itself is an equality.
                let (value, mut edges) =
                    (self.func.operand(end, 0), (0..targets.len()).filter(|&at| targets[at] == to));
                if let (Some(case @ 1..), None, true) = (edges.next(), edges.next(), self.graph.options().branch_facts)
                {
                    let Val { plain, facts, .. } = self.defined(self.func.operand(end, case));
                    self.learn(value, Knowledge { facts, same_as: Some(plain) });
                }
            }
            (Op::Switch, _) => self.assume(self.func.operand(end, 0), self.cases[&(from, to)], 0),
            _ => {}
        }
    }

    pub(super) fn assume_truth(&mut self, condition: Value, truth: bool) {
        self.assume(condition, Facts::constant(&Int::bool(truth)), 0);
    }

    /// A pointer that has been read or written through is not null.
    pub(super) fn assume_valid(&mut self, mut pointer: Value) {
        let func = self.func;
        for _ in 0..MAX_DEPTH {
            if func[pointer].op != Op::Gep || !func[pointer].flags.contains(Flags::INBOUNDS) {
                break;
            }
            pointer = func.operand(pointer, 0);
        }
        let facts = self.binding(pointer).val.facts;
        if func[pointer].ty == Type::PTR && facts.is_unknown() && self.null_is_invalid() {
            self.assume(pointer, nonzero(facts.width()), MAX_DEPTH);
        }
    }

    /// Learns that `value` is not poison and is one of `facts`.
    fn assume(&mut self, value: Value, facts: Facts, depth: u32) {
        if !self.graph.options().branch_facts || facts.is_unknown() || self.func[value].op == Op::Const {
            return;
        }
        let old = self.here(value).facts;
        let facts = sharpened(old, facts);
        if facts != old {
            let same_as = self.graph.decided(self.func[value].ty, facts);
            self.learn(value, Knowledge { facts, same_as });
        }
        // A condition may be known through its class, and what lies beneath it not yet.
        if depth < MAX_DEPTH && (facts != old || depth > 0 && self.func[value].ty == Type::BOOL) {
            self.assume_beneath(self.source(value), facts, depth + 1);
        }
    }

    fn learn(&mut self, value: Value, new: Knowledge) {
        let val = self.binding(value).val;
        let (plain, sharp) = (self.graph.find(val.plain), self.graph.find(val.sharp));
        for class in [Some(plain), (sharp != plain).then_some(sharp)].into_iter().flatten() {
            let old = self.scope.class(self.at, class);
            let same_as = new.same_as.or(old.and_then(|old| old.value.same_as));
            self.scope.learn_class(self.at, class, Knowledge { same_as, ..new });
        }
    }

    /// Passes facts about a result on to the operands.
    fn assume_beneath(&mut self, value: Value, facts: Facts, depth: u32) {
        let Some(Operation { op, flags, operands }) = Operation::of(self.func, value) else {
            return self.assume_input(value, facts, depth);
        };
        let apply = |op, width, operands: &[Facts]| Facts::transfer(op, Flags::empty(), width, operands);
        let truth = facts.as_constant().map(|truth| truth.is_one());
        match (op, operands) {
            (Op::ICmp(_) | Op::FCmp(_), &[a, b]) if let Some(truth) = truth => {
                self.assume_compare(op, truth, a, b, depth)
            }
            (Op::Select, &[condition, a, b]) => {
                let [first, second] = [a, b].map(|arm| !self.here(arm).facts.meet(facts).is_empty());
                if first != second {
                    self.assume(condition, Facts::constant(&Int::bool(first)), depth);
                    self.assume(if first { a } else { b }, facts, depth);
                }
            }
            (Op::Cast(cast), &[source]) if let Some(width) = self.func[source].ty.int_width() => match cast {
                CastOp::ZExt | CastOp::SExt => {
                    self.assume(source, apply(Op::Cast(CastOp::Trunc), width, &[facts]), depth)
                }
                CastOp::Trunc if flags.contains(Flags::NUW) => {
                    self.assume(source, apply(Op::Cast(CastOp::ZExt), width, &[facts]), depth);
                }
                _ => {}
            },
            (Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor | BinOp::Add | BinOp::Sub)), &[a, b]) => {
                let binary = |op, a, b| apply(Op::Binary(op), facts.width(), &[a, b]);
                let with_bits = |zeros: Int, ones: Int| {
                    let cleared = binary(BinOp::And, Facts::unknown(facts.width()), Facts::constant(&zeros.not()));
                    binary(BinOp::Or, cleared, Facts::constant(&ones))
                };
                let (zeros, ones) = (facts.known_zeros(), facts.known_ones());
                for (index, (own, other)) in [(a, b), (b, a)].into_iter().enumerate() {
                    if self.func[own].op == Op::Const {
                        continue;
                    }
                    let other = self.here(other).facts;
                    let implied = match op {
                        BinOp::And => with_bits(zeros.and(&other.known_ones()), ones.clone()),
                        BinOp::Or => with_bits(zeros.clone(), ones.and(&other.known_zeros())),
                        BinOp::Xor => binary(BinOp::Xor, facts, other),
                        BinOp::Add => binary(BinOp::Sub, facts, other),
                        _ if index == 0 => binary(BinOp::Add, facts, other),
                        _ => binary(BinOp::Sub, other, facts),
                    };
                    self.assume(own, implied, depth);
                }
            }
            _ => {}
        }
    }

    /// If only one input of a phi can be among `facts`, it is the one that came.
    fn assume_input(&mut self, phi: Value, facts: Facts, depth: u32) {
        let func = self.func;
        let block = func.block_of(phi).filter(|_| func[phi].op == Op::Phi && func.operands(phi).len() <= 8);
        let Some(block) = block.filter(|&block| self.loops.headed_by(block).is_none()) else { return };
        let mut possible = func.incoming(phi).filter(|&(pred, input)| {
            self.numbering.is_live_edge(pred, block) && !self.binding(input).val.facts.meet(facts).is_empty()
        });
        if let (Some((pred, input)), None) = (possible.next(), possible.next()) {
            self.assume(input, facts, depth);
            // The arm of `a && b` that computes `b` lies behind the test of `a`.
            if let &[above] = func.preds(pred)
                && func[func.terminator(above)].op == Op::Branch
            {
                let truth = Facts::constant(&Int::bool(func.succs(above)[0] == pred));
                self.assume(func.operand(func.terminator(above), 0), truth, depth);
            }
        }
    }

    fn assume_compare(&mut self, op: Op, truth: bool, a: Value, b: Value, depth: u32) {
        let op = match op {
            Op::ICmp(pred) if !truth => Op::ICmp(pred.negated()),
            Op::FCmp(pred) if !truth => Op::FCmp(pred.negated()),
            op => op,
        };
        let (left, right) = (self.here(a), self.here(b));
        for (key, ways) in self.order_keys(op, left, right) {
            self.scope.limit_order(self.at, key, ways);
        }
        let Op::ICmp(pred) = op else { return };
        self.assume(a, Facts::satisfying(pred, right.facts), depth);
        self.assume(b, Facts::satisfying(pred.swapped(), left.facts), depth);
        // Equal pointers may differ in provenance, and equal floats in the sign of zero.
        if pred == IntPred::Eq && self.func[a].ty.is_int() {
            let (left, right) = (self.here(a), self.here(b));
            let age = |val: Val| (self.graph.data(val.sharp).constant.is_none(), val.sharp);
            let (younger, val, older) = if age(left) > age(right) { (a, left, right) } else { (b, right, left) };
            if left.sharp != right.sharp && age(val).0 {
                self.learn(younger, Knowledge { facts: val.facts, same_as: Some(older.sharp) });
            }
        }
    }

    /// The one or two pairs of classes that a compare is about, each with the ways that make it true.
    pub(super) fn order_keys(&self, op: Op, a: Val, b: Val) -> impl Iterator<Item = (Pair, u8)> + use<> {
        let key = |a: Id, b: Id| Some(if a <= b { ((a, b), ways(op)?) } else { ((b, a), ways(op.commuted()?)?) });
        let [plain, sharp] =
            [(a.plain, b.plain), (a.sharp, b.sharp)].map(|(a, b)| key(self.graph.find(a), self.graph.find(b)));
        plain.into_iter().chain(sharp.filter(|_| sharp != plain))
    }

    /// The answer to a compare, if earlier ones of the same operands settle it.
    pub(super) fn known_order(&self, op: Op, operands: &[Val]) -> Option<bool> {
        let (Op::ICmp(_) | Op::FCmp(_), &[a, b]) = (op, operands) else { return None };
        self.order_keys(op, a, b).find_map(|(key, ways)| {
            let mut possible = self.scope.order(self.at, key)?.value;
            if Facts::flags_implied(op, &[a.facts, b.facts]).contains(Flags::SAMESIGN) {
                possible &= SAME_SIGN;
            }
            (possible & ways == 0 || possible & !ways == 0).then_some(possible & ways != 0)
        })
    }
}
