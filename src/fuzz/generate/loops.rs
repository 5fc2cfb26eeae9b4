//! Loops that end, with variables that run in step, or nearly so.
//!
//! A loop is tested at its top or its bottom. It may have a second back edge, and a second way in,
//! which makes it irreducible.

use super::Generator;
use super::control::Label;
use super::types::Ty;
use super::values::Id;
use crate::ir::{BinOp, Int, IntPred};
use crate::semantics::{compare, overflows};

const MAX_DEPTH: usize = 3;

/// The loop goes on while `pred` holds of the counter and `bound`.
struct Counter {
    start: Id,
    step: i64,
    pred: IntPred,
    bound: Id,
    tests_stepped: bool,
    /// No more than this many steps are taken.
    most: u64,
    overflows: bool,
}

/// What becomes of a variable in each round. The numbers are those of earlier variables.
#[derive(Clone, Copy)]
enum Change {
    Count,
    Add(i64),
    Stride(u64),
    Any,
    Like(usize),
    /// The other's value from this round.
    Trail(usize),
    /// It changes only if it has changed before.
    Never,
}

struct Variable {
    start: Id,
    change: Change,
    /// Memory that is kept equal to it.
    mirror: Option<Id>,
}

impl Generator {
    pub fn repeat(&mut self) {
        if self.loop_depth >= MAX_DEPTH || !self.has_room_to_nest() {
            return;
        }
        let (at_top, irreducible) = (self.random.one_in(2), self.random.one_in(7));
        let counter = self.counter(!at_top, irreducible);
        let variables = self.loop_variables(&counter);
        let array = self.random.one_in(3).then(|| self.address(16, true));
        if let Some(array) = array.filter(|_| self.random.one_in(2)) {
            self.memset(array, self[array].place.room.min(64));
        }
        let starts: Vec<Id> = variables.iter().map(|variable| variable.start).collect();
        let (mut header, mut side, mut exit) = (self.label(), self.label(), self.label());
        if irreducible {
            let condition = self.condition(true);
            self.fork(condition, &mut header, &mut side);
        } else {
            self.jump(&mut header);
        }

        self.loop_depth += 1;
        self.begin(&header);
        let phis: Vec<Id> = variables.iter().map(|variable| self.header_phi(variable, &counter)).collect();
        self.relate_to_counter(&variables, &phis, &counter);
        let mut current = phis.clone();
        if at_top {
            let mut body = self.label();
            self.region(1);
            self.test(&counter, current[0], &mut body, &mut exit);
            self.begin(&body);
        }
        if irreducible {
            exit = self.before(exit, |this| this.region(2));
            self.jump(&mut side);
            self.begin(&side);
            current = starts.iter().zip(current).map(|(&start, now)| self.phi(&side, &[start, now])).collect();
        }
        if let Some(array) = array {
            self.walk_array(array, current[0], &counter);
        }
        let latch = self.label();
        self.labels.push(exit);
        let mut latch = self.before(latch, |this| this.region(5));
        exit = self.labels.pop().expect("it was pushed above");
        if !latch.edges.is_empty() || self.random.one_in(4) {
            self.jump(&mut latch);
            self.join(&latch);
        }

        let hint = |this: &mut Self, header: &Label| {
            if !irreducible {
                this.hint_back_edge(header.block);
            }
        };
        let mut rounds = vec![starts, self.advance(&variables, &current, &counter)];
        if !at_top {
            self.test(&counter, if counter.tests_stepped { rounds[1][0] } else { current[0] }, &mut header, &mut exit);
        } else if self.random.one_in(3) {
            let (condition, mut more) = (self.condition(true), self.label());
            self.fork(condition, &mut header, &mut more);
            hint(self, &header);
            self.begin(&more);
            self.region(2);
            let mut round =
                if self.random.one_in(2) { self.advance(&variables, &current, &counter) } else { rounds[1].clone() };
            // On this edge alone, one variable stands still.
            let idle = 1 + self.random.below(variables.len());
            if idle < variables.len() {
                round[idle] = current[idle];
            }
            rounds.push(round);
            self.jump(&mut header);
        } else {
            self.jump(&mut header);
        }
        hint(self, &header);
        for (at, &phi) in phis.iter().enumerate() {
            self.write_phi(phi, &header, &rounds.iter().map(|round| round[at]).collect::<Vec<_>>());
        }
        self.loop_depth -= 1;

        self.join(&exit);
        for phi in phis {
            if self.scope.contains(&phi) && self[phi].ty != Ty::Ptr && self.random.one_in(2) {
                self.see(phi);
            }
        }
    }

