//! Carries out a plan, if the result may stand in for the instruction.

use smallvec::SmallVec;

use super::plan::{Action, Plan, Step};
use super::{Rewriter, flags};
use crate::gvn::Class;
use crate::gvn::edits::Price;
use crate::gvn::egraph::graph::{Node, id_of};
use crate::gvn::eliminate::Eliminator;
use crate::ir::*;

type Values = SmallVec<[Value; 4]>;

impl Rewriter<'_> {
    pub(super) fn carry_out(&mut self, state: &mut Eliminator, inst: Inst, plan: &Plan) -> Option<Value> {
        let value = match plan.root().action {
            Action::Phi { .. } => self.carry_out_phi(state, inst, plan)?,
            _ => {
                let price = self.poison_test(state, inst, plan)?;
                state.edits.pay(price);
                let made = self.build(state, inst, plan);
                made.iter().for_each(|&new| state.lead(new));
                let value = made[made.len() - 1];
                state.func[value].flags = flags::inherited(state, inst, value);
                value
            }
        };
        state.func[value].name = std::mem::take(&mut state.func[inst].name);
        state.func[inst].name = state.func[value].name.for_copy();
        self.rebuilt += 1;
        Some(value)
    }

    /// Each input has to be judged on its own edge, which takes the phi itself.
    fn carry_out_phi(&mut self, state: &mut Eliminator, inst: Inst, plan: &Plan) -> Option<Value> {
        let made = self.build(state, inst, plan);
        let value = made[made.len() - 1];
        let Some(price) = state.poison().may_replace(value, inst) else {
            made.iter().rev().for_each(|&phi| state.func.remove(phi));
            return None;
        };
        state.edits.pay(price);
        for &input in made.iter().flat_map(|&phi| state.func.operands(phi)) {
            self.ledger.change(state, input, 1);
        }
        state.lead(value);
        Some(value)
    }

    /// What has to be given up so that a plan without phis may stand in for `inst`.
    pub(super) fn poison_test(&self, state: &Eliminator, inst: Inst, plan: &Plan) -> Option<Price> {
        let top = self.condition_alone(state, inst, plan).unwrap_or(plan.steps.len() - 1);
        state.poison().may_compute_from(&plan.parts(top), inst)
    }

    /// If the plan is the same `select` by another way to the condition, only that step needs a test.
    fn condition_alone(&self, state: &Eliminator, inst: Inst, plan: &Plan) -> Option<usize> {
        let (func, root) = (&*state.func, plan.root());
        if func[inst].op != Op::Select || root.action != Action::Make(Op::Select) {
            return None;
        }
        let is_arm = |new: usize, old: usize| match plan.steps[root.operands[new]].action {
            Action::Have(value) => value == state.edits.operand(func, inst, old),
            action => action == Action::Constant,
        };
        let is_condition = |class: Class| state.numbering.classes_of(func.operand(inst, 0)).any(|own| own == class);
        let class = plan.steps[root.operands[0]].class;
        let negation = || {
            let truth = self.graph.existing_constant(Type::BOOL, Constant::Int(Int::bool(true)))?;
            self.graph.existing(Node::op(Op::Binary(BinOp::Xor), Type::BOOL, &[id_of(class), truth]))
        };
        let is_same = is_arm(1, 1) && is_arm(2, 2) && is_condition(class);
        let is_swapped =
            is_arm(1, 2) && is_arm(2, 1) && negation().is_some_and(|it| is_condition(self.graph.class(it)));
        (is_same || is_swapped).then_some(root.operands[0])
    }

    /// Makes the plan's instructions, and gives them with the result last.
    fn build(&self, state: &mut Eliminator, inst: Inst, plan: &Plan) -> Values {
        let (mut values, mut made) = (SmallVec::<[Option<Value>; 8]>::new(), Values::new());
        for (step, reads) in plan.steps.iter().zip(plan.reads(plan.steps.len() - 1)) {
            if reads == 0 {
                values.push(None);
                continue;
            }
            let operands: Values = step.operands.iter().map(|&at| values[at].expect("an operand is read")).collect();
            let is_leaning = step.operands.iter().zip(&operands).any(|(&at, &operand)| {
                state.numbering.class(operand) != Some(plan.steps[at].class)
                    || state.numbering.leaning.contains(operand)
            });
            let value = self.build_step(state, inst, step, operands);
            if is_leaning {
                state.numbering.leaning.insert(value);
            }
            if !matches!(step.action, Action::Have(_)) {
                state.numbering.classes[value] = step.class.into();
            }
            made.extend(step.is_new().then_some(value));
            values.push(Some(value));
        }
        made
    }

    fn build_step(&self, state: &mut Eliminator, inst: Inst, step: &Step, mut operands: Values) -> Value {
        let (func, ty) = (&mut *state.func, step.ty);
        match step.action {
            Action::Have(value) => state.edits.resolve(value),
            Action::Constant => {
                let constant = self.graph.constant_of(id_of(step.class)).expect("the class is a constant");
                func.constant(ty, constant.clone())
            }
            Action::Make(mut op) => {
                // LLVM's passes expect a constant on the right.
                if let Some(commuted) = op.commuted().filter(|_| func[operands[0]].op == Op::Const) {
                    operands.swap(0, 1);
                    op = commuted;
                }
                if !op.is_overflow_test() {
                    return self.insert(func, inst, ValueData::new(op, ty), &operands);
                }
                let pair = Compound::Struct { name: None, fields: vec![func[operands[0]].ty, ty], packed: false };
                let call = self.insert(func, inst, ValueData::new(op, func.ctx.types.intern(pair)), &operands);
                let flag = ValueData::new(Op::ExtractValue, ty).with_detail(Detail::Path([1].into()));
                self.insert(func, inst, flag, &[call])
            }
            Action::Address { size, offset } => {
                // A last index into an array of bytes adds the offset.
                let source = match size {
                    Some(size) if size != 1 || offset != 0 => {
                        func.ctx.types.intern(Compound::Array { len: size as u64, element: Type::BYTE })
                    }
                    _ => Type::BYTE,
                };
                if size.is_none() || offset != 0 {
                    let width = self.graph.index_width(ty).expect("only modelled addresses have nodes");
                    operands.push(func.int(Int::signed(width, offset)));
                }
                self.insert(func, inst, ValueData::new(Op::Gep, ty).with_detail(Detail::Gep(source)), &operands)
            }
            Action::Phi { block, choice } => {
                let (live, preds, dead) =
                    (&self.graph.choice(choice).preds, func.preds(block).to_vec(), func.poison(ty));
                let input = |pred: &Block| live.iter().position(|it| it == pred).map_or(dead, |at| operands[at]);
                let phi =
                    func.create(ValueData::new(Op::Phi, ty), &preds.iter().map(input).collect::<Values>(), &preds);
                func.prepend(block, phi);
                phi
            }
        }
    }

    /// Puts a new instruction before `inst`. For a phi, that is after the phis and what was made for them.
    fn insert(&self, func: &mut Function, inst: Inst, mut data: ValueData, operands: &[Value]) -> Inst {
        data.set_attachment(MdKind::DBG, func[inst].attachment(MdKind::DBG));
        let anchor = match func.block_of(inst).filter(|_| func[inst].op == Op::Phi) {
            Some(block) => {
                let is_old = |other: Inst| (other.as_u32() as usize) < self.old_values;
                let mut insts = func.insts_with_debug(block);
                insts.find(|&other| func[other].op != Op::Phi && is_old(other)).expect("a block ends in a terminator")
            }
            None => inst,
        };
        let new = func.create(data, operands, &[]);
        func.insert_before(anchor, new);
        new
    }
}
