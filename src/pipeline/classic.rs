//! The classic strategies, made from their options.

use super::list::List;
use super::strategy::FollowUp;
use super::{Numbered, Numberer, Registry};
use crate::Error;
use crate::gvn::classic::herbrand::Herbrand;
use crate::gvn::classic::{awz, dvnt, newgvn, phi_of_ops, scc};
use crate::gvn::{Algebra, Numbering};
use crate::params::Params;
use crate::stats::Log;

pub(super) fn register(registry: &mut Registry) {
    registry.add_numberer("newgvn", newgvn);
    registry.add_numberer("scc", scc);
    registry.add_numberer("awz", awz);
    registry.add_numberer("dvnt", dvnt);
    registry.add_strategy("herbrand", Herbrand::new);
}

fn newgvn(params: &mut Params, _: &mut List) -> Result<Numberer, Error> {
    let options = newgvn::Options { original: params.switch("original", false) };
    Ok(Box::new(move |func, dom, _, log| {
        let (numbering, terms) = newgvn::number(func, dom, options, log);
        let follow_up = (!options.original).then_some(phi_of_ops::run as _);
        counted(numbering, Some(Box::new(terms)), follow_up, log)
    }))
}

fn scc(_: &mut Params, _: &mut List) -> Result<Numberer, Error> {
    Ok(Box::new(|func, dom, _, log| {
        let (numbering, terms) = scc::number(func, dom, log);
        counted(numbering, Some(Box::new(terms)), None, log)
    }))
}

fn awz(_: &mut Params, _: &mut List) -> Result<Numberer, Error> {
    Ok(Box::new(|func, dom, _, log| counted(awz::number(func, dom), None, None, log)))
}

fn dvnt(_: &mut Params, _: &mut List) -> Result<Numberer, Error> {
    Ok(Box::new(|func, dom, _, log| counted(dvnt::number(func, dom), None, None, log)))
}

fn counted(
    numbering: Numbering,
    algebra: Option<Box<dyn Algebra>>,
    follow_up: Option<FollowUp>,
    log: &mut Log,
) -> Result<Numbered<'static>, Error> {
    log.add("classes", numbering.class_count());
    Ok(Numbered::Classic { numbering, algebra, follow_up })
}
