//! The saturated graph, as other crates and other programs see it.

use std::cell::OnceCell;
use std::fmt;

use egg::{Id, Language};
use indexmap::{IndexMap, IndexSet};

use super::Saturated;
use super::explain::head_text;
use super::extract::{Limits, price_of_node};
use super::graph::{Node, id_of};
use crate::analysis::dom::DomTree;
use crate::cost::Prices;
use crate::gvn::Class;
use crate::ir::{Block, Function, Op, Value};
use crate::view;

/// One function's e-graph after saturation: the classes of its values, and all beneath them.
///
/// A node is a total function of its children, and has no flags. It may have its own class beneath it.
/// Arguments, the phis of loops and the results of most calls are leaves.
pub struct EGraph<'g> {
    pub(super) saturated: &'g Saturated<'g>,
    pub(super) func: &'g Function,
    pub(super) dom: &'g DomTree,
    pub(super) prices: &'g Prices<'g>,
    pub(super) limits: Limits,
    /// Made on first use, since the built-in extractors do not need it.
    classes: OnceCell<IndexMap<Class, Contents>>,
}

struct Contents {
    values: Vec<Value>,
    nodes: Vec<Node>,
    /// Where its nodes are priced: at its first value, or else at its first user.
    block: Block,
}

impl<'g> EGraph<'g> {
    pub(super) fn new(
        saturated: &'g Saturated<'g>,
        func: &'g Function,
        dom: &'g DomTree,
        prices: &'g Prices<'g>,
        limits: Limits,
    ) -> Self {
        EGraph { saturated, func, dom, prices, limits, classes: OnceCell::new() }
    }

    /// The function as it was saturated.
    pub fn function(&self) -> view::Function<'g> {
        view::Function(self.func)
    }

    /// In the order of [`EClass::index`].
    pub fn classes(&self) -> impl ExactSizeIterator<Item = EClass<'_>> {
        (0..self.contents().len()).map(|index| EClass { graph: self, index })
    }

    /// The class that says most about a value where it is defined. `None` if the value never runs.
    pub fn class_of(&self, value: view::Value<'_>) -> Option<EClass<'_>> {
        self.class(self.saturated.walked.numbering.classes_of(value.id).next()?)
    }

    /// The classes that have to be computed: those that branches, stores, calls, the phis of loops and
    /// all else that is no node take as operands.
    pub fn roots(&self) -> impl Iterator<Item = EClass<'_>> {
        let func = self.func;
        let is_node = |inst: Value| match func[inst].op {
            Op::Phi => func.block_of(inst).is_some_and(|block| self.dom.loops(func).headed_by(block).is_none()),
            op => op.is_pure() || op == Op::Load && func[inst].is_simple_access(),
        };
        let operands = self.live_insts().filter(|&inst| !is_node(inst)).flat_map(|inst| func.operands(inst));
        let roots: IndexSet<_> =
            operands.filter_map(|&operand| self.class_of(self.function().value(operand))).collect();
        roots.into_iter()
    }

    fn class(&self, class: Class) -> Option<EClass<'_>> {
        Some(EClass { graph: self, index: self.contents().get_index_of(&class)? })
    }

    fn live_insts(&self) -> impl Iterator<Item = Value> {
        let live = &self.saturated.walked.numbering.live_blocks;
        self.dom.preorder().iter().filter(|&&block| live.contains(block)).flat_map(|&block| self.func.insts(block))
    }

    fn contents(&self) -> &IndexMap<Class, Contents> {
        self.classes.get_or_init(|| {
            let (func, graph, numbering) = (self.func, &self.saturated.graph, &self.saturated.walked.numbering);
            let mut classes = IndexMap::<Class, Contents>::new();
            let empty = |block| Contents { values: Vec::new(), nodes: Vec::new(), block };
            let operands = self.live_insts().flat_map(|inst| func.operands(inst).iter().copied());
            let constants: IndexSet<Value> = operands.filter(|&operand| func[operand].op == Op::Const).collect();
            for value in func.args.iter().copied().chain(self.live_insts()).chain(constants) {
                let block = func.block_of(value).unwrap_or(func.entry());
                for class in numbering.classes_of(value) {
                    classes.entry(class).or_insert_with(|| empty(block)).values.push(value);
                }
            }
            // The loop meets the classes that it adds.
            for index in 0.. {
                let Some((&class, &Contents { block, .. })) = classes.get_index(index) else { break };
                // Of a constant's class, the rest is what folded into it.
                let is_constant = graph.constant_of(id_of(class)).is_some();
                let nodes = graph.all_nodes(id_of(class)).iter().filter(|node| !is_constant || node.is_leaf());
                let nodes: IndexSet<Node> = nodes.map(|node| canonical(*node, |child| graph.find(child))).collect();
                for &child in nodes.iter().flat_map(Node::children) {
                    classes.entry(graph.class(child)).or_insert_with(|| empty(block));
                }
                classes[index].nodes = nodes.into_iter().collect();
            }
            classes
        })
    }
}

