//! What a rule claims, worked out for one choice of widths and inputs.
//!
//! The right side and the guard have the total meaning, and so has the left side of an `equal`.
//! The left side of a `refine` has LLVM's, and where that is poison or undefined nothing is claimed.
//! No input needs to be poison: a left side that ignores a poison input ignores its bits too.

use std::fmt;

use smallvec::SmallVec;

use super::rule::{Head, Kind, Literal, Rule, Slot, Sort, Term, Widths};
use crate::ir::{CastOp, Flags, Int, Intrinsic, Op, Type};
use crate::semantics::{self, Outcome};

#[derive(Clone)]
pub struct Case<'a> {
    pub rule: &'a Rule,
    pub widths: Widths,
    /// The bits of each variable.
    pub inputs: Vec<Int>,
    /// LLVM does not say which NaN arithmetic gives. Here it is the quiet one with this sign.
    pub negative_nan: bool,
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
        if !rule.guard.iter().all(|condition| self.total(&condition.term).is_one()) {
            return Finding::NoClaim;
        }
        let left = match rule.kind {
            Kind::Equal => self.total(&rule.left),
            Kind::Refine if let Outcome::Bits(bits) = self.as_llvm(&rule.left) => bits,
            Kind::Refine => return Finding::NoClaim,
        };
        let right = self.total(&rule.right);
        if left == right { Finding::Holds } else { Finding::Differs(left, right) }
    }

    fn total(&self, term: &Term) -> Int {
        match &term.head {
            Head::Variable(index) => self.inputs[*index].clone(),
            Head::Literal(literal) => literal.bits(term.ty, &self.widths),
            Head::Op(op, _) => {
                let operands: SmallVec<[Int; 3]> = term.operands.iter().map(|it| self.total(it)).collect();
                self.operation(*op, term, &operands)
            }
        }
    }

    fn as_llvm(&self, term: &Term) -> Outcome {
        let Head::Op(op, flags) = term.head else { return Outcome::Bits(self.total(term)) };
        let mut operands: SmallVec<[Option<Int>; 3]> = SmallVec::new();
        for operand in &term.operands {
            operands.push(match self.as_llvm(operand) {
                Outcome::Bits(bits) => Some(bits),
                Outcome::Poison => None,
                Outcome::Undefined => return Outcome::Undefined,
            });
        }
        match semantics::evaluate(op, flags, self.ty(term.operands[0].ty), self.ty(term.ty), &operands) {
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
            (_, sort) if sort.is_float() => self.float_operation(op, self.ty(from), self.ty(term.ty), operands),
            _ => semantics::integer_operation(op, width, operands)
                .expect("the loader admits only operators with a meaning"),
        }
    }

    fn float_operation(&self, op: Op, from: Type, to: Type, operands: &[Int]) -> Int {
        let operands: SmallVec<[&Int; 2]> = operands.iter().collect();
        let Some(Outcome::Bits(bits)) = semantics::apply(op, Flags::empty(), from, to, &operands) else {
            unreachable!("a float operation without flags has a result")
        };
        let only_moves_bits = matches!(op, Op::FNeg | Op::Intrinsic(Intrinsic::FAbs | Intrinsic::CopySign));
        let makes_nan = !only_moves_bits && matches!(to, Type::Float(kind) if semantics::is_nan(kind, &bits));
        if makes_nan && self.negative_nan { bits.or(&Int::signed_min(bits.width())) } else { bits }
    }

    fn ty(&self, slot: Slot) -> Type {
        self.rule.sorts[slot].model(self.widths[slot])
    }

    /// A number in the rule that does not fit its type, and what becomes of it.
    fn wrapped_literal(&self) -> Option<(i64, Int)> {
        self.rule.literals().into_iter().find_map(|(literal, slot)| {
            let (&Literal::Small(value), bits) = (literal, literal.bits(slot, &self.widths)) else { return None };
            (bits.to_i64() != Some(value) && bits.to_u64() != Some(value as u64)).then_some((value, bits))
        })
    }

    fn show(&self, slot: Slot, bits: &Int) -> String {
        match (self.rule.sorts[slot], self.ty(slot)) {
            (Sort::Pointer(_), _) => {
                let address = bits.zext_or_trunc(bits.width() - 1).to_unsigned();
                let object = if bits.is_negative() { "B" } else { "A" };
                format!("ptr {address:#x} (into object {object})")
            }
            (_, Type::Float(kind)) => format!("{} with the bits {:#x}", kind.name(), bits.to_unsigned()),
            _ => format!("{bits:?}"),
        }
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
        writeln!(out, "  at width {}", rule.spell_widths(&case.widths))?;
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
