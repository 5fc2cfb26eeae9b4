//! The formats of `printf`.

use super::libc::MAX_OUTPUT;
use super::machine::Machine;
use super::{Stop, Val, undefined, unsupported};
use crate::ir::Int;

/// Rust's formatting takes no larger precision.
const MAX_PRECISION: usize = 60_000;

/// One conversion: `%`, flags, width, precision, length and a letter.
struct Spec<'t> {
    flags: Vec<u8>,
    width: usize,
    precision: Option<usize>,
    length: &'t [u8],
    letter: u8,
}

impl Machine<'_, '_> {
    pub(super) fn format(&mut self, format: &Val, args: &[Val]) -> Result<Vec<u8>, Stop> {
        let format = self.string(format, u64::MAX)?;
        let (mut rest, mut args, mut out) = (&format[..], args.iter(), Vec::new());
        let mut next = || args.next().ok_or_else(|| undefined("a format has too few arguments"));
        while let Some(&byte) = rest.split_off_first() {
            if byte != b'%' {
                out.push(byte);
                continue;
            }
            let spec = Spec::parse(&mut rest, || Ok(next()?.bits("a width")?.to_i64().unwrap_or(0)))?;
            if out.len().saturating_add(spec.width) > MAX_OUTPUT
                || spec.precision > Some(MAX_PRECISION) && spec.letter != b's'
            {
                return Err(Stop::OutOfMemory);
            }
            let (prefix, body) = match spec.letter {
                b'%' => (String::new(), vec![b'%']),
                b'c' => (String::new(), vec![next()?.size("a printed value")? as u8]),
                b's' => (String::new(), self.string(next()?, spec.precision.map_or(u64::MAX, |it| it as u64))?),
                b'p' => {
                    let pointer = next()?.pointer("a printed value")?;
                    self.choices.unspecified |= pointer.is_stack();
                    (
                        String::new(),
                        if pointer.address == 0 { "(nil)".into() } else { format!("{:#x}", pointer.address).into() },
                    )
                }
                b'd' | b'i' | b'u' | b'x' | b'X' | b'o' => spec.integer(next()?.bits("a printed value")?),
                b'f' | b'F' | b'e' | b'E' | b'g' | b'G' if spec.length != b"L" => {
                    spec.float(f64::from_bits(next()?.size("a printed value")?))
                }
                letter => {
                    return Err(unsupported(format_args!(
                        "the format `%{}{}`",
                        spec.length.escape_ascii(),
                        letter.escape_ascii()
                    )));
                }
            };
            out.extend(spec.pad(prefix.as_bytes(), &body));
        }
        Ok(out)
    }
}

impl<'t> Spec<'t> {
    /// Reads what follows a `%`. `star` gives the argument for a `*`.
    fn parse(rest: &mut &'t [u8], mut star: impl FnMut() -> Result<i64, Stop>) -> Result<Spec<'t>, Stop> {
        let mut take =
            |set: &[u8]| rest.split_off(..rest.iter().take_while(|it| set.contains(it)).count()).unwrap_or_default();
        let mut number =
            |text: &[u8]| if text == b"*" { star() } else { Ok(String::from_utf8_lossy(text).parse().unwrap_or(0)) };
        let mut flags = take(b"-+ #0").to_vec();
        let width = number(take(b"*0123456789"))?;
        flags.extend((width < 0).then_some(b'-'));
        let precision = if take(b".").is_empty() { None } else { number(take(b"*0123456789"))?.try_into().ok() };
        let length = take(b"hlLjzt");
        let letter = *rest.split_off_first().ok_or_else(|| undefined("a format ends in `%`"))?;
        Ok(Spec { flags, width: width.unsigned_abs() as usize, precision, length, letter })
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, negative: bool) -> String {
        let signs = [(negative, "-"), (self.has(b'+'), "+"), (self.has(b' '), " ")];
        signs.iter().find(|sign| sign.0).map_or("", |sign| sign.1).into()
    }

    /// The sign or prefix, and the digits.
    fn integer(&self, int: &Int) -> (String, Vec<u8>) {
        let int = int.zext_or_trunc(match self.length {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            _ => int.width(),
        });
        let alternate = self.has(b'#') && !int.is_zero();
        let (prefix, digits) = match self.letter {
            b'd' | b'i' => (self.sign(int.is_negative()), int.abs().to_unsigned().to_string()),
            b'u' => (String::new(), int.to_unsigned().to_string()),
            b'o' => (String::new(), format!("{}{:o}", if alternate { "0" } else { "" }, int.to_unsigned())),
            _ => (if alternate { "0x" } else { "" }.into(), format!("{:x}", int.to_unsigned())),
        };
        let digits = if int.is_zero() { "" } else { &digits };
        (prefix, format!("{digits:0>least$}", least = self.precision.unwrap_or(1)).into())
    }

    fn float(&self, value: f64) -> (String, Vec<u8>) {
        let (magnitude, precision) = (value.abs(), self.precision.unwrap_or(6));
        let scientific = |precision: usize| {
            let text = format!("{magnitude:.precision$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_string(), Some(exponent.parse::<i64>().unwrap_or(0)))
        };
        let fixed = |precision: usize| (format!("{magnitude:.precision$}"), None);
        let (mut digits, exponent) = match self.letter.to_ascii_lowercase() {
            _ if !value.is_finite() => {
                return (self.sign(value.is_sign_negative()), if value.is_nan() { "nan" } else { "inf" }.into());
            }
            b'f' => fixed(precision),
            b'e' => scientific(precision),
            _ => match scientific(precision.max(1) - 1) {
                (_, Some(exponent @ -4..)) if exponent < precision.max(1) as i64 => {
                    fixed((precision.max(1) as i64 - 1 - exponent) as usize)
                }
                other => other,
            },
        };
        match (self.has(b'#'), digits.contains('.')) {
            (true, false) => digits.push('.'),
            (false, true) if self.letter.eq_ignore_ascii_case(&b'g') => {
                digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len())
            }
            _ => {}
        }
        digits.extend(exponent.map(|exponent| format!("e{exponent:+03}")));
        (self.sign(value.is_sign_negative()), digits.into())
    }

    fn pad(&self, prefix: &[u8], body: &[u8]) -> Vec<u8> {
        let missing = self.width.saturating_sub(prefix.len() + body.len());
        let takes_zeros = match self.letter.to_ascii_lowercase() {
            b'f' | b'e' | b'g' => body.first().is_some_and(u8::is_ascii_digit),
            b'd' | b'i' | b'u' | b'x' | b'o' => self.precision.is_none(),
            _ => false,
        };
        let text = match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, body, &vec![b' '; missing]].concat(),
            (false, true) => [prefix, &vec![b'0'; missing], body].concat(),
            (false, false) => [&vec![b' '; missing], prefix, body].concat(),
        };
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }
}
