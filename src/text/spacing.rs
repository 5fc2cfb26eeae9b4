//! LLVM's own spacing, given to all text that passes through. The output so depends on the input's
//! tokens alone, however they were laid out.

use super::cursor::Cursor;
use super::read::{starts_constant, starts_type};
use crate::ir::{Flags, FloatPred, IntPred};

/// Decides, token by token, where the spaces go.
#[derive(Default)]
pub struct Spacing<'a> {
    previous: &'a str,
    /// The last `{` opened a metadata tuple.
    in_tuple: bool,
    /// The next token is the value in `"key"="value"`.
    after_key: bool,
}

impl<'a> Spacing<'a> {
    #[inline]
    pub fn space_before(&mut self, token: &'a str) -> bool {
        let previous = std::mem::replace(&mut self.previous, token);
        let after_key = std::mem::take(&mut self.after_key);
        match (previous.as_bytes(), token.as_bytes()) {
            (before, b"{") => {
                self.in_tuple = before == b"!";
                !matches!(before, b"" | b"!" | b"(" | b"[" | b"<")
            }
            (b"" | b"(" | b"[" | b"<", _) | (_, b"," | b")" | b"]" | b">" | b":") | (b"{", b"}") => false,
            (b"{", _) | (_, b"}") => !self.in_tuple,
            ([b'"', ..], b"=") => {
                self.after_key = true;
                false
            }
            ([b'@' | b'!' | b'#' | b'"', ..] | b"blockaddress" | b"target", b"(") => false,
            ([b'a'..=b'z', ..], b"(") => {
                starts_type(previous)
                    || starts_constant(previous)
                    || Flags::from_spelling(previous).is_some()
                    || IntPred::from_name(previous).is_some()
                    || FloatPred::from_name(previous).is_some()
            }
            _ => !after_key,
        }
    }
}

/// Appends the tokens of `text`.
pub fn push_tokens(out: &mut String, text: &str) {
    let (mut cursor, mut spacing) = (Cursor::new(text, 0), Spacing::default());
    // Text that is spaced rightly already is copied in one piece.
    let mut start = cursor.at;
    while !cursor.is_done() {
        let (gap, at) = (cursor.last_end.max(start), cursor.at);
        let space = spacing.space_before(cursor.token());
        if at - gap != usize::from(space) || space && cursor.byte(gap) != b' ' {
            out.push_str(&text[start..gap]);
            out.push_str(if space { " " } else { "" });
            start = at;
        }
    }
    out.push_str(cursor.since(start));
}

pub fn respaced(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    push_tokens(&mut out, text);
    out
}
