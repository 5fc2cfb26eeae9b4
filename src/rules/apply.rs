//! Judges a candidate match (types, literals, guard), and builds its right side.
//!
//! A rule speaks of scalars. On vectors it holds lane by lane, so its types are those of the lanes,
//! and every term has as many lanes as the root. Only the condition of a `select` may be a scalar.

use smallvec::{SmallVec, smallvec};

use super::rule::{Condition, Head, Literal, Rule, Sort, Term, Widths};
use super::{Builder, RuleId, Terms, meaning};
use crate::facts::{Facts, Floats, outcomes::Outcomes};
use crate::ir::{Constant, Context, Flags, GlobalId, Int, Op, Type};
use crate::semantics::{float_class, integer_operation, lane_count};

/// A rule that applies, with what its variables and types stand for.
#[derive(Clone, Debug)]
pub struct Match<Id> {
    pub rule: RuleId,
    /// `None` only for the result of a call.
    bindings: SmallVec<[Option<Binding<Id>>; 4]>,
    types: SmallVec<[Type; 4]>,
    /// On vectors, each of `types` with its lanes.
    vectors: Vec<Type>,
    callees: Vec<(usize, GlobalId)>,
    pub(super) widths: Widths,
}

#[derive(Clone, Debug)]
struct Binding<Id> {
    id: Id,
    /// The bits of a constant number, or of each lane of its splat.
    value: Option<Int>,
    is_vector: bool,
}

