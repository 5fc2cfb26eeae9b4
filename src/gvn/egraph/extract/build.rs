//! Carries out a plan, if the result may stand in for the instruction.

use smallvec::SmallVec;

use super::{Extractor, Plan};
use crate::gvn::Class;
use crate::gvn::egraph::graph::{Node, id_of};
use crate::gvn::eliminate::Eliminator;
use crate::ir::*;

/// How many constant steps a flag is inherited over.
const MAX_STEPS: usize = 8;

impl Extractor<'_, '_> {
    pub(super) fn carry_out(&mut self, state: &mut Eliminator, inst: Inst, plan: &Plan) -> Option<Value> {
        let mut made = Vec::new();
        let value = if let Plan::Phi { .. } = plan {
            // Each input has to be judged on its own edge, which takes the phi itself.
            let phi = self.build(state, inst, plan, &mut made);
            let Some(price) = state.poison().may_replace(phi, inst) else {
                made.iter().rev().for_each(|&phi| state.func.remove(phi));
                return None;
            };
            state.edits.pay(price);
            made.iter()
                .flat_map(|&phi| state.func.operands(phi))
                .for_each(|&input| self.ledger.change(state, input, 1));
            made.drain(..made.len() - 1);
            phi
        } else {
            let mut parts = SmallVec::new();
            collect_parts(self.condition_alone(state, inst, plan).unwrap_or(plan), &mut parts);
            let price = state.poison().may_compute_from(&parts, inst)?;
            state.edits.pay(price);
            let value = self.build(state, inst, plan, &mut made);
            state.func[value].flags = inherited_flags(state, inst, value);
            value
        };
        state.func[value].name = std::mem::take(&mut state.func[inst].name);
        state.func[inst].name = state.func[value].name.for_copy();
        made.into_iter().for_each(|new| state.lead(new));
        Some(value)
    }

    /// If the plan is the same `select` by another way to the condition, only that needs a test.
    fn condition_alone<'p>(&self, state: &Eliminator, inst: Inst, plan: &'p Plan) -> Option<&'p Plan> {
        let func = &*state.func;
        let (Op::Select, Plan::Make { op: Op::Select, operands, .. }) = (func[inst].op, plan) else { return None };
        let is_arm = |plan: &Plan, index| match *plan {
            Plan::Have(value, _) => value == state.edits.operand(func, inst, index),
            _ => matches!(plan, Plan::Constant(_)),
        };
        let is_condition = |class: Class| state.numbering.classes_of(func.operand(inst, 0)).any(|own| own == class);
        let class = operands[0].class();
        let negation = || {
            let truth = self.graph.existing_constant(Type::BOOL, Constant::Int(Int::bool(true)))?;
            self.graph.existing(Node::op(Op::Binary(BinOp::Xor), Type::BOOL, &[id_of(class), truth]))
        };
        let is_same = is_arm(&operands[1], 1) && is_arm(&operands[2], 2) && is_condition(class);
        let is_swapped = is_arm(&operands[1], 2) && is_arm(&operands[2], 1);
        (is_same || is_swapped && negation().is_some_and(|it| is_condition(self.class(it)))).then_some(&operands[0])
    }

    fn build(&self, state: &mut Eliminator, inst: Inst, plan: &Plan, made: &mut Vec<Inst>) -> Value {
        let mut operands: SmallVec<[Value; 4]> =
            plan.children().map(|child| self.build(state, inst, child, made)).collect();
        let is_leaning = plan.children().zip(&operands).any(|(child, &operand)| {
            state.numbering.class(operand) != Some(child.class()) || state.numbering.leaning.contains(operand)
        });
        let func = &mut *state.func;
        let new = match *plan {
            Plan::Have(value, _) => return value,
            Plan::Constant(class) => {
                let constant = self.graph.constant_of(id_of(class)).expect("the class is a constant").clone();
                let value = func.constant(self.graph.data(id_of(class)).ty, constant);
                state.numbering.classes[value] = class.into();
                return value;
            }
            Plan::Make { op, ty, .. } => func.create(ValueData::new(op, ty), &operands, &[]),
            Plan::Address { ty, ref index, offset, .. } => {
                let size = index.as_ref().map_or(1, |index| index.1 as u64);
                let source = match size {
                    1 if index.is_none() || offset == 0 => Type::BYTE,
                    len => func.ctx.types.intern(Compound::Array { len, element: Type::BYTE }),
                };
                if index.is_none() || offset != 0 {
                    let width = self.graph.index_width(ty).expect("only modelled addresses have nodes");
                    operands.push(func.int(Int::signed(width, offset)));
                }
                func.create(ValueData::new(Op::Gep, ty).with_detail(Detail::Gep(source)), &operands, &[])
            }
            Plan::Phi { ty, block, ref inputs, .. } => {
                let (preds, dead) = (func.preds(block).to_vec(), func.poison(ty));
                let input =
                    |pred: &Block| inputs.iter().position(|input| input.0 == *pred).map_or(dead, |at| operands[at]);
                func.create(ValueData::new(Op::Phi, ty), &preds.iter().map(input).collect::<Vec<_>>(), &preds)
            }
        };
        if let Plan::Phi { block, .. } = *plan {
            func.prepend(block, new);
        } else {
            let location = func[inst].attachment(MdKind::DBG);
            func[new].set_attachment(MdKind::DBG, location);
            func.insert_before(inst, new);
        }
        state.numbering.classes[new] = plan.class().into();
        if is_leaning {
            state.numbering.leaning.insert(new);
        }
        made.push(new);
        new
    }
}

