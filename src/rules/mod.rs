//! Rule files, read into typed rules and indexed for matching. Knows neither egg nor SMT.
//!
//! The matcher sees terms through [`Terms`] and makes them through [`Builder`], so that the same
//! rules run over e-classes and over instructions. `docs/rules.md` describes the language.

mod apply;
mod bounds;
mod chains;
mod forms;
mod infer;
mod meaning;
mod parse;
pub mod quick;
mod reader;
mod rule;
#[cfg(test)]
mod tests;
mod tree;
mod vocabulary;
mod widths;

use std::sync::{Arc, RwLock};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

pub use self::apply::Match;
pub use self::bounds::Bound;
pub use self::chains::Chain;
pub use self::meaning::{Case, Counterexample, Finding};
pub use self::rule::*;
pub use self::tree::MAX_STEPS;
use self::tree::Tree;
use crate::Error;
use crate::facts::Facts;
use crate::ir::{Constant, Context, Flags, IntPred, Op, Type};

macro_rules! topics {
    ($($topic:literal),*) => {
        &[$((concat!("rules/", $topic, ".rules"), include_str!(concat!("../../rules/", $topic, ".rules")))),*]
    };
}

const BUILTIN: &[(&str, &str)] = topics!(
    "arithmetic",
    "bits",
    "shifts",
    "casts",
    "compares",
    "operands",
    "selects",
    "addresses",
    "intrinsics",
    "floats"
);

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(u32);
entity_impl!(RuleId, "rule");

/// One way to compute a term. Operands past `arity` are padding.
///
/// A `Gep` has a pointer, an index and a size, the last two of the pointer's index width. A
/// `with.overflow` of type `i1` is its overflow bit.
#[derive(Clone, Copy)]
pub struct Shape<Id> {
    pub op: Op,
    pub flags: Flags,
    pub operands: [Id; 3],
    pub arity: u8,
}

/// What rules are matched over.
pub trait Terms {
    type Id: Copy + Eq;

    /// The ways to compute a term. Those of a constant may be left out.
    fn shapes(&self, id: Self::Id) -> impl Iterator<Item = Shape<Self::Id>>;
    /// Whether one variable may stand for both.
    fn same(&self, a: Self::Id, b: Self::Id) -> bool;
    fn ty(&self, id: Self::Id) -> Type;
    fn constant(&self, id: Self::Id) -> Option<&Constant>;
    fn facts(&self, id: Self::Id) -> Facts;
    fn context(&self) -> &Context;

    /// Whether `a pred b` is known, though bits and ranges do not show it.
    fn are_in_order(&self, _: IntPred, _a: Self::Id, _b: Self::Id) -> bool {
        false
    }
}

/// What right sides are made with.
pub trait Builder<Id> {
    type Out: Copy;

    fn term(&mut self, id: Id) -> Self::Out;
    fn constant(&mut self, ty: Type, constant: Constant) -> Self::Out;
    fn node(&mut self, op: Op, ty: Type, operands: &[Self::Out]) -> Self::Out;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// E-classes: no flags, and facts that are true of the total meaning.
    Classes,
    /// The tree beneath one instruction: its flags, and facts that hold there of what is not poison.
    Instruction,
}

impl Rule {
    pub fn is_in(&self, scope: Scope) -> bool {
        match scope {
            Scope::Classes => self.kind == Kind::Equal,
            Scope::Instruction => self.kind == Kind::Refine || self.asks_facts() && self.asks_only_of_strict_operands(),
        }
    }
}

#[derive(Default)]
pub struct RuleSet {
    rules: PrimaryMap<RuleId, Arc<Rule>>,
    trees: [Tree; 2],
    bounds: FxHashMap<Op, Vec<Bound>>,
    depth: usize,
    has_builtin: bool,
    chains: std::sync::OnceLock<Vec<Chain>>,
    /// What was found amiss in files that were loaded all the same.
    pub warnings: Vec<String>,
    /// The verdicts of the quick check at widths that were not checked ahead of time.
    late_checks: RwLock<FxHashMap<(RuleId, Widths), bool>>,
}

impl RuleSet {
    pub fn empty() -> RuleSet {
        RuleSet::default()
    }

    pub fn builtin() -> RuleSet {
        let mut set = RuleSet { has_builtin: true, ..RuleSet::empty() };
        for (origin, text) in BUILTIN {
            // The tests check these, so that no run has to.
            let rules = parse::parse(origin, text).unwrap_or_else(|error| panic!("{error}"));
            rules.into_iter().for_each(|rule| set.insert(rule.into()));
        }
        set
    }

