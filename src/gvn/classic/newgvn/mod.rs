//! Sparse optimistic value numbering, after Gargi, "A Sparse Algorithm for Predicated Global Value
//! Numbering", and LLVM's NewGVN.
//!
//! At first only the entry block runs and no value has a class. Evaluating an instruction may move
//! it to another class or open an edge, which *touches* whatever depends on that. When nothing is
//! touched, every class has been checked against all the edges that can be taken.
//!
//! Each value is numbered at two [`Level`]s: as it is, and with what the branches above it say.

mod branches;
mod memory;
mod phis;
mod schedule;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashSet;

use self::branches::Branches;
use self::memory::Memory;
use self::schedule::Schedule;
use super::Classes;
use super::null::null_test;
use super::terms::{Operands, Outcome, Terms};
use crate::analysis::dom::DomTree;
use crate::gvn::{Class, Known, Numbering};
use crate::ir::{Block, Builtin, Function, Inst, Int, Op, Type, Use, Value};
use crate::stats::Log;

#[derive(Clone, Copy)]
pub struct Options {
    /// As in 2016: without branch equalities, and with every store a new state of memory.
    pub original: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Plain,
    Sharp,
}

struct Solver<'a> {
    func: &'a Function,
    dom: &'a DomTree,
    options: Options,
    terms: Terms,
    plain: Classes,
    sharp: Classes,
    /// Those whose last evaluation found something simpler than they say.
    simplified: EntitySet<Inst>,
    live_blocks: EntitySet<Block>,
    live_edges: FxHashSet<(Block, Block)>,
    schedule: Schedule<'a>,
    branches: Branches<'a>,
    memory: Memory<'a>,
    /// How often the phis of each block have changed.
    rounds: SecondaryMap<Block, u32>,
}

pub fn number(func: &Function, dom: &DomTree, options: Options, log: &mut Log) -> (Numbering, Terms) {
    let (terms, plain) = Terms::new(func, dom);
    let mut solver = Solver {
        func,
        dom,
        options,
        terms,
        sharp: plain.clone(),
        plain,
        simplified: EntitySet::new(),
        live_blocks: EntitySet::new(),
        live_edges: FxHashSet::default(),
        schedule: Schedule::new(func, dom),
        branches: Branches::new(func, dom),
        memory: Memory::new(func, dom),
        rounds: SecondaryMap::new(),
    };
    solver.reach(func.entry());
    while let Some(block) = solver.schedule.next_block() {
        solver.visit(block, log);
    }
    solver.finish(log)
}

