//! A rule file as S-expressions that know where they stand.
//!
//! `symbolic_expressions` reads one form, knows no comments and keeps no positions. So the file is
//! first split into forms, noting where each atom and list begins.

use std::fmt;

use symbolic_expressions::{Sexp, parser::parse_str};

const MAX_NESTING: usize = 32;

/// What is wrong, and at which byte of the file.
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

pub struct Form {
    pub offset: usize,
    pub content: Content,
}

pub enum Content {
    Atom(String),
    List(Vec<Form>),
}

impl Form {
    pub fn atom(&self) -> Option<&str> {
        match &self.content {
            Content::Atom(text) => Some(text),
            Content::List(_) => None,
        }
    }

    pub fn list(&self) -> Option<&[Form]> {
        match &self.content {
            Content::Atom(_) => None,
            Content::List(items) => Some(items),
        }
    }

    /// One alternative of an atom, and of the type that is written after its colon.
    pub fn word(&self, alternative: usize) -> Option<(&str, Option<&str>)> {
        let atom = self.atom()?;
        if !atom.bytes().any(|byte| matches!(byte, b':' | b'|')) {
            return Some((atom, None));
        }
        let mut parts = atom.splitn(2, ':').map(|text| text.split('|').nth(alternative).unwrap_or(text));
        Some((parts.next()?, parts.next()))
    }

    /// One alternative of the word that a list begins with, and the rest of the list.
    pub fn application(&self, alternative: usize) -> Option<(&str, &[Form])> {
        let (first, rest) = self.list()?.split_first()?;
        Some((first.word(alternative)?.0, rest))
    }

    pub fn fault<T>(&self, message: impl Into<String>) -> Result<T, Fault> {
        fault(self.offset, message)
    }
}

impl fmt::Display for Form {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Content::List(items) = &self.content else { return out.write_str(self.atom().unwrap_or_default()) };
        out.write_str("(")?;
        for (index, item) in items.iter().enumerate() {
            write!(out, "{}{item}", if index > 0 { " " } else { "" })?;
        }
        out.write_str(")")
    }
}

fn fault<T>(offset: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { offset, message: message.into() })
}

/// The top-level lists of `source`, each with its text on one line. After a fault, it goes on at
/// the next line that begins with a bracket.
pub fn split(source: &str) -> impl Iterator<Item = Result<(Form, String), Fault>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let found = next_form(source, &mut start).transpose()?;
        if let Err(Fault { offset, .. }) = found {
            start = source[offset..].find("\n(").map_or(source.len(), |length| offset + length);
        }
        Some(found)
    })
}

/// The first list from `start` on, which is moved past it.
fn next_form(source: &str, start: &mut usize) -> Result<Option<(Form, String)>, Fault> {
    let (mut clean, mut starts) = (String::new(), Vec::new());
    let (mut depth, mut in_comment, mut in_atom) = (0, false, false);
    for (offset, char) in source[*start..].char_indices().map(|(length, char)| (*start + length, char)) {
        in_comment = char == ';' || (in_comment && !matches!(char, '\n' | '\r'));
        if in_comment || char.is_whitespace() {
            in_atom = false;
            continue;
        }
        match char {
            '(' if depth == MAX_NESTING => return fault(offset, format!("nested more than {MAX_NESTING} deep")),
            '(' => depth += 1,
            ')' if depth == 0 => return fault(offset, "this `)` closes nothing"),
            ')' => depth -= 1,
            _ if char == '"' || char.is_control() => return fault(offset, format!("unexpected character {char:?}")),
            _ if depth == 0 => return fault(offset, "expected `(equal ...)`, `(refine ...)` or a `;` comment"),
            _ => {}
        }
        if char == '(' || (char != ')' && !in_atom) {
            starts.push(offset);
            if !clean.is_empty() && !clean.ends_with('(') {
                clean.push(' ');
            }
        }
        in_atom = !matches!(char, '(' | ')');
        clean.push(char);
        if depth == 0 {
            let sexp = parse_str(&clean).or_else(|error| fault(starts[0], error.to_string()))?;
            *start = offset + 1;
            return Ok(Some((locate(sexp, &mut starts.into_iter()), clean)));
        }
    }
    starts.first().map_or(Ok(None), |&start| fault(start, "missing `)`: this bracket is never closed"))
}

fn locate(sexp: Sexp, starts: &mut impl Iterator<Item = usize>) -> Form {
    let offset = starts.next().expect("a start was noted for each atom and list");
    let content = match sexp {
        Sexp::String(text) => Content::Atom(text),
        Sexp::List(items) => Content::List(items.into_iter().map(|item| locate(item, starts)).collect()),
        Sexp::Empty => Content::List(Vec::new()),
    };
    Form { offset, content }
}
