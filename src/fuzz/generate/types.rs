//! The generator's types.

use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ty {
    Int(u32),
    /// Of 32 or 64 bits.
    Float(u32),
    /// A vector: its length, and the width of a lane.
    Ints(u32, u32),
    Floats(u32, u32),
    Ptr,
    /// A struct of two integers.
    Pair(u32, u32),
}

impl Ty {
    pub const BOOL: Ty = Ty::Int(1);

    /// Of a scalar, of a vector's lane, or of a pair's first field.
    pub fn width(self) -> u32 {
        match self {
            Ty::Int(width) | Ty::Float(width) | Ty::Ints(_, width) | Ty::Floats(_, width) | Ty::Pair(width, _) => width,
            Ty::Ptr => 64,
        }
    }

    /// `None` unless it is a vector.
    pub fn lanes(self) -> Option<u32> {
        match self {
            Ty::Ints(lanes, _) | Ty::Floats(lanes, _) => Some(lanes),
            _ => None,
        }
    }

    /// A scalar is its own lane.
    pub fn lane(self) -> Ty {
        match self {
            Ty::Ints(_, width) => Ty::Int(width),
            Ty::Floats(_, width) => Ty::Float(width),
            _ => self,
        }
    }

    /// A vector of this scalar, or with `None` the scalar itself.
    pub fn times(self, lanes: Option<u32>) -> Ty {
        match (self, lanes) {
            (Ty::Int(width), Some(lanes)) => Ty::Ints(lanes, width),
            (Ty::Float(width), Some(lanes)) => Ty::Floats(lanes, width),
            _ => self,
        }
    }

    /// The same shape with another lane.
    pub fn of(self, lane: Ty) -> Ty {
        lane.times(self.lanes())
    }

    pub fn is_float(self) -> bool {
        matches!(self.lane(), Ty::Float(_))
    }

    pub fn size(self) -> u64 {
        (self.width() * self.lanes().unwrap_or(1)).div_ceil(8).into()
    }

    /// As it stands in the name of an intrinsic.
    pub fn suffix(self) -> String {
        let vector = self.lanes().map(|lanes| format!("v{lanes}")).unwrap_or_default();
        format!("{vector}{}{}", if self.is_float() { 'f' } else { 'i' }, self.width())
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Int(width) => write!(out, "i{width}"),
            Ty::Float(32) => out.write_str("float"),
            Ty::Float(_) => out.write_str("double"),
            Ty::Ints(lanes, _) | Ty::Floats(lanes, _) => write!(out, "<{lanes} x {}>", self.lane()),
            Ty::Ptr => out.write_str("ptr"),
            Ty::Pair(first, second) => write!(out, "{{ i{first}, i{second} }}"),
        }
    }
}
