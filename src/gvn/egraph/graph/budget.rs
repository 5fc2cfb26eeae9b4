//! What a graph may still do, and which of its limits it has met.

use std::collections::BTreeSet;

use crate::gvn::egraph::Options;
use crate::rules::RuleId;

/// Each budget is in proportion to the function's size. A small function counts as this much larger.
const HEAD_START: usize = 64;

pub struct Budgets {
    /// Nodes that may be rewritten.
    pub growth: Budget,
    /// Matches that may be applied.
    pub matches: Budget,
    /// The rules that a search had to be cut short at.
    pub cut_short: BTreeSet<RuleId>,
    /// How often a normal form had too many terms.
    pub long_forms: usize,
}

impl Budgets {
    pub fn new(options: &Options, instructions: usize) -> Budgets {
        let budget = |each: usize| Budget { left: each.saturating_mul(instructions + HEAD_START), is_spent: false };
        Budgets {
            growth: budget(options.growth),
            matches: budget(options.matches),
            cut_short: BTreeSet::new(),
            long_forms: 0,
        }
    }
}

pub struct Budget {
    left: usize,
    is_spent: bool,
}

impl Budget {
    /// Takes `amount`, and says whether that much was left.
    pub fn spend(&mut self, amount: usize) -> bool {
        self.is_spent |= amount > self.left;
        self.left = self.left.saturating_sub(amount);
        !self.is_spent
    }

    pub fn left(&self) -> usize {
        self.left
    }

    /// Whether something was refused.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }
}