    /// These rules and those of a file, which messages call `origin`. Checking them is left to the
    /// caller. Unless `unchecked`, one that is about to fire at an unusual width is tested there.
    pub fn with(&self, origin: &str, text: &str, unchecked: bool) -> Result<RuleSet, Error> {
        let mut set = self.filtered(|_| true);
        for rule in parse::parse(origin, text)? {
            set.insert(Arc::new(Rule { unchecked, ..rule }));
        }
        Ok(set)
    }

    /// These rules, but for those of this name or topic.
    pub fn without(&self, name: &str) -> Result<RuleSet, Error> {
        let set = self.filtered(|rule| rule.name != name && rule.topic != name);
        if set.len() == self.len() {
            return Err(Error::new(format_args!("no rule or topic called `{name}` is on; see `eggvn rules list`")));
        }
        Ok(set)
    }

    fn filtered(&self, keep: impl Fn(&Rule) -> bool) -> RuleSet {
        let mut set = RuleSet { has_builtin: self.has_builtin, warnings: self.warnings.clone(), ..RuleSet::empty() };
        self.rules.values().filter(|rule| keep(rule)).for_each(|rule| set.insert(rule.clone()));
        set
    }

    fn insert(&mut self, rule: Arc<Rule>) {
        for scope in [Scope::Classes, Scope::Instruction] {
            if rule.is_in(scope) {
                self.trees[scope as usize].insert(self.rules.next_key(), &rule);
            }
        }
        self.depth = self.depth.max(rule.left.depth());
        if let Some((op, bound)) = Bound::of(self.rules.next_key(), &rule) {
            self.bounds.entry(op).or_default().push(bound);
        }
        self.rules.push(rule);
    }

    /// The rules that bound the result of `op` by one of its operands.
    pub fn bounds(&self, op: Op) -> &[Bound] {
        self.bounds.get(&op).map_or(&[], Vec::as_slice)
    }

    pub fn has_builtin(&self) -> bool {
        self.has_builtin
    }

    pub fn is_builtin(&self, rule: &Rule) -> bool {
        self.has_builtin && BUILTIN.iter().any(|(origin, _)| **origin == *rule.origin)
    }

    pub fn len(&self) -> usize {
        self.rules.len()
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id]
    }

    pub fn iter(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.rules.iter().map(|(id, rule)| (id, &**rule))
    }

    /// The rules as their authors count them: each with all its alternatives.
    pub fn forms(&self) -> Vec<Vec<&Rule>> {
        let rules: Vec<&Rule> = self.iter().map(|(_, rule)| rule).collect();
        rules.chunk_by(|a, b| Arc::ptr_eq(&a.text, &b.text)).map(Vec::from).collect()
    }

    /// The number of operators on the longest path of any left side.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// Appends every match, types and guard checked, rooted at `root`. If the search is cut short
    /// after [`MAX_STEPS`], it gives the rule that it was at.
    pub fn matches<T: Terms>(
        &self,
        scope: Scope,
        terms: &T,
        root: Shape<T::Id>,
        ty: Type,
        out: &mut Vec<Match<T::Id>>,
    ) -> Option<RuleId> {
        self.trees[scope as usize].search(terms, root, |rule, ids| {
            if let Some(found) = self.judge(rule, terms, ty, ids) {
                out.push(found);
            }
        })
    }

    /// The match of `rule` at a root of type `ty`, if its variables, literals, types and guard agree.
    ///
    /// `ids` has what stands for each term beneath the root of the left side, in the order of
    /// [`Term::walk`]. The caller has compared only operators and flags.
    pub fn judge<T: Terms>(&self, rule: RuleId, terms: &T, ty: Type, ids: &[T::Id]) -> Option<Match<T::Id>> {
        let mut found = Match::of(rule);
        (found.judge(&self.rules[rule], terms, ty, ids) && self.may_fire(rule, &found.widths)).then_some(found)
    }

    fn may_fire(&self, id: RuleId, widths: &Widths) -> bool {
        let rule = &self.rules[id];
        if rule.unchecked || rule.is_checked_ahead(widths) {
            return true;
        }
        let key = (id, widths.clone());
        let known = self.late_checks.read().expect("nothing panics under this lock").get(&key).copied();
        known.unwrap_or_else(|| {
            let passes = rule.widest(widths) <= vocabulary::MAX_WIDTH && quick::passes_at(rule, widths.clone());
            self.late_checks.write().expect("nothing panics under this lock").insert(key, passes);
            passes
        })
    }

    /// Makes the right side. Operations on integer constants are folded on the way.
    pub fn build<Id: Copy + Eq, B: Builder<Id>>(&self, found: &Match<Id>, builder: &mut B) -> B::Out {
        found.build(&self.rules[found.rule].right, builder)
    }
}
