//! `call`, `invoke` and `callbr`, and the calls that become an operator or a debug record.

use smol_str::SmolStr;

use super::attrs::Place;
use super::body::Body;
use super::intrinsics;
use crate::ir::*;
use crate::text::cursor::{Cursor, Parsed, fail};
use crate::text::quoting::canonical;

impl Body<'_, '_> {
    /// `first_word` has been consumed, and stands at `start`.
    pub fn call(&mut self, first_word: &str, start: usize) -> Parsed<ValueData> {
        let (op, tail) = match first_word {
            "invoke" => (Op::Invoke, Tail::Unmarked),
            "callbr" => (Op::CallBr, Tail::Unmarked),
            "tail" => (Op::Call, Tail::May),
            "musttail" => (Op::Call, Tail::Must),
            "notail" => (Op::Call, Tail::Never),
            _ => (Op::Call, Tail::Unmarked),
        };
        if tail != Tail::Unmarked {
            self.expect_word("call")?;
        }
        let flags = self.flags();
        let convention = self.convention()?;
        // An `addrspace(N)` of the callee passes for an attribute.
        let result_attrs = self.attrs(Place::BeforeType)?;
        let written = self.result_type()?;
        let (ty, signature) = match self.ctx.types.compound(written) {
            Some(&Compound::Function { result, .. }) => (result, Some(written)),
            _ => (written, None),
        };
        if op == Op::Call && self.text[self.at..].starts_with("@llvm.dbg.") {
            return self.debug_call(start);
        }

        // The callee is written first but is the last operand.
        let callee = self.cursor;
        self.skip_callee()?;
        let arg_attrs = self.arguments()?;
        let attrs = self.attrs(Place::AfterArguments)?;
        let bundles = self.bundles()?;
        let after = std::mem::replace(&mut self.cursor, callee);
        let mut call = Call { tail, convention, result_attrs, signature, arg_attrs, attrs, bundles, intrinsic: None };
        let mut data = ValueData::new(op, ty);
        data.flags = flags;
        self.callee(&mut data, &mut call)?;
        self.cursor = after;

        if op != Op::Call {
            self.expect_word("to")?;
            self.label()?;
            if op == Op::Invoke {
                self.expect_word("unwind")?;
                self.label()?;
            } else {
                self.labels(Self::label)?;
            }
        }
        Ok(data.with_detail(Detail::Call(Box::new(call))))
    }

    fn skip_callee(&mut self) -> Parsed<()> {
        match self.peek() {
            sigil @ (b'@' | b'%') => self.name(sigil).map(drop),
            _ if matches!(self.peek_word(), "addrspacecast" | "inttoptr" | "getelementptr") => {
                while !self.word().is_empty() {}
                self.skip_arguments()
            }
            _ => self.constant(Type::PTR).map(drop),
        }
    }

    /// Reads the callee, which makes some calls an `Op::Intrinsic`.
    fn callee(&mut self, data: &mut ValueData, call: &mut Call) -> Parsed<()> {
        if self.peek() != b'@' {
            let space = call.result_attrs.argument("addrspace").and_then(|space| space.parse().ok());
            return self.operand(Type::Ptr(space.unwrap_or(self.tables.spaces.programs)));
        }
        let at_name = self.cursor;
        let id = match self.global_id() {
            Err(_) if self.tables.may_declare && at_name.text[at_name.at..].starts_with("@llvm.") => {
                return self.declare(at_name, data.ty, call);
            }
            found => found?,
        };
        let global = &self.ctx.globals[id];
        let is_plain = data.op == Op::Call && call.tail != Tail::Must && call.bundles.is_empty();
        if is_plain
            && global.signature().is_some_and(|it| it.builtin == Some(Builtin::OtherIntrinsic))
            && let Some(intrinsic) = intrinsics::modelled(&global.name)
            && (!intrinsic.has_edge_poison_argument() || self.take_edge_poison(data, call))
        {
            (data.op, call.intrinsic) = (Op::Intrinsic(intrinsic), Some(id));
        } else {
            self.push_constant(Type::Ptr(global.address_space), Constant::Global(id));
        }
        Ok(())
    }

