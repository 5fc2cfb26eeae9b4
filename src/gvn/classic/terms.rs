//! The table of expressions that the hashing strategies share.
//!
//! A class is the number of one term: an operator and the classes of its operands, without flags.
//! It never changes its meaning, so the simplifier may look beneath it. Only values move.

use std::sync::Arc;

use cranelift_entity::{EntitySet, PrimaryMap};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::Classes;
use crate::analysis::dom::DomTree;
use crate::analysis::memory::State;
use crate::facts::null;
use crate::gvn::{Algebra, Class, Numbering};
use crate::ir::{Constant, Context, Detail, Function, Identity, Inst, Int, Op, Type, Value, ValueData};
use crate::semantics;
use crate::view::{identifying_detail, is_expression};

pub type Operands = SmallVec<[Class; 4]>;

/// What an instruction computes from its operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operator {
    pub op: Op,
    pub ty: Type,
    /// A position in [`Terms::details`].
    detail: u32,
}

impl Operator {
    pub fn new(op: Op, ty: Type) -> Operator {
        Operator { op, ty, detail: 0 }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Term {
    /// Whatever this value is.
    Leaf(Value, Type),
    /// A position in [`Terms::constants`].
    Constant(usize),
    Memory(State),
    Apply(Operator, Operands),
}

pub struct Terms {
    pub(super) ctx: Arc<Context>,
    terms: PrimaryMap<Class, Term>,
    table: FxHashMap<Term, Class>,
    leaves: Classes,
    /// The leaves that are never a null pointer.
    non_null: EntitySet<Class>,
    /// Those with `undef` or poison in them too.
    constants: IndexSet<(Type, Constant), FxBuildHasher>,
    details: IndexSet<(Detail, Identity), FxBuildHasher>,
}

/// The class of an instruction, and whether that is simpler than what it says.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub class: Class,
    pub simplified: bool,
}

/// Making terms.
impl Terms {
    pub fn empty(func: &Function) -> Terms {
        let (terms, table, leaves, non_null, constants) = Default::default();
        let details = [(Detail::None, Identity::default())].into_iter().collect();
        Terms { ctx: func.ctx.clone(), terms, table, leaves, non_null, constants, details }
    }

    /// The arguments, and the constants that reachable code reads, are given their classes.
    pub fn new(func: &Function, dom: &DomTree) -> (Terms, Classes) {
        let mut terms = Terms::empty(func);
        terms.terms.reserve(func.value_capacity());
        terms.table.reserve(func.value_capacity() / 2);
        let mut classes = Classes::with_capacity(func.value_capacity());
        for &arg in &func.args {
            classes[arg] = terms.leaf(func, arg).into();
        }
        for &operand in dom.preorder().iter().flat_map(|&block| func.insts(block)).flat_map(|it| func.operands(it)) {
            if classes[operand].is_none()
                && let Some(constant) = func.as_constant(operand)
            {
                classes[operand] = terms.of_constant(func[operand].ty, constant.clone()).into();
            }
        }
        (terms, classes)
    }

    /// The class that `value` has if nothing is known of it.
    pub fn leaf(&mut self, func: &Function, value: Value) -> Class {
        if let Some(class) = self.leaves[value].expand() {
            return class;
        }
        let class = self.terms.push(Term::Leaf(value, func[value].ty));
        self.leaves[value] = class.into();
        if null::is_never(func, value) {
            self.non_null.insert(class);
        }
        class
    }

    pub fn of_constant(&mut self, ty: Type, mut constant: Constant) -> Class {
        // A splat has several spellings.
        if let Constant::Splat(_) | Constant::Aggregate(_) = constant
            && let Some(lane) = semantics::common_lane(&self.ctx, ty, &constant)
        {
            constant = semantics::splat(&self.ctx, ty, lane);
        }
        let (index, _) = self.constants.insert_full((ty, constant));
        self.intern(Term::Constant(index))
    }

    pub fn of_int(&mut self, int: Int) -> Class {
        self.of_constant(Type::Int(int.width()), Constant::Int(int))
    }

    /// A state of memory, as an operand.
    pub fn of_state(&mut self, state: State) -> Class {
        self.intern(Term::Memory(state))
    }

    pub fn operator(&mut self, data: &ValueData) -> Operator {
        let Some(detail) = identifying_detail(data) else { return Operator::new(data.op, data.ty) };
        Operator { op: data.op, ty: data.ty, detail: self.details.insert_full(detail).0 as u32 }
    }

