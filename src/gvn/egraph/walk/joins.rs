//! The phis of blocks that head no loop. Each is a function of its inputs and of the edge that was taken.

use cranelift_entity::SecondaryMap;
use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::conditions::on_edge;
use super::env::Env;
use super::inputs::{Input, Inputs};
use super::{Val, Why};
use crate::facts::{Facts, null};
use crate::gvn::diamond;
use crate::gvn::egraph::graph::{Choice, Graph};
use crate::ir::{Block, CastOp, Constant, Function, Inst, Int, IntPred, Op, Type, Value};

/// How many inputs a phi may have, and how many phis deep, for a compare to be tried on each.
const MAX_COMPARED_INPUTS: usize = 8;
const MAX_COMPARED_DEPTH: u32 = 3;

pub struct Joins {
    /// The number in the graph of the [`Choice`] that each block's phis were last made with.
    choices: SecondaryMap<Block, Option<u32>>,
    /// By their condition or its opposite, the phis of diamonds that are not yet known as `select`s.
    diamonds: FxHashMap<Id, Diamonds>,
    /// Whether the function turns a condition into a number, as a count without a branch does.
    extends_conditions: bool,
}

#[derive(Default)]
struct Diamonds {
    first: Option<Block>,
    /// Whether there is a second diamond or a `select`, which a phi could turn out equal to.
    has_rival: bool,
    /// Each phi with its condition and its arms.
    waiting: SmallVec<[(Id, Id, [Id; 2]); 2]>,
}

impl Diamonds {
    fn equate(&mut self, graph: &mut Graph) {
        if self.has_rival {
            self.waiting.drain(..).for_each(|(phi, condition, arms)| graph.equate_with_select(phi, condition, arms));
        }
    }
}

impl Joins {
    pub fn new(func: &Function) -> Joins {
        let extends =
            |inst: Inst| func[inst].op == Op::Cast(CastOp::ZExt) && func[func.operand(inst, 0)].ty == Type::BOOL;
        let extends_conditions = func.all_insts().any(extends);
        Joins { choices: SecondaryMap::new(), diamonds: FxHashMap::default(), extends_conditions }
    }

    pub fn bind_phis(&mut self, env: &mut Env, block: Block, inputs: &Inputs) {
        if inputs.phis.is_empty() {
            return;
        }
        let choice = self.choice(env, block, &inputs.preds);
        // A diamond's choice has the edge for `true` first, wherever the walk has it.
        let is_reversed = env.graph.choice(choice).preds[0] != inputs.preds[0];
        for (index, &phi) in inputs.phis.iter().enumerate() {
            let mut own: SmallVec<[Input; 4]> = inputs.of(index).collect();
            if is_reversed {
                own.reverse();
            }
            bind_phi(env, phi, choice, &own);
            if let Some(condition) = env.graph.choice(choice).condition {
                let arms = [own[0].defined.plain, own[1].defined.plain];
                self.relate_diamond(env.graph, block, env.bindings[phi].val.plain, condition, arms);
            }
        }
    }

    /// Lets the phi of a diamond meet what else the condition decides: another diamond, or a sum.
    fn relate_diamond(&mut self, graph: &mut Graph, block: Block, phi: Id, condition: Id, arms: [Id; 2]) {
        if graph.same(arms[0], arms[1]) {
            return;
        }
        if self.extends_conditions {
            graph.equate_with_sum(phi, condition, arms);
        }
        let diamonds = self.diamonds.entry(graph.polarity(condition).0).or_default();
        diamonds.waiting.push((phi, condition, arms));
        diamonds.has_rival |= *diamonds.first.get_or_insert(block) != block;
        diamonds.equate(graph);
    }

    /// Lets the phis of the diamonds on `condition` meet a `select` on it.
    pub fn note_select(&mut self, graph: &mut Graph, condition: Id) {
        let diamonds = self.diamonds.entry(graph.polarity(condition).0).or_default();
        diamonds.has_rival = true;
        diamonds.equate(graph);
    }

    /// The choice among these edges. It is that of the last round, if the edges are the same.
    fn choice(&mut self, env: &mut Env, block: Block, preds: &[Block]) -> u32 {
        let choice = match diamond(env.func, env.dom, block, preds) {
            Some((condition, arms)) => {
                Choice { block, preds: arms[..].into(), condition: Some(env.bindings[condition].val.plain) }
            }
            None => Choice { block, preds: preds.into(), condition: None },
        };
        let number = match self.choices[block] {
            Some(old) if *env.graph.choice(old) == choice => old,
            _ => env.graph.add_choice(choice),
        };
        self.choices[block] = Some(number);
        number
    }

