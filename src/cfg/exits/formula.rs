//! A value of a loop after a number of trips. It is computed without flags, so it wraps as the loop does.

use crate::analysis::loops::{Loop, Loops};
use crate::analysis::trips::{offset_from, shared_input};
use crate::edit;
use crate::ir::*;

/// What a phi gains on each trip.
enum Step {
    Constant(Int),
    Invariant(Value),
    /// A value that starts at `start + offset`, and itself gains `step`.
    Rising {
        start: Value,
        offset: Int,
        step: Int,
    },
}

/// How a result follows from its phi on the last trip.
enum Reach {
    Offset(Int),
    /// It is what the phi would be on one more trip.
    Next,
}

pub struct Formula {
    pub result: Inst,
    phi: Inst,
    start: Value,
    next: Value,
    step: Step,
    reach: Reach,
}

impl Formula {
    pub fn of(func: &Function, loops: &Loops, id: Loop, result: Inst) -> Option<Formula> {
        let input = |phi, is_back| shared_input(func, phi, |pred| loops.contains(id, pred) == is_back);
        let phis = || func.phis(loops[id].header).filter(|&phi| func[phi].ty == func[result].ty);
        let rising = |added| {
            phis().find_map(|other| {
                let offset = offset_from(func, loops, id, other, added)?;
                let step = offset_from(func, loops, id, other, input(other, true)?)?;
                Some(Step::Rising { start: input(other, false)?, offset, step })
            })
        };
        phis().find_map(|phi| {
            let (start, next) = (input(phi, false)?, input(phi, true)?);
            let reach = match offset_from(func, loops, id, phi, result) {
                Some(offset) => Reach::Offset(offset),
                None if result == next => Reach::Next,
                None => return None,
            };
            let step = match (offset_from(func, loops, id, phi, next), func[next].op, func.operands(next)) {
                (Some(step), ..) => Step::Constant(step),
                (None, Op::Binary(BinOp::Add), &[a, b]) if func[phi].ty.is_int() && (a == phi || b == phi) => {
                    let added = if a == phi { b } else { a };
                    let is_inside = func.block_of(added).is_some_and(|block| loops.contains(id, block));
                    if is_inside { rising(added)? } else { Step::Invariant(added) }
                }
                _ => return None,
            };
            Some(Formula { result, phi, start, next, step, reach })
        })
    }

    /// Whether the loop needs the phi only to step it.
    pub fn frees_its_phi(&self, func: &Function, loops: &Loops, id: Loop) -> bool {
        let is_own = |user: Inst| {
            user == self.phi || user == self.next || !func.block_of(user).is_some_and(|block| loops.contains(id, block))
        };
        func[self.next].is_inst() && func.users(self.phi).chain(func.users(self.next)).all(is_own)
    }

    /// The result, once the test has chosen to stay `trips` times.
    pub fn build(&self, builder: &mut Builder, trips: Value) -> Value {
        let ty = builder.func[self.phi].ty;
        let width = ty.int_width().or(builder.func.ctx.index_width(ty)).expect("it has a step");
        // Halving the count needs a bit of it that a narrower phi does not have.
        let own_width = builder.func[trips].ty.int_width().expect("a count is an integer");
        let is_quadratic = matches!(self.step, Step::Rising { .. });
        let mut trips = builder.resized(trips, if is_quadratic { width.max(own_width) } else { width });
        let last = trips;
        if let Reach::Next = self.reach {
            let one = Int::new(builder.func[trips].ty.int_width().expect("it was resized"), 1);
            trips = builder.with_constant(BinOp::Add, trips, one);
        }
        let count = builder.resized(trips, width);
        // With no trip the loop never added the step, so its poison must not reach the result.
        let mut gain = match &self.step {
            Step::Constant(step) => builder.with_constant(BinOp::Mul, count, step.clone()),
            &Step::Invariant(step) => {
                let step = edit::frozen(builder.func, builder.anchor, step);
                builder.binary(BinOp::Mul, count, step)
            }
            Step::Rising { start, offset, step } => {
                let start = edit::frozen(builder.func, builder.anchor, *start);
                let first = builder.with_constant(BinOp::Add, start, offset.clone());
                let base = builder.binary(BinOp::Mul, count, first);
                let pairs = builder.pairs(last);
                let mut pairs = builder.resized(pairs, width);
                if let Reach::Next = self.reach {
                    let last = builder.resized(last, width);
                    pairs = builder.binary(BinOp::Add, pairs, last);
                }
                let growth = builder.with_constant(BinOp::Mul, pairs, step.clone());
                builder.binary(BinOp::Add, base, growth)
            }
        };
        if let Reach::Offset(offset) = &self.reach {
            gain = builder.with_constant(BinOp::Add, gain, offset.clone());
        }
        builder.insert(edit::advance(ty), &[self.start, gain])
    }
}

/// Adds instructions before `anchor`, and folds them if it can.
pub struct Builder<'f> {
    pub func: &'f mut Function,
    pub anchor: Inst,
}

impl Builder<'_> {
    fn insert(&mut self, data: ValueData, operands: &[Value]) -> Value {
        let inst = edit::insert(self.func, self.anchor, data, operands);
        edit::fold_new(self.func, inst)
    }

    pub fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        self.insert(ValueData::new(op, ty), operands)
    }

    pub fn binary(&mut self, op: BinOp, a: Value, b: Value) -> Value {
        self.operation(Op::Binary(op), self.func[a].ty, &[a, b])
    }

    pub fn with_constant(&mut self, op: BinOp, value: Value, constant: Int) -> Value {
        let constant = self.func.int(constant);
        self.binary(op, value, constant)
    }

    /// An integer as it is, and a pointer as its address.
    pub fn as_number(&mut self, value: Value, width: u32) -> Value {
        if self.func[value].ty.is_ptr() {
            self.operation(Op::Cast(CastOp::PtrToInt), Type::Int(width), &[value])
        } else {
            value
        }
    }

    fn resized(&mut self, value: Value, width: u32) -> Value {
        match self.func[value].ty.int_width().expect("only integers are resized") {
            own if own < width => self.operation(Op::Cast(CastOp::ZExt), Type::Int(width), &[value]),
            own if own > width => self.operation(Op::Cast(CastOp::Trunc), Type::Int(width), &[value]),
            _ => value,
        }
    }

    /// `n * (n - 1) / 2`. The even factor is halved first, as the product may wrap.
    fn pairs(&mut self, n: Value) -> Value {
        let one = Int::new(self.func[n].ty.int_width().expect("a count is an integer"), 1);
        if one.width() == 1 {
            return self.func.int(Int::zero(1));
        }
        let half = self.with_constant(BinOp::LShr, n, one.clone());
        let less = self.with_constant(BinOp::Sub, n, one.clone());
        let odd = self.with_constant(BinOp::Or, less, one);
        self.binary(BinOp::Mul, half, odd)
    }
}
