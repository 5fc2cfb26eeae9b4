; passes: indvars
; stats: indvars.reduced >= 1

; The width may be undef, so it is frozen. The step has no flags, as it also runs on the last trip.
; CHECK-LABEL: @column(
; CHECK: freeze
; CHECK: loop:
; CHECK-NOT: mul
; CHECK: store i32 0, ptr %[[P:[^,]*]]
; CHECK-NEXT: getelementptr i8, ptr %[[P]], i64
define void @column(ptr %p, i32 %n, i32 %width) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %i, %width
  %cell = add nsw i32 %row, 3
  %index = sext i32 %cell to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @squares(
; CHECK: loop:
; CHECK: mul nsw
define void @squares(ptr %p, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %row = mul nsw i32 %i, %i
  %cell = add nsw i32 %row, 3
  %index = sext i32 %cell to i64
  %element = getelementptr inbounds i32, ptr %p, i64 %index
  store i32 0, ptr %element
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
