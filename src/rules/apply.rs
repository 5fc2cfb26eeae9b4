//! Judges a candidate match (types, literals, guard), and builds its right side.

use smallvec::SmallVec;

use super::rule::{Condition, Head, Literal, Rule, Sort, Term, Widths};
use super::{Builder, RuleId, Terms};
use crate::facts::Facts;
use crate::ir::{Constant, Context, Flags, Int, Op, Type};
use crate::semantics::integer_operation;

/// A rule that applies, with what its variables and types stand for.
#[derive(Clone, Debug)]
pub struct Match<Id> {
    pub rule: RuleId,
    /// For each variable its term, and its value if that is an integer constant.
    bindings: SmallVec<[(Id, Option<Int>); 4]>,
    types: SmallVec<[Type; 4]>,
    pub(super) widths: Widths,
}

/// The literals of a left side and what stands in their place. They wait until all widths are known.
type Literals<'r, Id> = SmallVec<[(&'r Term, &'r Literal, Id); 4]>;

/// Whether the type of this operand does not follow from the result's and the other operands'.
fn has_own_type(op: Op, operand: usize) -> bool {
    match op {
        Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select => operand == 0,
        Op::Intrinsic(intrinsic) => operand == 0 && intrinsic.checked_op().is_some(),
        Op::Gep => operand == 1,
        _ => false,
    }
}

impl<Id: Copy + Eq> Match<Id> {
    pub(super) fn of(rule: RuleId) -> Self {
        Match { rule, bindings: SmallVec::new(), types: SmallVec::new(), widths: Widths::new() }
    }

    /// Fills in the match, or gives up at the first thing that does not fit.
    pub(super) fn judge<T: Terms<Id = Id>>(&mut self, rule: &Rule, terms: &T, ty: Type, mut ids: &[Id]) -> bool {
        if !rule.sorts[rule.left.ty].admits(ty) {
            return false;
        }
        for sort in &rule.sorts {
            self.types.push(if let Sort::Exactly(ty) = sort { *ty } else { Type::Void });
        }
        self.types[rule.left.ty] = ty;
        let mut literals = Literals::new();
        if !self.bind_operands(rule, &rule.left, terms, &mut ids, &mut literals) {
            return false;
        }
        self.widths = rule.widths(&self.types);
        let is_literal = |&(term, literal, id): &(&Term, &Literal, Id)| {
            terms.constant(id).is_some_and(|constant| *constant == self.literal(term, literal))
        };
        let holds = |condition @ Condition { term, by_facts }: &Condition| {
            let value = if *by_facts { self.facts(term, terms).and_then(Facts::as_constant) } else { self.value(term) };
            let is_in_order =
                |(pred, a, b): (_, usize, usize)| terms.are_in_order(pred, self.bindings[a].0, self.bindings[b].0);
            value.map_or_else(|| condition.as_order().is_some_and(is_in_order), |value| value.is_one())
        };
        rule.allows(&self.widths)
            && literals.iter().all(is_literal)
            && rule.guard.iter().all(holds)
            && self.has_plain_pointers(rule, terms.context())
    }

    fn bind_operands<'r, T: Terms<Id = Id>>(
        &mut self,
        rule: &Rule,
        parent: &'r Term,
        terms: &T,
        ids: &mut &[Id],
        literals: &mut Literals<'r, Id>,
    ) -> bool {
        let Head::Op(op, _) = parent.head else { return true };
        for (position, term) in parent.operands.iter().enumerate() {
            let id = *ids.split_off_first().expect("there is an id for each term");
            if has_own_type(op, position) && !self.bind_type(rule, term, terms.ty(id)) {
                return false;
            }
            match &term.head {
                Head::Variable(index) if !self.bind_variable(rule, *index, terms, id) => return false,
                Head::Op(..) if !self.bind_operands(rule, term, terms, ids, literals) => return false,
                Head::Literal(literal) => literals.push((term, literal, id)),
                _ => {}
            }
        }
        true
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

    /// The value of a term, if it is all integers and its variables are constants.
    fn value(&self, term: &Term) -> Option<Int> {
        match &term.head {
            Head::Variable(index) => self.bindings[*index].1.clone(),
            Head::Literal(literal) => self.types[term.ty].is_int().then(|| literal.bits(term.ty, &self.widths)),
            Head::Op(op, _) => {
                let mut operands: SmallVec<[Int; 3]> = SmallVec::new();
                for operand in &term.operands {
                    operands.push(self.value(operand)?);
                }
                integer_operation(*op, self.widths[term.ty], &operands)
            }
        }
    }

    /// `None` if nothing is known of some variable.
    fn facts<T: Terms<Id = Id>>(&self, term: &Term, terms: &T) -> Option<Facts> {
        match &term.head {
            Head::Variable(index) => match &self.bindings[*index] {
                (_, Some(value)) => Some(Facts::constant(value)),
                (id, None) => Some(terms.facts(*id)).filter(|facts| !facts.is_unknown()),
            },
            Head::Literal(literal) => Some(Facts::constant(&literal.bits(term.ty, &self.widths))),
            Head::Op(..) if term.is_idle_cast(&self.widths) => self.facts(&term.operands[0], terms),
            Head::Op(op, _) => {
                let mut operands = [Facts::unknown(0); 3];
                for (facts, operand) in operands.iter_mut().zip(&term.operands) {
                    *facts = self.facts(operand, terms)?;
                }
                Some(Facts::transfer(*op, Flags::empty(), self.widths[term.ty], &operands[..term.operands.len()]))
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
        let ty = self.types[term.ty];
        match &term.head {
            Head::Variable(index) if let (id, None) = self.bindings[*index] => builder.term(id),
            Head::Variable(index) if !ty.is_int() => builder.term(self.bindings[*index].0),
            Head::Literal(literal) => builder.constant(ty, self.literal(term, literal)),
            _ if term.is_idle_cast(&self.widths) => self.build(&term.operands[0], builder),
            _ if let Some(value) = ty.is_int().then(|| self.value(term)).flatten() => {
                builder.constant(ty, Constant::Int(value))
            }
            Head::Variable(_) => unreachable!("a variable is a term or an integer"),
            Head::Op(op, _) => {
                let mut operands = [self.build(&term.operands[0], builder); 3];
                for (built, operand) in operands.iter_mut().zip(&term.operands).skip(1) {
                    *built = self.build(operand, builder);
                }
                builder.node(*op, ty, &operands[..term.operands.len()])
            }
        }
    }
}
