//! Binds each value of a function to classes of the graph.
//!
//! The graph knows only what is true everywhere. All that rests on a flag, a branch, memory or a
//! guess lives here, in which class a value is bound to. So a wrong guess is undone by walking the
//! loop again with other bindings, and what the first walk added stays harmlessly true.
//!
//! Blocks come in an order that keeps each loop in one piece. At the end of a loop its guesses are
//! checked, and the walk either goes on or returns to the header.
//!
//! | Part | What it owns | When a round fails |
//! |---|---|---|
//! | [`Env`] | Bindings, branch facts, orders, live edges and findings: what every other part reads | Rewound |
//! | [`Memory`] | Which states are the same; guesses about cells | Rewound; weakened |
//! | [`Guesses`] | What is guessed of one header's phis | Weakened |
//! | [`Joins`] | What each block's phis pick by | Kept, so that the next round finds the same nodes |
//! | [`Solving`] | For `smt`, the conditions and values above each block | Overwritten |
//! | [`Nest`] | The loops that are open, and their budget | |

mod bindings;
mod branches;
mod conditions;
mod consequences;
mod edges;
mod env;
mod findings;
mod guesses;
mod inputs;
mod joins;
mod memory;
mod nest;
mod operations;
mod orders;
mod refine;
mod scoped;
mod solver;
mod trace;
mod undoable;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

pub use self::bindings::{Binding, Val, Why};
use self::conditions::Learner;
use self::env::Env;
pub use self::findings::Walked;
pub use self::guesses::Guess;
use self::guesses::Guesses;
use self::inputs::Inputs;
use self::joins::Joins;
use self::memory::Memory;
use self::nest::Nest;
pub use self::orders::{Atom, Origin};
use self::solver::Solving;
pub use self::trace::Premise;
use super::graph::Graph;
use super::sweep::Sweeper;
use crate::Error;
use crate::analysis::alias::Aliases;
use crate::analysis::dom::DomTree;
use crate::analysis::loops::Loop;
use crate::analysis::memory::MemorySsa;
use crate::ir::{Block, Builtin, Function, Inst, Op, Type, Use};
use crate::stats::Log;

struct Walk<'a, 'r> {
    env: Env<'a, 'r>,
    /// `None` if memory is not modelled.
    memory: Option<Memory<'a>>,
    guesses: SecondaryMap<Loop, Guesses>,
    joins: Joins,
    nest: Nest<Mark>,
}

/// How far the walk had got when it came to a loop.
#[derive(Clone, Copy)]
struct Mark {
    env: env::Mark,
    memory: Option<memory::Mark>,
}

/// It fails only if the solver does.
pub fn walk(
    func: &Function,
    dom: &DomTree,
    graph: &mut Graph,
    sweeper: Option<&mut Sweeper>,
    log: &mut Log,
) -> Result<Walked, Error> {
    let (loops, options) = (dom.loops(func), *graph.options());
    let analyses = options.memory.then(|| (MemorySsa::new(func, dom), Aliases::new(func)));
    let mut walk = Walk {
        env: Env::new(func, dom, loops, graph, log.trace),
        memory: analyses.as_ref().map(|(ssa, aliases)| Memory::new(func, ssa, aliases)),
        guesses: SecondaryMap::new(),
        joins: Joins::new(func),
        nest: Nest::new(options.optimism),
    };
    for id in loops.iter() {
        walk.guesses[id] = Guesses::first(&walk.env, id);
    }
    for &arg in &func.args {
        walk.env.bind_opaque(arg);
    }
    walk.run(&mut sweeper.map(Solving::new), log).map_err(|cause| cause.within(format_args!("in @{}", func.name())))?;
    if analyses.as_ref().is_some_and(|(ssa, _)| ssa.budget_spent()) {
        log.budget_spent("memory-walk");
    }
    log.add("capped.bold", walk.guesses.values().filter(|guesses| guesses.is_thrifty()).count());
    log.add("ordered", walk.env.bindings.iter().filter(|(_, binding)| binding.why == Why::Ordered).count());
    let refutations = walk.guesses.values().flat_map(Guesses::refutations).copied().collect();
    Ok(Walked::new(walk.env, walk.joins.into_choices(), refutations))
}

impl Walk<'_, '_> {
    fn run(&mut self, solving: &mut Option<Solving>, log: &mut Log) -> Result<(), Error> {
        let (func, loops) = (self.env.func, self.env.loops);
        let (mut position, mut rounds) = (0, 1);
        while let Some(&block) = loops.nested_order().get(position) {
            if let Some(id) = loops.headed_by(block)
                && !self.nest.is_innermost(id)
            {
                self.nest.open(func, loops, id, self.mark());
            }
            self.visit(block, solving, log)?;
            position += 1;
            while let Some((id, round)) = self.nest.end_round(position) {
                let is_last_chance = round >= self.env.graph.options().rounds;
                if self.check_guesses(id, is_last_chance) {
                    self.nest.close();
                    continue;
                }
                if is_last_chance {
                    log.budget_spent("rounds");
                    self.guesses[id].give_up();
                }
                if self.nest.give_up_if_spent() {
                    log.budget_spent("loop-nest");
                }
                let (again, mark) = self.nest.innermost();
                self.rewind(mark);
                position = loops.position(loops[again].header);
                rounds += 1;
            }
        }
        log.add("rounds", rounds);
        log.add("visits", self.nest.visits());
        Ok(())
    }

