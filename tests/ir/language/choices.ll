; Rules about `freeze`, calls and licences fire where their side conditions hold, and nowhere else.
; passes: egraph
; flags: --rules tests/ir/language/choices.rules

declare i8 @gcd(i8, i8) nounwind willreturn memory(none)
declare i8 @inner(i8 noundef) nounwind willreturn memory(none)
declare i8 @outer(i8 noundef, i8 noundef, i8 noundef) nounwind willreturn memory(none)
declare fastcc zeroext i8 @both(i8 noundef, i8 noundef signext, i8 noundef) nounwind willreturn memory(none)
declare void @use(i8)

; CHECK-LABEL: @frozen_twice(
; CHECK-NEXT: %a = freeze i8 %x
; CHECK-NEXT: call void @use(i8 %a)
; CHECK-NEXT: ret i8 %a
define i8 @frozen_twice(i8 %x) {
  %a = freeze i8 %x
  call void @use(i8 %a)
  %b = freeze i8 %a
  ret i8 %b
}

; CHECK-LABEL: @private_freezes(
; CHECK-NEXT: ret i8 0
define i8 @private_freezes(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, %b
  ret i8 %r
}

; Others see that the two differ.
; CHECK-LABEL: @shared_freezes(
; CHECK: sub i8 %a, %b
define i8 @shared_freezes(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  call void @use(i8 %a)
  call void @use(i8 %b)
  %r = sub i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @freeze_moves_in(
; CHECK-NEXT: freeze i8 %x
; CHECK-NEXT: ret
define i8 @freeze_moves_in(i8 %x, i8 %y) {
  %sum = add nsw i8 %x, %y
  %a = freeze i8 %sum
  %r = sub i8 %a, %y
  ret i8 %r
}

; CHECK-LABEL: @freeze_stays_on_poison(
; CHECK: freeze
define i8 @freeze_stays_on_poison(i8 %x) {
  %not = xor i8 %x, -1
  %a = freeze i8 %not
  %r = xor i8 %a, -1
  ret i8 %r
}

; CHECK-LABEL: @commuted(
; CHECK-NOT: call
; CHECK: ret i8 0
define i8 @commuted(i8 %x, i8 %y) {
  %a = call i8 @gcd(i8 %x, i8 %y)
  %b = call i8 @gcd(i8 %y, i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}

; CHECK-LABEL: @new_callee(
; CHECK-NEXT: call fastcc zeroext i8 @both(i8 noundef %x, i8 noundef signext %y, i8 noundef 3)
; CHECK-NEXT: ret
define i8 @new_callee(i8 %x, i8 %y) {
  %a = call i8 @inner(i8 %x)
  %r = call i8 @outer(i8 %a, i8 %y, i8 3)
  ret i8 %r
}

; CHECK-LABEL: @one_call(
; CHECK-COUNT-1: call
; CHECK-NEXT: ret
define i8 @one_call(i1 noundef %c, i8 %x, i8 %y) {
  %a = call i8 @inner(i8 %x)
  %b = call i8 @inner(i8 %y)
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

; A poison condition would become a poison argument, which is undefined.
; CHECK-LABEL: @two_calls(
; CHECK-COUNT-2: call
define i8 @two_calls(i1 %c, i8 %x, i8 %y) {
  %a = call i8 @inner(i8 %x)
  %b = call i8 @inner(i8 %y)
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

; CHECK-LABEL: @licensed_lanes(
; CHECK-NEXT: fadd reassoc <2 x float>
; CHECK-NEXT: fmul reassoc <2 x float>
; CHECK-NEXT: ret
define <2 x float> @licensed_lanes(<2 x float> %a, <2 x float> %b, <2 x float> %c) {
  %ab = fmul reassoc <2 x float> %a, %b
  %ca = fmul reassoc arcp <2 x float> %c, %a
  %r = fadd reassoc <2 x float> %ab, %ca
  ret <2 x float> %r
}

; CHECK-LABEL: @one_strict_product(
; CHECK-COUNT-2: fmul
define float @one_strict_product(float %a, float %b, float %c) {
  %ab = fmul reassoc float %a, %b
  %ac = fmul float %a, %c
  %r = fadd reassoc float %ab, %ac
  ret float %r
}

; The rule holds of the total meaning, and the `shl` that is at hand is poison past the width.
; CHECK-LABEL: @shift_keeps_its_guard(
; CHECK: select
define i32 @shift_keeps_its_guard(i32 %x, i32 %s) {
  %f = freeze i32 %x
  %ok = icmp ult i32 %s, 32
  %v = shl i32 %f, %s
  %r = select i1 %ok, i32 %v, i32 0
  ret i32 %r
}

declare i8 @quotient(i8) nounwind willreturn memory(none)

; A function may divide by its argument, though it does not say `noundef`.
; CHECK-LABEL: @no_poison_argument(
; CHECK-COUNT-2: call
define i8 @no_poison_argument(i1 %c, i8 noundef %x, i8 noundef %y) {
  %a = call i8 @quotient(i8 %x)
  %b = call i8 @quotient(i8 %y)
  %r = select i1 %c, i8 %a, i8 %b
  ret i8 %r
}

; CHECK-LABEL: @zero_lanes(
; CHECK-NEXT: freeze
; CHECK-NEXT: ret
define <2 x i32> @zero_lanes(<2 x i32> %x) {
  %f = freeze <2 x i32> %x
  %c = icmp eq <2 x i32> %f, zeroinitializer
  %r = select <2 x i1> %c, <2 x i32> zeroinitializer, <2 x i32> %f
  ret <2 x i32> %r
}
