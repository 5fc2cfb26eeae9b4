//! Normal forms, which do the work of associativity and distribution without their growth.
//!
//! A sum is a constant plus classes with coefficients; an address is a sum with one pointer in it.
//! `and`, `or` and `xor` have a constant and a set of classes. A product is a set of classes with
//! exponents, and a product of sums is multiplied out, so sums are polynomials. Equal forms are
//! merged. A short form is also spelled out, constant last, for the rules and the extractor to see.

use egg::Id;
use smallvec::{SmallVec, smallvec};

use super::{Graph, Head, Node, Reason};
use crate::analysis::alias::global_and_offset;
use crate::ir::{BinOp, Constant, Int, IntPred, Op, Type};

/// A longer form is spelled out only if some of its terms cancelled.
const SHORT: usize = 3;
/// A product of sums is multiplied out only if that gives no more terms than this.
const MAX_PRODUCTS: usize = 9;
/// A width at which no exponent wraps.
const UNWRAPPED: u32 = 128;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Form {
    /// `Add`, `Mul`, `And`, `Or` or `Xor`.
    pub op: BinOp,
    /// Each class with its coefficient or exponent, sorted by class.
    pub terms: SmallVec<[(Id, i64); 3]>,
    /// Numbers are sign-extended. At a width above 64, one that does not fit ends the form.
    pub constant: i64,
}

fn wrap(number: i128, width: u32) -> Option<i64> {
    let spare = 128 - width.min(128);
    (number << spare >> spare).try_into().ok()
}

impl Form {
    pub fn empty(op: BinOp) -> Form {
        Form { op, terms: SmallVec::new(), constant: if op == BinOp::And { -1 } else { 0 } }
    }

    pub fn atom(op: BinOp, class: Id) -> Form {
        Form { terms: smallvec![(class, 1)], ..Form::empty(op) }
    }

    pub fn has_constant(&self) -> bool {
        self.constant != Form::empty(self.op).constant
    }

    /// Joins `other` to this form, `scale` times if they are sums.
    pub fn absorb(&mut self, other: &Form, scale: i64, width: u32) -> Option<()> {
        let op = self.op;
        let add = |a: i64, b: i64| wrap(i128::from(a) + i128::from(b) * i128::from(scale), width);
        self.constant = match op {
            BinOp::And => self.constant & other.constant,
            BinOp::Or => self.constant | other.constant,
            BinOp::Xor => self.constant ^ other.constant,
            _ => add(self.constant, other.constant)?,
        };
        for &(class, coefficient) in &other.terms {
            let at = self.terms.partition_point(|term| term.0 < class);
            if self.terms.get(at).is_none_or(|term| term.0 != class) {
                self.terms.insert(at, (class, 0));
            }
            let sum = &mut self.terms[at].1;
            *sum = match op {
                BinOp::And | BinOp::Or => 1,
                BinOp::Xor => *sum ^ 1,
                _ => add(*sum, coefficient)?,
            };
        }
        let is_absorbed = matches!((op, self.constant), (BinOp::And, 0) | (BinOp::Or, -1));
        self.terms.retain(|term| term.1 != 0 && !is_absorbed);
        Some(())
    }

    /// Takes `part` out of this form, `scale` times if they are sums. It fails unless the terms of
    /// `part` are then gone.
    pub fn take(&mut self, part: &Form, scale: i64, width: u32) -> Option<()> {
        for &(class, times) in &part.terms {
            let times = if self.op == BinOp::Add { wrap(i128::from(times) * i128::from(scale), width)? } else { 1 };
            self.terms.remove(self.terms.iter().position(|term| *term == (class, times))?);
        }
        self.constant = match self.op {
            _ if !part.has_constant() => self.constant,
            BinOp::Add => wrap(i128::from(self.constant) - i128::from(part.constant) * i128::from(scale), width)?,
            BinOp::Xor => self.constant ^ part.constant,
            _ if self.constant == part.constant => Form::empty(self.op).constant,
            _ => return None,
        };
        Some(())
    }

    fn is_atom(&self) -> bool {
        !self.has_constant() && matches!(self.terms[..], [(_, 1)])
    }

