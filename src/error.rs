//! The one error type: a message, and where there is one, the place in the input.

use std::fmt;

/// How many characters of a long line are shown on each side of the fault.
const CONTEXT: usize = 80;

/// Why an input, a rule file or a pass list was refused.
///
/// It displays as `file:line:column: cause`, with the source line beneath.
#[derive(Clone, Debug)]
pub struct Error {
    message: String,
    is_finding: bool,
}

impl Error {
    /// An error with this message, for a strategy or its options.
    pub fn new(message: impl fmt::Display) -> Error {
        Error { message: message.to_string(), is_finding: false }
    }

    pub(crate) fn finding(message: impl fmt::Display) -> Error {
        Error { is_finding: true, ..Error::new(message) }
    }

    /// The same error, with `place: ` before its message.
    pub(crate) fn within(self, place: impl fmt::Display) -> Error {
        Error { message: format!("{place}: {}", self.message), ..self }
    }

    /// Whether the input was well-formed, and a check found it wrong: a false rule, for one.
    pub fn is_finding(&self) -> bool {
        self.is_finding
    }

    /// An error at byte `offset` of `source`, which messages call `origin`.
    pub(crate) fn at(origin: &str, source: &str, offset: usize, message: impl fmt::Display) -> Error {
        let (before, after) = source.split_at(source.floor_char_boundary(offset));
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let left = before.rsplit('\n').next().unwrap_or_default();
        let right = after.lines().next().unwrap_or_default();
        let column = left.chars().count() + 1;
        let shown_left = &left[left.floor_char_boundary(left.len().saturating_sub(CONTEXT))..];
        let shown_right = &right[..right.floor_char_boundary(CONTEXT)];
        let dots = |shown: &str, whole: &str| if shown.len() < whole.len() { "..." } else { "" };
        let left = printable(&format!("{}{shown_left}", dots(shown_left, left)));
        let right = printable(&format!("{shown_right}{}", dots(shown_right, right)));
        let (cause, indent) = (printable(&message.to_string()), " ".repeat(left.chars().count()));
        Error::new(format_args!("{origin}:{line}:{column}: {cause}\n{left}{right}\n{indent}^"))
    }
}

/// The input's control characters must not reach a terminal. The lines of a cause stay apart.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n', " ")
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
