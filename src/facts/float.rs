//! What is known of one float: which signs, zeros, infinities and NaNs it may have, and the range
//! of its other values.
//!
//! The floats are cut into eight pieces: for each sign the zero, the finite numbers, the infinity
//! and the NaNs. On any choice of pieces an operation is monotone in each operand, so its results
//! lie between those at the corners. No operation needs a table of its special cases.

use smallvec::SmallVec;

use super::loose::LICENCES;
use crate::ir::{BinOp, CastOp, Flags, FloatKind, FloatPred, Int, Intrinsic, Op, Type};
use crate::semantics::{self, Outcome, float_class};

/// A float's place in the total order: its magnitude's bits, or if it is negative, their complement.
type Key = i64;

/// The first and the last key of a range.
type Span = (Key, Key);

/// A set of floats of one format, of up to 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Floats {
    kind: FloatKind,
    /// In the order of their keys, from the negative NaNs to the positive ones.
    pieces: [Option<Span>; 8],
}

const NANS: [usize; 2] = [0, 7];
const INFINITIES: [usize; 2] = [1, 6];
const ZEROS: [usize; 2] = [3, 4];

// A predicate is a set of these.
const EQUAL: u8 = FloatPred::Oeq as u8;
const GREATER: u8 = FloatPred::Ogt as u8;
const LESS: u8 = FloatPred::Olt as u8;
const UNORDERED: u8 = FloatPred::Uno as u8;

/// The two zeros are equal when they are compared.
fn rank(key: Key) -> Key {
    if key < 0 { key + 1 } else { key }
}

impl Floats {
    /// `None` for a format that is not tracked.
    pub fn unknown(kind: FloatKind) -> Option<Floats> {
        let fraction = match kind {
            FloatKind::Half => 10,
            FloatKind::BFloat => 7,
            FloatKind::Float => 23,
            FloatKind::Double => 52,
            _ => return None,
        };
        let last = Key::MAX >> (64 - kind.bits());
        let infinity = last >> fraction << fraction;
        let positive = [(0, 0), (1, infinity - 1), (infinity, infinity), (infinity + 1, last)];
        let piece = |at: usize| if at < 4 { (!positive[3 - at].1, !positive[3 - at].0) } else { positive[at - 4] };
        Some(Floats { kind, pieces: std::array::from_fn(|at| Some(piece(at))) })
    }

    pub fn constant(kind: FloatKind, bits: &Int) -> Option<Floats> {
        let all = Floats::unknown(kind)?;
        Some(all.within((all.key(bits), all.key(bits))))
    }

    /// The results of `uitofp` or `sitofp`, on the integers from `least` to `most`.
    pub fn converted(cast: CastOp, kind: FloatKind, least: &Int, most: &Int) -> Option<Floats> {
        let all = Floats::unknown(kind)?;
        let ends = [least, most].map(|int| all.result(Op::Cast(cast), Type::Int(int.width()), &[int]));
        Some(all.between(&[ends[0]?, ends[1]?]))
    }

    fn key(&self, bits: &Int) -> Key {
        let magnitude = bits.and(&Int::signed_max(bits.width())).to_u64().expect("the format is tracked") as Key;
        if bits.is_negative() { !magnitude } else { magnitude }
    }

    fn bits(&self, key: Key) -> Int {
        let width = self.kind.bits();
        if key < 0 { Int::new(width, !key as u64).or(&Int::signed_min(width)) } else { Int::new(width, key as u64) }
    }

    fn keep(mut self, keeps: impl Fn(usize) -> bool) -> Floats {
        (0..8).filter(|&at| !keeps(at)).for_each(|at| self.pieces[at] = None);
        self
    }

    fn within(mut self, (first, last): Span) -> Floats {
        for piece in &mut self.pieces {
            *piece = piece.map(|own| (own.0.max(first), own.1.min(last))).filter(|span| span.0 <= span.1);
        }
        self
    }

    /// All from the least to the greatest of some results. A sum that is zero is a positive zero.
    fn between(self, keys: &[Key]) -> Floats {
        let span = keys.iter().fold((Key::MAX, Key::MIN), |(first, last), &key| (first.min(key), last.max(key)));
        self.within(span).keep(|at| at != ZEROS[0] || keys.contains(&!0))
    }

