//! egg's `EGraph`, saturated as it grows.
//!
//! It holds only equalities that are true for all values of the leaves. Nothing in it rests on a
//! flag, a branch or a guess, so nothing ever has to be taken back.
//!
//! Each new node is folded, put in normal form and matched against the rules at once. When a merge
//! changes a class that is already in use, the nodes above it are matched again.

mod analysis;
mod bitwise;
mod budget;
mod bytes;
mod cases;
mod compares;
mod demanded;
mod exhaustive;
mod forms;
mod grouping;
mod lanes;
mod matching;
mod node;
mod operations;
mod phis;
mod search;
mod selects;
#[cfg(test)]
mod tests;

use std::cell::Ref;
use std::sync::Arc;

use egg::{Id, Language};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use self::analysis::{Analysis, EGraph};
pub use self::analysis::{Data, Reason};
use self::budget::Budgets;
use self::forms::Form;
pub use self::node::{Head, Node};
pub use self::operations::id_of;
pub use self::phis::Choice;
use super::Options;
use crate::facts::Facts;
use crate::ir::{BinOp, Constant, Context, Detail, Function, Identity, Int, Op, Type, Value};
use crate::rules::{RuleId, RuleSet};
use crate::semantics;
use crate::stats::Log;

/// How many users of a class are matched again when something two levels beneath them changes.
const MAX_USERS: usize = 32;
/// How deeply rewrites nest at an insertion. What lies deeper waits for [`Graph::saturate`].
const MAX_DEPTH: u32 = 6;
/// How many nodes one insertion may lead to, likewise.
const NODES_PER_INSERTION: usize = 48;
/// A rebuild visits every class. One is due after this share of the graph has been added.
const REBUILD_SHARE: usize = 16;

pub struct Graph<'r> {
    egraph: EGraph,
    rules: &'r Arc<RuleSet>,
    options: Options,
    details: IndexSet<Detail, FxBuildHasher>,
    identities: IndexSet<Identity, FxBuildHasher>,
    choices: Vec<Choice>,
    forms: IndexMap<Form, Id, FxBuildHasher>,
    /// A short cut to the integer constants, by width and value.
    words: FxHashMap<(u32, u64), Id>,
    tallies: FxHashMap<RuleId, Tally>,
    budgets: Budgets,
    is_large: bool,
    /// Whether nodes are being added only to see what they come to.
    is_trying_out: bool,
    /// How many rewrites are under way, one within the other.
    depth: u32,
    /// The size of the graph when the outermost of them began.
    insertion_start: usize,
    /// The size of the graph at the last rebuild.
    rebuilt_at: usize,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub matches: usize,
    pub merges: usize,
    pub nodes: usize,
}

impl<'r> Graph<'r> {
    /// An empty graph, with room and budgets for `func`.
    pub fn new(func: &Function, rules: &'r Arc<RuleSet>, options: Options) -> Self {
        let size = func.all_insts().count();
        let analysis = Analysis {
            data: Vec::with_capacity(size + size / 4),
            ..Analysis::new(func.ctx.clone(), options.class_nodes)
        };
        Graph {
            egraph: EGraph::new(analysis),
            rules,
            options,
            details: IndexSet::default(),
            identities: IndexSet::default(),
            choices: Vec::new(),
            forms: IndexMap::with_capacity_and_hasher(size / 8, FxBuildHasher),
            words: FxHashMap::default(),
            tallies: FxHashMap::default(),
            budgets: Budgets::new(&options, size),
            is_large: func.operation_count() > options.thorough,
            is_trying_out: false,
            depth: 0,
            insertion_start: 0,
            rebuilt_at: 0,
        }
    }

    pub fn ctx(&self) -> &Context {
        &self.egraph.analysis.ctx
    }

    pub fn rules(&self) -> &'r Arc<RuleSet> {
        self.rules
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Whether the function is too large for the searches that seldom find anything. See [`Options::thorough`].
    pub fn is_large(&self) -> bool {
        self.is_large
    }

    /// The width in which facts about a value of this type are kept.
    pub fn width(&self, ty: Type) -> u32 {
        self.egraph.analysis.width(ty)
    }

    /// The node that was added as `id`.
    pub fn node(&self, id: Id) -> &Node {
        self.egraph.id_to_node(id)
    }

    /// Every node of a class, where [`Self::nodes`] gives only those worth matching.
    pub fn all_nodes(&self, id: Id) -> &[Node] {
        &self.egraph[id].nodes
    }

