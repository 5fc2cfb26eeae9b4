//! The passes that change control flow, made from their options.

use super::Pass;
use super::table::{Make, Row};
use crate::cfg::{dce, mem2reg, shrink, taildup, unroll};
use crate::params::Params;

pub(super) const PASSES: &[Row] = &[
    ("shrink", Make::Pass(shrink)),
    ("unroll", Make::Pass(unroll)),
    ("taildup", Make::Pass(taildup)),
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
    Ok(Box::new(move |func, _, log| drop(unroll::run(func, limit, log))))
}

fn taildup(params: &mut Params) -> Result<Pass, String> {
    let threshold = params.number("threshold", 6)?;
    Ok(Box::new(move |func, _, log| drop(taildup::run(func, threshold, log))))
}
