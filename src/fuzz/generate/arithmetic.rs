//! Statements that only compute.

use super::Generator;
use super::types::Ty;
use super::values::Id;
use crate::ir::{FloatPred, Int, IntPred};

const OPERATORS: &[&str] = &["add", "add", "add", "sub", "sub", "mul", "and", "or", "xor", "shl", "lshr", "ashr"];
pub(super) const DIVISIONS: &[&str] = &["udiv", "sdiv", "urem", "srem"];

impl Generator {
    pub fn binary(&mut self, opcode: &'static str, a: Id, b: Id) -> Id {
        self.emit(self[a].ty, opcode, "#0, $1", &[a, b])
    }

    pub fn with_number(&mut self, opcode: &'static str, a: Id, number: i64) -> Id {
        let b = self.number(self[a].ty, number);
        self.binary(opcode, a, b)
    }

    pub fn compare(&mut self, pred: IntPred, a: Id, b: Id) -> Id {
        self.emit(self[a].ty.of(Ty::BOOL), "icmp", &format!("{} #0, $1", pred.name()), &[a, b])
    }

    pub fn select(&mut self, condition: Id, yes: Id, no: Id) -> Id {
        let id = self.emit(self[yes].ty, "select", "#0, #1, #2", &[condition, yes, no]);
        self[id].place = self[yes].place.meet(self[no].place);
        self.relate(id, yes);
        id
    }

    pub fn cast(&mut self, opcode: &'static str, value: Id, to: Ty) -> Id {
        self.emit(to, opcode, &format!("#0 to {to}"), &[value])
    }

    pub fn resize(&mut self, value: Id, to: Ty) -> Id {
        let widen = self.random.pick(&["zext", "sext"]);
        match self[value].ty.width() {
            width if width == to.width() => value,
            width => self.cast(if width < to.width() { widen } else { "trunc" }, value, to),
        }
    }

    pub fn field(&mut self, pair: Id, index: usize) -> Id {
        let Ty::Pair(first, second) = self[pair].ty else { unreachable!("only pairs have fields") };
        self.emit(Ty::Int([first, second][index]), "extractvalue", &format!("#0, {index}"), &[pair])
    }

    /// A call of `llvm.name` on operands of one type, and then on `flag`.
    pub fn builtin(&mut self, name: &str, result: Ty, operands: &[Id], flag: Option<bool>) -> Id {
        let ty = self[operands[0]].ty;
        let overloads =
            if name.ends_with("cmp") { format!("{}.{}", result.suffix(), ty.suffix()) } else { ty.suffix() };
        let callee = format!("{result} @llvm.{name}.{overloads}");
        let types = operands.iter().map(|_| ty.to_string()).chain(flag.map(|_| "i1".into()));
        self.need(&format!("declare {callee}({})", types.collect::<Vec<_>>().join(", ")));
        let holes = (0..operands.len()).map(|at| format!("#{at}")).chain(flag.map(|flag| format!("i1 {flag}")));
        let id = self.emit(result, "call", &format!("{callee}({})", holes.collect::<Vec<_>>().join(", ")), operands);
        self[id].clean &= flag != Some(true);
        id
    }

    /// Some operator on the two. A shift is mostly by a constant in range instead.
    pub fn combine(&mut self, a: Id, mut b: Id) -> Id {
        let (opcode, ty) = (self.random.pick(OPERATORS), self[a].ty);
        if a == b && !self.random.one_in(4) {
            b = self.another(a);
        }
        if opcode.contains("sh") && !self.random.one_in(5) {
            let by = self.random.pick(&[1, 1, 2, 3, 4, 8, ty.width() - 1, ty.width() / 2]) % ty.width();
            b = self.number(ty, by.into());
        }
        if self.random.one_in(6) && !opcode.contains("sh") {
            self.binary(opcode, b, a)
        } else {
            self.binary(opcode, a, b)
        }
    }

    pub fn arithmetic(&mut self) {
        let ty = self.ints_type();
        let (a, b) = (self.pick(ty), self.operand(ty));
        self.combine(a, b);
    }

