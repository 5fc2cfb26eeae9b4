; A `refine` rule speaks of one instruction, and of its own flags.
; passes: egraph

; CHECK-LABEL: @next_element(
; CHECK: %second = getelementptr i8, ptr %first, i64 4
define i32 @next_element(ptr %p, i32 %i) {
  %wide = sext i32 %i to i64
  %first = getelementptr inbounds i32, ptr %p, i64 %wide
  %a = load i32, ptr %first
  %next = add nsw i32 %i, 1
  %next.wide = sext i32 %next to i64
  %second = getelementptr inbounds i32, ptr %p, i64 %next.wide
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

; CHECK-LABEL: @may_wrap(
; CHECK: sext i32 %next
define i32 @may_wrap(ptr %p, i32 %i) {
  %wide = sext i32 %i to i64
  %first = getelementptr inbounds i32, ptr %p, i64 %wide
  %a = load i32, ptr %first
  %next = add i32 %i, 1
  %next.wide = sext i32 %next to i64
  %second = getelementptr inbounds i32, ptr %p, i64 %next.wide
  %b = load i32, ptr %second
  %sum = add i32 %a, %b
  ret i32 %sum
}

; The arm that is not chosen may be poison, so its flag proves nothing.
; CHECK-LABEL: @flag_of_a_twin(
; CHECK-NOT: ret i1 true
define i1 @flag_of_a_twin(i32 %x, i1 %c, ptr %p) {
  %careful = add nsw i32 %x, 1
  %picked = select i1 %c, i32 %careful, i32 0
  store i32 %picked, ptr %p
  %wrapping = add i32 %x, 1
  %grows = icmp sgt i32 %wrapping, %x
  ret i1 %grows
}
