//! The types of a rule's operators, and what its left side has to settle of them.

use super::{BOOL, Reader};
use crate::ir::{CastOp, Intrinsic, Op, Type};
use crate::rules::forms::{Fault, Form};
use crate::rules::rule::*;
use crate::rules::vocabulary::{self, MAX_WIDTH};

/// The widest integer that is converted to or from a float.
const MAX_CONVERTED: u32 = 128;

impl<'a> Reader<'a> {
    pub(super) fn require(&mut self, slot: Slot, sort: Sort, form: &Form) -> Result<(), Fault> {
        self.types.require(slot, sort).or_else(|message| form.fault(message))
    }

    pub(super) fn named_type(&mut self, name: &'a str, form: &'a Form) -> Result<Slot, Fault> {
        if let Some(ty) = vocabulary::exact_type(name).or_else(|message| form.fault(message))? {
            return Ok(self.types.fresh(Sort::Exactly(ty)));
        }
        if let Some(&(_, slot)) = self.type_names.iter().find(|known| known.0 == name) {
            return Ok(slot);
        }
        let slot = self.types.fresh(Sort::Any);
        self.type_names.push((name, slot));
        self.needed.push((slot, form));
        Ok(slot)
    }

    /// The types of the operands of `op`, and of its result.
    pub(super) fn signature(&mut self, op: Op, form: &'a Form) -> ([Slot; 3], Slot) {
        if let Op::Gep | Op::Cast(CastOp::PtrToInt) = op {
            let (pointer, index) = *self.pointer.get_or_insert_with(|| {
                let index = self.types.fresh(Sort::Int);
                (self.types.fresh(Sort::Pointer(index)), index)
            });
            self.needed.extend([(pointer, form), (index, form)]);
            return ([pointer, index, index], if op == Op::Gep { pointer } else { index });
        }
        let ty = self.types.fresh(match op {
            Op::Select | Op::Freeze | Op::Cast(CastOp::Bitcast) => Sort::Any,
            Op::ICmp(pred) if !pred.is_signed() => Sort::Comparable,
            Op::Binary(op) if op.is_float() => Sort::Float,
            Op::Intrinsic(op) if op.is_float() => Sort::Float,
            Op::Cast(CastOp::FpTrunc | CastOp::FpExt | CastOp::FpToUi | CastOp::FpToSi) => Sort::Float,
            Op::FNeg | Op::FCmp(_) => Sort::Float,
            _ => Sort::Int,
        });
        let result = match op {
            Op::Select => return ([self.types.fresh(BOOL), ty, ty], ty),
            Op::ICmp(_) | Op::FCmp(_) => self.types.fresh(BOOL),
            Op::Intrinsic(intrinsic) if intrinsic.checked_op().is_some() => self.types.fresh(BOOL),
            Op::Intrinsic(intrinsic) if intrinsic.is_three_way_compare() => {
                let result = self.types.fresh(Sort::Int);
                self.limits.push(Limit::Between(result, 2, MAX_WIDTH));
                self.needed.push((result, form));
                result
            }
            Op::Intrinsic(Intrinsic::Bswap) => {
                self.limits.push(Limit::WholeBytePairs(ty));
                ty
            }
            Op::Cast(cast) => self.result_of_cast(cast, ty, form),
            _ => ty,
        };
        ([ty; 3], result)
    }

    fn result_of_cast(&mut self, cast: CastOp, from: Slot, form: &'a Form) -> Slot {
        use CastOp::*;
        let to = self.types.fresh(match cast {
            Bitcast => Sort::Any,
            FpTrunc | FpExt | UiToFp | SiToFp => Sort::Float,
            _ => Sort::Int,
        });
        let (narrow, wide) = if matches!(cast, Trunc | FpTrunc) { (to, from) } else { (from, to) };
        self.limits.push(match cast {
            Bitcast => Limit::AsWide(from, to),
            FpToUi | FpToSi => Limit::Between(to, 1, MAX_CONVERTED),
            UiToFp | SiToFp => Limit::Between(from, 1, MAX_CONVERTED),
            Trunc | ZExt | SExt if self.kind.is_none() => Limit::NoWider(narrow, wide),
            _ => Limit::Narrower(narrow, wide),
        });
        self.bitcasts.extend((cast == Bitcast).then_some((from, to, form)));
        self.needed.extend([(from, form), (to, form)]);
        to
    }

