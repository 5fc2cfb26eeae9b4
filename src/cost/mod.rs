//! What an operation costs: the model that users may replace, and how the passes ask it.

mod pressure;
mod table;

use std::cell::OnceCell;

pub use pressure::{Pressure, is_real_call};
pub use table::CostTable;

use crate::analysis::dom::DomTree;
use crate::analysis::frequency::Frequencies;
use crate::ir::{Block, Constant, Function, Inst, Op, Type, Value};
use crate::view;

/// What the built-in model asks for an operation such as `add`.
pub const ORDINARY: u32 = 10;
/// A single operation may cost no more, so that sums of costs cannot overflow.
const MAX_COST: u32 = 1_000_000;

/// The price of an operation. [`Registry::cost_model`](crate::Registry::cost_model) gives a model a
/// name, and `egraph<costs=NAME>` uses it.
///
/// ```
/// use eggvn::{CostModel, Operation, Pipeline, Registry};
///
/// /// A machine with a slow shifter, where only what runs often matters.
/// struct SlowShifts;
///
/// impl CostModel for SlowShifts {
///     fn cost(&self, operation: &Operation) -> u32 {
///         if operation.name() == "lshr" && operation.frequency() >= 1.0 { 100 } else { 10 }
///     }
/// }
///
/// let registry = Registry::builtin().cost_model("slow-shifts", |_| Ok(SlowShifts))?;
/// let text = "define i8 @f(i8 %x) {\n %y = udiv i8 %x, 8\n ret i8 %y\n}";
/// for (list, opcode) in [("egraph", "lshr"), ("egraph<costs=slow-shifts>", "udiv")] {
///     let mut module = eggvn::read("f.ll", text)?;
///     Pipeline::parse_with(list, &registry)?.run(&mut module)?;
///     assert!(eggvn::write(&module).contains(opcode));
/// }
/// # Ok::<(), eggvn::Error>(())
/// ```
pub trait CostModel: Send + Sync {
    /// The same operation must always get the same answer. An ordinary one costs 10 in the built-in
    /// model, and anything above 1,000,000 counts as that.
    fn cost(&self, operation: &Operation<'_>) -> u32;

    /// How many integer registers the machine has, given the module's target triple, which may be empty.
    /// `pre` and `indvars` give a loop no more values to hold than that.
    fn registers(&self, triple: &str) -> u32 {
        pressure::registers_of(triple)
    }
}

/// An operation that exists or might be made, as a [`CostModel`] sees it.
pub struct Operation<'a> {
    work: Work<'a>,
    func: &'a Function,
    block: Block,
    prices: &'a Prices<'a>,
}

impl<'a> Operation<'a> {
    /// Its name in a cost file: an opcode such as `udiv` or `icmp`, an intrinsic's short name such
    /// as `smax`, `offset` for a `getelementptr` that adds only a constant, or `jump` for the way into a join.
    pub fn name(&self) -> &'static str {
        self.work.kind.name()
    }

    /// The type of its result; for a compare or an overflow test, that of its operands.
    pub fn ty(&self) -> view::Type<'a> {
        view::Type { ctx: &self.func.ctx, id: self.work.ty }
    }

    /// Whether its last operand is a constant, or either one of an operation that commutes.
    pub fn has_constant_operand(&self) -> bool {
        self.work.constant.is_some()
    }

    /// That constant, read as signed, if it is an integer that fits.
    pub fn constant_operand(&self) -> Option<i64> {
        self.work.constant?.as_int()?.to_i64()
    }

    /// How often its block runs for each call of the function. This is an estimate, from branch
    /// weights where there are any, and else from the shape of the code.
    pub fn frequency(&self) -> f64 {
        let Prices { frequencies, dom, .. } = self.prices;
        frequencies.get_or_init(|| Frequencies::new(self.func, dom.loops(self.func))).per_call(self.block).into()
    }
}

#[derive(Clone, Copy)]
pub enum Kind {
    Op(Op),
    /// A `getelementptr` that adds only a constant, which a load or store can absorb.
    Offset,
    /// The way into a join, which a copy of the join saves.
    Jump,
}

impl Kind {
    fn name(self) -> &'static str {
        match self {
            Kind::Op(Op::Intrinsic(intrinsic)) => intrinsic.name(),
            Kind::Op(op) => op.name(),
            Kind::Offset => "offset",
            Kind::Jump => "jump",
        }
    }
}

/// What is priced, wherever it stands.
#[derive(Clone, Copy)]
pub struct Work<'a> {
    kind: Kind,
    ty: Type,
    constant: Option<&'a Constant>,
}

impl<'a> Work<'a> {
    /// An operation whose operands do not matter.
    pub fn plain(kind: Kind, ty: Type) -> Self {
        Work { kind, ty, constant: None }
    }

    /// `op` on `operands`, of which `describe` gives the type and any constant.
    pub fn new<T: Copy>(
        op: Op,
        ty: Type,
        operands: &[T],
        describe: impl Fn(T) -> (Type, Option<&'a Constant>),
    ) -> Self {
        let (Some(&first), Some(&last)) = (operands.first(), operands.last()) else {
            return Work::plain(Kind::Op(op), ty);
        };
        let ((first_type, first), (_, last)) = (describe(first), describe(last));
        match op {
            Op::Gep if operands[1..].iter().all(|&index| describe(index).1.is_some()) => Work::plain(Kind::Offset, ty),
            Op::Gep | Op::Phi | Op::Load | Op::Call => Work::plain(Kind::Op(op), ty),
            _ => {
                let is_test = matches!(op, Op::ICmp(_) | Op::FCmp(_)) || op.is_overflow_test();
                let constant = if op.commuted().is_some() { last.or(first) } else { last };
                Work { kind: Kind::Op(op), ty: if is_test { first_type } else { ty }, constant }
            }
        }
    }
}

/// A model, applied to one function. The function's edges must stay as they are meanwhile.
pub struct Prices<'a> {
    model: &'a dyn CostModel,
    dom: &'a DomTree,
    frequencies: OnceCell<Frequencies>,
}

impl<'a> Prices<'a> {
    pub fn new(model: &'a dyn CostModel, dom: &'a DomTree) -> Self {
        Prices { model, dom, frequencies: OnceCell::new() }
    }

    pub fn of(&self, func: &Function, block: Block, work: Work) -> u32 {
        self.model.cost(&Operation { work, func, block, prices: self }).min(MAX_COST)
    }

    /// `resolve` says what each operand is going to be.
    pub fn of_inst(&self, func: &Function, inst: Inst, resolve: impl Fn(Value) -> Value) -> u32 {
        let describe = |operand: Value| (func[operand].ty, func.as_constant(resolve(operand)));
        let work = Work::new(func[inst].op, func[inst].ty, func.operands(inst), describe);
        self.of(func, func.block_of(inst).expect("only an instruction in a block has a price"), work)
    }
}
