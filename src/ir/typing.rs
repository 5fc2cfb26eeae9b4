//! The type rules of the pure operators, for instructions and constant expressions alike.

use super::*;

impl Types {
    /// The length of a vector, and whether it is scalable.
    pub fn lanes(&self, ty: Type) -> Option<(u32, bool)> {
        match self.compound(ty)? {
            &Compound::Vector { len, scalable, .. } => Some((len, scalable)),
            _ => None,
        }
    }

    /// `element`, or a vector of it as long as `like`.
    pub fn shaped_like(&self, like: Type, element: Type) -> Type {
        self.lanes(like).map_or(element, |(len, scalable)| self.intern(Compound::Vector { len, element, scalable }))
    }

    /// The type that `extractvalue` finds at `path`.
    pub fn at_path(&self, aggregate: Type, path: &[u32]) -> Option<Type> {
        path.iter().try_fold(aggregate, |ty, &index| match self.compound(ty)? {
            &Compound::Array { len, element } => (u64::from(index) < len).then_some(element),
            Compound::Struct { fields, .. } => fields.get(index as usize).copied(),
            _ => None,
        })
    }

    /// Whether memory can hold a value of this type.
    pub fn is_storable(&self, ty: Type) -> bool {
        !matches!(ty, Type::Void | Type::Label | Type::Metadata | Type::Token)
            && !matches!(self.compound(ty), Some(Compound::Function { .. }))
    }

    /// Whether a `getelementptr` can follow these indices, of which the constant ones are given.
    pub fn can_index<'a>(&self, source: Type, indices: impl Iterator<Item = Option<&'a Constant>>) -> bool {
        let step = |ty: Type, index: Option<&Constant>| match self.compound(ty)? {
            Compound::Struct { .. } => self.member(ty, field_number(index?)?),
            _ => self.member(ty, 0),
        };
        self.is_storable(source) && indices.skip(1).try_fold(source, step).is_some()
    }
}

fn field_number(index: &Constant) -> Option<u64> {
    match index {
        Constant::Int(int) if int.width() == 32 => int.to_u64(),
        Constant::Zero => Some(0),
        Constant::Splat(lane) => field_number(&lane.1),
        Constant::Aggregate(lanes) if lanes.iter().all(|lane| *lane == lanes[0]) => field_number(&lanes.first()?.1),
        _ => None,
    }
}

