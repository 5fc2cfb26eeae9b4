//! Reads a value as a sum over the integers.
//!
//! `add %i, 1` is `i + 1` only if it does not wrap. A flag says so only of a value that is known not
//! to be poison: one that a branch has tested, or an operand of the compare that is asked about,
//! whose answer is free where that is poison. Without a flag, the orders so far must show it. A value
//! that is no sum is an unknown, and what its operator implies is added as rows.

use egg::Id;

use super::Invariant;
use super::operators;
use super::system::{Atom, Origin, Sum, System};
use crate::facts::linear::gep_offset;
use crate::facts::{Facts, Operation};
use crate::gvn::egraph::walk::env::Env;
use crate::ir::{BinOp, Block, CastOp, Constant, Detail, Flags, Function, Int, IntPred, Intrinsic, Op, Type, Value};

/// How far beneath a value sums and definitions are followed.
const MAX_DEPTH: u32 = 6;
/// How many users of a bound are searched for a branch on it.
const MAX_USERS: usize = 8;
/// The constant indices of an address stay below this, so that its constant offset does not wrap.
const MAX_INDEX: u64 = 1 << 24;

#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    /// Whether it is known not to be poison. If not, it stands for its plain class, and neither its
    /// flags nor its own facts count.
    is_defined: bool,
    depth: u32,
}

impl Term {
    pub fn defined(value: Value) -> Term {
        Term { value, is_defined: true, depth: 0 }
    }

    /// A value from above a loop. An address is a sum only by its flags, so a branch is sought that
    /// tests it on the way in, or is sure to at the end of the header.
    pub fn above(env: &Env, header: Block, value: Value) -> Term {
        let func = env.func;
        let is_on_the_way = |block| {
            let goes_on = || func.insts_before(func.terminator(header)).all(|inst| func.always_continues(inst));
            if block == header { goes_on() } else { env.dom.dominates(block, header) }
        };
        let compares = func.users(value).take(MAX_USERS).filter(|&user| matches!(func[user].op, Op::ICmp(_)));
        let mut branches =
            compares.flat_map(|it| func.users(it).take(MAX_USERS)).filter(|&it| func[it].op == Op::Branch);
        let is_defined = func[value].op == Op::Gep && branches.any(|it| func.block_of(it).is_some_and(is_on_the_way));
        Term { value, is_defined, depth: 0 }
    }

    /// An operand whose poison would poison this term.
    fn operand(self, value: Value) -> Term {
        Term { value, depth: self.depth + 1, ..self }
    }
}

/// Whether orders are kept between values of this type.
pub fn has_orders(func: &Function, ty: Type) -> bool {
    let width = if ty == Type::PTR { Some(func.ctx.layout.pointer(0).bits) } else { ty.int_width() };
    width.is_some_and(|width| width <= 64)
}

/// Reads values as sums, and tells the system what it finds on the way.
pub struct Sums<'e, 'a, 'r> {
    pub system: System<'e, 'a, 'r>,
    /// The values that were read as sums since the last [`Self::link`].
    expanded: Vec<(Value, Atom, Sum)>,
}

impl<'e, 'a, 'r> Sums<'e, 'a, 'r> {
    pub fn new(system: System<'e, 'a, 'r>) -> Self {
        Sums { system, expanded: Vec::new() }
    }

    /// The number that `term` stands for. `None` for `undef`, and for a type without orders.
    pub fn sum(&mut self, mut term: Term, signed: bool) -> Option<Sum> {
        let (env, func) = (self.system.env, self.system.env.func);
        if !has_orders(func, func[term.value].ty) {
            return None;
        }
        match func.as_constant(term.value) {
            Some(Constant::Int(int)) => return number(int, signed),
            Some(constant) if constant.has_undef() || constant.may_be_poison() => return None,
            None if term.is_defined => term.value = env.bindings.source(term.value),
            _ => {}
        }
        let class = self.class(term.value)?;
        let facts = self.facts(term, class);
        if env.is_constant(class)
            && let Some(int) = facts.as_constant()
        {
            return number(&int, signed);
        }
        let atom = Atom { class, signed: signed && !facts.is_natural() };
        if term.depth < MAX_DEPTH && self.system.spend() {
            if let Some(sum) = self.expand(term, signed, facts) {
                self.system.confine(&sum, facts.bounds(signed), Origin::Definition(term.value));
                self.expanded.push((term.value, atom, sum.clone()));
                return Some(sum);
            }
            self.define(term, class);
        }
        Some(Sum::unknown(atom))
    }

