//! Types. Scalars are plain values; all others are interned in the module's [`Types`].

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use super::op::spelled;
use super::{Interner, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Void,
    Int(u32),
    Float(FloatKind),
    /// A pointer into an address space.
    Ptr(u32),
    Label,
    Metadata,
    Token,
    Compound(CompoundId),
}

impl Type {
    pub const BOOL: Type = Type::Int(1);
    pub const BYTE: Type = Type::Int(8);
    pub const PTR: Type = Type::Ptr(0);

    pub fn int_width(self) -> Option<u32> {
        match self {
            Type::Int(width) => Some(width),
            _ => None,
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Type::Int(_))
    }

    pub fn is_ptr(self) -> bool {
        matches!(self, Type::Ptr(_))
    }
}

spelled!(FloatKind {
    Half = "half", BFloat = "bfloat", Float = "float", Double = "double",
    X86Fp80 = "x86_fp80", Fp128 = "fp128", PpcFp128 = "ppc_fp128",
});

impl FloatKind {
    pub fn bits(self) -> u32 {
        match self {
            FloatKind::Half | FloatKind::BFloat => 16,
            FloatKind::Float => 32,
            FloatKind::Double => 64,
            FloatKind::X86Fp80 => 80,
            FloatKind::Fp128 | FloatKind::PpcFp128 => 128,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CompoundId(u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Compound {
    Array {
        len: u64,
        element: Type,
    },
    Vector {
        len: u32,
        element: Type,
        scalable: bool,
    },
    /// An identified struct has its `name` as written, `%` included.
    Struct {
        name: Option<SmolStr>,
        fields: Vec<Type>,
        packed: bool,
    },
    Function {
        result: Type,
        params: Vec<Type>,
        variadic: bool,
    },
    /// A type without a known size, as written: an opaque struct, `target(...)`, `x86_amx`.
    Opaque(SmolStr),
}

#[derive(Debug, Default)]
pub struct Types(Interner<Compound, OnceLock<Option<Shape>>>);

impl Types {
    pub fn intern(&self, compound: Compound) -> Type {
        Type::Compound(CompoundId(self.0.intern(compound)))
    }

    pub fn compound(&self, ty: Type) -> Option<&Compound> {
        match ty {
            Type::Compound(CompoundId(number)) => Some(self.0.get(number)),
            _ => None,
        }
    }

    /// A compound type's place in memory, worked out on first use.
    pub(super) fn shape(&self, ty: Type, work_out: impl FnOnce(&Compound) -> Option<Shape>) -> Option<&Shape> {
        let Type::Compound(CompoundId(number)) = ty else { return None };
        self.0.note(number).get_or_init(|| work_out(self.0.get(number))).as_ref()
    }

    /// The type of a struct's field, or of any element of an array or vector.
    pub fn member(&self, ty: Type, index: u64) -> Option<Type> {
        match self.compound(ty)? {
            Compound::Array { element, .. } | Compound::Vector { element, .. } => Some(*element),
            Compound::Struct { fields, .. } => fields.get(usize::try_from(index).ok()?).copied(),
            Compound::Function { .. } | Compound::Opaque(_) => None,
        }
    }

    /// Whether a pass may make a phi of this type. Some target types are like `token` in that their
    /// users must see the definition, and the text does not say which.
    pub fn allows_new_phis(&self, ty: Type) -> bool {
        ty != Type::Token && !matches!(self.compound(ty), Some(Compound::Opaque(_)))
    }

    pub fn is_vector(&self, ty: Type) -> bool {
        matches!(self.compound(ty), Some(Compound::Vector { .. }))
    }

    /// A vector's element type; any other type is its own.
    pub fn scalar(&self, ty: Type) -> Type {
        match self.compound(ty) {
            Some(Compound::Vector { element, .. }) => *element,
            _ => ty,
        }
    }
}
