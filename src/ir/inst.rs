//! One value of a function: an argument, a constant, or an instruction and its result.

use cranelift_entity::{EntityList, entity_impl, packed_option::PackedOption};
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::uses::{OperandRange, UseLists};
use super::{Attachment, Attrs, Block, Flags, GlobalId, Md, MdKind, ModRef, Op, Role, Span, Type};

/// An argument, constant or instruction of one function. Equal constants are the same `Value`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

/// A value that is an instruction. As in LLVM, an instruction is its own result.
pub type Inst = Value;

/// The name of a value or block.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Name {
    /// Made by a pass. The writer numbers it.
    #[default]
    None,
    /// Its number in the input. The writer numbers it afresh.
    Number(u32),
    /// As written, with any quotes and without the `%`.
    Text(Span),
    /// A copy of what had this name. The writer adds a suffix that makes it unique.
    Like(Span),
}

impl Name {
    pub fn for_copy(self) -> Name {
        match self {
            Name::Text(span) | Name::Like(span) => Name::Like(span),
            Name::None | Name::Number(_) => Name::None,
        }
    }
}

/// Operands, blocks and position are reached through the [`Function`](super::Function), which
/// keeps use lists and predecessors in step with them.
#[derive(Clone, Debug)]
pub struct ValueData {
    pub op: Op,
    pub ty: Type,
    pub flags: Flags,
    pub detail: Detail,
    pub name: Name,
    pub metadata: SmallVec<[Attachment; 1]>,
    /// Where it starts in the source, in bytes.
    pub offset: u32,
    pub(super) operands: OperandRange,
    pub(super) uses: UseLists,
    pub(super) blocks: EntityList<Block>,
    pub(super) parent: PackedOption<Block>,
    pub(super) prev: PackedOption<Inst>,
    pub(super) next: PackedOption<Inst>,
}

/// What an operator needs besides its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Detail {
    None,
    /// The position of an argument, or of a constant in its function's pool.
    Index(u32),
    /// The source element type of a `getelementptr`.
    Gep(Type),
    /// The indices of an `extractvalue` or `insertvalue`.
    Path(Box<[u32]>),
    Access(Access),
    Alloca(Box<Alloca>),
    /// Also of an `Op::Intrinsic` from the input.
    Call(Box<Call>),
    Template(Box<Template>),
}

/// How a load or store touches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub align_log2: Option<u8>,
    pub volatile: bool,
    /// The symbol for the scope and ordering of an atomic access: `syncscope("x") acquire`.
    pub atomic: Option<u32>,
    /// Whether its metadata has [`Bars`](super::Bars). It is then treated as a volatile access is.
    pub barred: bool,
}

impl Access {
    pub fn is_simple(self) -> bool {
        !self.volatile && self.atomic.is_none() && !self.barred
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Alloca {
    pub ty: Type,
    pub align_log2: Option<u8>,
    /// `inalloca` and `swifterror`, as written.
    pub keywords: SmolStr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub tail: Tail,
    /// The calling convention, as written.
    pub convention: SmolStr,
    pub result_attrs: Attrs,
    /// The function type, if the text spells it out, as it must for a variadic callee.
    pub signature: Option<Type>,
    /// One for each argument.
    pub arg_attrs: Vec<Attrs>,
    pub attrs: Attrs,
    pub bundles: Vec<Bundle>,
    /// The declaration that an `Op::Intrinsic` called in the input.
    pub intrinsic: Option<GlobalId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tail {
    Unmarked,
    May,
    Must,
    Never,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    /// With its quotes.
    pub tag: SmolStr,
    pub operand_count: u32,
}

impl Bundle {
    /// What it may do to all memory, whatever the callee promises.
    pub fn access(&self) -> ModRef {
        match self.tag.trim_matches('"') {
            "ptrauth" | "kcfi" | "convergencectrl" => ModRef::empty(),
            "deopt" | "funclet" => ModRef::READ,
            _ => ModRef::all(),
        }
    }
}

/// What a load, store or call does besides what its operands say. The default is nothing more.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Identity {
    convention: SmolStr,
    signature: Option<Type>,
    /// Each [`Attrs::identity`], after the position of its list.
    attrs: SmallVec<[(u32, u32); 2]>,
    metadata: SmallVec<[Attachment; 1]>,
}

/// The text of an instruction after its `=` and before its metadata, with holes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Template(pub Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Piece {
    Text(SmolStr),
    /// The next operand, without its type.
    Operand,
    /// The next block, without `label`.
    Block,
}

impl ValueData {
    pub fn new(op: Op, ty: Type) -> Self {
        Self {
            op,
            ty,
            flags: Flags::empty(),
            detail: Detail::None,
            name: Name::None,
            metadata: SmallVec::new(),
            offset: 0,
            operands: OperandRange::default(),
            uses: UseLists::default(),
            blocks: EntityList::new(),
            parent: None.into(),
            prev: None.into(),
            next: None.into(),
        }
    }

