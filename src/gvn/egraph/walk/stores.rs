//! Stores of what is already there.
//!
//! Type-based metadata is of no use here: a store of another type may well have changed the bytes.

use super::memory::{Contents, Read};
use super::{Finding, Val, Walk, Why};
use crate::analysis::alias::{Location, Tags};
use crate::analysis::memory::Def;
use crate::ir::{Inst, MdKind, Op};

impl Walk<'_, '_> {
    /// Says, of any instruction that makes a state, whether that is the same as the one before.
    pub(super) fn visit_write(&mut self, inst: Inst, operands: &[Val]) {
        let Some((states, _)) = self.memory.filter(|_| self.func[inst].op == Op::Store) else { return };
        let after = states.after(inst);
        if states.def(after) == Def::Write(inst) && self.func[inst].is_simple_access() {
            let is_idle = self.is_idle(inst, operands[0], operands[1]);
            self.states.same[after] = is_idle.then(|| self.resolve(states.before(inst)));
            self.findings.extend(is_idle.then_some(Finding::RedundantStore(inst)));
        }
    }

    fn is_idle(&mut self, store: Inst, stored: Val, address: Val) -> bool {
        let (func, (states, _)) = (self.func, self.memory.expect("memory is modelled"));
        let value = func.operand(store, 0);
        let location = Location { tags: Tags::default(), ..Location::of(func, store) };
        let read = Read { location, address, ty: func[value].ty };
        // A store also says what type the bytes have from now on.
        let tag = |inst: Inst| func[inst].attachment(MdKind::TBAA);
        match self.contents(read, states.before(store), false) {
            Contents::Known { val, origins, why: Why::Written(write) } if func[origins[0]].ty == read.ty => {
                if tag(write).is_some() && tag(write) != tag(store) {
                    return false;
                }
                let is_same_constant = func.as_int(origins[0]).is_some() && self.graph.same(val.plain, stored.sharp);
                if is_same_constant || self.copies(value).any(|copy| copy == origins[0]) {
                    return true;
                }
                if self.graph.same(val.plain, stored.plain) || self.graph.same(val.sharp, stored.sharp) {
                    self.findings.push(Finding::StoreOfEqual(store, origins[0]));
                }
                false
            }
            Contents::Unknown(found, state) if found.location == location => {
                let load = self.source(value);
                func[load].op == Op::Load && func[load].is_simple_access() && tag(load) == tag(store) && {
                    let source = self.here(func.operand(load, 0));
                    (self.graph.same(source.plain, address.plain) || self.graph.same(source.sharp, address.sharp))
                        && matches!(
                            self.contents(read, states.before(load), false),
                            Contents::Unknown(then, earlier) if earlier == state && then.location == location
                        )
                }
            }
            _ => false,
        }
    }
}
