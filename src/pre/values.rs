//! The values of a function while they move: which are at hand at a point (*available*), and which
//! every path from it computes (*anticipated*).
//!
//! Each value is *filed* under its number, and a load or store under the cell that it accesses. All
//! motion goes through this type, which keeps the files in step with the code.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Options;
use super::expr::{Choice, Drops, Expr, Leader, Twin, Twins, promises_no_more};
use super::flow::{Flow, Point};
use super::leaders::{Leaders, Place};
use super::memory::Memory;
use super::numbers::Numbers;
use super::refusal::Refusal;
use super::translate::is_draft;
use crate::analysis::alias::{Location, Tags};
use crate::analysis::memory::State;
use crate::edit;
use crate::gvn::{Class, Poison, Weakening};
use crate::ir::{Bars, Block, Function, Inst, Op, Type, Value};
use crate::stats::Log;

pub struct Values<'a> {
    pub func: &'a mut Function,
    pub log: &'a mut Log,
    pub flow: Flow<'a>,
    pub memory: Memory,
    pub numbers: Numbers<'a>,
    leaders: Leaders<'a>,
    /// These stay in place, unused, until the end, since analyses remember them.
    replaced: EntitySet<Inst>,
    /// For a new phi, the instruction that it was made to stand for.
    models: FxHashMap<Inst, Inst>,
}

/// Whether the result depends on the operands alone, and control is sure to go on after it.
fn is_operation(func: &Function, inst: Inst) -> bool {
    func[inst].op.is_pure() || (func.is_repeatable_call(inst) && !func.may_read(inst) && func.always_continues(inst))
}

/// Filing.
impl<'a> Values<'a> {
    pub fn new(func: &'a mut Function, flow: Flow<'a>, numbers: Numbers<'a>, log: &'a mut Log) -> Self {
        let (memory, leaders) = (Memory::new(func, flow.dom), Leaders::new(func, flow.dom));
        Values { func, log, flow, memory, numbers, leaders, replaced: EntitySet::new(), models: FxHashMap::default() }
    }

    /// Files every value, and returns the instructions that may move, operands before users.
    pub fn file_all(&mut self, options: Options) -> Vec<Inst> {
        let mut values = self.func.args.clone();
        for &block in self.flow.dom.preorder().iter().filter(|&&block| self.flow.is_live(block)) {
            values.extend(self.func.insts(block).filter(|&inst| !self.func[inst].op.is_terminator()));
        }
        let mut movable = Vec::new();
        for value in values {
            self.memory.note(self.func, self.flow.loops, value);
            let bars = self.func.bars(value);
            if bars.contains(Bars::MERGE) {
                continue;
            }
            let (op, is_operation) = (self.func[value].op, is_operation(self.func, value));
            let is_access = options.loads && self.func[value].is_simple_access();
            if self.func[value].ty != Type::Void {
                let class = if is_operation { self.numbers.number(self.func, value) } else { self.numbers.of(value) };
                self.leaders.add(class, self.place_of(value));
            }
            if is_access {
                let cell = self.cell_of(value);
                self.leaders.add(cell, self.place_of(value));
            }
            let may_move = match op {
                Op::Load => is_access,
                Op::Binary(op) if op.is_division() => is_operation && options.divmods,
                _ => is_operation,
            };
            if may_move && !bars.contains(Bars::MOVE) {
                movable.push(value);
            }
        }
        movable
    }

    /// The expression of `inst`, which is filed anew if it has moved or its operands have changed.
    pub fn file(&mut self, inst: Inst) -> Expr {
        let is_access = self.func[inst].is_simple_access();
        let class = if is_access { self.cell_of(inst) } else { self.numbers.number(self.func, inst) };
        let place = self.place_of(inst);
        if !self.leaders.lists(class, place) {
            self.leaders.add(class, place);
        }
        let (operands, tags) = (self.func.operands(inst).into(), Tags::of(&self.func[inst]));
        Expr { inst, operands, class: Some(class), tags, adds_work: false }
    }

