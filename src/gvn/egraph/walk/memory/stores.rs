//! Stores of what is already there, or may be.
//!
//! Type-based metadata is of no use here: a store of another type may well have changed the bytes.

use super::contents::{Contents, MemoryReader, Read};
use super::precedes;
use crate::analysis::alias::{Location, Tags};
use crate::analysis::memory::{Def, State};
use crate::gvn::egraph::graph::{Head, Node};
use crate::gvn::egraph::walk::conditions::on_edge;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::findings::Finding;
use crate::gvn::egraph::walk::{Val, Why};
use crate::ir::{Block, Function, Inst, MdKind, Op, Value};

/// How many stores of one value in a row a load looks past.
const MAX_EQUAL_STORES: usize = 4;
/// How many users of a store's pointer are searched for a load that a branch has tested.
const MAX_USERS: usize = 8;
/// A join with more edges is not asked about edge by edge.
const MAX_EDGES: usize = 4;

/// Whether `store` leaves memory exactly as it was. If it stores a value that is equal to the one
/// there unless poison, or a constant that a branch has found there, that is only noted.
pub fn is_idle(mut reader: MemoryReader, store: Inst, stored: Val, address: Val) -> bool {
    let (func, ssa) = (reader.env.func, reader.states.ssa);
    let value = func.operand(store, 0);
    let location = Location { tags: Tags::default(), ..Location::of(func, store) };
    let read = Read { location, address, ty: func[value].ty };
    // A store also says what type the bytes have from now on.
    let tag = |inst: Inst| func[inst].attachment(MdKind::TBAA);
    let contents = reader.contents(read, ssa.before(store));
    if puts_back(&mut reader, store, read, &contents) {
        return true;
    }
    match contents {
        Contents::Known { val, origins, why: Why::Written(write) } if func[origins[0]].ty == read.ty => {
            let is_alike = func[write].access().is_none_or(|it| it.is_simple())
                && func[write].identity() == func[store].identity();
            if !is_alike || tag(write).is_some() && tag(write) != tag(store) {
                return false;
            }
            let (env, there) = (reader.env, origins[0]);
            let is_same_constant = func.as_int(there).is_some() && env.graph.same(val.plain, stored.sharp);
            if is_same_constant || env.bindings.copies(value).any(|copy| copy == there) {
                return true;
            }
            if env.graph.same(val.plain, stored.plain) || env.graph.same(val.sharp, stored.sharp) {
                env.findings.push(Finding::StoreOfEqual(store, there));
            }
            false
        }
        Contents::Unknown(found, state)
            if found.location == location && holds_constant(&mut reader, store, read, state) =>
        {
            // Its state stays its own, since only this store tells later loads the constant.
            reader.env.findings.push(Finding::RedundantStore(store));
            false
        }
        _ => false,
    }
}

/// Whether `store` writes what was loaded from there, with no write in between. It finds `contents`.
fn puts_back(reader: &mut MemoryReader, store: Inst, read: Read, contents: &Contents) -> bool {
    let (func, ssa) = (reader.env.func, reader.states.ssa);
    let is_twin = |&load: &Value| {
        func[load].op == Op::Load
            && func[load].is_simple_access()
            && func[load].attachment(MdKind::TBAA) == func[store].attachment(MdKind::TBAA)
    };
    let Some(load) = reader.env.bindings.copies(func.operand(store, 0)).filter(is_twin).last() else { return false };
    let (source, graph) = (reader.env.value(reader.at, func.operand(load, 0)), &reader.env.graph);
    if !graph.same(source.plain, read.address.plain) && !graph.same(source.sharp, read.address.sharp) {
        return false;
    }
    ssa.before(load) == ssa.before(store)
        || match (reader.contents(read, ssa.before(load)), contents) {
            (Contents::Unknown(then, earlier), Contents::Unknown(now, state)) => {
                earlier == *state && then.location == read.location && now.location == read.location
            }
            // A copy in between may have brought other bytes of the same write.
            (Contents::Known { why: then @ Why::Written(_), val: old, .. }, Contents::Known { why, val, .. }) => {
                then == *why && reader.env.graph.same(old.plain, val.plain)
            }
            _ => false,
        }
}

