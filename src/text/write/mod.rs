//! The writer. It lays text out as LLVM does, and needs no newer LLVM than the input did.

mod insts;
mod names;
mod values;

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use rayon::prelude::*;

use super::spacing::push_tokens;
use crate::ir::*;
use insts::BodyWriter;

pub fn write(module: &Module) -> String {
    let ctx = &*module.ctx;
    let mut definitions = SecondaryMap::<GlobalId, Option<(&Function, u64)>>::new();
    let mut next_node = ctx.next_node;
    for func in &module.functions {
        definitions[func.global] = Some((func, next_node));
        next_node += func.fresh_nodes.len() as u64;
    }
    let write_item = |writer: &mut Writer, index: usize| {
        if index > 0 && !belong_together(ctx, ctx.items[index - 1], ctx.items[index]) {
            writer.push("\n");
        }
        match ctx.items[index] {
            Item::Text(span) => {
                push_tokens(&mut writer.out, ctx.text(span));
                writer.push("\n");
            }
            Item::Definition(global) => {
                if let Some((func, first_fresh)) = definitions[global] {
                    writer.first_fresh = first_fresh;
                    BodyWriter::new(writer, func).function();
                }
            }
        }
    };
    let parts: Vec<Writer> = ((0..ctx.items.len()).into_par_iter())
        .fold(
            || Writer::new(ctx),
            |mut writer, index| {
                write_item(&mut writer, index);
                writer
            },
        )
        .collect();

    let mut last = Writer::new(ctx);
    for declaration in parts.iter().flat_map(|part| &part.declarations).collect::<BTreeSet<_>>() {
        last.out += &format!("\n{declaration}\n");
    }
    for &(func, first_fresh) in definitions.values().flatten() {
        last.first_fresh = first_fresh;
        last.fresh_nodes(func);
    }
    let texts: Vec<&str> = parts.iter().chain([&last]).map(|part| part.out.as_str()).collect();
    names::patch_block_addresses(module, texts.concat())
}

/// One definition, for people to read.
pub fn write_function(func: &Function) -> String {
    let mut writer = Writer::new(&func.ctx);
    BodyWriter::new(&mut writer, func).function();
    writer.out
}

pub fn type_name(ctx: &Context, ty: Type) -> String {
    let mut writer = Writer::new(ctx);
    writer.ty(ty);
    writer.out
}

/// Without its type.
pub fn constant_text(ctx: &Context, ty: Type, constant: &Constant) -> String {
    let mut writer = Writer::new(ctx);
    writer.constant(ty, constant);
    writer.out
}

/// Whether no blank line goes between two items.
fn belong_together(ctx: &Context, first: Item, second: Item) -> bool {
    let kind = |item| match item {
        Item::Text(span) => match ctx.text(span).as_bytes()[0] {
            b's' | b't' => Some(b't'),
            b'd' => None,
            initial => Some(initial),
        },
        Item::Definition(_) => None,
    };
    kind(first).is_some() && kind(first) == kind(second)
}

pub struct Writer<'a> {
    ctx: &'a Context,
    out: String,
    /// The number of the current function's first `Md::Fresh` node.
    first_fresh: u64,
    /// Of the intrinsics that passes brought in.
    declarations: BTreeSet<String>,
}

impl<'a> Writer<'a> {
    fn new(ctx: &'a Context) -> Self {
        Writer { ctx, out: String::new(), first_fresh: ctx.next_node, declarations: BTreeSet::new() }
    }

    #[inline]
    fn push(&mut self, text: &str) {
        self.out.push_str(text);
    }

    /// `text` and a space, unless it is empty.
    #[inline]
    fn word(&mut self, text: &str) {
        if !text.is_empty() {
            self.push(text);
            self.out.push(' ');
        }
    }

    /// Much faster than the formatting machinery.
    #[inline]
    fn number(&mut self, number: impl Into<u64>) {
        self.out.push_str(itoa::Buffer::new().format(number.into()));
    }
}
