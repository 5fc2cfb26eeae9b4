//! Learns compares as orders, and answers compares from them.

use smallvec::SmallVec;

use super::system::{Atom, Origin, Row, Sum, System};
use super::terms::{Sums, Term, at_most_zero, has_orders};
use super::{Invariant, gaps};
use crate::facts::{Facts, Operation, condition, linear};
use crate::gvn::egraph::walk::env::Env;
use crate::ir::{BinOp, Block, Flags, Function, Int, IntPred, Intrinsic, Op, Value};

/// The steps that learning one condition, checking one guess, and answering one question may take.
const FUEL_TO_LEARN: u32 = 64;
const FUEL_TO_CARRY: u32 = 256;
const FUEL_TO_ASK: u32 = 768;
/// The steps for a question that is not worth a long search.
const FUEL_TO_GLANCE: u32 = 32;
/// How many phis and `select`s one proof may take apart, one within the other.
const MAX_SPLITS: u32 = 6;
/// A phi with more inputs is not taken apart.
const MAX_INPUTS: usize = 16;
/// How deeply a condition is taken apart, and a value searched for a related one.
const MAX_PARTS: u32 = 3;

/// `a pred b`, where neither is poison.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub pred: IntPred,
    pub a: Value,
    pub b: Value,
    /// Whether the two have the same sign, so that both readings agree.
    pub is_same_sign: bool,
}

impl Comparison {
    /// What holds if `condition` is a compare with this truth.
    pub fn of(func: &Function, condition: Value, truth: bool) -> Option<Comparison> {
        let (Op::ICmp(pred), a, b) = condition::compare(func, condition, truth)? else { return None };
        Some(Comparison { pred, a, b, is_same_sign: func[condition].flags.contains(Flags::SAMESIGN) })
    }

    /// The readings that are worth trying, as whether each is signed. An equality holds in both, but
    /// a sum with only `nsw` is seldom linear when unsigned, and an address never is when signed.
    fn readings(self, func: &Function) -> &'static [bool] {
        let is_signed_sum = |side: Value| func[side].flags & (Flags::NSW | Flags::NUW) == Flags::NSW;
        match self.pred {
            pred if !pred.is_equality() && !self.is_same_sign => {
                if pred.is_signed() {
                    &[true]
                } else {
                    &[false]
                }
            }
            _ if func[self.a].ty.is_ptr() => &[false],
            pred if pred.is_equality() && func[self.b].op == Op::Const && is_signed_sum(self.a) => &[true],
            _ => &[false, true],
        }
    }
}

/// From where, and to where.
type Edge = (Block, Block);

/// One of the ways in which a phi, a `select`, a minimum or a maximum gets its value.
#[derive(Clone, Copy)]
struct Case {
    input: Value,
    edge: Option<Edge>,
    condition: Option<(Value, bool)>,
}

pub struct Prover<'e, 'a, 'r> {
    sums: Sums<'e, 'a, 'r>,
    /// The values that are being taken apart, and the edge that is assumed for each phi among them.
    split: SmallVec<[(Value, Option<Edge>); 4]>,
}

impl<'e, 'a, 'r> Prover<'e, 'a, 'r> {
    fn new(env: &'e Env<'a, 'r>, at: Block, fuel: u32) -> Option<Self> {
        let has_orders = env.graph.options().orders;
        has_orders.then(|| Prover { sums: Sums::new(System::new(env, at, fuel)), split: SmallVec::new() })
    }

    /// What `lesson` learns holds from `at` on.
    pub fn teach<T>(env: &'e Env<'a, 'r>, at: Block, lesson: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let mut prover = Prover::new(env, at, FUEL_TO_LEARN)?;
        let result = lesson(&mut prover);
        prover.sums.link();
        Some(result)
    }

    /// Puts a question in the block `at`, and gives its answer with the rows that were used. All that
    /// is learnt on the way is forgotten.
    pub fn ask<T>(
        env: &'e Env<'a, 'r>,
        at: Block,
        question: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Option<(T, Vec<Row>)> {
        let mut prover = Prover::new(env, at, FUEL_TO_ASK)?;
        let answer = prover.supposing(question)?;
        Some((answer, prover.sums.system.chain))
    }

    /// Takes back all that `work` learns.
    fn supposing<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.sums.link();
        let (mark, places) = (self.sums.system.store.mark(), self.sums.system.places.len());
        let result = work(self);
        self.sums.forget_expansions();
        self.sums.system.store.rewind(mark);
        self.sums.system.places.truncate(places);
        result
    }

