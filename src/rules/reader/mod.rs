//! From the forms of one rule to typed terms.

mod terms;
mod types;

use smol_str::ToSmolStr;

use super::forms::{Fault, Form};
use super::infer::Inference;
use super::rule::*;
use crate::ir::{Op, Type};
use crate::semantics::{FLOAT_CLASSES, float_classes_named};

/// With each name that a `let` gives written out.
const MAX_TERMS: usize = 2048;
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
    /// The two types of each `bitcast`, of which one is an integer and the other a float.
    bitcasts: Vec<(Slot, Slot, &'a Form)>,
    /// Each different call so far.
    calls: Vec<Term>,
    lets: Vec<Let<'a>>,
    pub variables: Vec<Variable>,
    pub limits: Vec<Limit>,
    /// The types that the left side has to settle, and where each is needed.
    needed: Vec<(Slot, &'a Form)>,
}

/// A name for a term. It can be used until the rule ends.
struct Let<'a> {
    name: &'a str,
    term: Term,
    is_used: bool,
    /// Whether its body is still being read.
    is_open: bool,
}

impl<'a> Reader<'a> {
    pub fn of(alternative: usize) -> Self {
        Reader { alternative, ..Reader::default() }
    }

    /// The two sides, the guard, and the sorts of their types.
    pub fn read(
        &mut self,
        parts: &Parts<'a>,
        conditions: &[&'a Form],
    ) -> Result<(Term, Term, Vec<Condition>, Vec<Sort>), Fault> {
        self.kind = Some(parts.kind);
        let mut left = self.term(parts.left)?;
        self.kind = None;
        if left.operands.is_empty() {
            return parts.left.fault("the left side must be an operation");
        }
        let is_unmatched = |&index: &usize| !left.mentions(index) && self.variables[index].name.starts_with('?');
        if let Some(index) = (0..self.variables.len()).find(is_unmatched) {
            return parts.left.fault(format!("`{}` stands for no part of the left side", self.variables[index].name));
        }
        let mut right = self.term(parts.right)?;
        self.types.unify(right.ty, left.ty).or_else(|message| parts.right.fault(message))?;
        self.type_bitcasts()?;
        let mut guard = Vec::new();
        for form in conditions {
            guard.extend(self.condition(form)?);
        }
        self.type_bitcasts()?;
        // The cheap conditions first.
        guard.sort_by_key(|condition| condition.by_facts);
        if self.types.sort(left.ty) == Sort::Comparable {
            // Pointers that compare equal may differ in provenance.
            self.require(left.ty, Sort::Int, parts.left)?;
        }
        let sorts = self.settle(&mut left, [&mut right].into_iter().chain(guard.iter_mut().map(|it| &mut it.term)))?;
        if parts.kind == Kind::Relax {
            spread_licences(&mut left);
        }
        Ok((left, right, guard, sorts))
    }

    /// `None` for one that only asks for constants.
    fn condition(&mut self, form: &'a Form) -> Result<Option<Condition>, Fault> {
        let (claim, by_facts) = match form.application(self.alternative) {
            Some(("constant", parts)) => {
                for part in parts {
                    let term = self.term(part)?;
                    self.numbers(&term, true, part)?;
                }
                return Ok(None);
            }
            Some(("known", [claim])) => (claim, true),
            _ => (form, false),
        };
        let (subject, classes) = self.class_test(claim)?.map_or((claim, None), |(of, classes)| (of, Some(classes)));
        let term = self.term(subject)?;
        self.require(term.ty, if classes.is_some() { Sort::Float } else { BOOL }, subject)?;
        self.numbers(&term, !by_facts, subject)?;
        Ok(Some(Condition { term, by_facts, classes, text: form.to_smolstr() }))
    }

    /// The float and the classes of `(class FLOAT CLASS...)`, or of its `not`.
    fn class_test(&self, form: &'a Form) -> Result<Option<(&'a Form, u16)>, Fault> {
        match form.application(self.alternative) {
            Some(("not", [test])) => {
                let all = (1 << FLOAT_CLASSES.len()) - 1;
                Ok(self.class_test(test)?.map(|(float, classes)| (float, all & !classes)))
            }
            Some(("class", [float, names @ ..])) if !names.is_empty() => {
                let mut classes = 0;
                for name in names {
                    let Some(named) = self.word(name).and_then(|(word, _)| float_classes_named(word)) else {
                        return name.fault("expected a class of floats, such as `nan`, `inf` or `nzero`");
                    };
                    classes |= named;
                }
                Ok(Some((float, classes)))
            }
            _ => Ok(None),
        }
    }

    /// Makes all of `term` numbers, and its variables constants, or else subjects of `known`.
    fn numbers(&mut self, term: &Term, constant: bool, form: &Form) -> Result<(), Fault> {
        match term.head {
            Head::Variable(index) => {
                self.variables[index].constant |= constant;
                self.variables[index].known |= !constant;
            }
            Head::Op(op @ (Op::Call | Op::Freeze), _) => return form.fault(format!("a guard has no `{}`", op.name())),
            _ => {}
        }
        if !self.types.sort(term.ty).is_float() {
            self.require(term.ty, Sort::Int, form)?;
        }
        term.operands.iter().try_for_each(|operand| self.numbers(operand, constant, form))
    }

    fn word(&self, form: &'a Form) -> Option<(&'a str, Option<&'a str>)> {
        form.word(self.alternative)
    }
}

/// LLVM lets a rewrite change the rounding only if every operation that rounds has the licence.
fn spread_licences(left: &mut Term) {
    let mut named = crate::ir::Flags::empty();
    left.walk(&mut |term| named |= term.flags() & ROUNDING_LICENCES);
    left.change(&mut |term| match &mut term.head {
        Head::Op(op, flags) if super::reals::rounds(*op) => *flags |= named,
        _ => {}
    });
}
