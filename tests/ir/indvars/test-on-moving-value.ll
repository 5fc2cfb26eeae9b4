; The bound is computed from the counter, so it stays in the loop.
; passes: indvars
; CHECK: loop:
; CHECK: xor i32
declare void @use(i64)
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %w = sext i32 %i to i64
  call void @use(i64 %w)
  %next = add nsw i32 %i, 1
  %v = sext i32 %next to i64
  call void @use(i64 %v)
  %x = xor i32 %next, %n
  %c = icmp slt i32 %i, %x
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
