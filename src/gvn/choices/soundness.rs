//! What the proof of a rule leaves open: poison, undef and traps.
//!
//! The proof takes every variable to have some bits. So the right side may read a variable only if
//! that is not poison where the root is not, and no more often than the left side, as it may be undef.
//!
//! The proof also takes a `freeze` for its operand. One that only the match uses can be given that
//! value. One that others see has some value of its own, which then has to serve as the variable's.

use super::plan::{Plan, Refusal, Step};
use super::view::View;
use crate::facts::loose::LICENCES;
use crate::gvn::poison::is_well_defined;
use crate::ir::{Attr, BinOp, Constant, Function, Global, Inst, Op, Value};
use crate::rules::{Head, Kind, Match, Rule, Term};

/// How many users of a matched instruction are looked at to see whether it dies.
const MAX_USERS: usize = 8;

/// A rule's left side, laid over instructions.
pub struct Site<'a> {
    func: &'a Function,
    pub rule: &'a Rule,
    /// Parents first.
    parts: Vec<Part<'a>>,
}

#[derive(Clone, Copy)]
pub struct Part<'a> {
    term: &'a Term,
    pub value: Value,
    /// Whether the root is poison if it is.
    pub is_strict: bool,
    /// Whether the run is undefined if it is poison.
    is_forced: bool,
    /// Whether it lies beneath a `freeze` or a call.
    is_hidden: bool,
}

impl<'a> Site<'a> {
    /// `values` stand for the terms beneath the root, parents first.
    pub fn new(view: &View<'a>, rule: &'a Rule, mut values: &[Value]) -> Self {
        let mut site = Site { func: view.func, rule, parts: Vec::new() };
        site.add(
            Part { term: &rule.left, value: view.root, is_strict: true, is_forced: false, is_hidden: false },
            &mut values,
        );
        site
    }

    fn add(&mut self, part: Part<'a>, values: &mut &[Value]) {
        self.parts.push(part);
        let Some(op) = part.term.op() else { return };
        for (index, term) in part.term.operands.iter().enumerate() {
            let value = *values.split_off_first().expect("there is a value for each term");
            let is_argument = op == Op::Call && index + 1 < part.term.operands.len();
            let is_demanded =
                is_argument && self.func.call_arg_attrs(part.value, index).any(|it| it.has(Attr::NOUNDEF));
            // A law is trusted with poison too.
            let passes = op.passes_poison(index) || is_argument && self.rule.kind == Kind::Assume;
            let is_forced = is_demanded || part.is_forced && op.passes_poison(index);
            let is_hidden = part.is_hidden || matches!(op, Op::Freeze | Op::Call);
            self.add(
                Part { term, value, is_strict: is_forced || part.is_strict && passes, is_forced, is_hidden },
                values,
            );
        }
    }

