//! Rule files, read into typed rules and indexed for matching. Knows neither egg nor SMT.
//!
//! The matcher sees terms through [`Terms`] and makes them through [`Builder`], so that the same
//! rules run over e-classes and over instructions. `docs/rules.md` describes the language.

mod apply;
mod bounds;
mod chains;
mod computed;
mod forms;
mod guards;
mod infer;
mod meaning;
mod overlay;
mod parse;
pub mod quick;
mod reader;
pub mod reals;
mod rule;
#[cfg(test)]
mod tests;
mod tree;
mod vocabulary;
mod why;
mod widths;
mod written;

use std::sync::{Arc, LazyLock, RwLock};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

pub use self::apply::{Match, Mismatch};
pub use self::bounds::Bound;
pub use self::chains::Chain;
pub use self::meaning::{Case, Counterexample, Finding};
pub use self::overlay::{NearMiss, Root};
pub use self::parse::parse;
pub use self::rule::*;
pub use self::tree::MAX_STEPS;
use self::tree::Tree;
pub use self::vocabulary::{spell_flags, spell_operator};
pub use self::why::{Outcome, Sighting};
pub use self::written::Writer;
use crate::Error;
use crate::facts::{Facts, Floats};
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

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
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

impl<Id> Shape<Id> {
    pub fn as_root(&self, ty: Type) -> Root<'_, Id> {
        Root { op: self.op, flags: self.flags, ty, operands: &self.operands[..self.arity.into()] }
    }
}

/// What rules are matched over. Of a vector, the constant and the facts are those of each lane.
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

    /// Only [choices](Rule::is_a_choice) ask.
    fn floats(&self, _: Self::Id) -> Option<Floats> {
        None
    }

    /// The arguments and the callee, if this is a call of a pure function. Only choices ask.
    fn call(&self, _: Self::Id) -> Option<&[Self::Id]> {
        None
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
    /// Instructions that are rewritten then and there. See [`Rule::is_a_choice`].
    Choices,
}

