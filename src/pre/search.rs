//! Plans the phis and copies that would make an expression available at a join.
//!
//! The search runs backwards from the join, and translates the expression through each phi that it
//! passes. An edge that lacks the value gets a copy. Further up, so does an edge from which the
//! join is certain to be reached; any other join has to have the value on all its edges.

use smallvec::SmallVec;

use super::expr::{Choice, Expr, Leader};
use super::flow::Point;
use super::refusal::Refusal;
use super::translate::{self, Edge, OnEntry, Translated, Translator};
use super::values::Values;
use crate::edit::{self, SplitEdges};
use crate::ir::Block;

/// How many edges beyond those of the first join one search looks at. It bounds the recursion too.
const MAX_EDGES: usize = 24;

/// Where the value comes from on one edge.
pub enum Input {
    Leader(Leader),
    /// A position in the [`Plan`].
    Phi(usize),
    Copy(Expr),
    /// A `select` in the place of a copy.
    Choice(Choice),
    /// The edge is never taken, or its value is not used.
    Dead,
}

pub struct PlannedPhi {
    pub join: Block,
    expr: Expr,
    /// One for each distinct predecessor, in the order of [`edit::distinct`].
    pub inputs: Vec<(Block, Input)>,
}

pub struct Plan {
    /// The first is the one that was asked for.
    pub phis: Vec<PlannedPhi>,
}

impl Plan {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.phis.iter().flat_map(|phi| &phi.inputs).map(|(_, input)| input)
    }

    pub fn copies(&self) -> impl Iterator<Item = &Expr> {
        self.inputs().filter_map(|input| if let Input::Copy(expr) = input { Some(expr) } else { None })
    }
}

pub struct Search<'s, 'a> {
    values: &'s mut Values<'a>,
    translator: &'s mut Translator,
    /// Whether address arithmetic may be repeated before a loop, to save a load on each later trip.
    speculate: bool,
    /// A phi that is still being planned is supposed to work out, which closes loops.
    phis: Vec<PlannedPhi>,
    edges_left: usize,
    /// Edges of the first join whose input is settled. The first phi is then no plain value of the expression.
    given: Vec<(Block, Option<Leader>)>,
}

impl<'s, 'a> Search<'s, 'a> {
    pub fn new(values: &'s mut Values<'a>, translator: &'s mut Translator, speculate: bool) -> Self {
        Search { values, translator, speculate, phis: Vec::new(), edges_left: MAX_EDGES, given: Vec::new() }
    }

    /// Along these edges the first phi gets this leader, or else a value that does not matter.
    pub fn given(self, given: Vec<(Block, Option<Leader>)>) -> Self {
        Search { given, ..self }
    }

    /// `may_copy` says that `expr` is anticipated at `join`.
    pub fn plan(mut self, expr: &Expr, join: Block, may_copy: bool) -> Result<Plan, Refusal> {
        self.edges_left += self.values.func.preds(join).len().min(SplitEdges::MAX_EDGES);
        self.at_join(expr, join, may_copy)?;
        Ok(Plan { phis: self.phis })
    }

    /// The position of a phi for `expr` at `join`.
    fn at_join(&mut self, expr: &Expr, join: Block, may_copy: bool) -> Result<usize, Refusal> {
        let is_load = expr.is_load(self.values.func);
        let mut is_same = |other: &Expr| match is_load {
            true => {
                (other.class, other.tags) == (expr.class, expr.tags)
                    && self.values.is_same_address(other.operands[0], expr.operands[0])
            }
            false => other.operands == expr.operands,
        };
        let mut reusable = self.phis.iter().enumerate().skip(usize::from(!self.given.is_empty()));
        if let Some((known, _)) = reusable.find(|(_, phi)| phi.join == join && is_same(&phi.expr)) {
            return Ok(known);
        }
        self.edges_left = self.edges_left.checked_sub(self.values.func.preds(join).len()).ok_or(Refusal::Budget)?;
        let index = self.phis.len();
        self.phis.push(PlannedPhi { join, expr: expr.clone(), inputs: Vec::new() });
        match self.inputs(expr, join, may_copy) {
            Ok(inputs) => {
                self.phis[index].inputs = inputs;
                Ok(index)
            }
            Err(refusal) => {
                // The phis that were planned since may rest on this one.
                self.phis.truncate(index);
                Err(refusal)
            }
        }
    }

