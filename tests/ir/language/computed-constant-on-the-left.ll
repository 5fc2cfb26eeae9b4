; A left side may compute a constant, here the width less one.
; passes: egraph
; flags: --rules tests/ir/language/computed-constant-on-the-left.rules
; prints: 7 -2147483648

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

; CHECK-LABEL: define {{.*}} @f(
; CHECK: @llvm.abs.i32(i32 %x, i1 false)
; CHECK-NEXT: ret i32
; CHECK-LABEL: define {{.*}} @main(
define i32 @f(i32 noundef %x) noinline {
  %sign = ashr i32 %x, 31
  %sum = add i32 %x, %sign
  %abs = xor i32 %sum, %sign
  ret i32 %abs
}

define i32 @main() {
  %r0 = call i32 @f(i32 -7)
  %r1 = call i32 @f(i32 -2147483648)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0, i32 %r1)
  ret i32 0
}
