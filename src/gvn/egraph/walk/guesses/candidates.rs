//! Which orders are worth guessing in a loop.
//!
//! These are only suggestions, so nothing here has to be exact. A wrong one costs a round, and so
//! they follow the direction in which each phi seems to move, and the compares that it takes part in.

use smallvec::{SmallVec, smallvec};

use crate::analysis::frequency::is_check;
use crate::analysis::loops::Loop;
use crate::facts::Operation;
use crate::facts::Sum;
use crate::facts::linear::Affine;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::orders::{Invariant, has_orders};
use crate::ir::{BinOp, Block, CastOp, Function, Inst, Op, Type, Value};

/// How many of a header's phis are looked at, and how many of those are paired though no compare joins them.
const MAX_PHIS: usize = 16;
const MAX_PAIRED: usize = 4;
const MAX_CANDIDATES: usize = 32;
/// How many values are searched for the compares of one phi, and how many users of each.
const MAX_DERIVED: usize = 32;
const MAX_USERS: usize = 48;
/// How many instructions are searched for the steps of one phi.
const MAX_STEP_INSTS: u32 = 48;
/// Stands for a step of unknown length.
const FAR: i64 = 1 << 32;

#[derive(Clone)]
pub struct Candidate {
    pub invariant: Invariant,
    /// The constants to try in its sum next, from last to first.
    weaker: SmallVec<[i64; 4]>,
}

impl Candidate {
    /// Says whether there was a weaker guess.
    pub fn weaken(&mut self) -> bool {
        let Some(next) = self.weaker.pop() else { return false };
        let sum = &mut self.invariant.sum;
        *sum = sum.clone().plus(i128::from(next) - sum.constant());
        true
    }
}

/// A phi that takes part in compares.
struct Counter {
    phi: Inst,
    /// What it gets on every edge from outside the loop.
    start: Option<Value>,
    /// The least and the most that one trip seems to add.
    steps: (i64, i64),
    tests: Vec<Test>,
}

/// A compare or an overflow test of a value that is computed from a phi.
struct Test {
    inst: Inst,
    other: Value,
    /// By how much that value exceeds the phi, or its next value, if that is a constant.
    offset: Option<i64>,
}

/// With `needs_check`, there are none unless a counter takes part in a run-time check.
pub fn of_loop(env: &Env, id: Loop, needs_check: bool) -> Vec<Candidate> {
    let (func, header) = (env.func, env.loops[id].header);
    let phis = func.phis(header).filter(|&phi| has_orders(func, func[phi].ty)).take(MAX_PHIS);
    let counters: Vec<Counter> = phis.filter_map(|phi| Counter::of(env, id, phi)).collect();
    let tests = || counters.iter().flat_map(|counter| &counter.tests).map(|test| test.inst);
    // The test that ends a loop cannot be decided, so an order pays only if there is another.
    if tests().all(|test| Some(test) == tests().next()) || needs_check && !tests().any(|test| is_check(func, test)) {
        return Vec::new();
    }
    let is_used = |&signed: &bool| tests().any(|test| reading(func, test) == Some(signed));
    let mut readings: SmallVec<[bool; 2]> = [false, true].into_iter().filter(is_used).collect();
    if readings.is_empty() {
        readings.push(false);
    }
    let mut found = Vec::new();
    for &signed in &readings {
        let mut add = |terms: &[(Value, i64)], mut constants: SmallVec<[i64; 4]>| {
            let sum = terms
                .iter()
                .try_fold(Sum::number(0), |sum, &(value, factor)| sum.plus_times(&Sum::unknown(value), factor.into()));
            constants.sort_unstable();
            constants.dedup();
            if let Some(sum) = sum {
                let mut candidate = Candidate { invariant: Invariant { sum, signed }, weaker: constants };
                candidate.weaken();
                found.push(candidate);
            }
        };
        for counter in &counters {
            counter.suggest(env, id, signed, &mut add);
        }
        for (index, first) in counters.iter().enumerate() {
            for second in &counters[..index] {
                if first.is_compared_with(second) {
                    // The two may never cross.
                    add(&[(first.phi, 1), (second.phi, -1)], smallvec![0, 1]);
                    add(&[(first.phi, -1), (second.phi, 1)], smallvec![0, 1]);
                } else if index < MAX_PAIRED {
                    first.suggest_with(func, second, &mut add);
                }
            }
        }
    }
    found.truncate(MAX_CANDIDATES);
    found
}

/// Takes the terms of a sum that may stay at most zero, and the constants to try in it.
trait Suggest: FnMut(&[(Value, i64)], SmallVec<[i64; 4]>) {}
impl<F: FnMut(&[(Value, i64)], SmallVec<[i64; 4]>)> Suggest for F {}

