//! The ranges that the input promises, in `!range` metadata and `range(...)` attributes.

use super::Facts;
use crate::ir::{Attr, Attrs, Function, Int, MdKind, MdOperand, Value};
use crate::semantics::lane_type;

/// What is declared of `value`. It holds of each lane that is not poison.
pub fn declared(func: &Function, value: Value) -> Facts {
    let data = &func[value];
    let width = lane_type(&func.ctx, data.ty).int_width().unwrap_or(0);
    let unknown = Facts::unknown(width);
    if !unknown.is_tracked() {
        return unknown;
    }
    let attrs = [
        func.arg_attrs(value),
        data.call().map(|call| &call.result_attrs),
        func.callee_signature(value).map(|callee| &callee.result_attrs),
    ];
    let from_attrs = attrs.into_iter().flatten().filter_map(|attrs| from_attribute(attrs, width));
    let from_node = data.attachment(MdKind::RANGE).and_then(|node| from_metadata(func.node(node)?, width));
    from_attrs.chain(from_node).fold(unknown, Facts::meet)
}

/// `range(i8 0, 2)`
fn from_attribute(attrs: &Attrs, width: u32) -> Option<Facts> {
    let (_, ends) = attrs.has(Attr::RANGE).then(|| attrs.argument("range"))??.split_once(' ')?;
    let (lo, hi) = ends.split_once(',')?;
    let int = |text: &str| Some(Int::new(width, text.trim().parse::<i128>().ok()? as u64));
    Some(Facts::from_range(&int(lo)?, &int(hi)?))
}

/// `!{i8 0, i8 2, i8 5, i8 7}`
fn from_metadata(operands: &[MdOperand], width: u32) -> Option<Facts> {
    fn int(operand: Option<&MdOperand>, width: u32) -> Option<&Int> {
        let MdOperand::Constant(_, constant) = operand? else { return None };
        constant.as_int().filter(|int| int.width() == width)
    }
    let ranges =
        operands.chunks(2).map(|ends| Some(Facts::from_range(int(ends.first(), width)?, int(ends.get(1), width)?)));
    ranges.reduce(|a, b| Some(a?.join(b?)))?
}
