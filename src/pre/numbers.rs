//! A numbering that stays true while code moves.
//!
//! A strategy's numbering speaks of the function before elimination, and part of it rests on flags
//! that elimination may drop. This one takes over the classes that rest on no flag. The other
//! values, and those made later, are numbered by operator and operands. An expression that is not
//! in the function is looked up the same way, and then through the strategy's algebra.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::sum::{Extension, Sum};
use crate::analysis::alias::Root;
use crate::gvn::{Algebra, Class, Numbering};
use crate::ir::{Constant, Detail, Function, GlobalId, Inst, Op, Type, Value, table};
use crate::semantics;

/// The values whose class may stop being true when flags are dropped beneath them, or when they
/// move above the branch that told what an operand is.
pub struct Doubts {
    /// Values that may give way to one with other bits where they are poison, each with a user.
    uses: Vec<(Inst, Inst)>,
}

impl Doubts {
    /// To be taken before elimination, which forgets who used what it replaces.
    pub fn new(func: &Function, numbering: &Numbering) -> Doubts {
        let sharpened = numbering.sharper.iter().filter(|(_, class)| class.is_some()).map(|(inst, _)| inst);
        let uses = |inst| func.users(inst).map(move |user| (inst, user));
        Doubts { uses: sharpened.chain(numbering.leaning.iter()).flat_map(uses).collect() }
    }

    /// The values in doubt after elimination, with all that is computed from them.
    fn spread(self, func: &Function, numbering: &Numbering) -> EntitySet<Inst> {
        // The users that elimination has given another operand.
        let orphans = self.uses.into_iter().filter(|&(inst, _)| !func.is_used(inst)).map(|(_, user)| user);
        let changed = orphans.chain(numbering.known_uses.iter().map(|(used, _)| used.user));
        let mut work: Vec<Inst> = changed.filter(|&user| passes_doubt(func, user)).collect();
        let mut doubted = EntitySet::new();
        work.extend(numbering.leaning.iter().chain(numbering.origins.keys().copied()));
        while let Some(inst) = work.pop() {
            if doubted.insert(inst) {
                work.extend(func.users(inst).filter(|&user| passes_doubt(func, user)));
            }
        }
        doubted
    }
}

/// Whether the class of `user` may rest on those of its operands.
fn passes_doubt(func: &Function, user: Inst) -> bool {
    func[user].ty != Type::Void && (!func[user].op.is_call() || func.is_repeatable_call(user))
}

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Operation(Op, Type, Detail, SmallVec<[Class; 4]>),
    /// The root of a [`Sum`].
    Global(GlobalId),
    /// The memory at a [`Sum`], read as a type.
    Cell(Class, SmallVec<[(Class, Extension, i64); 2]>, i64, Type),
}

pub struct Numbers<'a> {
    /// What the poison test reads.
    pub numbering: Numbering,
    strategy: &'a Numbering,
    algebra: Option<&'a mut dyn Algebra>,
    doubted: EntitySet<Inst>,
    /// The strategy's class for each of ours, and the reverse.
    theirs: PrimaryMap<Class, PackedOption<Class>>,
    ours: SecondaryMap<Class, PackedOption<Class>>,
    table: FxHashMap<Key, Class>,
}

/// What is known of an expression.
pub enum Found {
    Constant(Constant),
    Class(Class),
    Nothing,
}

impl<'a> Numbers<'a> {
    pub fn new(func: &Function, strategy: &'a Numbering, doubts: Doubts, algebra: Option<&'a mut dyn Algebra>) -> Self {
        let capacity = func.value_capacity();
        let (classes, live_blocks) = (func.value_table(), strategy.live_blocks.clone());
        Numbers {
            numbering: Numbering { classes, live_blocks, ..Numbering::default() },
            strategy,
            algebra,
            doubted: doubts.spread(func, strategy),
            theirs: PrimaryMap::with_capacity(capacity),
            ours: table(capacity),
            table: FxHashMap::with_capacity_and_hasher(capacity / 2, Default::default()),
        }
    }

    pub fn of(&mut self, value: Value) -> Class {
        self.numbering.class(value).unwrap_or_else(|| {
            let class = self.import(self.trusted_class(value));
            self.set(value, class);
            class
        })
    }

    /// Whether neither the strategy nor this numbering has met `value`.
    pub fn is_unnumbered(&self, value: Value) -> bool {
        self.numbering.class(value).is_none() && self.strategy.class(value).is_none()
    }

    pub fn set(&mut self, value: Value, class: Class) {
        self.numbering.classes[value] = class.into();
    }

