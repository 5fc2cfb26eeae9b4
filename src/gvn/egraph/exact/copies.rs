//! Shortens chains of instructions that only move bits: lanes, fields and `bitcast`s.

use smallvec::SmallVec;

use super::Change;
use crate::edit::lanes::{self, Origin};
use crate::ir::{CastOp, Constant, Detail, Function, Inst, Int, MdKind, Op, Type, Value, ValueData};
use crate::semantics;

/// How many `insertvalue`s are looked at together.
const MAX_FIELDS: usize = 8;

pub(super) fn shorten(func: &mut Function, inst: Inst) -> Option<Change> {
    match func[inst].op {
        Op::ExtractElement => extract(func, inst),
        Op::InsertElement => gather(func, inst).or_else(|| skip_overwritten(func, inst)),
        Op::ShuffleVector => gather(func, inst),
        Op::InsertValue => put_back(func, inst).or_else(|| skip_overwritten(func, inst)),
        Op::Cast(CastOp::Bitcast) => recast(func, inst).or_else(|| shuffle_whole_lanes(func, inst)),
        _ => None,
    }
}

/// The constant in a lane, if it has one.
fn constant_at(func: &Function, origin: Origin) -> Option<Constant> {
    match origin {
        Origin::Poison => Some(Constant::Poison),
        Origin::Scalar(scalar) => func.as_constant(scalar).cloned(),
        Origin::Lane(vector, lane) => {
            Some(semantics::member(&func.ctx, func[vector].ty, func.as_constant(vector)?, lane.into())?.1)
        }
    }
}

/// An `extractelement` reads the lane where it was first.
fn extract(func: &mut Function, inst: Inst) -> Option<Change> {
    let start = lanes::extraction(func, inst)?;
    if let Some(scalar) = lanes::extracted(func, inst) {
        return Some(Change::Replace(scalar));
    }
    let first = lanes::origins(func, start).last()?;
    if let Some(constant) = constant_at(func, first) {
        return Some(Change::Replace(func.constant(func[inst].ty, constant)));
    }
    let Origin::Lane(vector, lane) = first else { return None };
    (first != start).then(|| {
        let index = func.int(Int::new(64, lane.into()));
        func.set_operand(inst, 0, vector);
        func.set_operand(inst, 1, index);
        Change::Edited
    })
}

/// A vector that is put together from lanes may be a constant, an earlier vector, or one shuffle.
fn gather(func: &mut Function, inst: Inst) -> Option<Change> {
    let (ty, count) = (func[inst].ty, semantics::lane_count(&func.ctx, func[inst].ty)?);
    let trail = |lane| Some(lanes::origins(func, lanes::step_back(func, inst, lane)?).collect());
    let trails: Vec<Vec<Origin>> = (0..count).map(trail).collect::<Option<_>>()?;
    let constants: Vec<Option<Constant>> =
        trails.iter().map(|trail| constant_at(func, trail[trail.len() - 1])).collect();
    if constants.iter().all(Option::is_some) {
        let element = func.ctx.types.scalar(ty);
        let lanes = constants.into_iter().flatten().map(|lane| (element, lane)).collect();
        return Some(Change::Replace(func.constant(ty, Constant::Aggregate(lanes))));
    }
    let matters = |lane: &usize| constants[*lane] != Some(Constant::Poison);
    let is_whole = |vector: Value| {
        func[vector].ty == ty
            && (0..trails.len()).filter(matters).all(|lane| {
                let theirs = Origin::Lane(vector, lane as u32);
                trails[lane].contains(&theirs) || lanes::origins(func, theirs).last() == trails[lane].last().copied()
            })
    };
    let vector_of = |origin: &Origin| if let Origin::Lane(vector, _) = *origin { Some(vector) } else { None };
    let candidates = &trails[(0..trails.len()).find(matters)?];
    if let Some(whole) = candidates.iter().rev().filter_map(vector_of).find(|&vector| is_whole(vector)) {
        return Some(Change::Replace(whole));
    }
    let mut sources = SmallVec::<[Value; 2]>::new();
    let mut mask = Vec::new();
    for (lane, trail) in trails.iter().enumerate() {
        if !matters(&lane) {
            // Before LLVM 17 this lane of a shuffle is `undef`, which is no worse.
            mask.push((Type::Int(32), Constant::Poison));
            continue;
        }
        let &Origin::Lane(vector, from) = trail.iter().rfind(|origin| vector_of(origin).is_some())? else {
            return None;
        };
        if !sources.contains(&vector) {
            sources.push(vector);
        }
        let side = sources
            .iter()
            .position(|&source| source == vector)
            .filter(|&side| side < 2 && func[vector].ty == func[sources[0]].ty)?;
        let at = side as u64 * u64::from(semantics::lane_count(&func.ctx, func[vector].ty)?) + u64::from(from);
        mask.push((Type::Int(32), Constant::Int(Int::new(32, at))));
    }
    let is_freed = |&operand: &Value| {
        func[operand].op.is_pure() && !sources.contains(&operand) && func.users(operand).all(|user| user == inst)
    };
    if !func.operands(inst).iter().any(is_freed) {
        return None;
    }
    Some(new_shuffle(func, inst, &sources, mask))
}

