; %a stands in for %b and loses its flag, so a step over it has none to inherit.
; passes: egraph
; CHECK-LABEL: @sum(
; CHECK-NOT: add nsw i8 %x
; CHECK-LABEL: @address(
; CHECK-NOT: inbounds i8, ptr %x
declare void @use(ptr)

define i8 @sum(i8 %x) {
  %a = add nsw i8 %x, 1
  %b = add i8 %x, 1
  %c = add nsw i8 %b, 1
  ret i8 %c
}

define ptr @address(ptr %x) {
  %a = getelementptr inbounds i8, ptr %x, i64 -8
  call void @use(ptr %a)
  %b = getelementptr i8, ptr %x, i64 -8
  %c = getelementptr inbounds i8, ptr %b, i64 4
  ret ptr %c
}
