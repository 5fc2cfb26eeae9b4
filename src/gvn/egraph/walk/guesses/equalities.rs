//! Guesses about the class of each phi. A phi only ever moves down this list:
//!
//! 1. it keeps the value that it entered with;
//! 2. it is equal to a sibling, which is another phi of the header, or a simple function of one;
//! 3. it is a leaf of its own.
//!
//! Once all of these hold, a leaf may be tried as a [polynomial](super::polynomials) of other leaves.

use egg::Id;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::foresight::Outlook;
use super::polynomials::{Polynomial, Steps};
use crate::facts::Operation;
use crate::gvn::egraph::walk::Val;
use crate::gvn::egraph::walk::env::Env;
use crate::gvn::egraph::walk::findings::Finding;
use crate::gvn::egraph::walk::inputs::Inputs;
use crate::gvn::egraph::walk::trace::{Check, Refutation};
use crate::ir::{BinOp, Block, CastOp, Inst, Int, Op, Type, Value};

/// How many siblings a phi is tried against as a function of them.
const MAX_SIBLINGS: usize = 8;
/// How many of the latest refutations are searched, so that a guess is not made again at once.
const MAX_REMEMBERED: usize = 64;
/// How many polynomials may turn out wrong for one loop.
const MAX_WRONG_POLYNOMIALS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    Entry,
    Same(Inst),
    /// It moves this many times as far from its entry value as the sibling does from its own.
    Linear(Inst, i64),
    /// It is what the second instruction would compute from the sibling.
    Through(Inst, Inst),
    /// It moves as far from its entry value as a polynomial of its siblings does.
    Polynomial,
    Own,
}

