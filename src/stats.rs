//! Counters and remarks, as plain data.

use std::fmt;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

/// What one run of one pass has to say about one function, for `--stats` and `--remarks`.
#[derive(Debug, Default)]
pub struct Log {
    pub(crate) counters: FxHashMap<SmolStr, u64>,
    /// `None` when nobody asked for remarks.
    pub(crate) remarks: Option<Vec<String>>,
    /// Whether anybody asked for counters rule by rule.
    pub(crate) by_rule: bool,
    /// Whether the reasons for what is found are to be kept, for an explanation.
    pub(crate) trace: bool,
}

impl Log {
    /// Adds to a counter. Names are lower case with hyphens. A histogram has one counter a bucket: `trips.12`.
    pub fn add(&mut self, counter: impl AsRef<str>, amount: usize) {
        if amount > 0 {
            *self.counters.entry(SmolStr::new(counter)).or_default() += amount as u64;
        }
    }

    /// Adds one to a counter.
    pub fn count(&mut self, counter: impl AsRef<str>) {
        self.add(counter, 1);
    }

    /// Records that a budget ran out, so that the result is correct but may be weaker.
    pub fn budget_spent(&mut self, budget: &str) {
        self.count(format!("budget-spent.{budget}"));
    }

    /// Explains a decision. The text is formatted only if somebody asked for remarks.
    pub fn remark(&mut self, text: fmt::Arguments<'_>) {
        if let Some(remarks) = &mut self.remarks {
            remarks.push(text.to_string());
        }
    }

    pub(crate) fn add_for_rule(&mut self, rule: &str, counter: &str, amount: usize) {
        if self.by_rule {
            self.add(format!("rule.{rule}.{counter}"), amount);
        }
    }

    /// An empty log that keeps what this one does, for [`Self::include`].
    pub(crate) fn for_part(&self) -> Log {
        Log { remarks: self.remarks.as_ref().map(|_| Vec::new()), by_rule: self.by_rule, ..Log::default() }
    }

    /// Takes in the log of a part of the work. Its counters get `prefix`, but for spent budgets.
    pub(crate) fn include(&mut self, part: Log, prefix: &str) {
        for (counter, amount) in part.counters {
            let prefix = if counter.starts_with("budget-spent.") { "" } else { prefix };
            self.add(smol_str::format_smolstr!("{prefix}{counter}"), amount as usize);
        }
        for remark in part.remarks.into_iter().flatten() {
            self.remark(format_args!("({}) {remark}", prefix.trim_end_matches('-')));
        }
    }
}
