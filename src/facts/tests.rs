//! Each answer is held against the values themselves: all of them at small widths, and random ones
//! at wide ones.

use indexmap::IndexSet;
use quickcheck::{Gen, QuickCheck};

use super::*;
use crate::ir::{BinOp, CastOp, Flags, Intrinsic, Op, Type};
use crate::semantics::{self, Outcome};

fn has(facts: Facts, int: &Int) -> bool {
    let word = int.to_u64().unwrap();
    word & facts.zeros == 0 && !word & facts.ones == 0 && facts.range.has(word, facts.mask())
}

fn all_ints(width: u32) -> impl Iterator<Item = Int> {
    (0..1 << width).map(move |word| Int::new(width, word))
}

fn members(facts: Facts) -> Vec<Int> {
    all_ints(facts.width).filter(|int| has(facts, int)).collect()
}

/// Every set of this width that is not empty, with its members.
fn all_sets(width: u32) -> Vec<(Facts, Vec<Int>)> {
    let mask = mask_of(width);
    let pairs = || (0..=mask).flat_map(|a| (0..=mask).map(move |b| (a, b)));
    let mut sets = IndexSet::new();
    for ((zeros, ones), (lo, span)) in pairs().flat_map(|bits| pairs().map(move |range| (bits, range))) {
        let (raw, sharpened) = (
            Facts { width, zeros, ones, range: Range { lo, span } },
            Facts::new(width, zeros, ones, Range { lo, span }),
        );
        assert_eq!(members(raw), members(sharpened), "{raw:?}");
        assert_eq!(members(raw).is_empty(), sharpened.is_empty(), "{raw:?}");
        sets.insert(sharpened);
    }
    sets.into_iter().filter(|facts| !facts.is_empty()).map(|facts| (facts, members(facts))).collect()
}

/// Each operation on integers of `width` bits, with flags, its operand count and its result width.
fn operations(width: u32) -> Vec<(Op, Flags, usize, u32)> {
    use Intrinsic::*;
    let (none, mut all) = (Flags::empty(), Vec::new());
    all.extend(BinOp::ALL.iter().filter(|op| !op.is_float()).map(|&op| (Op::Binary(op), none, 2, width)));
    all.extend(IntPred::ALL.iter().map(|&pred| (Op::ICmp(pred), none, 2, 1)));
    all.extend(
        [SMin, SMax, UMin, UMax, SAddSat, UAddSat, SSubSat, USubSat].map(|op| (Op::Intrinsic(op), none, 2, width)),
    );
    all.extend([Abs, Ctpop, Ctlz, Cttz, BitReverse].map(|op| (Op::Intrinsic(op), none, 1, width)));
    all.extend([Abs, Ctlz, Cttz].map(|op| (Op::Intrinsic(op), Flags::EDGE_POISON, 1, width)));
    all.extend([Fshl, Fshr].map(|op| (Op::Intrinsic(op), none, 3, width)));
    all.extend(width.is_multiple_of(16).then_some((Op::Intrinsic(Bswap), none, 1, width)));
    for flags in [none, Flags::NUW, Flags::NSW, Flags::NUW | Flags::NSW] {
        all.extend([BinOp::Add, BinOp::Sub, BinOp::Mul, BinOp::Shl].map(|op| (Op::Binary(op), flags, 2, width)));
        all.extend(
            [1, width / 2 + 1].into_iter().filter(|&to| to < width).map(|to| (Op::Cast(CastOp::Trunc), flags, 1, to)),
        );
    }
    for to in [width + 1, 64].into_iter().filter(|&to| width < to && to <= 64) {
        all.extend(
            [(CastOp::ZExt, none), (CastOp::ZExt, Flags::NNEG), (CastOp::SExt, none)]
                .map(|(op, flags)| (Op::Cast(op), flags, 1, to)),
        );
    }
    all
}

