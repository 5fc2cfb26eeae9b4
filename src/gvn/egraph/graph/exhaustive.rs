//! The textbook baseline: the same rules, run by egg's own `Runner`.
//!
//! Every round matches every rule against every class. The matcher here is the obvious recursive
//! one, so it is also a check on the discrimination tree and on what counts as dirty.

use std::sync::Arc;
use std::time::Duration;

use egg::{Applier, Id, Language, PatternAst, Rewrite, Runner, SearchMatches, Searcher, SimpleScheduler, StopReason};
use egg::{Subst, Symbol, Var};

use super::{Analysis, EGraph, Graph, Head, Node, Reason};
use crate::facts::Facts;
use crate::ir::{Constant, Context, Op, Type};
use crate::rules::{self, Builder, Match, RuleId, RuleSet, Scope, Shape, Term, Terms};

impl Graph<'_> {
    /// Runs the rules to saturation or a limit, and says whether that merged anything.
    pub fn run_exhaustively(&mut self) -> bool {
        let rules = self.rules.iter().filter(|(_, rule)| self.options.rules && rule.is_in(Scope::Classes));
        let rewrite = |(id, _)| {
            let rule = Rule { rules: self.rules.clone(), id };
            Rewrite::new(format!("{id}"), rule.clone(), rule).expect("a rule binds no variables of egg's")
        };
        let rewrites: Vec<Rewrite<Node, Analysis>> = rules.map(rewrite).collect();
        let (size, merges) = (self.size(), self.egraph.analysis.merges.get_mut().log.len());
        let spare = || Analysis::new(self.egraph.analysis.ctx.clone());
        let (runner, empty) = (Runner::<Node, Analysis>::new(spare()), EGraph::new(spare()));
        let runner = runner
            .with_egraph(std::mem::replace(&mut self.egraph, empty))
            .with_scheduler(SimpleScheduler)
            .with_iter_limit(self.options.iterations)
            .with_node_limit(size + self.fuel)
            .with_time_limit(Duration::MAX)
            .run(&rewrites);
        self.egraph = runner.egraph;
        self.fuel_spent |= !matches!(runner.stop_reason, Some(StopReason::Saturated));
        let added = size..self.size();
        let record = self.egraph.analysis.merges.get_mut();
        // Folding and normal forms are not rules, and have yet to see the new nodes.
        record.dirty.extend(added.map(Id::from));
        for &(_, _, reason) in &record.log[merges..] {
            if let Reason::Rule(rule) = reason {
                let tally = self.tallies.entry(rule).or_default();
                tally.matches += 1;
                tally.merges += 1;
            }
        }
        self.saturate();
        self.egraph.analysis.merges.get_mut().log.len() > merges
    }
}

#[derive(Clone)]
struct Rule {
    rules: Arc<RuleSet>,
    id: RuleId,
}

impl Rule {
    fn matches(&self, egraph: &EGraph, class: Id) -> Vec<Match<Id>> {
        let (view, ty) = (View(egraph), egraph[class].data.ty);
        let ways = view.lay_over(&self.rules.rule(self.id).left, class);
        ways.iter().filter_map(|ids| self.rules.judge(self.id, &view, ty, &ids[1..])).collect()
    }
}

impl Searcher<Node, Analysis> for Rule {
    fn search_eclass_with_limit(&self, egraph: &EGraph, eclass: Id, _: usize) -> Option<SearchMatches<'_, Node>> {
        let found = || SearchMatches { eclass, substs: vec![Subst::default()], ast: None };
        (!self.matches(egraph, eclass).is_empty()).then(found)
    }

    fn vars(&self) -> Vec<Var> {
        Vec::new()
    }
}

impl Applier<Node, Analysis> for Rule {
    /// A `Subst` cannot hold widths, so the class is matched once more.
    fn apply_one(&self, egraph: &mut EGraph, class: Id, _: &Subst, _: Option<&PatternAst<Node>>, _: Symbol) -> Vec<Id> {
        let mut merged = Vec::new();
        for found in self.matches(egraph, class) {
            let right = self.rules.build(&found, egraph);
            if egraph.find(right) != egraph.find(class) {
                egraph.analysis.merges.get_mut().reason = Reason::Rule(self.id);
                egraph.union(right, class);
                merged.push(class);
            }
        }
        merged
    }
}

struct View<'a>(&'a EGraph);

impl View<'_> {
    /// Each way to lay `term` over `class`, as the classes of its parts, parents first.
    fn lay_over(&self, term: &Term, class: Id) -> Vec<Vec<Id>> {
        let rules::Head::Op(op, _) = term.head else { return vec![vec![class]] };
        let mut ways = Vec::new();
        for node in self.0[class].iter().filter(|_| self.0[class].data.constant.is_none()) {
            let [a, b, c] = node.operands;
            let orders = [(Some(op), [a, b, c]), (op.commuted(), [b, a, c])];
            for (_, children) in orders.into_iter().filter(|order| order.0.map(Head::Op) == Some(node.head)) {
                let mut partial = vec![vec![class]];
                for (operand, &child) in term.operands.iter().zip(&children[..node.len()]) {
                    let beneath = self.lay_over(operand, child);
                    partial = partial
                        .iter()
                        .flat_map(|ids| beneath.iter().map(move |more| [&ids[..], more].concat()))
                        .collect();
                }
                ways.append(&mut partial);
            }
        }
        ways
    }
}

impl Terms for View<'_> {
    type Id = Id;

    fn context(&self) -> &Context {
        &self.0.analysis.ctx
    }

    fn shapes(&self, id: Id) -> impl Iterator<Item = Shape<Id>> {
        self.0[id].iter().filter_map(Node::shape)
    }

    fn same(&self, a: Id, b: Id) -> bool {
        self.0.find(a) == self.0.find(b)
    }

    fn ty(&self, id: Id) -> Type {
        self.0[id].data.ty
    }

    fn constant(&self, id: Id) -> Option<&Constant> {
        Some(&self.0.analysis.constants[self.0[id].data.constant? as usize].1)
    }

    fn facts(&self, id: Id) -> Facts {
        self.0[id].data.integer_facts()
    }
}

impl Builder<Id> for EGraph {
    type Out = Id;

    fn term(&mut self, id: Id) -> Id {
        id
    }

    fn constant(&mut self, ty: Type, constant: Constant) -> Id {
        let node = self.analysis.constant_node(ty, constant);
        self.add(node)
    }

    fn node(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        self.add(Node::op(op, ty, operands))
    }
}
