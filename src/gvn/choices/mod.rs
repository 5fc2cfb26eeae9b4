//! The rewrites that pick one of several results which LLVM allows.
//!
//! `fmul %x, 1.0` may be replaced by `%x`, but it is not equal to it: left in place, it may give
//! another NaN. The same goes for all that a fast-math flag licenses, for what a `freeze` makes of
//! poison, and for the laws of a user's functions. A class that held both sides would let the one
//! that was not chosen stand in for the other. So these rules stay out of the e-graph. They are
//! matched against instructions, and a match is carried out at once or not at all.

mod floats;
mod plan;
mod soundness;
mod view;

use self::plan::{Plan, Refusal, Step};
use self::view::View;
use crate::analysis::dom::DomTree;
use crate::cost::Prices;
use crate::edit;
use crate::ir::{Function, Inst};
use crate::rules::{Mismatch, NearMiss, Outcome, RuleId, RuleSet, Scope, Sighting};
use crate::stats::Log;

/// How many times in a row the result of a rewrite is rewritten.
const MAX_REWRITES: usize = 8;

const UNSEEN: &str = "pattern: rules see a call only if it is `memory(none) nounwind willreturn`, and an `fcmp` only \
                      where subnormal numbers are not flushed";

pub struct Chooser<'a> {
    pub dom: &'a DomTree,
    pub rules: &'a RuleSet,
    pub prices: &'a Prices<'a>,
    /// Whether floats are also folded by the values that they may have.
    pub folds: bool,
}

impl Chooser<'_> {
    /// Makes the rewrites that pay, and says whether there were any. No edge changes.
    pub fn run(&self, func: &mut Function, log: &mut Log) -> bool {
        let (mut chosen, mut insts) = (0, Vec::new());
        for &block in self.dom.preorder() {
            insts.extend(func.insts(block).filter(|&inst| self.is_concerned(func, inst)));
            for inst in insts.drain(..) {
                let rewrites = std::iter::successors(Some(inst), |&inst| self.rewrite(func, inst, log));
                chosen += rewrites.take(MAX_REWRITES + 1).count() - 1;
            }
        }
        log.add("choices", chosen);
        chosen > 0
    }

    fn is_concerned(&self, func: &Function, inst: Inst) -> bool {
        (self.folds && floats::may_fold(func, inst) || self.rules_for(func, inst).next().is_some())
            && func.may_merge(inst)
    }

    fn rules_for(&self, func: &Function, inst: Inst) -> impl Iterator<Item = RuleId> {
        let (ty, lane) = (func[inst].ty, func.ctx.types.scalar(func[inst].ty));
        self.rules.outside_the_tree(Scope::Choices, func[inst].op).iter().copied().filter(move |&id| {
            let rule = self.rules.rule(id);
            rule.sorts[rule.left.ty].admits(lane) || rule.sorts[rule.left.ty].admits(ty)
        })
    }

    /// What has taken the place of `inst`, if anything has.
    fn rewrite(&self, func: &mut Function, inst: Inst, log: &mut Log) -> Option<Inst> {
        func.block_of(inst).filter(|_| func.is_used(inst))?;
        let view = View::new(func, self.dom, inst);
        let folded = self.folds.then(|| floats::fold(&view)).flatten();
        let (plan, rule) = match folded {
            Some(plan) => (plan, None),
            None => self.best_rule(&view, log).map(|(plan, rule)| (plan, Some(rule)))?,
        };
        let new = plan.carry_out(func, inst);
        let name = rule.map(|rule| &self.rules.rule(rule).name);
        name.inspect(|name| log.add_for_rule(name, "uses", 1));
        let cause = name.map_or("the values that its operands may have", |name| name);
        log.remark(format_args!("{} is replaced by {}, by {cause}", func.show(inst), func.show(new)));
        func.replace_uses(inst, new);
        edit::delete(func, inst);
        Some(new)
    }

    /// The match that gains most. The choice does not depend on the rules' order.
    fn best_rule(&self, view: &View, log: &mut Log) -> Option<(Plan, RuleId)> {
        let mut offers = Vec::new();
        for id in self.rules_for(view.func, view.root) {
            let name = &self.rules.rule(id).name;
            let nearest = self.try_rule(view, id, |outcome| {
                log.add_for_rule(name, "matches", 1);
                match outcome {
                    Ok((plan, gain)) => offers.push((gain, name, plan, id)),
                    Err(refusal) => {
                        log.remark(format_args!("{name} matches {}, which stays; {refusal}", view.func.show(view.root)))
                    }
                }
            });
            if let Some(NearMiss { mismatch: Mismatch::Steps, .. }) = nearest {
                log.budget_spent(&format!("matches.{name}"));
            }
        }
        offers.into_iter().max_by_key(|offer| (offer.0, offer.1)).map(|(_, _, plan, id)| (plan, id))
    }

    /// What these rules would do at each instruction, as the function stands.
    pub fn sightings(&self, func: &Function, rules: &[RuleId]) -> Vec<Sighting> {
        let (name, mut sightings) = (|value| crate::text::operand_text(func, value), Vec::new());
        for inst in self.dom.preorder().iter().flat_map(|&block| func.insts(block)) {
            let view = View::new(func, self.dom, inst);
            for &id in rules.iter().filter(|id| self.rules.outside_the_tree(Scope::Choices, func[inst].op).contains(id))
            {
                let place = crate::text::sketch(func, inst);
                let nearest = self.try_rule(&view, id, |result| {
                    let (outcome, account) = match result {
                        Ok(_) => (Outcome::Fired, "it is replaced".into()),
                        Err(refusal) => (Outcome::Matched, refusal.to_string()),
                    };
                    sightings.push(Sighting { place: place.clone(), outcome, account });
                });
                sightings.extend(match nearest {
                    Some(miss) => miss.sighting(self.rules.rule(id), place, &name),
                    None => Some(Sighting { place, outcome: Outcome::Missed(1), account: UNSEEN.into() }),
                });
            }
        }
        sightings
    }

    /// Calls `found` for each match of a rule, with its plan and what that gains.
    fn try_rule(
        &self,
        view: &View,
        id: RuleId,
        mut found: impl FnMut(Result<(Plan, u32), Refusal>),
    ) -> Option<NearMiss<'_, Inst>> {
        let rule = self.rules.rule(id);
        Some(self.rules.lay_over(id, view, view.as_root()?, &mut |matched, values| {
            let site = soundness::Site::new(view, rule, values);
            let mut draft = plan::Draft::new(view, &site);
            let result = self.rules.build(&matched, &mut draft);
            let plan = draft.finish(result);
            found(site.check(&matched, &plan).and_then(|()| self.gain(view, &site, &plan)).map(|gain| (plan, gain)));
        }))
    }

    /// At the same cost, a right side is taken if it is the smaller term.
    fn gain(&self, view: &View, site: &soundness::Site, plan: &Plan) -> Result<u32, Refusal> {
        let func = view.func;
        let kept = plan.steps.iter().filter_map(|step| if let Step::Have(value) = step { Some(*value) } else { None });
        let freed = site.dying(kept).into_iter().map(|inst| self.prices.of_inst(func, inst, |operand| operand)).sum();
        let added = plan.cost(view, self.prices);
        let is_smaller = site.rule.right.size() < site.rule.left.size();
        if added < freed || added == freed && is_smaller {
            Ok(freed - added)
        } else {
            Err(Refusal::Cost { added, freed })
        }
    }
}
