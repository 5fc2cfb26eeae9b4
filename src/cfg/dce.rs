//! Dead code elimination: everything is dead until an effect is shown to need it.
//!
//! It finds what Cytron et al.'s algorithm finds, but without post-dominators. Loops stay, as they
//! may not end, so the code that a dead branch controls has no cycle. A branch is then dead if all
//! its edges run through idle blocks to the same place, which one backward sweep can tell.
//!
//! A write to a stack slot is no effect by itself. It is needed once the slot is.

use cranelift_entity::EntitySet;

use crate::analysis::accesses::{MAX_ADDRESS_DEPTH, slot_of};
use crate::analysis::order::Order;
use crate::edit;
use crate::ir::*;
use crate::stats::Log;

/// Folding a branch can decide another in a loop, and liveness can come round a back edge.
const MAX_ROUNDS: usize = 8;

pub fn run(func: &mut Function, log: &mut Log) {
    let order = remove_dead_paths(func, log);
    let mut live = Liveness::of_effects(func, &order);
    if !live.mark_branches(&order) {
        log.budget_spent("dce-rounds");
    }
    let Liveness { insts: live, .. } = live;
    let is_dead = |&inst: &Inst| !live.contains(inst) && func[inst].op != Op::Jump;
    let dead: Vec<Inst> = order.blocks().iter().flat_map(|&block| func.insts(block)).filter(is_dead).collect();
    let mut branches = 0;
    for &inst in dead.iter().rev() {
        match func.block_of(inst).filter(|_| func[inst].op.is_terminator()) {
            Some(block) => {
                edit::fold_terminator(func, block, func.succs(block)[0]);
                branches += 1;
            }
            None => func.remove(inst),
        }
    }
    log.add("instructions", dead.len() - branches);
    log.add("dead-branches", branches);
    if branches > 0 {
        remove_dead_paths(func, log);
    }
    for &block in order.blocks() {
        if let Some(condition) = func.has_block(block).then(|| edit::test_directly(func, block)).flatten() {
            log.add("instructions", edit::delete_if_dead(func, condition));
        }
    }
}

/// Removes constant branches, unreachable blocks and single-valued phis.
fn remove_dead_paths(func: &mut Function, log: &mut Log) -> Order {
    for round in 0.. {
        let order = Order::new(func);
        log.add("blocks", edit::remove_unreachable_blocks(func, &order));
        if round == MAX_ROUNDS {
            log.budget_spent("dce-rounds");
            return order;
        }
        let (mut phis, mut branches) = (0, 0);
        for &block in order.blocks() {
            if func.preds(block).is_empty() && block != func.entry() {
                edit::cut_off(func, block);
                continue;
            }
            for phi in edit::phis_of(func, block) {
                phis += edit::remove_if_single_valued(func, phi);
            }
            let end = func.terminator(block);
            if matches!(func[end].op, Op::Branch | Op::Switch)
                && let Some(value) = func.as_int(func.operand(end, 0))
            {
                edit::fold_terminator(func, block, edit::target_for(func, block, value));
                branches += 1;
            }
        }
        log.add("phis", phis);
        log.add("constant-branches", branches);
        if branches == 0 {
            return order;
        }
    }
    unreachable!("the last round returns")
}

struct Liveness<'a> {
    func: &'a Function,
    insts: EntitySet<Inst>,
    /// The blocks that hold a live instruction or head a loop. The others are idle.
    busy: EntitySet<Block>,
    work: Vec<Inst>,
}

impl<'a> Liveness<'a> {
    fn of_effects(func: &'a Function, order: &Order) -> Self {
        let insts = EntitySet::with_capacity(func.value_capacity());
        let mut live =
            Liveness { func, insts, busy: EntitySet::with_capacity(func.block_capacity()), work: Vec::new() };
        for &block in order.blocks() {
            for inst in func.insts(block).filter(|&inst| is_effect(func, inst)) {
                live.mark(inst);
            }
            live.busy.extend(func.succs(block).iter().copied().filter(|&succ| order.is_back_edge(block, succ)));
        }
        live
    }

