//! May one value stand in for an equal one?
//!
//! Two members of a class agree unless one is poison. So `w` may replace `v` if `w` is poison only
//! where `v` is, perhaps after flags on `w` and beneath it are dropped. There are two arguments:
//!
//! - **Twins** (here): both are the same operation, on operands that pass the test in turn. This
//!   holds lane by lane, and round loops by induction.
//! - **Cones** (`cone`): whatever may poison `w` is among the values that must poison `v`.
//!   Of vectors this is said of any one lane, so it follows only what stays within its lane.

mod cone;
mod sources;

use smallvec::SmallVec;

use super::edits::{Edits, Price, Weakening};
use super::{Class, Numbering};
use crate::analysis::dom::DomTree;
use crate::ir::{Detail, Function, Inst, Op, Value};
use cone::{Defined, Mode};
pub use sources::is_well_defined;

/// The number of values that one question may look at.
const FUEL: u32 = 200;

#[derive(Clone, Copy)]
pub struct Poison<'a> {
    func: &'a Function,
    dom: &'a DomTree,
    numbering: &'a Numbering,
    edits: Option<&'a Edits>,
}

/// One question being answered.
struct Proof<'a> {
    test: Poison<'a>,
    /// The instruction at which the answer must hold.
    at: Inst,
    fuel: u32,
    price: Price,
    /// Whether the walk has crossed an edge into a phi, to instructions that may yet be replaced.
    behind_phi: bool,
    /// Pairs `(w, v)` that are being proved, and so hold for the previous trip of a loop.
    assumed: SmallVec<[(Value, Value); 4]>,
    /// Phis that are being proved defined, each with the siblings that this proof takes to be defined.
    assumed_defined: Vec<(Inst, Mode, SmallVec<[Inst; 2]>)>,
}

impl<'a> Poison<'a> {
    pub fn new(func: &'a Function, dom: &'a DomTree, numbering: &'a Numbering) -> Self {
        Self { func, dom, numbering, edits: None }
    }

    /// Takes pending edits into account: the numbering describes the function without them.
    pub fn after(self, edits: &'a Edits) -> Self {
        Self { edits: Some(edits), ..self }
    }

    /// What it costs to put `w` in the place of `v`, which it dominates; `None` if it may not be.
    pub fn may_replace(self, w: Value, v: Inst) -> Option<Price> {
        let mut proof = self.proof(v);
        let holds = if self.edits.is_some_and(|edits| edits.is_relied_on(v)) {
            proof.identical_twins(w, v)
        } else {
            proof.relate(w, v)
        };
        holds.then_some(proof.price)
    }

    /// Whether, at `at`, `w` is the same as `v` or `v` is poison, with no flag dropped.
    pub fn refines(self, w: Value, v: Value, at: Inst) -> bool {
        let mut proof = self.proof(at);
        proof.relate(w, v) && proof.price.weakenings.iter().all(|&weakening| !self.would_unpoison(weakening))
    }

    /// What it costs to compute a replacement for `v` from these members of these classes.
    pub fn may_compute_from(self, parts: &[(Value, Class)], v: Inst) -> Option<Price> {
        let mut proof = self.proof(v);
        let mut defined = Defined::by(&proof, v);
        let holds = !self.edits.is_some_and(|edits| edits.is_relied_on(v))
            && parts.iter().all(|&(part, class)| proof.is_defined(part, self.mode_for(part, class), &mut defined));
        holds.then_some(proof.price)
    }

    /// `v`, and some of the operations beneath it that have run and would have poisoned it.
    pub fn cone(self, v: Inst) -> SmallVec<[Value; 8]> {
        let (mut cone, mut next) = (SmallVec::from_slice(&[v]), 0);
        while next < cone.len().min(cone::CONE_SIZE) {
            cone.extend(self.poisoned_by(cone[next]));
            next += 1;
        }
        cone
    }

