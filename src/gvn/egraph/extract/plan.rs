//! A way to compute a value from what is at hand.

use smallvec::SmallVec;

use crate::gvn::Class;
use crate::gvn::egraph::graph::{Graph, id_of};
use crate::gvn::eliminate::Eliminator;
use crate::ir::{Block, Function, Inst, Op, Type, Value};
use crate::text;

/// A value that a plan reads more often than this is taken to be read this often. No instruction
/// is known to read one as often, so the poison test gives the same answer.
const MAX_READS: usize = 64;

/// Steps come after their operands, and the last one gives the result. A step may be read twice.
#[derive(Clone)]
pub struct Plan {
    pub steps: Steps,
    /// Of its new instructions, and of the values that would stay only for its sake.
    pub cost: u32,
}

pub type Steps = SmallVec<[Step; 3]>;

#[derive(Clone)]
pub struct Step {
    pub action: Action,
    pub ty: Type,
    pub class: Class,
    /// Positions in the plan.
    pub operands: SmallVec<[usize; 3]>,
    /// Of this step alone.
    pub cost: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Action {
    Have(Value),
    Constant,
    /// For an overflow test, both the call and the `extractvalue` of its flag.
    Make(Op),
    /// `pointer + index * size + offset` in one instruction, with an index only if there is a size.
    Address {
        size: Option<i64>,
        offset: i64,
    },
    /// Its operands follow the edges of this one of the graph's choices.
    Phi {
        block: Block,
        choice: u32,
    },
}

impl Step {
    pub fn is_new(&self) -> bool {
        !matches!(self.action, Action::Have(_) | Action::Constant)
    }
}

impl Plan {
    pub fn root(&self) -> &Step {
        self.steps.last().expect("a plan has a step")
    }

    /// The values at hand that it builds on.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.steps.iter().filter_map(|step| if let Action::Have(value) = step.action { Some(value) } else { None })
    }

    /// Whether it makes a single instruction.
    pub fn is_flat(&self) -> bool {
        self.steps.iter().filter(|step| step.is_new()).count() == 1
    }

    /// How often each step is read on the way to the step at `top`.
    pub fn reads(&self, top: usize) -> SmallVec<[usize; 8]> {
        let mut reads = SmallVec::from_elem(0, top + 1);
        reads[top] = 1;
        for at in (0..=top).rev() {
            for &operand in &self.steps[at].operands {
                reads[operand] = MAX_READS.min(reads[operand] + reads[at]);
            }
        }
        reads
    }

    /// The values beneath the step at `top` with their classes, once for each time that they are read.
    pub fn parts(&self, top: usize) -> SmallVec<[(Value, Class); 4]> {
        let mut parts = SmallVec::new();
        for (step, reads) in self.steps.iter().zip(self.reads(top)) {
            if let Action::Have(value) = step.action {
                parts.extend(std::iter::repeat_n((value, step.class), reads));
            }
        }
        parts
    }

    /// The same plan, but that it takes what has been made since it was found.
    pub fn sharing(&self, state: &Eliminator) -> Plan {
        let mut plan = self.clone();
        let (root, beneath) = plan.steps.split_last_mut().expect("a plan has a step");
        if !matches!(root.action, Action::Phi { .. }) {
            for step in beneath.iter_mut().filter(|step| step.is_new()) {
                if let Some(value) = state.leaders(step.class).next() {
                    (step.action, step.operands) = (Action::Have(value), SmallVec::new());
                }
            }
        }
        plan
    }

    /// Whether it would only make `inst` over again.
    pub fn repeats(&self, state: &Eliminator, inst: Inst) -> bool {
        let func = &*state.func;
        let is_field = func[inst].op == Op::ExtractValue && func[func.operand(inst, 0)].op.is_overflow_test();
        let inst = if is_field { func.operand(inst, 0) } else { inst };
        let is_same_operator = match self.root().action {
            Action::Make(op) => op == func[inst].op || op.commuted() == Some(func[inst].op),
            Action::Address { .. } => func[inst].op == Op::Gep,
            _ => false,
        };
        is_same_operator
            && self.is_flat()
            && self.values().all(|value| state.variable_operands(inst).any(|own| own == value))
            && state.variable_operands(inst).all(|own| self.values().any(|value| own == value))
    }

    /// As a term of the rule language, down to a depth that a remark can hold.
    pub fn show(&self, func: &Function, graph: &Graph) -> String {
        self.show_step(func, graph, self.root(), 6)
    }

    fn show_step(&self, func: &Function, graph: &Graph, step: &Step, depth: u32) -> String {
        let name = match step.action {
            Action::Have(value) => return func.show(value).to_string(),
            Action::Constant => {
                let constant = graph.constant_of(id_of(step.class)).expect("the class is a constant");
                return text::constant_text(&func.ctx, step.ty, constant);
            }
            _ if depth == 0 => return "...".into(),
            Action::Make(op) => op.spelling(),
            Action::Address { .. } => Op::Gep.spelling(),
            Action::Phi { .. } => Op::Phi.spelling(),
        };
        let show = |&operand: &usize| self.show_step(func, graph, &self.steps[operand], depth - 1);
        format!("({name} {})", step.operands.iter().map(show).collect::<Vec<_>>().join(" "))
    }
}