    fn mark(&mut self, root: Inst) {
        let func = self.func;
        self.work.push(root);
        while let Some(inst) = self.work.pop() {
            let Some(block) = func.block_of(inst) else { continue };
            if self.insts.insert(inst) {
                self.busy.insert(block);
                self.work.extend(func.operands(inst).iter().filter(|&&operand| !self.insts.contains(operand)));
                if func[inst].op == Op::Alloca {
                    self.push_writes(inst, 0);
                }
            }
        }
    }

    fn push_writes(&mut self, address: Value, depth: usize) {
        let func = self.func;
        for user in func.users(address) {
            if func[user].op == Op::Gep && depth < MAX_ADDRESS_DEPTH {
                self.push_writes(user, depth + 1);
            } else if written_address(func, user) == Some(address) {
                self.work.push(user);
            }
        }
    }

    /// Marks the branches that matter. If that does not settle, it marks all and returns false.
    fn mark_branches(&mut self, order: &Order) -> bool {
        let func = self.func;
        // For an idle block: the edge by which control will next enter a busy one.
        let mut arrivals = func.block_table::<Option<(Block, Block)>>();
        for round in 0..=MAX_ROUNDS {
            let (mut marked, mut spared) = (false, false);
            for &block in order.blocks().iter().rev() {
                let end = func.terminator(block);
                if self.insts.contains(end) {
                    continue;
                }
                let arrival =
                    |&succ: &Block| arrivals[succ].filter(|_| !self.busy.contains(succ)).unwrap_or((block, succ));
                let first = arrival(&func.succs(block)[0]);
                if func[end].op != Op::Jump {
                    if round < MAX_ROUNDS && func.succs(block)[1..].iter().all(|succ| self.same(first, arrival(succ))) {
                        spared = true;
                    } else {
                        self.mark(end);
                        marked = true;
                    }
                }
                arrivals[block] = Some(first);
            }
            // A branch that was spared may matter after all, now that another does.
            if !(marked && spared) {
                return round < MAX_ROUNDS;
            }
        }
        unreachable!("the last round spares nothing")
    }

    /// Whether nothing live can tell these two edges apart.
    fn same(&self, (from, to): (Block, Block), (other_from, other_to): (Block, Block)) -> bool {
        let func = self.func;
        let agrees = |phi| func.incoming_from(phi, from) == func.incoming_from(phi, other_from);
        to == other_to && (from == other_from || func.phis(to).filter(|&phi| self.insts.contains(phi)).all(agrees))
    }
}

fn is_effect(func: &Function, inst: Inst) -> bool {
    match func[inst].op {
        Op::Jump | Op::Branch | Op::Switch => false,
        _ => func.has_side_effects(inst) && !writes_slot(func, inst) && !assumes_nothing(func, inst),
    }
}

fn writes_slot(func: &Function, inst: Inst) -> bool {
    written_address(func, inst).is_some_and(|address| slot_of(func, address).is_some())
}

/// The address that `inst` writes to, if it has no other effect.
fn written_address(func: &Function, inst: Inst) -> Option<Value> {
    match func[inst].op {
        Op::Store if func[inst].is_simple_access() => Some(func.operand(inst, 1)),
        Op::Call => match (func.builtin(inst)?, func.call_args(inst)) {
            (Builtin::LifetimeStart | Builtin::LifetimeEnd, &[.., slot]) => Some(slot),
            _ => func.bulk_write(inst).map(|[target, ..]| target),
        },
        _ => None,
    }
}

fn assumes_nothing(func: &Function, inst: Inst) -> bool {
    func.builtin(inst) == Some(Builtin::Assume)
        && matches!(func.operands(inst), &[condition, _callee] if func.as_int(condition).is_some_and(Int::is_one))
}
