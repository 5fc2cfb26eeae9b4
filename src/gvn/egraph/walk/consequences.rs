//! What a branch's fact about one value tells of those that were computed from it above the branch.
//!
//! ```text
//! %square = mul i32 %x, %x
//! %six = icmp eq i32 %x, 6
//! br i1 %six, ...              ; on this edge %square is 36
//! ```
//!
//! Only classes take part, and no flag, so it does not matter whether such a value is poison.

use egg::Id;
use smallvec::SmallVec;

use super::Val;
use super::branches::Knowledge;
use super::env::Env;
use crate::facts::Facts;
use crate::ir::{Block, Flags, Inst, Op, Value};

/// How many uses are looked at for one fact, at all depths together.
const MAX_USES: usize = 24;

/// More is known of `value` from the block `at` on.
pub fn spread(env: &mut Env, at: Block, value: Value) {
    let func = env.func;
    let mut changed = SmallVec::<[Value; 4]>::from_slice(&[value]);
    let mut uses_left = MAX_USES;
    while let Some(value) = changed.pop() {
        for user in func.users(value).take(uses_left) {
            uses_left -= 1;
            if is_worth_asking(env, at, user) && learn(env, at, user) {
                changed.push(user);
            }
        }
    }
}

/// Whether `inst` is arithmetic above `at` that serves more than a branch.
fn is_worth_asking(env: &Env, at: Block, inst: Inst) -> bool {
    let func = env.func;
    let only_decides = || func.has_one_use(inst) && func.users(inst).all(|user| func[user].op.is_terminator());
    matches!(func[inst].op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select | Op::Intrinsic(_))
        && env.bindings.get(inst).is_some()
        && func[inst].ty.is_int()
        && !only_decides()
        && func.operands(inst).iter().all(|&operand| func[operand].ty.is_int())
        && func.block_of(inst).is_some_and(|block| env.dom.dominates(block, at))
}

/// Computes `inst` anew from what its operands' classes are in `at`. Says whether that was news.
fn learn(env: &mut Env, at: Block, inst: Inst) -> bool {
    let (func, data) = (env.func, &env.func[inst]);
    let mut here = |value: Value| {
        let class = env.defined(value).plain;
        env.narrow(at, env.val_of(class))
    };
    let old = here(inst);
    let operands: SmallVec<[Val; 3]> = func.operands(inst).iter().map(|&operand| here(operand)).collect();
    let operand_facts: SmallVec<[Facts; 3]> = operands.iter().map(|operand| operand.facts).collect();
    let mut facts = old.facts.sharpened(Facts::transfer(data.op, Flags::empty(), old.facts.width(), &operand_facts));
    let mut same_as = env.graph.decided(data.ty, facts);
    if same_as.is_none() && operands.iter().any(|operand| operand.sharp != operand.plain) {
        let classes: SmallVec<[Id; 3]> = operands.iter().map(|operand| operand.sharp).collect();
        let class = env.graph.op(data.op, data.ty, &classes);
        facts = facts.sharpened(env.graph.data(class).facts);
        same_as = Some(class);
    }
    let is_news = facts != old.facts || same_as.is_some_and(|class| !env.graph.same(class, old.sharp));
    if is_news {
        env.branches.learn_class(at, env.graph.find(old.plain), Knowledge { facts, same_as });
    }
    is_news
}
