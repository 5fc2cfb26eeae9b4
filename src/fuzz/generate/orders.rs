//! Compares that follow from other compares, or nearly follow.
//!
//! A few values are put in order by guards, or by the test of a loop. Then they are compared again
//! in many ways, and every answer is shown. One detail is often wrong: a sum wraps, a link of the
//! chain has the other sign, the bound moves, or the step skips it.
//!
//! Few arguments would pass the guards and hit such a corner. So the code mostly works on three or
//! four bits, inside a loop that sweeps over their values.

use super::Generator;
use super::control::Label;
use super::types::Ty;
use super::values::Id;
use crate::ir::IntPred::{self, *};

const SWEEPS: i64 = 24;
/// A loop that may never end is left after this many trips.
const FUEL: i64 = 18;

/// What one such statement is about.
struct Subject {
    /// Integers of one type, or pointers into one object.
    terms: Vec<Id>,
    /// Integers.
    leaves: [Id; 3],
    signed: bool,
    /// Where a guard that fails leads.
    out: Label,
}

impl Generator {
    pub fn chain_of_orders(&mut self) {
        self.sweep(|this, subject| {
            for _ in 0..this.random.below(4) {
                this.derive(subject);
            }
            let mut below = this.random.pick(&subject.terms);
            for _ in 0..=this.random.below(3) {
                let above = this.other_term(subject, below);
                let any = this.order(subject);
                let pred = this.random.pick(&[any, any, any, any, any, any, Ne, Eq]);
                let holds = this.compare(pred, below, above);
                this.require(holds, subject);
                below = if this.random.one_in(5) { this.random.pick(&subject.terms) } else { above };
            }
            this.ask(subject);
        });
    }

    /// Runs `body` on values that come from the arguments, or from a counter. It gets no flags by chance.
    fn sweep(&mut self, body: impl FnOnce(&mut Self, &mut Subject)) {
        if self.loop_depth > 1 {
            return;
        }
        self.unflagged(|this| {
            let (word, sweeps) = (Ty::Int(16), this.loop_depth == 0 && !this.random.one_in(4));
            if !sweeps {
                let leaves = [0, 1, 2].map(|_| this.pick_clean(this.main_type()));
                return this.work_on(leaves, body);
            }
            let (seed, zero) = (this.pick_clean(this.main_type()), this.number(word, 0));
            let (seed, ty) = (this.resize(seed, word), Ty::Int(this.random.pick(&[3, 4, 4])));
            let (mut header, phis) = this.open_loop(&[zero]);
            let offset = this.binary("add", phis[0], seed);
            let mixed = this.with_number("mul", offset, 0x9E37);
            let mixed = this.hide(mixed);
            let leaves = [4, 8, 12].map(|shift| {
                let field = this.with_number("lshr", mixed, shift);
                this.cast("trunc", field, ty)
            });
            this.work_on(leaves, body);
            let (next, limit, mut exit) =
                (this.with_number("add", phis[0], 1), this.number(word, SWEEPS), this.label());
            let again = this.compare(Ult, next, limit);
            this.fork(again, &mut header, &mut exit);
            this.close_loop(&header, &phis, &[zero], &[next]);
            this.begin(&exit);
        });
    }

    fn work_on(&mut self, leaves: [Id; 3], body: impl FnOnce(&mut Self, &mut Subject)) {
        let mut subject = Subject { terms: leaves.into(), leaves, signed: self.random.one_in(2), out: self.label() };
        if self[leaves[0]].ty.width() <= 4 && self.random.one_in(5) {
            let base = self.find(|value| value.place.room >= 100).expect("there is always a pointer argument");
            let middle = self.emit_once(Ty::Ptr, "getelementptr inbounds", "i8, #0, i64 48", &[base]);
            subject.terms = leaves.iter().map(|&leaf| self.displace(middle, leaf)).chain([middle]).collect();
        } else if self.random.one_in(2) {
            let any = self.favourite(self[leaves[0]].ty.width());
            let constant = if self.random.one_in(2) { self.number(self[leaves[0]].ty, 0) } else { self.int(any) };
            subject.terms.push(constant);
        }
        body(self, &mut subject);
        self.jump(&mut subject.out);
        self.begin(&subject.out);
    }

