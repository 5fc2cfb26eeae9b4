//! Objects, and pointers into them that overlap in every way but stay in bounds.
//!
//! Aliasing metadata is true by construction. Every object is laid out as pairs of two four-byte
//! types, so an address modulo 8 decides its `tbaa`; the scopes tell arguments from globals.

use super::Generator;
use super::types::Ty;
use super::values::{Id, Value};

const OBJECT_SIZE: u64 = 32;
/// What the interpreter's buffers leave after any pointer argument.
const ARGUMENT_ROOM: u64 = 200;

const TAGS: &str = r#"!10 = !{!"types"}
!11 = !{!"char", !10, i64 0}
!12 = !{!"low", !11, i64 0}
!13 = !{!"high", !11, i64 0}
!14 = !{!"pair", !12, i64 0, !13, i64 4}
!15 = !{!11, !11, i64 0}
!16 = !{!12, !12, i64 0}
!17 = !{!14, !12, i64 0}
!18 = !{!13, !13, i64 0}
!19 = !{!14, !13, i64 4}
!20 = !{!"domain"}
!21 = !{!"arguments", !20}
!22 = !{!"globals", !20}
!23 = !{!21}
!24 = !{!22}"#;

/// A global that holds a pointer with [`Place::ESCAPED`], through which `@bump` writes.
pub(super) const ESCAPED: &str = "@escaped = global ptr @g0";
pub(super) const GLOBAL: &str = "@g0 = global [4 x i64] [i64 1, i64 -2, i64 4294967299, i64 0], align 8";

/// What is sure of a pointer. The default allows no access.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    /// How many bytes from it on can be read.
    pub room: u64,
    /// Its address modulo 8.
    phase: Option<u64>,
    pub writable: bool,
    origin: Option<Origin>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Argument,
    Global,
    Local,
}

impl Place {
    pub const ESCAPED: Place = Place { room: 16, phase: Some(0), writable: true, origin: None };

    /// Of a pointer that may be either.
    pub fn meet(self, other: Place) -> Place {
        Place {
            room: self.room.min(other.room),
            phase: self.phase.filter(|_| self.phase == other.phase),
            writable: self.writable && other.writable,
            origin: self.origin.filter(|_| self.origin == other.origin),
        }
    }

    pub fn covers(self, other: Place) -> bool {
        self.room >= other.room
            && self.writable >= other.writable
            && other.phase.is_none_or(|it| self.phase == Some(it))
    }

    /// After up to `times` strides.
    pub fn strided(self, stride: u64, times: u64) -> Place {
        let phase = self.phase.filter(|_| stride.is_multiple_of(8));
        Place { room: self.room.saturating_sub(stride * times), phase, ..self }
    }

    pub fn offset(self, offset: u64) -> Place {
        Place { room: self.room.saturating_sub(offset), phase: self.phase.map(|it| (it + offset) % 8), ..self }
    }

    /// The same place, computed from other operands, which may point into other objects.
    pub fn reached_from<'v>(self, mut operands: impl Iterator<Item = &'v Value>) -> Place {
        let is_same = operands.all(|operand| operand.ty != Ty::Ptr || operand.place.origin == self.origin);
        Place { origin: self.origin.filter(|_| is_same), ..self }
    }

    pub fn is_apart_from(self, other: Place) -> bool {
        self.origin.zip(other.origin).is_some_and(|(a, b)| a != b)
    }

    /// Whether it may be on the stack.
    pub fn is_local(self) -> bool {
        self.origin.is_none_or(|origin| origin == Origin::Local)
    }
}

impl Generator {
    /// Brings a few objects into scope, and returns the parameters among them.
    pub fn objects(&mut self) -> Vec<String> {
        let place = |origin, room| Place { room, phase: Some(0), writable: true, origin: Some(origin) };
        let mut parameters = Vec::new();
        for _ in 0..1 + self.random.below(2) {
            let attrs = self.random.pick(&["", "", "", " noalias", " align 8 dereferenceable(16)"]);
            let id = self.define(Ty::Ptr, true);
            self[id].place = place(Origin::Argument, ARGUMENT_ROOM);
            parameters.push(format!("ptr{attrs} {}", self[id].text));
        }
        let table = "@table = constant [4 x i64] [i64 72623859790382856, i64 -1, i64 12884901890, i64 0], align 8";
        for global in [GLOBAL, "@g1 = global [32 x i8] zeroinitializer, align 8", table] {
            if self.random.one_in(3) {
                self.need(global);
                let id = self.literal(Ty::Ptr, global.split(' ').next().unwrap_or(global));
                self[id].place = Place { writable: global != table, ..place(Origin::Global, OBJECT_SIZE) };
                self.scope.push(id);
            }
        }
        for _ in 0..self.random.pick(&[0, 0, 1, 2]) {
            let id = self.emit_once(Ty::Ptr, "alloca", &format!("[{OBJECT_SIZE} x i8], align 8"), &[]);
            self[id].place = place(Origin::Local, OBJECT_SIZE);
            self.initialize(id);
        }
        for _ in 0..self.random.pick(&[0, 1, 2, 3]) {
            let ty = self.int_type();
            let id = self.emit_once(Ty::Ptr, "alloca", &ty.to_string(), &[]);
            self.scope.pop();
            self.variables.push((id, ty));
            if !self.style.undef || self.random.one_in(2) {
                let value = self.operand(ty);
                self.write(value, id);
            }
        }
        parameters
    }

