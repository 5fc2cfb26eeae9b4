; passes: indvars<no-reduce>

; CHECK-LABEL: @signed(
; CHECK: sext i32 %n to i64
; CHECK: phi i64
; CHECK-NOT: {{sext|trunc}}
; CHECK: icmp slt i64
define void @signed(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Without `nsw`, the counter may wrap and the wide one would not.
; CHECK-LABEL: @wraps(
; CHECK: sext i32 %i to i64
define void @wraps(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A signed test cannot take zero-extended operands.
; CHECK-LABEL: @unsigned(
; CHECK: phi i64
; CHECK-NOT: zext
; CHECK: icmp slt i32
define void @unsigned(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %index = zext i32 %i to i64
  %element = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add nuw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
