//! What an explanation needs to know of a walk, and nothing else does.

use egg::Id;

use super::env::Env;
use super::findings::Finding;
use super::{Guess, Val};
use crate::ir::{Block, Inst, Value};

/// `user` was bound with the help of what is known about a value from some block on.
#[derive(Clone, Copy)]
pub struct Premise {
    pub user: Inst,
    pub about: Value,
    pub same_as: Option<Id>,
    pub from: Block,
}

/// The edge from `pred` brings what is guessed of `phi`.
#[derive(Clone, Copy)]
pub struct Check {
    pub phi: Inst,
    pub pred: Block,
    pub input: Value,
    pub found: Id,
    pub expected: Id,
}

/// A guess about `phi` that the edge from `pred` showed to be wrong.
#[derive(Clone, Copy)]
pub struct Refutation {
    pub phi: Inst,
    pub guess: Guess,
    pub pred: Block,
}

/// Notes the branch facts that `user`, which has just been bound, may rest on.
pub fn note_premises(env: &mut Env, at: Block, user: Inst, operands: &[Val]) {
    let Some(own) = env.bindings.get(user).map(|binding| binding.val) else { return };
    let mut premises = Vec::new();
    for &about in env.func.operands(user).iter().chain([&user]) {
        let val = env.bindings[about].val;
        premises.extend([val.plain, val.sharp].into_iter().find_map(|class| {
            let known = env.branches.class(at, env.graph.find(class))?;
            Some(Premise { user, about, same_as: known.value.same_as, from: known.from })
        }));
    }
    if premises.is_empty()
        && let &[a, b] = operands
        && let Some(from) = env.branches.compared_from(env.graph, at, env.func[user].op, a, b)
    {
        let same_as = env.is_constant(own.sharp).then_some(own.sharp);
        premises.push(Premise { user, about: user, same_as, from });
    }
    for premise in premises {
        env.findings.push(Finding::Premise(premise));
    }
}