    pub fn join(mut self, other: Floats) -> Floats {
        for (own, other) in self.pieces.iter_mut().zip(other.pieces) {
            *own = own.zip(other).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))).or(*own).or(other);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.pieces == [None; 8]
    }

    fn has(&self, pieces: [usize; 2]) -> bool {
        pieces.iter().any(|&at| self.pieces[at].is_some())
    }

    fn numbers(&self) -> impl Iterator<Item = Span> + Clone {
        self.pieces[1..7].iter().flatten().copied()
    }

    pub fn is_nan(&self) -> bool {
        self.has(NANS) && self.numbers().next().is_none()
    }

    /// The one value in the set, if that is no NaN.
    pub fn as_constant(&self) -> Option<Int> {
        let (first, last) = (self.numbers().next()?.0, self.numbers().last()?.1);
        (first == last && !self.has(NANS)).then(|| self.bits(first))
    }

    /// A piece has at most two classes, and one of them at each end.
    fn classes_of(&self, (first, last): Span) -> u16 {
        [first, last]
            .iter()
            .filter_map(|&key| float_class(self.kind, &self.bits(key)))
            .fold(0, |set, bit| set | 1 << bit)
    }

    /// Whether there are values, and all are in these classes, as `nofpclass` numbers them.
    pub fn is_within(&self, classes: u16) -> bool {
        !self.is_empty() && self.pieces.iter().flatten().all(|&piece| self.classes_of(piece) & !classes == 0)
    }

    pub fn without(self, classes: u16) -> Floats {
        self.keep(|at| self.pieces[at].is_some_and(|piece| self.classes_of(piece) & !classes != 0))
    }

    /// What an operation with these flags can take or give: `nnan` and `ninf` make the rest poison,
    /// and under `nsz` either zero is as good as the other.
    pub fn under(self, flags: Flags) -> Floats {
        let is_ruled_out = |flag, pieces: [usize; 2], at| flags.contains(flag) && pieces.contains(&at);
        let mut kept =
            self.keep(|at| !is_ruled_out(Flags::NNAN, NANS, at) && !is_ruled_out(Flags::NINF, INFINITIES, at));
        if flags.contains(Flags::NSZ) && kept.has(ZEROS) {
            [kept.pieces[ZEROS[0]], kept.pieces[ZEROS[1]]] = [Some((!0, !0)), Some((0, 0))];
        }
        kept
    }

    /// The strongest predicate that holds of any two floats from these sets.
    pub fn relation(a: &Floats, b: &Floats) -> FloatPred {
        let mut relations = if a.has(NANS) || b.has(NANS) { UNORDERED } else { 0 };
        for (a, b) in a.numbers().flat_map(|a| b.numbers().map(move |b| (a, b))) {
            let (below, above) = (rank(a.0).cmp(&rank(b.1)), rank(a.1).cmp(&rank(b.0)));
            relations |= if below.is_lt() { LESS } else { 0 };
            relations |= if above.is_gt() { GREATER } else { 0 };
            relations |= if below.is_le() && above.is_ge() { EQUAL } else { 0 };
        }
        FloatPred::ALL[usize::from(relations)]
    }

    /// Those of these floats for which `pred` may hold with one of `other`.
    pub fn satisfying(self, pred: FloatPred, other: &Floats) -> Floats {
        let relations = pred as u8;
        if relations & UNORDERED != 0 && other.has(NANS) {
            return self;
        }
        let (numbers, mut kept) = (self.keep(|at| !NANS.contains(&at)), self.keep(|_| false));
        if relations & UNORDERED != 0 {
            kept = self.keep(|at| NANS.contains(&at));
        }
        for (first, last) in other.numbers() {
            // The keys of all that is equal to the ends.
            let lowest = |key| if rank(key) == 0 { !0 } else { key };
            let highest = |key| if rank(key) == 0 { 0 } else { key };
            let spans = [
                (LESS, (Key::MIN, lowest(last) - 1)),
                (EQUAL, (lowest(first), highest(last))),
                (GREATER, (highest(first) + 1, Key::MAX)),
            ];
            for (_, span) in spans.into_iter().filter(|(relation, _)| relations & relation != 0) {
                kept = kept.join(numbers.within(span));
            }
        }
        kept
    }

    /// Those of these floats for which `pred` holds with themselves.
    pub fn satisfying_itself(self, pred: FloatPred) -> Floats {
        self.keep(|at| pred as u8 & if NANS.contains(&at) { UNORDERED } else { EQUAL } != 0)
    }

    fn result(&self, op: Op, from: Type, operands: &[&Int]) -> Option<Key> {
        match semantics::apply(op, Flags::empty(), from, Type::Float(self.kind), operands)? {
            Outcome::Bits(bits) => Some(self.key(&bits)),
            _ => None,
        }
    }

    /// The results of an operation on floats, where it is not poison. A single operand for an
    /// operation that takes two stands for both.
    pub fn transfer(op: Op, flags: Flags, kind: FloatKind, operands: &[Floats]) -> Option<Floats> {
        let all = Floats::unknown(kind)?;
        let is_monotone = match op {
            Op::Binary(op) => op != BinOp::FRem,
            Op::Intrinsic(op) => op != Intrinsic::Fma,
            _ => matches!(op, Op::FNeg | Op::Cast(CastOp::FpExt | CastOp::FpTrunc)),
        };
        if !is_monotone || matches!(op, Op::Binary(_)) && operands == [all, all] {
            return Some(all.under(flags));
        }
        // Targets and versions of LLVM differ on which zero these two give.
        let flags =
            if let Op::Intrinsic(Intrinsic::MinNum | Intrinsic::MaxNum) = op { flags | Flags::NSZ } else { flags };
        let (first, second) = (operands[0].under(flags), operands.get(1).map(|it| it.under(flags)));
        let mut results = all.keep(|_| false);
        for (at, a) in first.pieces.iter().enumerate().filter_map(|(at, piece)| Some((at, (*piece)?))) {
            let others = match second {
                Some(second) => second.pieces,
                None => {
                    first
                        .keep(|other| {
                            other == at || flags.contains(Flags::NSZ) && other + at == 7 && ZEROS.contains(&at)
                        })
                        .pieces
                }
            };
            for b in others.into_iter().flatten() {
                results = results.join(all.on_pieces(op, &first, a, b)?);
            }
        }
        if flags.intersects(LICENCES - Flags::NSZ) && !semantics::only_moves_bits(op) {
            // It may yet be computed in another way, which keeps no more than its sign.
            let has_sign = |at: usize| results.pieces[if at < 4 { 1..4 } else { 4..7 }].iter().any(Option::is_some);
            results = all.keep(|at| NANS.contains(&at) || has_sign(at));
        }
        Some(results.under(flags))
    }

    /// Of all floats, those that `op` gives on two pieces of `format`. One with a single operand takes the first.
    fn on_pieces(self, op: Op, format: &Floats, a: Span, b: Span) -> Option<Floats> {
        let mut corners: SmallVec<[Span; 4]> = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)].into();
        corners.sort_unstable();
        corners.dedup();
        let result = |&(a, b): &Span| self.result(op, Type::Float(format.kind), &[&format.bits(a), &format.bits(b)]);
        let keys: SmallVec<[Key; 4]> = corners.iter().map(result).collect::<Option<_>>()?;
        let results = self.between(&keys);
        Some(if results.has(NANS) && !semantics::only_moves_bits(op) {
            self.keep(|at| NANS.contains(&at))
        } else {
            results
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const HALF: FloatKind = FloatKind::Half;

    /// Sets of one to three interesting values, each with those values and some between them.
    fn sets() -> Vec<(Floats, Vec<Int>)> {
        let magnitudes = [0, 1, 0x3ff, 0x3800, 0x3c00, 0x3c01, 0x4200, 0x7bff, 0x7c00, 0x7c01, 0x7e00];
        let values: Vec<Int> =
            magnitudes.iter().flat_map(|&bits| [bits, bits | 0x8000]).map(|it| Int::new(16, it)).collect();
        let single = |bits| Floats::constant(HALF, bits).unwrap();
        let set = |number: usize| {
            let chosen =
                [number, number * 7 + number / 22, number * 5 + 3].map(|at| single(&values[at % values.len()]));
            let set = chosen[..=number / 22].iter().fold(chosen[0], |set, &more| set.join(more));
            (set, values.iter().filter(|bits| set.join(single(bits)) == set).cloned().collect())
        };
        (0..66).map(set).collect()
    }

    #[test]
    fn every_result_is_in_the_set_that_is_worked_out() {
        use {BinOp::*, Intrinsic::*};
        let intrinsics = Intrinsic::ALL.iter().filter(|it| it.is_float() && !matches!(it, Fma | Rint | NearbyInt));
        let ops = [FAdd, FSub, FMul, FDiv].map(Op::Binary).into_iter().chain(intrinsics.map(|&it| Op::Intrinsic(it)));
        let (sets, ty) = (sets(), Type::Float(HALF));
        for op in ops.chain([Op::FNeg]) {
            let holds = |set: Floats, a, b| {
                let Some(Outcome::Bits(bits)) = semantics::apply(op, Flags::empty(), ty, ty, &[a, b]) else { panic!() };
                assert_eq!(set.join(Floats::constant(HALF, &bits).unwrap()), set, "{op:?} {a:?} {b:?}");
            };
            for (first, lefts) in &sets {
                let twice = Floats::transfer(op, Flags::empty(), HALF, &[*first]).unwrap();
                lefts.iter().for_each(|a| holds(twice, a, a));
                for (second, rights) in &sets {
                    let results = Floats::transfer(op, Flags::empty(), HALF, &[*first, *second]).unwrap();
                    lefts.iter().for_each(|a| rights.iter().for_each(|b| holds(results, a, b)));
                }
            }
        }
    }

    #[test]
    fn compares_and_what_they_imply_agree_with_each_pair_of_values() {
        let (sets, ty) = (sets(), Type::Float(HALF));
        for ((first, lefts), (second, rights)) in sets.iter().flat_map(|a| sets.iter().map(move |b| (a, b))) {
            for (a, b) in lefts.iter().flat_map(|a| rights.iter().map(move |b| (a, b))) {
                let holds = |pred: &FloatPred| {
                    semantics::apply(Op::FCmp(*pred), Flags::empty(), ty, Type::BOOL, &[a, b])
                        == Some(Outcome::Bits(Int::bool(true)))
                };
                let relation =
                    [FloatPred::Oeq, FloatPred::Ogt, FloatPred::Olt, FloatPred::Uno].into_iter().find(holds).unwrap();
                assert_ne!(Floats::relation(first, second) as u8 & relation as u8, 0, "{a:?} {b:?}");
                let narrowed = first.satisfying(relation, second);
                assert_eq!(narrowed.join(Floats::constant(HALF, a).unwrap()), narrowed, "{a:?} {b:?}");
            }
        }
    }
}
