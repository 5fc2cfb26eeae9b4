//! The reader. One fast scan cuts the source into top-level items. What the others refer to is
//! then parsed first: the data layout, named types, attribute groups and the names of globals.
//! Globals and metadata tuples follow, in parallel. That is the [`Outline`]; each function body is then
//! parsed by itself.

mod attrs;
mod body;
mod calls;
mod constants;
mod globals;
mod insts;
mod intrinsics;
mod layout;
mod locals;
mod metadata;
mod parser;
mod scan;
mod templates;
mod types;

use std::mem::take;
use std::sync::Arc;

use cranelift_entity::EntityRef;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Fault, Parsed, fail};
use super::quoting::canonical;
use crate::Error;
use crate::ir::*;
use parser::{Parser, Tables, TakenAddresses};
use scan::{Entry, Kind};

pub(super) use {constants::starts_constant, types::starts_type};

/// Parses a module, which messages call `origin`. It has yet to be verified.
pub fn read(origin: &str, source: String) -> Result<Module, Error> {
    let outline = Outline::new(origin, source)?;
    let functions: Vec<_> = outline.definitions.par_iter().map(|definition| outline.function(definition)).collect();
    Ok(Module { functions: functions.into_iter().collect::<Result<_, _>>()?, ctx: outline.ctx })
}

/// A module whose function bodies are still text, and can be parsed in any order.
pub struct Outline {
    pub ctx: Arc<Context>,
    /// In the order of the text.
    pub definitions: Vec<Entry>,
    tables: Tables,
    taken_addresses: TakenAddresses,
}

impl Outline {
    pub fn new(origin: &str, mut source: String) -> Result<Outline, Error> {
        if u32::try_from(source.len()).is_err() {
            return Err(Error::new(format_args!("{origin}: the text is longer than the limit of 4 GiB")));
        }
        if source.starts_with('\u{feff}') {
            source.remove(0);
        }
        let ctx =
            Arc::new(Context { origin: origin.into(), source, layout: DataLayout::assumed(), ..Context::default() });
        let (definitions, tables, taken_addresses) = Default::default();
        let mut outline = Outline { ctx, definitions, tables, taken_addresses };
        outline.fill_in().map_err(|fault| outline.located(&fault))?;
        Ok(outline)
    }

    /// It has yet to be verified.
    pub fn function(&self, definition: &Entry) -> Result<Function, Error> {
        self.body(definition).and_then(|func| self.mark_taken_addresses(func)).map_err(|fault| self.located(&fault))
    }

    fn located(&self, fault: &Fault) -> Error {
        Error::at(&self.ctx.origin, &self.ctx.source, fault.offset, &fault.message)
    }

    fn body(&self, definition: &Entry) -> Parsed<Function> {
        Parser::new(&self.ctx, &self.tables).whole(definition, |parser| body::function(parser, &self.ctx, definition))
    }

    fn fill_in(&mut self) -> Parsed<()> {
        let ctx = Arc::get_mut(&mut self.ctx).expect("no function holds the context yet");
        let entries = scan::entries(&ctx.source)?;
        self.definitions = top_level(ctx, &mut self.tables, &entries)?;

        // The few bodies that bear on others are read once beforehand. Their faults will come up again.
        self.tables.may_declare = true;
        self.definitions.par_iter().filter(|it| bears_on_others(&self.ctx, it)).for_each(|it| drop(self.body(it)));
        self.tables.may_declare = false;
        let ctx = Arc::get_mut(&mut self.ctx).expect("the functions are gone");
        for global in take(self.tables.undeclared.get_mut().expect("no thread panicked")).into_values() {
            ctx.global_ids.entry(global.name.clone()).or_insert_with(|| ctx.globals.push(global));
        }
        self.taken_addresses = take(self.tables.taken_addresses.get_mut().expect("no thread panicked"));
        let is_defined = |global: GlobalId| ctx.headers[global].before != Span::default();
        let stray = self.taken_addresses.iter().filter(|(global, _)| !is_defined(**global));
        match stray.flat_map(|(_, labels)| labels.keys()).min() {
            Some(&offset) => fail(offset, "`blockaddress` needs a function that is defined in this module"),
            None => Ok(()),
        }
    }