    /// A small tree over two values, which is what rules look for.
    pub fn formula(&mut self) {
        let ty = if self.random.one_in(8) { self.shaped(Ty::BOOL) } else { self.ints_type() };
        let first = self.pick(ty);
        let mut parts = vec![first, self.another(first)];
        for _ in 0..2 + self.random.below(3) {
            let a = if self.random.one_in(3) { self.random.pick(&parts) } else { parts[parts.len() - 1] };
            let b = if self.random.one_in(3) { self.constant(ty) } else { self.random.pick(&parts) };
            parts.push(match self.random.below(10) {
                0 => {
                    let (pred, other) = (self.random.pick(IntPred::ALL), self.random.pick(&parts));
                    let test = self.compare(pred, a, b);
                    if self.random.one_in(3) { self.resize(test, ty) } else { self.select(test, other, b) }
                }
                _ => self.combine(a, b),
            });
        }
    }

    /// There, and often back again.
    pub fn conversion(&mut self) {
        let from = self.ints_type();
        let to = from.of(Ty::Int(self.random.pick(&self.style.widths)));
        let value = self.pick(from);
        let mut converted = self.resize(value, to);
        if self.random.one_in(2) {
            let other = self.operand(to);
            converted = self.combine(converted, other);
        }
        if self.random.one_in(2) {
            let back = self.resize(converted, from);
            self.relate(value, back);
        }
    }

    /// Now and then beside arithmetic that gives the same bits, but is poison if either arm is.
    pub fn choice(&mut self) {
        let ty = if self.random.one_in(3) { Ty::BOOL } else { self.int_type() };
        let (condition, mut yes, mut no) = (self.condition(false), self.operand(ty), self.operand(ty));
        if self.random.one_in(2) {
            let (value, is_and) = (self.pick_risky(ty), self.random.one_in(2));
            let mask = if ty == Ty::BOOL { condition } else { self.cast("sext", condition, ty) };
            self.binary(if is_and { "and" } else { "or" }, mask, value);
            (yes, no) = if is_and { (value, self.number(ty, 0)) } else { (self.number(ty, -1), value) };
        }
        self.select(condition, yes, no);
    }

    /// An old condition, a variant of one, or a new one. With `clean`, one that is seldom poison.
    pub fn condition(&mut self, clean: bool) -> Id {
        let clean = clean && !self.random.one_in(12);
        let pick = |this: &mut Self, ty| if clean { this.pick_clean(ty) } else { this.pick(ty) };
        let flag_odds = self.style.flag_odds;
        self.style.flag_odds = if clean { usize::MAX } else { flag_odds };
        let condition = match self.random.below(12) {
            0..3 => pick(self, Ty::BOOL),
            3..5 => {
                let old = pick(self, Ty::BOOL);
                self.vary(old).unwrap_or(old)
            }
            5 => {
                let (a, b) = (self.condition(clean), pick(self, Ty::BOOL));
                let (yes, no) = (self.number(Ty::BOOL, 1), self.number(Ty::BOOL, 0));
                match self.random.pick(&["and", "or", "xor", "&&", "||"]) {
                    "&&" => self.select(a, b, no),
                    "||" => self.select(a, yes, b),
                    opcode => self.binary(opcode, a, b),
                }
            }
            6 if self.style.floats => {
                let (ty, any) = (self.float_type(), self.random.pick(FloatPred::ALL));
                let (a, b) = (pick(self, ty), self.float_constant(ty));
                let pred = self.random.pick(&[FloatPred::Oeq, FloatPred::Une, any]);
                self.float_compare(pred, a, b)
            }
            _ => {
                let (ty, any) = (self.int_type(), self.random.pick(IntPred::ALL));
                let a = pick(self, ty);
                let b = if self.random.one_in(2) { self.constant(ty) } else { pick(self, ty) };
                let b = if a == b { self.constant(ty) } else { b };
                let pred = self.random.pick(&[IntPred::Eq, IntPred::Ne, any, any, any]);
                self.relate(a, b);
                self.compare(pred, a, b)
            }
        };
        self.style.flag_odds = flag_odds;
        condition
    }

