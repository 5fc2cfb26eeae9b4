//! What each value is, at any block that the walk has reached.

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::bindings::Bindings;
use super::branches::{self, BranchFacts, Knowledge};
use super::edges::{self, Edges};
use super::findings::{self, Finding, Findings};
use super::orders::{self, Orders};
use super::{Binding, Val, Why, undoable};
use crate::analysis::dom::DomTree;
use crate::analysis::loops::Loops;
use crate::facts::{self, Facts, null};
use crate::gvn::Known;
use crate::gvn::egraph::graph::Graph;
use crate::ir::{Block, Constant, Function, Inst, Op, Type, Use, Value};

/// How far a chain of equalities that branches have shown is followed.
const MAX_EQUALITIES: usize = 3;

pub struct Env<'a, 'r> {
    pub func: &'a Function,
    pub dom: &'a DomTree,
    pub loops: &'a Loops,
    pub graph: &'a mut Graph<'r>,
    pub bindings: Bindings,
    pub branches: BranchFacts<'a>,
    pub orders: Orders,
    pub edges: Edges<'a>,
    pub findings: Findings,
    /// For a phi with `undef` inputs, a constant that a back edge has brought it. It is a hint, and is not rewound.
    pub fillings: FxHashMap<Inst, Id>,
}

#[derive(Clone, Copy)]
pub struct Mark {
    bindings: undoable::Mark,
    branches: branches::Mark,
    orders: orders::Mark,
    edges: edges::Mark,
    findings: findings::Mark,
}

impl<'a, 'r> Env<'a, 'r> {
    pub fn new(
        func: &'a Function,
        dom: &'a DomTree,
        loops: &'a Loops,
        graph: &'a mut Graph<'r>,
        is_traced: bool,
    ) -> Self {
        Env {
            func,
            dom,
            loops,
            graph,
            bindings: Bindings::with_capacity(func.value_capacity()),
            branches: BranchFacts::new(func, dom),
            orders: Orders::default(),
            edges: Edges::new(func),
            findings: Findings::new(is_traced),
            fillings: FxHashMap::default(),
        }
    }

    pub fn mark(&self) -> Mark {
        Mark {
            bindings: self.bindings.mark(),
            branches: self.branches.mark(),
            orders: self.orders.mark(),
            edges: self.edges.mark(),
            findings: self.findings.mark(),
        }
    }

    /// Forgets all that was learnt since `mark`. The graph keeps what was added to it.
    pub fn rewind(&mut self, mark: Mark) {
        self.bindings.rewind(mark.bindings);
        self.branches.rewind(mark.branches);
        self.orders.rewind(mark.orders);
        self.edges.rewind(mark.edges);
        self.findings.rewind(mark.findings);
    }
}

/// Binding values.
impl Env<'_, '_> {
    /// If the facts leave one integer, that becomes the sharp class.
    pub fn bind(&mut self, value: Value, mut val: Val, mut why: Why) {
        if let Some(constant) = self.graph.decided(self.func[value].ty, val.facts)
            && !self.graph.same(constant, val.sharp)
        {
            (val.sharp, why) = (constant, Why::Decided);
        }
        self.bindings.set(value, Binding::new(val, why));
    }

    /// Binds a value that is like no other.
    pub fn bind_opaque(&mut self, value: Value) {
        let leaf = self.leaf(value);
        self.bind(value, Val { plain: leaf, sharp: leaf, facts: self.declared(value) }, Why::Operation);
    }

    pub fn leaf(&mut self, value: Value) -> Id {
        self.graph.leaf(value, self.func[value].ty)
    }

    /// A class, with nothing known but what the graph knows.
    pub fn val_of(&self, id: Id) -> Val {
        Val { plain: id, sharp: id, facts: self.graph.data(id).facts }
    }

    /// Makes a node from the plain classes of `operands`, and one from their sharp classes.
    pub fn both(&mut self, operands: &[Val], mut make: impl FnMut(&mut Graph, &[Id]) -> Id) -> Val {
        let mut ids = SmallVec::<[Id; 4]>::new();
        operands.iter().for_each(|val| ids.push(val.plain));
        let plain = make(self.graph, &ids);
        if operands.iter().all(|val| val.plain == val.sharp) {
            return self.val_of(plain);
        }
        ids.iter_mut().zip(operands).for_each(|(id, val)| *id = val.sharp);
        let sharp = make(self.graph, &ids);
        Val { plain, sharp, facts: self.graph.data(plain).facts.sharpened(self.graph.data(sharp).facts) }
    }

    /// What attributes and metadata promise of a value.
    pub fn declared(&self, value: Value) -> Facts {
        let (func, data) = (self.func, &self.func[value]);
        let width = self.graph.width(data.ty);
        if data.ty != Type::PTR {
            let may_declare = data.op == Op::Arg || data.call().is_some() || !data.metadata.is_empty();
            return if may_declare { facts::declared(func, value) } else { Facts::unknown(width) };
        }
        let is_nonnull = null::is_never(func, value) || null::is_promised_away(func, value);
        if is_nonnull { null::nonzero(width) } else { Facts::unknown(width) }
    }
}