/// Checks every operation on these sets against each choice of their members.
fn check_operations(sets: [Facts; 3], choices: &[[Int; 3]]) {
    let width = sets[0].width;
    for (op, flags, count, to) in operations(width) {
        let sets = &sets[..count];
        let (result, implied) = (Facts::transfer(op, flags, to, sets), Facts::flags_implied(op, sets));
        for choice in choices {
            let operands = &choice.each_ref()[..count];
            let outcome = |flags| semantics::apply(op, flags, Type::Int(width), Type::Int(to), operands).unwrap();
            if flags.is_empty() || outcome(flags) != Outcome::Poison {
                let total = semantics::total(op, to, operands).unwrap();
                assert!(has(result, &total), "{op:?} {flags:?} of {operands:?} in {sets:?} is not in {result:?}");
            }
            assert!(
                implied.is_empty() || outcome(implied) == outcome(Flags::empty()),
                "{op:?} {implied:?} {operands:?}"
            );
        }
    }
    for &checked in Intrinsic::ALL.iter().filter(|_| width > 1) {
        let Some((op, signed)) = checked.checked_op() else { continue };
        let [overflow, value] =
            [1, width].map(|to| Facts::transfer(Op::Intrinsic(checked), Flags::empty(), to, &sets[..2]));
        for [a, b, _] in choices {
            assert!(has(overflow, &Int::bool(semantics::overflows(op, signed, a, b))), "{checked:?} {a} {b}");
            assert!(has(value, &semantics::total(Op::Binary(op), width, &[a, b]).unwrap()), "{checked:?} {a} {b}");
        }
    }
}

#[test]
fn every_operation_is_covered_at_small_widths() {
    for sets in (1..=3).map(all_sets) {
        for (index, (a, a_members)) in sets.iter().enumerate() {
            for (b, b_members) in &sets {
                let amount = Int::new(a.width, index as u64);
                let pairs = a_members.iter().flat_map(|x| b_members.iter().map(move |y| (x, y)));
                let choices: Vec<_> = pairs.map(|(x, y)| [x.clone(), y.clone(), amount.clone()]).collect();
                check_operations([*a, *b, Facts::constant(&amount)], &choices);
            }
        }
    }
}

#[test]
fn every_operation_is_covered_at_wide_widths() {
    type Seed = (u64, u8, u64, u8, u8);
    /// A value, and a set made round it. Shifts bring small numbers and short ranges.
    fn sample(width: u32, (word, shift, known, below, above): Seed) -> (Facts, Int) {
        let word = ((word as i64) >> (shift % 64)) as u64 & mask_of(width);
        let (below, above) = (known.unbounded_shr((below % 70).into()), word.unbounded_shr((above % 70).into()));
        let range =
            Range::of((i128::from(word) - i128::from(below), i128::from(word) + i128::from(above)), mask_of(width));
        let known = [0, known, known & known >> 7, u64::MAX][usize::from(shift >> 6)];
        (Facts::new(width, !word & known, word & known, range), Int::new(width, word))
    }
    fn property(width: u8, a: Seed, b: Seed, c: Seed) {
        let width = [8, 16, 31, 32, 33, 63, 64, 64][usize::from(width % 8)];
        let [(a, x), (b, y), (c, z)] = [a, b, c].map(|seed| sample(width, seed));
        assert!(has(a, &x) && has(a.join(b), &x) && has(a.join(b), &y) && has(Facts::widen(a, b), &y));
        check_operations([a, b, c], &[[x, y, z]]);
    }
    QuickCheck::new()
        .rng(Gen::from_size_and_seed(100, 1))
        .tests(20_000)
        .quickcheck(property as fn(u8, Seed, Seed, Seed));
}

#[test]
fn sets_combine_as_their_members_do() {
    for sets in (1..=4).map(all_sets) {
        for (a, a_members) in &sets {
            assert_eq!(a.as_constant(), (a_members.len() == 1).then(|| a_members[0].clone()));
            for x in a_members {
                let (least, most) = a.bounds(true);
                assert!(a.umax().cmp_unsigned(x).is_ge() && (least..=most).contains(&x.to_i64().unwrap().into()));
            }
            for (b, b_members) in &sets {
                let (join, meet) = (a.join(*b), a.meet(*b));
                assert!(join.contains(a) && join.contains(b) && join == b.join(*a), "{a:?} {b:?}");
                assert!(b_members.iter().all(|y| has(join, y) && (has(meet, y) || !has(*a, y))));
                assert!(!a.contains(b) || b_members.iter().all(|y| has(*a, y)), "{a:?} {b:?}");
            }
        }
    }
}

