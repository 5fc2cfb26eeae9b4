//! How often a loop with a constant counter runs.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::FxHashSet;

use super::loops::{Loop, Loops};
use crate::ir::*;
use crate::semantics;

/// How many instructions may lie between a counter and its next value.
const MAX_STEP_INSTS: usize = 128;

/// Why a phi is no counter. A later one means that it got further.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NotCounted {
    VariableEntry,
    VariantTransfer,
    UnsupportedTransfer,
    UncomputableStep,
    VariableBound,
    BoundNotDominating,
    Infinite,
    MayWrap,
}

impl NotCounted {
    pub fn name(self) -> &'static str {
        match self {
            NotCounted::VariableEntry => "variable-entry",
            NotCounted::VariantTransfer => "variant-transfer",
            NotCounted::UnsupportedTransfer => "unsupported-transfer",
            NotCounted::UncomputableStep => "uncomputable-step",
            NotCounted::VariableBound => "variable-bound",
            NotCounted::BoundNotDominating => "bound-not-dominating",
            NotCounted::Infinite => "infinite",
            NotCounted::MayWrap => "may-wrap",
        }
    }
}

/// A header phi that moves by a constant step from a constant start to a constant bound.
#[derive(Clone, Debug)]
pub struct Counter {
    pub phi: Inst,
    pub start: Int,
    pub step: Int,
    pub test: Test,
    /// How often the test chooses to stay. The header runs once more, unless another exit is taken.
    pub trips: u64,
}

/// The branch that ends `block` goes to `stay` while `counter + offset` is `pred` to `bound`.
#[derive(Clone, Debug)]
pub struct Test {
    pub block: Block,
    pub stay: Block,
    pub exit: Block,
    offset: Int,
    pred: IntPred,
    pub bound: Int,
}

impl Counter {
    /// Tries `phi` as the counter of an innermost, reducible loop.
    pub fn of(func: &Function, loops: &Loops, id: Loop, phi: Inst) -> Result<Counter, NotCounted> {
        let inputs = |back| func.incoming(phi).filter(move |&(pred, _)| loops.contains(id, pred) == back);
        let shared = |back| {
            let (_, first) = inputs(back).next()?;
            inputs(back).all(|(_, input)| input == first).then_some(first)
        };
        let start = shared(false).and_then(|value| func.as_int(value)).ok_or(NotCounted::VariableEntry)?;
        let next = shared(true).ok_or(NotCounted::VariantTransfer)?;
        if func[next].op.is_terminator() {
            return Err(NotCounted::UnsupportedTransfer);
        }
        let offset = |value| Offsets { func, loops, id, phi, fuel: MAX_STEP_INSTS }.of(value);
        let step = offset(next).ok_or(NotCounted::UncomputableStep)?;
        let test = loops.blocks(id).iter().find_map(|&block| Test::at(func, loops, id, block, offset));
        let test = test.ok_or(NotCounted::VariableBound)?;
        if !runs_on_every_trip(func, loops, id, test.block) {
            return Err(NotCounted::BoundNotDominating);
        }
        let trips = trip_count(&start.add(&test.offset), &step, test.pred, &test.bound)?;
        Ok(Counter { phi, start: start.clone(), step, test, trips })
    }

    /// How far the counter moves in `trips` trips.
    pub fn stride(&self, trips: u64) -> Int {
        self.step.mul(&Int::new(64, trips).zext_or_trunc(self.step.width()))
    }

    /// The flags that hold of adding a [stride](Self::stride) to one of the counter's values, if
    /// the sum is another.
    pub fn stride_flags(&self, trips: u64) -> Flags {
        let (step, end) = (self.step.to_signed(), self.start.add(&self.stride(self.trips)));
        let exact = self.start.to_signed() + &step * self.trips == end.to_signed();
        if exact && step * trips == self.stride(trips).to_signed() { Flags::NSW } else { Flags::empty() }
    }

    /// A value of the counter, signed exactly if the test is.
    pub fn read(&self, value: &Int) -> BigInt {
        number(value, self.test.pred.is_signed())
    }
}

impl Test {
    fn at(
        func: &Function,
        loops: &Loops,
        id: Loop,
        block: Block,
        offset: impl Fn(Value) -> Option<Int>,
    ) -> Option<Test> {
        let branch = func.terminator(block);
        let (Op::Branch, &[yes, no]) = (func[branch].op, func.targets(branch)) else { return None };
        let compare = func.operand(branch, 0);
        let (Op::ICmp(pred), &[left, right]) = (func[compare].op, func.operands(compare)) else { return None };
        let (pred, stay, exit) = match (loops.contains(id, yes), loops.contains(id, no)) {
            (true, false) => (pred, yes, no),
            (false, true) => (pred.negated(), no, yes),
            _ => return None,
        };
        let (pred, tested, bound) = match func.as_int(right) {
            Some(bound) => (pred, left, bound),
            None => (pred.swapped(), right, func.as_int(left)?),
        };
        Some(Test { block, stay, exit, offset: offset(tested)?, pred, bound: bound.clone() })
    }
}

/// Finds the constant by which a value exceeds `phi` within one trip.
struct Offsets<'a> {
    func: &'a Function,
    loops: &'a Loops,
    id: Loop,
    phi: Inst,
    fuel: usize,
}

