//! A pointer as a root plus a sum of scaled indices, modulo a power of two.
//!
//! Working modulo a power of two needs no flags. `sext (i + 1)` is `i + 1` in its low 32 bits
//! whether or not the sum wraps, and an index that cannot be matched still leaves the bits below
//! its scale alone, which parts `a[i].x` from `a[j].y`.

use smallvec::SmallVec;

use super::{Address, Alias, Aliases, Object};
use crate::facts::linear::{self, gep_offset};
use crate::facts::null::is_no_object;
use crate::ir::{CastOp, Constant, Context, Detail, Flags, Function, GlobalId, Int, Op, Value};

/// How many `getelementptr`s one query looks through. Unreachable code has cycles of them.
const MAX_DEPTH: usize = 32;

/// What an address is counted from.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Value(Value),
    Global(GlobalId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Term {
    /// The index as written.
    index: Value,
    /// What is left of it without extensions and added constants.
    core: Value,
    scale: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Form {
    pub address: Address,
    pub object: Object,
    /// The pointer that the offset and the terms are added to.
    pub origin: Value,
    /// `None` if it can be compared with no other.
    root: Option<Root>,
    terms: [Option<Term>; 2],
    offset: i64,
    /// The number of low bits in which the sum is right.
    bits: u8,
    /// Whether `terms` lists every variable index.
    complete: bool,
}

impl Form {
    /// `None` if the distance between the two does not tell.
    pub fn overlap(&self, size: Option<u64>, other: &Form, other_size: Option<u64>) -> Option<Alias> {
        if self.root.is_none() || self.root != other.root {
            return None;
        }
        let (size, other_size) = (size?, other_size?);
        let mut bits = u32::from(self.bits.min(other.bits));
        let mut unmatched = other.terms;
        for term in self.terms.iter().flatten() {
            let is_twin = |it: &&mut Option<Term>| it.is_some_and(|it| (it.core, it.scale) == (term.core, term.scale));
            match unmatched.iter_mut().find(is_twin) {
                Some(twin) => *twin = None,
                None => bits = bits.min(term.scale.trailing_zeros()),
            }
        }
        let bits = unmatched.iter().flatten().fold(bits, |bits, term| bits.min(term.scale.trailing_zeros()));
        let modulus = 1u128 << bits;
        let distance = other.offset.wrapping_sub(self.offset) as u128 & (modulus - 1);
        if distance >= size.into() && modulus - distance >= other_size.into() {
            return Some(Alias::No);
        }
        let is_same = self.offset == other.offset && size == other_size;
        (self.complete && other.complete && self.terms == other.terms).then_some(if is_same {
            Alias::Must
        } else {
            Alias::May
        })
    }

    /// How far it is from the start of a global or a stack slot.
    pub fn offset_in_object(&self, func: &Function) -> Option<u64> {
        let is_start = match (self.root?, self.object) {
            (Root::Global(root), Object::Global(object)) => root == object,
            (Root::Value(root), _) => func[root].op == Op::Alloca,
            _ => false,
        };
        self.offset.try_into().ok().filter(|_| is_start && self.complete && self.terms == [None; 2])
    }

    pub fn forget_unless(&mut self, steady: impl Fn(Value) -> bool) {
        self.root = self.root.filter(|&root| !matches!(root, Root::Value(value) if !steady(value)));
        for slot in 0..self.terms.len() {
            if let Some(term) = self.terms[slot].take_if(|term| !steady(term.core)) {
                self.add_unknown_multiple(term.scale);
            }
        }
    }

    /// Whether its origin still stands for the value that it has now.
    pub fn is_of_this_trip(&self) -> bool {
        self.root.is_some()
    }

    /// Whether it is `undef`, or in the page of a null pointer, where no access is defined.
    pub fn is_nowhere(&self, func: &Function) -> bool {
        match func.as_constant(self.origin) {
            Some(Constant::Undef | Constant::Poison) => true,
            Some(Constant::Zero) => {
                let is_near = self.complete && self.terms == [None; 2] && (0..4096).contains(&self.offset);
                is_near && is_no_object(func, func[self.origin].ty)
            }
            _ => false,
        }
    }

    /// What this is if its origin is `base`.
    pub fn on(&self, mut base: Form) -> Form {
        base.root = base.root.filter(|_| self.is_of_this_trip());
        base.offset = base.offset.wrapping_add(self.offset);
        (base.bits, base.complete) = (base.bits.min(self.bits), base.complete && self.complete);
        for &term in self.terms.iter().flatten() {
            match base.terms.iter_mut().find(|slot| slot.is_none()) {
                Some(slot) => *slot = Some(term),
                None => base.add_unknown_multiple(term.scale),
            }
        }
        base
    }

    /// Moves it by what `stride` adds to its origin, as often as a loop may.
    pub fn add_any_number_of(&mut self, stride: &Form) {
        self.bits = self.bits.min(stride.bits);
        self.add_unknown_multiple(stride.offset);
        stride.terms.iter().flatten().for_each(|term| self.add_unknown_multiple(term.scale));
    }

    fn add_unknown_multiple(&mut self, scale: i64) {
        self.bits = self.bits.min(scale.trailing_zeros() as u8);
        self.complete = false;
    }

    fn add_index(&mut self, func: &Function, index: Value, scale: i64) {
        let Some(slot) = self.terms.iter().position(Option::is_none) else { return self.add_unknown_multiple(scale) };
        let mut core = index;
        for _ in 0..4 {
            match func[core].op {
                Op::Cast(CastOp::SExt | CastOp::ZExt) => core = func.operand(core, 0),
                _ if let Some((operand, added)) = linear::step(func, core)
                    && let Some(added) = added.to_i64() =>
                {
                    self.offset = self.offset.wrapping_add(added.wrapping_mul(scale));
                    core = operand;
                }
                _ => break,
            }
        }
        // No step on the way was narrower than the core.
        let width = func[core].ty.int_width().unwrap_or(0);
        self.bits = u32::from(self.bits).min(width + scale.trailing_zeros()) as u8;
        self.terms[slot] = Some(Term { index, core, scale });
    }
}

impl Aliases<'_> {
    #[inline]
    pub(super) fn form(&self, pointer: Value) -> Form {
        self.known_form(pointer).unwrap_or_else(|| self.work_out_form(pointer))
    }

    fn known_form(&self, pointer: Value) -> Option<Form> {
        let number = self.found.form_numbers.borrow()[pointer].checked_sub(1)?;
        Some(self.found.forms.borrow()[number as usize])
    }

    fn remember(&self, pointer: Value, form: Form) -> Form {
        let mut forms = self.found.forms.borrow_mut();
        let mut numbers = self.found.form_numbers.borrow_mut();
        if forms.is_empty() {
            *numbers = self.func.value_table();
            forms.reserve(self.func.value_capacity() / 4);
        }
        forms.push(form);
        numbers[pointer] = forms.len() as u32;
        form
    }

    fn work_out_form(&self, mut pointer: Value) -> Form {
        let mut steps = SmallVec::<[Value; 8]>::new();
        let mut form = loop {
            if let Some(form) = self.known_form(pointer) {
                break form;
            }
            let base = if self.func[pointer].op == Op::Gep { Some(0) } else { self.func.forwarded_pointer(pointer) };
            let Some(base) = base.filter(|_| steps.len() < MAX_DEPTH) else {
                break self.remember(pointer, self.root_form(pointer, self.object(pointer)));
            };
            steps.push(pointer);
            pointer = self.func.operand(pointer, base);
        };
        for &gep in steps.iter().rev() {
            form = self.remember(gep, self.step(form, gep).unwrap_or_else(|| self.root_form(gep, form.object)));
        }
        form
    }

    fn root_form(&self, pointer: Value, object: Object) -> Form {
        let (func, ctx) = (self.func, &self.func.ctx);
        let constant = func.as_constant(pointer);
        let (root, offset) = match constant.and_then(|constant| global_and_offset(ctx, constant)) {
            Some((global, offset)) => (Root::Global(global), offset),
            None => (Root::Value(pointer), 0),
        };
        Form {
            address: Address { base: pointer, offset: 0 },
            object,
            origin: pointer,
            root: (!constant.is_some_and(Constant::has_undef)).then_some(root),
            terms: [None; 2],
            offset,
            bits: ctx.index_width(func[pointer].ty).map_or(0, |width| width.min(64) as u8),
            complete: true,
        }
    }

    /// The form of `gep`, given that of its base. Any other instruction just forwards its base.
    fn step(&self, mut form: Form, gep: Value) -> Option<Form> {
        let func = self.func;
        let Detail::Gep(source) = func[gep].detail else { return Some(form) };
        func.ctx.index_width(func[gep].ty).filter(|&width| width <= 64)?;
        let indices = &func.operands(gep)[1..];
        let mut is_constant = true;
        let offset = gep_offset(&func.ctx, source, indices.iter().map(|&index| func.as_int(index)), |at, scale| {
            is_constant = false;
            form.add_index(func, indices[at], scale);
        })?;
        form.offset = form.offset.wrapping_add(offset);
        form.address = match is_constant {
            true => Address { offset: form.address.offset.wrapping_add(offset), ..form.address },
            false => Address { base: gep, offset: 0 },
        };
        Some(form)
    }

    /// Whether no step from `base` to `pointer` can have left the object, and so be poison.
    pub(super) fn only_steps_forward(&self, mut pointer: Value, base: Value) -> bool {
        let is_small = |&index: &Value| {
            self.func.as_int(index).and_then(Int::to_i64).is_some_and(|index| (0..1 << 24).contains(&index))
        };
        for _ in 0..MAX_DEPTH {
            if pointer == base
                || self.func[pointer].op != Op::Gep
                || !self.func.operands(pointer)[1..].iter().all(is_small)
            {
                break;
            }
            pointer = self.func.operand(pointer, 0);
        }
        pointer == base
    }
}

/// The global that a constant points into, and how far.
pub fn global_and_offset(ctx: &Context, constant: &Constant) -> Option<(GlobalId, i64)> {
    match constant {
        &Constant::Global(global) => Some((global, 0)),
        Constant::Expr(expr) if expr.op == Op::Gep => {
            let ((_, base), indices) = expr.operands.split_first()?;
            let (global, start) = global_and_offset(ctx, base)?;
            let mut is_known = true;
            let indices = indices.iter().map(|(_, index)| index.as_int());
            let offset = gep_offset(ctx, expr.source?, indices, |_, _| is_known = false)?;
            is_known.then_some((global, start.wrapping_add(offset)))
        }
        _ => None,
    }
}

/// How far an `inbounds` `getelementptr` with constant indices moves, if that fits any index width.
pub fn inbounds_step(func: &Function, pointer: Value) -> Option<i16> {
    linear::constant_offset(func, pointer).filter(|_| func[pointer].flags.contains(Flags::INBOUNDS))?.try_into().ok()
}
