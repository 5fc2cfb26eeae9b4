//! Dead store elimination: a write goes if every path overwrites it, or ends the life of its stack
//! slot, before anything may read it.
//!
//! The search runs forwards and follows no back edge, so an address means the same all the way.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::alias::{Alias, Aliases, Location, Tags};
use crate::analysis::order::Order;
use crate::edit;
use crate::ir::{Attr, Block, Builtin, Function, Inst, Op, Value};
use crate::stats::Log;

/// How many accesses and edges are looked at for one write.
const MAX_STEPS: usize = 48;
/// How many `getelementptr`s may lie between a write and its slot.
const MAX_ADDRESS_DEPTH: usize = 8;

pub fn run(func: &mut Function, log: &mut Log) {
    if may_be_reentered(func) {
        return;
    }
    let order = Order::new(func);
    let mut search = Search { func, order: &order, aliases: Aliases::new(func), events: SecondaryMap::new() };
    for &block in order.blocks() {
        search.events[block] = func.insts(block).filter(|&inst| is_event(func, inst)).collect();
    }
    let mut dead = Vec::new();
    for &block in order.blocks() {
        for (position, &write) in search.events[block].iter().enumerate() {
            if written(func, write).is_some_and(|location| search.is_dead(&location, block, position + 1)) {
                dead.push(write);
            }
        }
    }
    log.add("stores", dead.len());
    dead.into_iter().for_each(|write| _ = edit::delete(func, write));
}

/// Whether `inst` may touch memory that the module can name, or may not go on.
pub(super) fn is_event(func: &Function, inst: Inst) -> bool {
    !func[inst].op.is_pure() && {
        let effects = func.memory_effects(inst);
        !(effects.args | effects.other).is_empty() || !func.always_continues(inst)
    }
}

/// Whether a call that does not return may come back through an earlier one, as after `setjmp`.
pub(super) fn may_be_reentered(func: &Function) -> bool {
    func.all_insts().any(|inst| func[inst].op.is_call() && func.call_attrs(inst).contains(Attr::RETURNS_TWICE))
}

/// The `alloca` that `pointer` plainly points into.
pub(super) fn slot_of(func: &Function, pointer: Value) -> Option<Inst> {
    let base = |&address: &Value| (func[address].op == Op::Gep).then(|| func.operand(address, 0));
    std::iter::successors(Some(pointer), base).take(MAX_ADDRESS_DEPTH).find(|&it| func[it].op == Op::Alloca)
}

/// The bytes that `inst` is sure to write, if it has no other effect.
fn written(func: &Function, inst: Inst) -> Option<Location> {
    if func[inst].op == Op::Store {
        return Some(Location::of(func, inst)).filter(|it| func[inst].is_simple_access() && it.size.is_some());
    }
    match (func[inst].op, func.builtin(inst)?, func.call_args(inst)) {
        (Op::Call, Builtin::Memset | Builtin::Memcpy | Builtin::Memmove, &[pointer, _, length, volatile]) => {
            let size = func.as_int(length)?.to_u64();
            (size.is_some() && func.as_int(volatile)?.is_zero()).then(|| Location {
                pointer,
                size,
                tags: Tags::default(),
            })
        }
        _ => None,
    }
}

struct Search<'a> {
    func: &'a Function,
    order: &'a Order,
    aliases: Aliases<'a>,
    events: SecondaryMap<Block, SmallVec<[Inst; 4]>>,
}

impl Search<'_> {
    /// Whether nothing sees `location` from the event at `position` in `block` on.
    fn is_dead(&self, location: &Location, block: Block, position: usize) -> bool {
        let (func, slot) = (self.func, slot_of(self.func, location.pointer));
        let mut reached: SmallVec<[(Block, usize); 8]> = smallvec![(block, position)];
        let (mut next, mut steps) = (0, 0);
        'paths: while let Some(&(block, position)) = reached.get(next) {
            next += 1;
            for &inst in &self.events[block][position..] {
                steps += 1;
                if slot.is_some_and(|slot| self.ends_life(inst, slot)) {
                    continue 'paths;
                }
                // Once control has left the function, only its stack is out of sight.
                let may_leave = !func.always_continues(inst) && func[inst].op != Op::Unreachable;
                if steps > MAX_STEPS || may_leave && slot.is_none() || self.aliases.may_read(inst, location) {
                    return false;
                } else if written(func, inst).is_some_and(|later| self.covers(&later, location)) {
                    continue 'paths;
                }
            }
            for &succ in func.succs(block) {
                steps += 1;
                if steps > MAX_STEPS || self.order.is_back_edge(block, succ) {
                    return false;
                } else if !reached.contains(&(succ, 0)) {
                    reached.push((succ, 0));
                }
            }
        }
        true
    }

    fn ends_life(&self, inst: Inst, slot: Inst) -> bool {
        self.func.builtin(inst) == Some(Builtin::LifetimeEnd) && self.func.call_args(inst).last() == Some(&slot)
    }

    fn covers(&self, later: &Location, earlier: &Location) -> bool {
        let span = |location: &Location| {
            let address = self.aliases.address(location.pointer);
            let start = i128::from(address.offset);
            (address.base, start, start + i128::from(location.size.unwrap_or(0)))
        };
        let ((outer, from, to), (inner, start, end)) = (span(later), span(earlier));
        outer == inner && from <= start && end <= to || self.aliases.alias(later, earlier) == Alias::Must
    }
}
