//! The built-in extractor: one instruction at a time, a plan is taken if it costs less than what
//! dies with the instruction.

use super::plan::{Action, Plan};
use super::search::Aim;
use super::{Choices, Extractor, Rewriter};
use crate::Error;
use crate::gvn::egraph::EGraph;
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Inst, Op, Value};
use crate::stats::Log;

/// How many plans for one instruction are put to the poison test.
const ATTEMPTS: usize = 3;
/// How many users a shared operand may have, for a tie to be decided by them.
const FEW_USERS: usize = 8;

pub struct Greedy;

impl Extractor for Greedy {
    fn choose(&self, _: &EGraph, _: &mut Log) -> Result<Choices, Error> {
        Ok(Choices::greedy())
    }
}

impl Rewriter<'_> {
    pub(super) fn rewrite_greedily(&mut self, state: &mut Eliminator, inst: Inst) -> Option<Value> {
        let freed = self.ledger.release(state, inst, self.loops, self.prices);
        let outcome = self.search(state, inst, Aim::Cheapest, freed);
        self.ledger.restore();
        self.spent.extend(outcome.spent);
        let mut plans = outcome.plans;
        plans.retain(|plan| plan.cost < freed || wins_tie(state, inst, plan));
        let value = plans.iter().take(ATTEMPTS).find_map(|plan| self.carry_out(state, inst, plan));
        if value.is_none() && self.refusals.is_some() {
            self.explain_refusal(state, inst);
        }
        value
    }
}

/// At the same cost, a form that steps over a shared operand is taken if that operand's other
/// users are likely to follow, since it then goes.
fn wins_tie(state: &Eliminator, inst: Inst, plan: &Plan) -> bool {
    let func = &*state.func;
    let is_part = |value: Value| plan.values().any(|part| part == value);
    let is_like = |user: Inst| std::mem::discriminant(&func[user].op) == std::mem::discriminant(&func[inst].op);
    let users_follow = |operand| func.users(operand).nth(FEW_USERS).is_none() && func.users(operand).all(is_like);
    let is_stepped_over = |operand: Value| {
        func[operand].op.is_pure()
            && !is_part(operand)
            && state.variable_operands(operand).all(is_part)
            && (matches!(plan.root().action, Action::Address { size: None, .. }) || users_follow(operand))
    };
    plan.is_flat()
        && !matches!(func[inst].op, Op::Load | Op::Phi)
        && plan.parts(plan.steps.len() - 1).len() <= state.variable_operands(inst).count()
        && state.variable_operands(inst).any(is_stepped_over)
}
