//! What one numbering proves and another does not.
//!
//! A class of n values is n − 1 equalities, not all its pairs. Nothing is missed in code that either
//! side shows never to run, nor of a value that the other side already shows to be redundant: a
//! constant, or equal to a value that dominates it. Which of several such values a strategy names,
//! beneath a branch that makes them equal, is its own choice.

use cranelift_entity::EntitySet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::dom::DomTree;
use crate::gvn::{Class, Known, Numbering};
use crate::ir::{Block, Builtin, Constant, Function, Int, Op, Type, Use, Value};
use crate::text::{constant_text, operand_text};

/// How many earlier members of a class are searched for one that dominates a value.
const MAX_EARLIER: usize = 64;

/// A sentence on each thing that `finder` proves and `other` does not.
pub fn missed(func: &Function, finder: &Numbering, other: &Numbering) -> Vec<String> {
    let dom = DomTree::new(func);
    let constants = other.known_uses.iter().filter_map(|(used, known)| match known {
        Known::Constant(constant) => Some((*used, constant)),
        Known::Value(_) => None,
    });
    let known_uses: FxHashMap<Use, &Constant> = constants.collect();
    let undefined = after_false_assumptions(func, &dom, other, &known_uses);
    let is_live = |block: Block| finder.live_blocks.contains(block) && other.live_blocks.contains(block);
    let runs = |block: Block| is_live(block) && !undefined.contains(block);
    let insts = dom.preorder().iter().filter(|&&block| runs(block)).flat_map(|&block| func.insts(block));
    let is_reducible = dom.loops(func).iter().all(|id| dom.loops(func)[id].reducible);
    let (members, other_members, met) = Default::default();
    // A load of bytes that nothing has set has no class in common with any, but each use gets a constant.
    let is_unset =
        |&inst: &Value| func[inst].op == Op::Load && func.uses(inst).all(|used| known_uses.contains_key(&used));
    let redundant = func.all_insts().filter(is_unset).collect();
    let mut walk = Walk { func, dom: &dom, is_reducible, finder, other, members, other_members, met, redundant };
    let mut found: Vec<_> = func.args.iter().copied().chain(insts).filter_map(|value| walk.visit(value)).collect();

    for (used, known) in &finder.known_uses {
        let operand = func.operand(used.user, used.index);
        let is_moot = [operand, used.user].iter().any(|&value| other.constant(value).is_some())
            || finder.constant(used.user).is_some()
            || walk.redundant.contains(&used.user)
            || walk.gets_only_gaps(used.user)
            || func[operand].op == Op::Const
            || !func.block_of_use(*used).is_some_and(runs);
        if let Known::Constant(constant) = known
            && !is_moot
            && !known_uses.contains_key(used)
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
    let dead = dom.preorder().iter().filter(|&&block| other.live_blocks.contains(block) && !is_live(block));
    found.extend(dead.filter(|&&block| is_entered(block)).map(|&it| format!("{} never runs", func.show_block(it))));
    found
}

/// The blocks that cannot end without passing an `llvm.assume` that `numbering` shows to be false.
fn after_false_assumptions(
    func: &Function,
    dom: &DomTree,
    numbering: &Numbering,
    known_uses: &FxHashMap<Use, &Constant>,
) -> EntitySet<Block> {
    let is_false = |user: Value| {
        let condition = func.operand(user, 0);
        let known = known_uses.get(&Use { user, index: 0 }).copied().or(numbering.constant(condition));
        known.or(func.as_constant(condition)).and_then(Constant::as_int).is_some_and(Int::is_zero)
    };
    let mut blocks = EntitySet::new();
    for &block in dom.preorder() {
        let assumes_false = func.insts(block).any(|inst| func.builtin(inst) == Some(Builtin::Assume) && is_false(inst));
        if assumes_false || dom.idom(block).is_some_and(|above| blocks.contains(above)) {
            blocks.insert(block);
        }
    }
    blocks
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
        if other.constant(value).is_some() || self.redundant.contains(&value) || self.gets_only_gaps(value) {
            return None;
        } else if let Some(constant) = finder.constant(value) {
            return Some(constant_text(&func.ctx, func[value].ty, constant));
        }
        let is_missed = |&class: &Class| !other.classes_of(value).any(|theirs| self.met.contains(&(class, theirs)));
        let partner = finder.classes_of(value).filter(is_missed).find_map(|class| {
            let mut earlier = self.members.get(&class)?.iter().copied().rev().take(MAX_EARLIER);
            // A sharper class holds only where the value stands, so only what is at hand there counts.
            let anywhere = earlier.clone().next().filter(|&member| {
                self.is_reducible && finder.class(value) == Some(class) && self.share_trips(member, value)
            });
            earlier.rfind(|&member| self.dominates(member, value)).or(anywhere)
        });
        partner
            .filter(|&partner| other.constant(partner).is_none() && !self.gets_only_gaps(partner))
            .map(|partner| operand_text(func, partner))
    }

    /// Whether `value` is a phi to which the other side lets only `undef` and poison come.
    fn gets_only_gaps(&self, value: Value) -> bool {
        let func = self.func;
        let Some(block) = func.block_of(value).filter(|_| func[value].op == Op::Phi) else { return false };
        let mut live = func.incoming(value).filter(|&(pred, _)| self.other.is_live_edge(pred, block));
        live.all(|(_, input)| func.is_undefined(input))
    }

    /// Whether the two are in the same loop, or both in none.
    fn share_trips(&self, a: Value, b: Value) -> bool {
        let innermost = |value| self.dom.loops(self.func).innermost(self.func.block_of(value)?);
        innermost(a) == innermost(b)
    }

    fn dominates(&self, earlier: Value, value: Value) -> bool {
        let blocks = self.func.block_of(earlier).zip(self.func.block_of(value));
        blocks.is_none_or(|(above, below)| self.dom.dominates(above, below))
    }
}
