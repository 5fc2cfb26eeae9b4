//! A pointer that a `select` or a phi picks lies apart from another if each of its cases does.

use smallvec::SmallVec;

use super::form::Form;
use super::{Alias, Aliases, Location, Place};
use crate::analysis::order::Order;
use crate::ir::{Op, Value};

/// A phi with more inputs is not taken apart.
const MAX_CASES: usize = 4;
/// How many choices, on the two sides together, may lie on top of each other.
pub(super) const MAX_CHOICES: u32 = 3;

/// Each with the number of its arm or of its edge's block.
type Cases = SmallVec<[(u32, Form); MAX_CASES]>;

impl Aliases<'_> {
    /// The pointer from which only `getelementptr`s lead to `pointer`.
    pub fn origin(&self, pointer: Value) -> Value {
        self.form(pointer).origin
    }

    /// [`Self::alias`], in the runs in which the [origin](Self::origin) of `chosen` is `arm`.
    pub fn alias_on_arm(&self, chosen: &Location, arm: Value, other: &Location) -> Alias {
        let place = self.place(chosen);
        self.compare(&Place { form: place.form.on(self.form(arm)), ..place }, &self.place(other))
    }

    pub(super) fn are_apart_by_cases(&self, a: &Place, b: &Place, choices: u32) -> bool {
        let Some(choices) = choices.checked_sub(1) else { return false };
        let are_apart = |ours: Form, theirs: Form| {
            self.compare_within(&Place { form: ours, ..*a }, &Place { form: theirs, ..*b }, choices) == Alias::No
        };
        match (self.cases(&a.form), self.cases(&b.form)) {
            (Some(ours), Some(theirs)) => {
                let in_step = self.choose_alike(&a.form, &b.form);
                let may_meet = |arm: u32| theirs.iter().filter(move |other| !in_step || other.0 == arm);
                ours.iter().all(|&(arm, form)| may_meet(arm).all(|other| are_apart(form, other.1)))
            }
            (Some(ours), None) => ours.iter().all(|case| are_apart(case.1, b.form)),
            (None, Some(theirs)) => theirs.iter().all(|case| are_apart(a.form, case.1)),
            (None, None) => false,
        }
    }

    /// Whether the two always take the same arm: they test one condition, or are phis of one block.
    fn choose_alike(&self, a: &Form, b: &Form) -> bool {
        let (func, ours, theirs) = (self.func, a.origin, b.origin);
        // A pointer that moves round a loop has left its arm.
        let stays = |phi: Value| func.operands(phi).iter().all(|&input| self.form(input).origin != phi);
        a.is_of_this_trip()
            && b.is_of_this_trip()
            && match (func[ours].op, func[theirs].op) {
                (Op::Select, Op::Select) => {
                    func.operand(ours, 0) == func.operand(theirs, 0) && func[func.operand(ours, 0)].op != Op::Const
                }
                (Op::Phi, Op::Phi) => func.block_of(ours) == func.block_of(theirs) && stays(ours) && stays(theirs),
                _ => false,
            }
    }

    /// What `form` may be, if it starts from a choice.
    fn cases(&self, form: &Form) -> Option<Cases> {
        let (func, choice) = (self.func, form.origin);
        match func[choice].op {
            Op::Select => Some(
                [1, 2].map(|arm| (arm as u32, form.on(self.form(func.operand(choice, arm))))).into_iter().collect(),
            ),
            Op::Phi if func.operands(choice).len() <= MAX_CASES => self.cases_of_phi(form, choice),
            _ => None,
        }
    }

    fn cases_of_phi(&self, form: &Form, phi: Value) -> Option<Cases> {
        let (func, join) = (self.func, self.func.block_of(phi)?);
        let order = self.found.order.get_or_init(|| Order::new(func));
        let (mut cases, mut strides) = (Cases::new(), SmallVec::<[Form; 2]>::new());
        for (pred, input) in func.incoming(phi).filter(|&(pred, _)| order.is_reachable(pred)) {
            let mut case = self.form(input);
            if case.origin == phi {
                strides.push(case);
                continue;
            }
            // A back edge brings what the last trip computed, which this one may have computed anew.
            if order.is_back_edge(pred, join) {
                case.forget_unless(|value| func.block_of(value).is_none_or(|it| order.rank(it) < order.rank(join)));
            }
            cases.push((pred.as_u32(), form.on(case)));
        }
        for (_, case) in &mut cases {
            strides.iter().for_each(|stride| case.add_any_number_of(stride));
        }
        (!cases.is_empty()).then_some(cases)
    }
}
