//! Binds one instruction, given its operands.

use egg::Id;
use smallvec::SmallVec;

use super::scope::Knowledge;
use super::{Binding, Finding, Val, Walk, Why};
use crate::facts::{self, Facts};
use crate::gvn::Known;
use crate::gvn::egraph::graph::nonzero;
use crate::ir::{Attr, Builtin, Constant, Detail, Flags, Function, Inst, Int, MdKind, Op, Type, Use, Value};

/// An operation as the rules know it.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub op: Op,
    pub flags: Flags,
    pub operands: &'a [Value],
}

impl<'a> Operation<'a> {
    /// A field of a `*.with.overflow` counts as an operation on that call's operands.
    pub fn of(func: &'a Function, value: Value) -> Option<Self> {
        let data = &func[value];
        match (data.op, &data.detail) {
            (Op::ExtractValue, Detail::Path(path)) => {
                let call = func.operand(value, 0);
                let Op::Intrinsic(intrinsic) = func[call].op else { return None };
                let op = if path[0] == 0 { Op::Binary(intrinsic.checked_op()?.0) } else { func[call].op };
                Some(Operation { op, flags: Flags::empty(), operands: func.operands(call) })
            }
            (Op::Gep | Op::InsertValue, _) => None,
            (op, _) => op.is_pure().then(|| Operation { op, flags: data.flags, operands: func.operands(value) }),
        }
    }
}

impl Walk<'_, '_> {
    pub(super) fn visit_inst(&mut self, inst: Inst) {
        let func = self.func;
        let data = &func[inst];
        if data.op == Op::Phi {
            return;
        }
        // The cases of a switch are no values.
        let count = if data.op == Op::Switch { 1 } else { func.operands(inst).len() };
        let mut operands = SmallVec::<[Val; 4]>::new();
        for index in 0..count {
            operands.push(self.read(Use { user: inst, index }));
        }
        match data.op {
            op if op.is_pure() => self.visit_operation(inst, &operands),
            Op::Load if data.is_simple_access() && self.memory.is_some() => self.visit_load(inst, operands[0]),
            Op::Call if func.is_repeatable_call(inst) => self.visit_call(inst, &operands),
            _ if data.ty != Type::Void => self.bind_opaque(inst),
            _ => {}
        }
        if self.is_traced {
            self.note_premises(inst, &operands);
        }
        self.visit_write(inst, &operands);
        match data.op {
            Op::Load | Op::Store if data.is_simple_access() => self.assume_valid(func.operand(inst, count - 1)),
            Op::Call if func.builtin(inst) == Some(Builtin::Assume) => self.assume_truth(func.operand(inst, 0), true),
            _ => {}
        }
    }

    pub(super) fn binding(&self, value: Value) -> &Binding {
        self.bindings[value.as_u32() as usize].as_ref().expect("a value is bound before it is used")
    }

    pub(super) fn binding_mut(&mut self, value: Value) -> &mut Binding {
        self.bindings[value.as_u32() as usize].as_mut().expect("a value is bound before it is used")
    }

    pub(super) fn bind(&mut self, value: Value, mut val: Val, mut why: Why) {
        if let Some(constant) = self.graph.decided(self.func[value].ty, val.facts)
            && !self.graph.same(constant, val.sharp)
        {
            (val.sharp, why) = (constant, Why::Decided);
        }
        self.bindings[value.as_u32() as usize] = Some(Binding { val, why, copy_of: None.into(), leaning: false });
    }

    /// What a class is, with nothing known but what the graph knows.
    pub(super) fn val_of(&self, id: Id) -> Val {
        Val { plain: id, sharp: id, facts: self.graph.data(id).facts }
    }

    pub(super) fn leaf(&mut self, value: Value) -> Id {
        self.graph.leaf(value, self.func[value].ty)
    }

    pub(super) fn bind_opaque(&mut self, value: Value) {
        let leaf = self.leaf(value);
        self.bind(value, Val { plain: leaf, sharp: leaf, facts: self.declared(value) }, Why::Operation);
    }

