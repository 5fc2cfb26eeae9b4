//! Plans the phis and copies that would make an expression available at a join.
//!
//! The search runs backwards from the join, and translates the expression through each phi that it
//! passes. An edge that lacks the value gets a copy. Further up, so does an edge from which the
//! join is certain to be reached; any other join has to have the value on all its edges.

use smallvec::SmallVec;

use super::flow::Point;
use super::translate::Edge;
use super::values::{Expr, Fit};
use super::{Motion, Refusal, edges};
use crate::edit;
use crate::ir::{Block, Op, Value};

/// How many edges beyond those of the first join one search looks at. It bounds the recursion too.
const MAX_EDGES: usize = 24;

/// Where the value comes from on one edge.
pub enum Input {
    Leader(Value, Fit),
    /// A position in the [`Plan`].
    Phi(usize),
    Copy(Expr),
    /// The edge is never taken.
    Dead,
}

pub struct PlannedPhi {
    pub join: Block,
    expr: Expr,
    /// One for each distinct predecessor, in the order of [`edit::distinct`].
    pub inputs: Vec<(Block, Input)>,
}

/// The first phi is the one that was asked for.
pub struct Plan {
    /// One that is still being planned is supposed to work out, which closes loops.
    pub phis: Vec<PlannedPhi>,
    budget: usize,
}

impl Plan {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.phis.iter().flat_map(|phi| &phi.inputs).map(|(_, input)| input)
    }

    pub fn copies(&self) -> impl Iterator<Item = &Expr> {
        self.inputs().filter_map(|input| if let Input::Copy(expr) = input { Some(expr) } else { None })
    }
}

impl Motion<'_> {
    /// `may_copy` says that `expr` is anticipated at `join`.
    pub(super) fn plan(&mut self, expr: &Expr, join: Block, may_copy: bool) -> Result<Plan, Refusal> {
        let budget = MAX_EDGES + self.func.preds(join).len().min(edges::MAX_EDGES);
        let mut plan = Plan { phis: Vec::new(), budget };
        self.at_join(&mut plan, expr, join, may_copy).map(|_| plan)
    }

    fn at_join(&mut self, plan: &mut Plan, expr: &Expr, join: Block, may_copy: bool) -> Result<usize, Refusal> {
        let is_same = |phi: &PlannedPhi| match self.func[expr.shape].op {
            Op::Load => (phi.expr.class, phi.expr.tags) == (expr.class, expr.tags),
            _ => phi.expr.operands == expr.operands,
        };
        if let Some(known) = plan.phis.iter().position(|phi| phi.join == join && is_same(phi)) {
            return Ok(known);
        }
        plan.budget = plan.budget.checked_sub(self.func.preds(join).len()).ok_or(Refusal::Budget)?;
        let index = plan.phis.len();
        plan.phis.push(PlannedPhi { join, expr: expr.clone(), inputs: Vec::new() });
        let inputs = self.inputs(plan, expr, join, may_copy).inspect_err(|_| plan.phis.truncate(index))?;
        plan.phis[index].inputs = inputs;
        Ok(index)
    }

    fn inputs(
        &mut self,
        plan: &mut Plan,
        expr: &Expr,
        join: Block,
        may_copy: bool,
    ) -> Result<Vec<(Block, Input)>, Refusal> {
        let (order, is_first) = (&self.flow.dom.order, plan.phis.len() == 1);
        let mut inputs = SmallVec::<[_; 2]>::new();
        for pred in edit::distinct(self.func.preds(join)) {
            let input = match self.flow.is_live(pred).then(|| self.translate(expr, Edge { pred, join, is_first })) {
                None => Input::Dead,
                Some(Err(constant)) => Input::Leader(constant, Fit::Nothing),
                Some(Ok(there)) => match self.at_end(plan, &there, pred, may_copy) {
                    Some(input) => input,
                    None if may_copy => Input::Copy(there),
                    None => return Err(Refusal::Unavailable),
                },
            };
            inputs.push((pred, input));
        }
        let having = || inputs.iter().filter(|(_, input)| matches!(input, Input::Leader(..) | Input::Phi(_)));
        having().next().ok_or(Refusal::Unavailable)?;
        let saves_on_some_trip = having().any(|&(pred, _)| order.is_back_edge(pred, join));
        // A little more work before a loop, to save a load on each later trip.
        let is_worth_more = |pred| self.options.speculate && saves_on_some_trip && !order.is_back_edge(pred, join);
        for (pred, input) in &inputs {
            match input {
                Input::Copy(_) if order.is_back_edge(*pred, join) && !saves_on_some_trip => Err(Refusal::BackEdge),
                Input::Copy(there) if there.adds_work && !is_worth_more(*pred) => Err(Refusal::Greedy),
                Input::Copy(_) if edit::jump_target(self.func, *pred).is_none() => Err(Refusal::Unsplittable),
                _ => Ok(()),
            }?;
        }
        Ok(inputs.into_vec())
    }

    fn at_end(&mut self, plan: &mut Plan, expr: &Expr, block: Block, may_copy: bool) -> Option<Input> {
        let state = self.memory.at_end(block);
        if let Some((leader, fit)) = self.leader(expr, Point::end(block), state) {
            return Some(Input::Leader(leader, fit));
        }
        let join = self.flow.join_above(block)?;
        // The instruction itself leads only on the way back to its own join.
        let first = &plan.phis[0];
        let itself = expr.class == first.expr.class && !self.flow.dom.dominates(first.join, block);
        let has_leaders = expr.class.is_some_and(|class| self.leaders.count(class) > usize::from(itself));
        let may_copy = may_copy && self.flow.runs_through(block, self.may_trap(expr.shape));
        let is_promising =
            self.varies(expr, join)? && (may_copy || self.func[expr.shape].op == Op::Load) || has_leaders;
        if !is_promising || !self.is_unchanged(expr, self.memory.at_start(join), state) {
            return None;
        }
        self.at_join(plan, expr, join, may_copy).ok().map(Input::Phi)
    }
}