impl Guess {
    fn names_sibling(self) -> bool {
        !matches!(self, Guess::Entry | Guess::Own)
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
    pub phi: Inst,
    pub guess: Guess,
    /// The position of the sibling that the guess names.
    sibling: usize,
    /// What the first edge into the loop brings.
    pub entry: Option<Val>,
    outlook: Outlook,
    /// Whether [`Guess::Entry`] is made for the second time, now of the entry's plain class.
    is_second_try: bool,
}

#[derive(Clone, Default)]
pub struct Equalities {
    slots: Vec<Slot>,
    /// Each that was ever guessed, with the position of its phi. A phi's last is the one that counts.
    polynomials: Vec<(usize, Polynomial)>,
    refutations: Vec<Refutation>,
}

/// Which class of the inputs a check reads. A phi whose guess holds only of the sharp ones is leaning.
#[derive(Clone, Copy)]
enum Reading {
    Plain,
    Sharp,
}

impl Reading {
    fn of(self, val: Val) -> Id {
        match self {
            Reading::Plain => val.plain,
            Reading::Sharp => val.sharp,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Holds,
    HoldsIfSharp,
    /// This edge brings something else.
    Fails(usize),
}

/// Positions in the list of slots.
type Positions = SmallVec<[usize; 8]>;

impl Equalities {
    pub fn first(phis: &[(Inst, Outlook)]) -> Equalities {
        let slot =
            |&(phi, outlook)| Slot { phi, guess: Guess::Entry, sibling: 0, entry: None, outlook, is_second_try: false };
        Equalities { slots: phis.iter().map(slot).collect(), polynomials: Vec::new(), refutations: Vec::new() }
    }

    pub fn give_up(&mut self) {
        self.slots.iter_mut().for_each(|slot| slot.guess = Guess::Own);
    }

    pub fn slots(&self) -> &[Slot] {
        &self.slots
    }

    pub fn refutations(&self) -> &[Refutation] {
        &self.refutations
    }

    /// Weakens the guesses until these edges agree with them. `entry` says what a phi may be taken
    /// to enter with, given what the first edge brings.
    pub fn start_from(&mut self, env: &mut Env, inputs: &Inputs, entry: impl Fn(&Env, Val) -> Option<Val>) {
        for (index, slot) in self.slots.iter_mut().enumerate() {
            slot.entry = entry(env, inputs.get(index, 0).val);
        }
        let is_hopeless =
            |&index: &usize| self.slots[index].guess == Guess::Entry && self.slots[index].outlook != Outlook::Open;
        let hopeless: Positions = (0..self.slots.len()).filter(is_hopeless).collect();
        hopeless.iter().for_each(|&index| self.slots[index].is_second_try = true);
        self.regroup(env, &hopeless, inputs);
        loop {
            let verdicts = self.verdicts(env, inputs);
            let refuted = self.refute(&verdicts, inputs);
            if refuted.is_empty() {
                return;
            }
            self.regroup(env, &refuted, inputs);
        }
    }

    /// The positions of the phis, each after the sibling that its guess names.
    pub fn binding_order(&self) -> impl Iterator<Item = usize> {
        let turn_of = |index: usize| match self.slots[index].guess {
            Guess::Entry | Guess::Own => 0,
            Guess::Polynomial => 1,
            Guess::Linear(..) | Guess::Through(..) => 2,
            Guess::Same(_) => 3,
        };
        (0..4).flat_map(move |turn| (0..self.slots.len()).filter(move |&index| turn_of(index) == turn))
    }

    /// The class that a phi is guessed to have. The sibling that its guess names must be bound.
    pub fn class(&self, env: &mut Env, index: usize) -> Id {
        let bound = |env: &Env, sibling: usize| env.bindings[self.slots[sibling].phi].val.plain;
        self.expected(env, index, bound).unwrap_or_else(|| env.leaf(self.slots[index].phi))
    }

    /// What the guess makes of a phi when the sibling at each position has the class that `class_at` gives.
    fn expected(&self, env: &mut Env, index: usize, class_at: impl Fn(&Env, usize) -> Id) -> Option<Id> {
        let (func, slot) = (env.func, self.slots[index]);
        let sibling = slot.guess.names_sibling().then(|| class_at(env, slot.sibling));
        let ty = func[slot.phi].ty;
        match slot.guess {
            Guess::Own => None,
            Guess::Entry => {
                slot.entry.map(|it| if env.is_constant(it.sharp) && !slot.is_second_try { it.sharp } else { it.plain })
            }
            Guess::Same(_) => sibling,
            Guess::Linear(_, scale) => {
                let (start, sibling_start) = (slot.entry?.plain, self.slots[slot.sibling].entry?.plain);
                let number = env.graph.data(sibling_start).ty;
                let moved = env.graph.op(Op::Binary(BinOp::Sub), number, &[sibling?, sibling_start]);
                if ty.is_ptr() {
                    return Some(env.graph.step(start, moved, scale));
                }
                let scale = env.graph.int(Int::signed(number.int_width()?, scale));
                let moved = env.graph.op(Op::Binary(BinOp::Mul), ty, &[moved, scale]);
                Some(env.graph.op(Op::Binary(BinOp::Add), ty, &[start, moved]))
            }
            Guess::Polynomial => {
                let (polynomial, start) = (self.polynomial(index)?, slot.entry?.plain);
                let at_start = polynomial.class(env, ty, |_, sibling| Some(self.slots[sibling].entry?.plain))?;
                let now = polynomial.class(env, ty, |env, sibling| Some(class_at(env, sibling)))?;
                let offset = env.graph.op(Op::Binary(BinOp::Sub), ty, &[start, at_start]);
                let is_zero = env.graph.int_of(offset).is_some_and(Int::is_zero);
                Some(if is_zero { now } else { env.graph.op(Op::Binary(BinOp::Add), ty, &[now, offset]) })
            }
            Guess::Through(_, inst) => {
                let header = func.block_of(slot.phi)?;
                let mut operands = SmallVec::<[Id; 3]>::new();
                for &operand in func.operands(inst) {
                    operands.push(if env.is_above(operand, header) { env.defined(operand).plain } else { sibling? });
                }
                Some(env.graph.operation(&func[inst], &operands))
            }
        }
    }

    /// What the guess needs a phi to get along an edge.
    fn expected_on(&self, env: &mut Env, index: usize, inputs: &Inputs, edge: usize, reading: Reading) -> Option<Id> {
        self.expected(env, index, |_, sibling| reading.of(inputs.get(sibling, edge).val))
    }

    /// The one that is guessed of a phi now.
    fn polynomial(&self, index: usize) -> Option<&Polynomial> {
        let last = self.polynomials.iter().rfind(|(own, _)| *own == index);
        last.filter(|_| self.slots[index].guess == Guess::Polynomial).map(|(_, polynomial)| polynomial)
    }

    /// The positions of the siblings that the guess about a phi names.
    fn named_by(&self, index: usize) -> impl Iterator<Item = usize> {
        let slot = self.slots[index];
        let first = slot.guess.names_sibling().then_some(slot.sibling);
        first.into_iter().chain(self.polynomial(index).into_iter().flat_map(Polynomial::siblings))
    }

    /// Guesses that some leaves are polynomials of others, and says whether it found any.
    pub fn find_polynomials(&mut self, env: &mut Env, inputs: &Inputs) -> bool {
        let (func, all) = (env.func, 0..self.slots.len());
        let is_leaf = |slot: Slot| {
            slot.guess == Guess::Own && slot.entry.is_some() && matches!(func[slot.phi].ty, Type::Int(2..))
        };
        let mut leaves: Positions =
            all.clone().filter(|&index| is_leaf(self.slots[index])).take(MAX_SIBLINGS).collect();
        let right = || all.clone().filter(|&index| self.slots[index].guess == Guess::Polynomial).count();
        if leaves.len() < 2
            || !env.graph.has_normal_forms()
            || self.polynomials.len() - right() >= MAX_WRONG_POLYNOMIALS
        {
            return false;
        }
        let (mut steps, known) = (Steps::new(env, inputs), self.polynomials.len());
        for index in leaves.clone().into_iter().rev() {
            // What a polynomial is in stays a leaf.
            if self
                .polynomials
                .iter()
                .any(|(own, it)| self.polynomial(*own).is_some() && it.siblings().any(|it| it == index))
            {
                continue;
            }
            let is_sibling =
                |&other: &usize| other != index && func[inputs.phis[other]].ty == func[inputs.phis[index]].ty;
            let siblings: Positions = leaves.iter().copied().filter(is_sibling).collect();
            if !siblings.is_empty()
                && let Some(polynomial) = steps.polynomial(env, index, &siblings)
                && !self.polynomials.contains(&(index, polynomial.clone()))
            {
                let sibling = polynomial.siblings().next().expect("a polynomial has a term");
                self.slots[index] = Slot { guess: Guess::Polynomial, sibling, ..self.slots[index] };
                self.polynomials.push((index, polynomial));
                leaves.retain(|leaf| *leaf != index);
            }
        }
        self.polynomials.len() > known
    }

    /// Whether all edges, the back edges among them, bring what is guessed. What fails is weakened.
    pub fn check(&mut self, env: &mut Env, inputs: &Inputs) -> bool {
        let verdicts = self.verdicts(env, inputs);
        for index in (0..self.slots.len()).filter(|&index| verdicts[index] == Verdict::HoldsIfSharp) {
            for leaning in self.named_by(index).chain([index]) {
                env.bindings[self.slots[leaning].phi].leaning = true;
            }
        }
        let refuted = self.refute(&verdicts, inputs);
        let leaders = self.regroup(env, &refuted, inputs);
        self.derive(env, leaders, inputs);
        refuted.is_empty()
    }

    fn verdicts(&self, env: &mut Env, inputs: &Inputs) -> SmallVec<[Verdict; 8]> {
        let by_sharp = |env: &mut Env, index| {
            self.counterexample(env, index, inputs, Reading::Sharp).map_or(Verdict::HoldsIfSharp, Verdict::Fails)
        };
        let mut verdicts = SmallVec::<[Verdict; 8]>::new();
        for index in 0..self.slots.len() {
            let holds = self.counterexample(env, index, inputs, Reading::Plain).is_none();
            verdicts.push(if holds { Verdict::Holds } else { by_sharp(env, index) });
        }
        // A sibling's leaf stands either for its plain inputs or for its sharp ones. So if one guess
        // that names a sibling needs the sharp reading, all such guesses must hold in it.
        let related = || (0..self.slots.len()).filter(|&index| self.slots[index].guess.names_sibling());
        if related().any(|index| verdicts[index] == Verdict::HoldsIfSharp) {
            related().for_each(|index| verdicts[index] = by_sharp(env, index));
        }
        verdicts
    }

    /// The first edge that does not bring what is guessed.
    fn counterexample(&self, env: &mut Env, index: usize, inputs: &Inputs, reading: Reading) -> Option<usize> {
        if self.slots[index].guess == Guess::Own {
            return None;
        }
        (0..inputs.preds.len()).find(|&edge| {
            let expected = self.expected_on(env, index, inputs, edge, reading);
            let found = reading.of(inputs.get(index, edge).val);
            !expected.is_some_and(|expected| match (self.slots[index].guess, reading) {
                (Guess::Polynomial, _) => env.graph.equal_by_cases(expected, found),
                // The branches above the edge have sharpened what it brings, and may do so to the entry value.
                (Guess::Entry, Reading::Sharp) => {
                    let here = env.narrow(inputs.preds[edge], env.val_of(expected)).sharp;
                    env.graph.same(expected, found) || env.graph.same(here, found)
                }
                _ => env.graph.same(expected, found),
            })
        })
    }

    /// Records the guesses that fail, and gives their positions.
    fn refute(&mut self, verdicts: &[Verdict], inputs: &Inputs) -> Positions {
        let mut refuted = Positions::new();
        for (index, (slot, &verdict)) in self.slots.iter().zip(verdicts).enumerate() {
            if let Verdict::Fails(edge) = verdict {
                self.refutations.push(Refutation { phi: slot.phi, guess: slot.guess, pred: inputs.preds[edge] });
                refuted.push(index);
            }
        }
        refuted
    }

    /// Phis that failed the same guess with the same inputs are guessed equal to the first of them,
    /// their leader, which gets a leaf of its own. Gives the leaders.
    fn regroup(&mut self, env: &Env, refuted: &[usize], inputs: &Inputs) -> Positions {
        let slots = &mut self.slots;
        let (mut groups, mut leaders) = (FxHashMap::<_, usize>::default(), Positions::new());
        for &index in refuted {
            // It was a leaf before, and others may still name it as one.
            if slots[index].guess == Guess::Polynomial {
                slots[index].guess = Guess::Own;
                continue;
            }
            // It entered with a constant that holds on one edge only, or with an `undef` that is now filled.
            let edges_agree = inputs.of(index).all(|it| env.graph.same(it.val.plain, inputs.get(index, 0).val.plain));
            if slots[index].guess == Guess::Entry && !slots[index].is_second_try && edges_agree {
                slots[index].is_second_try = true;
                continue;
            }
            let old_leader = if let Guess::Same(leader) = slots[index].guess { Some(leader) } else { None };
            let keys = [Reading::Plain, Reading::Sharp].map(|reading| {
                let classes = inputs.of(index).map(|input| env.graph.find(reading.of(input.val)));
                (old_leader, slots[index].outlook, classes.collect::<SmallVec<[Id; 4]>>())
            });
            if let Some(&leader) = keys.iter().find_map(|key| groups.get(key)) {
                slots[index] = Slot { guess: Guess::Same(slots[leader].phi), sibling: leader, ..slots[index] };
            } else {
                groups.extend(keys.map(|key| (key, index)));
                slots[index].guess = Guess::Own;
                leaders.push(index);
            }
        }
        // If a leader now follows another, so do those that followed it.
        for index in 0..slots.len() {
            let leader = slots[slots[index].sibling];
            if let (Guess::Same(_), Guess::Same(_)) = (slots[index].guess, leader.guess) {
                (slots[index].guess, slots[index].sibling) = (leader.guess, leader.sibling);
            }
        }
        leaders
    }

    /// Looks for a sibling that each of `leaders` kept in step with over the last edge.
    fn derive(&mut self, env: &mut Env, mut leaders: Positions, inputs: &Inputs) {
        // The integer with the shortest step goes first, since the others' steps may be multiples of it.
        leaders.sort_by_cached_key(|&index| {
            let [from, to] = last_step(env, inputs, index);
            let length = env.graph.distance(from, to).map_or(u64::MAX, i64::unsigned_abs);
            (env.func[inputs.phis[index]].ty.is_ptr(), length)
        });
        let is_older_leaf = |index: &usize| self.slots[*index].guess == Guess::Own && !leaders.contains(index);
        let mut siblings: Positions = (0..self.slots.len()).filter(is_older_leaf).take(MAX_SIBLINGS).collect();
        for index in leaders {
            let found = siblings.iter().find_map(|&sibling| {
                let guess = relation(env, inputs, index, sibling)?;
                (!self.was_refuted(index, guess)).then_some((guess, sibling))
            });
            match found {
                Some((guess, sibling)) => self.slots[index] = Slot { guess, sibling, ..self.slots[index] },
                None if siblings.len() < MAX_SIBLINGS => siblings.push(index),
                None => {}
            }
        }
    }

    fn was_refuted(&self, index: usize, guess: Guess) -> bool {
        let mut latest = self.refutations.iter().rev().take(self.slots.len().min(MAX_REMEMBERED));
        latest.any(|it| it.phi == self.slots[index].phi && it.guess == guess)
    }

    /// Notes, for an explanation, how each edge bears out each guess.
    pub fn note_checks(&self, env: &mut Env, inputs: &Inputs) {
        for (index, &Slot { phi, .. }) in self.slots.iter().enumerate() {
            let reading = if env.bindings[phi].leaning { Reading::Sharp } else { Reading::Plain };
            for (edge, &pred) in inputs.preds.iter().enumerate() {
                let Some(expected) = self.expected_on(env, index, inputs, edge, reading) else { continue };
                let input = inputs.get(index, edge).value;
                let found = reading.of(env.bindings[input].val);
                env.findings.push(Finding::Check(Check { phi, pred, input, found, expected }));
            }
        }
    }
}

/// The class of a phi in this round, and that of its input along the last edge.
fn last_step(env: &Env, inputs: &Inputs, index: usize) -> [Id; 2] {
    [env.bindings[inputs.phis[index]].val.plain, inputs.get(index, inputs.preds.len() - 1).val.plain]
}

/// A guess that makes a phi a function of a sibling, if the last edge suggests one.
fn relation(env: &mut Env, inputs: &Inputs, index: usize, sibling: usize) -> Option<Guess> {
    let (ty, other) = (env.func[inputs.phis[index]].ty, inputs.phis[sibling]);
    let step_type = env.graph.index_width(ty).map_or(ty, Type::Int);
    if step_type.is_int()
        && env.func[other].ty == step_type
        && let Some(ratio) = env.graph.ratio(last_step(env, inputs, index), last_step(env, inputs, sibling))
    {
        return Some(Guess::Linear(other, ratio));
    }
    let [next, others_next] = [index, sibling].map(|phi| inputs.get(phi, inputs.preds.len() - 1).value);
    is_function_of(env, next, others_next, env.func.block_of(other)?).then_some(Guess::Through(other, next))
}

/// Whether `inst` is an operation on `input` and on what is settled before `header`.
fn is_function_of(env: &Env, inst: Value, input: Value, header: Block) -> bool {
    let func = env.func;
    let is_simple =
        Operation::of(func, inst).is_some_and(|it| it.op == func[inst].op && it.op != Op::Cast(CastOp::Bitcast));
    (is_simple || func[inst].op == Op::Gep)
        && !env.is_above(input, header)
        && func.operands(inst).contains(&input)
        && func.operands(inst).iter().all(|&operand| operand == input || env.is_above(operand, header))
}
