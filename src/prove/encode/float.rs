//! Operations on `half`, `float` and `double`, which go by their widths here.

use super::{bit, constant, extend, extract, is_negative, is_set};
use crate::ir::{BinOp, CastOp, Flags, Int, Intrinsic, Op};

/// A bit that picks the NaN of all arithmetic: the preferred one, or else all ones.
pub const OTHER_NAN: &str = "nan";

/// The bits of exponent and of precision in a float of this width.
fn format_of(width: u32) -> (u32, u32) {
    match width {
        16 => (5, 11),
        32 => (8, 24),
        _ => (11, 53),
    }
}

fn to_fp(width: u32) -> String {
    format!("(_ to_fp {} {})", format_of(width).0, format_of(width).1)
}

fn number(bits: &str, width: u32) -> String {
    format!("({} {bits})", to_fp(width))
}

/// The tests for what `nnan` and `ninf` rule out, if they are among `flags`.
pub fn breaks(flags: Flags, width: u32, bits: &str) -> impl Iterator<Item = String> {
    let tests = [(Flags::NNAN, "isNaN"), (Flags::NINF, "isInfinite")].into_iter();
    tests
        .filter(move |(flag, _)| flags.contains(*flag))
        .map(move |(_, test)| format!("(fp.{test} {})", number(bits, width)))
}

pub fn operation(op: Op, from: u32, to: u32, [a, b, c]: [&str; 3]) -> Option<String> {
    use Intrinsic::*;
    let (x, y) = (number(a, from), number(b, from));
    let sign = |bits: &str| extract(bits, from - 1, from);
    let with_sign = |bits: &str, sign: &str| format!("(concat {sign} {})", extract(bits, 0, from - 1));
    let nan = || {
        let preferred = constant(&Int::signed_max(to).and(&Int::ones(to).shl_by(format_of(to).1 - 2)));
        format!("(ite {} {} {preferred})", is_set(OTHER_NAN), constant(&Int::ones(to)))
    };
    let encoded = |number: String| format!("(let ((r {number})) (ite (fp.isNaN r) {} (fp.to_ieee_bv r)))", nan());
    let rounded = |mode: &str| encoded(format!("(fp.roundToIntegral {mode} {x})"));
    Some(match op {
        Op::Binary(BinOp::FAdd) => encoded(format!("(fp.add RNE {x} {y})")),
        Op::Binary(BinOp::FSub) => {
            encoded(format!("(fp.add RNE {x} {})", number(&with_sign(b, &format!("(bvnot {})", sign(b))), from)))
        }
        // The sign is worked out apart, so that operands which differ in no more share one circuit.
        Op::Binary(op @ (BinOp::FMul | BinOp::FDiv)) => {
            let [x, y] = [a, b].map(|bits| number(&with_sign(bits, "#b0"), from));
            let signed = with_sign("(fp.to_ieee_bv r)", &format!("(bvxor {} {})", sign(a), sign(b)));
            format!("(let ((r (fp.{} RNE {x} {y}))) (ite (fp.isNaN r) {} {signed}))", &op.name()[1..], nan())
        }
        Op::Cast(CastOp::FpExt | CastOp::FpTrunc) => encoded(format!("({} RNE {x})", to_fp(to))),
        Op::Cast(cast @ (CastOp::UiToFp | CastOp::SiToFp)) => {
            encoded(format!("({} RNE {})", to_fp(to), extend(a, cast == CastOp::SiToFp, 2)))
        }
        Op::Cast(cast @ (CastOp::FpToUi | CastOp::FpToSi)) => {
            let (integer, fits) = to_integer(cast, from, to, a);
            format!("(ite {fits} {integer} (_ bv0 {to}))")
        }
        Op::FNeg => with_sign(a, &format!("(bvnot {})", sign(a))),
        Op::Intrinsic(FAbs) => with_sign(a, "#b0"),
        Op::Intrinsic(CopySign) => with_sign(a, &sign(b)),
        Op::Intrinsic(Sqrt) => encoded(format!("(fp.sqrt RNE {x})")),
        Op::Intrinsic(Fma) => encoded(format!("(fp.fma RNE {x} {y} {})", number(c, from))),
        Op::Intrinsic(Floor) => rounded("RTN"),
        Op::Intrinsic(Ceil) => rounded("RTP"),
        Op::Intrinsic(FTrunc) => rounded("RTZ"),
        Op::Intrinsic(Round) => rounded("RNA"),
        Op::Intrinsic(RoundEven | Rint | NearbyInt) => rounded("RNE"),
        Op::Intrinsic(op @ (MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)) => {
            let (if_less, otherwise) = if matches!(op, MinNum | Minimum | MinimumNum) { (a, b) } else { (b, a) };
            let is_less = format!("(or (fp.lt {x} {y}) (and (fp.eq {x} {y}) {}))", is_negative(a, from));
            let chosen =
                format!("(ite (fp.isNaN {x}) {b} (ite (fp.isNaN {y}) {a} (ite {is_less} {if_less} {otherwise})))");
            let how_many = if matches!(op, Minimum | Maximum) { "or" } else { "and" };
            format!("(ite ({how_many} (fp.isNaN {x}) (fp.isNaN {y})) {} {chosen})", nan())
        }
        Op::FCmp(pred) => {
            let [equal, greater, less] = ["eq", "gt", "lt"].map(|name| format!("(fp.{name} {x} {y})"));
            let relations = [equal, greater, less, format!("(fp.isNaN {x}) (fp.isNaN {y})")].into_iter().enumerate();
            let chosen: Vec<_> = relations.filter(|(at, _)| pred as u8 >> at & 1 == 1).map(|(_, test)| test).collect();
            bit(&format!("(or false {})", chosen.join(" ")))
        }
        _ => return None,
    })
}

