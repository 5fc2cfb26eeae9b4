//! Optimism: guesses about the phis of a loop header, and their check against every edge.
//!
//! Each phi starts at the boldest guess and only ever moves down:
//!
//! 1. it keeps the value that it entered with;
//! 2. it is equal to a sibling, or a simple function of one;
//! 3. it is a leaf of its own.
//!
//! Its known bits and range are guessed beside that. If every edge into the header brings what was
//! guessed, given the guesses, then they hold by induction on the trips. Back edges count as dead
//! until a walk reaches them.

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cells::Cell;
use super::joins::{Input, Inputs};
use super::values::{Operation, sharpened};
use super::{Refutation, Val, Walk, Why};
use crate::analysis::loops::Loop;
use crate::facts::Facts;
use crate::ir::{BinOp, Block, CastOp, Inst, Int, Op, Type, Value};

/// How many siblings a phi is tried against as a function of them.
const MAX_SIBLINGS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    Entry,
    Same(Inst),
    /// It moves this many times as far from its entry value as the sibling does from its own.
    Linear(Inst, i64),
    /// It is what the second instruction would compute from the sibling.
    Through(Inst, Inst),
    Own,
}

#[derive(Clone)]
pub(super) struct Slot {
    pub phi: Inst,
    pub guess: Guess,
    /// The position of the sibling that the guess names.
    pub sibling: usize,
    facts: Facts,
    /// What the first edge into the loop brings.
    pub entry: Option<Val>,
}

#[derive(Clone, Default)]
pub(super) struct Guesses {
    pub slots: Vec<Slot>,
    pub cells: Vec<Cell>,
    /// Whether the guess is given up that the loop leaves memory as it was.
    pub changes_memory: bool,
    /// Whether an irreducible loop may be entered elsewhere and so reach its header.
    entered_sideways: bool,
    /// Whether the facts have been cut back to what the edges bring, which is done once.
    narrowed: bool,
    pub given_up: bool,
}

impl Guesses {
    pub fn give_up(&mut self) {
        for slot in &mut self.slots {
            (slot.guess, slot.facts) = (Guess::Own, Facts::unknown(slot.facts.width()));
        }
        self.cells.clear();
        (self.changes_memory, self.entered_sideways, self.narrowed, self.given_up) = (true, true, true, true);
    }
}

/// Which class of the inputs a check reads. A guess that holds only of the sharp ones is leaning.
type Mode = fn(Val) -> Id;
const PLAIN: Mode = |val| val.plain;
const SHARP: Mode = |val| val.sharp;

impl Walk<'_, '_> {
    /// Binds the header's phis as guessed, and says whether it is live.
    pub(super) fn enter_loop(&mut self, id: Loop, preds: &[Block]) -> bool {
        let (func, header) = (self.func, self.loops[id].header);
        let mut guesses = std::mem::take(&mut self.guesses[id]);
        let phis: SmallVec<[Inst; 8]> = func.phis(header).collect();
        if guesses.slots.is_empty() {
            let facts = |phi: Inst| Facts::empty(self.graph.width(func[phi].ty));
            let slot = |&phi: &Inst| Slot { phi, guess: Guess::Entry, sibling: 0, facts: facts(phi), entry: None };
            guesses.slots = phis.iter().map(slot).collect();
        }
        let is_reducible = self.loops[id].reducible;
        let is_above_live = self.dom.idom(header).is_some_and(|above| self.numbering.live_blocks.contains(above));
        if self.allowance.is_none() || guesses.given_up {
            guesses.give_up();
        }
        let is_live = !preds.is_empty() || !is_reducible && guesses.entered_sideways && is_above_live;
        if is_live {
            if !preds.is_empty() {
                let inputs = self.inputs(header, &phis, preds);
                self.start_from(&mut guesses, &inputs, |_, input| Some(input.val));
            }
            self.arrive(header, if is_reducible { preds } else { &[] });
            self.bind_guesses(&guesses.slots);
            self.join_states(header, if guesses.changes_memory { &[] } else { preds });
            guesses.cells.iter_mut().for_each(Cell::reset);
        }
        self.guesses[id] = guesses;
        is_live
    }

