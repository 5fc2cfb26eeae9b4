//! The classic strategies, made from their options.

use super::table::{Make, Row};
use super::{Numbered, Strategy};
use crate::gvn::classic::{awz, dvnt, newgvn, scc};
use crate::params::Params;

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
        Numbered { numbering, algebra: Some(Box::new(terms)) }
    }))
}

fn scc(_: &mut Params) -> Result<Strategy, String> {
    Ok(Box::new(|func, dom, _, log| {
        let (numbering, terms) = scc::number(func, dom, log);
        Numbered { numbering, algebra: Some(Box::new(terms)) }
    }))
}

fn awz(_: &mut Params) -> Result<Strategy, String> {
    Ok(Box::new(|func, dom, _, _| Numbered { numbering: awz::number(func, dom), algebra: None }))
}

fn dvnt(_: &mut Params) -> Result<Strategy, String> {
    Ok(Box::new(|func, dom, _, _| Numbered { numbering: dvnt::number(func, dom), algebra: None }))
}
