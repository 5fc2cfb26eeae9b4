//! Mixtures of `and`, `or` and `xor`, by their truth tables.
//!
//! Each bit of such a term depends only on the same bit of its inputs. So the term is known by its
//! value in eight rows: those in which each of three inputs is all zeros or all ones. Constants may
//! be anything, since a row is a whole word. The table is then fitted to the shortest spellings.

use egg::Id;
use smallvec::SmallVec;

use super::{Graph, Head, Node, Reason};
use crate::ir::{BinOp, Int, Op, Type};

const MAX_INPUTS: usize = 3;
/// How many operations may lie on top of each other, beneath the first.
const MAX_DEPTH: u32 = 3;
const OPS: [BinOp; 3] = [BinOp::And, BinOp::Or, BinOp::Xor];

/// In row `r`, input `i` is all ones if bit `i` of `r` is set. Words are sign-extended.
type Table = [i64; 1 << MAX_INPUTS];

fn combine(op: BinOp, a: Table, b: Table) -> Table {
    std::array::from_fn(|row| match op {
        BinOp::And => a[row] & b[row],
        BinOp::Or => a[row] | b[row],
        _ => a[row] ^ b[row],
    })
}

/// A term as far as it has been read.
#[derive(Clone, Default)]
struct Reading {
    inputs: SmallVec<[Id; MAX_INPUTS]>,
    /// The inputs and the operations on them, each with its table and its number of operations.
    parts: SmallVec<[(Id, Table, usize); 8]>,
    constants: usize,
    /// Whether some part is read twice. If not, and with one constant at most, nothing cancels.
    repeats: bool,
}

/// How to get from some term to the one that is wanted.
#[derive(Clone, Copy)]
enum Fit {
    Same,
    With(BinOp, i64),
    MaskAndFlip(i64, i64),
}

impl Fit {
    /// `possible` has the bits of each row that known bits do not rule out.
    fn find(have: Table, wanted: Table, possible: Table) -> Option<Fit> {
        // The bits in which `have` is sometimes `from` while `wanted` is `to`.
        let seen = |from: i64, to: i64| {
            (0..have.len()).fold(0, |all, row| all | possible[row] & !(have[row] ^ from) & !(wanted[row] ^ to))
        };
        let (stays_clear, gets_set, gets_cleared, stays_set) = (seen(0, 0), seen(0, -1), seen(-1, 0), seen(-1, -1));
        if stays_clear & gets_set != 0 || stays_set & gets_cleared != 0 {
            return None;
        }
        let flipped = gets_set | gets_cleared;
        Some(match (gets_set, gets_cleared) {
            (0, 0) => Fit::Same,
            (0, _) => Fit::With(BinOp::And, !gets_cleared),
            (_, 0) => Fit::With(BinOp::Or, gets_set),
            _ if flipped & (stays_clear | stays_set) == 0 => Fit::With(BinOp::Xor, flipped),
            _ => {
                let (from_clear, from_set) = (gets_set, stays_set);
                Fit::MaskAndFlip(from_clear ^ from_set, from_clear)
            }
        })
    }

    fn cost(self) -> usize {
        match self {
            Fit::Same => 0,
            Fit::With(..) => 1,
            Fit::MaskAndFlip(..) => 2,
        }
    }
}

/// The term that a [`Fit`] starts from.
#[derive(Clone, Copy)]
enum Stem {
    Part(Id),
    Pair(BinOp, Id, Id),
    /// The second operand is complemented.
    PairWithNot(BinOp, Id, Id),
}

fn bitwise(node: &Node) -> Option<BinOp> {
    if let Head::Op(Op::Binary(op)) = node.head { OPS.contains(&op).then_some(op) } else { None }
}