    /// Files a new phi as a leader of `expr`, for which it was made.
    pub fn file_phi(&mut self, phi: Inst, expr: &Expr) {
        let class = expr.class.expect("the instruction is filed");
        if !expr.is_load(self.func) {
            self.numbers.set(phi, class);
        }
        self.leaders.add(class, self.place_of(phi));
        self.models.insert(phi, expr.inst);
    }

    /// The class under which accesses of type `ty` through `pointer` are filed.
    pub fn cell(&mut self, pointer: Value, ty: Type) -> Class {
        self.numbers.cell(&self.memory.sum(self.func, pointer), ty)
    }

    /// Whether two pointers have the same bits, whatever flags they break.
    pub fn is_same_address(&mut self, a: Value, b: Value) -> bool {
        let [a, b] = self.memory.with_aliases(self.func, |_, aliases| [a, b].map(|it| aliases.address(it)));
        a.offset == b.offset && self.numbers.of(a.base) == self.numbers.of(b.base)
    }

    fn cell_of(&mut self, access: Inst) -> Class {
        match *self.func.operands(access) {
            [stored, pointer] => self.cell(pointer, self.func[stored].ty),
            _ => self.cell(self.func.operand(access, 0), self.func[access].ty),
        }
    }

    fn place_of(&self, value: Value) -> Place {
        Place { at: self.flow.point(self.func, value), value }
    }

    /// How many places are filed under the class of `expr`, in the whole function.
    pub fn count_filed(&self, expr: &Expr) -> usize {
        expr.class.map_or(0, |class| self.leaders.count(class))
    }

    /// Whether one of them, besides its instruction, may come before `join` on some path.
    pub fn is_filed_before(&self, expr: &Expr, join: Block) -> bool {
        let Some(class) = expr.class else { return false };
        match self.flow.loops.innermost(join) {
            Some(_) => self.leaders.count(class) > 1,
            None => self.leaders.count_before(class, Point::start(join)) > 0,
        }
    }

    /// How many are in the blocks that `block` strictly dominates.
    pub fn count_filed_below(&self, expr: &Expr, block: Block) -> usize {
        expr.class.map_or(0, |class| self.leaders.below(class, block).len())
    }

    pub fn block_of(&self, inst: Inst) -> Block {
        self.func.block_of(inst).expect("the instruction is in a block")
    }
}

/// Moving and replacing.
impl Values<'_> {
    pub fn is_replaced(&self, inst: Inst) -> bool {
        self.replaced.contains(inst)
    }

    pub fn replace(&mut self, inst: Inst, by: Value) {
        self.log.remark(format_args!("{} is replaced by {}", self.func.show(inst), self.func.show(by)));
        // A value that was made to stand for `inst` takes its number, under which its users are filed.
        if self.func[by].is_inst() && self.numbers.is_unnumbered(by) {
            let class = self.numbers.of(inst);
            self.numbers.set(by, class);
        }
        // If the number changes, so do those of the users.
        let mut users = SmallVec::<[Inst; 4]>::new();
        if self.numbers.of(inst) != self.numbers.of(by) {
            users.extend(self.func.users(inst));
        }
        self.func.replace_uses(inst, by);
        self.replaced.insert(inst);
        // Alias analysis may remember `inst` as the base of an address.
        let class = self.numbers.of(by);
        self.numbers.set(inst, class);
        for user in users {
            if self.func.block_of(user).is_some_and(|block| self.flow.is_live(block))
                && (self.func[user].op.is_pure() || self.func[user].is_simple_access())
                && self.func.may_merge(user)
            {
                self.file(user);
            }
        }
    }

    /// Replaces the instruction of `expr` by a leader that dominates it, and returns that.
    pub fn replace_by_leader(&mut self, expr: &Expr) -> Option<Value> {
        if self.count_filed(expr) <= 1 {
            return None;
        }
        let leader = self.leader(expr, self.flow.point(self.func, expr.inst), self.state_after(expr.inst))?;
        let value = leader.weaken_for(self.func, expr.inst);
        self.replace(expr.inst, value);
        Some(value)
    }

    /// Puts `inst`, which may be new, at the end of `block`.
    pub fn put_at_end(&mut self, inst: Inst, block: Block) {
        self.func[inst].forget_trip();
        self.flow.place(self.func, inst, block);
        self.file(inst);
    }

    /// Moves `inst` to the end of `block`, where it stands in for its twins.
    pub fn move_up(&mut self, inst: Inst, block: Block, twins: &[Twin]) {
        self.log.remark(format_args!("{} moves to {}", self.func.show(inst), self.func.show_block(block)));
        self.put_at_end(inst, block);
        for twin in twins {
            twin.leader.weaken_for(self.func, twin.inst);
            self.replace(twin.inst, inst);
        }
    }

    pub fn refuse(&mut self, inst: Inst, refusal: Refusal) {
        self.log.count(refusal.name());
        self.log.remark(format_args!("{} stays: {}", self.func.show(inst), refusal.name()));
    }

    /// Deletes what was replaced.
    pub fn sweep(&mut self) {
        for inst in self.replaced.iter() {
            self.log.count("replaced");
            edit::delete(self.func, inst);
        }
    }
}

