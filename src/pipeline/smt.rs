//! The `smt` strategy, made from its options.

use super::list::List;
use super::{Numbered, Numberer, Registry, egraph};
use crate::Error;
use crate::gvn::egraph::{SolverOptions, Sweeper, saturate_with};
use crate::params::Params;
use crate::toolchain;

pub(super) fn register(registry: &mut Registry) {
    registry.add_numberer("smt", strategy);
}

fn strategy(params: &mut Params, list: &mut List) -> Result<Numberer, Error> {
    let settings = egraph::settings(params, list)?;
    let (rlimit, candidates) = (params.number("rlimit", 500_000)?, params.number("candidates", 4)?);
    if rlimit == 0 {
        return Err(Error::new("`rlimit` is at least 1"));
    }
    let missing = |_| Error::new("it needs `z3` on the PATH; install the package `z3`, as with `apt install z3`");
    let solver = SolverOptions { z3: toolchain::find("z3").map_err(missing)?, rlimit, candidates };
    Ok(Box::new(move |func, dom, setup, log| {
        let listener = |verdict| setup.on_verdict.iter().for_each(|listener| listener(func.name(), verdict));
        let saturated =
            saturate_with(func, dom, &setup.rules, settings.options, Some(Sweeper::new(&solver, &listener)), log)?;
        Ok(Numbered::Egraph(saturated, settings.clone()))
    }))
}
