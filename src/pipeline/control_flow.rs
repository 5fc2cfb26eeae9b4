//! The passes that change control flow, made from their options.

use super::list::List;
use super::{Pass, Registry, simple};
use crate::Error;
use crate::cfg::{Appraiser, dce, exits, rotate, shrink, taildup, unroll};
use crate::ir::{Block, Function};
use crate::params::Params;
use crate::stats::Log;

pub(super) fn register(registry: &mut Registry) {
    registry.add_pass("shrink", shrink);
    registry.add_pass("unroll", unroll);
    registry.add_pass("taildup", taildup);
    registry.add_pass("rotate", rotate);
    registry.add_pass("exits", |params, _| with_regions(params, |func, _, log| Ok(exits::run(func, log))));
    registry.add_pass("dce", |_, _| simple(dce::run));
}

/// A pass that runs `change`, and then saturates the blocks that it returns.
fn with_regions(
    params: &mut Params,
    change: impl Fn(&mut Function, Appraiser, &mut Log) -> Result<Vec<Block>, Error> + Send + Sync + 'static,
) -> Result<Pass, Error> {
    let regions = params.switch("regions", true);
    Ok(Box::new(move |func, setup, log| {
        let appraiser = Appraiser { optimize: &|copy, log| setup.optimize_copy(copy, log), model: setup.model() };
        let changed = change(func, appraiser, log)?;
        if regions { setup.saturate_regions(func, &changed, log) } else { Ok(()) }
    }))
}

fn shrink(params: &mut Params, _: &mut List) -> Result<Pass, Error> {
    let options = shrink::Options {
        thread: true,
        copy: params.number("copy", 6)?,
        returns: params.switch("returns", true),
        switches: params.switch("switches", true),
        selects: params.switch("selects", true),
    };
    with_regions(params, move |func, _, log| Ok(shrink::run(func, options, log)))
}

fn unroll(params: &mut Params, list: &mut List) -> Result<Pass, Error> {
    let (limit, runtime_limit) = (params.number("limit", 150)?, params.number("runtime-limit", 40)?);
    let (priced, runtime) = (params.switch("priced", false), params.switch("runtime", false));
    let at_run_time = unroll::runtime::Options { limit: runtime_limit, frugal: params.switch("frugal", false) };
    list.prices |= priced;
    with_regions(params, move |func, appraiser, log| {
        let mut changed = match (priced, runtime) {
            (true, _) => unroll::run_priced(func, limit, appraiser, log)?,
            (false, false) => unroll::run(func, limit, log)?,
            (false, true) => Vec::new(),
        };
        if runtime {
            changed.extend(unroll::runtime::run(func, at_run_time, log));
        }
        Ok(changed)
    })
}

fn taildup(params: &mut Params, list: &mut List) -> Result<Pass, Error> {
    let (threshold, priced) = (params.number("threshold", 6)?, params.switch("priced", false));
    list.prices |= priced;
    with_regions(params, move |func, appraiser, log| match priced {
        true => taildup::priced::run(func, appraiser, log),
        false => Ok(taildup::run(func, threshold, log)),
    })
}

fn rotate(params: &mut Params, _: &mut List) -> Result<Pass, Error> {
    let limit = params.number("limit", 16)?;
    with_regions(params, move |func, _, log| Ok(rotate::run(func, limit, log)))
}
