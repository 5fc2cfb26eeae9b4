//! Numbers at the start of a text, as `strtol` and `strtod` read them.

use crate::ir::Int;

/// What was read.
pub(super) struct Numeral {
    /// The bits of an integer or a float.
    pub value: Int,
    /// How many bytes it took; 0 if there was no number.
    pub length: usize,
    /// Whether the number did not fit, so that `value` is the nearest that does.
    pub is_out_of_range: bool,
}

/// What follows any space and sign, and whether the sign was `-`.
fn after_sign(text: &[u8]) -> (&[u8], bool) {
    let spaces = text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count();
    match &text[spaces..] {
        [sign @ (b'+' | b'-'), rest @ ..] => (rest, *sign == b'-'),
        rest => (rest, false),
    }
}

/// `base` is 2 to 36, or 0 to go by the prefix. The result is for a type of `width` bits, up to 64.
pub(super) fn integer(text: &[u8], base: u32, width: u32, is_signed: bool) -> Numeral {
    let (rest, is_negative) = after_sign(text);
    let (rest, base) = match (rest, base) {
        ([b'0', b'x' | b'X', digit, ..], 0 | 16) if digit.is_ascii_hexdigit() => (&rest[2..], 16),
        ([b'0', ..], 0) => (rest, 8),
        (_, 0) => (rest, 10),
        _ => (rest, base),
    };
    let digits = || rest.iter().map_while(|&byte| char::from(byte).to_digit(base));
    let magnitude = digits().fold(0_i128, |sum, digit| sum.saturating_mul(base.into()).saturating_add(digit.into()));
    let length = if digits().next().is_some() { text.len() - rest.len() + digits().count() } else { 0 };
    let exact = if is_negative { -magnitude } else { magnitude };
    let value = if is_signed {
        exact.clamp(-(1 << (width - 1)), (1 << (width - 1)) - 1)
    } else if magnitude < 1 << width {
        exact
    } else {
        (1 << width) - 1
    };
    Numeral { value: Int::signed(width, value as i64), length, is_out_of_range: value != exact }
}

/// A `float` or a `double`. `None` for a hexadecimal one.
pub(super) fn float(text: &[u8], is_single: bool) -> Option<Numeral> {
    let (number, length) = float_text(text)?;
    let (value, is_normal) = if is_single {
        let single: f32 = number.parse().ok()?;
        (Int::new(32, single.to_bits().into()), single.is_normal())
    } else {
        let double: f64 = number.parse().ok()?;
        (Int::new(64, double.to_bits()), double.is_normal())
    };
    let has_digits = number.split(['e', 'E']).next()?.contains(|digit| matches!(digit, '1'..='9'));
    Some(Numeral { value, length, is_out_of_range: has_digits && !is_normal })
}

/// The text of a decimal number, infinity or NaN, and where it ends.
fn float_text(text: &[u8]) -> Option<(String, usize)> {
    let (rest, is_negative) = after_sign(text);
    if rest.get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case(b"0x")) {
        return None;
    }
    let digits_end = |start: usize| start + rest[start..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let mut end = digits_end(0);
    if rest.get(end) == Some(&b'.') {
        end = digits_end(end + 1);
    }
    if !rest[..end].iter().any(u8::is_ascii_digit) {
        let starts = |word: &&str| rest.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()));
        let Some(word) = ["infinity", "inf", "nan"].into_iter().find(starts) else { return Some(("0".into(), 0)) };
        end = word.len();
    } else if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest[end..] {
        end = digits_end(end + 2);
    }
    let number = format!("{}{}", if is_negative { "-" } else { "" }, rest[..end].escape_ascii());
    Some((number, text.len() - rest.len() + end))
}