impl Graph<'_> {
    pub(super) fn simplify_bits(&mut self, id: Id, node: &Node) {
        let read_to = |depth| {
            let mut reading = Reading::default();
            self.read_node(&mut reading, node, depth).map(|(table, size)| (reading, table, size))
        };
        let Some((reading, wanted, size)) = (1..=MAX_DEPTH).rev().find_map(read_to) else { return };
        if size < 2 || !reading.repeats && reading.constants < 2 {
            return;
        }
        let possible = self.possible_rows(&reading.inputs);
        let (ones, zeros) = (0..wanted.len()).fold((0, 0), |(ones, zeros), row| {
            (ones | wanted[row] & possible[row], zeros | !wanted[row] & possible[row])
        });
        if ones & zeros == 0 {
            let constant = self.word(node.ty, ones);
            self.union(constant, id, Reason::TruthTable);
            return;
        }
        // A part may well be at hand, but that is for the extractor to say. So the best spelling
        // from the inputs alone is added, and the best that takes the parts as given.
        let mut best: [Option<(usize, Stem, Fit)>; 2] = [None; 2];
        let mut consider = |stem, table, new: usize, old: usize| {
            let Some(fit) = Fit::find(table, wanted, possible) else { return };
            let new = new + fit.cost();
            for (best, cost, limit) in
                best.iter_mut().zip([(new + old, size), (new, 1)]).map(|(best, (cost, limit))| (best, cost, limit))
            {
                if cost < best.map_or(limit, |best| best.0) {
                    *best = Some((cost, stem, fit));
                }
            }
        };
        for (index, &(a, a_table, a_size)) in reading.parts.iter().enumerate() {
            consider(Stem::Part(a), a_table, 0, a_size);
            for &(b, b_table, b_size) in reading.parts[..index].iter().filter(|part| part.2 + a_size + 1 < size) {
                for op in OPS {
                    consider(Stem::Pair(op, a, b), combine(op, a_table, b_table), 1, a_size + b_size);
                }
                for op in [BinOp::And, BinOp::Or].into_iter().filter(|_| a_size + b_size + 2 < size) {
                    consider(
                        Stem::PairWithNot(op, a, b),
                        combine(op, a_table, b_table.map(|word| !word)),
                        2,
                        a_size + b_size,
                    );
                    consider(
                        Stem::PairWithNot(op, b, a),
                        combine(op, b_table, a_table.map(|word| !word)),
                        2,
                        a_size + b_size,
                    );
                }
            }
        }
        for (_, stem, fit) in best.into_iter().flatten() {
            let spelled = self.spell_fit(node.ty, stem, fit);
            self.union(spelled, id, Reason::TruthTable);
        }
    }

    /// The table of a node, and the number of its operations that had not been read before.
    fn read_node(&self, reading: &mut Reading, node: &Node, depth: u32) -> Option<(Table, usize)> {
        let (a, a_size) = self.read_class(reading, node.operands[0], depth)?;
        let (b, b_size) = self.read_class(reading, node.operands[1], depth)?;
        Some((combine(bitwise(node)?, a, b), a_size + b_size + 1))
    }

    fn read_class(&self, reading: &mut Reading, class: Id, depth: u32) -> Option<(Table, usize)> {
        let class = self.find(class);
        if let Some(word) = self.lane_int(class).and_then(Int::to_i64) {
            reading.constants += 1;
            return Some(([word; 1 << MAX_INPUTS], 0));
        }
        if let Some(part) = reading.parts.iter().find(|part| part.0 == class) {
            reading.repeats = true;
            return Some((part.1, 0));
        }
        // Only an operation on older classes: a newer one is a roundabout way to this class.
        let is_definition = |node: &&Node| {
            bitwise(node).is_some()
                && node.operands[..2].iter().all(|&it| self.find(it) < class || self.data(it).constant.is_some())
        };
        let (table, size) = match self.nodes(class).find(is_definition).filter(|_| depth > 0) {
            Some(node) => self.read_node(reading, node, depth - 1)?,
            None if reading.inputs.len() == MAX_INPUTS => return None,
            None => {
                let input = reading.inputs.len();
                reading.inputs.push(class);
                (std::array::from_fn(|row| -i64::from(row >> input & 1 == 1)), 0)
            }
        };
        reading.parts.push((class, table, size));
        Some((table, size))
    }

    /// For each row, the bits in which the inputs can be what the row says.
    fn possible_rows(&self, inputs: &[Id]) -> Table {
        let mut possible = [-1; 1 << MAX_INPUTS];
        for (input, &class) in inputs.iter().enumerate() {
            let facts = self.data(class).facts;
            let [ones, zeros] = [facts.known_ones(), facts.known_zeros()].map(|bits| bits.to_i64().unwrap_or(0));
            for (row, bits) in possible.iter_mut().enumerate() {
                *bits &= if row >> input & 1 == 1 { !zeros } else { !ones };
            }
        }
        possible
    }

    fn word(&mut self, ty: Type, word: i64) -> Id {
        self.splat(ty, Int::signed(self.width(ty), word))
    }

    fn spell_fit(&mut self, ty: Type, stem: Stem, fit: Fit) -> Id {
        let with = |graph: &mut Self, op, term, word| {
            let constant = graph.word(ty, word);
            graph.op(Op::Binary(op), ty, &[term, constant])
        };
        let stem = match stem {
            Stem::Part(part) => part,
            Stem::Pair(op, a, b) => self.op(Op::Binary(op), ty, &[a, b]),
            Stem::PairWithNot(op, a, b) => {
                let not = with(self, BinOp::Xor, b, -1);
                self.op(Op::Binary(op), ty, &[a, not])
            }
        };
        match fit {
            Fit::Same => stem,
            Fit::With(op, word) => with(self, op, stem, word),
            Fit::MaskAndFlip(mask, flip) => {
                let masked = with(self, BinOp::And, stem, mask);
                with(self, BinOp::Xor, masked, flip)
            }
        }
    }
}
