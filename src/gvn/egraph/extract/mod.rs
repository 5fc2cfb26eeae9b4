//! Extraction under dominance.
//!
//! The input is always a valid answer, and the eliminator has the first word: a value that is at
//! hand is free. For an instruction that it leaves, an [`Extractor`] decides on another form. A
//! [`search`] makes a [`plan`] of that, which is built if it has [`safety`] and passes the poison test.

mod build;
mod choices;
mod flags;
mod greedy;
mod ledger;
mod optimal;
mod phis;
mod plan;
mod refusal;
mod safety;
mod search;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use egg::{Id, Language};

pub use self::choices::{Choices, Extractor, NoExtractor};
pub use self::greedy::Greedy;
use self::ledger::Ledger;
pub use self::optimal::Optimal;
pub use self::refusal::Refusal;
use super::graph::{Graph, Head, Node, id_of};
use super::{EGraph, Saturated};
use crate::Error;
use crate::analysis::{dom::DomTree, loops::Loops};
use crate::cost::{CostModel, Kind, Prices, Work};
use crate::gvn::eliminate::Eliminator;
use crate::gvn::{Edits, Numbering};
use crate::ir::{Block, Function, Inst, Op, Type};
use crate::stats::Log;

/// A limit on cost that no plan reaches, and to which costs can still be added.
const UNLIMITED: u32 = u32::MAX / 2;

/// How forms are picked.
#[derive(Clone)]
pub struct Extraction {
    pub extractor: Arc<dyn Extractor>,
    pub limits: Limits,
}

/// Budgets for each instruction.
#[derive(Clone, Copy)]
pub struct Limits {
    /// How many new instructions may lie on top of each other.
    pub depth: usize,
    /// How many nodes may be tried.
    pub search: usize,
}

impl Limits {
    /// The search recurses this deeply at most.
    pub const MAX_DEPTH: usize = 256;
}

impl Default for Limits {
    fn default() -> Self {
        Limits { depth: 64, search: 1000 }
    }
}

/// One extraction from one function.
struct Rewriter<'a> {
    graph: &'a Graph<'a>,
    loops: &'a Loops,
    /// The choice of the graph that each block's phis were made with.
    joins: &'a SecondaryMap<Block, Option<u32>>,
    prices: &'a Prices<'a>,
    limits: Limits,
    ledger: Ledger,
    /// Made when a phi first needs inputs.
    members: OnceCell<phis::Members>,
    /// Values from this number on are new.
    old_values: usize,
    rebuilt: usize,
    /// The names of the budgets that ran out.
    spent: BTreeSet<&'static str>,
    /// `None` unless somebody wants to read them.
    refusals: Option<Vec<(Inst, Refusal)>>,
}

pub fn run(
    saturated: &mut Saturated,
    func: &mut Function,
    dom: &DomTree,
    &Extraction { ref extractor, limits }: &Extraction,
    costs: &dyn CostModel,
    log: &mut Log,
) -> Result<Edits, Error> {
    let prices = Prices::new(costs, dom);
    let choices = extractor.choose(&EGraph::new(saturated, func, dom, &prices, limits), log)?;
    let (graph, joins, numbering) = (&saturated.graph, &saturated.walked.choices, &mut saturated.walked.numbering);
    let mut rewriter = Rewriter::new(graph, joins, func, dom, numbering, &prices, limits);
    rewriter.refusals = (log.remarks.is_some() || log.trace).then(Vec::new);
    let edits = Eliminator::new(func, dom, numbering).run(log, |state, inst| rewriter.follow(&choices, state, inst));
    log.add("rebuilt", rewriter.rebuilt);
    rewriter.spent.iter().for_each(|budget| log.budget_spent(budget));
    saturated.refusals = rewriter.refusals.unwrap_or_default();
    Ok(edits)
}

impl<'a> Rewriter<'a> {
    fn new(
        graph: &'a Graph<'a>,
        joins: &'a SecondaryMap<Block, Option<u32>>,
        func: &Function,
        dom: &'a DomTree,
        numbering: &Numbering,
        prices: &'a Prices<'a>,
        limits: Limits,
    ) -> Self {
        Rewriter {
            graph,
            loops: dom.loops(func),
            joins,
            prices,
            limits,
            ledger: Ledger::new(func, dom, numbering),
            members: OnceCell::new(),
            old_values: func.value_capacity(),
            rebuilt: 0,
            spent: BTreeSet::new(),
            refusals: None,
        }
    }

    /// A quick test, which most instructions fail.
    fn has_alternatives(&self, state: &Eliminator, inst: Inst) -> bool {
        let (func, numbering) = (&*state.func, &*state.numbering);
        let has_another_form = match func[inst].op {
            Op::Gep => func[state.edits.operand(func, inst, 0)].op == Op::Gep,
            Op::ExtractValue => true,
            Op::Load => numbering.origins.contains_key(&inst),
            Op::Phi if is_plain_join(func, state.dom, state.block()) => false,
            op if op.is_pure() => false,
            _ => return false,
        };
        safety::is_rebuildable(&func.ctx, func[inst].ty)
            && (has_another_form
                || numbering.sharper[inst].is_some()
                || numbering.class(inst).is_some_and(|class| self.graph.nodes(id_of(class)).nth(1).is_some()))
    }
}

/// Whether a phi of `block` can give way to an instruction after the phis.
fn is_plain_join(func: &Function, dom: &DomTree, block: Block) -> bool {
    let is_plain = |&pred: &Block| {
        matches!(func[func.terminator(pred)].op, Op::Jump | Op::Branch | Op::Switch)
            && !dom.order.is_back_edge(pred, block)
    };
    func.preds(block).len() == 2 && func.preds(block).iter().all(is_plain)
}

/// What the instructions for `node` alone would cost in `block`.
pub fn price_of_node(graph: &Graph, prices: &Prices, func: &Function, block: Block, node: &Node) -> u32 {
    let op = match node.head {
        Head::Op(op) | Head::Detailed(op, _) => op,
        Head::Phi(_) => Op::Phi,
        Head::Load(_) => Op::Load,
        Head::Call(_) => Op::Call,
        _ => return 0,
    };
    let describe = |child: Id| (graph.data(child).ty, graph.constant_of(child));
    let cost = prices.of(func, block, Work::new(op, node.ty, node.children(), describe));
    if op.is_overflow_test() && graph.ctx().types.scalar(node.ty) == Type::BOOL {
        return cost + prices.of(func, block, Work::plain(Kind::Op(Op::ExtractValue), node.ty));
    }
    cost
}
