; A bound that is computed from the counter is not invariant, so its test stays narrow.
; passes: indvars<no-reduce>
; CHECK: phi i64
; CHECK: icmp eq i32
target datalayout = "e-i64:64-n8:16:32:64"

declare void @use(i64)

define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %wide = sext i32 %i to i64
  call void @use(i64 %wide)
  %next = add nsw i32 %i, 1
  %wide.next = sext i32 %next to i64
  call void @use(i64 %wide.next)
  %half = ashr i32 %next, 1
  %again = icmp eq i32 %i, %half
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
