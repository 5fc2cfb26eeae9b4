//! Divides a stack slot into cells: runs of bytes that are only ever read and written whole.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::facts::linear::constant_offset;
use crate::ir::*;

/// A `memset` or `memcpy` becomes one write for each cell, so it may cover only so many.
const MAX_FILLED_CELLS: usize = 64;

pub struct Slot {
    /// In the order of their addresses.
    pub cells: Vec<Cell>,
    /// Everything that uses the slot's address, an address before its own users.
    pub users: Vec<Inst>,
}

pub struct Cell {
    pub ty: Type,
    pub bytes: Range<u64>,
    /// Each with the offset at which it starts.
    pub accesses: Vec<(Inst, u64)>,
}

impl Slot {
    /// `None` if the address escapes, an offset is not constant, or two accesses overlap in part.
    pub fn of(func: &Function, alloca: Inst) -> Option<Slot> {
        let size = size_of_slot(func, alloca)?;
        let (mut cells, mut fills, mut users) = (BTreeMap::<u64, Cell>::new(), Vec::new(), Vec::new());
        let mut addresses = vec![(alloca, 0u64)];
        while let Some((address, start)) = addresses.pop() {
            let span = |len: u64| start.checked_add(len).filter(|&end| end <= size).map(|end| start..end);
            for Use { user, index } in func.uses(address) {
                users.push(user);
                match (func[user].op, index) {
                    (Op::Gep, 0) => addresses.push((user, start.checked_add_signed(constant_offset(func, user)?)?)),
                    (Op::Load, 0) | (Op::Store, 1) if func[user].is_simple_access() => {
                        let ty = func[if index == 0 { user } else { func.operand(user, 0) }].ty;
                        let bytes = span(func.ctx.store_size(ty)?)?;
                        let cell = cells.entry(start).or_insert(Cell { ty, bytes, accesses: Vec::new() });
                        if !can_bitcast(&func.ctx, cell.ty, ty) {
                            return None;
                        }
                        cell.accesses.push((user, start));
                    }
                    (Op::Call, _) => match (func.builtin(user)?, index) {
                        (Builtin::LifetimeStart | Builtin::LifetimeEnd, _) => {}
                        (Builtin::Memset | Builtin::Memcpy, 0) => fills.push((user, span(filled_bytes(func, user)?)?)),
                        _ => return None,
                    },
                    _ => return None,
                }
            }
        }
        let mut cells: Vec<Cell> = cells.into_values().collect();
        if cells.windows(2).any(|pair| pair[0].bytes.end > pair[1].bytes.start) {
            return None;
        }
        for (fill, bytes) in fills {
            let first = cells.partition_point(|cell| cell.bytes.end <= bytes.start);
            let touched = cells[first..].iter_mut().take_while(|cell| cell.bytes.start < bytes.end);
            for (count, cell) in touched.enumerate() {
                let is_covered = bytes.start <= cell.bytes.start && cell.bytes.end <= bytes.end;
                let can_fill = func.builtin(fill) == Some(Builtin::Memcpy) || set_to(func, fill, cell.ty).is_some();
                if !is_covered || !can_fill || count >= MAX_FILLED_CELLS {
                    return None;
                }
                cell.accesses.push((fill, bytes.start));
            }
        }
        Some(Slot { cells, users })
    }
}

pub fn size_of_slot(func: &Function, alloca: Inst) -> Option<u64> {
    let Detail::Alloca(slot) = &func[alloca].detail else { return None };
    let count = func.operands(alloca).first().map_or(Some(1), |&count| func.as_int(count)?.to_u64())?;
    func.ctx.size_of(slot.ty)?.checked_mul(count).filter(|_| slot.keywords.is_empty())
}

/// What a `memset` leaves in a cell of this type.
pub fn set_to(func: &Function, memset: Inst, ty: Type) -> Option<Constant> {
    let byte = func.as_int(func.operand(memset, 1))?;
    match ty {
        Type::Int(width) if width % 8 == 0 => {
            let ones = Int::ones(width).udiv(&Int::new(width, 0xff));
            Some(Constant::Int(ones.mul(&byte.zext_or_trunc(width))))
        }
        Type::Int(_) | Type::Float(_) | Type::PTR => byte.is_zero().then(|| Constant::zero(ty)),
        _ => None,
    }
}

fn filled_bytes(func: &Function, fill: Inst) -> Option<u64> {
    let [_, _, length] = func.bulk_write(fill)?;
    func.as_int(length)?.to_u64()
}

/// No cast keeps the provenance of a pointer, or poison within one lane of a vector.
fn can_bitcast(ctx: &Context, from: Type, to: Type) -> bool {
    let is_plain = |ty| matches!(ty, Type::Int(_) | Type::Float(_));
    from == to || (is_plain(from) && is_plain(to) && ctx.bits_of(from) == ctx.bits_of(to))
}