    /// Fits the guesses to the first edges that reach a header. `entry` says what one may be taken for.
    fn start_from(&mut self, guesses: &mut Guesses, inputs: &Inputs, entry: impl Fn(&Self, Input) -> Option<Val>) {
        for (index, slot) in guesses.slots.iter_mut().enumerate() {
            slot.entry = entry(self, inputs.get(index, 0));
        }
        guesses.narrowed &= !widen(&mut guesses.slots, inputs);
        while self.weaken(&mut guesses.slots, inputs, false) {}
    }

    fn bind_guesses(&mut self, slots: &[Slot]) {
        let rank = |guess| match guess {
            Guess::Entry | Guess::Own => 0,
            Guess::Linear(..) | Guess::Through(..) => 1,
            Guess::Same(_) => 2,
        };
        for turn in 0..3 {
            for slot in slots.iter().filter(|slot| rank(slot.guess) == turn) {
                let sibling = (turn > 0).then(|| self.binding(slots[slot.sibling].phi).val.plain);
                let class = self.expected(slots, slot, sibling).unwrap_or_else(|| self.leaf(slot.phi));
                let facts = sharpened(slot.facts, self.graph.data(class).facts);
                self.bind(slot.phi, Val { plain: class, sharp: class, facts }, Why::Guessed(slot.guess));
            }
        }
    }

    /// What the guess makes of a phi when its sibling has this class.
    pub(super) fn expected(&mut self, slots: &[Slot], slot: &Slot, sibling: Option<Id>) -> Option<Id> {
        let ty = self.func[slot.phi].ty;
        match slot.guess {
            Guess::Own => None,
            Guess::Entry => Some(slot.entry?.sharp),
            Guess::Same(_) => sibling,
            Guess::Linear(_, scale) => {
                let (start, from) = (slot.entry?.plain, slots[slot.sibling].entry?.plain);
                let number = self.graph.data(from).ty;
                let moved = self.graph.op(Op::Binary(BinOp::Sub), number, &[sibling?, from]);
                if ty.is_ptr() {
                    return Some(self.graph.step(start, moved, scale));
                }
                let scale = self.graph.int(Int::signed(number.int_width()?, scale));
                let moved = self.graph.op(Op::Binary(BinOp::Mul), ty, &[moved, scale]);
                Some(self.graph.op(Op::Binary(BinOp::Add), ty, &[start, moved]))
            }
            Guess::Through(_, inst) => {
                let header = self.func.block_of(slot.phi)?;
                let mut operands = SmallVec::<[Id; 3]>::new();
                for &operand in self.func.operands(inst) {
                    operands.push(if self.is_above(operand, header) { self.defined(operand).plain } else { sibling? });
                }
                Some(self.graph.operation(&self.func[inst], &operands))
            }
        }
    }

    /// Whether `value` is settled before `block` is entered.
    pub(super) fn is_above(&self, value: Value, block: Block) -> bool {
        self.func.block_of(value).is_none_or(|own| self.dom.strictly_dominates(own, block))
    }

    /// Holds the guesses against the edges. If they fail, they are weakened for another round.
    pub(super) fn check_guesses(&mut self, id: Loop, is_last_chance: bool) -> bool {
        let header = self.loops[id].header;
        let preds = self.live_preds(header, true);
        let phis: SmallVec<[Inst; 8]> = self.func.phis(header).collect();
        if preds.is_empty() {
            return true;
        } else if !self.numbering.live_blocks.contains(header) {
            let (inputs, mut guesses) = (self.inputs(header, &phis, &preds), std::mem::take(&mut self.guesses[id]));
            // Only what is settled outside the loop can be a value that a phi keeps.
            let inputs_above =
                phis.iter().flat_map(|&phi| self.func.operands(phi)).filter(|&&it| self.is_above(it, header));
            let settled: Vec<Value> = inputs_above.copied().take(MAX_SIBLINGS).collect();
            let settled: Vec<Id> = settled.into_iter().map(|value| self.defined(value).plain).collect();
            self.start_from(&mut guesses, &inputs, |walk, Input { val, .. }| {
                let is_settled = settled.iter().any(|&class| walk.graph.same(class, val.plain));
                (is_settled || walk.graph.data(val.plain).constant.is_some()).then(|| walk.val_of(val.plain))
            });
            self.guesses[id] = Guesses { entered_sideways: true, ..guesses };
            return false;
        }
        self.graph.catch_up();
        let mut slots = std::mem::take(&mut self.guesses[id].slots);
        let inputs = self.inputs(header, &phis, &preds);
        let mut holds = !self.weaken(&mut slots, &inputs, true);
        holds &= !widen(&mut slots, &inputs);
        if self.is_traced && holds {
            self.note_checks(&slots, &inputs);
        }
        self.guesses[id].slots = slots;
        holds &= self.check_memory(id, &inputs);
        let guesses = &mut self.guesses[id];
        if holds && !is_last_chance && !std::mem::replace(&mut guesses.narrowed, true) {
            return !narrow(&mut guesses.slots, &inputs);
        }
        holds
    }

