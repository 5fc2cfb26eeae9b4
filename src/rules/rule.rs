//! A rule as data: typed terms, a guard, and what its widths must satisfy.

use std::sync::Arc;

use num_bigint::BigInt;
use rustc_apfloat::ieee::{Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::vocabulary;
use crate::facts::loose::LICENCES;
use crate::ir::{Flags, FloatKind, Int, IntPred, Op, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    /// The two sides have the same bits for every input, under the total meaning.
    Equal,
    /// Where the left side is neither poison nor undefined, it has the bits of the right side.
    Refine,
    /// The same, but for what the fast-math flags of the left side leave open.
    Relax,
    /// A law of the program's own functions, which is taken on trust.
    Assume,
}

impl Kind {
    pub const ALL: [Kind; 4] = [Kind::Equal, Kind::Refine, Kind::Relax, Kind::Assume];

    pub fn name(self) -> &'static str {
        match self {
            Kind::Equal => "equal",
            Kind::Refine => "refine",
            Kind::Relax => "relax",
            Kind::Assume => "assume",
        }
    }
}

/// A form with alternatives (`add|sub`) gives one rule for each, all with the same name and text.
/// So does each way to satisfy an `or` of guards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    pub name: SmolStr,
    /// The name of its file, without folder and extension.
    pub topic: SmolStr,
    pub kind: Kind,
    pub origin: Arc<str>,
    pub line: usize,
    pub column: usize,
    /// The form on one line, without comments.
    pub text: Arc<str>,
    /// Which of the form's alternatives this is.
    pub alternative: usize,
    pub left: Term,
    pub right: Term,
    /// All of these must hold.
    pub guard: Vec<Condition>,
    pub variables: Vec<Variable>,
    /// What each of the rule's types may be.
    pub sorts: Vec<Sort>,
    pub limits: Vec<Limit>,
    /// Whether the user asked that it never be checked.
    pub unchecked: bool,
    /// The rule that this is a special case of, and that is checked in its place.
    pub instance_of: Option<Arc<Rule>>,
}

/// One of a rule's types, as an index into [`Rule::sorts`].
pub type Slot = usize;