    /// Numbers the operation `inst` by the operands that it has now.
    pub fn number(&mut self, func: &Function, inst: Inst) -> Class {
        let key = self.key(func, inst, func.operands(inst));
        let class = self.table.get(&key).copied().unwrap_or_else(|| {
            // The strategy's class holds only for the first operands that `inst` is numbered with.
            let class = self.import(self.trusted_class(inst).filter(|_| self.numbering.class(inst).is_none()));
            self.table.insert(key, class);
            class
        });
        self.set(inst, class);
        class
    }

    /// The number under which the accesses of one cell of memory are filed. No value has it.
    pub fn cell(&mut self, sum: &Sum, ty: Type) -> Class {
        let mut terms: SmallVec<[_; 2]> =
            sum.terms.iter().map(|it| (self.of(it.index), it.extension, it.scale)).collect();
        terms.sort_unstable();
        terms.dedup_by(|later, earlier| {
            let is_like = (later.0, later.1) == (earlier.0, earlier.1);
            earlier.2 = earlier.2.wrapping_add(if is_like { later.2 } else { 0 });
            is_like
        });
        terms.retain(|term| term.2 != 0);
        let root = match sum.root {
            Root::Value(root) => self.of(root),
            Root::Global(global) => self.own_class(Key::Global(global)),
        };
        self.own_class(Key::Cell(root, terms, sum.offset, ty))
    }

    fn own_class(&mut self, key: Key) -> Class {
        *self.table.entry(key).or_insert_with(|| self.theirs.push(None.into()))
    }

    /// What the operation of `inst` would give on other operands.
    pub fn find(&mut self, func: &Function, inst: Inst, operands: &[Value]) -> Found {
        let data = &func[inst];
        let constants: Option<SmallVec<[_; 4]>> = operands
            .iter()
            .map(|&it| Some((func[it].ty, func.as_constant(it).filter(|it| !it.has_undef())?)))
            .collect();
        let fold = |constants: SmallVec<_>| semantics::fold(&func.ctx, data.op, data.ty, &data.detail, &constants);
        if let Some(constant) = constants.filter(|_| data.op.is_pure()).and_then(fold) {
            return Found::Constant(constant);
        }
        let key = self.key(func, inst, operands);
        let class = self.table.get(&key).copied().or_else(|| {
            let classes: Option<SmallVec<[Class; 4]>> =
                operands.iter().map(|&operand| self.theirs[self.numbering.class(operand)?].expand()).collect();
            let class = self.algebra.as_mut().filter(|_| data.op.is_pure())?.class_of(data, &classes?)?;
            let class = self.import(Some(class));
            self.table.insert(key, class);
            Some(class)
        });
        let constant = |class: Class| self.algebra.as_ref()?.constant(self.theirs[class].expand()?);
        class.map_or(Found::Nothing, |class| constant(class).map_or(Found::Class(class), Found::Constant))
    }

    /// A constant may be newer than the strategy's numbering.
    fn of_operand(&mut self, func: &Function, value: Value) -> Class {
        if self.numbering.class(value).is_none()
            && self.strategy.class(value).is_none()
            && let Some(constant) = func.as_constant(value).filter(|it| !it.has_undef() && !it.may_be_poison())
        {
            let theirs = self.algebra.as_mut().map(|algebra| algebra.class_of_constant(func[value].ty, constant));
            let class = self.import(theirs);
            self.set(value, class);
        }
        self.of(value)
    }

    fn trusted_class(&self, value: Value) -> Option<Class> {
        self.strategy.class(value).filter(|_| !self.doubted.contains(value))
    }

    /// Our class for one of the strategy's, or else a new one.
    fn import(&mut self, theirs: Option<Class>) -> Class {
        let known = theirs.and_then(|theirs| self.ours[theirs].expand());
        let class = known.unwrap_or_else(|| self.theirs.push(theirs.into()));
        if let Some(theirs) = theirs {
            self.ours[theirs] = class.into();
        }
        class
    }

    fn key(&mut self, func: &Function, inst: Inst, operands: &[Value]) -> Key {
        let data = &func[inst];
        let (mut op, mut classes) = (data.op, SmallVec::<[_; 4]>::new());
        operands.iter().for_each(|&operand| classes.push(self.of_operand(func, operand)));
        if let Some(commuted) = op.commuted().filter(|_| classes[0] > classes[1]) {
            op = commuted;
            classes.swap(0, 1);
        }
        let detail = if matches!(data.op, Op::Intrinsic(_)) { Detail::None } else { data.detail.clone() };
        Key::Operation(op, data.ty, detail, classes)
    }
}
