//! The quick check, which needs no solver: every input where there are few, and otherwise edge
//! cases and random values. The generator has a fixed seed, so a verdict never changes.

use quickcheck::{Arbitrary, Gen};

use super::meaning::{Case, Counterexample, Finding};
use super::rule::{Literal, Rule, Slot, Widths};
use crate::ir::Int;

/// The samples for one rule, which its widths share.
const SAMPLES: usize = 1 << 15;
/// The samples at widths that are first met when a rule is about to fire.
const LATE_SAMPLES: usize = 1 << 10;
/// A rule with more terms gets fewer samples.
const ORDINARY_SIZE: usize = 64;
const LEAST_SAMPLES: usize = 128;
/// Up to this many inputs are all tried, however few samples there would be.
const EXHAUSTIVE: usize = 1 << 12;

/// Checks `rule` at all of [`Rule::widths_to_check`], and counts the cases in which it claimed anything.
pub fn check(rule: &Rule) -> Result<usize, Counterexample<'_>> {
    let mut all = rule.widths_to_check();
    // A counter-example in bytes is the easiest to read.
    all.sort_by_key(|widths| rule.widest(widths) != 8);
    let size = (rule.left.size() + rule.right.size()).div_ceil(ORDINARY_SIZE);
    // An identity of reals that is false is so nearly everywhere.
    let samples = if rule.is_over_the_reals() { 0 } else { SAMPLES / size / all.len().max(1) }.max(LEAST_SAMPLES);
    all.into_iter().map(|widths| check_at(rule, widths, samples)).sum()
}

/// A glance at the smallest widths, which is enough for most false rules.
pub fn is_plausible(rule: &Rule) -> bool {
    rule.small_widths().all(|widths| check_at(rule, widths, LEAST_SAMPLES).is_ok())
}

pub fn passes_at(rule: &Rule, widths: Widths) -> bool {
    check_at(rule, widths, LATE_SAMPLES).is_ok()
}

fn check_at(rule: &Rule, widths: Widths, samples: usize) -> Result<usize, Counterexample<'_>> {
    let has_floats = rule.has_floats();
    let bits = rule.variables.iter().map(|variable| widths[variable.ty]).sum::<u32>() + u32::from(has_floats);
    let all = 1usize.checked_shl(bits).filter(|&all| all <= EXHAUSTIVE.max(4 * samples));
    let mut sampler = Sampler::new(rule, &widths);
    let mut case = Case { rule, widths: widths.clone(), inputs: Vec::new(), other_nan: false };
    let mut claims = 0;
    for number in 0..all.unwrap_or(samples) as u64 {
        case.other_nan = has_floats && number & 1 == 1;
        case.inputs.clear();
        let mut digits = number >> u32::from(has_floats);
        for variable in &rule.variables {
            let width = widths[variable.ty];
            let input = if all.is_some() { Int::new(width, digits) } else { sampler.next(variable.ty, &case.inputs) };
            case.inputs.push(input);
            digits = digits.unbounded_shr(width);
        }
        match case.judge() {
            Finding::NoClaim => {}
            Finding::Holds => claims += 1,
            Finding::Differs(left, right) => return Err(Counterexample { case, left, right }),
        }
    }
    Ok(claims)
}

/// Guards and faults both turn on rare values, and on relations between values. Most samples are such.
struct Sampler<'a> {
    rule: &'a Rule,
    widths: &'a [u32],
    literals: Vec<Int>,
    random: Gen,
}

impl<'a> Sampler<'a> {
    fn new(rule: &'a Rule, widths: &'a [u32]) -> Self {
        let literals = rule.literals().into_iter().map(|(literal, slot)| literal.bits(slot, widths)).collect();
        let seed = widths.iter().fold(0u64, |seed, &width| seed.wrapping_mul(131).wrapping_add(width.into()));
        Sampler { rule, widths, literals, random: Gen::from_size_and_seed(1, seed) }
    }

    fn below(&mut self, bound: usize) -> usize {
        (self.word() % bound as u64) as usize
    }

    /// `arbitrary` favours 0, 1 and the greatest number; two together are near enough to uniform.
    fn word(&mut self) -> u64 {
        u64::arbitrary(&mut self.random) ^ u64::arbitrary(&mut self.random)
    }

    fn uniform(&mut self, width: u32) -> Int {
        (0..width.div_ceil(64)).fold(Int::zero(width), |high, _| high.shl_by(64).or(&Int::new(width, self.word())))
    }

    fn next(&mut self, slot: Slot, earlier: &[Int]) -> Int {
        let width = self.widths[slot];
        if self.rule.sorts[slot].is_float() && self.rule.is_over_the_reals() {
            // Half of them have a root.
            let number = (self.below(17) as f64 - 8.0) / 2.0;
            return Literal::float(if self.below(2) == 0 { number * number } else { number }).bits(slot, self.widths);
        }
        let (one, position) = (Int::new(width, 1), self.below(width as usize) as u32);
        let base = match self.below(12) {
            0 | 1 if self.rule.sorts[slot].is_float() => {
                let specials = [0.0, 0.5, 1.0, 2.0, 3.0, f64::INFINITY, f64::NAN];
                Literal::float(specials[self.below(specials.len())]).bits(slot, self.widths)
            }
            0 | 1 => Int::new(width, position.into()),
            2 => Int::new(width, self.below(3) as u64),
            3 => Int::signed_min(width),
            4 | 5 => one.shl_by(position),
            6 if !self.literals.is_empty() => {
                let index = self.below(self.literals.len());
                self.literals[index].zext_or_trunc(width)
            }
            7 | 8 if !earlier.is_empty() => {
                let other = earlier[self.below(earlier.len())].sext_or_trunc(width);
                match self.below(4) {
                    0 => Int::new(width, width.into()).sub(&other),
                    1 => self.uniform(width).and(&other.not()),
                    _ => other,
                }
            }
            9 => self.uniform(width).lshr_by(position),
            _ => return self.uniform(width),
        };
        match self.below(10) {
            0 => base.add(&one),
            1 | 2 => base.sub(&one),
            3 => base.not(),
            4 => base.neg(),
            5 if self.rule.sorts[slot].is_float() => base.xor(&Int::signed_min(width)),
            _ => base,
        }
    }
}
