//! What an instruction may do. Every pass asks here.

use super::*;

/// Calls.
impl Function {
    pub fn call_args(&self, call: Inst) -> &[Value] {
        &self.operands(call)[..self[call].call().map_or(0, |call| call.arg_attrs.len())]
    }

    #[inline]
    pub fn callee(&self, inst: Inst) -> Option<Value> {
        self[inst].op.is_call().then(|| self.operands(inst).last().copied()).flatten()
    }

    /// The signature of the function that `inst` calls directly.
    #[inline]
    pub fn callee_signature(&self, inst: Inst) -> Option<&Signature> {
        self.as_global(self.callee(inst)?)?.signature()
    }

    #[inline]
    pub fn builtin(&self, inst: Inst) -> Option<Builtin> {
        self.callee_signature(inst)?.builtin
    }

    /// The function attributes of a call and of its callee.
    pub fn call_attrs(&self, inst: Inst) -> Attr {
        let own = self[inst].call().map_or(Attr::empty(), |call| call.attrs.known);
        own | self.callee_signature(inst).map_or(Attr::empty(), |callee| callee.attrs.known)
    }

    /// The attributes of a call's result, on the call or on its callee.
    pub fn result_attrs(&self, inst: Inst) -> Attr {
        let own = self[inst].call().map_or(Attr::empty(), |call| call.result_attrs.known);
        let implied = if self.allocator(inst).is_some() { Attr::NOALIAS } else { Attr::empty() };
        own | implied | self.callee_signature(inst).map_or(Attr::empty(), |callee| callee.result_attrs.known)
    }

    /// The attributes of a call's argument, on the call and on its callee.
    pub fn call_arg_attrs(&self, inst: Inst, index: usize) -> impl Iterator<Item = &Attrs> {
        let own = self[inst].call().and_then(|call| call.arg_attrs.get(index));
        own.into_iter().chain(self.callee_signature(inst).and_then(|callee| callee.param_attrs.get(index)))
    }

    /// The position of the operand that `inst` gives back as a pointer to the same byte of the same object.
    pub fn forwarded_pointer(&self, inst: Inst) -> Option<usize> {
        let is_same = |&index: &usize| self[inst].ty.is_ptr() && self[self.operand(inst, index)].ty == self[inst].ty;
        let is_returned = |&index: &usize| self.call_arg_attrs(inst, index).any(|attrs| attrs.has(Attr::RETURNED));
        match self[inst].op {
            Op::Cast(CastOp::Bitcast) => Some(0).filter(is_same),
            Op::Call | Op::Invoke => (0..self.call_args(inst).len()).filter(is_same).find(is_returned),
            _ => None,
        }
    }

    /// The target, the source or byte, and the length of a `memcpy`, `memmove` or `memset` that does
    /// nothing more: it is not volatile, and has no bundle or other bar.
    pub fn bulk_write(&self, inst: Inst) -> Option<[Value; 3]> {
        let (Op::Call, Builtin::Memcpy | Builtin::Memmove | Builtin::Memset) = (self[inst].op, self.builtin(inst)?)
        else {
            return None;
        };
        let &[target, source, length, volatile] = self.call_args(inst) else { return None };
        (self.as_int(volatile)?.is_zero() && self.may_merge(inst)).then_some([target, source, length])
    }

    fn is_inline_assembly_with_effects(&self, inst: Inst) -> bool {
        let callee = self.callee(inst).and_then(|callee| self.as_constant(callee));
        matches!(callee, Some(Constant::Opaque(text)) if text.starts_with("asm sideeffect"))
    }
}

/// Effects.
impl Function {
    /// What `inst` may do to memory. A volatile or atomic access may do anything, since it lets
    /// other threads and devices act.
    #[inline]
    pub fn memory_effects(&self, inst: Inst) -> MemoryEffects {
        let data = &self[inst];
        let access = match data.op {
            Op::Load if data.is_simple_access() => ModRef::READ,
            Op::Store if data.is_simple_access() => ModRef::WRITE,
            Op::Call | Op::Invoke | Op::CallBr => return self.call_memory_effects(inst),
            Op::Verbatim(Verbatim::LandingPad | Verbatim::UnstableCast) => ModRef::empty(),
            Op::Load | Op::Store | Op::Verbatim(_) => ModRef::all(),
            _ => ModRef::empty(),
        };
        MemoryEffects::everywhere(access)
    }