    /// What attributes and metadata promise of a value.
    pub(super) fn declared(&self, value: Value) -> Facts {
        let (func, data) = (self.func, &self.func[value]);
        let width = self.graph.width(data.ty);
        if data.ty != Type::PTR {
            let may_declare = data.op == Op::Arg || data.call().is_some() || !data.metadata.is_empty();
            return if may_declare { facts::declared(func, value) } else { Facts::unknown(width) };
        }
        let attrs = func.arg_attrs(value).map_or_else(|| func.result_attrs(value), |attrs| attrs.known);
        let points_at_something = data.op == Op::Alloca || attrs.contains(Attr::DEREFERENCEABLE);
        let is_nonnull = attrs.contains(Attr::NONNULL)
            || data.attachment(MdKind::NONNULL).is_some()
            || points_at_something && self.null_is_invalid();
        if is_nonnull { nonzero(width) } else { Facts::unknown(width) }
    }

    pub(super) fn null_is_invalid(&self) -> bool {
        !self.func.signature().attrs.has(Attr::NULL_POINTER_IS_VALID)
    }

    /// What `value` is where it is defined.
    pub(super) fn defined(&mut self, value: Value) -> Val {
        if let Some(binding) = &self.bindings[value.as_u32() as usize] {
            return binding.val;
        }
        let constant = self.func.as_constant(value).expect("a definition is walked before its uses");
        let id = self.graph.literal(self.func[value].ty, constant);
        let val = self.val_of(id);
        self.bindings[value.as_u32() as usize] =
            Some(Binding { val, why: Why::Operation, copy_of: None.into(), leaning: false });
        val
    }

    /// What `value` is at this point of the walk.
    pub(super) fn here(&mut self, value: Value) -> Val {
        let defined = self.defined(value);
        if self.func[value].op == Op::Const {
            return defined;
        }
        let mut val = self.narrow(defined);
        if val.facts != defined.facts {
            val.sharp = self.graph.decided(self.func[value].ty, val.facts).unwrap_or(val.sharp);
        }
        val
    }

    /// Adds what the branches above say. Facts that contradict mean poison, or code that never runs.
    #[inline]
    pub(super) fn narrow(&self, val: Val) -> Val {
        let plain = self.graph.find(val.plain);
        let sharp = if val.sharp == val.plain { plain } else { self.graph.find(val.sharp) };
        let mut narrowed = Val { plain, sharp, facts: val.facts };
        if let Some(known) = self.scope.class(self.at, plain) {
            self.narrow_by(&mut narrowed, &known.value);
        }
        if let Some(known) = self.scope.class(self.at, sharp).filter(|_| sharp != plain) {
            self.narrow_by(&mut narrowed, &known.value);
        }
        narrowed
    }

    fn narrow_by(&self, val: &mut Val, known: &Knowledge) {
        val.facts = sharpened(val.facts, known.facts);
        if let Some(same) = known.same_as.filter(|_| self.graph.data(val.sharp).constant.is_none()) {
            val.sharp = self.graph.find(same);
        }
    }

    /// [`Self::here`], with a note if the operand is a constant only here.
    pub(super) fn read(&mut self, used: Use) -> Val {
        let value = self.func.operand(used.user, used.index);
        let (val, defined) = (self.here(value), self.binding(value).val.sharp);
        if val.sharp != defined
            && !self.graph.same(val.sharp, defined)
            && let Some(int) = self.graph.int_of(val.sharp)
        {
            self.findings.push(Finding::KnownUse(used, Known::Constant(Constant::Int(int.clone()))));
        }
        val
    }

    /// Makes a node from the plain classes of `operands`, and one from their sharp classes.
    pub(super) fn both(&mut self, operands: &[Val], mut make: impl FnMut(&mut Self, &[Id]) -> Id) -> Val {
        let mut ids = SmallVec::<[Id; 4]>::new();
        operands.iter().for_each(|val| ids.push(val.plain));
        let plain = make(self, &ids);
        if operands.iter().all(|val| val.plain == val.sharp) {
            return self.val_of(plain);
        }
        ids.iter_mut().zip(operands).for_each(|(id, val)| *id = val.sharp);
        let sharp = make(self, &ids);
        Val { plain, sharp, facts: sharpened(self.graph.data(plain).facts, self.graph.data(sharp).facts) }
    }

