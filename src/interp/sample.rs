//! Arguments on which to try a function.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::FxBuildHasher;

use super::memory::{Byte, Kind, Memory};
use super::{Program, Val};
use crate::ir::{Attr, Attrs, CastOp, Flags, FloatKind, Function, Int, Op, Type};
use crate::semantics::{Outcome, apply};

/// Every program has these buffers, at the same addresses, for pointer arguments to point into.
const BUFFERS: usize = 4;
const BUFFER_SIZE: u64 = 256;

const EDGE_FLOATS: &[f64] =
    &[0.0, -0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, f64::NAN, 0.1, -0.5, 16777216.0, 3e38, 1e308];

/// SplitMix64, so that a seed means the same on every machine and in every version.
#[derive(Clone)]
pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.word() % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    /// Mostly small, or next to a power of two or an end of the range.
    pub fn int(&mut self, width: u32) -> Int {
        let near = Int::signed(width, self.pick(&[0, 0, -1, 1]));
        match self.below(10) {
            0..4 => Int::new(width, self.word() % 5),
            4 => Int::signed(width, self.below(33) as i64 - 16),
            5 => near,
            6 => Int::signed_min(width).add(&near),
            7 => Int::new(width, 1).shl_by(self.below(width as usize) as u32).add(&near),
            _ => Int::new(width, self.word()).shl_by(width.saturating_sub(64)).xor(&Int::new(width, self.word())),
        }
    }
}

pub(super) fn buffers() -> Memory {
    let (mut memory, mut random) = (Memory::default(), Random(0));
    for index in 0..BUFFERS {
        memory.allocate(Kind::Variable, BUFFER_SIZE, 64, Byte::plain(0)).expect("the buffers are small");
        // Small numbers, since they may be used as lengths.
        let words = Arc::make_mut(&mut memory.lasting[index].bytes).iter_mut().step_by(4);
        words.for_each(|byte| *byte = Byte::plain(random.below(8) as u8));
    }
    memory
}

/// Arguments for `func` that depend on `random` alone. Some are poison, where that is allowed.
/// Pointers may overlap, except those marked `noalias`. Each argument draws by its name, so that it
/// mostly stays the same when a reducer drops another.
pub fn sample_arguments(program: &Program, func: &Function, random: &mut Random) -> Vec<Val> {
    let (signature, none) = (func.signature(), Attrs::default());
    let (mut unshared, seed) = (1..BUFFERS, random.word());
    let mut sampled: Vec<(Type, Val)> = Vec::new();
    for (index, &ty) in signature.params.iter().enumerate() {
        let attrs = signature.param_attrs.get(index).unwrap_or(&none);
        let random = &mut Random(seed ^ FxBuildHasher.hash_one(func.show(func.args[index]).to_string()));
        let twins: Vec<_> =
            sampled.iter().filter(|(other, val)| *other == ty && val.is_concrete()).map(|it| &it.1).collect();
        let val = match ty {
            Type::Ptr(_) if attrs.has(Attr::NOALIAS | Attr::BYVAL) => {
                unshared.next().map_or(Val::NULL, |buffer| Val::Ptr(program.image.lasting[buffer].base))
            }
            Type::Ptr(_) => {
                let align = attrs.argument("align").and_then(|text| text.parse().ok()).unwrap_or(8).clamp(8, 64);
                Val::Ptr(program.image.lasting[0].base.offset(align * random.pick(&[0, 0, 1, 2])))
            }
            _ if random.one_in(8) && !attrs.has(Attr::NOUNDEF) => Val::Poison,
            _ if random.one_in(6) && !twins.is_empty() => random.pick(&twins).clone(),
            _ if program.check_type(ty).is_err() => Val::Poison,
            _ if program.ctx.types.is_vector(ty) && !attrs.has(Attr::NOUNDEF) => {
                let lane = |_, ty| Ok(if random.one_in(6) { Val::Poison } else { sample(program, ty, random) });
                Val::build(program.ctx, ty, lane).unwrap_or_default()
            }
            _ => sample(program, ty, random),
        };
        sampled.push((ty, val));
    }
    sampled.into_iter().map(|(_, val)| val).collect()
}

pub fn show_arguments(func: &Function, args: &[Val]) -> String {
    let shown = args.iter().zip(&func.signature().params).map(|(arg, &ty)| arg.show(&func.ctx, ty));
    shown.collect::<Vec<_>>().join(", ")
}

fn sample(program: &Program, ty: Type, random: &mut Random) -> Val {
    match ty {
        Type::Int(width) => Val::Bits(random.int(width)),
        Type::Float(kind) if random.one_in(4) => Val::Bits(random.int(kind.bits())),
        Type::Float(_) => {
            let number = if random.one_in(2) { random.pick(EDGE_FLOATS) } else { random.below(20) as f64 - 5.0 };
            let (double, bits) = (Type::Float(FloatKind::Double), Int::new(64, number.to_bits()));
            match apply(Op::Cast(CastOp::FpTrunc), Flags::empty(), double, ty, &[&bits]) {
                Some(Outcome::Bits(bits)) => Val::Bits(bits),
                _ => Val::Poison,
            }
        }
        Type::Ptr(_) => Val::NULL,
        _ => Val::build(program.ctx, ty, |_, ty| Ok(sample(program, ty, random))).unwrap_or_default(),
    }
}
