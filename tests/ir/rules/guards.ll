; Guards on constants and on known bits.
; passes: egraph

; CHECK-LABEL: @power_of_two(
; CHECK-NEXT: and i32 {{%x, 7|7, %x}}
define i32 @power_of_two(i32 %x) {
  %r = urem i32 %x, 8
  ret i32 %r
}

; CHECK-LABEL: @other_divisor(
; CHECK-NEXT: urem i32 %x, 12
define i32 @other_divisor(i32 %x) {
  %r = urem i32 %x, 12
  ret i32 %r
}

; CHECK-LABEL: @known_nonnegative(
; CHECK-NOT: sdiv
define i32 @known_nonnegative(i32 %x) {
  %low = and i32 %x, 1023
  %r = sdiv i32 %low, 4
  ret i32 %r
}

; CHECK-LABEL: @maybe_negative(
; CHECK: sdiv
define i32 @maybe_negative(i32 %x) {
  %even = and i32 %x, -2
  %r = sdiv i32 %even, 4
  ret i32 %r
}

; CHECK-LABEL: @wide(
; CHECK-NEXT: lshr i200 %x, 130
define i200 @wide(i200 %x) {
  %r = udiv i200 %x, 1361129467683753853853498429727072845824
  ret i200 %r
}
