//! What is known at the end of one path: each phi has one input, and each test had one outcome.

use smallvec::SmallVec;

use crate::edit;
use crate::facts::members::{self, Member};
use crate::facts::outcomes::implied;
use crate::facts::{Facts, condition, null};
use crate::ir::*;
use crate::semantics;

/// How many branches back the path is followed.
const MAX_TESTS: usize = 3;
/// How deep conditions are taken apart.
const MAX_DEPTH: usize = 5;
/// The default of a larger `switch` teaches nothing, and is never proved.
const MAX_EXCLUDED_CASES: usize = 8;
/// Pointers are treated as integers of this width, of which only being zero is ever known.
const POINTER_BITS: u32 = 64;

pub struct Path<'a> {
    func: &'a Function,
    /// The last block first. Each is a successor of the next.
    blocks: SmallVec<[Block; 8]>,
    outcomes: SmallVec<[(Value, bool); 8]>,
    relations: SmallVec<[(Value, IntPred, Value); 8]>,
}

impl<'a> Path<'a> {
    /// Where the branch that ends `blocks[0]` goes, when it is reached through the other blocks.
    pub fn successor(func: &'a Function, blocks: &[Block]) -> Option<Block> {
        let end = func.terminator(blocks[0]);
        if !matches!(func[end].op, Op::Branch | Op::Switch) {
            return None;
        }
        let path = Path::new(func, blocks);
        let condition = path.resolve(func.operand(end, 0))?;
        if let Some(value) = func.as_int(condition) {
            return Some(edit::target_for(func, blocks[0], value));
        }
        let facts = path.facts(condition, MAX_DEPTH).filter(|facts| !facts.is_unknown())?;
        if let Some(value) = facts.as_constant() {
            return Some(edit::target_for(func, blocks[0], &value));
        }
        let is_excluded = |&case: &Value| func.as_int(case).is_some_and(|it| !facts.contains(&Facts::constant(it)));
        let (is_switch, cases) = (func[end].op == Op::Switch, &func.operands(end)[1..]);
        (is_switch && cases.len() <= MAX_EXCLUDED_CASES && cases.iter().all(is_excluded))
            .then(|| func.succs(blocks[0])[0])
    }

    fn new(func: &'a Function, blocks: &[Block]) -> Self {
        let mut path = Path { func, blocks: blocks.into(), outcomes: SmallVec::new(), relations: SmallVec::new() };
        let (mut at, mut tests) = (0, 0);
        while tests < MAX_TESTS {
            if at + 1 == path.blocks.len() {
                let pred = edit::only_pred(func, path.blocks[at]).filter(|pred| !path.blocks.contains(pred));
                let Some(pred) = pred.filter(|_| at < 4 * MAX_TESTS) else { break };
                path.blocks.push(pred);
            }
            at += 1;
            tests += usize::from(func.succs(path.blocks[at]).len() > 1);
        }
        (1..path.blocks.len()).for_each(|at| path.learn_edge(at));
        path
    }

    /// Whether the path computes `value` anew after it has left `blocks[at]`.
    fn is_later(&self, value: Value, at: usize) -> bool {
        self.func.block_of(value).is_some_and(|block| self.blocks[..at].contains(&block))
    }

    fn learn_edge(&mut self, at: usize) {
        let (func, to) = (self.func, self.blocks[at - 1]);
        let end = func.terminator(self.blocks[at]);
        match (func[end].op, func.operands(end), func.targets(end)) {
            _ if let Some((condition, truth)) = condition::on_edge(func, self.blocks[at], to) => {
                self.learn(condition, truth, at, MAX_DEPTH);
            }
            (Op::Switch, &[value, ref cases @ ..], &[default, ref targets @ ..]) => {
                let leading = |here| cases.iter().zip(targets).filter(move |&(_, &target)| (target == to) == here);
                if to == default && cases.len() <= MAX_EXCLUDED_CASES {
                    leading(false).for_each(|(&case, _)| self.relate(value, IntPred::Ne, case, at));
                } else if to != default && leading(true).nth(1).is_none() {
                    leading(true).for_each(|(&case, _)| self.relate(value, IntPred::Eq, case, at));
                }
            }
            _ => {}
        }
    }

    fn learn(&mut self, condition: Value, outcome: bool, at: usize, depth: usize) {
        let func = self.func;
        if depth == 0 || self.is_later(condition, at) {
            return;
        }
        self.outcomes.extend(self.resolve(condition).map(|condition| (condition, outcome)));
        if let Some((Op::ICmp(pred), a, b)) = condition::compare(func, condition, outcome) {
            self.relate(a, pred, b, at);
        }
        for (part, outcome) in condition::parts(func, condition, outcome) {
            self.learn(part, outcome, at, depth - 1);
        }
    }