    /// Begins the header of a loop with one way in and one way back, with a phi for each start.
    pub fn open_loop(&mut self, starts: &[Id]) -> (Label, Vec<Id>) {
        let mut header = self.label();
        self.jump(&mut header);
        self.begin(&header);
        self.loop_depth += 1;
        let phi = |&start: &Id| {
            let phi = self.define(self[start].ty, self[start].clean);
            self[phi].strays = self[start].strays;
            phi
        };
        (header, starts.iter().map(phi).collect())
    }

    /// Follows the jump back to `header`.
    pub fn close_loop(&mut self, header: &Label, phis: &[Id], starts: &[Id], nexts: &[Id]) {
        self.hint_back_edge(header.block);
        for ((&phi, &start), &next) in phis.iter().zip(starts).zip(nexts) {
            self.write_phi(phi, header, &[start, next]);
        }
        self.loop_depth -= 1;
    }

    /// With constant ends, or with ends that are a few bits of some value apart.
    fn counter(&mut self, at_bottom: bool, must_stay_once: bool) -> Counter {
        let width = self.random.pick(&[8, 32, self.style.widths[0].max(8), self.style.widths[0].max(8)]);
        let (ty, tests_stepped) = (Ty::Int(width), at_bottom && !self.random.one_in(4));
        if self.random.one_in(5) {
            use IntPred::*;
            let (start, value) = (self.pick_clean(ty), self.pick_clean(ty));
            let (step, pred) = self.random.pick(&[(1, Ne), (1, Slt), (1, Ult), (-1, Ne), (-1, Sgt), (-1, Ugt)]);
            let distance = self.safe_divisor(value);
            let bound = self.emit_once(ty, if step > 0 { "add" } else { "sub" }, "#0, $1", &[start, distance]);
            return Counter { start, step, pred, bound, tests_stepped, most: 9, overflows: self.random.one_in(2) };
        }
        if self.random.one_in(2) {
            let (value, zero) = (self.pick_clean(ty), self.number(ty, 0));
            let end = self.with_number("and", value, 7);
            let (start, step, pred, bound) = self.random.pick(&[
                (zero, 1, IntPred::Slt, end),
                (zero, 1, IntPred::Ult, end),
                (zero, 2, IntPred::Sle, end),
                (end, -1, IntPred::Sgt, zero),
            ]);
            return Counter { start, step, pred, bound, tests_stepped, most: 9, overflows: false };
        }
        let limit = if self.loop_depth == 0 { self.random.pick(&[6, 6, 6, 20, 110]) } else { 5 };
        loop {
            let start = if self.random.one_in(2) { Int::zero(width) } else { self.random.int(width) };
            let (step, pred) = (self.random.pick(&[1, 1, 1, -1, 2, 3, -2, 10, 100]), self.random.pick(IntPred::ALL));
            let distance = step * self.random.below(limit) as i64 + self.random.pick(&[0, 0, 1, -1]);
            let (stride, bound) = (Int::signed(width, step), start.add(&Int::signed(width, distance)));
            let seen: Vec<Int> =
                std::iter::successors(Some(start.clone()), |it| Some(it.add(&stride))).take(limit + 2).collect();
            let trips = seen[usize::from(tests_stepped)..].iter().position(|it| !compare(pred, it, &bound));
            if let Some(trips) = trips.filter(|&trips| trips > 0 || !must_stay_once && self.random.one_in(8)) {
                let overflows = seen[..=trips].iter().any(|it| overflows(BinOp::Add, true, it, &stride));
                let (start, bound, most) = (self.int(start), self.int(bound), trips as u64 + 1);
                return Counter { start, step, pred, bound, tests_stepped, most, overflows };
            }
        }
    }