    /// `a - b`
    pub fn difference(&mut self, a: Term, b: Term, signed: bool) -> Option<Sum> {
        self.sum(a, signed)?.minus(&self.sum(b, signed)?)
    }

    /// Rows may speak of a value as an unknown that has since been read as a sum. Equates the two.
    pub fn link(&mut self) {
        for (value, atom, sum) in std::mem::take(&mut self.expanded) {
            if self.system.mentions(atom.class)
                && let Some(difference) = sum.minus(&Sum::unknown(atom))
            {
                self.system.confine(&difference, (0, 0), Origin::Definition(value));
            }
        }
    }

    /// What was read under assumptions that are now taken back must not be linked.
    pub fn forget_expansions(&mut self) {
        self.expanded.clear();
    }

    pub fn class(&self, value: Value) -> Option<Id> {
        let env = self.system.env;
        Some(env.graph.find(env.bindings.get(value)?.val.plain))
    }

    /// A value that is not poison has the bits of its class, so its own facts are true of that.
    fn facts(&mut self, term: Term, class: Id) -> Facts {
        if !term.is_defined {
            return self.system.facts(class);
        }
        let env = self.system.env;
        self.system.limit(class, env.narrow(self.system.places[0], env.bindings[term.value].val).facts)
    }

    /// `term` as a sum of what lies beneath it, if it is linear and does not wrap.
    fn expand(&mut self, term: Term, signed: bool, facts: Facts) -> Option<Sum> {
        let func = self.system.env.func;
        if func[term.value].op == Op::Gep {
            return self.address(term).filter(|_| !signed);
        }
        let mut operation = Operation::of(func, term.value)?;
        if !term.is_defined {
            operation.flags = Flags::empty();
        }
        // A saturating operation whose result is not at its limit has not saturated.
        let (least, most) = facts.bounds(false);
        let exact = match operation.op {
            Op::Intrinsic(Intrinsic::USubSat) if least > 0 => Some(BinOp::Sub),
            Op::Intrinsic(Intrinsic::UAddSat) if most < (1 << facts.width()) - 1 => Some(BinOp::Add),
            _ => None,
        };
        if let Some(op) = exact {
            (operation.op, operation.flags) = (Op::Binary(op), Flags::NUW);
        }
        if let Some(reading) = [signed, !signed].into_iter().find(|&reading| never_wraps(operation, reading)) {
            let sum = self.linear(term, operation, reading, true)?;
            if reading == signed || facts.is_natural() {
                return Some(sum);
            }
            self.system.confine(&sum, facts.bounds(reading), Origin::Definition(term.value));
            let exact = self.unwrapped(term, sum, signed, facts);
            if exact.is_some() || matches!(operation.op, Op::Cast(_)) {
                return exact;
            }
        }
        let sum = self.linear(term, operation, signed, false)?;
        self.unwrapped(term, sum, signed, facts)
    }

    /// A sum that has the low bits of the operation's result. If `is_exact`, it is what the operation
    /// would give on unbounded integers.
    pub fn linear(&mut self, term: Term, operation: Operation, signed: bool, is_exact: bool) -> Option<Sum> {
        let func = self.system.env.func;
        let mut read = |value| match func.as_int(value) {
            // Where only the low bits count, `x + 255` in a byte is more likely meant as `x - 1`.
            Some(int) if !is_exact => number(int, true),
            _ => self.sum(term.operand(value), signed),
        };
        match (operation.op, operation.operands) {
            (Op::Binary(BinOp::Add), &[a, b]) => read(a)?.plus_times(&read(b)?, 1),
            (Op::Binary(BinOp::Or), &[a, b]) if operation.flags.contains(Flags::DISJOINT) => {
                read(a)?.plus_times(&read(b)?, 1)
            }
            (Op::Binary(BinOp::Sub), &[a, b]) => read(a)?.minus(&read(b)?),
            (Op::Binary(BinOp::Mul), &[a, b]) if func.as_int(b).is_some() => read(a)?.times(read(b)?.as_number()?),
            (Op::Binary(BinOp::Mul), &[a, b]) if func.as_int(a).is_some() => read(b)?.times(read(a)?.as_number()?),
            (Op::Binary(BinOp::Shl), &[a, b]) => {
                let factor = power_of_two(func.as_int(b)?)?;
                read(a)?.times(factor)
            }
            (Op::Binary(BinOp::Xor), &[a, b]) if func.as_int(b).is_some_and(Int::is_ones) => {
                Some(read(a)?.negated().plus(-1))
            }
            (Op::Cast(CastOp::ZExt), &[a]) if operation.flags.contains(Flags::NNEG) => {
                if let (Some(class), Some(width @ ..=64)) = (self.class(a), func[a].ty.int_width())
                    && func[a].op != Op::Const
                {
                    self.system.limit(class, Facts::satisfying(IntPred::Sge, Facts::constant(&Int::zero(width))));
                }
                self.sum(term.operand(a), signed)
            }
            (Op::Cast(CastOp::ZExt | CastOp::SExt | CastOp::Trunc), &[a]) => read(a),
            (Op::Cast(CastOp::PtrToInt), &[a]) if func[term.value].ty.int_width() >= Some(pointer_width(func)) => {
                read(a)
            }
            _ => None,
        }
    }

