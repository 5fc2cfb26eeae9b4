//! Carries out a plan. Each trip on which the test stays becomes a copy of the loop without that
//! test. The original blocks come last: as the trip that leaves, or as the loop for what is left.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::hints;
use super::plan::Plan;
use super::runtime::Guard;
use crate::analysis::trips::{Counter, Induction};
use crate::cfg::price;
use crate::edit::{self, Copies, Ssa};
use crate::ir::*;

/// Wide enough for any number of rounds, whatever the counter's own width.
const ROUND_BITS: u32 = 64;

pub struct Unrolled {
    /// All that stand for the loop now. They are left for the shrinker to fold and merge.
    pub blocks: Vec<Block>,
    /// How many were copied.
    pub operations: usize,
    /// The blocks that repairing SSA visited.
    pub effort: usize,
}

/// An edge on its way to the next trip, with a value for each header phi.
struct Edge {
    from: Block,
    to: Block,
    values: SmallVec<[Value; 4]>,
}

struct Unroller<'a> {
    func: &'a mut Function,
    /// The header first.
    blocks: &'a [Block],
    induction: &'a Induction,
    phis: SmallVec<[Inst; 8]>,
    /// The back edges that exist in the original.
    latches: Vec<Edge>,
    open: Vec<Edge>,
    /// The last block laid out.
    anchor: Block,
    trips: Vec<Copies>,
    /// Copies of the counter, and what they are known to be.
    known: Vec<(Inst, Value)>,
    made: Vec<Block>,
    /// The loop's values that are read after it.
    escaping: Vec<Inst>,
    hints: Option<Md>,
}

pub fn unroll(func: &mut Function, blocks: &[Block], counter: &Counter, plan: Plan) -> Unrolled {
    let mut unroller = Unroller::new(func, blocks, &counter.induction);
    match plan {
        Plan::Full => unroller.peel(counter, counter.trips),
        Plan::Partial { copies, rounds, peeled } => {
            unroller.peel(counter, peeled);
            unroller.repeat_counted(counter, copies, rounds);
        }
    }
    unroller.leave(counter);
    unroller.finish()
}

/// Puts a loop of several trips before the original, to run for as long as `guard` allows.
pub fn unroll_guarded(func: &mut Function, blocks: &[Block], guard: &Guard) -> Unrolled {
    let mut unroller = Unroller::new(func, blocks, &guard.induction);
    unroller.repeat_guarded(guard);
    unroller.finish()
}

impl<'a> Unroller<'a> {
    fn new(func: &'a mut Function, blocks: &'a [Block], induction: &'a Induction) -> Self {
        let (header, members) = (blocks[0], blocks.iter().copied().collect::<FxHashSet<_>>());
        edit::forget_declared_scopes(func, blocks);
        let closes_loop = |&&block: &&Block| func.succs(block).contains(&header);
        let ends: Vec<Inst> = blocks.iter().filter(closes_loop).map(|&block| func.terminator(block)).collect();
        let hints = edit::agreed_hint(ends.iter().map(|&end| func[end].attachment(MdKind::LOOP)));
        for end in ends {
            func[end].set_attachment(MdKind::LOOP, None);
        }
        let phis = edit::phis_of(func, header);
        let values = |from| phis.iter().filter_map(|&phi| func.incoming_from(phi, from)).collect();
        let edge = |from| Edge { from, to: header, values: values(from) };
        let edges = edit::distinct(func.preds(header)).into_iter().map(edge);
        let (latches, open): (Vec<_>, Vec<_>) = edges.partition(|edge| members.contains(&edge.from));
        let is_outside = |used: Use| func.block_of_use(used).is_some_and(|block| !members.contains(&block));
        let insts = blocks.iter().flat_map(|&block| func.insts(block));
        let escaping = insts.filter(|&inst| func.uses(inst).chain(func.debug_uses(inst)).any(is_outside)).collect();
        let (anchor, made, trips, known) = (open[0].from, blocks.to_vec(), Vec::new(), Vec::new());
        Unroller { func, blocks, induction, phis, latches, open, anchor, trips, known, made, escaping, hints }
    }

