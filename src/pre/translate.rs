//! Phi translation: what an expression on entry to a join is at the end of a predecessor.
//!
//! The operands of an operation must be there on entry, so nothing moves just to let its user move.
//! A load may take its address arithmetic along, as that costs a machine next to nothing. Where an
//! edge lacks a part of that address, a *draft* spells it out: an instruction that is in no block.

use smallvec::SmallVec;

use super::expr::{Drops, Expr, promises_no_more};
use super::flow::Point;
use super::numbers::Found;
use super::values::Values;
use crate::gvn::Class;
use crate::ir::{Block, Function, Inst, Op, Value};
use crate::scalar::addresses;

/// How many levels of address arithmetic a load takes along.
const ADDRESS_DEPTH: u32 = 4;

/// One edge into a join.
#[derive(Clone, Copy)]
pub struct Edge {
    pub pred: Block,
    pub join: Block,
    /// Whether this is the join whose phi will replace the instruction.
    pub is_first: bool,
}

/// What an expression is on entry to a join.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum OnEntry {
    /// The same on all edges.
    Fixed,
    /// It reads a phi of the join.
    Varies,
    /// An operand is computed only later.
    Unknown,
}

pub enum Translated {
    Expr(Expr),
    Constant(Value),
}

pub fn on_entry(values: &Values, expr: &Expr, join: Block) -> OnEntry {
    let depth = if expr.is_load(values.func) { ADDRESS_DEPTH } else { 0 };
    operands_on_entry(values, &expr.operands, join, depth)
}

fn operands_on_entry(values: &Values, operands: &[Value], join: Block, depth: u32) -> OnEntry {
    let func = &*values.func;
    let one = |&operand: &Value| match func[operand].op {
        _ if is_above(values, operand, join) => OnEntry::Fixed,
        Op::Phi if func.block_of(operand) == Some(join) => OnEntry::Varies,
        Op::Phi => OnEntry::Unknown,
        _ if depth > 0 && func.is_speculatable(operand) => {
            operands_on_entry(values, func.operands(operand), join, depth - 1)
        }
        _ => OnEntry::Unknown,
    };
    operands.iter().map(one).max().unwrap_or(OnEntry::Fixed)
}

fn is_above(values: &Values, value: Value, join: Block) -> bool {
    match values.func.block_of(value) {
        Some(home) => values.flow.dom.strictly_dominates(home, join),
        None => !is_draft(values.func, value),
    }
}

pub fn is_draft(func: &Function, value: Value) -> bool {
    func[value].is_inst() && func.block_of(value).is_none()
}

/// Owns the drafts that it makes.
#[derive(Default)]
pub struct Translator {
    drafts: Vec<Inst>,
}

impl Translator {
    /// `expr` must not be [unknown](OnEntry::Unknown) on entry to the join.
    pub fn translate(&mut self, values: &mut Values, expr: &Expr, edge: Edge) -> Translated {
        let mut there = expr.clone();
        for operand in &mut there.operands {
            *operand = self.translate_operand(values, *operand, edge, &mut there.adds_work);
        }
        if values.flow.dom.order.is_back_edge(edge.pred, edge.join) {
            there.tags = there.tags.without_scopes();
        }
        if there.operands == expr.operands {
            Translated::Expr(there)
        } else if expr.is_load(values.func) {
            let cell = values.cell(there.operands[0], values.func[expr.inst].ty);
            Translated::Expr(Expr { class: Some(cell), ..there })
        } else {
            look_up(values, there)
        }
    }

    /// Sets `adds_work` if it makes a draft whose original would have to stay as well.
    fn translate_operand(&mut self, values: &mut Values, value: Value, edge: Edge, adds_work: &mut bool) -> Value {
        if is_above(values, value, edge.join) {
            return value;
        }
        if values.func[value].op == Op::Phi {
            return values.func.incoming_from(value, edge.pred).expect("a phi has an entry for each edge");
        }
        let (mut operands, mut operands_add_work) = (SmallVec::<[Value; 4]>::from(values.func.operands(value)), false);
        for operand in &mut operands {
            *operand = self.translate_operand(values, *operand, edge, &mut operands_add_work);
        }
        let part = Expr { inst: value, operands, class: None, tags: Default::default(), adds_work: false };
        let part = match look_up(values, part) {
            Translated::Expr(part) => part,
            Translated::Constant(constant) => return constant,
        };
        // Nothing may be weakened while the search only plans.
        if let Some(leader) = values.leader(&part, Point::end(edge.pred), Default::default())
            && (leader.drops == Drops::Nothing
                || (leader.drops == Drops::Surplus && promises_no_more(values.func, leader.value, value)))
        {
            return leader.value;
        }
        let func = &mut *values.func;
        let draft = func.create(func[value].copy(), &part.operands, &[]);
        self.drafts.push(draft);
        values.numbers.number(func, draft);
        if is_draft(func, part.operands[0]) && addresses::absorb_base(func, draft) {
            operands_add_work = func.operands(draft).iter().any(|&operand| is_draft(func, operand));
        }
        let original_goes = is_draft(func, value) || (edge.is_first && func.has_one_use(value));
        *adds_work |= operands_add_work || !original_goes;
        draft
    }

    pub fn discard_drafts(&mut self, func: &mut Function) {
        while let Some(draft) = self.drafts.pop() {
            func.remove(draft);
        }
    }
}

/// Finds the class of an operation on new operands, or folds it.
fn look_up(values: &mut Values, expr: Expr) -> Translated {
    let class: Option<Class> = match values.numbers.find(values.func, expr.inst, &expr.operands) {
        Found::Constant(constant) => {
            return Translated::Constant(values.func.constant(values.func[expr.inst].ty, constant));
        }
        Found::Class(class) => Some(class),
        Found::Nothing => None,
    };
    Translated::Expr(Expr { class, ..expr })
}