    /// The same value, of which the optimizer knows nothing.
    pub fn hide(&mut self, value: Id) -> Id {
        let ty = self[value].ty;
        self.need(&format!(
            "define {ty} @hide.{ty}({ty} %x) noinline nounwind willreturn memory(none) {{\n  ret {ty} %x\n}}"
        ));
        self.emit_once(ty, "call", &format!("{ty} @hide.{ty}(#0)"), &[value])
    }

    /// Goes on only if `condition` holds.
    fn require(&mut self, condition: Id, subject: &mut Subject) {
        let mut next = self.label();
        match self.random.below(8) {
            0 => {
                let hidden = self.hide(condition);
                self.fork(hidden, &mut next, &mut subject.out);
                self.begin(&next);
                self.need("declare void @llvm.assume(i1)");
                return self.act("call void @llvm.assume(#0)", &[condition]);
            }
            1 | 2 => {
                let fails = self.with_number("xor", condition, 1);
                self.fork(fails, &mut subject.out, &mut next);
            }
            // It then holds on some paths only.
            3 if self.noise.one_in(2) => {
                let other = self.pick_clean(Ty::BOOL);
                let either = self.binary("or", condition, other);
                self.fork(either, &mut next, &mut subject.out);
            }
            _ => self.fork(condition, &mut next, &mut subject.out),
        }
        self.begin(&next);
    }

    /// Mostly the subject's own.
    fn is_signed(&mut self, subject: &Subject) -> bool {
        subject.signed != self.noise.one_in(7)
    }

    /// "Below" or "at most".
    fn order(&mut self, subject: &Subject) -> IntPred {
        let preds = if self.is_signed(subject) { [Slt, Sle] } else { [Ult, Ule] };
        self.random.pick(&preds)
    }

    fn other_term(&mut self, subject: &Subject, first: Id) -> Id {
        let others: Vec<Id> = subject.terms.iter().copied().filter(|&term| term != first).collect();
        if others.is_empty() { first } else { self.random.pick(&others) }
    }

    /// Shows how some terms compare, old ones and new.
    fn ask(&mut self, subject: &mut Subject) {
        let known = subject.terms.len();
        for _ in 0..self.random.below(3) {
            self.derive(subject);
        }
        for _ in 0..2 + self.random.below(6) {
            let mut a = self.random.pick(&subject.terms);
            let mut b = self.other_term(subject, a);
            let (ty, any) = (self[a].ty, self.order(subject));
            if ty != Ty::Ptr && ty.width() > 2 && self.random.one_in(5) {
                let to = Ty::Int(self.random.pick(&[ty.width() - 1, ty.width() + 1, 2 * ty.width()]));
                (a, b) = (self.resize(a, to), self.resize(b, to));
            }
            let pred = self.random.pick(&[any, any, any, any, any.negated(), Eq]);
            let answer = self.compare(pred, a, b);
            self.see(answer);
        }
        subject.terms.truncate(known);
    }

