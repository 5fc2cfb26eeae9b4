//! The reader. One fast scan cuts the source into top-level items. What the others refer to is
//! then parsed first: the data layout, named types, attribute groups and the names of globals.
//! Globals, metadata tuples and function bodies follow, each kind in parallel.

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

use std::sync::Arc;

use cranelift_entity::EntityRef;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Parsed, fail};
use super::quoting::canonical;
use crate::Error;
use crate::ir::*;
use parser::{Parser, Tables};
use scan::{Entry, Kind};

pub(super) use {constants::starts_constant, types::starts_type};

/// Parses a module, which messages call `origin`. It has yet to be verified.
pub fn read(origin: &str, mut source: String) -> Result<Module, Error> {
    if u32::try_from(source.len()).is_err() {
        return Err(Error::new(format_args!("{origin}: the text is longer than the limit of 4 GiB")));
    }
    if source.starts_with('\u{feff}') {
        source.remove(0);
    }
    let mut ctx = Arc::new(Context { origin: origin.into(), source, ..Context::default() });
    match module(&mut ctx) {
        Ok(functions) => Ok(Module { ctx, functions }),
        Err(fault) => Err(Error::at(origin, &ctx.source, fault.offset, fault.message)),
    }
}

fn module(shared: &mut Arc<Context>) -> Parsed<Vec<Function>> {
    let ctx = Arc::get_mut(shared).expect("no function holds the context yet");
    let entries = scan::entries(&ctx.source)?;
    let mut tables = Tables::default();
    let bodies = top_level(ctx, &mut tables, &entries)?;
    loop {
        let functions = each(shared, &tables, &bodies, |parser, entry| body::function(parser, shared, entry));
        let undeclared = std::mem::take(tables.undeclared.get_mut().expect("no thread panicked"));
        if undeclared.is_empty() {
            return mark_taken_addresses(functions?, shared, tables);
        }
        // Since LLVM 21 a call declares its intrinsic. That is rare, so the bodies are just read again.
        drop(functions);
        let ctx = Arc::get_mut(shared).expect("the functions are gone");
        for (name, global) in undeclared {
            ctx.global_ids.insert(name, ctx.globals.push(global));
        }
    }
}

/// Fills in the context, and returns the function definitions.
fn top_level(ctx: &mut Context, tables: &mut Tables, entries: &[Entry]) -> Parsed<Vec<Entry>> {
    let of_kind = |wanted: fn(Kind) -> bool| entries.iter().copied().filter(|it| wanted(it.kind)).collect::<Vec<_>>();
    for entry in of_kind(|kind| kind == Kind::Setting) {
        layout::setting(entry.cursor(&ctx.source), &mut ctx.layout, &mut tables.spaces)?;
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
        ctx.headers[id] = header;
    }
    ctx.nodes = each(ctx, tables, &nodes, |parser, _| parser.node_definition())?.into_iter().flatten().collect();
    each(ctx, tables, &of_kind(|kind| kind == Kind::NamedNode), |parser, _| parser.named_metadata())?;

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

fn mark_taken_addresses(mut functions: Vec<Function>, ctx: &Context, tables: Tables) -> Parsed<Vec<Function>> {
    let mut taken = tables.taken_addresses.into_inner().expect("no thread panicked");
    for func in &mut functions {
        let Some(labels) = taken.remove(&func.global) else { continue };
        let label_of = |block: Block| match func[block].name {
            Name::Text(span) => Some((canonical(ctx.text(span)), block)),
            Name::Number(number) => Some((number.to_string().into(), block)),
            Name::None | Name::Like(_) => None,
        };
        let blocks: FxHashMap<_, _> = func.blocks().skip(1).filter_map(label_of).collect();
        for (offset, label) in labels {
            let Some(&block) = blocks.get(&canonical(&label)) else {
                return fail(offset, format_args!("`@{}` has no block `%{label}` to take the address of", func.name()));
            };
            func[block].address_taken = true;
        }
    }
    match taken.values().flat_map(|labels| labels.keys()).min() {
        Some(&offset) => fail(offset, "`blockaddress` needs a function that is defined in this module"),
        None => Ok(functions),
    }
}
