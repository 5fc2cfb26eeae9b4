//! Adding and deleting instructions, and phis that choose nothing.

use smallvec::{SmallVec, smallvec};

use crate::ir::*;

/// A new instruction before `anchor`, at the same source location.
pub fn insert(func: &mut Function, anchor: Inst, mut data: ValueData, operands: &[Value]) -> Inst {
    data.set_attachment(MdKind::DBG, func[anchor].attachment(MdKind::DBG));
    let inst = func.create(data, operands, &[]);
    func.insert_before(anchor, inst);
    inst
}

/// Adds a number to an integer, or a number of bytes to a pointer.
pub fn advance(ty: Type) -> ValueData {
    match ty {
        Type::Ptr(_) => ValueData::new(Op::Gep, ty).with_detail(Detail::Gep(Type::BYTE)),
        _ => ValueData::new(Op::Binary(BinOp::Add), ty),
    }
}

/// Whether `value` is plainly neither undef nor poison.
pub fn is_defined(func: &Function, value: Value) -> bool {
    let extends = matches!(func[value].op, Op::Cast(CastOp::SExt | CastOp::ZExt)) && func[value].flags.is_empty();
    let source = if extends { func.operand(value, 0) } else { value };
    let is_fixed = |&value: &Value| func.as_constant(value).is_some_and(|it| !it.has_undef() && !it.may_be_poison());
    is_fixed(&source)
        || (func[source].op == Op::Phi && func.operands(source).iter().all(is_fixed))
        || func[source].op == Op::Freeze
        || func.arg_attrs(source).is_some_and(|attrs| attrs.has(Attr::NOUNDEF))
}

/// `value`, or where that may be undef or poison, a `freeze` of it before `anchor`.
pub fn frozen(func: &mut Function, anchor: Inst, value: Value) -> Value {
    if is_defined(func, value) {
        return value;
    }
    insert(func, anchor, ValueData::new(Op::Freeze, func[value].ty), &[value])
}

/// The first instruction of `block` before which others may go. A `catchswitch` leaves no room.
pub fn first_insertion_point(func: &Function, block: Block) -> Option<Inst> {
    func.insts(block).find(|&inst| has_room_before(func, inst))
}

/// The first instruction before which one that uses `inst` may go, in its own block.
pub fn point_after(func: &Function, inst: Inst) -> Option<Inst> {
    func.insts_after(inst).find(|&next| has_room_before(func, next))
}

fn has_room_before(func: &Function, inst: Inst) -> bool {
    func[inst].op != Op::Phi && !func[inst].op.is_pad()
}

/// Whether `value` is an instruction that can go.
pub fn is_dead(func: &Function, value: Value) -> bool {
    func.block_of(value).is_some() && !func.is_used(value) && !func.has_side_effects(value)
}

/// Deletes `inst` and the operands that die with it, and counts them all.
pub fn delete(func: &mut Function, inst: Inst) -> usize {
    let mut work: SmallVec<[Value; 16]> = func.operands(inst).into();
    func.remove(inst);
    let mut deleted = 1;
    while let Some(value) = work.pop() {
        if is_dead(func, value) {
            work.extend_from_slice(func.operands(value));
            func.remove(value);
            deleted += 1;
        }
    }
    deleted
}

/// As [`delete`], if `value` [is dead](is_dead).
pub fn delete_if_dead(func: &mut Function, value: Value) -> usize {
    if is_dead(func, value) { delete(func, value) } else { 0 }
}

/// The one value other than itself that `phi` can have.
pub fn single_input(func: &Function, phi: Inst) -> Option<Value> {
    let mut inputs = func.operands(phi).iter().copied().filter(|&input| input != phi);
    let first = inputs.next()?;
    inputs.all(|input| input == first).then_some(first)
}

/// Replaces `phi` if it has a [single input](single_input), and then the phis that this leaves
/// with one. Counts them.
pub fn remove_if_single_valued(func: &mut Function, phi: Inst) -> usize {
    let mut work: SmallVec<[Inst; 8]> = smallvec![phi];
    let mut removed = 0;
    while let Some(phi) = work.pop() {
        if let Some(input) = single_input(func, phi) {
            work.extend(func.users(phi).filter(|&user| func[user].op == Op::Phi));
            func.replace_uses(phi, input);
            func.remove(phi);
            removed += 1;
        }
    }
    removed
}
