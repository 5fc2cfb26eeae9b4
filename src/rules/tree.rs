//! A discrimination tree over left sides, in every order of their commutative operands.
//!
//! Matching fills registers: the root's operands come first, and each operator found beneath them
//! appends its own. The tree only narrows the search. What it finds is then judged in full.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::rule::{Head, Literal, Rule, Term};
use super::{RuleId, Shape, Terms};
use crate::ir::{Constant, Flags, Op};

type Register = u8;

const MAX_LEFT_TERMS: usize = 24;
/// Each commutative operator doubles the paths of a rule.
const MAX_COMMUTATIVE: usize = 6;

/// How many nodes of the tree one search may visit. A long pattern fits a large class in
/// exponentially many ways.
pub const MAX_STEPS: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
pub struct Tree {
    roots: FxHashMap<Op, u32>,
    nodes: Vec<Node>,
}

#[derive(Serialize, Deserialize)]
struct Node {
    /// The first rule whose left side led here.
    rule: RuleId,
    leaves: Vec<Leaf>,
    /// Sorted by register, so that the operators of one term are listed once.
    edges: Vec<(Register, Test, u32)>,
}

impl Node {
    fn new(rule: RuleId) -> Node {
        Node { rule, leaves: Vec::new(), edges: Vec::new() }
    }
}

#[derive(Serialize, Deserialize)]
struct Leaf {
    rule: RuleId,
    /// The register of each term beneath the root, parents first.
    registers: SmallVec<[Register; 16]>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Test {
    Op(Op, Flags),
    /// Of the root.
    Flags(Flags),
    SameAs(Register),
    Constant,
    /// Some bit or bound is known.
    Known,
    Zero,
    One,
    Ones,
}

/// A term of the left side, and its position when they are listed parents first.
type Placed<'a> = (&'a Term, usize);

impl Tree {
    pub fn takes(rule: &Rule) -> bool {
        let mut commutative = 0;
        rule.left.walk(&mut |term| commutative += usize::from(term.op().and_then(Op::commuted).is_some()));
        rule.left.size() <= MAX_LEFT_TERMS && commutative <= MAX_COMMUTATIVE
    }

    pub fn insert(&mut self, id: RuleId, rule: &Rule) {
        let mut terms: SmallVec<[&Term; MAX_LEFT_TERMS]> = SmallVec::new();
        rule.left.walk(&mut |term| terms.push(term));
        let commutes = |term: &Term| matches!(term.head, Head::Op(op, _) if op.commuted().is_some());
        let swappable = terms.iter().enumerate().fold(0, |set, (at, term)| set | u32::from(commutes(term)) << at);
        let mut swapped = 0;
        loop {
            let (node, registers) = self.path(id, rule, terms.len(), swapped);
            let leaves = &mut self.nodes[node as usize].leaves;
            let mut own = leaves.iter().rev().take_while(|leaf| leaf.rule == id);
            if !own.any(|leaf| is_symmetry(rule, &terms[1..], &leaf.registers, &registers)) {
                leaves.push(Leaf { rule: id, registers });
            }
            // The next subset.
            swapped = swapped.wrapping_sub(swappable) & swappable;
            if swapped == 0 {
                return;
            }
        }
    }

    /// Adds the tests for the left side, with the operands exchanged at the positions in `swapped`.
    fn path(&mut self, id: RuleId, rule: &Rule, size: usize, swapped: u32) -> (u32, SmallVec<[Register; 16]>) {
        let mut queue = SmallVec::new();
        let (op, flags) = expand((&rule.left, 0), swapped, &mut queue);
        let mut node = *self.roots.entry(op).or_insert_with(|| {
            self.nodes.push(Node::new(id));
            self.nodes.len() as u32 - 1
        });
        if !flags.is_empty() {
            node = self.follow(id, node, 0, Test::Flags(flags));
        }
        let mut registers = smallvec![0; size - 1];
        for register in 0..size - 1 {
            let (term, position) = queue[register];
            registers[position - 1] = register as Register;
            let test = match term.head {
                Head::Op(..) => {
                    let (op, flags) = expand((term, position), swapped, &mut queue);
                    Test::Op(op, flags)
                }
                Head::Literal(Literal::Small(0)) => Test::Zero,
                Head::Literal(Literal::Small(1)) => Test::One,
                Head::Literal(Literal::Small(-1)) => Test::Ones,
                Head::Literal(_) => Test::Constant,
                Head::Variable(index) => match queue[..register].iter().position(|it| it.0.head == term.head) {
                    Some(first) => Test::SameAs(first as Register),
                    None if rule.variables[index].constant => Test::Constant,
                    None if rule.needs_facts_of(index) => Test::Known,
                    None => continue,
                },
            };
            node = self.follow(id, node, register as Register, test);
        }
        (node, registers)
    }

    fn follow(&mut self, id: RuleId, node: u32, register: Register, test: Test) -> u32 {
        let new = self.nodes.len() as u32;
        let edges = &mut self.nodes[node as usize].edges;
        if let Some(edge) = edges.iter().find(|edge| (edge.0, edge.1) == (register, test)) {
            return edge.2;
        }
        let key = |register, test| (register, matches!(test, Test::Op(..)));
        edges.insert(edges.partition_point(|edge| key(edge.0, edge.1) <= key(register, test)), (register, test, new));
        self.nodes.push(Node::new(id));
        new
    }

