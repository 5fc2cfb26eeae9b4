//! A function body: linked lists of blocks and of instructions, over dense tables.
//!
//! Predecessors follow the terminators by themselves; keeping phis in step is up to the caller.
//! Debug records sit in the lists, but only `*_with_debug` shows them.

use std::fmt;
use std::iter::successors;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cranelift_entity::{
    EntityList, EntityRef, ListPool, PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption,
};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::uses::OperandPool;
use super::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "b");

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub name: Name,
    /// Named by a `blockaddress`, so it must stay, under its name.
    pub address_taken: bool,
    preds: SmallVec<[Block; 4]>,
    first: PackedOption<Inst>,
    last: PackedOption<Inst>,
    placed: bool,
    prev: PackedOption<Block>,
    next: PackedOption<Block>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub ctx: Arc<Context>,
    /// Its name, signature and attributes.
    pub global: GlobalId,
    pub args: Vec<Value>,
    pub fresh_nodes: Vec<MdNode>,
    pub(super) values: PrimaryMap<Value, ValueData>,
    pub(super) pool: OperandPool,
    constants: IndexSet<(Type, Constant), FxBuildHasher>,
    constant_values: Vec<Value>,
    blocks: PrimaryMap<Block, BlockData>,
    block_lists: ListPool<Block>,
    first: PackedOption<Block>,
    last: PackedOption<Block>,
}

impl Index<Value> for Function {
    type Output = ValueData;
    #[inline]
    fn index(&self, value: Value) -> &ValueData {
        &self.values[value]
    }
}

impl IndexMut<Value> for Function {
    #[inline]
    fn index_mut(&mut self, value: Value) -> &mut ValueData {
        &mut self.values[value]
    }
}

impl Index<Block> for Function {
    type Output = BlockData;
    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block]
    }
}

impl IndexMut<Block> for Function {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block]
    }
}

/// A table with its first `length` entries in place. One that grows an entry at a time is much slower to fill.
pub fn table<K: EntityRef, V: Clone + Default>(length: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(length);
    table
}

/// Values.
impl Function {
    pub fn new(ctx: Arc<Context>, global: GlobalId) -> Self {
        Self {
            ctx,
            global,
            args: Vec::new(),
            fresh_nodes: Vec::new(),
            values: PrimaryMap::new(),
            pool: OperandPool::default(),
            constants: IndexSet::default(),
            constant_values: Vec::new(),
            blocks: PrimaryMap::new(),
            block_lists: ListPool::new(),
            first: None.into(),
            last: None.into(),
        }
    }

    /// Makes room for about this many instructions.
    pub fn reserve(&mut self, insts: usize) {
        self.values.reserve(insts);
        self.pool.reserve(2 * insts);
    }

    /// Without the `@`.
    pub fn name(&self) -> &str {
        &self.ctx.globals[self.global].name
    }

    pub fn signature(&self) -> &Signature {
        self.ctx.globals[self.global].signature().expect("a function's global is a function")
    }

    /// The size of a table indexed by `Value`. It counts debug records: base no budget on it.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    pub fn value_table<V: Clone + Default>(&self) -> SecondaryMap<Value, V> {
        table(self.value_capacity())
    }

    pub fn add_arg(&mut self, ty: Type, name: Name) -> Value {
        let detail = Detail::Index(self.args.len() as u32);
        let arg = self.values.push(ValueData { name, detail, ..ValueData::new(Op::Arg, ty) });
        self.args.push(arg);
        arg
    }

    /// The attributes of an argument. Those past the signature's parameters have none.
    pub fn arg_attrs(&self, value: Value) -> Option<&Attrs> {
        match (self[value].op, &self[value].detail) {
            (Op::Arg, &Detail::Index(index)) => self.signature().param_attrs.get(index as usize),
            _ => None,
        }
    }

    pub fn constant(&mut self, ty: Type, constant: Constant) -> Value {
        let (index, new) = self.constants.insert_full((ty, constant));
        if new {
            let data = ValueData::new(Op::Const, ty).with_detail(Detail::Index(index as u32));
            self.constant_values.push(self.values.push(data));
        }
        self.constant_values[index]
    }

    /// All the constants that have been asked for, whether or not anything still uses them.
    pub fn constants(&self) -> impl Iterator<Item = Value> {
        self.constant_values.iter().copied()
    }

    pub fn int(&mut self, int: Int) -> Value {
        self.constant(Type::Int(int.width()), Constant::Int(int))
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.constant(ty, Constant::Poison)
    }

    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<&Constant> {
        match (self[value].op, &self[value].detail) {
            (Op::Const, &Detail::Index(index)) => Some(&self.constants[index as usize].1),
            _ => None,
        }
    }

    pub fn as_int(&self, value: Value) -> Option<&Int> {
        self.as_constant(value)?.as_int()
    }

    /// Whether `value` is the constant `undef` or `poison`.
    pub fn is_undefined(&self, value: Value) -> bool {
        self.as_constant(value).is_some_and(Constant::is_undefined)
    }

    pub fn as_global(&self, value: Value) -> Option<&Global> {
        match self.as_constant(value)? {
            &Constant::Global(global) => Some(&self.ctx.globals[global]),
            _ => None,
        }
    }

    /// The operands of a metadata tuple.
    pub fn node(&self, node: Md) -> Option<&[MdOperand]> {
        let node = match node {
            Md::Numbered(number) => self.ctx.nodes.get(&number)?,
            Md::Inline(number) => self.ctx.inline_nodes.get(number),
            Md::Fresh(number) => &self.fresh_nodes[number as usize],
        };
        node.operands()
    }
}