/// The number of bits in each of a rule's types.
pub type Widths = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Term {
    pub ty: Slot,
    pub head: Head,
    pub operands: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Head {
    /// An index into [`Rule::variables`].
    Variable(usize),
    Literal(Literal),
    Op(Op, Flags),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Literal {
    Small(i64),
    Big(Box<BigInt>),
    MinSigned,
    MaxSigned,
    WidthOf(Slot),
    /// The bits of a `double`.
    Float(u64),
    /// The last operand of a call: the function's name, and the variable that stands for the call's
    /// result when the rule is checked.
    Callee(SmolStr, usize),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    pub name: SmolStr,
    pub ty: Slot,
    /// Whether it matches only constant numbers.
    pub constant: bool,
    /// Whether `known` asks about it.
    pub known: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Condition {
    pub term: Term,
    /// Whether known bits and ranges decide it. If not, its variables are constants.
    pub by_facts: bool,
    /// If there are any, the term is a float in one of these classes, as `nofpclass` numbers them.
    pub classes: Option<u16>,
    /// As it was written.
    pub text: SmolStr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    /// Only passed through `select`.
    Any,
    /// An integer, or a pointer of which only the address is looked at.
    Comparable,
    Int,
    Float,
    /// A pointer whose index type is this slot.
    Pointer(Slot),
    Exactly(Type),
}

/// What the operators in a rule ask of its widths.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Limit {
    Narrower(Slot, Slot),
    NoWider(Slot, Slot),
    AsWide(Slot, Slot),
    Between(Slot, u32, u32),
    WholeBytePairs(Slot),
}

/// The formats that rules about floats are checked at, and so fire on.
pub const FLOATS: [FloatKind; 3] = [FloatKind::Half, FloatKind::Float, FloatKind::Double];

impl Sort {
    pub fn admits(self, ty: Type) -> bool {
        match self {
            Sort::Any => true,
            Sort::Comparable => ty.is_int() || ty.is_ptr(),
            Sort::Int => ty.is_int(),
            Sort::Float => matches!(ty, Type::Float(kind) if FLOATS.contains(&kind)),
            Sort::Pointer(_) => ty.is_ptr(),
            Sort::Exactly(exact) => ty == exact,
        }
    }

    /// The type that stands for this sort, at this width, when a rule is checked.
    pub fn model(self, width: u32) -> Type {
        let format = FLOATS.into_iter().find(|kind| self.is_float() && kind.bits() == width);
        format.map_or(Type::Int(width), Type::Float)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Sort::Float | Sort::Exactly(Type::Float(_)))
    }
}

/// The fast-math flags that let an operation round otherwise.
pub const ROUNDING_LICENCES: Flags = LICENCES.difference(Flags::NSZ);

impl Literal {
    pub fn float(value: f64) -> Literal {
        Literal::Float(value.to_bits())
    }

    /// The bits of this literal in the type `ty`. Integers wrap.
    pub fn bits(&self, ty: Slot, widths: &[u32]) -> Int {
        let width = widths[ty];
        match self {
            Literal::Small(value) => Int::signed(width, *value),
            Literal::Big(value) => Int::from_signed(width, value),
            Literal::MinSigned => Int::signed_min(width),
            Literal::MaxSigned => Int::signed_max(width),
            Literal::WidthOf(slot) => Int::new(width, widths[*slot].into()),
            Literal::Callee(..) => Int::zero(width),
            Literal::Float(bits) => {
                let double = Double::from_bits((*bits).into());
                let bits = match width {
                    16 => Half::to_bits(double.convert(&mut false).value),
                    32 => Single::to_bits(double.convert(&mut false).value),
                    _ => double.to_bits(),
                };
                Int::new(width, bits as u64)
            }
        }
    }

    /// Whether it is a number that this many bits hold in neither reading.
    pub fn wraps_at(&self, width: u32) -> bool {
        let number = match self {
            Literal::Small(value) => &BigInt::from(*value),
            Literal::Big(value) => value,
            _ => return false,
        };
        let bits = Int::from_signed(width, number);
        bits.to_signed() != *number && BigInt::from(bits.to_unsigned()) != *number
    }
}

impl Term {
    /// Calls `visit` on this term and all beneath it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Term)) {
        visit(self);
        self.operands.iter().for_each(|operand| operand.walk(visit));
    }

    /// Calls `edit` on this term, and then on all that is beneath it.
    pub fn change(&mut self, edit: &mut impl FnMut(&mut Term)) {
        edit(self);
        self.operands.iter_mut().for_each(|operand| operand.change(edit));
    }

    /// Whether this term, or any beneath it, passes `test`.
    pub fn any(&self, test: &impl Fn(&Term) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }

    pub fn op(&self) -> Option<Op> {
        if let Head::Op(op, _) = self.head { Some(op) } else { None }
    }

    pub fn flags(&self) -> Flags {
        if let Head::Op(_, flags) = self.head { flags } else { Flags::empty() }
    }

    pub fn has(&self, op: Op) -> bool {
        self.any(&|term| term.op() == Some(op))
    }

    pub fn mentions(&self, variable: usize) -> bool {
        self.any(&|term| term.head == Head::Variable(variable))
    }

    /// Of a call: the function's name, the variable for its result, and its arguments.
    pub fn as_call(&self) -> Option<(&str, usize, &[Term])> {
        let (Term { head: Head::Literal(Literal::Callee(name, result)), .. }, arguments) =
            self.operands.split_last()?
        else {
            return None;
        };
        Some((name, *result, arguments))
    }

    pub fn size(&self) -> usize {
        1 + self.operands.iter().map(Term::size).sum::<usize>()
    }

    /// The number of operators on the longest path.
    pub fn depth(&self) -> usize {
        self.operands.iter().map(|operand| operand.depth() + 1).max().unwrap_or(0)
    }

    /// Whether this term is poison whenever the variable is.
    fn is_strict_in(&self, variable: usize) -> bool {
        let Head::Op(op, _) = self.head else { return self.head == Head::Variable(variable) };
        self.operands.iter().enumerate().any(|(at, operand)| op.passes_poison(at) && operand.is_strict_in(variable))
    }

    /// Whether this is a cast that changes nothing at these widths, and so stands for its operand.
    pub fn is_idle_cast(&self, widths: &[u32]) -> bool {
        use crate::ir::CastOp::*;
        matches!(self.head, Head::Op(Op::Cast(Trunc | ZExt | SExt), _))
            && widths[self.ty] == widths[self.operands[0].ty]
    }
}

impl Condition {
    /// If this is `(known (PRED ?a ?b))` for an order: the predicate and the two variables.
    pub fn as_order(&self) -> Option<(IntPred, usize, usize)> {
        let (Head::Op(Op::ICmp(pred), _), [a, b]) = (&self.term.head, &self.term.operands[..]) else { return None };
        let (Head::Variable(a), Head::Variable(b)) = (&a.head, &b.head) else { return None };
        (self.by_facts && !pred.is_equality()).then_some((*pred, *a, *b))
    }
}

impl Rule {
    /// Whether the variable matches only what some bit or bound is known of. An order needs none.
    pub fn needs_facts_of(&self, variable: usize) -> bool {
        let is_ordered =
            self.guard.iter().filter_map(Condition::as_order).any(|(_, a, b)| a == variable || b == variable);
        self.variables[variable].known && !is_ordered
    }

