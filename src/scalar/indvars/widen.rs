//! Gives a narrow counter the width of an address, so that its extensions go.
//!
//! `sext (add nsw a, b)` is `add (sext a), (sext b)` unless it is poison, and likewise for `zext`
//! and `nuw`. So if a phi comes back to itself through such steps, a wide phi can stand in for it.

use rustc_hash::FxHashMap;

use super::Body;
use crate::edit;
use crate::ir::*;

/// One way to widen one phi.
struct Widening {
    ty: Type,
    extension: CastOp,
    /// The flag that lets the extension pass through arithmetic.
    flag: Flags,
    /// The values that get a wide twin, the phi first and each after its operands.
    members: Vec<Inst>,
    /// The members that are never negative, for which both extensions agree.
    natural: Vec<Inst>,
}

impl Widening {
    /// Whether `user` is its operand's wide twin already.
    fn is_extension(&self, func: &Function, user: Inst) -> bool {
        let agrees = || func[user].flags.contains(Flags::NNEG) || self.natural.contains(&func.operand(user, 0));
        func[user].ty == self.ty
            && (func[user].op == Op::Cast(self.extension) || (func[user].op == Op::Cast(CastOp::ZExt) && agrees()))
    }
}

impl Body<'_> {
    /// Says whether it did.
    pub(super) fn widen(&mut self, phi: Inst, signed: bool) -> bool {
        let Some(plan) = self.plan_widening(phi, signed) else { return false };
        self.apply(&plan);
        true
    }

    fn plan_widening(&self, phi: Inst, signed: bool) -> Option<Widening> {
        let func = &*self.func;
        let width =
            func.ctx.index_width(Type::PTR).filter(|&it| func[phi].ty.int_width().is_some_and(|own| own < it))?;
        let (start, next) = self.start_and_next(phi)?;
        let (extension, flag) = if signed { (CastOp::SExt, Flags::NSW) } else { (CastOp::ZExt, Flags::NUW) };
        let family = self.family(&[phi], |inst, family| {
            let passes = match func[inst].op {
                Op::Binary(BinOp::Add | BinOp::Sub | BinOp::Mul) => func[inst].flags.contains(flag),
                Op::Binary(BinOp::Shl) => {
                    func[inst].flags.contains(flag) && func[func.operand(inst, 1)].op == Op::Const
                }
                Op::Binary(BinOp::Or) => func[inst].flags.contains(Flags::DISJOINT),
                _ => false,
            };
            passes && func.operands(inst).iter().all(|it| family.contains(it) || self.is_invariant(*it))
        });
        if !family.contains(&next) {
            return None;
        }
        let is_natural = |value| func.as_int(value).is_some_and(|int| !int.is_negative());
        let counts_up = func[next].op == Op::Binary(BinOp::Add)
            && is_natural(start)
            && func.operands(next).iter().all(|&it| it == phi || is_natural(it));
        let natural = if counts_up { vec![phi, next] } else { Vec::new() };
        let mut plan = Widening { ty: Type::Int(width), extension, flag, members: Vec::new(), natural };
        for &inst in family.iter().rev() {
            let wants_it_wide = |user| plan.members.contains(&user) || plan.is_extension(func, user);
            if inst == next || func.users(inst).any(wants_it_wide) {
                plan.members.push(inst);
            }
        }
        plan.members.reverse();
        let needs_it_narrow = |user| {
            let follows = plan.members.contains(&user) || plan.is_extension(func, user) || self.is_test(&plan, user);
            self.contains(user) && !follows
        };
        let users = plan.members.iter().flat_map(|&member| func.users(member));
        let extensions = users.filter(|&user| self.contains(user) && plan.is_extension(func, user)).count();
        let truncations = plan.members.iter().filter(|&&member| func.users(member).any(needs_it_narrow)).count();
        // A tie goes to the wide counter: machines truncate for nothing.
        (extensions >= truncations.max(1)).then_some(plan)
    }

    /// Whether `user` is a comparison that gives the same answer for wide operands.
    fn is_test(&self, plan: &Widening, user: Inst) -> bool {
        matches!(self.func[user].op, Op::ICmp(pred) if plan.extension == CastOp::SExt || !pred.is_signed())
            && self.contains(user)
            && self.func.operands(user).iter().all(|it| plan.members.contains(it) || self.is_invariant(*it))
    }

    fn apply(&mut self, plan: &Widening) {
        let phi = plan.members[0];
        let (start, next) = self.start_and_next(phi).expect("the plan found them");
        let mut twins = FxHashMap::default();
        for &member in &plan.members {
            let mut data = self.func[member].copy();
            (data.ty, data.flags) = (plan.ty, data.flags & (plan.flag | Flags::DISJOINT));
            let operands = if member == phi { Vec::new() } else { self.wide_operands(plan, member, &mut twins) };
            twins.insert(member, edit::insert(self.func, member, data, &operands));
        }
        let wide_start = self.prepare(ValueData::new(Op::Cast(plan.extension), plan.ty), &[start]);
        self.close(twins[&phi], wide_start, twins[&next]);
        // Once the members have lost their operands, what is computed from them looks invariant.
        let users = plan.members.iter().flat_map(|&member| self.func.users(member));
        let tests: Vec<Inst> = users.filter(|&user| self.is_test(plan, user)).collect();
        plan.members.iter().for_each(|&member| self.func.truncate_operands(member, 0));
        for &member in &plan.members {
            for user in self.func.users(member).collect::<Vec<_>>() {
                if plan.is_extension(self.func, user) {
                    self.func.replace_uses(user, twins[&member]);
                    self.func.remove(user);
                } else if tests.contains(&user) {
                    let operands = self.wide_operands(plan, user, &mut twins);
                    self.func.set_operands(user, &operands);
                    self.func[user].flags = Flags::empty();
                }
            }
        }
        for &member in &plan.members {
            if self.func.is_used(member) {
                let top = edit::first_insertion_point(self.func, self.loops[self.id].header).filter(|_| member == phi);
                let narrow = ValueData::new(Op::Cast(CastOp::Trunc), self.func[member].ty);
                let narrow = edit::insert(self.func, top.unwrap_or(member), narrow, &[twins[&member]]);
                self.func.replace_uses(member, narrow);
            }
        }
        plan.members.iter().for_each(|&member| self.func.remove(member));
    }

    fn wide_operands(&mut self, plan: &Widening, inst: Inst, twins: &mut FxHashMap<Value, Value>) -> Vec<Value> {
        let operands = self.func.operands(inst).to_vec();
        let twin = |operand| {
            *twins.entry(operand).or_insert_with(|| {
                let invariant = self.hoist(operand);
                self.prepare(ValueData::new(Op::Cast(plan.extension), plan.ty), &[invariant])
            })
        };
        operands.into_iter().map(twin).collect()
    }
}
