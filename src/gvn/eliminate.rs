//! The eliminator that all strategies share.
//!
//! It walks the dominator tree. An instruction gives way to its class's constant, or to the
//! outermost member that dominates it and passes the poison test. The CFG stays as it is.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::edits::{Edits, Price};
use super::{Class, Known, Numbering, Poison};
use crate::analysis::dom::DomTree;
use crate::edit;
use crate::ir::{Block, Function, Inst, Int, Op, Type, Value, table};
use crate::stats::Log;

/// How many dominating members of a class are tried.
const CANDIDATES: usize = 4;

/// Replaces and deletes what `numbering` shows to be redundant.
pub fn eliminate(func: &mut Function, dom: &DomTree, numbering: &mut Numbering, log: &mut Log) -> Edits {
    Eliminator::new(func, dom, numbering).run(log, |_, _| None)
}

pub struct Eliminator<'a> {
    pub func: &'a mut Function,
    pub dom: &'a DomTree,
    pub numbering: &'a mut Numbering,
    pub edits: Edits,
    block: Block,
    /// For each class, one more than the position in `leaders` of its innermost leader.
    innermost: SecondaryMap<Class, u32>,
    leaders: Vec<Leader>,
}

/// A value that stays, and may stand in for its class wherever `scope` dominates.
struct Leader {
    value: Value,
    class: Class,
    scope: Block,
    outer: u32,
}

impl<'a> Eliminator<'a> {
    pub fn new(func: &'a mut Function, dom: &'a DomTree, numbering: &'a mut Numbering) -> Self {
        let innermost = table(func.value_capacity());
        let (block, leaders) = (func.entry(), Vec::with_capacity(func.value_capacity()));
        Self { func, dom, numbering, edits: Edits::default(), block, innermost, leaders }
    }

    /// `rewrite` may offer a new value for an instruction that has no leader.
    pub fn run(mut self, log: &mut Log, mut rewrite: impl FnMut(&mut Self, Inst) -> Option<Value>) -> Edits {
        self.substitute_known_uses();
        for index in 0..self.func.args.len() {
            self.lead(self.func.args[index]);
        }
        let mut insts = Vec::new();
        for &block in self.dom.preorder() {
            if !self.numbering.live_blocks.contains(block) {
                continue;
            }
            self.enter(block);
            insts.clear();
            insts.extend(self.func.insts(block).filter(|&inst| self.numbering.class(inst).is_some()));
            for &inst in &insts {
                if self.func[inst].op.is_terminator() || !self.func.may_merge(inst) {
                    continue;
                }
                match self.stand_in(inst).or_else(|| rewrite(&mut self, inst)) {
                    Some(value) => self.edits.replace(inst, value),
                    None => self.lead(inst),
                }
            }
        }
        self.finish(log)
    }

    /// The members of `class` that dominate the current instruction, innermost first.
    pub fn leaders(&self, class: Class) -> impl Iterator<Item = Value> {
        let at = |position: u32| position.checked_sub(1).map(|index| &self.leaders[index as usize]);
        std::iter::successors(at(self.innermost[class]), move |leader| at(leader.outer))
            .take(CANDIDATES)
            .map(|leader| leader.value)
    }

    /// The block of the current instruction.
    pub fn block(&self) -> Block {
        self.block
    }

    /// What the operands of `inst` will be, but for the constants among them.
    pub fn variable_operands(&self, inst: Inst) -> impl Iterator<Item = Value> {
        let operands = (0..self.func.operands(inst).len()).map(move |index| self.edits.operand(self.func, inst, index));
        operands.filter(|&operand| self.func[operand].op != Op::Const)
    }

