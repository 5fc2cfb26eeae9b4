//! Rule sets as the library's users see them.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use crate::rules::RuleSet;
use crate::{Error, prove, toolchain};

/// The rules that a [`Pipeline`](crate::Pipeline) rewrites with. Cloning is cheap.
///
/// ```
/// use eggvn::{Pipeline, Rules};
///
/// let mine = "(equal sum-by-bits (add (or ?a ?b) (and ?a ?b)) (add ?a ?b))";
/// let rules = Rules::builtin().with("mine.rules", mine)?.without("floats")?;
/// let pipeline = Pipeline::parse("default")?.rules(rules);
///
/// assert!(Rules::none().with("mine.rules", "(equal halve (sdiv ?x 2) (ashr ?x 1))").is_err());
/// # Ok::<(), eggvn::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules(pub(super) Arc<RuleSet>);

impl Rules {
    /// The rules that come with eggvn.
    pub fn builtin() -> Rules {
        static BUILTIN: LazyLock<Rules> = LazyLock::new(|| Rules(RuleSet::builtin().into()));
        BUILTIN.clone()
    }

    /// No rules at all.
    pub fn none() -> Rules {
        Rules(RuleSet::empty().into())
    }

    /// Adds the rules in `text`, from a file that messages call `origin`.
    ///
    /// It fails if the text is malformed, or if a rule is found false: by the quick check, or by a
    /// short search with `z3` if that is on the `PATH`.
    pub fn with(self, origin: &str, text: &str) -> Result<Rules, Error> {
        self.with_cache(origin, text, None)
    }

    /// Like [`Self::with`], but the rules that pass are remembered in a folder.
    pub(crate) fn with_cache(self, origin: &str, text: &str, cache: Option<&Path>) -> Result<Rules, Error> {
        let (mut set, z3) = (self.0.with(origin, text, false)?, toolchain::find("z3").ok());
        let (mut warnings, mut refutations) = (Vec::new(), Vec::new());
        for form in &set.forms()[self.0.forms().len()..] {
            match prove::admit(form, z3.as_deref(), cache) {
                Ok(warning) => warnings.extend(warning),
                Err(refutation) => refutations.push(refutation.to_string()),
            }
        }
        if !refutations.is_empty() {
            return Err(Error::finding(refutations.join("\n")));
        }
        set.warnings.append(&mut warnings);
        Ok(Rules(set.into()))
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.0.named(name).next().is_some()
    }

    /// What is amiss in the files that were added, though not enough to refuse them.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Like [`Self::with`], but nothing is checked: a false rule will miscompile.
    pub fn with_unchecked(self, origin: &str, text: &str) -> Result<Rules, Error> {
        Ok(Rules(self.0.with(origin, text, true)?.into()))
    }

    /// Takes out the rules of this name or topic, and fails if there are none. A rule's topic is
    /// the name of its file, without folder and extension.
    pub fn without(self, name: &str) -> Result<Rules, Error> {
        Ok(Rules(self.0.without(name)?.into()))
    }
}
