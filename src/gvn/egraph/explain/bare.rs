//! Finds out by experiment what an equality does not need, so that its proof can leave that out.
//!
//! An ingredient is needless if the values stay equal without it. So is all that lies beneath a
//! value, if they stay equal once a `freeze` hides that value's definition.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::analysis::dom::DomTree;
use crate::edit;
use crate::gvn::egraph::{Options, Saturated, saturate};
use crate::gvn::explain::Question;
use crate::ir::{Function, Inst, Name, Op, Value, ValueData};
use crate::stats::Log;

/// The function is saturated again at most this often, and less often if it is large.
const MAX_TRIES: usize = 64;
const MAX_WORK: usize = 400_000;

/// A function in which two values are equal, and what that takes.
pub struct Bare<'r> {
    pub func: Function,
    pub question: Question,
    pub saturated: Saturated<'r>,
}

impl<'r> Bare<'r> {
    /// `None` if all is needed.
    pub fn of(whole: &Saturated<'r>, func: &Function, question: &Question) -> Option<Bare<'r>> {
        let attempt = |func: Function, question: Question, options: Options| {
            let mut log = Log { trace: true, ..Log::default() };
            let saturated = saturate(&func, &DomTree::new(&func), whole.graph.rules(), options, &mut log).ok()?;
            saturated.walked.numbering.equal(question.a, question.b).then_some(Bare { func, question, saturated })
        };
        let (mut best, mut options) = (None, *whole.graph.options());
        let switches: [fn(&mut Options); 4] =
            [|it| it.orders = false, |it| it.branch_facts = false, |it| it.optimism = false, |it| it.memory = false];
        for switch_off in switches {
            let mut fewer = options;
            switch_off(&mut fewer);
            if let Some(bare) = attempt(func.clone(), question.clone(), fewer) {
                (best, options) = (Some(bare), fewer);
            }
        }
        let (mut waiting, mut seen) = (VecDeque::from([question.a, question.b]), FxHashSet::default());
        let mut tries_left = MAX_TRIES.min(MAX_WORK / func.value_capacity());
        while let Some(value) = waiting.pop_front().filter(|_| tries_left > 0) {
            if !func[value].is_inst() || !seen.insert(value) {
                continue;
            }
            tries_left -= 1;
            let (now, asked) = best.as_ref().map_or((func, question), |bare| (&bare.func, &bare.question));
            match hidden(now, asked, value).and_then(|(func, question)| attempt(func, question, options)) {
                Some(bare) => best = Some(bare),
                None => waiting.extend(beneath(whole, func, value)),
            }
        }
        best
    }
}

/// What a proof about `inst` may go on to.
fn beneath(whole: &Saturated, func: &Function, inst: Inst) -> Vec<Value> {
    let stored = whole.walked.numbering.origins.get(&inst).into_iter().flatten();
    func.operands(inst).iter().chain(stored).copied().collect()
}

/// The function with a `freeze` of `inst` in its place and under its name.
fn hidden(func: &Function, question: &Question, inst: Inst) -> Option<(Function, Question)> {
    let is_term = question.terms.iter().any(|term| term.0 == inst);
    let anchor = edit::point_after(func, inst).filter(|_| !is_term && func.ctx.types.is_storable(func[inst].ty))?;
    let mut func = func.clone();
    let mut data = ValueData::new(Op::Freeze, func[inst].ty);
    data.name = std::mem::replace(&mut func[inst].name, Name::None);
    let freeze = edit::insert(&mut func, anchor, data, &[inst]);
    func.replace_uses(inst, freeze);
    func.set_operand(freeze, 0, inst);
    let [a, b] = [question.a, question.b].map(|value| if value == inst { freeze } else { value });
    Some((func, Question { a, b, terms: question.terms.clone() }))
}
