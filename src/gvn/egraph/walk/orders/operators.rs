//! Matches the [rules that bound an operator](crate::rules::Bound) against one instruction.

use smallvec::SmallVec;

use super::system::System;
use crate::facts::{Facts, Operation};
use crate::ir::{Constant, Context, IntPred, Type, Value};
use crate::rules::{Kind, RuleId, Shape, Terms};

/// Each rule by which `value` is `pred` to one of its operands. Unless `value` is known not to be
/// poison, only the rules that hold of the total meaning count.
pub fn bounds(
    system: &System,
    value: Value,
    is_defined: bool,
    operation: Operation,
) -> SmallVec<[(RuleId, IntPred, Value); 2]> {
    let (rules, mut found) = (system.env.graph.rules(), SmallVec::new());
    let is_strict = (0..operation.operands.len()).all(|index| operation.op.passes_poison(index));
    if !system.env.graph.options().rules || !is_strict {
        return found;
    }
    let orders = if operation.op.commuted() == Some(operation.op) { &[false, true][..] } else { &[false] };
    for bound in rules.bounds(operation.op).iter().filter(|bound| operation.flags.contains(bound.flags)) {
        if !is_defined && rules.rule(bound.rule).kind != Kind::Equal {
            continue;
        }
        for &is_swapped in orders {
            // The terms of the left side: the result, its operands, and the one that it is compared with.
            let mut terms = SmallVec::<[Value; 5]>::from_slice(&[value]);
            terms.extend_from_slice(operation.operands);
            if is_swapped {
                terms.swap(1, 2);
            }
            let operand = terms[1 + bound.operand];
            terms.push(operand);
            if rules.judge(bound.rule, &Values(system), Type::BOOL, &terms).is_some() {
                found.push((bound.rule, bound.pred, operand));
            }
        }
    }
    found
}

/// Values as the leaves of a match, with what the orders know of their plain classes.
struct Values<'s, 'e, 'a, 'r>(&'s System<'e, 'a, 'r>);

impl Terms for Values<'_, '_, '_, '_> {
    type Id = Value;

    fn shapes(&self, _: Value) -> impl Iterator<Item = Shape<Value>> {
        std::iter::empty()
    }

    fn same(&self, a: Value, b: Value) -> bool {
        a == b
    }

    fn ty(&self, value: Value) -> Type {
        self.0.env.func[value].ty
    }

    fn constant(&self, value: Value) -> Option<&Constant> {
        self.0.env.func.as_constant(value)
    }

    fn facts(&self, value: Value) -> Facts {
        self.0.facts(self.0.env.graph.find(self.0.env.bindings[value].val.plain))
    }

    fn context(&self) -> &Context {
        &self.0.env.func.ctx
    }
}