    /// A copy with no operands, uses or place, for [`Function::create`](super::Function::create).
    pub fn copy(&self) -> Self {
        Self {
            flags: self.flags,
            detail: self.detail.clone(),
            name: self.name.for_copy(),
            metadata: self.metadata.clone(),
            offset: self.offset,
            ..Self::new(self.op, self.ty)
        }
    }

    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    pub fn is_inst(&self) -> bool {
        self.op > Op::Const
    }

    pub fn call(&self) -> Option<&Call> {
        match &self.detail {
            Detail::Call(call) => Some(call),
            _ => None,
        }
    }

    pub fn access(&self) -> Option<Access> {
        match self.detail {
            Detail::Access(access) => Some(access),
            _ => None,
        }
    }

    /// Whether this is a load or store that is neither volatile nor atomic.
    pub fn is_simple_access(&self) -> bool {
        self.access().is_some_and(Access::is_simple)
    }

    /// Whether no metadata makes it poison. A load is then poison only if the memory is.
    pub fn is_bare(&self) -> bool {
        !self.metadata.iter().any(|attached| attached.kind.may_poison())
    }

    pub fn identity(&self) -> Identity {
        let mut identity = Identity::default();
        if let (Op::Call, Some(call)) = (self.op, self.call()) {
            let lists = [&call.attrs, &call.result_attrs].into_iter().chain(&call.arg_attrs);
            identity.attrs = (0..).zip(lists).filter_map(|(position, list)| Some((position, list.identity?))).collect();
            (identity.convention, identity.signature) = (call.convention.clone(), call.signature);
        }
        if !self.op.is_pure() {
            identity.metadata.extend(self.metadata.iter().copied().filter(|it| it.kind.role() == Role::Identity));
        }
        identity
    }

    /// Keeps only the promises that `twin` makes too; with no twin, none that can poison it.
    pub fn keep_shared_promises(&mut self, twin: Option<&ValueData>) {
        self.flags &= twin.map_or(Flags::empty(), |twin| twin.flags);
        self.metadata.retain(|attached| match twin {
            Some(twin) => !attached.kind.role().is_promise() || twin.metadata.contains(attached),
            None => !attached.kind.may_poison(),
        });
        if let Detail::Call(call) = &mut self.detail {
            let other = twin.and_then(ValueData::call);
            call.result_attrs.keep_shared_promises(other.map(|other| &other.result_attrs));
            // The arguments of a commutative intrinsic may be in either order.
            let other = other.filter(|_| self.op.commuted().is_none());
            for (index, attrs) in call.arg_attrs.iter_mut().enumerate() {
                attrs.keep_shared_promises(other.and_then(|other| other.arg_attrs.get(index)));
            }
        }
    }

    /// Drops the metadata that held only on the paths on which it used to run.
    pub fn forget_path(&mut self) {
        self.metadata.retain(|attached| !attached.kind.role().is_promise());
    }

    /// Drops the metadata that ties it to one trip of a loop.
    pub fn forget_trip(&mut self) {
        self.metadata.retain(|attached| attached.kind.role() != Role::TripPromise);
    }

    pub fn attachment(&self, kind: MdKind) -> Option<Md> {
        self.metadata.iter().find(|attached| attached.kind == kind).map(|attached| attached.node)
    }

    pub fn set_attachment(&mut self, kind: MdKind, node: Option<Md>) {
        self.metadata.retain(|attached| attached.kind != kind);
        self.metadata.extend(node.map(|node| Attachment { kind, node }));
    }
}
