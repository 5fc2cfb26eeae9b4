; The block of a `catchswitch` has no room for a new step.
; passes: indvars
; CHECK: %m = phi
; CHECK-NEXT: catchswitch
declare void @g(i64)
declare i32 @__CxxFrameHandler3(...)
define void @step(ptr %p, i64 %n) personality ptr @__CxxFrameHandler3 {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %m, %latch ]
  %a = mul i64 %i, %n
  %b = add i64 %a, %i
  %next = add i64 %i, 1
  invoke void @g(i64 %b) to label %exit unwind label %cs
cs:
  %m = phi i64 [ %next, %loop ]
  %sw = catchswitch within none [label %c] unwind to caller
c:
  %cp = catchpad within %sw [ptr null, i32 64, ptr null]
  catchret from %cp to label %latch
latch:
  br label %loop
exit:
  ret void
}
