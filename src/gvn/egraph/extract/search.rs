//! Finds the cheap ways to compute one instruction's classes from what is at hand.
//!
//! The search goes depth first, and gives up on a node as soon as it costs more than the best so
//! far. If it meets its depth limit on the way, it starts again with twice the limit.

use egg::{Id, Language};
use smallvec::SmallVec;

use super::choices::Nodes;
use super::plan::{Action, Plan, Step, Steps};
use super::{Rewriter, safety};
use crate::cost::{Kind, Work};
use crate::gvn::egraph::graph::{Head, Node, id_of};
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Block, Inst, Op, Type, Value};

/// The depth of the first attempt. Beneath it, no other way is sought to a value that is at hand:
/// that value has had its own turn.
const NEAR: usize = 3;

/// What a search is for.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    Cheapest,
    /// The same, though the plan may trap or make poison. It is only to be shown.
    Unchecked,
    /// A plan from these nodes alone.
    Chosen(&'a Nodes),
    /// The fewest new instructions, on any values at hand but these.
    Without(&'a [Value]),
}

pub struct Search<'a> {
    pub(super) rewriter: &'a Rewriter<'a>,
    pub(super) state: &'a Eliminator<'a>,
    pub(super) inst: Inst,
    pub(super) block: Block,
    aim: Aim<'a>,
    /// The plan so far.
    pub(super) steps: Vec<Step>,
    /// The classes that are being made, outermost first.
    path: SmallVec<[Id; 8]>,
    max_depth: usize,
    was_too_deep: bool,
    nodes_left: usize,
}

/// The position of a step, and the cost of all that was added for it.
pub type Found = (usize, u32);

/// The plans that a search found, cheapest first, and the budget that may have hidden others.
pub struct Outcome {
    pub plans: SmallVec<[Plan; 1]>,
    pub spent: Option<&'static str>,
}

impl Rewriter<'_> {
    /// For each node of the classes of `inst`, its best plan, if that costs at most `limit`.
    pub(super) fn search(&self, state: &Eliminator, inst: Inst, aim: Aim, limit: u32) -> Outcome {
        let mut search = Search {
            rewriter: self,
            state,
            inst,
            block: state.block(),
            aim,
            steps: Vec::new(),
            path: SmallVec::new(),
            max_depth: NEAR.min(self.limits.depth),
            was_too_deep: false,
            nodes_left: self.limits.search,
        };
        let mut plans = search.plans(limit);
        while search.was_too_deep && search.max_depth < self.limits.depth && search.nodes_left > 0 {
            (search.max_depth, search.was_too_deep) = (self.limits.depth.min(2 * search.max_depth), false);
            let deeper = search.plans(limit);
            if search.nodes_left > 0 {
                plans.clear();
            }
            plans.extend(deeper);
        }
        plans.sort_by_key(|plan| plan.cost);
        let spent = if search.nodes_left == 0 { Some("search") } else { search.was_too_deep.then_some("depth") };
        Outcome { plans, spent }
    }
}

impl<'a> Search<'a> {
    fn plans(&mut self, limit: u32) -> SmallVec<[Plan; 1]> {
        let mut plans = SmallVec::new();
        for class in self.state.numbering.classes_of(self.inst).map(id_of) {
            for node in self.nodes(class) {
                let found = match node.head {
                    Head::Phi(_) => self.phi(class, node, limit),
                    _ => self.make(class, node, limit),
                };
                if let Some((_, cost)) = found {
                    plans.push(Plan { steps: self.steps.drain(..).collect(), cost });
                }
            }
        }
        plans
    }

    fn nodes(&self, class: Id) -> SmallVec<[&'a Node; 8]> {
        let (graph, mut found) = (self.rewriter.graph, SmallVec::new());
        match self.aim {
            Aim::Chosen(nodes) => found.extend(nodes.get(&graph.class(class))),
            _ => graph.nodes(class).for_each(|node| found.push(node)),
        }
        found
    }

    /// Adds the cheapest steps for `class`, if they cost at most `limit`.
    fn cheapest(&mut self, class: Id, limit: u32) -> Option<Found> {
        let (graph, state) = (self.rewriter.graph, self.state);
        let own = graph.class(class);
        if let Some(earlier) = self.steps.iter().position(|step| step.class == own) {
            return Some((earlier, 0));
        }
        if graph.data(class).constant.is_some() {
            return Some((self.push(Action::Constant, class, &[], 0), 0));
        }
        let mut best = Best::new(self, limit);
        let priced = state.leaders(own).filter_map(|value| Some((value, self.price_of_keeping(value, limit)?)));
        if let Some((value, cost)) = priced.min_by_key(|priced| priced.1) {
            best.offer(self, |search, _| Some((search.push(Action::Have(value), class, &[], cost), cost)));
        }
        let looks_further = match self.aim {
            _ if state.leaders(own).next().is_none() => true,
            Aim::Without(_) => false,
            _ => self.path.len() < NEAR,
        };
        if looks_further && best.limit.is_some() && !self.path.contains(&id_of(own)) {
            for node in self.nodes(class) {
                best.offer(self, |search, limit| search.make(class, node, limit));
            }
        }
        best.take(self)
    }

