//! Regions: parts of a function that can be copied out and optimized by themselves.

use cranelift_entity::{SecondaryMap, packed_option::PackedOption};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Copies, block_set, distinct};
use crate::analysis::{dom::DomTree, order::Order};
use crate::ir::*;

/// Each exit may have to name each value, so regions are kept small.
const MAX_BLOCKS: usize = 256;

/// A set of blocks that is entered only at the first. Within it, only back edges lead backwards.
#[derive(Clone, Debug)]
pub struct Region {
    pub blocks: Vec<Block>,
}

/// Divides those of `blocks` that are still reachable into regions that do not overlap.
pub fn regions(func: &Function, blocks: &[Block]) -> Vec<Region> {
    if blocks.is_empty() {
        return Vec::new();
    }
    let wanted = block_set(blocks);
    let mut regions: Vec<Region> = Vec::new();
    let mut homes = func.block_table::<Option<usize>>();
    for &block in Order::new(func).blocks().iter().filter(|&&block| wanted.contains(block)) {
        // The source of a back edge has no home yet, so a loop header starts a region.
        let mut above = func.preds(block).iter().map(|&pred| homes[pred]);
        let shared = above.next().flatten().filter(|&home| above.all(|other| other == Some(home)));
        let home = shared.filter(|&home| regions[home].blocks.len() < MAX_BLOCKS).unwrap_or_else(|| {
            regions.push(Region { blocks: Vec::new() });
            regions.len() - 1
        });
        regions[home].blocks.push(block);
        homes[block] = Some(home);
    }
    regions
}

/// A region as a function of its own. It is for analysis only, and is no valid LLVM IR.
pub struct Outlined {
    pub func: Function,
    /// What each value is in the source. Stubs, and arguments that merge several values, are nothing.
    pub original: SecondaryMap<Value, PackedOption<Value>>,
    /// What each block is in the source. The new entry and the stubs are nothing.
    pub original_blocks: SecondaryMap<Block, PackedOption<Block>>,
}

/// The operator of a stub: it uses its operands, may do anything to memory, and may not return.
pub const STUB: Op = Op::Verbatim(Verbatim::Unknown);

/// Copies `region` without its debug records, at a cost in proportion to its size.
///
/// Values that enter become arguments without attributes, and constants stay constants. Each exit
/// leads to a [stub](STUB) that uses what lives on. Edges from outside to a block other than the
/// first are ignored, so a path can be outlined too.
pub fn outline(source: &Function, region: &Region) -> Outlined {
    let mut func = Function::new(source.ctx.clone(), source.global);
    func.fresh_nodes = source.fresh_nodes.clone();
    // The parameters stay unused: their attributes say nothing true of a part of the function.
    for &param in &source.signature().params {
        func.add_arg(param, Name::None);
    }
    let outlined = Outlined { func, original: SecondaryMap::new(), original_blocks: SecondaryMap::new() };
    let mut outliner = Outliner { source, outlined, copies: Copies::default(), stubs: Vec::new() };
    outliner.copy(&region.blocks);
    outliner.keep_alive(&region.blocks);
    outliner.outlined
}

struct Outliner<'a> {
    source: &'a Function,
    outlined: Outlined,
    copies: Copies,
    stubs: Vec<Inst>,
}

