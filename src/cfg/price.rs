//! What code costs, and what it would cost once it was optimized.

use crate::Error;
use crate::edit::{self, Region};
use crate::ir::{Block, Function};
use crate::stats::Log;

/// Optimizes an [outlined](edit::outline) copy.
pub type Optimize<'a> = &'a dyn Fn(&mut Function, &mut Log) -> Result<(), Error>;

/// The operations in `blocks`. The stubs of an outlined copy are none.
pub fn cost(func: &Function, blocks: impl IntoIterator<Item = Block>) -> usize {
    let insts = blocks.into_iter().flat_map(|block| func.insts(block));
    insts.filter(|&inst| func.is_operation(inst) && func[inst].op != edit::STUB).count()
}

/// The operations in `block`, if they are at most `limit`. It looks no further than it must.
pub fn cost_within(func: &Function, block: Block, limit: usize) -> Option<usize> {
    let cost = func.insts(block).filter(|&inst| func.is_operation(inst)).take(limit.saturating_add(1)).count();
    (cost <= limit).then_some(cost)
}

/// The cost of `blocks` if they were optimized by themselves.
pub fn optimized_cost(func: &Function, blocks: &[Block], optimize: Optimize, log: &mut Log) -> Result<usize, Error> {
    let mut copy = edit::outline(func, &Region { blocks: blocks.to_vec() }).func;
    optimize(&mut copy, log)?;
    Ok(cost(&copy, copy.blocks()))
}
