//! Function definitions and their instructions.

use std::ops::{Deref, DerefMut};

use super::names::{Numbers, with_suffix};
use super::{Writer, type_name};
use crate::ir::*;
use crate::text::spacing::{push_tokens, respaced};

pub struct BodyWriter<'a, 'w> {
    writer: &'w mut Writer<'a>,
    func: &'w Function,
    numbers: Numbers,
}

impl<'a> Deref for BodyWriter<'a, '_> {
    type Target = Writer<'a>;
    #[inline]
    fn deref(&self) -> &Writer<'a> {
        self.writer
    }
}

impl DerefMut for BodyWriter<'_, '_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.writer
    }
}

impl<'a, 'w> BodyWriter<'a, 'w> {
    pub fn new(writer: &'w mut Writer<'a>, func: &'w Function) -> Self {
        BodyWriter { writer, func, numbers: Numbers::new(func) }
    }

    pub fn function(&mut self) {
        let (func, ctx) = (self.func, self.ctx);
        let (header, signature) = (ctx.headers[func.global], func.signature());
        push_tokens(&mut self.out, ctx.text(header.before));
        self.push("(");
        self.arguments(&func.args, &signature.param_attrs);
        self.close_params(signature.variadic, func.args.len());
        self.push(" ");
        self.word(&respaced(ctx.text(header.after)));
        self.push("{\n");
        for block in func.blocks() {
            self.block(block);
        }
        self.push("}\n");
    }

    fn block(&mut self, block: Block) {
        let func = self.func;
        let is_entry = block == func.entry();
        if !is_entry || matches!(func[block].name, Name::Text(_) | Name::Like(_)) {
            self.push(if is_entry { "" } else { "\n" });
            self.name(func[block].name, self.numbers.blocks[block]);
            self.push(":\n");
        }
        // Passes do not see debug records, and so may put a phi after one.
        let leads = |&inst: &Inst| func[inst].op == Op::Phi || func[inst].op.is_pad() && !func[inst].op.is_terminator();
        func.insts(block).take_while(leads).for_each(|inst| self.statement(inst));
        func.insts_with_debug(block).filter(|inst| !leads(inst)).for_each(|inst| self.statement(inst));
    }

    #[inline]
    fn name(&mut self, name: Name, number: u32) {
        let ctx = self.ctx;
        match name {
            Name::None | Name::Number(_) => self.number(number),
            Name::Text(span) => self.push(ctx.text(span)),
            Name::Like(span) => self.push(&with_suffix(ctx.text(span), number)),
        }
    }

    #[inline]
    fn value(&mut self, value: Value) {
        let func = self.func;
        match func.as_constant(value) {
            Some(constant) => self.constant(func[value].ty, constant),
            None => {
                self.push("%");
                self.name(func[value].name, self.numbers.values[value]);
            }
        }
    }

    /// `before`, then the value with its type.
    #[inline]
    fn typed(&mut self, before: &str, value: Value) {
        let ty = self.func[value].ty;
        self.push(before);
        self.ty(ty);
        self.push(" ");
        self.value(value);
    }

    fn typed_list(&mut self, values: &[Value]) {
        for (index, &value) in values.iter().enumerate() {
            self.typed(if index > 0 { ", " } else { "" }, value);
        }
    }

    /// `before`, which ends in `%`, then the block's name.
    #[inline]
    fn target(&mut self, before: &str, block: Block) {
        self.push(before);
        self.name(self.func[block].name, self.numbers.blocks[block]);
    }

    fn labels(&mut self, blocks: &[Block]) {
        self.push(" [");
        for (index, &block) in blocks.iter().enumerate() {
            self.target(if index > 0 { ", label %" } else { "label %" }, block);
        }
        self.push("]");
    }

    fn statement(&mut self, inst: Inst) {
        let data = &self.func[inst];
        self.push("  ");
        if data.ty != Type::Void {
            self.value(inst);
            self.push(" = ");
        }
        match (&data.detail, data.op) {
            (Detail::Template(template), _) => self.template(inst, template),
            (Detail::Call(call), _) => self.call(inst, call),
            (_, Op::Intrinsic(intrinsic)) => self.new_intrinsic(inst, intrinsic),
            (_, Op::Unreachable) => self.push("unreachable"),
            (detail, op) => {
                self.operator(op, data.flags);
                self.operation(inst, op, detail);
            }
        }
        for &attachment in &data.metadata {
            self.attachment(attachment);
        }
        self.push("\n");
    }

