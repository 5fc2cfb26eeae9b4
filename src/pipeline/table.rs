//! The passes by name, and the default pipeline.

use super::{Pass, Strategy, classic, control_flow, egraph, motion};
use crate::params::Params;

/// Makes a pass from its options.
#[derive(Clone, Copy)]
pub(super) enum Make {
    Pass(fn(&mut Params) -> Result<Pass, String>),
    Strategy(fn(&mut Params) -> Result<Strategy, String>),
}

pub(super) type Row = (&'static str, Make);

/// Whole functions are saturated twice, so no pass saturates the regions that it changes.
pub(super) const DEFAULT: &[&str] = &[
    // Everything else works on values, not on stack slots.
    "mem2reg",
    // Fewer blocks make the first numbering cheaper.
    "shrink<no-regions>",
    // Constants and equalities decide branches and trip counts.
    "egraph",
    // Threads the branches that are now known on some edges.
    "shrink<no-regions>",
    // A loop that tests at its end is sure to run its invariants.
    "rotate<no-regions>",
    // Copies a loop only if the copies fold.
    "unroll<priced;limit=100;no-regions>",
    // Unrolling leaves small arrays with constant indices.
    "mem2reg",
    // The second and last e-graph: it cleans up, and all motion shares it. The first has made the guesses.
    "pre<hoist;speculate;rounds=1;numbering=egraph<no-optimism>>",
    // Needs the phis that `pre` made of loads.
    "promote",
    // Forwarding has taken the readers of many stores.
    "dse",
    // It hides addresses from alias analysis, so it follows all work on memory.
    "indvars",
    // Judges loops at their final size. A higher limit costs too much code.
    "unroll<runtime;runtime-limit=48;no-regions>",
    // Removes the blocks that motion and unrolling left bare.
    "shrink<no-regions>",
    // It hides parts that other passes could share.
    "addresses",
    // Takes loads to the arm that needs them. Earlier, it would hide redundancies.
    "sink",
    // Takes the rest to rare uses and to the exits of loops.
    "place",
];

fn rows() -> impl Iterator<Item = Row> {
    [egraph::PASSES, classic::PASSES, motion::PASSES, control_flow::PASSES].into_iter().flatten().copied()
}

pub(super) fn find(name: &str) -> Option<Row> {
    rows().find(|row| row.0 == name)
}

pub(super) fn names() -> String {
    rows().map(|row| row.0).chain(["none", "default"]).collect::<Vec<_>>().join(", ")
}

pub(super) fn strategy_names() -> String {
    rows().filter(|row| matches!(row.1, Make::Strategy(_))).map(|row| row.0).collect::<Vec<_>>().join(", ")
}

/// A pass as the fuzzer needs to know it.
pub(crate) struct PassInfo {
    pub name: &'static str,
    pub is_strategy: bool,
    pub options: Vec<String>,
}

pub(crate) fn catalogue() -> Vec<PassInfo> {
    let describe = |(name, make): Row| {
        let mut params = Params::default();
        match make {
            Make::Pass(make) => drop(make(&mut params)),
            Make::Strategy(make) => drop(make(&mut params)),
        }
        PassInfo { name, is_strategy: matches!(make, Make::Strategy(_)), options: params.known() }
    };
    rows().map(describe).collect()
}
