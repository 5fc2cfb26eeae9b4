//! Binds one pure instruction, given its operands.

use egg::Id;
use smallvec::SmallVec;

use super::conditions::moved_across;
use super::env::Env;
use super::findings::Finding;
use super::joins::Joins;
use super::orders::{Comparison, Prover};
use super::refine::refine;
use super::{Val, Why};
use crate::analysis::frequency::is_check;
use crate::facts::{Facts, Operation, null};
use crate::ir::{Block, CastOp, Function, Inst, Int, Op, Type, Value};

/// How many users of a pointer are searched for a compare.
const USERS_SEARCHED: usize = 8;

pub fn bind(env: &mut Env, joins: &Joins, at: Block, inst: Inst, operands: &[Val]) {
    let func = env.func;
    let (val, why) = match Operation::of(func, inst) {
        Some(operation) if func[inst].op == Op::ExtractValue => {
            let operands: SmallVec<[Val; 2]> = operation.operands.iter().map(|&it| env.value(at, it)).collect();
            evaluate(env, joins, at, inst, operation, &operands)
        }
        Some(operation) => evaluate(env, joins, at, inst, operation, operands),
        None => (address_or_aggregate(env, inst, operands), Why::Operation),
    };
    env.bind(inst, val, why);
}

fn address_or_aggregate(env: &mut Env, inst: Inst, operands: &[Val]) -> Val {
    let data = &env.func[inst];
    let mut val = env.both(operands, |graph, ids| graph.operation(data, ids));
    if null::shared_with(env.func, inst).is_some() && is_compared(env.func, inst) {
        let (base, nonnull) = (operands[0], null::nonzero(val.facts.width()));
        if nonnull.contains(&base.facts) || env.graph.distance(base.plain, val.plain).is_some_and(|it| it != 0) {
            val.facts = nonnull;
        }
    }
    val
}

/// Whether it may pay to know that a pointer is not null. Most are only loaded from.
fn is_compared(func: &Function, pointer: Value) -> bool {
    func.users(pointer)
        .take(USERS_SEARCHED)
        .any(|user| matches!(func[user].op, Op::ICmp(_) | Op::Phi | Op::Select | Op::Cast(CastOp::PtrToInt)))
}

/// Tries the cheaper ways to sharpen an operation first, and stops at a constant.
fn evaluate(env: &mut Env, joins: &Joins, at: Block, inst: Inst, operation: Operation, operands: &[Val]) -> (Val, Why) {
    let ty = env.func[inst].ty;
    let mut val = env.both(operands, |graph, ids| graph.op(operation.op, ty, ids));
    if env.is_constant(val.sharp) {
        return (val, Why::Operation);
    }
    if let Some(sharp) = by_equalities_alone(env, at, ty, operation, operands) {
        return (Val { plain: val.plain, ..env.val_of(sharp) }, Why::Decided);
    }
    if operation.op == Op::Select
        && let Some(condition) = env.graph.lane_int(operands[0].sharp)
    {
        // The arm's own class, and not one that a branch has made equal to it.
        let arm = if condition.is_zero() { 2 } else { 1 };
        let sharp = env.bindings[operation.operands[arm]].val.sharp;
        return (Val { sharp, facts: operands[arm].facts, ..val }, Why::Operation);
    }
    if env.graph.lane_width(ty).is_some() || operation.op == Op::Select {
        let facts: [Facts; 3] = std::array::from_fn(|index| operands.get(index).unwrap_or(&val).facts);
        let computed = Facts::transfer(operation.op, operation.flags, val.facts.width(), &facts[..operands.len()]);
        val.facts = val.facts.sharpened(computed).sharpened(env.declared(inst));
    }
    if null::address_of(env.func, inst).is_some() {
        val.facts = val.facts.sharpened(operands[0].facts);
    }
    if let (Op::ICmp(_) | Op::FCmp(_), Type::BOOL, &[a, b]) = (operation.op, ty, operands)
        && let Some(answer) = env.branches.answer(env.graph, at, operation.op, a, b)
    {
        val.facts = Facts::truth(answer);
    }
    val.facts = env.narrow(at, val).facts;
    if val.facts.as_constant().is_some() {
        return (val, Why::Operation);
    }
    if ty == Type::BOOL
        && let Some(answer) = by_orders(env, at, inst, operands)
    {
        let sharp = env.graph.int(Int::bool(answer));
        return (Val { sharp, facts: Facts::truth(answer), ..val }, Why::Ordered);
    }
    if let (Op::ICmp(pred), Type::BOOL) = (operation.op, ty)
        && let Some(side) = operands.iter().rposition(|it| env.is_constant(it.sharp))
        && let pred = if side == 1 { pred } else { pred.swapped() }
        && let Some(sharp) = joins.compare_on_edges(env, pred, operation.operands[1 - side], operands[side])
    {
        return (Val { sharp, ..val }, Why::OnEdges);
    }
    // No rule has a simpler answer than an operand.
    if operands.iter().any(|operand| env.graph.same(operand.sharp, val.sharp)) {
        return (val, Why::Operation);
    }
    match refine(env, at, ty, operation, operands) {
        Some((sharp, rule)) => {
            let facts = val.facts.sharpened(env.narrow(at, env.val_of(sharp)).facts);
            (Val { plain: val.plain, sharp, facts }, Why::Refined(rule))
        }
        None => (val, Why::Operation),
    }
}

/// The constant that an operation is if one operand gives way to what a branch has made equal to it,
/// and the other keeps its plain class. That may cancel what the other's sharp class has lost.
fn by_equalities_alone(env: &mut Env, at: Block, ty: Type, operation: Operation, operands: &[Val]) -> Option<Id> {
    let &[a, b] = operands else { return None };
    if a.plain == a.sharp || b.plain == b.sharp {
        return None;
    }
    let classes = [a, b].map(|operand| env.narrow(at, env.val_of(operand.plain)).sharp);
    let is_new = classes != [a.plain, b.plain] && classes != [a.sharp, b.sharp];
    is_new.then(|| env.graph.op(operation.op, ty, &classes)).filter(|&class| env.is_constant(class))
}

/// The answer to a compare or an overflow test, if the orders have one.
fn by_orders(env: &mut Env, at: Block, inst: Inst, operands: &[Val]) -> Option<bool> {
    let (answer, chain) = match Comparison::of(env.func, inst, true) {
        Some(compare) if let Some(answer) = by_equation(env, at, compare, operands) => (answer, Vec::new()),
        // Long proofs nearly always fail, except for run-time checks.
        Some(compare) if env.graph.is_large() && !is_check(env.func, inst) => {
            Prover::ask(env, at, |prover| prover.decide_at_a_glance(compare))?
        }
        Some(compare) => Prover::ask(env, at, |prover| prover.decide(compare))?,
        None if env.func[inst].op == Op::ExtractValue => Prover::ask(env, at, |prover| prover.decide_overflow(inst))?,
        None => return None,
    };
    if env.findings.is_traced {
        env.findings.push(Finding::Chain(inst, chain));
    }
    Some(answer)
}

/// The answer to `==` or `!=`, if a branch has tested the same with terms moved across.
fn by_equation(env: &mut Env, at: Block, Comparison { pred, a, b, .. }: Comparison, vals: &[Val]) -> Option<bool> {
    [[vals[0], vals[1]], [vals[1], vals[0]]].into_iter().find_map(|vals| {
        let (difference, zero) = moved_across(env, pred, [a, b], vals)?;
        env.branches.answer(env.graph, at, Op::ICmp(pred), difference, zero)
    })
}
