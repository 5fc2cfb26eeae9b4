//! The loop that executes steps. Frames are on a stack of their own, not on the host's.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::code::{Code, Plan, Step};
use super::compute::{Arithmetic, Choices, Indexing, outcome_of};
use super::memory::{Byte, Kind, Memory, Pointer, decode, encode};
use super::process::Handler;
use super::variadic::Variadic;
use super::{Event, Observer, Options, Program, Run, Stop, Val, undefined, unsupported};
use crate::ir::*;
use crate::semantics;

pub(super) struct Machine<'p, 'o> {
    pub program: &'p Program<'p>,
    pub ctx: &'p Context,
    pub options: Options,
    pub memory: Memory,
    pub choices: Choices,
    pub frames: Vec<Frame<'p>>,
    /// The values of all frames, the innermost last.
    pub registers: Vec<Val>,
    /// The first register of the innermost frame.
    pub base: usize,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub events: Vec<Event>,
    /// How often each step ran, a function after another in the order of their first calls.
    pub tallies: Vec<u64>,
    pub called: Vec<&'p Code<'p>>,
    pub first_tallies: SecondaryMap<GlobalId, Option<usize>>,
    edges: Vec<(Block, Block)>,
    touched: Vec<Range<u64>>,
    /// Of the running calls that have any, the innermost last.
    pub variadics: Vec<Variadic>,
    /// The last runs first.
    pub at_exit: Vec<Handler>,
    steps: u64,
    observer: Option<Observer<'o>>,
}

#[derive(Clone, Copy)]
pub(super) struct Frame<'p> {
    pub code: &'p Code<'p>,
    /// The step after the one that is running.
    pub next: usize,
    pub first_tally: usize,
    pub stack_height: usize,
}

impl<'p, 'o> Machine<'p, 'o> {
    pub fn new(program: &'p Program<'p>, options: Options, observer: Option<Observer<'o>>) -> Self {
        Machine {
            program,
            ctx: program.ctx,
            options,
            memory: program.image.clone(),
            choices: Choices {
                tape: options.choices,
                loose_floats: options.open_world,
                exact_signs: options.exact_signs,
                ..Choices::default()
            },
            frames: Vec::new(),
            registers: Vec::new(),
            base: 0,
            stdout: Vec::new(),
            stderr: Vec::new(),
            events: Vec::new(),
            tallies: Vec::new(),
            called: Vec::new(),
            first_tallies: SecondaryMap::new(),
            edges: Vec::new(),
            touched: Vec::new(),
            variadics: Vec::new(),
            at_exit: Vec::new(),
            steps: 0,
            observer,
        }
    }

    /// `work` gives the result of `func`.
    pub fn run(mut self, func: &Function, work: impl FnOnce(&mut Self) -> Result<Val, Stop>) -> Run {
        let end = work(&mut self);
        let place = self.frames.last().map(|frame| {
            let step = &frame.code.steps[frame.next.saturating_sub(1)];
            (frame.code.func.name().into(), step.data.offset as usize)
        });
        let mut counts = BTreeMap::new();
        let steps = self.called.iter().flat_map(|code| code.steps.iter().map(|step| (code.func, step)));
        for ((func, step), &times) in steps.zip(&self.tallies) {
            if times > 0 && func.is_operation(step.inst) {
                *counts.entry((self.ctx.globals[func.global].name.clone(), step.data.op.name())).or_default() += times;
            }
        }
        let Machine { stdout, stderr, events, steps, memory, choices, edges, touched, .. } = self;
        let end = end.map(|val| val.with_one_nan(&func.ctx, func.signature().result));
        let freedom = if choices.unspecified { u32::MAX } else { choices.taken };
        Run {
            end,
            place,
            stdout,
            stderr,
            events,
            steps,
            counts,
            freedom,
            chose_sign: choices.chose_sign,
            edges,
            touched,
            memory,
        }
    }

    /// Runs a function to its end. No other may be running.
    pub fn run_function(&mut self, id: GlobalId, mut args: Vec<Val>) -> Result<Val, Stop> {
        let code = self.program.code(id).ok_or_else(|| unsupported(format_args!("@{}", self.ctx.globals[id].name)))?;
        self.enter(code, &mut args)?;
        self.execute()
    }

