//! Limits on what a pass may add to one function, or spend on it.

use crate::ir::Function;
use crate::stats::Log;

pub struct Budget {
    name: &'static str,
    left: usize,
    reported: bool,
}

impl Budget {
    pub fn new(name: &'static str, amount: usize) -> Budget {
        Budget { name, left: amount, reported: false }
    }

    /// For the blocks that SSA repair visits, which could otherwise be all of them for each copy.
    pub fn for_repair(func: &Function) -> Budget {
        Budget::new("ssa-repair", 100_000 + 100 * func.block_capacity())
    }

    /// For unrolling: two loops' worth of `limit`, and half the function.
    pub fn for_growth(func: &Function, limit: usize) -> Budget {
        Budget::new("growth", limit.saturating_mul(2).saturating_add(func.operation_count() / 2))
    }

    /// Spends `amount` if that much is left.
    pub fn take(&mut self, amount: usize, log: &mut Log) -> bool {
        let covered = amount <= self.left;
        if covered {
            self.left -= amount;
        } else if !self.reported {
            self.reported = true;
            log.budget_spent(self.name);
        }
        covered
    }

    /// Books what was spent before its amount was known.
    pub fn charge(&mut self, amount: usize) {
        self.left = self.left.saturating_sub(amount);
    }
}
