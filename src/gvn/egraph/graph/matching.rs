//! Runs the `equal` rules over classes.

use egg::Id;

use super::{Graph, Head, Node, Reason};
use crate::Error;
use crate::facts::Facts;
use crate::ir::{Constant, Context, Flags, Op, Type};
use crate::rules::{Builder, Match, RuleId, Scope, Shape, Terms};

/// A search that is cut short counts as this many matches, since it takes as long.
const COST_OF_CUT: usize = 256;

impl Node {
    pub fn shape(&self) -> Option<Shape<Id>> {
        let Head::Op(op) = self.head else { return None };
        Some(Shape { op, flags: Flags::empty(), operands: self.operands, arity: self.arity })
    }
}

impl Graph<'_> {
    pub(super) fn apply_rules(&mut self, id: Id, node: &Node) {
        let Some(shape) = node.shape().filter(|_| self.options.rules && !self.options.exhaustive) else { return };
        let (rules, mut matches) = (self.rules, Vec::new());
        if self.data(id).constant.is_some() || self.budgets.matches.is_spent() {
            return;
        }
        if let Some(rule) = rules.matches(Scope::Classes, self, shape, node.ty, &mut matches) {
            self.note_cut_short(rule);
        }
        for found in &matches {
            self.apply(found, id, |_, right| right);
        }
    }

    /// Builds the right side of a match, and merges what `finish` makes of it with `id`.
    pub(super) fn apply(&mut self, found: &Match<Id>, id: Id, finish: impl FnOnce(&mut Self, Id) -> Id) {
        if !self.budgets.matches.spend(1) {
            return;
        }
        let (rules, size) = (self.rules, self.size());
        let right = rules.build(found, self);
        let whole = finish(self, right);
        let merged = self.union(whole, id, Reason::Rule(found.rule));
        let nodes = self.size() - size;
        let tally = self.tally(found.rule);
        tally.matches += 1;
        tally.merges += usize::from(merged);
        tally.nodes += nodes;
    }

    /// Records that a search ran out of steps at `rule`.
    pub fn note_cut_short(&mut self, rule: RuleId) {
        self.budgets.cut_short.insert(rule);
        self.budgets.matches.spend(COST_OF_CUT);
    }

    /// Only a false rule can put two constants in one class. A user's is the likelier culprit.
    pub fn false_rule(&self, function: &str) -> Option<Error> {
        let merges = self.egraph.analysis.merges.borrow();
        let fired = merges.log[..self.egraph.analysis.clash?].iter().filter_map(|merge| match merge.2 {
            Reason::Rule(rule) => Some(self.rules.rule(rule)),
            _ => None,
        });
        let rule = fired.max_by_key(|rule| !self.rules.is_builtin(rule));
        Some(match rule {
            Some(rule) => Error::finding(format_args!(
                "{}: rule `{}` is false: in @{function} it made two different constants equal",
                rule.place(),
                rule.name
            )),
            None => Error::finding(format_args!("internal error: in @{function}, two constants became equal")),
        })
    }
}

impl Terms for Graph<'_> {
    type Id = Id;

    fn context(&self) -> &Context {
        self.ctx()
    }

    fn shapes(&self, id: Id) -> impl Iterator<Item = Shape<Id>> {
        self.nodes(id).filter_map(Node::shape)
    }

    fn same(&self, a: Id, b: Id) -> bool {
        Graph::same(self, a, b)
    }

    fn ty(&self, id: Id) -> Type {
        self.data(id).ty
    }

    fn constant(&self, id: Id) -> Option<&Constant> {
        self.lane_of(id)
    }

    fn facts(&self, id: Id) -> Facts {
        self.data(id).integer_facts()
    }
}

impl Builder<Id> for Graph<'_> {
    type Out = Id;

    fn term(&mut self, id: Id) -> Id {
        id
    }

    fn constant(&mut self, ty: Type, constant: Constant) -> Id {
        if let Constant::Int(int) = constant { self.splat(ty, int) } else { Graph::constant(self, ty, constant) }
    }

    fn node(&mut self, op: Op, ty: Type, operands: &[Id]) -> Id {
        self.op(op, ty, operands)
    }
}