    fn execute(&mut self) -> Result<Val, Stop> {
        loop {
            let frame = self.frames.last_mut().expect("the outermost return ends the loop");
            let (func, step) = (frame.code.func, &frame.code.steps[frame.next]);
            self.tallies[frame.first_tally + frame.next] += 1;
            frame.next += 1;
            self.spend(1)?;
            let result = match (step.data.op, &step.plan) {
                (_, Plan::Stop(stop)) => return Err(stop.clone()),
                (_, Plan::Barrier) => self.get(step.operands[0]).clone(),
                (Op::Load | Op::Store, _) => self.access(step)?,
                (Op::Call | Op::Invoke, _) => {
                    self.call(func, step)?;
                    continue;
                }
                (Op::Ret, _) => match self.leave(step)? {
                    ControlFlow::Break(result) => return Ok(result),
                    ControlFlow::Continue(()) => continue,
                },
                (Op::Alloca, _) => self.alloca(step)?,
                (Op::Verbatim(Verbatim::Fence), _) => continue,
                (Op::Verbatim(Verbatim::VaArg), _) => self.va_arg(&self.get(step.operands[0]).clone(), step.data.ty)?,
                (Op::Verbatim(op), _) => self.atomic(op, func, step)?,
                (op, _) if op.is_terminator() => {
                    let target = self.target(func, step)?;
                    self.jump(step.inst, target)?;
                    continue;
                }
                _ => self.pure(func, step)?,
            };
            self.define(func, step, result);
        }
    }

    /// Counts work toward the step limit.
    #[inline]
    pub fn spend(&mut self, steps: u64) -> Result<(), Stop> {
        self.steps += steps;
        if self.steps > self.options.steps { Err(Stop::OutOfSteps) } else { Ok(()) }
    }

    #[inline]
    pub fn touch(&mut self, pointer: Pointer, size: u64) {
        // Slots and allocations may be left out, which moves the others.
        let is_on_heap = || self.memory.object(pointer).is_some_and(|object| object.kind == Kind::Heap);
        if self.options.open_world && !pointer.is_stack() && !is_on_heap() {
            self.touched.push(pointer.address..pointer.address.saturating_add(size));
        }
    }

    #[inline]
    pub fn get(&self, value: Value) -> &Val {
        &self.registers[self.base + value.as_u32() as usize]
    }

    #[inline]
    pub fn define(&mut self, func: &Function, step: &Step, result: Val) {
        self.registers[self.base + step.inst.as_u32() as usize] = result;
        self.observe(func, step);
    }

    #[inline]
    fn observe(&mut self, func: &Function, step: &Step) {
        if let Some(observer) = self.observer.as_mut().filter(|_| step.data.ty != Type::Void) {
            observer(func, step.inst, &self.registers[self.base..]);
        }
    }