    /// `term`, given a sum with the same low bits, if the two are sure to be less than a whole turn apart.
    fn unwrapped(&mut self, term: Term, mut sum: Sum, signed: bool, facts: Facts) -> Option<Sum> {
        let (turn, (low, high), (least, most)) = (1 << facts.width(), facts.bounds(signed), self.system.range(&sum));
        if most < low {
            sum = sum.plus(turn);
        } else if least > high {
            sum = sum.plus(-turn);
        }
        let is_not_below = self.system.implies(sum.clone().negated().plus(high - turn + 1));
        let is_not_above = self.system.implies(sum.clone().plus(1 - turn - low));
        if is_not_below && is_not_above {
            return Some(sum);
        }
        // If it can wrap only one way, it still bounds the value.
        if (is_not_below || is_not_above) && sum.terms().len() == 1 {
            let excess = Sum::unknown(Atom { class: self.class(term.value)?, signed }).minus(&sum)?;
            self.system.assume(if is_not_below { excess } else { excess.negated() }, Origin::Definition(term.value));
        }
        None
    }

    /// The unsigned address of a `getelementptr` whose flags say that it does not wrap.
    fn address(&mut self, term: Term) -> Option<Sum> {
        let func = self.system.env.func;
        let (data, operands) = (&func[term.value], func.operands(term.value));
        let (Detail::Gep(source), [base, indices @ ..]) = (&data.detail, operands) else { return None };
        let width = func.ctx.index_width(data.ty).filter(|&width| width == pointer_width(func))?;
        // Under `nusw` the offsets are signed. Under `nuw` alone they are not, so only a positive one is sure.
        let signed = data.flags.contains(Flags::NUSW);
        let is_plain = |&index: &Value| match func.as_int(index).map(Int::to_i64) {
            Some(index) => index.is_some_and(|index| index.unsigned_abs() < MAX_INDEX && (signed || index >= 0)),
            None => signed || func[index].ty == Type::Int(width),
        };
        let is_small = indices.len() <= 2 && func.ctx.size_of(*source)? < MAX_INDEX;
        if !term.is_defined
            || !data.flags.intersects(Flags::NUSW | Flags::NUW)
            || !is_small
            || !indices.iter().all(is_plain)
        {
            return None;
        }
        let mut steps = Vec::new();
        let constants = indices.iter().map(|&index| func.as_int(index));
        let offset = gep_offset(&func.ctx, *source, constants, |at, size| steps.push((indices[at], size)))?;
        let mut sum = self.sum(term.operand(*base), false)?.plus(offset.into());
        for (index, size) in steps {
            sum = sum.plus_times(&self.sum(term.operand(index), signed)?, size.into())?;
        }
        Some(sum)
    }

    /// Adds what is known of an unknown from how it is computed, unless that has been done.
    fn define(&mut self, term: Term, class: Id) {
        let env = self.system.env;
        if self.system.member(class) == Some(term.value) {
            return;
        }
        if term.is_defined {
            self.system.set_member(class, term.value);
        }
        if let Some(operation) = Operation::of(env.func, term.value) {
            self.define_rounded(term, class, operation);
            for (rule, pred, operand) in operators::bounds(&self.system, term.value, term.is_defined, operation) {
                let signed = pred.is_signed();
                if let Some(operand) = self.sum(term.operand(operand), signed)
                    && let Some(difference) = self.atom(class, signed).minus(&operand)
                    && let Some(sum) = at_most_zero(pred, difference)
                {
                    self.system.assume(sum, Origin::Rule(rule));
                }
            }
        } else if term.is_defined && env.func[term.value].op == Op::Phi {
            self.define_phi(term);
        }
    }