/// Instructions.
impl Function {
    /// A new instruction, not yet in any block.
    pub fn create(&mut self, data: ValueData, operands: &[Value], blocks: &[Block]) -> Inst {
        let inst = self.values.push(data);
        self.init_operands(inst, operands);
        self[inst].blocks = EntityList::from_slice(blocks, &mut self.block_lists);
        inst
    }

    /// `None` for arguments, constants, and instructions that are in no block.
    #[inline]
    pub fn block_of(&self, value: Value) -> Option<Block> {
        self[value].parent.expand()
    }

    /// The block in which an operand is read: for a phi, the one its edge comes from.
    pub fn block_of_use(&self, used: Use) -> Option<Block> {
        match self[used.user].op {
            Op::Phi => Some(self.targets(used.user)[used.index]),
            _ => self.block_of(used.user),
        }
    }

    pub fn append(&mut self, block: Block, inst: Inst) {
        self.link(inst, block, self[block].last.expand(), None);
    }

    pub fn prepend(&mut self, block: Block, inst: Inst) {
        self.link(inst, block, None, self[block].first.expand());
    }

    pub fn insert_before(&mut self, anchor: Inst, inst: Inst) {
        let block = self.block_of(anchor).expect("the anchor is in a block");
        self.link(inst, block, self[anchor].prev.expand(), Some(anchor));
    }

    fn link(&mut self, inst: Inst, block: Block, prev: Option<Inst>, next: Option<Inst>) {
        debug_assert!(self[inst].parent.is_none());
        let data = &mut self[inst];
        (data.parent, data.prev, data.next) = (block.into(), prev.into(), next.into());
        match prev {
            Some(prev) => self[prev].next = inst.into(),
            None => self[block].first = inst.into(),
        }
        match next {
            Some(next) => self[next].prev = inst.into(),
            None => self[block].last = inst.into(),
        }
        if self[inst].op.is_terminator() {
            for &target in self.values[inst].blocks.as_slice(&self.block_lists) {
                self.blocks[target].preds.push(block);
            }
        }
    }

    /// Takes an instruction out of its block, to be put somewhere else.
    pub fn detach(&mut self, inst: Inst) {
        let data = &mut self[inst];
        let Some(block) = data.parent.take() else { return };
        let (prev, next) = (data.prev.take(), data.next.take());
        match prev {
            Some(prev) => self[prev].next = next.into(),
            None => self[block].first = next.into(),
        }
        match next {
            Some(next) => self[next].prev = prev.into(),
            None => self[block].last = prev.into(),
        }
        if self[inst].op.is_terminator() {
            for index in 0..self.targets(inst).len() {
                self.forget_pred(self.targets(inst)[index], block);
            }
        }
    }

    /// Deletes an instruction. Whatever still uses it, such as a debug record, gets poison.
    pub fn remove(&mut self, inst: Inst) {
        self.detach(inst);
        self.truncate_operands(inst, 0);
        if self.is_used(inst) || self.debug_uses(inst).next().is_some() {
            let poison = self.poison(self[inst].ty);
            self.replace_uses(inst, poison);
        }
    }

    pub fn insts_with_debug(&self, block: Block) -> impl Iterator<Item = Inst> {
        successors(self[block].first.expand(), |&inst| self[inst].next.expand())
    }

    pub fn insts(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts_with_debug(block).filter(|&inst| self[inst].op != Op::Debug)
    }

    /// The instructions after `inst` in its block.
    pub fn insts_after(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        let all = successors(self[inst].next.expand(), |&inst| self[inst].next.expand());
        all.filter(|&inst| self[inst].op != Op::Debug)
    }

    /// The instructions before `inst` in its block, nearest first.
    pub fn insts_before(&self, inst: Inst) -> impl Iterator<Item = Inst> {
        let all = successors(self[inst].prev.expand(), |&inst| self[inst].prev.expand());
        all.filter(|&inst| self[inst].op != Op::Debug)
    }

    /// Every instruction, in the order of the text.
    pub fn all_insts(&self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self[inst].op == Op::Phi)
    }

    pub fn last_inst(&self, block: Block) -> Option<Inst> {
        self[block].last.expand()
    }

    #[inline]
    pub fn terminator(&self, block: Block) -> Inst {
        self[block].last.expect("a block ends in a terminator")
    }
}

/// Edges and phis.
impl Function {
    /// A terminator's successors, or a phi's incoming blocks.
    #[inline]
    pub fn targets(&self, inst: Inst) -> &[Block] {
        self[inst].blocks.as_slice(&self.block_lists)
    }

