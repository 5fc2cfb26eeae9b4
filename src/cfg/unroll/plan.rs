//! How far to unroll, judged by size alone.

use std::fmt;

use crate::edit;
use crate::ir::{Block, Function, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    Full,
    /// `peeled` trips, then `rounds` rounds of a loop that holds `copies` trips.
    Partial {
        copies: u64,
        rounds: u64,
        peeled: u64,
    },
}

impl Plan {
    pub fn classic(trips: u64, size: u64, limit: u64) -> Plan {
        if trips <= 1 || trips.saturating_mul(size) < limit {
            return Plan::Full;
        }
        if size >= limit {
            return Plan::Partial { copies: 1, rounds: trips - 1, peeled: 1 };
        }
        let copies = limit / size;
        match (trips / copies, trips % copies) {
            (..3, _) => Plan::Full,
            (rounds, 0) => Plan::Partial { copies, rounds: rounds - 1, peeled: copies },
            (rounds, peeled) => Plan::Partial { copies, rounds, peeled },
        }
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Plan::Full => write!(out, "full"),
            Plan::Partial { copies, rounds, peeled } => {
                write!(out, "{peeled} peeled, then {rounds} rounds of {copies}")
            }
        }
    }
}

/// One for each instruction and one for each operand. Phis and markers are free, and so is a block
/// that may only be there for its markers.
pub fn size(func: &Function, blocks: &[Block]) -> u64 {
    let insts = blocks.iter().filter(|&&block| !edit::is_passage(func, block)).flat_map(|&block| func.insts(block));
    let counted = insts.filter(|&inst| func[inst].op != Op::Phi && !func.is_marker(inst));
    counted.map(|inst| 1 + func.operands(inst).len() as u64).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// U13, U14, UX7
    #[test]
    fn plans_follow_the_limit() {
        let partial = |copies, rounds, peeled| Plan::Partial { copies, rounds, peeled };
        assert_eq!(Plan::classic(1, 900, 150), Plan::Full);
        assert_eq!(Plan::classic(14, 10, 150), Plan::Full);
        assert_eq!(Plan::classic(44, 10, 150), Plan::Full);
        assert_eq!(Plan::classic(45, 10, 150), partial(15, 2, 15));
        assert_eq!(Plan::classic(100, 10, 150), partial(15, 6, 10));
        assert_eq!(Plan::classic(7, 150, 150), partial(1, 6, 1));
    }
}
