; What C computes in `int` is done at the width of its operands, unless that changes the answer.
; passes: egraph

; CHECK-LABEL: @flag_test(
; CHECK-NOT: zext
; CHECK: and i8
; CHECK-NOT: zext
define i1 @flag_test(i8 %flags) {
  %wide = zext i8 %flags to i32
  %bit = and i32 %wide, 4
  %set = icmp ne i32 0, %bit
  ret i1 %set
}

; CHECK-LABEL: @byte_difference(
; CHECK-NEXT: sub i8 %a, %b
; CHECK-NEXT: ret
define i8 @byte_difference(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %wide = sub nsw i32 %x, %y
  %masked = and i32 %wide, 255
  %r = trunc i32 %masked to i8
  ret i8 %r
}

; The carry out of the low byte is wanted.
; CHECK-LABEL: @average(
; CHECK: add {{.*}}i32
define i8 @average(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = zext i8 %b to i32
  %sum = add i32 %x, %y
  %half = lshr i32 %sum, 1
  %r = trunc i32 %half to i8
  ret i8 %r
}

; CHECK-LABEL: @mixed_extensions(
; CHECK: icmp eq i32
define i1 @mixed_extensions(i8 %a, i8 %b) {
  %x = zext i8 %a to i32
  %y = sext i8 %b to i32
  %same = icmp eq i32 %x, %y
  ret i1 %same
}

; CHECK-LABEL: @unequal_widths(
; CHECK: icmp eq i32
define i1 @unequal_widths(i8 %a, i16 %b) {
  %x = zext i8 %a to i32
  %y = zext i16 %b to i32
  %same = icmp eq i32 %x, %y
  ret i1 %same
}
