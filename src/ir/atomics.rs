//! What an atomic instruction orders.

use super::{Detail, Function, Inst, Op, Piece, Verbatim};

bitflags::bitflags! {
    /// How an instruction lets threads see each other's plain accesses.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Synchronization: u8 {
        /// What other threads wrote may show after it.
        const ACQUIRE = 1;
        /// Other threads may read, write or free what was accessed before it.
        const RELEASE = 2;
    }
}

impl Function {
    /// For a load, store, `fence`, `atomicrmw` or `cmpxchg`. A volatile or a relaxed one orders
    /// nothing but its own kind.
    pub fn synchronization(&self, inst: Inst) -> Synchronization {
        let of_word = |word: &str| match word {
            "acquire" => Synchronization::ACQUIRE,
            "release" => Synchronization::RELEASE,
            "acq_rel" | "seq_cst" => Synchronization::all(),
            _ => Synchronization::empty(),
        };
        let of_text = |text: &str| text.split([' ', ',']).map(of_word).collect::<Synchronization>();
        match (self[inst].op, &self[inst].detail) {
            (op, Detail::Access(access)) => {
                let possible = if op == Op::Load { Synchronization::ACQUIRE } else { Synchronization::RELEASE };
                access.atomic.map_or(Synchronization::empty(), |it| of_text(self.ctx.symbols.get(it)) & possible)
            }
            // The ordering comes after the last operand.
            (Op::Verbatim(Verbatim::Fence | Verbatim::AtomicRmw | Verbatim::CmpXchg), Detail::Template(template))
                if let Some(Piece::Text(text)) = template.0.last() =>
            {
                of_text(text)
            }
            _ => Synchronization::all(),
        }
    }

    /// Whether a load or store is atomic only in that it is not torn.
    pub fn is_unordered(&self, inst: Inst) -> bool {
        self[inst].access().is_some_and(|access| {
            let ordering = access.atomic.map(|symbol| self.ctx.symbols.get(symbol));
            !access.volatile && !access.barred && ordering.is_some_and(|ordering| ordering.ends_with("unordered"))
        })
    }
}
