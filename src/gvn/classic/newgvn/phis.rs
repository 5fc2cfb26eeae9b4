//! Phis, which are where the guesses enter: an edge that is not live yet does not count.

use smallvec::SmallVec;

use super::{Level, Solver};
use crate::gvn::classic::MAX_ROUNDS;
use crate::gvn::classic::joins::{Inputs, Joins, agreed};
use crate::gvn::classic::terms::Outcome;
use crate::gvn::{Class, Known};
use crate::ir::{Attr, Block, Inst, Op};
use crate::stats::Log;

impl Solver<'_> {
    /// All phis of a block read their inputs before any of them moves.
    pub(super) fn evaluate_phis(&mut self, block: Block, log: &mut Log) {
        let is_header = self.schedule.is_header(block);
        let gives_up = is_header && (self.rounds[block] >= MAX_ROUNDS || self.schedule.is_out_of_budget());
        log.add("rounds", is_header.into());
        let (mut plain_joins, mut sharp_joins) = (Joins::default(), Joins::default());
        let mut found = SmallVec::<[_; 8]>::new();
        for phi in self.func.phis(block) {
            self.schedule.spend();
            let alone = self.terms.leaf(self.func, phi);
            let (mut plain, mut sharp) = (alone, alone);
            if !gives_up {
                let itself = |class: Option<Class>| class.filter(|&class| self.is_phi_of(class, block));
                let inputs = self.inputs(phi, block, Level::Plain);
                plain = plain_joins.class(&self.terms, inputs, itself(self.plain[phi].expand()), alone);
                let inputs = self.inputs(phi, block, Level::Sharp);
                let defined = inputs.iter().map(|input| input.1).filter(|&class| !self.terms.is_blank(class));
                sharp = match agreed(defined).filter(|&class| self.filling(class).is_some()) {
                    _ if self.terms.constant(plain).is_some() => plain,
                    Some(class) => class,
                    None => sharp_joins.class(&self.terms, inputs, itself(self.sharp[phi].expand()), plain),
                };
            }
            found.push((phi, Outcome { class: plain, simplified: !self.is_phi_of(plain, block) }, sharp));
        }
        let mut changed = self.evaluate_memory_phi(block, gives_up);
        for (phi, plain, sharp) in found {
            let was_known = self.plain[phi].is_some();
            changed |= self.assign(phi, plain, sharp) && was_known;
        }
        if changed && is_header {
            // An input that was taken for the phi itself may have stayed behind in its old class.
            self.schedule.touch_phis(block);
            self.rounds[block] += 1;
            if gives_up {
                log.budget_spent("rounds");
            }
        }
    }

    fn inputs(&self, phi: Inst, block: Block, level: Level) -> Inputs {
        let live = self.func.incoming(phi).filter(|&(pred, _)| self.live_edges.contains(&(pred, block)));
        live.map(|(pred, value)| (pred, self.class_at(value, self.func.terminator(pred), level))).collect()
    }

    fn is_phi_of(&self, class: Class, block: Block) -> bool {
        let func = self.func;
        self.terms.as_leaf(class).is_some_and(|leaf| func[leaf].op == Op::Phi && func.block_of(leaf) == Some(block))
    }

    /// What may take the place of a phi's `undef` inputs, if its other inputs are of this class.
    /// It has to be at hand on every edge, and never poison.
    pub(super) fn filling(&self, class: Class) -> Option<Known> {
        if let Some(constant) = self.terms.constant(class) {
            return (!constant.may_be_poison()).then(|| Known::Constant(constant.clone()));
        }
        let arg = self.terms.as_leaf(class)?;
        self.func.arg_attrs(arg)?.has(Attr::NOUNDEF).then_some(Known::Value(arg))
    }
}
