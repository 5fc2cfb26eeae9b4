//! What one numbering proves and another does not.
//!
//! A class of n values is n − 1 equalities, not all its pairs. Nothing is missed in code that either
//! side shows never to run, nor of a value that the other side already shows to be redundant: a
//! constant, or equal to a value that dominates it. Which of several such values a strategy names,
//! beneath a branch that makes them equal, is its own choice.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::dom::DomTree;
use crate::gvn::{Class, Known, Numbering};
use crate::ir::{Block, Function, Op, Type, Use, Value};
use crate::text::{constant_text, operand_text};

/// How many earlier members of a class are searched for one that dominates a value.
const MAX_EARLIER: usize = 64;

/// A sentence on each thing that `finder` proves and `other` does not.
pub fn missed(func: &Function, finder: &Numbering, other: &Numbering) -> Vec<String> {
    let dom = DomTree::new(func);
    let runs = |block: Block| finder.live_blocks.contains(block) && other.live_blocks.contains(block);
    let insts = dom.preorder().iter().filter(|&&block| runs(block)).flat_map(|&block| func.insts(block));
    let is_reducible = dom.loops(func).iter().all(|id| dom.loops(func)[id].reducible);
    let (members, other_members, met, redundant) = Default::default();
    let mut walk = Walk { func, dom: &dom, is_reducible, finder, other, members, other_members, met, redundant };
    let mut found: Vec<_> = func.args.iter().copied().chain(insts).filter_map(|value| walk.visit(value)).collect();

    let is_constant = |known: &&(Use, Known)| matches!(known.1, Known::Constant(_));
    let known_uses: FxHashSet<Use> = other.known_uses.iter().filter(is_constant).map(|known| known.0).collect();
    for (used, known) in &finder.known_uses {
        let operand = func.operand(used.user, used.index);
        let is_moot = [operand, used.user].iter().any(|&value| other.constant(value).is_some())
            || finder.constant(used.user).is_some()
            || walk.redundant.contains(&used.user)
            || func[operand].op == Op::Const
            || !func.block_of_use(*used).is_some_and(runs);
        if let Known::Constant(constant) = known
            && !is_moot
            && !known_uses.contains(used)
        {
            let constant = constant_text(&func.ctx, func[operand].ty, constant);
            found.push(format!(
                "{} = {constant} where {} reads it",
                operand_text(func, operand),
                reader(func, used.user)
            ));
        }
    }

    let redundant: FxHashSet<_> = other.redundant_stores.iter().collect();
    let stores = finder.redundant_stores.iter().filter(|store| !redundant.contains(store));
    for &store in stores.filter(|&&store| func.block_of(store).is_some_and(runs)) {
        let [value, address] = [0, 1].map(|index| operand_text(func, func.operand(store, index)));
        found.push(format!("{address} already holds {value} at {}", reader(func, store)));
    }

    let is_entered = |block| func.preds(block).iter().any(|&pred| runs(pred));
    let dead = dom.preorder().iter().filter(|&&block| other.live_blocks.contains(block) && !runs(block));
    found.extend(dead.filter(|&&block| is_entered(block)).map(|&it| format!("{} never runs", func.show_block(it))));
    found
}

/// An instruction by its name, or if it has no result, by its place.
fn reader(func: &Function, inst: Value) -> String {
    match func.block_of(inst).filter(|_| func[inst].ty == Type::Void) {
        Some(block) => format!("the {} in {}", func[inst].op.name(), func.show_block(block)),
        None => operand_text(func, inst),
    }
}

/// Visits values down the dominator tree.
struct Walk<'a> {
    func: &'a Function,
    dom: &'a DomTree,
    /// In a loop with two entries, what the phis of one are to those of the other depends on which
    /// of them a strategy takes for the header. There, only a value that dominates is a partner.
    is_reducible: bool,
    finder: &'a Numbering,
    other: &'a Numbering,
    /// Those so far, of each of the finder's classes.
    members: FxHashMap<Class, Vec<Value>>,
    other_members: FxHashMap<Class, Vec<Value>>,
    /// The values that the other side equates with one that dominates them.
    redundant: FxHashSet<Value>,
    /// A class of the finder and one of the other side that share a value.
    met: FxHashSet<(Class, Class)>,
}

impl Walk<'_> {
    fn visit(&mut self, value: Value) -> Option<String> {
        let earlier = self.other.classes_of(value).filter_map(|class| self.other_members.get(&class));
        if earlier.flat_map(|members| members.iter().rev().take(MAX_EARLIER)).any(|&it| self.dominates(it, value)) {
            self.redundant.insert(value);
        }
        self.other.classes_of(value).for_each(|class| self.other_members.entry(class).or_default().push(value));
        let equal = self.missed_equal(value);
        for class in self.finder.classes_of(value) {
            self.met.extend(self.other.classes_of(value).map(|theirs| (class, theirs)));
        }
        self.members.entry(self.finder.class(value)?).or_default().push(value);
        equal.map(|equal| format!("{} = {equal}", operand_text(self.func, value)))
    }

    fn missed_equal(&self, value: Value) -> Option<String> {
        let Self { func, finder, other, .. } = *self;
        if other.constant(value).is_some() || self.redundant.contains(&value) {
            return None;
        } else if let Some(constant) = finder.constant(value) {
            return Some(constant_text(&func.ctx, func[value].ty, constant));
        }
        let is_missed = |&class: &Class| !other.classes_of(value).any(|theirs| self.met.contains(&(class, theirs)));
        let partner = finder.classes_of(value).filter(is_missed).find_map(|class| {
            let mut earlier = self.members.get(&class)?.iter().copied().rev().take(MAX_EARLIER);
            // A sharper class holds only where the value stands, so only what is at hand there counts.
            let anywhere = earlier.clone().next().filter(|_| self.is_reducible && finder.class(value) == Some(class));
            earlier.rfind(|&member| self.dominates(member, value)).or(anywhere)
        });
        partner.filter(|&partner| other.constant(partner).is_none()).map(|partner| operand_text(func, partner))
    }

    fn dominates(&self, earlier: Value, value: Value) -> bool {
        let blocks = self.func.block_of(earlier).zip(self.func.block_of(value));
        blocks.is_none_or(|(above, below)| self.dom.dominates(above, below))
    }
}
