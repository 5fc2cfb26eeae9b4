//! Enters a block that heads no loop, and reads the inputs of any block's phis.

use egg::Id;
use smallvec::SmallVec;

use super::values::sharpened;
use super::{Finding, Val, Walk, Why};
use crate::facts::Facts;
use crate::gvn::egraph::graph::Choice;
use crate::gvn::{Known, diamond};
use crate::ir::{Attr, Block, Constant, Function, Inst, Int, IntPred, Op, Type, Use, Value};

const MAX_COMPARED_INPUTS: usize = 8;
const MAX_COMPARED_DEPTH: u32 = 3;

/// What each phi of a block gets along each of some edges.
#[derive(Default)]
pub struct Inputs {
    pub preds: SmallVec<[Block; 4]>,
    cells: Vec<Input>,
}

#[derive(Clone, Copy)]
pub struct Input {
    pub value: Value,
    defined: Val,
    /// With all that is known on the edge.
    pub val: Val,
}

impl Inputs {
    pub fn get(&self, phi: usize, edge: usize) -> Input {
        self.cells[edge * (self.cells.len() / self.preds.len()) + phi]
    }

    pub fn of(&self, phi: usize) -> impl Iterator<Item = Input> {
        (0..self.preds.len()).map(move |edge| self.get(phi, edge))
    }

    pub fn facts(&self, phi: usize) -> Option<Facts> {
        self.of(phi).map(|input| input.val.facts).reduce(Facts::join)
    }
}

fn is_open(func: &Function, input: Value) -> bool {
    matches!(func.as_constant(input), Some(Constant::Undef | Constant::Poison))
}

impl Walk<'_, '_> {
    /// Says whether the block is live.
    pub(super) fn enter_block(&mut self, block: Block, preds: &[Block]) -> bool {
        if preds.is_empty() {
            return block == self.func.entry();
        }
        let phis: SmallVec<[Inst; 8]> = self.func.phis(block).collect();
        let inputs = self.inputs(block, &phis, preds);
        self.arrive(block, preds);
        self.join_states(block, preds);
        if !phis.is_empty() {
            let choice = self.choice(block, preds);
            for (index, &phi) in phis.iter().enumerate() {
                self.bind_phi(phi, choice, inputs.of(index).collect());
            }
        }
        true
    }

    /// Moves to `block`, which only these edges lead into.
    pub(super) fn arrive(&mut self, block: Block, preds: &[Block]) {
        self.at = block;
        if let &[pred] = preds {
            self.assume_edge(pred, block);
        }
    }

    pub(super) fn inputs(&mut self, block: Block, phis: &[Inst], preds: &[Block]) -> Inputs {
        let func = self.func;
        let mut inputs = Inputs { preds: preds.into(), cells: Vec::with_capacity(phis.len() * preds.len()) };
        if phis.is_empty() {
            return inputs;
        }
        // Each phi lists the edges in an order of its own.
        let mut positions: SmallVec<[usize; 16]> = smallvec::smallvec![0; phis.len() * preds.len()];
        preds.iter().zip(1..).for_each(|(&pred, number)| self.edge_numbers[pred] = number);
        for (column, &phi) in phis.iter().enumerate() {
            for (index, &pred) in func.targets(phi).iter().enumerate() {
                if let Some(edge) = self.edge_numbers[pred].checked_sub(1) {
                    positions[edge as usize * phis.len() + column] = index;
                }
            }
        }
        let has_gaps = |phi: Inst| func.operands(phi).iter().any(|&input| is_open(func, input));
        let fillings: SmallVec<[_; 8]> =
            phis.iter().map(|&phi| has_gaps(phi).then(|| self.fill(phi, block))?).collect();
        for (&pred, row) in preds.iter().zip(positions.chunks(phis.len())) {
            self.edge_numbers[pred] = 0;
            self.at = pred;
            let mark = self.scope.mark();
            if phis.iter().zip(row).any(|(&phi, &index)| func[func.operand(phi, index)].op != Op::Const) {
                self.assume_edge(pred, block);
            }
            // The entries for two edges from one block have to stay alike.
            let is_one_edge = matches!(func.succs(pred), [_]) || matches!(func.succs(pred), [a, b] if a != b);
            for (column, (&phi, &index)) in phis.iter().zip(row).enumerate() {
                let value = func.operand(phi, index);
                let val = if is_one_edge { self.read(Use { user: phi, index }) } else { self.here(value) };
                let filling = fillings[column].filter(|_| is_open(func, value));
                let defined = filling.unwrap_or(self.binding(value).val);
                inputs.cells.push(Input { value, defined, val: filling.unwrap_or(val) });
            }
            self.scope.rewind(mark);
        }
        inputs
    }

    fn choice(&mut self, block: Block, preds: &[Block]) -> u32 {
        let mut choice = Choice { block, preds: preds.into(), condition: None };
        if let Some((condition, arms)) = diamond(self.func, self.dom, block, preds) {
            choice.condition = Some(self.binding(condition).val.plain);
            choice.preds.copy_from_slice(&arms);
        }
        let kept = self.choices[block].filter(|&old| *self.graph.choice(old) == choice);
        *self.choices[block].insert(kept.unwrap_or_else(|| self.graph.add_choice(choice)))
    }

