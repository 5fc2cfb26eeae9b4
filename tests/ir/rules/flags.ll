; A `refine` rule needs its flag on the very instruction, and teaches nothing about a twin.
; passes: egraph

declare void @use(i32)

; CHECK-LABEL: @with_flag(
; CHECK-NEXT: ret i32 %x
define i32 @with_flag(i32 %x, i32 %s) {
  %up = shl nuw i32 %x, %s
  %down = lshr i32 %up, %s
  ret i32 %down
}

; CHECK-LABEL: @wrong_flag(
; CHECK-NOT: ret i32 %x
define i32 @wrong_flag(i32 %x, i32 %s) {
  %up = shl nsw i32 %x, %s
  %down = lshr i32 %up, %s
  ret i32 %down
}

; CHECK-LABEL: @flag_on_a_twin(
; CHECK-NOT: ret i32 %x
define i32 @flag_on_a_twin(i32 %x, i32 %s) {
  %twin = shl nuw i32 %x, %s
  call void @use(i32 %twin)
  %up = shl i32 %x, %s
  %down = lshr i32 %up, %s
  ret i32 %down
}

; CHECK-LABEL: @divide_by_itself(
; CHECK-NEXT: ret i32 1
define i32 @divide_by_itself(i32 %x) {
  %r = sdiv i32 %x, %x
  ret i32 %r
}
