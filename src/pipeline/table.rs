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

pub(super) const DEFAULT: &[&str] = &["mem2reg", "shrink", "egraph", "rotate", "pre<hoist;speculate>", "shrink", "dce"];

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
