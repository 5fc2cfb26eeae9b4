//! Drops top-level items from text in the writer's layout. An item that another needs stays.

use rustc_hash::FxHashMap;

use super::Oracle;

/// Functions, globals, and the lines that nothing can refer to, such as named metadata.
pub(super) fn drop_definitions(text: &str, oracle: Oracle) -> String {
    drop_items(text, |item| !is_support(item) && oracle())
}

/// What is there only for the sake of other items.
pub(super) fn drop_support(text: &str, oracle: Oracle) -> String {
    drop_items(text, |item| is_support(item) && oracle())
}

fn is_support(item: &str) -> bool {
    match item.as_bytes() {
        [b'!', second, ..] => second.is_ascii_digit(),
        [b'%' | b'$', ..] => true,
        _ => item.starts_with("declare") || item.starts_with("attributes"),
    }
}

fn drop_items(text: &str, mut is_chosen: impl FnMut(&str) -> bool) -> String {
    let items = split(text);
    let mut kept: Vec<bool> = items.iter().map(|item| !is_chosen(item)).collect();
    let defined = items.iter().enumerate().filter_map(|(at, item)| Some((defined_name(item)?, at)));
    let defined: FxHashMap<&str, usize> = defined.collect();
    let mut waiting: Vec<usize> = (0..items.len()).filter(|&at| kept[at]).collect();
    while let Some(user) = waiting.pop() {
        // A bare `comdat` names the one that is called like its user.
        let comdat = defined_name(items[user]).map(|name| format!("${}", &name[1..]));
        for &needed in names(items[user]).chain(comdat.as_deref()).filter_map(|name| defined.get(name)) {
            if !std::mem::replace(&mut kept[needed], true) {
                waiting.push(needed);
            }
        }
    }
    items.iter().zip(kept).filter_map(|(item, kept)| kept.then_some(*item)).collect()
}

/// Each item with the blank lines after it. Only a definition has more than one line.
pub(super) fn split(mut text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    while !text.is_empty() {
        let end = if text.starts_with("define") { text.find("\n}").map(|at| at + 2) } else { text.find('\n') };
        let rest = text[end.unwrap_or(text.len())..].trim_start_matches('\n');
        items.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    items
}

pub(super) fn defined_name(item: &str) -> Option<&str> {
    let is_function = item.starts_with("define") || item.starts_with("declare");
    names(item).find(|name| !is_function || name.starts_with('@'))
}

/// All that looks like a name, with its sigil. One too many does no harm.
pub(super) fn names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(['@', '!', '#', '%', '$']).map(move |(start, _)| {
        let rest = &text[start + 1..];
        let length = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map(|end| end + 2),
            None => rest.find(|c: char| !c.is_ascii_alphanumeric() && !"-$._".contains(c)),
        };
        &text[start..start + 1 + length.unwrap_or(rest.len())]
    })
}