/// Why a rule does not apply.
#[derive(Clone, Copy, Debug)]
pub enum Mismatch<'r> {
    /// Another operator or constant stands there.
    Shape(&'r Term),
    /// These flags are missing.
    Flags(&'r Term, Flags),
    /// A variable would have to stand for two values.
    Repeated(&'r Term),
    NotConstant(&'r Term),
    Type(&'r Term),
    /// The module declares no such function.
    Callee(&'r Term),
    /// The right side or the guard is ill-formed at these types.
    Widths,
    Guard(&'r Condition),
    /// The quick check fails at these widths, or they are too great for it.
    Untested,
    Steps,
}

/// The literals of a left side and what stands in their place. They wait until all widths are known.
type Literals<'r, Id> = SmallVec<[(&'r Term, &'r Literal, Id); 4]>;

/// Whether the type of this operand does not follow from the result's and the other operands'.
fn has_own_type(op: Op, operand: usize) -> bool {
    match op {
        Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::Select => operand == 0,
        Op::Intrinsic(intrinsic) => {
            operand == 0 && (intrinsic.checked_op().is_some() || intrinsic.is_three_way_compare())
        }
        Op::Gep => operand == 1,
        Op::Call => true,
        _ => false,
    }
}

fn require(holds: bool, mismatch: Mismatch) -> Result<(), Mismatch> {
    if holds { Ok(()) } else { Err(mismatch) }
}

/// What one pass over a left side needs.
struct Pass<'r, 'a, T: Terms> {
    rule: &'r Rule,
    terms: &'a T,
    ids: &'a [T::Id],
    literals: Literals<'r, T::Id>,
}

impl<Id: Copy + Eq> Match<Id> {
    pub(super) fn of(rule: RuleId) -> Self {
        let (bindings, types, vectors, callees, widths) = Default::default();
        Match { rule, bindings, types, vectors, callees, widths }
    }

    /// What a variable stands for.
    pub fn variable(&self, index: usize) -> Option<Id> {
        self.bindings[index].as_ref().map(|binding| binding.id)
    }

    fn binding(&self, index: usize) -> &Binding<Id> {
        self.bindings[index].as_ref().expect("each variable is on the left side")
    }

    /// Fills in the match, or gives up at the first thing that does not fit.
    pub(super) fn judge<'r, T: Terms<Id = Id>>(
        &mut self,
        rule: &'r Rule,
        terms: &T,
        ty: Type,
        ids: &[Id],
    ) -> Result<(), Mismatch<'r>> {
        let ctx = terms.context();
        // A function is not applied lane by lane.
        let has_calls = rule.has_calls();
        let lanes = ctx.types.lanes(ty).filter(|_| !has_calls && lane_count(ctx, ty).is_some());
        for sort in &rule.sorts {
            self.types.push(if let Sort::Exactly(ty) = sort { *ty } else { Type::Void });
        }
        self.bind_type(rule, &rule.left, if lanes.is_some() { ctx.types.scalar(ty) } else { ty })?;
        self.bindings = smallvec![None; rule.variables.len()];
        let mut pass = Pass { rule, terms, ids, literals: Literals::new() };
        self.bind_operands(&mut pass, &rule.left, lanes)?;
        if has_calls {
            self.bind_callees(rule, ctx)?;
        }
        self.widths = rule.widths(&self.types);
        for &(term, literal, id) in &pass.literals {
            require(terms.constant(id) == Some(&self.literal(term, literal)), Mismatch::Shape(term))?;
        }
        require(rule.allows(&self.widths) && self.has_plain_pointers(rule, ctx, lanes.is_some()), Mismatch::Widths)?;
        for condition in &rule.guard {
            require(self.holds(condition, terms) == Some(true), Mismatch::Guard(condition))?;
        }
        if lanes.is_some() {
            self.vectors = self.types.iter().map(|&lane| ctx.types.shaped_like(ty, lane)).collect();
            require(self.has_its_lanes(&rule.right, true), Mismatch::Widths)?;
        }
        Ok(())
    }

    fn bind_operands<'r, T: Terms<Id = Id>>(
        &mut self,
        pass: &mut Pass<'r, '_, T>,
        parent: &'r Term,
        lanes: Option<(u32, bool)>,
    ) -> Result<(), Mismatch<'r>> {
        let Head::Op(op, _) = parent.head else { return Ok(()) };
        for (position, term) in parent.operands.iter().enumerate() {
            let id = *pass.ids.split_off_first().expect("there is an id for each term");
            let mut lanes = lanes;
            if has_own_type(op, position) {
                let (types, ty) = (&pass.terms.context().types, pass.terms.ty(id));
                lanes = lanes.filter(|_| op != Op::Select || ty != Type::BOOL);
                require(lanes.is_none() || lanes == types.lanes(ty), Mismatch::Type(term))?;
                self.bind_type(pass.rule, term, if lanes.is_some() { types.scalar(ty) } else { ty })?;
            }
            match &term.head {
                &Head::Variable(index) if let Some(first) = &self.bindings[index] => {
                    require(pass.terms.same(first.id, id), Mismatch::Repeated(term))?;
                }
                &Head::Variable(index) => {
                    let value = match (pass.terms.constant(id), self.types[term.ty]) {
                        (Some(Constant::Int(bits)), Type::Int(_)) => Some(bits.clone()),
                        (Some(Constant::Float(bits)), Type::Float(_)) => Some(bits.clone()),
                        _ => None,
                    };
                    require(value.is_some() || !pass.rule.variables[index].constant, Mismatch::NotConstant(term))?;
                    self.bindings[index] = Some(Binding { id, value, is_vector: lanes.is_some() });
                }
                Head::Op(..) => self.bind_operands(pass, term, lanes)?,
                Head::Literal(literal) => pass.literals.push((term, literal, id)),
            }
        }
        Ok(())
    }

    fn bind_type<'r>(&mut self, rule: &Rule, term: &'r Term, ty: Type) -> Result<(), Mismatch<'r>> {
        if self.types[term.ty] == Type::Void && rule.sorts[term.ty].admits(ty) {
            self.types[term.ty] = ty;
        }
        require(self.types[term.ty] == ty, Mismatch::Type(term))
    }

    /// Each call has the types that its function is declared with.
    fn bind_callees<'r>(&mut self, rule: &'r Rule, ctx: &Context) -> Result<(), Mismatch<'r>> {
        for call in rule.calls() {
            let Some((name, result, arguments)) = call.as_call() else { continue };
            let &id = ctx.global_ids.get(name).ok_or(Mismatch::Callee(call))?;
            let fits = |it: &&crate::ir::Signature| !it.variadic && it.params.len() == arguments.len();
            let signature = ctx.globals[id].signature().filter(fits).ok_or(Mismatch::Callee(call))?;
            for (term, &ty) in arguments.iter().zip(&signature.params).chain([(call, &signature.result)]) {
                self.bind_type(rule, term, ty)?;
            }
            self.callees.push((result, id));
        }
        Ok(())
    }

    /// Whether the rule's index type is as wide as its pointer's addresses, and as their offsets.
    fn has_plain_pointers(&self, rule: &Rule, context: &Context, is_vector: bool) -> bool {
        rule.sorts.iter().zip(&self.types).all(|pair| {
            let (&Sort::Pointer(index), &Type::Ptr(space)) = pair else { return true };
            let layout = context.layout.pointer(space);
            !is_vector && layout.bits == layout.index_bits && self.types[index] == Type::Int(layout.bits)
        })
    }

    /// Whether an operand is a vector, where its operation is one. A condition need not be.
    fn has_vector_operand(&self, term: &Term, position: usize) -> bool {
        let is_scalar = |term: &Term| matches!(term.head, Head::Variable(index) if matches!(self.binding(index), Binding { value: None, is_vector: false, .. }));
        term.op() != Some(Op::Select) || position > 0 || !term.operands[0].any(&is_scalar)
    }

    /// Whether `term` can be built as a vector, or else as a scalar. A constant can be either.
    fn has_its_lanes(&self, term: &Term, is_vector: bool) -> bool {
        if let Head::Variable(index) = term.head {
            return self.binding(index).value.is_some() || self.binding(index).is_vector == is_vector;
        }
        let fits = |(at, operand)| self.has_its_lanes(operand, is_vector && self.has_vector_operand(term, at));
        term.operands.iter().enumerate().all(fits)
    }

    fn holds<T: Terms<Id = Id>>(&self, condition: &Condition, terms: &T) -> Option<bool> {
        let term = &condition.term;
        Some(match (condition.classes, condition.by_facts) {
            (Some(classes), _) => self.floats(term, terms)?.is_within(classes),
            (None, true) => match self.facts(term, terms).and_then(Facts::as_constant) {
                Some(truth) => truth.is_one(),
                None => condition
                    .as_order()
                    .map(|(pred, a, b)| terms.are_in_order(pred, self.binding(a).id, self.binding(b).id))?,
            },
            (None, false) => self.value(term)?.is_one(),
        })
    }

    /// The value of a term, if it is all numbers and its variables are constants.
    fn value(&self, term: &Term) -> Option<Int> {
        let ty = self.types[term.ty];
        match &term.head {
            Head::Variable(index) => self.binding(*index).value.clone(),
            Head::Literal(literal) => {
                matches!(ty, Type::Int(_) | Type::Float(_)).then(|| literal.bits(term.ty, &self.widths))
            }
            Head::Op(op, _) => {
                let mut operands: SmallVec<[Int; 3]> = SmallVec::new();
                for operand in &term.operands {
                    operands.push(self.value(operand)?);
                }
                let from = self.types[term.operands[0].ty];
                if from.is_int() && ty.is_int() || *op == Op::Select {
                    return integer_operation(*op, self.widths[term.ty], &operands);
                }
                let result = meaning::float_operation(*op, from, ty, &operands)?;
                (is_portable(ty, &result) && operands.iter().all(|it| is_portable(from, it))).then_some(result)
            }
        }
    }

    /// `None` if nothing is known of some variable.
    fn facts<T: Terms<Id = Id>>(&self, term: &Term, terms: &T) -> Option<Facts> {
        match &term.head {
            _ if !self.types[term.ty].is_int() => None,
            Head::Variable(index) => match self.binding(*index) {
                Binding { value: Some(value), .. } => Some(Facts::constant(value)),
                Binding { id, .. } => Some(terms.facts(*id)).filter(|facts| !facts.is_unknown()),
            },
            Head::Literal(literal) => Some(Facts::constant(&literal.bits(term.ty, &self.widths))),
            Head::Op(..) if term.is_idle_cast(&self.widths) => self.facts(&term.operands[0], terms),
            Head::Op(Op::FCmp(pred), _) => {
                let (a, b) = (self.floats(&term.operands[0], terms)?, self.floats(&term.operands[1], terms)?);
                Some(Facts::constant(&Int::bool(Outcomes::from(Floats::relation(&a, &b)).answer((*pred).into())?)))
            }
            Head::Op(op, _) => {
                let mut operands = [Facts::unknown(0); 3];
                for (facts, operand) in operands.iter_mut().zip(&term.operands) {
                    *facts = self.facts(operand, terms)?;
                }
                Some(Facts::transfer(*op, Flags::empty(), self.widths[term.ty], &operands[..term.operands.len()]))
            }
        }
    }

    fn floats<T: Terms<Id = Id>>(&self, term: &Term, terms: &T) -> Option<Floats> {
        let Type::Float(kind) = self.types[term.ty] else { return None };
        match term.head {
            _ if let Some(bits) = self.value(term) => Floats::constant(kind, &bits),
            Head::Op(op, _) => {
                let operands: Option<Vec<Floats>> = term.operands.iter().map(|it| self.floats(it, terms)).collect();
                Floats::transfer(op, Flags::empty(), kind, &operands?)
            }
            Head::Variable(index) => terms.floats(self.binding(index).id),
            Head::Literal(_) => None,
        }
    }

    fn literal(&self, term: &Term, literal: &Literal) -> Constant {
        match (literal, self.types[term.ty]) {
            (Literal::Callee(_, call), _) => {
                Constant::Global(self.callees.iter().find(|it| it.0 == *call).expect("each callee was found").1)
            }
            (_, Type::Int(_)) => Constant::Int(literal.bits(term.ty, &self.widths)),
            (_, Type::Float(_)) => Constant::Float(literal.bits(term.ty, &self.widths)),
            _ => Constant::Zero,
        }
    }

    pub(super) fn build<B: Builder<Id>>(&self, term: &Term, builder: &mut B) -> B::Out {
        self.build_shaped(term, !self.vectors.is_empty(), builder)
    }

    fn build_shaped<B: Builder<Id>>(&self, term: &Term, is_vector: bool, builder: &mut B) -> B::Out {
        let lane = self.types[term.ty];
        let ty = if is_vector { self.vectors[term.ty] } else { lane };
        match &term.head {
            Head::Variable(index) => match self.binding(*index) {
                Binding { id, value: None, .. } => builder.term(*id),
                Binding { value: Some(bits), .. } if lane.is_int() => builder.constant(ty, Constant::Int(bits.clone())),
                Binding { value: Some(bits), .. } => builder.constant(ty, Constant::Float(bits.clone())),
            },
            Head::Literal(literal) => builder.constant(ty, self.literal(term, literal)),
            _ if term.is_idle_cast(&self.widths) => self.build_shaped(&term.operands[0], is_vector, builder),
            _ if let Some(value) = lane.is_int().then(|| self.value(term)).flatten() => {
                builder.constant(ty, Constant::Int(value))
            }
            Head::Op(op, _) => {
                let mut operands: SmallVec<[B::Out; 3]> = SmallVec::new();
                for (at, operand) in term.operands.iter().enumerate() {
                    operands.push(self.build_shaped(operand, is_vector && self.has_vector_operand(term, at), builder));
                }
                builder.node(*op, ty, &operands)
            }
        }
    }
}

/// Targets differ on which NaN they make, and on whether they flush a subnormal number.
fn is_portable(ty: Type, bits: &Int) -> bool {
    let Type::Float(kind) = ty else { return true };
    float_class(kind, bits)
        .is_some_and(|class| !matches!(&crate::semantics::FLOAT_CLASSES[class as usize][1..], "nan" | "sub"))
}
