//! The classic strategies, made from their options.

use cranelift_entity::EntitySet;

use super::strategy::FollowUp;
use super::table::{Make, Row};
use super::{Numbered, Strategy};
use crate::gvn::classic::{awz, dvnt, newgvn, phi_of_ops, scc};
use crate::gvn::{Algebra, Numbering};
use crate::params::Params;
use crate::stats::Log;

pub(super) const PASSES: &[Row] = &[
    ("newgvn", Make::Strategy(newgvn)),
    ("scc", Make::Strategy(scc)),
    ("awz", Make::Strategy(awz)),
    ("dvnt", Make::Strategy(dvnt)),
];

fn newgvn(params: &mut Params) -> Result<Strategy, String> {
    let options = newgvn::Options { original: params.switch("original", false) };
    Ok(Box::new(move |func, dom, _, log| {
        let (numbering, terms) = newgvn::number(func, dom, options, log);
        let follow_up = (!options.original).then_some(phi_of_ops::run as _);
        counted(numbering, Some(Box::new(terms)), follow_up, log)
    }))
}

fn scc(_: &mut Params) -> Result<Strategy, String> {
    Ok(Box::new(|func, dom, _, log| {
        let (numbering, terms) = scc::number(func, dom, log);
        counted(numbering, Some(Box::new(terms)), None, log)
    }))
}

fn awz(_: &mut Params) -> Result<Strategy, String> {
    Ok(Box::new(|func, dom, _, log| counted(awz::number(func, dom), None, None, log)))
}

fn dvnt(_: &mut Params) -> Result<Strategy, String> {
    Ok(Box::new(|func, dom, _, log| counted(dvnt::number(func, dom), None, None, log)))
}

fn counted(
    numbering: Numbering,
    algebra: Option<Box<dyn Algebra>>,
    follow_up: Option<FollowUp>,
    log: &mut Log,
) -> Numbered<'static> {
    let mut seen = EntitySet::new();
    log.add("classes", numbering.classes.values().filter_map(|it| it.expand()).filter(|&it| seen.insert(it)).count());
    Numbered::Classic { numbering, algebra, follow_up }
}
