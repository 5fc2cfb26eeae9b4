; A `relax` rule fires where every operation of its left side has the flags that it names, and nowhere else.
; passes: egraph
; flags: --rules tests/ir/language/fast-math-licence.rules
; prints: 32 -30

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

; CHECK-LABEL: define {{.*}} @f(
; CHECK-COUNT-3: = fmul
; CHECK-NOT: = fmul
; CHECK-LABEL: define {{.*}} @main(
define i32 @f(double noundef %a, double noundef %b, double noundef %c, double noundef %d) noinline {
  %ab = fmul reassoc nsz double %a, %b
  %ac = fmul reassoc nsz double %a, %c
  %loose = fadd reassoc nsz double %ab, %ac
  %db = fmul double %d, %b
  %dc = fmul double %d, %c
  %strict = fadd double %db, %dc
  %ratio = fdiv double %loose, %strict
  %r = fptosi double %ratio to i32
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @f(double 64.0, double 3.0, double 5.0, double 2.0)
  %r1 = call i32 @f(double -90.0, double 1.5, double 0.5, double 3.0)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0, i32 %r1)
  ret i32 0
}
