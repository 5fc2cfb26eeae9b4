//! What is known of each class, whatever its leaves are, and the record of why classes merged.

use std::cell::RefCell;
use std::sync::Arc;

use egg::{DidMerge, Id, Justification, Language};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Head, Node};
use crate::facts::{Facts, null};
use crate::ir::{CastOp, Constant, Context, Flags, Int, Op, Type};
use crate::rules::RuleId;
use crate::semantics;

pub type EGraph = egg::EGraph<Node, Analysis>;

#[derive(Clone, Copy, Debug)]
pub struct Data {
    pub ty: Type,
    /// Of a pointer, they describe its address; of a vector, each of its lanes.
    pub facts: Facts,
    pub constant: Option<u32>,
    /// Its place in the table of normal forms.
    pub form: Option<u32>,
    /// Whether the node that it is numbered after is its only one.
    pub is_alone: bool,
    pub has_phi: bool,
    pub has_select: bool,
}

impl Data {
    /// Rules ask only about integers.
    pub fn integer_facts(&self) -> Facts {
        if self.ty.is_ptr() { Facts::unknown(0) } else { self.facts }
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
    TruthTable,
    DemandedBits,
    Compares,
    Arms,
    ThroughPhi,
    Diamond,
    Cases,
    PartOfLoad,
    Solver,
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
    /// Each constant, with the number of its lane if it is a splat, and otherwise its own.
    pub constants: IndexMap<(Type, Constant), u32, FxBuildHasher>,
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
            constants: IndexMap::default(),
            data: Vec::new(),
            class_nodes,
            merges: RefCell::default(),
            clash: None,
        }
    }

    pub fn constant_node(&mut self, ty: Type, constant: Constant) -> Node {
        Node::new(Head::Constant(self.intern(ty, constant)), ty, &[])
    }

    /// All spellings of a splat get one number. For a vector type, a number stands for its splat.
    fn intern(&mut self, ty: Type, mut constant: Constant) -> u32 {
        let mut lane = None;
        if self.ctx.types.is_vector(ty) {
            let is_number = matches!(constant, Constant::Int(_) | Constant::Float(_));
            let common =
                if is_number { Some(constant.clone()) } else { semantics::common_lane(&self.ctx, ty, &constant) };
            if let Some(common) = common.filter(|lane| !lane.is_undefined()) {
                constant = semantics::splat(&self.ctx, ty, common.clone());
                lane = Some(self.intern(self.ctx.types.scalar(ty), common));
            }
        }
        let entry = self.constants.entry((ty, constant));
        let index = entry.index() as u32;
        entry.or_insert(lane.unwrap_or(index));
        index
    }

    pub fn constant(&self, index: u32) -> &(Type, Constant) {
        self.constants.get_index(index as usize).expect("the number is one of the pool's").0
    }

    /// The lane of a splat. Any other constant is its own.
    #[inline]
    pub fn lane(&self, index: u32) -> &Constant {
        &self.constant(self.constants[index as usize]).1
    }

    /// The width in which facts about a value of this type are kept.
    pub fn width(&self, ty: Type) -> u32 {
        match ty {
            Type::Int(width) => width,
            Type::PTR => self.ctx.layout.pointer(0).bits,
            Type::Compound(_) => semantics::lane_type(&self.ctx, ty).int_width().unwrap_or(0),
            _ => 0,
        }
    }

    fn of_constant(&self, data: Data, index: u32) -> Data {
        let constant = self.lane(index);
        let facts = match (data.ty, constant) {
            (_, Constant::Int(int)) if data.facts.width() > 0 => Facts::constant(int),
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
            (_, Constant::Aggregate(lanes)) if data.facts.width() > 0 => {
                let of_lane = |(_, lane): &(Type, Constant)| lane.as_int().map_or(data.facts, Facts::constant);
                lanes.iter().map(of_lane).fold(Facts::empty(data.facts.width()), Facts::join)
            }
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
        let unknown = Data {
            ty: node.ty,
            facts,
            constant: None,
            form: None,
            is_alone: true,
            has_phi,
            has_select: node.head == Head::Op(Op::Select),
        };
        let mut operands =
            node.children().iter().map(|&child| egraph.analysis.data[usize::from(egraph.find(child))].facts);
        let facts = match node.head {
            Head::Constant(index) => return egraph.analysis.of_constant(unknown, index),
            Head::Op(op) if width > 0 && !node.ty.is_ptr() => {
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
            // Neither `x + 0` nor `trunc (zext x)` teaches the users of `x` anything.
            let is_it = |child: Id| egraph.find(child) == class.id;
            let is_made_of_it = |child: Id| is_it(child) || egraph.id_to_node(child).any(is_it);
            let is_new = |node: &Node| !node.any(is_made_of_it);
            let seen = egraph.analysis.class_nodes;
            let learns = other.data.constant.is_some() || class.len() < seen && other.iter().take(seen).any(is_new);
            if class.data.constant.is_none() && learns {
                merges.dirty.extend(class.parents());
            }
        }
    }

    fn merge(&mut self, into: &mut Data, from: Data) -> DidMerge {
        let facts = into.facts.meet(from.facts);
        let is_number = |index: u32| matches!(self.lane(index), Constant::Int(_) | Constant::Float(_));
        let differ = into.constant.zip(from.constant).is_some_and(|(a, b)| a != b && is_number(a) && is_number(b));
        if facts.is_empty() || differ {
            self.clash.get_or_insert(self.merges.get_mut().log.len());
            return DidMerge(false, false);
        }
        let changed = DidMerge(facts != into.facts, facts != from.facts);
        // The form is that of the class with more users, which may have built on it.
        let (constant, has_phi) = (into.constant.or(from.constant), into.has_phi || from.has_phi);
        *into =
            Data { facts, constant, is_alone: false, has_phi, has_select: into.has_select || from.has_select, ..*into };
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