    /// What a [`Head::Constant`] stands for.
    pub fn pooled_constant(&self, index: u32) -> &(Type, Constant) {
        self.egraph.analysis.constant(index)
    }

    /// What a [`Head::Phi`] picks by.
    pub fn choice(&self, index: u32) -> &Choice {
        &self.choices[index as usize]
    }

    /// Each pair of nodes whose classes were merged, and why, oldest first.
    pub fn merges(&self) -> Ref<'_, [(Id, Id, Reason)]> {
        Ref::map(self.egraph.analysis.merges.borrow(), |merges| &merges.log[..])
    }

    pub fn tally(&mut self, rule: RuleId) -> &mut Tally {
        self.tallies.entry(rule).or_default()
    }

    /// Adds the graph's counters and spent budgets to `log`.
    pub fn report(&self, log: &mut Log) {
        let is_capped =
            |class: &&egg::EClass<Node, Data>| class.len() > self.options.class_nodes && class.data.constant.is_none();
        log.add("classes", self.egraph.number_of_classes());
        log.add("nodes", self.size());
        log.add("capped.class-nodes", self.egraph.classes().filter(is_capped).count());
        log.add("capped.terms", self.budgets.long_forms);
        if self.budgets.growth.is_spent() {
            log.budget_spent("growth");
        }
        let mut culprits = self.budgets.cut_short.clone();
        if self.budgets.matches.is_spent() {
            culprits.extend(self.tallies.iter().map(|(&rule, tally)| (tally.matches, rule)).max().map(|most| most.1));
        }
        if self.budgets.matches.is_spent() || !culprits.is_empty() {
            log.budget_spent("matches");
        }
        for rule in culprits {
            log.budget_spent(&format!("matches.{}", self.rules.rule(rule).name));
        }
        for (&rule, tally) in &self.tallies {
            for (counter, amount) in [("matches", tally.matches), ("merges", tally.merges), ("nodes", tally.nodes)] {
                log.add_for_rule(&self.rules.rule(rule).name, counter, amount);
            }
        }
    }

    #[inline]
    pub fn find(&self, id: Id) -> Id {
        self.egraph.find(id)
    }

    pub fn same(&self, a: Id, b: Id) -> bool {
        a == b || self.find(a) == self.find(b)
    }

    #[inline]
    pub fn data(&self, id: Id) -> &Data {
        &self.egraph.analysis.data[usize::from(self.find(id))]
    }

    pub fn constant_of(&self, id: Id) -> Option<&Constant> {
        Some(&self.pooled_constant(self.data(id).constant?).1)
    }

    pub fn int_of(&self, id: Id) -> Option<&Int> {
        self.constant_of(id)?.as_int()
    }

    /// [`Self::constant_of`], but of a splat its lane.
    #[inline]
    pub fn lane_of(&self, id: Id) -> Option<&Constant> {
        Some(self.egraph.analysis.lane(self.data(id).constant?))
    }

    /// The integer that a class is, or has in every lane.
    pub fn lane_int(&self, id: Id) -> Option<&Int> {
        self.lane_of(id)?.as_int()
    }

    /// The width of an integer type, or of each lane in a vector of integers.
    #[inline]
    pub fn lane_width(&self, ty: Type) -> Option<u32> {
        semantics::lane_type(self.ctx(), ty).int_width()
    }

    /// The ways to compute a class, but for those that need the class itself.
    pub fn nodes(&self, id: Id) -> impl Iterator<Item = &Node> {
        let (id, &Data { constant, is_alone, .. }) = (self.find(id), self.data(id));
        let nodes = match constant {
            Some(_) => &[],
            None if is_alone => std::slice::from_ref(self.egraph.id_to_node(id)),
            None => &self.egraph[id].nodes[..],
        };
        nodes
            .iter()
            .take(self.options.class_nodes)
            .filter(move |node| is_alone || node.all(|child| self.find(child) != id))
    }

    /// The number of nodes that were ever added.
    pub fn size(&self) -> usize {
        self.egraph.nodes().len()
    }

    pub fn constant(&mut self, ty: Type, constant: Constant) -> Id {
        let node = self.egraph.analysis.constant_node(ty, constant);
        self.egraph.add_uncanonical(node)
    }

    pub fn existing_constant(&self, ty: Type, constant: Constant) -> Option<Id> {
        let index = self.egraph.analysis.constants.get_index_of(&(ty, constant))?;
        self.egraph.lookup(Node::new(Head::Constant(index as u32), ty, &[]))
    }

    pub fn int(&mut self, int: Int) -> Id {
        let Some(key) = int.to_u64().map(|word| (int.width(), word)) else {
            return self.constant(Type::Int(int.width()), Constant::Int(int));
        };
        self.words.get(&key).copied().unwrap_or_else(|| {
            let id = self.constant(Type::Int(key.0), Constant::Int(int));
            *self.words.entry(key).or_insert(id)
        })
    }

    /// `int` itself, or if `ty` is a vector type, in every lane.
    pub fn splat(&mut self, ty: Type, int: Int) -> Id {
        if ty.is_int() { self.int(int) } else { self.constant(ty, Constant::Int(int)) }
    }

    /// The constant that `facts` leave an integer or a vector of type `ty`.
    pub fn decided(&mut self, ty: Type, facts: Facts) -> Option<Id> {
        Some(self.splat(ty, facts.as_constant().filter(|_| !ty.is_ptr())?))
    }

    /// The class of what `value` was when it was last computed.
    pub fn leaf(&mut self, value: Value, ty: Type) -> Id {
        self.egraph.add_uncanonical(Node::new(Head::Leaf(value), ty, &[]))
    }

    /// The class that already holds `node`. Unlike [`Self::lookup`], it folds nothing.
    pub fn existing(&self, node: Node) -> Option<Id> {
        self.egraph.lookup(node)
    }

    pub fn op(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        self.add(Node::op(op, ty, operands))
    }

    /// The id of `node` itself, or of what it folds to. It need not be the root of its class.
    pub fn add(&mut self, node: Node) -> Id {
        if let Some(id) = self.fold(&node) {
            return id;
        }
        let size = self.size();
        let id = self.egraph.add_uncanonical(node);
        if self.size() > size && node.arity > 0 {
            self.rewrite(id);
        }
        id
    }

    /// What is equal to `node` without adding it.
    pub fn lookup(&mut self, node: Node) -> Option<Id> {
        self.fold(&node).or_else(|| self.egraph.lookup(node))
    }

    /// Merges two classes, and says whether they were apart. A class has one normal form: where
    /// either would do, that of `older` is kept.
    pub fn union(&mut self, older: Id, newer: Id, reason: Reason) -> bool {
        let apart = !self.same(older, newer);
        if apart {
            self.egraph.analysis.merges.get_mut().reason = reason;
            self.egraph.union(older, newer);
        }
        apart
    }

    fn fold(&mut self, node: &Node) -> Option<Id> {
        let op = match node.head {
            Head::Op(Op::Select) if let Some(condition) = self.lane_int(node.operands[0]) => {
                return Some(node.operands[if condition.is_zero() { 2 } else { 1 }]);
            }
            Head::Op(Op::Gep) => return self.fold_address(node),
            Head::Op(op) | Head::Detailed(op, _) if op != Op::Gep => op,
            _ => return None,
        };
        if node.any(|child| self.data(child).constant.is_none()) {
            return None;
        }
        if matches!(node.ty, Type::Compound(_))
            && let Some(folded) = self.fold_splats(op, node)
        {
            return Some(folded);
        }
        let detail =
            if let Head::Detailed(_, detail) = node.head { &self.details[detail as usize] } else { &Detail::None };
        let mut operands: SmallVec<[(Type, &Constant); 3]> = SmallVec::new();
        for &child in node.children() {
            let (ty, constant) = self.pooled_constant(self.data(child).constant?);
            operands.push((*ty, constant));
        }
        let ints: Option<SmallVec<[&Int; 3]>> = operands.iter().map(|operand| operand.1.as_int()).collect();
        let total =
            ints.and_then(|ints| semantics::integer_operation(op, node.ty.int_width()?, &ints)).map(Constant::Int);
        let constant = total.or_else(|| semantics::fold(self.ctx(), op, node.ty, detail, &operands))?;
        drop(operands);
        Some(self.constant(node.ty, constant))
    }

    /// Merges the node numbered `id` with all that it can be seen to equal.
    fn rewrite(&mut self, id: Id) {
        let node = *self.egraph.id_to_node(id);
        let data = *self.data(id);
        if let Some(constant) = self.decided(data.ty, data.facts) {
            self.union(constant, id, Reason::Facts);
            return;
        }
        if self.depth == 0 {
            self.insertion_start = self.size();
        }
        if self.depth == MAX_DEPTH || self.size() > self.insertion_start + NODES_PER_INSERTION {
            self.egraph.analysis.merges.get_mut().dirty.push(id);
            return;
        }
        if !self.budgets.growth.spend(1) {
            return;
        }
        self.depth += 1;
        match node.head {
            Head::Op(Op::ExtractElement) => self.take_lane(id, &node),
            Head::Op(op) => {
                if self.has_normal_forms() {
                    self.normalize(id, &node);
                }
                self.apply_rules(id, &node);
                if self.has_normal_forms() && self.data(id).constant.is_none() {
                    self.decide(id, op, &node);
                }
                if node.any(|child| self.data(child).has_phi) {
                    self.pass_through_phi(id, &node);
                }
            }
            Head::Detailed(Op::ExtractValue, _) => self.take_member(id, &node),
            Head::Phi(_) => self.pick_by_condition(id, &node),
            _ => {}
        }
        self.depth -= 1;
    }

    /// The procedures that each stand for a family of rules.
    fn decide(&mut self, id: Id, op: Op, node: &Node) {
        match op {
            Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) => {
                self.simplify_bits(id, node);
                if op == BinOp::Or {
                    self.find_byte_swap(id, node);
                }
                if self.width(node.ty) == 1 {
                    self.join_compares(id, op, node);
                }
            }
            Op::ICmp(pred) => {
                self.solve_compare(id, node);
                if pred.is_equality() {
                    self.cancel_sides(id, pred, node);
                }
            }
            _ => {}
        }
        self.drop_undemanded(id, node);
        // A phi is a `select` only for the rules' sake. `pass_through_phi` takes care of it.
        let is_select = |child: Id| self.data(child).has_select && !self.data(child).has_phi;
        match op {
            _ if self.is_trying_out => {}
            Op::Select => self.narrow_arms(id, node),
            _ if node.any(is_select) => self.split_on_select(id, node),
            _ => {}
        }
    }

    /// [`Self::saturate`], unless the graph is too large to do it this often.
    pub fn catch_up(&mut self) {
        if (self.size() - self.rebuilt_at) * REBUILD_SHARE >= self.size()
            || !self.egraph.analysis.merges.get_mut().tangled
        {
            self.saturate();
        }
    }

    /// Restores congruence and matches again, until nothing changes or the budget is spent.
    pub fn saturate(&mut self) {
        while self.egraph.analysis.clash.is_none() {
            if self.egraph.analysis.merges.get_mut().tangled {
                self.rebuild();
            }
            let dirty = std::mem::take(&mut self.egraph.analysis.merges.get_mut().dirty);
            if dirty.is_empty() || self.budgets.growth.is_spent() {
                return;
            }
            for id in self.with_ancestors(dirty) {
                let node = *self.node(id);
                if let Some(folded) = self.fold(&node) {
                    self.union(folded, id, Reason::Folding);
                } else {
                    self.rewrite(id);
                }
            }
        }
    }

    pub fn rebuild(&mut self) {
        // egg times this for its log. Calibrating its real clock can take longer than a whole module.
        quanta::with_clock(&quanta::Clock::mock().0, || self.egraph.rebuild());
        self.egraph.analysis.merges.get_mut().tangled = false;
        self.rebuilt_at = self.size();
    }

    /// Adds the nodes from which a pattern can reach down to one of `nodes`.
    fn with_ancestors(&self, nodes: Vec<Id>) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        let is_matched = |id: &Id| !matches!(self.egraph.id_to_node(*id).head, Head::Load(_) | Head::List);
        let mut nodes: Vec<Id> = nodes.into_iter().filter(is_matched).filter(|&id| seen.insert(id)).collect();
        let mut level = 0..nodes.len();
        // The built-in rules nearly always find their match when the direct users are tried again.
        let depth = if self.is_large { self.rules.own_depth() } else { self.rules.depth() };
        for _ in 2..depth {
            for index in level.clone() {
                let class = &self.egraph[nodes[index]];
                if class.data.constant.is_none() {
                    nodes.extend(class.parents().take(MAX_USERS).filter(is_matched).filter(|&id| seen.insert(id)));
                }
            }
            level = level.end..nodes.len();
        }
        nodes
    }
}
