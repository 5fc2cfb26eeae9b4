//! The generator's values: how they are written, and how operands are picked.
//!
//! In the template of an instruction, `$0` is its first operand and `#0` the same with its type.

use std::ops::{Index, IndexMut};

use super::memory::Place;
use super::types::Ty;
use super::{Generator, floats};
use crate::ir::Int;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Id(pub usize);

pub(super) struct Value {
    pub text: String,
    pub ty: Ty,
    /// Unlikely to be poison or `undef`, and so fit for a branch or an address.
    pub clean: bool,
    pub used: bool,
    pub int: Option<Int>,
    /// How to compute it again, if that is safe wherever its operands are.
    pub recipe: Option<Recipe>,
    /// Values that are equal to it some of the time, such as the phis that it flows into.
    pub kin: Vec<Id>,
    pub place: Place,
    /// Whether it is a pointer that may have left its object.
    pub strays: bool,
}

#[derive(Clone)]
pub(super) struct Recipe {
    /// Flags go between this and the template.
    pub opcode: &'static str,
    pub template: String,
    pub operands: Vec<Id>,
}

impl Index<Id> for Generator {
    type Output = Value;
    fn index(&self, id: Id) -> &Value {
        &self.values[id.0]
    }
}

impl IndexMut<Id> for Generator {
    fn index_mut(&mut self, id: Id) -> &mut Value {
        &mut self.values[id.0]
    }
}

/// Writing.
impl Generator {
    pub fn literal(&mut self, ty: Ty, text: impl Into<String>) -> Id {
        let (text, place) = (text.into(), Place::default());
        let (int, recipe, kin) = (None, None, Vec::new());
        self.values.push(Value { text, ty, clean: true, used: false, int, recipe, kin, place, strays: false });
        Id(self.values.len() - 1)
    }

    /// A new name, in scope from here on.
    pub fn define(&mut self, ty: Ty, clean: bool) -> Id {
        let id = self.literal(ty, format!("%v{}", self.values.len()));
        self[id].clean = clean;
        self.scope.push(id);
        id
    }

    pub fn fill(&mut self, template: &str, operands: &[Id]) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest.find(['$', '#']) {
            let operand = &mut self[operands[usize::from(rest.as_bytes()[at + 1] - b'0')]];
            operand.used = true;
            text += &rest[..at];
            if rest[at..].starts_with('#') {
                text += &format!("{} ", operand.ty);
            }
            text += &operand.text;
            rest = &rest[at + 2..];
        }
        text + rest
    }

    /// An instruction without a result.
    pub fn act(&mut self, template: &str, operands: &[Id]) {
        let text = self.fill(template, operands);
        self.line(text);
    }

    /// An instruction with a result, and perhaps with promises that it may break.
    pub fn emit(&mut self, ty: Ty, opcode: &'static str, template: &str, operands: &[Id]) -> Id {
        let risky = self.noise.one_in(self.style.flag_odds);
        let flags = self.forced_flags.take().or_else(|| risky.then(|| self.flags(opcode, ty))).unwrap_or_default();
        let mut text = format!("{opcode}{flags} {}", self.fill(template, operands));
        let mut clean = flags.is_empty() && operands.iter().all(|&operand| self[operand].clean);
        match opcode {
            "load" => {
                let promises = if risky { self.load_promises(ty) } else { String::new() };
                clean &= self.memory_is_clean && promises.is_empty();
                text += &(self.access_suffix(ty, operands[0]) + &promises);
            }
            "shl" | "lshr" | "ashr" => {
                clean &= self[operands[1]].int.as_ref().is_some_and(|by| by.as_shift() < ty.width())
            }
            "fptosi" | "fptoui" => clean = false,
            _ => {}
        }
        let id = self.define(ty, clean);
        self.line(format_args!("%v{} = {text}", id.0));
        self[id].recipe = Some(Recipe { opcode, template: template.into(), operands: operands.into() });
        id
    }

    /// An instruction that is not to be repeated elsewhere.
    pub fn emit_once(&mut self, ty: Ty, opcode: &'static str, template: &str, operands: &[Id]) -> Id {
        let id = self.emit(ty, opcode, template, operands);
        self[id].recipe = None;
        id
    }

    /// Runs `body` with no flags but those that it asks for.
    pub fn unflagged<T>(&mut self, body: impl FnOnce(&mut Self) -> T) -> T {
        let flag_odds = std::mem::replace(&mut self.style.flag_odds, usize::MAX);
        let result = body(self);
        self.style.flag_odds = flag_odds;
        result
    }

    fn flags(&mut self, opcode: &str, ty: Ty) -> String {
        let choices: &[&str] = match (opcode, ty) {
            ("add" | "sub" | "mul" | "shl" | "trunc", _) => &[" nsw", " nsw", " nuw", " nuw nsw"],
            ("udiv" | "sdiv" | "lshr" | "ashr", _) => &[" exact"],
            ("or", _) => &[" disjoint"],
            ("zext" | "uitofp", _) => &[" nneg"],
            ("icmp", _) => &[" samesign", "", ""],
            ("getelementptr", _) => &[" inbounds", " inbounds", " nuw", " nusw", " inbounds nuw"],
            ("fadd" | "fsub" | "fmul" | "fdiv" | "frem" | "fneg" | "fcmp" | "fpext" | "fptrunc", _) => floats::FLAGS,
            ("select" | "call", _) if ty.is_float() => floats::FLAGS,
            ("call", Ty::Int(4..)) => return format!(" range({ty} 0, {})", self.noise.pick(&[2, 4, 7])),
            ("call", Ty::Ptr) => &[" nonnull", " noundef", " align 8", " dereferenceable(4)"],
            _ => &[""],
        };
        self.noise.pick(choices).into()
    }
}