    /// Adds a term that stands in some order to those that it is made of, unless it wraps.
    fn derive(&mut self, subject: &mut Subject) {
        let a = self.random.pick(&subject.terms);
        let small = self.random.pick(&[1, 1, 1, 2, 3, -1]);
        if self[a].ty == Ty::Ptr {
            let leaf = self.random.pick(&subject.leaves);
            let distance = if self.random.one_in(2) { leaf } else { self.number(self[leaf].ty, small) };
            let moved = self.displace(a, distance);
            return subject.terms.push(moved);
        }
        let (ty, signed) = (self[a].ty, self.is_signed(subject));
        let sign = if signed { 's' } else { 'u' };
        let b = if self.random.one_in(2) { self.other_term(subject, a) } else { self.number(ty, small) };
        let opcode = self.random.pick(&["add", "add", "add", "sub", "sub", "mul"]);
        let term = match self.random.below(14) {
            0 | 1 => self.binary(opcode, a, b),
            2..7 => self.without_overflow(opcode, signed, a, b, subject),
            7 | 8 => {
                let name = self.random.pick(&["min", "max", "add.sat", "sub.sat"]);
                self.builtin(&format!("{sign}{name}"), ty, &[a, b], None)
            }
            9 | 10 => {
                let zero = self.number(ty, 0);
                let divides = self.compare(if signed { Sgt } else { Ne }, b, zero);
                let hidden = self.hide(divides);
                self.go_on_if(hidden, &mut subject.out);
                let opcode = self.random.pick(if signed { &["sdiv", "srem"] } else { &["udiv", "urem"] });
                self.emit_once(ty, opcode, "#0, $1", &[a, b])
            }
            11 => {
                let opcode = self.random.pick(&["lshr", "lshr", "ashr", "shl"]);
                self.with_number(opcode, a, small.abs().min(2))
            }
            12 => {
                let narrow = self.cast("trunc", a, Ty::Int(ty.width() - 1));
                self.resize(narrow, ty)
            }
            _ => {
                let opcode = self.random.pick(&["and", "or", "xor"]);
                self.binary(opcode, a, b)
            }
        };
        subject.terms.push(term);
    }

    /// Behind a test for overflow: one that the optimizer sees, or a hidden one that makes a flag true.
    fn without_overflow(&mut self, opcode: &'static str, signed: bool, a: Id, b: Id, subject: &mut Subject) -> Id {
        let (ty, is_hidden) = (self[a].ty, !self.random.one_in(3));
        let operands = if is_hidden { [self.hide(a), b] } else { [a, b] };
        let name = format!("{}{opcode}.with.overflow", if signed { 's' } else { 'u' });
        let pair = self.builtin(&name, Ty::Pair(ty.width(), 1), &operands, None);
        let (overflows, flag) = (self.field(pair, 1), if signed { " nsw" } else { " nuw" });
        // A twin whose poison reaches nothing proves nothing.
        if self.random.one_in(6) {
            self.forced_flags = Some(flag.into());
            let twin = self.binary(opcode, a, b);
            self.see(twin);
            self.see(overflows);
            return self.binary(opcode, a, b);
        }
        let fits = self.with_number("xor", overflows, 1);
        self.go_on_if(fits, &mut subject.out);
        if !is_hidden {
            return self.field(pair, 0);
        }
        self.forced_flags = Some(flag.into());
        self.binary(opcode, a, b)
    }

    /// A pointer a few bytes away, in bounds, or one so far away that its address may wrap.
    fn displace(&mut self, pointer: Id, distance: Id) -> Id {
        let (widen, opcode) = self.random.pick(&[
            ("zext", "getelementptr inbounds nuw"),
            ("zext", "getelementptr inbounds"),
            ("sext", "getelementptr inbounds"),
            ("sext", "getelementptr"),
        ]);
        let mut index = self.cast(widen, distance, Ty::Int(64));
        if opcode == "getelementptr" && self.random.one_in(2) {
            index = self.with_number("shl", index, 60);
        }
        let opcode = if self[pointer].strays { "getelementptr" } else { opcode };
        let moved = self.emit_once(Ty::Ptr, opcode, "i8, #0, #1", &[pointer, index]);
        self[moved].strays = opcode == "getelementptr";
        moved
    }

    /// An index that moves toward a bound, perhaps as the bound moves toward it, and a count that
    /// keeps up with it on some trips.
    pub fn loop_of_orders(&mut self) {
        self.sweep(|this, subject| {
            if this.random.one_in(3) {
                this.derive(subject);
            }
            let start = this.random.pick(&subject.terms);
            let bound = this.other_term(subject, start);
            let (direction, any) = (this.random.pick(&[1, 1, -1]), this.order(subject));
            let toward = |pred: IntPred| if direction > 0 { pred } else { pred.swapped() };
            let (stays, at_top) = (toward(this.random.pick(&[any, any, Ne])), this.random.one_in(2));
            for _ in 0..this.random.pick(&[0, 1, 1, 2]) {
                let (outer, pred) = (this.other_term(subject, bound), toward(this.order(subject)));
                let (pred, a, b) =
                    this.random.pick(&[(stays, start, bound), (pred, start, bound), (pred, bound, outer)]);
                let holds = this.compare(pred, a, b);
                this.require(holds, subject);
            }
            this.ordered_loop(subject, [start, bound], direction, stays, at_top);
            this.ask(subject);
        });
    }