    /// `phi pred constant` as a phi of answers, if what is known on the edges gives some of them.
    pub fn compare_on_edges(&self, env: &mut Env, pred: IntPred, phi: Value, constant: Val) -> Option<Id> {
        let func = env.func;
        // rustc tests a pointer for null by its address.
        if pred.is_equality()
            && env.graph.int_of(constant.sharp).is_some_and(Int::is_zero)
            && let Some(pointer) = null::address_of(func, phi)
        {
            let null = env.graph.constant(Type::PTR, Constant::Zero);
            return self.compare_within(env, pred, pointer, env.val_of(null), MAX_COMPARED_DEPTH);
        }
        self.compare_within(env, pred, phi, constant, MAX_COMPARED_DEPTH)
    }

    fn compare_within(&self, env: &mut Env, pred: IntPred, phi: Value, constant: Val, depth: u32) -> Option<Id> {
        let (func, phi) = (env.func, env.bindings.source(phi));
        if depth == 0 || func[phi].op != Op::Phi || func.operands(phi).len() > MAX_COMPARED_INPUTS {
            return None;
        }
        let block = func.block_of(phi)?;
        let choice = self.choices[block]?;
        let mut edges = SmallVec::<[(Val, Option<Id>); 4]>::new();
        // The graph has folded the compare on the edges that bring constants. Only another answer is news.
        let mut is_news = false;
        for from in env.graph.choice(choice).preds.clone() {
            let input = func.incoming_from(phi, from).expect("a phi has an entry for each edge");
            let is_literal = func[input].op == Op::Const;
            let ask = |env: &mut Env| {
                let val = env.value(from, input);
                let by_facts = Facts::compare(pred, val.facts, constant.facts);
                (val, by_facts.or_else(|| env.branches.answer(env.graph, from, Op::ICmp(pred), val, constant)))
            };
            let (val, known) = if is_literal { ask(env) } else { on_edge(env, from, block, ask) };
            let answer = match known {
                Some(truth) => Some(env.graph.int(Int::bool(truth))),
                None => self.compare_within(env, pred, input, constant, depth - 1),
            };
            is_news |= answer.is_some() && !is_literal;
            edges.push((val, answer));
        }
        if !is_news {
            return None;
        }
        let mut compare = |input: Val| env.graph.op(Op::ICmp(pred), Type::BOOL, &[input.plain, constant.sharp]);
        let answers: SmallVec<[Id; 4]> =
            edges.into_iter().map(|(input, answer)| answer.unwrap_or_else(|| compare(input))).collect();
        Some(env.graph.phi(choice, Type::BOOL, &answers))
    }

    pub fn into_choices(self) -> SecondaryMap<Block, Option<u32>> {
        self.choices
    }
}

/// `inputs` are in the order of the choice.
fn bind_phi(env: &mut Env, phi: Inst, choice: u32, inputs: &[Input]) {
    let (func, first) = (env.func, inputs[0]);
    // What is known on one edge alone would give this phi other classes than an equal phi has.
    let vals: SmallVec<[Val; 4]> = inputs.iter().map(|input| input.defined).collect();
    let mut val = env.both(&vals, |graph, ids| graph.phi(choice, func[phi].ty, ids));
    val.facts = val.facts.sharpened(inputs.iter().fold(first.val.facts, |facts, input| facts.join(input.val.facts)));
    match shared_class(env, phi, choice, inputs) {
        Some(sharp) => env.bind(phi, Val { sharp, ..val }, Why::Joined),
        None => env.bind(phi, val, Why::Operation),
    }
    if inputs.iter().all(|input| input.value == first.value) && func[first.value].is_inst() {
        env.bindings[phi].copy_of = first.value.into();
    }
}

/// The class that every edge brings. On some of them, a branch may have made it a constant.
fn shared_class(env: &mut Env, phi: Inst, choice: u32, inputs: &[Input]) -> Option<Id> {
    let class =
        inputs.iter().map(|input| input.val.sharp).find(|&it| !env.is_constant(it)).unwrap_or(inputs[0].val.sharp);
    let block = env.func.block_of(phi)?;
    let is_brought = |(edge, input): (usize, &Input)| {
        let from = env.graph.choice(choice).preds[edge];
        let is_constant = env.is_constant(input.val.sharp) && !env.is_constant(class);
        let is_it = |env: &mut Env| env.graph.same(env.narrow(from, env.val_of(class)).sharp, input.val.sharp);
        env.graph.same(input.val.sharp, class) || is_constant && on_edge(env, from, block, is_it)
    };
    inputs.iter().enumerate().all(is_brought).then_some(class)
}