impl Solver<'_> {
    fn reach(&mut self, block: Block) {
        if self.live_blocks.insert(block) {
            self.schedule.touch_subtree(block);
        }
    }

    fn visit(&mut self, block: Block, log: &mut Log) {
        let func = self.func;
        if !self.live_blocks.contains(block) {
            return;
        } else if self.schedule.take_phis(block) {
            self.evaluate_phis(block, log);
        }
        for inst in func.insts(block).filter(|&inst| func[inst].op != Op::Phi) {
            if self.schedule.take(inst) {
                self.evaluate(inst);
            }
        }
        if self.schedule.touches_everything() {
            for child in self.dom.children(block).filter(|&child| self.live_blocks.contains(child)) {
                self.schedule.touch_subtree(child);
            }
            for &succ in func.succs(block).iter().filter(|&&succ| self.live_edges.contains(&(block, succ))) {
                self.schedule.touch_phis(succ);
                // What follows may read this block's stores, though it does not dominate them.
                if !self.dom.order.is_back_edge(block, succ) && self.memory.looks_through_phi(succ) {
                    self.schedule.touch_subtree(succ);
                }
            }
        }
    }

    fn evaluate(&mut self, inst: Inst) {
        let func = self.func;
        if func[inst].ty != Type::Void {
            let plain = self.outcome(inst, Level::Plain);
            let sharp = self.sharpen(inst, plain.class);
            self.assign(inst, plain, sharp);
        }
        match func[inst].op {
            Op::Store => self.evaluate_store(inst),
            Op::Call if func.builtin(inst) == Some(Builtin::Assume) => self.assume(inst),
            op if op.is_terminator() => self.evaluate_terminator(inst),
            _ => {}
        }
    }

    fn outcome(&mut self, inst: Inst, level: Level) -> Outcome {
        let func = self.func;
        let is_call = func.is_repeatable_call(inst);
        if func[inst].op == Op::Load && func[inst].is_simple_access() {
            return self.evaluate_load(inst, level);
        } else if !is_call && !func[inst].op.is_pure() {
            return Outcome { class: self.terms.leaf(func, inst), simplified: false };
        }
        // A sharp class holds only of an operand that is not poison, and such a call may return though one is.
        let level = if is_call && func.may_hide_poison(inst) { Level::Plain } else { level };
        let mut operands: Operands = func.operands(inst).iter().map(|&it| self.class_at(it, inst, level)).collect();
        if is_call {
            operands.push(self.terms.of_state(self.memory.read_by_call(inst)));
        }
        let operator = self.terms.operator(&func[inst]);
        self.terms.apply(operator, operands)
    }

    /// The class of `inst` under the branches above it.
    fn sharpen(&mut self, inst: Inst, plain: Class) -> Class {
        if self.terms.constant(plain).is_some() {
            return plain;
        }
        let answer = null_test(self.func, self.dom, self.func[inst].op, self.func.operands(inst), inst);
        if let Some(answer) = answer.filter(|_| !self.options.original) {
            return self.terms.of_int(Int::bool(answer));
        }
        let differs = |&it: &Value| self.class_at(it, inst, Level::Sharp) != self.class_at(it, inst, Level::Plain);
        let may_differ = self.func[inst].op == Op::Load || self.func.operands(inst).iter().any(differs);
        let sharp = if may_differ { self.outcome(inst, Level::Sharp).class } else { plain };
        let known = [sharp, plain].into_iter().find_map(|class| self.decide(class, inst));
        known.filter(|_| self.terms.constant(sharp).is_none()).unwrap_or(sharp)
    }

    /// The class of `value` where `user` reads it.
    fn class_at(&self, value: Value, user: Inst, level: Level) -> Class {
        match level {
            Level::Plain => self.plain[value].unwrap(),
            Level::Sharp => self.stand_in(value, user).map_or(self.sharp[value].unwrap(), |equal| equal.class),
        }
    }

    /// Says whether `inst` moved.
    fn assign(&mut self, inst: Inst, plain: Outcome, sharp: Class) -> bool {
        if plain.simplified {
            self.simplified.insert(inst);
        } else {
            self.simplified.remove(inst);
        }
        let (old, new) = ((self.plain[inst], self.sharp[inst]), (plain.class.into(), sharp.into()));
        (self.plain[inst], self.sharp[inst]) = new;
        // Before its first evaluation, none of its uses was live.
        if old != new && old.0.is_some() {
            self.touch_users(inst);
        }
        old != new
    }

    fn touch_users(&mut self, value: Value) {
        for user in self.func.users(value) {
            if let Some(block) = self.func.block_of(user).filter(|&block| self.live_blocks.contains(block)) {
                self.schedule.touch(user, block);
            }
        }
        self.branches.readers_of(value).for_each(|(reader, block)| self.schedule.touch(reader, block));
    }

    fn evaluate_terminator(&mut self, terminator: Inst) {
        let func = self.func;
        let block = func.block_of(terminator).expect("it is being visited");
        let targets = func.targets(terminator);
        let is_conditional = matches!(func[terminator].op, Op::Branch | Op::Switch);
        let condition = is_conditional.then(|| self.class_at(func.operand(terminator, 0), terminator, Level::Sharp));
        let taken = condition.and_then(|condition| self.terms.int(condition)).map(|known| match func[terminator].op {
            Op::Branch => usize::from(known.is_zero()),
            _ => (1..targets.len()).find(|&at| func.as_int(func.operand(terminator, at)) == Some(known)).unwrap_or(0),
        });
        for &target in taken.map_or(targets, |at| &targets[at..=at]) {
            if self.live_edges.insert((block, target)) {
                self.schedule.touch_phis(target);
                self.reach(target);
            }
        }
        if is_conditional {
            self.learn_from_branch(terminator);
        }
    }

    fn finish(self, log: &mut Log) -> (Numbering, Terms) {
        let func = self.func;
        let mut numbering = self.terms.numbering(self.dom, self.plain.clone());
        for &block in self.dom.preorder().iter().filter(|&&block| self.live_blocks.contains(block)) {
            let edges = func.succs(block).iter().map(|&succ| (block, succ));
            numbering.dead_edges.extend(edges.filter(|edge| !self.live_edges.contains(edge)));
            for inst in func.insts(block) {
                if self.sharp[inst] != self.plain[inst] {
                    numbering.sharper[inst] = self.sharp[inst];
                }
                let uses = (0..func.operands(inst).len()).map(|index| Use { user: inst, index });
                numbering.known_uses.extend(uses.filter_map(|used| Some((used, self.known_at(used)?))));
                self.memory.report(inst, &mut numbering);
            }
        }
        let phis = self.simplified.iter().filter(|&inst| func[inst].op == Op::Phi).count();
        log.add("phis-all-same", phis);
        log.add("expressions-simplified", self.simplified.iter().count() - phis);
        if self.memory.budget_spent() {
            log.budget_spent("memory-walk");
        }
        numbering.live_blocks = self.live_blocks;
        (numbering, self.terms)
    }

    /// What an operand is known to be where it is read, beyond what it is everywhere.
    fn known_at(&self, used: Use) -> Option<Known> {
        let func = self.func;
        let (value, mut reader) = (func.operand(used.user, used.index), used.user);
        if func[reader].op == Op::Phi {
            let pred = func.targets(reader)[used.index];
            self.live_edges.get(&(pred, func.block_of(reader)?))?;
            if self.terms.is_blank(self.plain[value].unwrap()) {
                return self.filling(self.sharp[reader].unwrap());
            }
            reader = func.terminator(pred);
        }
        let equal = self.stand_in(value, reader)?;
        self.terms.constant(equal.class).cloned().map(Known::Constant).or(equal.witness.map(Known::Value))
    }
}
