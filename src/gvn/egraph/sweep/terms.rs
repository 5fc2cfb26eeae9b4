//! Classes as terms over integer variables, which can be both evaluated and given to the solver.
//!
//! An address is an integer here. Whatever has no such meaning, as a load or a float, is a variable,
//! so that what is proved holds for every value that it could have.

use std::fmt::Write;

use cranelift_entity::{EntitySet, PrimaryMap, entity_impl};
use egg::{Id, Language};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::facts::Facts;
use crate::gvn::egraph::graph::{Graph, Head, Node};
use crate::ir::{BinOp, CastOp, Flags, Int, IntPred, Op, Type};
use crate::prove::encode;
use crate::semantics::{self, Outcome};

/// Wider integers are not looked into.
const MAX_WIDTH: u32 = 128;
/// A term that would be higher is a variable.
const MAX_HEIGHT: u32 = 96;
/// How many of its variables a term remembers, the latest first.
const MAX_SUPPORT: usize = 16;

/// A term is numbered after its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);
entity_impl!(Term, "t");

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Kind {
    Variable,
    Constant(Int),
    /// By its total meaning.
    Operation(Op),
    /// Whether this operation, with a result of this width, makes no poison.
    Keeps(Op, Flags, u32),
}

pub struct TermData {
    pub kind: Kind,
    pub width: u32,
    pub operands: SmallVec<[Term; 3]>,
    /// Variables beneath it, which tell whether it has to do with another term.
    pub support: SmallVec<[Term; 4]>,
    height: u32,
}

#[derive(Default)]
pub struct Terms {
    data: PrimaryMap<Term, TermData>,
    numbers: FxHashMap<(Kind, u32, SmallVec<[Term; 3]>), Term>,
    of_class: FxHashMap<Id, Term>,
    /// Which edge each of the graph's choices took, where no condition tells.
    selectors: FxHashMap<(u32, usize), Term>,
}

impl std::ops::Index<Term> for Terms {
    type Output = TermData;

    fn index(&self, term: Term) -> &TermData {
        &self.data[term]
    }
}

/// Making terms.
impl Terms {
    /// `None` unless the class is an integer or an address.
    pub fn class(&mut self, graph: &Graph, class: Id) -> Option<Term> {
        self.class_within(graph, class, MAX_HEIGHT)
    }

    fn class_within(&mut self, graph: &Graph, class: Id, depth: u32) -> Option<Term> {
        let data = graph.data(class);
        let width = match data.ty {
            Type::Int(width) if width <= MAX_WIDTH => width,
            Type::PTR => graph.index_width(Type::PTR).filter(|&width| width == data.facts.width())?,
            _ => return None,
        };
        if let Some(int) = graph.int_of(class).cloned().or_else(|| data.facts.as_constant()) {
            return Some(self.constant(int));
        }
        if let Some(&known) = self.of_class.get(&graph.find(class)) {
            return Some(known);
        }
        // Any node of the class would do. The children of this one are older, so the descent ends.
        let spelled = depth.checked_sub(1).and_then(|depth| self.node(graph, graph.node(class), width, depth));
        let term = spelled.filter(|&term| self[term].height < MAX_HEIGHT).unwrap_or_else(|| self.variable(width));
        Some(*self.of_class.entry(graph.find(class)).or_insert(term))
    }

    fn node(&mut self, graph: &Graph, node: &Node, width: u32, depth: u32) -> Option<Term> {
        if !matches!(node.head, Head::Op(_) | Head::Phi(_)) {
            return None;
        }
        let operands: Option<SmallVec<[Term; 3]>> =
            node.children().iter().map(|&child| self.class_within(graph, child, depth)).collect();
        match (node.head, &operands?[..]) {
            (Head::Phi(choice), inputs) => self.phi(graph, choice, inputs, depth),
            (Head::Op(Op::Gep), &[pointer, index, size]) => {
                let bytes = self.operation(Op::Binary(BinOp::Mul), width, &[index, size]);
                Some(self.operation(Op::Binary(BinOp::Add), width, &[pointer, bytes]))
            }
            (Head::Op(Op::Cast(CastOp::PtrToInt)), &[address]) => (self[address].width == width).then_some(address),
            (Head::Op(op), operands) if op == Op::Select || node.ty.is_int() => {
                // Only an operation that both the evaluator and the solver know.
                let zeros: SmallVec<[Int; 3]> =
                    operands.iter().map(|&operand| Int::zero(self[operand].width)).collect();
                semantics::integer_operation(op, width, &zeros)?;
                Some(self.operation(op, width, operands))
            }
            _ => None,
        }
    }

    fn phi(&mut self, graph: &Graph, choice: u32, inputs: &[Term], depth: u32) -> Option<Term> {
        let (&last, others) = inputs.split_last()?;
        let condition = graph.choice(choice).condition.filter(|_| inputs.len() == 2);
        let mut picked = last;
        for (edge, &input) in others.iter().enumerate().rev() {
            let is_taken = match condition {
                Some(condition) => self.class_within(graph, condition, depth)?,
                None => self.selector(choice, edge),
            };
            picked = self.operation(Op::Select, self[last].width, &[is_taken, input, picked]);
        }
        Some(picked)
    }