    fn proof(self, at: Inst) -> Proof<'a> {
        let (assumed, assumed_defined) = Default::default();
        Proof { test: self, at, fuel: FUEL, price: Price::default(), behind_phi: false, assumed, assumed_defined }
    }

    fn resolve(self, value: Value) -> Value {
        self.edits.map_or(value, |edits| edits.resolve(value))
    }

    fn new_operand(self, inst: Inst, index: usize) -> Value {
        match self.edits {
            Some(edits) => edits.operand(self.func, inst, index),
            None => self.func.operand(inst, index),
        }
    }

    /// A class that both belong to. The plain class of `w` is preferred, as flags may be dropped on the way to it.
    fn shared_class(self, w: Value, v: Value) -> Option<Class> {
        let own = self.numbering.class(w).into_iter().chain(self.numbering.sharper[w].expand());
        own.into_iter().find(|&class| self.numbering.classes_of(v).any(|other| other == class))
    }

    fn mode_for(self, value: Value, class: Class) -> Mode {
        if self.numbering.class(value) == Some(class) { Mode::MayDropFlags } else { Mode::Unchanged }
    }

    /// If the two do the same to their operands: for each way to pair those, whether it exchanges the first two.
    fn same_operation(self, w: Inst, v: Inst) -> Option<&'static [bool]> {
        let (func, a, b) = (self.func, &self.func[w], &self.func[v]);
        let alike = a.ty == b.ty
            && func.operands(w).len() == func.operands(v).len()
            && match a.op {
                // Two reads that share a class have read the same state of memory.
                Op::Load | Op::Call => {
                    let forwarded = |load| self.numbering.origins.contains_key(&load);
                    !forwarded(w) && !forwarded(v) && self.shared_class(w, v).is_some()
                }
                op => op.is_pure() && (a.detail == b.detail || !matches!(a.detail, Detail::Gep(_) | Detail::Path(_))),
            };
        match (alike && a.op == b.op, alike && a.op.commuted() == Some(b.op)) {
            (true, true) => Some(&[false, true]),
            (true, false) => Some(&[false]),
            (false, true) => Some(&[true]),
            (false, false) => None,
        }
    }
}