    pub fn arithmetic(&mut self) -> Arithmetic<'_> {
        Arithmetic { ctx: self.ctx, memory: &self.memory, choices: &mut self.choices }
    }

    #[inline]
    fn pure(&mut self, func: &Function, step: &Step) -> Result<Val, Stop> {
        let ValueData { op, flags, ty, .. } = *step.data;
        let register = |value: Value| &self.registers[self.base + value.as_u32() as usize];
        let apply = |operands: &[&Int]| outcome_of(op, semantics::apply(op, flags, step.from, ty, operands));
        // Most steps are these two, which need none of the care below.
        match (op, step.operands) {
            _ if !step.from.is_int() => {}
            (Op::Binary(_) | Op::ICmp(_), &[a, b]) if let (Val::Bits(a), Val::Bits(b)) = (register(a), register(b)) => {
                return apply(&[a, b]);
            }
            (Op::Cast(_), &[a]) if let (Val::Bits(a), Type::Int(_)) = (register(a), ty) => return apply(&[a]),
            _ => {}
        }
        let mut arithmetic = Arithmetic { ctx: self.ctx, memory: &self.memory, choices: &mut self.choices };
        let mut compute = |indexing, operands: &[&Val]| arithmetic.compute(step.data, step.from, indexing, operands);
        let (operands, plain) = (step.operands.iter().map(|&operand| register(operand)), Indexing::default());
        match &step.plan {
            Plan::Indexing(indexing) => compute(indexing, &operands.collect::<SmallVec<[_; 4]>>()),
            Plan::Call(contract) => {
                let mut args: SmallVec<[Val; 3]> = operands.cloned().collect();
                for ((arg, &operand), promises) in args.iter_mut().zip(step.operands).zip(&contract.params) {
                    promises.enforce(self.ctx, &self.memory, func[operand].ty, arg)?;
                }
                let mut result = compute(&plain, &args.iter().collect::<SmallVec<[_; 3]>>())?;
                contract.result.enforce(self.ctx, &self.memory, ty, &mut result)?;
                Ok(result)
            }
            _ => compute(&plain, &operands.collect::<SmallVec<[_; 4]>>()),
        }
    }

    fn target(&self, func: &Function, step: &Step) -> Result<Block, Stop> {
        let targets = func.targets(step.inst);
        Ok(match (step.data.op, step.operands) {
            (Op::Jump, _) => targets[0],
            (Op::Branch, &[condition]) => {
                targets[usize::from(self.get(condition).bits("a branch's condition")?.is_zero())]
            }
            (Op::Switch, [value, cases @ ..]) => {
                let value = self.get(*value).bits("a switch's value")?;
                let case = cases.iter().position(|&case| matches!(self.get(case), Val::Bits(case) if case == value));
                targets[case.map_or(0, |case| case + 1)]
            }
            (Op::IndirectBr, &[address]) => {
                let address = self.get(address).pointer("an indirect branch's address")?.address;
                let label = |block| self.program.label(func.global, &func.show_block(block).to_string()[1..]);
                let target = targets.iter().find(|&&block| label(block).is_some_and(|it| it.address == address));
                *target.ok_or_else(|| undefined("an indirect branch to a block that it does not list"))?
            }
            (Op::Unreachable, _) => return Err(undefined("`unreachable` is reached")),
            (op, _) => return Err(unsupported(format_args!("`{}`", op.name()))),
        })
    }

    /// Goes from the block that `terminator` ends to `target`, through all its phis at once.
    pub fn jump(&mut self, terminator: Inst, target: Block) -> Result<(), Stop> {
        let frame = self.frames.last_mut().expect("a function is running");
        let (func, start) = (frame.code.func, frame.code.starts[target]);
        let steps = &frame.code.steps[start..];
        let phis = &steps[..steps.iter().take_while(|step| step.data.op == Op::Phi).count()];
        frame.next = start + phis.len();
        let from = func.block_of(terminator).expect("a running instruction is in a block");
        if self.options.open_world && self.frames.len() == 1 {
            self.edges.push((from, target));
        }
        let end = self.registers.len();
        for phi in phis {
            if let Plan::Stop(stop) = &phi.plan {
                return Err(stop.clone());
            }
            let mut val = self.get(func.incoming_from(phi.inst, from).expect("a phi has each edge")).clone();
            if !phi.data.flags.is_empty() {
                let mut select = ValueData::new(Op::Select, phi.data.ty);
                select.flags = phi.data.flags;
                val = self.arithmetic().compute(
                    &select,
                    Type::BOOL,
                    &Indexing::default(),
                    &[&Val::word(1, 1), &val, &val],
                )?;
            }
            self.registers.push(val);
        }
        for (phi, at) in phis.iter().zip(end..) {
            self.registers.swap(self.base + phi.inst.as_u32() as usize, at);
        }
        self.registers.truncate(end);
        phis.iter().for_each(|phi| self.observe(func, phi));
        Ok(())
    }

    fn alloca(&mut self, step: &Step) -> Result<Val, Stop> {
        let Detail::Alloca(alloca) = &step.data.detail else { unreachable!("an alloca has its detail") };
        let count = step.operands.first().map_or(Ok(1), |&count| self.get(count).size("an alloca's count"))?;
        let size =
            self.ctx.size_of(alloca.ty).ok_or_else(|| unsupported("a type without a size"))?.saturating_mul(count);
        let align = alloca.align_log2.map(|log| 1 << log).or(self.ctx.align_of(alloca.ty)).unwrap_or(1);
        let pointer = self.memory.allocate(Kind::Stack, size, align, Byte::Undef)?;
        self.spend(size / 64)?;
        if let Plan::Dormant = step.plan {
            self.memory.set_alive(pointer, false);
        }
        Ok(Val::Ptr(pointer))
    }

    #[inline]
    fn access(&mut self, step: &Step) -> Result<Val, Stop> {
        let Plan::Access { size, align, ref promises } = step.plan else { unreachable!("an access has its plan") };
        let pointer = self.get(step.operands[step.operands.len() - 1]).pointer("an address")?;
        if pointer.address & (align - 1) != 0 {
            return Err(undefined(format_args!("an address is not aligned to {align}")));
        }
        if self.options.open_world && step.data.access().is_some_and(|access| access.volatile) {
            let args = step.operands.iter().map(|&operand| self.get(operand).clone()).collect();
            self.events.push(Event { name: format!("volatile {}", step.data.op.name()).into(), args });
        }
        self.touch(pointer, size);
        if let &[value, _] = step.operands {
            let val = &self.registers[self.base + value.as_u32() as usize];
            self.choices.look_into(self.ctx.types.scalar(step.from), val);
            encode(self.ctx, step.from, val, self.memory.bytes_mut(self.ctx, pointer, size)?);
            return Ok(Val::Poison);
        }
        let bytes = self.memory.bytes(self.ctx, pointer, size)?;
        let mut val = decode(self.ctx, step.data.ty, bytes, &mut self.choices.unspecified)?;
        promises.enforce(self.ctx, &self.memory, step.data.ty, &mut val)?;
        Ok(val)
    }

    pub fn store(&mut self, ty: Type, pointer: Pointer, val: &Val) -> Result<(), Stop> {
        let size = self.ctx.store_size(ty).unwrap_or(0);
        encode(self.ctx, ty, val, self.memory.bytes_mut(self.ctx, pointer, size)?);
        Ok(())
    }

    /// `atomicrmw` and `cmpxchg`, on the one thread that there is.
    fn atomic(&mut self, op: Verbatim, func: &Function, step: &Step) -> Result<Val, Stop> {
        let (Verbatim::AtomicRmw | Verbatim::CmpXchg, Detail::Template(template)) = (op, &step.data.detail) else {
            return Err(unsupported(format_args!("`{}`", op.name())));
        };
        let pointer = self.get(step.operands[0]).pointer("an address")?;
        let (ty, operand) = (func[step.operands[1]].ty, self.get(step.operands[1]).clone());
        let bytes = self.memory.bytes(self.ctx, pointer, self.ctx.store_size(ty).unwrap_or(0))?;
        let old = decode(self.ctx, ty, bytes, &mut self.choices.unspecified)?;
        let mut combine = |op, result| {
            self.arithmetic().compute(&ValueData::new(op, result), ty, &Indexing::default(), &[&old, &operand])
        };
        if op == Verbatim::CmpXchg {
            let same = combine(Op::ICmp(IntPred::Eq), Type::BOOL)?;
            if same.bits("what `cmpxchg` compares")?.is_one() {
                self.store(ty, pointer, &self.get(step.operands[2]).clone())?;
            }
            return Ok(Val::Members([old, same].into()));
        }
        let Some(Piece::Text(text)) = template.0.first() else { unreachable!("a template starts with its opcode") };
        let name = text.split_whitespace().skip(1).find(|&word| word != "volatile").unwrap_or_default();
        let intrinsic = Intrinsic::from_name(name).or_else(|| Intrinsic::from_name(&format!("s{name}")));
        let new = match BinOp::from_name(name).map(Op::Binary).or(intrinsic.map(Op::Intrinsic)) {
            Some(op) => combine(op, ty)?,
            None if name == "xchg" => operand,
            None => return Err(unsupported(format_args!("`atomicrmw {name}`"))),
        };
        self.store(ty, pointer, &new)?;
        Ok(old)
    }
}
