//! Computes a load from the values that were written to its bytes.

use crate::analysis::contents::{Piece, Pieces, Source};
use crate::edit;
use crate::ir::{BinOp, CastOp, FloatKind, Function, Inst, Int, Op, Type, Value, ValueData};

/// A value for `load`, made before it, if that takes at most `limit` operations.
pub fn assemble(func: &mut Function, load: Inst, pieces: &Pieces, limit: usize) -> Option<Value> {
    let pieces = rejoined(func, &pieces.pieces);
    let mut builder = Builder { func, load, made: Vec::new() };
    let value = builder.whole(&pieces).filter(|_| builder.made.len() <= limit);
    if value.is_none() {
        builder.made.iter().rev().for_each(|&inst| builder.func.remove(inst));
    }
    value
}

/// Makes one piece of neighbours that were cut from neighbouring bytes of one integer.
fn rejoined(func: &Function, pieces: &[Piece]) -> Vec<Piece> {
    let mut traced: Vec<Piece> = pieces.iter().map(|&piece| before_cut(func, piece).unwrap_or(piece)).collect();
    traced.sort_unstable_by_key(|piece| piece.start);
    traced.dedup_by(|next, last| {
        let goes_on = matches!(last.source, Source::Value(_))
            && (next.source, next.start, next.offset) == (last.source, last.start + last.size, last.offset + last.size);
        last.size += if goes_on { next.size } else { 0 };
        goes_on
    });
    // A piece that joins no other is better taken from the value that is already cut.
    if traced.len() < pieces.len() { traced } else { pieces.to_vec() }
}

/// A piece of `trunc (lshr %x, 8 * n)` as a piece of `%x`.
fn before_cut(func: &Function, piece: Piece) -> Option<Piece> {
    let Source::Value(cut) = piece.source else { return None };
    let (Op::Cast(CastOp::Trunc), &[wide]) = (func[cut].op, func.operands(cut)) else { return None };
    let (whole, shift) = match (func[wide].op, func.operands(wide)) {
        (Op::Binary(BinOp::LShr | BinOp::AShr), &[whole, amount]) => (whole, func.as_int(amount)?.to_u64()?),
        _ => (wide, 0),
    };
    let bytes = |bits: u64| bits.is_multiple_of(8).then_some(bits / 8);
    let (all, own) = (bytes(func[whole].ty.int_width()?.into())?, bytes(func[cut].ty.int_width()?.into())?);
    let (below, above) = (bytes(shift)?, all.checked_sub(own)?.checked_sub(bytes(shift)?)?);
    let skipped = if func.ctx.layout.big_endian { above } else { below };
    Some(Piece { source: Source::Value(whole), offset: piece.offset + skipped, ..piece })
}

struct Builder<'a> {
    func: &'a mut Function,
    load: Inst,
    made: Vec<Inst>,
}

impl Builder<'_> {
    fn whole(&mut self, pieces: &[Piece]) -> Option<Value> {
        let (ctx, ty) = (self.func.ctx.clone(), self.func[self.load].ty);
        let size = ctx.store_size(ty)?;
        if let &[Piece { source: Source::Value(value), offset: 0, .. }] = pieces
            && self.plain_bits(self.func[value].ty).is_some_and(|bits| Some(bits) == self.plain_bits(ty))
        {
            return Some(self.cast(CastOp::Bitcast, value, ty));
        }
        let mut bits: Option<Value> = None;
        for piece in pieces.iter().filter(|piece| !matches!(piece.source, Source::Fresh(_))) {
            let (own, below) = (self.piece(piece)?, self.bytes_below(size, piece.start, piece.size));
            if self.func.as_int(own).is_some_and(Int::is_zero) {
                continue;
            }
            let own = self.cast(CastOp::ZExt, own, int_of(size));
            let own = self.shift(BinOp::Shl, own, below);
            bits = Some(bits.map_or(own, |bits| self.add(Op::Binary(BinOp::Or), int_of(size), &[bits, own])));
        }
        // A vector is left out, since one poisonous piece would spread to all its lanes.
        match ty {
            Type::Int(_) => Some(self.cast(CastOp::Trunc, bits?, ty)),
            Type::Float(_) if self.plain_bits(ty).is_some() => Some(self.cast(CastOp::Bitcast, bits?, ty)),
            Type::PTR if pieces.iter().all(|piece| !self.is_pointer(piece)) => {
                Some(self.cast(CastOp::IntToPtr, bits?, ty))
            }
            _ => None,
        }
    }

    /// As an integer of its own size.
    fn piece(&mut self, piece: &Piece) -> Option<Value> {
        let own = int_of(piece.size);
        match piece.source {
            Source::Value(value) => {
                let ty = self.func[value].ty;
                let size = self.func.ctx.store_size(ty)?;
                let cast =
                    if ty == Type::PTR { CastOp::PtrToInt } else { self.plain_bits(ty).map(|_| CastOp::Bitcast)? };
                // A lane that the load does not read may be poison.
                if self.func.ctx.types.is_vector(ty) && piece.size < size {
                    return None;
                }
                let (bits, below) =
                    (self.cast(cast, value, int_of(size)), self.bytes_below(size, piece.offset, piece.size));
                let bits = self.shift(BinOp::LShr, bits, below);
                Some(self.cast(CastOp::Trunc, bits, own))
            }
            Source::Repeated(byte) => {
                let width = 8 * piece.size as u32;
                let ones = self.func.int(Int::ones(width).udiv(&Int::new(width, 0xff)));
                let byte = self.cast(CastOp::ZExt, byte, own);
                Some(self.add(Op::Binary(BinOp::Mul), own, &[byte, ones]))
            }
            _ => None,
        }
    }

    /// A pointer that goes through an integer may lose its provenance.
    fn is_pointer(&self, piece: &Piece) -> bool {
        matches!(piece.source, Source::Value(value) if self.func[value].ty.is_ptr())
    }

    /// The width of a number, or a vector of them, that fills its bytes.
    fn plain_bits(&self, ty: Type) -> Option<u64> {
        let lane = self.func.ctx.types.scalar(ty);
        let is_plain = match lane {
            Type::Int(width) => width.is_multiple_of(8),
            Type::Float(kind) => kind != FloatKind::PpcFp128,
            _ => false,
        };
        self.func.ctx.bits_of(ty).filter(|_| is_plain)
    }

    /// How many less significant bytes a number of `whole` bytes has than the `size` at `offset`.
    fn bytes_below(&self, whole: u64, offset: u64, size: u64) -> u64 {
        if self.func.ctx.layout.big_endian { whole - offset - size } else { offset }
    }

    fn shift(&mut self, op: BinOp, value: Value, bytes: u64) -> Value {
        let ty = self.func[value].ty;
        let Some(width) = ty.int_width().filter(|_| bytes > 0) else { return value };
        let amount = self.func.int(Int::new(width, 8 * bytes));
        self.add(Op::Binary(op), ty, &[value, amount])
    }

    fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        if self.func[value].ty == ty { value } else { self.add(Op::Cast(op), ty, &[value]) }
    }

    fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = edit::insert(self.func, self.load, ValueData::new(op, ty), operands);
        let value = edit::fold_new(self.func, inst);
        self.made.extend((value == inst).then_some(inst));
        value
    }
}

fn int_of(bytes: u64) -> Type {
    Type::Int(8 * bytes as u32)
}
