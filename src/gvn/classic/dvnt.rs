//! Dominator-based value numbering, after Briggs, Cooper and Simpson, "Value Numbering".
//!
//! One walk down the dominator tree, with a hash table that forgets what a subtree added. A phi
//! with an input that the walk has not reached yet is alone, so no loop is seen through.

use cranelift_entity::EntityRef;

use super::joins::{Inputs, Joins};
use super::terms::Terms;
use crate::analysis::dom::DomTree;
use crate::gvn::{Class, Numbering};
use crate::ir::{Block, Function, Op, Type};

pub fn number(func: &Function, dom: &DomTree) -> Numbering {
    let (mut terms, mut classes) = Terms::new(func, dom);
    // Each open block, with the classes that it added.
    let mut scopes: Vec<(Block, std::ops::Range<usize>)> = Vec::new();
    for &block in dom.preorder() {
        while let Some((_, added)) = scopes.pop_if(|(scope, _)| !dom.dominates(*scope, block)) {
            added.for_each(|index| terms.forget(Class::new(index)));
        }
        let first = terms.next_class().index();
        let mut joins = Joins::default();
        for inst in func.insts(block).filter(|&inst| func[inst].ty != Type::Void) {
            let class = if func[inst].op == Op::Phi {
                let edges = func.incoming(inst).filter(|&(pred, _)| dom.is_reachable(pred));
                let inputs: Option<Inputs> =
                    edges.map(|(pred, value)| Some((pred, classes[value].expand()?))).collect();
                let alone = terms.leaf(func, inst);
                inputs.map_or(alone, |inputs| joins.class(&terms, inputs, None, alone))
            } else {
                terms.evaluate(func, &classes, inst)
            };
            classes[inst] = class.into();
        }
        scopes.push((block, first..terms.next_class().index()));
    }
    terms.numbering(dom, classes)
}