impl Offsets<'_> {
    fn of(&mut self, value: Value) -> Option<Int> {
        let func = self.func;
        if value == self.phi {
            return Some(Int::zero(func[value].ty.int_width()?));
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let block = func.block_of(value).filter(|&block| self.loops.contains(self.id, block))?;
        let (op, operands) = match (func[value].op, &func[value].detail, func.operands(value)) {
            (Op::Binary(op), _, operands) => (op, operands),
            (Op::ExtractValue, Detail::Path(path), &[pair]) if **path == [0] => match func[pair].op {
                Op::Intrinsic(intrinsic) => (intrinsic.checked_op()?.0, func.operands(pair)),
                _ => return None,
            },
            (Op::Phi, _, &[first, ref rest @ ..]) if block != self.loops[self.id].header => {
                let offset = self.of(first)?;
                let mut others = rest.iter().filter(|&&input| input != first);
                return others.all(|&input| self.of(input).as_ref() == Some(&offset)).then_some(offset);
            }
            _ => return None,
        };
        match (op, func.as_int(operands[0]), func.as_int(operands[1])) {
            (BinOp::Add, _, Some(constant)) => Some(self.of(operands[0])?.add(constant)),
            (BinOp::Add, Some(constant), _) => Some(self.of(operands[1])?.add(constant)),
            (BinOp::Sub, _, Some(constant)) => Some(self.of(operands[0])?.sub(constant)),
            _ => None,
        }
    }
}

/// Whether no path leads round an innermost loop without passing `block`.
fn runs_on_every_trip(func: &Function, loops: &Loops, id: Loop, block: Block) -> bool {
    let header = loops[id].header;
    let mut reached = FxHashSet::default();
    for &from in loops.blocks(id).iter().filter(|&&from| from != block) {
        if from == header || reached.contains(&from) {
            reached.extend(func.succs(from).iter().copied());
        }
    }
    !reached.contains(&header)
}

fn number(int: &Int, signed: bool) -> BigInt {
    if signed { int.to_signed() } else { int.to_unsigned().into() }
}

/// For how many of `first`, `first + step`, ... in a row `pred` holds against `bound`.
fn trip_count(first: &Int, step: &Int, pred: IntPred, bound: &Int) -> Result<u64, NotCounted> {
    use IntPred::*;
    if !semantics::compare(pred, first, bound) {
        return Ok(0);
    }
    if step.is_zero() {
        return Err(NotCounted::Infinite);
    }
    let (down, stride) = (step.is_negative(), step.to_signed().abs());
    let distance = number(&if down { first.sub(bound) } else { bound.sub(first) }, false);
    let trips = match pred {
        Eq => BigInt::from(1),
        Ne if (&distance % &stride).is_zero() => distance / stride,
        Ne => return Err(NotCounted::Infinite),
        _ if down != matches!(pred, Ugt | Uge | Sgt | Sge) => return Err(NotCounted::Infinite),
        Ult | Ugt | Slt | Sgt => (distance + &stride - 1) / stride,
        Ule | Uge | Sle | Sge => distance / stride + 1,
    };
    let last = number(first, pred.is_signed()) + &trips * step.to_signed();
    let fits = pred.is_equality() || number(&Int::from_signed(first.width(), &last), pred.is_signed()) == last;
    trips.to_u64().filter(|_| fits).ok_or(NotCounted::MayWrap)
}

#[cfg(test)]
mod tests {
    use quickcheck::{Gen, QuickCheck};

    use super::*;

    fn count(width: u32, first: i64, step: i64, pred: IntPred, bound: i64) -> Result<u64, NotCounted> {
        trip_count(&Int::signed(width, first), &Int::signed(width, step), pred, &Int::signed(width, bound))
    }

    /// U8, U11, UX1, UX2: the closed form may decline, but it may not disagree with counting.
    #[test]
    fn trip_count_matches_stepping() {
        fn agrees(first: i8, step: i8, pred: u8, bound: i8) -> bool {
            let (pred, step) = (IntPred::ALL[usize::from(pred) % IntPred::ALL.len()], step >> (pred % 7));
            let int = |value: i8| Int::signed(8, value.into());
            let at = |trip: u64| first.wrapping_add(step.wrapping_mul(trip as i8));
            let stepped = (0..=256).find(|&trip| !semantics::compare(pred, &int(at(trip)), &int(bound)));
            trip_count(&int(first), &int(step), pred, &int(bound)).ok().is_none_or(|trips| Some(trips) == stepped)
        }
        let mut check = QuickCheck::new().rng(Gen::from_size_and_seed(100, 1)).tests(20_000).max_tests(20_000);
        check.quickcheck(agrees as fn(i8, i8, u8, i8) -> bool);
    }

    /// U11, UX1, UX3
    #[test]
    fn rounds_up_in_both_directions() {
        assert_eq!(count(32, 0, 10, IntPred::Slt, 1009), Ok(101));
        assert_eq!(count(32, 0, 10, IntPred::Ule, 1000), Ok(101));
        assert_eq!(count(32, 9, -1, IntPred::Sge, 0), Ok(10));
        assert_eq!(count(128, 11, -3, IntPred::Sgt, -1), Ok(4));
    }

    /// U10, UX2
    #[test]
    fn refuses_counters_that_miss_their_bound() {
        assert_eq!(count(32, 0, 0, IntPred::Slt, 5), Err(NotCounted::Infinite));
        assert_eq!(count(32, 0, -1, IntPred::Slt, 5), Err(NotCounted::Infinite));
        assert_eq!(count(32, 0, 2, IntPred::Ne, 5), Err(NotCounted::Infinite));
        assert_eq!(count(32, 7, 0, IntPred::Slt, 5), Ok(0));
        assert_eq!(count(8, 0, 10, IntPred::Ult, 255), Err(NotCounted::MayWrap));
    }

    /// UX4
    #[test]
    fn equality_tests_look_at_the_start() {
        assert_eq!(count(32, 3, 1, IntPred::Eq, 3), Ok(1));
        assert_eq!(count(32, 4, 0, IntPred::Eq, 3), Ok(0));
        assert_eq!(count(32, 3, 0, IntPred::Ne, 3), Ok(0));
    }
}