impl Context {
    /// Whether the pure operator `op` can take `operands` and give `result`.
    pub fn is_well_typed(&self, op: Op, detail: &Detail, operands: &[Type], result: Type) -> bool {
        let types = &self.types;
        let is_int = |ty| types.scalar(ty).is_int();
        let is_ptr = |ty| types.scalar(ty).is_ptr();
        let is_float = |ty| matches!(types.scalar(ty), Type::Float(_));
        let is_mask_for = |mask, ty| types.scalar(mask) == Type::BOOL && types.lanes(mask) == types.lanes(ty);
        let is_lane_of = |lane, vector| types.is_vector(vector) && types.scalar(vector) == lane;
        match (op, operands, detail) {
            (Op::Binary(op), &[a, b], _) => {
                a == result && b == a && if op.is_float() { is_float(a) } else { is_int(a) }
            }
            (Op::Cast(op), &[from], _) => self.can_cast(op, from, result),
            (Op::ICmp(_), &[a, b], _) => a == b && (is_int(a) || is_ptr(a)) && is_mask_for(result, a),
            (Op::FCmp(_), &[a, b], _) => a == b && is_float(a) && is_mask_for(result, a),
            (Op::FNeg, &[a], _) => a == result && is_float(a),
            (Op::Select, &[test, a, b], _) => a == result && b == a && (test == Type::BOOL || is_mask_for(test, a)),
            (Op::Gep, [base, indices @ ..], Detail::Gep(_)) => {
                let mut lanes = operands.iter().filter_map(|&ty| types.lanes(ty)).peekable();
                is_ptr(*base)
                    && types.scalar(*base) == types.scalar(result)
                    && indices.iter().all(|&index| is_int(index))
                    && lanes.peek().is_some() == types.is_vector(result)
                    && lanes.all(|lanes| Some(lanes) == types.lanes(result))
            }
            (Op::ExtractValue, &[whole], Detail::Path(path)) => types.at_path(whole, path) == Some(result),
            (Op::InsertValue, &[whole, part], Detail::Path(path)) => {
                whole == result && types.at_path(whole, path) == Some(part)
            }
            (Op::ExtractElement, &[vector, index], _) => is_lane_of(result, vector) && index.is_int(),
            (Op::InsertElement, &[vector, lane, index], _) => {
                vector == result && is_lane_of(lane, vector) && index.is_int()
            }
            (Op::ShuffleVector, &[a, b, mask], _) => {
                a == b
                    && is_lane_of(Type::Int(32), mask)
                    && is_lane_of(types.scalar(result), a)
                    && types.lanes(result) == types.lanes(mask)
            }
            (Op::Intrinsic(intrinsic), &[a, ..], _) => {
                let gives_result = match (intrinsic.checked_op(), types.compound(result)) {
                    _ if intrinsic.is_three_way_compare() => {
                        matches!(types.scalar(result), Type::Int(2..)) && types.lanes(result) == types.lanes(a)
                    }
                    (None, _) => a == result,
                    (_, Some(Compound::Struct { fields, .. })) => {
                        matches!(fields[..], [value, overflow] if value == a && is_mask_for(overflow, a))
                    }
                    _ => false,
                };
                operands.len() == intrinsic.operand_count()
                    && operands.iter().all(|&ty| ty == a)
                    && if intrinsic.is_float() { is_float(a) } else { is_int(a) }
                    && (intrinsic != Intrinsic::Bswap || types.scalar(a).int_width().is_some_and(|bits| bits % 16 == 0))
                    && gives_result
            }
            _ => false,
        }
    }

    fn can_cast(&self, op: CastOp, from: Type, to: Type) -> bool {
        use {CastOp::*, Type::*};
        let types = &self.types;
        let total_bits = |ty| {
            let (len, scalable) = types.lanes(ty).unwrap_or((1, false));
            Some((self.bits_of(types.scalar(ty))? * u64::from(len), scalable))
        };
        match (op, types.scalar(from), types.scalar(to)) {
            (Bitcast, Int(_) | Float(_), Int(_) | Float(_)) => total_bits(from) == total_bits(to),
            (Bitcast, Ptr(a), Ptr(b)) => a == b && total_bits(from) == total_bits(to),
            // A target's own type, such as `x86_amx`.
            (Bitcast, ..) => {
                [from, to].iter().any(|&ty| matches!(types.compound(ty), Some(super::Compound::Opaque(_))))
            }
            _ if types.lanes(from) != types.lanes(to) => false,
            (Trunc, Int(from), Int(to)) => from > to,
            (ZExt | SExt, Int(from), Int(to)) => from < to,
            (FpTrunc, Float(from), Float(to)) => from.bits() > to.bits(),
            (FpExt, Float(from), Float(to)) => from.bits() < to.bits(),
            (AddrSpaceCast, Ptr(from), Ptr(to)) => from != to,
            (FpToUi | FpToSi, Float(_), Int(_)) | (UiToFp | SiToFp, Int(_), Float(_)) => true,
            (PtrToInt | PtrToAddr, Ptr(_), Int(_)) | (IntToPtr, Int(_), Ptr(_)) => true,
            _ => false,
        }
    }
}

impl Intrinsic {
    pub fn operand_count(self) -> usize {
        use Intrinsic::*;
        match self {
            Abs | Ctpop | Ctlz | Cttz | Bswap | BitReverse => 1,
            FAbs | Sqrt | Floor | Ceil | FTrunc | Round | RoundEven | Rint | NearbyInt => 1,
            Fshl | Fshr | Fma => 3,
            _ => 2,
        }
    }
}