    fn inputs(&mut self, expr: &Expr, join: Block, may_copy: bool) -> Result<Vec<(Block, Input)>, Refusal> {
        let is_first = self.phis.len() == 1;
        let mut inputs = SmallVec::<[_; 2]>::new();
        for pred in edit::distinct(self.values.func.preds(join)) {
            inputs.push((pred, self.on_edge(expr, Edge { pred, join, is_first }, may_copy)?));
        }
        self.check_copies(&inputs, join)?;
        Ok(inputs.into_vec())
    }

    fn on_edge(&mut self, expr: &Expr, edge: Edge, may_copy: bool) -> Result<Input, Refusal> {
        if !self.values.flow.is_live(edge.pred) {
            return Ok(Input::Dead);
        }
        if let Some(&(_, leader)) = self.given.iter().find(|given| edge.is_first && given.0 == edge.pred) {
            return Ok(leader.map_or(Input::Dead, Input::Leader));
        }
        match self.translator.translate(self.values, expr, edge) {
            Translated::Constant(constant) => Ok(Input::Leader(Leader::as_it_is(constant))),
            Translated::Expr(there) => match self.at_end(&there, edge.pred, may_copy) {
                Some(input) => Ok(input),
                None if may_copy => Ok(self.choice(&there, edge.pred).map_or(Input::Copy(there), Input::Choice)),
                None => Err(Refusal::Unavailable),
            },
        }
    }

    fn choice(&mut self, expr: &Expr, pred: Block) -> Option<Choice> {
        let has_room = expr.is_load(self.values.func) && edit::jump_target(self.values.func, pred).is_some();
        let state = self.values.memory.ssa.at_end(pred);
        has_room.then(|| self.values.choice_of_leaders(expr, Point::end(pred), state))?
    }

    /// Some edge has to have the value, and each copy needs a place where it lengthens no path.
    fn check_copies(&self, inputs: &[(Block, Input)], join: Block) -> Result<(), Refusal> {
        let is_back_edge = |pred| self.values.flow.dom.order.is_back_edge(pred, join);
        let having =
            || inputs.iter().filter(|(_, input)| matches!(input, Input::Leader(_) | Input::Phi(_) | Input::Choice(_)));
        if having().next().is_none() {
            return Err(Refusal::Unavailable);
        }
        let saves_on_some_trip = having().any(|&(pred, _)| is_back_edge(pred));
        for &(pred, ref input) in inputs {
            let Input::Copy(copy) = input else { continue };
            let may_add_work = self.speculate && saves_on_some_trip && !is_back_edge(pred);
            if is_back_edge(pred) && !saves_on_some_trip {
                return Err(Refusal::BackEdge);
            } else if copy.adds_work && !may_add_work {
                return Err(Refusal::Greedy);
            } else if edit::jump_target(self.values.func, pred).is_none() {
                return Err(Refusal::Unsplittable);
            }
        }
        Ok(())
    }

    /// A leader at the end of `block`, or else a phi at the join above it.
    fn at_end(&mut self, expr: &Expr, block: Block, may_copy: bool) -> Option<Input> {
        let values = &mut *self.values;
        let state = values.memory.ssa.at_end(block);
        if let Some(leader) = values.leader_or_constant(expr, Point::end(block), state) {
            return Some(Input::Leader(leader));
        }
        let join = values.flow.join_above(block)?;
        // The instruction that is to be replaced is filed too, but leads only on the way back to its own join.
        let first = &self.phis[0];
        let counts_itself = expr.class == first.expr.class && !values.flow.dom.dominates(first.join, block);
        let has_leaders = values.count_filed(expr) > usize::from(counts_itself)
            || expr.is_load(values.func) && values.memory.may_find_pieces(values.func, expr);
        let may_copy = may_copy && values.flow.runs_through(block, expr.may_trap(values.func));
        let is_promising = match translate::on_entry(values, expr, join) {
            OnEntry::Unknown => false,
            OnEntry::Fixed => has_leaders,
            OnEntry::Varies => has_leaders || may_copy || expr.is_load(values.func),
        };
        if !is_promising || !values.memory.is_unchanged(values.func, expr, values.memory.ssa.at_start(join), state) {
            return None;
        }
        self.at_join(expr, join, may_copy).ok().map(Input::Phi)
    }
}
