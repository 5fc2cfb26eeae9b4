//! Rule files, read into typed rules and indexed for matching. Knows neither egg nor SMT.
//!
//! The matcher sees terms through [`Terms`] and makes them through [`Builder`], so that the same
//! rules run over e-classes and over instructions. `docs/rules.md` describes the language.

mod apply;
mod forms;
mod infer;
mod parse;
mod rule;
mod tree;
mod vocabulary;

use cranelift_entity::{PrimaryMap, entity_impl};

pub use self::apply::Match;
pub use self::rule::*;
use self::tree::Tree;
use crate::Error;
use crate::facts::Facts;
use crate::ir::{Constant, Flags, Op, Type};

macro_rules! topics {
    ($($topic:literal),*) => {
        &[$((concat!("rules/", $topic, ".rules"), include_str!(concat!("../../rules/", $topic, ".rules")))),*]
    };
}

const BUILTIN: &[(&str, &str)] = topics!("arithmetic");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RuleId(u32);
entity_impl!(RuleId, "rule");

/// One way to compute a term. Operands past `arity` are padding.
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

    fn shapes(&self, id: Self::Id) -> impl Iterator<Item = Shape<Self::Id>>;
    /// Whether one variable may stand for both.
    fn same(&self, a: Self::Id, b: Self::Id) -> bool;
    fn ty(&self, id: Self::Id) -> Type;
    fn constant(&self, id: Self::Id) -> Option<&Constant>;
    fn facts(&self, id: Self::Id) -> Facts;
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
            Scope::Instruction => self.kind == Kind::Refine || self.asks_facts(),
        }
    }
}

#[derive(Default)]
pub struct RuleSet {
    rules: PrimaryMap<RuleId, Rule>,
    trees: [Tree; 2],
    depth: usize,
    has_builtin: bool,
}

impl RuleSet {
    pub fn empty() -> RuleSet {
        RuleSet::default()
    }

    pub fn builtin() -> RuleSet {
        let mut set = RuleSet { has_builtin: true, ..RuleSet::empty() };
        for (origin, text) in BUILTIN {
            set.add(origin, text).unwrap_or_else(|error| panic!("{error}"));
        }
        set
    }

    /// Adds the rules of a file, which messages call `origin`.
    pub fn add(&mut self, origin: &str, text: &str) -> Result<(), Error> {
        parse::parse(origin, text)?.into_iter().for_each(|rule| self.insert(rule));
        Ok(())
    }

    fn insert(&mut self, rule: Rule) {
        for scope in [Scope::Classes, Scope::Instruction] {
            if rule.is_in(scope) {
                self.trees[scope as usize].insert(self.rules.next_key(), &rule);
            }
        }
        self.depth = self.depth.max(rule.left.depth());
        self.rules.push(rule);
    }

    /// Takes out the rules of this name or topic. The others get new ids.
    pub fn disable(&mut self, name: &str) -> Result<(), Error> {
        let is_named = |rule: &Rule| rule.name == name || rule.topic == name;
        if !self.rules.values().any(is_named) {
            return Err(Error::new(format_args!("no rule or topic is called `{name}`; see `eggvn rules list`")));
        }
        let old = std::mem::replace(self, RuleSet { has_builtin: self.has_builtin, ..RuleSet::empty() });
        old.rules.into_iter().filter(|(_, rule)| !is_named(rule)).for_each(|(_, rule)| self.insert(rule));
        Ok(())
    }

    pub fn has_builtin(&self) -> bool {
        self.has_builtin
    }

    pub fn len(&self) -> usize {
        self.rules.len()
    }

    pub fn rule(&self, id: RuleId) -> &Rule {
        &self.rules[id]
    }

    pub fn iter(&self) -> impl Iterator<Item = (RuleId, &Rule)> {
        self.rules.iter()
    }

    /// The number of operators on the longest path of any left side.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn has_rules_for(&self, scope: Scope, op: Op) -> bool {
        self.trees[scope as usize].has(op)
    }

    /// Appends every match, types and guard checked, rooted at `root`.
    pub fn matches<T: Terms>(
        &self,
        scope: Scope,
        terms: &T,
        root: Shape<T::Id>,
        ty: Type,
        out: &mut Vec<Match<T::Id>>,
    ) {
        self.trees[scope as usize].search(terms, root, |rule, ids| out.extend(self.judge(rule, terms, ty, ids)));
    }

    /// The match of `rule` at a root of type `ty`, if its variables, literals, types and guard agree.
    ///
    /// `ids` has what stands for each term beneath the root of the left side, in the order of
    /// [`Term::walk`]. The caller has compared only operators and flags.
    pub fn judge<T: Terms>(&self, rule: RuleId, terms: &T, ty: Type, ids: &[T::Id]) -> Option<Match<T::Id>> {
        Match::new(rule, &self.rules[rule], terms, ty, ids)
    }

    /// Makes the right side. Operations on integer constants are folded on the way.
    pub fn build<Id: Copy + Eq, B: Builder<Id>>(&self, found: &Match<Id>, builder: &mut B) -> B::Out {
        found.build(&self.rules[found.rule].right, builder)
    }
}