    fn visit_operation(&mut self, inst: Inst, operands: &[Val]) {
        let data = &self.func[inst];
        let Some(operation) = Operation::of(self.func, inst) else {
            let mut val = self.both(operands, |walk, ids| walk.graph.operation(data, ids));
            // An `inbounds` step neither leaves null nor arrives there.
            let nonnull = || nonzero(val.facts.width());
            if data.ty == Type::PTR && data.flags.contains(Flags::INBOUNDS) && self.null_is_invalid() {
                let moves =
                    |walk: &mut Self| walk.graph.distance(operands[0].plain, val.plain).is_some_and(|it| it != 0);
                if self.is_compared(inst) && (nonnull().contains(&operands[0].facts) || moves(self)) {
                    val.facts = nonnull();
                }
            }
            return self.bind(inst, val, Why::Operation);
        };
        let fields: SmallVec<[Val; 2]> = match data.op {
            Op::ExtractValue => operation.operands.iter().map(|&operand| self.here(operand)).collect(),
            _ => SmallVec::new(),
        };
        let operands = if fields.is_empty() { operands } else { &fields };
        let mut val = self.both(operands, |walk, ids| walk.graph.op(operation.op, data.ty, ids));
        if self.graph.data(val.sharp).constant.is_some() {
            return self.bind(inst, val, Why::Operation);
        }
        if let (Op::Select, Some(condition)) = (data.op, self.graph.int_of(operands[0].sharp)) {
            // The arm's own class, and not one that a branch has made equal to it.
            let arm = if condition.is_zero() { 2 } else { 1 };
            let sharp = self.binding(operation.operands[arm]).val.sharp;
            return self.bind(inst, Val { sharp, facts: operands[arm].facts, ..val }, Why::Operation);
        }
        if data.ty.is_int() || operation.op == Op::Select {
            let facts: [Facts; 3] = std::array::from_fn(|index| operands.get(index).unwrap_or(&val).facts);
            let facts = &facts[..operands.len()];
            val.facts = sharpened(val.facts, Facts::transfer(operation.op, operation.flags, val.facts.width(), facts));
            val.facts = sharpened(val.facts, self.declared(inst));
        }
        if let Some(answer) = self.known_order(operation.op, operands).filter(|_| data.ty == Type::BOOL) {
            val.facts = Facts::constant(&Int::bool(answer));
        }
        val.facts = self.narrow(val).facts;
        if let (Op::ICmp(pred), Type::BOOL, None) = (operation.op, data.ty, val.facts.as_constant())
            && let Some(side) = operands.iter().rposition(|it| self.graph.data(it.sharp).constant.is_some())
            && let pred = if side == 1 { pred } else { pred.swapped() }
            && let Some(sharp) = self.compare_on_edges(pred, operation.operands[1 - side], operands[side], 0)
        {
            return self.bind(inst, Val { sharp, ..val }, Why::OnEdges);
        }
        let refined = val.facts.as_constant().is_none().then(|| self.refine(data.ty, operation, operands)).flatten();
        let Some((sharp, rule)) = refined else { return self.bind(inst, val, Why::Operation) };
        let facts = sharpened(val.facts, self.narrow(self.val_of(sharp)).facts);
        self.bind(inst, Val { plain: val.plain, sharp, facts }, Why::Refined(rule));
    }

    /// Whether it may pay to know that a pointer is not null. Most are only loaded from.
    fn is_compared(&self, pointer: Value) -> bool {
        self.func.users(pointer).take(8).any(|user| matches!(self.func[user].op, Op::ICmp(_) | Op::Phi | Op::Select))
    }
}

/// Both, unless they contradict.
#[inline]
pub fn sharpened(facts: Facts, more: Facts) -> Facts {
    if more.is_unknown() {
        return facts;
    }
    let both = facts.meet(more);
    if both.is_empty() { facts } else { both }
}
