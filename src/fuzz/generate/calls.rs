//! Calls with each kind of effect, and markers. A callee really does all that it declares.

use super::Generator;
use super::memory::{ESCAPED, GLOBAL, Place};
use super::types::Ty;
use super::values::Id;
use crate::ir::IntPred;

const PURE: &str = "define i32 @pure(i32 %x) nounwind willreturn memory(none) {
  %y = xor i32 %x, 3
  ret i32 %y
}";
const PEEK: &str = "define i32 @peek(ptr captures(none) %p) nounwind willreturn memory(argmem: read) {
  %q = getelementptr i8, ptr %p, i64 4
  %x = load i32, ptr %q, align 1
  ret i32 %x
}";
const POKE: &str = "define void @poke(ptr captures(none) %p, i32 %x) nounwind willreturn memory(argmem: write) {
  %q = getelementptr i8, ptr %p, i64 2
  store i32 %x, ptr %q, align 1
  ret void
}";
const GLANCE: &str = "define i32 @glance() nounwind willreturn memory(read) {
  %p = load ptr, ptr @escaped
  %x = load i32, ptr %p
  ret i32 %x
}";
const BUMP: &str = "define i32 @bump() {
  %p = load ptr, ptr @escaped
  %x = load i64, ptr %p
  %y = add i64 %x, 4294967297
  store i64 %y, ptr %p
  %z = trunc i64 %x to i32
  ret i32 %z
}";
const LEAK: &str = "define void @leak(ptr %p) nounwind willreturn memory(write, argmem: none) {
  store ptr %p, ptr @escaped
  ret void
}";
const SAME: &str = "define ptr @same(ptr %p) nounwind willreturn memory(none) {
  ret ptr %p
}";
/// It has no effect, but it may not be called where it was not.
pub(super) const RATIO: &str = "define i32 @ratio(i32 %x) nounwind willreturn memory(none) {
  %y = udiv i32 1000, %x
  ret i32 %y
}";
pub(super) const CHECK: &str = "define void @check(i1 %fine) nounwind memory(inaccessiblemem: readwrite) {
  br i1 %fine, label %yes, label %no
yes:
  ret void
no:
  call void @exit(i32 1)
  unreachable
}";
pub(super) const EXIT: &str = "declare void @exit(i32) noreturn nounwind memory(inaccessiblemem: readwrite)";
const ELEMENT: &str = "@llvm.preserve.array.access.index.p0.p0";
const PERSONALITY: &str = "declare i32 @__gcc_personality_v0(...)";

const DEBUG_INFO: &str = r#"!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}"#;

impl Generator {
    pub fn see(&mut self, value: Id) {
        self.need("declare void @see(...) nounwind memory(inaccessiblemem: readwrite)");
        let returns = if self.noise.one_in(10) { "" } else { " willreturn" };
        self.act(&format!("call void (...) @see(#0){returns}"), &[value]);
    }

    pub fn call(&mut self) {
        let word = Ty::Int(32);
        let callee = self.random.pick(&[PURE, PEEK, PEEK, POKE, POKE, GLANCE, BUMP, BUMP, LEAK, SAME]);
        self.need_with_globals(callee);
        let (pointer, result) = (self.address(8, [POKE, LEAK].contains(&callee)), self.main_type());
        let value = match callee {
            PURE => {
                let argument = self.pick(word);
                self.emit(word, "call", "i32 @pure(#0)", &[argument])
            }
            PEEK => self.emit(word, "call", "i32 @peek(#0)", &[pointer]),
            GLANCE => self.emit(word, "call", "i32 @glance()", &[]),
            BUMP => self.emit(word, "call", "i32 @bump()", &[]),
            POKE => {
                let argument = self.pick_clean(word);
                return self.act("call void @poke(#0, #1)", &[pointer, argument]);
            }
            LEAK if self[pointer].place.covers(Place::ESCAPED) => return self.act("call void @leak(#0)", &[pointer]),
            SAME => {
                let same = self.emit(Ty::Ptr, "call", "ptr @same(#0)", &[pointer]);
                return self.locate(same, self[pointer].place);
            }
            _ => return self.line("fence acquire"),
        };
        self[value].clean &= callee == PURE || self.memory_is_clean;
        self.resize(value, result);
    }

