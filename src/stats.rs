//! Counters and remarks, as plain data.

use std::fmt;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

/// What one run of one pass has to say about one function.
#[derive(Debug, Default)]
pub struct Log {
    pub counters: FxHashMap<SmolStr, u64>,
    /// `None` when nobody asked for remarks.
    pub remarks: Option<Vec<String>>,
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