    fn call_memory_effects(&self, inst: Inst) -> MemoryEffects {
        let Some(call) = self[inst].call().filter(|_| !self.is_inline_assembly_with_effects(inst)) else {
            return MemoryEffects::default();
        };
        let callee = self.callee_signature(inst);
        let (builtin, mut effects) = callee.map(|callee| (callee.builtin, callee.attrs.memory)).unwrap_or_default();
        if builtin == Some(Builtin::Invariant) {
            // It is declared to write only so that no store moves past it, which a read sees to.
            return MemoryEffects {
                args: ModRef::READ,
                inaccessible: ModRef::all(),
                other: ModRef::empty(),
                only_errno: false,
            };
        }
        if let Some(allocator) = callee.and_then(|callee| callee.allocator.and(self.allocator(inst))) {
            effects = effects.meet(allocator.memory_effects());
        }
        let of_bundles = call.bundles.iter().map(Bundle::access).collect::<ModRef>();
        if !of_bundles.is_empty() && builtin != Some(Builtin::Assume) {
            let (args, inaccessible, other) = (effects.args, effects.inaccessible, effects.other);
            let [args, inaccessible, other] = [args, inaccessible, other].map(|access| access | of_bundles);
            effects = MemoryEffects { args, inaccessible, other, only_errno: false };
        }
        effects = effects.meet(call.attrs.memory);
        effects.args |= call.arg_attrs.iter().map(Attrs::access_by_passing).collect();
        effects
    }

    pub fn may_read(&self, inst: Inst) -> bool {
        self.memory_effects(inst).anywhere().contains(ModRef::READ)
    }

    pub fn may_write(&self, inst: Inst) -> bool {
        self.memory_effects(inst).anywhere().contains(ModRef::WRITE)
    }

    /// Whether control always goes on, to the next instruction or a successor, in any run that is
    /// defined. Nothing that may trap moves above an instruction that is not sure to.
    pub fn always_continues(&self, inst: Inst) -> bool {
        match self[inst].op {
            Op::Call | Op::Invoke | Op::CallBr => self.call_attrs(inst).contains(Attr::NOUNWIND | Attr::WILLRETURN),
            Op::Load | Op::Store => self[inst].access().is_some_and(|access| !access.volatile),
            Op::Verbatim(op) => matches!(op, Verbatim::LandingPad | Verbatim::Fence | Verbatim::UnstableCast),
            Op::Ret | Op::Resume | Op::Unreachable => false,
            _ => true,
        }
    }

    /// Whether `inst` has to stay even if nothing uses it.
    pub fn has_side_effects(&self, inst: Inst) -> bool {
        match self[inst].op {
            op if op.is_pure() => false,
            Op::Arg | Op::Const | Op::Phi | Op::Freeze | Op::Alloca | Op::Verbatim(Verbatim::UnstableCast) => false,
            Op::Load => !self[inst].is_simple_access() && !self.is_unordered(inst),
            // An allocation that nothing uses may be left out.
            Op::Call if self.fresh_memory(inst).is_some() && !self.is_must_tail(inst) => false,
            // It is declared to write only so that two of them stay apart.
            Op::Call if self.builtin(inst) == Some(Builtin::Launder) => false,
            Op::Call => {
                self.may_write(inst)
                    || !self.always_continues(inst)
                    || self.is_must_tail(inst)
                    || self.builtin(inst) == Some(Builtin::Hook)
            }
            _ => true,
        }
    }

    /// What the attributes and metadata of `inst`, of its callee and of this function forbid.
    pub fn bars(&self, inst: Inst) -> Bars {
        let (data, rules) = (&self[inst], &self.signature().attrs);
        let mut bars = data.metadata.iter().fold(Bars::empty(), |bars, attached| bars | attached.kind.meaning().bars);
        if data.call().is_some() {
            bars |= self.call_bars(inst);
        }
        // A coroutine is split later at its intrinsics. What moved past one could use the frame
        // when that has been freed, or while another thread runs in it.
        if rules.has(Attr::PRESPLITCOROUTINE) {
            bars |= Bars::MOVE;
        }
        if data.op == Op::Load && rules.has(Attr::WATCHES_LOADS) {
            bars |= Bars::SPECULATE;
        }
        bars
    }

    fn call_bars(&self, inst: Inst) -> Bars {
        let own = self[inst].call().map(|call| ([&call.attrs, &call.result_attrs], &call.arg_attrs));
        let callee = self.callee_signature(inst).map(|it| ([&it.attrs, &it.result_attrs], &it.param_attrs));
        let lists = own.into_iter().chain(callee).flat_map(|(whole, params)| whole.into_iter().chain(params));
        let mut bars = lists.fold(Bars::empty(), |bars, attrs| bars | attrs.bars);
        if self[inst].op.is_call() {
            let (rules, builtin) = (&self.signature().attrs, self.builtin(inst));
            // A coroutine may resume on another thread, where thread-local addresses differ.
            if rules.has(Attr::PRESPLITCOROUTINE) || rules.has(Attr::WATCHES_ARGUMENTS) && builtin.is_none() {
                bars |= Bars::MERGE;
            }
            // Some of a coroutine's intrinsics must be unique.
            if rules.has(Attr::PRESPLITCOROUTINE) && builtin == Some(Builtin::OtherIntrinsic) {
                bars |= Bars::COPY;
            }
            if self[inst].call().is_some_and(|call| !call.bundles.is_empty()) {
                bars |= Bars::MERGE | Bars::MOVE;
            }
            let ties_to_place = |&arg: &Value| self[arg].ty == Type::Token || self.ctx.is_unstable(self[arg].ty);
            if builtin.is_some() && self.call_args(inst).iter().any(ties_to_place) {
                bars |= Bars::MOVE;
            }
        }
        bars
    }

