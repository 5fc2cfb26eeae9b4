//! Operators, their predicates and their flags, each with its spelling.

use serde::{Deserialize, Serialize};

/// Defines an enum whose variants each have one spelling in LLVM's text.
macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $text:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($variant),* }

        impl $name {
            #[allow(dead_code, reason = "not every such enum is searched")]
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($text => Some(Self::$variant),)* _ => None }
            }
        }
    };
}
pub(super) use spelled;

spelled!(BinOp {
    Add = "add", Sub = "sub", Mul = "mul", UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
    Shl = "shl", LShr = "lshr", AShr = "ashr", And = "and", Or = "or", Xor = "xor",
    FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
});

spelled!(CastOp {
    Trunc = "trunc", ZExt = "zext", SExt = "sext", FpTrunc = "fptrunc", FpExt = "fpext",
    FpToUi = "fptoui", FpToSi = "fptosi", UiToFp = "uitofp", SiToFp = "sitofp",
    PtrToInt = "ptrtoint", PtrToAddr = "ptrtoaddr", IntToPtr = "inttoptr", Bitcast = "bitcast",
    AddrSpaceCast = "addrspacecast",
});

spelled!(IntPred {
    Eq = "eq", Ne = "ne", Ult = "ult", Ule = "ule", Ugt = "ugt", Uge = "uge",
    Slt = "slt", Sle = "sle", Sgt = "sgt", Sge = "sge",
});

spelled!(
    /// In LLVM's order, where the bits of the number mean equal, greater, less and unordered.
    FloatPred {
        False = "false", Oeq = "oeq", Ogt = "ogt", Oge = "oge", Olt = "olt", Ole = "ole", One = "one", Ord = "ord",
        Uno = "uno", Ueq = "ueq", Ugt = "ugt", Uge = "uge", Ult = "ult", Ule = "ule", Une = "une", True = "true",
    }
);

spelled!(
    /// The intrinsics that are plain functions of their operands, named without `llvm.` and types.
    ///
    /// The last argument of `abs`, `ctlz` and `cttz` is no operand but [`Flags::EDGE_POISON`].
    Intrinsic {
        SMin = "smin", SMax = "smax", UMin = "umin", UMax = "umax", Abs = "abs",
        Ctpop = "ctpop", Ctlz = "ctlz", Cttz = "cttz", Bswap = "bswap", BitReverse = "bitreverse",
        Fshl = "fshl", Fshr = "fshr",
        SAddSat = "sadd.sat", UAddSat = "uadd.sat", SSubSat = "ssub.sat", USubSat = "usub.sat",
        SAddOverflow = "sadd.with.overflow", UAddOverflow = "uadd.with.overflow",
        SSubOverflow = "ssub.with.overflow", USubOverflow = "usub.with.overflow",
        SMulOverflow = "smul.with.overflow", UMulOverflow = "umul.with.overflow",
        FAbs = "fabs", CopySign = "copysign", Sqrt = "sqrt", Fma = "fma",
        MinNum = "minnum", MaxNum = "maxnum", Minimum = "minimum", Maximum = "maximum",
        MinimumNum = "minimumnum", MaximumNum = "maximumnum",
        Floor = "floor", Ceil = "ceil", FTrunc = "trunc", Round = "round", RoundEven = "roundeven",
        Rint = "rint", NearbyInt = "nearbyint",
        UCmp = "ucmp", SCmp = "scmp",
    }
);

spelled!(
    /// The instructions that are kept as a [`Template`](super::Template) of their text.
    Verbatim {
        Fence = "fence", CmpXchg = "cmpxchg", AtomicRmw = "atomicrmw", VaArg = "va_arg",
        LandingPad = "landingpad", CatchPad = "catchpad", CleanupPad = "cleanuppad",
        CatchSwitch = "catchswitch", CatchRet = "catchret", CleanupRet = "cleanupret",
        UnstableCast = "cast of an unstable pointer", Unknown = "unknown",
    }
);