impl Outliner<'_> {
    fn copy(&mut self, blocks: &[Block]) {
        let source = self.source;
        let entry = self.block(Name::None);
        for &block in blocks {
            let copy = self.block(source[block].name);
            self.outlined.func[copy].address_taken = source[block].address_taken;
            self.copies.blocks.insert(block, copy);
            self.outlined.original_blocks[copy] = block.into();
        }
        self.add(entry, ValueData::new(Op::Jump, Type::Void), &[self.copies.block(blocks[0])]);
        let mut exits = Vec::new();
        for &block in blocks {
            let outside = distinct(source.succs(block)).into_iter().filter(|&succ| !self.contains(succ));
            let outside: SmallVec<[Block; 4]> = outside.collect();
            let stubs: FxHashMap<Block, Block> = outside.iter().map(|&succ| (succ, self.stub())).collect();
            exits.extend(outside.iter().map(|&succ| (block, succ)));
            for inst in source.insts(block) {
                let targets = if source[inst].op == Op::Phi { &[] } else { source.targets(inst) };
                let target = |succ: &Block| stubs.get(succ).copied().unwrap_or_else(|| self.copies.block(*succ));
                let targets: SmallVec<[Block; 4]> = targets.iter().map(target).collect();
                let mut data = source[inst].copy();
                data.name = source[inst].name;
                let copy = self.add(self.copies.block(block), data, &targets);
                self.pair(inst, copy);
            }
        }
        for inst in blocks.iter().flat_map(|&block| source.insts(block)) {
            let copy = self.copies.value(inst);
            if source[inst].op != Op::Phi {
                let operands: SmallVec<[Value; 4]> = source.operands(inst).iter().map(|&it| self.value(it)).collect();
                self.outlined.func.set_operands(copy, &operands);
                continue;
            }
            if source.block_of(inst) == Some(blocks[0]) {
                let value = self.entering(inst);
                self.outlined.func.add_incoming(copy, entry, value);
            }
            for (pred, value) in source.incoming(inst) {
                if self.contains(pred) {
                    let value = self.value(value);
                    self.outlined.func.add_incoming(copy, self.copies.block(pred), value);
                }
            }
        }
        for (exit, (from, to)) in exits.into_iter().enumerate() {
            for value in source.phis(to).filter_map(|phi| source.incoming_from(phi, from)) {
                let value = self.value(value);
                self.outlined.func.push_operand(self.stubs[exit], value);
            }
        }
    }

    /// Has each value that is read outside be used by the stubs that it dominates.
    fn keep_alive(&mut self, blocks: &[Block]) {
        let source = self.source;
        let dom = DomTree::new(&self.outlined.func);
        for inst in blocks.iter().flat_map(|&block| source.insts(block)) {
            if source.uses(inst).all(|used| source.block_of_use(used).is_some_and(|block| self.contains(block))) {
                continue;
            }
            let (func, copy) = (&mut self.outlined.func, self.copies.value(inst));
            // An `invoke` has its result only along its first edge.
            let from = if func[copy].op.is_terminator() { Some(func.targets(copy)[0]) } else { func.block_of(copy) };
            for &stub in &self.stubs {
                if from.zip(func.block_of(stub)).is_some_and(|(from, exit)| dom.dominates(from, exit)) {
                    func.push_operand(stub, copy);
                }
            }
        }
    }

    /// What a phi of the first block holds when the region is entered.
    fn entering(&mut self, phi: Inst) -> Value {
        let source = self.source;
        let mut inputs = source.incoming(phi).filter(|&(pred, _)| !self.contains(pred)).map(|(_, value)| value);
        let only = inputs.next().filter(|&first| inputs.all(|input| input == first));
        // A value of the region that comes back to it is from an earlier visit.
        let only = only.filter(|&value| !source.block_of(value).is_some_and(|block| self.contains(block)));
        // The copy may choose a value for `undef`, but cannot change an edge from outside.
        match only.filter(|&value| !source.is_undefined(value)) {
            Some(value) => self.value(value),
            None => self.outlined.func.add_arg(source[phi].ty, Name::None),
        }
    }

    fn contains(&self, block: Block) -> bool {
        self.copies.blocks.contains_key(&block)
    }

    fn value(&mut self, value: Value) -> Value {
        if let Some(&copy) = self.copies.values.get(&value) {
            return copy;
        }
        let data = &self.source[value];
        let copy = match self.source.as_constant(value) {
            Some(constant) => self.outlined.func.constant(data.ty, constant.clone()),
            None => self.outlined.func.add_arg(data.ty, data.name),
        };
        self.pair(value, copy);
        copy
    }

    fn pair(&mut self, value: Value, copy: Value) {
        self.copies.values.insert(value, copy);
        self.outlined.original[copy] = value.into();
    }

    fn block(&mut self, name: Name) -> Block {
        let block = self.outlined.func.create_block(name);
        self.outlined.func.append_block(block);
        block
    }

    fn add(&mut self, block: Block, data: ValueData, targets: &[Block]) -> Inst {
        let inst = self.outlined.func.create(data, &[], targets);
        self.outlined.func.append(block, inst);
        inst
    }

    fn stub(&mut self) -> Block {
        let block = self.block(Name::None);
        let text = Detail::Template(Box::new(Template(vec![Piece::Text("leave".into())])));
        let stub = self.add(block, ValueData::new(STUB, Type::Void).with_detail(text), &[]);
        self.stubs.push(stub);
        self.add(block, ValueData::new(Op::Unreachable, Type::Void), &[]);
        block
    }
}
