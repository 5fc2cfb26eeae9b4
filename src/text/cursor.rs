//! A position in LLVM's text. It always rests on a token, past any blanks and comments.

use std::fmt::Display;

/// How deep brackets, types, constants and metadata may nest.
pub const MAX_NESTING: usize = 512;

/// An error that has yet to be given its line and column.
#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

pub type Parsed<T> = Result<T, Box<Fault>>;

#[cold]
pub fn fail<T>(offset: usize, message: impl Display) -> Parsed<T> {
    Err(Box::new(Fault { offset, message: message.to_string() }))
}

pub fn too_deep<T>(offset: usize) -> Parsed<T> {
    fail(offset, format_args!("nesting is deeper than the limit of {MAX_NESTING} levels"))
}

/// Whether `byte` may be part of a keyword, a number or a name without quotes.
#[inline]
pub fn is_word_byte(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'$' | b'.' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a str,
    /// Where the next token starts.
    pub at: usize,
    /// Where the last one ended.
    pub last_end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str, at: usize) -> Self {
        let mut cursor = Cursor { text, at, last_end: at };
        cursor.advance_to(at);
        cursor
    }

    /// 0 past the end.
    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    pub fn is_done(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Consumes a token that ends at `end`.
    #[inline]
    pub fn advance_to(&mut self, end: usize) {
        self.last_end = end;
        self.at = end + usize::from(self.byte(end) == b' ');
        if matches!(self.peek(), 0..=b' ' | b';' | b'/') {
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        loop {
            match self.peek() {
                b' ' | b'\n' | b'\t' | b'\r' => self.at += 1,
                _ => match self.comment_end(self.at) {
                    Some(end) => self.at = end,
                    None => return,
                },
            }
        }
    }

    fn comment_end(&self, at: usize) -> Option<usize> {
        let rest = self.text.as_bytes().get(at..)?;
        match rest {
            [b';', ..] => Some(at + memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())),
            [b'/', b'*', inside @ ..] => {
                Some(memchr::memmem::find(inside, b"*/").map_or(self.text.len(), |n| at + n + 4))
            }
            _ => None,
        }
    }

    #[inline]
    fn take(&mut self, start: usize, end: usize) -> &'a str {
        self.advance_to(end);
        &self.text[start..end]
    }

    /// What has been consumed from `start` on.
    pub fn since(&self, start: usize) -> &'a str {
        &self.text[start..self.last_end.max(start)]
    }

    pub fn is_on_new_line(&self) -> bool {
        self.text[self.last_end..self.at].contains(['\n', '\r'])
    }

    #[cold]
    pub fn expected<T>(&self, what: impl Display) -> Parsed<T> {
        if self.is_done() {
            return fail(self.last_end, format_args!("expected {what}, but the text ends here"));
        }
        let found = { *self }.token();
        match found.chars().next().filter(|first| !first.is_ascii_graphic()) {
            // It may be invisible, or look like another.
            Some(odd) => fail(self.at, format_args!("expected {what}, found the character U+{:04X}", u32::from(odd))),
            None => fail(self.at, format_args!("expected {what}, found `{}`", &found[..found.floor_char_boundary(40)])),
        }
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance_to(self.at + 1);
        }
        found
    }

    #[inline]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { self.expected(format_args!("`{}`", char::from(byte))) }
    }

    /// Consumes a comma, unless it introduces a metadata attachment.
    #[inline]
    pub fn eat_operand_comma(&mut self) -> bool {
        self.attempt(|ahead| ahead.eat(b',') && ahead.peek() != b'!')
    }

    /// Consumes what `steps` consumes if it returns true, and otherwise nothing.
    #[inline]
    pub fn attempt(&mut self, steps: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut ahead = *self;
        let success = steps(&mut ahead);
        if success {
            *self = ahead;
        }
        success
    }

    #[inline]
    fn word_end(&self, start: usize) -> usize {
        let rest = self.text.as_bytes().get(start..).unwrap_or_default();
        start + rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())
    }

    /// Empty if no word comes next.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        &self.text[self.at..self.word_end(self.at)]
    }

    #[inline]
    pub fn word(&mut self) -> &'a str {
        self.take(self.at, self.word_end(self.at))
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.at + word.len();
        let found = self.text.as_bytes().get(self.at..end) == Some(word.as_bytes()) && !is_word_byte(self.byte(end));
        if found {
            self.advance_to(end);
        }
        found
    }

    #[inline]
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { self.expected(format_args!("`{word}`")) }
    }

    /// A word that `meaning` knows.
    #[inline]
    pub fn keyword<T>(&mut self, what: &str, meaning: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let word = self.peek_word();
        let Some(meant) = meaning(word) else { return self.expected(what) };
        self.advance_to(self.at + word.len());
        Ok(meant)
    }

    /// A decimal number without a sign.
    #[inline]
    pub fn number<T: TryFrom<u64>>(&mut self) -> Parsed<T> {
        let (mut end, mut value) = (self.at, Some(0u64));
        while let digit @ b'0'..=b'9' = self.byte(end) {
            value = value.and_then(|value| value.checked_mul(10)?.checked_add(u64::from(digit - b'0')));
            end += 1;
        }
        if end == self.at {
            return self.expected("a number");
        }
        let Some(value) = value.and_then(|value| T::try_from(value).ok()) else {
            return fail(self.at, "this number is too large");
        };
        self.advance_to(end);
        Ok(value)
    }

    /// Consumes a token such as `%12`, if one of up to nine digits comes next.
    #[inline]
    pub fn small_number_after(&mut self, sigil: u8) -> Option<u32> {
        let (start, mut end, mut value) = (self.at + 1, self.at + 1, 0u32);
        while let digit @ b'0'..=b'9' = self.byte(end) {
            value = value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0'));
            end += 1;
        }
        (self.peek() == sigil && (1..=9).contains(&(end - start)) && !is_word_byte(self.byte(end))).then(|| {
            self.advance_to(end);
            value
        })
    }

    /// `open` is at the opening quote.
    fn string_end(&self, open: usize) -> Parsed<usize> {
        match memchr::memchr(b'"', &self.text.as_bytes()[open + 1..]) {
            Some(length) => Ok(open + length + 2),
            None => fail(open, "the text ends inside this string"),
        }
    }

    /// What stands between the quotes.
    pub fn string(&mut self) -> Parsed<&'a str> {
        if self.peek() != b'"' {
            return self.expected("a string");
        }
        let quoted = self.take(self.at, self.string_end(self.at)?);
        Ok(&quoted[1..quoted.len() - 1])
    }

    /// The name after `sigil`, with any quotes.
    #[inline]
    pub fn name(&mut self, sigil: u8) -> Parsed<&'a str> {
        let start = self.at + 1;
        let end = if self.byte(start) == b'"' { self.string_end(start)? } else { self.word_end(start) };
        if self.peek() != sigil || end == start {
            return self.expected(format_args!("a name that starts with `{}`", char::from(sigil)));
        }
        Ok(self.take(start, end))
    }

    /// Any one token: a word, string or name with its prefix, or a single other character.
    pub fn token(&mut self) -> &'a str {
        let start = self.at;
        let has_prefix = matches!(self.peek(), b'%' | b'@' | b'!' | b'#' | b'^' | b'$' | b'c' | b'+');
        let body = start + usize::from(has_prefix);
        let mut end = self.word_end(body);
        if self.byte(body) == b'"' {
            end = self.string_end(body).unwrap_or(self.text.len());
        }
        // The exponent of a float, or an escape in the name of metadata.
        while end > start && matches!(self.byte(end), b'+' | b'\\') {
            end = self.word_end(end + 1);
        }
        self.take(start, if end > start { end } else { self.text.ceil_char_boundary(start + 1) })
    }

    /// Skips from an opening bracket past its partner, as fast as bytes can be searched.
    pub fn skip_group(&mut self) -> Parsed<()> {
        self.skip_group_with(b'"', |_| Ok(()))
    }

    /// The same, with a visit to each `mark` outside strings and comments.
    #[inline]
    pub fn skip_group_with(&mut self, mark: u8, visit: impl Fn(Self) -> Parsed<()>) -> Parsed<()> {
        let open = self.peek();
        // In ASCII, each closing bracket but `)` comes two after its opening one.
        let close = open + if open == b'(' { 1 } else { 2 };
        let matters = |byte: u8| {
            (byte == open) | (byte == close) | (byte == b'"') | (byte == b';') | (byte == b'/') | (byte == mark)
        };
        let (mut at, mut depth) = (self.at + 1, 1);
        while depth > 0 {
            let Some(distance) = find(&self.text.as_bytes()[at..], matters) else {
                return fail(self.at, format_args!("the text ends before this `{}` is closed", char::from(open)));
            };
            at += distance;
            at = match self.byte(at) {
                b'"' => self.string_end(at)?,
                b';' | b'/' => self.comment_end(at).unwrap_or(at + 1),
                byte if byte == mark => visit(Cursor { at, ..*self }).map(|()| at + 1)?,
                byte if byte == open && depth == MAX_NESTING => return too_deep(at),
                byte => {
                    depth = if byte == open { depth + 1 } else { depth - 1 };
                    at + 1
                }
            };
        }
        self.advance_to(at);
        Ok(())
    }

    /// Skips a list in parentheses, if one comes next.
    pub fn skip_arguments(&mut self) -> Parsed<()> {
        if self.peek() == b'(' { self.skip_group() } else { Ok(()) }
    }
}

/// Like `position`, in a form that the compiler vectorizes.
#[inline]
fn find(bytes: &[u8], test: impl Fn(u8) -> bool) -> Option<usize> {
    let chunks = bytes.as_chunks::<16>().0.iter();
    let clear = 16 * chunks.take_while(|chunk| !chunk.iter().fold(false, |any, &byte| any | test(byte))).count();
    Some(clear + bytes[clear..].iter().position(|&byte| test(byte))?)
}
