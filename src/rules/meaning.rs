//! What a rule claims, worked out for one choice of widths and inputs.
//!
//! The right side and the guard have the total meaning, and so has the left side of an `equal`.
//! Any other left side has LLVM's, and where that is poison or undefined nothing is claimed.
//! No input needs to be poison: a left side that ignores a poison input ignores its bits too.
//!
//! A `freeze` stands for its operand, which is one of the values that it may have. The result of a
//! call is one more input, and only has to be the same for the same arguments.

use std::fmt;

use smallvec::SmallVec;

use super::reals;
use super::rule::{Condition, Head, Kind, Literal, Rule, Slot, Sort, Term, Widths};
use crate::ir::{CastOp, Flags, Int, Op, Type};
use crate::semantics::{self, Outcome};

const HAS_MEANING: &str = "the loader admits only operators with a meaning";

#[derive(Clone)]
pub struct Case<'a> {
    pub rule: &'a Rule,
    pub widths: Widths,
    /// The bits of each variable.
    pub inputs: Vec<Int>,
    /// LLVM does not say which NaN arithmetic gives. Here it is the preferred one, or else all ones.
    pub other_nan: bool,
}

pub enum Finding {
    /// The guard fails, or the left side is poison or undefined.
    NoClaim,
    Holds,
    Differs(Int, Int),
}

/// A case in which the two sides differ. It displays as a located message.
pub struct Counterexample<'a> {
    pub case: Case<'a>,
    pub left: Int,
    pub right: Int,
}

impl<'a> Case<'a> {
    pub fn judge(&self) -> Finding {
        let rule = self.rule;
        if rule.is_over_the_reals() {
            return reals::judge(self);
        }
        if !rule.guard.iter().all(|condition| self.holds(condition)) || !self.calls_are_functions() {
            return Finding::NoClaim;
        }
        let left = match rule.kind {
            Kind::Equal => self.total(&rule.left),
            _ if let Outcome::Bits(bits) = self.as_llvm(&rule.left) => bits,
            _ => return Finding::NoClaim,
        };
        let right = self.total(&rule.right);
        if left == right || self.is_allowed_too(&left, &right) { Finding::Holds } else { Finding::Differs(left, right) }
    }

    fn holds(&self, Condition { term, classes, .. }: &Condition) -> bool {
        match (classes, self.ty(term.ty)) {
            (Some(classes), Type::Float(kind)) => {
                semantics::float_class(kind, &self.total(term)).is_some_and(|class| classes >> class & 1 == 1)
            }
            _ => self.total(term).is_one(),
        }
    }

    fn calls_are_functions(&self) -> bool {
        if !self.rule.has_calls() {
            return true;
        }
        let evaluated = |(name, result, arguments): (&'a str, usize, &[Term])| {
            (name, arguments.iter().map(|it| self.total(it)).collect::<Vec<_>>(), &self.inputs[result])
        };
        let calls: Vec<_> = self.rule.calls().into_iter().filter_map(Term::as_call).map(evaluated).collect();
        calls.iter().all(|a| calls.iter().all(|b| (a.0, &a.1) != (b.0, &b.1) || a.2 == b.2))
    }

    /// Whether the root, which has given `left`, was free to give `right`.
    fn is_allowed_too(&self, left: &Int, right: &Int) -> bool {
        let Type::Float(kind) = self.ty(self.rule.left.ty) else { return false };
        let is_zero = |bits: &Int| bits.shl_by(1).is_zero();
        self.rule.may_choose_a_nan() && semantics::is_nan(kind, left) && semantics::is_nan(kind, right)
            || self.rule.left.flags().contains(Flags::NSZ) && is_zero(left) && is_zero(right)
    }

    fn total(&self, term: &Term) -> Int {
        match &term.head {
            Head::Variable(index) => self.inputs[*index].clone(),
            Head::Literal(literal) => literal.bits(term.ty, &self.widths),
            _ if let Some((_, result, _)) = term.as_call() => self.inputs[result].clone(),
            Head::Op(op, _) => {
                let operands: SmallVec<[Int; 3]> = term.operands.iter().map(|it| self.total(it)).collect();
                self.operation(*op, term, &operands)
            }
        }
    }

    fn as_llvm(&self, term: &Term) -> Outcome {
        let Some(op) = term.op().filter(|op| !matches!(op, Op::Freeze | Op::Call)) else {
            return Outcome::Bits(self.total(term));
        };
        let mut operands: SmallVec<[Option<Int>; 3]> = SmallVec::new();
        for operand in &term.operands {
            operands.push(match self.as_llvm(operand) {
                Outcome::Bits(bits) => Some(bits),
                Outcome::Poison => None,
                Outcome::Undefined => return Outcome::Undefined,
            });
        }
        match semantics::evaluate(op, term.flags(), self.ty(term.operands[0].ty), self.ty(term.ty), &operands) {
            Some(outcome) if op == Op::Select || !matches!(outcome, Outcome::Bits(_)) => outcome,
            _ => Outcome::Bits(self.operation(op, term, &operands.into_iter().flatten().collect::<SmallVec<[_; 3]>>())),
        }
    }