#[test]
fn a_compare_admits_exactly_the_values_that_can_pass_it() {
    for (other, other_members) in all_sets(3) {
        for (&pred, x) in IntPred::ALL.iter().flat_map(|pred| all_ints(3).map(move |x| (pred, x))) {
            let can_pass = other_members.iter().any(|y| semantics::compare(pred, &x, y));
            let admitted = has(Facts::satisfying(pred, other), &x);
            assert!(admitted == can_pass || admitted && other_members.len() > 1, "{x} {pred:?} {other:?}");
        }
    }
}

#[test]
fn widening_covers_both_and_ends_in_three_steps() {
    let sets = all_sets(4);
    let mut reached: IndexSet<Facts> = sets.iter().map(|set| set.0).collect();
    for _ in 0..3 {
        let pairs = reached.iter().flat_map(|&old| sets.iter().map(move |set| (old, set.0)));
        let widened = pairs.filter_map(|(old, new)| {
            let wide = Facts::widen(old, new);
            assert!(wide.contains(&old) && wide.contains(&new), "{old:?} {new:?}");
            (wide != old).then_some(wide)
        });
        reached = widened.collect();
    }
    assert!(reached.iter().all(|facts| facts.is_unknown()), "{reached:?}");
}

#[test]
fn a_counter_widens_to_an_inductive_guess() {
    let int = |value| Facts::constant(&Int::signed(32, value));
    let guess = Facts::widen(int(0), int(4));
    assert_eq!((guess.bounds(true).0, guess.known_zeros().to_u64()), (0, Some(0x8000_0003)));
    assert!(guess.contains(&Facts::transfer(Op::Binary(BinOp::Add), Flags::NSW, 32, &[guess, int(4)])));
    assert!(!guess.contains(&Facts::transfer(Op::Binary(BinOp::Add), Flags::empty(), 32, &[guess, int(4)])));
    assert_eq!(Facts::widen(int(9), int(8)).bounds(true).1, 9);
}

#[test]
fn everyday_operations_lose_nothing() {
    let range = |lo, hi| Facts::from_range(&Int::signed(32, lo), &Int::signed(32, hi));
    let on = |op, a, b| Facts::transfer(Op::Binary(op), Flags::empty(), 32, &[a, b]);
    let any = Facts::unknown(32);
    assert_eq!(on(BinOp::URem, any, range(10, 11)), range(0, 10));
    assert_eq!(on(BinOp::SRem, any, range(10, 11)), range(-9, 10));
    assert_eq!(on(BinOp::LShr, any, range(24, 25)), range(0, 256));
    assert_eq!(on(BinOp::Add, range(0, 10), range(-3, -2)), range(-3, 7));
    assert_eq!(on(BinOp::And, on(BinOp::Mul, any, range(12, 13)), range(3, 4)), range(0, 1));
    assert_eq!(Facts::flags_implied(Op::Binary(BinOp::Add), &[range(0, 9), range(1, 2)]), Flags::NUW | Flags::NSW);
    assert_eq!(Facts::compare(IntPred::Eq, any.excluding(&Int::new(32, 7)), range(7, 8)), Some(false));
    assert_eq!(Facts::compare(IntPred::Slt, range(0, 10), range(9, 20)), None);
}

#[test]
fn wide_integers_know_nothing() {
    let five = Facts::constant(&Int::new(128, 5));
    assert!(five.is_unknown() && !five.is_empty() && five.as_constant().is_none() && five.umax().is_ones());
    assert_eq!(Facts::compare(IntPred::Eq, five, five), None);
    assert!(Facts::transfer(Op::Cast(CastOp::Trunc), Flags::empty(), 8, &[five]).is_unknown());
    assert!(Facts::from_range(&Int::new(128, 1), &Int::new(128, 2)).is_unknown());
}