impl Rule {
    pub fn is_in(&self, scope: Scope) -> bool {
        match scope {
            Scope::Choices => self.is_a_choice(),
            _ if self.is_a_choice() => false,
            Scope::Classes => self.kind == Kind::Equal,
            Scope::Instruction => self.kind == Kind::Refine || self.asks_facts() && self.asks_only_of_strict_operands(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct RuleSet {
    rules: PrimaryMap<RuleId, Arc<Rule>>,
    /// For `Classes` and `Instruction`.
    trees: [Tree; 2],
    bounds: FxHashMap<Op, Vec<Bound>>,
    /// For each scope, the rules that are in no tree, by the operators that their root matches.
    others: [FxHashMap<Op, Vec<RuleId>>; 3],
    depth: usize,
    own_depth: usize,
    has_builtin: bool,
    has_own_selects: bool,
    #[serde(skip)]
    chains: std::sync::OnceLock<Vec<Chain>>,
    /// What was found amiss in files that were loaded all the same.
    pub warnings: Vec<String>,
    /// The verdicts of the quick check at widths that were not checked ahead of time.
    #[serde(skip)]
    late_checks: RwLock<FxHashMap<(RuleId, Widths), bool>>,
}

impl RuleSet {
    pub fn empty() -> RuleSet {
        RuleSet::default()
    }

    /// Reads the built-in files. `RuleSet::builtin` gives the same without that work.
    #[allow(dead_code, reason = "only `build.rs` and a test call it")]
    pub fn read_builtin() -> Result<RuleSet, Error> {
        let mut set = RuleSet { has_builtin: true, ..RuleSet::empty() };
        for (origin, text) in BUILTIN {
            parse::parse(origin, text)?.into_iter().for_each(|rule| set.insert_with_instances(rule.into()));
        }
        Ok(set)
    }

    /// These rules and those of a file, which messages call `origin`. Checking them is left to the
    /// caller. Unless `unchecked`, one that is about to fire at an unusual width is tested there.
    pub fn with(&self, origin: &str, text: &str, unchecked: bool) -> Result<RuleSet, Error> {
        let mut set = self.filtered(|_| true);
        for rule in parse::parse(origin, text)? {
            let rule = Arc::new(Rule { unchecked, ..rule });
            let warning =
                why_never(&rule).map(|why| format!("{}: `{}` can never match: {why}", rule.place(), rule.name));
            set.warnings.extend(warning.filter(|warning| set.warnings.last() != Some(warning)));
            set.insert_with_instances(rule);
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

    /// All the alternatives and instances of the rules with this name.
    pub fn named(&self, name: &str) -> impl Iterator<Item = RuleId> {
        self.iter().filter(move |(_, rule)| rule.name == name).map(|(id, _)| id)
    }

    fn filtered(&self, keep: impl Fn(&Rule) -> bool) -> RuleSet {
        let mut set = RuleSet { has_builtin: self.has_builtin, warnings: self.warnings.clone(), ..RuleSet::empty() };
        self.rules.values().filter(|rule| keep(rule)).for_each(|rule| set.insert(rule.clone()));
        set
    }

    fn insert_with_instances(&mut self, rule: Arc<Rule>) {
        self.insert(rule.clone());
        computed::instances(&rule).for_each(|instance| self.insert(instance.into()));
    }

    fn insert(&mut self, rule: Arc<Rule>) {
        let (id, is_own) = (self.rules.next_key(), !self.is_builtin(&rule) && !is_copy_of_builtin(&rule));
        for scope in [Scope::Classes, Scope::Instruction, Scope::Choices].into_iter().filter(|&it| rule.is_in(it)) {
            if scope != Scope::Choices && Tree::takes(&rule) {
                self.trees[scope as usize].insert(id, &rule);
            } else if let Some(op) = rule.left.op() {
                let roots = [op].into_iter().chain(op.commuted().filter(|&other| other != op));
                roots.for_each(|root| self.others[scope as usize].entry(root).or_default().push(id));
            }
            if scope != Scope::Choices {
                self.depth = self.depth.max(rule.left.depth());
                self.own_depth = self.own_depth.max(if is_own { rule.left.depth() } else { 0 });
            }
        }
        self.has_own_selects |= is_own && rule.left.has(Op::Select);
        if let Some((op, bound)) = Bound::of(id, &rule) {
            self.bounds.entry(op).or_default().push(bound);
        }
        self.rules.push(rule);
    }

    /// The rules that bound the result of `op` by one of its operands.
    pub fn bounds(&self, op: Op) -> &[Bound] {
        self.bounds.get(&op).map_or(&[], Vec::as_slice)
    }

    /// The rules of a scope that [`Self::lay_over`] has to try on this operator.
    pub fn outside_the_tree(&self, scope: Scope, op: Op) -> &[RuleId] {
        self.others[scope as usize].get(&op).map_or(&[], Vec::as_slice)
    }

    pub fn has_builtin(&self) -> bool {
        self.has_builtin
    }

    /// Whether a user has written a rule that looks for a `select`.
    pub fn has_own_selects(&self) -> bool {
        self.has_own_selects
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
        let rules: Vec<&Rule> = self.iter().map(|(_, rule)| rule).filter(|rule| rule.instance_of.is_none()).collect();
        let is_one_form = |a: &&Rule, b: &&Rule| a.place() == b.place() && a.text == b.text;
        rules.chunk_by(is_one_form).map(Vec::from).collect()
    }

    /// The number of operators on the longest path of any left side.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// [`Self::depth`] of the rules that users have written.
    pub fn own_depth(&self) -> usize {
        self.own_depth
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
        let mut stopped_at = self.trees[scope as usize].search(terms, root, |rule, ids| {
            if let Some(found) = self.judge(rule, terms, ty, ids) {
                out.push(found);
            }
        });
        for &rule in self.outside_the_tree(scope, root.op) {
            if let Mismatch::Steps =
                self.lay_over(rule, terms, root.as_root(ty), &mut |found, _| out.push(found)).mismatch
            {
                stopped_at = Some(rule);
            }
        }
        stopped_at
    }

    /// The match of `rule` at a root of type `ty`, if its variables, literals, types and guard agree.
    ///
    /// `ids` has what stands for each term beneath the root of the left side, in the order of
    /// [`Term::walk`]. The caller has compared only operators and flags.
    pub fn judge<T: Terms>(&self, rule: RuleId, terms: &T, ty: Type, ids: &[T::Id]) -> Option<Match<T::Id>> {
        self.try_judge(rule, terms, ty, ids).ok()
    }

    #[inline]
    fn try_judge<T: Terms>(
        &self,
        rule: RuleId,
        terms: &T,
        ty: Type,
        ids: &[T::Id],
    ) -> Result<Match<T::Id>, Mismatch<'_>> {
        let mut found = Match::of(rule);
        found.judge(&self.rules[rule], terms, ty, ids)?;
        if self.may_fire(rule, &found.widths) { Ok(found) } else { Err(Mismatch::Untested) }
    }

    fn may_fire(&self, id: RuleId, widths: &Widths) -> bool {
        let rule = self.rules[id].instance_of.as_ref().unwrap_or(&self.rules[id]);
        if rule.unchecked || rule.kind == Kind::Assume || rule.is_checked_ahead(widths) {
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

/// As in the output of `eggvn rules list`.
fn is_copy_of_builtin(rule: &Rule) -> bool {
    static TEXTS: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
        BUILTIN.iter().flat_map(|(_, source)| forms::split(source)).flatten().map(|it| it.1).collect()
    });
    TEXTS.contains(&*rule.text)
}

/// Why no program can hold the left side of `rule`.
fn why_never(rule: &Arc<Rule>) -> Option<String> {
    if let Some(term) = computed::folded_term(rule) {
        return Some(format!("`{}` is all constants, and is folded before any rule sees it", rule.spell(term)));
    }
    (rule.kind != Kind::Assume && !rule.has_widths()).then(|| "no widths suit all its casts".into())
}
