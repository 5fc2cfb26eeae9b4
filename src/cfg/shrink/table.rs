//! A `switch` that only looks up values which are linear in its case, as the tag of an enum often is.

use smallvec::SmallVec;

use super::Shrinker;
use super::branch::is_doomed;
use crate::edit;
use crate::ir::*;

impl Shrinker<'_> {
    /// Computes the values in place of the `switch` that ends `block`.
    pub(super) fn compute_switch(&mut self, block: Block) {
        let Some(table) = Table::of(self.func, block).filter(|_| !self.is_crowded(block)) else { return };
        if table.join.is_some_and(|join| self.is_crowded(join)) {
            return;
        }
        let (func, Arm { target, from, .. }) = (&mut *self.func, &table.arms[0]);
        let readers: Vec<Inst> = match table.join {
            Some(join) => func.phis(join).collect(),
            None => vec![func.terminator(*from)],
        };
        let varying = readers.into_iter().filter(|&reader| table.varies(func, reader));
        let Some(lines) = varying.map(|reader| Some((reader, table.line(func, reader)?))).collect::<Option<Vec<_>>>()
        else {
            return;
        };
        for (reader, line) in lines {
            let value = table.write(func, func.terminator(block), reader, line);
            for index in 0..func.operands(reader).len() {
                if func[reader].op == Op::Ret || func.targets(reader)[index] == *from {
                    func.set_operand(reader, index, value);
                }
            }
        }
        self.end_with(block, Some(*target));
        self.changed.insert(block);
        self.log.count("computed-switches");
    }
}

/// What a phi, or else a `ret` like this one, gets on the way through `from`.
fn input(func: &Function, reader: Inst, from: Block) -> Option<Value> {
    match func[reader].op {
        Op::Phi => func.incoming_from(reader, from),
        _ => func.operands(func.terminator(from)).first().copied(),
    }
}

/// A `switch` from which every way that can be taken leads straight to one block, or returns.
struct Table {
    tag: Value,
    join: Option<Block>,
    /// In the signed order of their cases.
    arms: Vec<Arm>,
    /// The block from which the default enters `join`, unless it cannot be taken.
    default: Option<Block>,
}

struct Arm {
    case: Int,
    target: Block,
    /// The block from which it enters the join, or which returns.
    from: Block,
}

/// `scale * extend(tag) + offset`
struct Line {
    extend: CastOp,
    scale: Int,
    offset: Int,
}

impl Table {
    fn of(func: &Function, block: Block) -> Option<Table> {
        let switch = func.terminator(block);
        let (Op::Switch, [tag, cases @ ..], [default, targets @ ..]) =
            (func[switch].op, func.operands(switch), func.targets(switch))
        else {
            return None;
        };
        let mut join = None;
        let mut way = |target: Block| {
            let is_empty = edit::only_pred(func, target).is_some() && func.insts(target).nth(1).is_none();
            let (from, to) = match func[func.terminator(target)].op {
                Op::Ret if is_empty => (target, None),
                Op::Jump if is_empty => (target, edit::jump_target(func, target)),
                _ => (block, Some(target)),
            };
            (*join.get_or_insert(to) == to).then_some(from)
        };
        let possible = cases.iter().zip(targets).filter(|&(_, &target)| !is_doomed(func, target));
        let arms =
            possible.map(|(&case, &target)| Some(Arm { case: func.as_int(case)?.clone(), target, from: way(target)? }));
        let mut arms: Vec<Arm> = arms.collect::<Option<_>>()?;
        arms.sort_by(|a, b| a.case.cmp_signed(&b.case));
        let default = if is_doomed(func, *default) { None } else { Some(way(*default)?) };
        // One compare has to tell the cases from the default.
        let is_dense = arms.windows(2).all(|pair| pair[1].case.sub(&pair[0].case).is_one());
        let has_every_case = func[*tag].ty.int_width()? <= arms.len().checked_ilog2()?;
        let table = Table { tag: *tag, join: join?, arms, default: default.filter(|_| !has_every_case) };
        (table.arms.len() > 1 && (is_dense || table.default.is_none())).then_some(table)
    }

    fn varies(&self, func: &Function, reader: Inst) -> bool {
        let mut ways = self.arms.iter().map(|arm| arm.from).chain(self.default);
        ways.any(|from| input(func, reader, from) != input(func, reader, self.arms[0].from))
    }

    /// The line through what `reader` gets in each case.
    fn line(&self, func: &Function, reader: Inst) -> Option<Line> {
        let width = func[func.operand(reader, 0)].ty.int_width()?;
        let result = |arm: &Arm| match input(func, reader, arm.from)? {
            value if value == self.tag => Some(arm.case.clone()),
            value => func.as_int(value).cloned(),
        };
        let results: SmallVec<[Int; 8]> = self.arms.iter().map(result).collect::<Option<_>>()?;
        [CastOp::ZExt, CastOp::SExt].into_iter().find_map(|extend| {
            let apply = if extend == CastOp::ZExt { Int::zext_or_trunc } else { Int::sext_or_trunc };
            let at = |index: usize| apply(&self.arms[index].case, width);
            let scale = results[1].sub(&results[0]).sdiv(&at(1).sub(&at(0)));
            let offset = results[0].sub(&scale.mul(&at(0)));
            let fits = results.iter().enumerate().all(|(index, result)| scale.mul(&at(index)).add(&offset) == *result);
            fits.then_some(Line { extend, scale, offset })
        })
    }

    /// Computes what `reader` gets, before the `switch`.
    fn write(&self, func: &mut Function, switch: Inst, reader: Inst, Line { extend, scale, offset }: Line) -> Value {
        let (ty, tag_type) = (func[func.operand(reader, 0)].ty, func[self.tag].ty);
        let mut value = self.tag;
        if ty != tag_type {
            let cast = if ty.int_width() > tag_type.int_width() { extend } else { CastOp::Trunc };
            value = edit::insert(func, switch, ValueData::new(Op::Cast(cast), ty), &[value]);
        }
        let with = |func: &mut Function, op: Op, ty: Type, value: Value, number: Int| {
            let number = func.int(number);
            edit::insert(func, switch, ValueData::new(op, ty), &[value, number])
        };
        if scale.is_zero() {
            value = func.int(offset);
        } else {
            if !scale.is_one() {
                value = with(func, Op::Binary(BinOp::Mul), ty, value, scale);
            }
            if !offset.is_zero() {
                value = with(func, Op::Binary(BinOp::Add), ty, value, offset);
            }
        }
        let Some(otherwise) = self.default.and_then(|from| input(func, reader, from)) else { return value };
        let least = self.arms[0].case.clone();
        let count = Int::new(least.width(), self.arms.len() as u64);
        let rank =
            if least.is_zero() { self.tag } else { with(func, Op::Binary(BinOp::Sub), tag_type, self.tag, least) };
        let is_case = with(func, Op::ICmp(IntPred::Ult), Type::BOOL, rank, count);
        edit::insert(func, switch, ValueData::new(Op::Select, ty), &[is_case, value, otherwise])
    }
}