    /// The first edge that does not bring what is guessed.
    fn counterexample(&mut self, slots: &[Slot], index: usize, inputs: &Inputs, mode: Mode) -> Option<usize> {
        let slot = &slots[index];
        (0..inputs.preds.len()).filter(|_| slot.guess != Guess::Own).find(|&edge| {
            let expected = self.expected(slots, slot, Some(mode(inputs.get(slot.sibling, edge).val)));
            !expected.is_some_and(|expected| self.graph.same(expected, mode(inputs.get(index, edge).val)))
        })
    }

    /// Replaces the guesses that `inputs` refute, and says whether there were any.
    fn weaken(&mut self, slots: &mut [Slot], inputs: &Inputs, has_back_edges: bool) -> bool {
        let mut verdicts: SmallVec<[(Option<usize>, Option<usize>); 8]> = SmallVec::new();
        for index in 0..slots.len() {
            let plain = self.counterexample(slots, index, inputs, PLAIN);
            verdicts.push((plain, plain.and_then(|_| self.counterexample(slots, index, inputs, SHARP))));
        }
        // A leaf stands for one value, so all that are guessed from siblings must hold in one mode.
        let is_related = |slot: &Slot| !matches!(slot.guess, Guess::Entry | Guess::Own);
        let leans = |(slot, verdict): (&Slot, &(Option<usize>, Option<usize>))| {
            is_related(slot) && matches!(verdict, (Some(_), None))
        };
        let all_lean = slots.iter().zip(&verdicts).any(leans);
        let mut refuted = SmallVec::<[usize; 8]>::new();
        for (index, slot) in slots.iter().enumerate() {
            let must_lean = all_lean && is_related(slot);
            let edge = if must_lean { self.counterexample(slots, index, inputs, SHARP) } else { verdicts[index].1 };
            if let Some(edge) = edge {
                self.refutations.push(Refutation { phi: slot.phi, guess: slot.guess, pred: inputs.preds[edge] });
                refuted.push(index);
            } else if has_back_edges && (must_lean || verdicts[index].0.is_some()) {
                self.binding_mut(slot.phi).leaning = true;
                self.binding_mut(slots[if must_lean { slot.sibling } else { index }].phi).leaning = true;
            }
        }
        let leaders = self.regroup(slots, &refuted, inputs);
        if has_back_edges {
            self.derive(slots, leaders, inputs);
        }
        !refuted.is_empty()
    }

    /// Phis that failed the same guess in the same way are guessed equal. Gives the first of each group.
    fn regroup(&mut self, slots: &mut [Slot], refuted: &[usize], inputs: &Inputs) -> SmallVec<[usize; 8]> {
        let (mut groups, mut leaders) = (FxHashMap::default(), SmallVec::new());
        for &index in refuted {
            let old = if let Guess::Same(leader) = slots[index].guess { Some(leader) } else { None };
            let key = |mode: Mode| {
                (old, inputs.of(index).map(|it| self.graph.find(mode(it.val))).collect::<SmallVec<[Id; 4]>>())
            };
            let keys = [key(PLAIN), key(SHARP)];
            if let Some(&leader) = keys.iter().find_map(|key| groups.get(key)) {
                let Slot { phi, .. } = slots[leader];
                (slots[index].guess, slots[index].sibling) = (Guess::Same(phi), leader);
            } else {
                groups.extend(keys.map(|key| (key, index)));
                slots[index].guess = Guess::Own;
                leaders.push(index);
            }
        }
        // A follower's own followers move along with it.
        for index in 0..slots.len() {
            if let (Guess::Same(_), Slot { guess: guess @ Guess::Same(_), sibling, .. }) =
                (slots[index].guess, &slots[slots[index].sibling])
            {
                (slots[index].guess, slots[index].sibling) = (*guess, *sibling);
            }
        }
        leaders
    }

