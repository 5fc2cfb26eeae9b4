//! A pair of terms and a guard, as the text of a rule.

use super::expr::Expr;
use crate::ir::{BinOp, Int, IntPred, Intrinsic, Op};
use crate::rules::{Kind, spell_operator};

/// What a rule says of its types. The most general comes first.
#[derive(Clone, Copy, PartialEq)]
pub enum Typing {
    Inferred,
    /// Each width of the example is a type variable.
    Variables,
    /// The same, but `i1` stays.
    VariablesAndBits,
    Exact,
}

pub const TYPINGS: [Typing; 4] = [Typing::Inferred, Typing::Variables, Typing::VariablesAndBits, Typing::Exact];

pub struct Speller<'a> {
    pub typing: Typing,
    /// Those of the example, narrowest first.
    pub widths: &'a [u32],
}

impl Speller<'_> {
    pub fn rule(&self, kind: Kind, name: &str, left: &Expr, right: &Expr, guard: &[&Expr]) -> String {
        let mut named = Vec::new();
        let [left_text, right_text] = [left, right].map(|side| self.term(side, &mut named));
        let mut conditions: Vec<String> = guard.iter().map(|condition| self.term(condition, &mut named)).collect();
        let is_unguarded =
            |part: &&Expr| matches!(part, Expr::Symbol(..)) && !guard.iter().any(|it| it.parts().contains(part));
        // With any value in its place the rule would be true as well, but its right side would not fold.
        let is_computed_with =
            |part: &&Expr| right.parts().iter().any(|it| it.inputs().is_empty() && it.operands().contains(part));
        let constants: Vec<_> = left
            .parts()
            .into_iter()
            .filter(is_unguarded)
            .filter(is_computed_with)
            .map(|it| self.term(it, &mut named))
            .collect();
        if !constants.is_empty() {
            conditions.push(format!("(constant {})", constants.join(" ")));
        }
        let when = match &conditions[..] {
            [] => String::new(),
            [only] => format!(" :when {only}"),
            _ => format!(" :when (and {})", conditions.join(" ")),
        };
        format!("({} {name} {left_text} {right_text}{when})", kind.name())
    }

    fn type_name(&self, width: u32) -> String {
        let position = self.widths.iter().position(|&it| it == width).and_then(|at| "nmwvu".get(at..=at));
        match (self.typing, position) {
            (Typing::Variables, Some(letter)) => letter.into(),
            (Typing::Inferred | Typing::VariablesAndBits, Some(letter)) if width > 1 => letter.into(),
            _ => format!("i{width}"),
        }
    }

    /// A type is written where a width is first met, and on each cast.
    fn term<'e>(&self, expr: &'e Expr, named: &mut Vec<&'e Expr>) -> String {
        let annotation =
            if self.typing == Typing::Inferred { String::new() } else { format!(":{}", self.type_name(expr.width())) };
        let mut variable = |letters: &str, index: usize| {
            let is_new = !named.contains(&expr);
            named.push(expr);
            let name = letters.get(index..=index).map_or_else(|| format!("{}{index}", &letters[..1]), String::from);
            format!("?{name}{}", if is_new { &annotation } else { "" })
        };
        match expr {
            Expr::Input(index, _) => variable("xyz", *index),
            Expr::Symbol(index, _) => variable("cde", *index),
            Expr::Constant(int) => literal(int),
            Expr::WidthOf(of, _) => format!("(width {})", self.type_name(*of)),
            Expr::Op { op, flags, operands, .. } => match (op, &operands[..]) {
                (Op::Binary(BinOp::Xor), [a, Expr::Constant(ones)]) if ones.is_ones() => {
                    format!("(not {})", self.term(a, named))
                }
                (
                    Op::ICmp(IntPred::Eq),
                    [count @ Expr::Op { op: Op::Intrinsic(Intrinsic::Ctpop), .. }, Expr::Constant(one)],
                ) if one.is_one() && expr.inputs().is_empty() => {
                    format!("(power-of-two {})", self.term(&count.operands()[0], named))
                }
                (Op::Cast(cast), [Expr::Constant(int)]) => {
                    format!("({} {}:{})", cast.name(), literal(int), self.type_name(int.width()))
                }
                _ => {
                    let head = spell_operator(*op, *flags);
                    let (word, flags) = head.split_at(head.find(' ').unwrap_or(head.len()));
                    let operands: Vec<_> = operands.iter().map(|operand| self.term(operand, named)).collect();
                    format!(
                        "({word}{}{flags} {})",
                        if let Op::Cast(_) = op { &annotation } else { "" },
                        operands.join(" ")
                    )
                }
            },
        }
    }
}

fn literal(int: &Int) -> String {
    match int.width() {
        1 => int.is_one().to_string(),
        width if *int == Int::signed_min(width) => "min-signed".into(),
        width if *int == Int::signed_max(width) => "max-signed".into(),
        _ => int.to_signed().to_string(),
    }
}
