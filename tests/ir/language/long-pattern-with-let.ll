; `let` names a part that a pattern uses twice, so that a long idiom fits in one rule.
; passes: egraph
; flags: --rules tests/ir/language/long-pattern-with-let.rules
; prints: 31 16

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

; CHECK-LABEL: define {{.*}} @f(
; CHECK: @llvm.ctpop.i32(i32 %x)
; CHECK-NEXT: ret i32
; CHECK-LABEL: define {{.*}} @main(
define i32 @f(i32 noundef %x) noinline {
  %odd = lshr i32 %x, 1
  %high = and i32 %odd, 1431655765
  %twos = sub i32 %x, %high
  %left = and i32 %twos, 858993459
  %moved = lshr i32 %twos, 2
  %right = and i32 %moved, 858993459
  %fours = add i32 %left, %right
  %upper = lshr i32 %fours, 4
  %both = add i32 %fours, %upper
  %bytes = and i32 %both, 252645135
  %spread = mul i32 %bytes, 16843009
  %count = lshr i32 %spread, 24
  ret i32 %count
}

define i32 @main() {
  %r0 = call i32 @f(i32 -3)
  %r1 = call i32 @f(i32 123456789)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0, i32 %r1)
  ret i32 0
}
