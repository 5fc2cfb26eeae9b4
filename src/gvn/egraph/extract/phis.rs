//! A new phi, for an operation whose result is at hand on every edge into a join above it.

use cranelift_entity::SecondaryMap;
use egg::Id;
use smallvec::SmallVec;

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
        let (block, preds) = (self.graph.choices[choice as usize].block, &self.graph.choices[choice as usize].preds);
        let at = state.func.block_of(user)?;
        let is_usable = self.choices[block] == Some(choice)
            && state.dom.dominates(block, at)
            && self.loops.innermost(block) == self.loops.innermost(at);
        let mut cost = Some(self.costs.of(Op::Phi)).filter(|&cost| is_usable && cost <= limit)?;
        let mut inputs = Vec::new();
        for (&pred, &input) in preds.iter().zip(&classes) {
            let (plan, more) = self.at_end(state, pred, input, limit - cost, depth)?;
            inputs.push((pred, plan));
            cost += more;
        }
        Some((Plan::Phi { ty: node.ty, class: self.class(class), block, inputs }, cost))
    }

    fn at_end(&self, state: &Eliminator, pred: Block, class: Id, limit: u32, depth: u32) -> Option<Priced> {
        let (func, own) = (&*state.func, self.class(class));
        if self.graph.data(class).constant.is_some() {
            return Some((Plan::Constant(own), 0));
        }
        let is_there = |&value: &Value| match func.block_of(value) {
            Some(block) => state.dom.dominates(block, pred) && !func[value].op.is_terminator(),
            None => func[value].op == Op::Arg,
        };
        let members = self.members.get_or_init(|| members(state))[own].iter().filter(|value| is_there(value));
        let mut staying = members
            .map(|&value| state.edits.resolve(value))
            .filter(|&it| state.numbering.classes_of(it).any(|it| it == own));
        let kept = staying
            .find_map(|value| Some((Plan::Have(value, own), self.ledger.price(state, value, self.costs, limit, 0)?)));
        let mut nodes = self.graph.nodes(class).filter(|_| depth < MAX_DEPTH);
        kept.or_else(|| nodes.find_map(|node| self.phi(state, func.terminator(pred), class, node, limit, depth + 1)))
    }
}