    /// What follows the opcode and flags.
    fn operation(&mut self, inst: Inst, op: Op, detail: &Detail) {
        let func = self.func;
        let (ty, operands, targets) = (func[inst].ty, func.operands(inst), func.targets(inst));
        match (op, detail) {
            (_, &Detail::Access(access)) => self.access(inst, access),
            (_, &Detail::Gep(source)) => {
                self.ty(source);
                operands.iter().for_each(|&operand| self.typed(", ", operand));
            }
            (_, Detail::Alloca(alloca)) => {
                self.word(&alloca.keywords);
                self.ty(alloca.ty);
                operands.iter().for_each(|&count| self.typed(", ", count));
                self.alignment(alloca.align_log2);
                if let Type::Ptr(space @ 1..) = ty {
                    self.push(&format!(", addrspace({space})"));
                }
            }
            (_, Detail::Path(path)) => {
                self.typed_list(operands);
                for &index in path {
                    self.push(", ");
                    self.number(index);
                }
            }
            (Op::Binary(_) | Op::ICmp(_) | Op::FCmp(_), _) => {
                self.typed("", operands[0]);
                self.push(", ");
                self.value(operands[1]);
            }
            (Op::Cast(_), _) => {
                self.typed("", operands[0]);
                self.push(" to ");
                self.ty(ty);
            }
            (Op::Phi, _) => {
                self.ty(ty);
                for (index, (block, value)) in func.incoming(inst).enumerate() {
                    self.push(if index > 0 { ", [ " } else { " [ " });
                    self.value(value);
                    self.target(", %", block);
                    self.push(" ]");
                }
            }
            (Op::Jump, _) => self.target("label %", targets[0]),
            (Op::Branch, _) => {
                self.typed("", operands[0]);
                targets.iter().for_each(|&target| self.target(", label %", target));
            }
            (Op::Switch, _) => {
                for (index, (&operand, &target)) in operands.iter().zip(targets).enumerate() {
                    self.typed(if index > 0 { "\n    " } else { "" }, operand);
                    self.target(", label %", target);
                    self.push(if index > 0 { "" } else { " [" });
                }
                self.push("\n  ]");
            }
            (Op::IndirectBr, _) => {
                self.typed("", operands[0]);
                self.push(",");
                self.labels(targets);
            }
            (Op::Ret, _) if operands.is_empty() => self.push("void"),
            _ => self.typed_list(operands),
        }
    }

    fn access(&mut self, inst: Inst, access: Access) {
        let (func, ctx) = (self.func, self.ctx);
        self.word(if access.atomic.is_some() { "atomic" } else { "" });
        self.word(if access.volatile { "volatile" } else { "" });
        if func[inst].op == Op::Load {
            self.ty(func[inst].ty);
            self.push(", ");
        }
        self.typed_list(func.operands(inst));
        if let Some(ordering) = access.atomic {
            self.push(" ");
            self.push(ctx.symbols.get(ordering));
        }
        self.alignment(access.align_log2);
    }

    fn alignment(&mut self, log2: Option<u8>) {
        if let Some(log2) = log2 {
            self.push(", align ");
            self.number(1u64 << log2);
        }
    }

    fn template(&mut self, inst: Inst, template: &Template) {
        let (mut operands, mut targets) = (self.func.operands(inst).iter(), self.func.targets(inst).iter());
        // LLVM sets debug records further in than instructions.
        if matches!(&template.0[..], [Piece::Text(text), ..] if text.starts_with('#')) {
            self.push("  ");
        }
        for piece in &template.0 {
            match piece {
                Piece::Text(text) => self.push(text),
                Piece::Operand => self.value(*operands.next().expect("each hole has its operand")),
                Piece::Block => self.target("%", *targets.next().expect("each hole has its block")),
            }
        }
    }

