//! Whether a load reads the same in two places. No write moves, so memory SSA stays true throughout.

use super::expr::Expr;
use super::flow::Point;
use crate::analysis::alias::{Aliases, Findings, Location};
use crate::analysis::dom::DomTree;
use crate::analysis::memory::{MemorySsa, State};
use crate::ir::{Function, Inst};

pub struct Memory {
    pub ssa: MemorySsa,
    /// What alias analysis has found. It cannot hold on to the function, which changes between questions.
    findings: Option<Findings>,
}

impl Memory {
    pub fn new(func: &Function, dom: &DomTree) -> Memory {
        Memory { ssa: MemorySsa::new(func, dom), findings: None }
    }

    pub fn with_aliases<T>(&mut self, func: &Function, ask: impl FnOnce(&MemorySsa, &Aliases) -> T) -> T {
        let aliases = Aliases::resume(func, self.findings.take().unwrap_or_default());
        let answer = ask(&self.ssa, &aliases);
        self.findings = Some(aliases.suspend());
        answer
    }

    /// The state just after `inst`, a load, a store or a phi, which now stands at `point`.
    pub fn state_after(&self, inst: Inst, point: Point) -> State {
        match point.index {
            0 => self.ssa.at_start(point.block),
            Point::ADDED => self.ssa.at_end(point.block),
            _ => self.ssa.after(inst),
        }
    }

    /// Whether `expr` has the same value in the state `late` as in `early`, which dominates it.
    pub fn is_unchanged(&mut self, func: &Function, expr: &Expr, early: State, late: State) -> bool {
        // States are numbered in an order that puts dominators first.
        if !expr.is_load(func) || late <= early {
            return true;
        }
        let location = Location { pointer: expr.operands[0], tags: expr.tags, ..Location::of(func, expr.inst) };
        self.with_aliases(func, |ssa, aliases| ssa.clobber(aliases, late, &location)) <= early
    }
}