impl Plan {
    fn class(&self) -> Class {
        let (Plan::Have(_, class)
        | Plan::Constant(class)
        | Plan::Make { class, .. }
        | Plan::Address { class, .. }
        | Plan::Phi { class, .. }) = *self;
        class
    }
}

fn collect_parts(plan: &Plan, parts: &mut SmallVec<[(Value, Class); 4]>) {
    match *plan {
        Plan::Have(value, class) => parts.push((value, class)),
        _ => plan.children().for_each(|child| collect_parts(child, parts)),
    }
}

/// The flags of `old` that `new` can keep, because it takes the same steps at once.
fn inherited_flags(state: &Eliminator, old: Inst, new: Inst) -> Flags {
    let func = &*state.func;
    let base = func.operand(new, 0);
    if let (Op::Binary(BinOp::Mul), Op::Binary(BinOp::Shl)) = (func[old].op, func[new].op)
        && let Some((factor, amount)) = func.as_int(func.operand(old, 1)).zip(func.as_int(func.operand(new, 1)))
    {
        let is_same = state.edits.operand(func, old, 0) == base
            && *factor == Int::new(factor.width(), 1).shl_by(amount.as_shift());
        return if is_same && !factor.is_negative() { func[old].flags } else { Flags::empty() };
    }
    // Without wrapping, constant steps add up to one step, unless their sum itself wraps.
    let Some(total) = constant_step(func, new) else { return Flags::empty() };
    let (mut flags, mut sum, mut step) = (Flags::allowed_on(func[new].op), 0, old);
    for _ in 0..MAX_STEPS {
        let Some(distance) = constant_step(func, step).filter(|_| func[step].op == func[new].op) else { break };
        flags &= if distance < 0 { func[step].flags - Flags::NUW } else { func[step].flags };
        (sum, step) = (sum + i128::from(distance), func.operand(step, 0));
        if state.edits.resolve(step) == base {
            return if sum == total.into() { flags } else { Flags::empty() };
        }
    }
    Flags::empty()
}

/// What an `add` or a `getelementptr` adds to its first operand, if that is a constant.
fn constant_step(func: &Function, value: Value) -> Option<i64> {
    match (func[value].op, &func[value].detail) {
        (Op::Binary(BinOp::Add), _) => func.as_int(func.operand(value, 1))?.to_i64(),
        (Op::Gep, &Detail::Gep(source)) => {
            let (indices, mut is_constant) = (func.operands(value)[1..].iter().map(|&it| func.as_int(it)), true);
            crate::analysis::alias::gep_offset(&func.ctx, source, indices, |_, _| is_constant = false)
                .filter(|_| is_constant)
        }
        _ => None,
    }
}
