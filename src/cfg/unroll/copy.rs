//! Carries out a plan. Each trip on which the test stays becomes a copy of the loop without that
//! test. The original blocks come last, as the trip that leaves.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::plan::Plan;
use crate::analysis::trips::Counter;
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
    counter: &'a Counter,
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
}

pub fn unroll(func: &mut Function, blocks: &[Block], counter: &Counter, plan: Plan) -> Unrolled {
    let (header, members) = (blocks[0], blocks.iter().copied().collect::<FxHashSet<_>>());
    edit::forget_declared_scopes(func, blocks);
    let mut hints = None;
    for &block in blocks {
        let end = func.terminator(block);
        hints = hints.or(func[end].attachment(MdKind::LOOP));
        func[end].set_attachment(MdKind::LOOP, None);
    }
    let phis = edit::phis_of(func, header);
    let values = |from| phis.iter().filter_map(|&phi| func.incoming_from(phi, from)).collect();
    let edges =
        edit::distinct(func.preds(header)).into_iter().map(|from| Edge { from, to: header, values: values(from) });
    let (latches, open): (Vec<_>, Vec<_>) = edges.partition(|edge| members.contains(&edge.from));
    let is_outside = |used: Use| func.block_of_use(used).is_some_and(|block| !members.contains(&block));
    let insts = blocks.iter().flat_map(|&block| func.insts(block));
    let escaping: Vec<Inst> =
        insts.filter(|&inst| func.uses(inst).chain(func.debug_uses(inst)).any(is_outside)).collect();
    let size = price::cost(func, blocks.iter().copied());

    let (anchor, made) = (open[0].from, blocks.to_vec());
    let mut unroller =
        Unroller { func, blocks, counter, phis, latches, open, anchor, trips: Vec::new(), known: Vec::new(), made };
    match plan {
        Plan::Full => unroller.peel(counter.trips),
        Plan::Partial { copies, rounds, peeled } => {
            unroller.peel(peeled);
            unroller.repeat(copies, rounds, hints);
        }
    }
    unroller.finish();
    let effort = escaping.into_iter().map(|inst| unroller.repair(inst)).sum();
    for (phi, value) in unroller.known {
        unroller.func.replace_uses(phi, value);
    }
    Unrolled { operations: size * unroller.trips.len(), blocks: unroller.made, effort }
}

impl Unroller<'_> {
    fn peel(&mut self, trips: u64) {
        for trip in 0..trips {
            let (_, counter) = self.add_trip();
            self.know_constant(counter, trip);
        }
    }

    /// A loop of `copies` trips, which a counter of its own runs `rounds` times.
    fn repeat(&mut self, copies: u64, rounds: u64, hints: Option<Md>) {
        let (top, phis) = self.add_join();
        let position = self.phis.iter().position(|&phi| phi == self.counter.phi).expect("the counter is a header phi");
        let base = phis[position];
        let round = self.func.create(ValueData::new(Op::Phi, Type::Int(ROUND_BITS)), &[], &[]);
        self.func.prepend(top, round);
        let zero = self.func.int(Int::zero(ROUND_BITS));
        for index in 0..self.func.preds(top).len() {
            self.func.add_incoming(round, self.func.preds(top)[index], zero);
        }
        for trip in 0..copies {
            let (header, counter) = self.add_trip();
            let value = if trip == 0 { base } else { self.advance(header, base, trip) };
            self.known.push((counter, value));
        }
        let (bottom, mut next) = self.add_join();
        next[position] = self.advance(bottom, base, copies);
        let (one, last) = (self.func.int(Int::new(ROUND_BITS, 1)), self.func.int(Int::new(ROUND_BITS, rounds)));
        let end = self.func.terminator(bottom);
        let next_round = self.insert(end, Op::Binary(BinOp::Add), Type::Int(ROUND_BITS), [round, one]);
        let again = self.insert(end, Op::ICmp(IntPred::Ne), Type::BOOL, [next_round, last]);
        let branch = edit::set_terminator(self.func, bottom, Op::Branch, &[again], &[top, self.blocks[0]]);
        self.func[branch].set_attachment(MdKind::LOOP, hints);
        for (phi, value) in phis.into_iter().zip(next).chain([(round, next_round)]) {
            self.func.add_incoming(phi, bottom, value);
        }
    }

    /// Makes the original the last trip.
    fn finish(&mut self) {
        let (test, header) = (&self.counter.test, self.blocks[0]);
        // No back edge can run once the test leaves, so those that are left may lead anywhere.
        let nowhere = edit::jump_block(self.func, self.anchor, header);
        edit::set_terminator(self.func, nowhere, Op::Unreachable, &[], &[]);
        for latch in &self.latches {
            edit::retarget(self.func, latch.from, header, nowhere);
        }
        edit::fold_terminator(self.func, test.block, test.exit);
        self.connect(header, &self.phis.clone());
        self.know_constant(self.counter.phi, self.counter.trips);
        self.made.push(nowhere);
    }

    /// Adds a copy on which the test stays. Returns its header and its counter.
    fn add_trip(&mut self) -> (Block, Inst) {
        let copies = edit::clone_blocks(self.func, self.blocks, self.anchor);
        let (header, test) = (copies.block(self.blocks[0]), &self.counter.test);
        edit::fold_terminator(self.func, copies.block(test.block), copies.block(test.stay));
        let phis: SmallVec<[Inst; 8]> = self.phis.iter().map(|&phi| copies.value(phi)).collect();
        self.connect(header, &phis);
        self.open.extend(self.latches.iter().map(|latch| {
            let values = latch.values.iter().map(|&value| copies.value(value)).collect();
            Edge { from: copies.block(latch.from), to: header, values }
        }));
        self.made.extend(self.blocks.iter().map(|&block| copies.block(block)));
        self.anchor = copies.block(self.blocks[self.blocks.len() - 1]);
        let counter = copies.value(self.counter.phi);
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

    fn know_constant(&mut self, counter: Inst, trip: u64) {
        let value = self.func.int(self.counter.start.add(&self.counter.stride(trip)));
        self.known.push((counter, value));
    }

    /// `base`, some `trips` later, computed at the start of `block`.
    fn advance(&mut self, block: Block, base: Value, trips: u64) -> Value {
        let stride = self.func.int(self.counter.stride(trips));
        let first = self.func.insts_with_debug(block).find(|&inst| self.func[inst].op != Op::Phi);
        let sum = self.insert(
            first.expect("a block has a terminator"),
            Op::Binary(BinOp::Add),
            self.func[base].ty,
            [base, stride],
        );
        self.func[sum].flags = self.counter.stride_flags(trips);
        sum
    }

    fn insert(&mut self, before: Inst, op: Op, ty: Type, operands: [Value; 2]) -> Inst {
        let inst = self.func.create(ValueData::new(op, ty), &operands, &[]);
        self.func.insert_before(before, inst);
        inst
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
