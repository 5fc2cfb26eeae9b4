//! A module: function bodies, and the context that they share and no pass changes.

use std::sync::Arc;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Allocator, Attrs, Constant, DataLayout, Function, Interner, MdNode, Type, Types};

/// An LLVM module, as [`read`](crate::read) returns it.
#[derive(Clone, Debug)]
pub struct Module {
    pub(crate) ctx: Arc<Context>,
    /// The definitions, in the order of the text.
    pub(crate) functions: Vec<Function>,
}

/// A range of bytes in the module's source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }
}

#[derive(Debug, Default)]
pub struct Context {
    /// What messages call the source: usually its path.
    pub origin: String,
    pub source: String,
    pub layout: DataLayout,
    /// Empty if the module names no target.
    pub triple: String,
    pub types: Types,
    pub globals: PrimaryMap<GlobalId, Global>,
    pub global_ids: FxHashMap<SmolStr, GlobalId>,
    /// The numbered metadata tuples.
    pub nodes: FxHashMap<u32, MdNode>,
    pub inline_nodes: Interner<MdNode>,
    /// Short texts that instructions refer to by number.
    pub symbols: Interner<SmolStr>,
    /// Everything at the top level, in the order of the text.
    pub items: Vec<Item>,
    /// Of each function definition.
    pub headers: SecondaryMap<GlobalId, Header>,
    /// The first metadata number that the source leaves free.
    pub next_node: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Item {
    /// Anything that passes through.
    Text(Span),
    Definition(GlobalId),
}

/// The text of a function definition on both sides of its parameter list, up to its body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Header {
    pub before: Span,
    pub after: Span,
}

impl Context {
    pub fn text(&self, span: Span) -> &str {
        &self.source[span.start as usize..span.end as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "g");

#[derive(Debug)]
pub struct Global {
    /// As LLVM would print it, with any quotes and without the `@`.
    pub name: SmolStr,
    pub address_space: u32,
    /// Its address may be null: it is `extern_weak`, or an `!absolute_symbol`.
    pub may_be_null: bool,
    /// `unnamed_addr`: it may be merged with another that has the same contents.
    pub may_be_merged: bool,
    /// It is resolved within this executable or library.
    pub dso_local: bool,
    /// The linker or the loader may pick another definition, so the one here proves nothing.
    pub interposable: bool,
    pub kind: GlobalKind,
}

#[derive(Debug)]
pub enum GlobalKind {
    Variable(Variable),
    Function(Signature),
    /// An alias or an ifunc: it may be the address of anything.
    Alias(Option<Constant>),
}

#[derive(Debug)]
pub struct Variable {
    pub ty: Type,
    pub initializer: Option<Constant>,
    pub constant: bool,
    pub externally_initialized: bool,
    pub align: Option<u64>,
}

#[derive(Debug)]
pub struct Signature {
    /// The calling convention, as written.
    pub convention: SmolStr,
    pub result: Type,
    pub params: Vec<Type>,
    pub variadic: bool,
    pub result_attrs: Attrs,
    pub param_attrs: Vec<Attrs>,
    pub attrs: Attrs,
    pub builtin: Option<Builtin>,
    pub allocator: Option<Allocator>,
    /// Whether its body is elsewhere. Only then may its name be that of a library function.
    pub is_declaration: bool,
}

/// The callees, other than [`Intrinsic`](super::Intrinsic)s, whose meaning passes know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    Assume,
    Expect,
    LifetimeStart,
    LifetimeEnd,
    Memcpy,
    Memmove,
    Memset,
    NoAliasScopeDecl,
    /// `llvm.invariant.start` and `llvm.invariant.end`, which has three arguments.
    Invariant,
    /// `__cyg_profile_func_*`, `llvm.pseudoprobe` and `llvm.instrprof.*`.
    Hook,
    ReturnAddress,
    StackRestore,
    /// `llvm.launder.invariant.group`
    Launder,
    /// `llvm.experimental.deoptimize`
    Deoptimize,
    /// Any other `llvm.*`.
    OtherIntrinsic,
}

impl Builtin {
    pub fn from_name(name: &str) -> Option<Builtin> {
        let Some(name) = name.strip_prefix("llvm.") else {
            return matches!(name, "__cyg_profile_func_enter" | "__cyg_profile_func_exit").then_some(Builtin::Hook);
        };
        let mut words = name.split('.');
        Some(match (words.next()?, words.next(), words.next()) {
            ("assume", ..) => Builtin::Assume,
            ("expect", ..) => Builtin::Expect,
            ("lifetime", Some("start"), _) => Builtin::LifetimeStart,
            ("lifetime", Some("end"), _) => Builtin::LifetimeEnd,
            (_, Some("element"), _) => Builtin::OtherIntrinsic,
            ("memcpy", ..) => Builtin::Memcpy,
            ("memmove", ..) => Builtin::Memmove,
            ("memset", kind, _) if kind != Some("pattern") => Builtin::Memset,
            ("experimental", Some("noalias"), Some("scope")) => Builtin::NoAliasScopeDecl,
            ("experimental", Some("deoptimize"), _) => Builtin::Deoptimize,
            ("launder", Some("invariant"), _) => Builtin::Launder,
            ("invariant", Some("start" | "end"), _) => Builtin::Invariant,
            ("pseudoprobe" | "instrprof", ..) => Builtin::Hook,
            ("stackrestore", ..) => Builtin::StackRestore,
            ("returnaddress", ..) => Builtin::ReturnAddress,
            _ => Builtin::OtherIntrinsic,
        })
    }
}

impl Global {
    /// Whether its name is one that LLVM reserves, as for an intrinsic.
    pub fn is_intrinsic(&self) -> bool {
        self.name.starts_with("llvm.")
    }

    pub fn signature(&self) -> Option<&Signature> {
        match &self.kind {
            GlobalKind::Function(signature) => Some(signature),
            _ => None,
        }
    }

    pub fn variable(&self) -> Option<&Variable> {
        match &self.kind {
            GlobalKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether no other global can have been put at its address.
    pub fn has_own_address(&self) -> bool {
        !self.interposable && !self.may_be_merged && !self.may_be_null
    }

    /// What every load from this global sees, in every run.
    pub fn fixed_contents(&self) -> Option<(Type, &Constant)> {
        let variable = self.variable().filter(|it| it.constant && !it.externally_initialized)?;
        Some((variable.ty, variable.initializer.as_ref().filter(|_| !self.interposable)?))
    }
}
