//! Statements that read and write memory.

use super::Generator;
use super::memory::{ESCAPED, GLOBAL, Place};
use super::types::Ty;
use super::values::{Id, Value};
use crate::ir::IntPred;

impl Generator {
    /// Somewhere to keep an integer of this type.
    pub fn cell(&mut self, ty: Ty) -> Option<Id> {
        let variable = self.variables.iter().find(|variable| variable.1 == ty).map(|variable| variable.0);
        (variable.filter(|_| self.random.one_in(2)))
            .or_else(|| ty.width().is_multiple_of(8).then(|| self.address(ty.size(), true)))
    }

    pub fn load(&mut self) {
        let ty = self.stored_type();
        let pointer = self.address(ty.size(), false);
        if self.noise.one_in(40) && !self[pointer].place.is_local() {
            self.emit(ty, "load volatile", &format!("{ty}, #0, align 1"), &[pointer]);
        } else {
            self.read(ty, pointer);
        }
    }

    /// Of any value, or of one that was loaded: to where it came from, or near there.
    pub fn store(&mut self) {
        let is_load =
            |value: &Value| value.ty != Ty::Ptr && value.recipe.as_ref().is_some_and(|it| it.opcode == "load");
        if let Some(loaded) = self.find(is_load).filter(|_| self.random.one_in(3)) {
            let (ty, source) = (self[loaded].ty, self[loaded].recipe.as_ref().map(|recipe| recipe.operands[0]));
            match source.filter(|&source| self[source].place.writable || self[source].place.room == 0) {
                Some(source) if self[source].place.room == 0 || !self.random.one_in(4) => self.write(loaded, source),
                _ => {
                    let pointer = self.address(ty.size(), true);
                    self.write(loaded, pointer);
                }
            }
        } else {
            let ty = self.stored_type();
            let value = self.operand(ty);
            let pointer = self.address(ty.size(), true);
            self.write(value, pointer);
        }
    }

    pub fn update(&mut self) {
        let ty = self.int_type();
        let Some(cell) = self.cell(ty) else { return };
        let (old, other) = (self.read(ty, cell), self.operand(ty));
        let new = self.combine(old, other);
        self.write(new, cell);
    }

    pub fn variable(&mut self) {
        let Some(&(variable, ty)) = self.variables.get(self.random.below(3)) else { return };
        if self.random.one_in(2) {
            self.read(ty, variable);
        } else {
            let value = self.operand(ty);
            self.write(value, variable);
        }
    }

    pub fn memset(&mut self, to: Id, size: u64) {
        let byte = if self.random.one_in(4) { self.pick_clean(Ty::Int(8)) } else { self.constant(Ty::Int(8)) };
        self.need("declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)");
        self.act(&format!("call void @llvm.memset.p0.i64(#0, #1, i64 {size}, i1 false)"), &[to, byte]);
    }

    pub fn bulk(&mut self) {
        let size = self.random.pick(&[0, 1, 3, 4, 8, 8, 16]);
        let (to, from) = (self.address(size.max(1), true), self.address(size.max(1), false));
        let name = if self[to].place.is_apart_from(self[from].place) { "memcpy" } else { "memmove" };
        if self.random.one_in(3) {
            return self.memset(to, size);
        }
        self.need(&format!("declare void @llvm.{name}.p0.p0.i64(ptr, ptr, i64, i1)"));
        self.act(&format!("call void @llvm.{name}.p0.p0.i64(#0, #1, i64 {size}, i1 false)"), &[to, from]);
    }

    /// Pointers as values: chosen, compared, kept in memory, or led out of their object.
    pub fn pointers(&mut self) {
        let (a, b) = (self.address(4, false), self.address(4, false));
        match self.random.below(6) {
            0 | 1 => {
                let condition = self.condition(true);
                self.select(condition, a, b);
            }
            2 => {
                self.relate(a, b);
                self.compare(IntPred::Eq, a, b);
            }
            3 if !self[a].place.is_local() && !self[b].place.is_local() => self.stray(a, b),
            _ => {
                let slot = self.escaped_slot();
                if self[a].place.covers(Place::ESCAPED) && self.random.one_in(2) {
                    self.write(a, slot);
                } else {
                    let loaded = self.read(Ty::Ptr, slot);
                    self.locate(loaded, Place::ESCAPED);
                    self.store();
                }
            }
        }
    }

    /// Leads `from` into the object of `to`. Though it equals a pointer there, it may touch nothing.
    fn stray(&mut self, from: Id, to: Id) {
        let (word, in_scope) = (Ty::Int(64), self.scope.len());
        let beside = self.emit_once(Ty::Ptr, "getelementptr i8,", "#0, i64 1", &[from]);
        let [start, end] = [from, to].map(|pointer| self.emit_once(word, "ptrtoint", "#0 to i64", &[pointer]));
        let distance = self.emit_once(word, "sub i64", "$0, $1", &[end, start]);
        // Nothing else may depend on where objects lie.
        self.scope.truncate(in_scope);
        let stray = self.emit_once(Ty::Ptr, "getelementptr i8,", "#0, #1", &[beside, distance]);
        let again = self.gep("i8, #0, i64 1", &[to], self[to].place.offset(1));
        let (mut arm, mut next) = (self.label(), self.label());
        let same = self.compare(IntPred::Eq, stray, again);
        self.fork(same, &mut arm, &mut next);
        self.begin(&arm);
        let value = self.read(Ty::Int(16), again);
        self.see(value);
        self.jump(&mut next);
        self.begin(&next);
    }

    /// Two accesses to one place, and between them something that may write there.
    pub fn sandwich(&mut self) {
        let ty = Ty::Int(self.random.pick(&[8, 32, 32, 64]));
        let pointer = self.address(16, true);
        if self[pointer].place.covers(Place::ESCAPED) && self.random.one_in(3) {
            let slot = self.escaped_slot();
            self.write(pointer, slot);
        }
        let value = self.operand(ty);
        let first = if self.random.one_in(2) { self.read(ty, pointer) } else { value };
        if first == value {
            self.write(value, pointer);
        }
        self.scope.push(pointer);
        let fillings: [fn(&mut Self); 6] =
            [Self::call, Self::call, Self::store, Self::bulk, Self::pointers, Self::branch];
        self.random.pick(&fillings)(self);
        if self.random.one_in(4) {
            self.write(first, pointer);
        }
        let second = self.read(ty, pointer);
        self.see(second);
    }

    /// An access that cannot trap, in a loop that may never make it. A sanitizer minds if it moves out.
    pub fn seldom_access(&mut self) {
        self.need(GLOBAL);
        let (global, wanted) = (self.literal(Ty::Ptr, "@g0"), self.pick_clean(Ty::BOOL));
        self[global].place = Place::ESCAPED;
        self.few_trips(&[], |this, count, _| {
            let (coin, mut end) = (this.coin(count), this.label());
            let condition = this.binary("and", coin, wanted);
            this.go_on_if(condition, &mut end);
            let old = this.read(Ty::Int(32), global);
            if this.random.one_in(2) {
                let new = this.with_number("add", old, 1);
                this.write(new, global);
            } else {
                this.see(old);
            }
            this.jump(&mut end);
            this.begin(&end);
            Vec::new()
        });
    }

    fn escaped_slot(&mut self) -> Id {
        self.need(ESCAPED);
        self.need(GLOBAL);
        self.literal(Ty::Ptr, "@escaped")
    }
}
