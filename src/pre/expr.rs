//! The operation of an instruction, on operands that may be those of some edge above it.

use smallvec::SmallVec;

use crate::analysis::alias::Tags;
use crate::edit;
use crate::gvn::{Class, Weakening};
use crate::ir::{Function, Inst, MdKind, Op, Value, ValueData};

#[derive(Clone)]
pub struct Expr {
    /// The instruction that gives the operator, the type and the flags.
    pub inst: Inst,
    pub operands: SmallVec<[Value; 4]>,
    /// Where its leaders are filed, if it may have any: its number, or for a load that of its cell.
    pub class: Option<Class>,
    /// What a load may assume of other accesses.
    pub tags: Tags,
    /// Whether a copy would repeat address arithmetic that has to stay as well.
    pub adds_work: bool,
}

impl Expr {
    pub fn is_load(&self, func: &Function) -> bool {
        func[self.inst].op == Op::Load
    }

    pub fn may_trap(&self, func: &Function) -> bool {
        !func.is_speculatable(self.inst)
    }

    /// Whether `other` is this operation on the very same operands, in either order if it commutes.
    pub fn is_written_as(&self, func: &Function, other: Value) -> bool {
        let (ours, theirs) = (&func[self.inst], &func[other]);
        let is_same = || theirs.op == ours.op && func.operands(other) == &self.operands[..];
        let is_exchanged = || {
            theirs.op.commuted() == Some(ours.op)
                && matches!(*func.operands(other), [a, b] if [b, a] == self.operands[..])
        };
        let has_same_detail = ours.detail == theirs.detail || matches!(theirs.op, Op::Intrinsic(_));
        ours.ty == theirs.ty && has_same_detail && (is_same() || is_exchanged())
    }
}

/// Which of its promises a value has to drop before it may stand in for an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Drops {
    Nothing,
    /// Those that the instruction does not make.
    Surplus,
    AllFlags,
}

/// A value that may stand in for an instruction.
#[derive(Clone, Copy)]
pub struct Leader {
    pub value: Value,
    pub drops: Drops,
}

impl Leader {
    pub fn as_it_is(value: Value) -> Leader {
        Leader { value, drops: Drops::Nothing }
    }

    /// Drops the promises, and returns the value.
    pub fn weaken_for(self, func: &mut Function, inst: Inst) -> Value {
        match self.drops {
            Drops::Nothing => {}
            Drops::Surplus => Weakening { inst: self.value, twin: Some(inst) }.apply(func),
            Drops::AllFlags => Weakening { inst: self.value, twin: None }.apply(func),
        }
        self.value
    }
}

/// Two leaders, of which `condition` picks the one that may stand in for a load.
#[derive(Clone, Copy)]
pub struct Choice {
    pub condition: Value,
    pub arms: [Leader; 2],
}

impl Choice {
    /// Makes the `select` for `load`, before `anchor`.
    pub fn build(self, func: &mut Function, load: Inst, anchor: Inst) -> Value {
        let [yes, no] = self.arms.map(|arm| arm.weaken_for(func, load));
        let mut select = ValueData::new(Op::Select, func[load].ty);
        select.name = func[load].name.for_copy();
        if yes == no { yes } else { edit::insert(func, anchor, select, &[self.condition, yes, no]) }
    }
}

/// Another instruction with the value of one that is being moved, and how that one may stand in for it.
#[derive(Clone, Copy)]
pub struct Twin {
    pub inst: Inst,
    pub leader: Leader,
}

pub type Twins = SmallVec<[Twin; 2]>;

/// Whether `other` has all the flags, attributes and metadata of `inst`.
pub fn promises_no_more(func: &Function, inst: Inst, other: Inst) -> bool {
    let (ours, theirs) = (&func[inst], &func[other]);
    theirs.flags.contains(ours.flags)
        && ours.call() == theirs.call()
        && ours.metadata.iter().all(|it| it.kind == MdKind::DBG || theirs.metadata.contains(it))
}

pub fn is_tuple(func: &Function, inst: Inst) -> bool {
    func.ctx.types.compound(func.ctx.types.scalar(func[inst].ty)).is_some()
}
