//! Code motion: partial redundancy elimination and hoisting over any numbering, and the smaller
//! passes that move work out of loops and off hot paths.
//!
//! It finds what GVN-PRE finds (VanDrunen and Hosking, "Value-Based Partial Redundancy
//! Elimination"), but keeps no sets. One walk down the dominator tree asks of each instruction:
//!
//! 1. Does a new leader dominate it ([`values`])?
//! 2. Can it leave its loop ([`invariant`]), or move above a branch ([`hoist`])?
//! 3. Do some edges of a join above it have its value ([`search`]), so that a phi could stand in
//!    for it ([`insert`])?
//!
//! Operands are visited before their users, so a chain of any length moves in one round. Most
//! instructions have no twin, no phi operand and no loop to leave, and cost one hash look-up.

pub mod addresses;
pub mod dse;
mod edges;
mod flow;
mod frequency;
mod hoist;
mod insert;
mod invariant;
mod leaders;
mod numbers;
pub mod place;
pub mod promote;
mod search;
mod translate;
mod values;

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::edges::SplitEdges;
use self::flow::Flow;
use self::frequency::Frequencies;
use self::leaders::Leaders;
pub use self::numbers::Doubts;
use self::numbers::Numbers;
use crate::analysis::alias::Findings;
use crate::analysis::dom::DomTree;
use crate::analysis::memory::MemorySsa;
use crate::edit;
use crate::gvn::{Algebra, Class, Numbering};
use crate::ir::{Block, Function, Inst, Op};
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
}

/// Why an instruction stays where it is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Refusal {
    /// No edge has the value.
    Unavailable,
    /// A copy would need an operand that its edge lacks.
    Greedy,
    Unsplittable,
    /// The value would only move to the end of the previous trip.
    BackEdge,
    NotAnticipated,
    TooManyCopies,
    /// A phi would cost the machine more than the instruction does.
    Cheap,
    OperandUnavailable,
    OperandLive,
    DeeperLoop,
    /// The loop may run the instruction less often than it is entered.
    Rare,
    Budget,
}

impl Refusal {
    fn name(self) -> &'static str {
        match self {
            Refusal::Unavailable => "unavailable",
            Refusal::Greedy => "greedy",
            Refusal::Unsplittable => "unsplittable-edge",
            Refusal::BackEdge => "back-edge",
            Refusal::NotAnticipated => "not-anticipated",
            Refusal::TooManyCopies => "too-many-copies",
            Refusal::Cheap => "too-cheap",
            Refusal::OperandUnavailable => "operand-unavailable",
            Refusal::OperandLive => "operand-live",
            Refusal::DeeperLoop => "deeper-loop",
            Refusal::Rare => "rarely-run",
            Refusal::Budget => "budget-spent.search",
        }
    }
}

/// One function on its way. No edge and no write changes, so dominators and memory SSA stay true.
struct Motion<'a> {
    func: &'a mut Function,
    options: Options,
    log: &'a mut Log,
    flow: Flow<'a>,
    frequencies: Option<Frequencies>,
    numbers: Numbers<'a>,
    leaders: Leaders<'a>,
    memory: MemorySsa,
    aliases: Option<Findings>,
    /// These stay in place, unused, until the end, since analyses remember them.
    replaced: EntitySet<Inst>,
    /// For a new phi, the instruction that it was made to stand for.
    models: FxHashMap<Inst, Inst>,
    new_phis: Vec<Inst>,
    /// Instructions in no block, which spell out an address on some edge.
    drafts: Vec<Inst>,
    /// Where hoisting a value has been tried in vain.
    unhoistable: FxHashSet<(Class, Block)>,
}

/// Moves code in a function whose critical edges are [split](SplitEdges), and from which
/// `numbering` has been used to eliminate all that is fully redundant.
pub fn run<'a>(
    func: &'a mut Function,
    dom: &'a DomTree,
    (numbering, doubts): (&'a Numbering, Doubts),
    algebra: Option<&'a mut dyn Algebra>,
    options: Options,
    log: &'a mut Log,
) {
    if dom.preorder().len() == 1 {
        return;
    }
    let flow = Flow::new(func, dom, &numbering.live_blocks);
    log.add("endless-loops", flow.endless_loops());
    let mut motion = Motion {
        frequencies: options.speculate.then(|| Frequencies::new(func, &flow.loops)),
        numbers: Numbers::new(func, numbering, doubts, algebra),
        leaders: Leaders::new(dom),
        memory: MemorySsa::new(func, dom),
        aliases: None,
        replaced: EntitySet::new(),
        models: FxHashMap::default(),
        new_phis: Vec::new(),
        drafts: Vec::new(),
        unhoistable: FxHashSet::default(),
        func,
        options,
        log,
        flow,
    };
    let mut candidates = motion.survey();
    for round in 1..=options.rounds {
        let phis = motion.new_phis.len();
        motion.log.count("rounds");
        candidates.retain(|&inst| motion.visit(inst, round));
        if candidates.is_empty() || motion.new_phis.len() == phis {
            break;
        }
    }
    motion.finish();
}

impl Motion<'_> {
    /// Says whether another round may do better, as it can when a back edge gains the value.
    fn visit(&mut self, inst: Inst, round: usize) -> bool {
        if self.replaced.contains(inst) {
            return false;
        }
        let expr = self.file(inst);
        if self.give_way(&expr) {
            self.log.count("fully-redundant");
            return false;
        }
        if (self.options.insert || self.options.speculate) && self.leave_loops(&expr, round) {
            return false;
        }
        if self.options.hoist && round == 1 && self.hoist(&expr) || !self.options.insert {
            return false;
        }
        match self.remove_partial_redundancy(&expr, round) {
            Ok(()) => false,
            Err(refusal) => {
                if round == 1 && refusal != Refusal::Unavailable {
                    self.refuse(inst, refusal);
                }
                // With a twin or an edge that has the value, it may yet come round.
                let is_close =
                    refusal != Refusal::Unavailable || expr.class.is_some_and(|it| self.leaders.count(it) > 1);
                matches!(refusal, Refusal::Unavailable | Refusal::Greedy | Refusal::BackEdge)
                    && is_close
                    && self.flow.loops.depth(self.block_of(inst)) > 0
            }
        }
    }

    fn block_of(&self, inst: Inst) -> Block {
        self.func.block_of(inst).expect("the instruction is in a block")
    }

    fn refuse(&mut self, inst: Inst, refusal: Refusal) {
        self.log.count(refusal.name());
        self.log.remark(format_args!("{} stays: {}", self.func.show(inst), refusal.name()));
    }

    fn count_partial_redundancy(&mut self, inst: Inst, round: usize) {
        self.log.count("partially-redundant");
        self.log.add("first-round", usize::from(round == 1));
        match self.func[inst].op {
            Op::Load => self.log.count("loads"),
            Op::Binary(op) if op.is_division() => self.log.count("divisions"),
            _ => {}
        }
    }

    fn finish(self) {
        let Self { func, replaced, new_phis, memory, log, .. } = self;
        for inst in replaced.iter() {
            log.count("replaced");
            edit::delete(func, inst);
        }
        for phi in new_phis {
            if func.block_of(phi).is_some() && edit::delete_if_dead(func, phi) == 0 {
                edit::remove_if_single_valued(func, phi);
            }
        }
        if memory.budget_spent() {
            log.budget_spent("memory-walk");
        }
    }
}
