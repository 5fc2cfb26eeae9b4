//! Classes and nodes in the user's names.

use egg::{Id, Language};
use rustc_hash::FxHashMap;

use crate::gvn::egraph::Saturated;
use crate::gvn::egraph::graph::{Graph, Head};
use crate::gvn::explain::Question;
use crate::ir::{Function, Value};
use crate::text;

/// How deeply a class without a name is spelled out.
const MAX_DEPTH: u32 = 4;

pub struct Names<'a> {
    func: &'a Function,
    graph: &'a Graph<'a>,
    /// The values of each class, in the order of the text.
    members: FxHashMap<Id, Vec<Value>>,
    question: Option<&'a Question>,
}

impl<'a> Names<'a> {
    pub fn new(func: &'a Function, saturated: &'a Saturated) -> Self {
        let (graph, mut members) = (&saturated.graph, FxHashMap::<Id, Vec<Value>>::default());
        for value in func.args.iter().copied().chain(func.all_insts()) {
            if let Some(binding) = saturated.walked.binding(value) {
                members.entry(graph.find(binding.val.plain)).or_default().push(value);
            }
        }
        Names { func, graph, members, question: None }
    }

    /// Names the instructions of a question's term as they were written.
    pub fn with_terms(self, question: &'a Question) -> Self {
        Names { question: Some(question), ..self }
    }

    pub fn members(&self, class: Id) -> &[Value] {
        self.members.get(&self.graph.find(class)).map_or(&[], Vec::as_slice)
    }

    pub fn value(&self, value: Value) -> String {
        self.question.map_or_else(|| text::operand_text(self.func, value), |it| it.name(self.func, value))
    }

    pub fn class(&self, class: Id) -> String {
        self.class_within(class, MAX_DEPTH)
    }

    fn class_within(&self, class: Id, depth: u32) -> String {
        match (self.graph.constant_of(class), self.members(class)) {
            (Some(constant), _) => text::constant_text(&self.func.ctx, self.graph.data(class).ty, constant),
            (_, &[first, ..]) => self.value(first),
            _ if depth == 0 => "...".into(),
            _ => self.node_within(self.graph.find(class), depth - 1),
        }
    }

    /// The node that was added as `id`.
    pub fn node(&self, id: Id) -> String {
        self.node_within(id, MAX_DEPTH)
    }

    fn node_within(&self, id: Id, depth: u32) -> String {
        let node = self.graph.node(id);
        let children: String = node.children().iter().map(|&it| format!(" {}", self.class_within(it, depth))).collect();
        if node.is_leaf() { self.head(node.head) } else { format!("({}{children})", self.head(node.head)) }
    }

    pub fn head(&self, head: Head) -> String {
        head_text(self.func, self.graph, head)
    }
}

pub fn head_text(func: &Function, graph: &Graph, head: Head) -> String {
    match head {
        Head::Op(op) | Head::Detailed(op, _) => op.spelling(),
        Head::Phi(choice) => format!("phi in {}", func.show_block(graph.choice(choice).block)),
        Head::Load(state) => format!("load in {state}"),
        Head::Call(state) => format!("call in {state}"),
        Head::List => "operands".into(),
        Head::Leaf(value) => text::operand_text(func, value),
        Head::Constant(index) => {
            let (ty, constant) = graph.pooled_constant(index);
            text::constant_text(&func.ctx, *ty, constant)
        }
    }
}
