//! The passes that change control flow, made from their options.

use super::Pass;
use super::table::{Make, Row};
use crate::cfg::{Optimize, dce, indvars, mem2reg, shrink, sink, taildup, unroll};
use crate::ir::{Block, Function};
use crate::params::Params;
use crate::stats::Log;

pub(super) const PASSES: &[Row] = &[
    ("shrink", Make::Pass(shrink)),
    ("unroll", Make::Pass(unroll)),
    ("taildup", Make::Pass(taildup)),
    ("rotate", Make::Pass(rotate)),
    ("indvars", Make::Pass(indvars)),
    ("sink", Make::Pass(|_| Ok(Box::new(|func, _, log| sink::run(func, log))))),
    ("mem2reg", Make::Pass(|_| Ok(Box::new(|func, _, log| mem2reg::run(func, log))))),
    ("dce", Make::Pass(|_| Ok(Box::new(|func, _, log| dce::run(func, log))))),
];

/// A pass that runs `change`, and then saturates the blocks that it returns.
fn with_regions(
    params: &mut Params,
    change: impl Fn(&mut Function, Optimize, &mut Log) -> Vec<Block> + Send + Sync + 'static,
) -> Result<Pass, String> {
    let regions = params.switch("regions", true);
    Ok(Box::new(move |func, setup, log| {
        let changed = change(func, &|copy| setup.optimize_copy(copy), log);
        if regions {
            setup.saturate_regions(func, &changed, log);
        }
    }))
}

fn shrink(params: &mut Params) -> Result<Pass, String> {
    let options = shrink::Options {
        thread: true,
        copy: params.number("copy", 6)?,
        returns: params.switch("returns", true),
        switches: params.switch("switches", true),
        selects: params.switch("selects", true),
    };
    with_regions(params, move |func, _, log| shrink::run(func, options, log))
}

fn unroll(params: &mut Params) -> Result<Pass, String> {
    let (limit, runtime_limit) = (params.number("limit", 150)?, params.number("runtime-limit", 40)?);
    let (priced, runtime) = (params.switch("priced", false), params.switch("runtime", false));
    params.uses_egraph = priced;
    with_regions(params, move |func, optimize, log| {
        let mut changed = match (priced, runtime) {
            (true, _) => unroll::run_priced(func, limit, optimize, log),
            (false, false) => unroll::run(func, limit, log),
            (false, true) => Vec::new(),
        };
        if runtime {
            changed.extend(unroll::runtime::run(func, runtime_limit, log));
        }
        changed
    })
}

fn taildup(params: &mut Params) -> Result<Pass, String> {
    let (threshold, priced) = (params.number("threshold", 6)?, params.switch("priced", false));
    params.uses_egraph = priced;
    with_regions(params, move |func, optimize, log| match priced {
        true => taildup::priced::run(func, optimize, log),
        false => taildup::run(func, threshold, log),
    })
}

fn rotate(params: &mut Params) -> Result<Pass, String> {
    let limit = params.number("limit", 16)?;
    with_regions(params, move |func, _, log| taildup::rotate::run(func, limit, log))
}

fn indvars(params: &mut Params) -> Result<Pass, String> {
    let options = indvars::Options { widen: params.switch("widen", true), reduce: params.switch("reduce", true) };
    Ok(Box::new(move |func, _, log| indvars::run(func, options, log)))
}
