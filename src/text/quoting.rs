//! Strings and quoted names, in which `\XX` stands for any byte.

use std::borrow::Cow;

use super::cursor::is_word_byte;

pub fn unescape(text: &str) -> Vec<u8> {
    let hex = |digit: &u8| char::from(*digit).to_digit(16).map(|value| value as u8);
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text.as_bytes());
    while let [first, after @ ..] = rest {
        let (byte, length) = match rest {
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => hex(high).zip(hex(low)).map_or((b'\\', 1), |(high, low)| (high << 4 | low, 3)),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &after[length - 1..];
    }
    bytes
}

fn escape(bytes: &[u8], out: &mut String) {
    let hex_digit = |value: u8| char::from(b"0123456789ABCDEF"[usize::from(value)]);
    for &byte in bytes {
        match byte {
            b'\\' => out.push_str("\\\\"),
            b' '..=b'~' if byte != b'"' => out.push(byte.into()),
            _ => out.extend(['\\', hex_digit(byte >> 4), hex_digit(byte & 15)]),
        }
    }
}

pub fn quote(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    escape(bytes, &mut quoted);
    quoted + "\""
}

/// A file's bytes as text that means the same to LLVM, for which a string is any run of bytes.
pub fn escape_stray_bytes(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        error.as_bytes().utf8_chunks().fold(String::new(), |mut text, chunk| {
            text.push_str(chunk.valid());
            escape(chunk.invalid(), &mut text);
            text
        })
    })
}

/// The one spelling that LLVM prints for a name: `"a"` and `"\61"` are both `a`.
#[inline]
pub fn canonical(name: &str) -> Cow<'_, str> {
    let Some(inside) = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else { return name.into() };
    let is_plain = |bytes: &[u8]| {
        bytes.first().is_some_and(|first| !first.is_ascii_digit()) && bytes.iter().all(|&byte| is_word_byte(byte))
    };
    if inside.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'\\') {
        return if is_plain(inside.as_bytes()) { inside.into() } else { name.into() };
    }
    let bytes = unescape(inside);
    if is_plain(&bytes) { bytes.into_iter().map(char::from).collect() } else { quote(&bytes).into() }
}
