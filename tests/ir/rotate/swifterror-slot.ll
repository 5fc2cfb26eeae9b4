; No phi may stand for a `swifterror` slot.
; passes: rotate,taildup
; CHECK-NOT: phi
define ptr @f(i1 %c) {
entry:
  br label %h
h:
  %e = alloca swifterror ptr
  store ptr null, ptr %e
  br i1 %c, label %b, label %x
b:
  store ptr null, ptr %e
  br label %h
x:
  %v = load ptr, ptr %e
  ret ptr %v
}