    fn env(&self) -> &'e Env<'a, 'r> {
        self.sums.system.env
    }

    fn difference(&mut self, compare: Comparison, signed: bool) -> Option<Sum> {
        self.sums.difference(Term::defined(compare.a), Term::defined(compare.b), signed)
    }

    /// Whether rows or guesses speak of `value`, or of what it is made of.
    fn is_related(&self, value: Value, depth: u32) -> bool {
        let (env, func) = (self.env(), self.env().func);
        if func[value].op == Op::Const {
            return false;
        }
        let value = env.bindings.source(value);
        self.has_guesses(value)
            || self.sums.class(value).is_some_and(|class| self.sums.system.mentions(class))
            || depth > 0
                && is_arithmetic(func, value)
                && func.operands(value).iter().any(|&it| self.is_related(it, depth - 1))
    }

    fn has_guesses(&self, value: Value) -> bool {
        let (env, func) = (self.env(), self.env().func);
        let names_it = |block| env.orders.invariants[block].iter().any(|it: &Invariant| it.sum.factor(value) != 0);
        func[value].op == Op::Phi && func.block_of(value).is_some_and(names_it)
    }

    fn has_literal(&self, compare: Comparison) -> bool {
        [compare.a, compare.b].iter().any(|&side| self.env().func[side].op == Op::Const)
    }

    /// Whether the orders could know more of this compare than ranges do. For most they cannot, and
    /// those must cost next to nothing.
    fn is_worth_asking(&self, compare: Comparison) -> bool {
        let (func, sides) = (self.env().func, [compare.a, compare.b]);
        let (ty, has_literal) = (func[compare.a].ty, self.has_literal(compare));
        if !has_orders(func, ty) || ty.is_ptr() && has_literal {
            return false;
        }
        // Two variables may be related by how one is computed from the other.
        sides.iter().any(|&side| self.is_related(side, MAX_PARTS) || !has_literal && is_arithmetic(func, side))
    }

    /// Whether a true compare may relate two unknowns. With a literal, it takes a sum of two.
    fn is_worth_learning(&self, compare: Comparison) -> bool {
        let func = self.env().func;
        let is_sum_of_two = |side: Value| {
            matches!(func[side].op, Op::Binary(BinOp::Add | BinOp::Sub))
                && func.operands(side).iter().all(|&operand| func[operand].op != Op::Const)
        };
        let is_direct = !self.has_literal(compare) && compare.pred != IntPred::Ne;
        is_direct
            || is_sum_of_two(compare.a)
            || is_sum_of_two(compare.b)
            || self.is_worth_asking(compare)
            || self.cuts_out_zero(compare)
    }

    /// Whether `compare` says that a signed quotient is not zero. Its range lies on both sides of zero, and cannot hold that.
    fn cuts_out_zero(&self, Comparison { pred, a, b, .. }: Comparison) -> bool {
        let func = self.env().func;
        let is_it = |&(value, other): &(Value, Value)| {
            matches!(func[value].op, Op::Binary(BinOp::AShr | BinOp::SDiv))
                && func.as_int(other).is_some_and(Int::is_zero)
        };
        pred == IntPred::Ne && [(a, b), (b, a)].iter().any(is_it)
    }

    /// Whether a branch has shown the operands to differ.
    fn are_unequal(&self, compare: Comparison) -> bool {
        let (env, places) = (self.env(), &self.sums.system.places);
        let Some((a, b)) = env.bindings.get(compare.a).zip(env.bindings.get(compare.b)) else { return false };
        env.branches.answer(env.graph, places[0], Op::ICmp(IntPred::Ne), a.val, b.val) == Some(true)
    }
}

