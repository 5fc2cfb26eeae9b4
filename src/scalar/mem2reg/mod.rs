//! Promotes stack slots to SSA values. A struct or array goes too, cell by cell, if every offset
//! into it is a constant, as they are once the loop over it is unrolled.

mod slot;

use self::slot::{Cell, Slot};
use crate::analysis::accesses::may_be_reentered;
use crate::edit::{self, Budget, Ssa};
use crate::ir::*;
use crate::stats::Log;

/// Promoting one slot frees another whose address it held, or which was copied into it.
const MAX_ROUNDS: usize = 6;

pub fn run(func: &mut Function, log: &mut Log) {
    let mut repair = Budget::new("ssa-repair", 1_000_000 + 400 * func.block_capacity());
    for _ in 0..MAX_ROUNDS {
        let allocas = func.insts(func.entry()).filter(|&inst| func[inst].op == Op::Alloca && func.may_merge(inst));
        let slots: Vec<(Inst, Slot)> = allocas.filter_map(|alloca| Some((alloca, Slot::of(func, alloca)?))).collect();
        if slots.is_empty() || may_be_reentered(func) {
            return;
        }
        let mut positions = func.value_table();
        func.all_insts().zip(0u32..).for_each(|(inst, position)| positions[inst] = position);
        for (alloca, Slot { cells, users }) in slots {
            if !repair.take(1, log) {
                return;
            }
            let declarations = take_declarations(func, alloca, &cells);
            for mut cell in cells {
                cell.accesses.sort_unstable_by_key(|&(access, _)| positions[access]);
                repair.charge(promote(func, alloca, &cell, &declarations, log));
            }
            users.into_iter().rev().for_each(|user| func.remove(user));
            func.remove(alloca);
            log.count("slots");
        }
    }
    log.budget_spent("rounds");
}

/// Gives each load of `cell` the value that reaches it. Returns the effort.
fn promote(func: &mut Function, alloca: Inst, cell: &Cell, declarations: &[ValueData], log: &mut Log) -> usize {
    let mut ssa = Ssa::new(cell.ty, func[alloca].name);
    let mut loads = Vec::new();
    let mut latest: Option<(Block, Value)> = None;
    let mut writes = 0;
    for &(access, start) in &cell.accesses {
        let block = func.block_of(access).expect("a user is in a block");
        if func[access].op == Op::Load {
            loads.push((access, block, latest.filter(|&(home, _)| home == block)));
        } else {
            let value = written(func, access, cell.ty, cell.bytes.start - start);
            describe(func, declarations, value, access);
            ssa.define(block, value);
            latest = Some((block, value));
            writes += 1;
        }
    }
    // A parameter's slot is written once, in the entry: no need to walk back to it from each load.
    let only = latest.filter(|&(block, _)| writes == 1 && block == func.entry());
    // A load's value may be another load, which is about to be replaced. So each load first takes its
    // value as its operand, which that replacement then updates.
    for &(load, block, local) in &loads {
        let known = local.or(only.filter(|&(home, _)| home != block));
        let value = known.map_or_else(|| ssa.at_start(func, block), |(_, value)| value);
        func.set_operand(load, 0, value);
    }
    for (load, ..) in loads {
        let value = bitcast(func, func.operand(load, 0), func[load].ty, load);
        func.replace_uses(load, value);
        func.remove(load);
    }
    for &phi in &ssa.phis {
        edit::remove_if_single_valued(func, phi);
    }
    for &phi in &ssa.phis {
        if let Some(block) = func.block_of(phi) {
            log.count("phis");
            if !declarations.is_empty()
                && let Some(first) = edit::first_insertion_point(func, block)
            {
                describe(func, declarations, phi, first);
            }
        }
    }
    ssa.effort
}

/// What a store, `memset` or `memcpy` puts in the cell that lies `offset` bytes into its target.
fn written(func: &mut Function, write: Inst, ty: Type, offset: u64) -> Value {
    match func.builtin(write) {
        None => bitcast(func, func.operand(write, 0), ty, write),
        Some(Builtin::Memset) => {
            let constant = slot::set_to(func, write, ty).expect("the slot was checked");
            func.constant(ty, constant)
        }
        Some(_) => {
            let mut address = func.operand(write, 1);
            let align = func.call_arg_attrs(write, 1).find_map(|attrs| attrs.argument("align")?.parse::<u64>().ok());
            let align_log2 = Some((align.unwrap_or(1) | offset).trailing_zeros() as u8);
            if offset > 0 {
                let offset = func.int(Int::new(64, offset));
                address = edit::insert(func, write, edit::advance(func[address].ty), &[address, offset]);
            }
            let access = Detail::Access(Access { align_log2, ..Access::default() });
            edit::insert(func, write, ValueData::new(Op::Load, ty).with_detail(access), &[address])
        }
    }
}

fn bitcast(func: &mut Function, value: Value, ty: Type, before: Inst) -> Value {
    match func[value].ty == ty {
        true => value,
        false => edit::insert(func, before, ValueData::new(Op::Cast(CastOp::Bitcast), ty), &[value]),
    }
}

/// Removes each `#dbg_declare` of a slot that is one cell, and returns it as a `#dbg_value`.
fn take_declarations(func: &mut Function, alloca: Inst, cells: &[Cell]) -> Vec<ValueData> {
    let [cell] = cells else { return Vec::new() };
    let is_whole = func.ctx.size_of(cell.ty) == slot::size_of_slot(func, alloca);
    let as_value = |record: Inst| {
        let Detail::Template(template) = &func[record].detail else { return None };
        let [Piece::Text(head), Piece::Operand, Piece::Text(rest)] = &template.0[..] else { return None };
        (is_whole && head.starts_with("#dbg_declare(") && rest.contains("!DIExpression()")).then(|| {
            let head = format!("#dbg_value({} ", crate::text::type_name(&func.ctx, cell.ty));
            let pieces = vec![Piece::Text(head.into()), Piece::Operand, Piece::Text(rest.clone())];
            (record, func[record].copy().with_detail(Detail::Template(Box::new(Template(pieces)))))
        })
    };
    let (records, values): (Vec<_>, Vec<_>) = func.debug_uses(alloca).filter_map(|used| as_value(used.user)).unzip();
    records.into_iter().for_each(|record| func.remove(record));
    values
}

fn describe(func: &mut Function, declarations: &[ValueData], value: Value, before: Inst) {
    for record in declarations {
        let record = func.create(record.copy(), &[value], &[]);
        func.insert_before(before, record);
    }
}