impl Proof<'_> {
    fn spend(&mut self) -> bool {
        self.fuel = self.fuel.saturating_sub(1);
        self.fuel > 0
    }

    /// Tries one argument, and forgets its price if it fails.
    fn attempt(&mut self, argument: impl FnOnce(&mut Self) -> bool) -> bool {
        let before = (self.price.weakenings.len(), self.price.relied_on.len());
        let holds = argument(self);
        if !holds {
            self.price.weakenings.truncate(before.0);
            self.price.relied_on.truncate(before.1);
        }
        holds
    }

    /// Notes that the proof has read `inst` before the eliminator has decided on it, so that it may
    /// later give way only to an identical twin.
    fn rely_on(&mut self, inst: Inst) {
        if self.behind_phi {
            self.price.relied_on.push(inst);
        }
    }

    fn weaken(&mut self, inst: Inst, twin: Option<Inst>) {
        self.rely_on(inst);
        self.price.weakenings.push(Weakening { inst, twin });
    }

    /// Whether `w`, after the edits, is what `v` was before them, wherever that was not poison.
    fn relate(&mut self, w: Value, v: Value) -> bool {
        let test = self.test;
        let w = test.resolve(w);
        if w == test.resolve(v) || self.assumed.contains(&(w, v)) {
            return true;
        }
        self.spend()
            && (self.attempt(|proof| proof.twins(w, v))
                || test.shared_class(w, v).is_some_and(|class| {
                    self.attempt(|proof| proof.by_cases(w, v)) || self.attempt(|proof| proof.by_cones(w, v, class))
                }))
    }

    /// Twins whose operands will be the very same values.
    fn identical_twins(&mut self, w: Value, v: Inst) -> bool {
        let test = self.test;
        let count = test.func.operands(v).len();
        let same = |&swap: &bool| (0..count).all(|i| test.new_operand(w, i) == test.new_operand(v, exchanged(i, swap)));
        self.weaken(w, Some(v));
        test.same_operation(w, v).is_some_and(|orders| orders.iter().any(same))
    }

    fn twins(&mut self, w: Value, v: Value) -> bool {
        let (test, func) = (self.test, self.test.func);
        if !func[w].is_inst() || !func[v].is_inst() {
            return false;
        }
        self.weaken(w, Some(v));
        let is_other_block = func.block_of(w) != func.block_of(v);
        match (func[w].op, func[v].op) {
            (Op::Phi, Op::Select) | (Op::Select, Op::Phi) => return self.twin_choices(w, v),
            (Op::Phi, Op::Phi) if is_other_block => return self.twin_choices(w, v),
            _ => {}
        }
        if func[w].op == Op::Phi {
            return func[v].op == Op::Phi && self.twin_phis(w, v);
        }
        let Some(orders) = test.same_operation(w, v) else { return false };
        // A load that has run had a defined address.
        let count = if func[w].op == Op::Load { 0 } else { func.operands(w).len() };
        let plausible = |i, j| {
            let (a, b) = (func.operand(w, i), func.operand(v, j));
            a == b || test.numbering.equal(a, b) || test.new_operand(w, i) == test.new_operand(v, j)
        };
        orders.iter().any(|&swap| {
            (0..count).all(|i| plausible(i, exchanged(i, swap)))
                && self.attempt(|proof| (0..count).all(|i| proof.relate_operands(w, i, v, exchanged(i, swap))))
        })
    }

    fn relate_operands(&mut self, w: Inst, i: usize, v: Inst, j: usize) -> bool {
        let test = self.test;
        let (ours, theirs) = (test.new_operand(w, i), test.func.operand(v, j));
        ours == test.new_operand(v, j) || self.relate(ours, theirs)
    }

    fn twin_phis(&mut self, w: Inst, v: Inst) -> bool {
        let (test, func) = (self.test, self.test.func);
        self.assuming((w, v), |proof| {
            test.live_inputs(w).all(|(i, pred)| {
                let same_place = (func.targets(v)[i] == pred).then_some(i);
                let j = same_place.or_else(|| func.targets(v).iter().position(|&other| other == pred));
                j.is_some_and(|j| proof.relate_operands(w, i, v, j))
            })
        })
    }

    /// The phi of a diamond and a `select` or another such phi, on equal conditions.
    fn twin_choices(&mut self, w: Inst, v: Inst) -> bool {
        let test = self.test;
        let Some(((ours, w_arms), (theirs, v_arms))) = test.choice(w).zip(test.choice(v)) else { return false };
        // A branch that has run had a defined condition.
        let has_branched = test.func[w].op == Op::Phi && test.numbering.equal(ours, theirs) && self.assumed.is_empty();
        (has_branched || test.func[w].op == Op::Select && self.relate(ours, theirs))
            && self.assuming((w, v), |proof| (0..2).all(|arm| proof.relate_operands(w, w_arms[arm], v, v_arms[arm])))
    }

    /// `v` is always a copy of one of its cases, so `w` may replace it if it may replace each of those.
    fn by_cases(&mut self, w: Value, v: Value) -> bool {
        let (test, func) = (self.test, self.test.func);
        let cases = test.cases(v);
        // A case may be from an earlier trip of a loop, so `w` must be the same in all of them.
        let steady = match (func[v].op, func.block_of(w), func.block_of(v)) {
            (Op::Phi, Some(above), Some(below)) => test.dom.strictly_dominates(above, below),
            (Op::Load, Some(_), _) => cases.len() == 1 || cases.iter().any(|&case| test.resolve(case) == w),
            _ => true,
        };
        steady && !cases.is_empty() && self.assuming((w, v), |proof| cases.iter().all(|&case| proof.relate(w, case)))
    }

    fn by_cones(&mut self, w: Value, v: Value, class: Class) -> bool {
        let test = self.test;
        let mut defined = Defined::by(self, v);
        let ty = test.func[v].ty;
        test.func.ctx.types.compound(test.func.ctx.types.scalar(ty)).is_none()
            && self.is_defined(w, test.mode_for(w, class), &mut defined)
    }

    /// Tries `argument` with `pair` taken as proved for the previous trip of a loop.
    fn assuming(&mut self, pair: (Value, Value), argument: impl FnOnce(&mut Self) -> bool) -> bool {
        self.assumed.push(pair);
        let outer = self.behind_phi;
        self.behind_phi |= self.test.func[pair.0].op == Op::Phi;
        let holds = argument(self);
        self.behind_phi = outer;
        self.assumed.pop();
        holds
    }
}

/// The position of an operand when the first two may have changed places.
fn exchanged(index: usize, swap: bool) -> usize {
    if swap && index < 2 { 1 - index } else { index }
}