    pub fn set_target(&mut self, inst: Inst, index: usize, target: Block) {
        let slot = &mut self.values[inst].blocks.as_mut_slice(&mut self.block_lists)[index];
        let old = std::mem::replace(slot, target);
        if let Some(block) = self.block_of(inst).filter(|_| self[inst].op.is_terminator()) {
            self.forget_pred(old, block);
            self[target].preds.push(block);
        }
    }

    fn forget_pred(&mut self, block: Block, pred: Block) {
        let preds = &mut self[block].preds;
        let index = preds.iter().rposition(|&other| other == pred).expect("the edge is recorded");
        preds.swap_remove(index);
    }

    /// One for each edge.
    #[inline]
    pub fn succs(&self, block: Block) -> &[Block] {
        self.targets(self.terminator(block))
    }

    /// One for each edge, in no useful order.
    pub fn preds(&self, block: Block) -> &[Block] {
        &self[block].preds
    }

    pub fn incoming(&self, phi: Inst) -> impl Iterator<Item = (Block, Value)> {
        self.targets(phi).iter().copied().zip(self.operands(phi).iter().copied())
    }

    pub fn incoming_from(&self, phi: Inst, pred: Block) -> Option<Value> {
        Some(self.operand(phi, self.targets(phi).iter().position(|&block| block == pred)?))
    }

    pub fn add_incoming(&mut self, phi: Inst, pred: Block, value: Value) {
        self.push_operand(phi, value);
        self.values[phi].blocks.push(pred, &mut self.block_lists);
    }

    /// The last entry takes the place of the removed one.
    pub fn remove_incoming(&mut self, phi: Inst, index: usize) {
        let last = self.operands(phi).len() - 1;
        self.set_operand(phi, index, self.operand(phi, last));
        self.truncate_operands(phi, last);
        self.values[phi].blocks.swap_remove(index, &mut self.block_lists);
    }
}

/// Blocks.
impl Function {
    /// The size of a table indexed by `Block`.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    pub fn block_table<V: Clone + Default>(&self) -> SecondaryMap<Block, V> {
        table(self.block_capacity())
    }

    /// A new block, not yet in the function's layout.
    pub fn create_block(&mut self, name: Name) -> Block {
        self.blocks.push(BlockData { name, ..BlockData::default() })
    }

    pub fn append_block(&mut self, block: Block) {
        self.link_block(block, self.last.expand(), None);
    }

    pub fn insert_block_after(&mut self, anchor: Block, block: Block) {
        self.link_block(block, Some(anchor), self.next_block(anchor));
    }

    fn link_block(&mut self, block: Block, prev: Option<Block>, next: Option<Block>) {
        let data = &mut self[block];
        (data.placed, data.prev, data.next) = (true, prev.into(), next.into());
        *prev.map_or(&mut self.first, |prev| &mut self.blocks[prev].next) = block.into();
        *next.map_or(&mut self.last, |next| &mut self.blocks[next].prev) = block.into();
    }

    /// Deletes a block and its instructions. Phis in its successors are left alone.
    pub fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self[block].last.expand() {
            self.remove(inst);
        }
        let data = &mut self[block];
        let (prev, next) = (data.prev.take(), data.next.take());
        data.placed = false;
        *prev.map_or(&mut self.first, |prev| &mut self.blocks[prev].next) = next.into();
        *next.map_or(&mut self.last, |next| &mut self.blocks[next].prev) = prev.into();
    }

    pub fn has_block(&self, block: Block) -> bool {
        self[block].placed
    }

    pub fn entry(&self) -> Block {
        self.first.expect("a function has an entry block")
    }

    pub fn next_block(&self, block: Block) -> Option<Block> {
        self[block].next.expand()
    }

    /// In the order of the text.
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        successors(self.first.expand(), |&block| self.next_block(block))
    }
}

/// Names for messages, as in the input where there was one.
impl Function {
    pub fn show(&self, value: Value) -> impl fmt::Display {
        fmt::from_fn(move |out| match self.as_constant(value) {
            Some(Constant::Int(int)) => write!(out, "{int}"),
            Some(&Constant::Global(global)) => write!(out, "@{}", self.ctx.globals[global].name),
            Some(_) => write!(out, "a constant"),
            None => self.write_name(out, self[value].name, self[value].op.name()),
        })
    }

    pub fn show_block(&self, block: Block) -> impl fmt::Display {
        fmt::from_fn(move |out| self.write_name(out, self[block].name, "block"))
    }

    fn write_name(&self, out: &mut fmt::Formatter<'_>, name: Name, kind: &str) -> fmt::Result {
        match name {
            Name::None => write!(out, "an unnamed {kind}"),
            Name::Number(number) => write!(out, "%{number}"),
            Name::Text(span) => write!(out, "%{}", self.ctx.text(span)),
            Name::Like(span) => write!(out, "a copy of %{}", self.ctx.text(span)),
        }
    }
}
