//! An extractor of your own: the textbook one, which gives each class its cheapest tree.
//!
//! Copy this file into a new crate as `src/main.rs`, and add `eggvn` as a dependency. The program is
//! then the whole `eggvn` command, with one more extractor:
//!
//! ```sh
//! cargo run -- opt program.ll --passes 'egraph<extract=mine>' --stats
//! cargo run -- compare program.ll --strategy egraph --strategy 'egraph<extract=mine>'
//! ```

use std::process::ExitCode;

use eggvn::{Choices, EGraph, ENode, Error, Extractor, Log, Registry};

struct CheapestTree;

impl Extractor for CheapestTree {
    fn choose(&self, graph: &EGraph, log: &mut Log) -> Result<Choices, Error> {
        let mut costs: Vec<Option<u64>> = vec![None; graph.classes().len()];
        let mut choices = Choices::none();
        // A class can lie beneath itself, so go round until no cost falls.
        let mut has_changed = true;
        while has_changed {
            has_changed = false;
            log.count("sweeps");
            for node in graph.classes().flat_map(|class| class.nodes()) {
                let class = node.class().index();
                if let Some(cost) = tree_cost(node, &costs)
                    && costs[class].is_none_or(|best| cost < best)
                {
                    costs[class] = Some(cost);
                    choices.choose(node);
                    has_changed = true;
                }
            }
        }
        Ok(choices)
    }
}

/// `None` until each child has a cost. What two children share is counted twice.
fn tree_cost(node: ENode, costs: &[Option<u64>]) -> Option<u64> {
    node.children().try_fold(u64::from(node.cost()), |sum, child| Some(sum.saturating_add(costs[child.index()]?)))
}

fn main() -> Result<ExitCode, Error> {
    let registry = Registry::builtin().extractor("mine", |_| Ok(CheapestTree))?;
    Ok(eggvn::cli::main_with(registry))
}
