//! A function as a flat list of steps, with what each needs worked out beforehand.

use cranelift_entity::SecondaryMap;

use super::compute::Indexing;
use super::promises::{Contract, Promises};
use super::{Program, Stop, Val};
use crate::ir::{Attr, Block, Builtin, Constant, Function, Inst, Op, Type, Value, ValueData};

pub(super) struct Code<'m> {
    pub func: &'m Function,
    pub steps: Vec<Step<'m>>,
    /// The first step of each block.
    pub starts: SecondaryMap<Block, usize>,
    /// A new frame: the constants, each in the place of its `Value`.
    pub registers: Vec<Val>,
    pub contract: Contract,
}

pub(super) struct Step<'m> {
    pub inst: Inst,
    pub data: &'m ValueData,
    pub operands: &'m [Value],
    /// The type of the first operand.
    pub from: Type,
    pub plan: Plan,
}

pub(super) enum Plan {
    Plain,
    Indexing(Indexing),
    Access {
        size: u64,
        align: u64,
        promises: Promises,
    },
    Call(Box<Contract>),
    /// Empty inline assembly, with which C hides a value from the optimizer.
    Barrier,
    /// An `alloca` that waits for `llvm.lifetime.start`.
    Dormant,
    /// The run ends if it gets here.
    Stop(Stop),
}

impl<'m> Code<'m> {
    pub fn new(program: &Program, func: &'m Function) -> Code<'m> {
        let signature = func.signature();
        let mut code = Code {
            func,
            steps: Vec::new(),
            starts: SecondaryMap::new(),
            registers: vec![Val::Poison; func.value_capacity()],
            contract: Contract::new(&signature.param_attrs, &signature.result_attrs),
        };
        for block in func.blocks() {
            code.starts[block] = code.steps.len();
            for inst in func.insts(block) {
                let operands = func.operands(inst);
                let from = operands.first().map_or(Type::Void, |&operand| func[operand].ty);
                let plan = code.plan(program, inst, from).unwrap_or_else(Plan::Stop);
                code.steps.push(Step { inst, data: &func[inst], operands, from, plan });
            }
        }
        code
    }

    fn plan(&mut self, program: &Program, inst: Inst, from: Type) -> Result<Plan, Stop> {
        let (func, ctx) = (self.func, program.ctx);
        let (data, operands) = (&func[inst], func.operands(inst));
        if let Some(Constant::Opaque(callee)) = func.callee(inst).and_then(|callee| func.as_constant(callee))
            && data.op == Op::Call
            && is_barrier(callee, data.ty, operands.len() - 1)
        {
            return self.constants(program, inst, func.call_args(inst)).map(|()| Plan::Barrier);
        }
        self.constants(program, inst, operands)?;
        Ok(match (data.op, data.access(), data.call()) {
            (Op::Gep, ..) => {
                Plan::Indexing(Indexing::of(ctx, data, operands.len(), |at| func.as_constant(operands[at]).cloned())?)
            }
            (Op::Alloca, ..) if func.users(inst).any(|user| func.builtin(user) == Some(Builtin::LifetimeStart)) => {
                Plan::Dormant
            }
            (Op::Jump, ..) if spins(func, inst) => Plan::Stop(Stop::Endless),
            (op, Some(access), _) => {
                let ty = if op == Op::Load { data.ty } else { from };
                let align = access.align_log2.map(|log| 1 << log).or(ctx.align_of(ty)).unwrap_or(1);
                let size = ctx.store_size(ty).unwrap_or(0);
                Plan::Access { size, align, promises: Promises::of_metadata(func, inst) }
            }
            (.., Some(call)) => {
                let mut contract = Contract::new(&call.arg_attrs, &call.result_attrs);
                contract.result.extend(Promises::of_metadata(func, inst));
                Plan::Call(Box::new(contract))
            }
            _ => Plan::Plain,
        })
    }

    /// Checks the types of an instruction, and puts its constant operands into the new frame.
    fn constants(&mut self, program: &Program, inst: Inst, operands: &[Value]) -> Result<(), Stop> {
        let func = self.func;
        for &value in operands.iter().chain([&inst]) {
            if matches!(func[value].ty, Type::Compound(_) | Type::Ptr(1..)) || func[value].op == Op::Alloca {
                program.check_type(func[value].ty)?;
            }
            if let Some(constant) = func.as_constant(value) {
                self.registers[value.as_u32() as usize] = program.constant(func[value].ty, constant)?;
            }
        }
        Ok(())
    }
}

/// Whether `callee` is assembly without instructions, whose result, if any, is its one argument.
fn is_barrier(callee: &str, result: Type, arguments: usize) -> bool {
    let ["asm " | "asm sideeffect ", "", _, constraints, ..] = callee.split('"').collect::<Vec<_>>()[..] else {
        return false;
    };
    result == Type::Void || arguments == 1 && constraints.split(',').nth(1) == Some("0")
}

/// Whether `jump` is a whole loop, and nothing promises that the loop ends.
fn spins(func: &Function, jump: Inst) -> bool {
    let is_promised =
        func.signature().attrs.has(Attr::MUSTPROGRESS | Attr::WILLRETURN) || !func[jump].metadata.is_empty();
    func.insts(func.targets(jump)[0]).next() == Some(jump) && !is_promised
}
