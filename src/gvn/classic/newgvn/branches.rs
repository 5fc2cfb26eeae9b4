//! What a branch, a switch case or an `llvm.assume` says of the code that it guards.
//!
//! Instructions are numbered down the dominator tree, so that the scope of a fact is a range.
//! Facts are filed under the class that they speak of, and redone when their condition moves.

use std::collections::BTreeMap;
use std::ops::Range;

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Level, Solver};
use crate::analysis::dom::DomTree;
use crate::facts::condition;
use crate::facts::loose::loose_values;
use crate::facts::outcomes::implied;
use crate::gvn::Class;
use crate::ir::{Block, Function, Inst, Int, IntPred, Op, Value};

/// How many parts of one condition are looked at.
const MAX_PARTS: usize = 16;
/// How many of the nearest facts about one class are looked at.
const MAX_FACTS: usize = 32;

/// A class that another equals, within some scope.
#[derive(Clone, Copy, PartialEq)]
pub struct Equal {
    pub class: Class,
    /// A member that the condition read, and so is at hand and not poison.
    pub witness: Option<Value>,
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    Equals(Equal),
    Compares(IntPred, Class),
}

type Claims = SmallVec<[(Class, Claim); 4]>;

pub struct Branches<'a> {
    func: &'a Function,
    points: SecondaryMap<Inst, u32>,
    /// The points of all that a block dominates.
    scopes: SecondaryMap<Block, Range<u32>>,
    /// By subject, start of scope and position in its list; with the end of its scope.
    facts: BTreeMap<(Class, u32, usize), (Claim, u32)>,
    by_start: FxHashMap<u32, Claims>,
    subjects: EntitySet<Class>,
    /// A guard on one of these says nothing of its class.
    loose: EntitySet<Value>,
    /// The branches and assumptions that took a value apart, though it is not their operand.
    readers: FxHashMap<Value, SmallVec<[Inst; 2]>>,
}

impl<'a> Branches<'a> {
    pub fn new(func: &'a Function, dom: &DomTree) -> Self {
        let mut points = func.value_table();
        let mut scopes = func.block_table::<Range<u32>>();
        let mut next = 0;
        for &block in dom.preorder() {
            scopes[block].start = next;
            for inst in func.insts(block) {
                points[inst] = next;
                next += 1;
            }
        }
        for &block in dom.preorder() {
            let last = dom.subtree(block).last().expect("a block dominates itself");
            scopes[block].end = points[func.terminator(*last)] + 1;
        }
        let (facts, by_start, subjects, readers) = Default::default();
        Self { func, points, scopes, facts, by_start, subjects, loose: loose_values(func), readers }
    }

    pub fn readers_of(&self, value: Value) -> impl Iterator<Item = (Inst, Block)> {
        let readers = self.readers.get(&value).into_iter().flatten();
        readers.filter_map(|&reader| Some((reader, self.func.block_of(reader)?)))
    }

    /// Makes `claims` all that the guard at the start of `scope` says. Tells whether that is news.
    fn set(&mut self, scope: Range<u32>, claims: Claims) -> bool {
        let old = self.by_start.entry(scope.start).or_default();
        if *old == claims {
            return false;
        }
        for (index, &(subject, _)) in old.iter().enumerate() {
            self.facts.remove(&(subject, scope.start, index));
        }
        for (index, &(subject, claim)) in claims.iter().enumerate() {
            self.facts.insert((subject, scope.start, index), (claim, scope.end));
            self.subjects.insert(subject);
        }
        *old = claims;
        true
    }

    /// What is known of `subject` at `inst`, innermost first.
    fn about(&self, subject: Class, inst: Inst) -> impl Iterator<Item = Claim> {
        let point = self.points[inst];
        let above = self.subjects.contains(subject).then(|| self.facts.range(..(subject, point + 1, 0)).rev());
        let facts = above.into_iter().flatten().take_while(move |(key, _)| key.0 == subject).take(MAX_FACTS);
        facts.filter(move |(_, fact)| point < fact.1).map(|(_, fact)| fact.0)
    }

    fn equal_to(&self, subject: Class, inst: Inst) -> Option<Equal> {
        self.about(subject, inst).find_map(|claim| match claim {
            Claim::Equals(equal) => Some(equal),
            Claim::Compares(..) => None,
        })
    }
}