    /// Looks for a sibling that each of `leaders` kept in step with over the last edge.
    fn derive(&mut self, slots: &mut [Slot], mut leaders: SmallVec<[usize; 8]>, inputs: &Inputs) {
        let edge = inputs.preds.len().saturating_sub(1);
        let step = |walk: &Self, slots: &[Slot], index: usize| {
            [walk.binding(slots[index].phi).val.plain, inputs.get(index, edge).val.plain]
        };
        // The others are multiples of the integer with the shortest step.
        leaders.sort_by_cached_key(|&index| {
            let [from, to] = step(self, slots, index);
            (self.func[slots[index].phi].ty.is_ptr(), self.graph.distance(from, to).map_or(u64::MAX, i64::unsigned_abs))
        });
        let older = (0..slots.len()).filter(|index| slots[*index].guess == Guess::Own && !leaders.contains(index));
        let mut siblings: SmallVec<[usize; MAX_SIBLINGS]> = older.take(MAX_SIBLINGS).collect();
        for index in leaders {
            let ty = self.func[slots[index].phi].ty;
            let number = self.graph.index_width(ty).map_or(ty, Type::Int);
            let found = siblings.iter().find_map(|&sibling| {
                let phi = slots[sibling].phi;
                let (next, its_next) = (inputs.get(index, edge).value, inputs.get(sibling, edge).value);
                let is_through = self.is_function_of(next, its_next, phi).then_some(Guess::Through(phi, next));
                let is_comparable = self.func[phi].ty == number && number.is_int();
                let ratio =
                    is_comparable.then(|| self.graph.ratio(step(self, slots, index), step(self, slots, sibling)));
                let guess = ratio.flatten().map(|ratio| Guess::Linear(phi, ratio)).or(is_through)?;
                let was_tried = self
                    .refutations
                    .iter()
                    .rev()
                    .take(slots.len().min(64))
                    .any(|it| it.phi == slots[index].phi && it.guess == guess);
                (!was_tried).then_some((guess, sibling))
            });
            match found {
                Some(found) => (slots[index].guess, slots[index].sibling) = found,
                None if siblings.len() < MAX_SIBLINGS => siblings.push(index),
                None => {}
            }
        }
    }

    /// Whether `inst` is an operation on `input` and on what is settled before the loop of `phi`.
    fn is_function_of(&self, inst: Value, input: Value, phi: Inst) -> bool {
        let (func, header) = (self.func, self.func.block_of(phi).expect("a phi is in a block"));
        let is_simple =
            Operation::of(func, inst).is_some_and(|it| it.op == func[inst].op && it.op != Op::Cast(CastOp::Bitcast));
        (is_simple || func[inst].op == Op::Gep)
            && !self.is_above(input, header)
            && func.operands(inst).contains(&input)
            && func.operands(inst).iter().all(|&operand| operand == input || self.is_above(operand, header))
    }
}

/// Makes the guessed facts cover what the edges bring, and says whether any had to grow.
fn widen(slots: &mut [Slot], inputs: &Inputs) -> bool {
    let mut grew = false;
    for (index, slot) in slots.iter_mut().enumerate() {
        if let Some(facts) = inputs.facts(index).filter(|facts| !slot.facts.contains(facts)) {
            slot.facts = Facts::widen(slot.facts, facts);
            grew = true;
        }
    }
    grew
}

/// Widening overshoots. Cuts the facts back if that is worth another round, and says so.
fn narrow(slots: &mut [Slot], inputs: &Inputs) -> bool {
    let gains = |(index, slot): (usize, &Slot)| {
        inputs.facts(index).is_some_and(|it| it.known_bit_count() > slot.facts.known_bit_count())
    };
    let is_worth_it = slots.iter().enumerate().any(gains);
    for (index, slot) in slots.iter_mut().enumerate().filter(|_| is_worth_it) {
        slot.facts = inputs.facts(index).unwrap_or(slot.facts);
    }
    is_worth_it
}
