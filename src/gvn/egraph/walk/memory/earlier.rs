//! Earlier accesses that tell what a load finds, though memory SSA does not show it.
//!
//! The tables are never rewound. They are only hints, and may name what this round has not reached.

use cranelift_entity::SecondaryMap;
use egg::Id;
use smallvec::SmallVec;

use super::contents::Read;
use super::precedes;
use super::states::States;
use crate::analysis::alias::Location;
use crate::analysis::memory::State;
use crate::gvn::Class;
use crate::gvn::egraph::walk::env::Env;
use crate::ir::{Builtin, Inst, MdKind};

/// How many calls of `llvm.invariant.start` are remembered.
const MAX_INVARIANTS: usize = 8;
/// One with more ends than this is ignored.
const MAX_ENDS: usize = 4;

#[derive(Default)]
pub struct Earlier {
    /// By the class of its address: the last load that found something new.
    loads: SecondaryMap<Class, Option<Inst>>,
    /// Likewise the first load or store with `!invariant.group`.
    groups: SecondaryMap<Class, Option<Inst>>,
    /// The calls of `llvm.invariant.start`.
    invariants: SmallVec<[Inst; MAX_INVARIANTS]>,
}

impl Earlier {
    /// An earlier state in which `load` is promised to find the same as it does now.
    pub fn promised_state(&mut self, env: &Env, states: &States, load: Inst, read: &Read) -> Option<State> {
        let promise = self.join_group(env, load, read.address.plain).or_else(|| {
            let holds = |&start: &Inst| covers(env, states, start, &read.location) && lasts_until(env, start, load);
            self.invariants.iter().copied().find(holds)
        });
        promise.map(|inst| states.ssa.after(inst))
    }

    /// All accesses with `!invariant.group` through one pointer load or store the same value. Returns
    /// the first of those above `access`, or else makes it the first.
    pub fn join_group(&mut self, env: &Env, access: Inst, address: Id) -> Option<Inst> {
        env.func[access].attachment(MdKind::INVARIANT_GROUP)?;
        let first = &mut self.groups[env.graph.class(address)];
        let size = |access| Location::of(env.func, access).size;
        let above = first.filter(|&it| is_earlier_access(env, it, access, address) && size(it) == size(access));
        *first = above.or(Some(access));
        above
    }

    pub fn start_invariant(&mut self, start: Inst) {
        if self.invariants.len() < MAX_INVARIANTS && !self.invariants.contains(&start) {
            self.invariants.push(start);
        }
    }

    /// The class of an earlier load of the same bytes, if `load` finds them unchanged since `state`.
    /// Their metadata may have let the two look back to different states.
    pub fn same_load(&mut self, env: &Env, states: &States, load: Inst, read: &Read, state: State) -> Option<Id> {
        let last = &mut self.loads[env.graph.class(read.address.plain)];
        // States are numbered in an order that puts dominators first.
        let same = last.filter(|&it| {
            state <= states.ssa.before(it)
                && env.func[it].ty == read.ty
                && is_earlier_access(env, it, load, read.address.plain)
        });
        *last = same.or(Some(load));
        same.map(|same| env.bindings[same].val.plain)
    }
}

/// Whether `earlier` runs before `later`, and its address is in the class `address`.
fn is_earlier_access(env: &Env, earlier: Inst, later: Inst, address: Id) -> bool {
    let pointer = Location::of(env.func, earlier).pointer;
    precedes(env, earlier, later) && env.bindings.get(pointer).is_some_and(|it| env.graph.same(it.val.plain, address))
}

/// Whether `start` has run before `load`, and no `llvm.invariant.end` of it has run since.
fn lasts_until(env: &Env, start: Inst, load: Inst) -> bool {
    let (func, block) = (env.func, env.func.block_of(load));
    // Otherwise a loop could lead from an end back to the load, and not pass the start.
    let runs_once = block == func.block_of(start) || block.is_some_and(|block| env.loops.depth(block) == 0);
    let ends_later = |(count, end): (usize, Inst)| {
        count < MAX_ENDS && func.builtin(end) == Some(Builtin::Invariant) && runs_once && precedes(env, load, end)
    };
    precedes(env, start, load) && func.users(start).enumerate().all(ends_later)
}

/// Whether a call of `llvm.invariant.start` speaks of all of `location`.
fn covers(env: &Env, states: &States, start: Inst, location: &Location) -> bool {
    let &[size, pointer] = env.func.call_args(start) else { return false };
    let (whole, own) = (states.aliases.address(pointer), states.aliases.address(location.pointer));
    let end = || u64::try_from(own.offset.checked_sub(whole.offset)?).ok()?.checked_add(location.size?);
    // A size of -1 stands for one that is not known.
    let size = env.func.as_int(size).and_then(|size| u64::try_from(size.to_i64()?).ok());
    whole.base == own.base && end().zip(size).is_some_and(|(end, size)| end <= size)
}
