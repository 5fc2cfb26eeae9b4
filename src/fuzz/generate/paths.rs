//! Values that are equal along every path, for reasons that no single path shows.
//!
//! Each statement writes two ways to one value and shows both. Now and then one detail slips.

use super::Generator;
use super::control::Label;
use super::types::Ty;
use super::values::Id;
use crate::ir::IntPred;

impl Generator {
    /// 0, or now and then 1.
    fn slip(&mut self) -> i64 {
        self.noise.one_in(6).into()
    }

    fn see_both(&mut self, a: Id, b: Id) {
        let difference = self.binary("sub", a, b);
        self.see(difference);
        self.relate(a, b);
    }

    /// A loop of a few trips. `trip` gets the count and the phis, and gives the next values.
    /// Returns the values as they are after the loop.
    pub fn few_trips(&mut self, starts: &[Id], trip: impl FnOnce(&mut Self, Id, &[Id]) -> Vec<Id>) -> Vec<Id> {
        let (ty, at_top, mut exit) = (Ty::Int(8), self.random.one_in(2), self.label());
        let some = self.pick_clean(ty);
        let limit = self.with_number("and", some, 7);
        let second_limit = (at_top && self.random.one_in(3)).then(|| self.operand(ty));
        let starts = [starts, &[self.number(ty, 0)]].concat();
        let (mut header, phis) = self.open_loop(&starts);
        let (&count, variables) = phis.split_last().expect("there is a count");
        let stays = self.unflagged(|this| this.compare(IntPred::Ult, count, limit));
        if at_top {
            self.go_on_if(stays, &mut exit);
        }
        if let Some(limit) = second_limit {
            let pred = if self.noise.one_in(4) { self.noise.pick(IntPred::ALL) } else { IntPred::Ult };
            let stays = self.compare(pred, count, limit);
            self.go_on_if(stays, &mut exit);
        }
        let mut nexts = trip(self, count, variables);
        nexts.push(self.unflagged(|this| this.with_number("add", count, 1)));
        if at_top {
            self.jump(&mut header)
        } else {
            self.fork(stays, &mut header, &mut exit)
        }
        self.close_loop(&header, &phis, &starts, &nexts);
        self.begin(&exit);
        if at_top || self.random.one_in(2) { phis } else { nexts }
    }

    /// True on some trips.
    pub fn coin(&mut self, count: Id) -> Id {
        self.unflagged(|this| {
            let (other, zero) = (this.pick_clean(Ty::Int(8)), this.number(Ty::Int(8), 0));
            let mixed = this.binary("xor", count, other);
            let bit = this.with_number("and", mixed, 2);
            this.compare(IntPred::Ne, bit, zero)
        })
    }

    /// `a * x + b * y`
    fn mix(&mut self, [a, b]: [i64; 2], x: Id, y: Id) -> Id {
        let (x, y) = (self.with_number("mul", x, a), self.with_number("mul", y, b));
        self.binary("add", x, y)
    }

    /// Two variables move in different arms, and a third follows a sum of their multiples.
    pub fn three_in_step(&mut self) {
        let (ty, scales) = (self.int_type(), [(); 2].map(|()| self.random.pick(&[1, 1, 1, -1, 2, 3])));
        let (x, y) = (self.operand(ty), self.operand(ty));
        let (sum, slip) = (self.mix(scales, x, y), self.slip());
        let starts = [x, y, self.with_number("add", sum, slip)];
        let ends = self.few_trips(&starts, |this, count, now| {
            let (coin, mut arms, mut end) = (this.coin(count), [this.label(), this.label()], this.label());
            let [yes, no] = &mut arms;
            this.fork(coin, yes, no);
            let mut moved = [0, 1].map(|side| {
                this.begin(&arms[side]);
                let (step, slip, mut next) = (this.operand(ty), this.slip(), now.to_vec());
                next[side] = this.binary("add", now[side], step);
                let stride = this.with_number("mul", step, scales[side] + slip);
                next[2] = this.binary("add", now[2], stride);
                this.jump(&mut end);
                next.into_iter()
            });
            this.begin(&end);
            let [yes, no] = &mut moved;
            yes.zip(no).map(|(yes, no)| this.phi(&end, &[yes, no])).collect()
        });
        let sum = self.mix(scales, ends[0], ends[1]);
        self.see_both(ends[2], sum);
    }

