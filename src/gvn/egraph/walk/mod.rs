//! Binds each value of a function to classes of the graph.
//!
//! The graph knows only what is true everywhere. All that rests on a flag, a branch, memory or a
//! guess lives here, in which class a value is bound to. So a wrong guess is undone by walking the
//! loop again with other bindings, and what the first walk added stays harmlessly true.
//!
//! Blocks come in an order that keeps each loop in one piece. At the end of a loop its guesses are
//! checked, and the walk either goes on or returns to the header.

mod cells;
mod conditions;
mod guesses;
mod joins;
mod memory;
mod refine;
mod scope;
mod stores;
mod trace;
mod values;

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use egg::Id;
use smallvec::SmallVec;

use self::guesses::Guesses;
use self::scope::{Mark, Scope};
pub use self::trace::{Check, Premise, Refutation};
use super::graph::{Graph, id_of};
use crate::analysis::alias::Aliases;
use crate::analysis::dom::DomTree;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::memory::{MemorySsa, State};
use crate::facts::Facts;
use crate::gvn::{Known, Numbering, Poison};
use crate::ir::{Block, Function, Inst, Use, Value};
use crate::rules::RuleId;
use crate::stats::Log;

/// The walks of an outermost loop may together cover it this many times.
const WALKS_PER_NEST: usize = 16;

/// What a value is, whenever it is not poison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Val {
    /// Its class by the total meaning of the operations beneath it.
    pub plain: Id,
    /// Its class once flags and the branches above it are taken into account.
    pub sharp: Id,
    pub facts: Facts,
}

#[derive(Clone, Copy, Debug)]
pub struct Binding {
    pub val: Val,
    pub why: Why,
    /// A value that it is an exact copy of, or poison.
    pub copy_of: PackedOption<Value>,
    /// See [`Numbering::leaning`].
    pub leaning: bool,
}

/// Where a binding comes from, if not from the operation alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Why {
    Operation,
    /// The sharp class is this rule's right side.
    Refined(RuleId),
    /// Known bits, ranges or the branches above leave one value.
    Decided,
    /// It compares a phi, and what is known on some edges gives the answer there.
    OnEdges,
    /// A phi or a load gets the same along every edge that may be taken.
    Joined,
    /// A load reads what this instruction wrote.
    Written(Inst),
    ConstantMemory,
    /// A load reads what was there in this state.
    Unchanged(State),
    Guessed(Guess),
}

pub use guesses::Guess;

/// What the walk has found besides classes. A new round of a loop drops those of the last.
enum Finding {
    KnownUse(Use, Known),
    Origins(Inst, SmallVec<[Value; 2]>),
    RedundantStore(Inst),
    /// The store is redundant if this value, which is there already, may replace its own.
    StoreOfEqual(Inst, Value),
    Premise(Premise),
    Check(Check),
}

pub struct Walk<'a, 'r> {
    func: &'a Function,
    dom: &'a DomTree,
    loops: &'a Loops,
    memory: Option<(&'a MemorySsa, &'a Aliases<'a>)>,
    graph: &'a mut Graph<'r>,
    /// The block whose branch facts apply.
    at: Block,
    scope: Scope<'a>,
    bindings: Vec<Option<Binding>>,
    findings: Vec<Finding>,
    /// Only the live blocks and dead edges are kept up to date during the walk.
    numbering: Numbering,
    cases: conditions::Cases,
    states: memory::States,
    choices: SecondaryMap<Block, Option<u32>>,
    edge_numbers: SecondaryMap<Block, u32>,
    guesses: SecondaryMap<Loop, Guesses>,
    refutations: Vec<Refutation>,
    is_traced: bool,
    visits: usize,
    /// The loops that are being walked, outermost first.
    open: Vec<OpenLoop>,
    /// How many more instructions the walks of the outermost open loop may visit. With none left,
    /// nothing is guessed.
    allowance: Option<usize>,
}

struct OpenLoop {
    id: Loop,
    end: usize,
    rounds: usize,
    scope: Mark,
    findings: usize,
}

/// All that a walk leaves behind, beside the graph.
pub struct Walked {
    pub numbering: Numbering,
    pub bindings: Vec<Option<Binding>>,
    /// The choice that each block's phis were last made with.
    pub choices: SecondaryMap<Block, Option<u32>>,
    pub refutations: Vec<Refutation>,
    /// These two are kept only for a log that asks for a trace.
    pub premises: Vec<Premise>,
    pub checks: Vec<Check>,
}

impl Walked {
    pub fn binding(&self, value: Value) -> Option<&Binding> {
        self.bindings.get(value.as_u32() as usize)?.as_ref().filter(|_| self.numbering.class(value).is_some())
    }
}

pub fn walk(func: &Function, dom: &DomTree, loops: &Loops, graph: &mut Graph, log: &mut Log) -> Walked {
    let memory = graph.options().memory.then(|| (MemorySsa::new(func, dom), Aliases::new(func)));
    let mut walk = Walk {
        func,
        dom,
        loops,
        memory: memory.as_ref().map(|(states, aliases)| (states, aliases)),
        graph,
        at: func.entry(),
        scope: Scope::new(dom),
        bindings: vec![None; func.value_capacity()],
        findings: Vec::new(),
        numbering: Numbering::default(),
        cases: conditions::Cases::default(),
        states: memory::States::default(),
        choices: SecondaryMap::with_capacity(func.block_capacity()),
        edge_numbers: SecondaryMap::with_capacity(func.block_capacity()),
        guesses: SecondaryMap::new(),
        refutations: Vec::new(),
        is_traced: log.trace,
        visits: 0,
        open: Vec::new(),
        allowance: None,
    };
    for &arg in &func.args {
        walk.bind_opaque(arg);
    }
    walk.run(log);
    if memory.as_ref().is_some_and(|(states, _)| states.budget_spent()) {
        log.budget_spent("memory-walk");
    }
    walk.finish()
}

impl Walk<'_, '_> {
    fn run(&mut self, log: &mut Log) {
        let (order, mut position, mut rounds) = (self.loops.nested_order(), 0, 1);
        while let Some(&block) = order.get(position) {
            if let Some(id) = self.loops.headed_by(block).filter(|&id| self.open.last().is_none_or(|it| it.id != id)) {
                self.open_loop(id, position);
            }
            self.visit(block);
            position += 1;
            while let Some(open) = self.open.last_mut().filter(|open| open.end == position) {
                open.rounds += 1;
                let (id, is_last_chance) = (open.id, open.rounds >= self.graph.options().rounds);
                if self.check_guesses(id, is_last_chance) {
                    self.open.pop();
                    continue;
                }
                if is_last_chance {
                    log.budget_spent("rounds");
                    self.guesses[id].give_up();
                }
                if self.allowance == Some(0) {
                    log.budget_spent("loop-nest");
                    self.allowance = None;
                    self.open.truncate(1);
                }
                position = self.rewind();
                rounds += 1;
            }
        }
        log.add("rounds", rounds);
        log.add("visits", self.visits);
    }

