//! Strategies, and what they leave for the eliminator and for code motion.

use std::sync::Arc;
use std::time::{Duration, Instant};

use smol_str::SmolStr;

use super::Setup;
use super::egraph::Settings;
use crate::analysis::dom::DomTree;
use crate::analysis::verify::verify;
use crate::cfg::dce;
use crate::gvn::egraph::Saturated;
use crate::gvn::{self, Algebra, Edits, Numbering};
use crate::ir::Function;
use crate::stats::Log;
use crate::{Error, Strategy};

/// A strategy with its options.
pub(super) type Numberer =
    Box<dyn for<'s> Fn(&Function, &DomTree, &'s Setup, &mut Log) -> Result<Numbered<'s>, Error> + Send + Sync>;

/// Runs a strategy of the public API. Its errors name it and the function.
pub(super) fn checked(name: SmolStr, strategy: impl Strategy + 'static) -> Numberer {
    Box::new(move |func, dom, _, log| {
        let numbering = gvn::ask(&strategy, func, dom, log).map_err(|cause| blame(&name, func, cause))?;
        log.add("classes", numbering.class_count());
        Ok(Numbered::Checked { numbering, name: name.clone() })
    })
}

impl Setup {
    /// Runs a strategy as a pass, and gives the time that numbering took.
    pub(super) fn run_strategy(
        &self,
        strategy: &Numberer,
        settings: Option<&Settings>,
        func: &mut Function,
        log: &mut Log,
    ) -> Result<Duration, Error> {
        let mut numbering_time = Duration::ZERO;
        if settings.is_some_and(|it| !it.takes(func)) {
            return Ok(numbering_time);
        }
        // Numbering and choices each make work for the other. A second round is rarely needed.
        for is_first in [true, false] {
            let (start, dom) = (Instant::now(), DomTree::new(func));
            let choose =
                |func: &mut Function, log: &mut Log| settings.is_some_and(|it| it.choose(func, &dom, self, log));
            if let Some(settings) = settings.filter(|_| is_first) {
                settings.rewrite_directly(func, &dom, log);
                choose(func, log);
            }
            let mut numbered = strategy(func, &dom, self, log)?;
            numbering_time += start.elapsed();
            let edits = numbered.eliminate(func, &dom, self, log)?;
            let has_chosen = !edits.replaced.is_empty() && choose(func, log);
            numbered.finish(func, &dom, log);
            if !has_chosen {
                break;
            }
        }
        Ok(numbering_time)
    }
}

fn blame(strategy: &str, func: &Function, cause: Error) -> Error {
    cause.within(format_args!("the strategy `{strategy}` failed on @{}", func.name()))
}

/// What a classic strategy does as a pass once the eliminator is done.
pub(super) type FollowUp = fn(&mut Function, &DomTree, &mut Log);

/// A strategy's answer.
#[allow(clippy::large_enum_variant)]
pub(super) enum Numbered<'s> {
    Classic {
        numbering: Numbering,
        algebra: Option<Box<dyn Algebra>>,
        follow_up: Option<FollowUp>,
    },
    /// From the public API. What the eliminator makes of it is always verified.
    Checked {
        numbering: Numbering,
        name: SmolStr,
    },
    Egraph(Saturated<'s>, Arc<Settings>),
}

impl Numbered<'_> {
    pub fn parts(&mut self) -> (&mut Numbering, Option<&mut dyn Algebra>) {
        match self {
            Numbered::Classic { numbering, algebra, .. } => (numbering, algebra.as_deref_mut().map(|it| it as _)),
            Numbered::Checked { numbering, .. } => (numbering, None),
            Numbered::Egraph(saturated, _) => {
                let (numbering, algebra) = saturated.parts();
                (numbering, Some(algebra))
            }
        }
    }

    /// Takes out what is redundant, and leaves the CFG as it is.
    pub fn eliminate(
        &mut self,
        func: &mut Function,
        dom: &DomTree,
        setup: &Setup,
        log: &mut Log,
    ) -> Result<Edits, Error> {
        match self {
            Numbered::Classic { numbering, .. } => Ok(gvn::eliminate(func, dom, numbering, log)),
            Numbered::Checked { numbering, .. } => {
                let edits = gvn::eliminate(func, dom, numbering, log);
                self.check_result(func).map(|()| edits)
            }
            Numbered::Egraph(saturated, settings) => {
                saturated.extract(func, dom, &settings.extraction, settings.costs(setup), log)
            }
        }
    }

    /// Verifies what was made of an answer that eggvn cannot vouch for.
    pub fn check_result(&self, func: &Function) -> Result<(), Error> {
        let Numbered::Checked { name, .. } = self else { return Ok(()) };
        verify(func).map_err(|fault| blame(name, func, fault.located(func)))
    }

    /// What remains of the strategy's work as a pass, after [`Self::eliminate`].
    pub fn finish(&mut self, func: &mut Function, dom: &DomTree, log: &mut Log) {
        match self {
            Numbered::Classic { follow_up, .. } => follow_up.iter().for_each(|follow_up| follow_up(func, dom, log)),
            Numbered::Checked { .. } => {}
            Numbered::Egraph(saturated, settings) => {
                settings.rewrite_directly(func, dom, log);
                gvn::prune_switches(func, dom, saturated.parts().0, log);
                dce::run(func, log);
            }
        }
    }
}
