//! Finds the cheap ways to compute a class from what is at hand.

use egg::{Id, Language};
use smallvec::SmallVec;

use super::{Extractor, Plan};
use crate::gvn::egraph::graph::{Head, Node, id_of};
use crate::gvn::eliminate::Eliminator;
use crate::ir::{BinOp, Inst, Op, Type, Value};

/// How many new instructions may lie on top of each other.
const MAX_DEPTH: u32 = 3;

/// A plan and its cost.
pub type Priced = (Plan, u32);

impl Extractor<'_, '_> {
    /// The plans for `inst` that are worth carrying out, best first.
    pub(super) fn plans(&self, state: &Eliminator, inst: Inst, freed: u32) -> SmallVec<[Plan; 2]> {
        let mut plans = SmallVec::<[Priced; 2]>::new();
        for class in state.numbering.classes_of(inst).map(id_of) {
            for node in self.graph.nodes(class) {
                let found = match node.head {
                    Head::Phi(_) => self.phi(state, inst, class, node, freed, 0),
                    _ => self.make(state, inst, class, node, freed, 0),
                };
                plans.extend(found.filter(|(plan, cost)| *cost < freed || self.wins_tie(state, inst, plan)));
            }
        }
        plans.sort_by_key(|priced| priced.1);
        plans.into_iter().take(3).map(|priced| priced.0).collect()
    }

    /// The cheapest plan for `class` that costs at most `limit`.
    fn cheapest(&self, state: &Eliminator, inst: Inst, class: Id, limit: u32, depth: u32) -> Option<Priced> {
        let own = self.class(class);
        if self.graph.data(class).constant.is_some() {
            return Some((Plan::Constant(own), 0));
        }
        let price = |value: Value| Some((value, self.ledger.price(state, value, self.costs, limit, 0)?));
        let kept = state.leaders(own).filter_map(price).min_by_key(|priced| priced.1);
        let mut best = kept.map(|(value, cost)| (Plan::Have(value, own), cost));
        for node in self.graph.nodes(class).take_while(|_| depth < MAX_DEPTH && limit > 0) {
            let Some(limit) = best.as_ref().map_or(Some(limit), |best| best.1.checked_sub(1)) else { break };
            best = self.make(state, inst, class, node, limit, depth).or(best);
        }
        best
    }

    /// The plan that computes `node`, if it costs at most `limit`.
    fn make(&self, state: &Eliminator, inst: Inst, class: Id, node: &Node, limit: u32, depth: u32) -> Option<Priced> {
        let Head::Op(op) = node.head else { return None };
        if op == Op::Gep {
            return self.address(state, inst, class, node, limit, depth);
        }
        let mut cost = Some(self.costs.of(op)).filter(|&cost| cost <= limit)?;
        let mut operands = SmallVec::<[Plan; 3]>::new();
        for &child in node.children() {
            let (plan, more) = self.cheapest(state, inst, child, limit - cost, depth + 1)?;
            operands.push(plan);
            cost += more;
        }
        let divides_already = matches!(state.func[inst].op, Op::Binary(own) if own.is_division())
            && matches!(operands[..], [_, Plan::Have(divisor, _)] if divisor == state.edits.operand(state.func, inst, 1));
        let mut operands = self.is_safe(op, node, divides_already).then(|| operands.into_vec())?;
        // LLVM's passes expect a constant on the right.
        let commuted = op.commuted().filter(|_| matches!(operands[0], Plan::Constant(_)));
        if commuted.is_some() {
            operands.swap(0, 1);
        }
        Some((Plan::Make { op: commuted.unwrap_or(op), ty: node.ty, class: self.class(class), operands }, cost))
    }

