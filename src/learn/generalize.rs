//! From one example to the rules that it may be a case of, most general first.
//!
//! Flags go where they are not needed. Constants become variables: those on the right are then
//! computed, and a guard keeps out what fails. Last, the widths are left open. The quick check picks
//! among the many ways to do all this.

use std::ops::ControlFlow;

use super::constants::{self, is_landmark};
use super::expr::Expr;
use super::spelling::{Speller, TYPINGS, Typing};
use crate::ir::{Flags, Int};
use crate::rules::{self, Kind, quick};

/// How many ways to compute the right side's constants are tried.
const MAX_RIGHT_SIDES: usize = 9;
/// How many guards are tried in pairs.
const MAX_PAIRED: usize = 16;

pub struct Example {
    kind: Kind,
    left: Expr,
    right: Expr,
    /// All that it has, narrowest first.
    widths: Vec<u32>,
}

fn without_flags(expr: &Expr, is_dropped: impl Fn(usize, Flags) -> Flags) -> Expr {
    let mut count = 0;
    expr.map(&mut |mut part| {
        if let Expr::Op { flags, .. } = &mut part {
            *flags -= is_dropped(count, *flags);
            count += 1;
        }
        part
    })
}

impl Example {
    /// `None` if the quick check finds that `right` cannot stand for `left`.
    pub fn new(left: &Expr, right: &Expr) -> Option<Example> {
        let mut widths: Vec<u32> = left.parts().iter().chain(&right.parts()).map(|part| part.width()).collect();
        widths.sort_unstable();
        widths.dedup();
        let bare = |expr| without_flags(expr, |_, all| all);
        let mut example = Example { kind: Kind::Equal, left: bare(left), right: bare(right), widths };
        if example.is_true() {
            return Some(example);
        }
        (example.kind, example.left) = (Kind::Refine, left.clone());
        if !example.is_true() {
            return None;
        }
        for at in 0..2 * left.size() {
            for flag in Flags::all().difference(Flags::FAST).iter() {
                let fewer = without_flags(&example.left, |count, _| if count == at { flag } else { Flags::empty() });
                let before = std::mem::replace(&mut example.left, fewer);
                if before != example.left && !example.is_true() {
                    example.left = before;
                }
            }
        }
        Some(example)
    }

    /// The rule for just this example.
    pub fn text(&self) -> String {
        Speller { typing: Typing::Exact, widths: &self.widths }.rule(self.kind, "example", &self.left, &self.right, &[])
    }

    fn is_true(&self) -> bool {
        passes(&self.text())
    }

    /// Offers each rule that passes the quick check, until one is taken.
    pub fn generalize<T>(&self, name: &str, mut offer: impl FnMut(&str) -> ControlFlow<T>) -> Option<T> {
        for fixed in self.constants_to_keep() {
            let mut symbols = Vec::new();
            let left = self.left.map(&mut |part| match part {
                Expr::Constant(int) if !fixed.contains(&int) => {
                    let index =
                        symbols.iter().take_while(|it| !matches!(it, Expr::Symbol(_, other) if *other == int)).count();
                    symbols.extend((index == symbols.len()).then_some(Expr::Symbol(index, int)));
                    symbols[index].clone()
                }
                part => part,
            });
            let (rights, guards) = (self.right_sides(&symbols), constants::guards(&symbols, &self.widths));
            let singles = guards.iter().map(|guard| vec![guard]);
            // Two guards could pin a constant such as zero to its value, which a literal says better.
            let may_pair =
                symbols.len() > 1 && !symbols.iter().any(|it| matches!(it, Expr::Symbol(_, int) if is_landmark(int)));
            let paired = if may_pair { &guards[guards.len().saturating_sub(MAX_PAIRED)..] } else { &[] };
            let pairs = paired.iter().enumerate().flat_map(|(at, a)| paired[..at].iter().map(move |b| vec![b, a]));
            let all_guards: Vec<Vec<&Expr>> = [Vec::new()].into_iter().chain(singles).chain(pairs).collect();
            for typing in TYPINGS {
                let speller = Speller { typing, widths: &self.widths };
                let mut texts = all_guards.iter().flat_map(|guard| {
                    rights.iter().map(|right| speller.rule(self.kind, name, &left, right, guard)).collect::<Vec<_>>()
                });
                if let Some(text) = texts.find(|text| passes(text))
                    && let ControlFlow::Break(taken) = offer(&text)
                {
                    return Some(taken);
                }
            }
        }
        None
    }

    /// Sets of the left side's constants that stay as they are, the best for a rule first.
    fn constants_to_keep(&self) -> Vec<Vec<Int>> {
        let (bits, others): (Vec<Int>, Vec<Int>) = self.left.constants().into_iter().partition(|int| int.width() == 1);
        let subset = |set: usize| {
            others.iter().enumerate().filter(move |(at, _)| set >> at & 1 == 1).map(|(_, int)| int.clone())
        };
        let mut sets: Vec<Vec<Int>> =
            (0..1 << others.len().min(4)).map(|set| subset(set).chain(bits.clone()).collect()).collect();
        sets.sort_by_key(|set| (set.iter().filter(|int| !is_landmark(int)).count(), set.len()));
        sets
    }

    fn right_sides(&self, symbols: &[Expr]) -> Vec<Expr> {
        let wanted = self.right.constants();
        let formulas: Vec<Vec<Expr>> =
            wanted.iter().map(|int| constants::formulas(int, symbols, &self.widths)).collect();
        let choose = |mut number: usize| {
            let mut pick = |choices: &Vec<Expr>| {
                let chosen = choices[number % choices.len()].clone();
                number /= choices.len();
                chosen
            };
            let chosen: Vec<Expr> = formulas.iter().map(&mut pick).collect();
            self.right.map(&mut |part| {
                wanted.iter().position(|int| part == Expr::Constant(int.clone())).map_or(part, |at| chosen[at].clone())
            })
        };
        (0..formulas.iter().map(Vec::len).product::<usize>().min(MAX_RIGHT_SIDES)).map(choose).collect()
    }
}

/// Whether `text` is a rule that passes the quick check, and not for want of inputs that it applies to.
fn passes(text: &str) -> bool {
    let Ok(rules) = rules::parse("learnt", text) else { return false };
    rules.iter().all(|rule| quick::is_plausible(rule) && quick::check(rule).is_ok_and(|claims| claims > 0))
}