/// Whether `store` writes a constant that is there already: a branch has found it there, or each edge
/// into a join brings it. `state` is the clobber of `read`.
fn holds_constant(reader: &mut MemoryReader, store: Inst, read: Read, state: State) -> bool {
    let (func, states) = (reader.env.func, reader.states);
    if func.as_int(func.operand(store, 0)).is_none() {
        return false;
    }
    let is_here = |env: &Env, load: Inst| precedes(env, load, store);
    if was_tested(reader, store, state, is_here) {
        return true;
    }
    let Def::Phi(join) = states.ssa.def(state) else { return false };
    if reader.env.loops.headed_by(join).is_some() || func.preds(join).len() > MAX_EDGES {
        return false;
    }
    let preds = reader.env.live_preds(join);
    let brings_it = |pred: Block| {
        on_edge(reader.env, pred, join, |env| {
            let mut reader = MemoryReader { env, states, at: pred };
            let is_there = |env: &Env, load: Inst| func.block_of(load).is_some_and(|it| env.dom.dominates(it, pred));
            match reader.contents(read, states.ssa.at_end(pred)) {
                Contents::Known { why: Why::Written(write), .. } => repeats(func, write, store),
                Contents::Unknown(found, state) if found.location == read.location => {
                    was_tested(&mut reader, store, state, is_there)
                }
                _ => false,
            }
        })
    };
    preds.into_iter().all(brings_it)
}

/// Whether the two store the same value through the same pointer, in the same way.
fn repeats(func: &Function, earlier: Inst, store: Inst) -> bool {
    func[earlier].is_simple_access()
        && func.operands(earlier) == func.operands(store)
        && func[earlier].attachment(MdKind::TBAA) == func[store].attachment(MdKind::TBAA)
}

/// Whether a load that `has_run` since `state` is known to have found what `store` writes.
fn was_tested(reader: &mut MemoryReader, store: Inst, state: State, has_run: impl Fn(&Env, Inst) -> bool) -> bool {
    let func = reader.env.func;
    let &[value, pointer] = func.operands(store) else { return false };
    func.users(pointer).take(MAX_USERS).any(|load| {
        let is_twin = func[load].op == Op::Load
            && func[load].is_simple_access()
            && func[load].ty == func[value].ty
            && (func[load].is_bare() || func[load].attachment(MdKind::NOUNDEF).is_some())
            && func[load].attachment(MdKind::TBAA) == func[store].attachment(MdKind::TBAA);
        // States are numbered in an order that puts dominators first.
        is_twin && has_run(reader.env, load) && state <= reader.states.ssa.before(load) && {
            let found = reader.env.value(reader.at, load).sharp;
            // The class of a forwarded load may have been tested through a value that is less poisonous.
            matches!(reader.env.bindings[load].why, Why::Unchanged(_))
                && reader.env.graph.int_of(found) == func.as_int(value)
        }
    })
}

/// What `load` finds, if the store that made `state` may hit its bytes, but writes what they hold.
/// Both are aligned to their size, so it hits all of them or none.
pub fn past_equal_stores(reader: &mut MemoryReader, load: Inst, read: Read, mut state: State) -> Option<Contents> {
    let (func, ssa) = (reader.env.func, reader.states.ssa);
    let size = read.location.size.filter(|size| size.is_power_of_two())?;
    let is_aligned = |access: Inst| {
        func[access].is_simple_access()
            && func[access].access().and_then(|it| it.align_log2).is_some_and(|it| 1 << it >= size)
    };
    let mut stored: Option<Value> = None;
    for _ in 0..MAX_EQUAL_STORES {
        let Def::Write(store) = ssa.def(state) else { return None };
        let (Op::Store, &[value, pointer]) = (func[store].op, func.operands(store)) else { return None };
        let value = reader.env.bindings.source(value);
        // Otherwise it cannot have come from this cell, nor gone to it.
        let has_another_use = func[value].op == Op::Load || !func.has_one_use(value);
        let is_alike = func[value].ty == read.ty && func[pointer].ty == func[read.location.pointer].ty;
        if !is_alike
            || !has_another_use
            || !is_aligned(store)
            || !is_aligned(load)
            || *stored.get_or_insert(value) != value
        {
            return None;
        }
        let contents = reader.contents(read, ssa.before(store));
        match contents {
            Contents::Known { ref origins, why: Why::Written(_), .. } => {
                return (reader.env.bindings.source(origins[0]) == value).then_some(contents);
            }
            Contents::Unknown(found, earlier) if found.location == read.location => {
                if was_loaded(reader.env, value, &read, earlier) {
                    return Some(contents);
                }
                state = earlier;
            }
            _ => return None,
        }
    }
    None
}

/// Whether `value` is just what `read` finds in `state`.
fn was_loaded(env: &Env, value: Value, read: &Read, state: State) -> bool {
    let func = env.func;
    func[value].op == Op::Load && func[value].is_simple_access() && func[value].is_bare() && {
        let node = env.graph.existing(Node::new(Head::Load(state), read.ty, &[read.address.plain]));
        let binding = &env.bindings[value];
        binding.why == Why::Unchanged(state) && node.is_some_and(|node| env.graph.same(node, binding.val.plain))
    }
}