    fn operation(&self, op: Op, term: &Term, operands: &[Int]) -> Int {
        let (width, from) = (self.widths[term.ty], term.operands[0].ty);
        match (op, self.rule.sorts[from]) {
            (Op::Gep, _) => {
                let (base, offset) = (&operands[0], operands[1].mul(&operands[2]));
                let moved = base.zext_or_trunc(offset.width()).add(&offset).zext_or_trunc(width);
                base.and(&Int::ones(width).shl_by(offset.width())).or(&moved)
            }
            (Op::Cast(CastOp::PtrToInt), _) => operands[0].zext_or_trunc(width),
            (Op::ICmp(pred), Sort::Pointer(_)) => {
                let address = |pointer: &Int| pointer.zext_or_trunc(pointer.width() - 1);
                Int::bool(semantics::compare(pred, &address(&operands[0]), &address(&operands[1])))
            }
            (Op::Freeze, _) => operands[0].clone(),
            (_, sort) if sort.is_float() || op != Op::Select && self.rule.sorts[term.ty].is_float() => {
                let to = self.ty(term.ty);
                let bits = float_operation(op, self.ty(from), to, operands).expect(HAS_MEANING);
                let makes_nan = !semantics::only_moves_bits(op)
                    && matches!(to, Type::Float(kind) if semantics::is_nan(kind, &bits));
                if makes_nan && self.other_nan { Int::ones(width) } else { bits }
            }
            _ => semantics::integer_operation(op, width, operands).expect(HAS_MEANING),
        }
    }

    fn ty(&self, slot: Slot) -> Type {
        self.rule.sorts[slot].model(self.widths[slot])
    }

    /// A number in the rule that does not fit its type, and what becomes of it.
    fn wrapped_literal(&self) -> Option<(i64, Int)> {
        self.rule.literals().into_iter().find_map(|(literal, slot)| {
            let &Literal::Small(value) = literal else { return None };
            literal.wraps_at(self.widths[slot]).then(|| (value, literal.bits(slot, &self.widths)))
        })
    }

    fn show(&self, slot: Slot, bits: &Int) -> String {
        match (self.rule.sorts[slot], self.ty(slot)) {
            (Sort::Pointer(_), _) => {
                let address = bits.zext_or_trunc(bits.width() - 1).to_unsigned();
                let object = if bits.is_negative() { "B" } else { "A" };
                format!("ptr {address:#x} (into object {object})")
            }
            (_, Type::Float(_)) if self.rule.is_over_the_reals() => format!("{:?}", reals::to_host(bits)),
            (_, Type::Float(kind)) => {
                format!("{} {:?}, with the bits {:#x}", kind.name(), reals::to_host(bits), bits.to_unsigned())
            }
            _ => format!("{bits:?}"),
        }
    }
}

/// The total meaning of an operation from or to floats. A conversion to an integer that does not fit gives zero.
pub(super) fn float_operation(op: Op, from: Type, to: Type, operands: &[Int]) -> Option<Int> {
    let operands: SmallVec<[&Int; 3]> = operands.iter().collect();
    match semantics::apply(op, Flags::empty(), from, to, &operands)? {
        Outcome::Bits(bits) => Some(bits),
        _ => to.int_width().map(Int::zero),
    }
}

impl fmt::Display for Counterexample<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (case, rule) = (&self.case, self.case.rule);
        writeln!(out, "{}: the rule `{}` is false", rule.place(), rule.name)?;
        writeln!(out, "  {}", rule.text)?;
        if rule.text.contains('|') {
            writeln!(out, "  in alternative {}", rule.alternative + 1)?;
        }
        if rule.is_over_the_reals() {
            writeln!(out, "  over the reals")?;
        } else {
            writeln!(out, "  at width {}", rule.spell_widths(&case.widths))?;
        }
        for (variable, bits) in rule.variables.iter().zip(&case.inputs) {
            writeln!(out, "  {} = {}", variable.name, case.show(variable.ty, bits))?;
        }
        writeln!(out, "  left  = {}", case.show(rule.left.ty, &self.left))?;
        write!(out, "  right = {}", case.show(rule.left.ty, &self.right))?;
        case.wrapped_literal().map_or(Ok(()), |(value, wrapped)| {
            write!(
                out,
                "\n  note: {value} wraps to {wrapped:?} here; a guard on `(width ...)` can leave this width out"
            )
        })
    }
}
