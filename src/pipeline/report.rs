//! What a run of a pipeline did.

use std::collections::BTreeMap;
use std::time::Duration;

use indexmap::IndexMap;
use smol_str::SmolStr;

use crate::stats::Log;

/// What [`Pipeline::run`](super::Pipeline::run) did to a module.
#[derive(Debug)]
pub struct Report {
    /// In the order of the text.
    pub(crate) functions: Vec<FunctionReport>,
}

#[derive(Debug)]
pub struct FunctionReport {
    pub name: String,
    pub skipped_optnone: bool,
    /// Operations, as `Function::is_operation` counts them.
    pub before: usize,
    pub after: usize,
    pub passes: Vec<PassReport>,
}

#[derive(Debug)]
pub struct PassReport {
    pub name: SmolStr,
    pub time: Duration,
    /// The part of it in which a strategy found out what is equal.
    pub numbering_time: Option<Duration>,
    pub log: Log,
}

impl FunctionReport {
    /// Of a function that no pass has seen yet.
    pub(super) fn new(name: &str, before: usize) -> Self {
        FunctionReport { name: name.into(), skipped_optnone: false, before, after: 0, passes: Vec::new() }
    }
}

impl Report {
    /// The operations in the input. Phis, jumps, allocas and markers do not count.
    pub fn operations_before(&self) -> usize {
        self.functions.iter().map(|func| func.before).sum()
    }

    /// The operations in the output.
    pub fn operations_after(&self) -> usize {
        self.functions.iter().map(|func| func.after).sum()
    }

    /// Every counter that is not zero, summed over the module and named `pass.counter`.
    pub fn counters(&self) -> BTreeMap<String, u64> {
        let mut sums = BTreeMap::new();
        for pass in self.functions.iter().flat_map(|func| &func.passes) {
            for (counter, amount) in &pass.log.counters {
                *sums.entry(format!("{}.{counter}", pass.name)).or_default() += amount;
            }
        }
        sums
    }

    /// The time of each pass, summed over functions and so over threads. A strategy has two parts:
    /// `egraph.number` finds out what is equal, and `egraph.edit` changes the code.
    pub fn times(&self) -> impl Iterator<Item = (String, Duration)> {
        let mut sums = IndexMap::<_, Duration>::new();
        for pass in self.functions.iter().flat_map(|func| &func.passes) {
            let mut add = |part, time| *sums.entry((&pass.name, part)).or_default() += time;
            match pass.numbering_time {
                Some(numbering) => {
                    add(".number", numbering);
                    add(".edit", pass.time - numbering);
                }
                None => add("", pass.time),
            }
        }
        sums.into_iter().map(|((pass, part), time)| (format!("{pass}{part}"), time))
    }

    /// Lines of the form `@function: pass: remark`, if the pipeline was asked for remarks.
    pub fn remarks(&self) -> impl Iterator<Item = String> {
        let passes = self.functions.iter().flat_map(|func| func.passes.iter().map(move |pass| (func, pass)));
        passes.flat_map(|(func, pass)| {
            pass.log.remarks.iter().flatten().map(move |remark| format!("@{}: {}: {remark}", func.name, pass.name))
        })
    }
}