    fn peel(&mut self, counter: &Counter, trips: u64) {
        for trip in 0..trips {
            let (_, phi) = self.add_trip();
            self.known.push((phi, self.func.int(counter.after(trip))));
        }
    }

    /// A loop of `copies` trips, which a counter of its own runs `rounds` times.
    fn repeat_counted(&mut self, counter: &Counter, copies: u64, rounds: u64) {
        let ty = Type::Int(ROUND_BITS);
        let (top, bottom, _) = self.repeat(copies, |trips| counter.stride_flags(trips));
        let round = self.func.create(ValueData::new(Op::Phi, ty), &[], &[]);
        self.func.prepend(top, round);
        let [zero, one, last] = [0, 1, rounds].map(|count| self.func.int(Int::new(ROUND_BITS, count)));
        let next = edit::insert(self.func, self.func.terminator(bottom), edit::advance(ty), &[round, one]);
        self.branch(bottom, IntPred::Ne, [next, last], top, self.hints);
        for pred in self.func.preds(top).to_vec() {
            self.func.add_incoming(round, pred, if pred == bottom { next } else { zero });
        }
    }

    fn repeat_guarded(&mut self, guard: &Guard) {
        let (header, position) = (self.blocks[0], self.position());
        let (entry, starts) = self.add_join();
        let end = self.func.terminator(entry);
        // The guard is a new branch, so what it reads, here and in the limit, must be neither poison nor undef.
        let start = edit::frozen(self.func, end, starts[position]);
        let limit = guard.limit(self.func, end);
        self.open[0].values[position] = start;
        let (top, bottom, next) = self.repeat(guard.copies, |_| Flags::empty());
        let hints = hints::without_unrolling(self.func, self.hints);
        self.branch(bottom, guard.pred, [next, limit], top, Some(hints));
        self.branch(entry, guard.pred, [start, limit], top, None);
        self.open.push(Edge { from: entry, to: header, values: starts });
        let hints = hints::without_unrolling(self.func, self.hints);
        for latch in &self.latches {
            let end = self.func.terminator(latch.from);
            self.func[end].set_attachment(MdKind::LOOP, Some(hints));
        }
        self.open.append(&mut self.latches);
        self.connect(header, &self.phis.clone());
    }

    /// Adds a loop of `copies` trips. Returns its top, its bottom, whose back edge the phis expect
    /// but which has yet to [branch](Self::branch), and the counter there.
    fn repeat(&mut self, copies: u64, flags: impl Fn(u64) -> Flags) -> (Block, Block, Value) {
        let (top, phis) = self.add_join();
        let (position, base) = (self.position(), phis[self.position()]);
        for trip in 0..copies {
            let (header, counter) = self.add_trip();
            let value = if trip == 0 { base } else { self.advance(header, base, trip, flags(trip)) };
            self.known.push((counter, value));
        }
        let (bottom, _) = self.add_join();
        let next = self.advance(bottom, base, copies, flags(copies));
        self.open[0].values[position] = next;
        phis.iter().zip(&self.open[0].values).for_each(|(&phi, &value)| self.func.add_incoming(phi, bottom, value));
        (top, bottom, next)
    }

    /// Has `block` go to `top` if the comparison holds, and otherwise on to the original.
    fn branch(&mut self, block: Block, pred: IntPred, operands: [Value; 2], top: Block, hints: Option<Md>) {
        let compare = ValueData::new(Op::ICmp(pred), Type::BOOL);
        let compare = edit::insert(self.func, self.func.terminator(block), compare, &operands);
        let branch = edit::set_terminator(self.func, block, Op::Branch, &[compare], &[top, self.blocks[0]]);
        self.func[branch].set_attachment(MdKind::LOOP, hints);
    }

    /// Makes the original the last trip.
    fn leave(&mut self, counter: &Counter) {
        let (test, header) = (&self.induction.test, self.blocks[0]);
        // No back edge can run once the test leaves, so those that are left may lead anywhere.
        let nowhere = edit::jump_block(self.func, self.anchor, header);
        edit::set_terminator(self.func, nowhere, Op::Unreachable, &[], &[]);
        for latch in &self.latches {
            edit::retarget(self.func, latch.from, header, nowhere);
        }
        edit::fold_terminator(self.func, test.block, test.exit);
        self.connect(header, &self.phis.clone());
        self.known.push((self.induction.phi, self.func.int(counter.after(counter.trips))));
        self.made.push(nowhere);
    }

