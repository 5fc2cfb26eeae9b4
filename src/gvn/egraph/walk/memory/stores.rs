//! Stores of what is already there.
//!
//! Type-based metadata is of no use here: a store of another type may well have changed the bytes.

use super::contents::{Contents, Read, Reader};
use crate::analysis::alias::{Location, Tags};
use crate::gvn::egraph::walk::findings::Finding;
use crate::gvn::egraph::walk::{Val, Why};
use crate::ir::{Inst, MdKind, Op};

/// Whether `store` leaves memory exactly as it was. If it stores a value that is equal to the one
/// there unless poison, that is noted for the poison test.
pub fn is_idle(mut reader: Reader, store: Inst, stored: Val, address: Val) -> bool {
    let (func, ssa) = (reader.env.func, reader.states.ssa);
    let value = func.operand(store, 0);
    let location = Location { tags: Tags::default(), ..Location::of(func, store) };
    let read = Read { location, address, ty: func[value].ty };
    // A store also says what type the bytes have from now on.
    let tag = |inst: Inst| func[inst].attachment(MdKind::TBAA);
    match reader.contents(read, ssa.before(store)) {
        Contents::Known { val, origins, why: Why::Written(write) } if func[origins[0]].ty == read.ty => {
            if tag(write).is_some() && tag(write) != tag(store) {
                return false;
            }
            let (env, there) = (reader.env, origins[0]);
            let is_same_constant = func.as_int(there).is_some() && env.graph.same(val.plain, stored.sharp);
            if is_same_constant || env.bindings.copies(value).any(|copy| copy == there) {
                return true;
            }
            if env.graph.same(val.plain, stored.plain) || env.graph.same(val.sharp, stored.sharp) {
                env.findings.push(Finding::StoreOfEqual(store, there));
            }
            false
        }
        // It may put back what was loaded from there, with no write in between.
        Contents::Unknown(found, state) if found.location == location => {
            let load = reader.env.bindings.source(value);
            if func[load].op != Op::Load || !func[load].is_simple_access() || tag(load) != tag(store) {
                return false;
            }
            let (source, graph) = (reader.env.value(reader.at, func.operand(load, 0)), &reader.env.graph);
            (graph.same(source.plain, address.plain) || graph.same(source.sharp, address.sharp))
                && matches!(
                    reader.contents(read, ssa.before(load)),
                    Contents::Unknown(then, earlier) if earlier == state && then.location == location
                )
        }
        _ => false,
    }
}