    pub fn poison(&self) -> Poison<'_> {
        Poison::new(self.func, self.dom, self.numbering).after(&self.edits)
    }

    /// Offers `value` to all that it dominates from here on.
    pub fn lead(&mut self, value: Value) {
        for class in self.numbering.classes_of(value) {
            self.leaders.push(Leader { value, class, scope: self.block, outer: self.innermost[class] });
            self.innermost[class] = self.leaders.len() as u32;
        }
    }

    /// The value of a constant class.
    pub fn constant(&mut self, class: Class) -> Option<Value> {
        let (ty, constant) = self.numbering.constants.get(&class)?.clone();
        let value = self.func.constant(ty, constant);
        self.numbering.classes[value] = class.into();
        Some(value)
    }

    fn enter(&mut self, block: Block) {
        while let Some(leader) = self.leaders.pop_if(|leader| !self.dom.dominates(leader.scope, block)) {
            self.innermost[leader.class] = leader.outer;
        }
        self.block = block;
        // The result of an `invoke` exists only past its normal edge.
        if let Some(above) = self.dom.idom(block) {
            let terminator = self.func.terminator(above);
            if self.func[terminator].op == Op::Invoke
                && self.func.may_merge(terminator)
                && self.func.targets(terminator)[0] == block
                && self.dom.is_only_way_in(self.func, above, block)
            {
                self.lead(terminator);
            }
        }
    }

    fn substitute_known_uses(&mut self) {
        self.numbering.known_uses.retain(|(used, _)| !self.func.is_fixed_operand(*used));
        for (used, known) in &self.numbering.known_uses {
            let ty = self.func[self.func.operand(used.user, used.index)].ty;
            let value = match known {
                Known::Constant(constant) => self.func.constant(ty, constant.clone()),
                Known::Value(value) => *value,
            };
            self.edits.substitute(*used, value);
        }
    }

    fn stand_in(&mut self, inst: Inst) -> Option<Value> {
        if self.func[inst].ty == Type::Token || self.func.is_must_tail(inst) {
            return None;
        }
        if !self.edits.is_relied_on(inst)
            && let Some(constant) = self.numbering.classes_of(inst).find_map(|class| self.constant(class))
        {
            return Some(constant);
        }
        let mut candidates: SmallVec<[Value; 2 * CANDIDATES]> = SmallVec::new();
        for class in self.numbering.classes_of(inst) {
            self.leaders(class).for_each(|leader| candidates.push(leader));
        }
        // A strategy compares what two loads read, and not whether, say, a sanitizer sees them.
        let func = &*self.func;
        if func[inst].op == Op::Load {
            candidates.retain(|&mut it| func[it].op != Op::Load || func[it].identity() == func[inst].identity());
        }
        let affordable = |&leader: &Value| Some((leader, self.poison().may_replace(leader, inst)?));
        let (leader, price): (Value, Price) = candidates.iter().rev().find_map(affordable)?;
        self.edits.pay(price);
        Some(leader)
    }

    fn finish(self, log: &mut Log) -> Edits {
        let Self { func, dom, numbering, edits, .. } = self;
        edits.apply(func, numbering.known_uses.iter().map(|known| known.0));
        log.add("operands-known", numbering.known_uses.len());
        log.add("replaced", edits.replaced.len());
        let mut deleted = 0;
        for &inst in &edits.replaced {
            let by = edits.resolve(inst);
            log.remark(format_args!("{} is replaced by {}", func.show(inst), func.show(by)));
            // A call that might not return may go all the same, if its twin did return.
            let repeats = func.is_repeatable_call(inst) && func.callee(by) == func.callee(inst);
            if repeats || !func.has_side_effects(inst) {
                func.remove(inst);
                deleted += 1;
            }
        }
        log.add("stores-deleted", numbering.redundant_stores.len());
        for &store in &numbering.redundant_stores {
            func.remove(store);
        }
        deleted += numbering.redundant_stores.len() + empty_dead_blocks(func, dom, numbering, log);
        log.add("instructions-deleted", deleted + delete_unused(func, dom));
        edits
    }
}

/// Leaves dead blocks with only what the CFG needs, and makes the branches around them constant.
fn empty_dead_blocks(func: &mut Function, dom: &DomTree, numbering: &Numbering, log: &mut Log) -> usize {
    let mut deleted = 0;
    for &block in if numbering.dead_edges.is_empty() { &[] } else { dom.preorder() } {
        let is_live = |target| numbering.is_live_edge(block, target);
        let terminator = func.terminator(block);
        if !numbering.live_blocks.contains(block) {
            let stays =
                |inst: Inst| func[inst].op.is_terminator() || func[inst].op.is_pad() || func[inst].ty == Type::Token;
            let dead: Vec<_> = func.insts(block).filter(|&inst| !stays(inst)).collect();
            deleted += dead.len();
            dead.into_iter().rev().for_each(|inst| func.remove(inst));
            log.count("blocks-deleted");
            continue;
        }
        if let (Op::Branch, &[then, otherwise]) = (func[terminator].op, func.targets(terminator))
            && is_live(then) != is_live(otherwise)
        {
            let condition = func.int(Int::bool(is_live(then)));
            func.set_operand(terminator, 0, condition);
        }
        for phi in func.phis(block).collect::<Vec<_>>() {
            for index in 0..func.targets(phi).len() {
                if !numbering.is_live_edge(func.targets(phi)[index], block) {
                    let poison = func.poison(func[phi].ty);
                    func.set_operand(phi, index, poison);
                }
            }
        }
    }
    deleted
}

/// Users come before their operands here, so one sweep is enough, cycles of phis aside.
fn delete_unused(func: &mut Function, dom: &DomTree) -> usize {
    let mut deleted = 0;
    for &block in dom.preorder().iter().rev() {
        let mut anchor = func.terminator(block);
        while let Some(inst) = { func.insts_before(anchor).next() } {
            if func.is_used(inst) || func.has_side_effects(inst) {
                anchor = inst;
            } else {
                func.remove(inst);
                deleted += 1;
            }
        }
    }
    deleted
}

/// Takes out of each switch the cases that lead where it never goes.
pub fn prune_switches(func: &mut Function, dom: &DomTree, numbering: &Numbering, log: &mut Log) {
    for &block in if numbering.dead_edges.is_empty() { &[] } else { dom.preorder() } {
        let switch = func.terminator(block);
        let is_live = |target: Block| numbering.is_live_edge(block, target);
        if func[switch].op != Op::Switch || !numbering.live_blocks.contains(block) {
            continue;
        }
        let edges = func.operands(switch).iter().copied().zip(func.targets(switch).iter().copied());
        let (mut live, dead): (Vec<_>, Vec<_>) = edges.partition(|edge| is_live(edge.1));
        if dead.is_empty() {
            continue;
        }
        // If the default is dead, the first case takes its place.
        live[0].0 = func.operand(switch, 0);
        let (operands, targets): (Vec<_>, Vec<_>) = live.into_iter().unzip();
        dead.iter().for_each(|&(_, target)| edit::forget_edge(func, block, target));
        match targets[..] {
            [_] => edit::set_terminator(func, block, Op::Jump, &[], &targets),
            _ => edit::set_terminator(func, block, Op::Switch, &operands, &targets),
        };
        log.add("cases-deleted", dead.len());
    }
}
