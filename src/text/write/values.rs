//! Types, constants and metadata.

use super::Writer;
use crate::ir::*;
use crate::text::{floats, quoting};

impl Writer<'_> {
    fn list<T>(&mut self, open: &str, items: impl IntoIterator<Item = T>, item: impl Fn(&mut Self, T), close: &str) {
        self.push(open);
        for (index, each) in items.into_iter().enumerate() {
            self.push(if index > 0 { ", " } else { "" });
            item(self, each);
        }
        self.push(close);
    }

    fn fields<T>(&mut self, fields: &[T], packed: bool, field: impl Fn(&mut Self, &T)) {
        let (open, close) = match (packed, fields.is_empty()) {
            (false, false) => ("{ ", " }"),
            (false, true) => ("{", "}"),
            (true, false) => ("<{ ", " }>"),
            (true, true) => ("<{", "}>"),
        };
        self.list(open, fields, field, close);
    }

    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match ty {
            Type::PTR => self.push("ptr"),
            Type::Int(32) => self.push("i32"),
            Type::Int(64) => self.push("i64"),
            _ => self.rarer_type(ty),
        }
    }

    fn rarer_type(&mut self, ty: Type) {
        match ty {
            Type::Void => self.push("void"),
            Type::Int(width) => {
                self.push("i");
                self.number(width);
            }
            Type::Float(kind) => self.push(kind.name()),
            Type::Ptr(space) => self.push(&format!("ptr addrspace({space})")),
            Type::Label => self.push("label"),
            Type::Metadata => self.push("metadata"),
            Type::Token => self.push("token"),
            Type::Compound(_) => self.compound(self.ctx.types.compound(ty).expect("it is compound")),
        }
    }

    fn compound(&mut self, compound: &Compound) {
        let mut sequence = |open, len: u64, element, close| {
            self.push(open);
            self.number(len);
            self.push(" x ");
            self.ty(element);
            self.push(close);
        };
        match compound {
            &Compound::Array { len, element } => sequence("[", len, element, "]"),
            &Compound::Vector { len, element, scalable } => {
                sequence(if scalable { "<vscale x " } else { "<" }, len.into(), element, ">");
            }
            Compound::Struct { name: Some(name), .. } | Compound::Opaque(name) => self.push(name),
            Compound::Struct { fields, packed, .. } => self.fields(fields, *packed, |this, &field| this.ty(field)),
            Compound::Function { result, params, variadic } => {
                self.ty(*result);
                self.list(" (", params, |this, &param| this.ty(param), "");
                self.close_params(*variadic, params.len());
            }
        }
    }

    pub fn close_params(&mut self, variadic: bool, count: usize) {
        self.push(match (variadic, count) {
            (false, _) => ")",
            (true, 0) => "...)",
            (true, _) => ", ...)",
        });
    }

    fn typed_constant(&mut self, (ty, constant): &(Type, Constant)) {
        self.ty(*ty);
        self.push(" ");
        self.constant(*ty, constant);
    }

    pub fn constant(&mut self, ty: Type, constant: &Constant) {
        match (constant, ty) {
            (Constant::Int(int), _) => match int.to_i64() {
                Some(value) if int.width() > 1 => self.push(itoa::Buffer::new().format(value)),
                _ => self.push(&int.to_string()),
            },
            (Constant::Float(bits), Type::Float(kind)) => self.push(&floats::spell(kind, bits)),
            (Constant::Float(_), _) => unreachable!("a float constant has a float type"),
            (Constant::Zero, Type::Ptr(_)) => self.push("null"),
            (Constant::Zero, _) => self.push("zeroinitializer"),
            (Constant::Undef, _) => self.push("undef"),
            (Constant::Poison, _) => self.push("poison"),
            (&Constant::Global(global), _) => self.global(global),
            (Constant::Aggregate(members), _) => match self.ctx.types.compound(ty) {
                Some(&Compound::Struct { packed, .. }) => self.fields(members, packed, Self::typed_constant),
                Some(Compound::Vector { .. }) => self.list("<", &**members, Self::typed_constant, ">"),
                _ => self.list("[", &**members, Self::typed_constant, "]"),
            },
            (Constant::Bytes(bytes), _) => self.push(&format!("c{}", quoting::quote(bytes))),
            (Constant::Splat(lane), _) => self.list("splat (", [&**lane], Self::typed_constant, ")"),
            (Constant::Expr(expr), _) => self.expression(ty, expr),
            (Constant::BlockAddress(address), _) => {
                self.push(&format!("blockaddress(@{}, %{})", self.ctx.globals[address.0].name, address.1));
            }
            (Constant::Opaque(text), _) => self.push(text),
        }
    }

    pub fn global(&mut self, global: GlobalId) {
        self.push("@");
        self.push(&self.ctx.globals[global].name);
    }

    fn expression(&mut self, ty: Type, expr: &ConstExpr) {
        self.operator(expr.op, expr.flags);
        self.push("(");
        if let Some(source) = expr.source {
            self.ty(source);
            self.push(", ");
        }
        self.list("", &expr.operands, Self::typed_constant, "");
        if matches!(expr.op, Op::Cast(_)) {
            self.push(" to ");
            self.ty(ty);
        }
        self.push(")");
    }

    /// The opcode, flags and predicate, with a space after each.
    #[inline]
    pub fn operator(&mut self, op: Op, mut flags: Flags) {
        self.word(op.name());
        for &(spelling, flag) in Flags::SPELLINGS {
            if flags.is_empty() {
                break;
            } else if flags.contains(flag) {
                self.word(spelling);
                flags -= flag;
            }
        }
        match op {
            Op::ICmp(pred) => self.word(pred.name()),
            Op::FCmp(pred) => self.word(pred.name()),
            _ => {}
        }
    }

    pub fn attachment(&mut self, Attachment { kind, node }: Attachment) {
        self.push(", !");
        self.word(kind.name(self.ctx));
        self.node_reference(node);
    }

    fn node_reference(&mut self, node: Md) {
        let number = match node {
            Md::Numbered(number) => number.into(),
            Md::Fresh(index) => self.first_fresh + u64::from(index),
            Md::Inline(number) => return self.node(self.ctx.inline_nodes.get(number)),
        };
        self.push("!");
        self.number(number);
    }

    fn node(&mut self, node: &MdNode) {
        match node {
            MdNode::Specialized(text) => self.push(text),
            MdNode::Tuple { distinct, operands } => {
                self.list(if *distinct { "distinct !{" } else { "!{" }, operands, Self::metadata, "}");
            }
        }
    }

    fn metadata(&mut self, operand: &MdOperand) {
        match operand {
            MdOperand::Null => self.push("null"),
            &MdOperand::Node(node) => self.node_reference(node),
            MdOperand::String(text) => self.push(&format!("!\"{text}\"")),
            MdOperand::Constant(ty, constant) => self.typed_constant(&(*ty, constant.clone())),
        }
    }

    pub fn fresh_nodes(&mut self, func: &Function) {
        for (node, index) in func.fresh_nodes.iter().zip(0..) {
            self.node_reference(Md::Fresh(index));
            self.push(" = ");
            self.node(node);
            self.push("\n");
        }
    }
}