/// What is inserted and at once overwritten need not be.
fn skip_overwritten(func: &mut Function, inst: Inst) -> Option<Change> {
    let earlier = func.operand(inst, 0);
    let is_same_place = func[earlier].op == func[inst].op
        && func[earlier].detail == func[inst].detail
        && func.operands(earlier)[2..] == func.operands(inst)[2..]
        && func.operands(inst)[2..].iter().all(|&index| func.as_int(index).is_some());
    is_same_place.then(|| {
        func.set_operand(inst, 0, func.operand(earlier, 0));
        Change::Edited
    })
}

/// An aggregate whose fields all come from the same places in another is that one.
fn put_back(func: &Function, inst: Inst) -> Option<Change> {
    let origin = |insertion: Inst| {
        let field = (func[insertion].op == Op::InsertValue).then(|| func.operand(insertion, 1))?;
        let is_in_place = func[field].op == Op::ExtractValue && func[field].detail == func[insertion].detail;
        is_in_place.then(|| func.operand(field, 0))
    };
    let whole = origin(inst).filter(|&whole| func[whole].ty == func[inst].ty)?;
    let count = semantics::member_count(&func.ctx, func[inst].ty)?;
    let (mut rest, mut fields) = (inst, SmallVec::<[u32; 4]>::new());
    for _ in 0..MAX_FIELDS {
        if origin(rest) != Some(whole) {
            break;
        }
        if let Detail::Path(path) = &func[rest].detail
            && let [field] = **path
            && !fields.contains(&field)
        {
            fields.push(field);
        }
        rest = func.operand(rest, 0);
    }
    let fits = rest == whole || fields.len() as u64 == count || func.as_constant(rest) == Some(&Constant::Poison);
    fits.then_some(Change::Replace(whole))
}

/// Two `bitcast`s are one, or none.
fn recast(func: &mut Function, inst: Inst) -> Option<Change> {
    let operand = func.operand(inst, 0);
    if func[operand].ty == func[inst].ty {
        return Some(Change::Replace(operand));
    }
    let source = (func[operand].op == func[inst].op).then(|| func.operand(operand, 0))?;
    if func[source].ty == func[inst].ty {
        return Some(Change::Replace(source));
    }
    // A target's own type has few casts that the back end knows.
    let is_number = |value: Value| matches!(func.ctx.types.scalar(func[value].ty), Type::Int(_) | Type::Float(_));
    [source, operand, inst].into_iter().all(is_number).then(|| {
        func.set_operand(inst, 0, source);
        Change::Edited
    })
}

/// A vector that is cut into narrow lanes, shuffled and put together again is shuffled as it is, if
/// the parts of each lane stay together.
fn shuffle_whole_lanes(func: &mut Function, inst: Inst) -> Option<Change> {
    let (ty, shuffle) = (func[inst].ty, func.operand(inst, 0));
    let cut = (func[shuffle].op == Op::ShuffleVector && func.has_one_use(shuffle)).then(|| func.operand(shuffle, 0))?;
    let whole = (func[cut].op == func[inst].op).then(|| func.operand(cut, 0)).filter(|&it| func[it].ty == ty)?;
    let (count, narrow) = (semantics::lane_count(&func.ctx, ty)?, semantics::lane_count(&func.ctx, func[cut].ty)?);
    let parts = (narrow % count == 0).then_some(narrow / count)?;
    let source_of = |lane: u32| {
        let Origin::Lane(_, first) = lanes::step_back(func, shuffle, lane * parts)? else { return None };
        let is_in_place =
            |part| lanes::step_back(func, shuffle, lane * parts + part) == Some(Origin::Lane(cut, first + part));
        (first % parts == 0 && (0..parts).all(is_in_place)).then_some(first / parts)
    };
    let mask: Vec<u32> = (0..count).map(source_of).collect::<Option<_>>()?;
    let mask = mask.into_iter().map(|at| (Type::Int(32), Constant::Int(Int::new(32, at.into())))).collect();
    Some(new_shuffle(func, inst, &[whole], mask))
}

/// A shuffle of one or two `sources`, in the place of `inst`.
fn new_shuffle(func: &mut Function, inst: Inst, sources: &[Value], mask: Vec<(Type, Constant)>) -> Change {
    let ty = func[inst].ty;
    let second = sources.get(1).copied().unwrap_or_else(|| func.poison(func[sources[0]].ty));
    let mask = func.constant(func.ctx.types.shaped_like(ty, Type::Int(32)), Constant::Aggregate(mask.into()));
    let mut data = ValueData::new(Op::ShuffleVector, ty);
    data.name = func[inst].name;
    data.set_attachment(MdKind::DBG, func[inst].attachment(MdKind::DBG));
    let shuffle = func.create(data, &[sources[0], second, mask], &[]);
    func.insert_before(inst, shuffle);
    Change::Replace(shuffle)
}
