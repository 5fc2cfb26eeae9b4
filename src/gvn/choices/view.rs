//! The instructions beneath one, as rules see them, and what is known of their values.

use std::cell::RefCell;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::analysis::dom::DomTree;
use crate::facts::{self, Facts, Floats};
use crate::ir::{Attr, CastOp, Constant, Context, Flags, FloatKind, FloatPred, Function, Inst, Int, Op, Type, Value};
use crate::rules::{FLOATS, Root, Shape, Terms};
use crate::semantics;

/// How far beneath a value its operands are looked at.
const MAX_DEPTH: u32 = 5;

pub struct View<'a> {
    pub func: &'a Function,
    pub dom: &'a DomTree,
    pub root: Inst,
    floats: RefCell<FxHashMap<Value, Option<Floats>>>,
}

/// An `fcmp`, or its negation.
#[derive(Clone, Copy)]
pub struct Comparison {
    pub pred: FloatPred,
    pub operands: [Value; 2],
    pub flags: Flags,
}

impl Comparison {
    pub fn of(func: &Function, value: Value, truth: bool) -> Option<Comparison> {
        let Op::FCmp(pred) = func[value].op else { return None };
        let pred = if truth { pred } else { pred.negated() };
        Some(Comparison { pred, operands: func.operands(value).try_into().ok()?, flags: func[value].flags })
    }

    pub fn swapped(self) -> Comparison {
        Comparison { pred: self.pred.swapped(), operands: [self.operands[1], self.operands[0]], ..self }
    }

    /// The same comparison, if it can be written with these operands.
    pub fn with_operands(self, operands: [Value; 2]) -> Option<Comparison> {
        [self, self.swapped()].into_iter().find(|it| it.operands == operands)
    }
}

impl<'a> View<'a> {
    pub fn new(func: &'a Function, dom: &'a DomTree, root: Inst) -> Self {
        View { func, dom, root, floats: RefCell::default() }
    }

    pub fn as_root(&self) -> Option<Root<'a, Value>> {
        let data = &self.func[self.root];
        let is_seen = self.call(self.root).is_some() || self.shapes(self.root).next().is_some();
        is_seen.then(|| Root { op: data.op, flags: data.flags, ty: data.ty, operands: self.func.operands(self.root) })
    }

    /// Whether subnormal numbers may count as zero here, so that IEEE's results are not sure.
    pub fn flushes_denormals(&self) -> bool {
        self.func.signature().attrs.has(Attr::FLUSHES_DENORMALS)
    }

    /// The same instructions, where `given` holds.
    pub fn assuming(&self, given: Comparison) -> View<'a> {
        let view = View::new(self.func, self.dom, self.root);
        for given in [given, given.swapped()] {
            let (value, narrowed) = (given.operands[0], self.narrowed(given, 0));
            view.floats.borrow_mut().insert(value, narrowed);
            // A change of sign makes no NaN, and removes none.
            if semantics::only_moves_bits(self.func[value].op)
                && let (Op::FNeg | Op::Intrinsic(_), Some(narrowed)) = (self.func[value].op, narrowed)
                && narrowed == narrowed.under(Flags::NNAN)
            {
                let inner = self.func.operand(value, 0);
                let known = view.floats(inner).map(|floats| floats.under(Flags::NNAN));
                view.floats.borrow_mut().insert(inner, known);
            }
        }
        view
    }

    /// The values of the first operand of `given` for which it can hold.
    fn narrowed(&self, given: Comparison, depth: u32) -> Option<Floats> {
        let [own, other] = given.operands.map(|it| Some(self.floats_at(it, depth)?.under(given.flags - Flags::NSZ)));
        Some(if given.operands[0] == given.operands[1] {
            own?.satisfying_itself(given.pred)
        } else {
            own?.satisfying(given.pred, &other?)
        })
    }

    /// What each lane of `value` may be, where it is not poison.
    fn floats_at(&self, value: Value, depth: u32) -> Option<Floats> {
        let Type::Float(kind) = self.func.ctx.types.scalar(self.func[value].ty) else { return None };
        if let Some(&known) = self.floats.borrow().get(&value) {
            return known;
        }
        let worked_out =
            (depth < MAX_DEPTH && !self.flushes_denormals()).then(|| self.work_out(value, kind, depth + 1));
        let floats = worked_out.flatten().or(Floats::unknown(kind)).map(|it| it.under(self.func[value].flags));
        self.floats.borrow_mut().insert(value, floats);
        floats
    }

    fn work_out(&self, value: Value, kind: FloatKind, depth: u32) -> Option<Floats> {
        let (func, all) = (self.func, Floats::unknown(kind)?);
        let arm = |index: usize| {
            let arm = func.operand(value, index);
            let given = Comparison::of(func, func.operand(value, 0), index == 1);
            let about_arm = given.and_then(|it| [it, it.swapped()].into_iter().find(|it| it.operands[0] == arm));
            about_arm.map_or_else(|| self.floats_at(arm, depth), |given| self.narrowed(given, depth))
        };
        match func[value].op {
            Op::Const => {
                let of_lane = |lane: &Constant| match lane {
                    Constant::Float(bits) => Floats::constant(kind, bits),
                    Constant::Poison => Some(all.without(u16::MAX)),
                    _ => None,
                };
                let lanes = semantics::lanes(&func.ctx, func[value].ty, func.as_constant(value)?)?;
                lanes.iter().map(of_lane).reduce(|a, b| Some(a?.join(b?)))?
            }
            Op::Arg => {
                let names = func.arg_attrs(value)?.argument("nofpclass")?.split(' ');
                Some(all.without(names.filter_map(semantics::float_classes_named).fold(0, |a, b| a | b)))
            }
            Op::Select => Some(arm(1)?.join(arm(2)?)),
            Op::Cast(cast @ (CastOp::UiToFp | CastOp::SiToFp)) => {
                let width = func.ctx.types.scalar(func[func.operand(value, 0)].ty).int_width()?;
                let is_signed = cast == CastOp::SiToFp;
                let least = if is_signed { Int::signed_min(width) } else { Int::zero(width) };
                Floats::converted(cast, kind, &least, &least.not())
            }
            op if op.is_pure() => self.results(value, func[value].flags, depth),
            _ => None,
        }
    }

    /// What the operation `inst` on floats could give if it had these flags.
    pub fn results(&self, inst: Inst, flags: Flags, depth: u32) -> Option<Floats> {
        let Type::Float(kind) = self.func.ctx.types.scalar(self.func[inst].ty) else { return None };
        let operands = match self.func.operands(inst) {
            [a, b] if a == b => std::slice::from_ref(a),
            operands => operands,
        };
        let operands: Option<Vec<Floats>> = operands.iter().map(|&it| self.floats_at(it, depth)).collect();
        Floats::transfer(self.func[inst].op, flags, kind, &operands?)
    }

    fn facts_at(&self, value: Value, depth: u32) -> Facts {
        let (func, data) = (self.func, &self.func[value]);
        let Some(width) = data.ty.int_width() else { return Facts::unknown(0) };
        match func.as_int(value) {
            Some(int) => Facts::constant(int),
            None if depth < MAX_DEPTH && self.shapes(value).any(|shape| shape.op != Op::Freeze) => {
                let operands: Vec<Facts> =
                    func.operands(value).iter().map(|&it| self.facts_at(it, depth + 1)).collect();
                Facts::transfer(data.op, data.flags, width, &operands)
            }
            None => facts::declared(func, value),
        }
    }
}

