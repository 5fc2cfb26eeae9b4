; Each arm of a select is seen under its condition.
; passes: egraph

declare i32 @llvm.umin.i32(i32, i32)
declare i32 @llvm.umax.i32(i32, i32)

; CHECK-LABEL: @one_arm_does(
; CHECK-NEXT: add i32 %x, %y
; CHECK-NEXT: ret
define i32 @one_arm_does(i32 %x, i32 noundef %y) {
  %c = icmp eq i32 %x, 0
  %s = add i32 %x, %y
  %r = select i1 %c, i32 %y, i32 %s
  ret i32 %r
}

; CHECK-LABEL: @arm_hides_poison(
; CHECK: select
define i32 @arm_hides_poison(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, 0
  %m = mul i32 %x, %y
  %r = select i1 %c, i32 0, i32 %m
  ret i32 %r
}

; CHECK-LABEL: @implied(
; CHECK-NEXT: icmp ult i32 %x, %y
; CHECK-NEXT: ret
define i1 @implied(i32 %x, i32 %y) {
  %a = icmp ult i32 %x, %y
  %b = icmp ne i32 %y, 0
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @least_and_greatest(
; CHECK-NEXT: add i32 %x, %y
; CHECK-NEXT: ret
define i32 @least_and_greatest(i32 %x, i32 %y) {
  %a = call i32 @llvm.umin.i32(i32 %x, i32 %y)
  %b = call i32 @llvm.umax.i32(i32 %x, i32 %y)
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @equal_pointers(
; CHECK: select
define ptr @equal_pointers(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}
