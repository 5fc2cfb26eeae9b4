//! The verifier: what every pass may assume of a function, and must leave true.
//!
//! It runs on every input, so it is one walk over the instructions. It checks what passes rely on
//! or could break, which is not all that LLVM's verifier checks.

use cranelift_entity::{EntitySet, SecondaryMap};
use rayon::prelude::*;

use super::dom::DomTree;
use crate::Error;
use crate::ir::*;
use crate::text::type_name;

#[derive(Debug)]
pub struct Fault {
    pub inst: Inst,
    pub message: String,
}

impl Fault {
    /// Located at the instruction of the input that the faulty one is, or was copied from.
    pub fn located(&self, func: &Function) -> Error {
        Error::at(&func.ctx.origin, &func.ctx.source, func[self.inst].offset as usize, &self.message)
    }

    /// A fault that was not in the input.
    pub fn after_pass(self, pass: &str, func: &Function) -> Error {
        let message = format!("eggvn's pass `{pass}` broke `@{}`: {}", func.name(), self.message);
        Fault { message, ..self }.located(func)
    }
}

/// Reports the first fault in the order of the text.
pub fn verify_module(module: &Module) -> Result<(), Error> {
    let fault = module.functions.par_iter().find_map_first(|func| verify(func).err().map(|fault| (func, fault)));
    fault.map_or(Ok(()), |(func, fault)| Err(fault.located(func)))
}

pub fn verify(func: &Function) -> Result<(), Fault> {
    for block in func.blocks() {
        check_terminator(func, block)?;
    }
    let mut verifier = Verifier {
        func,
        dom: DomTree::new(func),
        defined: EntitySet::with_capacity(func.value_capacity()),
        edges: SecondaryMap::new(),
        types: Vec::new(),
    };
    for block in func.blocks() {
        let mut among_phis = true;
        for inst in func.insts_with_debug(block) {
            verifier.instruction(block, inst, among_phis).map_err(|message| Fault { inst, message })?;
            verifier.defined.insert(inst);
            among_phis &= matches!(func[inst].op, Op::Phi | Op::Debug);
        }
    }
    Ok(())
}

macro_rules! require {
    ($condition:expr, $($message:tt)*) => {
        if !$condition {
            return Err(format!($($message)*));
        }
    };
}

/// What the dominator tree itself relies on.
fn check_terminator(func: &Function, block: Block) -> Result<(), Fault> {
    let name = func.show_block(block);
    let Some(last) = func.last_inst(block) else {
        let inst = func.all_insts().next().expect("a function has an instruction");
        return Err(Fault { inst, message: format!("the block `{name}` is empty") });
    };
    let check = || {
        require!(func[last].op.is_terminator(), "the block `{name}` does not end in a terminator");
        for (index, &target) in func.targets(last).iter().enumerate() {
            let name = func.show_block(target);
            require!(func.has_block(target), "the block `{name}` is not in the function");
            require!(target != func.entry(), "no branch may lead to the entry block");
            let unwinds = match func[last].op {
                Op::Invoke => index == 1,
                Op::Verbatim(op) => op != Verbatim::CatchRet,
                _ => false,
            };
            let lands_on_pad = !unwinds || func.insts(target).any(|inst| func[inst].op.is_pad());
            require!(lands_on_pad, "`{name}` is unwound to, but has no pad");
        }
        Ok(())
    };
    check().map_err(|message| Fault { inst: last, message })
}

struct Verifier<'a> {
    func: &'a Function,
    dom: DomTree,
    /// The instructions checked so far.
    defined: EntitySet<Value>,
    /// While a phi is checked: for each predecessor, its edges without an entry, and their value.
    edges: SecondaryMap<Block, (u32, Option<Value>)>,
    /// Of the current instruction's operands.
    types: Vec<Type>,
}

