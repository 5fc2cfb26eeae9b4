//! Constant folding and the textbook identities, with a glance at known bits. Each gives a
//! constant or a part of the expression, and holds without any flag. On vectors they hold lane by lane.

use smallvec::{SmallVec, smallvec};

use super::terms::{Operator, Terms};
use crate::facts::Facts;
use crate::facts::linear::gep_offset;
use crate::gvn::Class;
use crate::ir::{BinOp, CastOp, Constant, Detail, Flags, Int, IntPred, Intrinsic, Op, Type};
use crate::semantics;

/// How many `insertvalue`s an `extractvalue` looks past.
const MAX_INSERTIONS: usize = 16;
/// How many `getelementptr`s may cancel each other.
const MAX_STEPS: usize = 3;
/// How far beneath a class its known bits are looked for.
const FACTS_DEPTH: u32 = 3;

impl Terms {
    /// If the operator commutes, a constant operand is the second.
    pub(super) fn simplify(&mut self, operator: Operator, operands: &[Class]) -> Option<Class> {
        let Operator { op, ty, .. } = operator;
        if !op.is_pure() {
            return None;
        }
        let constants: Option<SmallVec<[_; 4]>> =
            operands.iter().map(|&operand| Some((self.ty(operand), self.constant(operand)?))).collect();
        if let Some(folded) = constants.and_then(|it| semantics::fold(&self.ctx, op, ty, self.detail(operator), &it)) {
            return Some(self.of_constant(ty, folded));
        }
        match (op, operands) {
            (Op::Binary(op), &[x, y]) => self.with_constant(op, x, y).or_else(|| self.cancel(op, ty, x, y)),
            (Op::ICmp(pred), &[x, y]) if self.lane_width(ty).is_some() => self.compare(pred, ty, x, y),
            (Op::Cast(CastOp::Bitcast), &[x]) if self.ty(x) == ty => Some(x),
            (Op::Cast(CastOp::Trunc), &[x]) => self.unextended(x).filter(|&narrow| self.ty(narrow) == ty),
            (Op::Select, &[condition, yes, no]) => match self.lane_int(condition) {
                Some(known) => Some(if known.is_zero() { no } else { yes }),
                None if yes == no => Some(yes),
                None => (ty == self.ty(condition) && self.lane_int(yes)?.is_one() && self.lane_int(no)?.is_zero())
                    .then_some(condition),
            },
            (Op::Gep, _) if ty.is_ptr() => self.returns_to(operator, operands),
            (Op::Intrinsic(Intrinsic::SMin | Intrinsic::SMax | Intrinsic::UMin | Intrinsic::UMax), &[x, y]) => {
                (x == y).then_some(x)
            }
            (Op::ExtractValue, &[whole]) => self.extract(operator, whole),
            _ => None,
        }
    }

    /// The width of an integer type, or of each lane in a vector of integers.
    fn lane_width(&self, ty: Type) -> Option<u32> {
        semantics::lane_type(&self.ctx, ty).int_width()
    }

    /// The integer that a class is, or has in every lane.
    fn lane_int(&self, class: Class) -> Option<Int> {
        semantics::common_lane(&self.ctx, self.ty(class), self.constant(class)?)?.as_int().cloned()
    }

    fn of_splat(&mut self, ty: Type, lane: Int) -> Class {
        self.of_constant(ty, semantics::splat(&self.ctx, ty, Constant::Int(lane)))
    }

    fn with_constant(&mut self, op: BinOp, x: Class, y: Class) -> Option<Class> {
        use BinOp::*;
        if op.is_shift() && self.lane_int(x).is_some_and(|int| int.is_zero()) {
            return Some(x);
        }
        let constant = &self.lane_int(y)?;
        match op {
            Add | Sub | Or | Xor | Shl | LShr | AShr if constant.is_zero() => Some(x),
            Mul | And if constant.is_zero() => Some(y),
            Mul | UDiv | SDiv if constant.is_one() => Some(x),
            URem | SRem if constant.is_one() => Some(self.of_splat(self.ty(x), Int::zero(constant.width()))),
            And if constant.is_ones() || self.facts(x, FACTS_DEPTH).known_zeros().or(constant).is_ones() => Some(x),
            Or if constant.is_ones() => Some(y),
            _ => None,
        }
    }

    fn cancel(&mut self, op: BinOp, ty: Type, x: Class, y: Class) -> Option<Class> {
        use BinOp::*;
        let zero = Int::zero(self.lane_width(ty)?);
        let either_way = |rule: &dyn Fn(Class, Class) -> Option<Class>| rule(x, y).or_else(|| rule(y, x));
        // `a` if `difference` is `a - b`.
        let minuend = |difference, b| self.split(Sub, difference).filter(|parts| parts.1 == b).map(|parts| parts.0);
        match op {
            Sub | Xor if x == y => Some(self.of_splat(ty, zero)),
            And | Or if x == y => Some(x),
            Add => either_way(&minuend),
            Sub => self.partner(Add, x, y).or_else(|| self.split(Sub, y).filter(|it| it.0 == x).map(|it| it.1)),
            Xor => either_way(&|both, one| self.partner(Xor, both, one)),
            And | Or => either_way(&|both, one| {
                let dual = if op == And { Or } else { And };
                self.partner(op, both, one).map(|_| both).or_else(|| self.partner(dual, both, one).map(|_| one))
            }),
            _ => None,
        }
    }

