//! Which values are at hand at a point, which are computed after it, and at what price one may
//! stand in for another.

use smallvec::SmallVec;

use super::Motion;
use super::flow::Point;
use super::leaders::Place;
use crate::analysis::alias::{Aliases, Location, Tags};
use crate::analysis::memory::State;
use crate::gvn::{Class, Poison, Weakening};
use crate::ir::{Bars, Function, Inst, MdKind, Op, Type, Value};

/// The operation of an instruction, on operands that may be those of some edge above it.
#[derive(Clone)]
pub struct Expr {
    pub shape: Inst,
    pub operands: SmallVec<[Value; 4]>,
    /// Where its leaders are filed, if it may have any: its number, or for a load that of its cell.
    pub class: Option<Class>,
    /// What a load may assume of other accesses.
    pub tags: Tags,
    /// Whether a copy would repeat address arithmetic that has to stay as well.
    pub adds_work: bool,
}

/// What a value has to give up to stand in for an expression.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    Nothing,
    /// The promises that the expression does not make.
    Surplus,
    AllFlags,
}

/// The computations that make a value anticipated, other than the one that is being moved.
pub type Twins = SmallVec<[(Inst, Fit); 2]>;

impl Fit {
    pub fn pay(self, func: &mut Function, leader: Value, shape: Inst) {
        if self != Fit::Nothing {
            Weakening { inst: leader, twin: (self == Fit::Surplus).then_some(shape) }.apply(func);
        }
    }
}

/// Whether the result depends on the operands alone, and control is sure to go on after it.
fn is_operation(func: &Function, inst: Inst) -> bool {
    func[inst].op.is_pure() || func.is_repeatable_call(inst) && !func.may_read(inst) && func.always_continues(inst)
}

/// Filing.
impl Motion<'_> {
    /// Files every value, and returns the instructions that may move, operands before users.
    pub(super) fn survey(&mut self) -> Vec<Inst> {
        let mut insts = self.func.args.clone();
        for &block in self.flow.dom.preorder().iter().filter(|&&block| self.flow.is_live(block)) {
            insts.extend(self.func.insts(block).filter(|&inst| !self.func[inst].op.is_terminator()));
        }
        insts.retain(|&inst| {
            let bars = self.func.bars(inst);
            if bars.contains(Bars::MERGE) {
                return false;
            }
            let place = Place { at: self.flow.point(self.func, inst), value: inst };
            let (op, is_operation) = (self.func[inst].op, is_operation(self.func, inst));
            let is_access = self.options.loads && self.func[inst].is_simple_access();
            if self.func[inst].ty != Type::Void {
                let class = if is_operation { self.numbers.number(self.func, inst) } else { self.numbers.of(inst) };
                self.leaders.add(class, place);
            }
            if is_access {
                let cell = self.cell_of(inst);
                self.leaders.add(cell, place);
            }
            let is_division = matches!(op, Op::Binary(op) if op.is_division());
            !bars.contains(Bars::MOVE)
                && (is_operation && (self.options.divmods || !is_division) || is_access && op == Op::Load)
        });
        insts
    }

    /// The expression of `inst`, which is filed anew if it has moved or its operands have changed.
    pub(super) fn file(&mut self, inst: Inst) -> Expr {
        let is_access = self.func[inst].is_simple_access();
        let class = if is_access { self.cell_of(inst) } else { self.numbers.number(self.func, inst) };
        let place = Place { at: self.flow.point(self.func, inst), value: inst };
        if !self.leaders.lists(class, place) {
            self.leaders.add(class, place);
        }
        let (operands, tags) = (self.func.operands(inst).into(), Tags::of(&self.func[inst]));
        Expr { shape: inst, operands, class: Some(class), tags, adds_work: false }
    }

    fn cell_of(&mut self, access: Inst) -> Class {
        match *self.func.operands(access) {
            [value, pointer] => self.cell(pointer, self.func[value].ty),
            _ => self.cell(self.func.operand(access, 0), self.func[access].ty),
        }
    }

    pub(super) fn cell(&mut self, pointer: Value, ty: Type) -> Class {
        let address = self.with_aliases(|_, aliases| aliases.address(pointer));
        self.numbers.cell(address.base, address.offset, ty)
    }

    pub(super) fn replace(&mut self, inst: Inst, by: Value) {
        self.log.remark(format_args!("{} is replaced by {}", self.func.show(inst), self.func.show(by)));
        let is_renumbered = self.numbers.of(inst) != self.numbers.of(by);
        let users: SmallVec<[Inst; 4]> = self.func.users(inst).filter(|_| is_renumbered).collect();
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

    pub(super) fn is_current(&self, place: Place) -> bool {
        !self.replaced.contains(place.value) && self.flow.point(self.func, place.value) == place.at
    }
}

