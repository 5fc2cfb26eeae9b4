//! The writer. It lays text out as LLVM does, and needs no newer LLVM than the input did.

mod insts;
mod names;
mod values;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use rayon::prelude::*;

use super::spacing::push_tokens;
use crate::ir::*;
use insts::BodyWriter;
use names::{MovedBlocks, has_taken_address};

/// About how many bytes one thread prints in one go.
const PIECE_SIZE: usize = 1 << 16;
/// How many pieces are printed while the ones before them are written out.
const BATCH_SIZE: usize = 32;

/// The text of a module.
pub fn write(module: &Module) -> String {
    let mut bytes = Vec::new();
    write_to(module, &[], &mut bytes).expect("memory takes any text");
    String::from_utf8(bytes).expect("every piece is a string")
}

/// Writes the text of a module, piece by piece. `early` stands in for functions that it lacks.
pub fn write_to(module: &Module, early: &[Printed], out: &mut (impl Write + Send + ?Sized)) -> io::Result<()> {
    let contents = Contents::new(module, early);
    let (mut printed, mut declarations) = (Vec::<Writer>::new(), Vec::new());
    for batch in contents.pieces().chunks(BATCH_SIZE).chain([&[][..]]) {
        let (written, next) = rayon::join(
            || printed.iter().try_for_each(|piece| out.write_all(piece.out.as_bytes())),
            || batch.par_iter().with_max_len(1).map(|items| contents.print(items.clone())).collect(),
        );
        written?;
        declarations.extend(std::mem::replace(&mut printed, next).into_iter().flat_map(|piece| piece.declarations));
    }
    let mut last = Writer::new(contents.ctx);
    for declaration in declarations.iter().chain(early.iter().flat_map(|it| &it.declarations)).collect::<BTreeSet<_>>()
    {
        last.push(&format!("\n{declaration}\n"));
    }
    for definition in contents.definitions.values() {
        if let &Definition::Function { func, first_fresh } = definition {
            last.first_fresh = first_fresh;
            last.fresh_nodes(func);
        }
    }
    out.write_all(last.out.as_bytes())
}

/// A definition in print, which takes a fraction of the memory of its [`Function`].
pub struct Printed {
    global: GlobalId,
    text: Box<str>,
    declarations: BTreeSet<String>,
}

impl Printed {
    /// `None` if it has to wait for the whole module, to number its new metadata or to tell the
    /// others where its blocks went.
    pub fn new(func: &Function) -> Option<Printed> {
        (func.fresh_nodes.is_empty() && !has_taken_address(func)).then(|| {
            let mut writer = Writer::new(&func.ctx);
            writer.out.reserve(estimated_size(func));
            BodyWriter::new(&mut writer, func).function();
            Printed { global: func.global, text: writer.out.as_str().into(), declarations: writer.declarations }
        })
    }
}

fn estimated_size(func: &Function) -> usize {
    64 * func.value_capacity()
}

#[derive(Clone, Copy, Default)]
enum Definition<'a> {
    #[default]
    Removed,
    /// With the number of its first `Md::Fresh` node.
    Function {
        func: &'a Function,
        first_fresh: u64,
    },
    Text(&'a str),
}

/// What has to be known of the whole module before any item can be printed.
struct Contents<'a> {
    ctx: &'a Context,
    definitions: SecondaryMap<GlobalId, Definition<'a>>,
    moved: MovedBlocks<'a>,
}

impl<'a> Contents<'a> {
    fn new(module: &'a Module, early: &'a [Printed]) -> Self {
        let (mut definitions, mut next_node) = (SecondaryMap::new(), module.ctx.next_node);
        for func in &module.functions {
            definitions[func.global] = Definition::Function { func, first_fresh: next_node };
            next_node += func.fresh_nodes.len() as u64;
        }
        for printed in early {
            definitions[printed.global] = Definition::Text(&printed.text);
        }
        Contents { ctx: &module.ctx, definitions, moved: MovedBlocks::new(module) }
    }

    /// Runs of items, of roughly equal length in print.
    fn pieces(&self) -> Vec<Range<usize>> {
        let (mut pieces, mut start, mut size) = (Vec::new(), 0, 0);
        for (&item, end) in self.ctx.items.iter().zip(1..) {
            size += match item {
                Item::Text(span) => (span.end - span.start) as usize,
                Item::Definition(global) => match self.definitions[global] {
                    Definition::Removed => 0,
                    Definition::Function { func, .. } => estimated_size(func),
                    Definition::Text(text) => text.len(),
                },
            };
            if size >= PIECE_SIZE || end == self.ctx.items.len() {
                pieces.push(start..end);
                (start, size) = (end, 0);
            }
        }
        pieces
    }

    fn print(&self, items: Range<usize>) -> Writer<'a> {
        let (ctx, mut writer) = (self.ctx, Writer::new(self.ctx));
        writer.out.reserve(2 * PIECE_SIZE);
        for index in items {
            if index > 0 && !belong_together(ctx, ctx.items[index - 1], ctx.items[index]) {
                writer.push("\n");
            }
            match ctx.items[index] {
                Item::Text(span) => {
                    push_tokens(&mut writer.out, ctx.text(span));
                    writer.push("\n");
                }
                Item::Definition(global) => match self.definitions[global] {
                    Definition::Removed => {}
                    Definition::Function { func, first_fresh } => {
                        writer.first_fresh = first_fresh;
                        BodyWriter::new(&mut writer, func).function();
                    }
                    Definition::Text(text) => writer.push(text),
                },
            }
        }
        self.moved.patch(&mut writer.out);
        writer
    }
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

/// A value as an operand, for messages.
pub fn operand_text(func: &Function, value: Value) -> String {
    match func.as_constant(value) {
        Some(constant) => constant_text(&func.ctx, func[value].ty, constant),
        None => func.show(value).to_string(),
    }
}

/// An instruction without its types and flags, as in `%r = or %a, 1`.
pub fn sketch(func: &Function, inst: Value) -> String {
    let operands: Vec<String> = func.operands(inst).iter().map(|&operand| operand_text(func, operand)).collect();
    let operator = match func[inst].op {
        Op::ICmp(pred) => format!("icmp {}", pred.name()),
        Op::FCmp(pred) => format!("fcmp {}", pred.name()),
        Op::Intrinsic(intrinsic) => intrinsic.name().into(),
        op => op.name().into(),
    };
    format!("{} = {operator} {}", operand_text(func, inst), operands.join(", "))
}
