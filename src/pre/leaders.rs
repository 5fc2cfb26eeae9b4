//! The places where each value is at hand, in the order of the dominator tree.
//!
//! This is the sparse form of GVN-PRE's sets of available values: what a block inherits from its
//! dominators is found by a binary search, and is stored nowhere. A place stays listed when its
//! instruction moves on or is replaced.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::flow::Point;
use crate::analysis::dom::DomTree;
use crate::gvn::Class;
use crate::ir::{Block, Function, Value, table};

/// How many places before a point are tried for one that dominates it.
const MAX_TRIES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Place {
    pub at: Point,
    pub value: Value,
}

pub struct Leaders<'a> {
    dom: &'a DomTree,
    places: SecondaryMap<Class, SmallVec<[Place; 1]>>,
}

impl<'a> Leaders<'a> {
    pub fn new(func: &Function, dom: &'a DomTree) -> Self {
        Self { dom, places: table(func.value_capacity()) }
    }

    pub fn add(&mut self, class: Class, place: Place) {
        let position = self.count_before(class, place.at);
        self.places[class].insert(position, place);
    }

    pub fn lists(&self, class: Class, place: Place) -> bool {
        let after = &self.places[class][self.count_before(class, place.at)..];
        after.iter().take_while(|other| other.at == place.at).any(|&other| other == place)
    }

    pub fn count(&self, class: Class) -> usize {
        self.places[class].len()
    }

    /// The places that dominate `point`, nearest first.
    pub fn above(&self, class: Class, point: Point) -> impl Iterator<Item = Place> {
        let before = self.places[class][..self.count_before(class, point)].iter().rev().take(MAX_TRIES);
        before.copied().filter(move |place| self.dom.dominates(place.at.block, point.block))
    }

    /// The places in the blocks that `block` strictly dominates.
    pub fn below(&self, class: Class, block: Block) -> &[Place] {
        let after = &self.places[class][self.count_before(class, Point::end(block))..];
        &after[..after.partition_point(|place| self.dom.dominates(block, place.at.block))]
    }

    pub fn within(&self, class: Class, block: Block) -> impl Iterator<Item = Place> {
        let after = self.places[class][self.count_before(class, Point::start(block))..].iter().copied();
        after.take_while(move |place| place.at.block == block)
    }

    pub fn count_before(&self, class: Class, point: Point) -> usize {
        let order = |point: Point| (self.dom.position(point.block), point.index);
        self.places[class].partition_point(|place| order(place.at) < order(point))
    }
}