fn canonical(mut node: Node, find: impl FnMut(Id) -> Id) -> Node {
    node.update_children(find);
    node
}

/// Terms that have the same bits. Compare only classes of one graph.
#[derive(Clone, Copy)]
pub struct EClass<'g> {
    graph: &'g EGraph<'g>,
    index: usize,
}

impl<'g> EClass<'g> {
    /// Its position in [`EGraph::classes`], by which to index a table.
    pub fn index(self) -> usize {
        self.index
    }

    /// The type of all its nodes.
    pub fn ty(self) -> view::Type<'g> {
        view::Type { ctx: &self.graph.func.ctx, id: self.graph.saturated.graph.data(id_of(self.id())).ty }
    }

    /// There is at least one.
    pub fn nodes(self) -> impl ExactSizeIterator<Item = ENode<'g>> {
        self.contents().nodes.iter().map(move |node| ENode { class: self, node })
    }

    /// The function's values that have these bits whenever they are not poison.
    pub fn values(self) -> impl ExactSizeIterator<Item = view::Value<'g>> {
        self.contents().values.iter().map(move |&value| self.graph.function().value(value))
    }

    pub(super) fn id(self) -> Class {
        *self.graph.contents().get_index(self.index).expect("a class is of its graph").0
    }

    fn contents(self) -> &'g Contents {
        &self.graph.contents()[self.index]
    }
}

impl PartialEq for EClass<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl Eq for EClass<'_> {}

impl std::hash::Hash for EClass<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.index.hash(state);
    }
}

/// An operator on classes. It displays as the operator, such as `add` or `icmp slt`, or for a leaf as its value.
///
/// A `getelementptr` has the children pointer, index and size. An overflow intrinsic of type `i1` is its flag.
#[derive(Clone, Copy)]
pub struct ENode<'g> {
    class: EClass<'g>,
    node: &'g Node,
}

impl<'g> ENode<'g> {
    /// The class that it is in.
    pub fn class(self) -> EClass<'g> {
        self.class
    }

    /// Its operands, in order.
    pub fn children(self) -> impl ExactSizeIterator<Item = EClass<'g>> {
        let graph = self.class.graph;
        let class = |&child: &Id| graph.class(graph.saturated.graph.class(child)).expect("children are in the view");
        self.node.children().iter().map(class)
    }

    /// What the pipeline's [`CostModel`](crate::CostModel) asks for this node alone. A leaf is free.
    pub fn cost(self) -> u32 {
        let EGraph { saturated, prices, func, .. } = self.class.graph;
        price_of_node(&saturated.graph, prices, func, self.class.contents().block, self.node)
    }

    pub(super) fn raw(self) -> Node {
        *self.node
    }
}

impl fmt::Display for ENode<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let EGraph { saturated, func, .. } = self.class.graph;
        out.write_str(&head_text(func, &saturated.graph, self.node.head))
    }
}
