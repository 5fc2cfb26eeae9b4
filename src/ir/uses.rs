//! Operands and use lists. Changing one operand takes constant time.
//!
//! All operands of a function lie in one array. The slots that hold the same value are chained,
//! those of debug records in a chain of their own, so that no pass can tell they are there.

use super::{Function, Inst, Op, Value};

const END: u32 = u32::MAX;

/// One operand of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Use {
    pub user: Inst,
    pub index: usize,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OperandRange {
    start: u32,
    len: u32,
    capacity: u32,
}

/// The first slot of each chain.
#[derive(Clone, Copy, Debug)]
pub(super) struct UseLists {
    code: u32,
    debug: u32,
}

impl UseLists {
    fn head(&mut self, is_debug: bool) -> &mut u32 {
        if is_debug { &mut self.debug } else { &mut self.code }
    }
}

impl Default for UseLists {
    fn default() -> Self {
        Self { code: END, debug: END }
    }
}

#[derive(Clone, Copy, Debug)]
struct Link {
    user: Inst,
    prev: u32,
    next: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct OperandPool {
    values: Vec<Value>,
    links: Vec<Link>,
}

impl OperandPool {
    pub(super) fn reserve(&mut self, slots: usize) {
        self.values.reserve(slots);
        self.links.reserve(slots);
    }
}

impl Function {
    #[inline]
    pub fn operands(&self, inst: Inst) -> &[Value] {
        let range = self[inst].operands;
        &self.pool.values[range.start as usize..][..range.len as usize]
    }

    #[inline]
    pub fn operand(&self, inst: Inst, index: usize) -> Value {
        self.operands(inst)[index]
    }

    /// The operands that hold `value`, except those of debug records.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.chain(self[value].uses.code)
    }

    pub fn debug_uses(&self, value: Value) -> impl Iterator<Item = Use> {
        self.chain(self[value].uses.debug)
    }

    /// The user of each of [`Self::uses`].
    pub fn users(&self, value: Value) -> impl Iterator<Item = Inst> {
        self.uses(value).map(|used| used.user)
    }

    pub fn is_used(&self, value: Value) -> bool {
        self[value].uses.code != END
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        let first = self[value].uses.code;
        first != END && self.pool.links[first as usize].next == END
    }

    pub fn set_operand(&mut self, inst: Inst, index: usize, value: Value) {
        if self.operand(inst, index) != value {
            let slot = self[inst].operands.start + index as u32;
            self.unlink_slot(slot);
            self.link_slot(slot, value);
        }
    }

    /// Gives a new instruction its operands, at the end of the pool.
    #[inline]
    pub(super) fn init_operands(&mut self, inst: Inst, values: &[Value]) {
        let (start, len) = (self.pool.values.len() as u32, values.len() as u32);
        let is_debug = self[inst].op == Op::Debug;
        self[inst].operands = OperandRange { start, len, capacity: len };
        for (&value, slot) in values.iter().zip(start..) {
            let next = std::mem::replace(self.values[value].uses.head(is_debug), slot);
            if next != END {
                self.pool.links[next as usize].prev = slot;
            }
            self.pool.values.push(value);
            self.pool.links.push(Link { user: inst, prev: END, next });
        }
    }

    pub fn set_operands(&mut self, inst: Inst, values: &[Value]) {
        self.truncate_operands(inst, 0);
        self.reserve_operands(inst, values.len() as u32);
        for &value in values {
            self.push_operand(inst, value);
        }
    }

    pub fn push_operand(&mut self, inst: Inst, value: Value) {
        let OperandRange { len, capacity, .. } = self[inst].operands;
        if len == capacity {
            self.reserve_operands(inst, (2 * len).max(2));
        }
        self[inst].operands.len += 1;
        self.link_slot(self[inst].operands.start + len, value);
    }

    pub fn truncate_operands(&mut self, inst: Inst, len: usize) {
        let range = self[inst].operands;
        for index in len as u32..range.len {
            self.unlink_slot(range.start + index);
        }
        self[inst].operands.len = range.len.min(len as u32);
    }

    /// Makes every use of `old`, in debug records too, a use of `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        while let Some(slot) = [self[old].uses.code, self[old].uses.debug].into_iter().find(|&slot| slot != END) {
            self.unlink_slot(slot);
            self.link_slot(slot, new);
        }
    }

    fn chain(&self, mut slot: u32) -> impl Iterator<Item = Use> {
        std::iter::from_fn(move || {
            let link = self.pool.links.get(slot as usize)?;
            let index = (slot - self[link.user].operands.start) as usize;
            slot = link.next;
            Some(Use { user: link.user, index })
        })
    }

    fn reserve_operands(&mut self, inst: Inst, capacity: u32) {
        let old = self[inst].operands;
        if capacity <= old.capacity {
            return;
        }
        let start = self.pool.values.len() as u32;
        let end = (start + capacity) as usize;
        self.pool.values.resize(end, inst);
        self.pool.links.resize(end, Link { user: inst, prev: END, next: END });
        for index in 0..old.len {
            self.unlink_slot(old.start + index);
            self.link_slot(start + index, self.pool.values[(old.start + index) as usize]);
        }
        self[inst].operands = OperandRange { start, len: old.len, capacity };
    }

    /// The head of the chain that `slot` belongs in.
    fn head(&mut self, slot: u32) -> &mut u32 {
        let debug = self[self.pool.links[slot as usize].user].op == Op::Debug;
        self.values[self.pool.values[slot as usize]].uses.head(debug)
    }

    fn link_slot(&mut self, slot: u32, value: Value) {
        self.pool.values[slot as usize] = value;
        let next = std::mem::replace(self.head(slot), slot);
        let link = &mut self.pool.links[slot as usize];
        (link.prev, link.next) = (END, next);
        if next != END {
            self.pool.links[next as usize].prev = slot;
        }
    }

    fn unlink_slot(&mut self, slot: u32) {
        let Link { prev, next, .. } = self.pool.links[slot as usize];
        match prev {
            END => *self.head(slot) = next,
            _ => self.pool.links[prev as usize].next = next,
        }
        if next != END {
            self.pool.links[next as usize].prev = prev;
        }
    }
}
