//! Judges a candidate match (types, literals, guard), and builds its right side.

use smallvec::SmallVec;

use super::meaning::integer_operation;
use super::rule::{Head, Literal, Rule, Sort, Term, Widths};
use super::{Builder, RuleId, Terms};
use crate::facts::Facts;
use crate::ir::{Constant, Context, Flags, Int, Type};

/// A rule that applies, with what its variables and types stand for.
#[derive(Clone, Debug)]
pub struct Match<Id> {
    pub rule: RuleId,
    /// For each variable its term, and its value if that is an integer constant.
    bindings: SmallVec<[(Id, Option<Int>); 4]>,
    types: SmallVec<[Type; 4]>,
    pub(super) widths: Widths,
}

/// A part of the right side. Constants stay unbuilt, so that operations on them can be folded.
enum Built<Out> {
    Int(Int),
    Term(Out),
}

impl<Id: Copy + Eq> Match<Id> {
    pub(super) fn new<T: Terms<Id = Id>>(id: RuleId, rule: &Rule, terms: &T, ty: Type, ids: &[Id]) -> Option<Self> {
        let exact = |sort: &Sort| if let Sort::Exactly(ty) = sort { *ty } else { Type::Void };
        let types = rule.sorts.iter().map(exact).collect();
        let mut found = Match { rule: id, bindings: SmallVec::new(), types, widths: Widths::new() };
        let mut literals: SmallVec<[(&Term, &Literal, Id); 4]> = SmallVec::new();
        let mut fits = found.bind_type(rule, &rule.left, ty);
        let mut ids = ids.iter();
        for operand in &rule.left.operands {
            operand.walk(&mut |term| {
                let id = *ids.next().expect("there is an id for each term");
                fits = fits && found.bind_type(rule, term, terms.ty(id));
                match &term.head {
                    Head::Variable(index) => fits = fits && found.bind_variable(rule, *index, terms, id),
                    Head::Literal(literal) => literals.push((term, literal, id)),
                    Head::Op(..) => {}
                }
            });
        }
        if !fits || !found.has_plain_pointers(rule, terms.context()) {
            return None;
        }
        found.widths = rule.widths(&found.types);
        let is_literal = |&(term, literal, id): &(&Term, &Literal, Id)| {
            terms.constant(id).is_some_and(|constant| *constant == found.literal(term, literal))
        };
        let holds = rule.allows(&found.widths)
            && literals.iter().all(is_literal)
            && rule.guard.iter().all(|condition| {
                let term = &condition.term;
                let value = if condition.by_facts { found.facts(term, terms).as_constant() } else { found.value(term) };
                value.is_some_and(|value| value.is_one())
            });
        holds.then_some(found)
    }

    /// Whether the rule's index type is as wide as its pointer's addresses, and as their offsets.
    fn has_plain_pointers(&self, rule: &Rule, context: &Context) -> bool {
        rule.sorts.iter().zip(&self.types).all(|pair| {
            let (&Sort::Pointer(index), &Type::Ptr(space)) = pair else { return true };
            let layout = context.layout.pointer(space);
            layout.bits == layout.index_bits && self.types[index] == Type::Int(layout.bits)
        })
    }

    fn bind_type(&mut self, rule: &Rule, term: &Term, ty: Type) -> bool {
        if self.types[term.ty] == Type::Void && rule.sorts[term.ty].admits(ty) {
            self.types[term.ty] = ty;
        }
        self.types[term.ty] == ty
    }

    /// Variables are numbered in the order in which they are met.
    fn bind_variable<T: Terms<Id = Id>>(&mut self, rule: &Rule, index: usize, terms: &T, id: Id) -> bool {
        if let Some((first, _)) = self.bindings.get(index) {
            return terms.same(*first, id);
        }
        let value = terms.constant(id).and_then(Constant::as_int);
        self.bindings.push((id, value.cloned()));
        value.is_some() || !rule.variables[index].constant
    }

    /// The value of a term whose variables are constants.
    fn value(&self, term: &Term) -> Option<Int> {
        match &term.head {
            Head::Variable(index) => self.bindings[*index].1.clone(),
            Head::Literal(literal) => Some(literal.bits(term.ty, &self.widths)),
            Head::Op(op, _) => {
                let mut operands: SmallVec<[Int; 3]> = SmallVec::new();
                for operand in &term.operands {
                    operands.push(self.value(operand)?);
                }
                integer_operation(*op, self.widths[term.ty], &operands)
            }
        }
    }

    fn facts<T: Terms<Id = Id>>(&self, term: &Term, terms: &T) -> Facts {
        match &term.head {
            Head::Variable(index) => match &self.bindings[*index] {
                (_, Some(value)) => Facts::constant(value),
                (id, None) => terms.facts(*id),
            },
            Head::Literal(literal) => Facts::constant(&literal.bits(term.ty, &self.widths)),
            Head::Op(..) if term.is_idle_cast(&self.widths) => self.facts(&term.operands[0], terms),
            Head::Op(op, _) => {
                let operands: SmallVec<[Facts; 3]> = term.operands.iter().map(|it| self.facts(it, terms)).collect();
                Facts::transfer(*op, Flags::empty(), self.widths[term.ty], &operands)
            }
        }
    }

    fn literal(&self, term: &Term, literal: &Literal) -> Constant {
        match self.types[term.ty] {
            Type::Int(_) => Constant::Int(literal.bits(term.ty, &self.widths)),
            Type::Float(_) => Constant::Float(literal.bits(term.ty, &self.widths)),
            _ => Constant::Zero,
        }
    }

    pub(super) fn build<B: Builder<Id>>(&self, term: &Term, builder: &mut B) -> B::Out {
        let built = self.fold(term, builder);
        finish(built, builder)
    }

    fn fold<B: Builder<Id>>(&self, term: &Term, builder: &mut B) -> Built<B::Out> {
        let ty = self.types[term.ty];
        match &term.head {
            Head::Variable(index) => match &self.bindings[*index] {
                (_, Some(value)) => Built::Int(value.clone()),
                (id, None) => Built::Term(builder.term(*id)),
            },
            Head::Literal(literal) => match self.literal(term, literal) {
                Constant::Int(value) => Built::Int(value),
                constant => Built::Term(builder.constant(ty, constant)),
            },
            Head::Op(..) if term.is_idle_cast(&self.widths) => self.fold(&term.operands[0], builder),
            Head::Op(op, _) => {
                let parts: SmallVec<[_; 3]> = term.operands.iter().map(|operand| self.fold(operand, builder)).collect();
                let constant = |part: &Built<_>| if let Built::Int(value) = part { Some(value.clone()) } else { None };
                let values: Option<SmallVec<[Int; 3]>> = parts.iter().map(constant).collect();
                if let Some(value) = values.and_then(|values| integer_operation(*op, ty.int_width()?, &values)) {
                    return Built::Int(value);
                }
                let operands: SmallVec<[_; 3]> = parts.into_iter().map(|part| finish(part, builder)).collect();
                Built::Term(builder.node(*op, ty, &operands))
            }
        }
    }
}

fn finish<Id, B: Builder<Id>>(built: Built<B::Out>, builder: &mut B) -> B::Out {
    match built {
        Built::Int(value) => builder.constant(Type::Int(value.width()), Constant::Int(value)),
        Built::Term(out) => out,
    }
}