    pub fn asks_facts(&self) -> bool {
        self.guard.iter().any(|condition| condition.by_facts)
    }

    /// The facts at an instruction say nothing of a poison operand, which a `select` may ignore.
    pub fn asks_only_of_strict_operands(&self) -> bool {
        let is_sure = |(index, variable): (usize, &Variable)| {
            !variable.known || variable.constant || self.left.is_strict_in(index)
        };
        self.variables.iter().enumerate().all(is_sure)
    }

    /// Calls `visit` on each term of both sides and of the guard.
    pub fn walk<'a>(&'a self, mut visit: impl FnMut(&'a Term)) {
        let guard = self.guard.iter().map(|condition| &condition.term);
        [&self.left, &self.right].into_iter().chain(guard).for_each(|side| side.walk(&mut visit));
    }

    pub fn literals(&self) -> Vec<(&Literal, Slot)> {
        let mut literals = Vec::new();
        self.walk(|term| {
            if let Head::Literal(literal) = &term.head {
                literals.push((literal, term.ty));
            }
        });
        literals
    }

    /// Each different call.
    pub fn calls(&self) -> Vec<&Term> {
        let mut calls: Vec<&Term> = Vec::new();
        self.walk(|term| {
            if term.as_call().is_some() && !calls.contains(&term) {
                calls.push(term);
            }
        });
        calls
    }

    /// Only a callee has this sort.
    pub fn has_calls(&self) -> bool {
        self.sorts.contains(&Sort::Exactly(Type::PTR))
    }

    /// Whether the right side may give any NaN where the left gives one. Arithmetic may pass on that
    /// of an operand, with either sign, and without a `bitcast` the right side has no others.
    pub fn may_choose_a_nan(&self) -> bool {
        self.kind != Kind::Equal
            && self.left.op().is_some_and(|op| !crate::semantics::only_moves_bits(op))
            && !self.right.has(Op::Cast(crate::ir::CastOp::Bitcast))
    }

    pub fn has_floats(&self) -> bool {
        self.sorts.iter().any(|sort| sort.is_float())
    }

    /// Whether its floats are checked as real numbers, since it may change how they are rounded.
    pub fn is_over_the_reals(&self) -> bool {
        self.kind == Kind::Relax && self.left.any(&|term| term.flags().intersects(ROUNDING_LICENCES))
    }

    /// Whether it picks one of several results that LLVM allows: a NaN, a zero's sign, a rounding, or
    /// what a `freeze` or a call makes of poison. That is no equality, and holds only once it is made.
    /// What is known of floats is known at instructions alone, so a rule that asks about them counts too.
    pub fn is_a_choice(&self) -> bool {
        let hides_poison = |term: &Term| matches!(term.op(), Some(Op::Freeze | Op::Call));
        self.has_floats() && self.kind != Kind::Equal
            || self.variables.iter().any(|variable| variable.known && self.sorts[variable.ty].is_float())
            || self.left.any(&hides_poison)
            || self.right.any(&hides_poison)
    }

    /// A term as it could be written in this rule, without its types.
    pub fn spell(&self, term: &Term) -> String {
        match &term.head {
            Head::Variable(index) => self.variables[*index].name.to_string(),
            Head::Literal(literal) => vocabulary::spell_literal(literal, self.sorts[term.ty]),
            Head::Op(op, flags) => {
                let mut operands: Vec<String> = term.operands.iter().map(|operand| self.spell(operand)).collect();
                operands.rotate_right(usize::from(*op == Op::Call));
                format!("({} {})", vocabulary::spell_operator(*op, *flags), operands.join(" "))
            }
        }
    }

    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.origin, self.line, self.column)
    }

    /// The widths that stand for `types` when the rule is checked.
    pub fn widths(&self, types: &[Type]) -> Widths {
        let width = |ty: Type| match ty {
            Type::Int(width) => width,
            Type::Float(kind) => kind.bits(),
            _ => 64,
        };
        let modelled = |(sort, ty): (&Sort, &Type)| match *sort {
            // Above the address lies one bit of provenance.
            Sort::Pointer(index) => width(types[index]) + 1,
            _ => width(*ty),
        };
        let mut widths = Widths::new();
        self.sorts.iter().zip(types).for_each(|pair| widths.push(modelled(pair)));
        widths
    }

    /// Whether both sides are well-formed at these widths.
    pub fn allows(&self, widths: &[u32]) -> bool {
        self.limits.iter().all(|limit| match *limit {
            Limit::Narrower(a, b) => widths[a] < widths[b],
            Limit::NoWider(a, b) => widths[a] <= widths[b],
            Limit::AsWide(a, b) => widths[a] == widths[b],
            Limit::Between(slot, least, most) => (least..=most).contains(&widths[slot]),
            Limit::WholeBytePairs(slot) => widths[slot].is_multiple_of(16),
        })
    }
}
