//! Counters and remarks, as plain data.

use std::fmt;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::Error;

/// What one run of one pass has to say about one function.
#[derive(Debug, Default)]
pub struct Log {
    pub counters: FxHashMap<SmolStr, u64>,
    /// `None` when nobody asked for remarks.
    pub remarks: Option<Vec<String>>,
    /// Whether anybody asked for counters rule by rule.
    pub by_rule: bool,
    /// Whether the reasons for what is found are to be kept, for an explanation.
    pub trace: bool,
    /// Why the pass's result must not be used.
    pub failure: Option<Error>,
}

impl Log {
    /// Names are lower case with hyphens. A histogram has one counter a bucket: `trips.12`.
    pub fn add(&mut self, counter: impl Into<SmolStr>, amount: usize) {
        if amount > 0 {
            *self.counters.entry(counter.into()).or_default() += amount as u64;
        }
    }

    pub fn count(&mut self, counter: impl Into<SmolStr>) {
        self.add(counter, 1);
    }

    pub fn add_for_rule(&mut self, rule: &str, counter: &str, amount: usize) {
        if self.by_rule {
            self.add(format!("rule.{rule}.{counter}"), amount);
        }
    }

    /// Takes in the log of a part of the work. Its counters get `prefix`, but for spent budgets.
    pub fn include(&mut self, part: Log, prefix: &str) {
        for (counter, amount) in part.counters {
            let prefix = if counter.starts_with("budget-spent.") { "" } else { prefix };
            self.add(smol_str::format_smolstr!("{prefix}{counter}"), amount as usize);
        }
        self.failure = self.failure.take().or(part.failure);
    }

    /// Records that a budget ran out, so that the result is correct but may be weaker.
    pub fn budget_spent(&mut self, budget: &str) {
        self.count(format!("budget-spent.{budget}"));
    }

    pub fn remark(&mut self, text: fmt::Arguments<'_>) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(text.to_string());
        }
    }
}