    /// A running total beside its closed form: `a * i * i + b * i`, where `b` may be a variable.
    pub fn running_total(&mut self) {
        let (ty, a, step) = (self.int_type(), self.random.pick(&[0, 1, 1, 2, -1]), self.random.pick(&[1, 1, 1, 2, -1]));
        let (start, b) = (self.operand(ty), self.operand(ty));
        let closed = |this: &mut Self, i: Id| {
            let (square, line) = (this.binary("mul", i, i), this.binary("mul", b, i));
            this.mix([a, 1], square, line)
        };
        let starts = [start, closed(self, start)];
        let ends = self.few_trips(&starts, |this, _, now| {
            let slips = [this.slip(), this.slip()];
            let rise = this.mix([2 * a * step, step + slips[0]], now[0], b);
            let rise = this.with_number("add", rise, a * step * step + slips[1]);
            vec![this.with_number("add", now[0], step), this.binary("add", now[1], rise)]
        });
        let total = closed(self, ends[0]);
        self.see_both(ends[1], total);
    }

    /// One count rises behind a branch, and one by arithmetic on the condition.
    pub fn count_two_ways(&mut self) {
        let ty @ Ty::Int(2..) = self.int_type() else { return };
        let (start, step) = (self.operand(ty), self.random.pick(&[1, 1, 1, -1, 4]));
        let ends = self.few_trips(&[start, start], |this, count, now| {
            let (coin, slip) = (this.coin(count), this.slip());
            let raised = this.with_number("add", now[0], step);
            let branched = this.diamond(coin, raised, now[0]);
            let coin = if this.noise.one_in(8) { this.coin(count) } else { coin };
            let (widen, scale) = this.random.pick(&[("zext", step), ("sext", -step)]);
            let bit = this.cast(widen, coin, ty);
            vec![branched, this.mix([1, scale + slip], now[1], bit)]
        });
        self.see_both(ends[0], ends[1]);
    }

    /// Twins in a loop whose two halves can each be entered from outside.
    pub fn twins_with_two_entries(&mut self) {
        let (ty, byte, condition) = (self.int_type(), Ty::Int(8), self.condition(true));
        let mut halves = [self.label(), self.label()];
        let starts = [(); 2].map(|()| {
            let start = self.operand(ty);
            [start, if self.noise.one_in(6) { self.operand(ty) } else { start }, self.number(byte, 0)]
        });
        let [first, second] = &mut halves;
        self.fork(condition, first, second);
        let (mut phis, mut nexts, mut exit) = (Vec::new(), Vec::new(), self.label());
        for side in 0..2 {
            self.begin(&halves[side]);
            let now = [ty, ty, byte].map(|ty| self.define(ty, ty == byte));
            let other = self.operand(ty);
            let next = self.combine(now[0], other);
            let twin = self.substitute(next, now[0], now[1]);
            let count = self.unflagged(|this| this.with_number("add", now[2], 1));
            if side == 0 {
                self.jump(&mut halves[1]);
            } else {
                let limit = self.number(byte, 6);
                let again = self.unflagged(|this| this.compare(IntPred::Ult, count, limit));
                self.fork(again, &mut halves[0], &mut exit);
            }
            phis.push(now);
            nexts.push([next, twin, count]);
        }
        for (side, at) in (0..2).flat_map(|side| (0..3).map(move |at| (side, at))) {
            self.write_phi(phis[side][at], &halves[side], &[starts[side][at], nexts[1 - side][at]]);
        }
        self.begin(&exit);
        self.see_both(nexts[1][0], nexts[1][1]);
    }

