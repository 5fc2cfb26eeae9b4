//! How many uses each value will have once the edits are made, and so what a rewrite would free.

use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::analysis::{dom::DomTree, loops::Loops};
use crate::cost::Prices;
use crate::gvn::eliminate::Eliminator;
use crate::gvn::{Class, Numbering};
use crate::ir::{Function, Inst, Op, Value, table};

/// How many values beneath an instruction are looked at for its savings.
const MAX_RELEASED: usize = 32;

pub struct Ledger {
    uses: Vec<u32>,
    /// How many of the eliminator's replacements are accounted for.
    seen: usize,
    /// The uses that [`Self::release`] took away for the moment.
    released: SmallVec<[Value; 16]>,
}

/// Whether an instruction goes when its last use does. Phis are left to `dce`.
pub fn can_die(func: &Function, value: Value) -> bool {
    func[value].op.is_pure() || func[value].op == Op::Load && func[value].is_simple_access()
}

impl Ledger {
    /// An instruction that repeats one above it is sure to go, so its uses count for that one already.
    pub fn new(func: &Function, dom: &DomTree, numbering: &Numbering) -> Ledger {
        let mut ledger = Ledger { uses: vec![0; func.value_capacity()], seen: 0, released: SmallVec::new() };
        let mut latest = table::<Class, PackedOption<Inst>>(func.value_capacity());
        let mut originals = func.value_table::<PackedOption<Inst>>();
        let mut staying = Vec::with_capacity(func.value_capacity());
        for &block in dom.preorder().iter().filter(|&&block| numbering.live_blocks.contains(block)) {
            for inst in func.insts(block) {
                let Some(class) = numbering.class(inst).filter(|_| can_die(func, inst)) else {
                    staying.push(inst);
                    continue;
                };
                let operands = |inst| func.operands(inst).iter().map(|&it| originals[it].expand().unwrap_or(it));
                let is_repeated = |&earlier: &Inst| {
                    (func[earlier].op, func[earlier].flags) == (func[inst].op, func[inst].flags)
                        && operands(earlier).eq(operands(inst))
                        && func.block_of(earlier).is_some_and(|above| dom.dominates(above, block))
                };
                match latest[class].expand().filter(is_repeated) {
                    Some(earlier) => originals[inst] = earlier.into(),
                    None => {
                        latest[class] = inst.into();
                        staying.push(inst);
                    }
                }
            }
        }
        // Phis first, since only they use what comes after them.
        let (phis, others) = (staying.iter().filter(|&&it| func[it].op == Op::Phi), staying.iter().rev());
        for &inst in phis.chain(others.filter(|&&it| func[it].op != Op::Phi)) {
            if !can_die(func, inst) || !ledger.is_dead(inst) {
                func.operands(inst).iter().for_each(|&it| *ledger.count(originals[it].expand().unwrap_or(it)) += 1);
            }
        }
        ledger
    }

    fn count(&mut self, value: Value) -> &mut u32 {
        let index = value.as_u32() as usize;
        if index >= self.uses.len() {
            self.uses.resize(index + 1, 0);
        }
        &mut self.uses[index]
    }

    pub fn is_dead(&self, value: Value) -> bool {
        self.uses.get(value.as_u32() as usize).is_none_or(|&uses| uses == 0)
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.uses.get(value.as_u32() as usize) == Some(&1)
    }

    /// Moves the uses of what has been replaced.
    pub fn catch_up(&mut self, state: &Eliminator) {
        let func = &*state.func;
        for &inst in &state.edits.replaced[std::mem::replace(&mut self.seen, state.edits.replaced.len())..] {
            let uses = std::mem::take(self.count(inst));
            self.change(state, inst, uses.into());
            for &operand in func.operands(inst).iter().filter(|_| uses > 0 && can_die(func, inst)) {
                self.change(state, operand, -1);
            }
        }
    }

    /// Adds to the uses of `value`. An instruction holds its operands for as long as it is used.
    pub fn change(&mut self, state: &Eliminator, value: Value, by: i64) {
        let (func, mut work) = (&*state.func, SmallVec::<[(Value, i64); 8]>::from_slice(&[(value, by)]));
        while let Some((value, by)) = work.pop() {
            let value = state.edits.resolve(value);
            let old = *self.count(value);
            let new = (i64::from(old) + by).max(0) as u32;
            *self.count(value) = new;
            if (old == 0) != (new == 0) && can_die(func, value) {
                work.extend(func.operands(value).iter().map(|&operand| (operand, by.signum())));
            }
        }
    }

    /// Takes `inst` away until [`Self::restore`], and gives the cost of all that goes with it.
    pub fn release(&mut self, state: &Eliminator, inst: Inst, loops: &Loops, prices: &Prices) -> u32 {
        let (func, block) = (&*state.func, state.block());
        let own_loop = loops.innermost(block);
        let is_in_own_loop =
            |other| loops.innermost(other) == own_loop && own_loop.is_none_or(|id| loops[id].reducible);
        let (mut freed, mut work) = (0, SmallVec::<[Inst; 8]>::from_slice(&[inst]));
        while let Some(dying) = work.pop() {
            // Saving what runs less often than `inst`, as the inputs of a phi may, could make a path longer.
            if func.block_of(dying).is_some_and(|other| state.dom.dominates(other, block)) {
                freed += prices.of_inst(func, dying, |operand| state.edits.resolve(operand));
            }
            for &operand in func.operands(dying) {
                let operand = state.edits.resolve(operand);
                if self.released.len() < MAX_RELEASED
                    && can_die(func, operand)
                    && func.block_of(operand).is_some_and(|other| other == block || is_in_own_loop(other))
                    && !self.is_dead(operand)
                {
                    self.released.push(operand);
                    *self.count(operand) -= 1;
                    work.extend(self.is_dead(operand).then_some(operand));
                }
            }
        }
        freed
    }

    pub fn restore(&mut self) {
        while let Some(value) = self.released.pop() {
            *self.count(value) += 1;
        }
    }

    /// What it costs to keep `value`, if that is at most `limit`. One that stays anyway is free.
    pub fn price(&self, state: &Eliminator, value: Value, prices: &Prices, limit: u32) -> Option<u32> {
        let func = &*state.func;
        let would_die = |value: Value| can_die(func, value) && self.is_dead(value);
        let mut kept: SmallVec<[Value; 8]> = would_die(value).then_some(value).into_iter().collect();
        let (mut next, mut cost) = (0, 0);
        while let Some(&inst) = kept.get(next) {
            next += 1;
            cost += prices.of_inst(func, inst, |operand| state.edits.resolve(operand));
            if cost > limit || next > MAX_RELEASED {
                return None;
            }
            for operand in func.operands(inst).iter().map(|&operand| state.edits.resolve(operand)) {
                if would_die(operand) && !kept.contains(&operand) {
                    kept.push(operand);
                }
            }
        }
        Some(cost)
    }
}
