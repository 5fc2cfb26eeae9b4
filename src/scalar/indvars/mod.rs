//! Induction variables: counters take the width of the addresses that they index, and what grows
//! by a fixed amount on each trip gets a phi of its own. Both make new phis, as no rule can.

mod reduce;
mod widen;

use crate::analysis::dom::DomTree;
use crate::analysis::hints;
use crate::analysis::loops::{Loop, Loops};
use crate::analysis::order::Order;
use crate::cost::Pressure;
use crate::edit;
use crate::ir::*;
use crate::stats::Log;

/// How deep an invariant expression that is still in the loop may be.
const MAX_INVARIANT_DEPTH: usize = 4;
/// How many values are derived from one counter.
const MAX_FAMILY: usize = 96;
/// How many uses of each are looked at.
const MAX_USES: usize = 256;

#[derive(Clone, Copy)]
pub struct Options {
    pub widen: bool,
    pub reduce: bool,
}

pub fn run(func: &mut Function, options: Options, registers: u32, log: &mut Log) {
    let loops = Loops::new(func, &Order::new(func));
    let entries = |id: Loop| (loops[id].header, edit::entries(func, &loops, id));
    let entries: Vec<_> = loops.iter().filter(|&id| can_rewrite(func, &loops, id)).map(entries).collect();
    if entries.is_empty() {
        return;
    }
    let old_blocks = func.block_capacity();
    let preheaders: Vec<_> = entries.iter().map(|(to, from)| (*to, edit::preheader(func, *to, from))).collect();
    let dom = DomTree::new(func);
    let loops = dom.loops(func);
    let mut pressure = Pressure::new(loops, registers);
    for &(header, preheader) in &preheaders {
        let Some(id) = loops.headed_by(header) else { continue };
        let mut body = Body { func, dom: &dom, loops, id, preheader };
        if options.widen {
            for phi in edit::phis_of(body.func, header) {
                log.add("widened", usize::from(body.widen(phi, true) || body.widen(phi, false)));
            }
        }
        // Code generators look after the registers of innermost loops only.
        if options.reduce && loops[id].innermost && !is_shaped(body.func, loops, id) {
            let spare = pressure.spare(body.func, id, Type::PTR);
            log.add("reduced", body.reduce(spare));
        }
    }
    for (_, preheader) in preheaders.into_iter().filter(|&(_, block)| block.as_u32() as usize >= old_blocks) {
        edit::join_edge(func, preheader);
    }
}

/// In a loop that LLVM has vectorized or unrolled, the addresses of all copies are best left on one counter.
fn is_shaped(func: &Function, loops: &Loops, id: Loop) -> bool {
    hints::is_vectorized(func, loops.blocks(id)) || hints::looks_unrolled(func, loops, id)
}

fn can_rewrite(func: &Function, loops: &Loops, id: Loop) -> bool {
    let header = loops[id].header;
    loops[id].reducible
        && func.phis(header).next().is_some()
        && func.preds(header).len() <= MAX_USES
        && func.preds(header).iter().all(|&pred| edit::can_split_edge(func, pred, header))
}

/// A loop with a preheader.
struct Body<'a> {
    func: &'a mut Function,
    dom: &'a DomTree,
    loops: &'a Loops,
    id: Loop,
    preheader: Block,
}

impl Body<'_> {
    fn contains(&self, value: Value) -> bool {
        self.func.block_of(value).is_some_and(|block| self.loops.contains(self.id, block))
    }

    /// What a header phi starts with, and the instruction that every back edge brings it.
    fn start_and_next(&self, phi: Inst) -> Option<(Value, Inst)> {
        let mut back = self.func.incoming(phi).filter(|&(pred, _)| pred != self.preheader).map(|(_, value)| value);
        let next = back.next().filter(|&first| back.all(|other| other == first) && self.contains(first))?;
        Some((self.func.incoming_from(phi, self.preheader)?, next))
    }

    /// Whether `value` is, or could be, computed before the loop.
    fn is_invariant(&self, value: Value) -> bool {
        self.is_invariant_within(value, MAX_INVARIANT_DEPTH)
    }

    fn is_invariant_within(&self, value: Value, depth: usize) -> bool {
        let is_invariant = |&operand: &Value| self.is_invariant_within(operand, depth - 1);
        !self.contains(value)
            || (depth > 0 && self.func.is_speculatable(value) && self.func.operands(value).iter().all(is_invariant))
    }

    /// Moves an [invariant](Self::is_invariant) out of the loop.
    fn hoist(&mut self, value: Value) -> Value {
        if self.contains(value) {
            for index in 0..self.func.operands(value).len() {
                self.hoist(self.func.operand(value, index));
            }
            self.func.detach(value);
            self.func.insert_before(self.func.terminator(self.preheader), value);
        }
        value
    }

    /// Computes something before the loop.
    fn prepare(&mut self, data: ValueData, operands: &[Value]) -> Value {
        let inst = edit::insert(self.func, self.func.terminator(self.preheader), data, operands);
        edit::fold_new(self.func, inst)
    }

    /// Gives a new header phi its entries.
    fn close(&mut self, phi: Inst, start: Value, next: Value) {
        for pred in self.func.preds(self.loops[self.id].header).to_vec() {
            self.func.add_incoming(phi, pred, if pred == self.preheader { start } else { next });
        }
    }

    /// `roots`, and the instructions of the loop that `admits` given those found so far. Each comes
    /// after its operands.
    fn family(&self, roots: &[Inst], admits: impl Fn(Inst, &[Inst]) -> bool) -> Vec<Inst> {
        let (mut family, mut done) = (roots.to_vec(), 0);
        while let Some(&member) = family.get(done) {
            for user in self.func.users(member).take(MAX_USES) {
                if family.len() < MAX_FAMILY && self.contains(user) && !family.contains(&user) && admits(user, &family)
                {
                    family.push(user);
                }
            }
            done += 1;
        }
        family
    }
}
