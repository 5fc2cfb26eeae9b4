//! The e-graph as a strategy, and as the service that control-flow passes hand their regions to.

use super::table::{Make, Row};
use super::{Numbered, Setup, Strategy};
use crate::analysis::dom::DomTree;
use crate::edit::{self, STUB};
use crate::gvn::egraph::{self, Options};
use crate::ir::{Block, Function};
use crate::params::Params;
use crate::stats::Log;

pub(super) const PASSES: &[Row] = &[("egraph", Make::Strategy(strategy))];

fn strategy(params: &mut Params) -> Result<Strategy, String> {
    let default = Options::default();
    let options = Options {
        optimism: params.switch("optimism", default.optimism),
        memory: params.switch("memory", default.memory),
        branch_facts: params.switch("branch-facts", default.branch_facts),
        rules: params.switch("rules", default.rules),
        forms: params.optional_switch("forms"),
        exhaustive: params.switch("exhaustive", default.exhaustive),
        growth: params.number("growth", default.growth)?,
        matches: params.number("matches", default.matches)?,
        class_nodes: params.number("class-nodes", default.class_nodes)?,
        terms: params.number("terms", default.terms)?,
        rounds: params.number("rounds", default.rounds)?,
        iterations: params.number("iterations", default.iterations)?,
    };
    params.uses_egraph = true;
    Ok(Box::new(move |func, dom, setup, log| Numbered::Egraph(egraph::saturate(func, dom, &setup.rules, options, log))))
}

impl Setup {
    /// Optimizes the regions that `changed` falls into, if the pipeline uses the e-graph at all.
    pub(super) fn saturate_regions(&self, func: &mut Function, changed: &[Block], log: &mut Log) {
        for region in if self.uses_egraph { edit::regions(func, changed) } else { Vec::new() } {
            let mut outlined = edit::outline(func, &region);
            let (dom, mut own) = (DomTree::new(&outlined.func), Log::default());
            let size = outlined.func.operation_count();
            let mut saturated = egraph::saturate(&outlined.func, &dom, &self.rules, Options::default(), &mut own);
            // What has no counterpart in the source must neither be used nor be changed.
            let (copy, numbering) = (&outlined.func, saturated.parts().0);
            numbering.known_uses.retain(|(used, _)| copy[used.user].op != STUB);
            for &arg in copy.args.iter().filter(|&&arg| outlined.original[arg].is_none()) {
                numbering.classes[arg] = None.into();
                numbering.sharper[arg] = None.into();
            }
            let edits = saturated.extract(&mut outlined.func, &dom, &self.costs, &mut own);
            outlined.write_back(func, edits.replaced.iter().map(|&inst| (inst, edits.resolve(inst))));
            log.count("regions");
            log.add("region-blocks", region.blocks.len());
            log.add("region-operations", size);
            log.include(own, "region-");
        }
    }

    /// Optimizes an outlined copy, to see what it would cost.
    pub(super) fn optimize_copy(&self, copy: &mut Function) {
        let (dom, log) = (DomTree::new(copy), &mut Log::default());
        let mut numbered = Numbered::Egraph(egraph::saturate(copy, &dom, &self.rules, Options::default(), log));
        numbered.eliminate(copy, &dom, self, log);
        numbered.finish(copy, &dom, log);
    }
}
