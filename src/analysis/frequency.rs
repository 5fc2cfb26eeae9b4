//! A guess at how often each block runs, from branch weights and the shape of the code.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use super::loops::{Loop, Loops};
use crate::ir::{Block, Function, Inst, MdKind, MdOperand, Op};

/// How many trips a loop is supposed to make.
const TRIPS: f32 = 8.0;
/// The weight of an edge to an exception handler or to `unreachable`, against 1 for any other.
const UNLIKELY: f32 = 1e-3;
/// A block is cold if it is expected to run less often than this for each call of the function.
const COLD: f32 = 0.05;
/// How many users of a test are searched for a branch.
const MAX_USERS: usize = 48;

pub struct Frequencies {
    /// The share of the trips of its innermost loop, or of the calls, that run each block.
    shares: SecondaryMap<Block, f32>,
    per_call: SecondaryMap<Block, f32>,
}

impl Frequencies {
    pub fn new(func: &Function, loops: &Loops) -> Frequencies {
        let mut shares = func.block_table::<f32>();
        let mut per_call = shares.clone();
        // What a header's share of the loop around it is.
        let mut entries = SecondaryMap::new();
        shares[func.entry()] = 1.0;
        for &block in loops.nested_order() {
            let own = loops.innermost(block);
            let trips = |id: Option<Loop>| id.map_or(1.0, |id| per_call[loops[id].header]);
            shares[block] = shares[block].min(1.0);
            per_call[block] = match loops.headed_by(block) {
                Some(id) => {
                    entries[id] = std::mem::replace(&mut shares[block], 1.0);
                    entries[id] * trips(loops[id].parent) * TRIPS
                }
                None => shares[block] * trips(own),
            };
            let weights = weights(func, loops, block);
            let total: f32 = weights.iter().sum();
            for (&succ, weight) in func.succs(block).iter().zip(weights) {
                let share = shares[block] * weight / total;
                if loops.position(succ) > loops.position(block) {
                    let left = own.filter(|&id| !loops.contains(id, succ));
                    shares[succ] += left.map_or(share, |id| entries[id] * (share * TRIPS).min(1.0));
                }
            }
        }
        Frequencies { shares, per_call }
    }

    /// How often `block` runs each time that its innermost loop is entered.
    pub fn per_entry(&self, block: Block) -> f32 {
        self.shares[block] * TRIPS
    }

    pub fn per_call(&self, block: Block) -> f32 {
        self.per_call[block]
    }

    pub fn is_cold(&self, block: Block) -> bool {
        self.per_call[block] < COLD
    }
}

/// Whether `block` handles an exception, or leads straight to `unreachable`, as a failed check does.
pub fn is_failure(func: &Function, block: Block) -> bool {
    let end = if func[func.terminator(block)].op == Op::Jump { func.succs(block)[0] } else { block };
    let is_pad = func.insts(block).find(|&inst| func[inst].op != Op::Phi).is_some_and(|it| func[it].op.is_pad());
    is_pad || func[func.terminator(end)].op == Op::Unreachable
}

/// Whether `test` decides on a way to a failure, alone or with another.
pub fn is_check(func: &Function, test: Inst) -> bool {
    let may_fail =
        |user: Inst| func[user].op == Op::Branch && func.targets(user).iter().any(|&to| is_failure(func, to));
    func.users(test).take(MAX_USERS).any(|user| may_fail(user) || func.users(user).take(MAX_USERS).any(may_fail))
}

fn weights(func: &Function, loops: &Loops, block: Block) -> SmallVec<[f32; 2]> {
    let succs = func.succs(block);
    if succs.len() <= 1 {
        return smallvec![1.0];
    }
    let profile = func[func.terminator(block)].attachment(MdKind::PROF).and_then(|node| func.node(node));
    let weight = |operand: &MdOperand| match operand {
        MdOperand::Constant(_, weight) => Some(weight.as_int()?.to_u64()? as f32 + UNLIKELY),
        _ => None,
    };
    let given: SmallVec<[f32; 2]> = profile.unwrap_or_default().iter().filter_map(weight).collect();
    let guess = |&succ: &Block| match loops.innermost(block) {
        _ if is_failure(func, succ) => UNLIKELY,
        Some(id) if !loops.contains(id, succ) => 1.0 / (TRIPS - 1.0),
        _ => 1.0,
    };
    if given.len() == succs.len() { given } else { succs.iter().map(guess).collect() }
}
