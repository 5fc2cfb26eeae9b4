//! Computes an earlier value again: as it was, in other words, or not quite.
//!
//! The earlier value need not dominate, which makes partial redundancy. An operand may give way to
//! one of its kin, which asks for phi translation or for a branch's facts.

use super::Generator;
use super::arithmetic::DIVISIONS;
use super::types::Ty;
use super::values::{Id, Recipe};
use crate::ir::{Int, IntPred};

/// How far beneath a value its operands are computed again.
const DEPTH: usize = 4;

/// Pairs of expressions in postfix. Most are equal, some only without overflow or poison, and some
/// merely look it. `a`, `b` and `c` are values, `k` is a small constant and `w` the width.
const SPELLINGS: &[(&str, &str)] = &[
    ("a b add", "a b or a b and add"),
    ("a b add", "a b xor a b and 1 shl add"),
    ("a b add", "a c add b c sub add"),
    ("a b add", "a 0 b sub sub"),
    ("a b add", "a b or"),
    ("a b sub", "a b -1 xor add 1 add"),
    ("a b sub", "0 b a sub sub"),
    ("a b sub", "a c add b c add sub"),
    ("a b mul", "a 1 add b mul b sub"),
    ("a b mul", "0 a sub 0 b sub mul"),
    ("a b and", "a -1 xor b -1 xor or -1 xor"),
    ("a b and", "a b or a b xor sub"),
    ("a b or", "a b xor a b and or"),
    ("a b or", "a b and a b xor add"),
    ("a b xor", "a b or a b and sub"),
    ("a b xor", "a c xor b c xor xor"),
    ("a b shl", "a 1 b shl mul"),
    ("a b lshr", "a b ashr"),
    ("a b add c add", "a b c add add"),
    ("a b add c mul", "a c mul b c mul add"),
    ("a b and c or", "a c or b c or and"),
    ("a 2 mul", "a a add"),
    ("a 3 mul", "a 1 shl a add"),
    ("a", "a k shl k lshr"),
    ("a", "a k shl k ashr"),
    ("a", "a k lshr k shl"),
    ("a", "a 3 mul 3 sdiv"),
    ("a", "a 3 udiv 3 mul a 3 urem add"),
    ("a", "a b or a and"),
    ("a", "a b 0 mul add"),
    ("a 2 sdiv", "a 1 ashr"),
    ("a 4 urem", "a 3 and"),
    ("a 4 srem", "a 3 and"),
    ("a k shl a w k sub lshr or", "a w k sub lshr a k shl xor"),
    ("a b add a b sub mul", "a a mul b b mul sub"),
    ("a b add a b add mul", "a a mul a b mul 1 shl add b b mul add"),
    ("a 1 add a mul", "a a mul a add"),
    ("a b mul c mul", "c a mul b mul"),
    ("a b or c add a b and sub", "a b xor c add"),
    ("a b and c xor a b or xor", "a c xor b xor"),
    ("a b ult a b eq or", "b a uge"),
    ("a b sle a b ne and", "a b ult"),
    ("a k ugt a 7 ult and", "a k sub 1 sub 6 k sub ult"),
    ("a b slt", "a b sub 0 slt"),
    ("a b slt", "a c add b c add slt"),
    ("a b ult", "b -1 xor a -1 xor ult"),
    ("a b eq", "a b xor 0 eq"),
    ("a b eq", "a k mul b k mul eq"),
    ("a k add a sgt", "a k add a ugt"),
];

impl Generator {
    pub fn repetition(&mut self) {
        let all: Vec<Id> = (0..self.values.len()).map(Id).collect();
        let Some(old) = self.recent(&all, |value| value.recipe.is_some()) else { return };
        let Some(new) = self.vary(old) else { return };
        if self.scope.contains(&old) && matches!(self[old].ty, Ty::Int(_)) && self.random.one_in(4) {
            match self.random.pick(&["sub", "xor", "eq"]) {
                "eq" => self.compare(IntPred::Eq, old, new),
                opcode => self.binary(opcode, old, new),
            };
        }
    }

    pub fn identity(&mut self) {
        let (ty, (left, right)) = (self.ints_type(), self.random.pick(SPELLINGS));
        if ty.width() < 4 {
            return;
        }
        let k = 1 + self.random.below(3) as i64;
        let a = self.pick(ty);
        let leaves = [a, self.another(a), self.operand(ty), self.number(ty, k)];
        let (first, second) = if self.random.one_in(2) { (left, right) } else { (right, left) };
        let first = self.spell(first, leaves);
        self.region(1);
        let second = self.spell(second, leaves);
        self.relate(first, second);
    }

    fn spell(&mut self, postfix: &'static str, leaves: [Id; 4]) -> Id {
        let (mut stack, ty) = (Vec::new(), self[leaves[0]].ty);
        for word in postfix.split(' ') {
            let value = if let Some(leaf) = ["a", "b", "c", "k"].iter().position(|&leaf| leaf == word) {
                leaves[leaf]
            } else if let Ok(number) = if word == "w" { Ok(ty.width().into()) } else { word.parse() } {
                // A poison lane in a divisor would end the run.
                let divides = postfix.contains("div") || postfix.contains("rem");
                if divides { self.unflagged(|this| this.number(ty, number)) } else { self.number(ty, number) }
            } else {
                let operands = stack.split_off(stack.len() - 2);
                match IntPred::from_name(word) {
                    Some(pred) => self.compare(pred, operands[0], operands[1]),
                    None => self.binary(word, operands[0], operands[1]),
                }
            };
            stack.push(value);
        }
        stack[0]
    }

