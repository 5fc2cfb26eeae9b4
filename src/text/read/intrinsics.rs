//! What is known of an intrinsic by its name. LLVM gives each its attributes, whatever the text says.

use super::parser::Parser;
use crate::ir::{Attrs, Builtin, Intrinsic, Signature};

/// Functions of their arguments alone, besides the [`Intrinsic`]s.
const PURE: &[&str] = &[
    "fmuladd",
    "sin",
    "cos",
    "pow",
    "powi",
    "exp",
    "exp2",
    "log",
    "log2",
    "log10",
    "is.fpclass",
    "sshl.sat",
    "ushl.sat",
    "fptosi.sat",
    "fptoui.sat",
    "ptrmask",
    "vector.reduce",
];

/// Whether `name` is `llvm.`, then `base`, then perhaps some types.
fn is_named(name: &str, base: &str) -> bool {
    let rest = name.strip_prefix("llvm.").and_then(|name| name.strip_prefix(base));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub fn modelled(name: &str) -> Option<Intrinsic> {
    Intrinsic::ALL.iter().copied().find(|intrinsic| is_named(name, intrinsic.name()))
}

impl Parser<'_> {
    pub fn add_intrinsic_attributes(&self, name: &str, signature: &mut Signature) {
        let add = |attrs: &mut Attrs, text: &str| attrs.add(&self.study(text).expect("these lists are well formed"));
        // If it does not go on, it deoptimizes, and never comes back.
        if is_named(name, "experimental.guard") {
            return add(&mut signature.attrs, "memory(read, inaccessiblemem: readwrite)");
        }
        let (function, params): (&str, &[&str]) = match signature.builtin {
            Some(Builtin::Assume | Builtin::NoAliasScopeDecl) => ("nosync memory(inaccessiblemem: readwrite)", &[]),
            Some(Builtin::Expect | Builtin::ReturnAddress) => ("nosync memory(none)", &[]),
            // Before LLVM 22 a size comes first.
            Some(Builtin::LifetimeStart | Builtin::LifetimeEnd) => ("nosync argmemonly", &["nocapture", "nocapture"]),
            Some(Builtin::Memcpy | Builtin::Memmove) => ("argmemonly", &["nocapture writeonly", "nocapture readonly"]),
            Some(Builtin::Memset) => ("argmemonly writeonly", &["nocapture writeonly"]),
            Some(Builtin::OtherIntrinsic) if modelled(name).is_some() || PURE.iter().any(|it| is_named(name, it)) => {
                ("nosync speculatable memory(none)", &[])
            }
            Some(Builtin::Invariant) => ("nosync", &["nocapture", "nocapture", "nocapture"]),
            Some(Builtin::Launder) => ("nosync inaccessiblememonly", &["returned nocapture"]),
            _ if is_named(name, "strip.invariant.group") || is_named(name, "threadlocal.address") => {
                ("nosync memory(none)", &["returned nocapture"])
            }
            _ => return,
        };
        add(&mut signature.attrs, "nounwind willreturn nofree");
        add(&mut signature.attrs, function);
        signature.param_attrs.iter_mut().zip(params).for_each(|(attrs, text)| add(attrs, text));
    }
}
