//! The options between a pass's angle brackets: `limit=300;no-memory`.

use std::str::FromStr;

use crate::Error;

/// The options between a pass's angle brackets, as in `mine<limit=300;no-memory>`.
///
/// A pass asks for each option that it knows, and any other is then refused.
#[derive(Debug, Default)]
pub struct Params<'a> {
    given: Vec<&'a str>,
    known: Vec<String>,
}

impl<'a> Params<'a> {
    pub(crate) fn new(given: Vec<&'a str>) -> Self {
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

    /// The number after `name=`.
    pub fn number<T: FromStr>(&mut self, name: &str, default: T) -> Result<T, Error> {
        let Some(text) = self.text(name) else { return Ok(default) };
        text.parse().map_err(|_| Error::new(format_args!("`{name}` takes a whole number, not `{text}`")))
    }

    /// The options asked for so far, as a user would write them: `no-memory`, `limit=...`.
    pub(crate) fn known(self) -> Vec<String> {
        self.known
    }

    pub(crate) fn finish(self) -> Result<(), Error> {
        match self.given.first() {
            None => Ok(()),
            Some(word) if self.known.is_empty() => {
                Err(Error::new(format_args!("unknown option `{word}`; this pass has none")))
            }
            Some(word) => {
                Err(Error::new(format_args!("unknown option `{word}`; this pass has {}", self.known.join(", "))))
            }
        }
    }
}
