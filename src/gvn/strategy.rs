//! Strategies that are written on the public API, and the check of their answers.
//!
//! Nothing here can tell whether an answer is true; the fuzzer does that. An answer that could not
//! be true, or could make the IR invalid, is refused.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap, packed_option::PackedOption};
use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Class;
use crate::Error;
use crate::analysis::dom::DomTree;
use crate::ir::{self, Attr, Constant, Detail, Int, Op, Type};
use crate::stats::Log;
use crate::view::{Block, Dominators, Function, Value};

/// A way to find equal values. [`Registry::strategy`](crate::Registry::strategy) gives it a name.
///
/// It only reads the function. The eliminator that all strategies share then replaces each value by
/// an equal one that dominates it, drops flags where it must, and deletes what is unused.
///
/// ```
/// use eggvn::view::{Dominators, Function};
/// use eggvn::{Error, Log, Numbering, Pipeline, Registry, Strategy};
///
/// /// Knows only that `x - x` is 0.
/// struct Differences;
///
/// impl Strategy for Differences {
///     fn number<'f>(&self, func: Function<'f>, _: Dominators<'f>, log: &mut Log) -> Result<Numbering<'f>, Error> {
///         let mut numbering = Numbering::new(func);
///         for inst in func.blocks().flat_map(|block| block.instructions()) {
///             let is_scalar_sub = inst.opcode() == "sub" && inst.ty().integer_width().is_some();
///             if is_scalar_sub && inst.operands().next() == inst.operands().last() {
///                 numbering.set_integer(inst, 0);
///                 log.count("zeros");
///             }
///         }
///         Ok(numbering)
///     }
/// }
///
/// let registry = Registry::builtin().strategy("differences", |_| Ok(Differences))?;
/// let mut module = eggvn::read("f.ll", "define i8 @f(i8 %x) {\n %y = sub i8 %x, %x\n ret i8 %y\n}")?;
/// let report = Pipeline::parse_with("differences", &registry)?.run(&mut module)?;
/// assert!(eggvn::write(&module).contains("ret i8 0"));
/// assert_eq!(report.counters()["differences.zeros"], 1);
/// # Ok::<(), Error>(())
/// ```
pub trait Strategy: Send + Sync {
    /// Says which values of `func` are equal. It is called for several functions at once, on
    /// several threads. An error ends the run.
    fn number<'f>(&self, func: Function<'f>, dominators: Dominators<'f>, log: &mut Log)
    -> Result<Numbering<'f>, Error>;
}

/// A partition of one function's values: what a [`Strategy`] answers.
///
/// Two values are *equal* if they have the same bits wherever both are defined, in every run of
/// the function *with all its flags dropped*. So no equality may rest on an `nsw`, or on the branch
/// above only one of the two. Equal pointers must also point into the same object, and equal loads
/// or calls must see the same memory. Poison is otherwise the eliminator's business.
#[derive(Clone)]
pub struct Numbering<'f> {
    func: &'f ir::Function,
    /// A union-find forest.
    parents: SecondaryMap<ir::Value, PackedOption<ir::Value>>,
    /// For a root, how many other values its tree has.
    sizes: SecondaryMap<ir::Value, u32>,
    integers: Vec<(ir::Value, i128)>,
    dead_edges: Vec<(ir::Block, ir::Block)>,
}

impl<'f> Numbering<'f> {
    /// Each value is alone in its class, and each edge may be taken.
    pub fn new(func: Function<'f>) -> Self {
        let (parents, sizes, integers, dead_edges) = Default::default();
        Numbering { func: func.0, parents, sizes, integers, dead_edges }
    }

    /// Joins the classes of two equal values. Either may be a constant.
    pub fn merge(&mut self, a: Value<'f>, b: Value<'f>) {
        let (a, b) = (self.root(a.id), self.root(b.id));
        if a != b {
            let (larger, smaller) = if self.sizes[a] >= self.sizes[b] { (a, b) } else { (b, a) };
            self.parents[smaller] = larger.into();
            self.sizes[larger] += self.sizes[smaller] + 1;
        }
    }

