//! Loads that a constant may replace, though no one write has stored it.

use rustc_hash::FxHashMap;

use super::contents::{Contents, MemoryReader, Read};
use crate::analysis::alias::{Location, global_and_offset};
use crate::analysis::contents::Pieces;
use crate::analysis::memory::State;
use crate::ir::{Constant, Function, Inst, IntPred, Op, Type, Value};
use crate::semantics::load_constant;

/// The pointers that are compared with the address of a constant, each with one such compare.
pub struct ComparedPointers(FxHashMap<Value, Inst>);

impl ComparedPointers {
    pub fn new(func: &Function) -> Self {
        let is_fixed = |&address: &Value| {
            let global = func.as_constant(address).and_then(|it| global_and_offset(&func.ctx, it));
            global.is_some_and(|(global, _)| func.ctx.globals[global].fixed_contents().is_some())
        };
        let uses = func.constants().filter(is_fixed).flat_map(|address| func.uses(address));
        let compares = uses.filter(|used| matches!(func[used.user].op, Op::ICmp(pred) if pred.is_equality()));
        ComparedPointers(compares.map(|used| (func.operand(used.user, 1 - used.index), used.user)).collect())
    }
}

impl MemoryReader<'_, '_, '_> {
    /// A constant that may replace `read`, which has found `contents` in the state `start`. It may
    /// be more defined than what is there.
    pub fn choose_constant(
        &mut self,
        compared: &ComparedPointers,
        read: &Read,
        start: State,
        contents: &Contents,
    ) -> Option<Constant> {
        let (func, states) = (self.env.func, self.states);
        let clobber = match contents {
            Contents::Unknown(found, state) if found.location == read.location => *state,
            Contents::Known { origins, val, .. }
                if self.env.is_constant(val.sharp) || !matches!(origins[..], [it] if func[it].op == Op::Const) =>
            {
                return None;
            }
            // Nothing came of looking past a `memcpy`, or the stored constant has `undef` in it.
            _ => states.ssa.clobber(states.aliases, start, &read.location),
        };
        self.assembled(&read.location, read.ty, clobber)
            .or_else(|| self.at_known_address(compared, &read.location, read.ty))
    }

    /// What fresh memory or several writes hold. `state` is the clobber.
    fn assembled(&mut self, location: &Location, ty: Type, state: State) -> Option<Constant> {
        let (func, env) = (self.env.func, &mut *self.env);
        let pieces = Pieces::find(self.states.ssa, self.states.aliases, state, location)?;
        pieces.constant(func, ty, |value| {
            let class = env.value(self.at, value).sharp;
            func.as_constant(value).or_else(|| env.graph.constant_of(class)).cloned()
        })
    }

    /// What a load finds if a branch has shown that its pointer, such as one to a table of virtual
    /// functions, has the address of a constant. Whatever its provenance, these are the bytes there.
    fn at_known_address(&mut self, compared: &ComparedPointers, location: &Location, ty: Type) -> Option<Constant> {
        let (func, address) = (self.env.func, self.states.aliases.address(location.pointer));
        let compare = *compared.0.get(&address.base)?;
        if self.env.bindings.get(compare).is_none() || !self.env.dom.dominates(func.block_of(compare)?, self.at) {
            return None;
        }
        let answer = self.env.value(self.at, compare).sharp;
        let is_equal = self.env.graph.int_of(answer)?.is_one() == (func[compare].op == Op::ICmp(IntPred::Eq));
        let other = func.operands(compare).iter().find(|&&side| side != address.base).filter(|_| is_equal)?;
        let (global, start) = global_and_offset(&func.ctx, func.as_constant(*other)?)?;
        let (whole, contents) = func.ctx.globals[global].fixed_contents()?;
        load_constant(&func.ctx, whole, contents, start.checked_add(address.offset)?.try_into().ok()?, ty)
    }
}
