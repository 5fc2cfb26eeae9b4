//! Strength reduction: `base + (i * n + j) * 8` becomes a pointer that moves by `n * 8`.
//!
//! The start and the stride are worked out without flags, in wrapping arithmetic, so they are right
//! on every trip, whichever trips computed the original.
//!
//! An address that moves by 1, 2, 4 or 8 bytes for each unit of the counter needs no phi. It becomes
//! `row + counter * scale`, which is one operand for the machine, and all such share the counter.

use rustc_hash::FxHashMap;

use super::Body;
use crate::analysis::trips;
use crate::edit;
use crate::facts::linear::gep_offset;
use crate::ir::*;

/// How many values of one loop are rewritten, however many registers there are.
const MAX_REDUCED: usize = 12;

/// A value on the first trip, and what each trip adds, unless it is invariant.
#[derive(Clone, Copy)]
struct Line {
    start: Value,
    stride: Option<Value>,
}

impl Line {
    fn values(self) -> impl Iterator<Item = Value> {
        std::iter::once(self.start).chain(self.stride)
    }
}

/// `row + counter * scale`, in bytes.
struct Indexed {
    row: Value,
    counter: Inst,
    scale: u64,
}

impl Body<'_> {
    /// Counts the values that it rewrites. Each new phi takes one of the `spare` registers.
    pub(super) fn reduce(&mut self, spare: usize) -> usize {
        let header = self.loops[self.id].header;
        let mut lines = FxHashMap::default();
        let mut counters = Vec::new();
        for phi in edit::phis_of(self.func, header) {
            if let Some(line) = self.basic_line(phi) {
                lines.insert(phi, line);
                counters.push(phi);
            }
        }
        let Some((_, step)) = counters.first().and_then(|&phi| self.start_and_next(phi)) else { return 0 };
        let family = self.family(&counters, |inst, family| self.is_linear(inst, family));
        let (mut chosen, mut indexed, mut leftovers) = (Vec::new(), 0, Vec::new());
        for inst in self.choose(&family, counters.len()) {
            match self.as_indexed(inst, &counters, &family, &mut leftovers) {
                Some(form) => indexed += usize::from(self.write_indexed(inst, form, &mut leftovers)),
                None if chosen.len() < spare && self.always_runs(inst) => chosen.push(inst),
                None => {}
            }
        }
        let chosen: Vec<_> = chosen.into_iter().map(|inst| (inst, self.line(inst, &family, &mut lines))).collect();
        let latch = self.func.terminator(self.func.block_of(step).expect("the step is in the loop"));
        let anchor = if self.func[step].op == Op::Phi { latch } else { step };
        for &(inst, Line { start, stride }) in &chosen {
            let ty = self.func[inst].ty;
            let phi = self.func.create(ValueData::new(Op::Phi, ty), &[], &[]);
            self.func[phi].name = self.func[inst].name.for_copy();
            self.func.prepend(header, phi);
            let next = edit::insert(self.func, anchor, edit::advance(ty), &[phi, stride.expect("a member moves")]);
            self.close(phi, start, next);
            self.func.replace_uses(inst, phi);
        }
        leftovers.extend(lines.into_values().flat_map(Line::values));
        for value in chosen.iter().map(|&(inst, _)| inst).chain(leftovers) {
            edit::delete_if_dead(self.func, value);
        }
        chosen.len() + indexed
    }

    /// `address` as one operand of the machine's. What that adds before the loop joins `leftovers`.
    fn as_indexed(
        &mut self,
        address: Inst,
        counters: &[Inst],
        family: &[Inst],
        leftovers: &mut Vec<Value>,
    ) -> Option<Indexed> {
        let ty = Some(self.func[address].ty).filter(|ty| ty.is_ptr())?;
        let width = self.func.ctx.index_width(ty)?;
        // The members that `address` is computed from. In the family, each comes after its operands.
        let mut sources = vec![address];
        for &member in family.iter().rev() {
            if sources.iter().any(|user| !counters.contains(user) && self.func.operands(*user).contains(&member)) {
                sources.push(member);
            }
        }
        sources.retain(|source| counters.contains(source));
        let [counter] = sources[..] else { return None };
        if self.func[counter].ty != Type::Int(width) {
            return None;
        }
        // As a line over the counter's value, and not over the trips.
        let (zero, one) = (self.func.int(Int::zero(width)), self.func.int(Int::new(width, 1)));
        let mut lines = FxHashMap::from_iter([(counter, Line { start: zero, stride: Some(one) })]);
        let Line { start: row, stride } = self.line(address, family, &mut lines);
        leftovers.extend(lines.into_values().flat_map(Line::values));
        let scale = self.func.as_int(stride?)?.to_u64()?;
        matches!(scale, 1 | 2 | 4 | 8).then_some(Indexed { row, counter, scale })
    }

    /// Says whether `address` had another form. Its old operands join `leftovers`.
    fn write_indexed(
        &mut self,
        address: Inst,
        Indexed { row, counter, scale }: Indexed,
        leftovers: &mut Vec<Value>,
    ) -> bool {
        if matches!(*self.func.operands(address), [base, index] if index == counter && !self.contains(base)) {
            return false;
        }
        leftovers.extend(self.func.operands(address));
        let element = self.func.ctx.types.intern(Compound::Array { len: scale, element: Type::BYTE });
        self.func.set_operands(address, &[row, counter]);
        (self.func[address].detail, self.func[address].flags) = (Detail::Gep(element), Flags::empty());
        true
    }

    fn basic_line(&mut self, phi: Inst) -> Option<Line> {
        let (start, next) = self.start_and_next(phi)?;
        // New steps go beside the old one, and a `catchswitch` leaves no room.
        let has_room =
            self.func.block_of(next).is_some_and(|block| !self.func[self.func.terminator(block)].op.is_pad());
        if !has_room || !matches!(self.func[phi].ty, Type::Int(_) | Type::Ptr(_)) {
            return None;
        }
        let stride = match (self.func[next].op, self.func.operands(next)) {
            (Op::Binary(BinOp::Add), &[a, b]) if a == phi && !self.contains(b) => b,
            (Op::Binary(BinOp::Add), &[a, b]) if b == phi && !self.contains(a) => a,
            _ => {
                let step = trips::offset_from(self.func, self.loops, self.id, phi, next)?;
                self.func.int(step)
            }
        };
        Some(Line { start, stride: Some(stride) })
    }

    fn is_linear(&self, inst: Inst, family: &[Inst]) -> bool {
        let (func, operands) = (&*self.func, self.func.operands(inst));
        let is_linear = match func[inst].op {
            Op::Binary(BinOp::Add | BinOp::Sub) | Op::Cast(CastOp::Trunc) => true,
            Op::Binary(BinOp::Or) => func[inst].flags.contains(Flags::DISJOINT),
            Op::Binary(BinOp::Mul) => !operands.iter().all(|it| family.contains(it)),
            Op::Binary(BinOp::Shl) => func.as_int(operands[1]).is_some(),
            Op::Gep => {
                let is_full_width = |&index: &Value| func[index].ty.int_width() == func.ctx.index_width(func[inst].ty);
                func[inst].ty.is_ptr()
                    && operands[1..].iter().filter(|it| family.contains(it)).all(is_full_width)
                    && scales(func, inst).is_some()
            }
            _ => false,
        };
        is_linear && operands.iter().all(|it| family.contains(it) || self.is_invariant(*it))
    }

    /// The members to rewrite: those that anything else in the loop reads. One that runs on every trip may
    /// get a phi, whose step takes its place. An address may also become [`Indexed`], which needs no step.
    fn choose(&self, family: &[Inst], counters: usize) -> Vec<Inst> {
        let (func, (counters, derived)) = (&*self.func, family.split_at(counters));
        let mut chosen = Vec::new();
        let (always, sometimes): (Vec<Inst>, Vec<Inst>) = derived.iter().partition(|&&inst| self.always_runs(inst));
        for inst in always.into_iter().chain(sometimes.into_iter().filter(|&inst| func[inst].op == Op::Gep)) {
            let is_read = func.users(inst).any(|user| !family.contains(&user) && self.contains(user));
            let is_step = func.users(inst).any(|user| counters.contains(&user));
            // One operation on a phi is as good as a phi, unless it is an address: those are what
            // keeps a counter alive in each copy of an unrolled loop.
            let is_phi = |value: &Value| counters.contains(value) || chosen.contains(value);
            let mut variable = func.operands(inst).iter().filter(|&&it| func[it].op != Op::Const);
            let is_cheap = match func[inst].op {
                Op::Gep => variable.all(|it| is_phi(it) && func[*it].ty.is_ptr()),
                _ => variable.all(|it| is_phi(it) || !family.contains(it)),
            };
            if is_read && !is_step && !is_cheap && chosen.len() < MAX_REDUCED {
                chosen.push(inst);
            }
        }
        chosen
    }

    fn always_runs(&self, inst: Inst) -> bool {
        let mut latches = self.func.preds(self.loops[self.id].header).iter().filter(|&&pred| pred != self.preheader);
        self.func.block_of(inst).is_some_and(|at| latches.all(|&latch| self.dom.dominates(at, latch)))
    }

    /// The size of the family bounds the recursion.
    fn line(&mut self, value: Value, family: &[Inst], lines: &mut FxHashMap<Value, Line>) -> Line {
        if !family.contains(&value) {
            return Line { start: self.hoist(value), stride: None };
        }
        if let Some(&line) = lines.get(&value) {
            return line;
        }
        let operands = self.func.operands(value).to_vec();
        let mut parts: Vec<Line> = operands.into_iter().map(|operand| self.line(operand, family, lines)).collect();
        let mut data = self.func[value].copy();
        data.flags = Flags::empty();
        let stride = match (data.op, &mut parts[..]) {
            (Op::Cast(_), [part]) => part.stride.map(|stride| self.prepare(data.copy(), &[stride])),
            (Op::Binary(BinOp::Add | BinOp::Or), [a, b]) => {
                data.op = Op::Binary(BinOp::Add);
                self.sum(a.stride, b.stride)
            }
            (Op::Binary(BinOp::Sub), [a, b]) => {
                let negated = b.stride.map(|stride| self.scaled(stride, -1));
                self.sum(a.stride, negated)
            }
            (Op::Binary(_), [a, b]) => {
                let (moving, factor) = if a.stride.is_some() { (a, b) } else { (b, a) };
                // Every trip has to see the same factor, even if it is undef.
                factor.start = edit::frozen(self.func, self.func.terminator(self.preheader), factor.start);
                moving.stride.map(|stride| match self.func.as_int(stride) {
                    Some(int) if int.is_one() && data.op == Op::Binary(BinOp::Mul) => factor.start,
                    _ => self.prepare(data.copy(), &[stride, factor.start]),
                })
            }
            _ => {
                let scales = scales(self.func, value).expect("the address is linear");
                scales.into_iter().fold(parts[0].stride, |sum, (index, scale)| {
                    let bytes = parts[1 + index].stride.map(|stride| self.scaled(stride, scale));
                    self.sum(sum, bytes)
                })
            }
        };
        let starts: Vec<Value> = parts.iter().map(|part| part.start).collect();
        let line = Line { start: self.prepare(data, &starts), stride };
        lines.insert(value, line);
        line
    }

    fn sum(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        let (Some(a), Some(b)) = (a, b) else { return a.or(b) };
        Some(self.prepare(ValueData::new(Op::Binary(BinOp::Add), self.func[a].ty), &[a, b]))
    }

    fn scaled(&mut self, stride: Value, scale: i64) -> Value {
        let ty = self.func[stride].ty;
        let scale = self.func.int(Int::signed(ty.int_width().expect("a stride is an integer"), scale));
        self.prepare(ValueData::new(Op::Binary(BinOp::Mul), ty), &[stride, scale])
    }
}

/// The position and the scale of each variable index.
fn scales(func: &Function, gep: Inst) -> Option<Vec<(usize, i64)>> {
    let Detail::Gep(source) = func[gep].detail else { return None };
    let (indices, mut scales) = (func.operands(gep)[1..].iter().map(|&index| func.as_int(index)), Vec::new());
    gep_offset(&func.ctx, source, indices, |index, scale| scales.push((index, scale))).map(|_| scales)
}