    fn finish(mut self) -> Unrolled {
        let effort = std::mem::take(&mut self.escaping).into_iter().map(|inst| self.repair(inst)).sum();
        for (phi, value) in self.known {
            self.func.replace_uses(phi, value);
        }
        let operations = price::size(self.func, self.blocks.iter().copied()) * self.trips.len();
        Unrolled { operations, blocks: self.made, effort }
    }

    /// Which of the header's phis the counter is.
    fn position(&self) -> usize {
        self.phis.iter().position(|&phi| phi == self.induction.phi).expect("the counter is a header phi")
    }

    /// Adds a copy on which the test stays. Returns its header and its counter.
    fn add_trip(&mut self) -> (Block, Inst) {
        let copies = edit::clone_blocks(self.func, self.blocks, self.anchor);
        let (header, test) = (copies.block(self.blocks[0]), &self.induction.test);
        edit::fold_terminator(self.func, copies.block(test.block), copies.block(test.stay));
        let phis: SmallVec<[Inst; 8]> = self.phis.iter().map(|&phi| copies.value(phi)).collect();
        self.connect(header, &phis);
        self.open.extend(self.latches.iter().map(|latch| {
            let values = latch.values.iter().map(|&value| copies.value(value)).collect();
            Edge { from: copies.block(latch.from), to: header, values }
        }));
        self.made.extend(self.blocks.iter().map(|&block| copies.block(block)));
        self.anchor = copies.block(self.blocks[self.blocks.len() - 1]);
        let counter = copies.value(self.induction.phi);
        self.trips.push(copies);
        (header, counter)
    }

    /// Adds a block that gathers the open edges into phis, and leaves one open edge.
    fn add_join(&mut self) -> (Block, SmallVec<[Inst; 4]>) {
        let block = edit::jump_block(self.func, self.anchor, self.blocks[0]);
        let mut phis = SmallVec::new();
        for &phi in &self.phis {
            let copy = self.func.create(self.func[phi].copy(), &[], &[]);
            self.func.insert_before(self.func.terminator(block), copy);
            phis.push(copy);
        }
        self.connect(block, &phis);
        self.open.push(Edge { from: block, to: self.blocks[0], values: phis.clone() });
        self.made.push(block);
        self.anchor = block;
        (block, phis)
    }

    /// Leads the open edges to `block`, as the only entries of its `phis`.
    fn connect(&mut self, block: Block, phis: &[Inst]) {
        for &phi in phis {
            (0..self.func.operands(phi).len()).rev().for_each(|index| self.func.remove_incoming(phi, index));
        }
        for Edge { from, to, values } in self.open.drain(..) {
            for _ in 0..edit::retarget(self.func, from, to, block) {
                phis.iter().zip(&values).for_each(|(&phi, &value)| self.func.add_incoming(phi, from, value));
            }
        }
    }

    /// `base`, some `trips` later, computed at the start of `block`.
    fn advance(&mut self, block: Block, base: Value, trips: u64, flags: Flags) -> Value {
        let stride = self.func.int(self.induction.stride(trips));
        let first = self.func.insts_with_debug(block).find(|&inst| self.func[inst].op != Op::Phi);
        let mut sum = edit::advance(self.func[base].ty);
        sum.flags = flags;
        edit::insert(self.func, first.expect("a block has a terminator"), sum, &[base, stride])
    }

    /// Lets what reads `inst` after the loop see the copy of whichever trip left it.
    fn repair(&mut self, inst: Inst) -> usize {
        let block = self.func.block_of(inst).expect("the loop's instructions are still there");
        let mut ssa = Ssa::new(self.func[inst].ty, self.func[inst].name);
        ssa.define(block, inst);
        self.trips.iter().for_each(|copies| ssa.define(copies.block(block), copies.value(inst)));
        ssa.rewrite_uses(self.func, inst);
        self.made.extend(ssa.phis.iter().filter_map(|&phi| self.func.block_of(phi)));
        ssa.effort
    }
}
