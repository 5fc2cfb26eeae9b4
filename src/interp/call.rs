//! Calls and returns, and calls that leave the module.

use std::hash::BuildHasher;
use std::ops::ControlFlow;

use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::code::{Code, Plan, Step};
use super::machine::{Frame, Machine};
use super::memory::Kind;
use super::promises::Promises;
use super::{Event, Stop, Val, undefined, unsupported};
use crate::ir::{Attr, Builtin, Function, Global, GlobalId, Op, Signature, Type};

/// The most values in all frames together.
const MAX_REGISTERS: usize = 1 << 24;

impl<'p> Machine<'p, '_> {
    pub(super) fn call(&mut self, func: &'p Function, step: &'p Step<'p>) -> Result<(), Stop> {
        let Plan::Call(contract) = &step.plan else { unreachable!("a call has its contract") };
        let operands = func.call_args(step.inst);
        let types: SmallVec<[Type; 8]> = operands.iter().map(|&arg| func[arg].ty).collect();
        let mut args: SmallVec<[Val; 8]> = operands.iter().map(|&arg| self.get(arg).clone()).collect();
        self.enforce(&contract.params, &types, &mut args)?;
        let (id, signature) = self.function_at(self.get(step.operands[step.operands.len() - 1]))?;
        let global = &self.ctx.globals[id];
        if !types.starts_with(&signature.params) || ![signature.result, Type::Void].contains(&step.data.ty) {
            return Err(undefined(format_args!("a call of @{} with another type", global.name)));
        }
        if signature.builtin == Some(Builtin::Hook) {
            self.record(global, &types, &args);
        }
        if let Some(code) = self.program.code(id) {
            let fixed = signature.params.len();
            self.enter(code, &mut args[..fixed])?;
            // The size of a `byval` type is not known here.
            let mut attrs = step.data.call().into_iter().flat_map(|call| &call.arg_attrs).skip(fixed);
            if signature.variadic && !attrs.any(|attrs| attrs.has(Attr::BYVAL)) {
                self.pass_variadic(&types[fixed..], &args[fixed..])?;
            }
            return Ok(());
        }
        if signature.param_attrs.iter().any(|attrs| attrs.has(Attr::MAY_POISON | Attr::NOUNDEF | Attr::DEREFERENCEABLE))
        {
            self.enforce(&signature.param_attrs.iter().map(Promises::of_attrs).collect::<Vec<_>>(), &types, &mut args)?;
        }
        let known = match signature.builtin {
            Some(builtin) => self.intrinsic(builtin, &global.name, step.data, &types, &args),
            None => self.library(&global.name, signature.result, &types, &args),
        };
        let mut result = match known? {
            Some(result) => result,
            None if self.options.open_world && signature.builtin.is_none() => {
                self.foreign(func, step, global, &types, &args)?
            }
            None => return Err(unsupported(format_args!("@{}", global.name))),
        };
        Promises::of_attrs(&signature.result_attrs).enforce(self.ctx, &self.memory, signature.result, &mut result)?;
        self.resume(func, step, result)
    }

    pub(super) fn function_at(&self, callee: &Val) -> Result<(GlobalId, &'p Signature), Stop> {
        let pointer = callee.pointer("a callee")?;
        let object = self.memory.object(pointer).filter(|object| object.base.address == pointer.address);
        match object.map(|object| object.kind) {
            Some(Kind::Opaque(id)) if let Some(signature) = self.ctx.globals[id].signature() => Ok((id, signature)),
            _ => Err(undefined("a call of something that is no function")),
        }
    }

    fn enforce(&self, promises: &[Promises], types: &[Type], args: &mut [Val]) -> Result<(), Stop> {
        let mut each = promises.iter().zip(types).zip(args);
        each.try_for_each(|((promises, &ty), arg)| promises.enforce(self.ctx, &self.memory, ty, arg))
    }

    pub(super) fn enter(&mut self, code: &'p Code<'p>, args: &mut [Val]) -> Result<(), Stop> {
        let Signature { params, param_attrs, .. } = code.func.signature();
        self.enforce(&code.contract.params, params, args)?;
        if self.registers.len() + code.registers.len() > MAX_REGISTERS {
            return Err(Stop::OutOfMemory);
        }
        let stack_height = self.memory.stack_height();
        for (arg, attrs) in args.iter_mut().zip(param_attrs).filter(|(_, attrs)| attrs.has(Attr::BYVAL)) {
            // The type is only text here, so the copy takes all that follows in the object.
            let bytes = self.memory.rest(self.ctx, arg.pointer("a `byval` argument")?)?.to_vec();
            let align = attrs.argument("align").and_then(|text| text.parse().ok()).unwrap_or(1);
            *arg = Val::Ptr(self.allocate_copy(Kind::Stack, align, &bytes)?);
        }
        self.base = self.registers.len();
        self.registers.extend_from_slice(&code.registers);
        for (param, arg) in code.func.args.iter().zip(args) {
            self.registers[self.base + param.as_u32() as usize] = std::mem::take(arg);
        }
        let first_tally = *self.first_tallies[code.func.global].get_or_insert_with(|| {
            self.called.push(code);
            self.tallies.resize(self.tallies.len() + code.steps.len(), 0);
            self.tallies.len() - code.steps.len()
        });
        self.frames.push(Frame { code, next: code.starts[code.func.entry()], first_tally, stack_height });
        Ok(())
    }

    /// Returns, and breaks with the result if no frame is left.
    pub(super) fn leave(&mut self, ret: &Step) -> Result<ControlFlow<Val>, Stop> {
        let Frame { code, stack_height, .. } = self.frames[self.frames.len() - 1];
        let mut result = ret.operands.first().map_or(Val::Poison, |&value| self.get(value).clone());
        code.contract.result.enforce(self.ctx, &self.memory, ret.from, &mut result)?;
        if code.func.signature().attrs.has(Attr::NORETURN) {
            return Err(undefined("a `noreturn` function returns"));
        }
        self.variadics.pop_if(|variadic| variadic.depth == self.frames.len());
        self.frames.pop();
        self.memory.pop_stack(stack_height);
        self.registers.truncate(self.base);
        let Some(&Frame { code, next, .. }) = self.frames.last() else { return Ok(ControlFlow::Break(result)) };
        self.base -= code.registers.len();
        self.resume(code.func, &code.steps[next - 1], result).map(ControlFlow::Continue)
    }

    /// Goes on after a call.
    fn resume(&mut self, func: &Function, call: &Step, mut result: Val) -> Result<(), Stop> {
        if let Plan::Call(contract) = &call.plan {
            contract.result.enforce(self.ctx, &self.memory, call.data.ty, &mut result)?;
        }
        self.define(func, call, result);
        if call.data.op == Op::Invoke { self.jump(call.inst, func.targets(call.inst)[0]) } else { Ok(()) }
    }

    fn record(&mut self, callee: &Global, types: &[Type], args: &[Val]) {
        if self.options.open_world {
            let args = args.iter().zip(types).map(|(arg, &ty)| arg.with_one_nan(self.ctx, ty)).collect();
            self.events.push(Event { name: callee.name.clone(), args });
        }
    }

    /// Stands in for a function that nobody defines. Its result is a small number that depends on
    /// its name and on the events so far, and so is the same after any correct optimization.
    fn foreign(
        &mut self,
        func: &Function,
        call: &Step,
        callee: &Global,
        types: &[Type],
        args: &[Val],
    ) -> Result<Val, Stop> {
        let mut history = 0;
        if func.may_write(call.inst) {
            self.record(callee, types, args);
            history = self.events.len();
        }
        if func.call_attrs(call.inst).contains(Attr::NORETURN) {
            return Err(Stop::Abort);
        }
        match call.data.ty {
            Type::Void => Ok(Val::Poison),
            Type::Int(width) => Ok(Val::word(width, FxBuildHasher.hash_one((&callee.name, history)) >> 61)),
            _ => Err(unsupported(format_args!("the result of @{}", callee.name))),
        }
    }
}
