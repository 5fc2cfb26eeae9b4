//! What became of a rule: the questions of `eggvn rules why` and of `--stats`.

use indexmap::IndexMap;

use super::{Action, Numbered, Pipeline, Report, Rules, Step};
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::ir::Function;
use crate::rules::{Outcome, Rule, RuleId, Sighting};
use crate::stats::Log;

impl Rules {
    /// The user's rules that have no match in a report that counts by rule.
    pub(crate) fn unmatched(&self, report: &Report) -> Vec<&Rule> {
        let counters = report.counters();
        let has_matched = |rule: &Rule| {
            let ending = format!("rule.{}.matches", rule.name);
            counters.keys().any(|counter| counter.ends_with(&ending))
        };
        self.0
            .forms()
            .into_iter()
            .map(|form| form[0])
            .filter(|rule| !self.0.is_builtin(rule) && !has_matched(rule))
            .collect()
    }
}

impl Pipeline {
    /// The first alternative of each rule.
    pub(crate) fn rule_forms(&self) -> impl Iterator<Item = &Rule> {
        self.setup.rules.forms().into_iter().map(|form| form[0])
    }

    /// Runs the passes, of which the last is an e-graph, and tells what the rules called `name` did in that one.
    pub(crate) fn sightings(&self, func: &mut Function, name: &str) -> Result<Vec<Sighting>, Error> {
        let Some((Step { action: Action::Strategy(strategy), egraph: Some(settings), .. }, before)) =
            self.steps.split_last()
        else {
            return Err(super::inspect::needs_egraph());
        };
        self.run_steps(&before[self.first_local_step()..], func)?;
        let (setup, dom, log) = (&self.setup, &DomTree::new(func), &mut Log { trace: true, ..Log::default() });
        let (choices, others): (Vec<RuleId>, Vec<RuleId>) =
            setup.rules.named(name).partition(|&id| setup.rules.rule(id).is_a_choice());
        let of_choices = |func: &mut Function| {
            settings.with_chooser(func, dom, setup, |chooser, func| chooser.sightings(func, &choices))
        };

        settings.rewrite_directly(func, dom, log);
        let mut sightings = of_choices(func);
        settings.choose(func, dom, setup, log);
        let mut numbered = strategy(func, dom, setup, log)?;
        if let Numbered::Egraph(saturated, _) = &numbered {
            let mut in_graph = saturated.sightings(func, &others);
            let edits = numbered.eliminate(func, dom, setup, log)?;
            let Numbered::Egraph(saturated, _) = &numbered else { unreachable!("it was one just now") };
            for (inst, sighting) in in_graph.iter_mut().filter(|(_, sighting)| sighting.outcome == Outcome::Matched) {
                (sighting.outcome, sighting.account) = saturated.fate(func, *inst, &edits);
            }
            sightings.extend(in_graph.into_iter().map(|(_, sighting)| sighting));
        }
        sightings.extend(of_choices(func));

        let mut best: IndexMap<String, Sighting> = IndexMap::new();
        for sighting in sightings {
            // An instruction may have other operands by the time that it is seen again.
            let value = sighting.place.split(" = ").next().unwrap_or_default().to_owned();
            if best.get(&value).is_none_or(|known| known.outcome < sighting.outcome) {
                best.insert(value, sighting);
            }
        }
        let mut spent: Vec<_> =
            log.counters.keys().filter_map(|counter| counter.strip_prefix("budget-spent.")).collect();
        spent.sort_unstable();
        for sighting in best.values_mut().filter(|sighting| sighting.outcome != Outcome::Fired && !spent.is_empty()) {
            sighting.account += &format!("; budget: `{}` ran out in this function", spent.join("`, `"));
        }
        Ok(best.into_values().collect())
    }
}