    fn arguments(&mut self, values: &[Value], attrs: &[Attrs]) {
        for (index, (&value, attrs)) in values.iter().zip(attrs).enumerate() {
            let ty = self.func[value].ty;
            self.push(if index > 0 { ", " } else { "" });
            self.word(if attrs.has(Attr::WRAPPED) { "metadata" } else { "" });
            self.ty(ty);
            self.push(" ");
            self.word(&attrs.text);
            self.value(value);
        }
    }

    fn call(&mut self, inst: Inst, call: &Call) {
        let func = self.func;
        let (data, targets) = (&func[inst], func.targets(inst));
        self.word(match call.tail {
            Tail::Unmarked => "",
            Tail::May => "tail",
            Tail::Must => "musttail",
            Tail::Never => "notail",
        });
        self.operator(data.op, data.flags);
        self.word(&call.convention);
        self.word(&call.result_attrs.text);
        self.ty(call.signature.unwrap_or(data.ty));
        self.push(" ");
        match func.callee(inst) {
            Some(callee) => self.value(callee),
            None => self.global(call.intrinsic.expect("a call without a callee is of an intrinsic")),
        }
        self.push("(");
        let (args, mut rest) = func.operands(inst).split_at(call.arg_attrs.len());
        self.arguments(args, &call.arg_attrs);
        self.edge_poison_argument(inst);
        self.close_params(call.tail == Tail::Must && func.signature().variadic, args.len());
        if !call.attrs.text.is_empty() {
            self.push(" ");
            self.push(&call.attrs.text);
        }
        for (index, bundle) in call.bundles.iter().enumerate() {
            self.push(if index > 0 { ", " } else { " [ " });
            self.push(&bundle.tag);
            self.push("(");
            self.typed_list(rest.split_off(..bundle.operand_count as usize).expect("a bundle has its operands"));
            self.push(if index + 1 < call.bundles.len() { ")" } else { ") ]" });
        }
        if let [normal, others @ ..] = targets {
            self.target("\n          to label %", *normal);
            if data.op == Op::Invoke { self.target(" unwind label %", others[0]) } else { self.labels(others) }
        }
    }

    fn edge_poison_argument(&mut self, inst: Inst) {
        let data = &self.func[inst];
        if matches!(data.op, Op::Intrinsic(intrinsic) if intrinsic.has_edge_poison_argument()) {
            self.push(if data.flags.contains(Flags::EDGE_POISON) { ", i1 true" } else { ", i1 false" });
        }
    }

    /// A call that a pass made. Its callee is named after its operands' type.
    fn new_intrinsic(&mut self, inst: Inst, intrinsic: Intrinsic) {
        let (func, ctx) = (self.func, self.ctx);
        let (data, operands) = (&func[inst], func.operands(inst));
        let result = if intrinsic.is_three_way_compare() { mangle(ctx, data.ty) + "." } else { String::new() };
        let name = format!("llvm.{}.{result}{}", intrinsic.name(), mangle(ctx, func[operands[0]].ty));
        let callee = format!("{} @{name}(", type_name(ctx, data.ty));
        self.operator(data.op, data.flags);
        self.push(&callee);
        self.typed_list(operands);
        self.edge_poison_argument(inst);
        self.push(")");
        if !ctx.global_ids.contains_key(name.as_str()) {
            let mut params: Vec<String> = operands.iter().map(|&operand| type_name(ctx, func[operand].ty)).collect();
            params.extend(intrinsic.has_edge_poison_argument().then(|| "i1".into()));
            self.declarations.insert(format!("declare {callee}{})", params.join(", ")));
        }
    }
}

/// A type as it appears in the name of an overloaded intrinsic.
fn mangle(ctx: &Context, ty: Type) -> String {
    let lane = match ctx.types.scalar(ty) {
        Type::Float(FloatKind::BFloat) => "bf16".into(),
        Type::Float(FloatKind::PpcFp128) => "ppcf128".into(),
        Type::Float(kind) => format!("f{}", kind.bits()),
        lane => type_name(ctx, lane),
    };
    match ctx.types.lanes(ty) {
        Some((len, scalable)) => format!("{}v{len}{lane}", if scalable { "nx" } else { "" }),
        None => lane,
    }
}