impl Counter {
    fn of(env: &Env, id: Loop, phi: Inst) -> Option<Counter> {
        let func = env.func;
        let inputs =
            |is_back| func.incoming(phi).filter(move |it| env.loops.contains(id, it.0) == is_back).map(|it| it.1);
        let tests = tests_of(func, std::iter::once(phi).chain(inputs(true)));
        if tests.is_empty() {
            return None;
        }
        let header = env.loops[id].header;
        let start =
            inputs(false).next().filter(|&first| inputs(false).all(|it| it == first) && env.is_above(first, header));
        let mut search = Steps { func, phi, open: SmallVec::new(), fuel: MAX_STEP_INSTS };
        let steps = search.of_any(inputs(true)).unwrap_or((-FAR, FAR));
        // A list's pointer is in no order, and a state that is only tested against constants needs none.
        let has_variable_test = || tests.iter().any(|test| func[test.other].op != Op::Const);
        let is_counter = steps != (-FAR, FAR) || func[phi].ty.is_int() && has_variable_test();
        is_counter.then_some(Counter { phi, start, steps, tests })
    }

    /// 1 if it may rise, and -1 if it may fall.
    fn directions(&self) -> impl Iterator<Item = i64> {
        [(1, self.steps.1 > 0), (-1, self.steps.0 < 0)].into_iter().filter(|it| it.1).map(|it| it.0)
    }

    /// It may stay on this side of a bound that it moves towards, and may never return past its start,
    /// or past a bound that it has behind it.
    fn suggest(&self, env: &Env, id: Loop, signed: bool, add: &mut impl Suggest) {
        let (func, header) = (env.func, env.loops[id].header);
        let mut bounds: Vec<(Value, SmallVec<[i64; 4]>)> = Vec::new();
        for test in &self.tests {
            let is_idle = func[test.other].op == Op::Const && self.tests.iter().all(|it| it.inst == test.inst);
            let is_bound = !is_idle && env.is_above(test.other, header) && reading(func, test.inst) != Some(!signed);
            let Some(offset) = test.offset.filter(|_| is_bound && may_end_loop(env, id, test.inst)) else { continue };
            match bounds.iter_mut().find(|bound| bound.0 == test.other) {
                Some((_, offsets)) => offsets.push(offset),
                None => bounds.push((test.other, smallvec![offset])),
            }
        }
        for direction in self.directions() {
            for (bound, offsets) in &bounds {
                let ahead = offsets.iter().map(|offset| offset * direction).max().unwrap_or(0).max(0);
                add(&[(self.phi, direction), (*bound, -direction)], smallvec![0, 1, ahead, ahead + 1]);
            }
        }
        // The guesses about ranges see to constants here.
        let mut passed: Vec<Value> = self.tests.iter().filter(|it| it.offset.is_some()).map(|it| it.other).collect();
        passed.retain(|&other| env.is_above(other, header));
        passed.extend(self.start);
        passed.sort_unstable();
        passed.dedup();
        for behind in passed.into_iter().filter(|&value| func[value].op != Op::Const) {
            let is_start = Some(behind) == self.start;
            for (direction, never_returns) in [(1, self.steps.0 >= 0), (-1, self.steps.1 <= 0)] {
                if never_returns || is_start && self.steps == (-FAR, FAR) {
                    add(&[(behind, direction), (self.phi, -direction)], smallvec![0, i64::from(!is_start)]);
                }
            }
        }
    }

    fn is_compared_with(&self, other: &Counter) -> bool {
        let is_shared = |test: &Test| other.tests.iter().any(|it| it.inst == test.inst && it.offset.is_some());
        self.tests.iter().any(|test| test.offset.is_some() && is_shared(test))
    }

    /// One of two phis may never get further from its start than the other.
    fn suggest_with(&self, func: &Function, other: &Counter, add: &mut impl Suggest) {
        let (Some(own_start), Some(other_start)) = (self.start, other.start) else { return };
        let mut moved = |own: i64, others: i64| {
            add(&[(self.phi, own), (own_start, -own), (other.phi, others), (other_start, -others)], smallvec![0]);
        };
        let is_same_way = self.steps.0.min(other.steps.0) >= 0 || self.steps.1.max(other.steps.1) <= 0;
        match (self.steps, other.steps) {
            ((0, 0), (least, most)) | ((least, most), (0, 0)) if least == most => {}
            ((own, own_most), (others, others_most)) if own == own_most && others == others_most => {
                moved(others, -own);
                moved(-others, own);
            }
            _ if func[self.phi].ty != func[other.phi].ty => {}
            (own, others) if is_same_way && own.1 <= others.0 => moved(1, -1),
            (own, others) if is_same_way && others.1 <= own.0 => moved(-1, 1),
            // What one gains the other may lose, as a position and what is left.
            (own, others) if own == (-others.1, -others.0) && own != (-FAR, FAR) => moved(1, 1),
            _ => {}
        }
    }
}

/// Whether a test is signed. `None` for `eq` and `ne`.
fn reading(func: &Function, test: Inst) -> Option<bool> {
    match func[test].op {
        Op::ICmp(pred) => (!pred.is_equality()).then_some(pred.is_signed()),
        Op::Intrinsic(intrinsic) => Some(intrinsic.checked_op()?.1),
        _ => None,
    }
}

