//! Optimistic hashing, after Cooper and Simpson, "SCC-Based Value Numbering".
//!
//! Acyclic code is hashed once. A cycle is hashed again and again until no number changes, at
//! first without the values that have not come round yet. The cycles are taken from the CFG, each
//! outermost loop in reverse postorder, so that twins meet in one table in the same round.

use super::joins::Joins;
use super::terms::Terms;
use super::{Classes, MAX_ROUNDS};
use crate::analysis::dom::DomTree;
use crate::gvn::Numbering;
use crate::ir::{Block, Function, Op, Type};
use crate::stats::Log;

pub fn number(func: &Function, dom: &DomTree, log: &mut Log) -> (Numbering, Terms) {
    let (mut terms, mut classes) = Terms::new(func, dom);
    let loops = dom.loops(func);
    let mut rest = loops.nested_order();
    while let Some(&first) = rest.first() {
        let Some(cycle) = loops.headed_by(first).map(|id| loops.blocks(id)) else {
            hash(func, dom, &mut terms, &mut classes, first, false);
            rest = &rest[1..];
            continue;
        };
        let mut round = |give_up: bool| {
            log.count("rounds");
            let is_alone = |block| give_up && loops.headed_by(block).is_some();
            cycle
                .iter()
                .fold(false, |changed, &it| changed | hash(func, dom, &mut terms, &mut classes, it, is_alone(it)))
        };
        if (0..MAX_ROUNDS).all(|_| round(false)) {
            round(true);
            log.budget_spent("rounds");
        }
        rest = &rest[cycle.len()..];
    }
    (terms.numbering(dom, classes), terms)
}

/// Numbers one block, and says whether any number changed. If it `gives_up`, each phi is alone.
fn hash(
    func: &Function,
    dom: &DomTree,
    terms: &mut Terms,
    classes: &mut Classes,
    block: Block,
    gives_up: bool,
) -> bool {
    let mut joins = Joins::default();
    let mut phis = Vec::new();
    for phi in func.phis(block) {
        let edges = func.incoming(phi).filter(|&(pred, _)| dom.is_reachable(pred));
        let inputs = edges.filter_map(|(pred, value)| Some((pred, classes[value].expand()?)));
        let alone = terms.leaf(func, phi);
        phis.push((phi, if gives_up { alone } else { joins.class(terms, inputs.collect(), None, alone) }));
    }
    let mut changed = false;
    for (phi, class) in phis {
        changed |= std::mem::replace(&mut classes[phi], class.into()) != class.into();
    }
    for inst in func.insts(block).filter(|&inst| func[inst].op != Op::Phi && func[inst].ty != Type::Void) {
        let class = terms.evaluate(func, classes, inst).into();
        changed |= std::mem::replace(&mut classes[inst], class) != class;
    }
    changed
}
