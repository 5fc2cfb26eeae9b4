//! An instruction as facts and rules see it.

use crate::ir::{Detail, Flags, Function, Op, Value};

/// A pure operation that its operator describes wholly, with no type or path beside it.
#[derive(Clone, Copy)]
pub struct Operation<'a> {
    pub op: Op,
    pub flags: Flags,
    pub operands: &'a [Value],
}

impl<'a> Operation<'a> {
    /// A field of a `*.with.overflow` counts as an operation on that call's operands.
    pub fn of(func: &'a Function, value: Value) -> Option<Self> {
        let data = &func[value];
        match (data.op, &data.detail) {
            (Op::ExtractValue, Detail::Path(path)) => {
                let call = func.operand(value, 0);
                let Op::Intrinsic(intrinsic) = func[call].op else { return None };
                let op = if path[0] == 0 { Op::Binary(intrinsic.checked_op()?.0) } else { func[call].op };
                Some(Operation { op, flags: Flags::empty(), operands: func.operands(call) })
            }
            (Op::Gep | Op::InsertValue, _) => None,
            (op, _) => op.is_pure().then(|| Operation { op, flags: data.flags, operands: func.operands(value) }),
        }
    }
}
