//! Loads that can be told from what was written, or from one another, and near misses of those.

use super::Generator;
use super::memory::{GLOBAL, Place};
use super::types::Ty;
use super::values::Id;
use crate::ir::IntPred;

/// So narrow that any index of it, however it wraps, stays within an argument's buffer.
const INDEX: Ty = Ty::Int(5);
const WORD: Ty = Ty::Int(32);

impl Generator {
    pub fn forwarding(&mut self) {
        let shapes: [fn(&mut Self); 8] = [
            Self::window,
            Self::window,
            Self::chosen_pointers,
            Self::pieces,
            Self::equal_store,
            Self::tested_store,
            Self::atomics,
            Self::invariant,
        ];
        self.random.pick(&shapes)(self);
    }

    /// A loop that reads and writes neighbouring cells, and the cell of the best index so far.
    fn window(&mut self) {
        let array = self.find(|it| it.place.room >= 200 && it.place.writable).expect("there is a pointer argument");
        let middle = self.gep("i8, #0, i64 64", &[array], self[array].place.offset(64));
        let (flags, extension) =
            self.random.pick(&[(" nsw", "sext"), (" nuw", "zext"), ("", "sext"), (" nuw", "sext")]);
        let [start, row] = [(); 2].map(|()| {
            let value = self.pick_clean(INDEX);
            if flags.is_empty() { value } else { self.with_number("and", value, 1) }
        });
        let has_rows = self.random.one_in(2);
        self.few_trips(&[start, start], |this, _, now| {
            let add = |this: &mut Self, a: Id, b: Id| {
                this.forced_flags = Some(if this.noise.one_in(8) { "" } else { flags }.into());
                this.emit_once(INDEX, "add", "#0, $1", &[a, b])
            };
            let cell = |this: &mut Self, index: Id| {
                let index = if has_rows { add(this, row, index) } else { index };
                let step = this.random.below(3) as i64;
                let step = Some(this.number(INDEX, step)).filter(|_| step > 0);
                let index = step.map_or(index, |step| add(this, index, step));
                let wide = this.unflagged(|this| this.cast(extension, index, Ty::Int(64)));
                let pointer = this.emit_once(Ty::Ptr, "getelementptr", "i32, #0, #1", &[middle, wide]);
                let mut place = this[middle].place.strided(4, 0);
                place.room = 4;
                this.locate(pointer, place);
                pointer
            };
            let mut best = now[1];
            for _ in 0..2 + this.random.below(2) {
                let pointer = cell(this, now[0]);
                if this.random.one_in(3) {
                    let value = this.operand(WORD);
                    this.write(value, pointer);
                    continue;
                }
                let value = this.read(WORD, pointer);
                this.see(value);
                if this.random.one_in(4) {
                    let pointer = cell(this, now[1]);
                    let top = this.read(WORD, pointer);
                    let is_better = this.unflagged(|this| this.compare(IntPred::Sgt, value, top));
                    best = this.select(is_better, now[0], now[1]);
                }
            }
            let one = this.number(INDEX, 1);
            vec![add(this, now[0], one), best]
        });
        self.scope.retain(|&id| id != middle);
    }

    /// Accesses through one or two choices between two pointers, and through those themselves.
    fn chosen_pointers(&mut self) {
        let mut pointers = vec![self.address(8, true), self.address(8, true)];
        for &pointer in &pointers {
            self.touch(WORD, pointer);
        }
        let mut condition = self.condition(true);
        for turn in 0..1 + self.random.below(2) {
            let (yes, no) = (pointers[turn], pointers[1 - turn]);
            let choose = if self.random.one_in(2) { Self::select } else { Self::diamond };
            let mut chosen = choose(self, condition, yes, no);
            self.locate(chosen, self[yes].place.meet(self[no].place));
            if self.random.one_in(3) {
                let offset = self.random.pick(&[2, 4]);
                chosen = self.gep(&format!("i8, #0, i64 {offset}"), &[chosen], self[chosen].place.offset(offset));
            }
            pointers.push(chosen);
            if self.random.one_in(2) {
                condition = self.condition(true);
            }
        }
        self.touch(WORD, pointers[2]);
        for _ in 0..2 {
            let pointer = self.random.pick(&pointers);
            self.touch(WORD, pointer);
        }
    }

    fn touch(&mut self, ty: Ty, pointer: Id) {
        if self.random.one_in(2) {
            let value = self.operand(ty);
            self.write(value, pointer);
        } else {
            let value = self.read(ty, pointer);
            self.see(value);
        }
    }

    /// Writes of several types into old or new memory, some of them on one path only, and a load across them.
    fn pieces(&mut self) {
        let in_scope = self.scope.len();
        let (declaration, call) = match self.random.below(4) {
            0 => ("declare ptr @calloc(i64, i64)", "ptr @calloc(i64 2, i64 8)"),
            1 if self.style.undef => ("declare ptr @malloc(i64)", "ptr @malloc(i64 16)"),
            _ => ("", ""),
        };
        let object = if call.is_empty() {
            self.address(16, true)
        } else {
            self.need(declaration);
            let block = self.unflagged(|this| this.emit_once(Ty::Ptr, "call", call, &[]));
            self.locate(block, Place::ESCAPED);
            block
        };
        let part = |this: &mut Self| {
            let offset = this.random.pick(&[0, 0, 1, 2, 4]);
            this.gep(&format!("i8, #0, i64 {offset}"), &[object], this[object].place.offset(offset))
        };
        for _ in 0..self.random.below(4) {
            let (pointer, ty) = (part(self), self.stored_type());
            let mut end = self.random.one_in(4).then(|| self.label());
            if let Some(end) = &mut end {
                let condition = self.pick_clean(Ty::BOOL);
                self.go_on_if(condition, end);
            }
            if self.random.one_in(4) || ty.size() > 8 {
                let size = self.random.pick(&[2, 4, 8]);
                self.memset(pointer, size);
            } else {
                let value = self.operand(ty);
                self.write(value, pointer);
            }
            if let Some(end) = &mut end {
                self.jump(end);
                self.begin(end);
            }
        }
        let ty = self.random.pick(&[Ty::Int(16), WORD, WORD, Ty::Int(64), Ty::Float(32), Ty::Ints(2, 16)]);
        let pointer = part(self);
        let value = self.read(ty, pointer);
        self.see(value);
        // Nothing else may depend on where a new block lies.
        self.scope.truncate(in_scope);
    }

