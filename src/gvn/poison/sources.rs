//! Where a value's poison can come from.

use std::iter::successors;

use smallvec::SmallVec;

use super::Poison;
use crate::edit::lanes;
use crate::facts::members::{self, Insertion, Member};
use crate::gvn::{diamond, edits::Weakening};
use crate::ir::{Attr, Block, CastOp, Constant, Detail, Function, Inst, MdKind, Op, Use, Value};
use crate::semantics;

/// How many uses of a value are searched for one that forbids poison.
const USES_SEARCHED: usize = 8;
/// How far back in the same block such a use may lie.
const NEIGHBOURS: usize = 256;
/// How many phis and loads in a row an aggregate is followed through.
const MAX_COPIES: usize = 16;

/// Neither poison nor undef, in any run that is defined.
pub fn is_well_defined(func: &Function, value: Value) -> bool {
    match func[value].op {
        Op::Const => func.as_constant(value).is_some_and(|it| !it.may_be_poison() && !it.has_undef()),
        Op::Arg => func.arg_attrs(value).is_some_and(|attrs| attrs.has(Attr::NOUNDEF | Attr::DEREFERENCEABLE)),
        Op::Freeze | Op::Alloca => true,
        Op::Load => func[value].attachment(MdKind::NOUNDEF).is_some(),
        _ => func.result_attrs(value).intersects(Attr::NOUNDEF | Attr::DEREFERENCEABLE),
    }
}

impl Poison<'_> {
    /// Whether a run in which `value` is poison is undefined before it gets to `at`.
    pub(super) fn is_forced(self, value: Value, at: Inst, depth: u32) -> bool {
        let func = self.func;
        let has_run = |user: Inst| match func.block_of(user).zip(func.block_of(at)) {
            Some((own, other)) if own == other => func.insts_before(at).take(NEIGHBOURS).any(|it| it == user),
            blocks => blocks.is_some_and(|(own, other)| self.dom.dominates(own, other)),
        };
        func[value].op != Op::Const
            && func.uses(value).take(USES_SEARCHED).any(|Use { user, index }| match func[user].op {
                Op::Branch | Op::Switch | Op::Load => has_run(user),
                Op::Store => index == 1 && has_run(user),
                Op::Call => func.call_arg_attrs(user, index).any(|it| it.has(Attr::NOUNDEF)) && has_run(user),
                op => op.passes_poison(index) && depth > 0 && self.is_forced(user, at, depth - 1),
            })
    }

    /// Whether the weakening takes away a promise that could make its instruction poison.
    pub fn would_unpoison(self, Weakening { inst, twin }: Weakening) -> bool {
        let (data, twin) = (&self.func[inst], twin.map(|twin| &self.func[twin]));
        let attrs_differ = data.call().is_some_and(|call| {
            call.arg_attrs.iter().chain([&call.result_attrs]).any(|attrs| attrs.has(Attr::MAY_POISON))
                && twin.is_none_or(|twin| twin.detail != data.detail || data.op.commuted().is_some())
        });
        attrs_differ
            || !twin.map(|twin| twin.flags).unwrap_or_default().contains(data.flags)
            || (data.metadata.iter())
                .any(|it| it.kind.may_poison() && twin.is_none_or(|twin| !twin.metadata.contains(it)))
    }

    /// The position and source of each input of a phi that may be taken.
    pub(super) fn live_inputs(self, phi: Inst) -> impl Iterator<Item = (usize, Block)> {
        let block = self.func.block_of(phi).expect("a phi is in a block");
        let inputs = self.func.targets(phi).iter().copied().enumerate();
        inputs.filter(move |&(_, pred)| self.numbering.is_live_edge(pred, block))
    }

    /// The condition of a `select` or of a diamond's phi, and the positions of its two arms.
    pub(super) fn choice(self, inst: Inst) -> Option<(Value, [usize; 2])> {
        let func = self.func;
        if func[inst].op == Op::Select {
            return Some((func.operand(inst, 0), [1, 2]));
        }
        let (condition, [first, _]) = diamond(func, self.dom, func.block_of(inst)?, func.targets(inst))?;
        Some((condition, if func.targets(inst)[0] == first { [0, 1] } else { [1, 0] }))
    }

    /// Values of which `value`, or each of its lanes, is always a copy of one; empty if there are none such.
    pub(super) fn cases(self, value: Value) -> SmallVec<[Value; 2]> {
        let func = self.func;
        match func[value].op {
            Op::Phi => self.live_inputs(value).map(|(index, _)| func.operand(value, index)).collect(),
            Op::Select => {
                let (condition, arms) = (func.operand(value, 0), &func.operands(value)[1..]);
                let known = self.numbering.constant(condition);
                match known.and_then(|it| semantics::common_lane(&func.ctx, func[condition].ty, it)) {
                    Some(Constant::Int(truth)) => SmallVec::from_slice(&[arms[usize::from(truth.is_zero())]]),
                    _ => arms.into(),
                }
            }
            Op::ExtractElement => lanes::extracted(func, value).into_iter().collect(),
            Op::ExtractValue => self.inserted(value).into_iter().collect(),
            Op::Load | Op::Call => self.numbering.origins.get(&value).cloned().unwrap_or_default(),
            _ => SmallVec::new(),
        }
    }

    /// The value that an `extractvalue` takes out of a chain of `insertvalue`s.
    fn inserted(self, extract: Inst) -> Option<Value> {
        let func = self.func;
        let Detail::Path(wanted) = &func[extract].detail else { return None };
        let copied = |&value: &Value| match func[value].op {
            Op::Phi | Op::Load if let [only] = self.cases(value)[..] => Some(only),
            _ => None,
        };
        let insertion = |whole| successors(Some(whole), copied).take(MAX_COPIES).find_map(|it| Insertion::of(func, it));
        match members::find(func.operand(extract, 0), wanted, insertion) {
            Member::Inserted(member) => Some(member),
            Member::SameAsIn(_) => None,
        }
    }

    /// Whether `value` is a `bitcast` to a vector from one whose lanes are of another size.
    pub(super) fn regroups_lanes(self, value: Value) -> bool {
        self.func[value].op == Op::Cast(CastOp::Bitcast)
            && self.func.ctx.types.is_vector(self.func[value].ty)
            && self.mixes_lanes(value)
    }

    /// Whether some part of the pure operation `value` reads a vector anywhere but in the same lane.
    pub(super) fn mixes_lanes(self, value: Value) -> bool {
        let (func, lanes) = (self.func, |value: Value| self.func.ctx.types.lanes(self.func[value].ty));
        match func[value].op {
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector | Op::InsertValue => true,
            Op::Cast(CastOp::Bitcast) => lanes(func.operand(value, 0)).is_some_and(|from| Some(from) != lanes(value)),
            _ => false,
        }
    }

    /// The operands in which any poison makes `value` poison, lane by lane.
    pub(super) fn poisoned_by(self, value: Value) -> impl Iterator<Item = Value> {
        let func = self.func;
        let op = func[value].op;
        let of_intrinsic = op == Op::ExtractValue && matches!(func[func.operand(value, 0)].op, Op::Intrinsic(_));
        let operands = if op.is_pure() { func.operands(value) } else { &[] };
        let passes = move |index| of_intrinsic || op.passes_poison(index);
        operands.iter().enumerate().filter(move |&(index, _)| passes(index)).map(|(_, &operand)| operand)
    }
}