impl Verifier<'_> {
    fn instruction(&mut self, block: Block, inst: Inst, among_phis: bool) -> Result<(), String> {
        let (func, op) = (self.func, self.func[inst].op);
        require!(Flags::allowed_on(op).contains(func[inst].flags), "`{}` cannot have these flags", op.name());
        if op == Op::Phi {
            require!(among_phis, "a phi must come before the other instructions of its block");
            self.phi(block, inst)?;
        } else if op.is_pad() {
            require!(among_phis, "`{}` must come first in its block, after any phis", op.name());
            self.pad(block)?;
        }
        require!(!op.is_terminator() || inst == func.terminator(block), "a terminator must end its block");
        for (index, &value) in func.operands(inst).iter().enumerate().filter(|&(_, &value)| func[value].is_inst()) {
            let name = func.show(value);
            let Some(home) = func.block_of(value) else { return Err(format!("`{name}` is used but was removed")) };
            let is_available = op == Op::Debug || self.dominates(value, home, Use { user: inst, index });
            require!(is_available, "the definition of `{name}` does not dominate this use");
        }
        self.types.clear();
        self.types.extend(func.operands(inst).iter().map(|&value| func[value].ty));
        if !self.is_well_typed(inst, &self.types) {
            return Err(self.type_mismatch(inst, &self.types));
        }
        self.special_operands(inst)
    }

    fn dominates(&self, value: Value, home: Block, used: Use) -> bool {
        let (func, dom) = (self.func, &self.dom);
        let is_phi = func[used.user].op == Op::Phi;
        let block = func.block_of_use(used).expect("the user is in a block");
        if func[value].op == Op::Invoke && dom.is_reachable(block) {
            // The result exists only on the normal edge.
            let normal = func.targets(value)[0];
            return is_phi && block == home && func.block_of(used.user) == Some(normal)
                || dom.dominates(normal, block) && dom.is_only_way_in(func, home, normal);
        }
        let in_order = if home == block { is_phi || self.defined.contains(value) } else { dom.dominates(home, block) };
        in_order || !dom.is_reachable(block)
    }

    fn phi(&mut self, block: Block, phi: Inst) -> Result<(), String> {
        let func = self.func;
        for &pred in func.preds(block) {
            self.edges[pred] = (self.edges[pred].0 + 1, None);
        }
        for (pred, value) in func.incoming(phi) {
            let ((left, earlier), name) = (&mut self.edges[pred], func.show_block(pred));
            require!(*left > 0, "this phi has more entries for `{name}` than there are edges from it");
            require!(*earlier.get_or_insert(value) == value, "this phi has different values for `{name}`");
            *left -= 1;
        }
        match func.preds(block).iter().find(|&&pred| self.edges[pred].0 > 0) {
            Some(&pred) => Err(format!("this phi lacks an entry for the edge from `{}`", func.show_block(pred))),
            None => Ok(()),
        }
    }

    fn pad(&self, block: Block) -> Result<(), String> {
        let func = self.func;
        require!(block != func.entry(), "the entry block cannot be a pad");
        for &pred in func.preds(block) {
            let unwinds = match func[func.terminator(pred)].op {
                Op::Invoke => func.succs(pred)[0] != block,
                op => matches!(op, Op::Verbatim(Verbatim::CatchSwitch | Verbatim::CleanupRet)),
            };
            require!(unwinds, "only unwinding may enter a pad, but `{}` leads here", func.show_block(pred));
        }
        Ok(())
    }

    fn is_well_typed(&self, inst: Inst, operands: &[Type]) -> bool {
        let (func, data) = (self.func, &self.func[inst]);
        match (data.op, operands) {
            (op, _) if op.is_pure() => func.ctx.is_well_typed(op, &data.detail, operands, data.ty),
            (Op::Phi | Op::Freeze, _) => data.ty != Type::Token && operands.iter().all(|&ty| ty == data.ty),
            (Op::Alloca, _) => operands.iter().all(|count| count.is_int()),
            (Op::Load, [address]) | (Op::Store, [_, address]) | (Op::IndirectBr, [address]) => address.is_ptr(),
            (Op::Ret, _) => operands.first().copied().unwrap_or(Type::Void) == func.signature().result,
            (Op::Branch, _) => operands == [Type::BOOL] && func.targets(inst).len() == 2,
            (Op::Switch, [value, cases @ ..]) => {
                value.is_int() && cases.iter().all(|case| case == value) && func.targets(inst).len() == operands.len()
            }
            (Op::Call | Op::Invoke | Op::CallBr, _) => self.fits_callee(inst, &operands[..func.call_args(inst).len()]),
            (op, _) => matches!(op, Op::Jump | Op::Resume | Op::Unreachable | Op::Debug | Op::Verbatim(_)),
        }
    }

    /// A call may disagree with an ordinary callee's declaration, but not with the type that it spells.
    fn fits_callee(&self, call: Inst, args: &[Type]) -> bool {
        use Type::{Int, Ptr};
        let func = self.func;
        let fits_signature = match func[call].call().and_then(|call| func.ctx.types.compound(call.signature?)) {
            Some(Compound::Function { params, variadic, .. }) => {
                (args.len() == params.len() || *variadic && args.len() > params.len())
                    && params.iter().zip(args).all(|(param, arg)| param == arg || *param == Type::Metadata)
            }
            _ => true,
        };
        fits_signature
            && match func.builtin(call) {
                Some(Builtin::Assume) => args == [Type::BOOL],
                Some(Builtin::Expect) => matches!(args, &[a, b, ..] if a == b && a == func[call].ty),
                Some(Builtin::LifetimeStart | Builtin::LifetimeEnd) => matches!(args, [Ptr(_)] | [Int(_), Ptr(_)]),
                Some(Builtin::Memcpy | Builtin::Memmove) => matches!(args, [Ptr(_), Ptr(_), Int(_), Type::BOOL]),
                Some(Builtin::Memset) => matches!(args, [Ptr(_), Type::BYTE, Int(_), Type::BOOL]),
                _ => true,
            }
    }

    #[cold]
    fn type_mismatch(&self, inst: Inst, operands: &[Type]) -> String {
        let (func, data) = (self.func, &self.func[inst]);
        let name = |ty| format!("`{}`", type_name(&func.ctx, ty));
        let operands = if data.op.is_call() { &operands[..func.call_args(inst).len()] } else { operands };
        let taken: Vec<String> = operands.iter().map(|&ty| name(ty)).collect();
        let taken = if taken.is_empty() { "nothing".into() } else { taken.join(", ") };
        match (data.op, data.ty) {
            (Op::Ret, _) => {
                format!("type mismatch: the function returns {}, not {taken}", name(func.signature().result))
            }
            (op, Type::Void) => format!("type mismatch: this `{}` cannot take {taken}", op.name()),
            (op, ty) => format!("type mismatch: this `{}` cannot take {taken} and give {}", op.name(), name(ty)),
        }
    }

    /// The operands of which more than a type is asked.
    fn special_operands(&self, inst: Inst) -> Result<(), String> {
        let (func, operands) = (self.func, self.func.operands(inst));
        match (func[inst].op, &func[inst].detail) {
            (_, &Detail::Gep(source)) => {
                let indices = operands[1..].iter().map(|&index| func.as_constant(index));
                let is_valid = func.ctx.types.can_index(source, indices);
                require!(is_valid, "these indices do not fit `{}`", type_name(&func.ctx, source));
            }
            (Op::ShuffleVector, _) => require!(func[operands[2]].op == Op::Const, "a shuffle's mask is a constant"),
            (Op::Switch, _) => {
                require!(
                    operands[1..].iter().all(|&case| func.as_int(case).is_some()),
                    "a case is an integer constant"
                );
                let mut cases = operands[1..].to_vec();
                cases.sort_unstable();
                require!(cases.array_windows().all(|[a, b]| a != b), "this `switch` has the same case twice");
            }
            (Op::Call, Detail::Call(call)) if call.tail == Tail::Must => {
                let next = func.insts_after(inst).find(|&next| func[next].op != Op::Cast(CastOp::Bitcast));
                require!(next.is_some_and(|next| func[next].op == Op::Ret), "a `ret` must follow a `musttail` call");
            }
            _ => {}
        }
        Ok(())
    }
}
