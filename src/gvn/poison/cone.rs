//! Whether a value is defined, given that some others are.
//!
//! ```llvm
//! %v = add i32 %a, %b          ; must be poison if %a or %b is
//! %w = add i32 %ay, %by        ; (a+y) + (b-y): may also be poison by %y
//! ```
//!
//! The same walk counts reads. An unknown value may be undef, and then `x+x` may be odd, so the
//! replacement may not read a value more often than the original does.

use smallvec::SmallVec;

use super::Proof;
use crate::facts::loose::LICENCES;
use crate::gvn::edits::Weakening;
use crate::ir::{Block, Constant, Inst, Int, Op, Value};
use crate::semantics;

/// How many reads beneath a value are taken to be defined because it is.
pub(super) const CONE_SIZE: usize = 32;

/// What has to be shown of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// That it has the bits of its plain class after the edits. Flags may be dropped to make it so.
    MayDropFlags,
    /// That it was not poison before the edits. A sharp class may rest on its flags, so dropping
    /// them would leave it defined, but with other bits.
    Unchanged,
}

/// Values that were not poison before the edits, once for each time that they were read.
#[derive(Clone, Default)]
pub(super) struct Defined {
    values: SmallVec<[Value; CONE_SIZE]>,
    /// A bit for each of `values`, set once a read by the replacement has been matched with it.
    taken: u64,
    /// Whether vectors are known to be defined only in the one lane that is being asked about.
    is_by_lane: bool,
}

impl Defined {
    /// All that must poison `root`.
    pub fn by(proof: &Proof, root: Value) -> Defined {
        let func = proof.test.func;
        Defined::by_all(proof, [root], func.ctx.types.is_vector(func[root].ty))
    }

    fn by_all(proof: &Proof, roots: impl IntoIterator<Item = Value>, is_by_lane: bool) -> Defined {
        let mut values: SmallVec<_> = roots.into_iter().take(CONE_SIZE).collect();
        let mut next = 0;
        while let Some(&value) = values.get(next) {
            next += 1;
            let copied = Some(proof.test.cases_if_few(value)).filter(|cases| cases.len() == 1);
            let operands = proof.test.poisoned_by(value).filter(|_| !is_by_lane || !proof.test.regroups_lanes(value));
            let beneath = operands.chain(copied.into_iter().flatten());
            let beneath = beneath.filter(|&operand| proof.test.func[operand].op != Op::Const);
            values.extend(beneath.take(CONE_SIZE - values.len()));
        }
        Defined { values, taken: 0, is_by_lane }
    }

    /// Matches a read by the replacement with one of `values` that passes `test`. Gives `None` if none
    /// passes, and `Some(false)` if all that do are matched already, so that this is one read too many.
    fn take(&mut self, test: impl Fn(Value) -> bool) -> Option<bool> {
        let mut reads = (0..self.values.len()).filter(|&index| test(self.values[index])).peekable();
        reads.peek()?;
        let free = reads.find(|index| self.taken >> index & 1 == 0);
        self.taken |= free.map_or(0, |index| 1 << index);
        Some(free.is_some())
    }
}

impl super::Poison<'_> {
    /// [`Self::cases`], or none for a phi too large to look through.
    fn cases_if_few(self, value: Value) -> SmallVec<[Value; 2]> {
        if self.func.operands(value).len() > CONE_SIZE { SmallVec::new() } else { self.cases(value) }
    }
}