    fn mark(&self) -> Mark {
        Mark { env: self.env.mark(), memory: self.memory.as_ref().map(Memory::mark) }
    }

    fn rewind(&mut self, mark: Mark) {
        self.env.rewind(mark.env);
        if let Some((memory, mark)) = self.memory.as_mut().zip(mark.memory) {
            memory.rewind(mark);
        }
    }

    fn visit(&mut self, block: Block, solving: &mut Option<Solving>, log: &mut Log) -> Result<(), Error> {
        let preds = self.env.live_forward_preds(block);
        let is_live = match self.env.loops.headed_by(block) {
            Some(id) => self.enter_loop(id, &preds),
            None => self.enter_block(block, &preds),
        };
        if !is_live {
            return Ok(());
        }
        self.env.edges.make_live(block);
        if let Some(solving) = solving {
            solving.enter(&mut self.env, block, &preds);
        }
        let mut count = 0;
        for inst in self.env.func.insts(block) {
            self.visit_inst(block, inst);
            if let Some(solving) = solving {
                solving.visit(&mut self.env, block, inst, log)?;
            }
            count += 1;
        }
        self.nest.spend(count);
        self.env.decide_edges(block);
        Ok(())
    }

    /// Binds the phis of a block that heads no loop, and says whether it is live.
    fn enter_block(&mut self, block: Block, preds: &[Block]) -> bool {
        let env = &mut self.env;
        if preds.is_empty() {
            return block == env.func.entry();
        }
        let inputs = Inputs::read(env, block, preds);
        if let &[pred] = preds {
            Learner::new(env, block).edge(pred, block);
        }
        if let Some(memory) = &mut self.memory {
            memory.enter_block(block, preds);
        }
        self.joins.bind_phis(env, block, &inputs);
        true
    }

    /// Binds the phis of a loop's header as guessed, and says whether it is live.
    fn enter_loop(&mut self, id: Loop, preds: &[Block]) -> bool {
        let (env, guesses) = (&mut self.env, &mut self.guesses[id]);
        let (header, is_reducible) = (env.loops[id].header, env.loops[id].reducible);
        if !self.nest.may_guess() {
            guesses.give_up();
        }
        if !preds.is_empty() {
            let inputs = Inputs::read(env, header, preds);
            guesses.start_from(env, header, &inputs);
        } else if !guesses.may_be_entered_sideways(env, id) {
            return false;
        }
        if is_reducible && let &[pred] = preds {
            Learner::new(env, header).edge(pred, header);
        }
        guesses.bind(env, header);
        if let Some(memory) = &mut self.memory {
            memory.enter_loop(env, id, preds, guesses);
        }
        true
    }

    /// Holds a loop's guesses against every edge into its header. Those that fail are weakened
    /// for another round.
    fn check_guesses(&mut self, id: Loop, is_last_chance: bool) -> bool {
        let (env, guesses) = (&mut self.env, &mut self.guesses[id]);
        let header = env.loops[id].header;
        let preds = env.live_preds(header);
        if preds.is_empty() {
            return true;
        }
        if !env.edges.is_live(header) {
            let inputs = Inputs::read(env, header, &preds);
            guesses.start_sideways(env, header, &inputs);
            return false;
        }
        env.graph.catch_up();
        let inputs = Inputs::read(env, header, &preds);
        let mut holds = guesses.check(env, header, &inputs);
        if let Some(memory) = &mut self.memory {
            holds &= memory.check_guesses(env, id, guesses, &inputs);
        }
        holds && (is_last_chance || !guesses.sharpen(env, &inputs))
    }

    fn visit_inst(&mut self, at: Block, inst: Inst) {
        let env = &mut self.env;
        let func = env.func;
        let data = &func[inst];
        if data.op == Op::Phi {
            return;
        }
        // The cases of a switch are no values.
        let count = if data.op == Op::Switch { 1 } else { func.operands(inst).len() };
        let mut operands = SmallVec::<[Val; 4]>::new();
        for index in 0..count {
            operands.push(env.read(at, Use { user: inst, index }));
        }
        if data.op == Op::Select {
            self.joins.note_select(env.graph, operands[0].plain);
        }
        match (data.op, &mut self.memory) {
            (op, _) if op.is_pure() => operations::bind(env, &self.joins, at, inst, &operands),
            (Op::Load, Some(memory)) if data.is_simple_access() => {
                memory.bind_load(env, &self.guesses, at, inst, operands[0]);
            }
            (Op::Load, Some(memory)) if func.is_unordered(inst) => {
                memory.bind_unordered_load(env, at, inst, operands[0])
            }
            (Op::Call, memory) if func.is_repeatable_call(inst) => {
                memory::bind_call(env, memory.as_ref(), inst, &operands);
            }
            (Op::Store, Some(memory)) if data.is_simple_access() => memory.visit_store(env, at, inst, &operands),
            _ if data.ty != Type::Void => env.bind_opaque(inst),
            _ => {}
        }
        if env.findings.is_traced {
            trace::note_premises(env, at, inst, &operands);
        }
        match data.op {
            Op::Load | Op::Store => Learner::new(env, at).access(inst),
            Op::Call if func.builtin(inst) == Some(Builtin::Invariant) => {
                self.memory.iter_mut().for_each(|memory| memory.visit_invariant(env, inst));
            }
            Op::Call if func.builtin(inst) == Some(Builtin::Assume) => {
                Learner::new(env, at).truth(func.operand(inst, 0), true);
            }
            _ => {}
        }
    }
}
