//! Small terms over integers: cut from a program, shown to a teacher, and spelled as a rule.

use std::fmt::Write;

use crate::ir::{BinOp, CastOp, Flags, Int, IntPred, Op, Type};
use crate::semantics::{self, Outcome};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Expr {
    /// A value from outside, by its number, and its width.
    Input(usize, u32),
    Constant(Int),
    /// Only in a rule: a constant that has become a variable, by its number, and what it was.
    Symbol(usize, Int),
    /// Only in a rule: the number of bits in the first width, as an integer of the second.
    WidthOf(u32, u32),
    Op {
        op: Op,
        flags: Flags,
        width: u32,
        operands: Vec<Expr>,
    },
}

impl Expr {
    pub fn new(op: Op, width: u32, operands: &[&Expr]) -> Expr {
        Expr::Op { op, flags: Flags::empty(), width, operands: operands.iter().map(|&it| it.clone()).collect() }
    }

    pub fn binary(&self, op: BinOp, other: &Expr) -> Expr {
        Expr::new(Op::Binary(op), self.width(), &[self, other])
    }

    pub fn compare(&self, pred: IntPred, other: &Expr) -> Expr {
        Expr::new(Op::ICmp(pred), 1, &[self, other])
    }

    pub fn cast(&self, cast: CastOp, width: u32) -> Expr {
        Expr::new(Op::Cast(cast), width, &[self])
    }

    /// The ways to bring it to another width.
    pub fn resized(&self, width: u32) -> Vec<Expr> {
        match self.width().cmp(&width) {
            std::cmp::Ordering::Less => vec![self.cast(CastOp::ZExt, width), self.cast(CastOp::SExt, width)],
            std::cmp::Ordering::Equal => vec![self.clone()],
            std::cmp::Ordering::Greater => vec![self.cast(CastOp::Trunc, width)],
        }
    }

    /// A constant of the same width.
    pub fn number(&self, value: i64) -> Expr {
        Expr::Constant(Int::signed(self.width(), value))
    }

    pub fn width(&self) -> u32 {
        match self {
            Expr::Constant(int) | Expr::Symbol(_, int) => int.width(),
            Expr::Input(_, width) | Expr::WidthOf(_, width) | Expr::Op { width, .. } => *width,
        }
    }

    pub fn operands(&self) -> &[Expr] {
        if let Expr::Op { operands, .. } = self { operands } else { &[] }
    }

    /// This term and all beneath it, parents first and each only once.
    pub fn parts(&self) -> Vec<&Expr> {
        let mut parts = vec![self];
        for part in self.operands().iter().flat_map(Expr::parts) {
            if !parts.contains(&part) {
                parts.push(part);
            }
        }
        parts
    }

    /// The number of instructions that it takes.
    pub fn size(&self) -> usize {
        self.parts().iter().filter(|part| !part.operands().is_empty()).count()
    }

    /// The widths of the inputs, by their numbers.
    pub fn inputs(&self) -> Vec<u32> {
        self.parts()
            .iter()
            .filter_map(|part| if let Expr::Input(_, width) = part { Some(*width) } else { None })
            .collect()
    }

    pub fn constants(&self) -> Vec<Int> {
        self.parts()
            .iter()
            .filter_map(|part| if let Expr::Constant(int) = part { Some(int.clone()) } else { None })
            .collect()
    }

    /// A copy in which `edit` has seen each term, operands first.
    pub fn map(&self, edit: &mut impl FnMut(Expr) -> Expr) -> Expr {
        let mut copy = self.clone();
        if let Expr::Op { operands, .. } = &mut copy {
            operands.iter_mut().for_each(|operand| *operand = operand.map(edit));
        }
        edit(copy)
    }

    /// Its operators alone, as in `ne-of-zext`.
    pub fn skeleton(&self) -> String {
        let name = |part: &&Expr| match part {
            Expr::Op { op, .. } => Some(crate::rules::spell_operator(*op, Flags::empty())),
            _ => None,
        };
        self.parts().iter().filter_map(name).collect::<Vec<_>>().join("-of-")
    }

    /// `None` if it is poison or undefined.
    pub fn value(&self, inputs: &[Int]) -> Option<Int> {
        match self {
            Expr::Input(index, _) => Some(inputs[*index].clone()),
            Expr::Constant(int) | Expr::Symbol(_, int) => Some(int.clone()),
            Expr::WidthOf(of, width) => Some(Int::new(*width, (*of).into())),
            Expr::Op { op, flags, width, operands } => {
                let values: smallvec::SmallVec<[_; 3]> = operands.iter().map(|operand| operand.value(inputs)).collect();
                match semantics::evaluate(*op, *flags, Type::Int(operands[0].width()), Type::Int(*width), &values)? {
                    Outcome::Bits(bits) => Some(bits),
                    _ => None,
                }
            }
        }
    }

    /// A function of LLVM's that returns it.
    pub fn define(&self, name: &str, text: &mut String) {
        let parts = self.parts();
        let value = |expr: &Expr| match expr {
            Expr::Input(index, _) => format!("%x{index}"),
            Expr::Op { .. } => format!("%t{}", parts.iter().take_while(|part| **part != expr).count()),
            constant => constant.value(&[]).expect("a constant has a value").to_signed().to_string(),
        };
        let typed = |expr: &Expr| format!("i{} {}", expr.width(), value(expr));
        let inputs: Vec<_> =
            self.inputs().iter().enumerate().map(|(at, width)| format!("i{width} noundef %x{at}")).collect();
        _ = writeln!(text, "define i{} @{name}({}) {{", self.width(), inputs.join(", "));
        let mut in_order = parts.clone();
        in_order.sort_by_cached_key(|part| part.size());
        for part in in_order {
            let Expr::Op { op, flags, width, operands } = part else { continue };
            let list = operands.iter().map(typed).collect::<Vec<_>>().join(", ");
            let flags_text = crate::rules::spell_flags(*flags - Flags::EDGE_POISON).join(" ");
            let instruction = match op {
                Op::Binary(op) => {
                    format!("{} {flags_text} {}, {}", op.name(), typed(&operands[0]), value(&operands[1]))
                }
                Op::ICmp(pred) => {
                    format!("icmp {flags_text} {} {}, {}", pred.name(), typed(&operands[0]), value(&operands[1]))
                }
                Op::Cast(cast) => format!("{} {flags_text} {list} to i{width}", cast.name()),
                Op::Intrinsic(intrinsic) => {
                    let edge = intrinsic.has_edge_poison_argument().then(|| format!(", i1 {}", !flags.is_empty()));
                    format!("call i{width} @llvm.{}.i{width}({list}{})", intrinsic.name(), edge.unwrap_or_default())
                }
                _ => format!("select {list}"),
            };
            _ = writeln!(text, "  {} = {instruction}", value(part));
        }
        _ = writeln!(text, "  ret {}\n}}", typed(self));
    }
}
