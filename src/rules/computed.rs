//! Constants that a left side computes.
//!
//! No program holds `(sub (width ?x) 1)` or, for a constant, `(not ?c)`: it holds their values. So
//! a rule gets an instance in which such a term is a new constant, and the guard computes what that
//! has to be. The instance is a special case of the rule, and needs no proof of its own.

use std::sync::Arc;

use super::rule::*;
use crate::ir::{Flags, IntPred, Op, Type};

/// The rule's instance for the constants that it asks for, and one for each variable that would
/// make a further term constant: `(sub (width ?x) ?s)` matches 29 too, where `?s` is 3.
pub fn instances(rule: &Arc<Rule>) -> impl Iterator<Item = Rule> {
    let others = (0..rule.variables.len()).filter(|&index| !rule.variables[index].constant);
    [None].into_iter().chain(others.map(Some)).filter_map(|fixed| instance(rule, fixed))
}

/// A part of the left side that is always folded before a rule can see it, if no instance helps.
pub fn folded_term(rule: &Arc<Rule>) -> Option<&Term> {
    let is_variable = |term: &Term| match term.head {
        Head::Variable(index) => !rule.variables[index].constant,
        Head::Op(op, _) => matches!(op, Op::Call | Op::Freeze),
        Head::Literal(_) => false,
    };
    let mut folded = None;
    rule.left.walk(&mut |term| folded = folded.or((term.op().is_some() && !term.any(&is_variable)).then_some(term)));
    folded.filter(|_| instance(rule, None).is_none())
}

fn instance(written: &Arc<Rule>, fixed: Option<usize>) -> Option<Rule> {
    let is_new = |term: &Term| is_computed(written, fixed, term) && fixed.is_none_or(|index| term.mentions(index));
    if !written.left.any(&is_new) {
        return None;
    }
    let mut rule = Rule { instance_of: Some(written.clone()), ..Rule::clone(written) };
    let mut computed: Vec<Term> = Vec::new();
    rule.left.change(&mut |term| {
        if is_computed(written, fixed, term) {
            if !computed.contains(term) {
                computed.push(term.clone());
            }
            let index = written.variables.len() + computed.iter().take_while(|other| *other != term).count();
            *term = Term { ty: term.ty, head: Head::Variable(index), operands: Vec::new() };
        }
    });
    fixed.iter().for_each(|&index| rule.variables[index].constant = true);

    // What is left of the pattern has to tell all that the computed terms need.
    let is_bound = |term: &Term| match term.head {
        Head::Variable(index) => rule.left.mentions(index),
        Head::Literal(Literal::WidthOf(slot)) if !is_settled(&rule, slot) => false,
        _ => is_settled(&rule, term.ty),
    };
    let has_variable = (0..written.variables.len()).any(|index| !rule.variables[index].constant);
    if !has_variable || computed.iter().any(|term| term.any(&|part| !is_bound(part))) {
        return None;
    }
    computed.into_iter().for_each(|term| add_constant(&mut rule, term));
    rule.guard.sort_by_key(|condition| condition.by_facts);
    Some(rule)
}

fn is_settled(rule: &Rule, slot: Slot) -> bool {
    matches!(rule.sorts[slot], Sort::Exactly(_)) || rule.left.any(&|term| term.ty == slot)
}

/// Whether `term` is an operation on integer constants, if the variable `fixed` is one too.
fn is_computed(rule: &Rule, fixed: Option<usize>, term: &Term) -> bool {
    let is_integer = |slot: Slot| matches!(rule.sorts[slot], Sort::Int | Sort::Exactly(Type::Int(_)));
    let is_obstacle = |term: &Term| match term.head {
        _ if !is_integer(term.ty) => true,
        Head::Variable(index) => !rule.variables[index].constant && fixed != Some(index),
        Head::Literal(_) => false,
        // Where it is undefined the rule claims nothing.
        Head::Op(Op::Binary(op), _) if op.is_division() && rule.kind != Kind::Equal => true,
        Head::Op(op, flags) => op == Op::Freeze || !flags.is_empty(),
    };
    term.op().is_some() && !term.any(&is_obstacle)
}

/// Adds the next variable, and the conditions under which it is what `term` computes.
fn add_constant(rule: &mut Rule, term: Term) {
    let leaf = |ty, head| Term { ty, head, operands: Vec::new() };
    let mut tests = vec![(IntPred::Eq, leaf(term.ty, Head::Variable(rule.variables.len())), term.clone())];
    term.walk(&mut |part| {
        if rule.kind != Kind::Equal && matches!(part.op(), Some(Op::Binary(op)) if op.is_shift()) {
            let width = leaf(part.ty, Head::Literal(Literal::WidthOf(part.ty)));
            tests.push((IntPred::Ult, part.operands[1].clone(), width));
        }
    });
    rule.variables.push(Variable {
        name: format!("?{}", rule.variables.len() + 1).into(),
        ty: term.ty,
        constant: true,
        known: false,
    });
    let bool = Sort::Exactly(Type::BOOL);
    if !rule.sorts.contains(&bool) {
        rule.sorts.push(bool);
    }
    let ty = rule.sorts.iter().take_while(|&&sort| sort != bool).count();
    for (pred, a, b) in tests {
        let term = Term { ty, head: Head::Op(Op::ICmp(pred), Flags::empty()), operands: vec![a, b] };
        rule.guard.push(Condition { text: rule.spell(&term).into(), term, by_facts: false, classes: None });
    }
}
