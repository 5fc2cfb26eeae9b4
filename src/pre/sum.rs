//! An address as a pointer plus a sum of scaled indices, so that `a[i + 1]` on one trip of a loop is
//! seen to be `a[i]` on the next, however each is written.
//!
//! It takes an extension apart where flags say that nothing wraps beneath it. So it is true only of
//! an address that is not poison, as that of an access which runs is not.

use smallvec::SmallVec;

use crate::analysis::alias::{Aliases, Root};
use crate::facts::linear::gep_offset;
use crate::ir::{BinOp, CastOp, Detail, Flags, Function, Int, Op, Value};

/// How many `getelementptr`s with variable indices are taken apart.
const MAX_LEVELS: usize = 3;
/// How many sums of two variables may lie on top of each other in one index.
const MAX_FORKS: u32 = 2;
/// How many extensions and operations with a constant may lie between two of those.
const MAX_STEPS: usize = 8;

/// How an index is brought to the width of an address.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Extension {
    None,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy)]
pub struct Term {
    pub index: Value,
    pub extension: Extension,
    pub scale: i64,
}

#[derive(Clone)]
pub struct Sum {
    pub root: Root,
    pub terms: SmallVec<[Term; 3]>,
    pub offset: i64,
    /// Whether it rests on a flag.
    pub leans: bool,
}

impl Sum {
    pub fn of(func: &Function, aliases: &Aliases, pointer: Value) -> Sum {
        let mut sum = Sum { root: Root::Value(pointer), terms: SmallVec::new(), offset: 0, leans: false };
        sum.start_from(func, aliases, pointer);
        sum
    }

    /// If a `select` picks the root or an index: its condition, and the sum for each arm.
    pub fn cases(&self, func: &Function, aliases: &Aliases) -> Option<(Value, [Sum; 2])> {
        let term = self.terms.iter().position(|term| func[term.index].op == Op::Select);
        let select = match (term, self.root) {
            (Some(term), _) => self.terms[term].index,
            (None, Root::Value(root)) => root,
            (None, Root::Global(_)) => return None,
        };
        let (Op::Select, &[condition, yes, no]) = (func[select].op, func.operands(select)) else { return None };
        let with = |arm: Value| {
            let mut sum = self.clone();
            match term.map(|term| sum.terms.remove(term)) {
                Some(term) => sum.add(func, Term { index: arm, ..term }, MAX_FORKS),
                None => sum.start_from(func, aliases, arm),
            }
            sum
        };
        Some((condition, [with(yes), with(no)]))
    }

    /// Puts `pointer` in the place of the root.
    fn start_from(&mut self, func: &Function, aliases: &Aliases, mut pointer: Value) {
        for level in 0..=MAX_LEVELS {
            let (root, offset) = aliases.anchor(pointer);
            (self.root, self.offset) = (root, self.offset.wrapping_add(offset));
            match root {
                Root::Value(gep) if level < MAX_LEVELS && self.add_indices(func, gep) => pointer = func.operand(gep, 0),
                _ => return,
            }
        }
    }

    /// Adds how far `gep` moves. Says whether it is a `getelementptr` for which that can be told.
    fn add_indices(&mut self, func: &Function, gep: Value) -> bool {
        let Detail::Gep(source) = func[gep].detail else { return false };
        let Some(width) = func.ctx.index_width(func[gep].ty).filter(|&width| width <= 64) else { return false };
        let (indices, mut terms) = (&func.operands(gep)[1..], SmallVec::<[Term; 2]>::new());
        let offset = gep_offset(&func.ctx, source, indices.iter().map(|&it| func.as_int(it)), |at, scale| {
            let is_narrow = func[indices[at]].ty.int_width() < Some(width);
            let extension = if is_narrow { Extension::Signed } else { Extension::None };
            terms.push(Term { index: indices[at], extension, scale });
        });
        let Some(offset) = offset else { return false };
        self.offset = self.offset.wrapping_add(offset);
        terms.into_iter().for_each(|term| self.add(func, term, MAX_FORKS));
        true
    }

    fn add(&mut self, func: &Function, mut term: Term, forks: u32) {
        for _ in 0..MAX_STEPS {
            let (data, Term { extension, scale, .. }) = (&func[term.index], term);
            let constant = |value| extension.read(func.as_int(value)?);
            if let Some(constant) = constant(term.index) {
                self.offset = self.offset.wrapping_add(constant.wrapping_mul(scale));
                return;
            }
            match (data.op, func.operands(term.index)) {
                (Op::Cast(cast), &[index]) if let Some(inner) = extension.after(cast, data.flags) => {
                    self.leans |= data.flags.contains(Flags::NNEG);
                    term = Term { index, extension: inner, scale };
                }
                (Op::Binary(op), &[a, b]) if extension.passes_through(op, data.flags) => {
                    let factor = match op {
                        BinOp::Mul => constant(b),
                        BinOp::Shl => constant(b).filter(|amount| (0..63).contains(amount)).map(|amount| 1 << amount),
                        _ => (forks > 0 || func.as_int(b).is_some()).then_some(1),
                    };
                    let Some(factor) = factor else { break };
                    self.leans |= extension != Extension::None || matches!(op, BinOp::Or | BinOp::Shl);
                    term = Term { index: a, extension, scale: scale.wrapping_mul(factor) };
                    if matches!(op, BinOp::Mul | BinOp::Shl) {
                        continue;
                    }
                    let other = Term {
                        index: b,
                        extension,
                        scale: if op == BinOp::Sub { scale.wrapping_neg() } else { scale },
                    };
                    self.add(func, other, forks.saturating_sub(1));
                    if func.as_int(b).is_none() {
                        return self.add(func, term, forks - 1);
                    }
                }
                _ => break,
            }
        }
        self.terms.push(term);
    }
}

impl Extension {
    /// The low 64 bits of `int`, once it is extended.
    fn read(self, int: &Int) -> Option<i64> {
        if self == Extension::Unsigned { int.to_u64().map(|it| it as i64) } else { int.to_i64() }
    }

    /// The one extension that does what `cast` and then this one do.
    fn after(self, cast: CastOp, flags: Flags) -> Option<Extension> {
        match cast {
            CastOp::SExt if self != Extension::Unsigned => Some(Extension::Signed),
            CastOp::ZExt if flags.contains(Flags::NNEG) => Some(Extension::Signed),
            CastOp::ZExt => Some(Extension::Unsigned),
            _ => None,
        }
    }

    /// Whether extending the result of `op` is as good as extending its operands.
    fn passes_through(self, op: BinOp, flags: Flags) -> bool {
        match op {
            BinOp::Or => flags.contains(Flags::DISJOINT),
            BinOp::Add | BinOp::Sub | BinOp::Mul | BinOp::Shl => match self {
                Extension::None => true,
                Extension::Signed => flags.contains(Flags::NSW),
                Extension::Unsigned => flags.contains(Flags::NUW),
            },
            _ => false,
        }
    }
}