    /// Gives the open end of each `bitcast` the other sort. One at a time may be settled by another.
    pub(super) fn type_bitcasts(&mut self) -> Result<(), Fault> {
        let is_open = |types: &super::Inference, slot| types.sort(slot) == Sort::Any;
        while let Some(at) =
            self.bitcasts.iter().position(|it| !is_open(&self.types, it.0) || !is_open(&self.types, it.1))
        {
            let (from, to, form) = self.bitcasts.remove(at);
            let has_float_operand = if is_open(&self.types, from) {
                !self.types.sort(to).is_float()
            } else {
                self.types.sort(from).is_float()
            };
            let (float, int) = if has_float_operand { (from, to) } else { (to, from) };
            self.require(float, Sort::Float, form)?;
            self.require(int, Sort::Int, form)?;
        }
        match self.bitcasts.first() {
            Some((.., form)) => {
                form.fault("`bitcast` is between an integer and a float; name one, as in `bitcast:float`")
            }
            None => Ok(()),
        }
    }

    /// Numbers the inferred types from zero, and gives their sorts.
    pub(super) fn settle<'t>(
        &mut self,
        left: &mut Term,
        others: impl Iterator<Item = &'t mut Term>,
    ) -> Result<Vec<Sort>, Fault> {
        self.types.share_exact_types();
        let mut roots = Vec::new();
        left.walk(&mut |term| _ = number(&mut roots, self.types.find(term.ty)));
        // A function's declaration gives the types of its calls.
        for call in &self.calls {
            call.operands.iter().chain([call]).for_each(|term| _ = number(&mut roots, self.types.find(term.ty)));
        }
        let matched = roots.len();
        for &(slot, form) in &self.needed {
            if !roots.contains(&self.types.find(slot)) && !matches!(self.types.sort(slot), Sort::Exactly(_)) {
                return form.fault("the left side does not settle this type; name it, as in `trunc:n` or `trunc:i8`");
            }
        }
        let mut settled = |slot: &mut Slot| *slot = number(&mut roots, self.types.find(*slot));
        renumber(left, &mut settled);
        others.for_each(|term| renumber(term, &mut settled));
        self.variables.iter_mut().for_each(|variable| settled(&mut variable.ty));
        for limit in &mut self.limits {
            match limit {
                Limit::Narrower(a, b) | Limit::NoWider(a, b) | Limit::AsWide(a, b) => {
                    [a, b].into_iter().for_each(&mut settled)
                }
                Limit::WholeBytePairs(slot) | Limit::Between(slot, ..) => settled(slot),
            }
        }
        self.pointer.iter_mut().for_each(|(_, index)| settled(index));
        let sort = |(slot, &root)| match (self.types.sort(root), self.pointer) {
            (exact @ Sort::Exactly(_), _) => exact,
            // Only literals have such a type, as in `(ugt (width ?x) 8)`.
            (Sort::Float, _) if slot >= matched => Sort::Exactly(Type::Float(FLOATS[2])),
            _ if slot >= matched => Sort::Exactly(Type::Int(64)),
            (Sort::Pointer(_), Some((_, index))) => Sort::Pointer(index),
            (sort, _) => sort,
        };
        Ok(roots.iter().enumerate().map(sort).collect())
    }
}

/// The position of `root` in `roots`, to which it is added if new.
fn number(roots: &mut Vec<Slot>, root: Slot) -> Slot {
    roots.iter().position(|&known| known == root).unwrap_or_else(|| {
        roots.push(root);
        roots.len() - 1
    })
}

fn renumber(term: &mut Term, settled: &mut impl FnMut(&mut Slot)) {
    term.change(&mut |term| {
        settled(&mut term.ty);
        if let Head::Literal(Literal::WidthOf(slot)) = &mut term.head {
            settled(slot);
        }
    });
}