    fn ordered_loop(&mut self, subject: &mut Subject, ends: [Id; 2], direction: i64, stays: IntPred, at_top: bool) {
        let (ty, mut exit) = (self[ends[0]].ty, self.label());
        let step = direction * self.noise.pick(&[1, 1, 1, 1, 1, 2, 3, -1]);
        let bound_step = direction * self.random.pick(&[0, 0, 0, 0, -1, -1, 1]);
        let is_strict = crate::facts::outcomes::implied(stays, Ne) == Some(true);
        let is_sure_to_end = is_strict && step == direction && bound_step == 0 && ty.width() <= 4;
        let starts = [ends[0], ends[1], ends[0], self.number(Ty::Int(8), 0)];
        let (mut header, phis) = self.open_loop(&starts);
        let (index, count) = (phis[0], phis[2]);
        let bound = if bound_step == 0 { ends[1] } else { phis[1] };
        subject.terms.extend([index, index, bound, count]);
        if at_top {
            let holds = self.compare(stays, index, bound);
            self.go_on_if(holds, &mut exit);
        }
        if !is_sure_to_end || self.random.one_in(4) {
            let limit = self.number(Ty::Int(8), FUEL);
            let has_fuel = self.compare(Ult, phis[3], limit);
            self.go_on_if(has_fuel, &mut subject.out);
        }
        // An empty loop may be replaced by its result.
        if !self.random.one_in(5) {
            self.ask(subject);
        }

        let cannot_wrap = at_top && is_strict && !stays.is_equality() && step == direction;
        let flag = (cannot_wrap && !self.random.one_in(3) || self.noise.one_in(12)).then_some(stays.is_signed());
        let (next_index, next_bound) = (self.step(index, step, flag), self.step(phis[1], bound_step, None));
        let (count_step, coin) = (step * self.noise.pick(&[1, 1, 1, 1, 2]), self.cast("trunc", phis[3], Ty::BOOL));
        let raised = self.step(count, count_step, None);
        let next_count =
            if self.random.one_in(2) { self.select(coin, count, raised) } else { self.diamond(coin, count, raised) };
        let nexts = [next_index, next_bound, next_count, self.with_number("add", phis[3], 1)];
        if at_top {
            self.jump(&mut header);
        } else {
            let tested = self.noise.pick(&[next_index, next_index, next_index, index]);
            let holds = self.compare(stays, tested, if bound_step == 0 { bound } else { next_bound });
            self.fork(holds, &mut header, &mut exit);
            subject.terms.push(next_index);
        }
        self.close_loop(&header, &phis, &starts, &nexts);
        self.begin(&exit);
        for phi in phis {
            if self.random.one_in(2) {
                self.see(phi);
            }
        }
    }

    /// With `flag`, it promises not to wrap: as a signed number if that is true.
    fn step(&mut self, value: Id, by: i64, flag: Option<bool>) -> Id {
        if self[value].ty == Ty::Ptr {
            let opcode = if flag.is_some() && !self[value].strays { "getelementptr inbounds" } else { "getelementptr" };
            let moved = self.emit_once(Ty::Ptr, opcode, &format!("i8, #0, i64 {by}"), &[value]);
            self[moved].strays = self[value].strays;
            return moved;
        }
        self.forced_flags = flag.map(|signed| if signed { " nsw" } else { " nuw" }.into());
        if by < 0 && flag == Some(false) {
            self.with_number("sub", value, -by)
        } else {
            self.with_number("add", value, by)
        }
    }
}
