//! Rules that bound an operator's result by one of its operands.
//!
//! ```lisp
//! (refine remainder-below-divisor (ult (urem ?x ?n) ?n) true)
//! ```
//!
//! Such a rule fires as any other does. The orders also read it as a fact about every `urem`.

use serde::{Deserialize, Serialize};

use super::{Head, Kind, Literal, Rule, RuleId};
use crate::ir::{Flags, IntPred, Op};

/// The result is `pred` to the operand at this position, if the rule matches.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Bound {
    pub rule: RuleId,
    pub pred: IntPred,
    pub operand: usize,
    /// The flags that the operation must have.
    pub flags: Flags,
}

impl Bound {
    /// The operator that `rule` bounds, and how, if it is `(PRED (OP LEAF...) ?x)` to `true`.
    pub(super) fn of(id: RuleId, rule: &Rule) -> Option<(Op, Bound)> {
        let (Head::Op(Op::ICmp(pred), compare_flags), [result, bound]) = (&rule.left.head, &rule.left.operands[..])
        else {
            return None;
        };
        let Head::Op(op, flags) = result.head else { return None };
        let is_plain = matches!(rule.kind, Kind::Equal | Kind::Refine)
            && rule.right.head == Head::Literal(Literal::Small(-1))
            && !rule.is_a_choice()
            && !pred.is_equality()
            && compare_flags.is_empty()
            && result.operands.iter().all(|operand| operand.operands.is_empty());
        let operand = result.operands.iter().position(|operand| operand == bound)?;
        is_plain.then_some((op, Bound { rule: id, pred: *pred, operand, flags }))
    }
}
