//! `extract=optimal`: the cheapest legal choice of forms for a whole function.
//!
//! A [`survey`] of a copy lists the legal forms of each instruction, and what each form needs. The
//! instructions whose choices bear on one another are a region, which [`solve`] decides exactly, or
//! as well as its budget allows. As for the greedy extractor, no path may get more costly. The greedy
//! answer is the bound: it is kept unless the other is cheaper when both are tried.

mod solve;
mod survey;

use super::{Choices, Extractor, Rewriter};
use crate::Error;
use crate::gvn::egraph::EGraph;
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Function, Inst, Op, Value};
use crate::stats::Log;

pub struct Optimal {
    /// How many partial answers are kept at each instruction of a region.
    pub states: usize,
}

impl Extractor for Optimal {
    fn choose(&self, graph: &EGraph, log: &mut Log) -> Result<Choices, Error> {
        let problem = survey::survey(graph);
        if problem.is_cut_short {
            log.budget_spent("forms");
        }
        let mut choices = Choices::greedy();
        let mut unproved = 0;
        let regions = solve::regions(&problem);
        for region in &regions.regions {
            let answer = solve::solve(&problem, &regions, region, graph, self.states);
            if !answer.is_proved {
                unproved += 1;
                let first = region.iter().rev().find_map(|&item| problem.items[item].inst);
                let first = first.expect("a region has an instruction with a choice");
                log.remark(format_args!("the region from {} spent its budget `states`", graph.func.show(first)));
                log.budget_spent("states");
            }
            for (item, form) in answer.forms {
                let item = &problem.items[item];
                choices.plans.extend(item.inst.map(|inst| (inst, item.forms[form].plan.clone())));
            }
        }
        log.add("regions-optimal", regions.regions.len() - unproved);
        let (greedy, own) = (cost_after(graph, &Choices::greedy()), cost_after(graph, &choices));
        log.add("greedy-cost", greedy);
        log.add("optimal-cost", own.min(greedy));
        let verdict = if unproved == 0 && !problem.is_cut_short && own <= greedy { "proved" } else { "not proved" };
        log.remark(format_args!("the cost {} is {verdict} optimal; the greedy cost is {greedy}", own.min(greedy)));
        Ok(if own < greedy { choices } else { Choices::greedy() })
    }
}

/// Runs the eliminator on a copy of the function, with `rewrite` as the extractor, and gives the copy.
fn on_copy(graph: &EGraph, mut rewrite: impl FnMut(&mut Rewriter, &mut Eliminator, Inst) -> Option<Value>) -> Function {
    let saturated = graph.saturated;
    let (mut func, mut numbering) = (graph.func.clone(), saturated.walked.numbering.clone());
    let mut rewriter = Rewriter::new(
        &saturated.graph,
        &saturated.walked.choices,
        &func,
        graph.dom,
        &numbering,
        graph.prices,
        graph.limits,
    );
    let eliminator = Eliminator::new(&mut func, graph.dom, &mut numbering);
    eliminator.run(&mut Log::default(), |state, inst| rewrite(&mut rewriter, state, inst));
    func
}

/// The cost of all that has a price, once `choices` are followed.
fn cost_after(graph: &EGraph, choices: &Choices) -> usize {
    let func = on_copy(graph, |rewriter, state, inst| rewriter.follow(choices, state, inst));
    let priced = func.all_insts().filter(|&inst| super::ledger::can_die(&func, inst) || func[inst].op == Op::Phi);
    priced.map(|inst| graph.prices.of_inst(&func, inst, |operand| operand) as usize).sum()
}
