//! From the forms of one rule to typed terms.

use super::forms::{Fault, Form};
use super::infer::Inference;
use super::rule::*;
use super::vocabulary;
use crate::ir::{BinOp, CastOp, Flags, FloatPred, IntPred, Intrinsic, Op, Type};

/// Each commutative operator on the left doubles the number of patterns.
pub const MAX_LEFT_TERMS: usize = 24;
const MAX_TERMS: usize = 256;
const BOOL: Sort = Sort::Exactly(Type::BOOL);

/// The pieces of a rule's form.
pub struct Parts<'a> {
    pub kind: Kind,
    pub name: &'a str,
    pub left: &'a Form,
    pub right: &'a Form,
    pub guard: Option<&'a Form>,
}

/// Reads one alternative of one rule.
#[derive(Default)]
pub struct Reader<'a> {
    /// The kind of the rule, while its left side is being read.
    kind: Option<Kind>,
    alternative: usize,
    terms: usize,
    types: Inference,
    type_names: Vec<(&'a str, Slot)>,
    /// A rule speaks of one type of pointer. This is its slot, and that of its index type.
    pointer: Option<(Slot, Slot)>,
    pub variables: Vec<Variable>,
    pub limits: Vec<Limit>,
    /// The types that the left side has to settle, and where each is needed.
    needed: Vec<(Slot, &'a Form)>,
}

impl<'a> Reader<'a> {
    pub fn of(alternative: usize) -> Self {
        Reader { alternative, ..Reader::default() }
    }

    /// The two sides, the guard, and the sorts of their types.
    pub fn read(&mut self, parts: &Parts<'a>) -> Result<(Term, Term, Vec<Condition>, Vec<Sort>), Fault> {
        self.kind = Some(parts.kind);
        let mut left = self.term(parts.left)?;
        if left.operands.is_empty() {
            return parts.left.fault("the left side must be an operation");
        }
        if left.size() > MAX_LEFT_TERMS {
            return parts.left.fault(format!("the left side has more than {MAX_LEFT_TERMS} terms"));
        }
        self.kind = None;
        let mut right = self.term(parts.right)?;
        self.types.unify(right.ty, left.ty).or_else(|message| parts.right.fault(message))?;
        let mut guard = Vec::new();
        if let Some(form) = parts.guard {
            self.guard(form, &mut guard)?;
            // The cheap conditions first.
            guard.sort_by_key(|condition| condition.by_facts);
        }
        if self.types.sort(left.ty) == Sort::Comparable {
            // Pointers that compare equal may differ in provenance.
            self.require(left.ty, Sort::Int, parts.left)?;
        }
        let sorts = self.settle(&mut left, [&mut right].into_iter().chain(guard.iter_mut().map(|it| &mut it.term)))?;
        Ok((left, right, guard, sorts))
    }

    /// Numbers the inferred types from zero, and gives their sorts.
    fn settle<'t>(&mut self, left: &mut Term, others: impl Iterator<Item = &'t mut Term>) -> Result<Vec<Sort>, Fault> {
        self.types.share_exact_types();
        let mut roots = Vec::new();
        left.walk(&mut |term| _ = number(&mut roots, self.types.find(term.ty)));
        let matched = roots.len();
        for &(slot, form) in &self.needed {
            if !roots.contains(&self.types.find(slot)) && !matches!(self.types.sort(slot), Sort::Exactly(_)) {
                return form.fault("the left side does not settle this type; name it, as in `trunc:n` or `trunc:i8`");
            }
        }
        let mut settled = |slot: &mut Slot| *slot = number(&mut roots, self.types.find(*slot));
        renumber(left, &mut settled);
        others.for_each(|term| renumber(term, &mut settled));
        self.variables.iter_mut().for_each(|variable| settled(&mut variable.ty));
        for limit in &mut self.limits {
            match limit {
                Limit::Narrower(a, b) | Limit::NoWider(a, b) => [a, b].into_iter().for_each(&mut settled),
                Limit::WholeBytePairs(slot) => settled(slot),
            }
        }
        self.pointer.iter_mut().for_each(|(_, index)| settled(index));
        let sort = |(slot, &root)| match (self.types.sort(root), self.pointer) {
            (exact @ Sort::Exactly(_), _) => exact,
            // Only literals have such a type, as in `(ugt (width ?x) 8)`.
            (Sort::Float, _) if slot >= matched => Sort::Exactly(Type::Float(FLOATS[2])),
            _ if slot >= matched => Sort::Exactly(Type::Int(64)),
            (Sort::Pointer(_), Some((_, index))) => Sort::Pointer(index),
            (sort, _) => sort,
        };
        Ok(roots.iter().enumerate().map(sort).collect())
    }

    fn guard(&mut self, form: &'a Form, conditions: &mut Vec<Condition>) -> Result<(), Fault> {
        let head = form.list().and_then(|items| Some((self.word(items.first()?)?.0, &items[1..])));
        let (form, by_facts) = match head {
            Some(("and", parts)) => return parts.iter().try_for_each(|part| self.guard(part, conditions)),
            Some(("constant", parts)) => {
                return parts.iter().try_for_each(|part| self.term(part).and_then(|it| self.integers(&it, true, part)));
            }
            Some(("known", [claim])) => (claim, true),
            _ => (form, false),
        };
        let term = self.term(form)?;
        self.require(term.ty, BOOL, form)?;
        self.integers(&term, !by_facts, form)?;
        conditions.push(Condition { term, by_facts });
        Ok(())
    }

    /// Makes all of `term` integers, and its variables constants, or else subjects of `known`.
    fn integers(&mut self, term: &Term, constant: bool, form: &Form) -> Result<(), Fault> {
        if let Head::Variable(index) = term.head {
            self.variables[index].constant |= constant;
            self.variables[index].known |= !constant;
        }
        self.require(term.ty, Sort::Int, form)?;
        term.operands.iter().try_for_each(|operand| self.integers(operand, constant, form))
    }

    fn require(&mut self, slot: Slot, sort: Sort, form: &Form) -> Result<(), Fault> {
        self.types.require(slot, sort).or_else(|message| form.fault(message))
    }

    /// This alternative of an atom, and the type written after its colon.
    fn word(&self, form: &'a Form) -> Option<(&'a str, Option<&'a str>)> {
        let atom = form.atom()?;
        if !atom.bytes().any(|byte| matches!(byte, b':' | b'|')) {
            return Some((atom, None));
        }
        let pick = |text: &'a str| text.split('|').nth(self.alternative).unwrap_or(text);
        Some(atom.split_once(':').map_or((pick(atom), None), |(word, ty)| (pick(word), Some(pick(ty)))))
    }

    fn named_type(&mut self, name: &'a str, form: &'a Form) -> Result<Slot, Fault> {
        if let Some(ty) = vocabulary::exact_type(name).or_else(|message| form.fault(message))? {
            return Ok(self.types.fresh(Sort::Exactly(ty)));
        }
        if let Some(&(_, slot)) = self.type_names.iter().find(|known| known.0 == name) {
            return Ok(slot);
        }
        let slot = self.types.fresh(Sort::Any);
        self.type_names.push((name, slot));
        self.needed.push((slot, form));
        Ok(slot)
    }

    fn term(&mut self, form: &'a Form) -> Result<Term, Fault> {
        self.terms += 1;
        if self.terms > MAX_TERMS {
            return form.fault(format!("the rule has more than {MAX_TERMS} terms"));
        }
        let (head, rest) = form.list().and_then(<[Form]>::split_first).unwrap_or((form, &[]));
        let Some((word, type_name)) = self.word(head) else { return head.fault("expected an operator") };
        let term = if form.atom().is_some() { self.leaf(word, form)? } else { self.operation(word, head, rest)? };
        if let Some(name) = type_name {
            let named = self.named_type(name, head)?;
            self.types.unify(term.ty, named).or_else(|message| head.fault(message))?;
        }
        Ok(term)
    }

    fn literal(&mut self, literal: Literal, sort: Sort) -> Term {
        Term { ty: self.types.fresh(sort), head: Head::Literal(literal), operands: Vec::new() }
    }

    fn leaf(&mut self, word: &str, form: &Form) -> Result<Term, Fault> {
        if !word.starts_with('?') {
            let Some((literal, sort)) = vocabulary::literal(word) else {
                return form.fault(format!("expected a `?variable`, a number or an operation, found `{word}`"));
            };
            return Ok(self.literal(literal, sort));
        }
        let index = match self.variables.iter().position(|variable| variable.name == word) {
            Some(index) => index,
            None if self.kind.is_none() => {
                return form.fault(format!("unbound variable `{word}`: it is not on the left side"));
            }
            None => {
                self.variables.push(Variable {
                    name: word.into(),
                    ty: self.types.fresh(Sort::Any),
                    constant: false,
                    known: false,
                });
                self.variables.len() - 1
            }
        };
        Ok(Term { ty: self.variables[index].ty, head: Head::Variable(index), operands: Vec::new() })
    }

    fn operation(&mut self, word: &str, head: &'a Form, mut rest: &'a [Form]) -> Result<Term, Fault> {
        if let "not" | "neg" | "width" | "power-of-two" = word {
            let [operand] = rest else { return head.fault(format!("`{word}` takes 1 operand, not {}", rest.len())) };
            return self.shorthand(word, operand);
        }
        let mut flags = Flags::empty();
        while let Some(flag) = rest.first().and_then(|form| vocabulary::flag(self.word(form)?.0)) {
            if self.kind != Some(Kind::Refine) {
                return rest[0].fault("flags may stand only on the left side of a `refine` rule");
            }
            flags |= flag;
            rest = &rest[1..];
        }
        let op = match word {
            "icmp" | "fcmp" => {
                let name = rest.first().and_then(|form| self.word(form)).map_or("", |(name, _)| name);
                let op = match word {
                    "icmp" => IntPred::from_name(name).map(Op::ICmp),
                    _ => FloatPred::from_name(name).map(Op::FCmp),
                };
                let Some(op) = op else {
                    return rest.first().unwrap_or(head).fault(format!("expected a predicate of `{word}`"));
                };
                rest = &rest[1..];
                op
            }
            "known" | "constant" => return head.fault(format!("`{word}` must be a whole guard, or part of its `and`")),
            _ => vocabulary::operator(word).map_or_else(|| head.fault(format!("unknown operator `{word}`")), Ok)?,
        };
        if !Flags::allowed_on(op).contains(flags) || op == Op::Gep && !flags.is_empty() {
            return head.fault(format!("`{word}` cannot carry this flag"));
        }
        let arity = vocabulary::arity(op);
        if rest.len() != arity {
            let plural = if arity == 1 { "" } else { "s" };
            return head.fault(format!("`{word}` takes {arity} operand{plural}, not {}", rest.len()));
        }
        let operands = rest.iter().map(|form| self.term(form)).collect::<Result<_, _>>()?;
        self.node(op, flags, operands, head)
    }

    fn shorthand(&mut self, word: &str, form: &'a Form) -> Result<Term, Fault> {
        use BinOp::*;
        let mut small = |value| self.literal(Literal::Small(value), Sort::Int);
        let (op, operands) = match word {
            "not" => (Op::Binary(Xor), vec![small(-1), self.term(form)?]),
            "neg" => (Op::Binary(Sub), vec![small(0), self.term(form)?]),
            "width" => {
                let slot = match self.word(form) {
                    Some((name, None)) if !name.starts_with('?') => self.named_type(name, form)?,
                    _ => self.term(form)?.ty,
                };
                self.require(slot, Sort::Int, form)?;
                self.needed.push((slot, form));
                return Ok(self.literal(Literal::WidthOf(slot), Sort::Int));
            }
            // x - 1 < x ^ (x - 1), which a solver finds easier than counting bits.
            _ => {
                let [first, second] = [small(1), small(1)].map(|one| {
                    let operands = vec![self.term(form)?, one];
                    self.node(Op::Binary(Sub), Flags::empty(), operands, form)
                });
                let operands = vec![self.term(form)?, second?];
                (Op::ICmp(IntPred::Ult), vec![first?, self.node(Op::Binary(Xor), Flags::empty(), operands, form)?])
            }
        };
        self.node(op, Flags::empty(), operands, form)
    }

    fn node(&mut self, op: Op, flags: Flags, operands: Vec<Term>, form: &'a Form) -> Result<Term, Fault> {
        let (wanted, ty) = self.signature(op, form);
        for (operand, wanted) in operands.iter().zip(wanted) {
            self.types.unify(operand.ty, wanted).or_else(|message| form.fault(message))?;
        }
        if op == Op::Gep {
            self.integers(&operands[2], true, form)?;
        }
        Ok(Term { ty, head: Head::Op(op, flags), operands })
    }

    /// The types of the operands of `op`, and of its result.
    fn signature(&mut self, op: Op, form: &'a Form) -> ([Slot; 3], Slot) {
        use {CastOp::*, Intrinsic::*};
        if let Op::Gep | Op::Cast(PtrToInt) = op {
            let (pointer, index) = *self.pointer.get_or_insert_with(|| {
                let index = self.types.fresh(Sort::Int);
                (self.types.fresh(Sort::Pointer(index)), index)
            });
            self.needed.extend([(pointer, form), (index, form)]);
            return ([pointer, index, index], if op == Op::Gep { pointer } else { index });
        }
        let sort = match op {
            Op::Select => Sort::Any,
            Op::ICmp(pred) if !pred.is_signed() => Sort::Comparable,
            Op::Binary(op) if op.is_float() => Sort::Float,
            Op::FNeg | Op::FCmp(_) | Op::Cast(FpTrunc | FpExt) | Op::Intrinsic(FAbs | CopySign) => Sort::Float,
            _ => Sort::Int,
        };
        let ty = self.types.fresh(sort);
        let result = match op {
            Op::Select => return ([self.types.fresh(BOOL), ty, ty], ty),
            Op::ICmp(_) | Op::FCmp(_) => self.types.fresh(BOOL),
            Op::Intrinsic(intrinsic) if intrinsic.checked_op().is_some() => self.types.fresh(BOOL),
            Op::Intrinsic(Bswap) => {
                self.limits.push(Limit::WholeBytePairs(ty));
                ty
            }
            Op::Cast(cast) => {
                let result = self.types.fresh(sort);
                let (narrow, wide) = if matches!(cast, Trunc | FpTrunc) { (result, ty) } else { (ty, result) };
                let strict = self.kind.is_some() || sort == Sort::Float;
                self.limits.push(if strict { Limit::Narrower(narrow, wide) } else { Limit::NoWider(narrow, wide) });
                self.needed.extend([(ty, form), (result, form)]);
                result
            }
            _ => ty,
        };
        ([ty; 3], result)
    }
}

/// The position of `root` in `roots`, to which it is added if new.
fn number(roots: &mut Vec<Slot>, root: Slot) -> Slot {
    roots.iter().position(|&known| known == root).unwrap_or_else(|| {
        roots.push(root);
        roots.len() - 1
    })
}

fn renumber(term: &mut Term, settled: &mut impl FnMut(&mut Slot)) {
    settled(&mut term.ty);
    if let Head::Literal(Literal::WidthOf(slot)) = &mut term.head {
        settled(slot);
    }
    term.operands.iter_mut().for_each(|operand| renumber(operand, settled));
}
