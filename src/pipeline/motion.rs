//! The passes that move code, made from their options.

use super::list::List;
use super::{Pass, Registry};
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::edit::SplitEdges;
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
    let strategy = list.strategy(params.text("numbering").unwrap_or("egraph"))?;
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
        let edges = SplitEdges::new(func);
        let dom = DomTree::new(func);
        let mut numbered = strategy(func, &dom, setup, log)?;
        let doubts = Doubts::new(func, numbered.parts().0);
        let edits = numbered.eliminate(func, &dom, setup, log)?;
        log.add("fully-redundant", edits.replaced.len());
        let (numbering, algebra) = numbered.parts();
        let options = Options { registers: setup.registers(func), ..options };
        pre::run(func, &dom, (numbering, doubts), algebra, options, log);
        log.add("edges-split", edges.join(func));
        numbered.check_result(func)
    }))
}