    fn mark_taken_addresses(&self, mut func: Function) -> Parsed<Function> {
        let Some(labels) = self.taken_addresses.get(&func.global) else { return Ok(func) };
        let label_of = |block: Block| match func[block].name {
            Name::Text(span) => Some((canonical(self.ctx.text(span)), block)),
            Name::Number(number) => Some((number.to_string().into(), block)),
            Name::None | Name::Like(_) => None,
        };
        let blocks: FxHashMap<_, _> = func.blocks().skip(1).filter_map(label_of).collect();
        for (&offset, label) in labels {
            let Some(&block) = blocks.get(&canonical(label)) else {
                return fail(offset, format_args!("`@{}` has no block `%{label}` to take the address of", func.name()));
            };
            func[block].address_taken = true;
        }
        Ok(func)
    }
}

/// Whether a body may take the address of a block, or declare an intrinsic by calling it, as it can
/// since LLVM 21.
fn bears_on_others(ctx: &Context, definition: &Entry) -> bool {
    let text = ctx.text(definition.span);
    let is_undeclared = |at| Cursor::new(text, at).name(b'@').is_ok_and(|name| !ctx.global_ids.contains_key(name));
    text.contains("blockaddress") || memchr::memmem::find_iter(text.as_bytes(), "@llvm.").any(is_undeclared)
}

/// Fills in the context, and returns the function definitions.
fn top_level(ctx: &mut Context, tables: &mut Tables, entries: &[Entry]) -> Parsed<Vec<Entry>> {
    let of_kind = |wanted: fn(Kind) -> bool| entries.iter().copied().filter(|it| wanted(it.kind)).collect::<Vec<_>>();
    for entry in of_kind(|kind| kind == Kind::Setting) {
        layout::setting(entry.cursor(&ctx.source), &mut ctx.layout, &mut ctx.triple, &mut tables.spaces)?;
    }
    types::define_all(ctx, tables, &of_kind(|kind| kind == Kind::Type))?;
    let groups = each(ctx, tables, &of_kind(|kind| kind == Kind::Attributes), |parser, _| parser.attribute_group())?;
    tables.groups = groups.into_iter().collect();

    let nodes = of_kind(|kind| kind == Kind::Node);
    tables.node_numbers = metadata::defined_numbers(&ctx.source, &nodes)?;
    ctx.next_node = tables.node_numbers.last().map_or(0, |&last| u64::from(last) + 1);

    let globals = of_kind(Kind::is_global);
    for (index, entry) in globals.iter().enumerate() {
        let mut at_name = entry.cursor_at_name(&ctx.source);
        if at_name.peek() != b'@' {
            return Cursor::new(&ctx.source, entry.span.end as usize).expected("the function's name");
        }
        let name = at_name.name(b'@')?;
        if ctx.global_ids.insert(canonical(name).into(), GlobalId::new(index)).is_some() {
            return fail(entry.name as usize, format_args!("`@{name}` is defined twice"));
        }
    }
    for (global, header) in each(ctx, tables, &globals, Parser::global)? {
        let id = ctx.globals.push(global);
        if globals[id.index()].kind == Kind::Definition {
            ctx.headers[id] = header;
        }
    }
    let tuples = each(ctx, tables, &nodes, |parser, _| Ok(parser.node_definition()?.map(Box::new)))?;
    ctx.nodes = tuples.into_iter().flatten().map(|tuple| *tuple).collect();
    let named = each(ctx, tables, &of_kind(|kind| kind == Kind::NamedNode), |parser, _| parser.named_metadata())?;
    if named.contains(&true) {
        ctx.globals.values_mut().for_each(|global| global.interposable |= !global.dso_local);
    }

    let mut ids = ctx.globals.keys();
    let items = entries.iter().filter(|entry| entry.kind != Kind::UseListOrder).map(|entry| {
        match entry.kind.is_global().then(|| ids.next()).flatten() {
            Some(id) if entry.kind == Kind::Definition => Item::Definition(id),
            _ => Item::Text(entry.span),
        }
    });
    ctx.items = items.collect();
    Ok(of_kind(|kind| kind == Kind::Definition))
}

/// Parses entries in parallel. Of several faults, the first in the text is reported.
fn each<'a, T: Send>(
    ctx: &'a Context,
    tables: &'a Tables,
    entries: &[Entry],
    parse: impl Fn(&mut Parser<'a>, &Entry) -> Parsed<T> + Sync,
) -> Parsed<Vec<T>> {
    let whole = |parser: &mut Parser<'a>, entry: &Entry| parser.whole(entry, |parser| parse(parser, entry));
    let results: Vec<_> = entries.par_iter().map_init(|| Parser::new(ctx, tables), whole).collect();
    results.into_iter().collect()
}