/// Reading values.
impl Env<'_, '_> {
    /// What `value` is where it is defined. A constant is bound when it is first asked for.
    pub fn defined(&mut self, value: Value) -> Val {
        if let Some(binding) = self.bindings.get(value) {
            return binding.val;
        }
        let constant = self.func.as_constant(value).expect("a definition is walked before its uses");
        let id = self.graph.literal(self.func[value].ty, constant);
        let val = self.val_of(id);
        self.bindings.set_for_good(value, Binding::new(val, Why::Operation));
        val
    }

    /// What `value` is in the block `at`.
    pub fn value(&mut self, at: Block, value: Value) -> Val {
        let defined = self.defined(value);
        if self.func[value].op == Op::Const {
            return defined;
        }
        let mut val = self.narrow(at, defined);
        if val.facts != defined.facts {
            val.sharp = self.graph.decided(self.func[value].ty, val.facts).unwrap_or(val.sharp);
        }
        val
    }

    /// [`Self::value`] of an operand, with a note if it is a constant only here.
    pub fn read(&mut self, at: Block, used: Use) -> Val {
        let value = self.func.operand(used.user, used.index);
        let val = self.value(at, value);
        if !self.graph.same(val.sharp, self.bindings[value].val.sharp)
            && let Some(int) = self.graph.int_of(val.sharp)
        {
            self.findings.push(Finding::KnownUse(used, Known::Constant(Constant::Int(int.clone()))));
        }
        val
    }

    /// Adds what the branches above `at` say.
    #[inline]
    pub fn narrow(&self, at: Block, val: Val) -> Val {
        let plain = self.graph.find(val.plain);
        let sharp = if val.sharp == val.plain { plain } else { self.graph.find(val.sharp) };
        let mut narrowed = Val { plain, sharp, facts: val.facts };
        if let Some(known) = self.branches.class(at, plain) {
            self.narrow_by(&mut narrowed, &known.value);
        }
        if sharp != plain
            && let Some(known) = self.branches.class(at, sharp)
        {
            self.narrow_by(&mut narrowed, &known.value);
        }
        if narrowed.sharp != sharp { self.follow_equalities(at, narrowed) } else { narrowed }
    }

    /// After `a == b`, a later `b == c` speaks of `a` too.
    fn follow_equalities(&self, at: Block, mut val: Val) -> Val {
        for _ in 0..MAX_EQUALITIES {
            let Some(known) = self.branches.class(at, val.sharp) else { break };
            self.narrow_by(&mut val, &known.value);
        }
        val
    }

    fn narrow_by(&self, val: &mut Val, known: &Knowledge) {
        val.facts = val.facts.sharpened(known.facts);
        if let Some(same) = known.same_as
            && !self.is_constant(val.sharp)
        {
            val.sharp = self.graph.find(same);
        }
    }

    pub fn is_constant(&self, class: Id) -> bool {
        self.graph.data(class).constant.is_some()
    }

    /// Whether `value` is settled before `block` is entered.
    pub fn is_above(&self, value: Value, block: Block) -> bool {
        self.func.block_of(value).is_none_or(|own| self.dom.strictly_dominates(own, block))
    }
}

/// Edges.
impl Env<'_, '_> {
    /// Finds the edges out of `block` that cannot be taken.
    pub fn decide_edges(&mut self, block: Block) {
        let end = self.func.terminator(block);
        let op = self.func[end].op;
        if !matches!(op, Op::Branch | Op::Switch) {
            return;
        }
        let val = self.value(block, self.func.operand(end, 0));
        let known = self.graph.int_of(val.sharp);
        if op == Op::Switch {
            self.edges.decide_switch(block, val.facts, known);
        } else if let Some(condition) = known {
            self.edges.decide_branch(block, !condition.is_zero());
        }
    }

    /// The blocks from which an edge to `block` may be taken, each once, in the order of the walk.
    pub fn live_preds(&self, block: Block) -> SmallVec<[Block; 4]> {
        let mut preds = SmallVec::from_slice(self.func.preds(block));
        preds.retain(|&mut pred| self.edges.is_live_edge(pred, block));
        if preds.len() > 1 {
            preds.sort_unstable_by_key(|&pred| self.loops.position(pred));
            preds.dedup();
        }
        preds
    }

    /// [`Self::live_preds`] without the back edges.
    pub fn live_forward_preds(&self, block: Block) -> SmallVec<[Block; 4]> {
        let mut preds = self.live_preds(block);
        preds.retain(|pred| !self.dom.order.is_back_edge(*pred, block));
        preds
    }
}