/// The integer part of a float, and whether that fits into `to` bits.
pub fn to_integer(cast: CastOp, from: u32, to: u32, a: &str) -> (String, String) {
    let (exponent_bits, precision) = format_of(from);
    let (wide, bias) = (to + precision + exponent_bits, (1u64 << (exponent_bits - 1)) - 1);
    let word = |value: u64| constant(&Int::new(wide, value));
    let exponent = extend(&extract(a, precision - 1, from - 1), false, wide - exponent_bits);
    let significand = extend(&format!("(concat #b1 {})", extract(a, 0, precision - 1)), false, wide - precision);
    // Below the bias the amount wraps, and the shift leaves zero.
    let shifted = format!("(bvshl {significand} (bvsub {exponent} {}))", word(bias));
    let magnitude = format!("(bvlshr {shifted} {})", word(u64::from(precision) - 1));
    let exact = format!("(ite {} (bvneg {magnitude}) {magnitude})", is_negative(a, from));
    let integer = extract(&exact, 0, to);
    let is_small = format!("(bvult {exponent} {})", word((bias + u64::from(to)).min(2 * bias + 1)));
    let fits = format!("(and {is_small} (= {exact} {}))", extend(&integer, cast == CastOp::FpToSi, wide - to));
    (integer, fits)
}

/// Whether a float is in one of `classes`, as `nofpclass` numbers them.
pub fn is_in_classes(classes: u16, width: u32, bits: &str) -> String {
    let (x, negative) = (number(bits, width), is_negative(bits, width));
    let quiet = is_set(&extract(bits, format_of(width).1 - 2, format_of(width).1 - 1));
    let nans = [format!("(not {quiet})"), quiet].map(|test| format!("(and (fp.isNaN {x}) {test})"));
    let magnitudes = ["isInfinite", "isNormal", "isSubnormal", "isZero"];
    let negatives = magnitudes.iter().map(|test| format!("(and (fp.{test} {x}) {negative})"));
    let positives = magnitudes.iter().rev().map(|test| format!("(and (fp.{test} {x}) (not {negative}))"));
    let tests = nans.into_iter().chain(negatives).chain(positives).enumerate();
    let chosen: Vec<_> = tests.filter(|(at, _)| classes >> at & 1 == 1).map(|(_, test)| test).collect();
    format!("(or false {})", chosen.join(" "))
}