    /// What it costs to use a value that is at hand, if that is at most `limit`.
    pub(super) fn price_of_keeping(&self, value: Value, limit: u32) -> Option<u32> {
        match self.aim {
            Aim::Without(values) => (!values.contains(&value)).then_some(0),
            _ => self.rewriter.ledger.price(self.state, value, self.rewriter.prices, limit),
        }
    }

    /// Adds the steps that compute `node`, if they cost at most `limit`.
    fn make(&mut self, class: Id, node: &Node, limit: u32) -> Option<Found> {
        let Head::Op(op) = node.head else { return None };
        if op == Op::Gep {
            return self.address(class, node, limit);
        }
        let graph = self.rewriter.graph;
        let cost = super::price_of_node(graph, self.rewriter.prices, self.state.func, self.block, node);
        let start = self.steps.len();
        let (at, cost) = self.add(Action::Make(op), class, node.children(), cost, limit)?;
        if matches!(self.aim, Aim::Unchecked) || safety::is_safe(graph, self.state, self.inst, &self.steps, at) {
            return Some((at, cost));
        }
        self.steps.truncate(start);
        None
    }

    /// One instruction can take a step by an index and a constant step after it.
    fn address(&mut self, class: Id, node: &Node, limit: u32) -> Option<Found> {
        let graph = self.rewriter.graph;
        let [pointer, index, size] = node.operands;
        let Some(count) = graph.int_of(index) else { return self.indexed(class, node, 0, limit) };
        let offset = count.mul(graph.int_of(size)?).to_i64()?;
        let mut best = Best::new(self, limit);
        let cost = self.price(Kind::Offset, node.ty, self.block);
        best.offer(self, |search, limit| {
            search.add(Action::Address { size: None, offset }, class, &[pointer], cost, limit)
        });
        for inner in self.nodes(pointer) {
            if inner.head == node.head && graph.int_of(inner.operands[1]).is_none() {
                best.offer(self, |search, limit| search.indexed(class, inner, offset, limit));
            }
        }
        best.take(self)
    }

    /// `offset` bytes past the address `node`, whose index is no constant.
    fn indexed(&mut self, class: Id, node: &Node, offset: i64, limit: u32) -> Option<Found> {
        let [pointer, index, size] = node.operands;
        let size = self.rewriter.graph.int_of(size)?.to_i64().filter(|size| (1..1 << 31).contains(size))?;
        let cost = self.price(Kind::Op(Op::Gep), node.ty, self.block);
        self.add(Action::Address { size: Some(size), offset }, class, &[pointer, index], cost, limit)
    }

    /// Adds a step that costs `own`, after the cheapest steps for its operands.
    fn add(&mut self, action: Action, class: Id, operands: &[Id], own: u32, limit: u32) -> Option<Found> {
        if own > limit || self.nodes_left == 0 {
            return None;
        }
        if self.path.len() == self.max_depth {
            self.was_too_deep = true;
            return None;
        }
        self.nodes_left -= 1;
        let (start, mut cost, mut positions) = (self.steps.len(), own, SmallVec::<[usize; 3]>::new());
        self.path.push(self.rewriter.graph.find(class));
        for &operand in operands {
            let Some((position, more)) = self.cheapest(operand, limit - cost) else { break };
            positions.push(position);
            cost += more;
        }
        self.path.pop();
        if positions.len() < operands.len() {
            self.steps.truncate(start);
            return None;
        }
        Some((self.push(action, class, &positions, own), cost))
    }

    pub(super) fn push(&mut self, action: Action, class: Id, operands: &[usize], cost: u32) -> usize {
        let graph = self.rewriter.graph;
        let (ty, class) = (graph.data(class).ty, graph.class(class));
        self.steps.push(Step { action, ty, class, operands: operands.into(), cost });
        self.steps.len() - 1
    }

    pub(super) fn price(&self, kind: Kind, ty: Type, block: Block) -> u32 {
        self.rewriter.prices.of(self.state.func, block, Work::plain(kind, ty))
    }
}

/// The best of several ways to go on from one point of a plan.
struct Best {
    start: usize,
    /// What the next way may cost; nothing beats one that is free.
    limit: Option<u32>,
    found: Option<(Steps, Found)>,
}

impl Best {
    fn new(search: &Search, limit: u32) -> Best {
        Best { start: search.steps.len(), limit: Some(limit), found: None }
    }

    fn offer<'a>(&mut self, search: &mut Search<'a>, way: impl FnOnce(&mut Search<'a>, u32) -> Option<Found>) {
        if let Some(found) = self.limit.and_then(|limit| way(search, limit)) {
            self.limit = found.1.checked_sub(1);
            self.found = Some((search.steps.drain(self.start..).collect(), found));
        }
    }

    fn take(self, search: &mut Search) -> Option<Found> {
        let (steps, found) = self.found?;
        search.steps.extend(steps);
        Some(found)
    }
}
