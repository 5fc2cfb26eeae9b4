//! What code costs, and what it would cost once it was optimized.

use crate::analysis::dom::DomTree;
use crate::cost::Prices;
use crate::edit::{self, Region};
use crate::ir::{Block, Function, Inst};
use crate::stats::Log;
use crate::{CostModel, Error};

/// What the priced passes are handed.
#[derive(Clone, Copy)]
pub struct Appraiser<'a> {
    /// Optimizes an [outlined](edit::outline) copy.
    pub optimize: &'a dyn Fn(&mut Function, &mut Log) -> Result<(), Error>,
    pub model: &'a dyn CostModel,
}

#[derive(Clone, Copy)]
pub struct Price {
    /// The number of operations.
    pub size: usize,
    /// What the cost model asks for running each of them once.
    pub work: usize,
}

impl Appraiser<'_> {
    /// The price of an outlined copy, as it is.
    pub fn price(self, copy: &Function) -> Price {
        let dom = DomTree::new(copy);
        let prices = Prices::new(self.model, &dom);
        let costs = operations(copy, copy.blocks()).map(|inst| prices.of_inst(copy, inst, |operand| operand));
        costs.fold(Price { size: 0, work: 0 }, |sum, cost| Price { size: sum.size + 1, work: sum.work + cost as usize })
    }

    /// The price of an outlined copy once it is optimized.
    pub fn optimized(self, mut copy: Function, log: &mut Log) -> Result<Price, Error> {
        (self.optimize)(&mut copy, log)?;
        Ok(self.price(&copy))
    }
}

/// `blocks` as a function of their own.
pub fn copy_of(func: &Function, blocks: &[Block]) -> Function {
    edit::outline(func, &Region { blocks: blocks.to_vec() }).func
}

/// The stubs of an outlined copy are none.
fn operations(func: &Function, blocks: impl IntoIterator<Item = Block>) -> impl Iterator<Item = Inst> {
    let insts = blocks.into_iter().flat_map(|block| func.insts(block));
    insts.filter(|&inst| func.is_operation(inst) && func[inst].op != edit::STUB)
}

/// The number of operations in `blocks`.
pub fn size(func: &Function, blocks: impl IntoIterator<Item = Block>) -> usize {
    operations(func, blocks).count()
}

/// The operations in `block`, if they are at most `limit`. It looks no further than it must.
pub fn size_within(func: &Function, block: Block, limit: usize) -> Option<usize> {
    let size = operations(func, [block]).take(limit.saturating_add(1)).count();
    (size <= limit).then_some(size)
}
