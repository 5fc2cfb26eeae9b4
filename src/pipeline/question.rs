//! What a user asks `explain`: a value by its name, and another value, a constant or a term.

use crate::Error;
use crate::analysis::dom::DomTree;
use crate::edit;
use crate::gvn::explain::Question;
use crate::ir::{Function, Inst, Op, Type, Value, ValueData};
use crate::rules::Writer;

/// A term is added to `func`, where its values are at hand.
pub(super) fn ask(func: &mut Function, [first, second]: [&str; 2]) -> Result<Question, Error> {
    let a =
        named(func, first).ok_or_else(|| Error::new(format_args!("@{} has no value %{}", func.name(), bare(first))))?;
    if let Some(b) = named(func, second) {
        return Ok(Question { a, b, terms: Vec::new() });
    }
    let ty = func[a].ty;
    let mut writer = Writer::new(func, named);
    let b = writer.write(second, ty).map_err(Error::new)?;
    let mut terms = writer.made;
    // A strategy numbers only the constants that are used.
    if terms.is_empty() {
        terms.push((func.create(ValueData::new(Op::Freeze, func[b].ty), &[b], &[]), second.into()));
    }
    let anchor =
        place(func, a, &terms).ok_or_else(|| Error::new(format_args!("no place has all the values of `{second}`")))?;
    terms.iter().for_each(|&(inst, _)| func.insert_before(anchor, inst));
    Ok(Question { a, b, terms })
}

/// The first point that all the values in `terms` dominate, and `a` too if there is one.
fn place(func: &Function, a: Value, terms: &[(Inst, String)]) -> Option<Inst> {
    let dom = DomTree::new(func);
    let read: Vec<Value> = terms.iter().flat_map(|term| func.operands(term.0)).copied().collect();
    [[&read[..], &[a]].concat(), read].into_iter().find_map(|mut values| {
        values.retain(|&value| func.block_of(value).is_some());
        if values.is_empty() {
            return edit::first_insertion_point(func, func.entry());
        }
        let last = values
            .iter()
            .find(|&&last| values.iter().all(|&other| other == last || dom.comes_before(func, other, last)))?;
        edit::point_after(func, *last)
    })
}

fn bare(name: &str) -> &str {
    name.strip_prefix('%').unwrap_or(name).trim_matches('"')
}

/// The value that a user names, with or without its `%` and quotes.
fn named(func: &Function, name: &str) -> Option<Value> {
    let mut values = func.args.iter().copied().chain(func.all_insts()).filter(|&value| func[value].ty != Type::Void);
    values.find(|&value| bare(&func.show(value).to_string()) == bare(name))
}
