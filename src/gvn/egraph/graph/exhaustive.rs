//! The textbook baseline: the same rules, run by egg's own `Runner`.
//!
//! Every iteration matches every rule against every class, but for the rules that egg's back-off
//! scheduler has set aside. The matcher is the obvious one of `search`, so it is
//! also a check on the discrimination tree and on what counts as dirty.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use egg::{Applier, BackoffScheduler, Id, PatternAst, Rewrite, Runner, SearchMatches, Searcher, StopReason};
use egg::{Subst, Symbol, Var};
use rustc_hash::FxHashMap;

use super::search::Search;
use super::{Analysis, EGraph, Graph, Node, Reason};
use crate::facts::Facts;
use crate::ir::{Constant, Context, Op, Type};
use crate::rules::{Builder, Match, RuleId, RuleSet, Scope, Shape, Terms};
use crate::stats::Log;

/// How many steps of a search count as one match.
const STEPS_FOR_A_MATCH: usize = 32;

/// The classes that hold each operator, as of the start of an iteration. egg's patterns have the like.
type Index = Arc<Mutex<FxHashMap<Op, Vec<Id>>>>;

fn classes_by_operator(egraph: &EGraph) -> FxHashMap<Op, Vec<Id>> {
    let mut index = FxHashMap::<Op, Vec<Id>>::default();
    for class in egraph.classes().filter(|class| class.data.constant.is_none()) {
        let written = class.iter().filter_map(|node| Some(node.shape()?.op));
        for op in written.flat_map(|op| [Some(op), op.commuted()]).flatten() {
            let classes = index.entry(op).or_default();
            if classes.last() != Some(&class.id) {
                classes.push(class.id);
            }
        }
    }
    index
}

impl Graph<'_> {
    /// Runs the rules to saturation or to a limit, and logs which it was. It says whether another
    /// run may find more: this one merged something, and met no limit.
    pub fn run_exhaustively(&mut self, log: &mut Log) -> bool {
        let rules = self.rules.iter().filter(|(_, rule)| self.options.rules && rule.is_in(Scope::Classes));
        let (cut_short, index) = (Arc::default(), Index::default());
        let node_limit = self.size().saturating_add(self.budgets.growth.left());
        let rewrite = |(id, _)| {
            let rule = Rule {
                rules: self.rules.clone(),
                id,
                node_limit,
                index: index.clone(),
                cut_short: Arc::clone(&cut_short),
            };
            Rewrite::new(format!("{id}"), rule.clone(), rule).expect("a rule binds no variables of egg's")
        };
        let rewrites: Vec<Rewrite<Node, Analysis>> = rules.map(rewrite).collect();
        let (size, merges) = (self.size(), self.merges().len());
        let spare = || Analysis::new(self.egraph.analysis.ctx.clone(), 0);
        let (runner, empty) = (Runner::<Node, Analysis>::new(spare()), EGraph::new(spare()));
        let runner = runner
            .with_egraph(std::mem::replace(&mut self.egraph, empty))
            .with_scheduler(BackoffScheduler::default())
            .with_hook(move |runner| {
                *index.lock().expect("nothing panics under this lock") = classes_by_operator(&runner.egraph);
                Ok(())
            })
            .with_iter_limit(self.options.iterations)
            .with_node_limit(node_limit)
            .with_time_limit(Duration::MAX)
            .run(&rewrites);
        self.egraph = runner.egraph;
        self.budgets.cut_short.append(&mut cut_short.lock().expect("nothing panics under this lock"));
        log.add("runner.iterations", runner.iterations.len());
        let is_saturated = match runner.stop_reason {
            Some(StopReason::Saturated) if self.size() <= node_limit => {
                log.count("runner.saturated");
                true
            }
            Some(StopReason::IterationLimit(_)) => {
                log.count("runner.iteration-limit");
                log.budget_spent("iterations");
                false
            }
            _ => {
                log.count("runner.node-limit");
                self.budgets.growth.spend(usize::MAX);
                false
            }
        };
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
        is_saturated && !self.budgets.growth.is_spent() && self.merges().len() > merges
    }
}

#[derive(Clone)]
struct Rule {
    rules: Arc<RuleSet>,
    id: RuleId,
    /// The `Runner` looks at the graph's size only between rules, which is too seldom.
    node_limit: usize,
    index: Index,
    /// The rules that had more ways to try at one class than a search may take.
    cut_short: Arc<Mutex<BTreeSet<RuleId>>>,
}

impl Rule {
    /// At most `limit` matches at `class`, and the steps that finding them took.
    fn matches(&self, egraph: &EGraph, class: Id, limit: usize) -> (Vec<Match<Id>>, usize) {
        let (view, ty, mut matches) = (View(egraph), egraph[class].data.ty, Vec::new());
        let mut search = Search::new(egraph, [(&self.rules.rule(self.id).left, class)].into_iter());
        let _ = search.run(&mut |ids| {
            matches.extend(self.rules.judge(self.id, &view, ty, &ids[1..]));
            if matches.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        if search.was_cut_short() {
            self.cut_short.lock().expect("nothing panics under this lock").insert(self.id);
        }
        (matches, search.steps())
    }
}

impl Searcher<Node, Analysis> for Rule {
    /// The scheduler counts substitutions, so there is an empty one for each match. A long search
    /// counts too, or a rule that fails in very many ways would never be set aside.
    fn search_eclass_with_limit(&self, egraph: &EGraph, eclass: Id, limit: usize) -> Option<SearchMatches<'_, Node>> {
        let (matches, steps) = self.matches(egraph, eclass, limit);
        let count = matches.len().max(steps / STEPS_FOR_A_MATCH).min(limit);
        (count > 0).then(|| SearchMatches { eclass, substs: vec![Subst::default(); count], ast: None })
    }

    fn search_with_limit(&self, egraph: &EGraph, mut limit: usize) -> Vec<SearchMatches<'_, Node>> {
        let (index, mut all) = (self.index.lock().expect("nothing panics under this lock"), Vec::new());
        let classes = self.rules.rule(self.id).left.op().and_then(|op| index.get(&op));
        for &class in classes.into_iter().flatten() {
            if limit == 0 {
                break;
            }
            if let Some(found) = self.search_eclass_with_limit(egraph, class, limit) {
                limit -= found.substs.len();
                all.push(found);
            }
        }
        all
    }

    fn vars(&self) -> Vec<Var> {
        Vec::new()
    }
}

impl Applier<Node, Analysis> for Rule {
    fn apply_matches(&self, egraph: &mut EGraph, matches: &[SearchMatches<Node>], name: Symbol) -> Vec<Id> {
        matches.iter().flat_map(|found| self.apply_one(egraph, found.eclass, &Subst::default(), None, name)).collect()
    }

    /// A `Subst` cannot hold widths, so the class is matched once more.
    fn apply_one(&self, egraph: &mut EGraph, class: Id, _: &Subst, _: Option<&PatternAst<Node>>, _: Symbol) -> Vec<Id> {
        let mut merged = Vec::new();
        for found in self.matches(egraph, class, usize::MAX).0 {
            if egraph.nodes().len() > self.node_limit {
                break;
            }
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
        Some(self.0.analysis.lane(self.0[id].data.constant?))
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
        // Constant folding, as every egg user has it. Known bits and ranges do it here.
        let id = self.add(Node::op(op, ty, operands));
        let Some(int) = self[id].data.integer_facts().as_constant() else { return id };
        let constant = self.constant(ty, Constant::Int(int));
        self.analysis.merges.get_mut().reason = Reason::Facts;
        self.union(constant, id);
        constant
    }
}