impl Solver<'_> {
    /// What the guards above `user` put in the place of `value`.
    pub(super) fn stand_in(&self, value: Value, user: Inst) -> Option<Equal> {
        let (sharp, plain) = (self.sharp[value].unwrap(), self.plain[value].unwrap());
        if self.terms.constant(sharp).is_some() {
            return None;
        }
        self.branches.equal_to(sharp, user).or_else(|| self.branches.equal_to(plain, user).filter(|_| plain != sharp))
    }

    /// What the guards above `inst` make of an expression of this class.
    pub(super) fn decide(&mut self, class: Class, inst: Inst) -> Option<Class> {
        if let Some(equal) = self.branches.equal_to(class, inst) {
            return Some(equal.class);
        }
        let (operator, &[left, right]) = self.terms.as_application(class)? else { return None };
        let Op::ICmp(asked) = operator.op else { return None };
        let answer = self.branches.about(left, inst).find_map(|claim| match claim {
            Claim::Compares(known, other) if other == right => implied(known, asked),
            _ => None,
        })?;
        Some(self.terms.of_int(Int::bool(answer)))
    }

    pub(super) fn learn_from_branch(&mut self, terminator: Inst) {
        let func = self.func;
        let block = func.block_of(terminator).expect("it is being visited");
        let condition = func.operand(terminator, 0);
        if self.branches.loose.contains(condition) {
            return;
        }
        for (index, &target) in func.targets(terminator).iter().enumerate() {
            if self.options.original
                || !self.live_blocks.contains(target)
                || !self.dom.is_only_way_in(func, block, target)
            {
                continue;
            }
            let mut claims = Claims::new();
            match func[terminator].op {
                Op::Branch => claims = self.consequences(terminator, condition, index == 0),
                _ if index == 0 => {}
                _ => self.equate(terminator, condition, func.operand(terminator, index), &mut claims),
            }
            if self.branches.set(self.branches.scopes[target].clone(), claims) {
                self.schedule.touch_subtree(target);
            }
        }
    }

    pub(super) fn assume(&mut self, call: Inst) {
        let Some(block) = self.func.block_of(call).filter(|_| !self.options.original) else { return };
        let condition = self.func.operand(call, 0);
        if self.branches.loose.contains(condition) {
            return;
        }
        let claims = self.consequences(call, condition, true);
        if self.branches.set(self.branches.points[call] + 1..self.branches.scopes[block].end, claims) {
            self.schedule.touch_everything();
        }
    }

    /// What follows past `guard`, if `condition` has this truth.
    fn consequences(&mut self, guard: Inst, condition: Value, truth: bool) -> Claims {
        let func = self.func;
        let mut claims = Claims::new();
        let mut parts: SmallVec<[(Value, bool); 4]> = smallvec![(condition, truth)];
        for _ in 0..MAX_PARTS {
            let Some((part, truth)) = parts.pop() else { break };
            let known = Claim::Equals(Equal { class: self.terms.of_int(Int::bool(truth)), witness: None });
            claims.extend(self.subjects(guard, part).map(|subject| (subject, known)));
            parts.extend(condition::parts(func, part, truth));
            let Some((Op::ICmp(pred), a, b)) = condition::compare(func, part, truth) else { continue };
            // Equal pointers may differ in provenance.
            if pred == IntPred::Eq && func[a].ty.is_int() {
                self.equate(guard, a, b, &mut claims);
            }
            for left in self.subjects(guard, a) {
                for right in self.subjects(guard, b).chain(self.constant_at(b, guard)) {
                    claims.push((left, Claim::Compares(pred, right)));
                }
            }
            for right in self.subjects(guard, b) {
                for left in self.subjects(guard, a).chain(self.constant_at(a, guard)) {
                    claims.push((right, Claim::Compares(pred.swapped(), left)));
                }
            }
        }
        claims
    }

    /// A constant stands in for any other class, and an older class for a newer one.
    fn equate(&mut self, guard: Inst, a: Value, b: Value, claims: &mut Claims) {
        let rank = |value| (self.constant_at(value, guard).is_none(), self.class_at(value, guard, Level::Sharp));
        let (kept, replaced) = if rank(a) <= rank(b) { (a, b) } else { (b, a) };
        let class = self.class_at(kept, guard, Level::Sharp);
        if !self.terms.is_undefined(class) {
            let claim = Claim::Equals(Equal { class, witness: Some(kept) });
            claims.extend(self.subjects(guard, replaced).filter(|&it| it != class).map(|subject| (subject, claim)));
        }
    }

    fn constant_at(&self, value: Value, guard: Inst) -> Option<Class> {
        Some(self.class_at(value, guard, Level::Sharp)).filter(|&class| self.terms.constant(class).is_some())
    }

    /// The classes under which a fact about `value` is filed. Constants need no facts.
    fn subjects(&mut self, guard: Inst, value: Value) -> impl Iterator<Item = Class> + use<> {
        if self.func[value].is_inst() {
            let readers = self.branches.readers.entry(value).or_default();
            if readers.last() != Some(&guard) {
                readers.push(guard);
            }
        }
        let (plain, sharp) = (self.class_at(value, guard, Level::Plain), self.class_at(value, guard, Level::Sharp));
        let is_open = |&class: &Class| self.terms.constant(class).is_none() && !self.terms.is_undefined(class);
        let plain = Some(plain).filter(|_| plain != sharp).filter(is_open);
        Some(sharp).filter(is_open).into_iter().chain(plain)
    }
}
