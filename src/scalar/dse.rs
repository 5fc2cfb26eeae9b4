//! Dead store elimination: a write goes if every path overwrites it, or ends the life of its stack
//! slot, before anything may read it.
//!
//! The search runs forwards and follows no back edge, so an address means the same all the way.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use crate::analysis::accesses::{is_event, may_be_reentered, slot_of};
use crate::analysis::alias::{Alias, Aliases, Location, Tags};
use crate::analysis::dom::DomTree;
use crate::analysis::memory::MemorySsa;
use crate::analysis::order::Order;
use crate::edit;
use crate::ir::{Block, Builtin, Function, Inst, MdKind, Op, Value};
use crate::stats::Log;

/// How many accesses and edges are looked at for one write.
const MAX_STEPS: usize = 48;

pub fn run(func: &mut Function, log: &mut Log) {
    if may_be_reentered(func) {
        return;
    }
    let order = Order::new(func);
    let mut search = Search { func, order: &order, aliases: Aliases::new(func), events: func.block_table() };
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
    let addresses: FxHashSet<Value> = dead.iter().filter_map(|&write| Some(written(func, write)?.pointer)).collect();
    for write in dead {
        edit::delete(func, write);
    }
    let idle = restoring_stores(func, &addresses);
    log.add("stores", idle.len());
    for store in idle {
        edit::delete(func, store);
    }
}

/// The stores through `pointers` that put back what was loaded from there, and that only a dead
/// store had changed.
fn restoring_stores(func: &Function, pointers: &FxHashSet<Value>) -> Vec<Inst> {
    let tag = |access: Inst| func[access].attachment(MdKind::TBAA);
    let puts_back = |&store: &Inst| {
        let (Op::Store, &[load, pointer]) = (func[store].op, func.operands(store)) else { return false };
        pointers.contains(&pointer)
            && (func[load].op, func.operands(load)) == (Op::Load, &[pointer])
            && [load, store].iter().all(|&access| func[access].is_simple_access())
            && tag(load) == tag(store)
    };
    let mut stores: Vec<Inst> =
        if pointers.is_empty() { Vec::new() } else { func.all_insts().filter(puts_back).collect() };
    if !stores.is_empty() {
        let (dom, aliases) = (DomTree::new(func), Aliases::new(func));
        let ssa = MemorySsa::new(func, &dom);
        stores.retain(|&store| {
            // A store of another type may well have changed the bytes.
            let location = Location { tags: Tags::default(), ..Location::of(func, store) };
            // States are numbered in an order that puts dominators first.
            ssa.clobber(&aliases, ssa.before(store), &location) <= ssa.before(func.operand(store, 0))
        });
    }
    stores
}

/// The bytes that `inst` is sure to write, if it has no other effect.
fn written(func: &Function, inst: Inst) -> Option<Location> {
    if func[inst].op == Op::Store {
        return Some(Location::of(func, inst)).filter(|it| func[inst].is_simple_access() && it.size.is_some());
    }
    let [pointer, _, length] = func.bulk_write(inst)?;
    Some(Location { pointer, size: Some(func.as_int(length)?.to_u64()?), tags: Tags::default() })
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