    /// The terms of a sum, with `None` for the class of its constant.
    fn summands(&self) -> impl Iterator<Item = (Option<Id>, i64)> {
        let terms = self.terms.iter().map(|&(class, times)| (Some(class), times));
        terms.chain(self.has_constant().then_some((None, self.constant)))
    }
}

/// The operands of one node, each with its factor.
type Parts = SmallVec<[(Id, i64); 2]>;

impl Graph<'_> {
    pub fn has_normal_forms(&self) -> bool {
        self.options.forms.unwrap_or(self.options.rules && self.rules.has_builtin())
    }

    fn form_width(&self, ty: Type) -> Option<u32> {
        self.lane_width(ty).or_else(|| self.index_width(ty))
    }

    /// `class` as a form of the kind `op`; if not `expanded`, as a constant or a single term.
    pub(super) fn form_of(&mut self, op: BinOp, class: Id, expanded: bool) -> Form {
        let (class, data) = (self.find(class), *self.data(class));
        match self.lane_of(class) {
            Some(Constant::Int(int))
                if op != BinOp::Mul
                    && let Some(constant) = int.to_i64() =>
            {
                return Form { constant, ..Form::empty(op) };
            }
            Some(address @ Constant::Expr(_))
                if data.ty.is_ptr()
                    && let Some((global, constant)) = global_and_offset(self.ctx(), address) =>
            {
                let global = self.constant(data.ty, Constant::Global(global));
                return Form { constant, ..Form::atom(op, self.find(global)) };
            }
            _ => {}
        }
        let form = data.form.filter(|_| expanded).and_then(|index| self.forms.get_index(index as usize));
        match form {
            Some((form, _)) if form.op == op && form.terms.iter().all(|term| self.find(term.0) == term.0) => {
                form.clone()
            }
            Some((form, _)) if form.op == op => {
                // Some of its terms have been merged since.
                let width = if op == BinOp::Mul { Some(UNWRAPPED) } else { self.form_width(data.ty) };
                let renew = |mut fresh: Form, &(term, times): &(Id, i64)| {
                    fresh.absorb(&Form::atom(op, self.find(term)), times, width?)?;
                    Some(fresh)
                };
                let fresh = form.terms.iter().try_fold(Form { constant: form.constant, ..Form::empty(op) }, renew);
                fresh.unwrap_or_else(|| Form::atom(op, class))
            }
            Some((form, _)) if let [(term, 1)] = form.terms[..] => {
                let sign = self
                    .form_width(data.ty)
                    .filter(|&width| width <= 64 && !data.ty.is_ptr())
                    .map(|width| i64::MIN >> (64 - width));
                let (is_sign, is_rest) = (Some(form.constant) == sign, Some(!form.constant) == sign);
                let times = match (form.op, op) {
                    // Flipping all bits, or all but the sign, subtracts from them.
                    (BinOp::Xor, BinOp::Add) if form.constant == -1 || is_rest => -1,
                    // Flipping the sign adds it.
                    (BinOp::Xor, BinOp::Add) | (BinOp::Add, BinOp::Xor) if is_sign => 1,
                    _ => return Form::atom(op, class),
                };
                Form { op, terms: smallvec![(self.find(term), times)], constant: form.constant }
            }
            _ => Form::atom(op, class),
        }
    }

    fn parts(&self, node: &Node) -> Option<(BinOp, Parts)> {
        let [a, b, c] = node.operands;
        let number = |id| self.lane_int(id)?.to_i64();
        let Head::Op(op) = node.head else { return None };
        Some(match op {
            Op::Binary(op @ (BinOp::And | BinOp::Or | BinOp::Xor)) => (op, smallvec![(a, 1), (b, 1)]),
            // To the rules, a sum of single bits is an `xor`.
            _ if self.lane_width(node.ty) == Some(1) => return None,
            Op::Binary(BinOp::Add) => (BinOp::Add, smallvec![(a, 1), (b, 1)]),
            Op::Binary(BinOp::Sub) => (BinOp::Add, smallvec![(a, 1), (b, -1)]),
            Op::Binary(BinOp::Mul) => {
                (BinOp::Add, smallvec![number(b).map(|b| (a, b)).or_else(|| number(a).map(|a| (b, a)))?])
            }
            Op::Binary(BinOp::Shl) => {
                let amount = self.lane_int(b)?;
                (BinOp::Add, smallvec![(a, Int::new(amount.width(), 1).shl_by(amount.as_shift()).to_i64()?)])
            }
            Op::Gep => (BinOp::Add, smallvec![(a, 1), (b, number(c)?)]),
            _ => return None,
        })
    }

    /// The form of `parts` together, and whether spelling it out may give something new.
    fn combine(&mut self, op: BinOp, parts: &[(Id, i64)], width: u32, expanded: bool) -> Option<(Form, bool)> {
        let (mut form, mut terms, mut nested) = (Form::empty(op), 0, false);
        for &(class, scale) in parts {
            let part = self.form_of(op, class, expanded);
            terms += part.terms.len();
            nested |=
                part.has_constant() && !part.terms.is_empty() || matches!(part.terms[..], [(_, times)] if times != 1);
            nested |= scale != 1 && part.terms.len() > 1;
            form.absorb(&part, scale, width)?;
        }
        let is_promising = form.terms.len() < terms || nested && terms <= SHORT;
        if form.terms.len() > self.options.terms {
            self.budgets.long_forms += 1;
            return None;
        }
        Some((form, is_promising))
    }

    pub(super) fn normalize(&mut self, id: Id, node: &Node) {
        if let Head::Op(Op::ICmp(pred @ (IntPred::Eq | IntPred::Ne))) = node.head
            && self.data(node.operands[0]).ty.is_ptr()
            && self.distance(node.operands[0], node.operands[1]).is_some_and(|distance| distance != 0)
        {
            let answer = self.splat(node.ty, Int::bool(pred == IntPred::Ne));
            self.union(answer, id, Reason::NormalForm);
        }
        let Some((form, is_promising)) = self.form_of_node(node) else { return };
        if form.terms.is_empty() || form.is_atom() {
            let value = self.spell(node.ty, &form);
            self.union(value, id, Reason::NormalForm);
        } else if let Some(&known) = self.forms.get(&form) {
            self.union(known, id, Reason::NormalForm);
        } else {
            // A class that has users has been a single term to them, and stays one.
            let class = &mut self.egraph[id];
            if class.parents().len() == 0 {
                class.data.form.get_or_insert(self.forms.len() as u32);
                let (root, data) = (class.id, class.data);
                self.egraph.analysis.data[usize::from(root)] = data;
            }
            self.forms.insert(form.clone(), id);
            if is_promising {
                let value = self.spell(node.ty, &form);
                self.union(id, value, Reason::NormalForm);
            }
            self.regroup(id, node, &form);
        }
    }

    /// The form of a node, and whether spelling it out may give something new.
    fn form_of_node(&mut self, node: &Node) -> Option<(Form, bool)> {
        let width = self.form_width(node.ty)?;
        match self.parts(node) {
            Some((op, parts)) => {
                self.combine(op, &parts, width, true).or_else(|| self.combine(op, &parts, width, false))
            }
            None if node.head == Head::Op(Op::Binary(BinOp::Mul)) && width > 1 => self.multiply(node, width),
            None => None,
        }
    }

    /// The form of a product in which neither factor is a constant.
    fn multiply(&mut self, node: &Node, width: u32) -> Option<(Form, bool)> {
        let [a, b, _] = node.operands;
        let [ours, theirs] = [a, b].map(|factor| self.form_of(BinOp::Add, factor, true));
        if ours.is_atom() && theirs.is_atom() || ours.summands().count() * theirs.summands().count() > MAX_PRODUCTS {
            return Some((self.combine(BinOp::Mul, &[(a, 1), (b, 1)], UNWRAPPED, true)?.0, false));
        }
        let mut sum = Form::empty(BinOp::Add);
        for (first, times) in ours.summands() {
            for (second, by) in theirs.summands() {
                let product = match (first, second) {
                    (Some(first), Some(second)) => Some(self.op(Op::Binary(BinOp::Mul), node.ty, &[first, second])),
                    _ => first.or(second),
                };
                let product = match product {
                    Some(class) => self.form_of(BinOp::Add, class, false),
                    None => Form { constant: 1, ..Form::empty(BinOp::Add) },
                };
                sum.absorb(&product, wrap(i128::from(times) * i128::from(by), width)?, width)?;
            }
        }
        let is_promising = sum.terms.len() == 1;
        (sum.terms.len() <= self.options.terms).then_some((sum, is_promising))
    }

    /// `(term, times, constant)`, if a class is a sum of that one term and a constant.
    pub(super) fn as_one_term(&mut self, class: Id) -> Option<(Id, i64, i64)> {
        self.data(class).form?;
        let form = self.form_of(BinOp::Add, class, true);
        if let [(term, times)] = form.terms[..] { Some((term, times, form.constant)) } else { None }
    }

    /// A term for `form`.
    pub(super) fn spell(&mut self, ty: Type, form: &Form) -> Id {
        let width = self.form_width(ty).expect("only a type with a width has forms");
        let number = |graph: &mut Self, number| graph.splat(ty, Int::signed(width, number));
        let binary = |graph: &mut Self, op, a, b| graph.op(Op::Binary(op), ty, &[a, b]);
        if form.terms.is_empty() {
            return number(self, form.constant);
        }
        let is_negative = form.terms.iter().all(|term| term.1 == -1) && form.op == BinOp::Add && !ty.is_ptr();
        if form.has_constant() || is_negative {
            // `c - (x + y)` needs no negation.
            let terms = form.terms.iter().map(|&(class, times)| (class, if is_negative { 1 } else { times })).collect();
            let (stem, constant) = (Form { terms, ..Form::empty(form.op) }, form.constant);
            let stem = self.forms.get(&stem).copied().unwrap_or_else(|| self.spell(ty, &stem));
            if ty.is_ptr() {
                return self.offset(stem, constant);
            }
            let constant = number(self, constant);
            return if is_negative {
                binary(self, BinOp::Sub, constant, stem)
            } else {
                binary(self, form.op, stem, constant)
            };
        }
        let mut terms = form.terms.clone();
        // The pointer comes first, and what is subtracted last.
        terms.sort_by_key(|&(class, times)| (!self.data(class).ty.is_ptr(), times < 0));
        if ty.is_ptr() {
            return terms[1..].iter().fold(terms[0].0, |pointer, &(index, size)| self.step(pointer, index, size));
        }
        let scaled = |graph: &mut Self, class, times| {
            let factor = number(graph, times);
            if times == 1 { class } else { binary(graph, BinOp::Mul, class, factor) }
        };
        // A factor that all terms share is taken out.
        let common =
            if terms.iter().all(|term| term.1.unsigned_abs() == terms[0].1.unsigned_abs()) { terms[0].1 } else { 1 };
        let mut sum = scaled(self, terms[0].0, terms[0].1.wrapping_div(common));
        for &(class, times) in &terms[1..] {
            let times = times.wrapping_div(common);
            let (op, times) = if times < 0 && times != i64::MIN { (BinOp::Sub, -times) } else { (form.op, times) };
            let term = scaled(self, class, times);
            sum = binary(self, op, sum, term);
        }
        scaled(self, sum, common)
    }

    fn difference(&mut self, from: Id, to: Id) -> Option<Form> {
        let ty = self.data(from).ty;
        let width = self.form_width(ty).filter(|_| self.has_normal_forms() && ty == self.data(to).ty)?;
        let mut difference = self.form_of(BinOp::Add, to, true);
        difference.absorb(&self.form_of(BinOp::Add, from, true), -1, width)?;
        Some(difference)
    }

    /// `to - from`, if that is a constant.
    pub fn distance(&mut self, from: Id, to: Id) -> Option<i64> {
        if self.same(from, to) {
            return Some(0);
        }
        self.difference(from, to).filter(|form| form.terms.is_empty()).map(|form| form.constant)
    }

    /// The number `k` for which the step `a` is `k` times the step `b`. Each goes from its first
    /// class to its second.
    pub fn ratio(&mut self, a: [Id; 2], b: [Id; 2]) -> Option<i64> {
        let width = self.form_width(self.data(a[0]).ty)?;
        let (mut a, b) = (self.difference(a[0], a[1])?, self.difference(b[0], b[1])?);
        let leading = |form: &Form| form.terms.first().map_or(form.constant, |term| term.1);
        let ratio = leading(&a).checked_div(leading(&b)).filter(|&ratio| ratio != 0)?;
        a.absorb(&b, ratio.wrapping_neg(), width)?;
        (a == Form::empty(BinOp::Add)).then_some(ratio)
    }
}
