//! A right side as instructions: those that are at hand, and those that have to be made.

use std::fmt;

use smallvec::SmallVec;

use super::soundness::Site;
use super::view::View;
use crate::cost::{Prices, Work};
use crate::edit;
use crate::facts::loose::LICENCES;
use crate::ir::*;
use crate::rules::{Builder, ROUNDING_LICENCES, Terms};
use crate::semantics;

/// How many users of a value are searched for an instruction that is needed, and how far up its block.
const USERS_SEARCHED: usize = 16;
const NEIGHBOURS: usize = 256;

#[derive(Clone, PartialEq)]
pub enum Step {
    Have(Value),
    Constant(Type, Constant),
    /// Its operands are earlier steps.
    Make {
        op: Op,
        ty: Type,
        flags: Flags,
        operands: SmallVec<[usize; 3]>,
    },
}

/// The last step gives the result.
pub struct Plan {
    pub steps: Vec<Step>,
}

/// Why a match is not carried out.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    Cost { added: u32, freed: u32 },
    Poison,
    Unsafe(Op),
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Cost { added, freed } => {
                write!(out, "cost: the right side would cost {added}, and only {freed} would go")
            }
            Refusal::Poison => write!(
                out,
                "poison test: the right side may be poison where the left is not, or read an undef more often"
            ),
            Refusal::Unsafe(Op::Call) => {
                write!(out, "safety: the right side calls a function that is not `memory(none) nounwind willreturn`")
            }
            Refusal::Unsafe(op) => write!(out, "safety: a new `{}` could trap or make poison of its own", op.name()),
        }
    }
}

impl Plan {
    pub fn constant(&self, func: &Function, step: usize) -> Option<Constant> {
        match &self.steps[step] {
            Step::Have(value) => func.as_constant(*value).cloned(),
            Step::Constant(_, constant) => Some(constant.clone()),
            Step::Make { .. } => None,
        }
    }

    fn describe<'p>(&'p self, func: &'p Function, step: usize) -> (Type, Option<&'p Constant>) {
        match &self.steps[step] {
            &Step::Have(value) => (func[value].ty, func.as_constant(value)),
            Step::Constant(ty, constant) => (*ty, Some(constant)),
            Step::Make { ty, .. } => (*ty, None),
        }
    }

    pub fn cost(&self, view: &View, prices: &Prices) -> u32 {
        let (func, block) = (view.func, view.func.block_of(view.root).expect("the root is in a block"));
        let cost = |step: &Step| match step {
            Step::Make { op, ty, operands, .. } => {
                prices.of(func, block, Work::new(*op, *ty, operands, |operand| self.describe(func, operand)))
            }
            _ => 0,
        };
        self.steps.iter().map(cost).sum()
    }

    /// Makes the instructions before `inst`, and gives the result.
    pub fn carry_out(self, func: &mut Function, inst: Inst) -> Value {
        let (mut values, mut is_new): (Vec<Value>, _) = (Vec::new(), false);
        for step in self.steps {
            is_new = matches!(step, Step::Make { .. });
            values.push(match step {
                Step::Have(value) => value,
                Step::Constant(ty, constant) => func.constant(ty, constant),
                Step::Make { op, ty, flags, operands } => {
                    let operands: SmallVec<[Value; 3]> = operands.iter().map(|&step| values[step]).collect();
                    let mut data = ValueData::new(op, ty);
                    data.flags = flags;
                    if op == Op::Call {
                        data.detail = plain_call(func, operands[operands.len() - 1]);
                    }
                    edit::insert(func, inst, data, &operands)
                }
            });
        }
        let result = values[values.len() - 1];
        if is_new {
            func[result].name = std::mem::take(&mut func[inst].name);
            func[inst].name = func[result].name.for_copy();
        }
        result
    }
}

/// A call that passes its arguments as the function's declaration says.
fn plain_call(func: &Function, callee: Value) -> Detail {
    let signature = func.as_global(callee).and_then(Global::signature).expect("the match has found the function");
    Detail::Call(Box::new(Call {
        tail: Tail::Unmarked,
        convention: signature.convention.clone(),
        result_attrs: signature.result_attrs.clone(),
        signature: None,
        arg_attrs: signature.param_attrs.clone(),
        attrs: Attrs::default(),
        bundles: Vec::new(),
        intrinsic: None,
    }))
}

/// A plan that is being made.
pub struct Draft<'a> {
    view: &'a View<'a>,
    site: &'a Site<'a>,
    /// The licences that all the matched arithmetic has, and so the new arithmetic too.
    licences: Flags,
    plan: Plan,
}

impl<'a> Draft<'a> {
    pub fn new(view: &'a View<'a>, site: &'a Site<'a>) -> Self {
        let arithmetic =
            site.operations().map(|it| &view.func[it.value]).filter(|it| !semantics::only_moves_bits(it.op));
        let shared = arithmetic.map(|it| it.flags).reduce(|a, b| a & b).unwrap_or_default();
        // A sum that may be regrouped may already change the sign of a zero.
        let kept = if shared.contains(Flags::REASSOC) { ROUNDING_LICENCES | Flags::NSZ } else { ROUNDING_LICENCES };
        Draft { view, site, licences: shared & kept, plan: Plan { steps: Vec::new() } }
    }

    /// Leaves only the steps that the result needs.
    pub fn finish(mut self, result: usize) -> Plan {
        self.inherit_flags(result);
        let mut steps = Vec::new();
        self.copy_step(result, &mut steps);
        Plan { steps }
    }

