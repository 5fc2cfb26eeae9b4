//! Phi translation: what an expression on entry to a join is at the end of a predecessor.
//!
//! The operands of an operation must be there on entry, so nothing moves just to let its user move.
//! A load may take its address arithmetic along, as that costs a machine next to nothing.

use smallvec::SmallVec;

use super::flow::Point;
use super::numbers::Found;
use super::values::{Expr, Fit};
use super::{Motion, addresses};
use crate::gvn::Class;
use crate::ir::{Block, Inst, Op, Value};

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

impl Motion<'_> {
    /// Whether `expr` reads a phi of `join`; `None` if it cannot be computed on entry to `join`.
    pub(super) fn varies(&self, expr: &Expr, join: Block) -> Option<bool> {
        self.any_varies(&expr.operands, join, if self.func[expr.shape].op == Op::Load { ADDRESS_DEPTH } else { 0 })
    }

    fn any_varies(&self, values: &[Value], join: Block, depth: u32) -> Option<bool> {
        values.iter().try_fold(false, |varies, &value| match self.func[value].op {
            _ if self.is_above(value, join) => Some(varies),
            Op::Phi => (self.func.block_of(value) == Some(join)).then_some(true),
            _ if depth > 0 && self.func.is_speculatable(value) => {
                Some(varies | self.any_varies(self.func.operands(value), join, depth - 1)?)
            }
            _ => None,
        })
    }

    fn is_above(&self, value: Value, join: Block) -> bool {
        let home = self.func.block_of(value);
        home.map_or(!self.func[value].is_inst(), |home| self.flow.dom.strictly_dominates(home, join))
    }

    pub(super) fn is_draft(&self, value: Value) -> bool {
        self.func[value].is_inst() && self.func.block_of(value).is_none()
    }

    /// `Err` is the constant that it folds to. [`Self::varies`] must have an answer for `expr`.
    pub(super) fn translate(&mut self, expr: &Expr, edge: Edge) -> Result<Expr, Value> {
        let mut there = expr.clone();
        for operand in &mut there.operands {
            *operand = self.translate_operand(*operand, edge, &mut there.adds_work);
        }
        if self.flow.dom.order.is_back_edge(edge.pred, edge.join) {
            there.tags = there.tags.without_scopes();
        }
        if there.operands != expr.operands {
            there.class = match self.func[expr.shape].op {
                Op::Load => Some(self.cell(there.operands[0], self.func[expr.shape].ty)),
                _ => self.class_of(expr.shape, &there.operands)?,
            };
        }
        Ok(there)
    }

    fn class_of(&mut self, shape: Inst, operands: &[Value]) -> Result<Option<Class>, Value> {
        match self.numbers.find(self.func, shape, operands) {
            Found::Constant(constant) => Err(self.func.constant(self.func[shape].ty, constant)),
            Found::Class(class) => Ok(Some(class)),
            Found::Nothing => Ok(None),
        }
    }

    fn translate_operand(&mut self, value: Value, edge: Edge, adds_work: &mut bool) -> Value {
        if self.is_above(value, edge.join) {
            return value;
        } else if self.func[value].op == Op::Phi {
            return self.func.incoming_from(value, edge.pred).expect("a phi has an entry for each edge");
        }
        let (mut operands, mut beneath) = (SmallVec::<[Value; 4]>::from(self.func.operands(value)), false);
        for operand in &mut operands {
            *operand = self.translate_operand(*operand, edge, &mut beneath);
        }
        let class = match self.class_of(value, &operands) {
            Ok(class) => class,
            Err(constant) => return constant,
        };
        let part = Expr { shape: value, operands, class, tags: Default::default(), adds_work: false };
        if let Some((leader, fit)) = self.leader(&part, Point::end(edge.pred), Default::default())
            && (fit == Fit::Nothing || fit == Fit::Surplus && self.promises_no_more(leader, value))
        {
            return leader;
        }
        let draft = self.func.create(self.func[value].copy(), &part.operands, &[]);
        self.drafts.push(draft);
        self.numbers.number(self.func, draft);
        if self.is_draft(part.operands[0]) && addresses::absorb_base(self.func, draft) {
            beneath = self.func.operands(draft).iter().any(|&operand| self.is_draft(operand));
        }
        *adds_work |= beneath || !(self.is_draft(value) || edge.is_first && self.func.has_one_use(value));
        draft
    }

    pub(super) fn discard_drafts(&mut self) {
        while let Some(draft) = self.drafts.pop() {
            self.func.remove(draft);
        }
    }
}
