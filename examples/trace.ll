; The function that docs/internals.md follows through the optimizer.
define i32 @trace(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  %i.next = add nsw i32 %i, 1
  %j.next = add i32 1, %j
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %result = udiv i32 %j.next, 8
  ret i32 %result
}
