//! Moves an operation that every input of a phi ends in to after the phi.
//!
//! ```llvm
//! %p = phi i32 [ %x, %left ], [ %y, %right ]      ; both are extractvalue ..., 1
//! ```
//!
//! No path gets longer, and the operation meets what undoes it: a landing pad's pair is put
//! together again for `resume`, and a widened `bool` is cut back to one bit.

use smallvec::SmallVec;

use super::Change;
use crate::analysis::dom::DomTree;
use crate::ir::{CastOp, Function, Inst, MdKind, Op, Value, ValueData};

/// How many phis of a block are searched for one that is like a new one.
const MAX_TWINS: usize = 16;

pub(super) fn sink_operation(func: &mut Function, dom: &DomTree, phi: Inst) -> Option<Change> {
    let (block, &first) = (func.block_of(phi)?, func.operands(phi).first()?);
    let is_sunk = match func[first].op {
        Op::Cast(CastOp::ZExt | CastOp::SExt) => true,
        // The fields of an intrinsic's result are known as operations only where they are taken from the call.
        Op::ExtractValue => !matches!(func[func.operand(first, 0)].op, Op::Intrinsic(_)),
        _ => false,
    };
    if !is_sunk || func.operands(phi).iter().all(|&input| input == first) {
        return None;
    }
    let source_type = func[func.operand(first, 0)].ty;
    let is_alike = |&input: &Value| {
        func[input].op == func[first].op
            && func[input].detail == func[first].detail
            && func[func.operand(input, 0)].ty == source_type
            && func.may_move(input)
            && func.users(input).all(|user| user == phi)
    };
    let is_plain_edge = |&pred| dom.is_reachable(pred) && !dom.order.is_back_edge(pred, block);
    if !func.operands(phi).iter().all(is_alike) || !func.preds(block).iter().all(is_plain_edge) {
        return None;
    }
    // An input from outside the phi's loop was computed once, and would be computed on every trip.
    let loops = dom.loops(func);
    let is_as_frequent =
        |&input: &Value| func.block_of(input).is_some_and(|own| loops.innermost(own) == loops.innermost(block));
    let anchor = func.insts_with_debug(block).find(|&inst| func[inst].op != Op::Phi)?;
    if !func.operands(phi).iter().all(is_as_frequent) || func[anchor].op.is_pad() {
        return None;
    }
    let sources: SmallVec<[Value; 4]> = func.operands(phi).iter().map(|&input| func.operand(input, 0)).collect();
    let preds = func.targets(phi).to_vec();
    let is_twin = |&other: &Inst| {
        func.operands(other) == &sources[..] && func.targets(other) == preds && func[other].flags.is_empty()
    };
    let twin = func.phis(block).take(MAX_TWINS).find(is_twin);
    let joined = twin.unwrap_or_else(|| {
        let joined = func.create(ValueData::new(Op::Phi, source_type), &sources, &preds);
        func.prepend(block, joined);
        joined
    });
    let mut data = ValueData::new(func[first].op, func[phi].ty).with_detail(func[first].detail.clone());
    data.flags = func.operands(phi).iter().fold(func[first].flags, |flags, &input| flags & func[input].flags);
    data.name = func[phi].name;
    data.set_attachment(MdKind::DBG, func[phi].attachment(MdKind::DBG));
    let sunk = func.create(data, &[joined], &[]);
    func.insert_before(anchor, sunk);
    Some(Change::Replace(sunk))
}
