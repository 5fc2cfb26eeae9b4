//! What each attribute, kind of metadata and module flag means to the passes.
//!
//! The rows follow the LangRef. A name without a row gets [`Meaning::WORST`]. Passes do not read
//! names: they ask [`Function::bars`](super::Function::bars), test an [`Attr`], or go by a [`Role`].

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::Attr;

bitflags::bitflags! {
    /// What may not be done to an instruction.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Bars: u8 {
        /// It neither gives way to an equal value, nor stands in for one.
        const MERGE = 1;
        /// It stays in its place.
        const MOVE = 1 << 1;
        /// It is not duplicated with its block.
        const COPY = 1 << 2;
        /// It runs on no path on which it did not.
        const SPECULATE = 1 << 3;
    }
}

/// What becomes of an attribute or an attachment when its instruction is merged or moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It stays with its instruction. It is a hint, or is true wherever that runs.
    Stays,
    /// A promise that makes the value poison if it is broken. Of two merged instructions, the
    /// survivor keeps it only if both have it.
    PoisonPromise,
    /// A promise that makes the run undefined if it is broken. It is merged in the same way, and
    /// holds only on the paths on which the instruction ran.
    Promise,
    /// Such a promise about one trip of a loop, which ends when the instruction leaves the trip.
    TripPromise,
    /// A part of what the instruction does. It is never dropped, and two that differ in it differ.
    Identity,
}