/// Whether a compare decides on a way out of the loop, alone or with another, or comes after the loop.
fn may_end_loop(env: &Env, id: Loop, test: Inst) -> bool {
    let func = env.func;
    let is_outside = |block: Block| !env.loops.contains(id, block);
    let is_exit = |user: Inst| func[user].op == Op::Branch && func.targets(user).iter().any(|&to| is_outside(to));
    let leads_out = |user: Inst| is_exit(user) || func.users(user).take(MAX_USERS).any(is_exit);
    func.block_of(test).is_some_and(is_outside) || func.users(test).take(MAX_USERS).any(leads_out)
}

/// The tests of `roots`, and of what is computed from them.
fn tests_of(func: &Function, roots: impl Iterator<Item = Value>) -> Vec<Test> {
    let mut derived = SmallVec::<[(Value, Option<i64>); MAX_DERIVED]>::new();
    for root in roots.filter(|&root| func[root].op != Op::Const).take(MAX_DERIVED) {
        if derived.iter().all(|it| it.0 != root) {
            derived.push((root, Some(0)));
        }
    }
    let (mut tests, mut next) = (Vec::new(), 0);
    while let Some(&(value, offset)) = derived.get(next) {
        next += 1;
        for user in func.users(value).take(MAX_USERS) {
            let offset = match (func[user].op, func.operands(user)) {
                (Op::ICmp(_), &[a, b]) => {
                    let other = if a == value { b } else { a };
                    // Whether a remainder or some bits equal a constant is no matter of order.
                    if offset.is_some() || reading(func, user).is_some() || func[other].op != Op::Const {
                        tests.push(Test { inst: user, other, offset });
                    }
                    continue;
                }
                (Op::Intrinsic(intrinsic), _) if intrinsic.checked_op().is_some() => {
                    tests.push(Test { inst: user, other: value, offset: None });
                    offset
                }
                (Op::Phi | Op::ExtractValue | Op::Cast(CastOp::ZExt | CastOp::SExt), _) => offset,
                _ if let Some((_, added)) = constant_step(func, user) => offset.map(|offset| offset + added),
                (Op::Binary(_) | Op::Cast(_) | Op::Intrinsic(_) | Op::Select, _) => None,
                _ => continue,
            };
            if func[user].ty != Type::BOOL && derived.len() < MAX_DERIVED && derived.iter().all(|it| it.0 != user) {
                derived.push((user, offset));
            }
        }
    }
    tests
}

/// The value to which `value` adds a modest constant, and that constant.
fn constant_step(func: &Function, value: Value) -> Option<(Value, i64)> {
    let (operand, added) = Affine::of(func, value)?.into_step()?;
    Some((operand, added.to_i64().filter(|added| added.unsigned_abs() < FAR as u64)?))
}

/// Finds by how much values seem to exceed a phi.
struct Steps<'a> {
    func: &'a Function,
    phi: Inst,
    /// The other phis that are being looked through. Round an inner loop, such a one adds nothing to itself.
    open: SmallVec<[Inst; 4]>,
    fuel: u32,
}

impl Steps<'_> {
    fn of_any(&mut self, values: impl Iterator<Item = Value>) -> Option<(i64, i64)> {
        let mut all: Option<(i64, i64)> = None;
        for value in values {
            let (least, most) = self.of(value)?;
            all = Some(all.map_or((least, most), |all| (all.0.min(least), all.1.max(most))));
        }
        all
    }

    fn of(&mut self, value: Value) -> Option<(i64, i64)> {
        let func = self.func;
        if value == self.phi || self.open.contains(&value) {
            return Some((0, 0));
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let moved = |steps: (i64, i64), least: i64, most: i64| ((steps.0 + least).max(-FAR), (steps.1 + most).min(FAR));
        if let Some((operand, added)) = constant_step(func, value) {
            return Some(moved(self.of(operand)?, added, added));
        }
        let (op, operands) =
            Operation::of(func, value).map_or((func[value].op, func.operands(value)), |it| (it.op, it.operands));
        match (op, operands) {
            (Op::Binary(BinOp::Add), &[a, b]) => {
                let (steps, added) = self.of(a).map(|it| (it, b)).or_else(|| Some((self.of(b)?, a)))?;
                let is_bit =
                    func[added].op == Op::Cast(CastOp::ZExt) && func[func.operand(added, 0)].ty.int_width() == Some(1);
                Some(moved(steps, 0, if is_bit { 1 } else { FAR }))
            }
            (Op::Gep, &[base, ..]) => Some(moved(self.of(base)?, 0, FAR)),
            (Op::Binary(BinOp::Sub | BinOp::LShr | BinOp::UDiv), &[a, _]) => Some(moved(self.of(a)?, -FAR, 0)),
            (Op::Select, &[_, a, b]) => self.of_any([a, b].into_iter()),
            (Op::Phi, inputs) => {
                self.open.push(value);
                let steps = self.of_any(inputs.iter().copied());
                self.open.pop();
                steps
            }
            _ => None,
        }
    }
}
