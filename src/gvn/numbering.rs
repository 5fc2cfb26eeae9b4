//! What every strategy yields.
//!
//! A class stands for some bits. A value *belongs* to a class if it has those bits whenever it is
//! not poison. So two members agree unless one is poison, and whether one may replace the other is
//! a further question, which the eliminator asks.

use cranelift_entity::{EntitySet, SecondaryMap, entity_impl, packed_option::PackedOption};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::ir::{Block, Constant, Inst, Type, Use, Value, ValueData};

/// Numbers should be small, as they index tables.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Class(u32);
entity_impl!(Class, "c");

#[derive(Clone, Default)]
pub struct Numbering {
    /// The plain class of each argument, constant and reachable instruction. These are a partition.
    pub classes: SecondaryMap<Value, PackedOption<Class>>,
    /// The sharp class of an instruction, which rests on its flags or on the branches above it. It
    /// merges nothing: the other members of its plain class need not belong to it.
    pub sharper: SecondaryMap<Inst, PackedOption<Class>>,
    /// The classes that are constants. `undef` and `poison` have no place here.
    pub constants: FxHashMap<Class, (Type, Constant)>,
    /// Instructions whose place in the partition rests on a flag or a promise beneath them, and
    /// not on their operands' plain classes alone.
    pub leaning: EntitySet<Inst>,
    /// For a load: the stored values, or earlier loads, one of which it is sure to be a copy of. It
    /// is poison whenever that one is.
    pub origins: FxHashMap<Inst, SmallVec<[Value; 2]>>,
    /// Operands that have a known value where they are read, because of a branch.
    pub known_uses: Vec<(Use, Known)>,
    /// Stores that leave memory as it was, or only more poisonous.
    pub redundant_stores: Vec<Inst>,
    /// The blocks that may run.
    pub live_blocks: EntitySet<Block>,
    /// The edges out of live blocks that are never taken.
    pub dead_edges: FxHashSet<(Block, Block)>,
}

#[derive(Clone, Debug)]
pub enum Known {
    Constant(Constant),
    /// A value that dominates the use and is not poison there.
    Value(Value),
}

/// Numbers expressions that are not in the function, such as those translated through a phi.
pub trait Algebra {
    /// The class of the pure operation `shape` on operands of these classes. It may be a class
    /// that no value is in; `None` if the strategy has nothing to say.
    fn class_of(&mut self, shape: &ValueData, operands: &[Class]) -> Option<Class>;

    /// The class of a constant without `undef` or poison in it.
    fn class_of_constant(&mut self, ty: Type, constant: &Constant) -> Class;

    fn constant(&self, class: Class) -> Option<Constant>;
}

impl Numbering {
    pub fn class(&self, value: Value) -> Option<Class> {
        self.classes[value].expand()
    }

    /// The one or two classes that `value` belongs to, the sharper first.
    pub fn classes_of(&self, value: Value) -> impl Iterator<Item = Class> + use<> {
        self.sharper[value].expand().into_iter().chain(self.class(value))
    }

    /// Whether the two agree wherever one dominates the other and neither is poison.
    pub fn equal(&self, a: Value, b: Value) -> bool {
        a == b || self.classes_of(a).any(|class| self.classes_of(b).any(|other| class == other))
    }

    pub fn constant(&self, value: Value) -> Option<&Constant> {
        self.classes_of(value).find_map(|class| Some(&self.constants.get(&class)?.1))
    }

    /// How many classes have a member.
    pub fn class_count(&self) -> usize {
        let mut seen = EntitySet::new();
        self.classes.values().filter_map(|class| class.expand()).filter(|&class| seen.insert(class)).count()
    }

    pub fn is_live_edge(&self, from: Block, to: Block) -> bool {
        self.live_blocks.contains(from) && !self.dead_edges.contains(&(from, to))
    }
}
