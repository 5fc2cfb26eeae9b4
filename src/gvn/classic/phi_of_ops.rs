//! Turns an operation on phis into a phi of operations, where each edge has its result already.
//!
//! ```llvm
//! %p = phi i32 [ 0, %a ], [ %wide, %b ]      ; %wide = zext i1 %c to i32
//! %t = icmp ne i32 %p, 0                     ; becomes phi i1 [ false, %a ], [ %c, %b ]
//! ```
//!
//! LLVM's NewGVN does this while it numbers. Here it follows the eliminator, because a numbering
//! speaks only of the values that exist. It adds no operation to any path.

use std::iter::successors;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;

use super::Classes;
use super::null::null_test;
use super::terms::Terms;
use crate::analysis::dom::DomTree;
use crate::edit;
use crate::facts::condition;
use crate::facts::loose::loose_values;
use crate::facts::outcomes::implied;
use crate::gvn::Class;
use crate::ir::{Block, Constant, Function, Inst, Int, Op, Value, ValueData};
use crate::stats::Log;

/// A join of more edges is left alone.
const MAX_EDGES: usize = 64;
/// How far beneath an operand the simplifier sees.
const DEPTH: u32 = 3;
/// How many blocks above an edge, values beneath its operands, and users of them are searched.
const SEARCHED: usize = 12;

type Values = SmallVec<[Value; 4]>;

struct Translator<'a> {
    func: &'a mut Function,
    dom: &'a DomTree,
    terms: Terms,
    /// Worked out on first use.
    classes: Classes,
    loose: EntitySet<Value>,
}

pub fn run(func: &mut Function, dom: &DomTree, log: &mut Log) {
    if dom.preorder().iter().all(|&block| func.phis(block).next().is_none()) {
        return;
    }
    let insts: Vec<Inst> = dom.preorder().iter().flat_map(|&block| func.insts(block)).collect();
    let mut translator =
        Translator { terms: Terms::empty(func), classes: Classes::new(), loose: loose_values(func), func, dom };
    let mut replaced = Vec::new();
    for inst in insts {
        if let Some(phi) = translator.phi_for(inst) {
            log.remark(format_args!("{} becomes a phi", translator.func.show(inst)));
            translator.func.replace_uses(inst, phi);
            replaced.push(inst);
        }
    }
    log.add("phis-of-operations", replaced.len());
    log.add("instructions-deleted", replaced.into_iter().map(|inst| edit::delete_if_dead(func, inst)).sum());
}