/// What a value is. Operands come in the order of the text, unless said here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Op {
    Arg,
    Const,
    Binary(BinOp),
    Cast(CastOp),
    ICmp(IntPred),
    FCmp(FloatPred),
    FNeg,
    Select,
    Gep,
    ExtractValue,
    InsertValue,
    ExtractElement,
    InsertElement,
    ShuffleVector,
    /// A plain `call` of an [`Intrinsic`]. The callee is no operand.
    Intrinsic(Intrinsic),
    Freeze,
    /// One operand and one block for each incoming edge.
    Phi,
    /// Operands: the count, if one is written.
    Alloca,
    Load,
    /// Operands: value, address.
    Store,
    /// Operands: arguments, those of the bundles, callee.
    Call,
    /// A debug record, or a call of `llvm.dbg.*`. Its operands do not count as uses.
    Debug,
    Verbatim(Verbatim),
    Ret,
    /// `br label`
    Jump,
    /// `br i1`. Blocks: then, else.
    Branch,
    /// Operands: the value, then the cases. Blocks: the default, then the cases.
    Switch,
    IndirectBr,
    /// Operands as for `Call`. Blocks: normal, unwind.
    Invoke,
    /// Operands as for `Call`. Blocks: fall-through, then the indirect ones.
    CallBr,
    Resume,
    Unreachable,
}

impl BinOp {
    pub fn is_division(self) -> bool {
        matches!(self, BinOp::UDiv | BinOp::SDiv | BinOp::URem | BinOp::SRem)
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinOp::Shl | BinOp::LShr | BinOp::AShr)
    }

    pub fn is_float(self) -> bool {
        self >= BinOp::FAdd
    }
}

impl IntPred {
    /// The predicate that gives the same answer for exchanged operands.
    pub fn swapped(self) -> IntPred {
        use IntPred::*;
        [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle][self as usize]
    }

    /// The predicate that gives the opposite answer.
    pub fn negated(self) -> IntPred {
        use IntPred::*;
        [Ne, Eq, Uge, Ugt, Ule, Ult, Sge, Sgt, Sle, Slt][self as usize]
    }

    /// The order that also admits equal operands.
    pub fn or_equal(self) -> IntPred {
        use IntPred::*;
        [Eq, Ne, Ule, Ule, Uge, Uge, Sle, Sle, Sge, Sge][self as usize]
    }

    pub fn is_signed(self) -> bool {
        self >= IntPred::Slt
    }

    pub fn is_equality(self) -> bool {
        self <= IntPred::Ne
    }
}

impl FloatPred {
    pub fn swapped(self) -> FloatPred {
        let bits = self as usize;
        FloatPred::ALL[bits & 0b1001 | (bits & 0b0010) << 1 | (bits & 0b0100) >> 1]
    }

    pub fn negated(self) -> FloatPred {
        FloatPred::ALL[self as usize ^ 0b1111]
    }
}

impl Intrinsic {
    /// For `*.with.overflow`: the operation in field 0, and whether the overflow is signed.
    pub fn checked_op(self) -> Option<(BinOp, bool)> {
        match self {
            Intrinsic::SAddOverflow => Some((BinOp::Add, true)),
            Intrinsic::UAddOverflow => Some((BinOp::Add, false)),
            Intrinsic::SSubOverflow => Some((BinOp::Sub, true)),
            Intrinsic::USubOverflow => Some((BinOp::Sub, false)),
            Intrinsic::SMulOverflow => Some((BinOp::Mul, true)),
            Intrinsic::UMulOverflow => Some((BinOp::Mul, false)),
            _ => None,
        }
    }

    /// Whether its operands and its result are floats.
    pub fn is_float(self) -> bool {
        (Intrinsic::FAbs..=Intrinsic::NearbyInt).contains(&self)
    }

    /// Whether it gives -1, 0 or 1, in a type of its own.
    pub fn is_three_way_compare(self) -> bool {
        matches!(self, Intrinsic::UCmp | Intrinsic::SCmp)
    }

