//! Rule sets as the library's users see them.

use std::sync::{Arc, LazyLock};

use crate::Error;
use crate::rules::RuleSet;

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
    /// It fails if the text is malformed, or if the quick check finds a rule false.
    pub fn with(self, origin: &str, text: &str) -> Result<Rules, Error> {
        Ok(Rules(self.0.with(origin, text, false)?.into()))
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
