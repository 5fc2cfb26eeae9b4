//! Shrinks a module while a test still finds it interesting.
//!
//! Each kind of edit has sites, and is tried on all of them, then on halves, and so down to single
//! sites (Zeller and Hildebrandt's delta debugging). The test sees only modules that verify and are
//! smaller than the best so far, so the search ends.

mod edits;
mod items;
mod signatures;

use super::check::read;
use crate::ir::{Function, Module};
use crate::{Error, text};

/// An edit asks this once for each of its sites, whether to make it there.
type Oracle<'o> = &'o mut dyn FnMut() -> bool;

enum Edit {
    Text(fn(&str, Oracle) -> String),
    Code(fn(&mut Function, Oracle)),
}

/// Those that remove most come first. Metadata goes early, before other edits can make it false.
const EDITS: &[Edit] = &[
    Edit::Text(items::drop_definitions),
    Edit::Code(edits::empty_body),
    Edit::Text(items::drop_support),
    Edit::Code(edits::strip),
    Edit::Code(edits::fold_branches::<0>),
    Edit::Code(edits::fold_branches::<1>),
    Edit::Code(edits::drop_unused),
    Edit::Code(edits::replace::<0>),
    Edit::Code(edits::replace::<1>),
    Edit::Code(edits::replace::<2>),
    Edit::Code(edits::replace::<3>),
    Edit::Code(edits::remove_jumps),
    Edit::Code(edits::replace_arguments),
    Edit::Text(signatures::drop_parameters),
    Edit::Text(signatures::drop_attributes),
];

/// `is_interesting` must hold of `source`. The last text of which it held is the result.
pub fn reduce(source: &str, mut is_interesting: impl FnMut(&str) -> Result<bool, Error>) -> Result<String, Error> {
    let size = |text: &str| (text.lines().count(), text.len());
    let (mut best, mut module) = (source.to_string(), read("input", source)?);
    let mut written = text::write(&module);
    loop {
        let start = size(&written);
        for edit in EDITS {
            let mut sites = edit.count_sites(&module, &written);
            let mut chunk = sites.next_power_of_two();
            while chunk > 0 {
                // From the end, so that users go before what they use.
                let mut end = sites;
                while end > 0 {
                    let (chosen, mut site) = (end.saturating_sub(chunk)..end, 0..);
                    end = chosen.start;
                    let mut oracle = || site.next().is_some_and(|it| chosen.contains(&it));
                    let candidate = edit.apply(&module, &written, &mut oracle);
                    if size(&candidate) < size(&written)
                        && let Ok(smaller) = read("candidate", &candidate)
                        && is_interesting(&candidate)?
                    {
                        (best, written, module) = (candidate.clone(), candidate, smaller);
                        sites = edit.count_sites(&module, &written);
                        end = end.min(sites);
                    }
                }
                chunk = (chunk / 2).min(sites.next_power_of_two());
            }
        }
        if size(&written) == start {
            return Ok(best);
        }
    }
}

impl Edit {
    fn apply(&self, module: &Module, written: &str, oracle: Oracle) -> String {
        match self {
            Edit::Text(edit) => edit(written, oracle),
            Edit::Code(edit) => {
                let mut module = module.clone();
                module.functions.iter_mut().for_each(|func| edit(func, oracle));
                text::write(&module)
            }
        }
    }

    fn count_sites(&self, module: &Module, written: &str) -> usize {
        let mut sites = 0;
        self.apply(module, written, &mut || {
            sites += 1;
            false
        });
        sites
    }
}