    fn atom(&self, class: Id, signed: bool) -> Sum {
        Sum::unknown(Atom { class, signed: signed && !self.system.facts(class).is_natural() })
    }

    /// A quotient by a constant, or a number with low bits cleared, is linear but for a small remainder.
    fn define_rounded(&mut self, term: Term, class: Id, operation: Operation) -> Option<()> {
        let (Op::Binary(op), &[dividend, constant]) = (operation.op, operation.operands) else { return None };
        let constant = self.system.env.func.as_int(constant)?;
        let positive = |int: &Int| int.to_i64().filter(|&it| it > 0).map(i128::from);
        let (signed, factor, most) = match op {
            BinOp::LShr | BinOp::AShr => power_of_two(constant).map(|it| (op == BinOp::AShr, it, it - 1))?,
            BinOp::UDiv | BinOp::SDiv => positive(constant).map(|it| (op == BinOp::SDiv, it, it - 1))?,
            BinOp::And => (false, 1, positive(&constant.not())?),
            _ => return None,
        };
        let dividend = self.sum(term.operand(dividend), signed)?;
        let remainder = dividend.clone().plus_times(&self.atom(class, signed), -factor)?;
        let limits = if term.is_defined && operation.flags.contains(Flags::EXACT) {
            (0, 0)
        } else if op == BinOp::SDiv && !self.system.implies(dividend.negated()) {
            (-most, most)
        } else {
            (0, most)
        };
        self.system.confine(&remainder, limits, Origin::Definition(term.value));
        Some(())
    }

    /// Adds the guesses about a phi that is not poison, but for those that name a sibling which may be.
    fn define_phi(&mut self, phi: Term) {
        let env = self.system.env;
        let header = env.func.block_of(phi.value).expect("a phi is in a block");
        for invariant in env.orders.invariants[header].iter().filter(|it| it.sum.factor(phi.value) != 0) {
            let sum = self.evaluate(invariant, |sums, value| {
                if env.is_above(value, header) {
                    return sums
                        .sum(Term { depth: phi.depth + 1, ..Term::above(env, header, value) }, invariant.signed);
                }
                let class = sums.class(value).filter(|&class| sums.system.member(class) == Some(value))?;
                Some(sums.atom(class, invariant.signed))
            });
            if let Some(sum) = sum {
                self.system.assume(sum, Origin::Guess(header));
            }
        }
    }

    /// The sum of `invariant`, with what `read` gives for each of its values.
    pub fn evaluate(&mut self, invariant: &Invariant, read: impl Fn(&mut Self, Value) -> Option<Sum>) -> Option<Sum> {
        let mut sum = Sum::number(invariant.sum.constant());
        for &(value, factor) in invariant.sum.terms() {
            sum = sum.plus_times(&read(self, value)?, factor.into())?;
        }
        Some(sum)
    }
}

/// A sum that is at most zero exactly if `a pred b`, given `a - b`. `None` for `eq` and `ne`.
pub fn at_most_zero(pred: IntPred, difference: Sum) -> Option<Sum> {
    match pred {
        IntPred::Ule | IntPred::Sle => Some(difference),
        IntPred::Ult | IntPred::Slt => Some(difference.plus(1)),
        IntPred::Uge | IntPred::Sge => Some(difference.negated()),
        IntPred::Ugt | IntPred::Sgt => Some(difference.negated().plus(1)),
        IntPred::Eq | IntPred::Ne => None,
    }
}

/// Whether the result is the same number as on unbounded integers, when it and its operands are read so.
fn never_wraps(Operation { op, flags, .. }: Operation, signed: bool) -> bool {
    match op {
        Op::Cast(CastOp::ZExt | CastOp::PtrToInt) => !signed,
        Op::Cast(CastOp::SExt) => signed,
        Op::Binary(BinOp::Or) => flags.contains(Flags::DISJOINT),
        _ => flags.contains(if signed { Flags::NSW } else { Flags::NUW }),
    }
}

fn number(int: &Int, signed: bool) -> Option<Sum> {
    Some(Sum::number(if signed { int.to_i64()?.into() } else { int.to_u64()?.into() }))
}

/// What a shift by `amount` multiplies or divides by.
fn power_of_two(amount: &Int) -> Option<i128> {
    (amount.as_shift() < amount.width().min(64)).then(|| 1 << amount.as_shift())
}

fn pointer_width(func: &Function) -> u32 {
    func.ctx.layout.pointer(0).bits
}