    fn open_loop(&mut self, id: Loop, position: usize) {
        let blocks = self.loops.blocks(id);
        if self.open.is_empty() {
            let size = || blocks.iter().map(|&block| self.func.insts(block).count()).sum::<usize>();
            self.allowance = self.graph.options().optimism.then(|| WALKS_PER_NEST * (size() + 64));
        }
        let (scope, findings) = (self.scope.mark(), self.findings.len());
        self.open.push(OpenLoop { id, end: position + blocks.len(), rounds: 0, scope, findings });
    }

    /// Forgets what was found in the innermost open loop, and gives the position of its header.
    fn rewind(&mut self) -> usize {
        let open = self.open.last().expect("a loop is open");
        self.scope.rewind(open.scope);
        self.findings.truncate(open.findings);
        self.loops.position(self.loops[open.id].header)
    }

    fn visit(&mut self, block: Block) {
        let func = self.func;
        let preds = self.live_preds(block, false);
        let is_live = match self.loops.headed_by(block) {
            Some(id) => self.enter_loop(id, &preds),
            None => self.enter_block(block, &preds),
        };
        if !is_live {
            self.numbering.live_blocks.remove(block);
            return;
        }
        self.numbering.live_blocks.insert(block);
        let mut count = 0;
        for inst in func.insts(block) {
            self.visit_inst(inst);
            count += 1;
        }
        self.allowance = self.allowance.map(|left| left.saturating_sub(count));
        self.visits += count;
        self.leave(block);
    }

    /// The blocks that an edge to `block` may be taken from, each once, in a fixed order.
    fn live_preds(&self, block: Block, with_back_edges: bool) -> SmallVec<[Block; 4]> {
        let counts = |&pred: &Block| {
            self.numbering.is_live_edge(pred, block) && (with_back_edges || !self.dom.order.is_back_edge(pred, block))
        };
        let mut preds: SmallVec<[Block; 4]> = self.func.preds(block).iter().copied().filter(counts).collect();
        if preds.len() > 1 {
            preds.sort_unstable_by_key(|&pred| self.loops.position(pred));
            preds.dedup();
        }
        preds
    }

    fn finish(self) -> Walked {
        self.graph.saturate();
        let Walk { func, dom, graph, mut numbering, bindings, findings, choices, refutations, .. } = self;
        numbering.classes.resize(bindings.len());
        numbering.sharper.resize(bindings.len());
        for (value, binding) in (0..).map(Value::from_u32).zip(&bindings) {
            let Some(binding) = binding else { continue };
            if func.block_of(value).is_some_and(|block| !numbering.live_blocks.contains(block)) {
                continue;
            }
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
        let (mut stores_of_equals, mut premises, mut checks) = (Vec::new(), Vec::new(), Vec::new());
        for finding in findings {
            match finding {
                Finding::KnownUse(used, known) => numbering.known_uses.push((used, known)),
                Finding::Origins(load, origins) => _ = numbering.origins.insert(load, origins),
                Finding::RedundantStore(store) => numbering.redundant_stores.push(store),
                Finding::StoreOfEqual(store, there) => stores_of_equals.push((store, there)),
                Finding::Premise(premise) => premises.push(premise),
                Finding::Check(check) => checks.push(check),
            }
        }
        let poison = Poison::new(func, dom, &numbering);
        stores_of_equals.retain(|&(store, there)| poison.refines(there, func.operand(store, 0), store));
        numbering.redundant_stores.extend(stores_of_equals.iter().map(|found| found.0));
        Walked { numbering, bindings, choices, refutations, premises, checks }
    }
}
