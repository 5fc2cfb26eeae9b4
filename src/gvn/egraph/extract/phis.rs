//! A new phi, for an operation whose result is at hand on every edge into a join above it.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use egg::Id;
use smallvec::SmallVec;

use super::plan::Action;
use super::search::{Found, Search};
use crate::cost::Kind;
use crate::gvn::Class;
use crate::gvn::egraph::graph::Node;
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Block, Inst, Op, Value, table};

/// How many new phis may lie beneath the first.
const MAX_DEPTH: u32 = 2;
/// How many values of a class are tried as an input.
const MAX_MEMBERS: usize = 8;
/// How many instructions that die with an old input count towards the price of a new one.
const MAX_CREDITS: usize = 3;

/// The first few values of each class.
pub type Members = SecondaryMap<Class, SmallVec<[Value; 2]>>;

fn members(state: &Eliminator) -> Members {
    let mut members = table::<Class, SmallVec<_>>(state.func.value_capacity());
    for value in state.func.args.iter().copied().chain(state.func.all_insts()) {
        for class in state.numbering.classes_of(value) {
            if members[class].len() < MAX_MEMBERS {
                members[class].push(value);
            }
        }
    }
    members
}

impl Search<'_> {
    /// Adds the steps for a phi in place of the instruction, if they cost at most `limit`.
    pub(super) fn phi(&mut self, class: Id, node: &Node, limit: u32) -> Option<Found> {
        if self.state.func[self.inst].op == Op::Phi {
            return None;
        }
        self.phi_for(self.block, class, node, limit, 0)
    }

    /// The phi's value is needed in the block `at`.
    fn phi_for(&mut self, at: Block, class: Id, node: &Node, limit: u32, depth: u32) -> Option<Found> {
        let rewriter = self.rewriter;
        let (choice, classes) = rewriter.graph.inputs(node)?;
        let (block, preds) = (rewriter.graph.choice(choice).block, &rewriter.graph.choice(choice).preds);
        let is_usable = rewriter.joins[block] == Some(choice)
            && self.state.dom.dominates(block, at)
            && rewriter.loops.innermost(block) == rewriter.loops.innermost(at);
        let own = self.price(Kind::Op(Op::Phi), node.ty, block);
        if !is_usable || own > limit {
            return None;
        }
        let (start, mut cost, mut inputs) = (self.steps.len(), own, SmallVec::<[usize; 4]>::new());
        for (&pred, &input) in preds.iter().zip(&classes) {
            let dying = if depth == 0 { self.dying_input(block, pred) } else { None };
            let Some((position, more)) = self.input(pred, input, dying, limit - cost, depth) else {
                self.steps.truncate(start);
                return None;
            };
            inputs.push(position);
            cost += more;
        }
        Some((self.push(Action::Phi { block, choice }, class, &inputs, own), cost))
    }

    /// What an old phi of `block`, which only the instruction needs, gets from `pred`.
    fn dying_input(&self, block: Block, pred: Block) -> Option<Inst> {
        let (func, edits, ledger) = (&*self.state.func, &self.state.edits, &self.rewriter.ledger);
        let is_own_phi =
            |&it: &Value| func[it].op == Op::Phi && func.block_of(it) == Some(block) && ledger.has_one_use(it);
        let phi = func.operands(self.inst).iter().map(|&it| edits.resolve(it)).find(is_own_phi)?;
        Some(edits.resolve(func.incoming_from(phi, pred)?))
    }

    /// Adds the steps that give `class` at the end of `pred`: a constant, a value, or another phi.
    fn input(&mut self, pred: Block, class: Id, dying: Option<Inst>, limit: u32, depth: u32) -> Option<Found> {
        let (graph, state) = (self.rewriter.graph, self.state);
        let (func, own) = (&*state.func, graph.class(class));
        if graph.data(class).constant.is_some() {
            return Some((self.push(Action::Constant, class, &[], 0), 0));
        }
        let is_there = |value: &&Value| match func.block_of(**value) {
            Some(block) => state.dom.dominates(block, pred) && !func[**value].op.is_terminator(),
            None => func[**value].op == Op::Arg,
        };
        let members = self.rewriter.members.get_or_init(|| members(state))[own].iter().filter(is_there);
        let staying = members.map(|&value| state.edits.resolve(value));
        for value in staying.filter(|&value| state.numbering.classes_of(value).any(|it| it == own)) {
            let credit = self.credit(dying, value);
            if let Some(price) = self.price_of_keeping(value, limit + credit) {
                let cost = price.saturating_sub(credit);
                return Some((self.push(Action::Have(value), class, &[], cost), cost));
            }
        }
        if depth == MAX_DEPTH {
            return None;
        }
        graph.nodes(class).find_map(|node| self.phi_for(pred, class, node, limit, depth + 1))
    }

    /// The cost of what goes with the old input `dying` from the block of the new input `value`.
    fn credit(&self, dying: Option<Inst>, value: Value) -> u32 {
        let (func, edits, rewriter) = (&*self.state.func, &self.state.edits, self.rewriter);
        let dies = |&it: &Value| {
            it != value
                && func.block_of(it) == func.block_of(value)
                && func[it].op.is_pure()
                && rewriter.ledger.has_one_use(it)
        };
        let beneath = |&it: &Value| Some(edits.resolve(func.operand(it, 0))).filter(dies);
        let chain = successors(dying.filter(dies), beneath).take(MAX_CREDITS);
        chain.map(|it| rewriter.prices.of_inst(func, it, |operand| edits.resolve(operand))).sum()
    }
}
