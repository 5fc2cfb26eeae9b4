//! What an explanation needs to know of a walk, and nothing else does.

use egg::Id;

use super::guesses::Slot;
use super::joins::Inputs;
use super::{Finding, Guess, Val, Walk};
use crate::ir::{Block, Inst, Value};

/// `user` was bound with the help of what is known about a value from some block on.
#[derive(Clone, Copy)]
pub struct Premise {
    pub user: Inst,
    pub about: Value,
    pub same_as: Option<Id>,
    pub from: Block,
}

/// The edge from `pred` brings what is guessed of `phi`.
#[derive(Clone, Copy)]
pub struct Check {
    pub phi: Inst,
    pub pred: Block,
    pub input: Value,
    pub found: Id,
    pub expected: Id,
}

/// A guess about `phi` that the edge from `pred` showed to be wrong.
#[derive(Clone, Copy)]
pub struct Refutation {
    pub phi: Inst,
    pub guess: Guess,
    pub pred: Block,
}

impl Walk<'_, '_> {
    pub(super) fn note_premises(&mut self, user: Inst, operands: &[Val]) {
        let Some(own) = self.bindings[user.as_u32() as usize] else { return };
        let mut premises = Vec::new();
        for &about in self.func.operands(user).iter().chain([&user]) {
            let val = self.binding(about).val;
            premises.extend([val.plain, val.sharp].into_iter().find_map(|class| {
                let known = self.scope.class(self.at, self.graph.find(class))?;
                Some(Premise { user, about, same_as: known.value.same_as, from: known.from })
            }));
        }
        if let (&[a, b], []) = (operands, &premises[..]) {
            let from = self
                .order_keys(self.func[user].op, a, b)
                .find_map(|(key, _)| Some(self.scope.order(self.at, key)?.from));
            let same_as = self.graph.constant_of(own.val.sharp).map(|_| own.val.sharp);
            premises.extend(from.map(|from| Premise { user, about: user, same_as, from }));
        }
        self.findings.extend(premises.into_iter().map(Finding::Premise));
    }

    pub(super) fn note_checks(&mut self, slots: &[Slot], inputs: &Inputs) {
        for (index, slot) in slots.iter().enumerate() {
            let pick = |val: Val, is_leaning| if is_leaning { val.sharp } else { val.plain };
            let is_leaning = self.binding(slot.phi).leaning;
            for (edge, &pred) in inputs.preds.iter().enumerate() {
                let (input, sibling) = (inputs.get(index, edge), inputs.get(slot.sibling, edge));
                let Some(expected) = self.expected(slots, slot, Some(pick(sibling.val, is_leaning))) else { continue };
                let found = pick(self.binding(input.value).val, is_leaning);
                self.findings.push(Finding::Check(Check { phi: slot.phi, pred, input: input.value, found, expected }));
            }
        }
    }
}
