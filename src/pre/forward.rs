//! Loads that no one value stands for, but that a little arithmetic on values at hand does.
//!
//! ```llvm
//! %p = select i1 %c, ptr %a, ptr %b
//! store i32 %new, ptr %p
//! %v = load i32, ptr %a            ; select %c, %new, and what %a held before
//! ```

use super::assemble::assemble;
use super::expr::{Choice, Expr, Leader};
use super::values::Values;
use crate::analysis::alias::{Alias, Location};
use crate::analysis::memory::Def;
use crate::ir::{Inst, Op, Value};

/// With `speculate`, a load may become this many operations. One that spans several stores has to
/// wait until they have reached the cache, which takes far longer.
const MAX_OPERATIONS: usize = 12;

/// A phi of pointers with more inputs is not looked into.
const MAX_ARMS: usize = 8;

/// A store through a `select` or a phi, each of whose arms hits all of a load's bytes or none.
pub struct Overwrite {
    pub store: Inst,
    pub choice: Inst,
    /// For each arm or input.
    pub hits: Vec<bool>,
}

/// Says whether it replaced the load of `expr`.
pub fn forward(values: &mut Values, expr: &Expr, speculate: bool) -> bool {
    let load = expr.inst;
    let (point, state) = (values.flow.point(values.func, load), values.state_after(load));
    let choice = values.choice_of_leaders(expr, point, state).or_else(|| past_select(values, expr));
    let value = match choice {
        Some(choice) => Some(choice.build(values.func, load, load)),
        None => values
            .memory
            .pieces(values.func, expr, state)
            .and_then(|pieces| assemble(values.func, load, &pieces, if speculate { MAX_OPERATIONS } else { 1 })),
    };
    value.inspect(|&value| values.replace(load, value)).is_some()
}

fn past_select(values: &mut Values, expr: &Expr) -> Option<Choice> {
    let Overwrite { store, choice, hits } = overwrite(values, expr)?;
    let condition = Some(values.func.operand(choice, 0)).filter(|_| values.func[choice].op == Op::Select)?;
    let (point, state) = (values.flow.point(values.func, store), values.memory.ssa.before(store));
    let new = Leader::as_it_is(values.func.operand(store, 0));
    let mut arm = |hits: bool| if hits { Some(new) } else { values.leader_or_constant(expr, point, state) };
    Some(Choice { condition, arms: [arm(hits[0])?, arm(hits[1])?] })
}

/// The nearest write that may change what the load of `expr` finds, if it is of that kind.
pub fn overwrite(values: &mut Values, expr: &Expr) -> Option<Overwrite> {
    if !values.memory.has_chosen_stores() {
        return None;
    }
    let (state, func, loops) = (values.state_after(expr.inst), &*values.func, values.flow.loops);
    values.memory.with_aliases(func, |ssa, aliases| {
        let read = Location::of(func, expr.inst);
        let Def::Write(store) = ssa.def(ssa.clobber(aliases, state, &read)) else { return None };
        let (Op::Store, &[value, pointer]) = (func[store].op, func.operands(store)) else { return None };
        let choice = aliases.origin(pointer);
        let arms: &[Value] = match func[choice].op {
            _ if !func[store].is_simple_access() || func[value].ty != func[expr.inst].ty => return None,
            Op::Select if func[func.operand(choice, 0)].op != Op::Const => &func.operands(choice)[1..],
            // A back edge would bring a pointer of the last trip.
            Op::Phi if loops.headed_by(func.block_of(choice)?).is_none() => func.operands(choice),
            _ => return None,
        };
        let hits = |&arm: &Value| match aliases.alias_on_arm(&Location::of(func, store), arm, &read) {
            Alias::May => None,
            answer => Some(answer == Alias::Must),
        };
        let is_small = arms.len() <= MAX_ARMS && func.ctx.types.allows_new_phis(func[value].ty);
        Some(Overwrite {
            store,
            choice,
            hits: arms.iter().map(|arm| hits(arm).filter(|_| is_small)).collect::<Option<_>>()?,
        })
    })
}
