//! What the text of a large loop tells of its phis, before any round is walked.
//!
//! The boldest guesses nearly always fail, and each failure costs a walk of the whole loop. So in a
//! large one, a phi to which some path plainly brings another value starts further down. That loses
//! only where the path turns out never to run.

use rustc_hash::FxHashSet;

use crate::analysis::loops::Loop;
use crate::facts::{Facts, linear};
use crate::gvn::egraph::walk::env::Env;
use crate::ir::{Function, Inst, Op, Value};

/// How many phis and selects are looked through for one phi of the header.
const MAX_CHOICES: usize = 512;
/// How many users of a value are searched for a compare.
const MAX_USERS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Outlook {
    /// It may well keep the value that it enters with.
    Open,
    /// It is only ever set to constants, among these.
    Among(Facts),
    /// It only ever moves by this much.
    Steps(i64),
    Anything,
}

/// Whether a loop is too large for the boldest guesses.
pub fn is_large(env: &Env, id: Loop) -> bool {
    let insts = env.loops.blocks(id).iter().flat_map(|&block| env.func.insts(block));
    insts.filter(|&inst| !env.func.is_marker(inst)).nth(env.graph.options().bold).is_some()
}

pub fn of_phi(env: &Env, id: Loop, phi: Inst) -> Outlook {
    let func = env.func;
    let entries: FxHashSet<Value> =
        func.incoming(phi).filter(|&(pred, _)| !env.loops.contains(id, pred)).map(|(_, input)| input).collect();
    let Some((choices, mut sources)) = sources(env, id, phi) else { return Outlook::Anything };
    sources.retain(|source| !entries.contains(source));
    let starts_constant = entries.iter().all(|&entry| func[entry].op == Op::Const);
    let of_source = |&source: &Value| match linear::step(func, source) {
        _ if let Some(int) = func.as_int(source) => Outlook::Among(Facts::constant(int)),
        Some((from, step)) if choices.contains(&from) && step.is_zero() => Outlook::Open,
        Some((from, step)) if choices.contains(&from) => step.to_i64().map_or(Outlook::Anything, Outlook::Steps),
        // As in `if (rc != 0) break`, a branch may let only the entry's constant go round.
        _ if starts_constant && is_tested(func, source) => Outlook::Open,
        _ => Outlook::Anything,
    };
    sources.iter().map(of_source).fold(Outlook::Open, |all, one| match (all, one) {
        (Outlook::Open, other) | (other, Outlook::Open) => other,
        (Outlook::Among(ours), Outlook::Among(theirs)) => Outlook::Among(ours.join(theirs)),
        _ if all == one => all,
        _ => Outlook::Anything,
    })
}

/// The phis and selects through which the back edges reach `phi`, and the values that they choose among.
fn sources(env: &Env, id: Loop, phi: Inst) -> Option<(FxHashSet<Value>, Vec<Value>)> {
    let (func, header) = (env.func, env.loops[id].header);
    let (mut choices, mut sources) = (FxHashSet::from_iter([phi]), Vec::new());
    let mut work = func.operands(phi).to_vec();
    while let Some(value) = work.pop() {
        let is_inside = func.block_of(value).is_some_and(|block| env.loops.contains(id, block));
        let inputs = match func[value].op {
            Op::Phi if is_inside && func.block_of(value) != Some(header) => func.operands(value),
            Op::Select if is_inside => &func.operands(value)[1..],
            _ => {
                sources.extend((value != phi).then_some(value));
                continue;
            }
        };
        if choices.insert(value) {
            work.extend(inputs);
        }
        if choices.len() > MAX_CHOICES {
            return None;
        }
    }
    Some((choices, sources))
}

fn is_tested(func: &Function, value: Value) -> bool {
    let is_test = |user: Inst| matches!(func[user].op, Op::ICmp(pred) if pred.is_equality());
    func[value].op != Op::Const && func.users(value).take(MAX_USERS).any(is_test)
}