    /// A new instruction like `old`, unless it needs something that cannot be had here.
    pub fn vary(&mut self, old: Id) -> Option<Id> {
        let new = self.redo(old, DEPTH, false)?;
        self.relate(old, new);
        Some(new)
    }

    /// `old` or something like it, in scope.
    pub fn echo(&mut self, old: Id) -> Option<Id> {
        self.stand_in(old, DEPTH, false)
    }

    /// A `delicate` value is an address or a divisor, or on its way to be one: its mask must stay.
    fn stand_in(&mut self, old: Id, depth: usize, delicate: bool) -> Option<Id> {
        if !self[old].text.starts_with('%') {
            return Some(old);
        }
        let fits = |&kin: &Id| {
            let (new, old) = (&self[kin], &self[old]);
            let is_safe = if old.ty == Ty::Ptr { new.place.covers(old.place) } else { !delicate };
            is_safe && new.clean >= old.clean && (new.int.is_some() || self.scope.contains(&kin))
        };
        let kin = self[old].kin.iter().copied().rfind(fits);
        let kept = self.scope.contains(&old).then_some(old);
        match self.random.below(4) {
            0 => kin.or(kept),
            1 => None,
            _ => kept.or(kin),
        }
        .or_else(|| self.redo(old, depth.checked_sub(1)?, delicate))
        .or(kept)
    }

    fn redo(&mut self, old: Id, depth: usize, delicate: bool) -> Option<Id> {
        let mut recipe = self[old].recipe.clone()?;
        let is_division = DIVISIONS.contains(&recipe.opcode);
        for (at, operand) in recipe.operands.iter_mut().enumerate() {
            let feeds = delicate && recipe.opcode != "and" || self[old].ty == Ty::Ptr || is_division && at == 1;
            *operand = self.stand_in(*operand, depth, feeds)?;
        }
        Some(if delicate { self.follow(old, &recipe) } else { self.distort(old, recipe) })
    }

    /// `old` as it would be if `from` were `to`.
    pub fn substitute(&mut self, old: Id, from: Id, to: Id) -> Id {
        match self.substitute_operands(old, from, to, DEPTH) {
            _ if old == from => to,
            Some(recipe) => self.distort(old, recipe),
            None => old,
        }
    }

    /// `None` if `from` is not among them, nor within `depth` beneath them.
    fn substitute_operands(&mut self, old: Id, from: Id, to: Id, depth: usize) -> Option<Recipe> {
        let mut recipe = self[old].recipe.clone().filter(|_| old > from && depth > 0)?;
        let before = recipe.operands.clone();
        for operand in &mut recipe.operands {
            *operand = match self.substitute_operands(*operand, from, to, depth - 1) {
                Some(inner) => self.follow(*operand, &inner),
                None if *operand == from => to,
                None => *operand,
            };
        }
        (recipe.operands != before).then_some(recipe)
    }

    fn follow(&mut self, old: Id, recipe: &Recipe) -> Id {
        let (ty, Recipe { opcode, template, operands }) = (self[old].ty, recipe);
        let new = self.emit(ty, opcode, template, operands);
        if ty == Ty::Ptr {
            let place = self[old].place.reached_from(operands.iter().map(|&operand| &self[operand]));
            self.locate(new, place);
        }
        self[new].clean &= self[old].clean || *opcode != "call";
        new
    }

    /// Follows the recipe, often with a change that keeps its value or with one that nearly does.
    fn distort(&mut self, old: Id, mut recipe: Recipe) -> Id {
        let (Ty::Int(_), &[a, b]) = (self[old].ty.lane(), &recipe.operands[..]) else {
            return self.follow(old, &recipe);
        };
        let ty = self[a].ty;
        if !matches!(ty.lane(), Ty::Int(_)) || self[b].ty != ty || DIVISIONS.contains(&recipe.opcode) {
            return self.follow(old, &recipe);
        }
        let pred = recipe.template.split(' ').next().and_then(IntPred::from_name);
        match (self.noise.below(10), pred, self[b].int.clone()) {
            (0, Some(pred), _) => return self.compare(pred.swapped(), b, a),
            (1 | 2, Some(pred), _) => return self.compare(pred.negated(), a, b),
            (3 | 4, Some(_), _) => {
                let other = self.noise.pick(IntPred::ALL);
                return self.compare(other, a, b);
            }
            (0 | 1, None, _) => recipe.operands.reverse(),
            (2 | 3, None, _) if ty.width() >= 4 => {
                let whole = format!("a b {}", recipe.opcode);
                let others: Vec<_> = SPELLINGS.iter().filter(|pair| pair.0 == whole).map(|pair| pair.1).collect();
                if !others.is_empty() {
                    let (other, c) = (self.noise.pick(&others), self.pick(ty));
                    return self.spell(other, [a, b, c, c]);
                }
            }
            (5, _, Some(int)) => {
                let nudge = Int::signed(ty.width(), self.noise.pick(&[-1, 1]));
                recipe.operands[1] = self.int(int.add(&nudge));
            }
            _ => {}
        }
        self.follow(old, &recipe)
    }
}
