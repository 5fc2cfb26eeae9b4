//! Code motion over any numbering: partial redundancy elimination, loop invariants and hoisting.
//!
//! It finds what GVN-PRE finds (VanDrunen and Hosking, "Value-Based Partial Redundancy
//! Elimination"), but keeps no sets. One walk down the dominator tree asks of each instruction:
//!
//! 1. Does a new leader dominate it ([`values`])? For a load, do several between them ([`forward`])?
//! 2. Can it leave its loop ([`invariant`]), or move above a branch ([`hoist`])?
//! 3. Do some edges of a join above it have its value ([`search`]), so that a phi could stand in
//!    for it ([`insert`])?
//!
//! Operands are visited before their users, so a chain of any length moves in one round. Most
//! instructions have no twin, no phi operand and no loop to leave, and cost one hash look-up.

mod assemble;
mod expr;
mod flow;
mod forward;
mod hoist;
mod insert;
mod invariant;
mod leaders;
mod memory;
mod numbers;
mod refusal;
mod search;
mod sum;
mod translate;
mod values;
mod worth;

use self::expr::Expr;
use self::flow::Flow;
use self::hoist::Hoister;
use self::insert::Inserter;
use self::invariant::Left;
pub use self::numbers::Doubts;
use self::numbers::Numbers;
use self::refusal::Refusal;
use self::values::Values;
use crate::analysis::dom::DomTree;
use crate::analysis::frequency::Frequencies;
use crate::gvn::{Algebra, Numbering};
use crate::ir::{Function, Inst, Op};
use crate::stats::Log;

#[derive(Clone, Copy)]
pub struct Options {
    /// Remove partial redundancies, invariant code among them.
    pub insert: bool,
    /// Move a value that every arm computes above the branch.
    pub hoist: bool,
    /// Move invariant values out of loops that may not run them.
    pub speculate: bool,
    pub loads: bool,
    pub divmods: bool,
    /// Also hoist a value that some paths compute only after their join.
    pub hoist_high: bool,
    /// Hoist only to where that leaves one copy in place of several.
    pub common_dom: bool,
    /// Also make phis for values that the machine gets for nothing.
    pub cheap: bool,
    /// The most copies that may be made to remove one instruction.
    pub copies: usize,
    pub rounds: usize,
    /// See [`Pressure`](crate::cost::Pressure).
    pub registers: u32,
}

/// Moves code in a function whose critical edges are [split](crate::edit::SplitEdges), and from
/// which `numbering` has been used to eliminate all that is fully redundant. No edge changes.
pub fn run<'a>(
    func: &'a mut Function,
    dom: &'a DomTree,
    (numbering, doubts): (&'a Numbering, Doubts),
    algebra: Option<&'a mut dyn Algebra>,
    options: Options,
    log: &'a mut Log,
) {
    // In a single block, only a load can gain.
    if dom.preorder().len() == 1 && !func.all_insts().any(|inst| func[inst].op == Op::Load) {
        return;
    }
    let flow = Flow::new(func, dom, &numbering.live_blocks, options.registers);
    log.add("endless-loops", flow.endless_loops());
    let numbers = Numbers::new(func, numbering, doubts, algebra);
    let mut motion = Motion {
        options,
        frequencies: options.speculate.then(|| Frequencies::new(func, flow.loops)),
        values: Values::new(func, flow, numbers, log),
        hoister: Hoister::new(options),
        inserter: Inserter::new(options),
    };
    motion.run_rounds();
    let Motion { mut values, inserter, .. } = motion;
    values.sweep();
    inserter.sweep(values.func);
    if values.memory.ssa.budget_spent() {
        values.log.budget_spent("memory-walk");
    }
}

/// Offers each instruction to each kind of motion in turn.
struct Motion<'a> {
    options: Options,
    values: Values<'a>,
    /// Only speculation needs them.
    frequencies: Option<Frequencies>,
    hoister: Hoister,
    inserter: Inserter,
}

/// What a visit leaves to do for an instruction.
#[derive(PartialEq, Eq)]
enum Next {
    Nothing,
    /// A back edge may yet gain its value, from a phi that is made later in this round.
    TryAgain,
}

impl Motion<'_> {
    fn run_rounds(&mut self) {
        let mut candidates = self.values.file_all(self.options);
        for round in 0..self.options.rounds {
            let phis = self.inserter.phis_made();
            self.values.log.count("rounds");
            candidates.retain(|&inst| self.visit(inst, round == 0) == Next::TryAgain);
            if candidates.is_empty() || self.inserter.phis_made() == phis {
                break;
            }
        }
    }

    fn visit(&mut self, inst: Inst, is_first_round: bool) -> Next {
        if self.values.is_replaced(inst) {
            return Next::Nothing;
        }
        let expr = self.values.file(inst);
        if self.values.replace_by_leader(&expr).is_some() {
            self.values.log.count("fully-redundant");
            return Next::Nothing;
        }
        let is_new_load = self.options.insert && is_first_round && expr.is_load(self.values.func);
        if is_new_load && forward::forward(&mut self.values, &expr, self.options.speculate) {
            self.values.log.count("forwarded");
            return Next::Nothing;
        }
        if (self.options.insert || self.options.speculate) && self.leave_loops(&expr, is_first_round) {
            return Next::Nothing;
        }
        if self.options.hoist && is_first_round && self.hoister.hoist(&mut self.values, &expr) {
            return Next::Nothing;
        }
        if self.options.insert { self.insert(&expr, is_first_round) } else { Next::Nothing }
    }

    /// Says whether the instruction moved.
    fn leave_loops(&mut self, expr: &Expr, is_first_round: bool) -> bool {
        let home = self.values.block_of(expr.inst);
        for _ in 0..invariant::MAX_LEVELS {
            match invariant::leave_loop(&mut self.values, expr, self.frequencies.as_ref()) {
                Some(Left::Anticipated) => self.count_partial_redundancy(expr.inst, is_first_round),
                Some(Left::Speculated) => self.values.log.count("speculated"),
                None => break,
            }
        }
        self.values.block_of(expr.inst) != home
    }

    fn insert(&mut self, expr: &Expr, is_first_round: bool) -> Next {
        let Err(refusal) = self.inserter.remove_partial_redundancy(&mut self.values, expr) else {
            self.count_partial_redundancy(expr.inst, is_first_round);
            return Next::Nothing;
        };
        if is_first_round && refusal != Refusal::Unavailable {
            self.values.refuse(expr.inst, refusal);
        }
        let came_close = match refusal {
            Refusal::Greedy | Refusal::BackEdge => true,
            Refusal::Unavailable => self.values.count_filed(expr) > 1,
            _ => false,
        };
        let is_in_loop = self.values.flow.loops.depth(self.values.block_of(expr.inst)) > 0;
        if came_close && is_in_loop { Next::TryAgain } else { Next::Nothing }
    }

    fn count_partial_redundancy(&mut self, inst: Inst, is_first_round: bool) {
        let log = &mut *self.values.log;
        log.count("partially-redundant");
        log.add("first-round", usize::from(is_first_round));
        match self.values.func[inst].op {
            Op::Load => log.count("loads"),
            Op::Binary(op) if op.is_division() => log.count("divisions"),
            _ => {}
        }
    }
}
