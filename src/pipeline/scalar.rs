//! The passes that need no numbering, made from their options.

use super::list::List;
use super::{Pass, Registry, simple};
use crate::ir::Function;
use crate::params::Params;
use crate::scalar::{addresses, dse, indvars, mem2reg, promote, sink};
use crate::stats::Log;
use crate::{CostModel, Error};

pub(super) fn register(registry: &mut Registry) {
    registry.add_pass("mem2reg", |_, _| simple(mem2reg::run));
    registry.add_pass("dse", |_, _| simple(dse::run));
    registry.add_pass("promote", |_, _| simple(promote::run));
    registry.add_pass("indvars", indvars);
    registry.add_pass("addresses", |_, _| simple(addresses::run));
    registry.add_pass("sink", |_, _| with_model(sink::into_arms));
    registry.add_pass("place", |_, _| with_model(sink::to_rare_uses));
}

fn with_model(run: impl Fn(&mut Function, &dyn CostModel, &mut Log) + Send + Sync + 'static) -> Result<Pass, Error> {
    Ok(Box::new(move |func, setup, log| {
        run(func, setup.model(), log);
        Ok(())
    }))
}

fn indvars(params: &mut Params, _: &mut List) -> Result<Pass, Error> {
    let options = indvars::Options { widen: params.switch("widen", true), reduce: params.switch("reduce", true) };
    with_model(move |func, model, log| indvars::run(func, options, model.registers(&func.ctx.triple), log))
}
