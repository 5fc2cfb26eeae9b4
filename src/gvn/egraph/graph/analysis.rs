//! What is known of each class, whatever its leaves are, and the record of why classes merged.

use std::cell::RefCell;
use std::sync::Arc;

use egg::{DidMerge, Id, Justification, Language};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Head, Node};
use crate::facts::{Facts, null};
use crate::ir::{CastOp, Constant, Context, Flags, Int, Op, Type};
use crate::rules::RuleId;

pub type EGraph = egg::EGraph<Node, Analysis>;

#[derive(Clone, Copy, Debug)]
pub struct Data {
    pub ty: Type,
    /// Of a pointer, they describe its address.
    pub facts: Facts,
    pub constant: Option<u32>,
    /// Its place in the table of normal forms.
    pub form: Option<u32>,
    /// Whether the node that it is numbered after is its only one.
    pub is_alone: bool,
    pub has_phi: bool,
}

impl Data {
    /// Rules ask only about integers.
    pub fn integer_facts(&self) -> Facts {
        if self.ty.is_int() { self.facts } else { Facts::unknown(0) }
    }
}

/// Why two nodes are equal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reason {
    #[default]
    Congruence,
    Rule(RuleId),
    Folding,
    Facts,
    NormalForm,
    ThroughPhi,
    Diamond,
    PartOfLoad,
}

#[derive(Default)]
pub struct Merges {
    /// The reason for the union that is under way.
    pub reason: Reason,
    pub log: Vec<(Id, Id, Reason)>,
    /// Nodes above a class that has changed, which rules may now match.
    pub dirty: Vec<Id>,
    /// Whether some nodes may have become congruent since the last rebuild.
    pub tangled: bool,
}

pub struct Analysis {
    pub ctx: Arc<Context>,
    pub constants: IndexSet<(Type, Constant), FxBuildHasher>,
    /// A copy of each class's data. egg keeps it in a hash table, and it is read far more than written.
    pub data: Vec<Data>,
    /// See [`Options::class_nodes`](crate::gvn::egraph::Options).
    pub class_nodes: usize,
    pub merges: RefCell<Merges>,
    /// The length of the log when a class first had no possible value. Some rule is then false.
    pub clash: Option<usize>,
}

impl Analysis {
    pub fn new(ctx: Arc<Context>, class_nodes: usize) -> Analysis {
        Analysis {
            ctx,
            constants: IndexSet::default(),
            data: Vec::new(),
            class_nodes,
            merges: RefCell::default(),
            clash: None,
        }
    }

    pub fn constant_node(&mut self, ty: Type, constant: Constant) -> Node {
        Node::new(Head::Constant(self.constants.insert_full((ty, constant)).0 as u32), ty, &[])
    }

    /// The width in which facts about a value of this type are kept.
    pub fn width(&self, ty: Type) -> u32 {
        match ty {
            Type::Int(width) => width,
            Type::PTR => self.ctx.layout.pointer(0).bits,
            _ => 0,
        }
    }

    fn of_constant(&self, data: Data, index: u32) -> Data {
        let constant = &self.constants[index as usize].1;
        let facts = match (data.ty, constant) {
            (_, Constant::Int(int)) => Facts::constant(int),
            (Type::PTR, Constant::Zero) => Facts::constant(&Int::zero(data.facts.width())),
            (Type::PTR, &Constant::Global(global)) if null::is_never_at(&self.ctx.globals[global]) => {
                null::nonzero(data.facts.width())
            }
            (Type::PTR, Constant::Expr(expr))
                if let (Op::Cast(CastOp::IntToPtr), [(_, Constant::Int(address))]) = (expr.op, &expr.operands[..]) =>
            {
                Facts::constant(&address.zext_or_trunc(data.facts.width()))
            }
            _ if constant.has_undef() || constant.may_be_poison() => return data,
            _ => data.facts,
        };
        Data { facts, constant: Some(index), ..data }
    }
}

impl egg::Analysis<Node> for Analysis {
    type Data = Data;

    fn make(egraph: &mut EGraph, node: &Node, _: Id) -> Data {
        let width = egraph.analysis.width(node.ty);
        let (facts, has_phi) = (Facts::unknown(width), matches!(node.head, Head::Phi(_)));
        let unknown = Data { ty: node.ty, facts, constant: None, form: None, is_alone: true, has_phi };
        let mut operands =
            node.children().iter().map(|&child| egraph.analysis.data[usize::from(egraph.find(child))].facts);
        let facts = match node.head {
            Head::Constant(index) => return egraph.analysis.of_constant(unknown, index),
            Head::Op(op) if node.ty.is_int() => {
                let facts: [Facts; 3] = std::array::from_fn(|_| operands.next().unwrap_or(unknown.facts));
                Facts::transfer(op, Flags::empty(), width, &facts[..node.len()])
            }
            Head::Phi(_) => operands.fold(Facts::empty(width), Facts::join),
            _ => unknown.facts,
        };
        Data { facts, ..unknown }
    }

    fn pre_union(egraph: &EGraph, a: Id, b: Id, _: &Option<Justification>) {
        let (left, right) = (&egraph[a], &egraph[b]);
        if left.id == right.id {
            return;
        }
        let merges = &mut *egraph.analysis.merges.borrow_mut();
        merges.log.push((a, b, std::mem::take(&mut merges.reason)));
        merges.tangled |= left.parents().len() > 0 && right.parents().len() > 0;
        for (class, other) in [(left, right), (right, left)] {
            // `x + 0` teaches the users of `x` nothing.
            let is_new = |node: &Node| node.all(|child| egraph.find(child) != class.id);
            let seen = egraph.analysis.class_nodes;
            let learns = other.data.constant.is_some() || class.len() < seen && other.iter().take(seen).any(is_new);
            if class.data.constant.is_none() && learns {
                merges.dirty.extend(class.parents());
            }
        }
    }

    fn merge(&mut self, into: &mut Data, from: Data) -> DidMerge {
        let facts = into.facts.meet(from.facts);
        let is_number = |index: u32| matches!(self.constants[index as usize].1, Constant::Int(_) | Constant::Float(_));
        let differ = into.constant.zip(from.constant).is_some_and(|(a, b)| a != b && is_number(a) && is_number(b));
        if facts.is_empty() || differ {
            self.clash.get_or_insert(self.merges.get_mut().log.len());
            return DidMerge(false, false);
        }
        let changed = DidMerge(facts != into.facts, facts != from.facts);
        // The form is that of the class with more users, which may have built on it.
        let (constant, has_phi) = (into.constant.or(from.constant), into.has_phi || from.has_phi);
        *into = Data { facts, constant, is_alone: false, has_phi, ..*into };
        changed
    }

    fn modify(egraph: &mut EGraph, id: Id) {
        let data = egraph[id].data;
        match egraph.analysis.data.get_mut(usize::from(id)) {
            Some(copy) => *copy = data,
            None => egraph.analysis.data.push(data),
        }
    }
}