    pub fn intrinsic(&mut self) {
        let ty = self.ints_type();
        let (a, b, flag) = (self.pick(ty), self.operand(ty), self.noise.one_in(2));
        let mut one_of = |names: &[&'static str]| self.random.pick(names);
        let unary = one_of(&["ctpop", "bitreverse", if ty.width().is_multiple_of(16) { "bswap" } else { "ctpop" }]);
        let (counting, funnel) = (one_of(&["abs", "ctlz", "cttz"]), one_of(&["fshl", "fshr"]));
        let binary = one_of(&["smin", "smax", "umin", "umax", "sadd.sat", "uadd.sat", "ssub.sat", "usub.sat"]);
        let checked = one_of(&["sadd", "uadd", "ssub", "usub", "smul", "umul"]);
        let three_way = one_of(&["scmp", "ucmp"]);
        match self.random.below(if ty.lanes().is_some() { 6 } else { 8 }) {
            0 => self.builtin(unary, ty, &[a], None),
            1 => self.builtin(counting, ty, &[a], Some(flag)),
            2 => {
                let (low, by) = (self.random.pick(&[a, b]), self.operand(ty));
                self.builtin(funnel, ty, &[a, low, by], None)
            }
            3 | 4 => self.builtin(binary, ty, &[a, b], None),
            5 => {
                let result = ty.of(Ty::Int(self.random.pick(&[2, 8, 32])));
                let order = self.builtin(three_way, result, &[a, b], None);
                let (pred, against) = (self.random.pick(IntPred::ALL), self.random.pick(&[0, 0, 1, -1]));
                let against = self.number(result, against);
                self.compare(pred, order, against)
            }
            _ => {
                let pair = self.builtin(&format!("{checked}.with.overflow"), Ty::Pair(ty.width(), 1), &[a, b], None);
                self.binary(&checked[1..], a, b);
                self.field(pair, 0);
                self.field(pair, 1)
            }
        };
    }

    /// 1, 3, 5 or 7.
    pub fn safe_divisor(&mut self, value: Id) -> Id {
        let small = self.with_number("and", value, 6);
        self.with_number("xor", small, 1)
    }

    pub fn division(&mut self) {
        let ty @ Ty::Int(4..) = self.int_type() else { return };
        let (opcode, dividend) = (self.random.pick(DIVISIONS), self.pick(ty));
        let divisor = if self.random.one_in(2) {
            let int = Some(self.favourite(ty.width())).filter(|int| !int.is_zero() && !int.is_ones());
            self.int(int.unwrap_or(Int::new(ty.width(), 2)))
        } else {
            let value = self.pick_clean(ty);
            self.safe_divisor(value)
        };
        let quotient = self.binary(opcode, dividend, divisor);
        if self.random.one_in(3) {
            self.binary("mul", quotient, divisor);
        }
    }

    /// Mostly of a few bits, so that every choice can be tried.
    pub fn freeze(&mut self) {
        let ty = self.ints_type();
        let mut value = self.pick_risky(ty);
        if ty.width() > 4 && !self.random.one_in(4) {
            let width = self.random.pick(&[1, 2, 4]);
            value = self.resize(value, ty.of(Ty::Int(width)));
        }
        let frozen = self.emit(self[value].ty, "freeze", "#0", &[value]);
        self[frozen].clean = true;
        self.relate(value, frozen);
        self.resize(frozen, ty);
    }

    /// Takes a pair apart, or builds one with a constant tag, as a constructor is.
    pub fn pairs(&mut self) {
        if let Some(pair) = self.find(|value| matches!(value.ty, Ty::Pair(..))).filter(|_| self.random.one_in(2)) {
            let index = self.random.below(2);
            self.field(pair, index);
        } else {
            self.constructor();
        }
    }

    pub fn constructor(&mut self) -> Id {
        let (ty, tag) = (Ty::Pair(8, self.style.widths[0]), self.noise.below(3));
        let (empty, payload) = (self.literal(ty, "poison"), self.operand(self.main_type()));
        let tagged = self.emit(ty, "insertvalue", &format!("#0, i8 {tag}, 0"), &[empty]);
        self.emit(ty, "insertvalue", "#0, #1, 1", &[tagged, payload])
    }
}