    fn bind_phi(&mut self, phi: Inst, choice: u32, mut inputs: SmallVec<[Input; 4]>) {
        let (func, ty) = (self.func, self.func[phi].ty);
        if !self.graph.choice(choice).preds.is_sorted_by_key(|&pred| self.loops.position(pred)) {
            inputs.reverse();
        }
        let first = inputs[0];
        // What is known on one edge alone would set this phi apart from its twins.
        let vals: SmallVec<[Val; 4]> = inputs.iter().map(|input| input.defined).collect();
        let mut val = self.both(&vals, |walk, ids| walk.graph.phi(choice, ty, ids));
        val.facts =
            sharpened(val.facts, inputs.iter().fold(first.val.facts, |facts, input| facts.join(input.val.facts)));
        let is_joined = inputs.iter().all(|input| self.graph.same(input.val.sharp, first.val.sharp));
        if is_joined {
            val.sharp = first.val.sharp;
        }
        self.bind(phi, val, if is_joined { Why::Joined } else { Why::Operation });
        if inputs.iter().all(|input| input.value == first.value) && func[first.value].is_inst() {
            self.binding_mut(phi).copy_of = first.value.into();
        }
    }

    /// Puts a value in the place of a phi's `undef` and poison inputs, if its others agree on one
    /// that is at hand on every edge and never poison: a constant, or a `noundef` argument.
    fn fill(&mut self, phi: Inst, block: Block) -> Option<Val> {
        let func = self.func;
        let mut vals = SmallVec::<[Val; 4]>::new();
        for (pred, input) in func.incoming(phi).filter(|&(_, input)| !is_open(func, input)) {
            // What a back edge computes is not known on entry.
            if !func[input].is_inst()
                || self.numbering.is_live_edge(pred, block) && !self.dom.order.is_back_edge(pred, block)
            {
                self.at = pred;
                vals.push(self.here(input));
            }
        }
        let first = *vals.first()?;
        let is_constant = self.graph.data(first.sharp).constant.is_some();
        let class = match is_constant && vals.iter().all(|val| self.graph.same(val.sharp, first.sharp)) {
            true => first.sharp,
            false => vals.iter().all(|val| self.graph.same(val.plain, first.plain)).then_some(first.plain)?,
        };
        let is_it = |&&arg: &&Value| {
            func.arg_attrs(arg).is_some_and(|it| it.has(Attr::NOUNDEF))
                && self.graph.same(self.binding(arg).val.plain, class)
        };
        let known = self.graph.constant_of(class).cloned().map(Known::Constant);
        let known = known.or_else(|| func.args.iter().find(is_it).map(|&arg| Known::Value(arg)))?;
        for index in (0..func.operands(phi).len()).filter(|&index| is_open(func, func.operand(phi, index))) {
            self.findings.push(Finding::KnownUse(Use { user: phi, index }, known.clone()));
        }
        Some(self.val_of(self.graph.find(class)))
    }

    /// `phi pred constant` as a phi of answers, if what is known on the edges gives some of them.
    pub(super) fn compare_on_edges(&mut self, pred: IntPred, phi: Value, constant: Val, depth: u32) -> Option<Id> {
        let (func, phi) = (self.func, self.source(phi));
        let is_small = func[phi].op == Op::Phi && func.operands(phi).len() <= MAX_COMPARED_INPUTS;
        let block = func.block_of(phi).filter(|_| is_small && depth < MAX_COMPARED_DEPTH)?;
        let (choice, at, mut is_news) = (self.choices[block]?, self.at, false);
        let mut answers = SmallVec::<[Result<Id, Id>; 4]>::new();
        for from in self.graph.choice(choice).preds.clone() {
            let (input, mark) =
                (func.incoming_from(phi, from).expect("a phi has an entry for each edge"), self.scope.mark());
            self.at = from;
            if func[input].op != Op::Const {
                self.assume_edge(from, block);
            }
            let val = self.here(input);
            let known = Facts::compare(pred, val.facts, constant.facts)
                .or_else(|| self.known_order(Op::ICmp(pred), &[val, constant]));
            self.scope.rewind(mark);
            let answer = known
                .map(|it| self.graph.int(Int::bool(it)))
                .or_else(|| self.compare_on_edges(pred, input, constant, depth + 1));
            // The graph has seen to the edges that bring constants.
            is_news |= answer.is_some() && func[input].op != Op::Const;
            answers.push(answer.ok_or(val.plain));
        }
        self.at = at;
        let mut compare = |input| self.graph.op(Op::ICmp(pred), Type::BOOL, &[input, constant.sharp]);
        let answers: SmallVec<[Id; 4]> =
            is_news.then(|| answers.into_iter().map(|it| it.unwrap_or_else(&mut compare)).collect())?;
        Some(self.graph.phi(choice, Type::BOOL, &answers))
    }
}
