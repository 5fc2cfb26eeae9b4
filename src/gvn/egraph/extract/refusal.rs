//! Why an instruction was left as it is, though its classes hold another form.

use std::fmt;

use super::search::Aim;
use super::{Rewriter, UNLIMITED, safety};
use crate::gvn::eliminate::Eliminator;
use crate::ir::Inst;

#[derive(Clone, Debug)]
pub enum Refusal {
    /// The best other form costs no less than what would die with the instruction.
    Cost { form: String, cost: u32, freed: u32 },
    /// A cheaper form could trap or make poison of its own, as a division or a shift can.
    Unsafe { form: String },
    /// A cheaper form did not pass the poison test.
    Poison { form: String },
    /// The search ended at the budget of this name.
    Budget(&'static str),
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Cost { form, cost, freed } => write!(out, "{form} would cost {cost}, and free only {freed}"),
            Refusal::Unsafe { form } => write!(out, "{form} is cheaper, but could trap or make poison of its own"),
            Refusal::Poison { form } => {
                write!(out, "{form} is cheaper, but could be poison where this is not, or read an undef more often")
            }
            Refusal::Budget(name) => write!(out, "the search for another form spent its budget `{name}`"),
        }
    }
}

impl Rewriter<'_> {
    /// The eliminator passes over an equal value only if it fails the poison test.
    pub(super) fn explain_equal_value(&mut self, state: &Eliminator, inst: Inst) {
        if let Some(refusals) = &mut self.refusals
            && let Some(equal) = state.numbering.classes_of(inst).find_map(|class| state.leaders(class).next())
        {
            refusals.push((inst, Refusal::Poison { form: state.func.show(equal).to_string() }));
        }
    }

    /// Searches again, with no regard for cost or safety, and notes what is wrong with the best plan.
    pub(super) fn explain_refusal(&mut self, state: &Eliminator, inst: Inst) {
        let freed = self.ledger.release(state, inst, self.loops, self.prices);
        let outcome = self.search(state, inst, Aim::Unchecked, UNLIMITED);
        let hidden_by = self.search(state, inst, Aim::Cheapest, freed).spent;
        self.ledger.restore();
        let best = outcome.plans.iter().find(|plan| !plan.repeats(state, inst));
        let refusal = best.map(|plan| {
            let form = plan.show(state.func, self.graph);
            let is_safe = |at| safety::is_safe(self.graph, state, inst, &plan.steps, at);
            match hidden_by {
                Some(budget) => Refusal::Budget(budget),
                None if plan.cost >= freed => Refusal::Cost { form, cost: plan.cost, freed },
                None if !(0..plan.steps.len()).all(is_safe) => Refusal::Unsafe { form },
                None => Refusal::Poison { form },
            }
        });
        if let (Some(refusals), Some(refusal)) = (&mut self.refusals, refusal.or(hidden_by.map(Refusal::Budget))) {
            refusals.push((inst, refusal));
        }
    }
}
