//! The loop forest, irreducible loops included, after Havlak, "Nesting of Reducible and
//! Irreducible Loops".
//!
//! Every target of a back edge heads one loop. An irreducible loop has other ways in as well; its
//! header is the one that the depth-first search took.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl, packed_option::PackedOption};

use super::order::Order;
use crate::ir::{Block, Function};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

pub struct LoopData {
    pub header: Block,
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Whether the header is the only way in.
    pub reducible: bool,
    pub innermost: bool,
    /// Its blocks in [`Loops::nested_order`].
    span: Range<u32>,
}

pub struct Loops {
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
    nested_order: Vec<Block>,
    positions: SecondaryMap<Block, u32>,
}

impl std::ops::Index<Loop> for Loops {
    type Output = LoopData;
    fn index(&self, id: Loop) -> &LoopData {
        &self.loops[id]
    }
}

impl Loops {
    pub fn new(func: &Function, order: &Order) -> Loops {
        let mut positions = SecondaryMap::with_default(u32::MAX);
        positions.resize(func.block_capacity());
        let mut forest = Loops {
            loops: PrimaryMap::new(),
            innermost: func.block_table(),
            nested_order: order.blocks().to_vec(),
            positions,
        };
        forest.discover(func, order);
        forest.lay_out(order);
        forest
    }

    /// Finds inner loops first. Each then stands for all its blocks in the loops around it.
    fn discover(&mut self, func: &Function, order: &Order) {
        let mut merged_into = func.block_table::<PackedOption<Block>>();
        let mut side_entries = SecondaryMap::<Loop, Vec<Block>>::new();
        let preds = |block| func.preds(block).iter().copied().filter(|&pred| order.is_reachable(pred));
        let mut work = Vec::new();
        for &header in order.blocks().iter().rev() {
            let latches = || func.preds(header).iter().filter(|&&pred| order.is_back_edge(pred, header));
            if latches().next().is_none() {
                continue;
            }
            work.extend(latches());
            let data = LoopData { header, parent: None, depth: 1, reducible: true, innermost: true, span: 0..1 };
            let id = self.loops.push(data);
            self.innermost[header] = id.into();
            while let Some(block) = work.pop() {
                if !order.descends_from(block, header) {
                    self.loops[id].reducible = false;
                    side_entries[id].push(block);
                    continue;
                }
                let block = outermost_header(&mut merged_into, block);
                if block == header {
                    continue;
                }
                merged_into[block] = header.into();
                work.extend(preds(block));
                if let Some(inner) = self.innermost[block].expand() {
                    self.loops[inner].parent = Some(id);
                    self.loops[id].innermost = false;
                    self.loops[id].span.end += self.loops[inner].span.end;
                    work.append(&mut side_entries[inner]);
                } else {
                    self.innermost[block] = id.into();
                    self.loops[id].span.end += 1;
                }
            }
        }
    }

    /// Gives each loop a run of positions, as long as the size that `discover` left in its span.
    fn lay_out(&mut self, order: &Order) {
        let mut next_outside = 0;
        let mut next_inside = SecondaryMap::<Loop, u32>::new();
        for &block in order.blocks() {
            let headed = self.headed_by(block);
            let around = headed.map_or(self.innermost(block), |id| self[id].parent);
            let next = around.map_or(&mut next_outside, |id| &mut next_inside[id]);
            let position = *next;
            *next += headed.map_or(1, |id| self[id].span.end);
            if let Some(id) = headed {
                self.loops[id].span = position..*next;
                self.loops[id].depth = around.map_or(1, |parent| self[parent].depth + 1);
                next_inside[id] = position + 1;
            }
            self.positions[block] = position;
            self.nested_order[position as usize] = block;
        }
    }

    /// Inner loops come before those around them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.innermost(block).filter(|&id| self[id].header == block)
    }

    /// The number of loops around `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.innermost(block).map_or(0, |id| self[id].depth)
    }

    pub fn contains(&self, id: Loop, block: Block) -> bool {
        self[id].span.contains(&self.positions[block])
    }

    /// The header first. Inner loops are included.
    pub fn blocks(&self, id: Loop) -> &[Block] {
        let span = &self[id].span;
        &self.nested_order[span.start as usize..span.end as usize]
    }

    /// The reachable blocks, with each loop in one piece. Only back edges lead backwards.
    pub fn nested_order(&self) -> &[Block] {
        &self.nested_order
    }

    /// The position in [`Self::nested_order`].
    pub fn position(&self, block: Block) -> usize {
        self.positions[block] as usize
    }
}

/// The header of the outermost loop found so far around `block`, or else `block`.
fn outermost_header(merged_into: &mut SecondaryMap<Block, PackedOption<Block>>, mut block: Block) -> Block {
    while let Some(parent) = merged_into[block].expand() {
        let grandparent = merged_into[parent].expand().unwrap_or(parent);
        merged_into[block] = grandparent.into();
        block = grandparent;
    }
    block
}
