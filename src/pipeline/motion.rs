//! The passes that move code, made from their options.

use super::list::List;
use super::{Pass, Registry};
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::edit::SplitEdges;
use crate::gvn;
use crate::params::Params;
use crate::pre::{self, Doubts, Options};

pub(super) fn register(registry: &mut Registry) {
    registry.add_pass("pre", pre);
    registry.add_pass("hoist", hoist);
}

fn pre(params: &mut Params, list: &mut List) -> Result<Pass, Error> {
    let hoist = params.switch("hoist", false);
    motion(params, list, true, hoist)
}

fn hoist(params: &mut Params, list: &mut List) -> Result<Pass, Error> {
    motion(params, list, false, true)
}

/// Elimination and all the motion that is asked for share one numbering.
fn motion(params: &mut Params, list: &mut List, insert: bool, hoist: bool) -> Result<Pass, Error> {
    let (strategy, settings) = list.strategy(params.text("numbering").unwrap_or("egraph"))?;
    let options = Options {
        insert,
        hoist,
        speculate: params.switch("speculate", false),
        loads: params.switch("loads", true),
        divmods: params.switch("divmods", true),
        hoist_high: params.switch("hoist-high", true),
        common_dom: params.switch("common-dom", true),
        cheap: params.switch("cheap", false),
        copies: params.number("copies", 8)?,
        rounds: params.number("rounds", 3)?,
        registers: 0,
    };
    Ok(Box::new(move |func, setup, log| {
        if settings.as_ref().is_some_and(|it| !it.takes(func)) {
            return Ok(());
        }
        let edges = SplitEdges::new(func);
        let dom = DomTree::new(func);
        if let Some(settings) = &settings {
            settings.rewrite_directly(func, &dom, log);
            settings.choose(func, &dom, setup, log);
        }
        let mut numbered = strategy(func, &dom, setup, log)?;
        let doubts = Doubts::new(func, numbered.parts().0);
        let edits = numbered.eliminate(func, &dom, setup, log)?;
        log.add("fully-redundant", edits.replaced.len());
        let (numbering, algebra) = numbered.parts();
        let options = Options { registers: setup.model().registers(&func.ctx.triple), ..options };
        pre::run(func, &dom, (numbering, doubts), algebra, options, log);
        if let Some(settings) = &settings {
            settings.choose(func, &dom, setup, log);
            settings.rewrite_directly(func, &dom, log);
            gvn::prune_switches(func, &dom, numbered.parts().0, log);
        }
        log.add("edges-split", edges.join(func));
        numbered.check_result(func)
    }))
}
