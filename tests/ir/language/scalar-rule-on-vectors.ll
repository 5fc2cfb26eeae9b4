; A rule that is written for scalars holds lane by lane, and its literals match splats.
; passes: egraph
; flags: --rules tests/ir/language/scalar-rule-on-vectors.rules
; prints: 0 0

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

; CHECK-LABEL: define {{.*}} @f(
; CHECK: ret i32 0{{$}}
; CHECK-LABEL: define {{.*}} @main(
define i32 @f(<4 x i32> noundef %a, <4 x i32> noundef %b) noinline {
  %both = and <4 x i32> %a, %b
  %either = or <4 x i32> %a, %b
  %one = xor <4 x i32> %a, %b
  %half = lshr <4 x i32> %one, splat (i32 1)
  %mean = add <4 x i32> %both, %half
  %rest = sub <4 x i32> %one, %half
  %again = sub <4 x i32> %either, %rest
  %gap = xor <4 x i32> %mean, %again
  %lane = extractelement <4 x i32> %gap, i64 2
  ret i32 %lane
}

define i32 @main() {
  %r0 = call i32 @f(<4 x i32> <i32 1, i32 2, i32 -3, i32 4>, <4 x i32> splat (i32 9))
  %r1 = call i32 @f(<4 x i32> splat (i32 -1), <4 x i32> splat (i32 6))
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0, i32 %r1)
  ret i32 0
}
