//! The passes that move code, made from their options.

use super::table::{Make, Row};
use super::{Pass, list};
use crate::analysis::dom::DomTree;
use crate::params::Params;
use crate::pre::{self, Doubts, Options, SplitEdges};

pub(super) const PASSES: &[Row] = &[
    ("pre", Make::Pass(pre)),
    ("hoist", Make::Pass(hoist)),
    ("promote", Make::Pass(|_| Ok(Box::new(|func, _, log| pre::promote::run(func, log))))),
    ("addresses", Make::Pass(|_| Ok(Box::new(|func, _, log| pre::addresses::run(func, log))))),
    ("place", Make::Pass(|_| Ok(Box::new(|func, _, log| pre::place::run(func, log))))),
    ("dse", Make::Pass(|_| Ok(Box::new(|func, _, log| pre::dse::run(func, log))))),
];

fn pre(params: &mut Params) -> Result<Pass, String> {
    let hoist = params.switch("hoist", false);
    motion(params, true, hoist)
}

fn hoist(params: &mut Params) -> Result<Pass, String> {
    motion(params, false, true)
}

/// Elimination and all the motion that is asked for share one numbering.
fn motion(params: &mut Params, insert: bool, hoist: bool) -> Result<Pass, String> {
    let strategy = list::strategy(params)?;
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
    };
    Ok(Box::new(move |func, setup, log| {
        let edges = SplitEdges::new(func);
        let dom = DomTree::new(func);
        let mut numbered = strategy(func, &dom, setup, log);
        let doubts = Doubts::new(func, numbered.parts().0);
        let edits = numbered.eliminate(func, &dom, setup, log);
        log.add("fully-redundant", edits.replaced.len());
        let (numbering, algebra) = numbered.parts();
        pre::run(func, &dom, (numbering, doubts), algebra, options, log);
        log.add("edges-split", edges.join(func));
    }))
}
