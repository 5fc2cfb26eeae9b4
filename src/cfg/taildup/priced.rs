//! Copies a tail because the copy folds, whatever its size: the path through it is outlined and
//! optimized, and compared with its two halves optimized apart.

use smallvec::{SmallVec, smallvec};

use super::{check_copy, duplicate};
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::analysis::frequency::Frequencies;
use crate::analysis::order::Order;
use crate::cfg::price::{Appraiser, Price, copy_of, size_within};
use crate::cfg::shrink;
use crate::cost::{Kind, ORDINARY, Prices, Work};
use crate::edit::{self, Budget};
use crate::ir::*;
use crate::stats::Log;

/// Larger sources and tails are not tried.
const MAX_SIZE: usize = 32;
/// Nor are joins of more edges.
const MAX_PREDS: usize = 16;
/// How many operations the code may grow by for each that a path saves, unless the tail is cold.
const GROWTH_PER_SAVING: usize = 3;

/// What a copy of one tail is worth.
#[derive(Clone, Copy)]
struct Worth {
    /// How many operations the code may grow by for each that the path saves.
    growth: usize,
    /// What the path saves by not jumping to the tail.
    jump: usize,
}

/// Returns the blocks that changed.
pub fn run(func: &mut Function, appraiser: Appraiser, log: &mut Log) -> Result<Vec<Block>, Error> {
    let order = Order::new(func);
    // Such code may use itself, which no region does.
    edit::remove_unreachable_blocks(func, &order);
    let is_join = |&block: &Block| {
        let preds = func.preds(block);
        (2..=MAX_PREDS).contains(&preds.len()) && preds.iter().all(|&pred| !order.is_back_edge(pred, block))
    };
    let joins: Vec<Block> = order.blocks().iter().copied().filter(is_join).collect();
    if joins.is_empty() {
        return Ok(Vec::new());
    }
    let tails = survey(func, &joins, appraiser);
    let mut trials = Budget::new("pricing", 128 + func.operation_count() / 4);
    let mut repair = Budget::for_repair(func);
    let mut changed = Vec::new();
    for (tail, worth) in tails {
        for pred in edit::distinct(func.preds(tail)) {
            let Some(tail_size) = size_within(func, tail, MAX_SIZE) else { break };
            let lead: SmallVec<[Block; 3]> =
                if edit::is_passage(func, pred) { smallvec![func.preds(pred)[0], pred] } else { smallvec![pred] };
            let Some(lead_size) = size_within(func, lead[0], MAX_SIZE) else { continue };
            let is_candidate = edit::only_pred(func, tail).is_none()
                && edit::can_split_edge(func, pred, tail)
                && hopes(func, &lead, tail) * (1 + worth.growth) * 2 >= tail_size.max(1)
                && check_copy(func, tail).is_ok();
            if !is_candidate || !trials.take(lead_size + tail_size, log) || !repair.take(1, log) {
                continue;
            }
            log.count("priced");
            if pays(func, &lead, tail, lead_size + tail_size, worth, appraiser, log)? {
                let (copy, effort) = duplicate(func, pred, tail, log);
                repair.charge(effort);
                changed.extend(lead.into_iter().chain([copy, tail]));
            } else {
                log.count("no-gain");
            }
        }
    }
    Ok(shrink::tidy(func, changed, log))
}

/// Judges all the joins before any edge changes.
fn survey(func: &Function, joins: &[Block], appraiser: Appraiser) -> Vec<(Block, Worth)> {
    let dom = DomTree::new(func);
    let (frequencies, stays_small) =
        (Frequencies::new(func, dom.loops(func)), func.signature().attrs.has(Attr::STAYS_SMALL));
    let prices = Prices::new(appraiser.model, &dom);
    let worth = |tail| Worth {
        growth: if stays_small || frequencies.is_cold(tail) { 0 } else { GROWTH_PER_SAVING },
        jump: prices.of(func, tail, Work::plain(Kind::Jump, Type::Void)) as usize,
    };
    joins.iter().map(|&tail| (tail, worth(tail))).collect()
}

/// A cheap guess at how many operations of `tail` would go after `lead`: those on constants, and
/// those that `lead` has just done.
fn hopes(func: &Function, lead: &[Block], tail: Block) -> usize {
    let input = |value: Value| match func[value].op == Op::Phi && func.block_of(value) == Some(tail) {
        true => func.incoming_from(value, lead[lead.len() - 1]).unwrap_or(value),
        false => value,
    };
    let mut hoped: SmallVec<[Inst; 8]> = SmallVec::new();
    for inst in func.insts(tail).filter(|&inst| func[inst].op.is_pure() || func[inst].op == Op::Load) {
        let inputs = || func.operands(inst).iter().map(|&operand| input(operand));
        let is_known = |value: Value| func[value].op == Op::Const || hoped.contains(&value);
        let is_twin = |other: Inst| match (func[inst].op, func[other].op) {
            (Op::Load, Op::Store) => inputs().eq([func.operand(other, 1)]),
            (op, other_op) => op == other_op && inputs().eq(func.operands(other).iter().copied()),
        };
        // Zero and one absorb or vanish in most arithmetic.
        let is_special = |&operand: &Value| {
            input(operand) != operand && func.as_int(input(operand)).is_some_and(|int| int.is_zero() || int.is_one())
        };
        let folds = match func[inst].op {
            Op::Load => false,
            Op::Binary(_) | Op::Select if func.operands(inst).iter().any(is_special) => true,
            Op::Binary(BinOp::Mul | BinOp::And) if inputs().any(|input| hoped.contains(&input)) => true,
            _ => inputs().all(is_known),
        };
        if folds || func.insts(lead[0]).any(is_twin) {
            hoped.push(inst);
        }
    }
    hoped.len()
}

fn pays(
    func: &Function,
    lead: &[Block],
    tail: Block,
    size: usize,
    worth: Worth,
    appraiser: Appraiser,
    log: &mut Log,
) -> Result<bool, Error> {
    let together = appraiser.optimized(copy_of(func, &[lead, &[tail]].concat()), log)?;
    if together.size >= size {
        return Ok(false);
    }
    let balance = |lead: Price, tail: Price| {
        ((lead.work + tail.work).saturating_sub(together.work), together.size.saturating_sub(lead.size))
    };
    let is_enough = |(saving, growth)| saving > 0 && growth * ORDINARY as usize <= (saving + worth.jump) * worth.growth;
    let halves = [copy_of(func, lead), copy_of(func, &[tail])];
    let (mut saving, mut growth) = balance(appraiser.price(&halves[0]), appraiser.price(&halves[1]));
    // Optimizing the halves can only make the copy look worse.
    if is_enough((saving, growth)) {
        let [lead, tail] = halves;
        (saving, growth) = balance(appraiser.optimized(lead, log)?, appraiser.optimized(tail, log)?);
    }
    log.remark(format_args!(
        "a copy of {} would save work of {saving} and add {growth} operations",
        func.show_block(tail)
    ));
    Ok(is_enough((saving, growth)))
}
