//! What a walk finds besides classes, and how all of it becomes a [`Numbering`].

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::Binding;
use super::bindings::Bindings;
use super::env::Env;
use super::orders::Row;
use super::trace::{Check, Premise, Refutation};
use crate::gvn::egraph::graph::id_of;
use crate::gvn::{Known, Numbering, Poison};
use crate::ir::{Block, Inst, Use, Value};

pub enum Finding {
    KnownUse(Use, Known),
    Origins(Inst, SmallVec<[Value; 2]>),
    RedundantStore(Inst),
    /// The store is redundant if this value, which is there already, may replace its own.
    StoreOfEqual(Inst, Value),
    Premise(Premise),
    Check(Check),
    /// The orders that decided this compare.
    Chain(Inst, Vec<Row>),
}

pub struct Findings {
    list: Vec<Finding>,
    /// Whether premises, checks and chains are wanted, which only an explanation reads.
    pub is_traced: bool,
}

#[derive(Clone, Copy)]
pub struct Mark(usize);

impl Findings {
    pub fn new(is_traced: bool) -> Findings {
        Findings { list: Vec::new(), is_traced }
    }

    pub fn push(&mut self, finding: Finding) {
        self.list.push(finding);
    }

    pub fn mark(&self) -> Mark {
        Mark(self.list.len())
    }

    pub fn rewind(&mut self, mark: Mark) {
        self.list.truncate(mark.0);
    }
}

/// All that a walk leaves behind, beside the graph.
pub struct Walked {
    pub numbering: Numbering,
    bindings: Bindings,
    /// The choice that each block's phis were last made with.
    pub choices: SecondaryMap<Block, Option<u32>>,
    pub refutations: Vec<Refutation>,
    /// These three are kept only for a log that asks for a trace.
    pub premises: Vec<Premise>,
    pub checks: Vec<Check>,
    pub chains: Vec<(Inst, Vec<Row>)>,
}

impl Walked {
    pub(super) fn new(env: Env, choices: SecondaryMap<Block, Option<u32>>, refutations: Vec<Refutation>) -> Walked {
        let Env { func, dom, graph, bindings, edges, findings, .. } = env;
        graph.saturate();
        let (live_blocks, dead_edges) = edges.into_parts();
        let mut numbering = Numbering { live_blocks, dead_edges, ..Numbering::default() };
        numbering.classes.resize(func.value_capacity());
        numbering.sharper.resize(func.value_capacity());
        for (value, binding) in bindings.iter() {
            let (plain, sharp) = (graph.class(binding.val.plain), graph.class(binding.val.sharp));
            numbering.classes[value] = plain.into();
            if sharp != plain {
                numbering.sharper[value] = sharp.into();
            }
            for class in [plain, sharp] {
                if let Some(constant) = graph.constant_of(id_of(class)) {
                    numbering.constants.entry(class).or_insert_with(|| (func[value].ty, constant.clone()));
                }
            }
            if binding.leaning {
                numbering.leaning.insert(value);
            }
        }
        let (mut stores_of_equals, mut premises, mut checks, mut chains) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for finding in findings.list {
            match finding {
                Finding::KnownUse(used, known) => numbering.known_uses.push((used, known)),
                Finding::Origins(load, origins) => _ = numbering.origins.insert(load, origins),
                Finding::RedundantStore(store) => numbering.redundant_stores.push(store),
                Finding::StoreOfEqual(store, there) => stores_of_equals.push((store, there)),
                Finding::Premise(premise) => premises.push(premise),
                Finding::Check(check) => checks.push(check),
                Finding::Chain(compare, rows) => chains.push((compare, rows)),
            }
        }
        let poison = Poison::new(func, dom, &numbering);
        stores_of_equals.retain(|&(store, there)| poison.refines(there, func.operand(store, 0), store));
        numbering.redundant_stores.extend(stores_of_equals.iter().map(|&(store, _)| store));
        Walked { numbering, bindings, choices, refutations, premises, checks, chains }
    }

    /// `None` for a value that is never computed.
    pub fn binding(&self, value: Value) -> Option<&Binding> {
        self.bindings.get(value)
    }
}