    pub fn has_edge_poison_argument(self) -> bool {
        matches!(self, Intrinsic::Abs | Intrinsic::Ctlz | Intrinsic::Cttz)
    }
}

impl Op {
    /// The opcode as LLVM writes it.
    pub fn name(self) -> &'static str {
        match self {
            Op::Arg => "argument",
            Op::Const => "constant",
            Op::Binary(op) => op.name(),
            Op::Cast(op) => op.name(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::FNeg => "fneg",
            Op::Select => "select",
            Op::Gep => "getelementptr",
            Op::ExtractValue => "extractvalue",
            Op::InsertValue => "insertvalue",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::Intrinsic(_) | Op::Call => "call",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::Alloca => "alloca",
            Op::Load => "load",
            Op::Store => "store",
            Op::Debug => "debug record",
            Op::Verbatim(op) => op.name(),
            Op::Ret => "ret",
            Op::Jump | Op::Branch => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke => "invoke",
            Op::CallBr => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
        }
    }

    /// The opcode with any predicate, or an intrinsic's short name: `add`, `icmp slt`, `smax`.
    pub fn spelling(self) -> String {
        match self {
            Op::ICmp(pred) => format!("icmp {}", pred.name()),
            Op::FCmp(pred) => format!("fcmp {}", pred.name()),
            Op::Intrinsic(intrinsic) => intrinsic.name().into(),
            op => op.name().into(),
        }
    }

    /// The operator with this opcode, unless a predicate, a callee or its operands decide.
    pub fn from_name(name: &str) -> Option<Op> {
        Some(match name {
            "load" => Op::Load,
            "getelementptr" => Op::Gep,
            "store" => Op::Store,
            "phi" => Op::Phi,
            "select" => Op::Select,
            "alloca" => Op::Alloca,
            "ret" => Op::Ret,
            "switch" => Op::Switch,
            "fneg" => Op::FNeg,
            "freeze" => Op::Freeze,
            "extractvalue" => Op::ExtractValue,
            "insertvalue" => Op::InsertValue,
            "extractelement" => Op::ExtractElement,
            "insertelement" => Op::InsertElement,
            "shufflevector" => Op::ShuffleVector,
            "indirectbr" => Op::IndirectBr,
            "resume" => Op::Resume,
            "unreachable" => Op::Unreachable,
            _ => (BinOp::from_name(name).map(Op::Binary))
                .or_else(|| CastOp::from_name(name).map(Op::Cast))
                .or_else(|| Verbatim::from_name(name).map(Op::Verbatim))?,
        })
    }

    /// Whether the result depends on the operands alone. Divisions are, though they may trap.
    pub fn is_pure(self) -> bool {
        Op::Const < self && self < Op::Freeze
    }

    pub fn is_terminator(self) -> bool {
        use Verbatim::*;
        self >= Op::Ret || matches!(self, Op::Verbatim(CatchSwitch | CatchRet | CleanupRet))
    }

    /// One of the `*.with.overflow` intrinsics.
    pub fn is_overflow_test(self) -> bool {
        matches!(self, Op::Intrinsic(intrinsic) if intrinsic.checked_op().is_some())
    }

    pub fn is_call(self) -> bool {
        matches!(self, Op::Call | Op::Invoke | Op::CallBr)
    }

    /// Whether it must come first after its block's phis, where only unwinding may enter.
    pub fn is_pad(self) -> bool {
        use Verbatim::*;
        matches!(self, Op::Verbatim(LandingPad | CatchPad | CleanupPad | CatchSwitch))
    }