/// Memory.
impl Motion<'_> {
    pub(super) fn with_aliases<T>(&mut self, ask: impl FnOnce(&Self, &Aliases) -> T) -> T {
        let aliases = Aliases::resume(self.func, self.aliases.take().unwrap_or_default());
        let answer = ask(self, &aliases);
        self.aliases = Some(aliases.suspend());
        answer
    }

    /// The state of memory just after a load or store, or beside a phi.
    pub(super) fn state_at(&self, inst: Inst) -> State {
        match self.flow.point(self.func, inst) {
            Point { block, index: 0 } => self.memory.at_start(block),
            Point { block, index: Point::ADDED } => self.memory.at_end(block),
            _ => self.memory.after(inst),
        }
    }

    /// Whether `expr` has the same value in the state `late` as in `early`, which dominates it.
    pub(super) fn is_unchanged(&mut self, expr: &Expr, early: State, late: State) -> bool {
        // States are numbered in an order that puts dominators first.
        if self.func[expr.shape].op != Op::Load || late <= early {
            return true;
        }
        let location = Location { pointer: expr.operands[0], tags: expr.tags, ..Location::of(self.func, expr.shape) };
        self.with_aliases(|motion, aliases| motion.memory.clobber(aliases, late, &location)) <= early
    }
}

