//! Keeps a cell of memory in a register while a loop runs, and stores it once on the way out.
//!
//! `pre` has already carried the loads round the loop in a phi, so a cell qualifies if the loop
//! only writes it. No store is added to a path that had none, since another thread could see it.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::analysis::accesses::{is_event, may_be_reentered, slot_of};
use crate::analysis::alias::{Aliases, Findings, Location, Tags};
use crate::analysis::dom::DomTree;
use crate::analysis::loops::{Loop, Loops};
use crate::edit::{self, SplitEdges, Ssa};
use crate::ir::{Block, Function, Inst, MdKind, Op, Value};
use crate::stats::Log;

/// A loop with more blocks, or with more instructions that touch memory, is left alone.
const MAX_SIZE: usize = 128;
/// Each exit gets a store of its own.
const MAX_EXITS: usize = 4;
/// Each cell takes a register.
const MAX_CELLS: usize = 8;

type Stores = SmallVec<[Inst; 2]>;

pub fn run(func: &mut Function, log: &mut Log) {
    let mut dom = DomTree::new(func);
    let loops = dom.loops(func);
    let is_candidate = |inst| {
        let id = func.block_of(inst).and_then(|block| loops.innermost(block));
        id.is_some_and(|id| steady_address(func, loops, id, inst).is_some())
    };
    let mut in_loops = loops.nested_order().iter().filter(|&&block| loops.depth(block) > 0);
    if !in_loops.any(|&block| func.insts(block).any(is_candidate)) || may_be_reentered(func) {
        return;
    }
    let edges = SplitEdges::at_exits(func, &mut dom);
    let loops = dom.loops(func);
    let mut findings = Box::<Findings>::default();
    for id in loops.iter().filter(|&id| loops[id].reducible && loops.blocks(id).len() <= MAX_SIZE) {
        let Some(exits) = exits(func, loops, id) else { continue };
        let aliases = Aliases::resume(func, findings);
        let cells = cells(func, &aliases, &dom, id, &exits);
        findings = aliases.suspend();
        log.add("cells", cells.len());
        cells.iter().for_each(|stores| sink(func, stores, &exits));
    }
    edges.join(func);
}

/// The address of `inst`, if it is a plain store to the same place on every trip, and may move.
fn steady_address(func: &Function, loops: &Loops, id: Loop, inst: Inst) -> Option<Value> {
    let pointer = (func[inst].op == Op::Store && func[inst].is_simple_access()).then(|| func.operand(inst, 1))?;
    let may_sink = func.may_move(inst) && func.ctx.types.allows_new_phis(func[func.operand(inst, 0)].ty);
    (may_sink && func.block_of(pointer).is_none_or(|block| !loops.contains(id, block))).then_some(pointer)
}

/// The blocks that the loop leaves to, if they are few and only it leads there.
fn exits(func: &Function, loops: &Loops, id: Loop) -> Option<SmallVec<[Block; 4]>> {
    let succs = loops.blocks(id).iter().flat_map(|&block| func.succs(block)).copied();
    let exits = edit::distinct(&succs.filter(|&succ| !loops.contains(id, succ)).collect::<Vec<_>>());
    let is_own = |&exit: &Block| {
        func.preds(exit).iter().all(|&pred| loops.contains(id, pred))
            && edit::first_insertion_point(func, exit).is_some()
    };
    ((1..=MAX_EXITS).contains(&exits.len()) && exits.iter().all(is_own)).then_some(exits)
}

/// The stores to each cell that nothing else in the loop touches, and that every run writes.
fn cells(func: &Function, aliases: &Aliases, dom: &DomTree, id: Loop, exits: &[Block]) -> Vec<Stores> {
    let loops = dom.loops(func);
    let insts = loops.blocks(id).iter().flat_map(|&block| func.insts(block));
    let events: Vec<Inst> = insts.filter(|&inst| is_event(func, inst)).take(MAX_SIZE + 1).collect();
    if events.len() > MAX_SIZE {
        return Vec::new();
    }
    let mut cells = IndexMap::<_, Stores, FxBuildHasher>::default();
    for &inst in &events {
        if let Some(pointer) = steady_address(func, loops, id, inst) {
            let kind =
                (func[func.operand(inst, 0)].ty, func[inst].access(), Tags::of(&func[inst]), func[inst].identity());
            cells.entry((pointer, kind)).or_default().push(inst);
        }
    }
    let qualifies = |stores: &Stores| {
        let mut location = Location::of(func, stores[0]);
        location.tags = location.tags.without_scopes();
        let is_on_stack = slot_of(func, location.pointer).is_some();
        let is_apart = |&inst: &Inst| {
            (is_on_stack || func.always_continues(inst))
                && !aliases.may_read(inst, &location)
                && !aliases.may_write(inst, &location)
        };
        let precedes = |store, exit| func.block_of(store).is_some_and(|block| dom.dominates(block, exit));
        exits.iter().all(|&exit| stores.iter().any(|&store| precedes(store, exit)))
            && events.iter().filter(|inst| !stores.contains(inst)).all(is_apart)
    };
    cells.into_values().filter(qualifies).take(MAX_CELLS).collect()
}

/// Of several `stores` in one block, the later comes later.
fn sink(func: &mut Function, stores: &[Inst], exits: &[Block]) {
    let (first, pointer) = (func.operand(stores[0], 0), func.operand(stores[0], 1));
    let mut cell = Ssa::new(func[first].ty, func[first].name);
    for &store in stores {
        cell.define(func.block_of(store).expect("the store is in the loop"), func.operand(store, 0));
    }
    for &exit in exits {
        let value = cell.at_start(func, exit);
        let store = func.create(func[stores[0]].copy(), &[value, pointer], &[]);
        for &other in &stores[1..] {
            let other = func[other].clone();
            func[store].keep_shared_promises(Some(&other));
        }
        func[store].forget_trip();
        func[store].set_attachment(MdKind::ASSIGN_ID, None);
        func.insert_before(edit::first_insertion_point(func, exit).expect("the exit was checked"), store);
    }
    stores.iter().for_each(|&store| func.remove(store));
}
