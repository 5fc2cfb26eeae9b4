//! Strategies, and what they leave for the eliminator and for code motion.

use super::Setup;
use crate::analysis::dom::DomTree;
use crate::cfg::dce;
use crate::gvn::egraph::Saturated;
use crate::gvn::{self, Algebra, Edits, Numbering};
use crate::ir::Function;
use crate::stats::Log;

pub(super) type Strategy = Box<dyn for<'s> Fn(&Function, &DomTree, &'s Setup, &mut Log) -> Numbered<'s> + Send + Sync>;

/// What a classic strategy does as a pass once the eliminator is done.
pub(super) type FollowUp = fn(&mut Function, &DomTree, &mut Log);

/// A strategy's answer.
#[allow(clippy::large_enum_variant)]
pub(super) enum Numbered<'s> {
    Classic { numbering: Numbering, algebra: Option<Box<dyn Algebra>>, follow_up: Option<FollowUp> },
    Egraph(Saturated<'s>),
}

impl Numbered<'_> {
    pub fn parts(&mut self) -> (&mut Numbering, Option<&mut dyn Algebra>) {
        match self {
            Numbered::Classic { numbering, algebra, .. } => (numbering, algebra.as_deref_mut().map(|it| it as _)),
            Numbered::Egraph(saturated) => {
                let (numbering, algebra) = saturated.parts();
                (numbering, Some(algebra))
            }
        }
    }

    /// Takes out what is redundant, and leaves the CFG as it is.
    pub fn eliminate(&mut self, func: &mut Function, dom: &DomTree, setup: &Setup, log: &mut Log) -> Edits {
        match self {
            Numbered::Classic { numbering, .. } => gvn::eliminate(func, dom, numbering, log),
            Numbered::Egraph(saturated) => saturated.extract(func, dom, &setup.costs, log),
        }
    }

    /// What remains of the strategy's work as a pass, after [`Self::eliminate`].
    pub fn finish(&mut self, func: &mut Function, dom: &DomTree, log: &mut Log) {
        match self {
            Numbered::Classic { follow_up, .. } => follow_up.iter().for_each(|follow_up| follow_up(func, dom, log)),
            Numbered::Egraph(saturated) => {
                gvn::prune_switches(func, dom, saturated.parts().0, log);
                dce::run(func, log);
            }
        }
    }
}
