; An equal value stands in only if it is poison no more often.
; passes: egraph

; CHECK-LABEL: @detour(
; CHECK: [[SUM:%.*]] = add i32 %a, %b
; CHECK: ret i32 [[SUM]]
define i32 @detour(i32 %a, i32 %b, i32 %y, ptr %p) {
  %ay = add i32 %a, %y
  %by = sub i32 %b, %y
  store volatile i32 %ay, ptr %p
  store volatile i32 %by, ptr %p
  %w = add i32 %ay, %by
  store volatile i32 %w, ptr %p
  %v = add i32 %a, %b
  ret i32 %v
}

; CHECK-LABEL: @flags_beneath_are_dropped(
; CHECK: %ab = add i32 %a, %b
; CHECK: %w = add i32 %ab, %c
; CHECK: ret i32 %w
define i32 @flags_beneath_are_dropped(i32 %a, i32 %b, i32 %c, ptr %p) {
  %ab = add nsw i32 %a, %b
  %w = add nuw i32 %ab, %c
  store volatile i32 %w, ptr %p
  %bc = add i32 %b, %c
  %v = add i32 %a, %bc
  ret i32 %v
}

; CHECK-LABEL: @shared_flags_stay(
; CHECK: %w = add nsw i32 %a, %b
; CHECK: ret i32 %w
define i32 @shared_flags_stay(i32 %a, i32 %b, ptr %p) {
  %w = add nuw nsw i32 %a, %b
  store volatile i32 %w, ptr %p
  %v = add nsw i32 %b, %a
  ret i32 %v
}

; `%x + %x` reads a possible undef twice, and so may be odd.
; CHECK-LABEL: @one_read_stays_one(
; CHECK-NOT: ret i32 %w
define i32 @one_read_stays_one(i32 %x, i32 %y, ptr %p) {
  %xy = add i32 %x, %y
  store volatile i32 %xy, ptr %p
  %w = add i32 %xy, %x
  store volatile i32 %w, ptr %p
  %twice = shl i32 %x, 1
  %v = add i32 %twice, %y
  ret i32 %v
}
