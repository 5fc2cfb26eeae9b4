//! How many registers a loop has to spare.
//!
//! A loop holds its header's phis and the values that it reads from outside for all of its trips.
//! Once those fill the machine's registers, one more is kept on the stack: reading it costs as much
//! as most operations do, and each edge that changes it costs a store.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::analysis::loops::{Loop, Loops};
use crate::ir::{Builtin, Function, Inst, Op, Type, Value};

/// The registers that the values within one trip are supposed to need.
const TEMPORARIES: i32 = 3;
/// A loop with more blocks is taken to have no register to spare.
const MAX_BLOCKS: usize = 200;

/// The integer registers that a function may use, by the start of a target triple.
pub fn registers_of(triple: &str) -> u32 {
    let is_any = |architectures: &[&str]| architectures.iter().any(|name| triple.starts_with(name));
    if is_any(&["i386", "i486", "i586", "i686"]) {
        7
    } else if is_any(&["aarch64", "arm64", "riscv", "powerpc", "loongarch", "mips", "sparc"]) {
        28
    } else if is_any(&["wasm", "nvptx", "amdgcn", "spir"]) {
        256
    } else {
        15
    }
}

/// Integers and pointers live in one kind of register, floats and vectors in another.
#[derive(Clone, Copy)]
struct Spare {
    integer: i32,
    float: i32,
}

impl Spare {
    fn of_type(&mut self, ty: Type) -> &mut i32 {
        if matches!(ty, Type::Int(_) | Type::Ptr(_)) { &mut self.integer } else { &mut self.float }
    }
}

/// Each loop is surveyed when it is first asked about.
pub struct Pressure<'a> {
    loops: &'a Loops,
    registers: i32,
    spare: SecondaryMap<Loop, Option<Spare>>,
}

impl<'a> Pressure<'a> {
    /// `registers` is the answer of [`CostModel::registers`](super::CostModel::registers).
    pub fn new(loops: &'a Loops, registers: u32) -> Self {
        Pressure { loops, registers: registers.try_into().unwrap_or(i32::MAX), spare: SecondaryMap::new() }
    }

    /// How many more values of type `ty` the loop can hold.
    pub fn spare(&mut self, func: &Function, id: Loop, ty: Type) -> usize {
        (*self.entry(func, id).of_type(ty)).try_into().unwrap_or(0)
    }

    /// The loop is about to hold one more value of type `ty`.
    pub fn take(&mut self, func: &Function, id: Loop, ty: Type) {
        *self.entry(func, id).of_type(ty) -= 1;
    }

    fn entry(&mut self, func: &Function, id: Loop) -> &mut Spare {
        self.spare[id].get_or_insert_with(|| survey(func, self.loops, id, self.registers))
    }
}

fn survey(func: &Function, loops: &Loops, id: Loop, registers: i32) -> Spare {
    let blocks = loops.blocks(id);
    if blocks.len() > MAX_BLOCKS {
        return Spare { integer: 0, float: 0 };
    }
    let mut held: FxHashSet<Value> = func.phis(blocks[0]).collect();
    let mut calls = false;
    for inst in blocks.iter().flat_map(|&block| func.insts(block)) {
        if func.is_marker(inst) || (func[inst].op == Op::Phi && held.contains(&inst)) {
            continue;
        }
        calls |= is_real_call(func, inst);
        let is_outside = |&value: &Value| func.block_of(value).is_none_or(|home| !loops.contains(id, home));
        held.extend(
            func.operands(inst).iter().copied().filter(is_outside).filter_map(|value| register_for(func, value)),
        );
    }
    // The usual conventions preserve two in five of the integer registers across a call, and few others.
    let mut spare = match calls {
        true => Spare { integer: registers / 5 * 2, float: 0 },
        false => Spare { integer: registers - TEMPORARIES, float: registers - TEMPORARIES },
    };
    for value in held {
        *spare.of_type(func[value].ty) -= 1;
    }
    spare
}

/// Whether `inst` becomes a call in machine code.
pub fn is_real_call(func: &Function, inst: Inst) -> bool {
    func[inst].op.is_call() && !func.is_marker(inst) && matches!(func.builtin(inst), None | Some(Builtin::Memcpy))
}

/// The value that has to be in a register where `value` is read. Constants, stack slots and offsets
/// are parts of an instruction.
fn register_for(func: &Function, value: Value) -> Option<Value> {
    let is_offset = func[value].op == Op::Gep && func.operands(value)[1..].iter().all(|&it| func[it].op == Op::Const);
    let base = if is_offset { func.operand(value, 0) } else { value };
    (!matches!(func[base].op, Op::Const | Op::Alloca)).then_some(base)
}