    /// Turns the second of two arguments into a flag, if it is a bare `true` or `false`.
    fn take_edge_poison(&mut self, data: &mut ValueData, call: &mut Call) -> bool {
        let (&[_, last], [_, attrs]) = (&self.operands[..], &call.arg_attrs[..]) else { return false };
        let Some(flag) = self.known(last).and_then(|last| self.func.as_int(last)) else { return false };
        if flag.width() != 1 || !attrs.text.is_empty() {
            return false;
        }
        data.flags.set(Flags::EDGE_POISON, flag.is_one());
        self.operands.pop();
        call.arg_attrs.pop();
        true
    }

    /// `None` for an operand that is defined further on.
    fn known(&self, operand: Value) -> Option<Value> {
        Some(operand).filter(|operand| (operand.as_u32() as usize) < self.func.value_capacity())
    }

    /// Notes an undeclared intrinsic. The body is read again once it is declared.
    fn declare(&mut self, mut at_name: Cursor, result: Type, call: &Call) -> Parsed<()> {
        let name: SmolStr = canonical(at_name.name(b'@')?).into();
        // An overloaded intrinsic may be called at several types, so the parameters are left open.
        let mut signature = Signature {
            convention: SmolStr::default(),
            result,
            params: Vec::new(),
            variadic: true,
            result_attrs: Attrs::default(),
            param_attrs: vec![Attrs::default(); call.arg_attrs.len()],
            attrs: Attrs::default(),
            builtin: Builtin::from_name(&name),
            allocator: None,
            is_declaration: true,
        };
        self.add_intrinsic_attributes(&name, &mut signature);
        let (address_space, kind) = (self.tables.spaces.programs, GlobalKind::Function(signature));
        let global = Global {
            name,
            address_space,
            may_be_null: false,
            may_be_merged: false,
            dso_local: false,
            interposable: false,
            kind,
        };
        self.tables.undeclared.lock().expect("no thread panicked").insert(at_name.at, global);
        Ok(())
    }

    /// Reads arguments into `operands`, and returns their attributes.
    fn arguments(&mut self) -> Parsed<Vec<Attrs>> {
        let mut all_attrs = Vec::new();
        self.expect(b'(')?;
        while self.continues_list(all_attrs.is_empty(), b')')? {
            if self.attempt(|ahead| ahead.eat_word("...") && ahead.eat(b')')) {
                break;
            }
            all_attrs.push(if self.eat_word("metadata") {
                self.metadata_argument()?
            } else {
                let ty = self.storable_type()?;
                let attrs = self.attrs(Place::BeforeValue)?;
                self.operand(ty)?;
                attrs
            });
        }
        Ok(all_attrs)
    }

    fn metadata_argument(&mut self) -> Parsed<Attrs> {
        let start = self.at;
        if self.peek() != b'!' {
            return self.typed_operand().map(|_| Attrs { known: Attr::WRAPPED, ..Attrs::default() });
        }
        if self.text[start..].starts_with("!DIArgList") {
            return fail(start, "only debug records and `llvm.dbg.*` take a `!DIArgList`");
        }
        self.metadata()?;
        let constant = self.opaque(start);
        self.push_constant(Type::Metadata, constant);
        Ok(Attrs::default())
    }

    fn bundles(&mut self) -> Parsed<Vec<Bundle>> {
        let mut bundles = Vec::new();
        if self.eat(b'[') {
            while self.continues_list(bundles.is_empty(), b']')? {
                let start = self.at;
                self.string()?;
                let tag = self.since(start).into();
                let operands = self.arguments()?;
                if operands.iter().any(|attrs| *attrs != Attrs::default()) {
                    return fail(start, "a bundle's operands are plain values");
                }
                bundles.push(Bundle { tag, operand_count: operands.len() as u32 });
            }
        }
        Ok(bundles)
    }
}
