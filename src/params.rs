//! The options between a pass's angle brackets: `limit=300;no-memory`.

use std::str::FromStr;

/// A pass asks for each option that it knows; [`Params::finish`] refuses the rest.
#[derive(Debug, Default)]
pub struct Params<'a> {
    given: Vec<&'a str>,
    known: Vec<String>,
    /// Set by a pass that, with these options, calls on the e-graph.
    pub uses_egraph: bool,
}

impl<'a> Params<'a> {
    pub fn new(given: Vec<&'a str>) -> Self {
        Self { given, ..Self::default() }
    }

    /// `name` turns it on and `no-name` off. The last one counts.
    pub fn switch(&mut self, name: &str, default: bool) -> bool {
        self.known.push(if default { format!("no-{name}") } else { name.into() });
        let taken = self.given.extract_if(.., |word| word.strip_prefix("no-").unwrap_or(word) == name);
        taken.last().map_or(default, |word| word == name)
    }

    /// Like [`Self::switch`], for an option whose default depends on other things.
    pub fn optional_switch(&mut self, name: &str) -> Option<bool> {
        let is_given = self.given.iter().any(|word| word.strip_prefix("no-").unwrap_or(word) == name);
        self.known.push(name.into());
        let is_on = self.switch(name, true);
        is_given.then_some(is_on)
    }

    /// The text after `name=`.
    pub fn text(&mut self, name: &str) -> Option<&'a str> {
        self.known.push(format!("{name}=..."));
        let value = |word: &'a str| word.strip_prefix(name)?.strip_prefix('=');
        self.given.extract_if(.., |word| value(word).is_some()).last().and_then(value)
    }

    pub fn number<T: FromStr>(&mut self, name: &str, default: T) -> Result<T, String> {
        let Some(text) = self.text(name) else { return Ok(default) };
        text.parse().map_err(|_| format!("`{name}` takes a whole number, not `{text}`"))
    }

    /// The options asked for so far, as a user would write them: `no-memory`, `limit=...`.
    pub fn known(self) -> Vec<String> {
        self.known
    }

    pub fn finish(self) -> Result<(), String> {
        match self.given.first() {
            None => Ok(()),
            Some(word) if self.known.is_empty() => Err(format!("unknown option `{word}`; this pass has none")),
            Some(word) => Err(format!("unknown option `{word}`; this pass has {}", self.known.join(", "))),
        }
    }
}
