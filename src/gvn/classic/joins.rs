//! Numbers the phis of one block.
//!
//! A phi that stays is named after the first of its twins, not after its inputs. Every cycle of
//! values passes through a phi, so going round a loop makes no ever deeper terms.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::terms::Terms;
use crate::gvn::Class;
use crate::ir::Block;

/// The classes that come over the edges which count, each with its edge.
pub type Inputs = SmallVec<[(Block, Class); 2]>;

#[derive(Default)]
pub struct Joins(FxHashMap<Inputs, Class>);

impl Joins {
    /// The class of the next phi, which is `alone` unless its inputs agree or it has a twin.
    /// Inputs of the class `itself` only hand back what the phi was, and agree with anything.
    pub fn class(&mut self, terms: &Terms, mut inputs: Inputs, itself: Option<Class>, alone: Class) -> Class {
        let others = inputs.iter().map(|input| input.1).filter(|&class| Some(class) != itself);
        agreed(others).filter(|&class| !terms.is_undefined(class)).unwrap_or_else(|| {
            inputs.sort_unstable();
            *self.0.entry(inputs).or_insert(alone)
        })
    }
}

/// The one item that there is, however often.
pub fn agreed<T: PartialEq>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|first| items.all(|other| other == *first))
}