    /// Two diamonds on one condition, or on its opposite, or on one like it.
    pub fn twin_diamonds(&mut self) {
        let (ty, condition) = (self.int_type(), self.condition(true));
        let (yes, no) = (self.operand(ty), self.operand(ty));
        let first = self.diamond(condition, yes, no);
        self.region(1);
        let again = match self.random.below(4) {
            0 => self.with_number("xor", condition, 1),
            1 => self.vary(condition).unwrap_or(condition),
            _ => condition,
        };
        let no = if self.random.one_in(4) { first } else { no };
        let second = if self.random.one_in(3) { self.diamond(again, no, yes) } else { self.diamond(again, yes, no) };
        self.see_both(first, second);
    }

    /// A switch whose arms give a function of the case, or all do the same.
    pub fn switch_for_a_value(&mut self) {
        let (from @ Ty::Int(4..), to) = (self.int_type(), self.int_type()) else { return };
        let (some, first, count) =
            (self.pick_clean(from), self.random.pick(&[0, 0, 0, 1, -2]), self.random.pick(&[2, 3, 4, 4]));
        let low = self.with_number("and", some, 3);
        let tag = self.with_number("add", low, first);
        // The default is reached only if a case is missing.
        let tag = if count == 4 && self.random.one_in(2) { self.hide(tag) } else { tag };
        let mut arms: Vec<Label> = (0..=count).map(|_| self.label()).collect();
        let (mut template, mut end) = (format!("switch #0, {} [", self.toward(&mut arms[count])), self.label());
        for (arm, case) in arms[..count].iter_mut().zip(first..) {
            template += &format!(" {from} {case}, {}", self.toward(arm));
        }
        self.act(&(template + " ]"), &[tag]);
        let (scale, offset) = (self.random.pick(&[1, 1, 1, -1, 3]), self.random.pick(&[0, 0, 10]));
        let (are_alike, start, mut inputs) = (self.random.one_in(2), self.random.clone(), Vec::new());
        for (at, arm) in arms.iter().enumerate() {
            self.begin(arm);
            if at == count && count == 4 {
                self.line("unreachable");
                continue;
            }
            inputs.push(if are_alike {
                self.random = start.clone();
                self.arm_body(to)
            } else {
                let slip = self.slip() * self.slip();
                self.number(to, scale * (first + at as i64) + offset + slip)
            });
            self.jump(&mut end);
        }
        self.begin(&end);
        let value = self.phi(&end, &inputs);
        self.see(value);
    }

    fn arm_body(&mut self, ty: Ty) -> Id {
        let pointer = self.address(4, true);
        let loaded = self.read(Ty::Int(32), pointer);
        if self.random.one_in(3) {
            self.update();
        }
        let (value, number) = (self.resize(loaded, ty), 1 + self.slip() * self.slip());
        self.with_number("add", value, number)
    }

    /// A value is computed from another, which a branch then compares.
    pub fn known_further_down(&mut self) {
        let (ty, mut end) = (self.int_type(), self.label());
        let root = self.pick_clean(ty);
        let value = (0..=self.random.below(3)).fold(root, |value, _| {
            let other = if self.random.one_in(3) { root } else { self.operand(ty) };
            self.combine(value, other)
        });
        let (other, pred) =
            (self.operand(ty), self.noise.pick(&[IntPred::Eq, IntPred::Eq, IntPred::Eq, IntPred::Ule, IntPred::Ne]));
        let holds = self.compare(pred, root, other);
        self.go_on_if(holds, &mut end);
        self.see(value);
        let again = self.substitute(value, root, other);
        self.see_both(value, again);
        self.jump(&mut end);
        self.begin(&end);
        self.see(value);
    }

    /// One of the statements above.
    pub fn equal_on_all_paths(&mut self) {
        let statements: [fn(&mut Self); 7] = [
            Self::twin_diamonds,
            Self::switch_for_a_value,
            Self::known_further_down,
            Self::three_in_step,
            Self::running_total,
            Self::count_two_ways,
            Self::twins_with_two_entries,
        ];
        self.random.pick(&statements[..if self.loop_depth < 2 { 7 } else { 3 }])(self);
    }
}