    fn compare(&mut self, pred: IntPred, ty: Type, x: Class, y: Class) -> Option<Class> {
        use IntPred::*;
        if x == y {
            return Some(self.of_splat(ty, Int::bool(matches!(pred, Eq | Ule | Uge | Sle | Sge))));
        }
        if self.constant(y) == Some(&Constant::Zero) && self.is_never_null(x) && pred.is_equality() {
            return Some(self.of_splat(ty, Int::bool(pred == Ne)));
        }
        let bound = &self.lane_int(y)?;
        if let Some(answer) = Facts::compare(pred, self.facts(x, FACTS_DEPTH), Facts::constant(bound)) {
            return Some(self.of_splat(ty, Int::bool(answer)));
        }
        let (condition, yes, no) = self.as_choice(x, FACTS_DEPTH)?;
        match [yes, no].map(|choice| semantics::compare(pred, &choice, bound)) {
            [true, false] => Some(condition),
            [false, true] => None,
            [answer, _] => Some(self.of_splat(ty, Int::bool(answer))),
        }
    }

    fn facts(&self, class: Class, depth: u32) -> Facts {
        let width = self.lane_width(self.ty(class)).unwrap_or(0);
        match (self.lane_int(class), self.as_application(class)) {
            (Some(int), _) => Facts::constant(&int),
            (_, Some((operator, operands))) if depth > 0 && width > 0 && operator.op.is_pure() => {
                let operands: SmallVec<[_; 3]> = operands.iter().map(|&it| self.facts(it, depth - 1)).collect();
                Facts::transfer(operator.op, Flags::empty(), width, &operands)
            }
            _ => Facts::unknown(width),
        }
    }

    /// A condition, and the constants that `class` is when it is true and when it is false.
    fn as_choice(&self, class: Class, depth: u32) -> Option<(Class, Int, Int)> {
        let width = self.ty(class).int_width()?;
        if width == 1 {
            return Some((class, Int::bool(true), Int::bool(false)));
        }
        let (operator, operands) = self.as_application(class)?;
        match (operator.op, operands) {
            (Op::Select, &[condition, yes, no]) => Some((condition, self.int(yes)?.clone(), self.int(no)?.clone())),
            (Op::Cast(_), &[from]) => {
                let (condition, yes, no) = self.as_choice(from, depth.checked_sub(1)?)?;
                let cast = |int: Int| semantics::total(operator.op, width, &[int]);
                Some((condition, cast(yes)?, cast(no)?))
            }
            _ => None,
        }
    }

    /// The pointer that a chain of constant `getelementptr`s comes back to.
    fn returns_to<'a>(&'a self, mut gep: Operator, mut operands: &'a [Class]) -> Option<Class> {
        let mut offset = 0i64;
        for _ in 0..MAX_STEPS {
            let (&Detail::Gep(source), (&base, indices)) = (self.detail(gep), operands.split_first()?) else { break };
            let indices = indices.iter().map(|&index| self.int(index));
            if indices.clone().any(|index| index.is_none()) {
                break;
            }
            offset = offset.wrapping_add(gep_offset(&self.ctx, source, indices, |_, _| ())?);
            if offset == 0 {
                return Some(base);
            }
            (gep, operands) = self.as_application(base)?;
        }
        None
    }

    fn extract(&mut self, extraction: Operator, mut whole: Class) -> Option<Class> {
        let Detail::Path(wanted) = self.detail(extraction) else { return None };
        for _ in 0..MAX_INSERTIONS {
            let (operator, &[first, second]) = self.as_application(whole)? else { return None };
            match (operator.op, self.detail(operator)) {
                (Op::InsertValue, Detail::Path(path)) if path == wanted => return Some(second),
                (Op::InsertValue, Detail::Path(path)) if path[0] != wanted[0] => whole = first,
                (Op::Intrinsic(checked), _) if wanted[0] == 0 => {
                    let plain = Operator::new(Op::Binary(checked.checked_op()?.0), extraction.ty);
                    return Some(self.apply(plain, smallvec![first, second]).class);
                }
                _ => break,
            }
        }
        None
    }

    /// The operands of `class`, if it is an `op`.
    fn split(&self, op: BinOp, class: Class) -> Option<(Class, Class)> {
        let (operator, operands) = self.as_application(class)?;
        (operator.op == Op::Binary(op)).then(|| (operands[0], operands[1]))
    }

    /// The other operand of `both`, if it is an `op` of `one`.
    fn partner(&self, op: BinOp, both: Class, one: Class) -> Option<Class> {
        let (a, b) = self.split(op, both)?;
        if a == one { Some(b) } else { (b == one).then_some(a) }
    }

    fn unextended(&self, class: Class) -> Option<Class> {
        let (operator, operands) = self.as_application(class)?;
        matches!(operator.op, Op::Cast(CastOp::ZExt | CastOp::SExt)).then(|| operands[0])
    }
}
