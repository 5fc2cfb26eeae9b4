//! The data layout: sizes, alignments and offsets, as the LangRef's "Data Layout" defines them.

use super::{Compound, Context, Type};

/// Alignments are ABI alignments in bytes. Each list is sorted by its first member.
#[derive(Clone, Debug)]
pub struct DataLayout {
    pub big_endian: bool,
    /// (width in bits, alignment)
    pub ints: Vec<(u32, u64)>,
    pub floats: Vec<(u32, u64)>,
    pub vectors: Vec<(u32, u64)>,
    pub aggregate_align: u64,
    /// (address space, its pointers); the first is address space 0.
    pub pointers: Vec<(u32, PointerLayout)>,
    /// The integer widths that the machine computes in.
    pub native_widths: Vec<u32>,
    /// The address spaces whose pointers may change their bits at any time, as under a moving collector.
    pub unstable_spaces: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
pub struct PointerLayout {
    pub bits: u32,
    pub align: u64,
    pub index_bits: u32,
}

impl Default for DataLayout {
    fn default() -> Self {
        Self {
            big_endian: false,
            ints: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 4)],
            floats: vec![(16, 2), (32, 4), (64, 8), (128, 16)],
            vectors: vec![(64, 8), (128, 16)],
            aggregate_align: 1,
            pointers: vec![(0, PointerLayout { bits: 64, align: 8, index_bits: 64 })],
            native_widths: Vec::new(),
            unstable_spaces: Vec::new(),
        }
    }
}

impl DataLayout {
    /// For a module that states no layout. `lli`, `llc` and clang then use their target's, in which
    /// wide integers are better aligned than by the LangRef's default.
    pub fn assumed() -> Self {
        Self { ints: vec![(1, 1), (8, 1), (16, 2), (32, 4), (64, 8), (128, 16)], ..Self::default() }
    }

    pub fn pointer(&self, space: u32) -> PointerLayout {
        self.pointers.iter().find(|entry| entry.0 == space).unwrap_or(&self.pointers[0]).1
    }
}

/// Where a type's values lie in memory.
#[derive(Clone, Debug)]
pub struct Shape {
    /// The distance between elements of an array, padding included.
    pub size: u64,
    pub align: u64,
    /// Of a struct's fields.
    pub offsets: Vec<u64>,
}

/// Each answer is `None` for a type without a fixed size.
impl Context {
    /// The number of bits in a scalar or a fixed vector.
    pub fn bits_of(&self, ty: Type) -> Option<u64> {
        match ty {
            Type::Int(width) => Some(width.into()),
            Type::Float(kind) => Some(kind.bits().into()),
            Type::Ptr(space) => Some(self.layout.pointer(space).bits.into()),
            _ => match self.types.compound(ty)? {
                &Compound::Vector { len, element, scalable: false } => Some(u64::from(len) * self.bits_of(element)?),
                _ => None,
            },
        }
    }

    /// The number of bytes that a load or store touches.
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        self.bits_of(ty).map(|bits| bits.div_ceil(8)).or_else(|| self.size_of(ty))
    }

    /// The distance between elements of an array.
    pub fn size_of(&self, ty: Type) -> Option<u64> {
        match self.bits_of(ty) {
            Some(bits) => Some(bits.div_ceil(8).next_multiple_of(self.align_of(ty)?)),
            None => Some(self.shape(ty)?.size),
        }
    }

    pub fn align_of(&self, ty: Type) -> Option<u64> {
        let Some(bits) = self.bits_of(ty) else { return Some(self.shape(ty)?.align) };
        let exact_or_natural = |table: &[(u32, u64)]| {
            let exact = table.iter().find(|entry| u64::from(entry.0) == bits);
            exact.map_or(bits.div_ceil(8).next_power_of_two(), |entry| entry.1)
        };
        Some(match ty {
            Type::Int(width) => {
                let ints = &self.layout.ints;
                ints.iter().find(|entry| entry.0 >= width).or(ints.last())?.1
            }
            Type::Ptr(space) => self.layout.pointer(space).align,
            Type::Float(_) => exact_or_natural(&self.layout.floats),
            _ => exact_or_natural(&self.layout.vectors),
        })
    }

    /// The offset of a struct's field, or of an element of an array or vector.
    pub fn offset_of(&self, ty: Type, index: u64) -> Option<u64> {
        match self.types.compound(ty)? {
            Compound::Struct { .. } => self.shape(ty)?.offsets.get(index as usize).copied(),
            _ => self.size_of(self.types.member(ty, index)?)?.checked_mul(index),
        }
    }

    /// The width in which offsets from a pointer of this type are computed.
    pub fn index_width(&self, pointer: Type) -> Option<u32> {
        match pointer {
            Type::Ptr(space) => Some(self.layout.pointer(space).index_bits),
            _ => None,
        }
    }

    /// Whether two casts of one such pointer to an integer may differ.
    pub fn is_unstable(&self, ty: Type) -> bool {
        let spaces = &self.layout.unstable_spaces;
        !spaces.is_empty() && matches!(self.types.scalar(ty), Type::Ptr(space) if spaces.contains(&space))
    }

    fn shape(&self, ty: Type) -> Option<&Shape> {
        self.types.shape(ty, |compound| match compound {
            &Compound::Array { len, element } => Some(Shape {
                size: self.size_of(element)?.checked_mul(len)?,
                align: self.align_of(element)?,
                offsets: Vec::new(),
            }),
            Compound::Struct { fields, packed, .. } => self.struct_shape(fields, *packed),
            _ => None,
        })
    }

    fn struct_shape(&self, fields: &[Type], packed: bool) -> Option<Shape> {
        let mut shape = Shape { size: 0, align: 1, offsets: Vec::with_capacity(fields.len()) };
        for &field in fields {
            let align = if packed { 1 } else { self.align_of(field)? };
            let offset = shape.size.checked_next_multiple_of(align)?;
            shape.offsets.push(offset);
            shape.size = offset.checked_add(self.size_of(field)?)?;
            shape.align = shape.align.max(align);
        }
        shape.size = shape.size.checked_next_multiple_of(shape.align)?;
        if !packed {
            shape.align = shape.align.max(self.layout.aggregate_align);
            shape.size = shape.size.checked_next_multiple_of(shape.align)?;
        }
        Some(shape)
    }
}
