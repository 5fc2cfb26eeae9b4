//! Whether code that was never handed a local object's address can reach it, and from when on.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{Aliases, Object};
use crate::ir::{Attr, Block, Builtin, CastOp, Function, Inst, Op, Type, Use, Value, Verbatim};

/// How many phis and selects an object's address is followed through.
const MAX_MERGES: usize = 32;
/// For how many objects of one function the point of escape is looked for.
const MAX_SHELTERS: usize = 16;

#[derive(Default)]
pub(super) struct Escapes {
    anywhere: SecondaryMap<Value, Option<bool>>,
    shelters: FxHashMap<Value, Shelter>,
    /// After `setjmp`, code may run in an order that the CFG does not show.
    returns_twice: Option<bool>,
}

/// What cannot run once an address has escaped: some whole blocks, and the start of some others.
struct Shelter {
    blocks: EntitySet<Block>,
    insts: FxHashSet<Inst>,
}

impl Aliases<'_> {
    /// Whether the object's address escapes nowhere in the function.
    pub(super) fn is_hidden(&self, object: Object) -> bool {
        let Object::Local(local) = object else { return false };
        !*self.found.escapes.borrow_mut().anywhere[local].get_or_insert_with(|| any_capture(self.func, local, |_| true))
    }

    /// Whether the object's address has not escaped by the time that `inst` is done.
    pub(super) fn is_hidden_at(&self, object: Object, inst: Inst) -> bool {
        let (func, Object::Local(local)) = (self.func, object) else { return false };
        if self.is_hidden(object) {
            return true;
        }
        let Escapes { shelters, returns_twice, .. } = &mut *self.found.escapes.borrow_mut();
        let is_setjmp = |inst: Inst| func[inst].op.is_call() && func.call_attrs(inst).contains(Attr::RETURNS_TWICE);
        if shelters.len() == MAX_SHELTERS && !shelters.contains_key(&local)
            || *returns_twice.get_or_insert_with(|| func.all_insts().any(is_setjmp))
        {
            return false;
        }
        let shelter = shelters.entry(local).or_insert_with(|| Shelter::of(func, local));
        func.block_of(inst).is_some_and(|block| shelter.blocks.contains(block)) || shelter.insts.contains(&inst)
    }
}

impl Shelter {
    fn of(func: &Function, local: Value) -> Shelter {
        let mut captures = FxHashSet::default();
        any_capture(func, local, |capture| {
            captures.insert(capture);
            false
        });
        let starts: Vec<Block> = captures.iter().filter_map(|&capture| func.block_of(capture)).collect();
        let (mut blocks, mut insts, mut work) = (EntitySet::new(), FxHashSet::default(), starts.clone());
        blocks.extend(func.blocks());
        while let Some(block) = work.pop() {
            work.extend(func.succs(block).iter().filter(|&&succ| blocks.remove(succ)));
        }
        for block in starts.into_iter().filter(|&block| blocks.remove(block)) {
            insts.extend(func.insts(block).take_while(|inst| !captures.contains(inst)));
        }
        Shelter { blocks, insts }
    }
}

/// Whether an instruction that may let the address of `local` out passes `test`.
fn any_capture(func: &Function, local: Value, mut test: impl FnMut(Inst) -> bool) -> bool {
    let mut derived: SmallVec<[Value; 16]> = smallvec![local];
    let mut merges = SmallVec::<[Value; 8]>::new();
    while let Some(pointer) = derived.pop() {
        for Use { user, index } in func.uses(pointer) {
            match func[user].op {
                Op::Load | Op::ICmp(_) | Op::Ret => {}
                Op::Store if index == 1 => {}
                Op::Verbatim(Verbatim::AtomicRmw | Verbatim::CmpXchg) if index == 0 => {}
                Op::Call if leaves_no_trace(func, user) => {}
                Op::Gep | Op::Cast(CastOp::Bitcast | CastOp::AddrSpaceCast) if func[user].ty.is_ptr() => {
                    derived.push(user)
                }
                Op::Phi | Op::Select if merges.contains(&user) => {}
                Op::Phi | Op::Select if merges.len() < MAX_MERGES => {
                    merges.push(user);
                    derived.push(user);
                }
                Op::Call if func.builtin(user) == Some(Builtin::Assume) => {}
                Op::Call | Op::Invoke
                    if index < func.call_args(user).len()
                        && func.call_arg_attrs(user, index).any(|attrs| attrs.has(Attr::NOCAPTURE)) =>
                {
                    derived.extend((func.forwarded_pointer(user) == Some(index)).then_some(user));
                }
                _ if test(user) => return true,
                _ => {}
            }
        }
    }
    false
}

/// Whether a call has no way to pass a pointer on: it writes, returns and throws nothing.
fn leaves_no_trace(func: &Function, call: Inst) -> bool {
    func[call].ty == Type::Void
        && !func.may_write(call)
        && func.always_continues(call)
        && func[call].call().is_some_and(|call| call.bundles.is_empty())
}
