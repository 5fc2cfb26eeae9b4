//! Statements on floats: identities that hold, that hold only under a flag, and that only look right.

use super::Generator;
use super::types::Ty;
use super::values::Id;
use crate::ir::FloatPred;

const NUMBERS: &[f32] =
    &[0.0, 0.0, -0.0, -0.0, 1.0, 1.0, -1.0, 2.0, 0.5, 3.0, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
const OPERATORS: &[&str] = &["fadd", "fadd", "fsub", "fsub", "fmul", "fmul", "fdiv", "frem"];
const CHOOSERS: &[&str] = &["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum", "copysign"];

/// The first ones are promises. The last ones license other results, so that little is checked.
pub(super) const FLAGS: &[&str] = &[
    " nnan",
    " nnan",
    " ninf",
    " nsz",
    " nsz",
    " nnan ninf",
    " nnan nsz",
    " nnan ninf nsz",
    " reassoc nsz",
    " arcp contract",
    " fast",
];

impl Generator {
    pub fn float_type(&mut self) -> Ty {
        Ty::Float(self.random.pick(&[32, 32, 32, 64]))
    }

    pub fn float(&mut self, ty: Ty, number: f64) -> Id {
        let rounded = if ty.width() == 32 { (number as f32).into() } else { number };
        let lane = self.literal(ty.lane(), format!("0x{:016X}", f64::to_bits(rounded)));
        self.splat(ty, lane)
    }

    pub fn float_constant(&mut self, ty: Ty) -> Id {
        let number = self.random.pick(NUMBERS);
        self.float(ty, number.into())
    }

    pub fn float_compare(&mut self, pred: FloatPred, a: Id, b: Id) -> Id {
        self.emit(self[a].ty.of(Ty::BOOL), "fcmp", &format!("{} #0, $1", pred.name()), &[a, b])
    }

    /// A small tree over two values and the constants that identities are about.
    pub fn floats(&mut self) {
        let lane = self.float_type();
        let ty = self.shaped(lane);
        let first = self.pick(ty);
        let mut parts = vec![first, self.another(first)];
        // Rewrites that span several operations need the same flags on each.
        let shared = self.random.one_in(3).then(|| self.random.pick(FLAGS));
        for _ in 0..=self.random.below(4) {
            let a = if self.random.one_in(3) { self.random.pick(&parts) } else { parts[parts.len() - 1] };
            let b = if self.random.one_in(2) { self.constant(ty) } else { self.random.pick(&parts) };
            let (a, b) = if self.random.one_in(5) { (b, a) } else { (a, b) };
            let flags = shared.filter(|_| !self.noise.one_in(5));
            parts.push(match self.random.below(10) {
                0 | 1 => self.float_choice(a, b),
                2 => self.round_trip(a),
                _ => self.float_operation(a, b, first, flags),
            });
        }
        self.see(parts[parts.len() - 1]);
    }

    fn float_operation(&mut self, a: Id, b: Id, c: Id, flags: Option<&str>) -> Id {
        let (ty, operator, chooser) = (self[a].ty, self.random.pick(OPERATORS), self.random.pick(CHOOSERS));
        self.forced_flags = flags.map(Into::into);
        match self.random.below(14) {
            0 | 1 => self.emit(ty, "fneg", "#0", &[a]),
            2 => self.builtin("fabs", ty, &[a], None),
            3 => self.builtin("sqrt", ty, &[a], None),
            4 => self.builtin("fma", ty, &[a, b, c], None),
            5..8 => self.builtin(chooser, ty, &[a, b], None),
            _ => self.binary(operator, a, b),
        }
    }

    /// One of the two, by a compare or by the class of one.
    fn float_choice(&mut self, a: Id, b: Id) -> Id {
        let (ty, any) = (self[a].ty, self.random.pick(FloatPred::ALL));
        let pred = self.random.pick(&[FloatPred::Oeq, FloatPred::Une, FloatPred::Olt, any, any]);
        let mut test = self.float_compare(pred, a, b);
        let truth = self[test].ty;
        if self.random.one_in(3) {
            let other = if self.random.one_in(2) {
                self.float_compare(any, b, a)
            } else {
                let callee = format!("{truth} @llvm.is.fpclass.{}", ty.suffix());
                self.need(&format!("declare {callee}({ty}, i32)"));
                let classes = self.random.pick(&[3, 96, 516, 519, 504, 60, 960, 64, 1020]);
                self.emit(truth, "call", &format!("{callee}(#0, i32 {classes})"), &[a])
            };
            let opcode = self.random.pick(&["and", "or"]);
            test = self.binary(opcode, test, other);
        }
        self.see(test);
        if self.random.one_in(2) { self.select(test, a, b) } else { self.select(test, b, a) }
    }

    /// To another type and back, which may or may not lose something.
    fn round_trip(&mut self, value: Id) -> Id {
        let (ty, int) = (self[value].ty, self.int_type());
        let (to_int, to_float) = (self.random.pick(&["fptosi", "fptoui"]), self.random.pick(&["sitofp", "uitofp"]));
        match self.random.below(4) {
            0 => {
                let (there, back) = if ty.width() == 32 { ("fpext", "fptrunc") } else { ("fptrunc", "fpext") };
                let other = self.cast(there, value, ty.of(Ty::Float(if ty.width() == 32 { 64 } else { 32 })));
                self.cast(back, other, ty)
            }
            1 => {
                let bits = self.cast("bitcast", value, ty.of(Ty::Int(ty.width())));
                let sign = i64::MIN >> (64 - ty.width());
                let (opcode, mask) = self.random.pick(&[("xor", sign), ("or", sign), ("and", !sign), ("and", -1)]);
                let changed = self.with_number(opcode, bits, mask);
                self.cast("bitcast", changed, ty)
            }
            2 => {
                let whole = self.cast(to_int, value, ty.of(int));
                self.cast(to_float, whole, ty)
            }
            _ => {
                let whole = self.pick(ty.of(int));
                let float = self.cast(to_float, whole, ty);
                let back = self.cast(to_int, float, ty.of(int));
                self.relate(whole, back);
                float
            }
        }
    }
}
