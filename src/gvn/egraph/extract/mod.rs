//! Extraction under dominance.
//!
//! The input is always a valid answer, and the eliminator has the first word: a value that is at
//! hand is free. An instruction that it leaves is rebuilt from another node of its classes if that
//! adds less than it frees, and passes the poison test.

mod build;
mod costs;
mod ledger;
mod phis;
mod search;

use cranelift_entity::SecondaryMap;
use egg::Id;

pub use self::costs::Costs;
use self::ledger::Ledger;
use super::Saturated;
use super::graph::{Graph, id_of};
use crate::analysis::{dom::DomTree, loops::Loops};
use crate::gvn::eliminate::Eliminator;
use crate::gvn::{Class, Edits};
use crate::ir::{Block, Function, Inst, Op, Type, Value};
use crate::stats::Log;

/// A way to come by the value of a class.
enum Plan {
    Have(Value, Class),
    Constant(Class),
    Make {
        op: Op,
        ty: Type,
        class: Class,
        operands: Vec<Plan>,
    },
    /// `pointer + index * size + offset`, in one instruction.
    Address {
        ty: Type,
        class: Class,
        pointer: Box<Plan>,
        index: Option<(Box<Plan>, i64)>,
        offset: i64,
    },
    Phi {
        ty: Type,
        class: Class,
        block: Block,
        inputs: Vec<(Block, Plan)>,
    },
}

struct Extractor<'a, 'r> {
    graph: &'a Graph<'r>,
    loops: &'a Loops,
    choices: &'a SecondaryMap<Block, Option<u32>>,
    costs: &'a Costs,
    ledger: Ledger,
    /// Every value of each class, made when a phi first needs inputs.
    members: std::cell::OnceCell<phis::Members>,
    rebuilt: usize,
}

pub fn run(saturated: &mut Saturated, func: &mut Function, dom: &DomTree, costs: &Costs, log: &mut Log) -> Edits {
    let Saturated { graph, loops, walked } = saturated;
    let (ledger, members) = (Ledger::new(func, dom, &walked.numbering), Default::default());
    let mut extractor = Extractor { graph, loops, choices: &walked.choices, costs, ledger, members, rebuilt: 0 };
    let edits =
        Eliminator::new(func, dom, &mut walked.numbering).run(log, |state, inst| extractor.rewrite(state, inst));
    log.add("rebuilt", extractor.rebuilt);
    edits
}

impl Extractor<'_, '_> {
    fn rewrite(&mut self, state: &mut Eliminator, inst: Inst) -> Option<Value> {
        let data = &state.func[inst];
        let is_scalar = matches!(data.ty, Type::Int(_) | Type::Ptr(_) | Type::Float(_));
        if !is_scalar || !(data.op.is_pure() || data.op == Op::Load) || !self.has_alternatives(state, inst) {
            return None;
        }
        self.ledger.catch_up(state);
        if self.ledger.is_dead(inst) {
            return None;
        }
        let freed = self.ledger.release(state, inst, self.loops, self.costs);
        let plans = self.plans(state, inst, freed);
        self.ledger.restore();
        let value = plans.iter().find_map(|plan| self.carry_out(state, inst, plan))?;
        self.rebuilt += 1;
        Some(value)
    }

    fn has_alternatives(&self, state: &Eliminator, inst: Inst) -> bool {
        state.numbering.sharper[inst].is_some()
            || state.func[inst].op == Op::Gep && state.func[state.edits.operand(state.func, inst, 0)].op == Op::Gep
            || state.func[inst].op == Op::ExtractValue
            || state.func[inst].op == Op::Load && state.numbering.origins.contains_key(&inst)
            || state.numbering.class(inst).is_some_and(|class| self.graph.nodes(id_of(class)).nth(1).is_some())
    }

    fn class(&self, id: Id) -> Class {
        self.graph.class(id)
    }
}
