//! Puts a phi in the place of an instruction whose value some edges of a join already have.

use smallvec::SmallVec;

use super::flow::Point;
use super::leaders::Place;
use super::search::{Input, Plan};
use super::values::{Expr, Fit};
use super::{Motion, Refusal};
use crate::edit;
use crate::ir::{BinOp, Block, CastOp, Function, Inst, Op, Value, ValueData};

/// How many joins above an instruction are tried.
const MAX_JOINS: usize = 3;

pub fn is_tuple(func: &Function, inst: Inst) -> bool {
    func.ctx.types.compound(func.ctx.types.scalar(func[inst].ty)).is_some()
}

impl Motion<'_> {
    pub(super) fn remove_partial_redundancy(&mut self, expr: &Expr, round: usize) -> Result<(), Refusal> {
        let (inst, mut outcome) = (expr.shape, Err(Refusal::Unavailable));
        let has_twins = expr.class.is_some_and(|class| self.leaders.count(class) > 1);
        let mut below = Some(self.block_of(inst));
        for _ in 0..MAX_JOINS {
            let Some(join) = below.and_then(|block| self.flow.join_above(block)) else { break };
            let Some(varies) = self.varies(expr, join) else { break };
            // A load may be its own leader on some of the ways round a loop.
            let comes_round = self.flow.loops.headed_by(join).is_some()
                && (self.func[inst].op == Op::Load || self.func.preds(join).len() > 2);
            if varies || has_twins || comes_round {
                if !self.is_unchanged(expr, self.memory.at_start(join), self.state_at(inst)) {
                    break;
                }
                outcome = self.insert_at(expr, join);
                self.discard_drafts();
            }
            if varies || outcome != Err(Refusal::Unavailable) {
                break;
            }
            below = self.flow.dom.idom(join);
        }
        outcome.inspect(|()| self.count_partial_redundancy(inst, round))
    }

    fn insert_at(&mut self, expr: &Expr, join: Block) -> Result<(), Refusal> {
        let inst = expr.shape;
        let (twins, is_tuple) = (self.anticipation(expr, Point::start(join)), is_tuple(self.func, inst));
        let mut plan = match twins {
            Some(_) => self.plan(expr, join, true)?,
            None => self.plan(expr, join, false).ok().filter(|_| !is_tuple).ok_or(Refusal::NotAnticipated)?,
        };
        self.weigh(inst, &plan)?;
        let twins = twins.unwrap_or_default();
        if !twins.is_empty() {
            // What the inputs must give up depends on the promises that the instruction keeps.
            twins.iter().for_each(|&(twin, fit)| fit.pay(self.func, inst, twin));
            plan = self.plan(expr, join, true)?;
        }
        // A phi is as poisonous as the instruction, so it is no stand-in for a twin without flags.
        let goes = |leader| leader == inst || twins.iter().any(|twin| twin.0 == leader);
        let strips_twin = plan.inputs().any(|input| matches!(*input, Input::Leader(it, Fit::AllFlags) if goes(it)));
        let copies_address = plan.copies().any(|copy| copy.operands.iter().any(|&operand| self.is_draft(operand)));
        if strips_twin || !twins.is_empty() && (copies_address || is_tuple) {
            return Err(Refusal::Greedy);
        } else if is_tuple {
            return self.insert_parts(inst, &plan);
        }
        let phi = self.carry_out(inst, &plan);
        let class = expr.class.expect("the instruction is filed");
        if self.func[inst].op != Op::Load {
            self.numbers.set(phi, class);
        }
        self.leaders.add(class, Place { at: Point::start(join), value: phi });
        self.models.insert(phi, inst);
        self.replace(inst, phi);
        twins.iter().for_each(|&(twin, _)| self.replace(twin, phi));
        Ok(())
    }

    /// A phi takes a register from each edge to its last use, and a move on some edges. That is a
    /// loss against a value that lives in the flags, in an addressing mode or in part of a register,
    /// and no gain against one step of a counter.
    fn weigh(&self, inst: Inst, plan: &Plan) -> Result<(), Refusal> {
        let (func, first) = (&*self.func, &plan.phis[0]);
        let is_constant = |input: &Input| matches!(*input, Input::Leader(it, _) if func[it].op == Op::Const);
        let is_carried = first.inputs.iter().any(|(pred, input)| {
            let is_new = matches!(*input, Input::Leader(leader, _) if leader != inst);
            is_new && self.flow.dom.order.is_back_edge(*pred, first.join)
        });
        let is_cheap = match func[inst].op {
            _ if self.options.cheap || plan.inputs().all(is_constant) => false,
            Op::ICmp(_) | Op::FCmp(_) => func.users(inst).any(|user| matches!(func[user].op, Op::Branch | Op::Select)),
            Op::Cast(CastOp::Trunc | CastOp::Bitcast | CastOp::PtrToInt | CastOp::IntToPtr) => true,
            // The pointer takes over from the index.
            Op::Gep if is_carried && func.operands(inst)[1..].iter().any(|&index| func[index].op != Op::Const) => false,
            // Equal addresses are folded through their phi.
            Op::Gep => func.operands(inst).iter().any(|&it| func.block_of(it) == Some(first.join)),
            Op::Binary(BinOp::Add | BinOp::Sub) | Op::Cast(CastOp::SExt | CastOp::ZExt) => is_carried,
            _ => false,
        };
        match plan.copies().count() {
            _ if is_cheap => Err(Refusal::Cheap),
            copies if copies > self.options.copies => Err(Refusal::TooManyCopies),
            _ => Ok(()),
        }
    }

    /// Returns the first phi.
    fn carry_out(&mut self, inst: Inst, plan: &Plan) -> Inst {
        let phis: SmallVec<[Inst; 2]> = plan.phis.iter().map(|planned| self.add_phi(inst, planned.join)).collect();
        for (planned, &phi) in plan.phis.iter().zip(&phis) {
            let inputs = planned.inputs.iter().map(|&(pred, ref input)| match *input {
                Input::Leader(leader, fit) => {
                    fit.pay(self.func, leader, inst);
                    leader
                }
                Input::Phi(index) => phis[index],
                Input::Copy(ref copy) => self.add_copy(inst, &copy.operands, pred),
                Input::Dead => self.func.poison(self.func[inst].ty),
            });
            let inputs: SmallVec<[Value; 4]> = inputs.collect();
            self.fill_phi(phi, &inputs);
        }
        phis[0]
    }

    /// A tuple gets no phi. Each part that is taken out of it does.
    fn insert_parts(&mut self, tuple: Inst, plan: &Plan) -> Result<(), Refusal> {
        let (func, first) = (&*self.func, &plan.phis[0]);
        let parts: SmallVec<[Inst; 2]> = func.users(tuple).collect();
        let is_part = |&part: &Inst| func[part].op == Op::ExtractValue && func.block_of(part) == func.block_of(tuple);
        let is_plain = |(pred, input): &(Block, Input)| {
            let is_ours = matches!(*input, Input::Leader(leader, _) if leader == tuple);
            !matches!(input, Input::Phi(_)) && !is_ours && edit::jump_target(func, *pred).is_some()
        };
        let is_checked = matches!(func[tuple].op, Op::Intrinsic(_));
        if !is_checked || !parts.iter().all(is_part) || !first.inputs.iter().all(is_plain) {
            return Err(Refusal::Cheap);
        }
        let whole = self.carry_out(tuple, plan);
        for part in parts {
            let mut inputs = SmallVec::<[Value; 4]>::new();
            for &(pred, _) in &first.inputs {
                let input = self.func.incoming_from(whole, pred).expect("the phi is filled");
                let copy = self.add_copy(part, &[input], pred);
                let expr = self.file(copy);
                let leader = self.leader(&expr, self.flow.point(self.func, copy), Default::default());
                if let Some((leader, fit)) = leader {
                    fit.pay(self.func, leader, copy);
                    self.replace(copy, leader);
                }
                inputs.push(leader.map_or(copy, |leader| leader.0));
            }
            let phi = self.add_phi(part, first.join);
            self.fill_phi(phi, &inputs);
            self.replace(part, phi);
        }
        self.replace(tuple, whole);
        Ok(())
    }

    fn add_phi(&mut self, like: Inst, join: Block) -> Inst {
        let mut data = ValueData::new(Op::Phi, self.func[like].ty);
        data.name = self.func[like].name.for_copy();
        let phi = self.func.create(data, &[], &[]);
        self.func.prepend(join, phi);
        self.new_phis.push(phi);
        phi
    }

    /// `inputs` are in the order of [`edit::distinct`].
    fn fill_phi(&mut self, phi: Inst, inputs: &[Value]) {
        let mut preds = self.func.preds(self.block_of(phi)).to_vec();
        preds.sort_unstable();
        for (edges, &input) in preds.chunk_by(|a, b| a == b).zip(inputs) {
            edges.iter().for_each(|&pred| self.func.add_incoming(phi, pred, input));
        }
    }

    fn add_copy(&mut self, shape: Inst, operands: &[Value], block: Block) -> Inst {
        let mut operands = SmallVec::<[Value; 4]>::from(operands);
        for operand in &mut operands {
            if self.is_draft(*operand) {
                let beneath = SmallVec::<[Value; 4]>::from(self.func.operands(*operand));
                *operand = self.add_copy(*operand, &beneath, block);
            }
        }
        let copy = self.func.create(self.func[shape].copy(), &operands, &[]);
        self.func[copy].forget_trip();
        self.flow.place(self.func, copy, block);
        self.file(copy);
        self.log.count("copies");
        copy
    }
}