/// Learning.
impl Prover<'_, '_, '_> {
    /// Learns that `compare` is true.
    pub fn learn(&mut self, compare: Comparison) {
        if !self.is_worth_learning(compare) {
            return;
        }
        self.learn_from_wrap_test(compare);
        let origin = Origin::Branch(*self.sums.system.places.last().expect("there is a place"));
        for &signed in compare.readings(self.env().func) {
            let Some(difference) = self.difference(compare, signed) else { continue };
            self.sums.link();
            if compare.pred == IntPred::Eq {
                self.sums.system.confine(&difference, (0, 0), origin);
            } else if compare.pred == IntPred::Ne {
                let sides = [difference.clone(), difference.negated()];
                if let Some(side) = sides.into_iter().find(|side| self.sums.system.implies(side.clone())) {
                    self.sums.system.assume(side.plus(gaps::between(self.env(), compare.a, compare.b)), origin);
                }
            } else if let Some(sum) = at_most_zero(compare.pred.or_equal(), difference) {
                let is_strict = compare.pred != compare.pred.or_equal() || self.are_unequal(compare);
                self.sums.system.assume(
                    sum.plus(if is_strict { gaps::between(self.env(), compare.a, compare.b) } else { 0 }),
                    origin,
                );
            }
        }
    }

    /// `a + b >= a` and `a - b <= a` are how programs say that these do not wrap.
    fn learn_from_wrap_test(&mut self, compare: Comparison) {
        let func = self.env().func;
        let (lesser, greater) = match compare.pred {
            IntPred::Ule | IntPred::Ult => (compare.a, compare.b),
            IntPred::Uge | IntPred::Ugt => (compare.b, compare.a),
            _ => return,
        };
        for (result, op, other) in [(greater, BinOp::Add, lesser), (lesser, BinOp::Sub, greater)] {
            if let Some(operation) = Operation::of(func, result).filter(|it| it.op == Op::Binary(op))
                && (operation.operands[0] == other || op == BinOp::Add && operation.operands[1] == other)
            {
                self.learn_exact(result, operation, false);
            }
        }
    }

    /// Learns that `flag`, the overflow bit of a `*.with.overflow`, is clear.
    pub fn learn_no_overflow(&mut self, flag: Value) {
        if let Some((operation, signed)) = checked_operation(self.env().func, flag) {
            self.learn_exact(flag, operation, signed);
        }
    }

    fn learn_exact(&mut self, value: Value, operation: Operation, signed: bool) {
        if let Some((sum, limits)) = self.exact_result(value, operation, signed) {
            let origin = Origin::Branch(self.sums.system.places[0]);
            self.sums.system.confine(&sum, limits, origin);
        }
    }

    /// What `operation` gives on unbounded integers, and the limits within which its type holds that.
    fn exact_result(&mut self, value: Value, operation: Operation, signed: bool) -> Option<(Sum, (i128, i128))> {
        let width = self.env().func[operation.operands[0]].ty.int_width().filter(|&width| width <= 64)?;
        let sum = self.sums.linear(Term::defined(value), operation, signed, true)?;
        Some((sum, Facts::unknown(width).bounds(signed)))
    }

    fn learn_condition(&mut self, condition: Value, truth: bool, depth: u32) {
        let (env, func) = (self.env(), self.env().func);
        if !env.graph.options().branch_facts || !env.branches.speaks_for_class(condition) {
            return;
        }
        if let Some(compare) = Comparison::of(func, condition, truth) {
            self.limit_by_literal(compare);
            self.learn(compare);
        } else if !truth {
            self.learn_no_overflow(condition);
        }
        for (part, truth) in condition::parts(func, condition, truth).filter(|_| depth < MAX_PARTS) {
            self.learn_condition(part, truth, depth + 1);
        }
    }

    /// The range that a compare with an integer gives. Outside a case, the branch facts keep this.
    fn limit_by_literal(&mut self, compare: Comparison) {
        let func = self.env().func;
        if let (Some(class), Some(literal)) = (self.sums.class(compare.a), func.as_int(compare.b))
            && func[compare.a].op != Op::Const
        {
            self.sums.system.limit(class, Facts::satisfying(compare.pred, Facts::constant(literal)));
        }
    }
}

