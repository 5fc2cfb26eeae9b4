//! The items that describe the module as a whole. Only the data layout matters to the passes.

use crate::ir::{DataLayout, PointerLayout};
use crate::text::cursor::{Cursor, Parsed, fail};

/// The address spaces that `addrspace("A")`, `"G"` and `"P"` stand for.
#[derive(Default)]
pub struct NamedSpaces {
    pub allocas: u32,
    pub globals: u32,
    pub programs: u32,
}

pub fn setting(
    mut cursor: Cursor,
    layout: &mut DataLayout,
    triple: &mut String,
    spaces: &mut NamedSpaces,
) -> Parsed<()> {
    match cursor.token() {
        "module" => cursor.expect_word("asm").and_then(|()| cursor.string()).map(drop)?,
        "target" if cursor.eat_word("datalayout") => {
            cursor.expect(b'=')?;
            let offset = cursor.at;
            let text = cursor.string()?;
            *layout = if text.is_empty() { DataLayout::assumed() } else { DataLayout::default() };
            for part in text.split('-').filter(|part| !part.is_empty()) {
                if apply(part, layout, spaces).is_none() {
                    return fail(offset, format_args!("`{part}` is not valid in a data layout"));
                }
            }
        }
        "target" => {
            cursor.expect_word("triple")?;
            cursor.expect(b'=')?;
            *triple = cursor.string()?.into();
        }
        "source_filename" => {
            cursor.expect(b'=')?;
            cursor.string()?;
        }
        _ => {
            cursor.expect(b'=')?;
            cursor.expect_word("comdat")?;
            let kinds = ["any", "exactmatch", "largest", "nodeduplicate", "samesize"];
            cursor.keyword("a kind of comdat", |word| kinds.contains(&word).then_some(()))?;
        }
    }
    if cursor.is_done() { Ok(()) } else { cursor.expected("a new top-level item") }
}

fn apply(part: &str, layout: &mut DataLayout, spaces: &mut NamedSpaces) -> Option<()> {
    let (letters, fields) = part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
    let field = |index: usize| fields.split(':').nth(index)?.parse::<u32>().ok().filter(|&number| number < 1 << 24);
    let width = |index: usize| field(index).filter(|&bits| bits > 0);
    let align = |index: usize| Some(u64::from(field(index)? / 8).max(1)).filter(|bytes| bytes.is_power_of_two());
    match letters {
        "e" | "E" => layout.big_endian = letters == "E",
        "i" => set(&mut layout.ints, width(0)?, align(1)?),
        "f" => set(&mut layout.floats, width(0)?, align(1)?),
        "v" => set(&mut layout.vectors, width(0)?, align(1)?),
        "a" => layout.aggregate_align = align(1)?,
        "n" => layout.native_widths = (0..).map_while(field).collect(),
        "ni" => layout.unstable_spaces.extend((1..).map_while(field)),
        "A" => spaces.allocas = field(0)?,
        "G" => spaces.globals = field(0)?,
        "P" => spaces.programs = field(0)?,
        _ if letters.starts_with('p') => {
            let pointer = PointerLayout { bits: width(1)?, align: align(2)?, index_bits: width(4).or(width(1))? };
            set(&mut layout.pointers, field(0).unwrap_or(0), pointer);
            layout.unstable_spaces.extend(letters.contains('u').then(|| field(0).unwrap_or(0)));
        }
        _ => {}
    }
    Some(())
}

fn set<T>(table: &mut Vec<(u32, T)>, key: u32, value: T) {
    match table.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => table[index].1 = value,
        Err(index) => table.insert(index, (key, value)),
    }
}
