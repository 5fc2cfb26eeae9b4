//! The names that values and blocks get in the output. LLVM 15 needs numbers without gaps.

use std::borrow::Cow;

use cranelift_entity::SecondaryMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;
use crate::text::cursor::Cursor;
use crate::text::quoting::canonical;

/// The number of each unnamed value and block, and the suffix of each `Name::Like`.
pub struct Numbers {
    pub values: SecondaryMap<Value, u32>,
    pub blocks: SecondaryMap<Block, u32>,
}

impl Numbers {
    pub fn new(func: &Function) -> Numbers {
        let (mut values, mut blocks) = (func.value_table(), func.block_table());
        let (mut unnamed, mut suffixes) = (0.., None);
        let mut number = |name| match name {
            Name::Text(_) => 0,
            Name::None | Name::Number(_) => unnamed.next().unwrap_or_default(),
            Name::Like(span) => suffixes.get_or_insert_with(|| Suffixes::new(func)).next(func.ctx.text(span)),
        };
        for &arg in &func.args {
            values[arg] = number(func[arg].name);
        }
        for block in func.blocks() {
            blocks[block] = number(func[block].name);
            for inst in func.insts(block).filter(|&inst| func[inst].ty != Type::Void) {
                values[inst] = number(func[inst].name);
            }
        }
        Numbers { values, blocks }
    }
}

/// `name.suffix`, within the quotes if it has any.
pub fn with_suffix(name: &str, suffix: u32) -> String {
    name.strip_suffix('"').map_or_else(|| format!("{name}.{suffix}"), |open| format!("{open}.{suffix}\""))
}

struct Suffixes<'a> {
    taken: FxHashSet<Cow<'a, str>>,
    last: FxHashMap<Cow<'a, str>, u32>,
}

impl<'a> Suffixes<'a> {
    fn new(func: &'a Function) -> Self {
        let values = func.args.iter().copied().chain(func.all_insts()).map(|value| func[value].name);
        let taken = values.chain(func.blocks().map(|block| func[block].name)).filter_map(|name| match name {
            Name::Text(span) => Some(canonical(func.ctx.text(span))),
            _ => None,
        });
        Suffixes { taken: taken.collect(), last: FxHashMap::default() }
    }

    /// Two different names never clash once each has a suffix, so only the input's are avoided.
    fn next(&mut self, name: &'a str) -> u32 {
        let last = self.last.entry(canonical(name)).or_default();
        *last += 1;
        while self.taken.contains(&*canonical(&with_suffix(name, *last))) {
            *last += 1;
        }
        *last
    }
}

pub fn has_taken_address(func: &Function) -> bool {
    func.blocks().any(|block| func[block].address_taken)
}

/// The numbered blocks whose address is taken and whose number changes, by function and old number.
pub struct MovedBlocks<'a>(FxHashMap<(&'a str, u32), u32>);

impl<'a> MovedBlocks<'a> {
    pub fn new(module: &'a Module) -> Self {
        let moved = module.functions.par_iter().filter(|func| has_taken_address(func)).flat_map_iter(|func| {
            let numbers = Numbers::new(func).blocks;
            func.blocks().filter_map(move |block| match func[block].name {
                Name::Number(old) if old != numbers[block] => Some(((func.name(), old), numbers[block])),
                _ => None,
            })
        });
        MovedBlocks(moved.collect())
    }

    /// Gives each `blockaddress(@f, %12)` in `text` its block's new number, wherever it stands.
    pub fn patch(&self, text: &mut String) {
        if self.0.is_empty() || !text.contains("blockaddress") {
            return;
        }
        let (mut cursor, mut patched, mut copied) = (Cursor::new(text, 0), String::with_capacity(text.len()), 0);
        while !cursor.is_done() {
            if cursor.token() == "blockaddress"
                && cursor.eat(b'(')
                && let Ok(function) = cursor.name(b'@')
                && cursor.eat(b',')
                && let Ok(label) = cursor.name(b'%')
                && let Some(new) = label.parse().ok().and_then(|old| self.0.get(&(&*canonical(function), old)).copied())
            {
                patched += &text[copied..cursor.last_end - label.len()];
                patched += &new.to_string();
                copied = cursor.last_end;
            }
        }
        *text = patched + &text[copied..];
    }
}