/// Asking.
impl Prover<'_, '_, '_> {
    /// The answer to `compare`.
    pub fn decide(&mut self, compare: Comparison) -> Option<bool> {
        let splits = if self.has_literal(compare) { 1 } else { MAX_SPLITS };
        self.decide_within(compare, splits)
    }

    /// The answer to `compare`, if it has a short proof that takes no value apart.
    pub fn decide_at_a_glance(&mut self, compare: Comparison) -> Option<bool> {
        self.sums.system.refuel(FUEL_TO_GLANCE);
        self.decide_within(compare, 0)
    }

    fn decide_within(&mut self, compare: Comparison, splits: u32) -> Option<bool> {
        let is_choice = |&side: &Value| splits > 1 && !self.cases(side).is_empty();
        if !self.is_worth_asking(compare) && ![compare.a, compare.b].iter().any(is_choice) {
            return None;
        }
        let mut tried = None;
        for &signed in compare.readings(self.env().func) {
            let difference = self.difference(compare, signed)?;
            if tried.replace(difference.clone()).as_ref() == Some(&difference) {
                break;
            }
            let is_true = |prover: &mut Self, pred: IntPred| {
                let pred = if prover.are_unequal(compare) { pred.or_equal() } else { pred };
                at_most_zero(pred, difference.clone()).is_some_and(|goal| prover.prove(&goal, splits))
            };
            if !compare.pred.is_equality() {
                if is_true(self, compare.pred) {
                    return Some(true);
                } else if is_true(self, compare.pred.negated()) {
                    return Some(false);
                }
            } else if is_true(self, IntPred::Ult) || is_true(self, IntPred::Ugt) {
                return Some(compare.pred == IntPred::Ne);
            } else if self.prove(&difference, 0) && self.prove(&difference.clone().negated(), 0) {
                return Some(compare.pred == IntPred::Eq);
            }
        }
        None
    }

    /// Whether an order holds, by a proof that takes no value apart.
    pub fn holds(&mut self, compare: Comparison) -> bool {
        if !self.is_worth_asking(compare) {
            return false;
        }
        let goal = self.difference(compare, compare.pred.is_signed()).and_then(|it| at_most_zero(compare.pred, it));
        goal.is_some_and(|goal| self.prove(&goal, 0))
    }

    /// Whether `compare`, an order that admits equal operands and is known to hold, is one of equals.
    /// Only a loop's counter is tried, as that is where it happens.
    pub fn is_tight(&mut self, compare: Comparison) -> bool {
        let is_loose = !compare.pred.is_equality() && compare.pred == compare.pred.or_equal();
        let stepped = |side| linear::step(self.env().func, side).map_or(side, |(operand, _)| operand);
        let has_counter = || [compare.a, compare.b].into_iter().any(|side| self.has_guesses(stepped(side)));
        is_loose && has_counter() && self.holds(Comparison { pred: compare.pred.swapped(), ..compare })
    }

    /// The value of `flag`, if it is the overflow bit of a `*.with.overflow`.
    pub fn decide_overflow(&mut self, flag: Value) -> Option<bool> {
        let (operation, signed) = checked_operation(self.env().func, flag)?;
        let (sum, (least, most)) = self.exact_result(flag, operation, signed)?;
        let goals = [sum.clone().negated().plus(least), sum.plus(-most)];
        if goals.iter().all(|goal| self.prove(goal, MAX_SPLITS)) {
            return Some(false);
        }
        goals.into_iter().any(|goal| self.prove(&goal.negated().plus(1), 0)).then_some(true)
    }

    /// Learns what the edge from the current block to `to` tells.
    pub fn take_edge(&mut self, to: Block) {
        if let Some((condition, truth)) = condition::on_edge(self.env().func, self.sums.system.places[0], to) {
            self.learn_condition(condition, truth, 0);
        }
    }

    /// Whether `invariant` holds of what the phis of `header` get from the current block, unless that is poison.
    pub fn carries(&mut self, invariant: &Invariant, header: Block) -> bool {
        let (env, from) = (self.env(), self.sums.system.places[0]);
        self.sums.system.refuel(FUEL_TO_CARRY);
        self.supposing(|prover| {
            let input = |value| if env.is_above(value, header) { None } else { env.func.incoming_from(value, from) };
            // The inputs go first, as their flags may show that a value from above does not wrap.
            for input in invariant.sum.terms().iter().filter_map(|term| input(term.0)) {
                prover.sums.sum(Term::defined(input), invariant.signed);
            }
            let goal = prover.sums.evaluate(invariant, |sums, value| {
                sums.sum(input(value).map_or_else(|| Term::above(env, header, value), Term::defined), invariant.signed)
            });
            goal.is_some_and(|goal| prover.prove(&goal, MAX_SPLITS))
        })
    }

    /// Whether `goal` is at most zero, if need be in each case of up to `splits` values.
    fn prove(&mut self, goal: &Sum, splits: u32) -> bool {
        self.sums.link();
        self.sums.system.met.clear();
        if self.sums.system.implies(goal.clone()) {
            return true;
        }
        let choice = self.sums.system.met.iter().filter(|_| splits > 0).find_map(|&atom| {
            let value = self.sums.system.member(atom.class)?;
            let is_new = self.split.iter().all(|&(other, _)| other != value);
            Some((atom, value, self.cases(value))).filter(|(.., cases)| is_new && !cases.is_empty())
        });
        let Some((atom, value, cases)) = choice else { return false };
        let rows = self.sums.system.chain.len();
        let holds = cases.into_iter().all(|case| {
            self.split.push((value, case.edge));
            let holds = self.sums.system.spend()
                && self
                    .supposing(|prover| prover.suppose(atom, value, case).is_some() && prover.prove(goal, splits - 1));
            self.split.pop();
            holds
        });
        if !holds {
            self.sums.system.chain.truncate(rows);
        }
        holds
    }

    /// The ways in which `value` may have got its bits. Empty if it is no choice among values.
    fn cases(&self, value: Value) -> SmallVec<[Case; 2]> {
        let (env, func) = (self.env(), self.env().func);
        let case = |input, condition| Case { input, edge: None, condition };
        match (func[value].op, func.operands(value)) {
            (Op::Select, &[condition, a, b]) => {
                [case(a, Some((condition, true))), case(b, Some((condition, false)))].into()
            }
            (Op::Intrinsic(Intrinsic::UMin | Intrinsic::UMax | Intrinsic::SMin | Intrinsic::SMax), &[a, b]) => {
                [case(a, None), case(b, None)].into()
            }
            (Op::Phi, inputs) if inputs.len() <= MAX_INPUTS => {
                // What held at the end of a predecessor still holds only if no new trip has begun since.
                let block = func.block_of(value).expect("a phi is in a block");
                let is_passed = self.sums.system.places.iter().any(|&place| env.dom.dominates(block, place));
                if !is_passed || env.loops.headed_by(block).is_some() {
                    return SmallVec::new();
                }
                let taken = self.split.iter().find_map(|&(_, edge)| edge.filter(|edge| edge.1 == block));
                let mut preds = env.live_preds(block);
                preds.retain(|pred| taken.is_none_or(|taken| taken.0 == *pred));
                let input = |pred| func.incoming_from(value, pred).expect("a phi has an entry for each edge");
                preds.into_iter().map(|pred| Case { edge: Some((pred, block)), ..case(input(pred), None) }).collect()
            }
            _ => SmallVec::new(),
        }
    }

    /// Assumes that `value`, for which `atom` stands, came about in this way.
    fn suppose(&mut self, atom: Atom, value: Value, case: Case) -> Option<()> {
        let func = self.env().func;
        self.sums.system.places.extend(case.edge.map(|(from, _)| from));
        if let Some((condition, truth)) =
            case.condition.or_else(|| case.edge.and_then(|(from, to)| condition::on_edge(func, from, to)))
        {
            self.learn_condition(condition, truth, 0);
        }
        if let Some(class) = self.sums.class(case.input).filter(|_| func[case.input].op != Op::Const) {
            self.sums.system.limit(class, self.sums.system.facts(atom.class));
        }
        let difference = self.sums.sum(Term::defined(case.input), atom.signed)?.minus(&Sum::unknown(atom))?;
        self.sums.system.confine(&difference, (0, 0), Origin::Case(value));
        Some(())
    }
}

/// Whether the orders can look beneath `value`. A test of a few bits is left to the facts.
fn is_arithmetic(func: &Function, value: Value) -> bool {
    match (func[value].op, func.operands(value)) {
        (Op::Binary(BinOp::And), &[_, mask]) => func.as_int(mask).is_none_or(Int::is_negative),
        (op, _) => matches!(op, Op::Binary(_) | Op::Cast(_) | Op::Intrinsic(_) | Op::Gep | Op::ExtractValue),
    }
}

/// If `flag` is the overflow bit of a `*.with.overflow`: the operation, and whether it is signed.
fn checked_operation(func: &Function, flag: Value) -> Option<(Operation<'_>, bool)> {
    let operation = Operation::of(func, flag).filter(|_| func[flag].op == Op::ExtractValue)?;
    let Op::Intrinsic(intrinsic) = operation.op else { return None };
    let (op, signed) = intrinsic.checked_op()?;
    Some((Operation { op: Op::Binary(op), ..operation }, signed))
}