impl Role {
    pub fn is_promise(self) -> bool {
        matches!(self, Role::PoisonPromise | Role::Promise | Role::TripPromise)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    pub role: Role,
    /// For the instruction that has it, and for the calls of a function that has it.
    pub bars: Bars,
    /// What passes understand of an attribute.
    pub known: Attr,
}

const HARMLESS: Meaning = Meaning { role: Role::Stays, bars: Bars::empty(), known: Attr::empty() };
/// Understood by the one part of eggvn that its row names.
const READ: Meaning = HARMLESS;
const POISON_PROMISE: Meaning = Meaning { role: Role::PoisonPromise, ..HARMLESS };
const PROMISE: Meaning = Meaning { role: Role::Promise, ..HARMLESS };
const TRIP_PROMISE: Meaning = Meaning { role: Role::TripPromise, ..HARMLESS };
const IDENTITY: Meaning = Meaning { role: Role::Identity, ..HARMLESS };

const fn understood(known: Attr) -> Meaning {
    HARMLESS.known_as(known)
}

/// Each row names one or more attributes. A string attribute has its quotes.
const ATTRIBUTES: &[(&str, Meaning)] = &[
    // Promises about a parameter or a result.
    ("nonnull", POISON_PROMISE.known_as(Attr::NONNULL)),
    ("range", POISON_PROMISE.known_as(Attr::RANGE)),
    ("align", POISON_PROMISE.known_as(Attr::ALIGN)),
    ("nofpclass", POISON_PROMISE.known_as(Attr::NOFPCLASS)),
    ("noundef", PROMISE.known_as(Attr::NOUNDEF).barring(Bars::SPECULATE)),
    ("dereferenceable", PROMISE.known_as(Attr::DEREFERENCEABLE).barring(Bars::SPECULATE)),
    ("dereferenceable_or_null", PROMISE.barring(Bars::SPECULATE)),
    ("noalias", PROMISE.known_as(Attr::NOALIAS)),
    // What a callee does with a parameter. `captures` counts if it names no provenance.
    ("nocapture captures", understood(Attr::NOCAPTURE)),
    ("returned", understood(Attr::RETURNED)),
    ("allocalign allocptr dead_on_return dead_on_unwind initializes writable", HARMLESS),
    // How a value is passed. The caller copies a `byval` argument, while the next two are the
    // caller's own memory, which the callee may overwrite.
    ("byval", IDENTITY.known_as(Attr::BYVAL).barring(Bars::MERGE)),
    ("inalloca preallocated", IDENTITY.known_as(Attr::IN_PLACE).barring(Bars::MERGE)),
    ("swifterror", IDENTITY.known_as(Attr::SWIFTERROR).barring(Bars::MERGE)),
    ("immarg", understood(Attr::IMMARG)),
    ("zeroext signext noext inreg byref sret nest swiftself swiftasync alignstack elementtype", IDENTITY),
    // What the reader takes for attributes of a result: the callee's address space, and the calling
    // conventions that do not end in `cc`.
    ("addrspace aarch64_vector_pcs aarch64_sve_vector_pcs ptx_device ptx_kernel spir_func spir_kernel", IDENTITY),
    ("amdgpu_kernel amdgpu_gfx amdgpu_cs amdgpu_ps amdgpu_vs amdgpu_gs amdgpu_hs amdgpu_ls amdgpu_es", IDENTITY),
    // What a call does. The reader turns the first row into `MemoryEffects`.
    ("memory readnone readonly writeonly argmemonly inaccessiblememonly inaccessiblemem_or_argmemonly", READ),
    ("nounwind", understood(Attr::NOUNWIND)),
    ("willreturn", understood(Attr::WILLRETURN)),
    ("noreturn", understood(Attr::NORETURN)),
    ("mustprogress", understood(Attr::MUSTPROGRESS)),
    ("nosync", understood(Attr::NOSYNC)),
    ("nofree", understood(Attr::NOFREE)),
    ("speculatable", understood(Attr::SPECULATABLE)),
    ("norecurse nocallback nodivergencesource nocreateundeforpoison allocsize", HARMLESS),
    ("allockind", understood(Attr::ALLOCATES_ZEROED.union(Attr::ALLOCATES_UNINITIALIZED))),
    ("nobuiltin", IDENTITY.known_as(Attr::NOBUILTIN)),
    (
        r#""no-builtins" "no-builtin-malloc" "no-builtin-calloc" "no-builtin-aligned_alloc" "no-builtin-strlen""#,
        understood(Attr::NOBUILTIN),
    ),
    ("builtin", IDENTITY.known_as(Attr::BUILTIN)),
    // Calls whose place or number matters.
    ("convergent noduplicate", HARMLESS.barring(Bars::all())),
    ("returns_twice", understood(Attr::RETURNS_TWICE).barring(Bars::all())),
    ("nomerge strictfp", HARMLESS.barring(Bars::MERGE.union(Bars::MOVE))),
    // The rules that hold within a function.
    ("optnone", understood(Attr::OPTNONE)),
    ("naked", understood(Attr::NAKED)),
    ("null_pointer_is_valid", understood(Attr::NULL_POINTER_IS_VALID)),
    ("presplitcoroutine", understood(Attr::PRESPLITCOROUTINE)),
    (r#""denormal-fp-math" "denormal-fp-math-f32" denormal_fpenv"#, understood(Attr::FLUSHES_DENORMALS)),
    ("sanitize_address sanitize_hwaddress sanitize_memtag sanitize_thread", understood(Attr::WATCHES_LOADS)),
    ("sanitize_numerical_stability speculative_load_hardening", understood(Attr::WATCHES_LOADS)),
    ("sanitize_memory", understood(Attr::WATCHES_LOADS.union(Attr::WATCHES_ARGUMENTS))),
    ("sanitize_type", understood(Attr::WATCHES_LOADS.union(Attr::WATCHES_TYPES))),
    // Instrumentation that watches no access, or is switched off.
    ("sanitize_realtime sanitize_realtime_blocking sanitize_alloc_token sanitize_address_dyninit", HARMLESS),
    ("disable_sanitizer_instrumentation nosanitize_bounds nosanitize_coverage noprofile skipprofile", HARMLESS),
    ("no_sanitize_address no_sanitize_hwaddress", HARMLESS),
    // Advice to the inliner, to later passes and to the back end.
    ("minsize optsize cold", understood(Attr::STAYS_SMALL)),
    ("alwaysinline inlinehint noinline hot optdebug optforfuzzing", HARMLESS),
    ("coro_elide_safe coro_only_destroy_when_complete vscale_range", HARMLESS),
    ("ssp sspreq sspstrong safestack shadowcallstack uwtable noredzone noimplicitfloat nonlazybind", HARMLESS),
    ("jumptable fn_ret_thunk_extern hybrid_patchable", HARMLESS),
    ("nocf_check", IDENTITY),
    (r#""less-precise-fpmad" "no-infs-fp-math" "no-nans-fp-math" "no-signed-zeros-fp-math""#, IDENTITY),
    (r#""no-jump-tables" "no-inline-line-tables" "profile-sample-accurate" "use-sample-profile""#, HARMLESS),
    (r#""loader-replaceable" "marked_for_windows_hot_patching" "allow_direct_access_in_hot_patch_function""#, HARMLESS),
    // Any other string belongs to one front end or back end, and LLVM's own passes only keep it.
    (ANY_STRING, IDENTITY),
];

const ANY_STRING: &str = "\"*\"";

/// The position of a row is its [`MdKind`](super::MdKind).
pub(super) const METADATA: &[(&str, Meaning)] = &[
    ("dbg", READ),
    // Promises about a value. `fpmath` is a licence to be inexact, and is merged like one.
    ("range", POISON_PROMISE),
    ("nonnull", POISON_PROMISE),
    ("align", POISON_PROMISE),
    ("nofpclass", POISON_PROMISE),
    ("fpmath", POISON_PROMISE),
    ("noundef", PROMISE),
    ("dereferenceable", PROMISE),
    ("dereferenceable_or_null", PROMISE),
    ("nofree", PROMISE),
    ("callees", PROMISE),
    ("callee_type", PROMISE),
    // Promises about an access.
    ("tbaa", PROMISE),
    ("tbaa.struct", PROMISE),
    ("invariant.load", PROMISE),
    ("invariant.group", PROMISE),
    ("noalias.addrspace", PROMISE),
    ("nontemporal", PROMISE),
    ("alias.scope", TRIP_PROMISE),
    ("noalias", TRIP_PROMISE),
    ("llvm.access.group", TRIP_PROMISE),
    ("llvm.mem.parallel_loop_access", TRIP_PROMISE),
    // These change what an access does: what later loads may do with the stored pointer, what it
    // orders, and whether a sanitizer or the kernel sees it.
    ("captures", IDENTITY),
    ("mmra", IDENTITY),
    ("nosanitize", IDENTITY),
    ("pcsections", IDENTITY),
    // The BPF back end follows chains of these calls, and fails at a phi.
    ("llvm.preserve.access.index", IDENTITY.barring(Bars::all())),
    // `edit::LoopHints` keeps these two with their loop.
    ("llvm.loop", READ),
    ("irr_loop", READ),
    // Profiles, hints and notes.
    ("prof", READ),
    ("DIAssignID", READ),
    ("unpredictable", HARMLESS),
    ("make.implicit", HARMLESS),
    ("annotation", HARMLESS),
    ("memprof", HARMLESS),
    ("callsite", HARMLESS),
    ("alloc_token", HARMLESS),
    ("heapallocsite", HARMLESS),
    ("srcloc", HARMLESS),
    ("stack-protector", HARMLESS),
    ("coro.outside.frame", HARMLESS),
    // Of globals, whose text is never changed.
    ("absolute_symbol", READ),
    ("associated", HARMLESS),
    ("callback", HARMLESS),
    ("exclude", HARMLESS),
    ("func_sanitize", HARMLESS),
    ("implicit.ref", HARMLESS),
    ("kcfi_type", HARMLESS),
    ("section_prefix", HARMLESS),
    ("type", HARMLESS),
    ("vcall_visibility", HARMLESS),
];

/// What a module flag does, unless its value is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleFlag {
    Harmless,
    /// A definition that is not `dso_local` may be replaced at load time.
    Interposition,
}

/// Each row names flags, parted by commas. A final `*` stands for any ending.
const MODULE_FLAGS: &[(&str, ModuleFlag)] = &[
    ("SemanticInterposition", ModuleFlag::Interposition),
    // Debug information and profiles.
    ("Dwarf Version,DWARF64,Debug Info Version,debug-info-*,CodeView*", ModuleFlag::Harmless),
    ("ProfileSummary,CSProfileSummary,CG Profile,MemProf*,EnableValueProfiling", ModuleFlag::Harmless),
    // The ABI, linking and code generation.
    ("wchar_size,short_wchar,short_enum,min_enum_size,target-abi,riscv-*,NumRegisterParameters", ModuleFlag::Harmless),
    ("PIC Level,PIE Level,Code Model,Large Data Threshold,SmallDataLimit,MaxTLSAlign", ModuleFlag::Harmless),
    ("uwtable,frame-pointer,override-stack-alignment,RtLibUseGOT,direct-access-external-data", ModuleFlag::Harmless),
    ("ThinLTO,UnifiedLTO,EnableSplitLTOUnit,Virtual Function Elim,StrictVTablePointers*", ModuleFlag::Harmless),
    ("SDK Version,darwin.*,Objective-C *,Swift *,openmp*,amdhsa_*,amdgpu_*,nvvm-*", ModuleFlag::Harmless),
    // Hardening that the back end adds.
    ("cf-protection-*,cfguard,ehcontguard,kcfi*,cfi-*,CFI *,Cross-DSO CFI,stack-protector-*", ModuleFlag::Harmless),
    ("branch-*,sign-return-address*,guarded-control-stack,ptrauth*,probe-stack,stack-probe-size", ModuleFlag::Harmless),
    ("function_return_thunk_extern,indirect_branch_cs_prefix,SkipRaxSetup,nosanitize_*", ModuleFlag::Harmless),
];

impl Meaning {
    /// An instruction that has it is left as and where it is. A function that has it is taken to
    /// be under all the special rules that eggvn knows of.
    pub const WORST: Meaning = IDENTITY.barring(Bars::all()).known_as(Attr::SPECIAL_RULES);

    const fn known_as(self, known: Attr) -> Meaning {
        Meaning { known, ..self }
    }

    const fn barring(self, bars: Bars) -> Meaning {
        Meaning { bars, ..self }
    }

    /// `None` if the attribute has no row.
    pub fn of_attribute(name: &str) -> Option<Meaning> {
        static BY_NAME: LazyLock<FxHashMap<&str, Meaning>> = LazyLock::new(|| {
            let rows = ATTRIBUTES.iter();
            rows.flat_map(|&(names, meaning)| names.split(' ').map(move |name| (name, meaning))).collect()
        });
        BY_NAME.get(name).or_else(|| name.starts_with('"').then(|| &BY_NAME[ANY_STRING])).copied()
    }
}

impl ModuleFlag {
    /// The worst that a flag can do to one function is to take the definitions around it away.
    pub fn named(name: &str) -> ModuleFlag {
        let matches = |row: &str| row.strip_suffix('*').map_or(row == name, |start| name.starts_with(start));
        let row = MODULE_FLAGS.iter().find(|(names, _)| names.split(',').any(matches));
        row.map_or(ModuleFlag::Interposition, |&(_, flag)| flag)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::ir::MdKind;

    fn header(name: &str) -> String {
        let path = format!("/usr/include/llvm-22/llvm/IR/{name}");
        std::fs::read_to_string(&path).unwrap_or_else(|cause| panic!("{path}, of the package llvm-22-dev: {cause}"))
    }

    /// The first string in each of the `entries`.
    fn names<'a>(entries: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
        entries.filter_map(|entry| entry.split('"').nth(1)).collect()
    }

    #[test]
    fn each_attribute_of_llvm_has_a_row() {
        let text = header("Attributes.td");
        let of_class = |classes: &[&str]| {
            let is_wanted = |entry: &&str| classes.iter().any(|class| entry.contains(&format!(": {class}Attr<\"")));
            names(text.split("\ndef ").filter(is_wanted))
        };
        let keywords = of_class(&["Enum", "Int", "Type", "ConstantRange", "ConstantRangeList"]);
        let strings = of_class(&["StrBool", "ComplexStr"]);
        assert!(keywords.contains(&"elementtype") && strings.contains(&"denormal-fp-math"));
        let defined = text.matches("Attr<\"").count() - text.matches("CompatRuleStrAttr<\"").count();
        assert_eq!(keywords.len() + strings.len(), defined, "a class of attributes is new");
        let rows: HashSet<&str> = ATTRIBUTES.iter().flat_map(|row| row.0.split(' ')).collect();
        let quoted = strings.iter().map(|name| format!("\"{name}\""));
        let all = keywords.iter().map(|name| name.to_string()).chain(quoted);
        assert_eq!(all.filter(|name| !rows.contains(name.as_str())).collect::<Vec<_>>(), [""; 0]);
    }

    #[test]
    fn each_fixed_kind_of_metadata_has_a_row() {
        let text = header("FixedMetadataKinds.def");
        let mut kinds = names(text.split("\nLLVM_FIXED_MD_KIND(").skip(1));
        assert!(kinds.contains(&"tbaa"));
        kinds.retain(|kind| MdKind::with_row(kind).is_none());
        assert_eq!(kinds, [""; 0]);
    }

    #[test]
    fn no_name_has_two_rows() {
        let mut seen = HashSet::new();
        ATTRIBUTES.iter().flat_map(|row| row.0.split(' ')).for_each(|name| assert!(seen.insert(name), "{name}"));
        seen.clear();
        METADATA.iter().for_each(|&(name, _)| assert!(seen.insert(name), "{name}"));
    }
}