    /// Calls `found` for each rule that may match, with what stands beneath the root, parents first.
    /// If the search runs out of steps, it gives the rule that it was at.
    pub fn search<T: Terms>(
        &self,
        terms: &T,
        root: Shape<T::Id>,
        found: impl FnMut(RuleId, &[T::Id]),
    ) -> Option<RuleId> {
        let &node = self.roots.get(&root.op)?;
        let blank = [root.operands[0]; MAX_LEFT_TERMS + 2];
        let mut search = Search {
            tree: self,
            terms,
            flags: root.flags,
            registers: blank,
            ids: blank,
            found,
            steps: 0,
            stopped_at: None,
        };
        search.enter(node, 0, root);
        search.stopped_at
    }
}

/// Queues the operands of an operation, and gives the operator to look for.
fn expand<'a>(
    (term, position): Placed<'a>,
    swapped: u32,
    queue: &mut SmallVec<[Placed<'a>; MAX_LEFT_TERMS]>,
) -> (Op, Flags) {
    let Head::Op(op, flags) = term.head else { unreachable!("only operations are expanded") };
    let (first, mut next) = (queue.len(), position + 1);
    for operand in &term.operands {
        queue.push((operand, next));
        next += operand.size();
    }
    match op.commuted() {
        Some(commuted) if swapped >> position & 1 == 1 => {
            queue.swap(first, first + 1);
            (commuted, flags)
        }
        _ => (op, flags),
    }
}

/// Whether two ways to lay the left side over the same registers only rename variables in which
/// the whole rule is symmetric, so that one of them finds nothing new.
fn is_symmetry(rule: &Rule, terms: &[&Term], first: &[Register], second: &[Register]) -> bool {
    let mut renaming: SmallVec<[usize; 8]> = (0..rule.variables.len()).collect();
    for (term, register) in terms.iter().zip(first) {
        let twin = second.iter().position(|other| other == register).map(|position| terms[position]);
        if let (Head::Variable(from), Some(Term { head: Head::Variable(to), .. })) = (&term.head, twin) {
            renaming[*from] = *to;
        }
    }
    let unchanged = |term| is_renamed(term, term, &renaming);
    unchanged(&rule.left) && unchanged(&rule.right) && rule.guard.iter().all(|condition| unchanged(&condition.term))
}

/// Whether `a` with its variables renamed is `b`, up to the order of commutative operands.
fn is_renamed(a: &Term, b: &Term, renaming: &[usize]) -> bool {
    let pairs = |(a, b)| is_renamed(a, b, renaming);
    a.ty == b.ty
        && match (&a.head, &b.head) {
            (Head::Variable(from), Head::Variable(to)) => renaming[*from] == *to,
            (&Head::Op(op, flags), &Head::Op(other, other_flags)) if flags == other_flags => {
                (op == other && a.operands.iter().zip(&b.operands).all(pairs))
                    || (op.commuted() == Some(other) && a.operands.iter().rev().zip(&b.operands).all(pairs))
            }
            (a, b) => a == b,
        }
}

struct Search<'a, T: Terms, F> {
    tree: &'a Tree,
    terms: &'a T,
    flags: Flags,
    registers: [T::Id; MAX_LEFT_TERMS + 2],
    /// The registers in the order of the leaf at hand.
    ids: [T::Id; MAX_LEFT_TERMS + 2],
    found: F,
    steps: usize,
    stopped_at: Option<RuleId>,
}

impl<T: Terms, F: FnMut(RuleId, &[T::Id])> Search<'_, T, F> {
    fn enter(&mut self, node: u32, filled: usize, shape: Shape<T::Id>) {
        self.registers[filled..filled + 3].copy_from_slice(&shape.operands);
        self.visit(node, filled + usize::from(shape.arity));
    }

    fn visit(&mut self, node: u32, filled: usize) {
        let (terms, node) = (self.terms, &self.tree.nodes[node as usize]);
        self.steps += 1;
        if self.steps > MAX_STEPS {
            self.stopped_at.get_or_insert(node.rule);
            return;
        }
        for leaf in &node.leaves {
            for (position, &register) in leaf.registers.iter().enumerate() {
                self.ids[position] = self.registers[usize::from(register)];
            }
            (self.found)(leaf.rule, &self.ids[..leaf.registers.len()]);
        }
        for edges in node.edges.chunk_by(|a, b| a.0 == b.0) {
            let id = self.registers[usize::from(edges[0].0)];
            if let Test::Op(..) = edges[0].1 {
                self.descend(id, edges, filled);
                continue;
            }
            let constant = terms.constant(id);
            let int = constant.and_then(Constant::as_int);
            for (index, &(_, test, next)) in edges.iter().enumerate() {
                let passed = match test {
                    // These come last. Looking into a constant would find nothing that folding does not.
                    Test::Op(..) => {
                        if int.is_none() {
                            self.descend(id, &edges[index..], filled);
                        }
                        break;
                    }
                    Test::Flags(flags) => self.flags.contains(flags),
                    Test::SameAs(other) => terms.same(id, self.registers[usize::from(other)]),
                    Test::Constant => constant.is_some(),
                    Test::Known => int.is_some() || !terms.facts(id).is_unknown(),
                    Test::Zero => int.map_or(matches!(constant, Some(Constant::Zero)), |int| int.is_zero()),
                    Test::One => int.is_some_and(|int| int.is_one()),
                    Test::Ones => int.is_some_and(|int| int.is_ones()),
                };
                if passed {
                    self.visit(next, filled);
                }
            }
        }
    }

    fn descend(&mut self, id: T::Id, edges: &[(Register, Test, u32)], filled: usize) {
        for shape in self.terms.shapes(id) {
            for &(_, test, next) in edges {
                if matches!(test, Test::Op(op, flags) if op == shape.op && shape.flags.contains(flags)) {
                    self.enter(next, filled, shape);
                }
            }
        }
    }
}
