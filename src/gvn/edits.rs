//! Changes that are decided but not yet made.
//!
//! A numbering speaks of the function as it was numbered. So the function keeps its operands and
//! flags until every decision is taken, and the poison test reads both it and these edits.

use cranelift_entity::{EntitySet, SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;

use crate::ir::{Function, Inst, Use, Value};

#[derive(Default)]
pub struct Edits {
    replacements: SecondaryMap<Inst, PackedOption<Value>>,
    /// The replaced instructions, in the order of the decisions.
    pub replaced: Vec<Inst>,
    substitutions: FxHashMap<Use, Value>,
    substituted: EntitySet<Inst>,
    weakenings: Vec<Weakening>,
    /// Instructions that an earlier decision needs to go on computing what they do, even where
    /// they used to be poison.
    relied_on: EntitySet<Inst>,
}

/// What must be given up so that one value may stand in for another.
#[derive(Debug, Default)]
pub struct Price {
    pub weakenings: Vec<Weakening>,
    pub(super) relied_on: Vec<Inst>,
}

/// `inst` keeps only the promises that `twin` makes too; with no twin, none that can poison it.
#[derive(Clone, Copy, Debug)]
pub struct Weakening {
    pub inst: Inst,
    pub twin: Option<Inst>,
}

impl Edits {
    pub fn replacement(&self, value: Value) -> Option<Value> {
        self.replacements[value].expand()
    }

    /// What will stand where `value` does.
    pub fn resolve(&self, value: Value) -> Value {
        self.replacement(value).unwrap_or(value)
    }

    /// What this operand will be.
    pub fn operand(&self, func: &Function, user: Inst, index: usize) -> Value {
        let substitute = self.has_substitution(user).then(|| self.substitutions.get(&Use { user, index })).flatten();
        self.resolve(substitute.copied().unwrap_or_else(|| func.operand(user, index)))
    }

    pub fn has_substitution(&self, inst: Inst) -> bool {
        self.substituted.contains(inst)
    }

    pub fn is_relied_on(&self, inst: Inst) -> bool {
        self.relied_on.contains(inst)
    }

    /// `by` must be a value that stays.
    pub fn replace(&mut self, inst: Inst, by: Value) {
        self.replacements[inst] = by.into();
        self.replaced.push(inst);
    }

    pub fn substitute(&mut self, used: Use, by: Value) {
        self.substitutions.insert(used, by);
        self.substituted.insert(used.user);
    }

    pub fn pay(&mut self, price: Price) {
        self.weakenings.extend(price.weakenings);
        for inst in price.relied_on {
            self.relied_on.insert(inst);
        }
    }

    /// Makes the changes. The replaced instructions are left in place, unused.
    pub fn apply(&self, func: &mut Function, substituted: impl Iterator<Item = Use>) {
        for weakening in &self.weakenings {
            weakening.apply(func);
        }
        for used in substituted {
            func.set_operand(used.user, used.index, self.operand(func, used.user, used.index));
        }
        for &inst in &self.replaced {
            func.replace_uses(inst, self.resolve(inst));
        }
    }
}

impl Weakening {
    pub fn apply(self, func: &mut Function) {
        let twin = self.twin.map(|twin| func[twin].clone());
        func[self.inst].keep_shared_promises(twin.as_ref());
    }
}
