//! Compares two outputs by the operations that are left in them.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::experiment::contender::Outcome;
use crate::ir::{Function, Inst, Module, Name, Span, Type};
use crate::{Error, text};

/// How many values one sentence lists.
const MAX_NAMES: usize = 12;

/// The same module with a name on every result, since LLVM gives numbered ones new numbers.
pub fn with_names(input: &Module) -> Result<Module, Error> {
    let mut module = input.clone();
    for func in &mut module.functions {
        for inst in func.all_insts().collect::<Vec<_>>() {
            if func[inst].ty != Type::Void && !matches!(func[inst].name, Name::Text(_)) {
                func[inst].name = Name::Like(Span::default());
            }
        }
    }
    text::read(&input.ctx.origin, text::write(&module))
}

/// One sentence for the side that leaves less of `func`, which the sides were given as `named`.
pub fn compare(func: &Function, named: &Function, outcomes: &[Outcome; 2]) -> [Vec<String>; 2] {
    [(0, 1), (1, 0)].map(|(finder, other)| {
        let [ours, theirs] = [finder, other].map(|side| outcomes[side].operations(func.name()));
        let Some(larger) = outcomes[other].function(func.name()).filter(|_| ours < theirs) else { return Vec::new() };
        let smaller = outcomes[finder].function(func.name());
        let opcodes = surplus(larger, smaller).join(", ");
        let mut sentence = format!("{theirs} operations remain, not {ours} ({opcodes})");
        let (kept, also_kept) = (names(Some(larger)), names(smaller));
        let mut extra = func.all_insts().zip(named.all_insts()).filter(|&(_, inst)| {
            let name = named.show(inst).to_string();
            kept.contains(&name) && !also_kept.contains(&name)
        });
        for (index, (inst, _)) in extra.by_ref().take(MAX_NAMES).enumerate() {
            sentence += &format!("{} {}", if index == 0 { ":" } else { "" }, func.show(inst));
        }
        vec![if extra.next().is_some() { sentence + " ..." } else { sentence }]
    })
}

fn operations(func: Option<&Function>) -> impl Iterator<Item = (&Function, Inst)> {
    func.into_iter().flat_map(|func| func.all_insts().filter(|&inst| func.is_operation(inst)).map(move |it| (func, it)))
}

fn names(func: Option<&Function>) -> FxHashSet<String> {
    let named = operations(func).filter(|&(func, inst)| matches!(func[inst].name, Name::Text(_)));
    named.map(|(func, inst)| func.show(inst).to_string()).collect()
}

/// The difference by opcode: `+2 load`, `-1 add`.
fn surplus(larger: &Function, smaller: Option<&Function>) -> Vec<String> {
    let mut counts = BTreeMap::<&str, i64>::new();
    for (func, sign) in [(Some(larger), 1), (smaller, -1)] {
        operations(func).for_each(|(func, inst)| *counts.entry(func[inst].op.name()).or_default() += sign);
    }
    counts.into_iter().filter(|&(_, count)| count != 0).map(|(opcode, count)| format!("{count:+} {opcode}")).collect()
}
