//! The graph in Graphviz's language: a dashed box for each class, with its values' names on it.

use std::fmt::Write;

use egg::Language;

use super::names::Names;
use crate::gvn::egraph::Saturated;
use crate::ir::Function;

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
}

impl Saturated<'_> {
    /// Draws the classes of the function's values, and all beneath them.
    pub fn draw(&mut self, func: &Function) -> String {
        self.graph.rebuild();
        let (names, graph) = (Names::new(func, self), &self.graph);
        let values = func.args.iter().copied().chain(func.all_insts());
        let vals = values.filter_map(|value| self.walked.binding(value)).flat_map(|it| [it.val.plain, it.val.sharp]);
        let mut classes: indexmap::IndexSet<_> = vals.map(|id| graph.find(id)).collect();
        let mut text =
            format!("digraph {} {{\n  compound=true\n  node [shape=box style=rounded]\n", quoted(func.name()));
        let mut edges = String::new();
        for index in 0.. {
            let Some(&class) = classes.get_index(index) else { break };
            let label: Vec<_> = names.members(class).iter().map(|&value| names.value(value)).collect();
            _ = writeln!(
                text,
                "  subgraph cluster_{class} {{\n    style=dashed\n    label={}",
                quoted(&label.join(" "))
            );
            // Of a constant's class, the rest is what folded into it, in this round or a refuted one.
            let is_constant = graph.constant_of(class).is_some();
            for (number, node) in
                graph.all_nodes(class).iter().filter(|node| !is_constant || node.is_leaf()).enumerate()
            {
                _ = writeln!(text, "    n{class}_{number} [label={}]", quoted(&names.head(node.head)));
                for (position, &child) in node.children().iter().enumerate() {
                    classes.insert(child);
                    let head = if child == class { String::new() } else { format!(" lhead=cluster_{child}") };
                    _ = writeln!(edges, "  n{class}_{number} -> n{child}_0 [taillabel={position}{head}]");
                }
            }
            text += "  }\n";
        }
        text + &edges + "}\n"
    }
}
