//! The passes that need no numbering, made from their options.

use super::list::List;
use super::{Pass, Registry, simple};
use crate::Error;
use crate::params::Params;
use crate::scalar::{addresses, dse, indvars, mem2reg, promote, sink};

pub(super) fn register(registry: &mut Registry) {
    registry.add_pass("mem2reg", |_, _| simple(mem2reg::run));
    registry.add_pass("dse", |_, _| simple(dse::run));
    registry.add_pass("promote", |_, _| simple(promote::run));
    registry.add_pass("indvars", indvars);
    registry.add_pass("addresses", |_, _| simple(addresses::run));
    registry.add_pass("sink", |_, _| simple(sink::into_arms));
    registry.add_pass("place", |_, _| simple(sink::to_rare_uses));
}

fn indvars(params: &mut Params, _: &mut List) -> Result<Pass, Error> {
    let options = indvars::Options { widen: params.switch("widen", true), reduce: params.switch("reduce", true) };
    Ok(Box::new(move |func, setup, log| {
        indvars::run(func, options, setup.registers(func), log);
        Ok(())
    }))
}