    /// The operator that gives the same result with the first two operands exchanged.
    pub fn commuted(self) -> Option<Op> {
        use {BinOp::*, Intrinsic::*};
        match self {
            Op::Binary(Add | Mul | And | Or | Xor | FAdd | FMul)
            | Op::Intrinsic(SMin | SMax | UMin | UMax | SAddSat | UAddSat)
            | Op::Intrinsic(MinNum | MaxNum | Minimum | Maximum | MinimumNum | MaximumNum)
            | Op::Intrinsic(SAddOverflow | UAddOverflow | SMulOverflow | UMulOverflow) => Some(self),
            Op::ICmp(pred) => Some(Op::ICmp(pred.swapped())),
            Op::FCmp(pred) => Some(Op::FCmp(pred.swapped())),
            _ => None,
        }
    }

    /// Whether, without any flag, some concrete operands give poison.
    pub fn has_undefined_cases(self) -> bool {
        match self {
            Op::Binary(op) => op.is_shift(),
            Op::Cast(op) => matches!(op, CastOp::FpToUi | CastOp::FpToSi | CastOp::AddrSpaceCast),
            Op::ExtractElement | Op::InsertElement | Op::ShuffleVector => true,
            _ => false,
        }
    }

    /// Whether poison in this operand is poison in the result, lane by lane for vectors.
    pub fn passes_poison(self, operand: usize) -> bool {
        match self {
            Op::Select => operand == 0,
            Op::Binary(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg | Op::Gep | Op::Intrinsic(_) => true,
            _ => false,
        }
    }
}

bitflags::bitflags! {
    /// Promises that make an instruction poison when broken, and the fast-math licences. Any of
    /// them may be dropped. `INBOUNDS` never comes without `NUSW`, so that `&` merges two sets.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const INBOUNDS = 1 << 6;
        const NUSW = 1 << 7;
        /// `abs` of the least value, and `ctlz` or `cttz` of zero, is poison.
        const EDGE_POISON = 1 << 8;
        const REASSOC = 1 << 9;
        const NNAN = 1 << 10;
        const NINF = 1 << 11;
        const NSZ = 1 << 12;
        const ARCP = 1 << 13;
        const CONTRACT = 1 << 14;
        const AFN = 1 << 15;
        const FAST = 0b111_1111 << 9;
    }
}

impl Flags {
    /// In the order in which LLVM prints them. A spelling comes before those that it implies.
    pub const SPELLINGS: &[(&str, Flags)] = &[
        ("inbounds", Flags::INBOUNDS.union(Flags::NUSW)),
        ("nusw", Flags::NUSW),
        ("nuw", Flags::NUW),
        ("nsw", Flags::NSW),
        ("exact", Flags::EXACT),
        ("disjoint", Flags::DISJOINT),
        ("nneg", Flags::NNEG),
        ("samesign", Flags::SAMESIGN),
        ("fast", Flags::FAST),
        ("reassoc", Flags::REASSOC),
        ("nnan", Flags::NNAN),
        ("ninf", Flags::NINF),
        ("nsz", Flags::NSZ),
        ("arcp", Flags::ARCP),
        ("contract", Flags::CONTRACT),
        ("afn", Flags::AFN),
    ];

    pub fn from_spelling(word: &str) -> Option<Flags> {
        Flags::SPELLINGS.iter().find(|spelling| spelling.0 == word).map(|spelling| spelling.1)
    }

    /// Those that `op` may carry.
    pub fn allowed_on(op: Op) -> Flags {
        use {BinOp::*, CastOp::*};
        match op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(Trunc) => Flags::NUW | Flags::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Flags::EXACT,
            Op::Binary(Or) => Flags::DISJOINT,
            Op::Cast(ZExt | UiToFp) => Flags::NNEG,
            Op::ICmp(_) => Flags::SAMESIGN,
            Op::Gep => Flags::INBOUNDS | Flags::NUSW | Flags::NUW,
            Op::Intrinsic(intrinsic) if intrinsic.has_edge_poison_argument() => Flags::EDGE_POISON,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem) | Op::Cast(FpTrunc | FpExt) => Flags::FAST,
            Op::FCmp(_) | Op::FNeg | Op::Select | Op::Phi | Op::Call | Op::Intrinsic(_) => Flags::FAST,
            _ => Flags::empty(),
        }
    }
}
