//! A random list of passes with random options, drawn from the pipeline's own registry.

use crate::interp::Random;
use crate::pipeline::PassInfo;
use crate::{Pipeline, Registry};

/// Small values matter most, since they make budgets run out.
const NUMBERS: &[usize] = &[0, 1, 2, 3, 5, 8, 20, 60, 300];

pub fn random_passes(seed: u64, registry: &Registry) -> Vec<String> {
    let (mut passes, mut random) = (registry.catalogue(), Random(!seed));
    // It is slow, and a seed must mean the same where z3 is missing.
    passes.retain(|pass| pass.name != "smt");
    (0..random.pick(&[1, 1, 2, 2, 3, 4, 6])).map(|_| one_of(&passes, registry, &mut random)).collect()
}

fn one_of(passes: &[PassInfo], registry: &Registry, random: &mut Random) -> String {
    let pass = &passes[random.below(passes.len())];
    let strategies: Vec<&str> = passes.iter().filter(|pass| pass.is_strategy).map(|pass| pass.name.as_str()).collect();
    let spell = |options: &[String]| format!("{}<{}>", pass.name, options.join(";"));
    let mut options = Vec::new();
    for option in &pass.options {
        if random.one_in(pass.options.len().max(3)) {
            let values = [random.pick(NUMBERS).to_string(), random.pick(&strategies).into()];
            let mut longer = values.iter().map(|value| [&options[..], &[option.replace("...", value)]].concat());
            options = longer
                .find(|longer| Pipeline::parse_with(&spell(longer), registry).is_ok())
                .unwrap_or_else(|| options.clone());
        }
    }
    if options.is_empty() { pass.name.to_string() } else { spell(&options) }
}
