//! A guess at how often each block runs, from branch weights and the shape of the code.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::loops::Loops;
use crate::edit;
use crate::ir::{Block, Function, MdKind, MdOperand, Op};

/// How many trips a loop is supposed to make.
pub const TRIPS: f32 = 8.0;
/// The weight of an edge to an exception handler or to `unreachable`, against 1 for any other.
const COLD: f32 = 1e-3;

/// For each block, the share of the trips of its innermost loop, or of the calls, that run it.
pub struct Shares(SecondaryMap<Block, f32>);

impl Shares {
    pub fn new(func: &Function, loops: &Loops) -> Shares {
        let mut shares = SecondaryMap::<Block, f32>::with_capacity(func.block_capacity());
        // What a header's share of the loop around it is.
        let mut entries = SecondaryMap::new();
        shares[func.entry()] = 1.0;
        for &block in loops.nested_order() {
            let own = loops.innermost(block);
            shares[block] = shares[block].min(1.0);
            if let Some(id) = loops.headed_by(block) {
                entries[id] = std::mem::replace(&mut shares[block], 1.0);
            }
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
        Shares(shares)
    }

    pub fn of(&self, block: Block) -> f32 {
        self.0[block]
    }
}

fn weights(func: &Function, loops: &Loops, block: Block) -> SmallVec<[f32; 2]> {
    let succs = func.succs(block);
    let profile = func[func.terminator(block)].attachment(MdKind::PROF).and_then(|node| func.node(node));
    let weight = |operand: &MdOperand| match operand {
        MdOperand::Constant(_, weight) => Some(weight.as_int()?.to_u64()? as f32 + COLD),
        _ => None,
    };
    let given: SmallVec<[f32; 2]> = profile.unwrap_or_default().iter().filter_map(weight).collect();
    let guess = |&succ: &Block| {
        let end = edit::jump_target(func, succ).unwrap_or(succ);
        let is_pad = func.insts(succ).find(|&inst| func[inst].op != Op::Phi).is_some_and(|it| func[it].op.is_pad());
        match loops.innermost(block) {
            _ if succs.len() == 1 => 1.0,
            _ if is_pad || func[func.terminator(end)].op == Op::Unreachable => COLD,
            Some(id) if !loops.contains(id, succ) => 1.0 / (TRIPS - 1.0),
            _ => 1.0,
        }
    };
    if given.len() == succs.len() { given } else { succs.iter().map(guess).collect() }
}