    /// One instruction can take a step by an index and a constant step after it.
    fn address(
        &self,
        state: &Eliminator,
        inst: Inst,
        class: Id,
        node: &Node,
        limit: u32,
        depth: u32,
    ) -> Option<Priced> {
        let number = |id: Id| self.graph.int_of(id)?.to_i64();
        let plan = |pointer: Id, index: Option<(Id, Id)>, offset, limit: u32| {
            let mut cost = if index.is_some() { self.costs.of(Op::Gep) } else { self.costs.of_offset() };
            let mut part = |id| {
                let (plan, more) = self.cheapest(state, inst, id, limit.checked_sub(cost)?, depth + 1)?;
                cost += more;
                Some(Box::new(plan))
            };
            let index = match index {
                Some((index, size)) => Some((part(index)?, number(size).filter(|size| (1..1 << 31).contains(size))?)),
                None => None,
            };
            Some((
                Plan::Address { ty: node.ty, class: self.class(class), pointer: part(pointer)?, index, offset },
                cost,
            ))
        };
        let [pointer, index, size] = node.operands;
        let Some(count) = self.graph.int_of(index) else { return plan(pointer, Some((index, size)), 0, limit) };
        let offset = count.mul(self.graph.int_of(size)?).to_i64()?;
        let mut best = plan(pointer, None, offset, limit);
        for inner in self.graph.nodes(pointer).filter(|inner| inner.head == node.head) {
            let [pointer, index, size] = inner.operands;
            let limit = best.as_ref().map_or(limit, |best| best.1.saturating_sub(1));
            best =
                number(index).is_none().then(|| plan(pointer, Some((index, size)), offset, limit)).flatten().or(best);
        }
        best
    }

    /// Whether a new instruction for `node` can neither trap nor make poison of its own.
    fn is_safe(&self, op: Op, node: &Node, divides_already: bool) -> bool {
        let is_scalar = |ty: Type| !matches!(ty, Type::Compound(_));
        let right = node.operands[1];
        match op {
            _ if !is_scalar(node.ty) || !node.all(|child| is_scalar(self.graph.data(child).ty)) => false,
            Op::Binary(op) if op.is_shift() => {
                let most = self.graph.data(right).facts.umax();
                self.graph.int_of(right).unwrap_or(&most).as_shift() < most.width()
            }
            Op::Binary(op) if op.is_division() => {
                let is_unsigned = matches!(op, BinOp::UDiv | BinOp::URem);
                match self.graph.int_of(right) {
                    Some(divisor) => !divisor.is_zero() && (is_unsigned || !divisor.is_ones()),
                    None => is_unsigned && divides_already,
                }
            }
            Op::Intrinsic(intrinsic) => intrinsic.checked_op().is_none(),
            op => !op.has_undefined_cases(),
        }
    }

    /// At the same cost, a form that steps over a shared operand is taken if that operand's other
    /// users are likely to follow, since it then goes.
    fn wins_tie(&self, state: &Eliminator, inst: Inst, plan: &Plan) -> bool {
        let func = &*state.func;
        let mut parts = SmallVec::<[Value; 3]>::new();
        let is_flat = plan.children().all(|child| match child {
            Plan::Have(value, _) => {
                parts.push(*value);
                true
            }
            _ => matches!(child, Plan::Constant(_)),
        });
        let variables = |inst: Inst| {
            let operands = (0..func.operands(inst).len()).map(move |index| state.edits.operand(func, inst, index));
            operands.filter(|&operand| func[operand].op != Op::Const)
        };
        let is_like = |user: Inst| std::mem::discriminant(&func[user].op) == std::mem::discriminant(&func[inst].op);
        let is_stepped_over = |operand: Value| {
            let users_follow = || func.users(operand).take(9).enumerate().all(|(at, user)| at < 8 && is_like(user));
            func[operand].op.is_pure()
                && !parts.contains(&operand)
                && variables(operand).all(|beneath| parts.contains(&beneath))
                && (matches!(plan, Plan::Address { index: None, .. }) || users_follow())
        };
        is_flat
            && func[inst].op != Op::Load
            && parts.len() <= variables(inst).count()
            && variables(inst).any(is_stepped_over)
    }
}

impl Plan {
    pub(super) fn children(&self) -> impl Iterator<Item = &Plan> {
        let children: SmallVec<[&Plan; 3]> = match self {
            Plan::Have(..) | Plan::Constant(_) => SmallVec::new(),
            Plan::Make { operands, .. } => operands.iter().collect(),
            Plan::Address { pointer, index, .. } => {
                [&**pointer].into_iter().chain(index.as_ref().map(|it| &*it.0)).collect()
            }
            Plan::Phi { inputs, .. } => inputs.iter().map(|input| &input.1).collect(),
        };
        children.into_iter()
    }
}