    fn test(&mut self, counter: &Counter, value: Id, stay: &mut Label, leave: &mut Label) {
        let negated = self.random.one_in(3);
        let pred = if negated { counter.pred.negated() } else { counter.pred };
        let condition = self.unflagged(|this| match this.random.one_in(4) {
            true => this.compare(pred.swapped(), counter.bound, value),
            false => this.compare(pred, value, counter.bound),
        });
        if negated { self.fork(condition, leave, stay) } else { self.fork(condition, stay, leave) }
    }

    /// The counter comes first.
    fn loop_variables(&mut self, counter: &Counter) -> Vec<Variable> {
        let mut variables = vec![Variable { start: counter.start, change: Change::Count, mirror: None }];
        for _ in 0..self.random.below(5) {
            let (earlier, ty) = (self.random.below(variables.len()), self.int_type());
            let model = variables[earlier].start;
            let (start, change) = match self.random.below(10) {
                0 | 1 => {
                    let (scale, slip) = (self.random.pick(&[1, 2, 2, 4, -1, 3]), i64::from(self.noise.one_in(6)));
                    let start = self.with_number("mul", counter.start, scale);
                    let start = if self.random.one_in(4) { self.resize(start, Ty::Int(64)) } else { start };
                    (start, Change::Add(scale * counter.step + slip))
                }
                2 => (self.address(16, false), Change::Stride(self.random.pick(&[4, 8]))),
                3..6 if self[model].ty != Ty::Ptr => {
                    (if self.noise.one_in(8) { self.operand(self[model].ty) } else { model }, Change::Like(earlier))
                }
                6 if self[model].ty != Ty::Ptr => (self.operand(self[model].ty), Change::Trail(earlier)),
                7 => (self.operand(ty), Change::Never),
                _ => (self.operand(ty), Change::Any),
            };
            let ty = self[start].ty;
            let mirror = if ty != Ty::Ptr && self.random.one_in(5) { self.cell(ty) } else { None };
            mirror.inspect(|&cell| self.write(start, cell));
            variables.push(Variable { start, change, mirror });
        }
        variables
    }

    fn header_phi(&mut self, variable: &Variable, counter: &Counter) -> Id {
        let is_steady = matches!(variable.change, Change::Count | Change::Stride(_)) || self.style.flag_odds > 6;
        let phi = self.define(self[variable.start].ty, self[variable.start].clean && is_steady);
        if let Change::Stride(stride) = variable.change {
            self[phi].place = self[variable.start].place.strided(stride, counter.most);
        }
        phi
    }

    /// Computes from the counter what a variable should be, for the optimizer to compare.
    fn relate_to_counter(&mut self, variables: &[Variable], phis: &[Id], counter: &Counter) {
        for (variable, &phi) in variables.iter().zip(phis) {
            let twin = match variable.change {
                Change::Add(step) => {
                    let scaled = self.with_number("mul", phis[0], step / counter.step);
                    self.resize(scaled, self[phi].ty)
                }
                Change::Stride(stride) if !self[variable.start].place.is_local() => {
                    self.gep(&format!("i{}, #0, #1", 8 * stride), &[variable.start, phis[0]], Default::default())
                }
                Change::Like(other) => phis[other],
                _ => continue,
            };
            self.relate(phi, twin);
            if self.random.one_in(2) {
                self.see(twin);
                self.see(phi);
            }
        }
    }

