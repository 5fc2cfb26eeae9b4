//! What metadata promises of an access: the LangRef's `tbaa`, `alias.scope` and `noalias`.

use std::iter::successors;

use super::Aliases;
use crate::ir::{Attr, Function, Md, MdKind, MdOperand, Op, ValueData};

/// Types nest no deeper, unless their metadata is cyclic.
const MAX_DEPTH: usize = 64;

/// The default promises nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Tags {
    tbaa: Option<Md>,
    scopes: Option<Md>,
    noalias: Option<Md>,
    invariant: bool,
}

impl Tags {
    pub fn of(access: &ValueData) -> Tags {
        let mut tags = Tags::default();
        for attached in &access.metadata {
            match attached.kind {
                MdKind::TBAA => tags.tbaa = Some(attached.node),
                MdKind::ALIAS_SCOPE => tags.scopes = Some(attached.node),
                MdKind::NOALIAS => tags.noalias = Some(attached.node),
                MdKind::INVARIANT_LOAD => tags.invariant = access.op == Op::Load,
                _ => {}
            }
        }
        tags
    }

    /// Whether it has `!invariant.load`, or a `!tbaa` tag whose fourth operand says "constant".
    pub(super) fn promises_constancy(self, func: &Function) -> bool {
        let is_constant = |tag| {
            matches!(func.node(tag), Some([_, _, _, flag]) if as_number(flag) == Some(1))
                && Path::of(func, tag).is_some()
        };
        self.invariant || self.tbaa.is_some_and(is_constant)
    }

    pub fn without_scopes(self) -> Tags {
        Tags { scopes: None, noalias: None, ..self }
    }
}

impl Aliases<'_> {
    pub(super) fn tags_exclude(&self, a: Tags, b: Tags) -> bool {
        let types_differ = |pair @ (a, b)| {
            let mut answers = self.found.types_overlap.borrow_mut();
            a != b && !*answers.entry(pair).or_insert_with(|| types_overlap(self.func, a, b).unwrap_or(true))
        };
        let is_excluded = |pair @ (scopes, noalias)| {
            let mut answers = self.found.scopes_exclude.borrow_mut();
            *answers.entry(pair).or_insert_with(|| covers_a_domain(self.func, noalias, scopes))
        };
        a.tbaa.zip(b.tbaa).is_some_and(types_differ) && !self.func.signature().attrs.has(Attr::WATCHES_TYPES)
            || a.scopes.zip(b.noalias).is_some_and(is_excluded)
            || b.scopes.zip(a.noalias).is_some_and(is_excluded)
    }
}

fn as_node(operand: &MdOperand) -> Option<Md> {
    match operand {
        &MdOperand::Node(node) => Some(node),
        _ => None,
    }
}

fn as_number(operand: &MdOperand) -> Option<u64> {
    match operand {
        MdOperand::Constant(_, constant) => constant.as_int()?.to_u64(),
        _ => None,
    }
}

/// The second operand: the domain of a scope, or the parent of a scalar type.
fn parent(func: &Function, node: Md) -> Option<Md> {
    as_node(func.node(node)?.get(1)?)
}

/// Whether, in some domain, `noalias` lists every one of `scopes`.
fn covers_a_domain(func: &Function, noalias: Md, scopes: Md) -> bool {
    let members = |list| func.node(list).unwrap_or_default().iter().filter_map(as_node);
    members(scopes).filter_map(|scope| parent(func, scope)).any(|domain| {
        let mut in_domain = members(scopes).filter(|&scope| parent(func, scope) == Some(domain));
        in_domain.all(|scope| members(noalias).any(|listed| listed == scope))
    })
}

/// An access of the scalar type `scalar`, at `offset` in the type `base`.
#[derive(Clone, Copy)]
struct Path {
    base: Md,
    scalar: Md,
    offset: u64,
}

impl Path {
    /// `None` for any format but the struct-path one, in which a type starts with its name.
    fn of(func: &Function, tag: Md) -> Option<Path> {
        let [base, scalar, offset, ..] = func.node(tag)? else { return None };
        let path = Path { base: as_node(base)?, scalar: as_node(scalar)?, offset: as_number(offset)? };
        matches!(func.node(path.scalar)?.first()?, MdOperand::String(_)).then_some(path)
    }

    /// The same access, seen from the field of `base` that it falls in.
    fn descend(self, func: &Function) -> Option<Path> {
        let fields = func.node(self.base)?.get(1..)?.chunks(2);
        let placed = fields.filter_map(|field| Some((as_node(&field[0])?, field.get(1).map_or(Some(0), as_number)?)));
        let (base, start) = placed.take_while(|&(_, start)| start <= self.offset).last()?;
        Some(Path { base, offset: self.offset - start, ..self })
    }

    /// Whether the two overlap, if `inner` may be an access to a part of what `self` goes through.
    fn overlaps_part(self, func: &Function, inner: Path, common: Md) -> Option<bool> {
        if self.base == self.scalar && self.scalar == common {
            return Some(true);
        }
        let mut steps = successors(Some(self), |path| path.descend(func)).take(MAX_DEPTH);
        let met = steps.find(|path| path.base == inner.base)?;
        Some(met.offset == inner.offset || met.base == self.scalar || inner.base == inner.scalar)
    }
}

/// `None` if the tags cannot be compared.
fn types_overlap(func: &Function, a: Md, b: Md) -> Option<bool> {
    let (a, b) = (Path::of(func, a)?, Path::of(func, b)?);
    let ancestors = |ty| successors(Some(ty), |&ty| parent(func, ty)).take(MAX_DEPTH);
    let common = ancestors(a.scalar).find(|&ty| ancestors(b.scalar).any(|other| other == ty))?;
    Some(a.overlaps_part(func, b, common).or_else(|| b.overlaps_part(func, a, common)).unwrap_or(false))
}