    /// What a cell holds is stored to another, which may overlap it wholly or in part.
    fn equal_store(&mut self) {
        let (cell, other) = (self.address(4, true), self.address(4, true));
        let mut value = self.operand(WORD);
        if self.random.one_in(2) {
            value = self.read(WORD, cell);
        } else {
            self.write(value, cell);
        }
        self.write(value, other);
        let again = self.read(WORD, cell);
        self.see(again);
    }

    /// A constant is stored where a branch has found it, on one edge or on two, or has found another.
    fn tested_store(&mut self) {
        let (ty, cell) = (Ty::Int(8), self.address(1, true));
        let (constant, mut found, mut end) = (self.number(ty, 0), self.label(), self.label());
        for _ in 0..1 + self.random.below(2) {
            let (value, mut next) = (self.read(ty, cell), self.label());
            if self.random.one_in(4) {
                self.store();
            }
            let pred = self.random.pick(&[IntPred::Eq, IntPred::Eq, IntPred::Sle]);
            let test = self.unflagged(|this| this.compare(pred, value, constant));
            self.fork(test, &mut found, &mut next);
            self.begin(&next);
            self.store();
        }
        self.jump(&mut end);
        self.begin(&found);
        self.write(constant, cell);
        self.jump(&mut end);
        self.begin(&end);
    }

    /// One thread shows no fault of ordering, but it does show a value taken from the wrong access.
    fn atomics(&mut self) {
        self.need(GLOBAL);
        let global = self.literal(Ty::Ptr, "@g0");
        let cells =
            [0, 4].map(|offset| self.gep(&format!("i8, #0, i64 {offset}"), &[global], Place::ESCAPED.offset(offset)));
        for _ in 0..4 {
            let (cell, value) = (self.random.pick(&cells), self.pick_clean(WORD));
            match self.random.below(6) {
                0 => {
                    let ordering = self.random.pick(&["unordered", "release", "seq_cst"]);
                    self.act(&format!("store atomic #0, #1 {ordering}, align 4"), &[value, cell]);
                }
                1 | 2 => {
                    let ordering = self.random.pick(&["unordered", "unordered", "monotonic", "acquire"]);
                    let loaded = self.emit_once(WORD, "load atomic", &format!("i32, #0 {ordering}, align 4"), &[cell]);
                    self[loaded].clean &= self.memory_is_clean;
                    self.see(loaded);
                }
                3 => _ = self.emit_once(WORD, "atomicrmw", "add #0, #1 monotonic, align 4", &[cell, value]),
                _ => self.touch(WORD, cell),
            }
        }
    }

    /// A cell that is promised to keep its value, until the promise is ended and it changes.
    fn invariant(&mut self) {
        let in_scope = self.scope.len();
        let (old, new) = (self.pick_clean(WORD), self.pick_clean(WORD));
        self.need("declare ptr @calloc(i64, i64)");
        let cell = self.unflagged(|this| this.emit_once(Ty::Ptr, "call", "ptr @calloc(i64 2, i64 8)", &[]));
        self.scope.pop();
        let load = |this: &mut Self, pointer: Id, tag: &str| {
            let value = this.define(WORD, true);
            this.act(&format!("$0 = load i32, #1, align 4{tag}"), &[value, pointer]);
            this.see(value);
        };
        if self.random.one_in(2) {
            let tag = ", !invariant.group !{}";
            self.act(&format!("store #0, #1, align 4{tag}"), &[old, cell]);
            load(self, cell, tag);
            self.need("declare ptr @llvm.launder.invariant.group.p0(ptr)");
            let launder = "ptr @llvm.launder.invariant.group.p0(#0)";
            let renewed = self.unflagged(|this| this.emit_once(Ty::Ptr, "call", launder, &[cell]));
            self.act("store #0, #1, align 4", &[new, renewed]);
            load(self, cell, "");
            load(self, renewed, tag);
        } else {
            self.need("declare ptr @llvm.invariant.start.p0(i64, ptr)");
            self.need("declare void @llvm.invariant.end.p0(ptr, i64, ptr)");
            self.act("store #0, #1, align 4", &[old, cell]);
            let start = "ptr @llvm.invariant.start.p0(i64 4, #0)";
            let promise = self.unflagged(|this| this.emit_once(Ty::Ptr, "call", start, &[cell]));
            if self.random.one_in(2) {
                self.act("call void @llvm.invariant.end.p0(#0, i64 4, #1)", &[promise, cell]);
                self.act("store #0, #1, align 4", &[new, cell]);
            }
            load(self, cell, "");
        }
        self.scope.truncate(in_scope);
    }
}