    fn selector(&mut self, choice: u32, edge: usize) -> Term {
        let known = self.selectors.get(&(choice, edge)).copied();
        let selector = known.unwrap_or_else(|| self.variable(1));
        *self.selectors.entry((choice, edge)).or_insert(selector)
    }

    pub fn constant(&mut self, int: Int) -> Term {
        let width = int.width();
        self.intern(Kind::Constant(int), width, &[])
    }

    pub fn operation(&mut self, op: Op, width: u32, operands: &[Term]) -> Term {
        self.intern(Kind::Operation(op), width, operands)
    }

    pub fn compare(&mut self, pred: IntPred, term: Term, bound: Int) -> Term {
        let bound = self.constant(bound);
        self.operation(Op::ICmp(pred), 1, &[term, bound])
    }

    /// The condition that `op` makes no poison.
    pub fn keeps(&mut self, op: Op, flags: Flags, width: u32, operands: &[Term]) -> Term {
        self.intern(Kind::Keeps(op, flags, width), 1, operands)
    }

    /// The conditions that `term` is one of `facts`.
    pub fn within(&mut self, term: Term, facts: Facts) -> SmallVec<[Term; 2]> {
        let mut conditions = SmallVec::new();
        if facts.is_unknown() || facts.is_empty() || facts.width() != self[term].width {
            return conditions;
        }
        if let Some((first, span)) = facts.span() {
            let first = self.constant(first);
            let above = self.operation(Op::Binary(BinOp::Sub), facts.width(), &[term, first]);
            conditions.push(self.compare(IntPred::Ule, above, span));
        }
        if facts.known_bit_count() > 0 {
            let known = self.constant(facts.known_zeros().or(&facts.known_ones()));
            let bits = self.operation(Op::Binary(BinOp::And), facts.width(), &[term, known]);
            conditions.push(self.compare(IntPred::Eq, bits, facts.known_ones()));
        }
        conditions
    }

    fn variable(&mut self, width: u32) -> Term {
        let support = SmallVec::from_slice(&[self.data.next_key()]);
        self.data.push(TermData { kind: Kind::Variable, width, operands: SmallVec::new(), support, height: 0 })
    }

    fn intern(&mut self, kind: Kind, width: u32, operands: &[Term]) -> Term {
        let data = &mut self.data;
        *self.numbers.entry((kind.clone(), width, operands.into())).or_insert_with(|| {
            let mut support: SmallVec<_> = operands.iter().flat_map(|&it| data[it].support.iter().copied()).collect();
            support.sort_unstable_by(|a: &Term, b| b.cmp(a));
            support.dedup();
            support.truncate(MAX_SUPPORT);
            let height = operands.iter().map(|&operand| data[operand].height + 1).max().unwrap_or(0);
            data.push(TermData { kind, width, operands: operands.into(), support, height })
        })
    }
}

/// Reading terms.
impl Terms {
    /// `roots` and all beneath them, operands first.
    pub fn cone(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let (mut seen, mut cone, mut waiting) = (EntitySet::new(), Vec::new(), Vec::from_iter(roots));
        while let Some(term) = waiting.pop() {
            if seen.insert(term) {
                cone.push(term);
                waiting.extend(&self[term].operands);
            }
        }
        cone.sort_unstable();
        cone
    }

    /// The value of a term that is no variable, given those of its operands.
    pub fn evaluate(&self, term: Term, operands: &[Int]) -> Int {
        let value = match self[term].kind {
            Kind::Variable => None,
            Kind::Constant(ref int) => Some(int.clone()),
            Kind::Operation(op) => semantics::integer_operation(op, self[term].width, operands),
            Kind::Keeps(op, flags, width) => {
                let (from, operands) = (Type::Int(operands[0].width()), Vec::from_iter(operands));
                let outcome = semantics::apply(op, flags, from, Type::Int(width), &operands);
                outcome.map(|outcome| Int::bool(outcome != Outcome::Poison))
            }
        };
        value.expect("a term is made only of operations on integers")
    }

    /// SMT-LIB that names each term of `cone`, and asserts `conditions`.
    pub fn formula(&self, cone: &[Term], conditions: &[Term]) -> String {
        let mut text = String::new();
        for &term in cone {
            _ = writeln!(text, "(declare-const {term} (_ BitVec {}))", self[term].width);
            if let Some(definition) = self.definition(term) {
                _ = writeln!(text, "(assert (= {term} {definition}))");
            }
        }
        for condition in conditions {
            _ = writeln!(text, "(assert {})", encode::is_set(&condition.to_string()));
        }
        text
    }

    fn definition(&self, term: Term) -> Option<String> {
        let TermData { kind, width, operands, .. } = &self[term];
        let names: Vec<String> = operands.iter().map(Term::to_string).collect();
        let names: Vec<&str> = names.iter().map(String::as_str).collect();
        let from = || Type::Int(self[operands[0]].width);
        match *kind {
            Kind::Variable => None,
            Kind::Constant(ref int) => Some(encode::constant(int)),
            Kind::Operation(op) => encode::operation(op, from(), Type::Int(*width), &names),
            Kind::Keeps(op, flags, width) => {
                let result = encode::operation(op, from(), Type::Int(width), &names)?;
                let makes_poison = encode::makes_poison(op, flags, from(), Type::Int(width), &names, &result);
                Some(encode::bit(&format!("(not {makes_poison})")))
            }
        }
    }
}