    pub fn may_merge(&self, inst: Inst) -> bool {
        !self.bars(inst).contains(Bars::MERGE)
    }

    pub fn may_move(&self, inst: Inst) -> bool {
        !self.bars(inst).contains(Bars::MOVE)
    }

    /// Whether nothing bars `inst` from a path on which it did not run. It may still trap there.
    pub fn may_speculate(&self, inst: Inst) -> bool {
        !self.bars(inst).intersects(Bars::MOVE | Bars::SPECULATE)
    }

    /// Whether `inst` may run as it is wherever its operands are at hand: it has no effect, cannot
    /// trap, and makes no promise that holds only where it stands.
    pub fn is_speculatable(&self, inst: Inst) -> bool {
        let cannot_trap = match self[inst].op {
            Op::Binary(op) if op.is_division() => self.as_int(self.operand(inst, 1)).is_some_and(|divisor| {
                !divisor.is_zero() && (matches!(op, BinOp::UDiv | BinOp::URem) || !divisor.is_ones())
            }),
            op => op.is_pure(),
        };
        cannot_trap
            && self.may_speculate(inst)
            && self[inst].metadata.iter().all(|attached| attached.kind.role() != Role::Promise)
    }

    /// Whether a call's result depends only on its [identity](ValueData::identity), its operands
    /// and the memory it reads, so that an equal call that dominates it can stand in for it.
    pub fn is_repeatable_call(&self, inst: Inst) -> bool {
        self[inst].op == Op::Call
            && !matches!(self[inst].ty, Type::Void | Type::Token)
            && !self.may_write(inst)
            && !self.result_attrs(inst).contains(Attr::NOALIAS)
            && !self.is_must_tail(inst)
            && !self.is_marker(inst)
            && self.may_merge(inst)
    }

    /// Whether a call may be given poison, and so may make a defined result of it.
    pub fn may_hide_poison(&self, call: Inst) -> bool {
        self.call_args(call).iter().enumerate().any(|(index, &arg)| {
            self[arg].op != Op::Const && !self.call_arg_attrs(call, index).any(|attrs| attrs.has(Attr::NOUNDEF))
        })
    }

    /// `musttail`, or a deoptimization. Such a call stays directly before its `ret`, which returns its result.
    pub fn is_must_tail(&self, inst: Inst) -> bool {
        self[inst].call().is_some_and(|call| call.tail == Tail::Must || self.builtin(inst) == Some(Builtin::Deoptimize))
    }

    /// A debug record, a profiling hook, or the `llvm.returnaddress` that feeds one.
    pub fn is_marker(&self, inst: Inst) -> bool {
        self[inst].op == Op::Debug || matches!(self.builtin(inst), Some(Builtin::Hook | Builtin::ReturnAddress))
    }

    /// Whether `inst` counts as an operation. Phis, jumps, allocas, markers and hints are free.
    pub fn is_operation(&self, inst: Inst) -> bool {
        use Builtin::*;
        match self[inst].op {
            Op::Arg | Op::Const | Op::Phi | Op::Jump | Op::Alloca | Op::Unreachable | Op::Debug => false,
            Op::Call => !matches!(
                self.builtin(inst),
                Some(Assume | LifetimeStart | LifetimeEnd | NoAliasScopeDecl | Invariant | Hook | ReturnAddress)
            ),
            _ => true,
        }
    }

    pub fn operation_count(&self) -> usize {
        self.all_insts().filter(|&inst| self.is_operation(inst)).count()
    }

    /// Whether this operand has to stay the very value it is, whatever else is equal to it.
    pub fn is_fixed_operand(&self, used: Use) -> bool {
        let user = used.user;
        match self[user].op {
            Op::Ret => self.is_must_tail(self.operand(user, 0)),
            Op::Call | Op::Invoke | Op::CallBr => {
                matches!(self.builtin(user), Some(Builtin::LifetimeStart | Builtin::LifetimeEnd))
                    || self.call_arg_attrs(user, used.index).any(|attrs| attrs.has(Attr::SWIFTERROR))
            }
            _ => false,
        }
    }
}
