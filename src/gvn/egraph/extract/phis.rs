//! A new phi, for an operation whose result is at hand on every edge into a join above it.

use std::iter::successors;

use cranelift_entity::SecondaryMap;
use egg::Id;
use smallvec::SmallVec;

use super::ledger::cost_of;
use super::search::Priced;
use super::{Extractor, Plan};
use crate::gvn::Class;
use crate::gvn::egraph::graph::Node;
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Block, Inst, Op, Value};

/// How many new phis may lie on top of each other.
const MAX_DEPTH: u32 = 2;

/// The first few values of each class.
pub type Members = SecondaryMap<Class, SmallVec<[Value; 2]>>;

fn members(state: &Eliminator) -> Members {
    let mut members = Members::new();
    for value in state.func.args.iter().copied().chain(state.func.all_insts()) {
        for class in state.numbering.classes_of(value) {
            if members[class].len() < 8 {
                members[class].push(value);
            }
        }
    }
    members
}

impl Extractor<'_, '_> {
    /// `user` is the instruction before which the phi's value is needed.
    pub(super) fn phi(
        &self,
        state: &Eliminator,
        user: Inst,
        class: Id,
        node: &Node,
        limit: u32,
        depth: u32,
    ) -> Option<Priced> {
        let (choice, classes) = self.graph.inputs(node)?;
        let (block, preds) = (self.graph.choice(choice).block, &self.graph.choice(choice).preds);
        let at = state.func.block_of(user)?;
        let is_usable = self.choices[block] == Some(choice)
            && state.dom.dominates(block, at)
            && self.loops.innermost(block) == self.loops.innermost(at);
        let mut cost = Some(self.costs.of(Op::Phi)).filter(|&cost| is_usable && cost <= limit)?;
        let mut inputs = Vec::new();
        for (&pred, &input) in preds.iter().zip(&classes) {
            let replaced = if depth == 0 { self.dying_input(state, user, block, pred) } else { None };
            let (plan, more) = self.at_end(state, pred, input, replaced, limit - cost, depth)?;
            inputs.push((pred, plan));
            cost += more;
        }
        Some((Plan::Phi { ty: node.ty, class: self.class(class), block, inputs }, cost))
    }

    /// What a phi that only `user` needs gets from `pred`.
    fn dying_input(&self, state: &Eliminator, user: Inst, block: Block, pred: Block) -> Option<Inst> {
        let func = &*state.func;
        let is_own_phi =
            |&it: &Value| func[it].op == Op::Phi && func.block_of(it) == Some(block) && self.ledger.has_one_use(it);
        let phi = func.operands(user).iter().map(|&it| state.edits.resolve(it)).find(is_own_phi)?;
        Some(state.edits.resolve(func.incoming_from(phi, pred)?))
    }

    /// A value in the block of `dying` may cost as much as goes with that one.
    fn at_end(
        &self,
        state: &Eliminator,
        pred: Block,
        class: Id,
        dying: Option<Inst>,
        limit: u32,
        depth: u32,
    ) -> Option<Priced> {
        let (func, own) = (&*state.func, self.class(class));
        if self.graph.data(class).constant.is_some() {
            return Some((Plan::Constant(own), 0));
        }
        let is_there = |&value: &Value| match func.block_of(value) {
            Some(block) => state.dom.dominates(block, pred) && !func[value].op.is_terminator(),
            None => func[value].op == Op::Arg,
        };
        let price = |value: Value| {
            let dies = |&it: &Value| {
                it != value
                    && func.block_of(it) == func.block_of(value)
                    && func[it].op.is_pure()
                    && self.ledger.has_one_use(it)
            };
            let beneath = |&it: &Value| Some(state.edits.resolve(func.operand(it, 0))).filter(dies);
            let credit: u32 =
                successors(dying.filter(dies), beneath).take(3).map(|it| cost_of(func, it, self.costs)).sum();
            let price = self.ledger.price(state, value, self.costs, limit + credit, 0)?;
            Some((Plan::Have(value, own), price.saturating_sub(credit)))
        };
        let members = self.members.get_or_init(|| members(state))[own].iter().filter(|value| is_there(value));
        let staying = members.map(|&value| state.edits.resolve(value));
        let kept = staying.filter(|&it| state.numbering.classes_of(it).any(|it| it == own)).find_map(price);
        let mut nodes = self.graph.nodes(class).filter(|_| depth < MAX_DEPTH);
        kept.or_else(|| nodes.find_map(|node| self.phi(state, func.terminator(pred), class, node, limit, depth + 1)))
    }
}