/// Availability and anticipation.
impl Motion<'_> {
    pub(super) fn may_trap(&self, inst: Inst) -> bool {
        !self.func.is_speculatable(inst)
    }

    /// Replaces the instruction of `expr` by a leader that dominates it, if there is one.
    pub(super) fn give_way(&mut self, expr: &Expr) -> bool {
        let inst = expr.shape;
        if expr.class.is_none_or(|class| self.leaders.count(class) == 1) {
            return false;
        }
        let leader = self.leader(expr, self.flow.point(self.func, inst), self.state_at(inst));
        let Some((leader, fit)) = leader else { return false };
        fit.pay(self.func, leader, inst);
        self.replace(inst, leader);
        true
    }

    /// A value that may stand for `expr` at `point`, where memory is in `state`.
    pub(super) fn leader(&mut self, expr: &Expr, point: Point, state: State) -> Option<(Value, Fit)> {
        let places: SmallVec<[Place; 2]> =
            self.leaders.above(expr.class?, point).filter(|&place| self.is_current(place)).take(2).collect();
        places.into_iter().find_map(|Place { value, .. }| {
            if self.func[expr.shape].op != Op::Load {
                return Some((value, self.fit(value, expr)?));
            }
            let found = match self.func[value].op {
                Op::Store => (self.func.operand(value, 0), Fit::Nothing),
                Op::Load => (value, Fit::Surplus),
                // The phi's inputs were found under the tags of its model.
                _ => {
                    let model = self.models[&value];
                    let fits = self.promises_no_more(model, expr.shape) && Tags::of(&self.func[model]) == expr.tags;
                    fits.then_some((value, Fit::Nothing))?
                }
            };
            self.is_unchanged(expr, self.state_at(value), state).then_some(found)
        })
    }

    /// The poison test, for a member of the class of `expr`, which is no load.
    fn fit(&mut self, leader: Value, expr: &Expr) -> Option<Fit> {
        if let Some(&model) = self.models.get(&leader).filter(|&&model| self.spells(model, expr)) {
            return self.promises_no_more(model, expr.shape).then_some(Fit::Nothing);
        } else if self.spells(leader, expr) {
            return Some(Fit::Surplus);
        }
        // The probe promises nothing, so the answer holds whatever flags `expr` loses later.
        let probe = self.func.create(self.func[expr.shape].copy(), &expr.operands, &[]);
        Weakening { inst: probe, twin: None }.apply(self.func);
        self.numbers.set(probe, expr.class?);
        let poison = Poison::new(self.func, self.flow.dom, &self.numbers.numbering);
        let fit = poison.may_replace(leader, probe).and_then(|price| match &price.weakenings[..] {
            _ if poison.refines(leader, probe, probe) => Some(Fit::Nothing),
            [only] if only.inst == leader && self.func[leader].op.is_pure() => Some(Fit::AllFlags),
            _ => None,
        });
        self.func.remove(probe);
        fit
    }

    /// Whether `inst` is the operation of `expr` on the very same operands.
    fn spells(&self, inst: Value, expr: &Expr) -> bool {
        let (ours, theirs) = (&self.func[inst], &self.func[expr.shape]);
        let is_exchanged = || matches!(*self.func.operands(inst), [a, b] if [b, a] == expr.operands[..]);
        ours.ty == theirs.ty
            && (ours.detail == theirs.detail || matches!(ours.op, Op::Intrinsic(_)))
            && (ours.op == theirs.op && self.func.operands(inst) == &expr.operands[..]
                || ours.op.commuted() == Some(theirs.op) && is_exchanged())
    }

    pub(super) fn promises_no_more(&self, inst: Inst, other: Inst) -> bool {
        let (ours, theirs) = (&self.func[inst], &self.func[other]);
        theirs.flags.contains(ours.flags)
            && ours.call() == theirs.call()
            && ours.metadata.iter().all(|it| it.kind == MdKind::DBG || theirs.metadata.contains(it))
    }

    /// The twins that show `expr`, which is as in the function, to be anticipated at `from`. Its own
    /// instruction reads the same memory as it would there.
    pub(super) fn anticipation(&mut self, expr: &Expr, from: Point) -> Option<Twins> {
        let (inst, class, may_trap) = (expr.shape, expr.class?, self.may_trap(expr.shape));
        let (func, leaders, replaced) = (&*self.func, &self.leaders, &self.replaced);
        let mut met = SmallVec::<[Inst; 4]>::new();
        self.log.count("anticipation-walks");
        let is_twin = |twin: Inst| match func[inst].op {
            // What may trap has to trap on the same inputs.
            op if may_trap => {
                (func[twin].op, &func[twin].detail) == (op, &func[inst].detail)
                    && func.operands(twin) == func.operands(inst)
                    && Tags::of(&func[twin]) == expr.tags
                    && func[twin].identity() == func[inst].identity()
            }
            _ => func[twin].op.is_pure(),
        };
        let computes = |block| {
            let is_there = |twin| !replaced.contains(twin) && func.block_of(twin) == Some(block);
            let place = leaders.within(class, block).find(|place| is_there(place.value) && is_twin(place.value))?;
            met.push(place.value);
            Some(place.at.index)
        };
        self.flow.is_anticipated(func, from, may_trap, computes).then_some(())?;
        let state = if from.index == 0 { self.memory.at_start(from.block) } else { self.memory.at_end(from.block) };
        let fit = |twin: Inst| match self.func[inst].op {
            Op::Load => self.is_unchanged(expr, state, self.state_at(twin)).then_some((twin, Fit::Surplus)),
            _ => {
                let theirs = Expr { shape: twin, operands: self.func.operands(twin).into(), ..*expr };
                Some((twin, self.fit(inst, &theirs)?))
            }
        };
        met.into_iter().filter(|&twin| twin != inst).map(fit).collect()
    }
}
