//! Copying blocks.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::*;
use crate::ir::*;

/// Whether `blocks` may be copied together. `contains` says whether a block is among them.
pub fn may_copy(func: &Function, blocks: &[Block], contains: impl Fn(Block) -> bool) -> bool {
    let is_outside = |used: &Use| !func.block_of_use(*used).is_some_and(&contains);
    let may_copy = |inst: Inst| match func[inst].op {
        Op::CallBr => false,
        Op::Verbatim(Verbatim::Unknown | Verbatim::CatchPad | Verbatim::CleanupPad) => false,
        Op::Verbatim(_) if func[inst].op.is_terminator() => false,
        _ if func.bars(inst).contains(Bars::COPY) => false,
        // No phi may stand for a token, or for the slot that a lifetime marker names.
        _ if !func.ctx.types.allows_new_phis(func[inst].ty) => !func.uses(inst).any(|used| is_outside(&used)),
        Op::Alloca if matches!(&func[inst].detail, Detail::Alloca(slot) if !slot.keywords.is_empty()) => false,
        Op::Alloca => !func.uses(inst).filter(is_outside).any(|used| func.is_fixed_operand(used)),
        _ => true,
    };
    blocks.iter().all(|&block| !func[block].address_taken && func.insts(block).all(may_copy))
}

/// Whether `block` opens a `noalias` scope. A copy of it alone would put two runs of the scope's
/// accesses on one path, with nothing to tell them apart.
pub fn declares_scope(func: &Function, block: Block) -> bool {
    func.insts(block).any(|inst| func.builtin(inst) == Some(Builtin::NoAliasScopeDecl))
}

/// What stands for each original in a copy. Everything else stands for itself.
#[derive(Default)]
pub struct Copies {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Copies {
    pub fn value(&self, value: Value) -> Value {
        self.values.get(&value).copied().unwrap_or(value)
    }

    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }

    /// A copy of `inst` over the copies made so far, not yet in any block.
    pub fn copy_inst(&mut self, func: &mut Function, inst: Inst) -> Inst {
        let operands: SmallVec<[Value; 4]> = func.operands(inst).iter().map(|&value| self.value(value)).collect();
        let targets: SmallVec<[Block; 4]> = func.targets(inst).iter().map(|&block| self.block(block)).collect();
        let copy = func.create(func[inst].copy(), &operands, &targets);
        if func[inst].ty != Type::Void {
            self.values.insert(inst, copy);
        }
        copy
    }
}

/// Copies `blocks`, in which definitions come before their uses but for phis, and lays the copies
/// out after `anchor`. Edges among them lead to the copies, and the phis beyond their exits gain
/// entries. The entries for edges from outside, and the uses outside, are left to the caller.
pub fn clone_blocks(func: &mut Function, blocks: &[Block], mut anchor: Block) -> Copies {
    let mut copies = Copies::default();
    for &block in blocks {
        let copy = func.create_block(func[block].name.for_copy());
        func.insert_block_after(anchor, copy);
        copies.blocks.insert(block, copy);
        anchor = copy;
    }
    for &block in blocks {
        for inst in func.insts_with_debug(block).collect::<Vec<_>>() {
            let copy = copies.copy_inst(func, inst);
            func.append(copies.block(block), copy);
        }
    }
    for &block in blocks {
        for phi in phis_of(func, block) {
            for index in 0..func.operands(phi).len() {
                func.set_operand(copies.value(phi), index, copies.value(func.operand(phi, index)));
            }
        }
        for index in 0..func.succs(block).len() {
            let succ = func.succs(block)[index];
            if !copies.blocks.contains_key(&succ) {
                add_copied_entries(func, succ, block, &copies);
            }
        }
    }
    copies
}

/// Gives each phi of `succ` an entry for one edge from the copy of `block`.
fn add_copied_entries(func: &mut Function, succ: Block, block: Block, copies: &Copies) {
    for phi in phis_of(func, succ) {
        let value = func.incoming_from(phi, block).expect("a phi has an entry for each edge");
        func.add_incoming(phi, copies.block(block), copies.value(value));
    }
}

/// A `noalias` scope holds for one run of its declaration. Before a declaration is copied along a
/// path, the accesses copied with it give up their scopes, or those of two runs would be compared.
pub fn forget_declared_scopes(func: &mut Function, blocks: &[Block]) {
    let insts = || blocks.iter().flat_map(|&block| func.insts(block));
    if insts().any(|inst| func.builtin(inst) == Some(Builtin::NoAliasScopeDecl)) {
        for inst in insts().collect::<Vec<_>>() {
            func[inst].metadata.retain(|it| !matches!(it.kind, MdKind::ALIAS_SCOPE | MdKind::NOALIAS));
        }
    }
}

/// The result of [`copy_for_preds`].
pub struct Copied {
    pub block: Block,
    /// Those that repairing SSA inserted.
    pub phis: Vec<Inst>,
    /// The blocks that repairing SSA visited.
    pub effort: usize,
}

/// Gives `preds`, some of the predecessors of `block`, a copy of it for themselves, and repairs
/// SSA. If they are known to go on to `successor`, the copy jumps there.
///
/// The copy keeps its phis, even with one entry. That way they all read the values from before the
/// block, also round a loop, where they may read one another.
pub fn copy_for_preds(func: &mut Function, block: Block, preds: &[Block], successor: Option<Block>) -> Copied {
    forget_declared_scopes(func, &[block]);
    let copy = func.create_block(func[block].name.for_copy());
    func.insert_block_after(preds[preds.len() - 1], copy);
    let mut copies = Copies::default();
    let insts: SmallVec<[Inst; 16]> = func.insts_with_debug(block).collect();
    for &inst in &insts {
        let new = match (func[inst].op, successor) {
            (Op::Phi, _) => {
                let phi = func.create(func[inst].copy(), &[], &[]);
                copies.values.insert(inst, phi);
                phi
            }
            (op, Some(successor)) if op.is_terminator() => {
                let jump = func.create(func[inst].copy(), &[], &[]);
                func.append(copy, jump);
                set_terminator(func, copy, Op::Jump, &[], &[successor]);
                continue;
            }
            _ => copies.copy_inst(func, inst),
        };
        func.append(copy, new);
    }
    copies.blocks.insert(block, copy);
    for &pred in preds {
        for _ in 0..retarget(func, pred, block, copy) {
            for phi in phis_of(func, block) {
                let index = func.targets(phi).iter().rposition(|&from| from == pred).expect("each edge has an entry");
                func.add_incoming(copies.value(phi), pred, func.operand(phi, index));
                func.remove_incoming(phi, index);
            }
        }
    }
    for index in 0..func.succs(copy).len() {
        add_copied_entries(func, func.succs(copy)[index], block, &copies);
    }
    let (mut phis, mut effort) = (Vec::new(), 0);
    for inst in insts {
        if is_read_elsewhere(func, inst) {
            let mut ssa = Ssa::new(func[inst].ty, func[inst].name);
            ssa.define(block, inst);
            ssa.define(copy, copies.value(inst));
            ssa.rewrite_uses(func, inst);
            phis.append(&mut ssa.phis);
            effort += ssa.effort;
        }
    }
    Copied { block: copy, phis, effort }
}
