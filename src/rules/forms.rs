//! A rule file as S-expressions that know where they stand.
//!
//! `symbolic_expressions` reads one form, knows no comments and keeps no positions. So the file is
//! first split into forms, noting where each atom and list begins.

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

    pub fn fault<T>(&self, message: impl Into<String>) -> Result<T, Fault> {
        fault(self.offset, message)
    }
}

fn fault<T>(offset: usize, message: impl Into<String>) -> Result<T, Fault> {
    Err(Fault { offset, message: message.into() })
}

/// The top-level lists of `source`, each with its text on one line.
pub fn split(source: &str) -> Result<Vec<(Form, String)>, Fault> {
    let mut forms = Vec::new();
    let (mut clean, mut starts) = (String::new(), Vec::new());
    let (mut depth, mut in_comment, mut in_atom) = (0, false, false);
    for (offset, char) in source.char_indices() {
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
            forms.push((locate(sexp, &mut starts.drain(..)), std::mem::take(&mut clean)));
        }
    }
    starts.first().map_or(Ok(forms), |&start| fault(start, "missing `)`: this bracket is never closed"))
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