    fn copy_step(&self, index: usize, steps: &mut Vec<Step>) -> usize {
        let mut step = self.plan.steps[index].clone();
        if let Step::Make { operands, .. } = &mut step {
            operands.iter_mut().for_each(|operand| *operand = self.copy_step(*operand, steps));
        }
        position_or_push(steps, step)
    }

    /// One operation that has the root's operands and its result can make the root's promises.
    fn inherit_flags(&mut self, result: usize) {
        let (func, root) = (self.view.func, self.view.root);
        let Step::Make { op, operands, .. } = &self.plan.steps[result] else { return };
        let is_the_roots =
            |&step: &usize| matches!(self.plan.steps[step], Step::Have(it) if func.operands(root).contains(&it));
        if func[root].op != Op::Select && operands.iter().all(is_the_roots) && self.is_float_operation(*op, operands) {
            let promises = func[root].flags & Flags::allowed_on(*op) & (Flags::NNAN | Flags::NINF);
            if let Step::Make { flags, .. } = &mut self.plan.steps[result] {
                *flags |= promises;
            }
        }
    }

    fn is_float_operation(&self, op: Op, operands: &[usize]) -> bool {
        let first = self.view.func.ctx.types.scalar(self.plan.describe(self.view.func, operands[0]).0);
        matches!(first, Type::Float(_)) && !matches!(op, Op::Call | Op::Freeze | Op::Cast(_))
    }

    /// An instruction above the root that computes just this.
    fn existing(&self, op: Op, ty: Type, flags: Flags, operands: &[usize]) -> Option<Value> {
        let (func, root) = (self.view.func, self.view.root);
        let is = |step: usize, value: Value| match &self.plan.steps[step] {
            Step::Have(own) => *own == value,
            Step::Constant(ty, constant) => func[value].ty == *ty && func.as_constant(value) == Some(constant),
            Step::Make { .. } => false,
        };
        let computes = |&inst: &Inst| {
            let own = func.operands(inst);
            let in_order = func[inst].op == op && operands.iter().zip(own).all(|(&step, &value)| is(step, value));
            let exchanged =
                || func[inst].op.commuted() == Some(op) && is(operands[0], own[1]) && is(operands[1], own[0]);
            inst != root && func[inst].ty == ty && own.len() == operands.len() && (in_order || exchanged())
        };
        let may_stand_in = |&inst: &Inst| {
            let attrs =
                func[inst].call().into_iter().flat_map(|call| call.arg_attrs.iter().chain([&call.result_attrs]));
            // A shift or a conversion may be poison where the rule's total meaning has a value.
            !op.has_undefined_cases()
                && flags.contains(func[inst].flags)
                && func[inst].metadata.iter().all(|attached| attached.kind == MdKind::DBG)
                && attrs.into_iter().all(|attrs| !attrs.has(Attr::MAY_POISON))
                && (op != Op::Call || self.view.call(inst).is_some())
                && self.is_above(inst)
        };
        let is_licensed = |&inst: &Inst| (flags | func[root].flags).contains(func[inst].flags & LICENCES);
        let strict = self.site.operations().filter(|it| it.is_strict || op == Op::Freeze).map(|it| it.value);
        let matched = strict.filter(is_licensed).find(computes);
        let first = operands
            .iter()
            .find_map(|&step| if let Step::Have(value) = self.plan.steps[step] { Some(value) } else { None });
        matched.or_else(|| func.users(first?).take(USERS_SEARCHED).filter(computes).find(may_stand_in))
    }

    fn is_above(&self, inst: Inst) -> bool {
        let (func, root) = (self.view.func, self.view.root);
        match func.block_of(inst).zip(func.block_of(root)) {
            Some((own, other)) if own == other => func.insts_before(root).take(NEIGHBOURS).any(|it| it == inst),
            blocks => blocks
                .is_some_and(|(own, other)| self.view.dom.is_reachable(own) && self.view.dom.dominates(own, other)),
        }
    }
}

fn position_or_push(steps: &mut Vec<Step>, step: Step) -> usize {
    steps.iter().position(|known| *known == step).unwrap_or_else(|| {
        steps.push(step);
        steps.len() - 1
    })
}

impl Builder<Value> for Draft<'_> {
    type Out = usize;

    fn term(&mut self, value: Value) -> usize {
        position_or_push(&mut self.plan.steps, Step::Have(value))
    }

    fn constant(&mut self, ty: Type, lane: Constant) -> usize {
        position_or_push(&mut self.plan.steps, Step::Constant(ty, semantics::splat(&self.view.func.ctx, ty, lane)))
    }

    fn node(&mut self, op: Op, ty: Type, operands: &[usize]) -> usize {
        let func = self.view.func;
        let constant = |&step: &usize| match self.plan.describe(func, step) {
            (ty, Some(constant)) => Some((ty, constant)),
            _ => None,
        };
        let constants: Option<Vec<_>> = operands.iter().map(constant).collect();
        let folded = constants
            .filter(|_| op.is_pure() && op != Op::Gep)
            .and_then(|it| semantics::fold(&func.ctx, op, ty, &Detail::None, &it));
        let flags =
            if self.is_float_operation(op, operands) { self.licences & Flags::allowed_on(op) } else { Flags::empty() };
        let step = match folded {
            Some(constant) => Step::Constant(ty, constant),
            None if let Some(value) = self.existing(op, ty, flags, operands) => Step::Have(value),
            None => Step::Make { op, ty, flags, operands: operands.into() },
        };
        position_or_push(&mut self.plan.steps, step)
    }
}
