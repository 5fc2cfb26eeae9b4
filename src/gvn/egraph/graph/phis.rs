//! Phis outside loop headers, which are functions of their inputs and of the edge that was taken.

use egg::{Id, Language};
use smallvec::SmallVec;

use super::{Graph, Head, Node, Reason};
use crate::ir::{BinOp, Block, CastOp, Int, Op, Type};

/// How many inputs of a phi an operation is tried on.
const MAX_INPUTS: usize = 9;

/// What a [`Head::Phi`] picks by. One with more than three inputs has the rest in its third child,
/// a phi of the next choice.
#[derive(PartialEq)]
pub struct Choice {
    pub block: Block,
    /// The edges that may be taken, from this child on. Empty for all but the first of a chain.
    pub preds: SmallVec<[Block; 4]>,
    /// In a diamond, the condition that picks the first child.
    pub condition: Option<Id>,
}

impl Graph<'_> {
    pub fn add_choice(&mut self, choice: Choice) -> u32 {
        let (first, block, links) = (self.choices.len(), choice.block, choice.preds.len() / 2);
        self.choices.push(choice);
        self.choices.resize_with(first + links.max(1), || Choice { block, preds: SmallVec::new(), condition: None });
        first as u32
    }

    /// `inputs` has one class for each edge of the choice.
    pub fn phi(&mut self, choice: u32, ty: Type, inputs: &[Id]) -> Id {
        if inputs.iter().all(|&input| self.same(input, inputs[0])) {
            return inputs[0];
        }
        let last = inputs.len() / 2 - 1;
        let mut id = self.add(Node::new(Head::Phi(choice + last as u32), ty, &inputs[2 * last..]));
        for link in (0..last).rev() {
            id =
                self.add(Node::new(Head::Phi(choice + link as u32), ty, &[inputs[2 * link], inputs[2 * link + 1], id]));
        }
        id
    }

    /// The choice and the inputs of `node`, if it is a whole phi, and a small one.
    pub fn inputs(&self, node: &Node) -> Option<(u32, SmallVec<[Id; 4]>)> {
        let Head::Phi(choice) = node.head else { return None };
        let count = self.choices[choice as usize].preds.len();
        let mut inputs = SmallVec::from_slice(node.children());
        while inputs.len() < count && count <= MAX_INPUTS {
            let next = Head::Phi(choice + inputs.len() as u32 / 2);
            let rest = inputs.pop()?;
            inputs.extend_from_slice(
                self.egraph[rest].iter().take(self.options.class_nodes).find(|it| it.head == next)?.children(),
            );
        }
        (inputs.len() == count).then_some((choice, inputs))
    }

    /// The phi of a diamond is a `select`. Most are not worth telling the rules about.
    pub(super) fn pick_by_condition(&mut self, id: Id, node: &Node) {
        if let Head::Phi(choice) = node.head
            && let Some(condition) = self.choices[choice as usize].condition
            && (self.rules.has_own_selects() || self.is_idiom(condition, node))
        {
            self.equate_with_select(id, condition, [node.operands[0], node.operands[1]]);
        }
    }

    /// The class `phi` is that of a diamond on `condition` with these arms.
    pub fn equate_with_select(&mut self, phi: Id, condition: Id, [yes, no]: [Id; 2]) {
        let select = self.op(Op::Select, self.data(phi).ty, &[condition, yes, no]);
        self.union(select, phi, Reason::Diamond);
    }

    /// The same, for a count that rises in one arm: it is also a sum with the condition in it.
    pub fn equate_with_sum(&mut self, phi: Id, condition: Id, [yes, no]: [Id; 2]) {
        let ty = self.data(phi).ty;
        let Some(width @ 2..) = ty.int_width().filter(|_| self.data(no).constant.is_none()) else { return };
        let Some(rise) = self.distance(no, yes) else { return };
        let (bit, rise) = (self.op(Op::Cast(CastOp::ZExt), ty, &[condition]), self.int(Int::signed(width, rise)));
        let step = self.op(Op::Binary(BinOp::Mul), ty, &[bit, rise]);
        let sum = self.op(Op::Binary(BinOp::Add), ty, &[no, step]);
        self.union(sum, phi, Reason::Diamond);
    }

    /// Whether a phi only picks between constants, or between the two sides of its compare.
    fn is_idiom(&self, condition: Id, phi: &Node) -> bool {
        let is_compared = |arm| self.nodes(condition).any(|compare| compare.any(|side| self.same(side, arm)));
        phi.all(|arm| self.data(arm).constant.is_some()) || phi.all(is_compared)
    }

    /// `op(phi(a, b), y)` is `phi(op(a, y), op(b, y))`, which is added if both of those exist.
    pub(super) fn pass_through_phi(&mut self, id: Id, node: &Node) {
        let mut phis: [Option<(u32, SmallVec<[Id; 4]>)>; 3] = Default::default();
        let mut shared = None;
        for (phi, &child) in phis.iter_mut().zip(node.children()) {
            let mut own = self.nodes(child).filter_map(|node| self.inputs(node));
            *phi = own.find(|(choice, _)| *shared.get_or_insert(*choice) == *choice);
        }
        let Some(choice) = shared else { return };
        // Where a constant comes in, the operation folds. That is worth a new node on the other edges.
        let is_constant = |id: &Id| self.data(*id).constant.is_some();
        let folds_somewhere = node.children().iter().zip(&phis).all(|(child, phi)| match phi {
            Some((_, inputs)) => inputs.iter().any(is_constant),
            None => is_constant(child),
        });
        let may_add = folds_somewhere && matches!(node.head, Head::Op(Op::ICmp(_) | Op::Cast(_)));
        let mut results = SmallVec::<[Id; 4]>::new();
        for edge in 0..self.choices[choice as usize].preds.len() {
            let mut translated = *node;
            for (child, phi) in translated.children_mut().iter_mut().zip(&phis) {
                *child = phi.as_ref().map_or(*child, |(_, inputs)| inputs[edge]);
            }
            let Some(result) = (if may_add { Some(self.add(translated)) } else { self.lookup(translated) }) else {
                return;
            };
            results.push(result);
        }
        let phi = self.phi(choice, node.ty, &results);
        self.union(id, phi, Reason::ThroughPhi);
    }
}
