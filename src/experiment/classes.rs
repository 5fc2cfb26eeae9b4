//! A [`Numbering`] in the user's names.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use crate::gvn::{Class, Numbering};
use crate::ir::Function;
use crate::text;

#[derive(Serialize)]
pub struct Partition {
    function: String,
    /// In the order of their first members in the text.
    classes: Vec<Members>,
    dead_blocks: Vec<String>,
}

#[derive(Default, Serialize)]
struct Members {
    constant: Option<String>,
    /// Each value that may run is a member of one class.
    members: Vec<String>,
    /// Members of other classes that are also in this one, by their flags or the branches above.
    conditional: Vec<String>,
}

impl Partition {
    pub fn new(func: &Function, numbering: &Numbering) -> Partition {
        let (live, dead): (Vec<_>, Vec<_>) = func.blocks().partition(|&block| numbering.live_blocks.contains(block));
        let values = || func.args.iter().copied().chain(live.iter().flat_map(|&block| func.insts(block)));
        let mut classes = IndexMap::<Class, Members>::new();
        for (value, class) in values().filter_map(|value| Some((value, numbering.class(value)?))) {
            classes.entry(class).or_default().members.push(text::operand_text(func, value));
        }
        for (value, class) in values().filter_map(|value| Some((value, numbering.sharper[value].expand()?))) {
            classes.entry(class).or_default().conditional.push(text::operand_text(func, value));
        }
        for (class, members) in &mut classes {
            members.constant = numbering.constants.get(class).map(|(ty, it)| text::constant_text(&func.ctx, *ty, it));
        }
        Partition {
            function: func.name().into(),
            classes: classes.into_values().filter(|class| !class.members.is_empty() || class.size() > 1).collect(),
            dead_blocks: dead.into_iter().map(|block| func.show_block(block).to_string()).collect(),
        }
    }
}

impl Members {
    fn size(&self) -> usize {
        self.members.len() + self.conditional.len() + usize::from(self.constant.is_some())
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "@{}", self.function)?;
        let (merged, alone): (Vec<_>, Vec<_>) = self.classes.iter().partition(|class| class.size() > 1);
        for Members { constant, members, conditional } in merged {
            let conditional = conditional.iter().map(|name| format!("({name})"));
            let names: Vec<_> = members.iter().cloned().chain(conditional).chain(constant.clone()).collect();
            writeln!(out, "  {}", names.join(" = "))?;
        }
        let alone: Vec<_> = alone.into_iter().flat_map(|class| class.members.iter().cloned()).collect();
        for (label, names) in [("alone", &alone), ("never run", &self.dead_blocks)] {
            if !names.is_empty() {
                writeln!(out, "  {label}: {}", names.join(" "))?;
            }
        }
        Ok(())
    }
}
