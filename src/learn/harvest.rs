//! Cuts the small terms out of programs, and counts them.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::expr::Expr;
use crate::ir::{Function, Op, Value};

/// The operations in a term that is cut out.
const MAX_SIZE: usize = 4;

/// The terms of some programs.
#[derive(Default)]
pub struct Harvest {
    /// How often each occurs.
    pub terms: IndexMap<Expr, usize>,
    /// The functions, by number, in which a term with each skeleton occurs.
    pub homes: FxHashMap<String, BTreeSet<usize>>,
}

impl Harvest {
    pub fn add(&mut self, number: usize, func: &Function) {
        for inst in func.all_insts().filter(|&inst| is_modelled(func, inst)) {
            for inside in cuts(func, inst) {
                let term = read(func, inst, &|value| inside.contains(&value), &mut Vec::new());
                // Unreachable code may refer to itself.
                let Some(term) = term.filter(|term| !term.inputs().is_empty()) else { continue };
                self.homes.entry(term.skeleton()).or_default().insert(number);
                *self.terms.entry(term).or_default() += 1;
            }
        }
    }
}

/// Whether it is an operation from integers to an integer.
fn is_modelled(func: &Function, value: Value) -> bool {
    let is_known = match func[value].op {
        Op::Intrinsic(intrinsic) => !intrinsic.is_three_way_compare(),
        op => matches!(op, Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::Select),
    };
    let is_plain = |&value: &Value| {
        matches!(func[value].ty.int_width(), Some(..=128))
            && (func[value].op != Op::Const || func.as_int(value).is_some())
    };
    is_known && is_plain(&value) && func.operands(value).iter().all(is_plain)
}

/// Each small set of instructions that hangs together beneath `root`.
fn cuts(func: &Function, root: Value) -> Vec<BTreeSet<Value>> {
    let mut cuts = vec![BTreeSet::from([root])];
    let mut next = 0;
    while let Some(cut) = cuts.get(next).filter(|cut| cut.len() < MAX_SIZE).cloned() {
        next += 1;
        for &operand in cut.iter().flat_map(|&inst| func.operands(inst)).filter(|&&it| is_modelled(func, it)) {
            let larger = cut.iter().copied().chain([operand]).collect();
            if !cuts.contains(&larger) {
                cuts.push(larger);
            }
        }
    }
    cuts
}

/// The term for `value`. All that is not `inside` it is an input, numbered by its place in `inputs`.
fn read(func: &Function, value: Value, inside: &dyn Fn(Value) -> bool, inputs: &mut Vec<Value>) -> Option<Expr> {
    read_within(func, value, inside, inputs, 2 * MAX_SIZE)
}

fn read_within(
    func: &Function,
    value: Value,
    inside: &dyn Fn(Value) -> bool,
    inputs: &mut Vec<Value>,
    depth: usize,
) -> Option<Expr> {
    let (data, width) = (&func[value], func[value].ty.int_width()?);
    if let Some(int) = func.as_int(value) {
        return Some(Expr::Constant(int.clone()));
    }
    if !inside(value) {
        if !inputs.contains(&value) {
            inputs.push(value);
        }
        return Some(Expr::Input(inputs.iter().position(|&input| input == value)?, width));
    }
    let depth = depth.checked_sub(1).filter(|_| is_modelled(func, value))?;
    let operands = func.operands(value).iter().map(|&operand| read_within(func, operand, inside, inputs, depth));
    Some(Expr::Op { op: data.op, flags: data.flags, width, operands: operands.collect::<Option<_>>()? })
}

/// What a function without branches returns, in terms of its arguments.
pub fn result(func: &Function) -> Option<Expr> {
    let exit = func.terminator(func.entry());
    let (Op::Ret, &[returned]) = (func[exit].op, func.operands(exit)) else { return None };
    read(func, returned, &|value| func[value].op != Op::Arg, &mut func.args.to_vec())
}
