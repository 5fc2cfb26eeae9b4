//! The passes that change control flow, made from their options.

use super::Pass;
use super::table::{Make, Row};
use crate::cfg::{dce, indvars, mem2reg, shrink, sink, taildup, unroll};
use crate::params::Params;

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

fn shrink(params: &mut Params) -> Result<Pass, String> {
    let options = shrink::Options {
        thread: true,
        copy: params.number("copy", 6)?,
        returns: params.switch("returns", true),
        switches: params.switch("switches", true),
        selects: params.switch("selects", true),
    };
    Ok(Box::new(move |func, _, log| drop(shrink::run(func, options, log))))
}

fn unroll(params: &mut Params) -> Result<Pass, String> {
    let limit = params.number("limit", 150)?;
    if params.switch("runtime", false) {
        return Ok(Box::new(move |func, _, log| drop(unroll::runtime::run(func, limit, log))));
    }
    if params.switch("priced", false) {
        return Ok(Box::new(move |func, _, log| drop(unroll::run_priced(func, limit, &|_| {}, log))));
    }
    Ok(Box::new(move |func, _, log| drop(unroll::run(func, limit, log))))
}

fn taildup(params: &mut Params) -> Result<Pass, String> {
    let threshold = params.number("threshold", 6)?;
    Ok(Box::new(move |func, _, log| drop(taildup::run(func, threshold, log))))
}

fn rotate(params: &mut Params) -> Result<Pass, String> {
    let limit = params.number("limit", 16)?;
    Ok(Box::new(move |func, _, log| drop(taildup::rotate::run(func, limit, log))))
}

fn indvars(params: &mut Params) -> Result<Pass, String> {
    let options = indvars::Options { widen: params.switch("widen", true), reduce: params.switch("reduce", true) };
    Ok(Box::new(move |func, _, log| indvars::run(func, options, log)))
}
