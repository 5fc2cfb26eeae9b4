; Rules may convert between integers and floats, and reinterpret bits.
; passes: egraph
; flags: --rules tests/ir/language/through-a-float-and-back.rules
; prints: -1082130432 2147483643

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

; CHECK-LABEL: define {{.*}} @f(
; CHECK-NEXT: = xor i32 %x, -2147483648
; CHECK-NEXT: ret i32
; CHECK-LABEL: define {{.*}} @main(
define i32 @f(i32 noundef %x) noinline {
  %wide = sitofp i32 %x to double
  %back = fptosi double %wide to i32
  %float = bitcast i32 %back to float
  %negated = fneg float %float
  %bits = bitcast float %negated to i32
  ret i32 %bits
}

define i32 @main() {
  %r0 = call i32 @f(i32 1065353216)
  %r1 = call i32 @f(i32 -5)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0, i32 %r1)
  ret i32 0
}