/// Picking.
impl Generator {
    pub fn main_type(&self) -> Ty {
        Ty::Int(self.style.widths[0])
    }

    pub fn int_type(&mut self) -> Ty {
        Ty::Int(self.style.widths[self.random.pick(&[0, 0, 0, 0, 0, 1, 1, 2])])
    }

    /// An integer, or a vector of them.
    pub fn ints_type(&mut self) -> Ty {
        let lane = self.int_type();
        self.shaped(lane)
    }

    pub fn int(&mut self, int: Int) -> Id {
        let id = self.literal(Ty::Int(int.width()), int.to_string());
        self[id].int = Some(int);
        id
    }

    pub fn number(&mut self, ty: Ty, number: i64) -> Id {
        let lane = self.int(Int::signed(ty.width(), number));
        self.splat(ty, lane)
    }

    pub fn constant(&mut self, ty: Ty) -> Id {
        let text = match ty {
            _ if self.style.undef && self.noise.one_in(6) => return self.blank(ty),
            Ty::Int(width) => {
                let int = self.favourite(width);
                return self.int(int);
            }
            Ty::Float(_) => return self.float_constant(ty),
            Ty::Ints(lanes, _) | Ty::Floats(lanes, _) => {
                let (first, is_splat) = (self.constant(ty.lane()), !self.random.one_in(3));
                let lanes = (0..lanes).map(|_| if is_splat { first } else { self.constant(ty.lane()) }).collect();
                return self.vector_of(ty, lanes);
            }
            Ty::Ptr => "null".into(),
            Ty::Pair(a, b) => format!("{{ i{a} {}, i{b} {} }}", self.favourite(a), self.favourite(b)),
        };
        self.literal(ty, text)
    }

    pub fn blank(&mut self, ty: Ty) -> Id {
        let text = self.noise.pick(&["undef", "undef", "poison"]);
        let id = self.literal(ty, text);
        self[id].clean = false;
        id
    }

    pub fn poison(&mut self, ty: Ty) -> Id {
        let id = self.literal(ty, "poison");
        self[id].clean = false;
        id
    }

    pub fn favourite(&mut self, width: u32) -> Int {
        match self.random.below(8) {
            0..4 => Int::signed(width, self.random.pick(&self.style.numbers) + self.random.pick(&[0, 0, 0, -1, 1])),
            4 => Int::signed(width, self.random.pick(&[0, 1, -1])),
            _ => self.random.int(width),
        }
    }

    /// One of `among` that passes `test`, most often a late one.
    pub fn recent(&mut self, among: &[Id], test: impl Fn(&Value) -> bool) -> Option<Id> {
        let fitting: Vec<Id> = among.iter().rev().copied().filter(|&id| test(&self[id])).collect();
        let reach = self.random.pick(&[1, 2, 4, usize::MAX]).min(fitting.len());
        fitting.get(self.random.below(reach.max(1))).copied()
    }

    pub fn find(&mut self, test: impl Fn(&Value) -> bool) -> Option<Id> {
        self.recent(&self.scope.clone(), test)
    }

    /// A value in scope, or a new one if none has this type.
    pub fn pick(&mut self, ty: Ty) -> Id {
        self.find(|value| value.ty == ty).unwrap_or_else(|| self.make(ty))
    }

    pub fn pick_clean(&mut self, ty: Ty) -> Id {
        self.find(|value| value.ty == ty && value.clean).unwrap_or_else(|| {
            if ty.is_float() { self.float(ty, 1.0) } else { self.unflagged(|this| this.number(ty, 1)) }
        })
    }

    /// If possible, one that may be poison.
    pub fn pick_risky(&mut self, ty: Ty) -> Id {
        self.find(|value| value.ty == ty && !value.clean).unwrap_or_else(|| self.pick(ty))
    }

    /// A different value of the same type.
    pub fn another(&mut self, first: Id) -> Id {
        let (ty, text) = (self[first].ty, self[first].text.clone());
        self.find(|value| value.ty == ty && value.text != text).unwrap_or_else(|| self.constant(ty))
    }

    /// Now and then a constant.
    pub fn operand(&mut self, ty: Ty) -> Id {
        if self.random.below(5) < 2 { self.constant(ty) } else { self.pick(ty) }
    }

    fn make(&mut self, ty: Ty) -> Id {
        match ty {
            Ty::Int(_) => {
                let value = self.pick(self.main_type());
                self.resize(value, ty)
            }
            Ty::Float(_) => {
                let int = self.pick(self.main_type());
                self.cast("sitofp", int, ty)
            }
            Ty::Ints(..) | Ty::Floats(..) => self.build_vector(ty),
            Ty::Ptr | Ty::Pair(..) => self.constant(ty),
        }
    }

    /// Makes the two likely to be tried in each other's place.
    pub fn relate(&mut self, a: Id, b: Id) {
        self[a].kin.push(b);
        self[b].kin.push(a);
    }
}