/// Availability and anticipation.
impl Values<'_> {
    pub fn state_after(&self, inst: Inst) -> State {
        self.memory.state_after(inst, self.flow.point(self.func, inst))
    }

    /// Whether `expr` has the same value in the state `early` as its instruction has where it stands.
    pub fn is_unchanged_since(&mut self, expr: &Expr, early: State) -> bool {
        self.memory.is_unchanged(self.func, expr, early, self.state_after(expr.inst))
    }

    /// A value that may stand for `expr` at `point`, where memory is in `state`. The nearest two are tried.
    pub fn leader(&mut self, expr: &Expr, point: Point, state: State) -> Option<Leader> {
        let is_current = |place: &Place| !self.is_replaced(place.value) && self.place_of(place.value) == *place;
        let places = {
            let mut current = self.leaders.above(expr.class?, point).filter(is_current);
            [Some(current.next()?), current.next()]
        };
        places.into_iter().flatten().find_map(|Place { value, .. }| {
            if expr.is_load(self.func) { self.as_load_leader(value, expr, state) } else { self.as_leader(value, expr) }
        })
    }

    /// [`Self::leader`], or else a constant that a load finds among the bytes of other writes.
    pub fn leader_or_constant(&mut self, expr: &Expr, point: Point, state: State) -> Option<Leader> {
        self.leader(expr, point, state).or_else(|| {
            let pieces = expr.is_load(self.func).then(|| self.memory.pieces(self.func, expr, state))??;
            let ty = self.func[expr.inst].ty;
            let constant = pieces.constant(self.func, ty, |value| self.func.as_constant(value).cloned())?;
            Some(Leader::as_it_is(self.func.constant(ty, constant)))
        })
    }

    /// For a load whose address a `select` picks: a leader for each of the two cells.
    pub fn choice_of_leaders(&mut self, expr: &Expr, point: Point, state: State) -> Option<Choice> {
        let (func, ty) = (&*self.func, self.func[expr.inst].ty);
        let sum = self.memory.sum(func, expr.operands[0]);
        let (condition, sums) = self.memory.with_aliases(func, |_, aliases| sum.cases(func, aliases))?;
        if func[condition].op == Op::Const || is_draft(func, condition) || !func.ctx.types.allows_new_phis(ty) {
            return None;
        }
        let [yes, no] = sums.map(|sum| {
            let class = Some(self.numbers.cell(&sum, ty));
            self.leader(&Expr { class, ..expr.clone() }, point, state)
        });
        Some(Choice { condition, arms: [yes?, no?] })
    }

    /// What `access`, which is filed under the cell of the load `expr`, says that it reads in `state`.
    fn as_load_leader(&mut self, access: Inst, expr: &Expr, state: State) -> Option<Leader> {
        let leader = match self.func[access].op {
            Op::Store => Leader::as_it_is(self.func.operand(access, 0)),
            Op::Load if self.func[access].identity() != self.func[expr.inst].identity() => return None,
            Op::Load => Leader { value: access, drops: Drops::Surplus },
            // A new phi. Its inputs were found under the tags of its model.
            _ => {
                let model = self.models[&access];
                if !promises_no_more(self.func, model, expr.inst) || Tags::of(&self.func[model]) != expr.tags {
                    return None;
                }
                Leader::as_it_is(access)
            }
        };
        // Alias analysis knows the address best as the writes since then spell it.
        let pointer = Location::of(self.func, self.models.get(&access).copied().unwrap_or(access)).pointer;
        let there = Expr { operands: smallvec![pointer], ..*expr };
        self.memory.is_unchanged(self.func, &there, self.state_after(access), state).then_some(leader)
    }

    /// The poison test, for a member of the class of `expr`, which is no load.
    fn as_leader(&mut self, value: Value, expr: &Expr) -> Option<Leader> {
        if let Some(&model) = self.models.get(&value).filter(|&&model| expr.is_written_as(self.func, model)) {
            return promises_no_more(self.func, model, expr.inst).then_some(Leader::as_it_is(value));
        }
        if expr.is_written_as(self.func, value) {
            return Some(Leader { value, drops: Drops::Surplus });
        }
        // The test needs an instruction. This one has no flags, so the answer holds whichever `expr` loses later.
        let probe = self.func.create(self.func[expr.inst].copy(), &expr.operands, &[]);
        Weakening { inst: probe, twin: None }.apply(self.func);
        self.numbers.set(probe, expr.class?);
        let poison = Poison::new(self.func, self.flow.dom, &self.numbers.numbering);
        let drops = poison.may_replace(value, probe).and_then(|price| match &price.weakenings[..] {
            _ if poison.refines(value, probe, probe) => Some(Drops::Nothing),
            [only] if only.inst == value && self.func[value].op.is_pure() => Some(Drops::AllFlags),
            _ => None,
        });
        self.func.remove(probe);
        Some(Leader { value, drops: drops? })
    }

    /// If every path from `from` computes `expr`: the instructions that do so, other than its own.
    ///
    /// `expr` has the operands of its instruction, which is known to read the same memory as at `from`.
    pub fn anticipation(&mut self, expr: &Expr, from: Point) -> Option<Twins> {
        let (inst, class, may_trap) = (expr.inst, expr.class?, expr.may_trap(self.func));
        let (func, leaders, replaced) = (&*self.func, &self.leaders, &self.replaced);
        let mut met = SmallVec::<[Inst; 4]>::new();
        self.log.count("anticipation-walks");
        let is_twin = |other: Inst| {
            if !may_trap {
                return func[other].op.is_pure();
            }
            // What may trap has to trap on the same inputs.
            (func[other].op, &func[other].detail) == (func[inst].op, &func[inst].detail)
                && func.operands(other) == func.operands(inst)
                && Tags::of(&func[other]) == expr.tags
                && func[other].identity() == func[inst].identity()
        };
        let first_in = |block| {
            let is_there = |other| !replaced.contains(other) && func.block_of(other) == Some(block);
            let place = leaders.within(class, block).find(|place| is_there(place.value) && is_twin(place.value))?;
            met.push(place.value);
            Some(place.at.index)
        };
        if !self.flow.is_anticipated(func, from, may_trap, first_in) {
            return None;
        }
        met.into_iter().filter(|&other| other != inst).map(|other| self.as_twin(other, expr, from)).collect()
    }

    /// Whether the instruction of `expr`, if it stood at `from`, could stand in for `other`.
    fn as_twin(&mut self, other: Inst, expr: &Expr, from: Point) -> Option<Twin> {
        let leader = if expr.is_load(self.func) {
            let ssa = &self.memory.ssa;
            let state = if from.index == 0 { ssa.at_start(from.block) } else { ssa.at_end(from.block) };
            let is_unchanged = self.memory.is_unchanged(self.func, expr, state, self.state_after(other));
            is_unchanged.then_some(Leader { value: expr.inst, drops: Drops::Surplus })
        } else {
            self.as_leader(expr.inst, &Expr { inst: other, operands: self.func.operands(other).into(), ..*expr })
        };
        Some(Twin { inst: other, leader: leader? })
    }
}