    /// Indexes an array by the counter, now and then with a neighbour that another round sees too.
    fn walk_array(&mut self, base: Id, now: Id, counter: &Counter) {
        let (ty, size) = (self[now].ty, self.random.pick(&[1, 4, 4, 8]));
        let rises_from_zero = counter.step > 0 && self[counter.start].int.as_ref().is_some_and(Int::is_zero);
        let reach = (counter.most + 1) * counter.step.unsigned_abs() + 2;
        let is_known = rises_from_zero && reach < 128;
        let place = if is_known { self[base].place.strided(size, reach) } else { Default::default() };
        for _ in 0..=self.random.below(4) {
            let (opcode, distance) = (self.random.pick(&["add nsw", "add nuw", "add"]), self.random.below(3) as i64);
            let mut index = if distance > 0 { self.with_number(opcode, now, distance) } else { now };
            if place.room < 4 && self.random.one_in(2) {
                let (opcode, scale) = (self.random.pick(&["mul nsw", "mul", "sub nsw"]), self.operand(ty));
                index = self.binary(opcode, index, scale);
                self[index].clean = false;
            }
            let index = self.resize(index, Ty::Int(64));
            if self[base].place.is_local() && place.room < 4 {
                self.see(index);
                continue;
            }
            let element = self.gep(&format!("i{}, #0, #1", 8 * size), &[base, index], place);
            if place.room < 4 {
                self.see(element);
            } else if self.random.one_in(2) {
                let value = self.operand(Ty::Int(32));
                self.write(value, element);
            } else {
                let value = self.read(Ty::Int(32), element);
                self.see(value);
            }
        }
    }

    /// The values for the next round.
    fn advance(&mut self, variables: &[Variable], current: &[Id], counter: &Counter) -> Vec<Id> {
        let mut next: Vec<Id> = Vec::new();
        for (variable, &now) in variables.iter().zip(current) {
            let ty = self[now].ty;
            let value = match variable.change {
                Change::Count => self.unflagged(|this| this.count(now, counter)),
                Change::Add(step) => self.with_number("add", now, step),
                Change::Stride(stride) => self.gep(&format!("i8, #0, i64 {stride}"), &[now], Default::default()),
                Change::Any if self.random.one_in(4) => self.pick(ty),
                Change::Any => (0..=self.random.below(2)).fold(now, |value, _| {
                    let other = self.operand(ty);
                    self.combine(value, other)
                }),
                Change::Like(other) => self.substitute(next[other], current[other], now),
                Change::Trail(other) => {
                    if matches!(variables[other].change, Change::Any) && self.random.one_in(2) {
                        next[other] = now;
                    }
                    current[other]
                }
                Change::Never => self.change_if_changed(now, variable.start),
            };
            if let Some(cell) = variable.mirror {
                let loaded = self.read(ty, cell);
                let stored = self.substitute(value, now, loaded);
                self.write(stored, cell);
                self.see(loaded);
            }
            next.push(value);
        }
        next
    }

    fn count(&mut self, now: Id, counter: &Counter) -> Id {
        let ty = self[now].ty;
        match self.random.below(8) {
            0 => self.with_number("sub", now, -counter.step),
            1 => {
                let first = self.with_number("add", now, 1);
                self.with_number("add", first, counter.step - 1)
            }
            2 => {
                let step = self.number(ty, counter.step);
                let sum = self.builtin("sadd.with.overflow", Ty::Pair(ty.width(), 1), &[now, step], None);
                self.field(sum, 0)
            }
            3 if !counter.overflows
                && counter.step > 0
                && self[counter.start].int.as_ref().is_some_and(Int::is_zero) =>
            {
                self.with_number("add nuw nsw", now, counter.step)
            }
            3..6 if !counter.overflows => self.with_number("add nsw", now, counter.step),
            _ => self.with_number("add", now, counter.step),
        }
    }

    /// Only an optimist sees that the branch is never taken.
    fn change_if_changed(&mut self, now: Id, start: Id) -> Id {
        let pred = if self.noise.one_in(5) { self.noise.pick(IntPred::ALL) } else { IntPred::Ne };
        let changed = self.compare(pred, now, start);
        if !self[start].clean || self.random.one_in(3) {
            let other = self.with_number("add", now, 1);
            return self.select(changed, other, now);
        }
        let (mut arm, mut end) = (self.label(), self.label());
        self.fork(changed, &mut arm, &mut end);
        self.begin(&arm);
        let other = self.with_number("add", now, 1);
        self.jump(&mut end);
        self.begin(&end);
        self.phi(&end, &[now, other])
    }
}
