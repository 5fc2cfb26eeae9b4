//! The counters of a loop, and how often it runs if one goes from a constant to a constant.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive, Zero};
use rustc_hash::FxHashSet;

use super::loops::{Loop, Loops};
use crate::facts::linear;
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

/// A header phi that moves by a constant step, and is tested against an invariant on every trip.
#[derive(Clone, Debug)]
pub struct Induction {
    pub phi: Inst,
    /// In bytes, for a pointer.
    pub step: Int,
    pub test: Test,
}

/// The branch that ends `block` goes to `stay` while `phi + offset` is `pred` to `bound`.
#[derive(Clone, Debug)]
pub struct Test {
    pub block: Block,
    pub stay: Block,
    pub exit: Block,
    pub offset: Int,
    pub pred: IntPred,
    pub bound: Value,
}

/// An induction whose start and bound are constants.
#[derive(Clone, Debug)]
pub struct Counter {
    pub induction: Induction,
    pub start: Int,
    pub bound: Int,
    /// How often the test chooses to stay. The header runs once more, unless another exit is taken.
    pub trips: u64,
}

impl Induction {
    /// Tries a header phi of an innermost, reducible loop, against the bounds that `is_bound` admits.
    pub fn of(
        func: &Function,
        loops: &Loops,
        id: Loop,
        phi: Inst,
        is_bound: impl Fn(Value) -> bool,
    ) -> Result<Induction, NotCounted> {
        let next = shared_input(func, phi, |pred| loops.contains(id, pred)).ok_or(NotCounted::VariantTransfer)?;
        if func[next].op.is_terminator() {
            return Err(NotCounted::UnsupportedTransfer);
        }
        let offset = |value| offset_from(func, loops, id, phi, value);
        let step = offset(next).ok_or(NotCounted::UncomputableStep)?;
        let test = loops.blocks(id).iter().find_map(|&block| {
            let ExitBranch { block, stay, exit, value, pred, bound } =
                ExitBranch::at(func, loops, id, block, &is_bound)?;
            Some(Test { block, stay, exit, offset: offset(value)?, pred, bound })
        });
        let test = test.ok_or(NotCounted::VariableBound)?;
        if !runs_on_every_trip(func, loops, id, test.block) {
            return Err(NotCounted::BoundNotDominating);
        }
        Ok(Induction { phi, step, test })
    }

    /// How far the phi moves in `trips` trips.
    pub fn stride(&self, trips: u64) -> Int {
        self.step.mul(&Int::new(64, trips).zext_or_trunc(self.step.width()))
    }
}

impl Counter {
    /// Tries `phi` as the counter of an innermost, reducible loop.
    pub fn of(func: &Function, loops: &Loops, id: Loop, phi: Inst) -> Result<Counter, NotCounted> {
        let start = shared_input(func, phi, |pred| !loops.contains(id, pred)).and_then(|value| func.as_int(value));
        let start = start.ok_or(NotCounted::VariableEntry)?.clone();
        let induction = Induction::of(func, loops, id, phi, |bound| func.as_int(bound).is_some())?;
        let Induction { step, test, .. } = &induction;
        let bound = func.as_int(test.bound).ok_or(NotCounted::VariableBound)?.clone();
        let trips = trip_count(&start.add(&test.offset), step, test.pred, &bound)?;
        Ok(Counter { induction, start, bound, trips })
    }

    /// The counter after `trips` trips.
    pub fn after(&self, trips: u64) -> Int {
        self.start.add(&self.induction.stride(trips))
    }

    /// The flags that hold of adding a [stride](Induction::stride) to one of the counter's values, if
    /// the sum is another.
    pub fn stride_flags(&self, trips: u64) -> Flags {
        let (step, end) = (self.induction.step.to_signed(), self.after(self.trips));
        let exact = self.start.to_signed() + &step * self.trips == end.to_signed();
        if exact && step * trips == self.induction.stride(trips).to_signed() { Flags::NSW } else { Flags::empty() }
    }

    /// A value of the counter, signed exactly if the test is.
    pub fn read(&self, value: &Int) -> BigInt {
        number(value, self.induction.test.pred.is_signed())
    }
}

/// The branch that ends `block` goes to `stay` while `value` is `pred` to `bound`, and otherwise leaves the loop.
#[derive(Clone, Copy)]
pub struct ExitBranch {
    pub block: Block,
    pub stay: Block,
    pub exit: Block,
    pub value: Value,
    pub pred: IntPred,
    pub bound: Value,
}

impl ExitBranch {
    pub fn at(
        func: &Function,
        loops: &Loops,
        id: Loop,
        block: Block,
        is_bound: impl Fn(Value) -> bool,
    ) -> Option<Self> {
        let branch = func.terminator(block);
        let (Op::Branch, &[yes, no]) = (func[branch].op, func.targets(branch)) else { return None };
        let compare = func.operand(branch, 0);
        let (Op::ICmp(pred), &[left, right]) = (func[compare].op, func.operands(compare)) else { return None };
        let (pred, stay, exit) = match (loops.contains(id, yes), loops.contains(id, no)) {
            (true, false) => (pred, yes, no),
            (false, true) => (pred.negated(), no, yes),
            _ => return None,
        };
        let (pred, value, bound) = if is_bound(right) { (pred, left, right) } else { (pred.swapped(), right, left) };
        is_bound(bound).then_some(ExitBranch { block, stay, exit, value, pred, bound })
    }
}

/// What `phi` gets from all the blocks that `from` picks.
pub fn shared_input(func: &Function, phi: Inst, from: impl Fn(Block) -> bool) -> Option<Value> {
    let mut inputs = func.incoming(phi).filter(|&(pred, _)| from(pred)).map(|(_, input)| input);
    inputs.next().filter(|&first| inputs.all(|input| input == first))
}

/// The constant by which `value` exceeds a header phi of an innermost loop, within one trip.
pub fn offset_from(func: &Function, loops: &Loops, id: Loop, phi: Inst, value: Value) -> Option<Int> {
    Offsets { func, loops, id, phi, fuel: MAX_STEP_INSTS }.of(value)
}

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
            let ty = func[value].ty;
            return if ty.is_ptr() { func.ctx.index_width(ty) } else { ty.int_width() }.map(Int::zero);
        }
        self.fuel = self.fuel.checked_sub(1)?;
        let block = func.block_of(value).filter(|&block| self.loops.contains(self.id, block))?;
        match (func[value].op, func.operands(value)) {
            (Op::Phi, &[first, ref rest @ ..]) if block != self.loops[self.id].header => {
                let offset = self.of(first)?;
                let mut others = rest.iter().filter(|&&input| input != first);
                others.all(|&input| self.of(input).as_ref() == Some(&offset)).then_some(offset)
            }
            _ => {
                let (operand, added) = linear::step(func, value)?;
                Some(self.of(operand)?.add(&added))
            }
        }
    }
}

/// Whether no path leads round an innermost loop without passing `block`.
pub fn runs_on_every_trip(func: &Function, loops: &Loops, id: Loop, block: Block) -> bool {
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