    fn relate(&mut self, a: Value, pred: IntPred, b: Value, at: usize) {
        let current = |value| self.resolve(value).filter(|_| !self.is_later(value, at));
        if let (Some(a), Some(b)) = (current(a), current(b)) {
            self.relations.extend([(a, pred, b), (b, pred.swapped(), a)]);
        }
    }

    /// Follows the phis of the path. `None` if that leads to a value from an earlier trip round a
    /// loop, whose name now means something else.
    fn resolve(&self, mut value: Value) -> Option<Value> {
        for (at, edge) in self.blocks.windows(2).enumerate() {
            if self.func[value].op == Op::Phi && self.func.block_of(value) == Some(edge[0]) {
                value = self.func.incoming_from(value, edge[1]).filter(|&input| !self.is_later(input, at + 1))?;
            }
        }
        Some(value)
    }

    /// Resolves what `user` was computed from, unless the path has computed that anew since.
    fn read_by(&self, user: Value, operand: Value) -> Option<Value> {
        let at = self.blocks.iter().position(|&block| Some(block) == self.func.block_of(user));
        self.resolve(operand).filter(|_| !self.is_later(operand, at.unwrap_or(self.blocks.len())))
    }

    /// What a resolved integer or pointer is, unless it is poison.
    fn facts(&self, value: Value, depth: usize) -> Option<Facts> {
        let func = self.func;
        let width = if func[value].ty.is_ptr() { POINTER_BITS } else { func[value].ty.int_width()? };
        if let Some(int) = self.constant(value) {
            return Some(Facts::constant(&int));
        }
        if let Some(&(_, outcome)) = self.outcomes.iter().find(|known| known.0 == value) {
            return Some(Facts::constant(&Int::bool(outcome)));
        }
        let computed = depth.checked_sub(1).and_then(|depth| self.compute(value, width, depth));
        let mut facts = computed.unwrap_or(Facts::unknown(width));
        for &(_, pred, other) in self.relations.iter().filter(|relation| relation.0 == value) {
            if let Some(other) = self.constant(other).filter(|_| pred.is_equality() || func[value].ty.is_int()) {
                facts = facts.meet(Facts::satisfying(pred, Facts::constant(&other)));
            }
        }
        Some(facts)
    }

    fn constant(&self, value: Value) -> Option<Int> {
        match self.func.as_constant(value)? {
            Constant::Int(int) => Some(int.clone()),
            Constant::Zero if self.func[value].ty.is_ptr() => Some(Int::zero(POINTER_BITS)),
            _ => None,
        }
    }

    fn compute(&self, value: Value, width: u32, depth: usize) -> Option<Facts> {
        let func = self.func;
        let data = &func[value];
        let operand = |index| self.read_by(value, func.operand(value, index));
        match (data.op, &data.detail) {
            (Op::ExtractValue, Detail::Path(path)) => match members::of_value(func, operand(0)?, path) {
                Member::Inserted(field) => self.facts(self.read_by(operand(0)?, field)?, depth),
                Member::SameAsIn(base) => {
                    let whole = [(func[base].ty, func.as_constant(base)?)];
                    Some(Facts::constant(semantics::fold(&func.ctx, data.op, data.ty, &data.detail, &whole)?.as_int()?))
                }
            },
            _ if data.ty.is_ptr() => is_nonnull(func, value, depth).then(|| null::nonzero(width)),
            (Op::ICmp(pred), _) => {
                let (a, b) = (operand(0)?, operand(1)?);
                let mut same = self.relations.iter().filter(|relation| (relation.0, relation.2) == (a, b));
                let outcome = match same.find_map(|&(_, known, _)| implied(known, pred)) {
                    Some(outcome) => outcome,
                    None if func[a].ty.is_ptr() && !pred.is_equality() => return None,
                    None => Facts::compare(pred, self.facts(a, depth)?, self.facts(b, depth)?)?,
                };
                Some(Facts::constant(&Int::bool(outcome)))
            }
            (Op::Binary(_) | Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt) | Op::Select, _) => {
                let (mut operands, count) = ([Facts::unknown(0); 3], func.operands(value).len());
                for (index, facts) in operands[..count].iter_mut().enumerate() {
                    *facts = self.facts(operand(index)?, depth)?;
                }
                Some(Facts::transfer(data.op, data.flags, width, &operands[..count]))
            }
            _ => None,
        }
    }
}

/// Whether `pointer` is not null unless it is poison.
fn is_nonnull(func: &Function, pointer: Value, depth: usize) -> bool {
    let mut steps = std::iter::successors(Some(pointer), |&it| null::shared_with(func, it)).take(depth + 1);
    steps.any(|it| null::is_never(func, it) || null::is_promised_away(func, it))
}