impl Translator<'_> {
    fn phi_for(&mut self, inst: Inst) -> Option<Value> {
        let join = self.join_of(inst)?;
        let first = self.func.phis(join).next()?;
        let preds = self.func.targets(first).to_vec();
        let inputs: Values = preds.iter().map(|&pred| self.on_edge(inst, pred, join)).collect::<Option<_>>()?;
        if self.func[inputs[0]].op == Op::Const && inputs.iter().all(|&input| input == inputs[0]) {
            return Some(inputs[0]);
        }
        let mut data = ValueData::new(Op::Phi, self.func[inst].ty);
        data.name = std::mem::take(&mut self.func[inst].name);
        self.func[inst].name = data.name.for_copy();
        let phi = self.func.create(data, &inputs, &preds);
        self.func.prepend(join, phi);
        Some(phi)
    }

    /// The block whose phis `inst` reads, if its other operands come from above that block.
    fn join_of(&self, inst: Inst) -> Option<Block> {
        let (func, dom) = (&*self.func, self.dom);
        if !func[inst].op.is_pure() || !func[inst].ty.is_int() || !func.may_merge(inst) {
            return None;
        }
        let placed = || func.operands(inst).iter().filter_map(|&it| Some((func[it].op, func.block_of(it)?)));
        let join = placed().map(|(_, block)| block).max_by_key(|&block| dom.depth(block))?;
        (func.preds(join).len() <= MAX_EDGES && placed().all(|(op, block)| block != join || op == Op::Phi))
            .then_some(join)
    }

    /// A value at the end of `pred` that may stand in for `inst` when control comes from there.
    fn on_edge(&mut self, inst: Inst, pred: Block, join: Block) -> Option<Value> {
        let (op, ty) = (self.func[inst].op, self.func[inst].ty);
        let mut operands = Values::from_slice(self.func.operands(inst));
        for (index, operand) in operands.iter_mut().enumerate() {
            if self.func.block_of(*operand) == Some(join) {
                *operand = self.func.incoming_from(*operand, pred)?;
            }
            let operand_ty = self.func[*operand].ty;
            match self.func.as_constant(*operand) {
                Some(Constant::Poison) if op.passes_poison(index) => return Some(self.func.poison(ty)),
                Some(Constant::Undef) => *operand = self.func.constant(operand_ty, Constant::zero(operand_ty)),
                _ if !self.dom.is_reachable(pred) => return Some(self.func.poison(ty)),
                _ => {}
            }
        }
        if let (Op::Select, Some(condition)) = (op, self.func.as_int(operands[0])) {
            return Some(operands[1 + usize::from(condition.is_zero())]);
        }
        if let Some(answer) = null_test(self.func, self.dom, op, &operands, self.func.terminator(pred)) {
            return Some(self.func.int(Int::bool(answer)));
        }
        let classes = operands.iter().map(|&operand| self.class(operand, DEPTH)).collect();
        let operator = self.terms.operator(&self.func[inst]);
        let class = self.terms.apply(operator, classes).class;
        match self.terms.int(class).cloned().or_else(|| self.decided(class, pred, join).map(Int::bool)) {
            Some(int) => Some(self.func.int(int)),
            None => self.candidates(inst, &operands, pred).into_iter().find(|&it| self.class(it, DEPTH) == class),
        }
    }

    fn class(&mut self, value: Value, depth: u32) -> Class {
        if let Some(class) = self.classes[value].expand() {
            return class;
        }
        let class = if let Some(constant) = self.func.as_constant(value) {
            self.terms.of_constant(self.func[value].ty, constant.clone())
        } else if self.func[value].op.is_pure() && depth > 0 {
            let operands = Values::from_slice(self.func.operands(value));
            let classes = operands.into_iter().map(|operand| self.class(operand, depth - 1)).collect();
            let operator = self.terms.operator(&self.func[value]);
            self.terms.apply(operator, classes).class
        } else {
            self.terms.leaf(self.func, value)
        };
        self.classes[value] = class.into();
        class
    }

    /// What the branches that lead to this edge say of a condition.
    fn decided(&mut self, asked: Class, pred: Block, join: Block) -> Option<bool> {
        let dom = self.dom;
        let above = successors(Some(pred), |&block| dom.idom(block)).take(SEARCHED);
        let above = above.filter_map(|to| Some((dom.idom(to)?, to)));
        [(pred, join)].into_iter().chain(above).enumerate().find_map(|(steps, (from, to))| {
            let is_guard = steps == 0 || self.func.preds(to) == [from];
            let (condition, truth) = condition::on_edge(self.func, from, to)?;
            if !is_guard || self.loose.contains(condition) {
                return None;
            }
            let known = self.class(condition, DEPTH);
            if known == asked {
                return Some(truth);
            }
            let (known, asked) = (self.terms.as_application(known)?, self.terms.as_application(asked)?);
            let (Op::ICmp(pred), Op::ICmp(question)) = (known.0.op, asked.0.op) else { return None };
            implied(if truth { pred } else { pred.negated() }, question).filter(|_| known.1 == asked.1)
        })
    }

    /// Values at hand in `pred` that are poison only if `inst` on these operands would be.
    fn candidates(&self, inst: Inst, operands: &[Value], pred: Block) -> Vec<Value> {
        let func = &*self.func;
        let poisoning = |op: Op, operands: &[Value]| -> Values {
            operands.iter().enumerate().filter(|&(at, _)| op.passes_poison(at)).map(|(_, &it)| it).collect()
        };
        let mut found = poisoning(func[inst].op, operands).into_vec();
        for next in 0..SEARCHED {
            let Some(&value) = found.get(next) else { break };
            found.extend(poisoning(func[value].op, func.operands(value)));
        }
        let is_twin = |&twin: &Inst| {
            (func[twin].op, func.operands(twin)) == (func[inst].op, operands)
                && func[inst].flags.contains(func[twin].flags)
                && func[twin].detail == func[inst].detail
                && !func[twin].metadata.iter().any(|attached| attached.kind.may_poison())
                && func.block_of(twin).is_some_and(|block| self.dom.dominates(block, pred))
        };
        let variables = operands.iter().filter(|&&operand| func[operand].op != Op::Const);
        let twins = variables.flat_map(|&operand| func.users(operand).take(SEARCHED));
        found.extend(twins.filter(|&twin| twin != inst && func.is_used(twin)).filter(is_twin));
        found
    }
}
