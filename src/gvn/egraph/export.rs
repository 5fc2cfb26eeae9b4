//! The graph in the format of the `egraph-serialize` crate, which extraction-gym and the e-graph
//! visualizer read.

use egraph_serialize::{ClassData, ClassId, Cost, Node, NodeId};

use super::{EClass, EGraph};

impl EGraph<'_> {
    /// A class has its type, and the names of its values under `let`.
    pub(crate) fn to_json(&self) -> String {
        let class_id = |class: EClass| ClassId::from(class.index().to_string());
        let node_id = |class: EClass, number: usize| NodeId::from(format!("{}.{number}", class.index()));
        let mut export = egraph_serialize::EGraph::default();
        for class in self.classes() {
            for (number, node) in class.nodes().enumerate() {
                // The format names a child class by any of its nodes.
                let children = node.children().map(|child| node_id(child, 0)).collect();
                let (op, cost) = (node.to_string(), Cost::from(node.cost()));
                export.add_node(
                    node_id(class, number),
                    Node { op, children, eclass: class_id(class), cost, subsumed: false },
                );
            }
            let names: Vec<_> = class.values().filter(|value| !value.is_constant()).map(|it| it.to_string()).collect();
            let extra = (!names.is_empty()).then(|| ("let".into(), names.join(", "))).into_iter().collect();
            export.class_data.insert(class_id(class), ClassData { typ: Some(class.ty().to_string()), extra });
        }
        export.root_eclasses = self.roots().map(class_id).collect();
        serde_json::to_string_pretty(&export).expect("a graph has only text and finite numbers") + "\n"
    }
}
