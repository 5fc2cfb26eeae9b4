//! The e-graph as a strategy, and as the service that control-flow passes hand their regions to.

use std::sync::Arc;

use super::list::List;
use super::{Numbered, Numberer, Registry, Setup};
use crate::analysis::dom::DomTree;
use crate::analysis::order::Order;
use crate::cost::Prices;
use crate::edit::{self, STUB};
use crate::gvn::choices::Chooser;
use crate::gvn::egraph::{self, Extraction, Greedy, Limits, NoExtractor, Optimal, Options};
use crate::ir::{Block, Function};
use crate::params::Params;
use crate::stats::Log;
use crate::{CostModel, Error};

/// All that the options of one `egraph<...>` say.
pub(super) struct Settings {
    pub options: Options,
    pub extraction: Extraction,
    /// A model of the registry, in place of the pipeline's table.
    model: Option<Arc<dyn CostModel>>,
    /// False for `extract=none`, which leaves all to the shared eliminator.
    may_rewrite: bool,
    /// If given, the pass takes only functions with a loop and at most this many operations.
    small_loops: Option<usize>,
}

impl Default for Settings {
    fn default() -> Self {
        let extraction = Extraction { extractor: Arc::new(Greedy), limits: Limits::default() };
        Settings { options: Options::default(), extraction, model: None, may_rewrite: true, small_loops: None }
    }
}

impl Settings {
    pub fn takes(&self, func: &Function) -> bool {
        self.small_loops.is_none_or(|limit| func.operation_count() <= limit && Order::new(func).has_cycle(func))
    }

    /// The rewrites that are made on instructions, before they are numbered and after extraction.
    pub fn rewrite_directly(&self, func: &mut Function, dom: &DomTree, log: &mut Log) {
        if self.may_rewrite {
            egraph::exact::run(func, dom, log);
        }
    }

    pub fn costs<'a>(&'a self, setup: &'a Setup) -> &'a dyn CostModel {
        self.model.as_deref().unwrap_or(&setup.costs)
    }

    /// Makes the rewrites that stay out of the e-graph, and says whether there were any.
    pub fn choose(&self, func: &mut Function, dom: &DomTree, setup: &Setup, log: &mut Log) -> bool {
        self.may_rewrite
            && self.options.rules
            && self.with_chooser(func, dom, setup, |chooser, func| chooser.run(func, log))
    }