    /// Fills an alloca, perhaps in a lifetime that has just begun.
    fn initialize(&mut self, alloca: Id) {
        if self.random.one_in(4) {
            for mark in ["start", "end", "start"].iter().skip(self.random.pick(&[0, 2])) {
                self.need(&format!("declare void @llvm.lifetime.{mark}.p0(ptr)"));
                self.act(&format!("call void @llvm.lifetime.{mark}.p0(#0)"), &[alloca]);
            }
        }
        if !self.style.undef || self.random.one_in(2) {
            self.memset(alloca, OBJECT_SIZE);
        }
    }

    /// Records where a new pointer points. No flag can make poison of one that is in bounds.
    pub fn locate(&mut self, pointer: Id, place: Place) {
        self[pointer].place = place;
        self[pointer].clean |= place.room > 0;
    }

    pub fn gep(&mut self, template: &str, operands: &[Id], place: Place) -> Id {
        let id = self.emit(Ty::Ptr, "getelementptr", template, operands);
        self.locate(id, place);
        id
    }

    /// A pointer with room for `size` bytes, which are no more than 16.
    pub fn address(&mut self, size: u64, to_write: bool) -> Id {
        let base = self.find(|it| it.place.room >= size && it.place.writable >= to_write);
        let base = base.expect("there is always a pointer argument");
        let (place, offset) = (self[base].place, self.random.pick(&[0, 1, 2, 3, 4, 4, 4, 8, 8, 12]));
        let stride = self.random.pick(&[1, 4, 4, 8]);
        match self.random.below(10) {
            0..2 if place.room >= size + offset => {
                self.gep(&format!("i8, #0, i64 {offset}"), &[base], place.offset(offset))
            }
            2 if place.room >= size + 12 => {
                let (index, field) = (offset / 8, offset / 4 % 2);
                let template = format!("{{ i32, i32 }}, #0, i64 {index}, i32 {field}");
                self.gep(&template, &[base], place.offset(8 * index + 4 * field))
            }
            3 if place.room >= size + 12 => {
                let beyond = self.gep("i32, #0, i64 3", &[base], place.offset(12));
                let back = self.emit_once(Ty::Ptr, "getelementptr inbounds", "i64, #0, i64 -1", &[beyond]);
                self.locate(back, place.offset(4));
                back
            }
            4 | 5 if place.room >= size + 3 * stride && self.style.widths[0] >= 4 => {
                let (value, mask) = (self.pick_clean(self.main_type()), self.random.pick(&[1, 3]));
                let mut index = self.with_number("and", value, mask);
                if self.style.widths[0] < 64 && self.random.one_in(2) {
                    index = self.resize(index, Ty::Int(64));
                }
                self.gep(&format!("i{}, #0, #1", 8 * stride), &[base, index], place.strided(stride, 3))
            }
            _ => base,
        }
    }

    /// A type that fills its bytes.
    pub fn stored_type(&mut self) -> Ty {
        match (self.int_type(), self.random.below(12)) {
            (ty, 0..8) if ty.width().is_multiple_of(8) => ty,
            (_, 11) => self.random.pick(&[Ty::Float(32), Ty::Ints(2, 16), Ty::Ints(4, 8)]),
            _ => Ty::Int(self.random.pick(&[8, 16, 32, 32, 64])),
        }
    }

    /// The alignment and the aliasing metadata of an access.
    pub fn access_suffix(&mut self, ty: Ty, pointer: Id) -> String {
        let Place { phase, origin, writable, room } = self[pointer].place;
        let mut text = format!(", align {}", 1 << phase.map_or(0, |it| it.trailing_zeros().min(3)));
        if self.style.alias_tags && room > 0 {
            self.need(TAGS);
            match phase.filter(|phase| phase % 4 + ty.size() <= 4) {
                _ if self.noise.one_in(4) => {}
                Some(phase) => text += &format!(", !tbaa !{}", 16 + phase / 4 * 2 + self.noise.word() % 2),
                None => text += ", !tbaa !15",
            }
            text += match origin.filter(|_| self.noise.one_in(2)) {
                Some(Origin::Argument) => ", !alias.scope !23, !noalias !24",
                Some(Origin::Global) if writable => ", !alias.scope !24, !noalias !23",
                _ => "",
            };
        }
        if let Some(group) = self.access_group {
            text += &format!(", !llvm.access.group !{group}");
        }
        text
    }

    pub fn load_promises(&mut self, ty: Ty) -> String {
        match (ty, self.noise.below(4)) {
            (Ty::Ptr, _) => ", !nonnull !{}".into(),
            (Ty::Int(4..), 0) => format!(", !range !{{{ty} 0, {ty} {}}}", self.noise.pick(&[2, 4, 7])),
            (_, 1) if self.memory_is_clean => ", !noundef !{}".into(),
            _ => String::new(),
        }
    }

    pub fn read(&mut self, ty: Ty, pointer: Id) -> Id {
        self.emit(ty, "load", &format!("{ty}, #0"), &[pointer])
    }

    pub fn write(&mut self, value: Id, pointer: Id) {
        self.memory_is_clean &= self[value].clean;
        let suffix = self.access_suffix(self[value].ty, pointer);
        let volatile = if self.noise.one_in(40) && !self[pointer].place.is_local() { " volatile" } else { "" };
        self.act(&format!("store{volatile} #0, #1{suffix}"), &[value, pointer]);
    }
}
