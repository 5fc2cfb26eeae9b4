; An `assume` rule states a law of the program's own pure functions, which is taken on trust.
; passes: egraph
; flags: --rules tests/ir/language/law-of-pure-functions.rules
; prints: 41 -9

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@fmt = private constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @encode(i32 noundef %x) noinline nounwind willreturn memory(none) {
  %r = mul i32 %x, 3
  ret i32 %r
}

define i32 @decode(i32 noundef %x) noinline nounwind willreturn memory(none) {
  %r = mul i32 %x, -1431655765
  ret i32 %r
}

; CHECK-LABEL: define {{.*}} @f(
; CHECK-NEXT: ret i32 %x
; CHECK-LABEL: define {{.*}} @main(
define i32 @f(i32 noundef %x) noinline {
  %code = call i32 @encode(i32 %x)
  %back = call i32 @decode(i32 %code)
  ret i32 %back
}

define i32 @main() {
  %r0 = call i32 @f(i32 41)
  %r1 = call i32 @f(i32 -9)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0, i32 %r1)
  ret i32 0
}