    pub fn with_chooser<T>(
        &self,
        func: &mut Function,
        dom: &DomTree,
        setup: &Setup,
        work: impl FnOnce(&Chooser, &mut Function) -> T,
    ) -> T {
        let prices = &Prices::new(self.costs(setup), dom);
        let folds = self.options.forms.unwrap_or(setup.rules.has_builtin());
        work(&Chooser { dom, rules: &setup.rules, prices, folds }, func)
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.add_numberer("egraph", strategy);
    registry.extractors.add("greedy", |_| Ok(Arc::new(Greedy)));
    registry.extractors.add("optimal", |params| Ok(Arc::new(Optimal { states: params.number("states", 2000)? })));
    registry.extractors.add("none", |_| Ok(Arc::new(NoExtractor)));
}

fn strategy(params: &mut Params, list: &mut List) -> Result<Numberer, Error> {
    let settings = settings(params, list)?;
    Ok(Box::new(move |func, dom, setup, log| {
        Ok(Numbered::Egraph(egraph::saturate(func, dom, &setup.rules, settings.options, log)?, settings.clone()))
    }))
}

/// Reads the options of one e-graph, and tells the list of it.
pub(super) fn settings(params: &mut Params, list: &mut List) -> Result<Arc<Settings>, Error> {
    let default = Options::default();
    let options = Options {
        optimism: params.switch("optimism", default.optimism),
        memory: params.switch("memory", default.memory),
        branch_facts: params.switch("branch-facts", default.branch_facts),
        orders: params.switch("orders", default.orders),
        rules: params.switch("rules", default.rules),
        forms: params.optional_switch("forms"),
        exhaustive: params.switch("exhaustive", default.exhaustive),
        growth: params.number("growth", default.growth)?,
        matches: params.number("matches", default.matches)?,
        class_nodes: params.number("class-nodes", default.class_nodes)?,
        terms: params.number("terms", default.terms)?,
        rounds: params.number("rounds", default.rounds)?,
        bold: params.number("bold", default.bold)?,
        thorough: params.number("thorough", default.thorough)?,
        iterations: params.number("iterations", default.iterations)?,
    };
    let extractor = params.text("extract").unwrap_or("greedy");
    let extraction = extraction(extractor, params, list.registry)?;
    let model = params.text("costs").map(|name| list.registry.cost_models.make(name, params)).transpose()?;
    let small_loops = Some(params.number("small-loops", 0)?).filter(|&limit| limit > 0);
    let settings = Arc::new(Settings { options, extraction, model, may_rewrite: extractor != "none", small_loops });
    list.latest_egraph = Some(settings.clone());
    list.egraph.get_or_insert_with(|| settings.clone());
    Ok(settings)
}

fn extraction(name: &str, params: &mut Params, registry: &Registry) -> Result<Extraction, Error> {
    let default = Limits::default();
    let limits =
        Limits { depth: params.number("depth", default.depth)?, search: params.number("search", default.search)? };
    if limits.depth > Limits::MAX_DEPTH {
        return Err(Error::new(format_args!("`depth` is at most {}", Limits::MAX_DEPTH)));
    }
    Ok(Extraction { extractor: registry.extractors.make(name, params)?, limits })
}

impl Setup {
    /// The cost model of the list's first e-graph, which all its passes ask.
    pub(super) fn model(&self) -> &dyn CostModel {
        self.egraph.as_ref().map_or(&self.costs, |settings| settings.costs(self))
    }

    /// Optimizes the regions that `changed` falls into, if the pipeline uses the e-graph at all.
    pub(super) fn saturate_regions(&self, func: &mut Function, changed: &[Block], log: &mut Log) -> Result<(), Error> {
        let Some(settings) = &self.egraph else { return Ok(()) };
        for region in edit::regions(func, changed) {
            let mut outlined = edit::outline(func, &region);
            let (dom, mut own) = (DomTree::new(&outlined.func), log.for_part());
            let size = outlined.func.operation_count();
            let mut saturated = egraph::saturate(&outlined.func, &dom, &self.rules, settings.options, &mut own)?;
            // What has no counterpart in the source must neither be used nor be changed.
            let (copy, numbering) = (&outlined.func, saturated.parts().0);
            numbering.known_uses.retain(|(used, _)| copy[used.user].op != STUB);
            for &arg in copy.args.iter().filter(|&&arg| outlined.original[arg].is_none()) {
                numbering.classes[arg] = None.into();
                numbering.sharper[arg] = None.into();
            }
            let edits =
                saturated.extract(&mut outlined.func, &dom, &settings.extraction, settings.costs(self), &mut own)?;
            outlined.write_back(func, edits.replaced.iter().map(|&inst| (inst, edits.resolve(inst))));
            log.count("regions");
            log.add("region-blocks", region.blocks.len());
            log.add("region-operations", size);
            log.include(own, "region-");
        }
        Ok(())
    }

    /// Optimizes an outlined copy, to see what it would cost.
    pub(super) fn optimize_copy(&self, copy: &mut Function, log: &mut Log) -> Result<(), Error> {
        let (dom, settings, mut own) = (DomTree::new(copy), self.egraph.clone().unwrap_or_default(), log.for_part());
        let mut numbered =
            Numbered::Egraph(egraph::saturate(copy, &dom, &self.rules, settings.options, &mut own)?, settings);
        numbered.eliminate(copy, &dom, self, &mut own)?;
        numbered.finish(copy, &dom, &mut own);
        log.include(own, "trial-");
        Ok(())
    }
}
