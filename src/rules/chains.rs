//! Left sides that are sums, or chains of `and`, `or` or `xor`, as flat lists of their terms.
//!
//! Such a rule holds however the terms are grouped, so it can match some terms of a longer chain.

use super::rule::{Head, Literal, Rule, Term};
use super::{RuleId, RuleSet, Scope};
use crate::ir::{BinOp, Op};

pub struct Chain {
    pub rule: RuleId,
    /// `Add` for a sum, or `And`, `Or` or `Xor`.
    pub op: BinOp,
    /// The terms that are operations. The search starts from these.
    pub anchors: Vec<Link>,
    /// The terms that are variables which also stand beneath an anchor, each with the position there.
    pub variables: Vec<(Link, usize)>,
    /// A term that is a literal, or a constant that stands nowhere else.
    pub constant: Option<Link>,
    /// The literals that the factors were read from, each as its position and its value.
    pub factors: Vec<(usize, i64)>,
}

#[derive(Clone, Copy)]
pub struct Link {
    /// In the left side, when its terms are listed parents first.
    pub position: usize,
    /// How many times it is added.
    pub times: i64,
    /// The operator of an anchor.
    pub op: Option<Op>,
}

fn operator(term: &Term) -> Option<Op> {
    if let Head::Op(op, _) = term.head { Some(op) } else { None }
}

impl RuleSet {
    /// The `equal` rules that can match a part of a longer chain.
    pub fn chains(&self) -> &[Chain] {
        let equalities = || self.iter().filter(|(_, rule)| rule.is_in(Scope::Classes));
        self.chains.get_or_init(|| equalities().filter_map(|(id, rule)| Chain::of(id, rule)).collect())
    }
}

impl Chain {
    /// `None` unless the anchors bind every variable. A free one would match each term of each chain.
    fn of(id: RuleId, rule: &Rule) -> Option<Chain> {
        let op = match operator(&rule.left)? {
            Op::Binary(BinOp::Add | BinOp::Sub) => BinOp::Add,
            Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) => op,
            _ => return None,
        };
        let mut chain =
            Chain { rule: id, op, anchors: Vec::new(), variables: Vec::new(), constant: None, factors: Vec::new() };
        let (mut terms, mut leaves) = (Vec::new(), Vec::new());
        rule.left.walk(&mut |term| terms.push(term));
        chain.flatten(&rule.left, 0, 1, &mut leaves)?;
        for link in leaves {
            let head = &terms[link.position].head;
            let mut beneath = chain.anchors.iter().flat_map(|it| it.position..it.position + terms[it.position].size());
            match *head {
                Head::Variable(_) if let Some(twin) = beneath.find(|&at| terms[at].head == *head) => {
                    chain.variables.push((link, twin))
                }
                Head::Variable(index) if !rule.variables[index].constant => return None,
                // The zero of a negation.
                Head::Literal(Literal::Small(0)) if op == BinOp::Add => chain.factors.push((link.position, 0)),
                _ if chain.constant.is_some() => return None,
                _ => chain.constant = Some(link),
            }
        }
        let links = chain.anchors.len() + chain.variables.len() + usize::from(chain.constant.is_some());
        (!chain.anchors.is_empty() && links > 1).then_some(chain)
    }

    fn flatten(&mut self, term: &Term, position: usize, times: i64, leaves: &mut Vec<Link>) -> Option<()> {
        let link = Link { position, times, op: operator(term) };
        let (Some(Op::Binary(op)), [first, second]) = (link.op, &term.operands[..]) else {
            if link.op.is_some() {
                self.anchors.push(link)
            } else {
                leaves.push(link)
            }
            return Some(());
        };
        let (first_at, second_at) = (position + 1, position + 1 + first.size());
        match (self.op, op, &second.head) {
            (BinOp::Add, BinOp::Mul | BinOp::Shl, &Head::Literal(Literal::Small(number @ 1..=32))) => {
                self.factors.push((second_at, number));
                let factor = if op == BinOp::Shl { 1 << number } else { number };
                self.flatten(first, first_at, times.checked_mul(factor)?, leaves)
            }
            (BinOp::Add, BinOp::Sub, _) => {
                self.flatten(first, first_at, times, leaves)?;
                self.flatten(second, second_at, times.checked_neg()?, leaves)
            }
            _ if op == self.op => {
                self.flatten(first, first_at, times, leaves)?;
                self.flatten(second, second_at, times, leaves)
            }
            _ => {
                self.anchors.push(link);
                Some(())
            }
        }
    }
}