    /// Two calls on the same operands, which differ in their attributes alone.
    pub fn twin_calls(&mut self) {
        let (pointer, word, kind) = (self.address(16, false), self.pick_risky(Ty::Int(32)), self.random.below(7));
        for _ in 0..2 {
            let site = self.noise.pick(&["", "", " nomerge", " cold", " nosync nofree"]);
            let on_pointer = self.noise.pick(&["", "", "noundef ", "nonnull ", "align 8 ", "dereferenceable(8) "]);
            let on_word = self.noise.pick(&["", "", "range(i32 0, 4) ", "range(i32 -3, 100) "]);
            let result = match kind {
                0..3 => {
                    self.need(PURE);
                    self.emit(Ty::Int(32), "call", &format!("i32 @pure(i32 {on_word}$0){site}"), &[word])
                }
                3..6 => {
                    self.need(PEEK);
                    self.emit(Ty::Int(32), "call", &format!("i32 @peek(ptr {on_pointer}$0){site}"), &[pointer])
                }
                // Here the attribute is no promise, but says how far the address moves.
                _ => {
                    self.need(&format!(
                        "declare ptr {ELEMENT}(ptr, i32 immarg, i32 immarg) nounwind willreturn memory(none)"
                    ));
                    let element = self.noise.pick(&["i32", "i8"]);
                    let template = format!("ptr {ELEMENT}(ptr elementtype({element}) $0, i32 0, i32 1)");
                    self.unflagged(|this| this.emit_once(Ty::Ptr, "call", &template, &[pointer]))
                }
            };
            self[result].clean = false;
            self.see(result);
            self.region(1);
        }
    }

    fn need_with_globals(&mut self, callee: &str) {
        self.need(callee);
        if callee.contains("@escaped") {
            self.need(ESCAPED);
            self.need(GLOBAL);
        }
    }

    /// A call that could unwind to `pad`, though it never does.
    pub fn invoke(&mut self, next: usize, pad: usize) -> Id {
        self.need_with_globals(BUMP);
        self.need(PERSONALITY);
        let template = format!("i32 @bump() to label %b{next} unwind label %b{pad}");
        self.emit_once(Ty::Int(32), "invoke", &template, &[])
    }

    /// Each call has its own argument, so that any change of order shows.
    pub fn hook(&mut self) {
        // One is declared as clang declares it, and one to touch only its own memory.
        let (name, attrs) = self.random.pick(&[
            ("__cyg_profile_func_enter", ""),
            ("__cyg_profile_func_exit", " nounwind willreturn memory(inaccessiblemem: readwrite)"),
        ]);
        self.need(&format!("declare void @{name}(ptr, ptr){attrs}"));
        let site = self.find(|value| value.ty == Ty::Ptr && !value.place.is_local());
        let mut site = site.expect("there is always a pointer argument");
        if self.random.one_in(2) {
            self.need("declare ptr @llvm.returnaddress(i32)");
            site = self.emit_once(Ty::Ptr, "tail call", "ptr @llvm.returnaddress(i32 0)", &[]);
            self.scope.pop();
        }
        let id = self.noise.below(1000);
        self.act(&format!("call void @{name}(ptr inttoptr (i64 {id} to ptr), #0)"), &[site]);
    }

    /// Of something that is true in most runs.
    pub fn assume(&mut self) {
        let ty @ Ty::Int(4..) = self.int_type() else { return };
        let value = self.pick_clean(ty);
        let (pred, limit) =
            self.random.pick(&[(IntPred::Ne, 3), (IntPred::Ne, 0), (IntPred::Sgt, -4), (IntPred::Ult, -2)]);
        let limit = self.number(ty, limit);
        let condition = if self.random.one_in(6) { self.condition(true) } else { self.compare(pred, value, limit) };
        self.need("declare void @llvm.assume(i1)");
        self.act("call void @llvm.assume(#0)", &[condition]);
        self.emphasize(condition);
    }

    /// It leaves all other choices alone, and does not count as a use.
    pub fn debug_record(&mut self) {
        if self.style.debug && self.noise.one_in(2) {
            let value = self.scope[self.scope.len() - 1 - self.noise.below(4)];
            let (ty, text) = (self[value].ty, self[value].text.clone());
            let [_, variable, location] = self.debug_nodes();
            self.line(format_args!("  #dbg_value({ty} {text}, !{variable}, !DIExpression(), !{location})"));
        }
    }

    /// The numbers of the function's scope, its one variable and its one location.
    fn debug_nodes(&self) -> [usize; 3] {
        [3, 4, 5].map(|number| self.own_node(number))
    }

    /// What follows the function's parameters.
    pub fn function_suffix(&mut self) -> String {
        let sanitizer = self.noise.pick(&[" sanitize_address", " sanitize_thread", " sanitize_hwaddress"]);
        let mut suffix = String::from(if self.noise.one_in(4) { sanitizer } else { "" });
        if self.globals.contains(PERSONALITY) {
            suffix += " personality ptr @__gcc_personality_v0";
        }
        if self.style.debug {
            self.need(DEBUG_INFO);
            let [scope, variable, location] = self.debug_nodes();
            self.need(&format!(
                "!{scope} = distinct !DISubprogram(name: \"f\", file: !1, type: !DISubroutineType(types: !{{}}), \
                spFlags: DISPFlagDefinition, unit: !0)\n\
                !{variable} = !DILocalVariable(name: \"x\", scope: !{scope}, type: !DIBasicType(name: \"int\", size: 32))\n\
                !{location} = !DILocation(line: 1, scope: !{scope})"
            ));
            suffix += &format!(" !dbg !{scope}");
        }
        suffix
    }
}
