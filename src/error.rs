//! The one error type: a message, and where there is one, the place in the input.

use std::fmt;

/// Why an input, a rule file or a pass list was refused.
///
/// It displays as `file:line:column: cause`, with the source line beneath.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
}

impl Error {
    pub(crate) fn new(message: impl fmt::Display) -> Error {
        Error { message: message.to_string() }
    }

    /// An error at byte `offset` of `source`, which messages call `origin`.
    pub(crate) fn at(origin: &str, source: &str, offset: usize, message: impl fmt::Display) -> Error {
        let before = &source[..source.floor_char_boundary(offset)];
        let line = before.matches('\n').count() + 1;
        let column = before.rsplit('\n').next().map_or(0, |text| text.chars().count()) + 1;
        Error::new(format_args!("{origin}:{line}:{column}: {message}"))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
