//! Drops parameters and attributes from text in the writer's layout.

use super::Oracle;
use super::items::{defined_name, names, split};

/// The words of a definition, a declaration or a call that are neither attributes nor integer types.
const ESSENTIAL: &[&str] = &[
    "define",
    "declare",
    "call",
    "invoke",
    "to",
    "unwind",
    "label",
    "void",
    "ptr",
    "half",
    "float",
    "double",
    "x",
    "true",
    "false",
    "null",
    "undef",
    "poison",
    "zeroinitializer",
];

/// Those that nothing uses, of the functions that nothing refers to.
pub(super) fn drop_parameters(text: &str, oracle: Oracle) -> String {
    let mut drop_from = |item: &str| {
        let name = defined_name(item).filter(|_| item.starts_with("define"))?;
        let (head, rest) = item.split_at(item.find(&format!("{name}("))? + name.len() + 1);
        let (list, body) = rest.split_at(length_until(rest, &[')']));
        if names(text).filter(|&other| other == name).nth(1).is_some() {
            return None;
        }
        let (mut kept, mut list) = (Vec::new(), list);
        while !list.is_empty() {
            let (parameter, rest) = list.split_at(length_until(list, &[',']));
            let is_idle = names(parameter).last().is_some_and(|own| names(body).all(|other| other != own));
            if !is_idle || !oracle() {
                kept.push(parameter);
            }
            list = rest.trim_start_matches([',', ' ']);
        }
        Some(format!("{head}{}{body}", kept.join(", ")))
    };
    split(text).into_iter().map(|item| drop_from(item).unwrap_or(item.into())).collect()
}

pub(super) fn drop_attributes(text: &str, oracle: Oracle) -> String {
    let mut kept = String::new();
    for line in text.split_inclusive('\n') {
        let has_attributes = line.starts_with("de") || line.contains(" call ") || line.contains(" invoke ");
        let mut rest = line;
        while has_attributes && let Some(space) = rest.find(' ') {
            kept += &rest[..space];
            rest = &rest[space + 1..];
            match attribute_length(rest).filter(|_| oracle()) {
                Some(length) => rest = &rest[length..],
                None => kept.push(' '),
            }
        }
        kept += rest;
    }
    kept
}

/// The length of the attribute that `text` begins with, if it may be one.
fn attribute_length(text: &str) -> Option<usize> {
    let word = |text: &str| length_until(text, &[' ', ',', ')', '\n']);
    let first = &text[..word(text)];
    let is_integer_type = first.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
    let words = match first {
        "align" | "!dbg" => 2,
        "personality" => 3,
        _ if is_integer_type || ESSENTIAL.contains(&first) => return None,
        _ => usize::from(first.starts_with(|it: char| it.is_ascii_lowercase() || it == '#' || it == '"')),
    };
    let end = (0..words).fold(0, |start, _| start + word(text.get(start..).unwrap_or_default()) + 1);
    end.checked_sub(1).filter(|&length| length <= text.len())
}

/// How far it is to the first of `ends` outside brackets.
fn length_until(text: &str, ends: &[char]) -> usize {
    let mut depth = 0;
    let is_end = |it: char| {
        let is_end = depth == 0 && ends.contains(&it);
        depth += i32::from("(<{[".contains(it)) - i32::from(")>}]".contains(it));
        is_end
    };
    text.find(is_end).unwrap_or(text.len())
}
