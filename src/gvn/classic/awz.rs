//! Partition refinement, after Alpern, Wegman and Zadeck, "Detecting Equality of Variables in
//! Programs".
//!
//! All values with one operator start in one class, and Hopcroft's algorithm splits classes until
//! the members of each agree, operand by operand. Operators mean nothing to it: it folds no
//! constant, and does not know that `a + b` is `b + a`.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::Classes;
use super::terms::{Operator, Terms};
use crate::analysis::dom::DomTree;
use crate::gvn::{Class, Numbering};
use crate::ir::{Block, Function, Inst, Op, Type, Value};
use crate::view::is_expression;

#[derive(PartialEq, Eq, Hash)]
enum Label {
    Expression(Operator, usize),
    Phi(Block, Type),
    Alone(Value),
}

/// Each class is a run of `members`.
#[derive(Default)]
struct Partition {
    classes: Classes,
    members: Vec<Value>,
    positions: SecondaryMap<Value, usize>,
    runs: PrimaryMap<Class, Range<usize>>,
    /// The classes that may still split others.
    splitters: Vec<Class>,
}

pub fn number(func: &Function, dom: &DomTree) -> Numbering {
    let (mut terms, leaves) = Terms::new(func, dom);
    let mut labelled = IndexMap::<Label, Vec<Value>, FxBuildHasher>::default();
    for (value, _) in leaves.iter().filter(|(_, class)| class.is_some()) {
        labelled.insert(Label::Alone(value), vec![value]);
    }
    for &block in dom.preorder() {
        for inst in func.insts(block).filter(|&inst| func[inst].ty != Type::Void) {
            let label = match func[inst].op {
                Op::Phi => Label::Phi(block, func[inst].ty),
                _ if is_expression(func, inst) => {
                    Label::Expression(terms.operator(&func[inst]), func.operands(inst).len())
                }
                _ => Label::Alone(inst),
            };
            labelled.entry(label).or_default().push(inst);
        }
    }
    let mut partition = Partition::default();
    labelled.values().for_each(|members| partition.add_class(members));
    partition.refine(func, dom);
    // The order of the splits follows the order of the values, which debug records shift.
    let mut classes = leaves;
    for inst in dom.preorder().iter().flat_map(|&block| func.insts(block)) {
        if let Some(class) = partition.classes[inst].expand().filter(|_| classes[inst].is_none()) {
            let name = terms.leaf(func, inst).into();
            partition.members[partition.runs[class].clone()].iter().for_each(|&member| classes[member] = name);
        }
    }
    terms.numbering(dom, classes)
}

impl Partition {
    fn add_class(&mut self, members: &[Value]) {
        let class = self.runs.push(self.members.len()..self.members.len() + members.len());
        for &member in members {
            self.classes[member] = class.into();
            self.positions[member] = self.members.len();
            self.members.push(member);
        }
        self.splitters.push(class);
    }

    fn refine(&mut self, func: &Function, dom: &DomTree) {
        let mut users: Vec<(usize, Class, Inst)> = Vec::new();
        while let Some(splitter) = self.splitters.pop() {
            users.clear();
            for used in self.members[self.runs[splitter].clone()].iter().flat_map(|&member| func.uses(member)) {
                // A phi's operands go by their edge, in whatever order they are written.
                let position = match func[used.user].op {
                    Op::Phi => Some(dom.order.rank(func.targets(used.user)[used.index]) as usize).filter(|&it| it > 0),
                    _ => Some(used.index),
                };
                users.extend(position.zip(self.classes[used.user].expand()).map(|(at, class)| (at, class, used.user)));
            }
            users.sort_unstable();
            users.dedup();
            for at_one_position in users.chunk_by_mut(|a, b| a.0 == b.0) {
                at_one_position.iter_mut().for_each(|(_, class, user)| *class = self.classes[*user].unwrap());
                at_one_position.sort_unstable();
                for of_one_class in at_one_position.chunk_by(|a, b| a.1 == b.1) {
                    self.split(of_one_class[0].1, of_one_class.iter().map(|user| user.2));
                }
            }
        }
    }

    /// Parts `some` members from the rest. The smaller side is the new class, and the only one that
    /// has to split others for it, which makes the whole O(n log n).
    fn split(&mut self, class: Class, some: impl Iterator<Item = Value>) {
        let Range { start, end } = self.runs[class];
        let mut middle = start;
        for member in some {
            let (from, displaced) = (self.positions[member], self.members[middle]);
            self.members.swap(from, middle);
            (self.positions[displaced], self.positions[member]) = (from, middle);
            middle += 1;
        }
        if middle == end {
            return;
        }
        let (front, back) = (start..middle, middle..end);
        let (smaller, larger) = if front.len() <= back.len() { (front, back) } else { (back, front) };
        self.runs[class] = larger;
        let new = self.runs.push(smaller.clone());
        self.members[smaller].iter().for_each(|&member| self.classes[member] = new.into());
        self.splitters.push(new);
    }
}