    /// Sorts commutative operands, simplifies, and looks the rest up.
    pub fn apply(&mut self, mut operator: Operator, mut operands: Operands) -> Outcome {
        // Constants go last, and the rest in the order in which they were first met.
        let rank = |class| (self.constant(class).is_some(), class);
        if let Some(commuted) = operator.op.commuted().filter(|_| rank(operands[0]) > rank(operands[1])) {
            operator.op = commuted;
            operands.swap(0, 1);
        }
        // Two reads of `undef` need not agree, so no identity holds of it.
        if !operands.iter().any(|&operand| self.is_undefined(operand))
            && let Some(class) = self.simplify(operator, &operands).filter(|&class| !self.is_undefined(class))
        {
            return Outcome { class, simplified: true };
        }
        Outcome { class: self.intern(Term::Apply(operator, operands)), simplified: false }
    }

    /// The class of an instruction other than a phi, for a strategy that knows nothing of memory.
    pub fn evaluate(&mut self, func: &Function, classes: &Classes, inst: Inst) -> Class {
        if !is_expression(func, inst) {
            return self.leaf(func, inst);
        }
        let operator = self.operator(&func[inst]);
        self.apply(operator, func.operands(inst).iter().map(|&operand| classes[operand].unwrap()).collect()).class
    }

    fn intern(&mut self, term: Term) -> Class {
        *self.table.entry(term).or_insert_with_key(|term| self.terms.push(term.clone()))
    }

    /// Takes the expression of `class` out of the table, so that the next like it is a new class.
    pub fn forget(&mut self, class: Class) {
        if let term @ Term::Apply(..) = &self.terms[class] {
            self.table.remove(term);
        }
    }

    /// The class that the next new term will get.
    pub fn next_class(&self) -> Class {
        self.terms.next_key()
    }
}

/// Reading terms.
impl Terms {
    /// `None` too for a constant with `undef` or poison in it.
    pub fn constant(&self, class: Class) -> Option<&Constant> {
        self.any_constant(class).filter(|_| !self.is_undefined(class))
    }

    pub fn int(&self, class: Class) -> Option<&Int> {
        self.any_constant(class)?.as_int()
    }

    pub fn is_undefined(&self, class: Class) -> bool {
        self.any_constant(class).is_some_and(|constant| constant.any(&Constant::is_undefined))
    }

    /// Whether it is `undef` or poison through and through.
    pub fn is_blank(&self, class: Class) -> bool {
        self.any_constant(class).is_some_and(Constant::is_undefined)
    }

    fn any_constant(&self, class: Class) -> Option<&Constant> {
        match self.terms[class] {
            Term::Constant(index) => Some(&self.constants[index].1),
            _ => None,
        }
    }

    pub fn is_never_null(&self, class: Class) -> bool {
        self.non_null.contains(class)
            || matches!(self.constant(class), Some(&Constant::Global(id)) if null::is_never_at(&self.ctx.globals[id]))
    }

    pub fn as_leaf(&self, class: Class) -> Option<Value> {
        match self.terms[class] {
            Term::Leaf(value, _) => Some(value),
            _ => None,
        }
    }

    pub fn as_application(&self, class: Class) -> Option<(Operator, &[Class])> {
        match &self.terms[class] {
            Term::Apply(operator, operands) => Some((*operator, operands)),
            _ => None,
        }
    }

    pub fn ty(&self, class: Class) -> Type {
        match self.terms[class] {
            Term::Leaf(_, ty) | Term::Apply(Operator { ty, .. }, _) => ty,
            Term::Constant(index) => self.constants[index].0,
            Term::Memory(_) => Type::Void,
        }
    }

    pub fn detail(&self, operator: Operator) -> &Detail {
        &self.details[operator.detail as usize].0
    }

    /// The answer of a strategy that found these classes, and takes every reachable block to run.
    pub fn numbering(&self, dom: &DomTree, classes: Classes) -> Numbering {
        let constants = self.terms.keys().filter_map(|it| Some((it, (self.ty(it), self.constant(it)?.clone()))));
        let mut live_blocks = EntitySet::new();
        live_blocks.extend(dom.preorder().iter().copied());
        Numbering { classes, constants: constants.collect(), live_blocks, ..Numbering::default() }
    }
}

impl Algebra for Terms {
    fn class_of(&mut self, shape: &ValueData, operands: &[Class]) -> Option<Class> {
        let operator = self.operator(shape);
        Some(self.apply(operator, operands.into()).class)
    }

    fn class_of_constant(&mut self, ty: Type, constant: &Constant) -> Class {
        self.of_constant(ty, constant.clone())
    }

    fn constant(&self, class: Class) -> Option<Constant> {
        Terms::constant(self, class).cloned()
    }
}