impl Proof<'_> {
    /// Whether `value` is not poison, given that the values of `defined` are not.
    pub(super) fn is_defined(&mut self, value: Value, mut mode: Mode, defined: &mut Defined) -> bool {
        let (test, func) = (self.test, self.test.func);
        if super::is_well_defined(func, value) && self.is_exact(value) {
            return true;
        }
        let stands_for = |known| {
            known == value
                || (mode == Mode::MayDropFlags
                    && (test.resolve(known) == value || self.assumed.contains(&(value, known)))
                    && test.numbering.class(value).is_some_and(|it| test.numbering.classes_of(known).any(|c| c == it)))
        };
        if let Some(unread) = defined.take(stands_for) {
            return unread;
        }
        if !self.spend() {
            return false;
        }
        if mode == Mode::MayDropFlags {
            let new = test.resolve(value);
            if new != value && test.numbering.class(new) == test.numbering.class(value) {
                return self.is_defined(new, mode, defined);
            }
            let substituted = test.edits.is_some_and(|edits| edits.has_substitution(value));
            if new != value || substituted || test.numbering.leaning.contains(value) {
                mode = Mode::Unchanged;
            }
        }
        let taken = defined.taken;
        if (self.is_forced_here(value) || self.is_in_every_case(value, defined)) && self.is_exact(value) {
            defined.values.truncate(CONE_SIZE - 1);
            defined.taken |= 1 << defined.values.len();
            defined.values.push(value);
            return true;
        }
        let holds = func[value].is_inst() && self.attempt(|proof| proof.is_made_defined(value, mode, defined));
        if !holds {
            defined.taken = taken;
        }
        holds
    }

    /// Whether not being poison is enough to give `value` the bits of its class. It is not above a
    /// fast-math licence, nor above a call that may have frozen a poison argument.
    fn is_exact(&self, value: Value) -> bool {
        let func = self.test.func;
        let is_loose = |&it: &Value| {
            func[it].flags.intersects(LICENCES) || func.is_repeatable_call(it) && func.may_hide_poison(it)
        };
        !func[value].is_inst() || !Defined::by_all(self, [value], false).values.iter().any(is_loose)
    }

    /// Whether poison in `value` would already have made the run undefined. That says nothing of an
    /// earlier trip of a loop, so it is not used behind a phi.
    fn is_forced_here(&self, value: Value) -> bool {
        self.assumed.is_empty() && !self.behind_phi && self.test.is_forced(value, self.at, 3)
    }

    /// Whether some defined phi, `select` or load would be poisoned by `value`, whichever of its cases it took.
    fn is_in_every_case(&mut self, value: Value, defined: &Defined) -> bool {
        let test = self.test;
        defined.values.iter().any(|&known| {
            let cases = test.cases_if_few(known);
            cases.len() > 1 && self.spend() && cases.iter().all(|&case| Defined::by(self, case).values.contains(&value))
        })
    }

    /// Whether `inst` adds no poison of its own to defined operands.
    fn is_made_defined(&mut self, inst: Inst, mode: Mode, defined: &mut Defined) -> bool {
        let (test, func) = (self.test, self.test.func);
        let twin = defined.values.iter().copied().find(|&known| self.is_twin(inst, known));
        let weakening = Weakening { inst, twin };
        match (test.would_unpoison(weakening), mode) {
            (true, Mode::Unchanged) => return false,
            (true, Mode::MayDropFlags) => self.weaken(inst, twin),
            (false, Mode::MayDropFlags) => self.rely_on(inst),
            (false, Mode::Unchanged) => {}
        }
        match func[inst].op {
            Op::Phi => self.is_defined_phi(inst, mode, defined),
            Op::Load | Op::ExtractValue if let [origin] = test.cases(inst)[..] => {
                self.is_defined(origin, Mode::Unchanged, defined)
            }
            Op::Load => twin.is_some_and(|twin| defined.take(|known| known == twin) == Some(true)),
            Op::Select => {
                // Only one arm is read, so each may use the same reads. If the original is a `select`
                // too, the condition may as well: that one also reads an arm, which is not in its cone.
                let is_shared = defined.values.first().is_some_and(|&root| func[root].op == Op::Select);
                if !is_shared && !self.is_defined(func.operand(inst, 0), mode, defined) {
                    return false;
                }
                let before = defined.taken;
                let mut taken = before;
                let holds = func.operands(inst)[usize::from(!is_shared)..].iter().all(|&operand| {
                    defined.taken = before;
                    let holds = self.is_defined(operand, mode, defined);
                    taken |= defined.taken;
                    holds
                });
                defined.taken = taken;
                holds
            }
            Op::ExtractElement if let [origin] = test.cases(inst)[..] => {
                self.is_defined(origin, Mode::Unchanged, defined)
            }
            op if op.is_pure() => {
                // What is known of one lane is no help with an operation that reads the others.
                let reads_other_lanes = defined.is_by_lane && test.mixes_lanes(inst);
                let (defined, twin) = if reads_other_lanes { (&mut Defined::default(), None) } else { (defined, twin) };
                (!op.has_undefined_cases() || twin.is_some() || self.is_in_range(inst))
                    && func.operands(inst).iter().all(|&operand| self.is_defined(operand, mode, defined))
            }
            _ => false,
        }
    }

    /// The same operation on operands of the same plain classes.
    fn is_twin(&self, inst: Inst, known: Value) -> bool {
        let (test, func) = (self.test, self.test.func);
        let class = |inst, index| test.numbering.class(func.operand(inst, index));
        let same = |&swap: &bool| {
            (0..func.operands(inst).len())
                .all(|i| class(inst, i).is_some() && class(inst, i) == class(known, super::exchanged(i, swap)))
        };
        func[known].is_inst()
            && test
                .same_operation(inst, known)
                .is_some_and(|orders| func[inst].op == Op::Load || orders.iter().any(same))
    }

    /// Whether `inst` shifts by less than the width, or names only lanes that there are.
    fn is_in_range(&self, inst: Inst) -> bool {
        let func = self.test.func;
        let (first, &last) = (func[func.operand(inst, 0)].ty, func.operands(inst).last().expect("it has operands"));
        let limit = match func[inst].op {
            Op::Binary(op) if op.is_shift() => func.ctx.types.scalar(first).int_width(),
            Op::ExtractElement | Op::InsertElement => semantics::lane_count(&func.ctx, first),
            Op::ShuffleVector => semantics::lane_count(&func.ctx, first).map(|count| 2 * count),
            _ => None,
        };
        let is_below = |lane: &Constant| {
            lane.as_int().and_then(Int::to_u64).zip(limit).is_some_and(|(at, limit)| at < limit.into())
        };
        let lanes = func.as_constant(last).and_then(|constant| semantics::lanes(&func.ctx, func[last].ty, constant));
        lanes.is_some_and(|lanes| lanes.iter().all(is_below))
    }

    /// A phi is defined if each input is, given what the defined phis of its block get along that edge.
    /// Round a loop, this is shown by induction.
    fn is_defined_phi(&mut self, phi: Inst, mode: Mode, defined: &Defined) -> bool {
        let (test, func) = (self.test, self.test.func);
        let is_assumed = |(other, how, given): &(Inst, Mode, SmallVec<[Inst; 2]>)| {
            *other == phi && *how == mode && given.iter().all(|sibling| defined.values.contains(sibling))
        };
        if self.assumed_defined.iter().any(|assumed| assumed.0 == phi) {
            return self.assumed_defined.iter().any(is_assumed);
        }
        let block = func.block_of(phi).expect("a phi is in a block");
        let is_sibling = |&known: &Value| func[known].op == Op::Phi && func.block_of(known) == Some(block);
        let is_above = |&known: &Value| func.block_of(known).is_none_or(|it| test.dom.strictly_dominates(it, block));
        let siblings: SmallVec<[Inst; 2]> = defined.values.iter().copied().filter(is_sibling).collect();
        self.assumed_defined.push((phi, mode, siblings.clone()));
        let outer = std::mem::replace(&mut self.behind_phi, true);
        let on_edge = |pred: Block| siblings.iter().filter_map(move |&sibling| func.incoming_from(sibling, pred));
        let holds = test.live_inputs(phi).all(|(index, pred)| {
            let above = defined.values.iter().copied().filter(is_above);
            let mut there = Defined::by_all(self, on_edge(pred).chain(above), defined.is_by_lane);
            self.spend() && self.is_defined(func.operand(phi, index), mode, &mut there)
        });
        self.behind_phi = outer;
        self.assumed_defined.pop();
        holds
    }
}
