; Compares are joined and solved, where the sets of values allow it.
; passes: egraph

; CHECK-LABEL: @within(
; CHECK-NEXT: add i32 %x, -4
; CHECK-NEXT: icmp ult i32 %{{.*}}, 5
define i1 @within(i32 %x) {
  %a = icmp sgt i32 %x, 3
  %b = icmp slt i32 %x, 9
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @two_pieces(
; CHECK: and i1
define i1 @two_pieces(i32 %x) {
  %a = icmp ne i32 %x, 3
  %b = icmp ne i32 %x, 10
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @same_operands(
; CHECK-NEXT: icmp ule i32 %x, %y
; CHECK-NEXT: ret
define i1 @same_operands(i32 %x, i32 %y) {
  %a = icmp ult i32 %x, %y
  %b = icmp eq i32 %y, %x
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @signed_and_unsigned(
; CHECK: or i1
define i1 @signed_and_unsigned(i32 %x, i32 %y) {
  %a = icmp ult i32 %x, %y
  %b = icmp sge i32 %x, %y
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @unordered(
; CHECK-NEXT: fcmp ord float
define i1 @unordered(float %x, float %y) {
  %a = fcmp olt float %x, %y
  %b = fcmp oge float %x, %y
  %r = or i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @through_a_quotient(
; CHECK-NEXT: icmp sgt i32 %x, 23
define i1 @through_a_quotient(i32 %x) {
  %q = sdiv i32 %x, 8
  %r = icmp sgt i32 %q, 2
  ret i1 %r
}

; CHECK-LABEL: @falling_quotient(
; CHECK-NOT: icmp sgt i32 %x
define i1 @falling_quotient(i32 %x) {
  %q = sdiv i32 %x, -8
  %r = icmp sgt i32 %q, 2
  ret i1 %r
}

; CHECK-LABEL: @odd_factor(
; CHECK-NEXT: icmp eq i8 %x, -85
define i1 @odd_factor(i8 %x) {
  %m = mul i8 %x, 3
  %r = icmp eq i8 %m, 1
  ret i1 %r
}

; CHECK-LABEL: @even_factor(
; CHECK-NOT: icmp eq i8 %x
define i1 @even_factor(i8 %x) {
  %m = mul i8 %x, 6
  %r = icmp eq i8 %m, 12
  ret i1 %r
}
