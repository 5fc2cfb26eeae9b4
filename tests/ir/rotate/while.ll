; passes: rotate
; stats: rotate.rotated = 1

; CHECK-LABEL: @while(
; CHECK: icmp slt i32 0, %n
; CHECK: call void @use
; CHECK: icmp slt i32 %next, %n
; CHECK-NEXT: br i1 {{.*}}, label %body, label %exit
define i32 @while(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %test
exit:
  ret i32 %i
}

; This loop tests at its bottom already.
define void @two_exits(i1 %c, i1 %d) {
entry:
  br label %top
top:
  br i1 %c, label %bottom, label %exit
bottom:
  br i1 %d, label %top, label %exit
exit:
  ret void
}

declare void @use(i32)
