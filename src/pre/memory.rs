//! Whether a load reads the same in two places, and what it reads. No write moves, so memory SSA stays true throughout.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::expr::Expr;
use super::flow::Point;
use super::sum::Sum;
use crate::analysis::alias::{Aliases, Findings, Location, Root};
use crate::analysis::contents::{Length, Pieces, Write};
use crate::analysis::dom::DomTree;
use crate::analysis::loops::Loops;
use crate::analysis::memory::{MemorySsa, State};
use crate::ir::{Function, Inst, Op, Type, Value};

/// A base with more writes than this is supposed to have one of every kind.
const MAX_WRITES: usize = 32;

pub struct Memory {
    pub ssa: MemorySsa,
    /// What alias analysis has found. It cannot hold on to the function, which changes between questions.
    findings: Option<Box<Findings>>,
    /// The offset and length of the writes from each base. They only spare searches that cannot succeed.
    writes: FxHashMap<Root, SmallVec<[(i64, Length); 2]>>,
    has_chosen_stores: bool,
}

impl Memory {
    pub fn new(func: &Function, dom: &DomTree) -> Memory {
        Memory {
            ssa: MemorySsa::new(func, dom),
            findings: None,
            writes: FxHashMap::default(),
            has_chosen_stores: false,
        }
    }

    /// To be told of each instruction.
    pub fn note(&mut self, func: &Function, loops: &Loops, inst: Inst) {
        let Some(write) = Write::of(func, inst).filter(|_| func[inst].op != Op::Load) else { return };
        let ((root, offset), origin) =
            self.with_aliases(func, |_, it| (it.anchor(write.pointer), it.origin(write.pointer)));
        let writes = self.writes.entry(root).or_default();
        if writes.len() < MAX_WRITES {
            writes.push((offset, write.length));
        }
        let is_join = || func.block_of(origin).is_some_and(|block| loops.headed_by(block).is_none());
        self.has_chosen_stores |= func[origin].op == Op::Select || func[origin].op == Op::Phi && is_join();
    }

    /// Whether some store goes through a `select` or a phi of pointers.
    pub fn has_chosen_stores(&self) -> bool {
        self.has_chosen_stores
    }

    /// Whether the load `expr` may find what no store of its own type has put there.
    pub fn may_find_pieces(&mut self, func: &Function, expr: &Expr) -> bool {
        let (location, ty) = (location_of(func, expr), func[expr.inst].ty);
        let ((root, own), starts_known) = self.with_aliases(func, |_, aliases| {
            let is_fresh = aliases.local_of(location.pointer).is_some_and(|it| func.fresh_memory(it).is_some());
            let is_fixed = aliases.global_of(location.pointer).is_some() && aliases.is_constant(&location);
            (aliases.anchor(location.pointer), is_fresh || is_fixed)
        });
        let size = |ty: Type| func.ctx.store_size(ty).map_or(0, |size| size as i64);
        let overlaps_oddly = |&(offset, length): &(i64, Length)| match length {
            Length::Of(stored) => {
                let distance = own.wrapping_sub(offset);
                (distance, stored) != (0, ty) && -size(ty) < distance && distance < size(stored)
            }
            Length::Bytes(_) => true,
        };
        let writes = self.writes.get(&root).map_or(&[][..], |writes| writes);
        starts_known || writes.len() == MAX_WRITES || writes.iter().any(overlaps_oddly)
    }

    /// The writes that the load `expr` would read in `state`.
    pub fn pieces(&mut self, func: &Function, expr: &Expr, state: State) -> Option<Pieces> {
        let location = Some(location_of(func, expr)).filter(|_| self.may_find_pieces(func, expr))?;
        self.with_aliases(func, |ssa, aliases| {
            Pieces::find(ssa, aliases, ssa.clobber(aliases, state, &location), &location)
        })
    }

    pub fn sum(&mut self, func: &Function, pointer: Value) -> Sum {
        self.with_aliases(func, |_, aliases| Sum::of(func, aliases, pointer))
    }

    pub fn with_aliases<T>(&mut self, func: &Function, ask: impl FnOnce(&MemorySsa, &Aliases) -> T) -> T {
        let aliases = Aliases::resume(func, self.findings.take().unwrap_or_default());
        let answer = ask(&self.ssa, &aliases);
        self.findings = Some(aliases.suspend());
        answer
    }

    /// The state just after `inst`, a load, a store or a phi, which now stands at `point`.
    pub fn state_after(&self, inst: Inst, point: Point) -> State {
        match point.index {
            0 => self.ssa.at_start(point.block),
            Point::ADDED => self.ssa.at_end(point.block),
            _ => self.ssa.after(inst),
        }
    }

    /// Whether `expr` has the same value in the state `late` as in `early`, which dominates it.
    pub fn is_unchanged(&mut self, func: &Function, expr: &Expr, early: State, late: State) -> bool {
        // States are numbered in an order that puts dominators first.
        if !expr.is_load(func) || late <= early {
            return true;
        }
        let location = location_of(func, expr);
        self.with_aliases(func, |ssa, aliases| ssa.clobber(aliases, late, &location)) <= early
    }
}

fn location_of(func: &Function, load: &Expr) -> Location {
    Location { pointer: load.operands[0], tags: load.tags, ..Location::of(func, load.inst) }
}
