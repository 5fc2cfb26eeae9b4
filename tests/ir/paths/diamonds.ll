; The phi of a diamond meets what else its condition decides.
; passes: egraph
declare void @use(...)

; CHECK-LABEL: @opposite(
; CHECK: ret i32 0
define i32 @opposite(i32 %a, i32 %b, i32 %n) {
entry:
  %below = icmp slt i32 %n, %a
  br i1 %below, label %first, label %middle
first:
  call void (...) @use()
  br label %middle
middle:
  %x = phi i32 [ %a, %first ], [ %b, %entry ]
  %not = icmp sge i32 %n, %a
  br i1 %not, label %second, label %exit
second:
  call void (...) @use()
  br label %exit
exit:
  %y = phi i32 [ %b, %second ], [ %a, %middle ]
  %difference = sub i32 %x, %y
  ret i32 %difference
}

; Either input may be poison, but the two phis are so alike.
; CHECK-LABEL: @replaced(
; CHECK: @use(i32 %x, i32 %x)
define void @replaced(i32 %a, i32 %b, i1 %c) {
entry:
  br i1 %c, label %first, label %middle
first:
  br label %middle
middle:
  %x = phi i32 [ %a, %first ], [ %b, %entry ]
  br i1 %c, label %second, label %exit
second:
  br label %exit
exit:
  %y = phi i32 [ %a, %second ], [ %b, %middle ]
  call void (...) @use(i32 %x, i32 %y)
  ret void
}

; CHECK-LABEL: @count(
; CHECK: ret i32 0
define i32 @count(i32 %n, i1 %c) {
entry:
  br i1 %c, label %rise, label %exit
rise:
  %more = add i32 %n, 1
  br label %exit
exit:
  %branched = phi i32 [ %more, %rise ], [ %n, %entry ]
  %bit = zext i1 %c to i32
  %summed = add i32 %n, %bit
  %difference = sub i32 %branched, %summed
  ret i32 %difference
}