    /// The member that stands for the class of `value`, until the next merge.
    pub fn find(&self, value: Value<'f>) -> Value<'f> {
        Value { id: self.root(value.id), ..value }
    }

    /// States that `value` is this integer, which is truncated or sign-extended to its width.
    pub fn set_integer(&mut self, value: Value<'f>, integer: i128) {
        self.integers.push((value.id, integer));
    }

    /// States that control never passes from one block to this successor.
    pub fn set_never_taken(&mut self, from: Block<'f>, to: Block<'f>) {
        self.dead_edges.push((from.id, to.id));
    }

    fn root(&self, mut value: ir::Value) -> ir::Value {
        while let Some(parent) = self.parents[value].expand() {
            value = parent;
        }
        value
    }
}

/// Asks `strategy` about `func`, and puts its answer in the form that the eliminator reads.
pub fn ask(
    strategy: &dyn Strategy,
    func: &ir::Function,
    dom: &DomTree,
    log: &mut Log,
) -> Result<super::Numbering, Error> {
    let answer = strategy.number(Function(func), Dominators { func: Function(func), tree: dom }, log)?;
    if !std::ptr::eq(answer.func, func) {
        return Err(Error::new("the numbering is of another function"));
    }
    let mut numbering = super::Numbering::default();
    (numbering.live_blocks, numbering.dead_edges) = answer.live_code()?;
    let values = values_in_order(func, dom, &numbering.live_blocks);
    let constants = answer.constants(&values)?;

    let (mut firsts, mut classes_of_constants) = (Vec::new(), FxHashMap::default());
    let mut classes_of_roots = SecondaryMap::<ir::Value, PackedOption<Class>>::new();
    for value in values {
        let root = answer.root(value);
        let mut new_class = || {
            firsts.push(value);
            Class::new(firsts.len() - 1)
        };
        let class = if stays_alone(func, value) {
            new_class()
        } else if let Some(class) = classes_of_roots[root].expand() {
            class
        } else {
            let class = match constants.get(&root) {
                Some(constant) => *classes_of_constants.entry(constant.clone()).or_insert_with(new_class),
                None => new_class(),
            };
            classes_of_roots[root] = class.into();
            class
        };
        check_member(func, value, firsts[class.index()], constants.get(&root))?;
        numbering.classes[value] = class.into();
    }
    numbering.constants = classes_of_constants.into_iter().map(|(constant, class)| (class, constant)).collect();
    Ok(numbering)
}

type Edges = FxHashSet<(ir::Block, ir::Block)>;

impl Numbering<'_> {
    /// The blocks that the remaining edges reach, and the dead edges out of them.
    fn live_code(&self) -> Result<(EntitySet<ir::Block>, Edges), Error> {
        let func = self.func;
        let mut dead: Edges = self.dead_edges.iter().copied().collect();
        let (mut live, mut waiting) = (EntitySet::new(), vec![func.entry()]);
        live.insert(func.entry());
        while let Some(block) = waiting.pop() {
            let mut taken = func.succs(block).iter().filter(|&&to| !dead.contains(&(block, to))).peekable();
            if taken.peek().is_none() && !func.succs(block).is_empty() {
                return Err(Error::new(format_args!("{} is left with no way out", func.show_block(block))));
            }
            waiting.extend(taken.filter(|&&to| live.insert(to)));
        }
        if let Some(&(from, to)) = self.dead_edges.iter().find(|(from, to)| !func.succs(*from).contains(to)) {
            let (from, to) = (func.show_block(from), func.show_block(to));
            return Err(Error::new(format_args!("there is no edge from {from} to {to}")));
        }
        dead.retain(|&(from, _)| live.contains(from));
        Ok((live, dead))
    }

    /// The constant of each class that has one, by its root.
    fn constants(&self, values: &[ir::Value]) -> Result<FxHashMap<ir::Value, (Type, Constant)>, Error> {
        let func = self.func;
        let mut stated = Vec::new();
        for &value in values {
            stated.extend(func.as_constant(value).filter(|it| may_stand_in(func, it)).map(|it| (value, it.clone())));
        }
        for &(value, integer) in &self.integers {
            let Some(width) = func[value].ty.int_width() else {
                return Err(Error::new(format_args!("{} is no integer", func.show(value))));
            };
            stated.push((value, Constant::Int(Int::from_signed(width, &BigInt::from(integer)))));
        }
        let mut constants = FxHashMap::default();
        for (value, constant) in stated {
            let constant = (func[value].ty, constant);
            let first = constants.entry(self.root(value)).or_insert_with(|| constant.clone());
            if *first != constant {
                let [a, b] = [first, &constant].map(|(ty, it)| crate::text::constant_text(&func.ctx, *ty, it));
                return Err(Error::new(format_args!("one class holds two constants, {a} and {b}")));
            }
        }
        Ok(constants)
    }
}

/// Arguments, then the constants that reachable code reads, then results down the dominator tree.
fn values_in_order(func: &ir::Function, dom: &DomTree, live: &EntitySet<ir::Block>) -> Vec<ir::Value> {
    let insts = || dom.preorder().iter().flat_map(|&block| func.insts(block));
    let mut seen = EntitySet::new();
    let operands = insts().flat_map(|inst| func.operands(inst).iter().copied());
    let constants = operands.filter(|&operand| func[operand].op == Op::Const && seen.insert(operand));
    let runs = |inst| func.block_of(inst).is_some_and(|block| live.contains(block));
    let results = insts().filter(|&inst| func[inst].ty != Type::Void && runs(inst));
    func.args.iter().copied().chain(constants).chain(results).collect()
}

/// Whether `value` keeps a class to itself, whatever it was merged with.
fn stays_alone(func: &ir::Function, value: ir::Value) -> bool {
    // A `swifterror` slot may only be loaded, stored to and passed on.
    let is_error_slot = match &func[value].detail {
        Detail::Alloca(alloca) => alloca.keywords.contains("swifterror"),
        _ => func.arg_attrs(value).is_some_and(|attrs| attrs.has(Attr::SWIFTERROR)),
    };
    is_error_slot || func.as_constant(value).is_some_and(|constant| !may_stand_in(func, constant))
}

/// `undef` and poison equal nothing. Inline assembly, metadata and intrinsics are valid only where they stand.
fn may_stand_in(func: &ir::Function, constant: &Constant) -> bool {
    !constant.any(&|part| match part {
        Constant::Undef | Constant::Poison | Constant::Opaque(_) => true,
        &Constant::Global(global) => func.ctx.globals[global].is_intrinsic(),
        _ => false,
    })
}

/// Refuses `value` as a member of the class whose first member is `first`.
fn check_member(
    func: &ir::Function,
    value: ir::Value,
    first: ir::Value,
    constant: Option<&(Type, Constant)>,
) -> Result<(), Error> {
    let (data, name) = (&func[value], func.show(value));
    if data.ty != func[first].ty {
        return Err(Error::new(format_args!("{} and {name} differ in type", func.show(first))));
    }
    if data.op != Op::Const && constant.is_some_and(|(ty, _)| *ty != data.ty) {
        return Err(Error::new(format_args!("{name} and its constant differ in type")));
    }
    if (data.op == Op::Alloca || data.op.is_pad()) && (value != first || constant.is_some()) {
        return Err(Error::new(format_args!("the {} {name} equals nothing that comes before it", data.op.name())));
    }
    Ok(())
}