impl Terms for View<'_> {
    type Id = Value;

    fn shapes(&self, value: Value) -> impl Iterator<Item = Shape<Value>> {
        let (op, flags) = (self.func[value].op, self.func[value].flags);
        let is_seen = match op {
            // A compare would take a subnormal number for zero, and the value would not be one.
            Op::FCmp(_) => !self.flushes_denormals(),
            Op::Intrinsic(intrinsic) => intrinsic.checked_op().is_none(),
            _ => matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FNeg | Op::Select | Op::Freeze),
        };
        let shape = is_seen.then(|| {
            let operands = self.func.operands(value);
            let padded = std::array::from_fn(|index| operands[index.min(operands.len() - 1)]);
            Shape { op, flags, operands: padded, arity: operands.len() as u8 }
        });
        shape.into_iter()
    }

    fn same(&self, a: Value, b: Value) -> bool {
        a == b
    }

    fn ty(&self, value: Value) -> Type {
        self.func[value].ty
    }

    fn constant(&self, value: Value) -> Option<&Constant> {
        static ZEROS: LazyLock<Vec<Constant>> = LazyLock::new(|| {
            FLOATS.map(Type::Float).into_iter().chain((1..=128).map(Type::Int)).map(Constant::zero).collect()
        });
        let (types, ty) = (&self.func.ctx.types, self.func[value].ty);
        match self.func.as_constant(value)? {
            scalar if !types.is_vector(ty) => Some(scalar),
            Constant::Splat(lane) => Some(&lane.1),
            Constant::Aggregate(lanes) => {
                lanes.first().filter(|&first| lanes.iter().all(|lane| lane == first)).map(|it| &it.1)
            }
            Constant::Zero => ZEROS.iter().find(|&zero| *zero == Constant::zero(types.scalar(ty))),
            _ => None,
        }
    }

    fn facts(&self, value: Value) -> Facts {
        self.facts_at(value, 0)
    }

    fn context(&self) -> &Context {
        &self.func.ctx
    }

    fn floats(&self, value: Value) -> Option<Floats> {
        self.floats_at(value, 0)
    }

    fn call(&self, value: Value) -> Option<&[Value]> {
        let func = self.func;
        (func.is_repeatable_call(value) && !func.may_read(value) && !func.has_side_effects(value))
            .then(|| func.operands(value))
    }
}