    pub fn operations(&self) -> impl Iterator<Item = &Part<'a>> + Clone {
        self.parts.iter().filter(|part| part.term.op().is_some())
    }

    /// The matched instructions that go with the root, unless they are among `kept`.
    pub fn dying(&self, kept: impl Iterator<Item = Value> + Clone) -> Vec<Inst> {
        let mut dying = vec![self.parts[0].value];
        let dies = |inst: Inst, dying: &[Inst]| {
            self.func.block_of(inst).is_some()
                && !self.func.has_side_effects(inst)
                && !dying.contains(&inst)
                && !kept.clone().any(|value| value == inst)
                && self.func.users(inst).enumerate().all(|(count, user)| count < MAX_USERS && dying.contains(&user))
        };
        while let Some(part) = self.parts.iter().find(|part| dies(part.value, &dying)) {
            dying.push(part.value);
        }
        dying
    }

    fn is_never_poison(&self, value: Value) -> bool {
        is_well_defined(self.func, value) || self.parts.iter().any(|part| part.value == value && part.is_forced)
    }

    /// Whether `value` is poison only where the root is.
    fn is_sure(&self, value: Value) -> bool {
        is_well_defined(self.func, value) || self.parts.iter().any(|part| part.value == value && part.is_strict)
    }

    pub fn check(&self, found: &Match<Value>, plan: &Plan) -> Result<(), Refusal> {
        let mut demands_defined = false;
        for step in &plan.steps {
            if let Step::Make { op, operands, .. } = step {
                let last = plan.constant(self.func, operands[operands.len() - 1]);
                if !self.is_safe(*op, last.as_ref()) {
                    return Err(Refusal::Unsafe(*op));
                }
                demands_defined |= *op == Op::Call;
            }
        }
        let may_be_read =
            |index| found.variable(index).is_none_or(|value| self.may_read(index, value, demands_defined));
        if (0..self.rule.variables.len()).all(may_be_read) && self.operations().all(|part| self.may_look_through(part))
        {
            Ok(())
        } else {
            Err(Refusal::Poison)
        }
    }

    /// Whether a new instruction can neither trap nor make poison, given its last operand.
    fn is_safe(&self, op: Op, last: Option<&Constant>) -> bool {
        let all_lanes = |test: &dyn Fn(&crate::ir::Int) -> bool| match last {
            Some(Constant::Int(int)) => test(int),
            Some(Constant::Aggregate(lanes)) => lanes.iter().all(|lane| lane.1.as_int().is_some_and(test)),
            _ => false,
        };
        match (op, last) {
            (Op::Binary(op), _) if op.is_shift() => all_lanes(&|amount| amount.as_shift() < amount.width()),
            (Op::Binary(BinOp::UDiv | BinOp::URem), _) => all_lanes(&|divisor| !divisor.is_zero()),
            (Op::Binary(BinOp::SDiv | BinOp::SRem), _) => {
                all_lanes(&|divisor| !divisor.is_zero() && !divisor.is_ones())
            }
            (Op::Call, Some(&Constant::Global(callee))) => Global::signature(&self.func.ctx.globals[callee])
                .is_some_and(|it| {
                    it.attrs.memory.anywhere().is_empty() && it.attrs.known.contains(Attr::NOUNWIND | Attr::WILLRETURN)
                }),
            (Op::Intrinsic(intrinsic), _) => intrinsic.checked_op().is_none(),
            _ => !matches!(op, Op::Gep | Op::Call) && !op.has_undefined_cases(),
        }
    }

    /// A new call may demand arguments that are not poison, whatever becomes of its result.
    fn may_read(&self, variable: usize, value: Value, demands_defined: bool) -> bool {
        let (left, right) = (&self.rule.left, &self.rule.right);
        let is_it = |term: &Term| term.head == Head::Variable(variable);
        let count = |side: &Term, test: &dyn Fn(&Term) -> bool| {
            let mut count = 0;
            side.walk(&mut |term| count += usize::from(test(term)));
            count
        };
        let frozen = count(right, &|term| term.op() == Some(Op::Freeze) && is_it(&term.operands[0]));
        let reads = count(right, &is_it) - frozen;
        if self.is_never_poison(value) {
            return true;
        }
        // Any function may branch on an argument. Only a law is trusted with poison.
        let may_trap = demands_defined && (self.rule.kind != Kind::Assume || self.has_demanding_callee());
        if reads > count(left, &is_it) || reads > 0 && may_trap {
            return false;
        }
        // Where the right side is just this variable, the left side has its bits, whatever they are.
        let results = if right.op() == Some(Op::Select) { &right.operands[1..] } else { std::slice::from_ref(right) };
        let is_hidden = self.parts.iter().any(|part| is_it(part.term) && part.is_hidden);
        let passed_on = if is_hidden { 0 } else { results.iter().filter(|term| is_it(term)).count() };
        self.is_sure(value) || reads == passed_on && !self.rule.variables[variable].known
    }

    fn has_demanding_callee(&self) -> bool {
        let ctx = &self.func.ctx;
        self.rule.right.any(&|term| {
            let signature = term.as_call().and_then(|(name, ..)| ctx.globals[*ctx.global_ids.get(name)?].signature());
            signature
                .is_some_and(|it| it.param_attrs.iter().chain([&it.result_attrs]).any(|attrs| attrs.has(Attr::NOUNDEF)))
        })
    }

    /// Whether a matched operation's result may be taken to follow from its operands' bits. That of a
    /// `freeze`, of a call or of one with a licence need not, and its other users would see the difference.
    fn may_look_through(&self, part: &Part) -> bool {
        let (func, op) = (self.func, self.func[part.value].op);
        if !func[self.parts[0].value].flags.contains(func[part.value].flags & LICENCES) {
            return self.dying(std::iter::empty()).contains(&part.value);
        }
        let is_hider = op == Op::Freeze || op == Op::Call && self.rule.kind != Kind::Assume;
        if !is_hider || func.operands(part.value).iter().all(|&operand| self.is_never_poison(operand)) {
            return true;
        }
        // For a `freeze` that is its operand, and for a call its callee.
        let subject = |inst: Inst| func.operands(inst).last();
        let is_rival = |other: &Part| {
            other.value != part.value && other.term.op() == Some(op) && subject(other.value) == subject(part.value)
        };
        let is_of_variable = op == Op::Call || matches!(part.term.operands[0].head, Head::Variable(_));
        is_of_variable && !self.operations().any(is_rival) || self.dying(std::iter::empty()).contains(&part.value)
    }
}
